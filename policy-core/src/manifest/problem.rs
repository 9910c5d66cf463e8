use std::ops::Range;

use super::Templating;

/// Something wrong with the text itself, at byte offsets into its piece.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Problem {
    pub(crate) span: Range<usize>,
    pub(crate) trouble: Trouble,
}

impl Problem {
    pub(crate) fn new(span: Range<usize>, trouble: Trouble) -> Self {
        Self { span, trouble }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Trouble {
    Syntax {
        detail: String,
        hint: Option<&'static str>,
    },
    Template(Templating),
    /// Says which limit was passed.
    Limit(String),
    /// At the occurrence that is ignored.
    DuplicateKey(String),
    /// At a key that a later `<<` replaces.
    MergedOver(String),
    /// Text after `...` with no `---`.
    AfterDocumentEnd,
    /// A line of `...` that stands for omitted text.
    Elision,
    /// A Markdown code fence, which is read as a separator.
    Fence,
    /// A `kind` that nothing can have.
    ImpossibleKind(String),
    /// A list where an object should be.
    BareArray,
    /// No `kind`, and no shape that says what it is.
    NoKind,
}

impl Trouble {
    pub(crate) fn syntax(detail: impl Into<String>, hint: Option<&'static str>) -> Self {
        Self::Syntax { detail: detail.into(), hint }
    }

    pub(super) fn too_deep() -> Self {
        Self::Limit(format!("it is nested more than {} levels deep", crate::limits::NESTING))
    }

    /// Whether it costs a whole document.
    pub(crate) fn is_fatal(&self) -> bool {
        !matches!(
            self,
            Self::DuplicateKey(_) | Self::MergedOver(_) | Self::AfterDocumentEnd | Self::Elision | Self::Fence
        )
    }
}

//! Finds the items of a `List` in block style, by their indentation.

use std::ops::Range;

use super::Mark;
use crate::manifest::scan;

/// What a line means to kubectl's `YAMLReader`, which cuts at `---` before any parsing.
pub(super) enum Line {
    /// Or a comment.
    Blank,
    Separator,
    SeparatorWithContent,
    DocumentEnd,
    Directive,
    /// Markdown's, around text that was copied from a chat.
    Fence,
    Content,
}

impl Line {
    pub(super) fn of(line: &str) -> Self {
        match line.as_bytes() {
            [b'-', b'-', b'-', ..] if is_blank(&line[3..]) => Self::Separator,
            [b'-', b'-', b'-', ..] => Self::SeparatorWithContent,
            [b'.', b'.', b'.', ..] if is_blank(&line[3..]) => Self::DocumentEnd,
            [b'%', ..] if line.starts_with("%YAML") || line.starts_with("%TAG") => Self::Directive,
            [b'`', b'`', b'`', ..] => Self::Fence,
            _ if is_blank(line) => Self::Blank,
            _ => Self::Content,
        }
    }
}

/// Whether a line shows that it is not the rest of the object above it.
pub(super) fn starts_object(line: &str) -> bool {
    let is_own_key =
        |key: &&str| line.trim_start_matches('"').strip_prefix(key).is_some_and(|rest| rest.starts_with([':', '"']));
    ["apiVersion", "kind", "items"].iter().any(is_own_key) || line.starts_with(['{', '%'])
}

/// Outside a `List`, only a line that starts in the margin can lead to a cut.
pub(super) fn past_indented_lines(text: &[u8], mut at: usize) -> usize {
    while text.get(at) == Some(&b' ') {
        let end = scan::until(text, at, [0, 0]);
        match text[end..] {
            [b'\n', ..] => at = end + 1,
            [b'\r', b'\n', ..] => at = end + 2,
            _ => break,
        }
    }
    at
}

pub(in crate::manifest) fn is_blank(text: &str) -> bool {
    matches!(text.as_bytes().trim_ascii_start(), [] | [b'#', ..])
}

#[derive(Default)]
pub(super) enum Scanner {
    #[default]
    BeforeItems,
    AwaitingItem,
    InItem {
        start: usize,
        indent: usize,
    },
    AfterItems,
}

impl Scanner {
    /// Takes a line that is not blank.
    pub(super) fn line(&mut self, line: &str, span: Range<usize>) -> [Option<Mark>; 2] {
        let indent = || line.bytes().take_while(|byte| *byte == b' ').count();
        let has_dash = |indent: usize| matches!(line.as_bytes()[indent..], [b'-'] | [b'-', b' ' | b'\r' | b'\n', ..]);
        match *self {
            Self::BeforeItems if line.strip_prefix("items:").is_some_and(is_blank) => {
                *self = Self::AwaitingItem;
                return [Some(Mark::ItemsStart(span.end)), None];
            }
            Self::AwaitingItem if has_dash(indent()) => *self = Self::InItem { start: span.start, indent: indent() },
            Self::AwaitingItem => *self = Self::AfterItems,
            Self::InItem { start, indent: dash } if line.bytes().take(dash + 1).any(|byte| byte != b' ') => {
                if indent() != dash || !has_dash(dash) {
                    return self.finish(span.start);
                }
                *self = Self::InItem { start: span.start, indent: dash };
                return [Some(Mark::Item(start..span.start)), None];
            }
            _ => {}
        }
        [None, None]
    }

    pub(super) fn finish(&mut self, end: usize) -> [Option<Mark>; 2] {
        match std::mem::replace(self, Self::AfterItems) {
            Self::InItem { start, .. } => [Some(Mark::Item(start..end)), Some(Mark::ItemsEnd(end))],
            _ => [None, None],
        }
    }

    /// Offsets now count from `by` bytes further on.
    pub(super) fn rebase(&mut self, by: usize) {
        if let Self::InItem { start, .. } = self {
            *start -= by;
        }
    }
}

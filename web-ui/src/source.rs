//! A file in the editor, and the module's byte spans into it.

use std::rc::Rc;

use policy_api::Edit;

/// The prefix of the files that are the old side of a comparison.
pub(crate) const BEFORE: &str = "before/";
pub(crate) const FIRST_NAME: &str = "manifests.yaml";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: Rc<String>,
}

pub(crate) type Sources = Rc<Vec<Source>>;

impl Source {
    /// The editor knows one line ending and no byte order mark, and spans must mean the same to it and to the module.
    pub(crate) fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text: String = text.into();
        if text.contains('\r') || text.starts_with('\u{feff}') {
            text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        }
        Self { name: name.into(), text: Rc::new(text) }
    }

    pub(crate) fn is_before(&self) -> bool {
        self.name.starts_with(BEFORE)
    }

    /// A name that a browser saves as it is, and that neither a shell nor `podfit` takes for anything else.
    pub(crate) fn name_on_disk(&self) -> String {
        let name = self.name.replace(|c: char| !(c.is_alphanumeric() || "._-".contains(c)), "-");
        match name.trim_start_matches(['-', '.']) {
            "" => FIRST_NAME.to_owned(),
            name => name.to_owned(),
        }
    }
}

pub(crate) fn find<'a>(sources: &'a [Source], name: &str) -> Option<&'a Source> {
    sources.iter().find(|source| source.name == name)
}

/// Whether most of both texts is a start and an end that they share.
pub(crate) fn are_alike(one: &str, other: &str) -> bool {
    let start = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let end = one.bytes().rev().zip(other.bytes().rev()).take_while(|(a, b)| a == b).count();
    (start + end) * 2 > one.len().max(other.len())
}

/// Gives nothing if the edits overlap or do not fit the text.
pub(crate) fn edited(text: &str, edits: &[Edit]) -> Option<String> {
    let mut edits: Vec<_> = edits.iter().collect();
    edits.sort_by_key(|edit| edit.span.start);
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for Edit { span, replacement } in edits {
        result += text.get(done..usize::try_from(span.start).ok()?)?;
        result += replacement;
        done = usize::try_from(span.end).ok()?;
    }
    Some(result + text.get(done..)?)
}

/// Turns byte offsets into the editor's, which count UTF-16 units. It is quick for offsets that lie near each other.
pub(crate) struct Utf16Offsets<'a> {
    text: &'a str,
    byte: usize,
    unit: usize,
}

impl<'a> Utf16Offsets<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, byte: 0, unit: 0 }
    }

    pub(crate) fn of(&mut self, byte: u64) -> usize {
        let byte = self.text.floor_char_boundary(usize::try_from(byte).unwrap_or(usize::MAX));
        let between = &self.text[byte.min(self.byte)..byte.max(self.byte)];
        let units = if between.is_ascii() { between.len() } else { between.encode_utf16().count() };
        self.unit = if byte < self.byte { self.unit - units } else { self.unit + units };
        self.byte = byte;
        self.unit
    }
}

//! Lines of `...` that stand for omitted text, as in articles.

use std::ops::Range;

use super::Tree;
use super::split::is_blank;
use super::tree::Body;

const MARKS: [&str; 2] = ["...", "…"];

pub(crate) struct Elision {
    /// The text with spaces in their place, so that offsets hold.
    pub(crate) blanked: String,
    pub(crate) first: Range<usize>,
    /// The first at which kubectl stops reading.
    pub(crate) document_end: Option<Range<usize>>,
}

impl Elision {
    /// `tree` is present if the text parses. Such lines are then mostly inside a block scalar, and are left alone.
    pub(crate) fn find(text: &str, tree: Option<&Tree<'_>>) -> Option<Self> {
        if MARKS.iter().all(|mark| memchr::memmem::find(text.as_bytes(), mark.as_bytes()).is_none()) {
            return None;
        }
        let (mut marks, mut document_end, mut offset) = (Vec::new(), None, 0);
        for line in text.split_inclusive('\n') {
            let rest = line.trim_ascii_start();
            if MARKS.iter().any(|mark| rest.strip_prefix(mark).is_some_and(is_blank)) {
                let start = offset + line.len() - rest.len();
                marks.push(start..start + MARKS[0].len());
                document_end = document_end.or(marks.last().filter(|_| line.starts_with(MARKS[0])).cloned());
            }
            offset += line.len();
        }
        let first = marks.first()?.clone();
        let is_value = |tree: &Tree<'_>| {
            let bare =
                tree.slots.iter().filter(|slot| matches!(&slot.body, Body::String(text) if MARKS.contains(&&**text)));
            bare.map(|slot| slot.span.start as usize)
                .any(|at| marks.binary_search_by_key(&at, |mark| mark.start).is_ok())
        };
        if document_end.is_none() && !tree.is_none_or(is_value) {
            return None;
        }
        let mut blanked = text.to_owned();
        marks.into_iter().for_each(|mark| blanked.replace_range(mark, "   "));
        Some(Self { blanked, first, document_end })
    }
}

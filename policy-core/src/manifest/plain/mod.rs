//! A quick reader for the block style that kubectl and Helm write: maps, lists, scalars of one line and `|` blocks.
//!
//! It gives the very tree that [`yaml`](super::yaml) would, spans and all, or else nothing. So it words no error, and
//! declines whatever is in doubt: anchors, tags, escapes, tabs, folded lines and most of the flow style.

#[cfg(test)]
mod tests;

use std::borrow::Cow;

use super::tree::{Body, Entry, NodeId, Tree};
use super::{scalar, scan};
use crate::limits;

/// YAML looks only 1024 characters ahead for a key's colon.
const LONGEST_KEY: usize = 1000;

pub(super) fn parse(text: &str) -> Option<Tree<'_>> {
    has_only_usual_characters(text).then_some(())?;
    let (items, entries) = (Vec::with_capacity(16), Vec::with_capacity(32));
    let mut reader = Reader { text, at: 0, column: None, tree: Tree::new(text), items, entries };
    reader.next_content()?;
    reader.tree.root = Some(reader.block(None, 0)?);
    reader.column.is_none().then_some(reader.tree)
}

fn has_only_usual_characters(text: &str) -> bool {
    let is_usual = |byte: u8| matches!(byte, b' '..=b'~') | (byte == b'\n') | (byte == b'\r');
    let is_usual_beyond_ascii = |c| matches!(c, '\u{a1}'..='\u{2027}' | '\u{2030}'..='\u{d7ff}' | '\u{10000}'..);
    // No early exit, so that the first pass is vectorised.
    text.bytes().fold(true, |usual, byte| usual & is_usual(byte))
        || text.chars().all(|c| if c.is_ascii() { is_usual(c as u8) } else { is_usual_beyond_ascii(c) })
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    /// Of the node that starts at `at`; `None` at the end of the text, which is less than any column.
    column: Option<usize>,
    tree: Tree<'a>,
    /// The children of every open list and map.
    items: Vec<NodeId>,
    entries: Vec<Entry>,
}

impl Reader<'_> {
    /// Zero past the end.
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn is_indicator(&self, at: usize, indicator: u8) -> bool {
        self.byte(at) == indicator && self.byte(at + 1) <= b' '
    }

    fn end_of(&self, id: NodeId) -> usize {
        self.tree.slots[id as usize].span.end as usize
    }

    fn skip_spaces(&mut self) {
        self.at = scan::past_spaces(self.text.as_bytes(), self.at);
    }

    /// Whether only a comment, if anything, is left of the line.
    fn is_at_line_end(&self) -> bool {
        matches!(self.byte(self.at), b'#' | ..b' ')
    }

    #[inline(always)]
    fn skip_line_end(&mut self) -> Option<()> {
        if self.byte(self.at) == b'#' {
            self.at = scan::until(self.text.as_bytes(), self.at, [0, 0]);
        }
        self.at += match self.byte(self.at) {
            b'\n' => 1,
            b'\r' if self.byte(self.at + 1) == b'\n' => 2,
            0 => 0,
            _ => return None,
        };
        Some(())
    }

    /// From the start of a line to the next node.
    fn next_content(&mut self) -> Option<()> {
        while self.at < self.text.len() {
            let line = self.at;
            self.skip_spaces();
            if !self.is_at_line_end() {
                self.column = Some(self.at - line);
                let is_marker =
                    self.at == line && matches!(self.text.as_bytes()[line..], [b'-', b'-', ..] | [b'.', ..]);
                return (!is_marker).then_some(());
            }
            self.skip_line_end()?;
        }
        self.column = None;
        Some(())
    }

    /// From the end of a value to the next node.
    #[inline(always)]
    fn next_line(&mut self) -> Option<()> {
        match self.byte(self.at) {
            b' ' => self.skip_spaces(),
            b'#' => return None,
            _ => {}
        }
        self.skip_line_end()?;
        self.next_content()
    }

    /// A node that starts a line or follows a dash. `parent` is the column of the collection around it.
    fn block(&mut self, parent: Option<usize>, depth: usize) -> Option<NodeId> {
        let (start, column) = (self.at, self.column?);
        (depth < limits::NESTING / 2).then_some(())?;
        if self.is_indicator(start, b'-') {
            return self.list(start, column, depth);
        }
        if matches!(self.byte(start), b'|' | b'[' | b'{') {
            return self.value(parent?);
        }
        let scalar = self.scalar()?;
        if self.is_indicator(self.at, b':') {
            return self.map(scalar, start, column, depth);
        }
        parent.and_then(|_| self.next_line()).map(|()| scalar)
    }

    fn map(&mut self, mut key: NodeId, start: usize, column: usize, depth: usize) -> Option<NodeId> {
        let first = self.entries.len();
        let last = loop {
            let (colon, slot) = (self.at, &self.tree.slots[key as usize]);
            let is_key = matches!(slot.body, Body::String(_)) && slot.span.len() <= LONGEST_KEY;
            (is_key && self.is_indicator(colon, b':')).then_some(())?;
            self.at += 1;
            self.skip_spaces();
            let value = if self.is_at_line_end() { self.below(colon, column, depth)? } else { self.value(column)? };
            self.entries.push(Entry { key, value, merged: false });
            if self.column < Some(column) {
                break value;
            }
            (self.column == Some(column)).then_some(())?;
            key = self.scalar()?;
        };
        let map = self.tree.push_map(start..self.end_of(last), &self.entries[first..]);
        self.entries.truncate(first);
        Some(map)
    }

    /// The value of a key that ends its line.
    fn below(&mut self, colon: usize, column: usize, depth: usize) -> Option<NodeId> {
        self.skip_line_end()?;
        self.next_content()?;
        if self.column > Some(column) {
            (!matches!(self.byte(self.at), b'|' | b'[' | b'{')).then_some(())?;
            self.block(Some(column), depth + 1)
        } else if self.column == Some(column) && self.is_indicator(self.at, b'-') {
            // The library starts a list that is not indented at its first item, and any other at its dash.
            self.list(scan::past_spaces(self.text.as_bytes(), self.at + 1), column, depth + 1)
        } else {
            Some(self.tree.push(colon..colon, Body::Null))
        }
    }

    fn list(&mut self, start: usize, column: usize, depth: usize) -> Option<NodeId> {
        let first = self.items.len();
        let last = loop {
            let dash = self.at;
            self.at += 1;
            self.skip_spaces();
            (!self.is_at_line_end()).then_some(())?;
            self.column = Some(column + self.at - dash);
            let item = self.block(Some(column), depth + 1)?;
            self.items.push(item);
            (self.column <= Some(column)).then_some(())?;
            if self.column < Some(column) || !self.is_indicator(self.at, b'-') {
                break item;
            }
        };
        let list = self.tree.push_list(start..self.end_of(last), &self.items[first..]);
        self.items.truncate(first);
        Some(list)
    }

    /// A value that starts on the line of its key or dash, which is in column `parent`.
    fn value(&mut self, parent: usize) -> Option<NodeId> {
        let start = self.at;
        let value = match self.byte(start) {
            b'|' => return self.literal(parent),
            b'[' => self.quoted_list()?,
            b'{' if self.byte(start + 1) == b'}' => {
                self.at += 2;
                self.tree.push_map(start..self.at, &[])
            }
            _ => self.scalar()?,
        };
        self.next_line().map(|()| value)
    }

    /// `[]` or `["a", "b"]`.
    fn quoted_list(&mut self) -> Option<NodeId> {
        let (start, first) = (self.at, self.items.len());
        self.at += 1;
        self.skip_spaces();
        while self.byte(self.at) != b']' {
            if self.items.len() > first {
                (self.byte(self.at) == b',').then_some(())?;
                self.at += 1;
                self.skip_spaces();
            }
            let item = self.quoted()?;
            self.items.push(item);
            self.skip_spaces();
        }
        self.at += 1;
        let list = self.tree.push_list(start..self.at, &self.items[first..]);
        self.items.truncate(first);
        Some(list)
    }

    fn quoted(&mut self) -> Option<NodeId> {
        let (start, quote) = (self.at, self.byte(self.at));
        matches!(quote, b'"' | b'\'').then_some(())?;
        let end = scan::until(self.text.as_bytes(), start + 1, [quote, b'\\']);
        (self.byte(end) == quote).then_some(())?;
        self.at = end + 1;
        Some(self.tree.push(start..self.at, Body::String(Cow::Borrowed(&self.text[start + 1..end]))))
    }

    fn scalar(&mut self) -> Option<NodeId> {
        let start = self.at;
        match self.byte(start) {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/' | b'_' | b'.' | b'$' | b'+' | b'~' | 0x80.. => {}
            b'-' if self.byte(start + 1) > b' ' => {}
            _ => return self.quoted(),
        }
        let mut end = start;
        loop {
            end = scan::until(self.text.as_bytes(), end + 1, *b":#");
            match self.byte(end) {
                b':' if self.byte(end + 1) > b' ' => {}
                b'#' if self.byte(end - 1) != b' ' => {}
                _ => break,
            }
        }
        while self.byte(end - 1) == b' ' {
            end -= 1;
        }
        self.at = end;
        Some(self.tree.push(start..end, scalar::resolve(Cow::Borrowed(&self.text[start..end]))?))
    }

    /// `|` or `|-`. The library's span runs from the first line's text through the indent of the line after the last.
    fn literal(&mut self, parent: usize) -> Option<NodeId> {
        let bytes = self.text.as_bytes();
        let strips = self.byte(self.at + 1) == b'-';
        self.at += 2 + usize::from(strips);
        (self.byte(self.at - 1) == b'\n').then_some(())?;
        let start = scan::past_spaces(bytes, self.at);
        let indent = start - self.at;
        (indent > parent && self.byte(start) > b' ').then_some(())?;

        let mut text = String::new();
        let end = loop {
            let content = scan::past_spaces(bytes, self.at).min(self.at + indent);
            if self.byte(content) != b'\n' && (content < self.at + indent || content == bytes.len()) {
                break content;
            }
            let line_end = scan::until(bytes, content, [0, 0]);
            (self.byte(line_end) == b'\n').then_some(())?;
            self.at = line_end + 1;
            text.push_str(&self.text[content..self.at]);
        };
        (self.byte(end) != b'\r').then_some(())?;
        text.truncate(text.trim_end_matches('\n').len() + usize::from(!strips));
        self.next_content()?;
        Some(self.tree.push(start..end, Body::String(Cow::Owned(text))))
    }
}

//! A strict JSON reader that keeps spans. Whatever it does not accept is handed to the YAML reader, as in kubectl, and
//! that one words the error.

use std::borrow::Cow;

use super::tree::{Body, Entry, NodeId, Tree};
use super::{Problem, Trouble, scalar, scan};
use crate::limits;

pub(crate) fn parse(text: &str) -> Option<Tree<'_>> {
    if !text.trim_ascii_start().starts_with(['{', '[']) {
        return None;
    }
    let mut reader = Reader::read(text)?;
    reader.peek().is_none().then_some(reader.tree)
}

/// The value that `text` starts with. The tree's text is that much of it.
pub(super) fn parse_first(text: &str) -> Option<Tree<'_>> {
    let Reader { at, mut tree, .. } = Reader::read(text)?;
    tree.text = &text[..at];
    Some(tree)
}

/// Names the cause of a syntax error in what an editor saves as JSON with comments.
pub(super) fn blame_comment(text: &str, mut problem: Problem) -> Problem {
    let is_comment = |rest: &str| rest.starts_with("//") || rest.starts_with("/*");
    let has_comment = |line: &str| {
        let after_value = line.rsplit_once('"').map_or(line, |(_, rest)| rest);
        is_comment(line.trim_start()) || after_value.split_whitespace().any(is_comment)
    };
    let start = text.trim_ascii_start();
    if let Trouble::Syntax { hint, .. } = &mut problem.trouble
        && (start.starts_with('{') || is_comment(start))
        && text.lines().any(has_comment)
    {
        *hint = Some("Remove the comments: JSON has none, and YAML's start with `#`.");
    }
    problem
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    tree: Tree<'a>,
    /// The children of every open list and map.
    items: Vec<NodeId>,
    entries: Vec<Entry>,
}

impl<'a> Reader<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let (items, entries) = (Vec::with_capacity(16), Vec::with_capacity(32));
        let mut reader = Self { text, at: 0, tree: Tree::new(text), items, entries };
        reader.tree.root = Some(reader.value(0)?);
        Some(reader)
    }

    /// The next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        let bytes = self.text.as_bytes();
        let mut byte = *bytes.get(self.at)?;
        if byte > b' ' {
            return Some(byte);
        }
        while matches!(byte, b' ' | b'\t' | b'\r' | b'\n') {
            self.at = scan::past_spaces(bytes, self.at + 1);
            byte = *bytes.get(self.at)?;
        }
        Some(byte)
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn value(&mut self, depth: usize) -> Option<NodeId> {
        match self.peek()? {
            b'{' | b'[' if depth >= limits::NESTING => None,
            b'{' => self.map(depth + 1),
            b'[' => self.list(depth + 1),
            b'"' => self.string(),
            _ => self.literal(),
        }
    }

    #[inline(never)]
    fn map(&mut self, depth: usize) -> Option<NodeId> {
        let (start, first) = (self.at, self.entries.len());
        self.at += 1;
        while !self.eat(b'}') {
            (self.entries.len() == first || self.eat(b',')).then_some(())?;
            let key = self.peek().filter(|byte| *byte == b'"').and_then(|_| self.string())?;
            self.eat(b':').then_some(())?;
            self.at += usize::from(self.text.as_bytes().get(self.at) == Some(&b' '));
            let value = self.value(depth)?;
            self.entries.push(Entry { key, value, merged: false });
        }
        let map = self.tree.push_map(start..self.at, &self.entries[first..]);
        self.entries.truncate(first);
        Some(map)
    }

    #[inline(never)]
    fn list(&mut self, depth: usize) -> Option<NodeId> {
        let (start, first) = (self.at, self.items.len());
        self.at += 1;
        while !self.eat(b']') {
            (self.items.len() == first || self.eat(b',')).then_some(())?;
            let item = self.value(depth)?;
            self.items.push(item);
        }
        let list = self.tree.push_list(start..self.at, &self.items[first..]);
        self.items.truncate(first);
        Some(list)
    }

    #[inline(always)]
    fn string(&mut self) -> Option<NodeId> {
        let (start, bytes) = (self.at, self.text.as_bytes());
        let mut end = start + 1;
        let mut escaped = false;
        loop {
            end = scan::until(bytes, end, *b"\"\\");
            match bytes.get(end)? {
                b'"' => break,
                b'\\' => (end, escaped) = (end + 2, true),
                _ => return None,
            }
        }
        self.at = end + 1;
        let text = if escaped {
            Cow::Owned(serde_json::from_str(&self.text[start..self.at]).ok()?)
        } else {
            Cow::Borrowed(&self.text[start + 1..end])
        };
        Some(self.tree.push(start..self.at, Body::String(text)))
    }

    #[inline(never)]
    fn literal(&mut self) -> Option<NodeId> {
        let start = self.at;
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
        self.at += self.text.as_bytes()[start..].iter().take_while(|byte| is_part(byte)).count();
        let body = match &self.text[start..self.at] {
            "null" => Body::Null,
            "true" => Body::Bool(true),
            "false" => Body::Bool(false),
            digits if scalar::is_plain_integer(digits) => Body::Number(Cow::Borrowed(digits)),
            number => serde_json::from_str::<f64>(number).ok().map(|_| Body::Number(Cow::Borrowed(number)))?,
        };
        Some(self.tree.push(start..self.at, body))
    }
}

//! YAML events to a [`Tree`]. An alias shares its anchor's node, so nothing is copied, and what the document would
//! grow to is counted as it is read.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, Tag};

use super::tree::{Body, Entry, NodeId, Tree, Value};
use super::{Problem, Trouble, scalar};
use crate::limits;

const NO_BREAK_SPACE_HINT: &str =
    "The line is indented with no-break spaces, as text copied from a web page often is. Use plain spaces.";

pub(super) fn parse(text: &str) -> Result<Tree<'_>, Problem> {
    let options = granit_parser::options! {
        flow_nesting_limit: limits::NESTING,
        block_nesting_limit: limits::NESTING,
        block_scalar_eof_without_line_feed: true,
    };
    let mut builder = Builder::new(text);
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event.map_err(|error| explain(text, &error))?;
        let span = span.byte_range().unwrap_or_default();
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                builder.scalar(span, value, style, tag.as_deref(), anchor_id)?;
            }
            Event::SequenceStart { anchor_id, .. } => builder.open(span, false, anchor_id)?,
            Event::MappingStart { anchor_id, .. } => builder.open(span, true, anchor_id)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => builder.close(span)?,
            Event::Alias { anchor_id, .. } => builder.alias(span, anchor_id)?,
            Event::DocumentStart { .. } if builder.tree.root.is_some() => {
                return Err(Problem::new(span, Trouble::syntax("a document starts inside another", None)));
            }
            _ => {}
        }
    }
    Ok(builder.tree)
}

fn explain(text: &str, error: &ScanError) -> Problem {
    let at = text.floor_char_boundary(error.marker().byte_offset().unwrap_or(0));
    let span = at..text.ceil_char_boundary((at + 1).min(text.len()));
    let line = &text[text[..at].rfind('\n').map_or(0, |end| end + 1)..];
    let hint = match (error.kind(), line.trim_start_matches(' ').chars().next()) {
        (ErrorKind::RecursionLimitExceeded, _) => return Problem::new(span, Trouble::too_deep()),
        (ErrorKind::UnknownAnchor, _) => Some("An alias can only refer to an anchor above it in the same document."),
        (_, Some('\t')) => Some("Indent with spaces: YAML does not allow tabs there."),
        (_, Some('\u{a0}')) => Some(NO_BREAK_SPACE_HINT),
        _ => None,
    };
    Problem::new(span, Trouble::syntax(error.info(), hint))
}

/// A finished node, with how large and deep it is once its aliases are expanded.
#[derive(Clone, Copy)]
struct Built {
    id: NodeId,
    weight: usize,
    height: usize,
}

struct Open {
    start: usize,
    is_map: bool,
    anchor: usize,
    first_child: usize,
    weight: usize,
    height: usize,
    /// Where its last child was typed.
    end: usize,
}

struct Builder<'a> {
    tree: Tree<'a>,
    open: Vec<Open>,
    /// The children of every open collection.
    children: Vec<NodeId>,
    entries: Vec<Entry>,
    anchors: Vec<Option<Built>>,
    /// The weight of all aliases so far.
    aliased: usize,
}

impl<'a> Builder<'a> {
    fn new(text: &'a str) -> Self {
        let (open, children) = (Vec::with_capacity(16), Vec::with_capacity(64));
        Self { tree: Tree::new(text), open, children, entries: Vec::new(), anchors: Vec::new(), aliased: 0 }
    }

    fn scalar(
        &mut self,
        span: Range<usize>,
        text: Cow<'a, str>,
        style: ScalarStyle,
        tag: Option<&Tag>,
        anchor: usize,
    ) -> Result<(), Problem> {
        let weight = text.len() + 1;
        let is_typed = match tag {
            None => style.is_plain() || style.is_omitted(),
            Some(tag) => matches!(tag.core_suffix(), Some("int" | "float" | "bool" | "null")),
        };
        let body = if is_typed { scalar::resolve(text) } else { Some(Body::String(text)) };
        let Some(body) = body else {
            let trouble = Trouble::syntax("JSON has no infinity or NaN", Some("Write a number, or quote the text."));
            return Err(Problem::new(span, trouble));
        };
        let id = self.tree.push(span.clone(), body);
        self.finish(span, Built { id, weight, height: 0 }, anchor)
    }

    fn open(&mut self, span: Range<usize>, is_map: bool, anchor: usize) -> Result<(), Problem> {
        if self.open.len() >= limits::NESTING {
            return Err(Problem::new(span, Trouble::too_deep()));
        }
        let first_child = self.children.len();
        self.open.push(Open { start: span.start, is_map, anchor, first_child, weight: 1, height: 0, end: span.end });
        Ok(())
    }

    fn close(&mut self, closer: Range<usize>) -> Result<(), Problem> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        // A block collection has no closing token, and its end event lies at whatever comes next.
        let span = open.start..if closer.is_empty() { open.end } else { closer.end };
        let id = if open.is_map {
            self.collect_entries(open.first_child)?;
            self.tree.push_map(span.clone(), &self.entries)
        } else {
            self.tree.push_list(span.clone(), &self.children[open.first_child..])
        };
        self.children.truncate(open.first_child);
        self.finish(span, Built { id, weight: open.weight, height: open.height + 1 }, open.anchor)
    }

    /// `<<` is expanded where it stands, so it overrides the keys above it; in a list of maps the first wins.
    fn collect_entries(&mut self, first_child: usize) -> Result<(), Problem> {
        self.entries.clear();
        for &[key, value] in self.children[first_child..].as_chunks().0 {
            let (key_node, value_node) = (self.tree.node(key), self.tree.node(value));
            if key_node.as_str() != Some("<<") || key_node.source() != "<<" {
                self.entries.push(Entry { key, value, merged: false });
                continue;
            }
            for map in value_node.items().rev().chain((!value_node.is_list()).then_some(value_node)) {
                if !map.is_map() {
                    return Err(Problem::new(
                        key_node.span(),
                        Trouble::syntax("<< needs a map or a list of maps", None),
                    ));
                }
                self.entries.extend(map.pairs().map(|(key, value)| Entry {
                    key: key.id(),
                    value: value.id(),
                    merged: true,
                }));
            }
        }
        for entry in self.entries.iter().filter(|entry| entry.merged) {
            self.tree.slots[entry.value as usize].shared = true;
        }
        Ok(())
    }

    fn alias(&mut self, span: Range<usize>, anchor: usize) -> Result<(), Problem> {
        let Some(built) = self.anchors.get(anchor).copied().flatten() else {
            return Err(Problem::new(span, Trouble::syntax("an anchor contains itself", None)));
        };
        self.aliased = self.aliased.saturating_add(built.weight);
        if self.aliased / limits::ALIAS_GROWTH > span.end.max(1000) {
            let limit = format!("its aliases expand it more than {} times", limits::ALIAS_GROWTH);
            return Err(Problem::new(span, Trouble::Limit(limit)));
        }
        if self.open.len() + built.height > limits::NESTING {
            return Err(Problem::new(span, Trouble::too_deep()));
        }
        self.tree.slots[built.id as usize].shared = true;
        self.finish(span, built, 0)
    }

    fn finish(&mut self, span: Range<usize>, built: Built, anchor: usize) -> Result<(), Problem> {
        if anchor != 0 {
            self.anchors.resize(self.anchors.len().max(anchor + 1), None);
            self.anchors[anchor] = Some(built);
        }
        let Some(parent) = self.open.last_mut() else {
            self.tree.root = Some(built.id).filter(|id| self.tree.node(*id).value() != Value::Null);
            return Ok(());
        };
        parent.weight = parent.weight.saturating_add(built.weight);
        parent.height = parent.height.max(built.height);
        parent.end = parent.end.max(span.end);
        let is_key = parent.is_map && (self.children.len() - parent.first_child).is_multiple_of(2);
        let id = if is_key { self.as_key(span, built.id)? } else { built.id };
        self.children.push(id);
        Ok(())
    }

    /// JSON's keys are strings, so `on` becomes `"true"` and `010` becomes `"8"`.
    fn as_key(&mut self, span: Range<usize>, id: NodeId) -> Result<NodeId, Problem> {
        let key = match self.tree.node(id).value() {
            Value::String(key) if key.starts_with('\u{a0}') => {
                return Err(Problem::new(span, Trouble::syntax("a key starts with U+00A0", Some(NO_BREAK_SPACE_HINT))));
            }
            Value::String(_) => return Ok(id),
            Value::Bool(value) => value.to_string(),
            Value::Number(json) => json.to_owned(),
            Value::Null | Value::List | Value::Map => {
                return Err(Problem::new(span, Trouble::syntax("a key must be a string", None)));
            }
        };
        Ok(self.tree.push(span, Body::String(Cow::Owned(key))))
    }
}

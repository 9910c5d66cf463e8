//! One parsed document: JSON's data model, with the span of every node. Nodes lie in one vector and borrow their text.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Problem, Trouble, same};

pub(crate) type NodeId = u32;

#[cfg_attr(test, derive(Debug, PartialEq))]
pub(super) enum Body<'a> {
    Null,
    Bool(bool),
    /// As it would be written in JSON.
    Number(Cow<'a, str>),
    String(Cow<'a, str>),
    /// A range of `Tree::children`.
    List(Range<u32>),
    /// A range of `Tree::children`: keys and values in turn.
    Map(Range<u32>),
}

#[cfg_attr(test, derive(Debug, PartialEq))]
pub(super) struct Slot<'a> {
    pub(super) span: Range<u32>,
    pub(super) body: Body<'a>,
    /// An alias stands for it elsewhere, so that editing it would change both.
    pub(super) shared: bool,
}

#[cfg_attr(test, derive(Debug, PartialEq))]
pub(crate) struct Tree<'a> {
    pub(super) text: &'a str,
    pub(super) slots: Vec<Slot<'a>>,
    children: Vec<NodeId>,
    /// Keys that are silently ignored.
    pub(crate) problems: Vec<Problem>,
    pub(super) root: Option<NodeId>,
}

/// A map's entry while the map is built.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) key: NodeId,
    pub(super) value: NodeId,
    /// It came through `<<`.
    pub(super) merged: bool,
}

/// One step down from a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Tree<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let expected = (text.len() / 8).min(512);
        let (slots, children) = (Vec::with_capacity(expected), Vec::with_capacity(expected));
        Self { text, slots, children, problems: Vec::new(), root: None }
    }

    /// `None` for a document of nothing but comments.
    pub(crate) fn root(&self) -> Option<Node<'_>> {
        self.root.map(|id| self.node(id))
    }

    pub(crate) fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, id }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, span: Range<usize>, body: Body<'a>) -> NodeId {
        self.slots.push(Slot { span: span.start as u32..span.end as u32, body, shared: false });
        (self.slots.len() - 1) as NodeId
    }

    pub(super) fn push_list(&mut self, span: Range<usize>, items: &[NodeId]) -> NodeId {
        let start = self.children.len() as u32;
        self.children.extend_from_slice(items);
        self.push(span, Body::List(start..self.children.len() as u32))
    }

    /// Of entries with one key, the last wins.
    pub(super) fn push_map(&mut self, span: Range<usize>, entries: &[Entry]) -> NodeId {
        const SCANNED: usize = 24;
        let slots = &self.slots;
        let key = |entry: &Entry| match &slots[entry.key as usize].body {
            Body::String(key) => key.as_ref(),
            _ => "",
        };
        let last_of: Option<FxHashMap<&str, usize>> =
            (entries.len() > SCANNED).then(|| entries.iter().enumerate().map(|(at, entry)| (key(entry), at)).collect());

        let start = self.children.len() as u32;
        for (at, entry) in entries.iter().enumerate() {
            let name = key(entry);
            let winner = match &last_of {
                Some(last_of) => Some(last_of[name]).filter(|last| *last != at).map(|last| &entries[last]),
                None => entries[at + 1..].iter().rfind(|later| same(key(later), name)),
            };
            match winner {
                None => self.children.extend([entry.key, entry.value]),
                Some(winner) if !entry.merged && self.problems.len() < crate::limits::PROBLEMS_PER_SOURCE => {
                    let trouble = if winner.merged { Trouble::MergedOver } else { Trouble::DuplicateKey };
                    let span = &slots[entry.key as usize].span;
                    self.problems.push(Problem::new(span.start as usize..span.end as usize, trouble(name.to_owned())));
                }
                Some(_) => {}
            }
        }
        self.push(span, Body::Map(start..self.children.len() as u32))
    }

    /// Builds the ancestors that a fragment lacks, so that `path` leads from the result to it. They take its span.
    pub(crate) fn graft(&mut self, fragment: NodeId, path: &[Step<'static>]) -> NodeId {
        let span = self.node(fragment).span();
        path.iter().rev().fold(fragment, |value, step| match step {
            Step::Index(_) => self.push_list(span.clone(), &[value]),
            Step::Key(name) => {
                let key = self.push(span.start..span.start, Body::String(Cow::Borrowed(name)));
                self.push_map(span.clone(), &[Entry { key, value, merged: false }])
            }
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree<'t>,
    id: NodeId,
}

/// What a node holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value<'t> {
    Null,
    Bool(bool),
    Number(&'t str),
    String(&'t str),
    List,
    Map,
}

impl<'t> Node<'t> {
    fn slot(self) -> &'t Slot<'t> {
        &self.tree.slots[self.id as usize]
    }

    fn children(self, range: &Range<u32>) -> &'t [NodeId] {
        &self.tree.children[range.start as usize..range.end as usize]
    }

    pub(crate) fn id(self) -> NodeId {
        self.id
    }

    pub(crate) fn span(self) -> Range<usize> {
        let span = &self.slot().span;
        span.start as usize..span.end as usize
    }

    /// The node as it was typed.
    pub(crate) fn source(self) -> &'t str {
        self.tree.text.get(self.span()).unwrap_or_default()
    }

    pub(super) fn document(self) -> &'t str {
        self.tree.text
    }

    pub(super) fn is_shared(self) -> bool {
        self.slot().shared
    }

    pub(crate) fn value(self) -> Value<'t> {
        match &self.slot().body {
            Body::Null => Value::Null,
            Body::Bool(value) => Value::Bool(*value),
            Body::Number(text) => Value::Number(text),
            Body::String(text) => Value::String(text),
            Body::List(_) => Value::List,
            Body::Map(_) => Value::Map,
        }
    }

    pub(crate) fn as_str(self) -> Option<&'t str> {
        match &self.slot().body {
            Body::String(text) => Some(text),
            _ => None,
        }
    }

    /// A whole number, also where it is written as `1.0` or `1e3`: kubectl sends those as `1` and `1000`.
    pub(crate) fn as_integer(self) -> Option<i64> {
        let Value::Number(text) = self.value() else { return None };
        let whole_float = || text.parse::<f64>().ok().filter(|n| n.fract() == 0.0 && n.abs() < 9e18).map(|n| n as i64);
        text.parse().ok().or_else(whole_float)
    }

    pub(crate) fn is_map(self) -> bool {
        matches!(self.slot().body, Body::Map(_))
    }

    pub(crate) fn is_list(self) -> bool {
        matches!(self.slot().body, Body::List(_))
    }

    /// Empty unless this is a list.
    pub(crate) fn items(self) -> impl ExactSizeIterator<Item = Node<'t>> + DoubleEndedIterator + Clone {
        let ids = if let Body::List(range) = &self.slot().body { self.children(range) } else { &[] };
        ids.iter().map(move |id| self.tree.node(*id))
    }

    /// Key nodes and values. Empty unless this is a map.
    pub(crate) fn pairs(self) -> impl ExactSizeIterator<Item = (Node<'t>, Node<'t>)> + DoubleEndedIterator {
        let ids = if let Body::Map(range) = &self.slot().body { self.children(range) } else { &[] };
        ids.as_chunks().0.iter().map(move |[key, value]| (self.tree.node(*key), self.tree.node(*value)))
    }

    pub(crate) fn entries(self) -> impl ExactSizeIterator<Item = (&'t str, Node<'t>)> {
        self.pairs().map(|(key, value)| (key.as_str().unwrap_or_default(), value))
    }

    pub(crate) fn pair(self, key: &str) -> Option<(Node<'t>, Node<'t>)> {
        self.pairs().find(|(name, _)| name.as_str().is_some_and(|name| same(name, key)))
    }

    /// The value of a key. As in Go's decoding, `null` is the same as absent.
    pub(crate) fn get(self, key: &str) -> Option<Node<'t>> {
        self.pair(key).map(|(_, value)| value).filter(|value| !matches!(value.slot().body, Body::Null))
    }

    pub(crate) fn at(self, keys: &[&str]) -> Option<Node<'t>> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    pub(crate) fn text(self, key: &str) -> Option<&'t str> {
        self.get(key)?.as_str()
    }

    pub(crate) fn integer(self, key: &str) -> Option<i64> {
        self.get(key)?.as_integer()
    }

    pub(crate) fn flag(self, key: &str) -> bool {
        self.get(key).is_some_and(|node| node.value() == Value::Bool(true))
    }

    /// The items of a key's list; none if it is absent.
    pub(crate) fn list(self, key: &str) -> impl ExactSizeIterator<Item = Node<'t>> + Clone + use<'t> {
        let ids = match self.get(key).map(|node| &node.slot().body) {
            Some(Body::List(range)) => self.children(range),
            _ => &[],
        };
        ids.iter().map(move |id| self.tree.node(*id))
    }

    pub(crate) fn to_json(self) -> serde_json::Value {
        match self.value() {
            Value::Null => serde_json::Value::Null,
            Value::Bool(value) => value.into(),
            Value::Number(text) => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
            Value::String(text) => text.into(),
            Value::List => self.items().map(Node::to_json).collect(),
            Value::Map => self.entries().map(|(key, value)| (key, value.to_json())).collect(),
        }
    }
}

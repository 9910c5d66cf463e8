use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::tree::NodeId;
use super::{Node, Step, Tree};

/// A point in a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) offset: u64,
    pub(crate) line: u32,
    /// In characters.
    pub(crate) column: u32,
}

impl Default for Position {
    fn default() -> Self {
        Self { offset: 0, line: 1, column: 1 }
    }
}

impl Position {
    /// The position at the end of `text`, which starts here.
    pub(crate) fn after(self, text: &str) -> Self {
        let offset = self.offset + text.len() as u64;
        match memchr::memrchr(b'\n', text.as_bytes()) {
            None => Self { offset, line: self.line, column: self.column.saturating_add(text.chars().count() as u32) },
            Some(last) => {
                let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32;
                Self { offset, line: self.line.saturating_add(lines), column: text[last..].chars().count() as u32 }
            }
        }
    }
}

/// A document, or an item of a long `List`: the unit of parsing.
#[derive(Debug)]
pub(crate) struct Piece {
    pub(crate) file: Rc<str>,
    pub(crate) start: Position,
    /// Absent once the budget for kept text is spent.
    pub(crate) text: Option<Box<str>>,
}

/// Where an object came from.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub(crate) piece: Rc<Piece>,
    pub(crate) node: NodeId,
    /// For a fragment, the path from the object that it stands for down to `node`.
    pub(crate) graft: &'static [Step<'static>],
    pub(crate) line: u32,
}

impl Origin {
    /// Parses the object again, if its text was kept.
    pub(crate) fn reread<T>(&self, read: impl FnOnce(Node<'_>) -> T) -> Option<T> {
        Rereader::default().object(self).map(read)
    }
}

/// Parses objects again, without parsing a `List` once for each of its items.
#[derive(Default)]
pub(crate) struct Rereader<'a> {
    last: Option<(*const Piece, Tree<'a>)>,
    /// The `List`s that were left. Only one that has been come back to keeps its tree, so a walk in order holds none.
    lists: FxHashMap<*const Piece, Option<Tree<'a>>>,
}

impl<'a> Rereader<'a> {
    /// `None` if the object's text was not kept.
    pub(crate) fn object(&mut self, origin: &'a Origin) -> Option<Node<'_>> {
        let piece = Rc::as_ptr(&origin.piece);
        if let Some((left, tree)) = self.last.take_if(|(last, _)| *last != piece)
            && tree.root().is_some_and(|root| root.get("items").is_some())
        {
            self.lists.entry(left).and_modify(|kept| *kept = Some(tree)).or_default();
        }
        let kept = self.last.take().map(|(_, tree)| tree).or_else(|| self.lists.get_mut(&piece)?.take());
        let tree = kept.or_else(|| super::parse(origin.piece.text.as_deref()?).ok())?;
        let (_, tree) = self.last.insert((piece, tree));
        let root = tree.graft(origin.node, origin.graft);
        Some(tree.node(root))
    }
}

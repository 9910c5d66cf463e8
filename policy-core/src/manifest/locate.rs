//! From a field's path to its line, its excerpt and the edits that change it.

use std::ops::Range;
use std::rc::Rc;

use policy_api::{Edit, Excerpt, Span};

use super::{Node, Origin, Piece, Position, Step, Tree, edit};

const LINES_BEFORE: usize = 2;
const LONGEST_LINE: usize = 160;

#[derive(Clone, Debug)]
pub(crate) enum Place {
    /// Byte offsets into a piece.
    Text(Rc<Piece>, Range<usize>),
    /// A path as the API server writes it, such as `spec.containers[0].resources.limits[cpu]`. It stands for the
    /// nearest ancestor that the source has.
    Field(Origin, String),
}

impl Place {
    pub(crate) fn piece(&self) -> &Rc<Piece> {
        match self {
            Self::Text(piece, _) => piece,
            Self::Field(origin, _) => &origin.piece,
        }
    }
}

/// A mechanical change to the piece that a finding is in.
#[derive(Clone, Debug)]
pub(crate) enum Fix {
    Replace(Range<usize>, String),
    /// Gives a field of the finding's object a value, adding the field if need be.
    Set(String, serde_json::Value),
    /// Gives such a field another key.
    Rename(String, &'static str),
    /// Moves the entries of such a field under a new key of its own.
    Nest(String, &'static str),
}

pub(crate) struct Located {
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) span: Span,
    pub(crate) excerpt: Option<Excerpt>,
    pub(crate) edits: Vec<Edit>,
}

/// Locates each place in turn. A run of places in one piece costs one parse.
pub(crate) fn locate_all<'p>(places: impl IntoIterator<Item = (&'p Place, &'p [Fix])>) -> Vec<Located> {
    let mut current: Option<Locator<'p>> = None;
    let locate = |(place, fixes): (&'p Place, &'p [Fix])| {
        let piece = place.piece();
        let Some(text) = piece.text.as_deref() else { return without_text(place) };
        current.take_if(|locator| !std::ptr::eq(locator.piece, piece.as_ref()));
        current.get_or_insert_with(|| Locator::new(piece, text)).locate(place, fixes)
    };
    places.into_iter().map(locate).collect()
}

fn without_text(place: &Place) -> Located {
    let Position { offset, line, column } = place.piece().start;
    let line = if let Place::Field(origin, _) = place { origin.line } else { line };
    Located { line, column, span: Span { start: offset, end: offset }, excerpt: None, edits: Vec::new() }
}

struct Locator<'p> {
    piece: &'p Piece,
    text: &'p str,
    line_starts: Vec<usize>,
    tree: Option<Tree<'p>>,
    /// The last offset located, and the characters before it on its line. Minified JSON has every finding on one.
    counted: (usize, usize),
}

impl<'p> Locator<'p> {
    fn new(piece: &'p Piece, text: &'p str) -> Self {
        let line_starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)).collect();
        Self { piece, text, line_starts, tree: None, counted: (0, 0) }
    }

    fn locate(&mut self, place: &Place, fixes: &[Fix]) -> Located {
        let root = match place {
            Place::Text(..) => None,
            Place::Field(origin, _) => {
                self.tree = self.tree.take().or_else(|| super::parse(self.text).ok());
                self.tree.as_mut().map(|tree| tree.graft(origin.node, origin.graft))
            }
        };
        let root = self.tree.as_ref().zip(root).map(|(tree, root)| tree.node(root));
        let span = match place {
            Place::Text(_, span) => span.clone(),
            Place::Field(_, path) => root.map(|root| span_of(root, path)).unwrap_or_default(),
        };
        let edits: Option<Vec<Edit>> = fixes
            .iter()
            .map(|fix| match fix {
                Fix::Replace(span, text) => Some((span.clone(), text.clone())),
                Fix::Set(path, value) => edit::set(root?, &steps(path), value),
                Fix::Rename(path, key) => edit::rename(root?, &steps(path), key),
                Fix::Nest(path, key) => edit::move_under(root?, &steps(path), key),
            })
            .map(|edit| edit.map(|(span, replacement)| Edit { span: self.in_source(&span), replacement }))
            .collect();

        let index = self.line_starts.partition_point(|start| *start <= span.start) - 1;
        let first_column = if index == 0 { self.piece.start.column } else { 1 };
        let is_behind = (self.line_starts[index]..=span.start).contains(&self.counted.0);
        let (from, skipped) = if is_behind { self.counted } else { (self.line_starts[index], 0) };
        let before = skipped + self.text[from..span.start].chars().count();
        self.counted = (span.start, before);
        Located {
            line: self.piece.start.line.saturating_add(index as u32),
            column: first_column.saturating_add(before as u32),
            span: self.in_source(&span),
            excerpt: Some(self.excerpt(index, &span)),
            edits: edits.unwrap_or_default(),
        }
    }

    fn in_source(&self, span: &Range<usize>) -> Span {
        let offset = self.piece.start.offset;
        Span { start: offset + span.start as u64, end: offset + span.end as u64 }
    }

    fn line(&self, index: usize) -> &'p str {
        let end = self.line_starts.get(index + 1).copied().unwrap_or(self.text.len());
        self.text[self.line_starts[index]..end].trim_end_matches(['\n', '\r'])
    }

    /// The span's first line and a few before it; of a very long line, only a window.
    fn excerpt(&self, index: usize, span: &Range<usize>) -> Excerpt {
        let line = self.line(index);
        let start = (span.start - self.line_starts[index]).min(line.len());
        let is_long = line.len() > LONGEST_LINE;
        let from = if is_long { line.floor_char_boundary(start.saturating_sub(LONGEST_LINE / 3)) } else { 0 };
        let shown = &line[from..line.floor_char_boundary(from + LONGEST_LINE)];

        let is_context = |earlier: &usize| !is_long && self.line(*earlier).len() <= LONGEST_LINE;
        let first = (index.saturating_sub(LINES_BEFORE)..index).rev().take_while(is_context).last().unwrap_or(index);
        let mut text: String = (first..index).flat_map(|earlier| [self.line(earlier), "\n"]).collect();
        let marked_start = text.len() + start - from;
        text.push_str(shown);
        let marked = Span { start: marked_start as u64, end: (marked_start + span.len()).min(text.len()) as u64 };
        Excerpt { first_line: self.piece.start.line.saturating_add(first as u32), text, marked }
    }
}

/// Splits `a.b[0].c[x.y/z]`.
fn steps(path: &str) -> Vec<Step<'_>> {
    let mut steps = Vec::new();
    let mut rest = path;
    while !rest.is_empty() {
        if let Some((inside, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            steps.push(inside.parse().map_or(Step::Key(inside), Step::Index));
            rest = after;
        } else {
            let name = rest.trim_start_matches(['.', '[']);
            let end = name.find(['.', '[']).unwrap_or(name.len());
            steps.push(Step::Key(&name[..end]));
            rest = &name[end..];
        }
    }
    steps
}

/// A scalar's own span; for a collection, its key, or in a list its `name`.
fn span_of(root: Node<'_>, path: &str) -> Range<usize> {
    let (mut key, mut node) = (None, root);
    for step in steps(path) {
        let next = match step {
            Step::Key(name) => node.pair(name).map(|(key, value)| (Some(key), value)),
            Step::Index(index) => node.items().nth(index).map(|item| (None, item)),
        };
        let Some(next) = next else { break };
        (key, node) = next;
    }
    let is_scalar = !node.is_map() && !node.is_list() && !node.span().is_empty();
    let label = || node.get("name").or_else(|| node.at(&["metadata", "name"]));
    let typed_key = key.filter(|key| !key.span().is_empty());
    if is_scalar { node } else { typed_key.or_else(label).unwrap_or(node) }.span()
}

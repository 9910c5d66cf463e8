//! Cuts a stream of text into pieces that can each be parsed alone: documents and, in a long `List`, items.
//!
//! A pull parser cannot wait for the next chunk, so this scans ahead of it, just closely enough to find the cuts. Where
//! the chunks happen to end has no effect on them.

mod block;
mod flow;

use std::ops::Range;

use super::{Position, Tree, Trouble, json};
use crate::limits;
use block::Line;
pub(super) use block::is_blank;

pub(crate) enum Cut<'a> {
    /// `refusal` is why kubectl would not get as far as parsing it.
    Document { text: &'a str, start: Position, refusal: Option<&'static str> },
    /// What a long `List` says of itself before its first item, as a document with no items.
    ListStart(&'a str),
    /// In block style, a list of one. `tree` is present if finding its end has parsed it already.
    Item { text: &'a str, start: Position, tree: Option<Tree<'a>> },
    /// The same once its end is known, since `kind` may follow `items`.
    ListEnd { text: &'a str, start: Position },
    /// A line that is wrong in itself.
    Trouble { text: &'a str, start: Position, trouble: Trouble },
}

const BAD_SEPARATOR: &str = "invalid Yaml document separator";
const DIRECTIVE: &str = "did not find expected <document start>";

/// Where a scanner has found the top-level `items`.
enum Mark {
    ItemsStart(usize),
    Item(Range<usize>),
    ItemsEnd(usize),
}

#[derive(Default)]
enum Mode {
    /// Nothing but comments so far.
    #[default]
    Fresh,
    Block(block::Scanner),
    Flow(flow::Scanner),
    /// After `...`, where kubectl reads nothing until the next `---`.
    Ended,
    Skipping,
}

/// The `items` of the current document. Offsets here and in the scanners count from `Splitter::start`.
#[derive(Default)]
struct List {
    head_end: usize,
    waiting: Vec<Range<usize>>,
    tail_start: Option<usize>,
    /// Set once items are being given out one by one: the text before them, and where it was.
    head: Option<(String, Position)>,
}

/// A `...` in the margin. It ends the document, unless what follows has no type of its own and so is the rest of it.
struct Gap {
    at: usize,
    /// The first line of content after it.
    next: Option<Range<usize>>,
}

#[derive(Default)]
pub(crate) struct Splitter {
    /// Text is appended here, and dropped from the front once it has been cut.
    pub(crate) buffer: String,
    /// The first byte that is still needed, and its position.
    start: usize,
    position: Position,
    /// The first byte not yet scanned, and how far past it there is known to be no line feed.
    cursor: usize,
    searched: usize,
    mode: Mode,
    list: List,
    gap: Option<Gap>,
    refusal: Option<&'static str>,
}

impl Splitter {
    /// Gives out every piece that the buffer completes.
    pub(crate) fn advance(&mut self, last: bool, emit: &mut dyn FnMut(Cut<'_>)) {
        while self.step(last, emit) {}
        if last {
            self.end_document(self.buffer.len(), emit);
        } else if self.buffer.len() - self.start > limits::DOCUMENT_BYTES {
            self.refuse_size(emit);
            self.cursor = self.buffer.len();
            self.release(self.cursor);
        }
        self.buffer.drain(..self.start);
        self.cursor -= std::mem::take(&mut self.start);
    }

    /// Scans on to the next line or mark. False when it needs more text.
    fn step(&mut self, last: bool, emit: &mut dyn FnMut(Cut<'_>)) -> bool {
        if let Mode::Flow(scanner) = &mut self.mode {
            let mut cursor = self.cursor - self.start;
            let event = scanner.scan(&self.buffer.as_bytes()[self.start..], &mut cursor, last);
            self.cursor = self.start + cursor;
            match event {
                flow::Event::Mark(item @ Mark::Item(_)) => {
                    self.mark(item, emit);
                    self.give_out_json_items(emit);
                }
                flow::Event::Mark(mark) => self.mark(mark, emit),
                flow::Event::End => self.end_document(self.cursor, emit),
                flow::Event::NeedsMore => return false,
            }
            return true;
        }
        if matches!(self.mode, Mode::Fresh) && flow::starts(&self.buffer[self.cursor..]) {
            self.release(self.cursor);
            (self.mode, self.searched) = (Mode::Flow(flow::Scanner::default()), 0);
            return true;
        }
        if matches!(self.mode, Mode::Block(block::Scanner::BeforeItems)) && self.gap.is_none() && self.searched == 0 {
            self.cursor = block::past_indented_lines(self.buffer.as_bytes(), self.cursor);
        }
        let rest = &self.buffer.as_bytes()[self.cursor..];
        let length = match memchr::memchr(b'\n', &rest[self.searched.min(rest.len())..]) {
            Some(at) => self.searched + at + 1,
            None if last && !rest.is_empty() => rest.len(),
            None => {
                self.searched = rest.len();
                return false;
            }
        };
        let line = self.cursor..self.cursor + length;
        (self.cursor, self.searched) = (line.end, 0);
        self.line(line, emit);
        true
    }

    fn line(&mut self, line: Range<usize>, emit: &mut dyn FnMut(Cut<'_>)) {
        let text = &self.buffer[line.clone()];
        let (kind, span) = (Line::of(text), line.start - self.start..line.end - self.start);
        if let (Line::Content | Line::Directive, Some(gap)) = (&kind, &mut self.gap) {
            let next = gap.next.get_or_insert(span.clone());
            if block::starts_object(text) {
                let (end, lost) = (self.start + gap.at, self.start + next.start..self.start + next.end);
                self.end_document(end, emit);
                self.report(lost, Trouble::AfterDocumentEnd, emit);
                self.mode = Mode::Skipping;
                return self.release(line.end);
            }
        }
        match (kind, &mut self.mode) {
            (Line::DocumentEnd, Mode::Fresh | Mode::Block(block::Scanner::BeforeItems)) => {
                self.mode = Mode::Block(block::Scanner::BeforeItems);
                self.gap.take_if(|gap| gap.next.is_some());
                self.gap.get_or_insert(Gap { at: span.start, next: None });
            }
            (Line::Separator, _) => self.end_document_then(line, Mode::Fresh, emit),
            (Line::DocumentEnd, _) => self.end_document_then(line, Mode::Ended, emit),
            (Line::Fence, _) => {
                self.end_document(line.start, emit);
                self.report(line.clone(), Trouble::Fence, emit);
                self.release(line.end);
            }
            (Line::SeparatorWithContent, _) => {
                self.refusal = Some(BAD_SEPARATOR);
                self.end_document(line.start, emit);
                let hint = "Put `---` on a line of its own: kubectl stops here.";
                self.report(line.clone(), Trouble::syntax(BAD_SEPARATOR, Some(hint)), emit);
                self.refusal = Some(BAD_SEPARATOR);
                let dashes = self.buffer[line.clone()].bytes().take_while(|byte| *byte == b'-').count();
                self.cursor = line.start + dashes;
                self.release(self.cursor);
            }
            (Line::Directive, Mode::Fresh) => {
                let hint = "Remove the directive: kubectl cuts the file at `---` before it parses, and fails on it.";
                self.report(line.clone(), Trouble::syntax(DIRECTIVE, Some(hint)), emit);
                self.refusal = Some(DIRECTIVE);
                self.release(line.end);
            }
            (Line::Blank, Mode::Fresh | Mode::Block(_) | Mode::Flow(_)) => {}
            (Line::Blank, Mode::Ended) | (_, Mode::Skipping) => self.release(line.end),
            (_, Mode::Ended) => {
                self.report(line, Trouble::AfterDocumentEnd, emit);
                self.mode = Mode::Skipping;
            }
            (_, Mode::Block(scanner)) => {
                let marks = scanner.line(text, span);
                self.marks(marks, emit);
            }
            (_, Mode::Fresh | Mode::Flow(_)) => {
                self.mode = Mode::Block(block::Scanner::default());
                self.line(line, emit);
            }
        }
    }

    /// Takes the marks of one line. Giving out an item moves `start`, from which the later mark counts.
    fn marks(&mut self, [first, second]: [Option<Mark>; 2], emit: &mut dyn FnMut(Cut<'_>)) {
        let start = self.start;
        if let Some(mark) = first {
            self.mark(mark, emit);
        }
        if let Some(Mark::ItemsEnd(at)) = second {
            self.mark(Mark::ItemsEnd(start + at - self.start), emit);
        }
    }

    fn mark(&mut self, mark: Mark, emit: &mut dyn FnMut(Cut<'_>)) {
        match mark {
            Mark::ItemsStart(at) => self.list.head_end = at,
            Mark::ItemsEnd(at) => self.list.tail_start = Some(at),
            Mark::Item(item) if item.end > limits::DOCUMENT_BYTES => self.refuse_size(emit),
            Mark::Item(item) => {
                let end = item.end;
                self.list.waiting.push(item);
                if self.list.head.is_some() || end > limits::WHOLE_LIST_BYTES {
                    self.give_out_items(emit);
                }
            }
        }
    }

    fn give_out_items(&mut self, emit: &mut dyn FnMut(Cut<'_>)) {
        let base = self.start;
        if self.list.head.is_none() {
            let head = self.buffer[base..base + self.list.head_end].to_owned();
            emit(Cut::ListStart(&format!("{head}{}", if matches!(self.mode, Mode::Flow(_)) { "]}" } else { "" })));
            self.list.head = Some((head, self.position));
        }
        for item in std::mem::take(&mut self.list.waiting) {
            self.release(base + item.start);
            emit(Cut::Item { text: &self.buffer[self.start..base + item.end], start: self.position, tree: None });
            self.release(base + item.end);
        }
        match &mut self.mode {
            Mode::Block(scanner) => scanner.rebase(self.start - base),
            Mode::Flow(scanner) => scanner.rebase(self.start - base),
            _ => {}
        }
    }

    /// Parsing JSON finds its end too, so a long `List` is scanned only where an item is not JSON or not yet whole. The
    /// scanner is between two items, and would be so again after each of these.
    fn give_out_json_items(&mut self, emit: &mut dyn FnMut(Cut<'_>)) {
        while self.list.head.is_some()
            && let Some(from) = flow::next_item(self.buffer.as_bytes(), self.cursor)
            && let Some(tree) = json::parse_first(&self.buffer[from..])
            && from + tree.text.len() - self.start <= limits::DOCUMENT_BYTES
        {
            let (text, start) = (tree.text, self.position.after(&self.buffer[self.start..from]));
            emit(Cut::Item { text, start, tree: Some(tree) });
            self.cursor = from + text.len();
            (self.start, self.position) = (self.cursor, start.after(text));
        }
    }

    fn end_document_then(&mut self, separator: Range<usize>, mode: Mode, emit: &mut dyn FnMut(Cut<'_>)) {
        self.end_document(separator.start, emit);
        self.release(separator.end);
        self.mode = mode;
    }

    fn end_document(&mut self, end: usize, emit: &mut dyn FnMut(Cut<'_>)) {
        let text_end = self.gap.take().filter(|gap| gap.next.is_none()).map_or(end, |gap| self.start + gap.at);
        if let Mode::Block(scanner) = &mut self.mode {
            let marks = scanner.finish(end - self.start);
            self.marks(marks, emit);
        }
        if matches!(self.mode, Mode::Block(_) | Mode::Flow(_)) {
            let (text, start) = (&self.buffer[self.start..text_end], self.position);
            match (&self.list.head, self.list.tail_start) {
                _ if text.len() > limits::DOCUMENT_BYTES => self.refuse_size(emit),
                (None, _) => emit(Cut::Document { text, start, refusal: self.refusal }),
                (Some((head, start)), Some(tail)) => {
                    emit(Cut::ListEnd { text: &format!("{head}{}", &text[tail..]), start: *start });
                }
                (Some(_), None) => {
                    let trouble = Trouble::syntax("the List is cut off", Some("The items before this are judged."));
                    self.report(self.start..end, trouble, emit);
                }
            }
            self.refusal = None;
        }
        self.release(end);
        (self.mode, self.list) = (Mode::Fresh, List::default());
    }

    fn refuse_size(&mut self, emit: &mut dyn FnMut(Cut<'_>)) {
        if !matches!(self.mode, Mode::Skipping) {
            let limit = format!("a document or List item is larger than {} MiB", limits::DOCUMENT_BYTES >> 20);
            self.report(self.start..self.buffer.len(), Trouble::Limit(limit), emit);
        }
        (self.mode, self.list, self.gap, self.searched) = (Mode::Skipping, List::default(), None, 0);
    }

    /// Reports the start of the first line of `span`.
    fn report(&mut self, span: Range<usize>, trouble: Trouble, emit: &mut dyn FnMut(Cut<'_>)) {
        self.release(span.start);
        let text = &self.buffer[span];
        let text = text[..text.floor_char_boundary(80)].lines().next().unwrap_or_default();
        emit(Cut::Trouble { text, start: self.position, trouble });
    }

    /// Lets go of the text before `to`.
    fn release(&mut self, to: usize) {
        self.position = self.position.after(&self.buffer[self.start..to]);
        self.start = to;
    }
}

//! Finds the end of a JSON or KYAML value, and the items of a `List`, by matching brackets.

use super::Mark;
use crate::manifest::scan;

/// Whether a flow mapping starts here, and not a template's `{{` or `{%`.
pub(super) fn starts(text: &str) -> bool {
    let indent = text.bytes().take(1024).take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    matches!(text.as_bytes()[indent..], [b'{', next, ..] if !matches!(next, b'{' | b'%' | b'#'))
}

/// Where the next map of a list starts, if only a comma and white space lie between `end` and it.
pub(super) fn next_item(text: &[u8], end: usize) -> Option<usize> {
    let rest = text.get(end..)?.strip_prefix(b",")?;
    let blank = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n')).count();
    (rest.get(blank) == Some(&b'{')).then_some(end + 1 + blank)
}

pub(super) enum Event {
    Mark(Mark),
    /// The value ends at the cursor, whole or not.
    End,
    NeedsMore,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Within {
    #[default]
    Structure,
    Quotes(u8),
    Comment,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Items {
    #[default]
    Ahead,
    Open,
    Behind,
}

#[derive(Default)]
pub(super) struct Scanner {
    depth: usize,
    within: Within,
    /// The last byte of structure that was not white space.
    previous: u8,
    items: Items,
    item_start: usize,
}

impl Scanner {
    pub(super) fn scan(&mut self, text: &[u8], cursor: &mut usize, last: bool) -> Event {
        // A line feed looks three bytes ahead, for a separator.
        let end = if last { text.len() } else { text.len().saturating_sub(3) };
        while *cursor < end {
            let at = match self.within {
                Within::Structure => self.past_members(&text[..end], *cursor),
                Within::Quotes(quote) => scan::until(text, *cursor, [quote, b'\\']),
                Within::Comment => scan::until(text, *cursor, [0, 0]),
            };
            if at >= end {
                *cursor = end;
                break;
            }
            *cursor = at + 1;
            match (self.within, text[at]) {
                (_, b'\n') if self.is_cut_short(&text[at + 1..]) => return Event::End,
                (Within::Quotes(b'"'), b'\\') => *cursor += usize::from(matches!(text.get(at + 1), Some(b'"' | b'\\'))),
                (Within::Comment, b'\n') | (Within::Quotes(_), b'"' | b'\'') => self.within = Within::Structure,
                (Within::Quotes(_) | Within::Comment, _) | (Within::Structure, b' ' | b'\t' | b'\r' | b'\n') => {}
                (Within::Structure, _) => {
                    if let Some(event) = self.structure(text, at) {
                        return event;
                    }
                }
            }
        }
        Event::NeedsMore
    }

    /// Passes over what most of a value consists of, and `scan` would give no event for: indents, commas, colons, and
    /// strings in double quotes with no escape.
    #[inline(never)]
    fn past_members(&mut self, text: &[u8], mut at: usize) -> usize {
        loop {
            at = scan::past_spaces(text, at);
            if text.get(at) == Some(&b'"') && starts_token(self.previous) {
                let end = scan::until(text, at + 1, *b"\"\\");
                if text.get(end) != Some(&b'"') {
                    return at;
                }
                (self.previous, at) = (b'"', end + 1);
            }
            match text[at..] {
                [b',', b'\n', b' ', ..] => (self.previous, at) = (b',', at + 3),
                [byte @ (b':' | b','), ..] => (self.previous, at) = (byte, at + 1),
                [b'\n', b' ', ..] => at += 2,
                _ => return at,
            }
        }
    }

    /// A broken value must not swallow the next: it ends at a separator, or at a `{` in the margin that cannot belong
    /// to it.
    fn is_cut_short(&self, next_line: &[u8]) -> bool {
        let expects_value = !matches!(self.within, Within::Quotes(_)) && matches!(self.previous, b',' | b'[' | b':');
        next_line.starts_with(b"---") || (next_line.starts_with(b"{") && !expects_value)
    }

    fn structure(&mut self, text: &[u8], at: usize) -> Option<Event> {
        let byte = text[at];
        if byte == b'#' && text[..at].last().is_some_and(u8::is_ascii_whitespace) {
            self.within = Within::Comment;
            return None;
        }
        let starts_token = starts_token(std::mem::replace(&mut self.previous, byte));
        match byte {
            b'"' | b'\'' if starts_token => self.within = Within::Quotes(byte),
            b'{' | b'[' => {
                self.depth += 1;
                match (self.depth, self.items) {
                    (2, Items::Ahead) if byte == b'[' && ends_with_items_key(&text[..at]) => {
                        self.items = Items::Open;
                        return Some(Event::Mark(Mark::ItemsStart(at + 1)));
                    }
                    (3, Items::Open) => self.item_start = at,
                    _ => {}
                }
            }
            b'}' | b']' => {
                self.depth = self.depth.saturating_sub(1);
                match (self.depth, self.items) {
                    (0, _) => return Some(Event::End),
                    (1, Items::Open) => {
                        self.items = Items::Behind;
                        return Some(Event::Mark(Mark::ItemsEnd(at)));
                    }
                    (2, Items::Open) => return Some(Event::Mark(Mark::Item(self.item_start..at + 1))),
                    _ => {}
                }
            }
            _ => {}
        }
        None
    }

    /// Offsets now count from `by` bytes further on.
    pub(super) fn rebase(&mut self, by: usize) {
        self.item_start = self.item_start.saturating_sub(by);
    }
}

/// Whether a quote after this byte opens a string.
fn starts_token(previous: u8) -> bool {
    matches!(previous, b'{' | b'[' | b',' | b':' | b'\'')
}

fn ends_with_items_key(text: &[u8]) -> bool {
    let key = text.trim_ascii_end().strip_suffix(b":").unwrap_or_default().trim_ascii_end();
    let before = key.strip_suffix(b"\"items\"").or_else(|| key.strip_suffix(b"items"));
    before.and_then(<[u8]>::last).is_some_and(|byte| byte.is_ascii_whitespace() || matches!(byte, b'{' | b','))
}

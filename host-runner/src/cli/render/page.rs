//! Text for a terminal. Whatever is put on a page is made [`visible`] first, so a renderer cannot forget to.

use anstyle::{AnsiColor, Style};

use super::visible::{is_plain, visible};

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(super) const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();

pub(crate) struct Page {
    text: String,
    pub(super) width: usize,
    pub(super) colour: bool,
}

impl Page {
    pub(crate) fn new(width: usize, colour: bool) -> Self {
        Self { text: String::new(), width, colour }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// One empty line, unless the page is empty or already ends in one.
    pub(super) fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub(super) fn heading(&mut self, title: &str) {
        self.gap();
        self.line(&[(BOLD, title)]);
    }

    /// A line that stays whole, however long.
    pub(super) fn line(&mut self, pieces: &[(Style, &str)]) {
        for (style, text) in pieces {
            self.push(*style, &visible(text));
        }
        self.end_line();
    }

    pub(super) fn paragraph(&mut self, indent: usize, text: &str) {
        self.hanging(&[(PLAIN, &" ".repeat(indent))], text);
    }

    /// Wraps `text` in the room to the right of `lead`.
    pub(super) fn hanging(&mut self, lead: &[(Style, &str)], text: &str) {
        let mut indent = 0;
        for (style, piece) in lead {
            let piece = visible(piece);
            indent += display_width(&piece);
            self.push(*style, &piece);
        }
        for (index, line) in wrap(&visible(text), self.width.saturating_sub(indent)).iter().enumerate() {
            self.pad(if index == 0 { 0 } else { indent });
            self.text.push_str(line);
            self.end_line();
        }
    }

    pub(super) fn bullets(&mut self, title: &str, items: &[String]) {
        if !items.is_empty() {
            self.heading(title);
        }
        for item in items {
            self.hanging(&[(PLAIN, "  - ")], item);
        }
    }

    /// Adds text that is already visible, and may have colours of its own.
    pub(super) fn push(&mut self, style: Style, text: &str) {
        if self.colour && style != PLAIN {
            self.text += &format!("{style}{text}{style:#}");
        } else {
            self.text.push_str(text);
        }
    }

    pub(super) fn pad(&mut self, spaces: usize) {
        self.text.extend(std::iter::repeat_n(' ', spaces));
    }

    pub(super) fn end_line(&mut self) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }
}

/// In columns.
pub(super) fn display_width(text: &str) -> usize {
    if is_plain(text) { text.len() } else { textwrap::core::display_width(text) }
}

/// Breaks at spaces only, so that names, paths and flags can still be copied and searched for.
pub(super) fn wrap(text: &str, width: usize) -> Vec<std::borrow::Cow<'_, str>> {
    const NARROWEST: usize = 24;
    let options = textwrap::Options::new(width.max(NARROWEST));
    textwrap::wrap(text, options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation))
}

//! Aligned columns on a page.

use anstyle::Style;

use super::page::{DIM, PLAIN, Page, display_width, wrap};
use super::visible::visible;

/// One very long name is left to stick out, and does not widen every row.
const WIDEST_COLUMN: usize = 72;
const GUTTER: usize = 2;

pub(super) struct Cell {
    style: Style,
    text: String,
}

impl Cell {
    pub(super) fn styled(style: Style, text: impl AsRef<str>) -> Self {
        Self { style, text: visible(text.as_ref()).into_owned() }
    }

    pub(super) fn plain(text: impl AsRef<str>) -> Self {
        Self::styled(PLAIN, text)
    }
}

pub(super) fn titles<const N: usize>(titles: [&str; N]) -> [Cell; N] {
    titles.map(|title| Cell::styled(DIM, title))
}

impl Page {
    /// The last column wraps, and a column with nothing in it takes no room.
    pub(super) fn table<const N: usize>(&mut self, indent: usize, rows: impl IntoIterator<Item = [Cell; N]>) {
        let rows: Vec<_> = rows.into_iter().collect();
        let widths: [usize; N] = std::array::from_fn(|column| {
            let widths = rows.iter().map(|row| display_width(&row[column].text));
            widths.filter(|width| *width > 0).map(|width| width.min(WIDEST_COLUMN) + GUTTER).max().unwrap_or(0)
        });
        let last_column = indent + widths.iter().rev().skip(1).sum::<usize>();

        for (last, cells) in rows.iter().filter_map(|row| row.split_last()) {
            self.pad(indent);
            for (cell, width) in cells.iter().zip(widths).filter(|(_, width)| *width > 0) {
                self.push(cell.style, &cell.text);
                self.pad(width.saturating_sub(display_width(&cell.text)).max(GUTTER));
            }
            for (index, line) in wrap(&last.text, self.width.saturating_sub(last_column)).iter().enumerate() {
                self.pad(if index == 0 { 0 } else { last_column });
                self.push(last.style, line);
                self.end_line();
            }
        }
    }
}

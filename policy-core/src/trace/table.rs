//! Text to cells: finds the delimiter and the header row.

use super::{header, too_many_rows};
use crate::limits;

/// How many rows may stand above the header.
const PREAMBLE_ROWS: usize = 100;

/// The rows under the header. Cells share one buffer, since a trace may have millions.
#[derive(Default)]
pub(super) struct Table {
    pub(super) header: Vec<String>,
    pub(super) header_line: u32,
    pub(super) delimiter: u8,
    text: String,
    /// Where each cell ends in `text`.
    ends: Vec<u32>,
    /// Each row's line in the file, and its cells in `ends`.
    rows: Vec<(u32, std::ops::Range<u32>)>,
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    table: &'a Table,
    pub(super) line: u32,
    first: usize,
    pub(super) width: usize,
}

impl<'a> Row<'a> {
    pub(super) fn cell(self, column: usize) -> &'a str {
        if column >= self.width {
            return "";
        }
        let index = self.first + column;
        let start = index.checked_sub(1).map_or(0, |before| self.table.ends[before]);
        &self.table.text[start as usize..self.table.ends[index] as usize]
    }
}

impl Table {
    pub(super) fn read(text: &str) -> Result<Self, String> {
        let found = b",;\t|".iter().filter_map(|&delimiter| find_header(text, delimiter));
        let best = found.min_by_key(|table| (table.header_line, std::cmp::Reverse(table.header.len())));
        let mut table = best.ok_or(if text.trim().is_empty() {
            "the file is empty."
        } else {
            "no header row names a time column. Start with a row such as time,cpu,memory."
        })?;
        if table.header.len() > limits::TRACE_COLUMNS {
            return Err(format!("a trace may have {} columns at most.", limits::TRACE_COLUMNS));
        }

        let mut records = Records::new(text, table.delimiter);
        while let Some(line) = records.advance() {
            if line > table.header_line {
                table.push(line, &records)?;
            }
        }
        // An open quote swallows the rest of the file into one cell.
        if let Some(last) = table.rows().next_back()
            && last.cell(last.width - 1).contains('\n')
            && text.matches('"').count() % 2 == 1
        {
            return Err(format!("row {} opens a quote that is never closed. Close it or remove it.", last.line));
        }
        Ok(table)
    }

    fn push(&mut self, line: u32, records: &Records<'_>) -> Result<(), String> {
        let width = records.width();
        let is_comment = records.cells().next().is_some_and(|cell| cell.starts_with('#') && !cell.starts_with("##"));
        let is_rule = || {
            records.cells().all(|cell| cell.is_empty() || cell.trim_matches(':').starts_with("---") || cell == "```")
        };
        if is_comment || is_rule() || records.cells().take(width).eq(&self.header) {
            return Ok(());
        }
        if width > self.header.len() {
            return Err(format!(
                "row {line} has {width} cells, but the header has {}. Name every column, and put quotes round a \
                 value that has a {:?} in it.",
                self.header.len(),
                char::from(self.delimiter)
            ));
        }
        if self.rows.len() == limits::TRACE_ROWS {
            return Err(too_many_rows());
        }
        let first = self.ends.len() as u32;
        for cell in records.cells().take(width) {
            self.text.push_str(cell);
            self.ends.push(self.text.len() as u32);
        }
        self.rows.push((line, first..self.ends.len() as u32));
        Ok(())
    }

    pub(super) fn rows(&self) -> impl DoubleEndedIterator<Item = Row<'_>> + Clone {
        self.rows.iter().map(|(line, cells)| Row {
            table: self,
            line: *line,
            first: cells.start as usize,
            width: cells.len(),
        })
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(Row<'_>) -> bool) {
        let mut kept = self.rows().map(&mut keep).collect::<Vec<_>>().into_iter();
        self.rows.retain(|_| kept.next().unwrap_or(true));
    }
}

/// The first row that names a time column and another. A title may do so too, so the last of a run counts.
fn find_header(text: &str, delimiter: u8) -> Option<Table> {
    let mut records = Records::new(text, delimiter);
    let mut found = None;
    for _ in 0..PREAMBLE_ROWS {
        let Some(header_line) = records.advance() else { break };
        let has_values = records.cells().any(|cell| cell.starts_with(|c: char| c.is_ascii_digit()));
        let names_time =
            records.cells().any(header::is_time) && records.cells().filter(|cell| !cell.is_empty()).count() > 1;
        let names_measure = || records.cells().any(header::names_resource);
        if names_time && (!has_values || names_measure()) {
            let header = records.cells().take(records.width()).map(str::to_owned).collect();
            found = Some(Table { header, header_line, delimiter, ..Table::default() });
        } else if found.is_some() && has_values {
            break;
        }
    }
    found
}

struct Records<'a> {
    text: &'a [u8],
    reader: csv::Reader<&'a [u8]>,
    record: csv::StringRecord,
    /// How far lines have been counted, and the line there. The reader's own count ignores blank lines before a record.
    counted: (usize, u32),
}

impl<'a> Records<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        let text = text.as_bytes();
        let reader = csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text);
        Self { text, reader, record: csv::StringRecord::new(), counted: (0, 1) }
    }

    /// Reads the next record, and returns its line.
    fn advance(&mut self) -> Option<u32> {
        let from = self.reader.position().byte() as usize;
        self.reader.read_record(&mut self.record).ok().filter(|read| *read)?;
        let start = from + self.text[from..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        let (offset, line) = self.counted;
        self.counted = (start, line + memchr::memchr_iter(b'\n', &self.text[offset..start]).count() as u32);
        Some(self.counted.1)
    }

    fn cells(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.record.iter().map(bare)
    }

    /// Without blank cells at the end.
    fn width(&self) -> usize {
        self.record.len() - self.cells().rev().take_while(|cell| cell.is_empty()).count()
    }
}

/// Without padding, quotes that follow a space, or a spreadsheet's marks for text.
fn bare(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    let in_quotes = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    in_quotes.unwrap_or(cell).trim_matches('\'')
}

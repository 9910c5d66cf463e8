//! Keeps text from a manifest from acting as Markdown. Code is the one place where forges make no link, mention or HTML.

use super::visible::visible;

/// The text, with each word that could mean something set as code. It must not start a line.
pub(super) fn prose(text: &str) -> String {
    let text = visible(text);
    let words = text.split(' ').map(|word| {
        let stem = word.trim_end_matches(['.', ',', ':', ';']);
        if is_plain(stem) { word.to_owned() } else { format!("{}{}", span(stem), &word[stem.len()..]) }
    });
    words.collect::<Vec<_>>().join(" ")
}

/// A dot inside a word may make a host name of it, and `GH-1` refers to an issue.
fn is_plain(word: &str) -> bool {
    let is_number =
        word.starts_with(|c: char| c.is_ascii_digit()) && word.bytes().filter(u8::is_ascii_alphabetic).count() <= 2;
    let is_safe = |c: char| c.is_alphanumeric() || "-,'\"()/=%?→…".contains(c) || (c == '.' && is_number);
    word.chars().all(is_safe) && !word.to_ascii_lowercase().contains("gh-")
}

pub(super) fn code(text: &str) -> String {
    span(&visible(text))
}

fn span(text: &str) -> String {
    let fence = fence(text, 1);
    let pad = if text.contains('`') || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

pub(super) fn shell_block(lines: &[&str]) -> String {
    let text: String = lines.iter().map(|line| format!("{}\n", visible(line))).collect();
    let fence = fence(&text, 3);
    format!("{fence}sh\n{text}{fence}\n")
}

/// More backticks than the text has in a row.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

/// A table is cut at pipes before anything else is read, and parsers differ on a backslash before an escaped one.
pub(super) fn row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let cells =
        cells.into_iter().map(|cell| format!(" {} |", cell.as_ref().replace("\\|", "\\\\u{7c}").replace('|', "\\|")));
    format!("|{}\n", cells.collect::<String>())
}

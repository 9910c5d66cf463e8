//! A change to a file as a unified diff.

use anstyle::AnsiColor;
use similar::{Algorithm, DiffTag};

use super::page::{BOLD, DIM, PLAIN, Page};
use super::visible::visible;

const CONTEXT: usize = 3;

/// In the file's own bytes, as `git apply` and `patch -p1` take it.
pub(crate) fn unified(name: &str, before: &[u8], after: &[u8]) -> Vec<u8> {
    let [before, after] = [before, after].map(|text| Vec::from_iter(text.split_inclusive(|byte| *byte == b'\n')));
    // A tab ends a name that has spaces.
    let name = format!("{}{}", visible(name.trim_start_matches('/')), if name.contains(' ') { "\t" } else { "" });
    let mut patch = format!("--- a/{name}\n+++ b/{name}\n").into_bytes();
    for hunk in similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Patience, &before, &after), CONTEXT) {
        patch.extend(format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&hunk)).bytes());
        for (tag, old, new) in hunk.iter().map(similar::DiffOp::as_tag_tuple) {
            let (sign, added) = if tag == DiffTag::Equal { (b' ', &[][..]) } else { (b'-', &after[new]) };
            for (sign, line) in before[old].iter().map(|line| (sign, line)).chain(added.iter().map(|line| (b'+', line)))
            {
                patch.push(sign);
                patch.extend_from_slice(line);
                if !line.ends_with(b"\n") {
                    patch.extend_from_slice(b"\n\\ No newline at end of file\n");
                }
            }
        }
    }
    patch
}

/// The same for a terminal.
pub(crate) fn render(page: &mut Page, patch: &[u8]) {
    for line in String::from_utf8_lossy(patch).lines() {
        let style = match line.as_bytes() {
            _ if line.starts_with("--- a/") || line.starts_with("+++ b/") => BOLD,
            [b'-', ..] => AnsiColor::Red.on_default(),
            [b'+', ..] => AnsiColor::Green.on_default(),
            [b'@', ..] => DIM,
            _ => PLAIN,
        };
        page.line(&[(style, line.trim_end())]);
    }
}

//! Keeps text from a manifest from acting on the terminal that shows it.

use std::borrow::Cow;

/// Whether a character moves the cursor, starts an escape sequence, reorders the text around it or hides in it.
pub(super) fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{061c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
        )
}

/// Spells out unsafe characters, line breaks among them, as `\n` or `\u{1b}`.
pub(super) fn visible(text: &str) -> Cow<'_, str> {
    spell_out(text, is_unsafe)
}

/// The same for source text, whose lines and tabs stay.
pub(super) fn visible_lines(text: &str) -> Cow<'_, str> {
    spell_out(text, |character| is_unsafe(character) && !matches!(character, '\n' | '\t'))
}

/// Whether it is all printable ASCII.
pub(super) fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

fn spell_out(text: &str, needs_it: impl Fn(char) -> bool) -> Cow<'_, str> {
    if is_plain(text) || !text.chars().any(&needs_it) {
        return text.into();
    }
    let mut spelt = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_it(character) { spelt.extend(character.escape_default()) } else { spelt.push(character) }
    }
    spelt.into()
}

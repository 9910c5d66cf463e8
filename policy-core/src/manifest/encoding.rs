//! Bytes to UTF-8, a chunk at a time. As in kubectl, a byte order mark picks the encoding, and what is not valid in it
//! becomes U+FFFD.

use super::{Problem, Trouble};

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16 { big_endian: bool },
}

#[derive(Default)]
pub(crate) struct Decoder {
    encoding: Option<Encoding>,
    /// The start of a character that the next chunk completes.
    pending: Vec<u8>,
    /// A carriage return that ended the last chunk, and may be half of a CRLF.
    held_return: bool,
}

impl Decoder {
    /// Appends the text of `bytes` to `out`.
    pub(crate) fn decode(&mut self, bytes: &[u8], last: bool, out: &mut String) {
        let mut joined = std::mem::take(&mut self.pending);
        let mut bytes = if joined.is_empty() {
            bytes
        } else {
            joined.extend_from_slice(bytes);
            &joined
        };
        if self.encoding.is_none() {
            let (encoding, mark) = match bytes {
                [0xEF, 0xBB, 0xBF, ..] => (Encoding::Utf8, 3),
                [0xFF, 0xFE, ..] => (Encoding::Utf16 { big_endian: false }, 2),
                [0xFE, 0xFF, ..] => (Encoding::Utf16 { big_endian: true }, 2),
                _ if bytes.len() < 3 && !last => return self.pending = bytes.to_vec(),
                _ => (Encoding::Utf8, 0),
            };
            self.encoding = Some(encoding);
            bytes = &bytes[mark..];
        }

        let start = out.len();
        if std::mem::take(&mut self.held_return) {
            out.push('\r');
        }
        let rest = match self.encoding {
            Some(Encoding::Utf16 { big_endian }) => decode_utf16(bytes, big_endian, out),
            _ => decode_utf8(bytes, out),
        };
        if last && !rest.is_empty() {
            out.push(char::REPLACEMENT_CHARACTER);
        }
        self.pending = rest.to_vec();
        if !last && out[start..].ends_with('\r') {
            self.held_return = out.pop().is_some();
        }
        replace_lone_returns(out, start);
    }
}

/// Returns the incomplete character at the end.
fn decode_utf8<'a>(mut bytes: &'a [u8], out: &mut String) -> &'a [u8] {
    loop {
        let error = match simdutf8::compat::from_utf8(bytes) {
            Ok(text) => {
                out.push_str(text);
                return &[];
            }
            Err(error) => error,
        };
        let (valid, rest) = bytes.split_at(error.valid_up_to());
        out.push_str(&String::from_utf8_lossy(valid));
        let Some(invalid) = error.error_len() else { return rest };
        out.push(char::REPLACEMENT_CHARACTER);
        bytes = &rest[invalid..];
    }
}

fn decode_utf16<'a>(bytes: &'a [u8], big_endian: bool, out: &mut String) -> &'a [u8] {
    let unit = |pair: &[u8; 2]| if big_endian { u16::from_be_bytes(*pair) } else { u16::from_le_bytes(*pair) };
    let (mut pairs, _) = bytes.as_chunks::<2>();
    if let Some((last, others)) = pairs.split_last()
        && (0xD800..0xDC00).contains(&unit(last))
    {
        pairs = others;
    }
    out.extend(char::decode_utf16(pairs.iter().map(unit)).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)));
    &bytes[pairs.len() * 2..]
}

/// Classic Mac line ends become line feeds, which keeps every offset.
fn replace_lone_returns(text: &mut String, from: usize) {
    let tail = &text.as_bytes()[from..];
    let lone: Vec<usize> = memchr::memchr_iter(b'\r', tail).filter(|at| tail.get(at + 1) != Some(&b'\n')).collect();
    for at in lone {
        text.replace_range(from + at..=from + at, "\n");
    }
}

pub(super) fn refuse_control_characters(text: &str) -> Result<(), Problem> {
    let is_control = |byte: u8| (byte < b' ' && !matches!(byte, b'\t' | b'\n' | b'\r')) || byte == 0x7F;
    // No early exit, so that the usual pass is vectorised.
    if !text.bytes().fold(false, |found, byte| found | is_control(byte)) {
        return Ok(());
    }
    let at = text.bytes().position(is_control).unwrap_or(0);
    let hint = if text.as_bytes()[at] == 0 {
        "This is binary, or UTF-16 without a byte order mark. Save it as UTF-8."
    } else {
        "Remove the character; terminal colours in saved output are the usual source."
    };
    Err(Problem::new(at..at + 1, Trouble::syntax("control characters are not allowed", Some(hint))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode_in_chunks(bytes: &[u8], size: usize) -> String {
        let (mut decoder, mut text) = (Decoder::default(), String::new());
        bytes.chunks(size).for_each(|chunk| decoder.decode(chunk, false, &mut text));
        decoder.decode(&[], true, &mut text);
        text
    }

    #[test]
    fn a_chunk_may_end_inside_a_character_or_a_line_end() {
        let text = "a: é😀\r\nb: 2\r\n";
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for size in 1..8 {
            assert_eq!(decode_in_chunks(format!("\u{feff}{text}").as_bytes(), size), text);
            assert_eq!(decode_in_chunks(&utf16, size), text);
        }
    }

    #[test]
    fn lone_returns_and_latin_1_are_mended() {
        assert_eq!(decode_in_chunks(b"a\rb\xE9\r", 2), "a\nb\u{fffd}\n");
    }
}

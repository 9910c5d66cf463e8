//! Files that the host itself reads or rewrites. They are decoded as the module decodes them, so that its offsets hold.

use podfit::api::Edit;

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16 { big_endian: bool },
}

impl Encoding {
    /// With the length of the byte order mark.
    fn of(bytes: &[u8]) -> (Self, usize) {
        match bytes {
            [0xEF, 0xBB, 0xBF, ..] => (Self::Utf8, 3),
            [0xFF, 0xFE, ..] => (Self::Utf16 { big_endian: false }, 2),
            [0xFE, 0xFF, ..] => (Self::Utf16 { big_endian: true }, 2),
            _ => (Self::Utf8, 0),
        }
    }

    /// Each character, with the number of bytes that it is read from.
    fn characters(self, bytes: &[u8]) -> Box<dyn Iterator<Item = (char, usize)> + '_> {
        let Self::Utf16 { big_endian } = self else {
            return Box::new(bytes.utf8_chunks().flat_map(|chunk| {
                let invalid =
                    (!chunk.invalid().is_empty()).then_some((char::REPLACEMENT_CHARACTER, chunk.invalid().len()));
                chunk.valid().chars().map(|c| (c, c.len_utf8())).chain(invalid)
            }));
        };
        let unit = move |pair: &[u8; 2]| if big_endian { u16::from_be_bytes(*pair) } else { u16::from_le_bytes(*pair) };
        let characters = char::decode_utf16(bytes.as_chunks::<2>().0.iter().map(unit));
        Box::new(characters.map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).map(|c| (c, 2 * c.len_utf16())))
    }

    fn encode(self, text: &str) -> Vec<u8> {
        let Self::Utf16 { big_endian } = self else { return text.into() };
        text.encode_utf16().flat_map(|unit| if big_endian { unit.to_be_bytes() } else { unit.to_le_bytes() }).collect()
    }
}

/// The text, without its byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let (encoding, mark) = Encoding::of(bytes);
    encoding.characters(&bytes[mark..]).map(|(character, _)| character).collect()
}

/// The same bytes if they are of UTF-8 or another code page, so that a patch made of them applies.
pub(crate) fn for_a_patch(bytes: &[u8]) -> Vec<u8> {
    if matches!(Encoding::of(bytes).0, Encoding::Utf8) { bytes.to_vec() } else { decode(bytes).into() }
}

/// Makes edits, which are in order and apart, and leaves every other byte as it is. `None` if one is not in the text.
pub(crate) fn splice<'e>(bytes: &[u8], edits: impl IntoIterator<Item = &'e Edit>) -> Option<Vec<u8>> {
    let (encoding, mark) = Encoding::of(bytes);
    // The module reads a classic Mac line end as a line feed.
    let ends_in_returns = bytes.contains(&b'\r') && !bytes.contains(&b'\n');
    let (mut characters, mut decoded, mut raw) = (encoding.characters(&bytes[mark..]), 0, mark);
    let mut seek = |offset: u64| {
        while decoded < offset {
            let (character, width) = characters.next()?;
            (decoded, raw) = (decoded + character.len_utf8() as u64, raw + width);
        }
        (decoded == offset).then_some(raw)
    };
    let (mut spliced, mut copied) = (Vec::with_capacity(bytes.len()), 0);
    for Edit { span, replacement } in edits {
        spliced.extend_from_slice(&bytes[copied..seek(span.start)?]);
        spliced.extend(encoding.encode(&replacement.replace('\n', if ends_in_returns { "\r" } else { "\n" })));
        copied = seek(span.end)?;
    }
    spliced.extend_from_slice(&bytes[copied..]);
    Some(spliced)
}

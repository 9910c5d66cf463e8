//! Searches and comparisons over short runs of bytes, eight at a time. Keys, values and indents end before a call to
//! `memchr` or `memcmp` would pay off.

const ONES: u64 = u64::from_le_bytes([1; 8]);

/// The eight bytes at `at`, with zeros past the end.
#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    match bytes.get(at..).and_then(<[u8]>::first_chunk) {
        Some(word) => u64::from_le_bytes(*word),
        None => last_word(bytes, at),
    }
}

#[cold]
#[inline(never)]
fn last_word(bytes: &[u8], at: usize) -> u64 {
    bytes.iter().skip(at).rev().fold(0, |word, byte| word << 8 | u64::from(*byte))
}

/// The first byte from `at` on for which `flags` sets a bit. It must do so for a zero.
#[inline(always)]
fn first(bytes: &[u8], mut at: usize, flags: impl Fn(u64) -> u64) -> usize {
    loop {
        match flags(word(bytes, at)) {
            0 => at += 8,
            found => return at + found.trailing_zeros() as usize / 8,
        }
    }
}

/// Where the run of spaces at `at` ends.
#[inline(always)]
pub(super) fn past_spaces(bytes: &[u8], at: usize) -> usize {
    first(bytes, at, |word| word ^ (ONES * u64::from(b' ')))
}

/// The next of two bytes, or of any below a space, or else the end.
#[inline(always)]
pub(super) fn until(bytes: &[u8], at: usize, stops: [u8; 2]) -> usize {
    // A borrow can flag a byte wrongly, but only after one that is flagged rightly.
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7);
    let equal = |word: u64, byte: u8| below(word ^ ONES.wrapping_mul(byte.into()), 1);
    first(bytes, at, |word| below(word, b' ') | equal(word, stops[0]) | equal(word, stops[1]))
}

/// `a == b`, which in Wasm is a call that compares byte by byte.
#[inline(always)]
pub(crate) fn same(a: &str, b: &str) -> bool {
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            8.. => ends::<8>(a, b) && (a.len() <= 16 || a[8..] == b[8..]),
            4.. => ends::<4>(a, b),
            2.. => ends::<2>(a, b),
            _ => a.first() == b.first(),
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_differ_in_one_place_or_in_length_are_not_the_same() {
        for length in 0..30 {
            let text = "a".repeat(length);
            assert!(same(&text, &text.clone()) && !same(&text, &format!("{text}a")));
            assert!((0..length).all(|at| !same(&text, &format!("{}b{}", &text[..at], &text[at + 1..]))));
        }
    }

    #[test]
    fn any_byte_in_any_place_is_judged_as_a_plain_search_would() {
        for (byte, place, filler) in
            (0..=255).flat_map(|byte| (0..19).flat_map(move |place| [b' ', b'!', 0xBA].map(|fill| (byte, place, fill))))
        {
            let mut bytes = [filler; 19];
            bytes[place] = byte;
            for at in [0, 5, 19] {
                let search = |stops: fn(&u8) -> bool| bytes[at..].iter().position(stops).map_or(19, |found| at + found);
                assert_eq!(past_spaces(&bytes, at), search(|byte| *byte != b' '));
                assert_eq!(until(&bytes, at, *b":#"), search(|byte| matches!(byte, b':' | b'#' | ..b' ')));
            }
        }
    }
}

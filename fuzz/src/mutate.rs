//! Mutations that leave text well formed. libFuzzer's own mostly make syntax errors, and so seldom reach the arithmetic.

use std::ops::Range;

use fastrand::Rng;

const COUNTS: &str = "0 1 -1 100 65536 2147483647 2147483646 1073741824 -2147483648 2147483648 4294967295 \
    9007199254740993 9223372036854775807 -9223372036854775808 18446744073709551615";
const QUANTITIES: &str = "0 1n 1m -1 0.5 1e30 1e300 1e-300 1e2147483647 8Ei 7Ei 4Ei 8Pi -8Ei 9E 1000E 9P 4P 1T \
    2147483647 9223372036854775807 9223372036854775807m 9223372036854775 1e15 NaN inf";
const DURATIONS: &str = "0s 1ns 1s -1s 15s 3650d 2562047h 9223372036s 9223372036854775807s 18446744073709551615s";
const TIMES: &str = "0000-01-01T00:00:00Z 0001-01-01T00:00:00+23:59 1970-01-01T00:00:00Z 1969-12-31T23:59:59Z \
    2262-04-12T00:00:00Z 9999-12-31T23:59:59-23:59";

/// Changes the first `size` bytes of `data`, and returns their new length.
pub fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let (mut rng, text) = (Rng::with_seed(seed.into()), &data[..size]);
    let changed = match rng.u8(..10) {
        0..5 => with_an_extreme(text, &mut rng),
        5 => with_a_line_dropped_or_doubled(text, &mut rng),
        _ => None,
    };
    match changed {
        Some(changed) => write(&changed, &mut data[..most]),
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
}

/// Both as documents of one file, or some lines of the second among those of the first.
pub fn cross(first: &[u8], second: &[u8], out: &mut [u8], seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    if rng.bool() {
        return write(&[first, b"\n---\n", second].concat(), out);
    }
    let (mut lines, others) = (lines(first), lines(second));
    let (at, from) = (rng.usize(..=lines.len()), rng.usize(..=others.len()));
    lines.splice(at..at, others.into_iter().skip(from).take(rng.usize(1..8)));
    write(&lines.concat(), out)
}

fn write(text: &[u8], out: &mut [u8]) -> usize {
    let length = text.len().min(out.len());
    out[..length].copy_from_slice(&text[..length]);
    length
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

fn with_a_line_dropped_or_doubled(text: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let mut lines = lines(text);
    let at = rng.choice(0..lines.len())?;
    lines.splice(at..=at, vec![lines[at]; if rng.bool() { 0 } else { 2 }]);
    Some(lines.concat())
}

/// Half the time its equals change with it, so that a request stays within its limit.
fn with_an_extreme(text: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let numbers = numbers(text);
    let chosen = rng.choice(&numbers)?;
    let extremes = match &text[chosen.clone()] {
        [.., b'Z'] => TIMES,
        [.., b's' | b'h' | b'd'] => DURATIONS,
        [.., b'm'] if rng.u8(..4) == 0 => DURATIONS,
        [.., b'0'..=b'9'] if rng.bool() => COUNTS,
        _ => QUANTITIES,
    };
    let (extreme, with_equals) = (rng.choice(extremes.split(' ').collect::<Vec<_>>())?, rng.bool());
    let mut changed = text.to_vec();
    for number in numbers.iter().rev() {
        if number == chosen || (with_equals && text[number.clone()] == text[chosen.clone()]) {
            changed.splice(number.clone(), extreme.bytes());
        }
    }
    Some(changed)
}

/// The words that start with a digit.
fn numbers(text: &[u8]) -> Vec<Range<usize>> {
    let mut start = 0;
    let words = text.split(|byte| b" \t\r\n\"',;=[]{}".contains(byte)).map(|word| {
        start += word.len() + 1;
        start - word.len() - 1..start - 1
    });
    words.filter(|word| text[word.clone()].first().is_some_and(u8::is_ascii_digit)).collect()
}

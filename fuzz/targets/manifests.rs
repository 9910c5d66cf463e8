//! Any bytes as manifests: where the chunks end has no bearing on the answer, and every question gets one.

#![no_main]

use fastrand::Rng;
use podfit_fuzz::{FILE, Podfit, questions};

/// Stands for text that makes a `List` long enough to be read item by item.
const PADDING: &[u8] = b"@PADDING@";

podfit_fuzz::text_target!(test);

fn test(input: &[u8]) {
    let bytes = match input.windows(PADDING.len()).position(|window| window == PADDING) {
        Some(at) => [&input[..at], &vec![b'x'; 2 << 20], &input[at + PADDING.len()..]].concat(),
        None => input.to_vec(),
    };
    let (mut whole, mut chunked) = (Podfit::with(&bytes), Podfit::default());
    chunked.load(FILE, chunks(&bytes));
    let report = questions::check(&mut whole);
    assert_eq!(questions::check(&mut chunked), report);

    // Offsets count in the decoded text, which is known here only for UTF-8.
    if let (Some(report), Ok(text)) = (report, str::from_utf8(&bytes)) {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        questions::assert_placed(&report.findings, text);
        if bytes.len() == input.len() {
            questions::ask_the_rest(&mut whole, &report, text);
        }
    }
}

/// A few bytes each, except within padding. The same input is cut at the same places.
fn chunks(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rng = Rng::with_seed(bytes.iter().take(1000).map(|byte| u64::from(*byte)).sum());
    let longest = 1 << rng.u8(..8);
    std::iter::from_fn(move || {
        let size = if bytes.starts_with(&[b'x'; 4096]) { 4096 } else { rng.usize(1..=longest) };
        bytes.split_off(..size.min(bytes.len())).filter(|chunk| !chunk.is_empty())
    })
}

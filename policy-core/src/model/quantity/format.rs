//! `CanonicalizeBytes`.

use std::fmt;

use super::{Quantity, UNIT};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Format {
    #[default]
    DecimalSi,
    BinarySi,
    DecimalExponent,
}

impl Format {
    /// From 10^-9, a thousand apart.
    pub(super) const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    pub(super) const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
}

/// Text stored inline, so that a quantity is `Copy`.
#[derive(Clone, Copy, Default)]
pub(super) struct Spelling {
    bytes: [u8; 24],
    length: u8,
    /// Rounding forgets such a spelling, even where the value stays.
    pub(super) is_finer_than_milli: bool,
}

impl Spelling {
    pub(super) fn new(text: &str, is_finer_than_milli: bool) -> Self {
        let mut spelling = Self { is_finer_than_milli, ..Self::default() };
        if let Some(bytes) = spelling.bytes.get_mut(..text.len()) {
            bytes.copy_from_slice(text.as_bytes());
            spelling.length = text.len() as u8;
        }
        spelling
    }

    fn text(&self) -> Option<&str> {
        std::str::from_utf8(&self.bytes[..self.length.into()]).ok().filter(|text| !text.is_empty())
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(text) = self.spelling.text() {
            return f.write_str(text);
        }
        if self.is_zero() {
            return f.write_str("0");
        }
        let whole = (self.excess == 0 && self.nanos % UNIT == 0).then_some(self.nanos / UNIT);
        if let Some(bytes) = whole.filter(|bytes| self.format == Format::BinarySi && bytes.abs() >= 1024) {
            let power = bytes.trailing_zeros() as usize / 10;
            return write!(f, "{}{}", bytes >> (power * 10), Format::BINARY_SUFFIXES.get(power).unwrap_or(&""));
        }

        let (mut mantissa, mut exponent) = whole.map_or((self.nanos, i64::from(self.excess) - 9), |whole| (whole, 0));
        while exponent % 3 != 0 {
            (mantissa, exponent) = (mantissa * 10, exponent - 1);
        }
        while mantissa % 1000 == 0 {
            (mantissa, exponent) = (mantissa / 1000, exponent + 3);
        }
        match self.format {
            Format::DecimalExponent if exponent != 0 => write!(f, "{mantissa}e{exponent}"),
            // Past E there is no suffix, and upstream prints none: 1000E is stored as 1.
            _ => write!(f, "{mantissa}{}", Format::DECIMAL_SUFFIXES.get((exponent / 3 + 3) as usize).unwrap_or(&"")),
        }
    }
}

impl fmt::Debug for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

//! `ParseQuantity`.

use std::str::FromStr;

use super::{Format, Quantity, Spelling, UNIT};
use crate::manifest::same;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum QuantityError {
    #[error("quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'")]
    Format,
    #[error("unable to parse quantity's suffix")]
    Suffix,
}

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, QuantityError> {
        let (whole, fraction, suffix) = split(text);
        let after_letters = suffix.trim_start_matches(|c| "eEinumkKMGTP".contains(c));
        let (_, leftover) = split_digits(after_letters.strip_prefix(['+', '-']).unwrap_or(after_letters));
        if text.is_empty() || !leftover.is_empty() {
            return Err(QuantityError::Format);
        }

        let (format, exponent) = interpret(suffix).ok_or(QuantityError::Suffix)?;
        let (mut quantity, keeps_text) = match format {
            Format::BinarySi => binary(whole, fraction, exponent as u32),
            _ => decimal(whole, fraction, exponent, format),
        };
        if text.starts_with('-') {
            quantity.nanos = -quantity.nanos;
        }
        if keeps_text {
            quantity.spelling = Spelling::new(text, exponent - (fraction.len() as i64) < -3);
        }
        Ok(quantity)
    }
}

impl Quantity {
    /// CEL's `quantity(text).isInteger()`, which is `AsInt64`: it holds only for what the parser's fast path takes.
    pub(in crate::model) fn is_integer(text: &str) -> Result<bool, QuantityError> {
        let fits = text.parse::<Self>()?.value() < i64::MAX;
        let (whole, fraction, suffix) = split(text);
        let digits = (whole.len().max(1) + fraction.len()) as i64;
        Ok(match interpret(suffix).ok_or(QuantityError::Suffix)? {
            (Format::BinarySi, exponent) => fraction.is_empty() && digits + exponent * 3 / 10 <= 14,
            (_, exponent) => digits <= 18 && exponent >= fraction.len() as i64 && fits,
        })
    }

    /// The valid spelling of a common slip, such as `512MiB`, `1 gb` or `2 cores`.
    pub(crate) fn likely_meant(typed: &str) -> Option<String> {
        let typed = typed.trim();
        let (number, unit) =
            typed.split_at(typed.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(typed.len()));
        let unit = unit.trim().to_ascii_lowercase();
        let suffix = match (unit.as_str(), unit.trim_end_matches('b').as_bytes()) {
            ("core" | "cores" | "cpu" | "cpus" | "vcpu" | "vcpus" | "c", _) => String::new(),
            ("m" | "mcpu" | "millicores", _) => "m".to_owned(),
            (_, [b'k']) => "k".to_owned(),
            (_, [prefix @ (b'k' | b'm' | b'g' | b't'), b'i']) => {
                format!("{}i", char::from(prefix.to_ascii_uppercase()))
            }
            (_, [prefix @ (b'm' | b'g' | b't')]) => char::from(prefix.to_ascii_uppercase()).to_string(),
            _ => return None,
        };
        Some(format!("{number}{suffix}")).filter(|meant| !number.is_empty() && meant.parse::<Self>().is_ok())
    }
}

/// The digits before the point, without leading zeros; those after it; and the suffix.
fn split(text: &str) -> (&str, &str, &str) {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, rest) = split_digits(unsigned.trim_start_matches('0'));
    let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
    (whole, fraction, suffix)
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The power of ten, or for a binary suffix of two.
fn interpret(suffix: &str) -> Option<(Format, i64)> {
    let decimal = Format::DECIMAL_SUFFIXES.iter().position(|known| same(known, suffix));
    let binary = || Format::BINARY_SUFFIXES.iter().position(|known| same(known, suffix));
    let exponent = || suffix.strip_prefix(['e', 'E'])?.parse::<i64>().ok();
    (decimal.map(|index| (Format::DecimalSi, index as i64 * 3 - 9)))
        .or_else(|| binary().map(|index| (Format::BinarySi, index as i64 * 10)))
        .or_else(|| exponent().map(|power| (Format::DecimalExponent, i64::from(power as i32))))
}

fn digits(text: &str) -> impl DoubleEndedIterator<Item = i128> {
    text.bytes().map(|byte| i128::from(byte - b'0'))
}

/// Also says whether upstream's fast path takes the text for canonical, and so keeps it.
fn decimal(whole: &str, fraction: &str, exponent: i64, format: Format) -> (Quantity, bool) {
    let mut scale = exponent - fraction.len() as i64;
    let length = whole.len() + fraction.len();
    let ends_in_zeros = length >= 3 && digits(whole).chain(digits(fraction)).rev().take(3).all(|digit| digit == 0);
    let keeps_text = length <= 18 && scale >= -9 && scale % 3 == 0 && !whole.is_empty() && !ends_in_zeros;

    // Nearly all are of this kind, and Wasm has no instructions for the checked 128-bit products below.
    if length <= 18 && (-9..=9).contains(&scale) {
        let mantissa = whole.bytes().chain(fraction.bytes()).fold(0, |sum, byte| sum * 10 + u64::from(byte - b'0'));
        let nanos = i128::from(mantissa).wrapping_mul(10u64.pow((scale + 9) as u32).into());
        return (Quantity::new(nanos, 0, format), keeps_text);
    }
    let (mut mantissa, mut inexact) = (0i128, false);
    for digit in digits(whole).chain(digits(fraction)) {
        if mantissa < super::PRECISE_BELOW / 10 {
            mantissa = mantissa * 10 + digit;
        } else {
            (scale, inexact) = (scale + 1, inexact || digit != 0);
        }
    }
    let shift = u32::try_from((scale + 9).abs()).unwrap_or(u32::MAX);
    let power = 10i128.checked_pow(shift);
    let quantity = if scale >= -9 {
        let nanos = power.and_then(|power| mantissa.checked_mul(power));
        nanos.map_or_else(|| Quantity::new(mantissa, shift, format), |nanos| Quantity::new(nanos, 0, format))
    } else {
        let (nanos, rest) = power.map_or((0, mantissa), |power| (mantissa / power, mantissa % power));
        Quantity::new(nanos + i128::from(rest != 0 || inexact), 0, format)
    };
    (quantity, keeps_text)
}

fn binary(whole: &str, fraction: &str, exponent: u32) -> (Quantity, bool) {
    let unit = UNIT << exponent;
    let count = digits(whole).fold(0u64, |sum, digit| sum.saturating_mul(10).saturating_add(digit as u64));
    let (part, inexact) = digits(fraction).rev().fold((0, false), |(carry, inexact), digit| {
        let tenfold = digit * unit + carry;
        (tenfold / 10, inexact || tenfold % 10 != 0)
    });
    let bytes = i128::from(count.saturating_mul(1 << exponent));
    let nanos = (bytes * UNIT + part + i128::from(inexact)).min(i128::from(i64::MAX) * UNIT);
    let format = if (1..UNIT).contains(&nanos) { Format::DecimalSi } else { Format::BinarySi };
    let keeps_text = fraction.is_empty() && whole.len() + exponent as usize * 3 / 10 <= 14 && count % 8 != 0;
    (Quantity::new(nanos, 0, format), keeps_text)
}

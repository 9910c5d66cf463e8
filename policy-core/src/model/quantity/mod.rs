//! apimachinery's `resource.Quantity`: exact to a billionth, and spelt as the API server spells it.

mod format;
mod parse;

use std::cmp::Ordering;
use std::ops::{Add, Sub};

use crate::manifest::{Node, Value};
use format::{Format, Spelling};
pub(crate) use parse::QuantityError;

const UNIT: i128 = 1_000_000_000;
const MILLI: i128 = 1_000_000;
/// `nanos` stays below this, so that a sum of two cannot overflow.
const PRECISE_BELOW: i128 = 10i128.pow(36);

#[derive(Clone, Copy, Default)]
pub(crate) struct Quantity {
    nanos: i128,
    /// Further powers of ten, for values past 10^27, which keep 36 digits.
    excess: u32,
    format: Format,
    /// The text as typed, where the server keeps that instead of the canonical form.
    spelling: Spelling,
}

impl Quantity {
    fn new(mut nanos: i128, mut excess: u32, format: Format) -> Self {
        while nanos.abs() >= PRECISE_BELOW {
            (nanos, excess) = (nanos / 10, excess.saturating_add(1));
        }
        while excess > 0 && nanos.abs() < PRECISE_BELOW / 10 {
            (nanos, excess) = (nanos * 10, if nanos == 0 { 0 } else { excess - 1 });
        }
        Self { nanos, excess, format, spelling: Spelling::default() }
    }

    pub(crate) fn count(units: i64) -> Self {
        Self::new(i128::from(units) * UNIT, 0, Format::DecimalSi)
    }

    pub(crate) fn from_milli(milli: i64) -> Self {
        Self::new(i128::from(milli) * MILLI, 0, Format::DecimalSi)
    }

    pub(crate) fn from_bytes(bytes: i64) -> Self {
        Self::new(i128::from(bytes) * UNIT, 0, Format::BinarySi)
    }

    /// For a sentence: memory that is not a round figure is rounded up to whole mebibytes.
    pub(crate) fn readable(self, resource: &str) -> Self {
        const MEBIBYTE: i64 = 1 << 20;
        let is_odd = super::names::is_bytes(resource)
            && (MEBIBYTE..i64::MAX / 2).contains(&self.value())
            && self.to_string().len() > 7;
        if is_odd { Self::from_bytes((self.value() + MEBIBYTE - 1) / MEBIBYTE * MEBIBYTE) } else { self }
    }

    /// `UnmarshalJSON`: a string or a number, trimmed. Null is zero.
    pub(crate) fn read(node: Node<'_>) -> Result<Self, QuantityError> {
        match node.value() {
            Value::Null => Ok(Self::default()),
            // A tab or line feed is still an escape sequence when the server trims.
            Value::Number(text) | Value::String(text) => {
                text.trim_matches(|c: char| c.is_whitespace() && c >= ' ').parse()
            }
            _ => Err(QuantityError::Format),
        }
    }

    pub(crate) fn is_zero(self) -> bool {
        self.nanos == 0
    }

    pub(crate) fn is_positive(self) -> bool {
        self.nanos > 0
    }

    pub(crate) fn is_negative(self) -> bool {
        self.nanos < 0
    }

    pub(crate) fn is_whole(self) -> bool {
        self.excess > 0 || self.is_multiple_of(UNIT)
    }

    /// In 64 bits where those do, since Wasm divides wider numbers in software.
    #[inline]
    fn is_multiple_of(self, nanos: i128) -> bool {
        i64::try_from(self.nanos).map_or_else(|_| self.nanos % nanos == 0, |own| own % nanos as i64 == 0)
    }

    /// Rounded away from zero; saturating.
    pub(crate) fn value(self) -> i64 {
        self.scaled(UNIT)
    }

    pub(crate) fn milli_value(self) -> i64 {
        self.scaled(MILLI)
    }

    fn scaled(self, unit: i128) -> i64 {
        (self.nanos.signum() * ((self.nanos.abs() + unit - 1) / unit)).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// What defaulting does to every value of a resource list.
    pub(crate) fn rounded_to_milli(self) -> Self {
        let rest = if self.excess > 0 || self.is_multiple_of(MILLI) { 0 } else { self.nanos % MILLI };
        if rest != 0 {
            Self::new(self.nanos - rest + rest.signum() * MILLI, 0, self.format)
        } else if self.spelling.is_finer_than_milli {
            Self::new(self.nanos, self.excess, self.format)
        } else {
            self
        }
    }

    /// As it is read back from storage, which can change its format: `0.5Ki` returns as the decimal `512`.
    pub(crate) fn stored(self) -> Self {
        let keeps_format = match self.format {
            Format::DecimalSi => true,
            Format::BinarySi => self.nanos > 0 && self.is_multiple_of(1024 * UNIT),
            Format::DecimalExponent => false,
        };
        if keeps_format {
            return self;
        }
        self.to_string().parse().ok().filter(|stored| *stored == self).unwrap_or(self)
    }

    pub(crate) fn times(self, factor: u32) -> Self {
        match self.nanos.checked_mul(factor.into()) {
            _ if factor == 1 => self,
            Some(nanos) => Self::new(nanos, self.excess, self.format),
            None => {
                Self::new(self.nanos / (10 * UNIT) * i128::from(factor), self.excess.saturating_add(10), self.format)
            }
        }
    }

    /// How many whole times a positive `part` fits in this.
    pub(crate) fn holds(self, part: Self) -> u32 {
        let (whole, part, _) = self.aligned(part);
        whole.checked_div(part).unwrap_or(i128::MAX).clamp(0, u32::MAX.into()) as u32
    }

    fn aligned(self, other: Self) -> (i128, i128, u32) {
        let excess = self.excess.max(other.excess);
        let align = |q: Self| match excess - q.excess {
            0 => q.nanos,
            shift => 10i128.checked_pow(shift).map_or(0, |power| q.nanos / power),
        };
        (align(self), align(other), excess)
    }
}

/// A sum has the format of its first term that is not zero.
impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (left, right, excess) = self.aligned(other);
        Self::new(left + right, excess, if self.is_zero() { other.format } else { self.format })
    }
}

impl Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Add::add(self, Self { nanos: -other.nanos, ..other })
    }
}

/// By value: `1Gi` equals `1024Mi`.
impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |q: &Self| (q.nanos.signum() * i128::from(q.excess), q.nanos);
        if self.excess == other.excess { self.nanos.cmp(&other.nanos) } else { key(self).cmp(&key(other)) }
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        (self.nanos, self.excess) == (other.nanos, other.excess)
    }
}

impl Eq for Quantity {}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn quantity(text: &str) -> Quantity {
        text.parse().unwrap()
    }

    #[test]
    fn a_sum_takes_the_format_of_its_first_term_that_is_not_zero() {
        assert_eq!((quantity("1Gi") + quantity("1073741824")).to_string(), "2Gi");
        assert_eq!((quantity("1073741824") + quantity("1Gi")).to_string(), "2147483648");
        assert_eq!((quantity("0") + quantity("1Gi")).to_string(), "1Gi");
    }

    #[test]
    fn huge_values_keep_their_order_and_their_digits() {
        assert!(quantity("1e300") > quantity("9e299") && quantity("-1e300") < quantity("-1e40"));
        assert_eq!((quantity("1e300") + quantity("2e300")).to_string(), "3e300");
        assert_eq!(quantity("1e300").times(4_000_000_000).to_string(), "4e309");
        assert_eq!((quantity("1e300") - quantity("1e300")).to_string(), "0");
        assert_eq!(quantity("1e300").value(), i64::MAX);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn arithmetic_never_overflows(a in r"[-+]?[0-9]{0,45}(\.[0-9]{0,45})?([eE][-+]?[0-9]{1,11}|[KMGTPE]i|[numkMGTPE])?", n: u32) {
            if let Ok(a) = a.parse::<Quantity>() {
                prop_assert!((a - a).is_zero());
                prop_assert_eq!(a.times(n).is_negative(), a.is_negative() && n > 0);
                prop_assert!(!(a + a).rounded_to_milli().to_string().is_empty());
            }
        }

        #[test]
        fn storing_is_printing_and_reading_back(text in r"-?[0-9]{1,4}(\.[0-9]{1,4})?([KMGTPE]i|[mkMGE]|e-?[0-9])?") {
            let value = quantity(&text).rounded_to_milli() + quantity("0");
            let read_back = Some(quantity(&value.to_string())).filter(|it| *it == value).unwrap_or(value);
            let with_more = |stored: Quantity| (stored.to_string(), (stored + quantity("1Ki")).to_string());
            prop_assert_eq!(with_more(value.stored()), with_more(read_back));
        }

        #[test]
        fn what_is_printed_reads_back_the_same(text in r"[0-9]{1,3}(\.[0-9]{1,12})?([KMGT]i|[numkMGT]|e-?[0-9])?") {
            prop_assert_eq!(quantity(&quantity(&text).to_string()), quantity(&text));
        }
    }
}

//! Sizes in the shape that they are recorded in.
//!
//! The quantity parser is the harness's own, so that a fault in podfit's cannot hide itself.

use std::collections::BTreeMap;
use std::fmt;

use policy_api::Amounts;
use serde::Deserialize;

/// Quantities by name. `Q` is [`String`] to compare spellings, or [`ByValue`].
pub(crate) type List<Q> = BTreeMap<String, Q>;

pub(crate) fn list<Q: From<String>>(amounts: &Amounts) -> List<Q> {
    amounts.iter().map(|(name, quantity)| (name.to_owned(), quantity.to_owned().into())).collect()
}

#[derive(Debug, Default, PartialEq, Deserialize)]
pub(crate) struct Resources<Q> {
    #[serde(default = "List::new")]
    requests: List<Q>,
    #[serde(default = "List::new")]
    limits: List<Q>,
}

impl<Q: From<String>> Resources<Q> {
    pub(crate) fn new(requests: &Amounts, limits: &Amounts) -> Self {
        Self { requests: list(requests), limits: list(limits) }
    }
}

/// A quantity that equals any other spelling of its value. One that cannot be read equals nothing.
#[derive(Clone, Default, Deserialize)]
pub(crate) struct ByValue(String);

impl From<String> for ByValue {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl ByValue {
    pub(crate) fn minus(&self, other: &Self) -> Self {
        let difference = value(&self.0).zip(value(&other.0)).map(|(own, other)| {
            let least = own.1.min(other.1);
            let [own, other] = [own, other].map(|(digits, exponent)| digits * 10_i128.pow(exponent.abs_diff(least)));
            format!("{}e{least}", own - other)
        });
        Self(difference.unwrap_or_default())
    }
}

impl fmt::Debug for ByValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl PartialEq for ByValue {
    fn eq(&self, other: &Self) -> bool {
        value(&self.0).is_some_and(|own| value(&other.0) == Some(own))
    }
}

/// The digits, without trailing zeros, and the power of ten.
fn value(text: &str) -> Option<(i128, i32)> {
    let (number, suffix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let position = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
    let (twos, tens) = if let Some(index) = position(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]) {
        (10 * (index + 1), 0)
    } else if let Some(index) = position(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]) {
        (0, 3 * index as i32 - 9)
    } else {
        (0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?)
    };
    let mut digits = format!("{whole}{fraction}").parse::<i128>().ok()?.checked_mul(1 << twos)?;
    let mut exponent = tens - fraction.len() as i32;
    if digits == 0 {
        return Some((0, 0));
    }
    while digits % 10 == 0 {
        digits /= 10;
        exponent += 1;
    }
    Some((digits, exponent))
}

#[test]
fn quantities_are_equal_exactly_when_their_values_are() {
    let equal = |a: &str, b: &str| ByValue(a.to_owned()) == ByValue(b.to_owned());
    for (a, b) in [("1.5Gi", "1536Mi"), ("1Ki", "1024"), ("0.25", "250m"), ("129e6", "129M"), ("0Gi", "0")] {
        assert!(equal(a, b), "{a} is {b}");
    }
    for (a, b) in [("1G", "1Gi"), ("1m", "1M"), ("-1", "1"), ("8Ei", "9223372036854775807"), ("1GB", "1GB")] {
        assert!(!equal(a, b), "{a} is not {b}");
    }
}

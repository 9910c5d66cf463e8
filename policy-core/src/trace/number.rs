//! Numbers as people and spreadsheets write them, read without floating point.

use super::unit::Unit;

const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
/// Digits past this many are dropped, so that a product with any unit fits.
const PRECISE_BELOW: i128 = 10i128.pow(21);

/// Which decimal marks some cells have been seen to use.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    point: bool,
    comma: bool,
}

impl Marks {
    pub(super) fn of(cell: &str) -> Self {
        let mark = Number::parse(cell, Convention::Unknown).ok().and_then(|_| evident_mark(split(cell).0));
        Self { point: mark == Some('.'), comma: mark == Some(',') }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self { point: self.point || other.point, comma: self.comma || other.comma }
    }

    pub(super) fn is_empty(self) -> bool {
        !self.point && !self.comma
    }

    pub(super) fn sole(self) -> Option<char> {
        (self.point != self.comma).then_some(if self.point { '.' } else { ',' })
    }
}

/// How to read a number such as `1,500`, which does not show what its separator means.
#[derive(Clone, Copy)]
pub(super) enum Convention {
    Decimal(char),
    /// `1.500` is one and a half, and `1,500` is refused.
    Plain,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NotANumber {
    Malformed,
    Ambiguous,
    Negative,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    digits: i128,
    power_of_ten: i32,
}

impl Number {
    /// Also returns what follows the number.
    pub(super) fn parse(cell: &str, convention: Convention) -> Result<(Self, &str), NotANumber> {
        let (body, rest) = split(cell);
        let mark = match (evident_mark(body), convention) {
            (Some(mark), _) | (None, Convention::Decimal(mark)) => mark,
            (None, Convention::Plain) if !body.contains(',') => '.',
            _ if body.contains(['.', ',']) => return Err(NotANumber::Ambiguous),
            _ => '.',
        };
        let (whole, fraction) = body.split_once(mark).unwrap_or((body, ""));
        let has_digits = body.contains(|c: char| c.is_ascii_digit());
        if !has_digits || !is_well_grouped(whole) || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(NotANumber::Malformed);
        }
        let (exponent, rest) = exponent(rest);
        let mut number = Self { digits: 0, power_of_ten: i32::from(exponent) - fraction.len() as i32 };
        for digit in whole.bytes().chain(fraction.bytes()).filter(u8::is_ascii_digit) {
            if number.digits < PRECISE_BELOW {
                number.digits = number.digits * 10 + i128::from(digit - b'0');
            } else {
                number.power_of_ten += 1;
            }
        }
        if cell.starts_with(['-', '−', '–', '(']) && number.digits != 0 {
            return Err(NotANumber::Negative);
        }
        Ok((number, rest.trim()))
    }

    /// In steps of ten to the power of minus `places`, rounded up as Kubernetes rounds. What lies beyond a billionth of
    /// the unit is floating-point dust, as in 0.30000000000000004, and is rounded off first.
    pub(super) fn scaled(self, unit: Unit, places: u32) -> Option<i64> {
        let value = self.digits.checked_mul(unit.factor)?;
        let shift = self.power_of_ten + unit.power_of_ten + 9;
        let billionths = match (10i128.checked_pow(shift.unsigned_abs()), shift) {
            _ if value == 0 => 0,
            (power, 0..) => value.checked_mul(power?)?,
            (Some(power), _) => (value + power / 2) / power,
            (None, _) => 0,
        };
        billionths.unsigned_abs().div_ceil(10u128.pow(9 - places)).try_into().ok()
    }
}

/// The digits with their separators, and the rest.
fn split(cell: &str) -> (&str, &str) {
    let cell = cell.strip_prefix(['+', '-', '−', '–', '(']).unwrap_or(cell);
    let end = cell.find(|c: char| !c.is_ascii_digit() && !matches!(c, '.' | ',') && !GROUPING.contains(&c));
    let (body, rest) = cell.split_at(end.unwrap_or(cell.len()));
    (body.trim_end(), rest)
}

/// The decimal mark, where the number itself shows it.
fn evident_mark(body: &str) -> Option<char> {
    let at = body.rfind(['.', ','])?;
    let (before, after) = (&body[..at], &body[at + 1..]);
    let (last, other) = if body[at..].starts_with('.') { ('.', ',') } else { (',', '.') };
    if before.contains(last) {
        return Some(other);
    }
    let could_group = after.len() == 3 && (1..=3).contains(&before.len()) && !before.starts_with('0');
    (!could_group || before.contains(other)).then_some(last)
}

/// In threes, or in India's twos and a three.
fn is_well_grouped(whole: &str) -> bool {
    let mut groups = whole.split(|c: char| !c.is_ascii_digit());
    let first = groups.next().unwrap_or_default();
    groups.next_back().is_none_or(|last| {
        last.len() == 3 && (1..=3).contains(&first.len()) && groups.all(|group| matches!(group.len(), 2 | 3))
    })
}

fn exponent(rest: &str) -> (i16, &str) {
    let parsed = rest.strip_prefix(['e', 'E']).and_then(|after| {
        let end = after.find(|c: char| !c.is_ascii_digit() && !matches!(c, '+' | '-')).unwrap_or(after.len());
        Some((after[..end].parse().ok()?, &after[end..]))
    });
    parsed.unwrap_or((0, rest))
}

/// Whether a cell says that there is no value.
pub(super) fn is_blank(cell: &str) -> bool {
    const BLANKS: [&str; 13] =
        ["", "-", "--", "–", "—", "nan", "null", "none", "na", "n/a", "#n/a", "undefined", "no data"];
    BLANKS.iter().any(|blank| cell.eq_ignore_ascii_case(blank))
}

//! What an unquoted scalar means. kubectl reads YAML 1.1 with go-yaml v2 (`resolve`), then writes it as JSON.

use std::borrow::Cow;

use super::tree::Body;

/// `None` for infinities and NaN, which JSON cannot hold.
#[inline(always)]
pub(super) fn resolve(text: Cow<'_, str>) -> Option<Body<'_>> {
    Some(match text.as_bytes() {
        [b'0'..=b'9' | b'+' | b'-' | b'.', ..] => return resolve_numeric(text),
        b"" | b"~" | b"null" | b"Null" | b"NULL" => Body::Null,
        b"y" | b"Y" | b"yes" | b"Yes" | b"YES" | b"on" | b"On" | b"ON" => Body::Bool(true),
        b"n" | b"N" | b"no" | b"No" | b"NO" | b"off" | b"Off" | b"OFF" => Body::Bool(false),
        b"true" | b"True" | b"TRUE" => Body::Bool(true),
        b"false" | b"False" | b"FALSE" => Body::Bool(false),
        _ => Body::String(text),
    })
}

/// Text that starts as a number may.
fn resolve_numeric(text: Cow<'_, str>) -> Option<Body<'_>> {
    Some(match text.as_ref() {
        ".nan" | ".NaN" | ".NAN" => return None,
        signed if matches!(signed.strip_prefix(['+', '-']).unwrap_or(signed), ".inf" | ".Inf" | ".INF") => return None,
        digits if is_plain_integer(digits) => Body::Number(text),
        other => number(other).map_or(Body::String(text), |json| Body::Number(Cow::Owned(json))),
    })
}

pub(super) fn is_plain_integer(text: &str) -> bool {
    (1..19).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_digit())
        && (text == "0" || !text.starts_with('0'))
}

fn number(text: &str) -> Option<String> {
    let is_part = |byte: u8| matches!(byte, b'+' | b'-' | b'.' | b'_' | b'x' | b'X' | b'o' | b'O');
    if !text.bytes().all(|byte| byte.is_ascii_hexdigit() || is_part(byte)) {
        return None;
    }
    let text = text.replace('_', "");
    integer(&text).map(|value| value.to_string()).or_else(|| float(&text))
}

/// Go's `ParseInt` with base 0, or failing that `ParseUint`.
fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    Some(if text.starts_with('-') { -magnitude } else { magnitude }).filter(|value| *value >= i64::MIN.into())
}

/// As Go's JSON encoder writes it.
fn float(text: &str) -> Option<String> {
    let value = text.parse::<f64>().ok().filter(|value| value.is_finite())?;
    Some(match value.abs() {
        1e21.. => format!("{value:e}").replace('e', "e+"),
        size if size != 0.0 && size < 1e-6 => format!("{value:e}"),
        _ => value.to_string(),
    })
}

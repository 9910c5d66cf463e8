//! Any report as YAML, with the fields of its JSON.
//!
//! serde_yaml's own writer leaves `no`, `on` and dates unquoted, which kubectl and PyYAML do not read as strings.

use serde::Serialize;
use serde_yaml::Value;

use super::visible::is_unsafe;

pub(crate) fn document(report: &impl Serialize) -> serde_json::Result<String> {
    // Unlike serde_json's, these maps keep their order.
    let value: Value = serde_json::from_slice(&serde_json::to_vec(report)?)?;
    let mut text = String::new();
    write(&mut text, &value, 0);
    Ok(text)
}

/// Carries on the line that `text` ends in, and ends it.
fn write(text: &mut String, value: &Value, indent: usize) {
    let pad = |text: &mut String| text.extend(std::iter::repeat_n(' ', if text.ends_with('\n') { indent } else { 0 }));
    match value {
        Value::Mapping(map) if !map.is_empty() => {
            for (key, value) in map {
                pad(text);
                *text += &scalar(key);
                *text += if is_filled(value) { ":\n" } else { ": " };
                write(text, value, if value.is_sequence() { indent } else { indent + 2 });
            }
        }
        Value::Sequence(items) if !items.is_empty() => {
            for item in items {
                pad(text);
                *text += "- ";
                write(text, item, indent + 2);
            }
        }
        _ => *text += &(scalar(value) + "\n"),
    }
}

fn is_filled(value: &Value) -> bool {
    value.as_mapping().is_some_and(|map| !map.is_empty()) || value.as_sequence().is_some_and(|items| !items.is_empty())
}

fn scalar(value: &Value) -> String {
    let Value::String(text) = value else { return serde_json::json!(value).to_string() };
    if is_plain(text) {
        return text.clone();
    }
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' | '\n' | '\t' => character.escape_default().to_string(),
        _ if is_unsafe(character) || matches!(character, '\u{fffe}' | '\u{ffff}') => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// Whether every version of YAML reads it back unquoted.
fn is_plain(text: &str) -> bool {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_an_exponent =
        text.starts_with(['e', 'E']) && text[1..].bytes().all(|byte| matches!(byte, b'-' | b'0'..=b'9'));
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || " -./_,;()'".contains(c))
        && !is_an_exponent
        && !KEYWORDS.iter().any(|keyword| text.eq_ignore_ascii_case(keyword))
}

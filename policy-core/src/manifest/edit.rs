//! Sets, renames or moves a field in the text, leaving comments and layout as they are.

use std::ops::Range;

use serde_json::{Value as Json, json};

use super::tree::Body;
use super::{Node, Step, scalar};

/// The replacement that gives the field at `path` a scalar value, adds it, or appends to its list. `None` where no
/// small edit is safe, as under an anchor that is used elsewhere.
pub(super) fn set(root: Node<'_>, path: &[Step<'_>], value: &Json) -> Option<(Range<usize>, String)> {
    let mut node = root;
    for (depth, step) in path.iter().enumerate() {
        let next = match step {
            Step::Key(name) => node.pair(name).map(|(_, value)| value),
            Step::Index(index) => node.items().nth(*index),
        };
        node = match next {
            Some(next) if next.is_shared() => return None,
            Some(next) => next,
            None => return insert(node, &nest(&path[depth..], value)),
        };
    }
    let typed = node.source();
    if typed.is_empty() || typed.contains('\n') || node.is_map() || node.is_list() {
        return None;
    }
    let is_quoted = typed.starts_with('"') || is_json(node);
    Some((node.span(), if is_quoted { value.to_string() } else { plain(value) }))
}

/// The replacement of the key at `path`, unless its map has `key` already.
pub(super) fn rename(root: Node<'_>, path: &[Step<'_>], key: &str) -> Option<(Range<usize>, String)> {
    let (Step::Key(old), holder) = path.split_last()? else { return None };
    let holder = unshared(root, holder).filter(|holder| holder.pair(key).is_none())?;
    let (old, _) = holder.pair(old).filter(|(old, value)| !old.span().is_empty() && !value.is_shared())?;
    Some((old.span(), if old.source().starts_with('"') { json!(key).to_string() } else { plain(&key.into()) }))
}

/// The replacement that puts the entries of the map at `path`, which must all be scalars, under `key`.
pub(super) fn move_under(root: Node<'_>, path: &[Step<'_>], key: &str) -> Option<(Range<usize>, String)> {
    let map = unshared(root, path)?;
    if map.pairs().any(|(_, value)| value.is_map() || value.is_list() || value.is_shared()) {
        return None;
    }
    if map.source().starts_with('{') {
        let key = if is_json(map) { json!(key).to_string() } else { key.to_owned() };
        return Some((map.span(), format!("{{{key}: {}}}", map.source())));
    }
    let (text, span) = (map.document(), map.pairs().next()?.0.span().start..map.pairs().next_back()?.1.span().end);
    let indent = span.start - text[..span.start].rfind('\n').map_or(0, |at| at + 1);
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let entries = text.get(span.clone())?.replace('\n', "\n  ");
    Some((span, format!("{key}:{newline}{}  {entries}", spaces(indent))))
}

/// The node at `path`, unless an alias leads to it or to one of its ancestors.
fn unshared<'t>(root: Node<'t>, path: &[Step<'_>]) -> Option<Node<'t>> {
    path.iter().try_fold(root, |node, step| {
        let next = match step {
            Step::Key(name) => node.get(name),
            Step::Index(index) => node.items().nth(*index),
        };
        next.filter(|next| !next.is_shared())
    })
}

pub(super) fn is_json(node: Node<'_>) -> bool {
    node.document().trim_ascii_start().starts_with('{')
}

fn nest(path: &[Step<'_>], value: &Json) -> Json {
    path.iter().rev().fold(value.clone(), |inner, step| match step {
        Step::Key(name) => json!({ *name: inner }),
        Step::Index(_) => json!([inner]),
    })
}

/// Adds the one entry or item of `addition` to `parent`.
fn insert(parent: Node<'_>, addition: &Json) -> Option<(Range<usize>, String)> {
    if parent.is_map() != addition.is_object() || parent.is_list() != addition.is_array() {
        return None;
    }
    let (text, span) = (parent.document(), parent.span());
    if parent.source().starts_with(['{', '[']) {
        let json = addition.to_string();
        let comma = if parent.pairs().len() + parent.items().len() == 0 { "" } else { ", " };
        return Some((span.start + 1..span.start + 1, format!("{}{comma}", &json[1..json.len() - 1])));
    }

    // A grafted ancestor has no text of its own to add to.
    let first = parent.pairs().map(|(key, _)| key).chain(parent.items()).next().filter(|n| !n.span().is_empty())?;
    let line_start = text[..first.span().start].rfind('\n').map_or(0, |at| at + 1);
    let lead = &text[line_start..first.span().start];
    let indent = if parent.is_list() { lead.rfind('-')? } else { lead.len() };
    // Such a scalar owns the blank lines that follow it.
    if ["|+", ">+"].iter().any(|keep| parent.source().contains(keep)) {
        return None;
    }
    // After a block scalar the span ends at the start of a later line, and otherwise on its last one.
    let last = text[..span.end].trim_end().len();
    let end = last + text[last..].find(['\r', '\n']).unwrap_or(text.len() - last);
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let lines = block(addition).into_iter().map(|line| format!("{newline}{}{line}", spaces(indent)));
    Some((end..end, lines.collect()))
}

/// A width in `format!` panics past 65,535, and a line may be indented further.
pub(super) fn spaces(count: usize) -> String {
    " ".repeat(count)
}

/// As a document in block style.
pub(crate) fn to_yaml(value: &Json) -> String {
    block(value).into_iter().map(|line| line + "\n").collect()
}

pub(super) fn block(value: &Json) -> Vec<String> {
    let is_filled = |value: &Json| {
        value.as_object().is_some_and(|map| !map.is_empty()) || value.as_array().is_some_and(|list| !list.is_empty())
    };
    let entry = |(key, value): (&String, &Json)| match (plain(&key.as_str().into()), value) {
        (key, _) if is_filled(value) => {
            let indent = if value.is_object() { "  " } else { "" };
            [format!("{key}:")].into_iter().chain(block(value).iter().map(|line| format!("{indent}{line}"))).collect()
        }
        (key, Json::String(text)) if is_literal(text) => {
            [format!("{key}: |")].into_iter().chain(text.lines().map(|line| format!("  {line}"))).collect()
        }
        (key, scalar) => vec![format!("{key}: {}", plain(scalar))],
    };
    let item = |item: &Json| {
        let lines = block(item).into_iter().enumerate();
        lines.map(|(index, line)| format!("{} {line}", if index == 0 { '-' } else { ' ' }))
    };
    match value {
        _ if !is_filled(value) => vec![plain(value)],
        Json::Object(entries) => {
            // An entry of a Scenario's list starts by saying what it is for.
            let (first, rest): (Vec<_>, Vec<_>) = entries.iter().partition(|(key, _)| *key == "workload");
            first.into_iter().chain(rest).flat_map(entry).collect()
        }
        Json::Array(items) => items.iter().flat_map(item).collect(),
        scalar => vec![plain(scalar)],
    }
}

/// Whether a block scalar reads back as this very text.
fn is_literal(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_graphic())
        && text.strip_suffix('\n').is_some_and(|text| text.ends_with(|c: char| c.is_ascii_graphic()))
        && text.chars().all(|c| c.is_ascii_graphic() || c == ' ' || c == '\n')
}

/// Unquoted where YAML reads it back as the same string.
pub(super) fn plain(value: &Json) -> String {
    let is_safe = |text: &&str| {
        text.starts_with(char::is_alphanumeric)
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "-./_".contains(c))
            && matches!(scalar::resolve((*text).into()), Some(Body::String(_)))
    };
    value.as_str().filter(is_safe).map_or_else(|| value.to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;
    use Step::{Index, Key};

    fn edited(text: &str, path: &[Step<'_>], value: Json) -> Option<String> {
        let tree = crate::manifest::parse(text).unwrap();
        let (span, replacement) = set(tree.root().unwrap(), path, &value)?;
        Some([&text[..span.start], &replacement, &text[span.end..]].concat())
    }

    #[test]
    fn a_scalar_is_replaced_and_its_comment_stays() {
        assert_eq!(edited("a: 400m # why\n", &[Key("a")], json!("400Mi")).unwrap(), "a: 400Mi # why\n");
        assert_eq!(edited(r#"{"a": 1}"#, &[Key("a")], json!("2Gi")).unwrap(), r#"{"a": "2Gi"}"#);
    }

    #[test]
    fn a_missing_field_is_added_in_the_style_of_its_map() {
        let path = [Key("c"), Index(0), Key("limits"), Key("cpu")];
        assert_eq!(
            edited("c:\r\n- name: x # note\r\nd: 1\r\n", &path, json!("1")).unwrap(),
            "c:\r\n- name: x # note\r\n  limits:\r\n    cpu: \"1\"\r\nd: 1\r\n"
        );
        assert_eq!(edited("c: [{}]", &path, json!("1")).unwrap(), r#"c: [{"limits":{"cpu":"1"}}]"#);
    }

    #[test]
    fn a_field_goes_after_a_block_scalar_and_an_item_after_the_last() {
        assert_eq!(
            edited("a:\n  b: |\n    x\n\nc: 1", &[Key("a"), Key("d")], json!(1)).unwrap(),
            "a:\n  b: |\n    x\n  d: 1\n\nc: 1"
        );
        assert_eq!(
            edited("a:\n  - b: 1\n", &[Key("a"), Index(1)], json!({"b": 2})).unwrap(),
            "a:\n  - b: 1\n  - b: 2\n"
        );
    }

    #[test]
    fn what_an_alias_shares_is_left_alone() {
        assert_eq!(edited("a: &x {b: 1}\nc: *x\n", &[Key("c"), Key("b")], json!(2)), None);
        assert_eq!(edited("a: &x {b: 1}\nc: {<<: *x}\n", &[Key("c"), Key("b")], json!(2)), None);
    }
}

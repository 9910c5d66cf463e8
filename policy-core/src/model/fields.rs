//! Readers of one field. They are lenient, since the strict check reports what has the wrong type.

use std::collections::BTreeMap;

use super::{Name, Quantity};
use crate::manifest::{Node, Value};

/// Whether an object is as a cluster reports it, with all that the server and controllers have added.
pub(super) fn is_live(object: Node<'_>) -> bool {
    ["uid", "resourceVersion"].into_iter().any(|key| object.at(&["metadata", key]).is_some())
}

/// The text of a key, or nothing.
pub(super) fn name_at(node: Node<'_>, key: &str) -> Name {
    node.text(key).map(Name::new).unwrap_or_default()
}

/// The text of a key, unless that is empty.
pub(super) fn optional_name_at(node: Node<'_>, key: &str) -> Option<Name> {
    node.text(key).filter(|text| !text.is_empty()).map(Name::new)
}

/// The same for a key that YAML may read as a number, such as the CPU list `0`.
pub(super) fn scalar_at(node: Node<'_>, key: &str) -> Option<Name> {
    node.get(key).map(as_typed).filter(|text| !text.is_empty()).map(Name::new)
}

pub(super) fn typed_at(node: Node<'_>, key: &str) -> Option<String> {
    scalar_at(node, key).map(String::from)
}

/// A string's text, or the source of anything else.
pub(super) fn as_typed(node: Node<'_>) -> &str {
    node.as_str().unwrap_or(node.source())
}

pub(super) fn names_at(node: Node<'_>, key: &str) -> Vec<Name> {
    node.list(key).filter_map(|item| item.as_str().map(Name::new)).collect()
}

pub(super) fn int32_at(node: Node<'_>, key: &str) -> Option<i32> {
    node.integer(key)?.try_into().ok()
}

pub(super) fn quantity_at(node: Node<'_>, key: &str) -> Option<Quantity> {
    Quantity::read(node.get(key)?).ok()
}

pub(super) fn gates_at(node: Node<'_>) -> BTreeMap<String, bool> {
    let gates = node.get("featureGates").into_iter().flat_map(Node::entries);
    gates.map(|(name, on)| (name.to_owned(), on.value() == Value::Bool(true))).collect()
}

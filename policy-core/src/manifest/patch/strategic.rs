//! Strategic merge patch (apimachinery's `strategicpatch`): maps merge by key, and lists by their merge key.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};

use super::PatchError;
use crate::manifest::schema::Struct;

const DIRECTIVE: &str = "$patch";
const ORDER_PREFIX: &str = "$setElementOrder/";

pub(super) fn merge_maps(
    original: &mut Value,
    patch: &Map<String, Value>,
    schema: Option<&Struct>,
) -> Result<(), PatchError> {
    match patch.get(DIRECTIVE) {
        None => {}
        Some(directive) if directive == "replace" => *original = Value::Null,
        Some(directive) if directive == "delete" => {
            *original = Map::new().into();
            return Ok(());
        }
        Some(directive) => return Err(unknown_directive(directive, patch)),
    }
    let mut merged = if let Value::Object(map) = original.take() { map } else { Map::new() };
    if let Some(kept) = patch.get("$retainKeys") {
        let kept = retained_keys(kept, patch)?;
        merged.retain(|key, _| kept.contains(key.as_str()));
    }
    for (key, value) in patch.iter().filter(|(key, _)| !key.starts_with('$')) {
        let field = schema.and_then(|schema| schema.field(key));
        let inner = field.and_then(|field| field.shape.as_struct());
        match (value, field.and_then(|field| field.merge_key), merged.get_mut(key)) {
            (Value::Null, ..) => drop(merged.remove(key)),
            (Value::Object(patch), ..) => merge_maps(merged.entry(key).or_insert(Value::Null), patch, inner)?,
            (Value::Array(patch), Some(merge_key), Some(Value::Array(list))) => {
                merge_lists(list, patch, merge_key, inner)?
            }
            _ => drop(merged.insert(key.clone(), value.clone())),
        }
    }
    for (key, order) in
        patch.iter().filter_map(|(key, order)| Some((key.strip_prefix(ORDER_PREFIX)?, order.as_array()?)))
    {
        let merge_key = schema.and_then(|schema| schema.field(key)?.merge_key);
        if let (Some(Value::Array(list)), Some(merge_key)) = (merged.get_mut(key), merge_key) {
            check_order(patch.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice), order, merge_key)?;
            let before = positions(list, merge_key);
            reorder(list, &positions(order, merge_key), &before, merge_key);
        }
    }
    *original = merged.into();
    Ok(())
}

/// `applyRetainKeysDirective`.
fn retained_keys<'a>(kept: &'a Value, patch: &Map<String, Value>) -> Result<FxHashSet<&'a str>, PatchError> {
    let kept: Option<FxHashSet<_>> = kept.as_array().map(|kept| kept.iter().filter_map(Value::as_str).collect());
    let mut set = patch.iter().filter(|(key, value)| !key.starts_with('$') && !value.is_null());
    kept.filter(|kept| set.all(|(key, _)| kept.contains(key.as_str()))).ok_or_else(|| {
        let why = "`$retainKeys` must be a list that names every key that the patch sets beside it.";
        PatchError::new("invalid patch format of retainKeys", why, "Add the keys to it, or remove it.")
    })
}

/// `validatePatchWithSetOrderList`.
fn check_order(entries: &[Value], order: &[Value], key: &str) -> Result<(), PatchError> {
    let mut rest = order.iter();
    let mut merged = entries.iter().filter(|entry| entry.get(DIRECTIVE).is_none());
    if order.is_empty() || merged.all(|entry| rest.any(|listed| listed[key] == entry[key])) {
        return Ok(());
    }
    let [entries, order] = [entries, order].map(|list| go_syntax(&list.into()));
    Err(PatchError::new(
        format!("The order in patch list:\n{entries}\n doesn't match $setElementOrder list:\n{order}\n"),
        "`$setElementOrder` must name every entry of the patch, in the patch's order.",
        "Make the two agree, or remove it.",
    ))
}

fn merge_lists(list: &mut Vec<Value>, patch: &[Value], key: &str, schema: Option<&Struct>) -> Result<(), PatchError> {
    let (mut entries, mut deleted, mut replaces) = (Vec::new(), Vec::new(), false);
    for entry in patch {
        match (entry.get(DIRECTIVE), entry.as_object()) {
            (_, None) => {
                let message = format!("list element types are not identical: {}", go_syntax(&patch.into()));
                return Err(PatchError::new(message, "An entry of the list is not an object.", "Make each an object."));
            }
            (Some(directive), _) if directive == "replace" => replaces = true,
            (Some(directive), Some(map)) if directive != "delete" => return Err(unknown_directive(directive, map)),
            _ if entry.get(key).is_none() => return Err(missing_merge_key(entry, key)),
            (Some(_), _) => deleted.push(entry.clone()),
            (None, _) => entries.push(entry.clone()),
        }
    }
    if replaces {
        *list = entries;
        return Ok(());
    }
    let deleted = positions(&deleted, key);
    list.retain(|item| !deleted.contains_key(&item[key].to_string()));
    let before = positions(list, key);
    let mut now = before.clone();
    for entry in &entries {
        let index = *now.entry(entry[key].to_string()).or_insert(list.len());
        match (list.get_mut(index), entry.as_object()) {
            (Some(item), Some(entry)) => merge_maps(item, entry, schema)?,
            _ => list.push(entry.clone()),
        }
    }
    reorder(list, &positions(&entries, key), &before, key);
    Ok(())
}

type Positions = FxHashMap<String, usize>;

fn positions(list: &[Value], key: &str) -> Positions {
    list.iter().enumerate().rev().map(|(index, item)| (item[key].to_string(), index)).collect()
}

/// `normalizeElementOrder`: what the patch names comes in the patch's order. Each of the others keeps its place before
/// whatever it preceded.
fn reorder(list: &mut Vec<Value>, wanted: &Positions, before: &Positions, key: &str) {
    let position = |positions: &Positions, item: &Value| positions.get(&item[key].to_string()).copied();
    let (mut named, others): (Vec<_>, Vec<_>) = list.drain(..).partition(|item| position(wanted, item).is_some());
    named.sort_by_cached_key(|item| position(wanted, item));
    let mut others = others.into_iter().peekable();
    for item in named {
        let precedes = |other: &Value| position(before, other).zip(position(before, &item)).is_some_and(|(a, b)| a < b);
        while let Some(other) = others.next_if(precedes) {
            list.push(other);
        }
        list.push(item);
    }
    list.extend(others);
}

fn missing_merge_key(entry: &Value, key: &str) -> PatchError {
    PatchError::new(
        format!("map: {} does not contain declared merge key: {key}", go_syntax(entry)),
        format!("A strategic patch finds the entry of a list by its `{key}`, and this entry has none."),
        format!("Add `{key}` to the entry."),
    )
}

fn unknown_directive(directive: &Value, map: &Map<String, Value>) -> PatchError {
    PatchError::new(
        format!("unknown patch type: {} in map: {}", go_syntax(directive), go_syntax(&map.clone().into())),
        "`$patch` is neither `replace` nor `delete`.",
        "Remove it.",
    )
}

/// As Go's `%v` prints decoded JSON.
pub(crate) fn go_syntax(value: &Value) -> String {
    match value {
        Value::Null => "<nil>".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", items.iter().map(go_syntax).collect::<Vec<_>>().join(" ")),
        Value::Object(map) => {
            let entries: Vec<_> = map.iter().map(|(key, value)| format!("{key}:{}", go_syntax(value))).collect();
            format!("map[{}]", entries.join(" "))
        }
        scalar => scalar.to_string(),
    }
}

//! JSON Patch (RFC 6902), with the leniency of the server's library, evanphx/json-patch v4.

use serde_json::Value;

use super::PatchError;
use crate::limits;

/// The server does not say which operation failed.
const REJECTED: &str = "the server rejected our request due to an error in our request";

pub(super) fn apply(object: &mut Value, operations: &[Value]) -> Result<(), PatchError> {
    if operations.len() > limits::PATCH_OPERATIONS {
        let (limit, count) = (limits::PATCH_OPERATIONS, operations.len());
        let message = format!("The allowed maximum operations in a JSON patch is {limit}, got {count}");
        return Err(PatchError::new(message, "The patch is too long.", "Send fewer operations."));
    }
    let mut copied = 0;
    for (number, operation) in (1..).zip(operations) {
        let failure = |why: String, fix: &str| PatchError::new(REJECTED, format!("Operation {number} {why}."), fix);
        let path = operation["path"].as_str().unwrap_or_default();
        if operation["op"] == "copy" {
            let source = operation["from"].as_str().and_then(|from| object.pointer(from));
            copied += source.map_or(0, |source| source.to_string().len());
        }
        let depth = |pointer: &str| pointer.matches('/').count();
        let placed = operation["from"].as_str().and_then(|from| object.pointer(from)).unwrap_or(&operation["value"]);
        if copied > limits::PATCH_BYTES || depth(path) + height(placed) > limits::NESTING {
            return Err(failure("makes the pod too large or too deep".into(), "Copy less."));
        }
        let Some(lenient) = lenient(object, operation) else { continue };
        let Ok(parsed) = serde_json::from_value(lenient) else {
            let fix = r#"Write it as {"op": "replace", "path": "/spec/…", "value": …}."#;
            return Err(failure("is not a JSON Patch operation".into(), fix));
        };
        json_patch::patch_unsafe(object, &[parsed]).map_err(|error| match error.kind {
            json_patch::PatchErrorKind::TestFailed => {
                failure(format!("tests {path} for a value that it does not have"), "Correct or drop the test.")
            }
            _ => failure(
                format!("names {path}, and the pod has no such place"),
                "Check the container's index, and add a missing parent such as `limits` whole.",
            ),
        })?;
    }
    Ok(())
}

fn height(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(height).max().unwrap_or(0),
        Value::Object(entries) => 1 + entries.values().map(height).max().unwrap_or(0),
        _ => 0,
    }
}

/// The operation in strict terms, or `None` if it has nothing to do: a negative index counts from the end, `replace`
/// adds a missing last key, a missing `value` is null, and a missing key tests equal to null.
fn lenient(object: &Value, operation: &Value) -> Option<Value> {
    let mut strict = operation.clone();
    let Some(path) = operation["path"].as_str().filter(|path| path.starts_with('/')) else { return Some(strict) };
    let (mut resolved, mut parent, mut target) = (String::new(), None, Some(object));
    for token in path.split('/').skip(1) {
        let from_end = token.strip_prefix('-').and_then(|back| back.parse().ok());
        let index =
            target.and_then(Value::as_array).zip(from_end).and_then(|(list, back)| list.len().checked_sub(back));
        let step = index.map_or_else(|| format!("/{token}"), |index| format!("/{index}"));
        (parent, target) = (target, target.and_then(|value| value.pointer(&step)));
        resolved.push_str(&step);
    }
    strict["path"] = resolved.into();
    strict["value"] = strict["value"].take();
    if target.is_none() && parent.is_some_and(Value::is_object) {
        match operation["op"].as_str() {
            Some("replace") => strict["op"] = "add".into(),
            Some("test") if operation["value"].is_null() => return None,
            _ => {}
        }
    }
    Some(strict)
}

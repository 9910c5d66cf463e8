//! What says which object a patch is for. The server refuses a change to it.

use serde_json::Value;

use super::unseen;
use crate::admission::Cause;
use crate::model::Kind;

/// Every stored pod has these, and a manifest often has none.
pub(super) const KEYS: [&str; 3] = ["namespace", "resourceVersion", "uid"];

/// One that is removed or emptied is filled in again.
pub(super) fn check(stored: &mut Value, patched: &Value, warnings: &mut Vec<String>) -> Result<(), Box<Cause>> {
    for key in KEYS {
        let (old, new) = (&stored["metadata"][key], &patched["metadata"][key]);
        if old == new || new.as_str().is_none_or(str::is_empty) {
            continue;
        }
        let cause = match key {
            _ if old.is_null() => {
                warnings.push(unseen::warning(key, new));
                stored["metadata"][key] = new.clone();
                continue;
            }
            "namespace" => {
                Cause::plain("the namespace of the provided object does not match the namespace sent on the request")
            }
            "uid" => Cause::invalid("metadata.uid", new, "field is immutable"),
            _ => Cause::plain(format!(
                "Operation cannot be fulfilled on pods {}: the object has been modified; please apply your changes to \
                 the latest version and try again",
                stored["metadata"]["name"]
            )),
        };
        let cause = cause.why(format!("The pod's {key} is {old}, and the patch has {new}."));
        return Err(cause.fix(format!("Leave metadata.{key} out of it.")).into());
    }
    Ok(())
}

/// The decoder's error, if the object no longer says that it is a pod.
pub(super) fn changed_type(patched: &Value) -> Option<String> {
    let text = |key: &str, default| patched[key].as_str().filter(|text| !text.is_empty()).unwrap_or(default);
    match (text("kind", "Pod"), text("apiVersion", "v1")) {
        ("Pod", "v1") => None,
        (kind, version) if Kind::named(kind).is_some_and(|known| known.api_version() == version) => {
            Some(format!("converting (v1.{kind}) to (core.Pod): unknown conversion"))
        }
        (kind, version) => Some(format!(
            r#"no kind {kind:?} is registered for version {version:?} in scheme "pkg/api/legacyscheme/scheme.go:30""#
        )),
    }
}

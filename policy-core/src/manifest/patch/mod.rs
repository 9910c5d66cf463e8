//! The three kinds of patch, applied as the API server applies them.

mod operations;
mod strategic;

use policy_api::PatchType;
use serde_json::Value;

use super::schema::Struct;

pub(crate) use strategic::go_syntax;

/// Why the server would not apply a patch.
#[derive(Debug)]
pub(crate) struct PatchError {
    pub(crate) message: String,
    pub(crate) why: String,
    pub(crate) fix: String,
}

impl PatchError {
    fn new(message: impl Into<String>, why: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { message: message.into(), why: why.into(), fix: fix.into() }
    }
}

pub(crate) fn apply(
    object: &mut Value,
    schema: Option<&Struct>,
    patch_type: PatchType,
    patch: &Value,
) -> Result<(), PatchError> {
    match (patch_type, patch) {
        (PatchType::Json, Value::Array(operations)) => operations::apply(object, operations),
        (PatchType::Json, _) => Err(PatchError::new(
            "error decoding patch: json: cannot unmarshal object into Go value of type []handlers.jsonPatchOp",
            "A JSON patch is a list of operations.",
            "Use --type strategic for a patch that looks like the pod itself.",
        )),
        (PatchType::Strategic, Value::Object(patch)) => strategic::merge_maps(object, patch, schema),
        (PatchType::Merge, Value::Object(_)) => {
            json_patch::merge(object, patch);
            Ok(())
        }
        (PatchType::Strategic | PatchType::Merge, _) => Err(PatchError::new(
            "error decoding patch: json: cannot unmarshal array into Go value of type map[string]interface {}",
            "A strategic or merge patch is an object that looks like the pod itself.",
            "Use --type json for a list of operations.",
        )),
    }
}

//! A config among the manifests, which is how the page gets one.

use policy_api::{Config, Options, Unanswerable};
use serde_json::Value as Json;

use crate::manifest::Node;

pub(super) fn is_config(kind: &str, api_version: Option<&str>) -> bool {
    kind == "Config" && api_version == Some("podfit/v1")
}

/// What it says of the release and the findings. The module knows no paths, so an entry that has some matches nothing.
pub(super) fn read(node: Node<'_>, file: &str) -> Result<Options, Unanswerable> {
    let mut json = node.to_json();
    json.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    // Manifests are YAML 1.1, where an unquoted `1.34` is a number and `off` is false.
    if let Some(version) = node.get("kubeVersion").filter(|_| json["kubeVersion"].is_number()) {
        json["kubeVersion"] = version.source().into();
    }
    let levels = json.get_mut("rules").and_then(Json::as_object_mut).into_iter().flat_map(|rules| rules.values_mut());
    levels.filter(|level| level.as_bool() == Some(false)).for_each(|level| *level = "off".into());
    match serde_json::from_value::<Config>(json) {
        Ok(config) => Ok(config.options(|_| Vec::new())),
        Err(error) => Err(Unanswerable::new(format!("the config in {file} cannot be used: {error}"))),
    }
}

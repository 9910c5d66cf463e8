//! The Scenario that ends a snapshot, so that the file carries its own assumptions.

use policy_api::{EndSnapshot, Unanswerable, Unread};
use serde_json::json;

use super::lists::{has_other_pods, is_cluster_wide, lists};
use crate::manifest::to_yaml;
use crate::model::capacity::EXPANDER_CONFIG_MAP;
use crate::model::{Kind, Release};

pub(crate) fn scenario(end: &EndSnapshot) -> Result<String, Unanswerable> {
    let is_read = |title: &String| end.unread.iter().all(|(unread, _)| unread != title);
    let holds_pods = |kind: &str| Kind::named(kind).is_some_and(Kind::is_workload);
    // A report on nothing would pass for a clean one.
    if !lists(&end.lists)?.iter().any(|list| holds_pods(&list.kind) && is_read(&list.title)) {
        let place = if is_cluster_wide(&end.lists) {
            "across namespaces".to_owned()
        } else {
            format!("in namespace {}", end.lists.namespace)
        };
        return Err(Unanswerable::new(format!("the cluster does not let this user list any pod or workload {place}")));
    }

    let mut snapshot = json!({
        "serverVersion": end.server_version,
        "namespace": end.lists.namespace,
        "allNamespaces": is_cluster_wide(&end.lists),
    });
    if has_other_pods(&end.lists) {
        snapshot["otherPods"] = true.into();
    }
    // Most clusters have no priority expander.
    let is_notable = |title: &str, why| why != Unread::NotFound || !title.ends_with(EXPANDER_CONFIG_MAP);
    for (key, reason) in
        [("notFound", Unread::NotFound), ("forbidden", Unread::Forbidden), ("unavailable", Unread::Unavailable)]
    {
        let unread = end.unread.iter().filter(|(title, why)| *why == reason && is_notable(title, *why));
        let titles: Vec<_> = unread.map(|(title, _)| title.as_str()).collect();
        if !titles.is_empty() {
            snapshot[key] = titles.into();
        }
    }
    let spec =
        json!({"kubeVersion": Release::nearest(&end.server_version).to_string(), "now": end.now, "snapshot": snapshot});
    let kind = Kind::Scenario;
    Ok(format!("---\n{}", to_yaml(&json!({"apiVersion": kind.api_version(), "kind": kind.name(), "spec": spec}))))
}

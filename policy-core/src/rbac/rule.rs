//! What one rule of a role allows (`RuleAllows`).

use crate::model::{Name, PolicyRule};

const RESIZE: &str = "pods/resize";
const WRITES: [&str; 6] = ["*", "create", "update", "patch", "delete", "deletecollection"];

fn has(list: &[Name], wanted: &[&str]) -> bool {
    list.iter().any(|item| wanted.contains(&item.as_str()))
}

/// Why a rule that looks meant to allow resizes does not.
pub(crate) enum NearMiss<'a> {
    /// The place in `resources` of a name that matches no request.
    Resource(usize, &'a str),
    ApiGroup,
    Verbs,
    /// It allows a PUT, which kubectl never sends.
    UpdateOnly,
}

impl PolicyRule {
    fn is_core(&self) -> bool {
        has(&self.api_groups, &["", "*"])
    }

    pub(crate) fn grants_resize(&self) -> bool {
        self.is_core() && has(&self.verbs, &["patch", "*"]) && has(&self.resources, &[RESIZE, "*/resize", "*"])
    }

    pub(crate) fn names_resize(&self) -> bool {
        has(&self.resources, &[RESIZE])
    }

    /// The fields that match a resize only by a wildcard.
    pub(crate) fn wildcards(&self) -> Vec<&'static str> {
        let fields = [
            ("resources", &self.resources, RESIZE),
            ("verbs", &self.verbs, "patch"),
            ("apiGroups", &self.api_groups, ""),
        ];
        fields.into_iter().filter(|(_, list, exact)| !has(list, &[exact])).map(|(field, ..)| field).collect()
    }

    /// The verbs that change pods, if it names `pods`.
    pub(crate) fn pod_writes(&self) -> impl Iterator<Item = &str> {
        let names_pods = self.is_core() && has(&self.resources, &["pods"]);
        self.verbs.iter().map(Name::as_str).filter(move |verb| names_pods && WRITES.contains(verb))
    }

    pub(crate) fn near_miss(&self) -> Option<NearMiss<'_>> {
        let patches = has(&self.verbs, &["patch", "*"]);
        let only_reads = self.verbs.iter().all(|verb| matches!(verb.as_str(), "get" | "list" | "watch"));
        if self.grants_resize() || only_reads {
            return None;
        }
        if self.names_resize() || (self.is_core() && has(&self.resources, &["*/resize"])) {
            return Some(match () {
                () if !self.is_core() => NearMiss::ApiGroup,
                () if has(&self.verbs, &["update"]) => NearMiss::UpdateOnly,
                () => NearMiss::Verbs,
            });
        }
        let is_lookalike = |resource: &Name| match resource.as_str() {
            "pods/*" | "*/*" | "pod/resize" | "resize" => self.is_core(),
            "deployments/resize" | "statefulsets/resize" | "daemonsets/resize" | "replicasets/resize" => true,
            _ => false,
        };
        let place = self.resources.iter().position(is_lookalike).filter(|_| patches)?;
        Some(NearMiss::Resource(place, &self.resources[place]))
    }
}

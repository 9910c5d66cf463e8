//! Roles and their bindings, as far as they bear on `pods/resize`.

use super::{Name, Selector, name_at, names_at, optional_name_at};
use crate::manifest::Node;

/// A Role or ClusterRole.
#[derive(Debug)]
pub(crate) struct Role {
    /// Only those that name pods, a resize or a wildcard.
    pub(crate) rules: Vec<PolicyRule>,
    /// The `clusterRoleSelectors` of its `aggregationRule`.
    pub(crate) aggregates: Vec<Selector>,
}

#[derive(Debug)]
pub(crate) struct PolicyRule {
    /// Its place in `rules`.
    pub(crate) index: usize,
    pub(crate) api_groups: Vec<Name>,
    pub(crate) resources: Vec<Name>,
    pub(crate) verbs: Vec<Name>,
    pub(crate) resource_names: Vec<Name>,
}

impl Role {
    pub(super) fn read(object: Node<'_>) -> Self {
        let aggregation = object.get("aggregationRule");
        // The controller overwrites an aggregated role's rules, so they count only as a cluster reports them.
        let keeps_rules = aggregation.is_none() || super::is_live(object);
        let matters = |resource: &str| resource == "pods" || resource.ends_with('*') || resource.ends_with("resize");
        let rules = object.list("rules").enumerate().filter(|(_, rule)| {
            keeps_rules && rule.list("resources").any(|resource| resource.as_str().is_some_and(matters))
        });
        let rules = rules.map(|(index, rule)| PolicyRule {
            index,
            // Go decodes a null item as "", which is the core group.
            api_groups: rule.list("apiGroups").map(|group| group.as_str().unwrap_or_default().into()).collect(),
            resources: names_at(rule, "resources"),
            verbs: names_at(rule, "verbs"),
            resource_names: names_at(rule, "resourceNames"),
        });
        let selectors = aggregation.into_iter().flat_map(|rule| rule.list("clusterRoleSelectors"));
        Self { rules: rules.collect(), aggregates: selectors.map(Selector::read).collect() }
    }
}

/// A RoleBinding or ClusterRoleBinding.
#[derive(Debug)]
pub(crate) struct Binding {
    pub(crate) role_kind: Name,
    pub(crate) role_name: Name,
    pub(crate) subjects: Vec<BoundSubject>,
}

#[derive(Debug)]
pub(crate) struct BoundSubject {
    pub(crate) kind: Name,
    pub(crate) name: Name,
    pub(crate) namespace: Option<Name>,
}

impl Binding {
    pub(super) fn read(object: Node<'_>) -> Self {
        let role = |key| object.get("roleRef").map(|role| name_at(role, key)).unwrap_or_default();
        let subjects = object.list("subjects").map(|subject| BoundSubject {
            kind: name_at(subject, "kind"),
            name: name_at(subject, "name"),
            namespace: optional_name_at(subject, "namespace"),
        });
        Self { role_kind: role("kind"), role_name: role("name"), subjects: subjects.collect() }
    }
}

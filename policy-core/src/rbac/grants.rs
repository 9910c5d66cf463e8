//! Which roles grant `patch` on `pods/resize`: by their own rules, by aggregation, or as the cluster's defaults.

use policy_api::GrantingRule;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Cluster, Head, Kind, Labels, Name, Object, PolicyRule, Role, Selector};

/// The default ClusterRoles that grant it, each with its rule's verbs. Both name every group and resource.
const GRANTING_DEFAULTS: [(&str, &[&str]); 2] = [
    ("cluster-admin", &["*"]),
    ("system:controller:generic-garbage-collector", &["delete", "get", "list", "patch", "update", "watch"]),
];
/// Default ClusterRoles that lack it and are aggregated, each a part of the next.
const AGGREGATED_DEFAULTS: [&str; 3] = ["view", "edit", "admin"];

/// By namespace, which is empty for a ClusterRole, and name.
type Grants<'a> = FxHashMap<(&'a str, &'a str), Vec<GrantingRule>>;

/// The granting rules of every role that is known.
pub(super) fn of(cluster: &Cluster) -> Grants<'_> {
    let mut grants = Grants::default();
    for (name, verbs) in GRANTING_DEFAULTS {
        let rule = GrantingRule {
            role: name.to_owned(),
            api_groups: vec!["*".to_owned()],
            resources: vec!["*".to_owned()],
            verbs: verbs.iter().map(|verb| (*verb).to_owned()).collect(),
            ..GrantingRule::default()
        };
        grants.insert(("", name), vec![rule]);
    }
    grants.extend(AGGREGATED_DEFAULTS.map(|name| (("", name), Vec::new())));
    for role in &cluster.roles {
        grants.insert((cluster.namespace_of(&role.head), role.name()), own_grants(role));
    }
    aggregate(cluster, &mut grants);
    grants
}

fn own_grants(role: &Object<Role>) -> Vec<GrantingRule> {
    role.rules.iter().filter(|rule| rule.grants_resize()).map(|rule| report(&role.head, rule)).collect()
}

fn report(role: &Head, rule: &PolicyRule) -> GrantingRule {
    let texts = |names: &[Name]| names.iter().map(Name::to_string).collect();
    GrantingRule {
        role: role.meta.name.to_string(),
        file: Some(role.origin.piece.file.to_string()),
        index: rule.index as u32,
        api_groups: texts(&rule.api_groups),
        resources: texts(&rule.resources),
        verbs: texts(&rule.verbs),
        resource_names: texts(&rule.resource_names),
    }
}

/// A ClusterRole, as the aggregation controller sees it.
struct Aggregator<'a> {
    name: &'a str,
    labels: Labels,
    selectors: Vec<Selector>,
}

/// Gives each granting ClusterRole's rules to the roles that aggregate it, directly or through others.
fn aggregate<'a>(cluster: &'a Cluster, grants: &mut Grants<'a>) {
    let roles = || cluster.roles.iter().filter(|role| role.head.kind == Kind::ClusterRole);
    let label = |to: &str| Labels::single(&format!("rbac.authorization.k8s.io/aggregate-to-{to}"), "true");
    let defaults = AGGREGATED_DEFAULTS.into_iter().enumerate().map(|(place, name)| Aggregator {
        name,
        labels: AGGREGATED_DEFAULTS.get(place + 1).map(|next| label(next)).unwrap_or_default(),
        selectors: vec![label(name).into()],
    });
    let given = roles().filter(|role| !role.aggregates.is_empty()).map(|role| Aggregator {
        name: role.name(),
        labels: role.head.meta.labels.clone(),
        selectors: role.aggregates.clone(),
    });
    let aggregators: Vec<_> =
        defaults.filter(|default| roles().all(|role| role.name() != default.name)).chain(given).collect();

    for part in roles().filter(|role| role.rules.iter().any(PolicyRule::grants_resize)) {
        let rules = own_grants(part);
        let (mut reached, mut pending) = (FxHashSet::from_iter([part.name().as_str()]), vec![&part.head.meta.labels]);
        while let Some(labels) = pending.pop() {
            for whole in aggregators.iter().filter(|whole| whole.selectors.iter().any(|one| one.matches(labels))) {
                if reached.insert(whole.name) {
                    grants.entry(("", whole.name)).or_default().extend(rules.iter().cloned());
                    pending.push(&whole.labels);
                }
            }
        }
    }
}

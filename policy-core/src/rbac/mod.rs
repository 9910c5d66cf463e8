//! Who the RBAC authorizer lets patch `pods/resize`.

mod rule;

pub(crate) use rule::NearMiss;

use policy_api::{GrantingRule, ObjectName, ResizeAccess};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Assumptions, Cluster, Head, Kind, Labels, Name, Object, PolicyRule, Role, Selector};
use crate::prose::listed;

/// The default ClusterRoles that grant it, each with its rule's verbs. Both name every group and resource.
const GRANTING_DEFAULTS: [(&str, &[&str]); 2] = [
    ("cluster-admin", &["*"]),
    ("system:controller:generic-garbage-collector", &["delete", "get", "list", "patch", "update", "watch"]),
];
/// Default ClusterRoles that lack it and are aggregated, each a part of the next.
const AGGREGATED_DEFAULTS: [&str; 3] = ["view", "edit", "admin"];

/// The roles of the input that users wrote, in the namespaces that are reported on.
pub(crate) fn authored_roles(cluster: &Cluster) -> impl Iterator<Item = &Object<Role>> {
    cluster.roles.iter().filter(|role| {
        // An aggregated role's rules are copies, to be mended in its parts.
        role.aggregates.is_empty()
            && role.head.meta.labels.get("kubernetes.io/bootstrapping").is_none()
            && cluster.reports_on(cluster.namespace_of(&role.head))
    })
}

/// One entry for each subject of each binding, and each rule that it needs.
pub(crate) fn resize_access(cluster: &Cluster, assumptions: &mut Assumptions) -> Vec<ResizeAccess> {
    let grants = grants(cluster);
    let name = |kind: &str, namespace: &str, name: &str| ObjectName {
        kind: kind.to_owned(),
        namespace: namespace.to_owned(),
        name: name.to_owned(),
    };
    let (mut access, mut absent) = (Vec::new(), Vec::new());
    for binding in cluster.bindings.iter().filter(|binding| cluster.reports_on(cluster.namespace_of(&binding.head))) {
        let scope = cluster.namespace_of(&binding.head);
        let role_namespace = match binding.role_kind.as_str() {
            "ClusterRole" => "",
            "Role" if !scope.is_empty() => scope,
            _ => continue,
        };
        let Some(rules) = grants.get(&(role_namespace, binding.role_name.as_str())) else {
            let role = binding.role_name.as_str();
            let is_default = role.starts_with("system:") || role == "extension-apiserver-authentication-reader";
            absent.extend((!is_default).then_some(role));
            continue;
        };
        let unrestricted = rules.iter().find(|rule| rule.resource_names.is_empty());
        let rules = unrestricted.map_or(rules.as_slice(), std::slice::from_ref);
        for subject in &binding.subjects {
            let home =
                if subject.kind == "ServiceAccount" { subject.namespace.as_deref().unwrap_or(scope) } else { "" };
            access.extend(rules.iter().map(|rule| ResizeAccess {
                subject: name(&subject.kind, home, &subject.name),
                namespace: (!scope.is_empty()).then(|| scope.to_owned()),
                binding: name(binding.head.kind.name(), scope, binding.name()),
                role: name(&binding.role_kind, role_namespace, &binding.role_name),
                rule: rule.clone(),
            }));
        }
    }
    absent.sort_unstable();
    absent.dedup();
    if !absent.is_empty() {
        assumptions
            .add(format!("Roles that are bound but not in the input do not grant pods/resize: {}.", listed(absent)));
    }
    access
}

/// By namespace, which is empty for a ClusterRole, and name.
type Grants<'a> = FxHashMap<(&'a str, &'a str), Vec<GrantingRule>>;

/// The granting rules of every role that is known.
fn grants(cluster: &Cluster) -> Grants<'_> {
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

//! Who the RBAC authorizer lets patch `pods/resize`.

mod grants;
mod rule;

pub(crate) use rule::NearMiss;

use policy_api::{ObjectName, ResizeAccess};

use crate::model::{Assumptions, Cluster, Object, Role};
use crate::prose::listed;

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
    let grants = grants::of(cluster);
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

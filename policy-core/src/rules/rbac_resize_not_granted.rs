use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::model::PolicyRule;
use crate::rbac::{self, NearMiss};

rule! {
    /// A role looks meant to allow resizes, and does not.
    ///
    /// A resize is the verb `patch` on `pods/resize` in the core API group, `""`. RBAC has no wildcard for
    /// subresources, so `pods/*` and `*/*` match nothing. The server accepts such a role and then refuses the resize.
    /// With `update` alone a client can still PUT the subresource, so that case is only a note.
    ///
    /// ```yaml
    /// apiVersion: rbac.authorization.k8s.io/v1
    /// kind: Role
    /// metadata: {name: resizer}
    /// rules:
    /// - {apiGroups: [""], resources: ["pods/*"], verbs: [get, patch]}
    /// ```
    ///
    /// Write `{apiGroups: [""], resources: [pods/resize], verbs: [get, patch]}`.
    "rbac-resize-not-granted", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let lacking =
        rbac::authored_roles(&applied.cluster).filter(|role| !role.rules.iter().any(PolicyRule::grants_resize));
    for role in lacking {
        for (rule, miss) in role.rules.iter().filter_map(|rule| Some((rule, rule.near_miss()?))) {
            let (field, why) = match miss {
                NearMiss::Resource(place, name) if name.ends_with('*') => (
                    format!("resources[{place}]"),
                    format!("RBAC has no wildcard for subresources, so {name} matches nothing."),
                ),
                NearMiss::Resource(place, name) => (
                    format!("resources[{place}]"),
                    format!("There is no resource {name}. Only pods are resized, through pods/resize."),
                ),
                NearMiss::ApiGroup => {
                    ("apiGroups".to_owned(), r#"Pods are in the core API group, which is written ""."#.to_owned())
                }
                NearMiss::Verbs => (
                    "verbs".to_owned(),
                    "pods/resize has only the verbs get, patch and update, and kubectl uses patch.".to_owned(),
                ),
                NearMiss::UpdateOnly => {
                    ("verbs".to_owned(), "update allows only a PUT, and kubectl sends a patch.".to_owned())
                }
            };
            let place = role.head.field(format!("rules[{}].{field}", rule.index));
            let draft = findings.add(place, format!("{} does not grant patch on pods/resize", role.head));
            draft
                .why(why)
                .fix(r#"To allow resizes, add {apiGroups: [""], resources: [pods/resize], verbs: [get, patch]}."#);
            if matches!(miss, NearMiss::UpdateOnly) {
                draft.severity(Severity::Info);
            }
        }
    }
}

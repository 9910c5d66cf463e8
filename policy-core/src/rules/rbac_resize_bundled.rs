use super::Findings;
use crate::admission::Applied;
use crate::prose::listed;
use crate::rbac;

rule! {
    /// A role that names `pods/resize` also gives write access to `pods`.
    ///
    /// `pods/resize` is a subresource so that it can be granted alone: it changes sizes and nothing else. Whoever can
    /// patch `pods` can swap an image, and so run their own code with the pod's secrets and service account.
    ///
    /// ```yaml
    /// apiVersion: rbac.authorization.k8s.io/v1
    /// kind: Role
    /// metadata: {name: resizer}
    /// rules:
    /// - {apiGroups: [""], resources: [pods, pods/resize], verbs: [get, patch]}
    /// ```
    ///
    /// Grant `patch` on `pods/resize`, and only `get`, `list` and `watch` on `pods`.
    "rbac-resize-bundled", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    for role in rbac::authored_roles(&applied.cluster) {
        if !role.rules.iter().any(|rule| rule.names_resize() && rule.grants_resize()) {
            continue;
        }
        let Some(rule) = role.rules.iter().find(|rule| rule.pod_writes().next().is_some()) else { continue };
        let verbs = listed(rule.pod_writes().map(|verb| if verb == "*" { "every verb" } else { verb }));
        findings
            .add(
                role.head.field(format!("rules[{}].resources", rule.index)),
                format!("{} bundles pods/resize with {verbs} on pods", role.head),
            )
            .why(
                "A resize needs no write access to pods. pods/resize changes only sizes, whereas writing to pods can \
                 run other code with their secrets, or stop them.",
            )
            .fix("Keep only get, list and watch on pods. If a subject needs more, grant that in a role of its own.");
    }
}

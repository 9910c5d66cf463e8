use super::Findings;
use crate::admission::Applied;
use crate::prose::listed;
use crate::rbac;

rule! {
    /// A role lets its subjects resize pods through a wildcard.
    ///
    /// The resources `*` and `*/resize` cover `pods/resize`, as `*` covers the verb `patch` and the core API group. A
    /// role written before Kubernetes had resizes gains them this way without anyone deciding so.
    ///
    /// ```yaml
    /// apiVersion: rbac.authorization.k8s.io/v1
    /// kind: Role
    /// metadata: {name: deployer}
    /// rules:
    /// - {apiGroups: [""], resources: ["*"], verbs: [get, patch]}
    /// ```
    ///
    /// If that is not meant, list what the role needs.
    "rbac-resize-wildcard", Info
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    for role in rbac::authored_roles(&applied.cluster) {
        let granting = role.rules.iter().filter(|rule| rule.grants_resize());
        let mut by_wildcard = granting.map(|rule| (rule, rule.wildcards())).filter(|(_, fields)| !fields.is_empty());
        let Some((rule, fields)) = by_wildcard.next() else { continue };
        findings
            .add(
                role.head.field(format!("rules[{}].{}", rule.index, fields[0])),
                format!("{} grants patch on pods/resize through a wildcard in {}", role.head, listed(&fields)),
            )
            .why("Whoever holds it can change the CPU and memory of running pods, with no rollout.")
            .fix("If that is not meant, list what the role needs in place of the wildcard.");
    }
}

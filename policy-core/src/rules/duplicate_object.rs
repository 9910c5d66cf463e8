use super::Findings;
use crate::admission::Applied;

rule! {
    /// Two objects have the same kind, namespace and name.
    ///
    /// Applying both leaves the last. Each is judged, and only that one is in force or charged to a quota.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web}
    /// spec:
    ///   containers:
    ///   - name: app
    ///     image: web:1
    /// ---
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web}
    /// spec:
    ///   containers:
    ///   - name: app
    ///     image: web:1
    /// ```
    ///
    /// Check one environment or overlay at a time.
    "duplicate-object", Info
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let cluster = &applied.cluster;
    for (head, winner) in cluster.overridden.iter().filter(|(head, _)| cluster.reports_on(cluster.namespace_of(head))) {
        findings
            .add(
                head.field("metadata.name"),
                format!("{head} also stands at {}:{}", winner.origin.piece.file, winner.origin.line),
            )
            .why("Only that one is in force, or charged to a quota.")
            .fix("Remove one, or check each environment by itself.");
    }
}

use super::Findings;
use crate::admission::Applied;
use crate::prose::capitalised;

rule! {
    /// The ComputeClasses and CapacityQuotas are not judged beyond their CRDs, because the nodes cannot be worked out.
    ///
    /// A Scenario's `capacity` has a machine type, a node group or an autoscaler flag that cannot be used, or the
    /// classes have more node groups than podfit's limit.
    ///
    /// ```yaml
    /// apiVersion: podfit/v1
    /// kind: Scenario
    /// spec:
    ///   capacity:
    ///     machineTypes: [{name: n9-standard-8, cpu: 8}]
    /// ---
    /// apiVersion: cloud.google.com/v1
    /// kind: ComputeClass
    /// metadata: {name: newest}
    /// spec:
    ///   nodePoolAutoCreation: {enabled: true}
    ///   priorities: [{machineFamily: n9}]
    /// ```
    ///
    /// Mend what the finding names.
    "capacity-not-judged", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let Some(why) = findings.unsurveyed() else { return };
    let cluster = &applied.cluster;
    let scenarios = cluster.sources.iter().flat_map(|source| &source.scenarios);
    let mut stating = scenarios.filter(|it| {
        let stated = &it.capacity;
        !stated.machine_types.is_empty() || !stated.node_groups.is_empty() || stated.autoscaler_flags.is_some()
    });
    let objects = || cluster.heads().find(|head| head.kind.is_capacity_object()).map(|head| head.field("spec"));
    let Some(place) = stating.next_back().map(|it| it.head.field("spec.capacity")).or_else(objects) else { return };
    findings
        .add(place, capitalised(why))
        .why("Without the nodes, nothing is said of what the ComputeClasses and CapacityQuotas will do.")
        .fix("Mend the Scenario's capacity, or check fewer classes at once.");
}

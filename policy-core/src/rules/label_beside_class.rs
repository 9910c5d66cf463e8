use super::Findings;
use crate::admission::Applied;
use crate::capacity::Route;

rule! {
    /// A pod selects a ComputeClass and also a label that a class has a field for.
    ///
    /// By its documentation, GKE refuses such a pod. The labels are the machine family, the instance type, Spot, the
    /// accelerator, a reservation and the boot disk.
    ///
    /// ```yaml
    /// apiVersion: cloud.google.com/v1
    /// kind: ComputeClass
    /// metadata: {name: prefer-n4}
    /// spec:
    ///   nodePoolAutoCreation: {enabled: true}
    ///   priorities: [{machineFamily: n4}]
    /// ---
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web}
    /// spec:
    ///   nodeSelector:
    ///     cloud.google.com/compute-class: prefer-n4
    ///     cloud.google.com/machine-family: n4
    ///   containers: [{name: app, image: "web:1"}]
    /// ```
    ///
    /// Drop the label from the pod, and say it in the class's priorities.
    "label-beside-class", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let Some(survey) = findings.survey() else { return };
    for (kin, row) in survey.world().kins.iter().zip(&applied.cluster.rows) {
        let is_judged = matches!(kin.route, Route::Ladder(_)) && row.existing == 0;
        let Some(key) = kin.label_beside_class().filter(|_| is_judged && applied.cluster.reports_on(&row.namespace))
        else {
            continue;
        };
        let holder = &row.template.as_ref().unwrap_or(&row.workload).head;
        findings
            .add(
                holder.field(holder.kind.template_path("spec.nodeSelector")),
                format!("{} selects both a ComputeClass and {key}", row.head()),
            )
            .why("A class has its own field for that label, and GKE refuses a pod that selects both.")
            .fix("Drop the label from the pod, and say it in the class's priorities.");
    }
}

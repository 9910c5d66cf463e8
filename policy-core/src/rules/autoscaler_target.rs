use std::cell::LazyCell;

use policy_api::Severity;
use rustc_hash::FxHashMap;

use super::Findings;
use crate::admission::Applied;
use crate::autoscale::hpa;
use crate::model::{Cluster, CrossVersionRef, Head, Kind, Row};
use crate::prose::closest;

rule! {
    /// An autoscaler's target is a near miss, or is something that it cannot act on.
    ///
    /// Nothing checks a target when the autoscaler is stored. A target that is simply not in the input is taken to be
    /// elsewhere; one that is nearly a workload of the input is reported. An HPA cannot scale a DaemonSet or a Job, and
    /// a VPA must name its pods' topmost owner, with the kind spelt exactly.
    ///
    /// ```yaml
    /// apiVersion: apps/v1
    /// kind: Deployment
    /// metadata: {name: web}
    /// spec:
    ///   selector: {matchLabels: {app: web}}
    ///   template:
    ///     metadata: {labels: {app: web}}
    ///     spec:
    ///       containers:
    ///       - name: app
    ///         image: web:1
    ///         resources: {requests: {cpu: 500m, memory: 1Gi}}
    /// ---
    /// apiVersion: autoscaling/v2
    /// kind: HorizontalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: wep}
    ///   maxReplicas: 10
    /// ```
    ///
    /// Name the workload exactly, in its own namespace.
    "autoscaler-target", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    add_miscased_kinds(&applied.cluster, findings);
    let autoscaled = findings.autoscaled();
    for scaler in &autoscaled.horizontals {
        add_wrong_group(scaler.head, &scaler.spec.target, findings);
    }
    let cluster = &applied.cluster;
    let horizontals = autoscaled
        .horizontals
        .iter()
        .map(|it| (it.head, it.spec.target.workload_kind(), &it.spec.target.name, "spec.scaleTargetRef"));
    let vpas = cluster
        .vertical
        .vpas
        .iter()
        .filter(|vpa| cluster.reports_on(cluster.namespace_of(&vpa.head)))
        .filter_map(|vpa| {
            let (kind, name) = vpa.target.as_ref()?;
            Some((&*vpa.head, Kind::from_kubectl_name(kind).filter(|kind| kind.is_workload()), name, "spec.targetRef"))
        });
    let index = LazyCell::new(|| Workloads::new(cluster));
    for (head, kind, name, path) in horizontals.chain(vpas) {
        let Some(kind) = kind.filter(|_| !name.is_empty()) else { continue };
        let (namespace, is_vpa) = (cluster.namespace_of(head), head.kind == Kind::VerticalPodAutoscaler);
        let named = index.by_name.get(name.as_str()).map_or(&[][..], Vec::as_slice);
        let exact = index.by_identity.get(&(kind, namespace, name.as_str()));

        if !is_vpa && !kind.is_scalable() {
            findings
                .add(head.field(format!("{path}.kind")), format!("{head} cannot scale a {kind}"))
                .severity(Severity::Error)
                .why("That kind has no scale subresource, so every sync ends in FailedGetScale.")
                .fix("Target a Deployment, a StatefulSet or a Rollout.");
        } else if let Some((owner_kind, owner)) = exact.and_then(|target| target.meta.owner.as_ref()).filter(|_| is_vpa)
        {
            findings
                .add(
                    head.field(format!("{path}.name")),
                    format!("{head} names {kind} {name}, which is not its pods' topmost owner"),
                )
                .why("Its status says ConfigUnsupported, and it recommends nothing.")
                .fix(format!("Target {owner_kind} {owner}."));
        } else if exact.is_none() {
            let is_free = |row: &&Row| {
                if is_vpa {
                    cluster.vpas_of(row).is_empty()
                } else {
                    cluster.hpas_of(row).is_empty() && cluster.scaled_objects_of(row).is_empty()
                }
            };
            let neighbours =
                index.by_namespace.get(namespace).into_iter().flatten().copied().take(COMPARED).filter(is_free);
            let misspelt =
                closest(name, neighbours.filter(|row| row.head().kind == kind).map(|row| row.workload.name().as_str()));
            let misplaced = named
                .iter()
                .copied()
                .take(COMPARED)
                .filter(is_free)
                .find(|row| row.namespace == namespace || row.head().kind == kind);
            let (field, meant) = match (misplaced, misspelt) {
                (Some(row), _) if row.namespace == namespace => ("kind", row.head().to_string()),
                (_, Some(other)) => ("name", format!("{kind} {other}")),
                (Some(row), _) if named.len() == 1 => ("name", format!("the one in namespace {}", row.namespace)),
                _ => continue,
            };
            findings
                .add(
                    head.field(format!("{path}.{field}")),
                    format!("The target of {head}, {kind} {name}, is not in namespace {namespace} of the input"),
                )
                .why("An autoscaler whose target does not exist is accepted, and does nothing.")
                .fix(format!("Did you mean {meant}?"));
        }
    }
}

/// Such as `extensions/v1beta1`. An `apiVersion` with no group at all is for validation to report.
fn add_wrong_group(head: &Head, target: &CrossVersionRef, findings: &mut Findings<'_>) {
    let kind = target.workload_kind().filter(|kind| kind.is_scalable() && target.api_version.contains('/'));
    let Some((kind, why)) = kind.zip(hpa::why_no_scale(target)) else { return };
    let path = "spec.scaleTargetRef.apiVersion";
    findings
        .add(head.field(path), format!("{head} cannot read the scale of {target}"))
        .severity(Severity::Error)
        .why(format!("{why} So every sync ends in FailedGetScale."))
        .fix(format!("Set apiVersion: {}.", kind.api_version()))
        .set(path, kind.api_version());
}

/// An HPA finds `kind: deployment`. A VPA compares it with the kind of its pods' owner, letter for letter.
fn add_miscased_kinds(cluster: &Cluster, findings: &mut Findings<'_>) {
    for vpa in cluster.vertical.vpas.iter().filter(|vpa| cluster.reports_on(cluster.namespace_of(&vpa.head))) {
        let Some((typed, _)) = &vpa.target else { continue };
        let meant = Kind::from_kubectl_name(typed).filter(|kind| kind.is_workload() && kind.name() != typed);
        let Some(meant) = meant else { continue };
        findings
            .add(
                vpa.head.field("spec.targetRef.kind"),
                format!("{} sizes no pod, because no owner's kind is {typed}", vpa.head),
            )
            .why("A VPA is matched to a pod by the exact kind and name of the pod's topmost owner.")
            .fix(format!("Did you mean {meant}?"))
            .set("spec.targetRef.kind", meant.name());
    }
}

/// Of a namespace's workloads, so that thousands of missing targets stay quick.
const COMPARED: usize = 200;

#[derive(Default)]
struct Workloads<'a> {
    by_identity: FxHashMap<(Kind, &'a str, &'a str), &'a Head>,
    by_name: FxHashMap<&'a str, Vec<&'a Row>>,
    by_namespace: FxHashMap<&'a str, Vec<&'a Row>>,
}

impl<'a> Workloads<'a> {
    fn new(cluster: &'a Cluster) -> Self {
        let mut index = Self::default();
        for head in cluster.heads().filter(|head| head.kind.is_workload() && head.kind != Kind::Pod) {
            index.by_identity.insert((head.kind, cluster.namespace_of(head), &head.meta.name), head);
        }
        for row in cluster.rows.iter().filter(|row| row.head().kind != Kind::Pod) {
            index.by_name.entry(row.workload.name()).or_default().push(row);
            index.by_namespace.entry(&row.namespace).or_default().push(row);
        }
        index
    }
}

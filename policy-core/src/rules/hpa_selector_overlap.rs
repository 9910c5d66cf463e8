use std::cell::LazyCell;
use std::ptr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Findings;
use super::autoscaled::{Autoscaled, utilization};
use crate::admission::Applied;
use crate::autoscale::hpa;
use crate::model::{Pod, Row, Selector};

rule! {
    /// The selector of an HPA's target also catches another workload's pods.
    ///
    /// The HPA averages over every pod that the selector matches, whoever owns it. The other pods skew the figure, or
    /// make it `<unknown>` if they lack the request. If they have an HPA too, both stop.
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
    /// apiVersion: apps/v1
    /// kind: Deployment
    /// metadata: {name: migrate}
    /// spec:
    ///   selector: {matchLabels: {app: web}}
    ///   template:
    ///     metadata: {labels: {app: web}}
    ///     spec:
    ///       containers:
    ///       - name: app
    ///         image: web:1
    /// ---
    /// apiVersion: autoscaling/v2
    /// kind: HorizontalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   maxReplicas: 10
    /// ```
    ///
    /// Give the target a label that only its own pods have, and select on it. A Deployment must be made anew for that.
    "hpa-selector-overlap", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    let (cluster, index) = (&applied.cluster, LazyCell::new(|| ByLabel::new(applied, &autoscaled)));
    for (horizontal, target) in autoscaled.scaling() {
        let Some((selector, template)) = hpa::open_selector(target.row).zip(target.row.template.as_ref()) else {
            continue;
        };
        let is_caught = |other: &&Member<'_>| {
            let workload = &other.row.workload;
            !workload.is(&target.row.workload) && !workload.is(template) && selector.matches(&other.pod.labels)
        };
        let lists = index.candidates(&target.row.namespace, selector).into_iter();
        let caught = lists.filter_map(|list| list.iter().find(is_caught)).max_by_key(|other| other.is_scaled);
        // Whatever its metrics, an HPA stops if it shares pods with another.
        let reads_pods = horizontal.spec.metrics.iter().any(|metric| metric.kind.is_per_pod());
        let Some(&Member { row: other, pod, is_scaled }) = caught.filter(|other| other.is_scaled || reads_pods) else {
            continue;
        };

        let fails = horizontal.spec.metrics.iter().any(|metric| {
            utilization(metric).is_some() && hpa::pod_request(&pod.spec, metric, cluster.release).is_err()
        });
        let effect = match () {
            () if is_scaled => "That has an HPA too, so both stop with AmbiguousSelector.",
            () if fails => "They lack the request that it divides by, so while one exists the metric is <unknown>.",
            () => "Their usage is averaged in with the target's own.",
        };
        findings
            .add(
                target.row.head().field("spec.selector"),
                format!("{} also counts the pods of {}", horizontal.head, other.head()),
            )
            .why(format!("The selector of {} matches them. {effect}", target.row.head()))
            .fix("Select on a label that only the target's pods have.");
    }
}

/// A workload that has pods.
#[derive(Clone, Copy)]
struct Member<'a> {
    row: &'a Row,
    pod: &'a Pod,
    is_scaled: bool,
}

/// By namespace, key and value. Those with an autoscaler come first.
struct ByLabel<'a>(FxHashMap<[&'a str; 3], Vec<Member<'a>>>);

impl<'a> ByLabel<'a> {
    fn new(applied: &'a Applied, autoscaled: &Autoscaled<'_>) -> Self {
        let targets: FxHashSet<_> = autoscaled.scaling().map(|(_, target)| ptr::from_ref(target.row.head())).collect();
        let rows = applied.rows().filter(|(row, fate)| !row.is_overridden && fate.replicas > 0);
        let members = rows.filter_map(|(row, fate)| {
            let pod = fate.pod.as_ref().filter(|pod| !pod.is_finished())?;
            Some(Member { row, pod, is_scaled: targets.contains(&ptr::from_ref(row.head())) })
        });
        let (scaled, others): (Vec<_>, Vec<_>) = members.partition(|member| member.is_scaled);
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for member in scaled.into_iter().chain(others) {
            for (key, value) in member.pod.labels.iter() {
                index.entry([member.row.namespace.as_str(), key, value]).or_default().push(member);
            }
        }
        Self(index)
    }

    fn candidates<'s>(&'s self, namespace: &'s str, selector: &'s Selector) -> Vec<&'s [Member<'s>]> {
        let index: &FxHashMap<[&str; 3], Vec<Member<'s>>> = &self.0;
        let with = |key: &'s str, value: &'s str| index.get(&[namespace, key, value]).map_or(&[][..], Vec::as_slice);
        selector.candidates(with).unwrap_or_default()
    }
}

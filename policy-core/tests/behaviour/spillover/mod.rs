//! `podfit spillover`: the ladder, its caps, and the scheduler's filters.

mod bad_input;
mod ladder;
mod other_autoscalers;
mod properties;
mod scheduling;
mod what_ifs;

use policy_api::{SpilloverReport, SpilloverRequest, Unanswerable};

use crate::capacity_objects::{N4, class, quota};
use crate::support::{Podfit, object};

const COMMITMENT: &str = include_str!("../../../../examples/commitment.yaml");
const IN_CLASS: &str = "nodeSelector: {cloud.google.com/compute-class: main}";

fn ask(text: &str, request: SpilloverRequest) -> Result<SpilloverReport, Unanswerable> {
    Podfit::with(text).ask(request)
}

fn spill(text: &str) -> SpilloverReport {
    ask(text, SpilloverRequest::default()).unwrap()
}

/// The class `main`, with auto-creation.
fn ladder(priorities: &str) -> String {
    class("main", &format!("priorities: [{priorities}], nodePoolAutoCreation: {{enabled: true}}"))
}

/// `steering` holds more fields of the pod's spec.
fn deployment(name: &str, replicas: u32, requests: &str, steering: &str) -> String {
    let container = format!("{{name: app, image: app, resources: {{{requests}}}}}");
    let template =
        format!("{{metadata: {{labels: {{app: {name}}}}}, spec: {{containers: [{container}], {steering}}}}}");
    let spec =
        format!("spec: {{replicas: {replicas}, selector: {{matchLabels: {{app: {name}}}}}, template: {template}}}");
    object("Deployment", name, &spec)
}

/// Pods of the class `main`.
fn web(replicas: u32, cpu: &str) -> String {
    deployment("web", replicas, &format!("requests: {{cpu: {cpu}}}"), IN_CLASS)
}

fn capacity(fields: &str) -> String {
    format!("---\n{{apiVersion: podfit/v1, kind: Scenario, spec: {{capacity: {{{fields}}}}}}}\n")
}

fn node(name: &str, labels: &str, cpu: u32) -> String {
    let sizes = format!("{{cpu: {cpu}, memory: {}Gi, pods: 110}}", 4 * cpu);
    object(
        "Node",
        &format!("{name}, labels: {{{labels}}}"),
        &format!("status: {{capacity: {sizes}, allocatable: {sizes}}}"),
    )
}

/// The new nodes and their pods, by rung of the first ladder.
fn rungs(report: &SpilloverReport) -> Vec<(u32, u32)> {
    report.classes[0].all_rungs().map(|rung| (rung.new_nodes, rung.pods)).collect()
}

/// Such as `4 n4-highcpu-2`.
fn machines(report: &SpilloverReport) -> Vec<String> {
    let all = report.classes[0].all_rungs().flat_map(|rung| &rung.machines);
    all.map(|it| format!("{} {}", it.nodes, it.machine_type)).collect()
}

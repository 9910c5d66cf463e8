//! The resource managers. Rows M17 to M22 merge bare hints, and stand beside that code.

mod bad_input;
mod cases;
mod findings;
mod nodes;
mod properties;

use policy_api::{NodeOverrides, NumaReport, NumaRequest, Target, Unanswerable};

use crate::support::{Podfit, gated, object};

const GATE: &str = "PodLevelResourceManagers";
const STATIC: &str = "cpuManagerPolicy: static, reservedSystemCPUs: '0', memoryManagerPolicy: Static, \
                      reservedMemory: [{numaNode: 0, limits: {memory: 100Mi}}]";
/// 12 CPUs: even ids on NUMA node 0, odd on 1, and n with n + 6 on a core.
const NODE_D: &str =
    "numaNodes: 2, coresPerNumaNode: 3, threadsPerCore: 2, numbering: interleaved, memoryPerNumaNode: 16Gi";

/// Requests equal to limits. `2` is two CPUs and 256Mi, and `2/1Gi` has its own memory.
fn guaranteed(size: &str, memory: &str) -> String {
    let (cpu, memory) = size.split_once('/').unwrap_or((size, memory));
    format!("resources: {{requests: {{cpu: {cpu}, memory: {memory}}}, limits: {{cpu: {cpu}, memory: {memory}}}}}")
}

/// A pod's spec, with containers `c0`, `c1`… from a list such as `init 1, sidecar s, 2`. `s` has no resources.
fn spec(budget: &str, containers: &str) -> String {
    let (mut inits, mut apps) = (Vec::new(), Vec::new());
    for (index, container) in containers.split(", ").enumerate() {
        let (role, size) = container.split_once(' ').unwrap_or(("app", container));
        let restart = if role == "sidecar" { "restartPolicy: Always, " } else { "" };
        let resources = if size == "s" { String::new() } else { guaranteed(size, "256Mi") };
        let list = if role == "app" { &mut apps } else { &mut inits };
        list.push(format!("{{name: c{index}, image: app, {restart}{resources}}}"));
    }
    let budget = if budget.is_empty() { String::new() } else { guaranteed(budget, "4Gi") };
    format!("initContainers: [{}], containers: [{}], {budget}", inits.join(", "), apps.join(", "))
}

fn pod(budget: &str, containers: &str) -> String {
    object("Pod", "web", &format!("spec: {{{}}}", spec(budget, containers)))
}

/// A running pod on node `a`.
fn running(name: &str, budget: &str, containers: &str) -> String {
    object("Pod", name, &format!("spec: {{nodeName: a, {}}}, status: {{phase: Running}}", spec(budget, containers)))
}

fn kubelet(fields: &str) -> String {
    format!("---\n{{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, {fields}}}\n")
}

fn managers(policy: &str, scope: &str) -> String {
    kubelet(&format!("{STATIC}, topologyManagerPolicy: {policy}, topologyManagerScope: {scope}"))
}

fn scenario(nodes: &str) -> String {
    object("Scenario", "nodes", &format!("spec: {{nodes: [{nodes}]}}"))
}

fn topology(fields: &str) -> String {
    scenario(&format!("{{topology: {{{fields}}}}}"))
}

fn request() -> NumaRequest {
    NumaRequest { options: gated("1.37", [(GATE, true)]), target: Target::parse("web"), ..NumaRequest::default() }
}

fn ask(text: &str, overrides: NodeOverrides) -> Result<NumaReport, Unanswerable> {
    Podfit::with(text).ask(NumaRequest { overrides, ..request() })
}

/// With the gate on.
#[track_caller]
fn numa(text: impl AsRef<str>) -> NumaReport {
    ask(text.as_ref(), NodeOverrides::default()).unwrap()
}

#[track_caller]
fn on_d(policy: &str, scope: &str, pods: &str) -> NumaReport {
    numa(topology(NODE_D) + &managers(policy, scope) + pods)
}

/// Each container's CPUs, as in `exclusive: 2,8`.
#[track_caller]
fn cpus(report: &NumaReport) -> Vec<String> {
    assert!(report.admitted, "{}", report.summary);
    report.containers.iter().map(|container| container.cpu.describe()).collect()
}

#[track_caller]
fn memory(report: &NumaReport) -> Vec<String> {
    assert!(report.admitted, "{}", report.summary);
    report.containers.iter().map(|container| container.memory.describe()).collect()
}

#[track_caller]
fn assert_rejected(report: &NumaReport, reason: &str, message: &str) {
    assert_eq!((report.admitted, report.reason.as_deref()), (false, Some(reason)), "{}", report.summary);
    assert!(report.messages[0].contains(message), "{:?}", report.messages);
}

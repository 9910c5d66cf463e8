//! Layouts, neighbours, and what is assumed of a node.

use policy_api::CpuOwner;

use super::*;

/// Each NUMA node's cores, as in `0+4 1+5`.
fn cores(report: &NumaReport) -> Vec<String> {
    let core = |core: &policy_api::Core| core.cpus.iter().map(|cpu| cpu.id.to_string()).collect::<Vec<_>>().join("+");
    report.numa_nodes.iter().map(|node| node.cores.iter().map(core).collect::<Vec<_>>().join(" ")).collect()
}

fn assumes(report: &NumaReport, text: &str) -> bool {
    report.header.assumptions.iter().any(|assumption| assumption.contains(text))
}

#[test]
fn a_pod_alone_gets_an_answer_with_its_assumptions() {
    let report = numa(pod("4", "2, s"));
    assert_eq!(cpus(&report), ["exclusive: 1,17", "pod shared: 2,18"]);
    assert!(assumes(&report, "2 NUMA nodes") && assumes(&report, "topologyManagerScope pod"));
}

#[test]
fn policies_that_nothing_states_are_singled_out_among_the_assumptions() {
    let report = numa(pod("4", "2, s"));
    let assumed = report.assumed_policies.as_ref().unwrap();
    assert!(assumed.contains("cpuManagerPolicy static") && report.header.assumptions.contains(assumed), "{assumed}");
    assert_eq!(on_d("none", "pod", &pod("4", "2, s")).assumed_policies, None);
}

#[test]
fn a_stated_configuration_has_the_kubelets_defaults_unless_flags_override_it() {
    let text = kubelet("maxPods: 50") + &pod("", "2");
    assert_eq!(cpus(&numa(&text)), ["node shared: 0-31"]);
    let flags = NodeOverrides { cpu_policy: Some("static".into()), threads_per_core: Some(1), ..Default::default() };
    assert_eq!(cpus(&ask(&text, flags).unwrap()), ["exclusive: 1-2"]);
}

#[test]
fn each_numbering_and_the_explicit_form_lay_cpus_out() {
    let laid_out = |fields: &str| cores(&numa(topology(fields) + &pod("", "s")));
    assert_eq!(laid_out("coresPerNumaNode: 2"), ["0+4 1+5", "2+6 3+7"]);
    assert_eq!(laid_out("coresPerNumaNode: 2, numbering: adjacent"), ["0+1 2+3", "4+5 6+7"]);
    assert_eq!(laid_out(NODE_D), ["0+6 2+8 4+10", "1+7 3+9 5+11"]);
    let cells = "cells: [{cpus: '0,2,4,6,8,10'}, {cpus: '1,3,5,7,9,11'}]";
    assert_eq!(laid_out(&format!("{cells}, siblings: ['0,6', '1,7', '2,8', '3,9', '4,10', '5,11']")), laid_out(NODE_D));
}

#[test]
fn a_layout_and_reservations_are_derived_from_the_node() {
    let node =
        object("Node", "a", "status: {capacity: {cpu: 4, memory: 16Gi}, allocatable: {cpu: 2500m, memory: 15Gi}}");
    let report = numa(node + &pod("", "2/1Gi"));
    assert_eq!((cores(&report), cpus(&report)), (vec!["0+2 1+3".into()], vec!["exclusive: 1,3".into()]));
    assert_eq!(report.numa_nodes[0].free_memory.as_deref(), Some("14Gi"));
}

#[test]
fn a_reserved_amount_takes_the_lowest_cores_and_strictly_leaves_the_shared_pool() {
    let config = "cpuManagerPolicy: static, kubeReserved: {cpu: 1}, systemReserved: {cpu: 200m}, \
                  cpuManagerPolicyOptions: {strict-cpu-reservation: 'true'}";
    let report = numa(kubelet(config) + &topology("numaNodes: 1, coresPerNumaNode: 4") + &pod("", "s"));
    assert_eq!(cpus(&report), ["node shared: 1-3,5-7"]);
}

#[test]
fn stored_pods_and_taken_cpus_come_first() {
    let web = running("web", "", "4");
    let report = on_d("single-numa-node", "pod", &(web.clone() + &running("db", "", "2")));
    assert_eq!(cpus(&report), ["exclusive: 1,3,7,9"]);
    assert_eq!(report.numa_nodes[0].cores[1].cpus[0].owner, CpuOwner::OtherPod("default/db".into()));
    for absent in
        [running("db", "", "2").replace("Running", "Failed"), running("db", "", "2").replace("Name: a", "Name: b")]
    {
        assert_eq!(cpus(&on_d("single-numa-node", "pod", &(absent + &web))), ["exclusive: 2,4,8,10"]);
    }
    let fragmented = numa(topology(&format!("{NODE_D}, takenCpus: 1-5")) + &pod("", "4"));
    assert_rejected(&fragmented, "TopologyAffinityError", "Topology locality");
}

#[test]
fn a_numa_node_with_a_block_of_its_own_cannot_join_a_group() {
    let report = on_d("best-effort", "pod", &(running("db", "", "1") + &pod("", "1/20Gi") + &scenario("{name: a}")));
    assert_rejected(&report, "UnexpectedAdmissionError", "[memorymanager]");
    assert!(on_d("best-effort", "pod", &pod("", "1/20Gi")).admitted);
}

#[test]
fn aligning_by_socket_prefers_the_numa_nodes_of_one_socket() {
    let with = |options: &str| {
        let config = format!(
            "cpuManagerPolicy: static, reservedSystemCPUs: '0', topologyManagerPolicy: restricted, \
             featureGates: {{CPUManagerPolicyAlphaOptions: true}}, cpuManagerPolicyOptions: {{{options}}}"
        );
        let layout = "sockets: 2, numaNodes: 4, coresPerNumaNode: 4, threadsPerCore: 1, takenCpus: '4,8,12'";
        numa(kubelet(&config) + &topology(layout) + &pod("", "4"))
    };
    assert!(!with("").admitted);
    assert_eq!(cpus(&with("align-by-socket: 'true'")), ["exclusive: 1-3,5"]);
    assert!(with("distribute-cpus-across-numa: 'true'").warnings[0].contains("does not model distribute"));
}

#[test]
fn a_kubelet_without_pod_level_resources_rejects_the_pod() {
    let windows = numa(scenario("{os: windows}") + &pod("4", "s"));
    assert_rejected(&windows, "PodLevelResourcesNotSupported", "not supported on Windows");
    let off = numa(kubelet("featureGates: {PodLevelResources: false}") + &pod("4", "s"));
    assert_rejected(&off, "PodLevelResourcesNotSupported", "feature gate is disabled");
}

#[test]
fn a_pod_that_the_api_server_refuses_reaches_no_node() {
    let report = numa(pod("2", "3"));
    assert!(!report.admitted && report.reason.is_none() && report.summary.contains("API server"), "{report:?}");
}

#[test]
fn the_question_sets_the_gate_over_the_kubelets_file() {
    let config = kubelet(&format!("{STATIC}, featureGates: {{{GATE}: false}}"));
    assert_eq!(cpus(&numa(config + &pod("4", "2"))), ["exclusive: 1,17"]);
}

#[test]
fn a_fix_names_only_settings_that_admit_the_pod() {
    let fix = |containers| on_d("single-numa-node", "pod", &pod("", containers)).causes.remove(0).fix;
    assert!(fix("4, 4").ends_with("with the container scope, or with the topology policy best-effort."));
    assert!(fix("8").ends_with("as it is with the topology policy best-effort."));
    assert!(!fix("12").contains("admitted"));
}

#[test]
fn a_pod_with_an_unfinished_resize_holds_what_it_was_allocated() {
    let stuck = |name| {
        let status = format!(
            "phase: Running, conditions: [{{type: PodResizePending, status: 'True', reason: Infeasible}}], \
             containerStatuses: [{{name: c0, allocatedResources: {{cpu: 1, memory: 256Mi}}, {}}}]",
            guaranteed("1", "256Mi")
        );
        running(name, "", "4").replace("phase: Running", &status)
    };
    let report = numa(stuck("web"));
    assert_eq!(report.containers[0].cpu.count, 1);
    assert!(assumes(&report, "unfinished resize"));
    let beside = |other: String| numa(other + &running("web", "", "2")).node_shared_cpus;
    assert_eq!(beside(stuck("other")), beside(running("other", "", "1")));
}

#[test]
fn a_kubelet_too_old_for_the_gate_is_told_what_pinning_needs() {
    let node = object("Node", "a", "status: {nodeInfo: {kubeletVersion: v1.34.2}}");
    let summary = numa(node + &running("web", "4", "2")).summary;
    assert!(summary.contains("spec.resources, and pinning it needs a later Kubernetes"), "{summary}");
}

#[test]
fn a_workload_that_runs_no_pods_is_answered_for_its_template() {
    let idle = crate::support::controller("Deployment", "web", "replicas: 0", &guaranteed("2", "1Gi"));
    assert_eq!(cpus(&on_d("single-numa-node", "pod", &idle)), ["exclusive: 2,8"]);
}

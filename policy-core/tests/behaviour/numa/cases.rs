//! Pools, slices and quota on an empty node. M1 to M25 are the cases of KEP-5526 and of the kubelet's own tests.

use super::*;

fn pooled(budget: &str, containers: &str) -> NumaReport {
    on_d("single-numa-node", "pod", &pod(budget, containers))
}

fn by_container(budget: &str, containers: &str) -> NumaReport {
    on_d("single-numa-node", "container", &pod(budget, containers))
}

#[test]
fn m1_containers_without_resources_share_the_whole_pool() {
    let report = pooled("4", "s, s, s");
    assert_eq!(cpus(&report), ["pod shared: 2,4,8,10"; 3]);
    assert_eq!(memory(&report), ["pod shared: 4Gi on NUMA 0"; 3]);
}

#[test]
fn m2_a_slice_leaves_the_rest_to_the_others() {
    let report = pooled("4", "2/1Gi, s, s");
    assert_eq!(cpus(&report), ["exclusive: 2,8", "pod shared: 4,10", "pod shared: 4,10"]);
    assert_eq!(memory(&report)[..2], ["exclusive: 1Gi on NUMA 0", "pod shared: 3Gi on NUMA 0"]);
    assert_eq!(report.shared_pool.unwrap().containers, ["c1", "c2"]);
}

#[test]
fn m3_slices_that_use_up_the_budget_are_rejected_if_a_container_shares() {
    let report = pooled("5", "3, 2, s");
    assert_rejected(&report, "TopologyAffinityError", "failed admission under pod-scope topology manager");
    assert!(report.summary.contains("nothing for container c2"), "{}", report.summary);
    assert!(pooled("5", "3/2Gi, 2/2Gi, s").causes[0].fix.starts_with("Leave a whole CPU and some memory"));
}

#[test]
fn m4_slices_may_use_up_the_budget_if_nobody_shares() {
    let report = pooled("5", "3, 1, 1");
    assert_eq!(cpus(&report), ["exclusive: 2,6,8", "exclusive: 4", "exclusive: 10"]);
    assert_eq!(report.shared_pool.unwrap().cpu_count, 0);
}

#[test]
fn m5_what_nobody_needs_stays_reserved_and_idle() {
    let report = pooled("4", "1, 1");
    assert_eq!(cpus(&report), ["exclusive: 2", "exclusive: 8"]);
    assert_eq!(report.node_shared_cpus, "0-1,3,5-7,9,11");
    assert!(report.warnings[0].contains("2 CPUs idle (4,10)"), "{:?}", report.warnings);
}

#[test]
fn m6_in_container_scope_the_others_run_in_the_nodes_pool() {
    let report = by_container("4", "2, s, s");
    assert_eq!(cpus(&report), ["exclusive: 2,8", "node shared: 0-1,3-7,9-11", "node shared: 0-1,3-7,9-11"]);
    assert_eq!((report.pod_pool, report.shared_pool), (None, None));
}

#[test]
fn m7_in_container_scope_a_budget_alone_pins_nothing() {
    let report = by_container("4", "s, s, s");
    assert_eq!(cpus(&report), ["node shared: 0-11"; 3]);
    assert_eq!(memory(&report), ["node shared"; 3]);
    assert!(report.alignment.is_empty());
}

#[test]
fn m8_a_sidecar_needs_the_shared_pool_too() {
    assert_rejected(&pooled("4", "sidecar s, 3, 1"), "TopologyAffinityError", "pod with pod-level resources");
}

#[test]
fn m9_the_pool_is_a_whole_core_and_the_slice_its_first_thread() {
    let report = pooled("2", "1");
    assert_eq!(cpus(&report), ["exclusive: 2"]);
    assert_eq!(report.pod_pool.unwrap().cpus, "2,8");
}

#[test]
fn m10_a_single_cpu_is_the_sibling_of_the_reserved_one() {
    assert_eq!(cpus(&pooled("1", "s")), ["pod shared: 6"]);
}

#[test]
fn m11_slices_fill_the_fullest_core_first() {
    assert_eq!(cpus(&pooled("3", "1, 1, s")), ["exclusive: 6", "exclusive: 2", "pod shared: 8"]);
}

#[test]
fn m12_the_slices_of_init_containers_are_reused() {
    let expected = ["exclusive: 2", "exclusive: 2", "exclusive: 2", "exclusive: 8"];
    assert_eq!(cpus(&pooled("2", "init 1, init 1, 1, 1")), expected);
}

#[test]
fn m13_a_shared_init_container_has_all_but_the_earlier_sidecars_slices() {
    let expected = ["pod shared: 2,6,8", "exclusive: 6", "pod shared: 2,8", "exclusive: 2", "pod shared: 8"];
    assert_eq!(cpus(&pooled("3", "init s, sidecar 1, init s, 1, s")), expected);
}

#[test]
fn m14_under_best_effort_an_empty_pool_has_its_own_error() {
    let rejected = |budget, containers, message| {
        assert_rejected(&on_d("best-effort", "pod", &pod(budget, containers)), "EmptyPodSharedPoolError", message);
    };
    rejected("2", "1, 1, s", "sum of exclusive container cpu requests equals pod budget, leaving no cpus for shared");
    rejected("2", "1/4Gi, s", "memory requests equals pod budget, leaving no memory for shared containers");
    rejected("2", "sidecar 2, init s, s", "pod has shared init containers but no cpus available for them");
}

#[test]
fn m15_a_pod_that_is_not_guaranteed_gets_no_pool_and_no_slices() {
    let burstable = pod("4", "2, s").replace("limits: {cpu: 4", "limits: {cpu: 5");
    let report = on_d("single-numa-node", "pod", &burstable);
    assert_eq!(cpus(&report), ["node shared: 0-11"; 2]);
    assert!(report.pod_pool.is_none() && report.containers[0].reason.contains("the pod is Burstable"));
}

#[test]
fn m16_whole_cores_are_checked_for_the_pods_total_and_not_its_slices() {
    let whole_cores = |budget, containers| {
        let cpu_policy_options = Some(vec!["full-pcpus-only".into()]);
        let flags = NodeOverrides { cpu_policy_options, reserved_cpus: Some("0-1".into()), ..Default::default() };
        ask(&(topology(NODE_D) + &managers("best-effort", "pod") + &pod(budget, containers)), flags).unwrap()
    };
    assert_rejected(&whole_cores("3", "s"), "SMTAlignmentError", "requested 3 cpus not multiple cpus per core = 2");
    assert_rejected(&whole_cores("10", "s"), "SMTAlignmentError", "available physical CPUs = 8, requested CPUs = 10");
    assert_eq!(cpus(&whole_cores("2", "1, s")), ["exclusive: 2", "pod shared: 8"]);
}

#[test]
fn m23_with_the_gate_off_a_budget_takes_all_pinning_away() {
    let text = topology(NODE_D) + &managers("single-numa-node", "pod") + &pod("4", "2, s");
    let report = Podfit::with(text).ask(NumaRequest::default()).unwrap();
    assert_eq!(cpus(&report), ["node shared: 0-11"; 2]);
    assert_eq!(memory(&report), ["node shared"; 2]);
    assert!(report.containers[0].reason.contains(GATE) && report.warnings[0].contains("container c0"));
}

#[test]
fn m24_the_policy_none_ignores_the_pod_scope() {
    let report = on_d("none", "pod", &pod("4", "2, s"));
    assert_eq!(cpus(&report), ["exclusive: 2,8", "node shared: 0-1,3-7,9-11"]);
    assert_eq!(report.pod_pool, None);
}

#[test]
fn m25_reserved_memory_must_add_up_to_the_nodes_reservations() {
    let reserving = |second: &str| {
        let config = kubelet(&format!(
            "memoryManagerPolicy: Static, kubeReserved: {{memory: 50Mi}}, systemReserved: {{memory: 333Mi}}, \
             evictionHard: {{memory.available: 500Mi}}, \
             reservedMemory: [{{numaNode: 0, limits: {{memory: 500Mi}}}}, {{numaNode: 1, limits: {{memory: {second}}}}}]"
        ));
        ask(&(config + &pod("", "1")), NodeOverrides::default())
    };
    assert!(reserving("383Mi").unwrap().admitted);
    let message = reserving("283Mi").unwrap_err().message;
    assert!(message.contains(r#""783Mi" of type "memory" is not equal to the value "883Mi""#), "{message}");
}

#[test]
fn a_fraction_of_a_cpu_still_gets_pinned_memory() {
    let container = pooled("4", "1500m, s");
    assert_eq!(cpus(&container), ["pod shared: 2,4,8,10"; 2]);
    assert_eq!(memory(&container)[0], "exclusive: 256Mi on NUMA 0");
    let budget = pooled("3500m", "2, s");
    assert_eq!(cpus(&budget), ["node shared: 0-11"; 2]);
    assert_eq!(memory(&budget), ["exclusive: 256Mi on NUMA 0", "pod shared: 3840Mi on NUMA 0"]);
}

#[test]
fn the_pod_scope_aligns_together_what_the_container_scope_may_split() {
    assert_eq!(cpus(&by_container("", "4, 4")), ["exclusive: 2,4,8,10", "exclusive: 1,3,7,9"]);
    assert_rejected(
        &pooled("", "4, 4"),
        "TopologyAffinityError",
        "Resources cannot be allocated with Topology locality",
    );
    assert_eq!(cpus(&pooled("", "init 6, 4, 2")), ["exclusive: 1,3,5,7,9,11", "exclusive: 1,3,7,9", "exclusive: 5,11"]);
}

#[test]
fn from_the_node_an_init_containers_slice_is_reused_and_a_sidecars_is_not() {
    let reused = by_container("", "init 4/12Gi, 4/12Gi");
    assert_eq!(cpus(&reused), ["exclusive: 2,4,8,10"; 2]);
    assert_eq!(reused.numa_nodes[0].free_memory.as_deref(), Some("3996Mi"));
    assert_eq!(cpus(&by_container("", "sidecar 4, 4")), ["exclusive: 2,4,8,10", "exclusive: 1,3,7,9"]);
}

#[test]
fn reusable_cpus_tie_later_containers_to_their_numa_node() {
    assert!(by_container("", "6").admitted);
    assert_rejected(&by_container("", "init 1, 6"), "TopologyAffinityError", "Topology locality");
}

#[test]
fn restricted_spans_numa_nodes_only_if_every_resource_must() {
    assert_eq!(memory(&on_d("restricted", "pod", &pod("", "8/20Gi"))), ["exclusive: 20Gi on NUMA 0,1"]);
    assert_rejected(&on_d("restricted", "pod", &pod("", "8/1Gi")), "TopologyAffinityError", "Topology locality");
    assert_eq!(on_d("best-effort", "pod", &pod("", "8/1Gi")).containers[0].cpu.numa_nodes, [0, 1]);
}

#[test]
fn what_fits_nowhere_fails_when_it_is_allocated() {
    let cpu = on_d("best-effort", "pod", &pod("", "12"));
    assert_rejected(&cpu, "UnexpectedAdmissionError", "not enough cpus available to satisfy request");
    assert_rejected(&pooled("", "1/40Gi"), "UnexpectedAdmissionError", "[memorymanager] failed to find NUMA nodes");
}

#[test]
fn exclusive_cpus_have_no_quota_and_the_pod_loses_its_own_by_any_or_all() {
    let quotas = |report: NumaReport| -> Vec<_> {
        let quotas = report.containers.into_iter().map(|container| container.cfs_quota).chain([report.cfs_quota]);
        quotas.map(|quota| quota.limit.unwrap_or("none".into())).collect()
    };
    assert_eq!(quotas(pooled("4", "2, 500m, s")), ["none", "500m", "4", "4"]);
    assert_eq!(quotas(pooled("4", "2, 2")), ["none"; 3]);
    assert_eq!(quotas(pooled("", "2, 500m")), ["none", "500m", "none"]);
    assert_eq!(quotas(pooled("", "1500m, 500m")), ["1500m", "500m", "2"]);
    assert_eq!(quotas(numa(kubelet("cpuCFSQuota: false") + &pod("", "2"))), ["none"; 2]);
}

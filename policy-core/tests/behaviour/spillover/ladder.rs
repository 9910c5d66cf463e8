use policy_api::{Basis, RungState};

use super::*;

fn eight_cores_of_n4() -> String {
    ladder("{machineFamily: n4}, {machineFamily: n4d}, {machineFamily: c4}") + &quota("n4-quota", N4, "cpu: 8")
}

#[test]
fn the_option_is_scored_uncut_then_cut_and_the_rest_spills() {
    for (system, wanted, expected) in [("250m", 6, [(4, 12), (2, 4), (0, 0)]), ("470m", 8, [(4, 8), (4, 8), (0, 0)])] {
        let report =
            spill(&(eight_cores_of_n4() + &web(16, "500m") + &capacity(&format!("systemPods: {{cpu: {system}}}"))));
        assert_eq!(rungs(&report), expected);
        assert_eq!(machines(&report), ["4 n4-highcpu-2".to_owned(), format!("{} n4d-highcpu-2", expected[1].0)]);
        assert_eq!((report.steps[0].wanted_nodes, report.steps[0].new_nodes), (wanted, 4));
        assert_eq!((report.pending_pods, report.workloads[0].event.as_deref()), (0, None));
        assert_eq!((report.quotas[0].resources[0].used.as_str(), report.header.basis), ("8", Basis::Estimate));
        let states: Vec<_> = report.classes[0].rungs.iter().map(|rung| rung.state).collect();
        assert_eq!(states, [RungState::Capped, RungState::Open, RungState::NotReached]);
    }
}

#[test]
fn a_machine_type_strands_the_remainder_that_a_family_fills() {
    let exact = spill(COMMITMENT);
    assert_eq!(rungs(&exact)[0], (12, 84));
    assert_eq!(exact.quotas[0].resources[0].stranded.as_deref(), Some("4"));
    assert!(!exact.classes[0].rungs[0].is_estimate);

    let family = spill(&COMMITMENT.replace("machineType: n4-standard-8", "machineFamily: n4"));
    assert_eq!((family.quotas[0].resources[0].used.as_str(), family.pending_pods), ("100", 0));
}

#[test]
fn pods_that_no_rung_helps_get_the_autoscalers_event() {
    let text = ladder("{machineType: n4-standard-4}") + &quota("n4-quota", N4, "cpu: 8") + &web(10, "1");
    let report = spill(&(text + &capacity("zones: [europe-west1-b]")));
    assert_eq!((rungs(&report), report.pending_pods), (vec![(2, 6)], 4));
    let event = "Pod didn't trigger scale-up: 1 exceeded quota: \"CapacityQuota/n4-quota\", resources: cpu";
    assert_eq!(report.workloads[0].event.as_deref(), Some(event));
}

#[test]
fn memory_counts_on_capacity_and_the_tightest_quota_wins() {
    let text = ladder("{machineType: n4-standard-8}") + &web(100, "1") + &quota("memory", N4, "memory: 126Gi");
    assert_eq!(rungs(&spill(&text))[0].0, 4);
    assert_eq!(rungs(&spill(&(text.clone() + &quota("nodes", "", "nodes: 3"))))[0].0, 3);
    let flags = capacity("autoscalerFlags: ['--cores-total=0:20']");
    assert_eq!(rungs(&spill(&(text + &flags)))[0].0, 2);
}

#[test]
fn a_scale_up_is_balanced_over_zones_and_a_capped_zones_share_waits_a_loop() {
    let zonal = quota("a", "matchLabels: {topology.kubernetes.io/zone: us-central1-b}", "nodes: 1");
    let report = spill(&(ladder("{machineType: n4-standard-4}") + &web(27, "1") + &zonal));
    let zones: Vec<_> = report.classes[0].rungs[0].machines[0].zones.iter().map(|zone| zone.nodes).collect();
    assert_eq!((zones, report.loops, report.pending_pods), (vec![4, 1, 4], 2, 0));
}

#[test]
fn gpus_are_capped_and_spot_is_a_rung_of_its_own() {
    let priorities = "{gpu: {type: nvidia-l4, count: 1}, spot: true}, {gpu: {type: nvidia-l4, count: 1}}";
    let cap = quota("spot", "matchLabels: {cloud.google.com/gke-spot: 'true'}", "nvidia.com/gpu: 2");
    let report = spill(&(ladder(priorities) + &cap + &deployment("web", 5, "limits: {nvidia.com/gpu: 1}", IN_CLASS)));
    assert_eq!(rungs(&report), [(2, 2), (3, 3)]);
    assert!(report.classes[0].rungs[0].machines[0].spot);
}

#[test]
fn a_multi_host_tpu_slice_comes_whole_or_not_at_all() {
    let text = ladder("{tpu: {type: tpu-v6e-slice, count: 4, topology: 4x4}}")
        + &deployment("web", 4, "limits: {google.com/tpu: 4}", IN_CLASS);
    assert_eq!(rungs(&spill(&text)), [(4, 4)]);
    assert_eq!(spill(&(text + &quota("tpu", "", "google.com/tpu: 12"))).pending_pods, 4);
}

#[test]
fn scores_order_the_rungs_and_minimums_narrow_a_family() {
    let priorities = "{machineFamily: n2, priorityScore: 10}, {machineFamily: n4, minCores: 16, priorityScore: 90}";
    let report = spill(&(ladder(priorities) + &web(2, "1")));
    assert_eq!(rungs(&report), [(0, 0), (1, 2)]);
    assert_eq!(report.classes[0].rungs[1].provisioned_cores, 16.0);
}

#[test]
fn scale_up_anyway_adds_a_last_rung_of_e2() {
    let spec =
        "priorities: [{machineFamily: n4}], nodePoolAutoCreation: {enabled: true}, whenUnsatisfiable: ScaleUpAnyway";
    let report = spill(&(class("main", spec) + &quota("none", N4, "cpu: 0") + &web(4, "1")));
    assert_eq!((report.classes[0].rungs.len(), report.pending_pods), (1, 0));
    assert!(machines(&report)[0].contains(" e2-"), "{:?}", machines(&report));
}

#[test]
fn without_auto_creation_only_pools_that_exist_grow() {
    let text = class("main", "priorities: [{machineFamily: n4}]") + &web(12, "1");
    let report = spill(&text);
    assert_eq!((report.classes[0].rungs[0].state, report.pending_pods), (RungState::Unusable, 12));

    let pool = capacity("nodeGroups: [{name: n4, machineType: n4-standard-4, computeClass: main, maxNodes: 3}]");
    let report = spill(&(text + &pool));
    assert_eq!((rungs(&report), report.classes[0].rungs[0].state), (vec![(3, 9)], RungState::Full));
}

#[test]
fn a_namespace_or_the_cluster_can_choose_the_class() {
    let pods = deployment("web", 3, "requests: {cpu: 1}", "");
    let namespace = object("Namespace", "default, labels: {cloud.google.com/default-compute-class: main}", "spec: {}");
    let main = ladder("{machineType: n4-standard-4}");
    assert_eq!(spill(&(main.clone() + &pods)).asked_pods, 0);
    assert_eq!(rungs(&spill(&(main.clone() + &pods + &namespace))), [(1, 3)]);
    assert_eq!(rungs(&spill(&(main.replace("name: main", "name: default") + &pods))), [(1, 3)]);
}

#[test]
fn what_the_input_does_not_show_is_undecided_and_not_pending() {
    let built_in = spill(&web(3, "1").replace("main", "Balanced"));
    assert_eq!((built_in.undecided_pods, built_in.pending_pods), (3, 0));
    assert!(built_in.workloads[0].why.as_ref().unwrap().contains("built-in"));

    let unseen = spill(&(ladder("{nodepools: [blue]}, {machineFamily: n4}") + &web(3, "1")));
    assert_eq!((unseen.undecided_pods, unseen.classes[0].rungs[0].state), (3, RungState::Unknown));
}

#[test]
fn a_quota_alone_is_explained() {
    let report = spill(&quota("n4", N4, "cpu: 100"));
    assert!(report.summary.contains("12 nodes of n4-standard-8"), "{}", report.summary);
    assert!(report.notes.iter().any(|note| note.contains("soft cap") && note.contains("by hand")));
}

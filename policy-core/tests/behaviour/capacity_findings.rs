//! What `check` says of ComputeClasses and CapacityQuotas that the API server accepts, and of the pods that use them.

use policy_api::Severity::{self, Error, Info, Warning};
use policy_api::{Finding, Options};

use crate::capacity_objects::{N4, class, quota};
use crate::support::{Podfit, check, mended, object, release};

const CLASS: &str = "cloud.google.com/compute-class";
const WHOLE_CLASS: &str = "matchLabels: {cloud.google.com/compute-class: ladder}";
const TWO_FAMILIES: &str = "{machineFamily: n4}, {machineFamily: c4}";

/// The class `ladder`, which creates pools. `rest` holds more fields of its spec.
fn ladder(rungs: &str, rest: &str) -> String {
    class("ladder", &format!("priorities: [{rungs}], nodePoolAutoCreation: {{enabled: true}}, {rest}"))
}

/// A Deployment that selects `ladder`. `rest` holds more fields of its pod's spec.
fn web(replicas: u32, requests: &str, rest: &str) -> String {
    let container = format!("{{name: app, image: app, resources: {{limits: {{{requests}}}}}}}");
    let pod = format!("{{nodeSelector: {{{CLASS}: ladder}}, containers: [{container}], {rest}}}");
    let template = format!("{{metadata: {{labels: {{app: web}}}}, spec: {pod}}}");
    let spec = format!("spec: {{replicas: {replicas}, selector: {{matchLabels: {{app: web}}}}, template: {template}}}");
    object("Deployment", "web", &spec)
}

fn scenario(capacity: &str) -> String {
    object("Scenario", "cluster", &format!("spec: {{capacity: {{{capacity}}}}}"))
}

/// The quota `n4` of 8 cores, as a cluster reports it.
fn dumped(status: &str) -> String {
    quota("n4, uid: x", N4, "cpu: 8") + &format!("status: {{{status}}}\n")
}

fn valid(status: &str) -> String {
    format!("conditions: [{{type: cluster-autoscaler.kubernetes.io/valid, status: '{status}', message: it says why}}]")
}

fn findings(text: &str) -> Vec<(String, Severity)> {
    check(text).findings.into_iter().map(|it| (it.rule, it.severity)).collect()
}

#[track_caller]
fn assert_clean(text: &str) {
    assert_eq!(findings(text), [], "{text}");
}

/// The input's one finding.
#[track_caller]
fn only(text: &str, rule: &str, severity: Severity) -> Finding {
    assert_eq!(findings(text), [(rule.to_owned(), severity)], "{text}");
    check(text).findings.remove(0)
}

/// With `typed` in place of `meant`, the healthy text has one finding, whose edits bring it back.
#[track_caller]
fn assert_mended(healthy: &str, meant: &str, typed: &str, rule: &str, severity: Severity) {
    assert_clean(healthy);
    let at = healthy.rfind(meant).unwrap();
    let text = [&healthy[..at], typed, &healthy[at + meant.len()..]].concat();
    // An edit in a document that starts as JSON does is quoted.
    assert_eq!(mended(&text, &only(&text, rule, severity)).replace('"', ""), healthy);
}

#[test]
fn a_capped_first_rung_with_an_open_one_below_is_healthy() {
    assert_clean(&(ladder(TWO_FAMILIES, "") + &quota("n4", N4, "cpu: 8") + &web(16, "cpu: 500m", "")));
}

#[test]
fn a_malformed_selector_makes_a_quota_inert() {
    let selecting = |rule: &str| quota("a", &format!("matchExpressions: [{{key: team, {rule}}}]"), "cpu: 8");
    assert_mended(&selecting("operator: NotIn, values: [ml]"), "NotIn", "notin", "inert-capacity-quota", Error);
    for rule in ["operator: In", "operator: Exists, values: [ml]", "operator: Equals, values: [ml]"] {
        assert_eq!(only(&selecting(rule), "inert-capacity-quota", Error).edits, []);
    }
    let unfilled = only(&selecting("operator: In, values: ['${TEAM}']"), "inert-capacity-quota", Error);
    assert!(unfilled.fix.contains("variable"), "{unfilled:?}");
}

#[test]
fn an_instance_type_selector_is_inert_only_on_gke() {
    let by_type = quota("a", "matchLabels: {node.kubernetes.io/instance-type: n4-standard-8}", "cpu: 8");
    assert_clean(&by_type);
    assert!(
        only(&(ladder(TWO_FAMILIES, "") + &by_type), "inert-capacity-quota", Error).message.contains("blocklisted")
    );
}

#[test]
fn a_dumped_quota_is_inert_unless_its_condition_is_true() {
    assert_clean(&dumped(&valid("True")));
    assert!(only(&dumped(&valid("False")), "inert-capacity-quota", Error).message.ends_with("it says why"));
    only(&dumped(""), "inert-capacity-quota", Warning);
}

#[test]
fn an_autoscaler_that_is_too_old_or_lacks_its_flag_ignores_quotas() {
    let capped = quota("a", "", "cpu: 8");
    for (unable, able) in [
        ("autoscalerVersion: 1.34.2", "autoscalerVersion: 1.35.0"),
        ("gkeVersion: 1.36.2-gke.2063000", "gkeVersion: 1.36.2-gke.2064000"),
        ("autoscalerFlags: []", "autoscalerFlags: [--capacity-quotas-enabled]"),
    ] {
        only(&(scenario(unable) + &capped), "inert-capacity-quota", Error);
        assert_clean(&(scenario(able) + &capped));
    }
    assert_eq!(Podfit::with(&capped).check(release("1.34")).findings[0].rule, "inert-capacity-quota");
    assert!(check(&capped).header.assumptions.iter().any(|it| it.starts_with("The autoscaler reads CapacityQuotas")));
}

#[test]
fn a_key_that_no_node_has_limits_nothing() {
    const RULE: &str = "capacity-quota-limits-nothing";
    for (meant, typed) in [("cpu", "requests.cpu"), ("cpu", "CPUs"), ("memory", "limits.memory"), ("nodes", "node")] {
        assert_mended(&quota("a", N4, &format!("{meant}: 64G")), meant, typed, RULE, Error);
    }
    for limits in ["{}", "cpu: null", "widgets: 3", "{cpu: 8, limits.cpu: 16}"] {
        assert_eq!(only(&quota("a", N4, limits), RULE, Warning).edits, []);
    }
    assert_clean(&quota("a", "", "{amd.com/gpu: 8, hugepages-2Mi: 1Gi, nvidia-l4: 4, pods: 500}"));
}

#[test]
fn a_slip_in_a_selector_covers_nothing() {
    const RULE: &str = "capacity-quota-covers-nothing";
    let by_labels = format!("matchLabels: {{{CLASS}: ladder, cloud.google.com/machine-family: n4}}");
    let by_list = "matchExpressions: [{key: cloud.google.com/machine-family, operator: In, values: [n2, n4]}]";
    let input = |selector: &str| ladder(TWO_FAMILIES, "") + &quota("a", selector, "cpu: 8");
    assert_mended(&input(&by_labels), "ladder", "lader", RULE, Warning);
    for selector in [by_labels.as_str(), by_list] {
        for (meant, typed) in [("n4", "N4"), ("n4", "n4-standard-8"), ("machine-family", "machineFamily")] {
            assert_mended(&input(selector), meant, typed, RULE, Warning);
        }
    }
    let on_demand = quota("a", "matchLabels: {cloud.google.com/gke-spot: 'false'}", "cpu: 8");
    assert!(only(&on_demand, RULE, Warning).fix.contains("DoesNotExist"));
    assert_clean(&on_demand.replace("false", "true"));
}

#[test]
fn a_selector_that_matches_no_rung_is_a_warning_only_if_it_names_the_class() {
    const RULE: &str = "capacity-quota-covers-nothing";
    let n2 =
        |class: &str| quota("a", &format!("matchLabels: {{cloud.google.com/machine-family: n2, {class}}}"), "cpu: 8");
    let (named, known) = (format!("{CLASS}: ladder"), ladder(TWO_FAMILIES, ""));
    only(&(n2(&named) + &known), RULE, Warning);
    only(&(n2("") + &known), RULE, Info);
    assert_clean(&n2(&named));
    assert_clean(&(n2(&format!("{CLASS}: elsewhere")) + &known));
    assert_clean(&(n2(&named) + &ladder("{nodepools: [by-hand]}, {machineFamily: n4}", "")));
}

#[test]
fn an_empty_selector_is_a_fault_only_under_a_name_that_promises_less() {
    let text = quota("n4-cap", "", "cpu: 8");
    assert_clean(&mended(&text, &only(&text, "capacity-quota-covers-all", Warning)));
    assert_clean(&(quota("cluster-cap", "", "cpu: 800") + &ladder(TWO_FAMILIES, "")));
}

#[test]
fn a_ladder_with_every_rung_capped_says_whether_the_pods_fit() {
    const RULE: &str = "every-rung-capped";
    let rungs = "{machineType: n4-standard-4}, {machineType: c4-standard-4}";
    let capped = ladder(rungs, "") + &quota("n4", N4, "cpu: 8") + &quota("c4", &N4.replace("n4", "c4"), "cpu: 4");
    only(&capped, RULE, Warning);
    only(&(web(9, "cpu: 1", "") + &capped), RULE, Info);
    assert!(
        only(&(web(11, "cpu: 1", "") + &capped), RULE, Warning)
            .message
            .ends_with("2 of its 11 pods would stay Pending")
    );

    let hpa = "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: \
        {maxReplicas: 20, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}\n";
    let scaled = web(1, "cpu: 1", "").replace("replicas: 1, ", "") + hpa + &capped;
    assert!(only(&scaled, RULE, Warning).message.contains("11 of its 20 pods"));

    assert_clean(&capped.replace("c4-standard-4}], ", "c4-standard-4}], whenUnsatisfiable: ScaleUpAnyway, "));
}

#[test]
fn a_quota_on_the_whole_cluster_is_reported_only_if_pods_outgrow_it() {
    let capped = ladder("{machineType: n4-standard-4}", "") + &quota("all", "", "cpu: 8");
    assert_clean(&(web(6, "cpu: 1", "") + &capped));
    only(&(web(7, "cpu: 1", "") + &capped), "every-rung-capped", Warning);
}

#[test]
fn a_limit_below_the_smallest_node_shuts_its_rung() {
    const RULE: &str = "limit-below-node";
    let limited =
        |limit: &str| ladder("{machineFamily: n4, minCores: 16}, {machineFamily: c4}", "") + &quota("a", N4, limit);
    assert!(only(&limited("cpu: 15"), RULE, Warning).fix.contains("to 16 or more"));
    assert!(only(&limited("memory: 16Gi"), RULE, Warning).fix.contains("to 32Gi or more"));
    for limit in ["cpu: 16", "memory: 32Gi", "cpu: 0", "nodes: 1"] {
        assert_clean(&limited(limit));
    }
    only(&quota("a", N4, "cpu: 1"), RULE, Warning);
    assert_mended(&quota("a", "", "memory: 128Gi"), "128Gi", "128", RULE, Warning);
}

#[test]
fn a_slice_is_held_against_a_limit_whole() {
    let rungs = "{tpu: {type: tpu-v6e-slice, count: 4, topology: 4x4}}, {machineFamily: n4}";
    let selector = "matchLabels: {cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice}";
    let limited = |limit: &str| ladder(rungs, "") + &quota("a", selector, limit);
    assert!(only(&limited("nodes: 3"), "limit-below-node", Warning).why.contains("slice of 4"));
    assert_clean(&limited("nodes: 4"));
}

#[test]
fn migration_stops_at_a_rung_that_its_quota_has_filled() {
    const RULE: &str = "migration-blocked";
    let migrating = |rungs: &str| ladder(rungs, "activeMigration: {optimizeRulePriority: true}");
    let using = |cores: u32| dumped(&format!("used: {{resources: {{cpu: {cores}}}}}, {}", valid("True")));
    only(&(migrating(TWO_FAMILIES) + &using(8)), RULE, Warning);
    assert_clean(&(migrating(TWO_FAMILIES) + &using(6)));
    assert_clean(&(ladder(TWO_FAMILIES, "") + &using(8)));
    assert_clean(&(migrating("{machineFamily: c4}, {machineFamily: n4}") + &using(8)));

    let capped = migrating(TWO_FAMILIES) + &quota("n4", N4, "cpu: 8");
    only(&capped, RULE, Info);
    only(&(web(16, "cpu: 500m", "") + &capped), RULE, Warning);
    assert_clean(&(web(2, "cpu: 500m", "") + &capped));
}

#[test]
fn a_rung_that_repeats_or_narrows_an_earlier_one_is_unreachable() {
    for rungs in [
        "{machineFamily: n4}, {machineFamily: n4, spot: false}",
        "{machineFamily: n4}, {machineFamily: n4, minCores: 16}",
        "{machineFamily: n4, maxPodsPerNode: 32}, {maxPodsPerNode: 32, machineType: n4-standard-8}",
        "{nodepools: [a, b]}, {nodepools: [b]}",
        "{machineType: n4-standard-8, priorityScore: 1}, {machineFamily: n4, priorityScore: 2}",
    ] {
        only(&ladder(rungs, ""), "unreachable-rung", Warning);
    }
    for rungs in [
        "{machineFamily: n4, minCores: 16}, {machineFamily: n4}",
        "{machineFamily: n4, spot: true}, {machineFamily: n4}",
        "{machineFamily: n4, reservations: {affinity: AnyBestEffort}}, {machineFamily: n4}",
        "{machineFamily: c4, storage: {bootDiskType: hyperdisk-balanced}}, {machineFamily: c4}",
        "{machineFamily: n4, location: {zones: [us-central1-a]}}, {machineFamily: n4}",
        "{nodepools: [a]}, {nodepools: [a, b]}",
        "{machineFamily: n4, priorityScore: 1}, {machineType: n4-standard-8, priorityScore: 1}",
    ] {
        assert_clean(&ladder(rungs, ""));
    }
}

#[test]
fn an_arm_rung_that_no_pod_tolerates_is_noted() {
    let rungs = ladder("{machineFamily: c4a}, {machineFamily: c4}", "");
    assert!(only(&(web(1, "cpu: 1", "") + &rungs), "unreachable-rung", Info).fix.contains("Arm"));
    assert_clean(&(web(1, "cpu: 1", "tolerations: [{key: kubernetes.io/arch, operator: Exists}]") + &rungs));
}

#[test]
fn a_class_that_creates_no_pool_needs_one_to_exist() {
    const RULE: &str = "class-without-pool";
    assert_mended(&ladder(TWO_FAMILIES, ""), "true", "false", RULE, Warning);
    let by_hand = |rungs: &str, pool: &str| {
        class("ladder", &format!("priorities: [{rungs}]"))
            + &scenario(&format!("nodeGroups: [{{name: a, machineType: n4-standard-8, {pool}}}]"))
    };
    assert_clean(&by_hand("{machineFamily: n4}", "computeClass: ladder"));
    only(&by_hand(TWO_FAMILIES, "computeClass: ladder"), RULE, Info);
    assert_clean(&by_hand("{nodepools: [a]}, {nodepools: [elsewhere]}", "computeClass: ladder"));
    assert!(only(&by_hand("{nodepools: [a]}", ""), RULE, Warning).fix.contains(CLASS));
    assert!(findings("priorities:\n- machineFamily: n4\n").iter().all(|(rule, _)| rule != RULE));
}

#[test]
fn an_unknown_machine_is_an_error_only_if_it_cannot_be_a_newer_one() {
    const RULE: &str = "unknown-machine";
    for (rung, meant, typed, severity) in [
        ("machineFamily: n4", "n4", "N4", Error),
        ("machineFamily: n4", "machineFamily", "machineType", Error),
        ("machineType: e2-medium", "machineType", "machineFamily", Error),
        ("machineType: n4-standard-8", "standard", "standrd", Warning),
        ("gpu: {type: nvidia-l4, count: 1}", "nvidia", "nvida", Warning),
    ] {
        assert_mended(&ladder(&format!("{{{rung}}}"), ""), meant, typed, RULE, severity);
    }
    for rung in ["machineFamily: n9", "machineType: n9-standard-8", "machineFamily: n4, minCores: 999"] {
        assert_eq!(only(&ladder(&format!("{{{rung}}}"), ""), RULE, Warning).edits, []);
    }
    assert_clean(&ladder("{machineType: n4-custom-8-20480}", ""));
    assert_clean(
        &(ladder("{machineFamily: n9}", "") + &scenario("machineTypes: [{name: n9-big, cpu: 8, memory: 32Gi}]")),
    );
}

#[test]
fn a_variable_in_a_machines_name_is_called_one() {
    only(&ladder("{machineType: '${MACHINE_TYPE}'}", ""), "unrendered-template", Warning);
}

#[test]
fn a_pod_that_misspells_its_class_is_told_from_one_whose_class_is_elsewhere() {
    const RULE: &str = "unknown-compute-class";
    let healthy = ladder(TWO_FAMILIES, "") + &web(1, "cpu: 1", "");
    for (meant, typed) in [("ladder", "laddre"), ("ladder", "Ladder"), ("compute-class", "computeclass")] {
        assert_mended(&healthy, meant, typed, RULE, Warning);
    }
    let selecting = |name: &str| web(1, "cpu: 1", "").replace("ladder", name);
    assert_mended(&selecting("Scale-Out"), "Scale-Out", "ScaleOut", RULE, Warning);
    only(&selecting("COMPUTE_CLASS"), RULE, Warning);
    assert_eq!(only(&(ladder(TWO_FAMILIES, "") + &selecting("ladder-2")), RULE, Info).edits, []);

    let report = Podfit::with(ladder(TWO_FAMILIES, "") + &selecting("balanced")).check(Options::default());
    assert_eq!(report.findings, []);
    assert!(report.header.assumptions.iter().any(|it| it.ends_with("taken to exist: balanced.")));
}

#[test]
fn a_pod_that_is_too_large_for_every_rung_fits_none() {
    const RULE: &str = "pod-fits-no-rung";
    let small = ladder("{machineType: n4-standard-2}, {machineType: n4-standard-4}", "");
    assert!(only(&(web(1, "cpu: 4", "") + &small), RULE, Error).fix.contains("at most 3702m free"));
    only(&(web(1, "nvidia.com/gpu: 1", "") + &small), RULE, Error);
    // Only the system pods, which are an assumption, are in its way.
    only(&(web(1, "cpu: 3800m", "") + &small), RULE, Warning);
    only(&(web(1, "cpu: 3700m", "") + &small), "unreachable-rung", Info);
    assert_clean(&(web(1, "cpu: 1", "") + &small));
    assert_clean(&(web(1, "cpu: 4", "") + &ladder("{nodepools: [unseen]}", "")));
}

#[test]
fn a_pod_fits_no_rung_whose_taint_or_labels_keep_it_off() {
    const RULE: &str = "pod-fits-no-rung";
    let tainted = ladder(TWO_FAMILIES, "nodePoolConfig: {taints: [{key: team, value: data, effect: NoSchedule}]}");
    only(&(web(1, "cpu: 1", "") + &tainted), RULE, Error);
    assert_clean(&(web(1, "cpu: 1", "tolerations: [{key: team, value: data}]") + &tainted));

    let selecting = |label: &str| {
        web(1, "cpu: 1", "").replace(": ladder", &format!(": ladder, {label}")) + &ladder(TWO_FAMILIES, "")
    };
    only(&selecting("kubernetes.io/arch: arm64"), RULE, Error);
    only(&selecting("team: data"), RULE, Warning);
    for label in ["topology.kubernetes.io/region: europe-west1", "topology.kubernetes.io/zone: europe-west1-b"] {
        assert_clean(&selecting(label));
    }
}

#[test]
fn the_default_class_is_held_against_a_pod_only_if_the_cluster_uses_it() {
    let large = crate::support::pod("web", "resources: {limits: {cpu: 8}}");
    let text = ladder("{machineType: n4-standard-4}", "").replace("ladder", "default") + &large;
    assert_clean(&text);
    only(&(text + &scenario("defaultComputeClass: true")), "pod-fits-no-rung", Error);
}

#[test]
fn preferences_among_machines_are_no_order_of_provisioning() {
    let preferring = |key: &str, values: &[&str]| {
        let term = |(value, weight): (&&str, u32)| {
            format!(
                "{{weight: {weight}, preference: {{matchExpressions: [{{key: {key}, operator: In, values: ['{value}']}}]}}}}"
            )
        };
        let terms: Vec<_> = values.iter().zip(1..).map(term).collect();
        let terms = format!("preferredDuringSchedulingIgnoredDuringExecution: [{}]", terms.join(", "));
        web(1, "cpu: 1", &format!("affinity: {{nodeAffinity: {{{terms}}}}}"))
    };
    only(&preferring("cloud.google.com/machine-family", &["n4", "c4"]), "affinity-as-fallback", Warning);
    only(&preferring("cloud.google.com/machine-family", &["n4"]), "affinity-as-fallback", Info);
    assert_clean(&preferring("cloud.google.com/gke-spot", &["true"]));
    assert_clean(&preferring("topology.kubernetes.io/zone", &["a", "b"]));
    assert_clean(&preferring("node.kubernetes.io/instance-type", &["m5.large", "m6i.large"]));
}

#[test]
fn a_gpu_limit_is_noted_unless_one_that_every_version_counts_stands_beside_it() {
    let l4 = |limits: &str| quota("a", "matchLabels: {cloud.google.com/gke-accelerator: nvidia-l4}", limits);
    let text = l4("nvidia.com/gpu: 16");
    let both = l4("nvidia.com/gpu: 16\n      nvidia-l4: 16");
    assert_eq!(mended(&text, &only(&text, "gpu-quota-version", Info)), both);
    assert_clean(&both);
    assert_clean(&l4("{nvidia.com/gpu: 16, nodes: 4}"));
}

#[test]
fn a_scenario_that_cannot_be_used_is_reported_and_its_what_ifs_are_left_out() {
    let input = ladder(TWO_FAMILIES, "") + &quota("a", WHOLE_CLASS, "cpu: 80") + &web(1, "cpu: 1", "");
    let broken = only(&(scenario("autoscalerFlags: [--cores-total=many]") + &input), "capacity-not-judged", Error);
    assert!(broken.message.contains("MIN:MAX"), "{broken:?}");
    only(&(scenario("limits: {a: {cpu: 1}}") + &input), "every-rung-capped", Info);
}

#[test]
fn an_open_rung_that_the_pods_cannot_use_does_not_hide_the_ceiling() {
    let text =
        ladder("{machineFamily: n4}, {machineFamily: c4a}", "") + &quota("n4", N4, "cpu: 8") + &web(40, "cpu: 1", "");
    assert!(findings(&text).contains(&("every-rung-capped".to_owned(), Warning)), "{:?}", findings(&text));
}

#[test]
fn a_spot_rung_below_one_that_leaves_spot_unset_is_never_reached() {
    let rungs = |first: &str| ladder(&format!("{{machineFamily: n4{first}}}, {{machineFamily: n4, spot: true}}"), "");
    assert_clean(&rungs(", spot: false"));
    only(&rungs(""), "unreachable-rung", Warning);
}

use policy_api::{Provisioner, RungState};

use super::*;

const TYPES: &str = "systemPods: {}, machineTypes: [\
    {name: m7i.xlarge, cpu: 4, memory: 16Gi, usdPerHour: 0.2, spotUsdPerHour: 0.07, allocatable: {cpu: 4}}, \
    {name: m7i.4xlarge, cpu: 16, memory: 64Gi, usdPerHour: 0.8, spotUsdPerHour: 0.3, allocatable: {cpu: 16}}, \
    {name: c7i.xlarge, cpu: 4, memory: 8Gi, usdPerHour: 0.18, allocatable: {cpu: 4}}]";
const M_ONLY: &str = "{key: karpenter.k8s.aws/instance-category, operator: In, values: [m]}";
const ON_DEMAND: &str = "{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}";

fn node_pool(name: &str, fields: &str, requirements: &str) -> String {
    let spec = format!("{{template: {{spec: {{requirements: [{requirements}]}}}}, {fields}}}");
    format!("---\n{{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {{name: {name}}}, spec: {spec}}}\n")
}

fn pods(replicas: u32, steering: &str) -> String {
    deployment("web", replicas, "requests: {cpu: 1}", steering)
}

fn names(report: &SpilloverReport) -> Vec<&str> {
    report.classes[0].rungs.iter().map(|rung| rung.name.as_str()).collect()
}

#[test]
fn karpenter_fills_the_heaviest_pool_to_its_limit_and_sizes_the_last_claim() {
    let spot = "{key: karpenter.sh/capacity-type, operator: In, values: [spot, on-demand]}";
    let pools = node_pool("rest", "", &format!("{M_ONLY}, {spot}"))
        + &node_pool("reserved", "weight: 50, limits: {cpu: 36}", &format!("{M_ONLY}, {ON_DEMAND}"));
    let report = spill(&(pools + &pods(55, "") + &capacity(TYPES)));
    assert_eq!((report.classes[0].provisioner, names(&report)), (Provisioner::Karpenter, vec!["reserved", "rest"]));
    assert_eq!(machines(&report), ["2 m7i.4xlarge", "1 m7i.xlarge", "1 m7i.4xlarge", "1 m7i.xlarge"]);
    assert_eq!((rungs(&report), report.totals.usd_per_hour), (vec![(3, 36), (2, 19)], 2.17));
    assert_eq!((report.quotas[0].kind.as_str(), report.quotas[0].resources[0].used.as_str()), ("NodePool", "36"));
}

#[test]
fn karpenter_does_not_read_cluster_autoscaler_s_flags() {
    let apart = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
                 [{labelSelector: {matchLabels: {app: web}}, topologyKey: kubernetes.io/hostname}]}}";
    let with = |flags: &str| {
        let scenario = capacity(&format!("{TYPES}, autoscalerFlags: [{flags}]"));
        spill(&(node_pool("main", "", "") + &pods(6, apart) + &scenario))
    };
    assert_eq!(with("--max-nodes-per-scaleup=1"), with(""));
}

#[test]
fn karpenter_charges_a_claim_as_its_largest_type_so_one_pass_spills_early() {
    let apart = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
                 [{labelSelector: {matchLabels: {app: web}}, topologyKey: kubernetes.io/hostname}]}}";
    let first = node_pool("first", "weight: 9, limits: {cpu: 32}", "") + &pods(6, apart) + &capacity(TYPES);
    let report = spill(&(first.clone() + &node_pool("second", "", "")));
    assert_eq!((rungs(&report), report.quotas[0].resources[0].used.as_str()), (vec![(2, 2), (4, 4)], "8"));
    // With nowhere to spill, later passes see what the nodes really cost.
    assert_eq!(rungs(&spill(&first)), [(6, 6)]);
}

#[test]
fn karpenter_breaks_a_tie_by_name_descending_and_ignores_capacity_quotas() {
    let pools = node_pool("a", "limits: {cpu: 4}", "") + &node_pool("b", "limits: {nodes: 1}", "");
    let report = spill(&(pools + &quota("none", "", "cpu: 0") + &pods(30, "") + &capacity(TYPES)));
    assert_eq!(
        (names(&report), rungs(&report), report.quotas[0].enforced),
        (vec!["b", "a"], vec![(1, 16), (1, 4)], false)
    );
    let event = "Failed to schedule pod, node limits have been exhausted for nodepool (NodePool=b); \
                 all available instance types exceed limits for nodepool (NodePool=a)";
    assert_eq!(report.workloads[0].event.as_deref(), Some(event));
}

#[test]
fn karpenter_takes_its_shapes_from_nodes_and_gives_the_label_that_a_pod_asks_for() {
    let pool = node_pool("main", "limits: {cpu: 24}", "{key: team, operator: In, values: [red, blue]}");
    let text = pool + &pods(20, "nodeSelector: {team: blue}");
    assert_eq!((spill(&text).undecided_pods, spill(&text).classes[0].rungs[0].state), (20, RungState::Unknown));

    let labels = "karpenter.sh/nodepool: main, team: red, node.kubernetes.io/instance-type: m5.2xlarge, \
                  topology.kubernetes.io/zone: eu-west-1a";
    let report = spill(&(text + &node("one", labels, 8)));
    assert_eq!((machines(&report), report.pending_pods), (vec!["2 m5.2xlarge".to_owned()], 6));
    assert_eq!(report.classes[0].rungs[0].existing_nodes, 1);
}

fn priorities(text: &str) -> String {
    object("ConfigMap", "cluster-autoscaler-priority-expander", &format!("data: {{priorities: {text:?}}}"))
}

fn groups(flags: &str) -> String {
    let groups = "nodeGroups: [{name: od-big, machineType: m7i.4xlarge}, {name: other, machineType: c7i.xlarge}, \
                  {name: spot-small, machineType: m7i.xlarge, spot: true, maxNodes: 2}]";
    capacity(&format!("{TYPES}, {groups}, {flags}")) + &pods(12, "")
}

#[test]
fn the_priority_expander_takes_the_highest_group_that_can_grow() {
    let report = spill(&(groups("") + &priorities("10:\n  - ^od-\n50:\n  - .*spot.*\n")));
    assert_eq!((names(&report), rungs(&report)), (vec!["spot-small", "od-big", "other"], vec![(2, 8), (1, 4), (0, 0)]));
}

#[test]
fn a_priority_map_that_is_broken_or_unused_filters_nothing() {
    let least_waste = rungs(&spill(&groups("")));
    for (flags, map, note) in
        [("", "50: ['(']", "not a regular expression"), ("autoscalerFlags: []", "50: [od]", "no effect")]
    {
        let report = spill(&(groups(flags) + &priorities(map)));
        assert_eq!(rungs(&report), least_waste);
        assert!(report.notes.iter().any(|it| it.contains(note)), "{:?}", report.notes);
    }
}

#[test]
fn node_groups_take_their_shapes_from_nodes_and_spill_at_a_capacity_quota() {
    let nodes = node("a", "eks.amazonaws.com/nodegroup: cheap", 4) + &node("b", "eks.amazonaws.com/nodegroup: dear", 8);
    let cap = quota("cheap", "matchLabels: {eks.amazonaws.com/nodegroup: cheap}", "cpu: 12");
    let report = spill(&(nodes + &cap + &priorities("{9: [cheap], 1: [dear]}") + &pods(20, "")));
    assert_eq!((report.pods_on_existing_nodes, rungs(&report)), (10, vec![(2, 6), (1, 4)]));
}

#[test]
fn a_node_pool_that_names_no_capacity_type_launches_spot() {
    assert_eq!(spill(&(node_pool("main", "", M_ONLY) + &pods(4, "") + &capacity(TYPES))).totals.usd_per_hour, 0.07);
}

#[test]
fn karpenter_spreads_over_every_zone_that_it_offers_and_sizes_claims_for_a_zones_share() {
    let spread = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, \
                  whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]";
    let report = spill(&(node_pool("main", "", "") + &pods(96, spread) + &capacity(TYPES)));
    let zones = &report.classes[0].rungs[0].machines[0].zones;
    assert_eq!((machines(&report), report.pending_pods), (vec!["6 m7i.4xlarge".to_owned()], 0));
    assert_eq!(zones.iter().map(|zone| zone.nodes).collect::<Vec<_>>(), [2, 2, 2]);
    assert_eq!(
        spill(&(node_pool("main", "limits: {cpu: 4}", "") + &pods(3, spread) + &capacity(TYPES))).pending_pods,
        2
    );
}

#[test]
fn karpenter_takes_what_a_full_node_group_leaves() {
    let group = "nodeGroups: [{name: system, machineType: m7i.xlarge, maxNodes: 1}]";
    let report = spill(&(node_pool("main", "", "") + &pods(20, "") + &capacity(&format!("{TYPES}, {group}"))));
    let on_ladders: Vec<_> = report.classes.iter().map(|ladder| ladder.rungs[0].pods).collect();
    assert_eq!((on_ladders, report.pending_pods), (vec![4, 16], 0));
}

#[test]
fn a_pod_that_no_known_instance_type_suits_is_undecided() {
    let small = node_pool("main", "", "")
        + &node("one", "node.kubernetes.io/instance-type: t3.medium, topology.kubernetes.io/zone: a", 2);
    let report = spill(&(small + &deployment("web", 2, "requests: {cpu: 3}", "")));
    assert_eq!((report.undecided_pods, report.pending_pods), (2, 0));
    let nitro = pods(2, "nodeSelector: {karpenter.k8s.aws/instance-hypervisor: nitro}");
    assert_eq!(spill(&(node_pool("main", "", "") + &nitro + &capacity(TYPES))).undecided_pods, 2);
}

#[test]
fn a_stated_group_has_its_clouds_label_and_adds_to_what_its_nodes_show() {
    let selects = pods(8, "nodeSelector: {eks.amazonaws.com/nodegroup: general}");
    let stated = capacity(&format!("{TYPES}, nodeGroups: [{{name: general, machineType: m7i.xlarge}}]"));
    assert_eq!(rungs(&spill(&(selects + &stated))), [(2, 8)]);

    let one = node("a", "eks.amazonaws.com/nodegroup: general, topology.kubernetes.io/zone: a", 4);
    let stated = capacity("systemPods: {}, nodeGroups: [{name: general, zones: [a, b], labels: {team: red}}]");
    let report = spill(&(one + &stated + &pods(4, "nodeSelector: {topology.kubernetes.io/zone: b, team: red}")));
    assert_eq!(rungs(&report), [(1, 4)]);
}

#[test]
fn flags_may_be_split_from_their_values_and_name_an_expander_that_is_not_modelled() {
    let report = spill(&groups("autoscalerFlags: [--max-nodes-total, '1', '--expander=grpc,most-pods']"));
    assert_eq!(report.totals.new_nodes, 1);
    assert!(report.notes.iter().any(|note| note.contains("--expander=grpc")), "{:?}", report.notes);
}

#[test]
fn karpenter_gives_a_label_a_value_that_both_the_pool_and_the_pods_affinity_allow() {
    let pool = node_pool("main", "", "{key: team, operator: In, values: [red, blue]}") + &capacity(TYPES);
    let placed = |rule: &str| {
        let terms = format!("{{nodeSelectorTerms: [{{matchExpressions: [{{key: team, {rule}}}]}}]}}");
        let affinity =
            format!("affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {terms}}}}}");
        spill(&(pool.clone() + &pods(2, &affinity))).workloads[0].on_new_nodes
    };
    let rules = ["In, values: [green, blue]", "NotIn, values: [red]", "In, values: [green, grey]"];
    assert_eq!(rules.map(|rule| placed(&format!("operator: {rule}"))), [2, 2, 0]);
}

#[test]
fn karpenter_is_not_bound_by_cluster_autoscalers_total_of_nodes() {
    let flags = capacity(&format!("{TYPES}, autoscalerFlags: [--max-nodes-total=1]"));
    let report = spill(&(node_pool("main", "", "") + &pods(20, "") + &flags));
    assert_eq!((rungs(&report), report.classes[0].rungs[0].state), (vec![(2, 20)], RungState::Open));
}

#[test]
fn a_new_node_lacks_the_taints_that_its_siblings_state_brought() {
    let pending = |key: &str| {
        let tainted = node("a", "eks.amazonaws.com/nodegroup: general", 4)
            .replace("status:", &format!("spec: {{taints: [{{key: {key}, effect: NoSchedule}}]}}, status:"));
        spill(&(tainted + &capacity("nodeGroups: [{name: general}]") + &pods(1, ""))).pending_pods
    };
    let keys = [
        "startup-taint.cluster-autoscaler.kubernetes.io/cni",
        "node.cloudprovider.kubernetes.io/uninitialized",
        "cloud.google.com/impending-node-termination",
        "ToBeDeletedByClusterAutoscaler",
        "dedicated",
    ];
    assert_eq!(keys.map(pending), [0, 0, 0, 0, 1]);
}

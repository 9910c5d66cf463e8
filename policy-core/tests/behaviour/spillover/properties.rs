use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::support::seeded;

const RUNGS: [&str; 6] = [
    "{machineType: n4-standard-4}",
    "{machineType: n4-highmem-8, spot: true}",
    "{machineFamily: n4d}",
    "{machineFamily: n4, minCores: 16}",
    "{machineType: c4-highcpu-2, maxPodsPerNode: 10}",
    "{machineType: n2-standard-8, location: {zones: [us-central1-a]}}",
];
const SELECTORS: [&str; 4] = [
    "",
    N4,
    "matchExpressions: [{key: cloud.google.com/gke-spot, operator: DoesNotExist}]",
    "matchLabels: {topology.kubernetes.io/zone: us-central1-a}",
];
const STEERING: [&str; 4] = [
    "",
    "",
    "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
     [{labelSelector: {matchLabels: {app: w0}}, topologyKey: kubernetes.io/hostname}]}}",
    "topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, \
     whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: w1}}}]",
];

fn caps() -> impl Strategy<Value = String> {
    let limit = (select(&["cpu: ", "memory: ", "nodes: "][..]), 0..80).prop_map(|(name, count)| {
        if name == "memory: " { format!("{name}{}Gi", 4 * count) } else { format!("{name}{count}") }
    });
    prop::collection::vec((select(&SELECTORS[..]), limit), 0..4).prop_map(|caps| {
        caps.iter().zip(0..).map(|((selector, limit), n)| quota(&format!("q{n}"), selector, limit)).collect()
    })
}

fn classes() -> impl Strategy<Value = String> {
    (prop::collection::vec(select(&RUNGS[..]), 1..4), caps())
        .prop_map(|(rungs, caps)| ladder(&rungs.join(", ")) + &caps)
}

/// With how many pods it asks for.
fn inputs() -> impl Strategy<Value = (String, u32)> {
    let workload = (0..60_u32, 0..5000, 0..12_000, select(&STEERING[..]));
    (classes(), prop::collection::vec(workload, 1..4)).prop_map(|(classes, workloads)| {
        let texts = workloads.iter().zip(0..).map(|((replicas, cpu, memory, steering), n)| {
            let requests = format!("requests: {{cpu: {cpu}m, memory: {memory}Mi}}");
            deployment(&format!("w{n}"), *replicas, &requests, &format!("{IN_CLASS}, {steering}"))
        });
        (classes + &texts.collect::<String>(), workloads.iter().map(|it| it.0).sum())
    })
}

fn amount(text: &str) -> f64 {
    let units = [("m", 1e-3), ("Ki", 1024.0), ("Mi", 1_048_576.0), ("Gi", 1_073_741_824.0), ("", 1.0)];
    units.iter().find_map(|(unit, factor)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * factor)).unwrap()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn placed_and_pending_pods_are_those_asked_for((text, asked) in inputs()) {
        let report = spill(&text);
        prop_assert_eq!(rungs(&report).iter().map(|(_, pods)| pods).sum::<u32>() + report.pending_pods, asked);
        prop_assert_eq!(report.asked_pods, asked);
    }

    /// The use is summed again from the nodes of the report.
    #[test]
    fn no_new_node_takes_a_quota_past_its_limit((text, _) in inputs()) {
        let report = spill(&text);
        for quota in &report.quotas {
            let limit = &quota.resources[0];
            let used = report.classes[0].all_rungs().flat_map(|rung| &rung.machines).map(|it| {
                let nodes = match quota.selector.as_str() {
                    "" => it.nodes,
                    "!cloud.google.com/gke-spot" => it.nodes * u32::from(!it.spot),
                    selector if selector.ends_with("=n4") => it.nodes * u32::from(it.machine_type.starts_with("n4-")),
                    _ => it.zones.iter().filter(|it| it.zone == "us-central1-a").map(|it| it.nodes).sum(),
                };
                f64::from(nodes) * it.capacity.get(&limit.name).map_or(1.0, amount)
            });
            prop_assert!(used.sum::<f64>() <= amount(&limit.limit), "{quota:?}");
        }
    }

    #[test]
    fn an_invalid_quota_changes_nothing((text, _) in inputs(), selector in select(&[
        "matchLabels: {node.kubernetes.io/instance-type: n4-standard-4}",
        "matchExpressions: [{key: cloud.google.com/machine-family, operator: NotIn}]",
    ][..])) {
        let (without, with) = (spill(&text), spill(&(text.clone() + &quota("inert", selector, "nodes: 0"))));
        prop_assert_eq!((without.classes, without.workloads), (with.classes, with.workloads));
    }
}

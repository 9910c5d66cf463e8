//! What a report does not show: each node's own pods.

use std::rc::Rc;

use policy_api::{Options, WhatIf};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{Demand, Fleet, World, spill};
use crate::admission::Applied;
use crate::model::{Cluster, Loader};

const AUTOSCALERS: [&str; 3] = [
    "{apiVersion: cloud.google.com/v1, kind: ComputeClass, metadata: {name: default}, spec: {priorities: \
     [{machineType: n4-highcpu-4, maxPodsPerNode: 12}, {machineFamily: n4d}], nodePoolAutoCreation: {enabled: true}}}",
    "{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: main}, spec: {limits: {cpu: 90}}}",
    "{apiVersion: podfit/v1, kind: Scenario, spec: {capacity: {nodeGroups: \
     [{name: a, machineType: e2-standard-2, nodes: 2}, {name: b, machineType: n2-highmem-8}]}}}",
];
const REST: &str = "{apiVersion: podfit/v1, kind: Scenario, spec: {capacity: {systemPods: {cpu: 300m, memory: 1Gi, pods: 3}, \
                    machineTypes: [{name: n2-standard-4}, {name: n2-highmem-16}]}}}";
const APART: &str = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
                     [{labelSelector: {matchLabels: {app: w0}}, topologyKey: kubernetes.io/hostname}]}}";

fn filled(text: &str) -> Fleet {
    let mut loader = Loader::new("input.yaml", false, 0);
    loader.push(text.as_bytes());
    let applied = Applied::new(Cluster::new(&[Rc::new(loader.finish())], &Options::default()).unwrap());
    let world = Rc::new(World::new(&applied, &WhatIf::default(), &[]).unwrap());
    let asks = Demand::new(&world, &applied, &WhatIf::default()).unwrap().asks(&applied).unwrap();
    spill(Fleet::new(world, &applied), asks).unwrap().fleet
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_node_is_overfilled_or_holds_rivals(
        autoscaler in select(&AUTOSCALERS[..]),
        workloads in prop::collection::vec((1..60_i64, 0..3000_i64, 0..9000_i64, any::<bool>()), 1..5),
    ) {
        let deployments = workloads.iter().zip(0..).map(|((replicas, cpu, mib, is_apart), n)| {
            let container = format!("{{name: a, image: a, resources: {{requests: {{cpu: {cpu}m, memory: {mib}Mi}}}}}}");
            let spec = format!("{{containers: [{container}], {}}}", if *is_apart { APART } else { "" });
            format!(
                "---\n{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: w{n}}}, spec: {{replicas: {replicas}, \
                 selector: {{matchLabels: {{app: w{n}}}}}, template: {{metadata: {{labels: {{app: w{n}}}}}, spec: {spec}}}}}}}\n"
            )
        });
        let fleet = filled(&format!("{autoscaler}\n---\n{REST}\n{}", deployments.collect::<String>()));
        prop_assert!(fleet.nodes.iter().any(|node| !node.pods.is_empty()));
        for (id, node) in fleet.nodes.iter().enumerate() {
            let sum = |part: &dyn Fn(usize) -> i64| -> i64 {
                node.pods.iter().map(|(kin, count)| part(*kin) * i64::from(*count)).sum()
            };
            let room = fleet.template(id).allocatable;
            prop_assert!(300 + sum(&|kin| workloads[kin].1) <= room.cpu);
            prop_assert!((1024 + sum(&|kin| workloads[kin].2)) << 20 <= room.memory);
            prop_assert!(3 + sum(&|_| 1) <= room.pods);
            let (shunned, shunning) = (sum(&|kin| (kin == 0).into()), sum(&|kin| workloads[kin].3.into()));
            prop_assert!(shunned == 0 || shunning == 0 || (shunned, shunning, workloads[0].3) == (1, 1, true));
        }
    }
}

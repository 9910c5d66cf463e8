use std::cell::Cell;
use std::collections::BTreeSet;

use policy_api::{Assignment, ContainerRole, CpuOwner};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;

use super::*;
use crate::support::seeded;

fn ids(list: &str) -> BTreeSet<u32> {
    let range = |item: &str| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        first.parse().unwrap()..=last.parse().unwrap()
    };
    list.split_terminator(',').flat_map(range).collect()
}

/// A pod's containers as roles and CPUs, where 0 has no resources, and the CPUs that its budget has to spare.
type Shape = (Vec<(&'static str, u64)>, Option<u64>);

fn shape() -> impl Strategy<Value = Shape> {
    let inits = prop::collection::vec((select(vec!["init", "sidecar"]), 0..4u64), 0..3);
    let containers = (inits, prop::collection::vec((Just("app"), 0..4u64), 1..4));
    (containers.prop_map(|(inits, apps)| [inits, apps].concat()), prop::option::of(0..3u64))
}

fn stored(name: &str, (containers, spare): &Shape) -> String {
    let size = |cpus: u64| if cpus == 0 { "s".to_owned() } else { cpus.to_string() };
    let list: Vec<_> = containers.iter().map(|(role, cpus)| format!("{role} {}", size(*cpus))).collect();
    let budget = spare.map(|spare| (containers.iter().map(|(_, cpus)| cpus).sum::<u64>() + spare).max(1).to_string());
    running(name, &budget.unwrap_or_default(), &list.join(", "))
}

#[test]
fn exclusive_cpu_sets_never_overlap() {
    let layout = (select(vec![1, 2, 4]), 2..9u32, 1..3u32, select(vec!["blocks", "interleaved", "adjacent"]));
    let policies =
        (select(vec!["none", "best-effort", "restricted", "single-numa-node"]), select(vec!["pod", "container"]));
    let inputs = (layout, policies, prop::collection::vec(shape(), 0..3), shape());
    let slices_seen = Cell::new(0);

    let outcome = TestRunner::new(seeded(300)).run(
        &inputs,
        |((cells, cores, threads, numbering), (policy, scope), others, own)| {
            let layout = format!(
                "numaNodes: {cells}, coresPerNumaNode: {cores}, threadsPerCore: {threads}, numbering: {numbering}"
            );
            let others: String =
                others.iter().enumerate().map(|(index, other)| stored(&format!("p{index}"), other)).collect();
            let node = topology(&format!("{layout}, takenCpus: 1")) + &managers(policy, scope) + &others;
            let report = numa(node.clone() + &stored("web", &own));

            // What the others hold is read from an answer in which this pod takes nothing.
            let before = numa(node + &running("web", "", "s"));
            let grid = before.numa_nodes.iter().flat_map(|node| &node.cores).flat_map(|core| &core.cpus);
            let foreign: BTreeSet<_> = grid.filter(|cpu| cpu.owner != CpuOwner::NodeShared).map(|cpu| cpu.id).collect();
            prop_assert!(foreign.contains(&0) && foreign.contains(&1));

            let pool = report.pod_pool.as_ref().map(|pool| ids(&pool.cpus));
            let mut lasting = BTreeSet::new();
            for (container, (_, asked)) in report.containers.iter().zip(&own.0).filter(|_| report.admitted) {
                let cpus = ids(&container.cpu.cpus);
                prop_assert!(!cpus.is_empty() && pool.as_ref().is_none_or(|pool| cpus.is_subset(pool)));
                if container.cpu.assignment != Assignment::NodeShared {
                    prop_assert!(cpus.is_disjoint(&foreign) && cpus.is_disjoint(&ids(&report.node_shared_cpus)));
                }
                if container.cpu.assignment == Assignment::Exclusive {
                    prop_assert!(cpus.len() as u64 == *asked && cpus.is_disjoint(&lasting));
                    prop_assert!(policy != "single-numa-node" || container.cpu.numa_nodes.len() == 1);
                    lasting.extend(cpus.iter().filter(|_| container.role != ContainerRole::Init));
                    slices_seen.set(slices_seen.get() + 1);
                }
            }
            prop_assert!(report.shared_pool.is_none_or(|shared| ids(&shared.cpus).is_disjoint(&lasting)));
            Ok(())
        },
    );
    outcome.unwrap();
    assert!(slices_seen.get() > 100, "only {} slices were given out", slices_seen.get());
}

//! The steps of a resize, each with its verdict.

use policy_api::{Outcome, Stage, Verdict as Mark};

use crate::admission::quota::Account;
use crate::admission::{self, Cause, Server, Step, qos};
use crate::kubelet::room::Room;
use crate::model::{Assumptions, RESIZABLE};
use crate::prose::{counted, listed};
use crate::resize::Verdict;

pub(super) fn of(
    verdict: &Verdict<'_>,
    server: Server<'_>,
    room: &Room<'_>,
    accounts: &[&Account],
    is_never_made: bool,
    assumptions: &mut Assumptions,
) -> Vec<Stage> {
    let (release, pod) = (server.cluster.release, &verdict.subject.pod);
    let ranges = listed(server.limit_ranges.iter().map(|range| range.name()));
    let quotas = listed(accounts.iter().map(|account| account.quota.name()));

    let within = |names: String, kind: &str| match names.as_str() {
        "" => (Mark::Assumed, format!("No {kind} of the input covers the pod.")),
        _ => (Mark::Passed, format!("Within {kind} {names}.")),
    };

    let mut steps = vec![
        ("Patch", Step::Decode, (Mark::Passed, patch_detail(verdict))),
        (
            "Validation",
            Step::Validation,
            (Mark::Passed, format!("The sizes are valid, and the pod stays {}.", qos::of(pod, release))),
        ),
        ("LimitRange", Step::LimitRange, within(ranges, "LimitRange")),
    ];
    if admission::resize::checks_node(release) {
        let result = if is_sized(room) {
            (Mark::Passed, format!("Within what {} can ever hold.", room.machine.describe()))
        } else {
            (Mark::Assumed, "The pod's Node is not in the input.".to_owned())
        };
        steps.push(("Node", Step::Node, result));
    }
    steps.push(("ResourceQuota", Step::Quota, within(quotas, "ResourceQuota")));

    let mut stages = Vec::new();
    let mut refusal = verdict.refusal.as_ref();
    if is_never_made {
        stages.extend(refusal.take().map(|refusal| failed("Create", &refusal.causes)));
    }
    for (name, last_step, (mark, detail)) in steps {
        stages.push(match refusal.take_if(|refusal| refusal.step <= last_step) {
            Some(refusal) => failed(name, &refusal.causes),
            None if verdict.refusal.is_some() && refusal.is_none() => stage(name, Mark::NotReached, ""),
            None => stage(name, mark, detail),
        });
    }
    stages.extend(on_the_node(verdict, server, room, assumptions));
    stages
}

fn is_sized(room: &Room<'_>) -> bool {
    RESIZABLE.iter().any(|resource| room.machine.allocatable(resource).is_some())
}

fn on_the_node(
    verdict: &Verdict<'_>,
    server: Server<'_>,
    room: &Room<'_>,
    assumptions: &mut Assumptions,
) -> [Stage; 2] {
    let unreached = |name| stage(name, Mark::NotReached, "");
    if matches!(verdict.outcome, Outcome::Rejected | Outcome::NoChange) || !verdict.subject.has_kubelet() {
        return ["Kubelet", "Containers"].map(unreached);
    }
    assume_node(verdict, room, server.cluster.sources.iter().map(|source| source.kubelets.len()).sum(), assumptions);
    let allocated = match () {
        () if verdict.node.evicts => {
            stage("Kubelet", Mark::Passed, "The pod is critical, so others are evicted to make room.")
        }
        () if is_sized(room) => stage("Kubelet", Mark::Passed, format!("It fits {}.", room.machine.describe())),
        () => stage("Kubelet", Mark::Assumed, "If the node has room."),
    };
    let restarts = listed(verdict.restarts());
    let applied = if restarts.is_empty() { "None restarts.".to_owned() } else { format!("Restarts {restarts}.") };
    match verdict.outcome {
        Outcome::Infeasible | Outcome::Deferred => [failed("Kubelet", verdict.causes()), unreached("Containers")],
        Outcome::Blocked => [allocated, failed("Containers", verdict.causes())],
        _ if verdict.node.unknown_usage.is_empty() => [allocated, stage("Containers", Mark::Passed, applied)],
        _ => {
            [allocated, stage("Containers", Mark::Assumed, format!("If memory use is below the new limit. {applied}"))]
        }
    }
}

fn assume_node(verdict: &Verdict<'_>, room: &Room<'_>, kubelets: usize, assumptions: &mut Assumptions) {
    let (machine, node) = (&room.machine, room.machine.describe());
    let unsized_for = listed(RESIZABLE.into_iter().filter(|resource| machine.allocatable(resource).is_none()));
    if !unsized_for.is_empty() {
        assumptions
            .add(format!("The input does not say how much {unsized_for} {node} has, so it is taken to have room."));
    }
    if is_sized(room) && room.unlisted.is_empty() {
        let others = room.tenants.iter().filter(|tenant| !tenant.placed.object.is(verdict.subject.source)).count();
        assumptions.add(format!(
            "The input has {} on {node}, and there are taken to be no more.",
            counted(others, "other pod")
        ));
    }
    if is_sized(room) && (verdict.subject.pod.spec.node_name.is_none() || verdict.subject.count > 1) {
        assumptions.add(format!("The input does not show where the pods run. Each is taken to have a node like {node}, with no other replica on it."));
    }
    if machine.node.is_some_and(|node| node.declared_features.is_none())
        && verdict.asked.spec.resources != verdict.subject.pod.spec.resources
    {
        assumptions.add(format!(
            "The input does not show what features {node} declares, and it is taken to resize spec.resources."
        ));
    }
    if let Some(kubelet) = machine.kubelet.filter(|_| kubelets > 1) {
        let origin = &kubelet.head.origin;
        assumptions.add(format!(
            "Of several KubeletConfigurations, the one at {}:{} is taken. A Scenario can give each node its own.",
            origin.piece.file, origin.line
        ));
    }
    if machine.kubelet.is_none() {
        assumptions.add(
            "No KubeletConfiguration is in the input, so the node has no static CPU or memory policy and no swap.",
        );
    }
    if machine.stated(|stated| stated.cgroup_version).is_none() {
        assumptions.add("The node uses cgroup v2.");
    }
    if !verdict.node.unknown_usage.is_empty() {
        assumptions.add(format!(
            "The memory use of {} is not in the input, and is taken to be below the new limit.",
            listed(&verdict.node.unknown_usage)
        ));
    } else if verdict.node.checked_usage {
        assumptions.add("The kubelet counts page cache as use, and PodMetrics does not, so a limit just above its figure can still be blocked.");
    }
}

fn patch_detail(verdict: &Verdict<'_>) -> String {
    let defaults = verdict.defaults.iter().take(8).map(|default| format!(" {default}"));
    format!("Applies to the pod.{}", defaults.collect::<String>())
}

fn stage(name: &str, verdict: Mark, detail: impl Into<String>) -> Stage {
    Stage { name: name.to_owned(), verdict, detail: detail.into(), causes: Vec::new() }
}

fn failed(name: &str, causes: &[Cause]) -> Stage {
    Stage { causes: causes.iter().map(Cause::explained).collect(), ..stage(name, Mark::Failed, "") }
}

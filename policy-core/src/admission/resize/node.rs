//! The plugins that look at a bound pod's Node: `NodeDeclaredFeatureValidator` and `PodResizeValidator`.

use crate::admission::{Cause, Refusal, Step, totals};
use crate::model::{CPU, Gate, Machine, Node, Object, PodSpec, RESIZABLE, Release};
use crate::prose::listed;

pub(crate) fn is_checked(release: Release) -> bool {
    release.is_at_least(36) || release.has(Gate::NodeDeclaredFeatures)
}

/// Passes where the input says nothing of the node.
pub(super) fn check(old: &PodSpec, new: &PodSpec, machine: &Machine<'_>, release: Release) -> Result<(), Refusal> {
    let undeclared = || {
        machine
            .node
            .filter(|_| release.has(Gate::NodeDeclaredFeatures))
            .and_then(|node| undeclared_features(old, new, node))
    };
    let unfit = || release.is_at_least(36).then(|| other_system(machine).or_else(|| too_large(new, machine))).flatten();
    let cause = (old != new).then(|| undeclared().or_else(unfit)).flatten();
    Refusal::unless_empty(Step::Node, cause.map(|cause| cause.bound_by(machine.describe())))
}

fn undeclared_features(old: &PodSpec, new: &PodSpec, node: &Object<Node>) -> Option<Cause> {
    let declared = node.declared_features.as_ref()?;
    let changes_init =
        old.inits().zip(new.inits()).any(|(old, new)| old.is_plain_init() && old.resources != new.resources);
    let needs = [
        (Gate::InPlacePodLevelResourcesVerticalScaling, old.resources != new.resources),
        (Gate::InPlacePodVerticalScalingInitContainers, changes_init),
    ];
    let needed = needs.into_iter().filter(|(_, is_needed)| *is_needed).map(|(gate, _)| gate.name());
    let missing: Vec<_> = needed.filter(|name| !declared.iter().any(|declared| declared == name)).collect();
    (!missing.is_empty()).then(|| {
        Cause::plain(format!(
            "pod update requires features {} which are not available on node {:?}",
            missing.join(", "),
            node.name().as_str()
        ))
        .why(format!("Node {} does not list {} in status.declaredFeatures.", node.name(), listed(&missing)))
        .fix(format!("Turn on {} in that kubelet, or upgrade it.", listed(&missing)))
    })
}

fn other_system(machine: &Machine<'_>) -> Option<Cause> {
    let labelled = machine.node.and_then(|node| node.head.meta.labels.get("kubernetes.io/os"));
    let system = labelled.or(machine.stated(|stated| stated.os.as_deref())).filter(|system| *system != "linux")?;
    let cause = Cause::plain(format!(
        "pod resize is only supported on linux nodes, node {:?} is {system:?}",
        machine.name.as_deref().unwrap_or_default()
    ));
    Some(cause.why("Only Linux can resize a running container.").fix("Only a new pod will do."))
}

fn too_large(new: &PodSpec, machine: &Machine<'_>) -> Option<Cause> {
    // The server knows only the Node. The Scenario stands in for one that is not in the input.
    let allocatable = |name| machine.node.and_then(|node| node.allocatable.get(name)).or(machine.allocatable(name));
    let requests = totals::effective(new).requests;
    let over = RESIZABLE.into_iter().filter_map(|name| Some((name, requests.get(name)?, allocatable(name)?)));
    let over: Vec<_> = over.filter(|(_, request, allocatable)| request > allocatable).collect();
    let clauses = over.iter().map(|&(name, request, allocatable)| {
        let [request, allocatable] =
            [request, allocatable].map(|value| if name == CPU { value.milli_value() } else { value.value() });
        format!("{name}, requested: {request}, allocatable: {allocatable}")
    });
    (!over.is_empty()).then(|| {
        let asked = listed(over.iter().map(|(name, request, _)| format!("{request} of {name}")));
        let most = listed(over.iter().map(|(name, _, allocatable)| format!("{allocatable} of {name}")));
        Cause::plain(format!(
            "node didn't have enough allocatable resources: {}",
            clauses.collect::<Vec<_>>().join("; ")
        ))
        .why(format!("The pod would request {asked}, more than {} has for all its pods together.", machine.describe()))
        .fix(format!("Request at most {most}, less what the other pods hold, or move to a larger node."))
    })
}

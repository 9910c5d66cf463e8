//! The Priority and RuntimeClass admission plugins. A class that is not in the input is taken to exist.

use super::{Cause, Refusal, Step};
use crate::model::{Assumptions, Cluster, PodSpec, PriorityClass};

const HIGHEST_USER_PRIORITY: i32 = 1_000_000_000;

pub(super) fn set_priority(
    spec: &mut PodSpec,
    cluster: &Cluster,
    assumptions: &mut Assumptions,
) -> Result<(), Refusal> {
    if spec.priority_class_name.is_none() {
        let defaults = cluster.priority_classes.values().filter(|class| class.is_global_default);
        spec.priority_class_name =
            defaults.min_by_key(|class| (class.value, class.name())).map(|class| class.name().clone());
    }
    let Some(name) = &spec.priority_class_name else { return check_classless(spec.priority, cluster, assumptions) };
    let Some(value) =
        cluster.priority_classes.get(name).map(|class| class.value).or(PriorityClass::built_in_value(name))
    else {
        assumptions.add(format!("PriorityClass {name} is not in the input, and is taken to exist."));
        return Ok(());
    };
    spec.priority.replace(value).filter(|typed| *typed != value).map_or(Ok(()), |typed| refuse_priority(typed, value))
}

/// A pod with no class has priority 0, unless a global default that is not in the input gives it the typed one. There is
/// none such above the highest that users may define, or where the built-in classes show that all were dumped.
fn check_classless(priority: Option<i32>, cluster: &Cluster, assumptions: &mut Assumptions) -> Result<(), Refusal> {
    let Some(typed) = priority.filter(|typed| *typed != 0) else { return Ok(()) };
    if typed > HIGHEST_USER_PRIORITY
        || PriorityClass::BUILT_IN.iter().all(|(name, _)| cluster.priority_classes.contains_key(*name))
    {
        return refuse_priority(typed, 0);
    }
    assumptions.add(format!(
        "A globalDefault PriorityClass with the value {typed} is taken to exist. Without it, a pod that has priority: \
         {typed} and no priorityClassName is refused."
    ));
    Ok(())
}

fn refuse_priority(typed: i32, computed: i32) -> Result<(), Refusal> {
    let message = format!(
        "the integer value of priority ({typed}) must not be provided in pod spec; priority admission controller \
         computed {computed} from the given PriorityClass name"
    );
    let cause = Cause::plain(message).at("spec.priority").why("A pod's priority comes from its class.");
    Refusal::unless_empty(Step::Classes, [cause.fix("Remove spec.priority, and let priorityClassName decide.")])
}

pub(super) fn set_overhead(
    spec: &mut PodSpec,
    cluster: &Cluster,
    assumptions: &mut Assumptions,
) -> Result<(), Refusal> {
    let Some(name) = &spec.runtime_class_name else { return Ok(()) };
    let Some(class) = cluster.runtime_classes.get(name) else {
        assumptions
            .add(format!("RuntimeClass {name} is not in the input. It is taken to exist, and to add no overhead."));
        return Ok(());
    };
    match &class.overhead {
        Some(overhead) if spec.overhead.is_empty() || spec.overhead == *overhead => {
            spec.overhead = overhead.clone();
            Ok(())
        }
        Some(overhead) => refuse_overhead(
            "Pod's Overhead doesn't match RuntimeClass's defined Overhead",
            format!("RuntimeClass {name} has the overhead {}.", overhead.amounts()),
        ),
        None => Ok(()),
    }
}

pub(super) fn check_overhead(spec: &PodSpec, cluster: &Cluster) -> Result<(), Refusal> {
    let class = spec.runtime_class_name.as_ref().map(|name| cluster.runtime_classes.get(name));
    if spec.overhead.is_empty() || class.is_some_and(|class| class.is_none_or(|class| class.overhead.is_some())) {
        return Ok(());
    }
    refuse_overhead(
        "Pod Overhead set without corresponding RuntimeClass defined Overhead",
        "Only a RuntimeClass can give a pod overhead.".into(),
    )
}

fn refuse_overhead(message: &str, why: String) -> Result<(), Refusal> {
    let cause = Cause::plain(format!("pod rejected: {message}")).at("spec.overhead").why(why);
    Refusal::unless_empty(Step::Classes, [cause.fix("Remove spec.overhead: the server fills it in.")])
}

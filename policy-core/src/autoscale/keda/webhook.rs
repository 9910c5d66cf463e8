//! What KEDA's admission webhook refuses (`scaledobject_webhook.go`). The messages are podfit's own.

use crate::admission::{Applied, Cause};
use crate::model::{Cluster, Hpa, Kind, Object, ScaledObject, strict};
use crate::prose::clipped;

const LONGEST_NAME: usize = 63;

/// Whether KEDA made this HPA for the ScaledObject, or is told to take it over.
fn is_own(scaled: &Object<ScaledObject>, hpa: &Object<Hpa>) -> bool {
    let meta = &hpa.head.meta;
    let is_made = meta.owner.as_ref().is_some_and(|(kind, name)| *kind == Kind::ScaledObject && name == scaled.name())
        || meta.labels.get("scaledobject.keda.sh/name") == Some(scaled.name());
    let is_claimed = scaled.head.meta.annotations.get("scaledobject.keda.sh/transfer-hpa-ownership") == Some("true");
    is_made || (meta.name == scaled.name_of_hpa() && (is_claimed || scaled.hpa_name.is_none()))
}

/// Its HPA, if that is in the input.
pub(crate) fn own_hpa<'a>(scaled: &Object<ScaledObject>, cluster: &'a Cluster) -> Option<&'a Object<Hpa>> {
    cluster.hpas_on(&scaled.head, &scaled.target).iter().find(|hpa| is_own(scaled, hpa))
}

fn refusal(at: impl Into<String>, message: impl Into<String>, why: &str, fix: impl Into<String>) -> Cause {
    Cause::plain(message).at(at).why(why).fix(fix)
}

/// Why it would be refused: that it cannot be decoded, or else by the webhook.
pub(crate) fn refusals(scaled: &Object<ScaledObject>, applied: &Applied) -> Vec<Cause> {
    if let Some(message) = strict::refusal(scaled.head.kind, scaled.head.faults_in(applied.cluster.release)) {
        return vec![Cause::plain(message)];
    }
    let mut causes = Vec::new();
    rivals(scaled, &applied.cluster, &mut causes);
    counts(scaled, &mut causes);
    triggers(scaled, &mut causes);
    requests(scaled, applied, &mut causes);
    causes.truncate(crate::limits::FAULTS_PER_OBJECT);
    causes
}

/// Of two ScaledObjects, the later is refused.
fn rivals(scaled: &Object<ScaledObject>, cluster: &Cluster, causes: &mut Vec<Cause>) {
    let peers = cluster.scaled_objects_on(&scaled.head, &scaled.target);
    let earlier = peers.first().filter(|first| !first.is(scaled)).map(|first| &first.head);
    let is_exempt =
        |hpa: &Object<Hpa>| hpa.head.meta.annotations.get("validations.keda.sh/hpa-ownership") == Some("false");
    let hpa = cluster.hpas_on(&scaled.head, &scaled.target).iter().find(|hpa| !is_own(scaled, hpa) && !is_exempt(hpa));
    causes.extend(earlier.or(hpa.map(|hpa| &hpa.head)).map(|rival| {
        let message = format!("{} is already managed by {rival}", scaled.target);
        refusal(
            "spec.scaleTargetRef",
            message,
            "Two autoscalers would undo each other.",
            format!("Move the metrics of {rival} into triggers, and delete it."),
        )
    }));

    let name = scaled.name_of_hpa();
    let at =
        if scaled.hpa_name.is_some() { "spec.advanced.horizontalPodAutoscalerConfig.name" } else { "metadata.name" };
    let holder = cluster.hpa_namesakes(scaled).first().filter(|first| !first.is(scaled));
    // Fragments share a name that is only filled in.
    if let Some(other) = holder.filter(|other| other.hpa_name.is_some() || scaled.hpa_name.is_some()) {
        let message = format!("the HPA name {name} is already used by {}", other.head);
        causes.push(refusal(at, message, "Each ScaledObject owns one HPA.", "Choose another name."));
    }
    for (at, name) in [("metadata.name", scaled.name()), (at, &name)]
        .into_iter()
        .filter(|(_, name)| name.len() > LONGEST_NAME)
        .take(1)
    {
        let message = format!("the name {} is longer than {LONGEST_NAME} characters", clipped(name));
        causes.push(refusal(at, message, "It becomes the value of a label.", "Shorten it."));
    }
}

fn counts(scaled: &ScaledObject, causes: &mut Vec<Cause>) {
    // An explicit minimum of 0 is read as the HPA's 1, and an absent one as 0.
    let (min, max) = (scaled.min_replica_count.map_or(0, |min| min.max(1)), scaled.max_replicas());
    if min > max {
        let message = format!("minReplicaCount {min} is above maxReplicaCount {max}");
        causes.push(refusal(
            "spec.minReplicaCount",
            message,
            "They bound the HPA.",
            format!("Set maxReplicaCount to {min} or more."),
        ));
    }
    if let Some(idle) = scaled.idle_replica_count.filter(|idle| *idle >= min) {
        let message = format!("idleReplicaCount {idle} is not below minReplicaCount {min}");
        causes.push(refusal(
            "spec.idleReplicaCount",
            message,
            "The idle count lies below the HPA's range.",
            "Remove it, or raise minReplicaCount.",
        ));
    }
    if scaled.fallback.as_ref().is_some_and(|fallback| fallback.replicas < 0 || fallback.failure_threshold < 0) {
        causes.push(refusal(
            "spec.fallback",
            "fallback has a negative number",
            "Both of its numbers are counts.",
            "Use 0 or more.",
        ));
    }
}

fn triggers(scaled: &ScaledObject, causes: &mut Vec<Cause>) {
    if scaled.triggers.is_empty() {
        causes.push(refusal("spec.triggers", "there are no triggers", "It has nothing to scale on.", "Add a trigger."));
    } else if scaled.triggers.iter().all(|trigger| trigger.is_resource()) {
        let why = "KEDA does not read cpu and memory itself; only the HPA does.";
        if scaled.min_replica_count.unwrap_or(0) == 0 {
            let message = "cpu and memory triggers alone cannot scale to zero";
            causes.push(refusal(
                "spec.minReplicaCount",
                message,
                why,
                "Set minReplicaCount to 1, or add another kind of trigger.",
            ));
        }
        if scaled.fallback.is_some() {
            causes.push(refusal(
                "spec.fallback",
                "fallback needs a trigger other than cpu and memory",
                why,
                "Remove fallback.",
            ));
        }
    }
    let mut names = rustc_hash::FxHashSet::default();
    for (index, trigger) in scaled.triggers.iter().enumerate() {
        if let Some(name) = trigger.name.as_ref().filter(|name| !names.insert(*name)) {
            let message = format!("two triggers are named {name}");
            causes.push(refusal(
                format!("spec.triggers[{index}].name"),
                message,
                "The name tells their metrics apart.",
                "Rename one.",
            ));
        }
        if trigger.use_cached_metrics && (trigger.is_resource() || trigger.kind == "cron") {
            let message = format!("a {} trigger does not support useCachedMetrics", trigger.kind);
            causes.push(refusal(
                format!("spec.triggers[{index}].useCachedMetrics"),
                message,
                "It queries nothing that could be cached.",
                "Remove it.",
            ));
        }
    }
    if let Some(modifiers) = &scaled.scaling_modifiers {
        let target = modifiers.target.as_ref().and_then(|target| target.parse::<f64>().ok());
        if modifiers.formula.is_empty() || !target.is_some_and(|target| target > 0.0) {
            let message = "scalingModifiers needs a formula and a target above 0";
            causes.push(refusal(
                "spec.advanced.scalingModifiers",
                message,
                "They make the HPA's one External metric.",
                "Give both.",
            ));
        }
    }
}

/// The pod is taken with its defaults, so that a limit or a LimitRange will do. Sidecars are not checked.
fn requests(scaled: &Object<ScaledObject>, applied: &Applied, causes: &mut Vec<Cause>) {
    let is_checked = matches!(scaled.target.workload_kind(), Some(Kind::Deployment | Kind::StatefulSet));
    let row = applied.cluster.target_index(&scaled.head, &scaled.target).filter(|_| is_checked);
    let row = row.filter(|row| applied.cluster.rows[*row].head().filled_in.is_none());
    let Some(pod) = row.and_then(|row| applied.fates[row].pod.as_ref()) else { return };
    for (index, trigger) in scaled.triggers.iter().enumerate().filter(|(_, trigger)| trigger.is_resource()) {
        let resource = trigger.kind.as_str();
        let lacking = pod.spec.containers.iter().find(|container| {
            let (resources, wanted) = (&container.resources, trigger.setting("containerName"));
            wanted.is_none_or(|wanted| wanted == container.name)
                && resources.requests.positive(resource).or(resources.limits.positive(resource)).is_none()
        });
        causes.extend(lacking.map(|container| {
            let message = format!("container {} has no {resource} request for the {resource} trigger", container.name);
            refusal(
                format!("spec.triggers[{index}].type"),
                message,
                "The webhook asks for one even with an AverageValue target.",
                format!("Give it a {resource} request."),
            )
        }));
    }
}

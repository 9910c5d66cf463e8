//! `ValidateHorizontalPodAutoscaler`. The server names v2's fields whichever version was sent.

use std::fmt::Arguments;

use super::defaulted;
use crate::admission::{Cause, quoted};
use crate::model::{
    CrossVersionRef, Gate, Hpa, HpaSpec, HpaVersion, Kind, MetricKind, MetricSpec, Object, Release, ScalingRules,
    names, strict,
};

/// Why the server would refuse it: that it cannot be decoded, or else its faults.
pub(crate) fn refusals(hpa: &Object<Hpa>, release: Release) -> Vec<Cause> {
    if let Some(message) = strict::refusal(hpa.head.kind, hpa.head.faults_in(release)) {
        let version = if hpa.version == HpaVersion::V1 { "\"v1\" cannot" } else { "\"v2\" cannot" };
        return vec![Cause::plain(message.replacen("\"v2\" cannot", version, 1))];
    }
    let lacks_target = hpa.head.filled_in.is_some() && hpa.spec.target.name.is_empty();
    let causes = faults(&hpa.spec, release).into_iter();
    let located = causes.filter(|cause| !(lacks_target && cause.at.starts_with("spec.scaleTargetRef"))).map(|cause| {
        let is_v1_target = hpa.version == HpaVersion::V1 && cause.at.ends_with("resource.target.averageUtilization");
        if is_v1_target { cause.at("spec.targetCPUUtilizationPercentage") } else { cause }
    });
    located.collect()
}

/// Takes a spec as typed.
pub(crate) fn faults(spec: &HpaSpec, release: Release) -> Vec<Cause> {
    let spec = defaulted(spec, release);
    let mut causes = Vec::new();
    bounds(&spec, release, &mut causes);
    reference(&spec.target, format_args!("spec.scaleTargetRef"), &mut causes);
    if release.is_at_least(34)
        && spec.target.group().is_empty()
        && spec.target.kind != Kind::ReplicationController.name()
    {
        let version = spec.target.workload_kind().map_or("GROUP/VERSION", Kind::api_version);
        causes.push(
            Cause::invalid(
                "spec.scaleTargetRef.apiVersion",
                quoted(&spec.target.api_version),
                "apiVersion must specify API group",
            )
            .why("The target is looked up by its group and kind.")
            .fix(format!("Set apiVersion: {version}.")),
        );
    }
    for (index, spec) in spec.metrics.iter().enumerate() {
        metric(spec, format_args!("spec.metrics[{index}]"), &mut causes);
    }
    if spec.min_replicas == Some(0) && spec.metrics.iter().all(|metric| metric.kind.is_per_pod()) {
        causes.push(
            Cause::forbidden(
                "spec.metrics",
                "must specify at least one Object or External metric to support scaling to zero replicas",
            )
            .at("spec.minReplicas")
            .why("With no pods there is no per-pod metric to scale back up on.")
            .fix("Add an Object or External metric, or set minReplicas to 1."),
        );
    }
    if let Some(behavior) = &spec.behavior {
        rules(&behavior.scale_up, format_args!("spec.behavior.scaleUp"), &mut causes);
        rules(&behavior.scale_down, format_args!("spec.behavior.scaleDown"), &mut causes);
    }
    causes.truncate(crate::limits::FAULTS_PER_OBJECT);
    causes
}

fn bounds(spec: &HpaSpec, release: Release, causes: &mut Vec<Cause>) {
    let (min, max) = (spec.min_replicas.unwrap_or(1), spec.max_replicas);
    let least = i32::from(!release.has(Gate::HPAScaleToZero));
    if min < least {
        let way = if min == 0 {
            format!(" Zero needs {}, or KEDA.", release.way_to(Gate::HPAScaleToZero))
        } else {
            String::new()
        };
        causes.push(
            Cause::invalid("spec.minReplicas", min, format!("must be greater than or equal to {least}"))
                .why(format!("An HPA keeps at least {least} in Kubernetes {release}."))
                .fix(format!("Set minReplicas to 1.{way}")),
        );
    }
    let fix = format!("Set maxReplicas to {} or more.", min.max(1));
    if max < 1 {
        causes.push(
            Cause::invalid("spec.maxReplicas", max, "must be greater than 0").why("It has no default.").fix(&fix),
        );
    }
    if max < min {
        let cause = Cause::invalid("spec.maxReplicas", max, "must be greater than or equal to `minReplicas`");
        causes.push(cause.why(format!("minReplicas is {min}.")).fix(fix));
    }
}

fn required(path: String, detail: &str) -> Cause {
    let fix = format!("Set {}.", path.rsplit('.').next().unwrap_or_default());
    Cause::required(path, detail).why("It has no default.").fix(fix)
}

fn reference(to: &CrossVersionRef, path: Arguments<'_>, causes: &mut Vec<Cause>) {
    for (field, value) in [("kind", &to.kind), ("name", &to.name)] {
        if value.is_empty() {
            causes.push(required(format!("{path}.{field}"), ""));
        } else {
            path_segment(value, format_args!("{path}.{field}"), causes);
        }
    }
}

/// `IsValidPathSegmentName`.
fn path_segment(name: &str, path: Arguments<'_>, causes: &mut Vec<Cause>) {
    for sign in ['/', '%'].into_iter().filter(|sign| name.contains(*sign)) {
        let cause = Cause::invalid(path, quoted(name), format!("may not contain '{sign}'"));
        causes.push(cause.why("It becomes one segment of a URL.").fix(format!("Give the name without {sign}.")));
    }
}

fn metric(spec: &MetricSpec, path: Arguments<'_>, causes: &mut Vec<Cause>) {
    if spec.declared.is_empty() {
        causes.push(required(format!("{path}.type"), "must specify a metric source type"));
    }
    let has_block = spec.blocks.contains(&spec.kind);
    if spec.declared != spec.kind.name() {
        let cause =
            Cause::unsupported(format!("{path}.type"), quoted(&spec.declared), &MetricKind::ALL.map(MetricKind::name));
        causes.push(cause.why("The type says which block is read, and is case-sensitive."));
    } else if !has_block {
        causes.push(required(
            format!("{path}.{}", spec.kind.key()),
            "must populate information for the given metric source",
        ));
    }
    if has_block {
        block(spec, format_args!("{path}.{}", spec.kind.key()), causes);
    }
    for other in spec.blocks.iter().filter(|other| **other != spec.kind && spec.blocks.len() > 1) {
        let cause = Cause::forbidden(format!("{path}.{}", other.key()), "must populate the given metric source only");
        causes.push(
            cause
                .why("An item of metrics has one source.")
                .fix("Start a new item for it, with a dash and its own type."),
        );
    }
}

fn block(spec: &MetricSpec, path: Arguments<'_>, causes: &mut Vec<Cause>) {
    if spec.kind == MetricKind::Object {
        reference(&spec.described_object.clone().unwrap_or_default(), format_args!("{path}.describedObject"), causes);
    }
    match (spec.kind.is_resource(), spec.name.is_empty()) {
        (true, true) => causes.push(required(format!("{path}.name"), "must specify a resource name")),
        (false, true) => causes.push(required(format!("{path}.metric.name"), "must specify a metric name")),
        (false, false) => path_segment(&spec.name, format_args!("{path}.metric.name"), causes),
        (true, false) => {}
    }
    if spec.kind == MetricKind::ContainerResource {
        if !spec.name.is_empty() && !spec.name.contains('/') && !names::is_for_containers(&spec.name) {
            let cause = Cause::invalid(
                format!("{path}.name"),
                quoted(&spec.name),
                "must be a standard resource for containers",
            );
            causes.push(cause.why("Resource names are case-sensitive.").fix("Use cpu or memory."));
        }
        causes.extend(
            spec.container.is_none().then(|| required(format!("{path}.container"), "must specify a container")),
        );
    }
    target(spec, format_args!("{path}.target"), causes);
}

fn target(spec: &MetricSpec, path: Arguments<'_>, causes: &mut Vec<Cause>) {
    if spec.target_type.is_empty() {
        causes.push(required(format!("{path}.type"), "must specify a metric target type"));
    }
    if !["Utilization", "Value", "AverageValue"].contains(&spec.target_type.as_str()) {
        let detail = "must be either Utilization, Value, or AverageValue";
        let cause = Cause::invalid(format!("{path}.type"), quoted(&spec.target_type), detail);
        causes.push(cause.why("It is case-sensitive.").fix("Use Utilization, Value or AverageValue."));
    }
    let positive =
        |cause: Cause| cause.why("The current value is divided by the target.").fix("Give a target above 0.");
    for (field, amount) in [("value", spec.target.value), ("averageValue", spec.target.average_value)] {
        let amount = amount.filter(|amount| !amount.is_positive());
        causes.extend(
            amount
                .map(|amount| positive(Cause::invalid(format!("{path}.{field}"), quoted(amount), "must be positive"))),
        );
    }
    if let Some(percent) = spec.target.average_utilization.filter(|percent| *percent < 1) {
        causes.push(positive(Cause::invalid(format!("{path}.averageUtilization"), percent, "must be greater than 0")));
    }

    let (has_value, has_average) = (spec.target.value.is_some(), spec.target.average_value.is_some());
    let has_utilization = spec.target.average_utilization.is_some();
    let lacks = |field, detail| Some(required(format!("{path}.{field}"), detail));
    let both = |field, detail| {
        Some(
            Cause::forbidden(format!("{path}.{field}"), detail)
                .why("A metric has one target.")
                .fix("Keep one of the two."),
        )
    };
    causes.extend(match spec.kind {
        MetricKind::Pods if !has_average => lacks("averageValue", "must specify a positive target averageValue"),
        MetricKind::Object if !has_value && !has_average => {
            lacks("averageValue", "must set either a target value or averageValue")
        }
        MetricKind::External if !has_value && !has_average => {
            lacks("averageValue", "must set either a target value for metric or a per-pod target")
        }
        MetricKind::External if has_value && has_average => {
            both("value", "may not set both a target value for metric and a per-pod target")
        }
        kind if kind.is_resource() && !has_utilization && !has_average => {
            lacks("averageUtilization", "must set either a target raw value or a target utilization")
        }
        kind if kind.is_resource() && has_utilization && has_average => {
            both("averageValue", "may not set both a target raw value and a target utilization")
        }
        _ => None,
    });
}

fn rules(rules: &ScalingRules, path: Arguments<'_>, causes: &mut Vec<Cause>) {
    let range = |field: Arguments<'_>, value: i32, least: i32, most: i32| {
        let detail = match least {
            _ if value > most => format!("must be less than or equal to {most}"),
            _ if value >= least => return None,
            0 => "must be greater than or equal to zero".to_owned(),
            _ => "must be greater than zero".to_owned(),
        };
        let cause = Cause::invalid(field, value, detail).why("The server bounds it.");
        Some(cause.fix(format!("Use {} or {}.", value.clamp(least, most), if value > most { "less" } else { "more" })))
    };
    causes.extend(range(
        format_args!("{path}.stabilizationWindowSeconds"),
        rules.stabilization_window.unwrap_or(0),
        0,
        3600,
    ));
    let unsupported = |field: Arguments<'_>, value: &str, supported: &[&str]| {
        (!supported.contains(&value))
            .then(|| Cause::unsupported(field, quoted(value), supported).why("It is case-sensitive."))
    };
    let select = rules.select_policy.as_deref().unwrap_or("Max");
    causes.extend(unsupported(format_args!("{path}.selectPolicy"), select, &["Disabled", "Max", "Min"]));
    if rules.policies.as_ref().is_some_and(Vec::is_empty) {
        let cause = Cause::required(format!("{path}.policies"), "must specify at least one Policy");
        causes.push(
            cause
                .why("Only an absent list is defaulted.")
                .fix("Remove it. To stop this direction, set selectPolicy: Disabled."),
        );
    }
    for (index, policy) in rules.policies.iter().flatten().enumerate() {
        let path = format_args!("{path}.policies[{index}]");
        causes.extend(unsupported(format_args!("{path}.type"), &policy.kind, &["Percent", "Pods"]));
        causes.extend(range(format_args!("{path}.value"), policy.value, 1, i32::MAX));
        causes.extend(range(format_args!("{path}.periodSeconds"), policy.period, 1, 1800));
    }
    if let Some(tolerance) = rules.tolerance.filter(|tolerance| tolerance.is_negative()) {
        let cause =
            Cause::invalid(format!("{path}.tolerance"), quoted(tolerance), "must be greater than or equal to 0");
        causes.push(cause.why("It is a distance from the target, in either direction.").fix("Drop the minus sign."));
    }
}

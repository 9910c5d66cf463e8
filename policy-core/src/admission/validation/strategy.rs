//! `ValidateDeploymentStrategy` and its like for DaemonSets and StatefulSets.

use std::fmt::Display;

use serde_json::Value;

use crate::admission::Cause;
use crate::admission::refusal::quoted;
use crate::model::{Kind, Object, RollingUpdate, Strategy, Workload};
use crate::prose::choose;

const ROLLING: &str = "RollingUpdate";
const NOT_A_PERCENT: &str = "a valid percent string must be a numeric string followed by an ending '%' (e.g. '1%',  or \
    '93%', regex used for validation is '[0-9]+%')";

pub(super) fn faults(workload: &Object<Workload>) -> Vec<Cause> {
    let Some(strategy) = workload.strategy.as_deref() else { return Vec::new() };
    let kind = workload.head.kind;
    let (path, types) = match kind {
        Kind::Deployment => ("spec.strategy", ["Recreate", ROLLING]),
        _ => ("spec.updateStrategy", [ROLLING, "OnDelete"]),
    };
    if !types.contains(&strategy.name.as_str()) {
        return vec![unknown_type(strategy, kind, path, &types)];
    }
    let Some(settings) = &strategy.rolling_update else { return Vec::new() };
    let path = format!("{path}.rollingUpdate");
    let unused = |cause: Cause| {
        vec![cause.why(format!("The type {} makes no rolling update.", strategy.name)).fix("Remove rollingUpdate.")]
    };
    match (kind, strategy.name == ROLLING) {
        (Kind::Deployment, false) => {
            unused(Cause::forbidden(path, "may not be specified when strategy `type` is 'Recreate'"))
        }
        (Kind::StatefulSet, false) => {
            unused(Cause::invalid(path, go_struct(settings, kind), "only allowed for updateStrategy 'RollingUpdate'"))
        }
        (Kind::StatefulSet, true) if settings.partition < 0 => {
            vec![negative(&format!("{path}.partition"), settings.partition)]
        }
        (Kind::StatefulSet, true) | (_, false) => Vec::new(),
        (_, true) => amount_faults(settings, kind, &path, workload.head.filled_in.is_some()),
    }
}

pub(super) fn negative(field: &str, count: impl Display) -> Cause {
    Cause::invalid(field, count, "must be greater than or equal to 0")
        .why("The count is negative.")
        .fix("Use 0 or more.")
}

fn unknown_type(strategy: &Strategy, kind: Kind, path: &str, types: &[&str]) -> Cause {
    let settings = strategy.rolling_update.as_ref().map_or("null".to_owned(), |settings| go_struct(settings, kind));
    let shown = format!(r#"{{"Type":{},"RollingUpdate":{settings}}}"#, quoted(&strategy.name));
    let cause = match kind {
        Kind::StatefulSet => Cause::invalid(path, shown, "must be 'RollingUpdate' or 'OnDelete'"),
        _ => Cause::unsupported(path, shown, types),
    };
    cause.at(format!("{path}.type")).why(format!("A {kind} has no such strategy.")).fix(choose(&strategy.name, types))
}

/// As the server prints its own struct.
fn go_struct(settings: &RollingUpdate, kind: Kind) -> String {
    let shown = |amount: &Option<Value>| amount.clone().unwrap_or(0.into());
    match kind {
        Kind::StatefulSet => format!(r#"{{"Partition":{},"MaxUnavailable":null}}"#, settings.partition),
        _ => format!(
            r#"{{"MaxUnavailable":{},"MaxSurge":{}}}"#,
            shown(&settings.max_unavailable),
            shown(&settings.max_surge)
        ),
    }
}

/// What an excerpt leaves out may stand in its base, so it gets no defaults.
fn amount_faults(settings: &RollingUpdate, kind: Kind, path: &str, is_excerpt: bool) -> Vec<Cause> {
    let is_daemon_set = kind == Kind::DaemonSet;
    let [surge_field, unavailable_field] = ["maxSurge", "maxUnavailable"].map(|key| format!("{path}.{key}"));
    let typed =
        [(&unavailable_field, &settings.max_unavailable, true), (&surge_field, &settings.max_surge, is_daemon_set)];
    let mut causes: Vec<_> = typed
        .into_iter()
        .filter_map(|(field, amount, is_capped)| amount_fault(field, amount.as_ref()?, is_capped))
        .collect();

    let or_default = |amount: &Option<Value>, of_daemon_set: i64| {
        amount.clone().or((!is_excerpt).then(|| if is_daemon_set { of_daemon_set.into() } else { "25%".into() }))
    };
    let Some((surge, unavailable)) = or_default(&settings.max_surge, 0).zip(or_default(&settings.max_unavailable, 1))
    else {
        return causes;
    };
    match (is_zero(&surge), is_zero(&unavailable)) {
        (true, true) => {
            let cause = if is_daemon_set {
                Cause::required(unavailable_field, "cannot be 0 when maxSurge is 0")
            } else {
                Cause::invalid(unavailable_field, unavailable, "may not be 0 when `maxSurge` is 0")
            };
            causes.push(cause.why("The rollout could neither add a pod nor take one away.").fix("Raise one of the two."));
        }
        (false, false) if is_daemon_set => causes.push(
            Cause::invalid(surge_field, surge, "may not be set when maxUnavailable is non-zero")
                .why("A DaemonSet either starts the new pod first or stops the old one first, and maxUnavailable is 1 by default.")
                .fix("Set maxUnavailable: 0, or remove maxSurge."),
        ),
        _ => {}
    }
    causes
}

fn amount_fault(field: &str, amount: &Value, is_capped: bool) -> Option<Cause> {
    let Some(text) = amount.as_str() else {
        return amount.as_i64().filter(|count| *count < 0).map(|count| negative(field, count));
    };
    let digits =
        text.strip_suffix('%').filter(|digits| !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit()));
    match digits {
        None => Some(
            Cause::invalid(field, amount, NOT_A_PERCENT)
                .why("A string here is a percentage.")
                .fix("Write a number without quotes, or a percentage such as 25%."),
        ),
        Some(digits) => (is_capped && !digits.parse().is_ok_and(|percent: u8| percent <= 100)).then(|| {
            Cause::invalid(field, amount, "must not be greater than 100%")
                .why("That is more than all the pods.")
                .fix("Use 100% or less.")
        }),
    }
}

/// `getIntOrPercentValue`, for which text that is no number is 0.
fn is_zero(amount: &Value) -> bool {
    let parsed = |text: &str| match text.strip_suffix('%') {
        Some(percent) => percent.parse::<u32>().ok().map(i64::from),
        None => text.parse().ok(),
    };
    amount.as_i64().or_else(|| parsed(amount.as_str()?)).unwrap_or(0) == 0
}

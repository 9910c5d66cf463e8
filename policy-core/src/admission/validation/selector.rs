//! A controller's selector: `ValidateLabelSelector`, and whether it takes in the template's labels.

use serde_json::{Value, json};

use crate::admission::Cause;
use crate::admission::refusal::quoted;
use crate::model::{Kind, Object, Requirement, Selector, Workload};

const FIELD: &str = "spec.selector";

pub(super) fn faults(workload: &Object<Workload>) -> Vec<Cause> {
    let kind = workload.head.kind;
    // A Job's controller adds the labels that its generated selector needs.
    let is_judged = workload.head.filled_in.is_none() && !kind.runs_to_completion();
    let Some(selector) = workload.selector.as_ref().filter(|_| is_judged) else { return Vec::new() };

    let mut causes: Vec<_> = selector.expressions.iter().enumerate().filter_map(malformed).collect();
    if let Some(first) = causes.first() {
        let detail = match kind {
            Kind::Deployment | Kind::ReplicaSet => Some("invalid label selector"),
            Kind::StatefulSet => Some(""),
            _ => None,
        };
        let whole = detail.map(|detail| Cause::invalid(FIELD, dump(selector), detail).why(&first.why).fix(&first.fix));
        causes.extend(whole);
    } else if selector.is_empty() {
        causes.extend(empty(kind));
    } else if !selector.matches(&workload.pod.labels) {
        causes.push(mismatch(workload).in_template(kind));
    }
    causes
}

fn malformed((index, Requirement { operator, values, .. }): (usize, &Requirement)) -> Option<Cause> {
    let field = |name: &str| format!("{FIELD}.matchExpressions[{index}].{name}");
    match (operator.as_str(), values.is_empty()) {
        ("In" | "NotIn", false) | ("Exists" | "DoesNotExist", true) => None,
        ("In" | "NotIn", true) => Some(
            Cause::required(field("values"), "must be specified when `operator` is 'In' or 'NotIn'")
                .why(format!("{operator} compares the label with a list."))
                .fix("List its values, or use Exists or DoesNotExist."),
        ),
        ("Exists" | "DoesNotExist", false) => Some(
            Cause::forbidden(field("values"), "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
                .why(format!("{operator} tests the key alone."))
                .fix("Remove the values, or use In or NotIn."),
        ),
        _ => Some(
            Cause::invalid(field("operator"), quoted(operator), "not a valid selector operator")
                .why("A label selector has four operators.")
                .fix("Use In, NotIn, Exists or DoesNotExist."),
        ),
    }
}

/// As Go writes it: fields in the order of the struct, and none that is empty.
fn dump(selector: &Selector) -> String {
    let expressions = selector.expressions.iter().map(|Requirement { key, operator, values }| {
        let values: Value = values.iter().map(|value| value.as_str()).collect();
        let values = if values == json!([]) { String::new() } else { format!(r#","values":{values}"#) };
        format!(r#"{{"key":{},"operator":{}{values}}}"#, Value::from(key.as_str()), Value::from(operator.as_str()))
    });
    let labels: Value = selector.labels.iter().collect();
    let labels = if labels == json!({}) { String::new() } else { format!(r#""matchLabels":{labels},"#) };
    format!(r#"{{{labels}"matchExpressions":[{}]}}"#, expressions.collect::<Vec<_>>().join(","))
}

fn empty(kind: Kind) -> Option<Cause> {
    let named = match kind {
        Kind::Deployment | Kind::ReplicaSet => "deployment",
        Kind::DaemonSet => "daemonset",
        Kind::StatefulSet => "statefulset",
        _ => return None,
    };
    let cause = Cause::invalid(FIELD, "{}", format!("empty selector is invalid for {named}"));
    Some(cause.why("It would select every pod of the namespace.").fix("Put the template's labels under matchLabels."))
}

fn mismatch(workload: &Object<Workload>) -> Cause {
    let labels = &workload.pod.labels;
    let shown = if labels.iter().next().is_none() { Value::Null } else { labels.iter().collect() };
    Cause::invalid("metadata.labels", shown, "`selector` does not match template `labels`")
        .why(format!("The {} would not recognise its own pods.", workload.head.kind))
        .fix("Give the template every label that the selector asks for.")
}

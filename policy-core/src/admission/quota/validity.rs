//! `ValidateResourceQuotaSpec`. One that is refused is not in force.

use serde_json::Value;

use crate::admission::refusal::{quoted, resource_name};
use crate::admission::{Cause, validation};
use crate::manifest::Templating;
use crate::model::{Name, RESIZABLE, Release, Requirement, ResourceQuota, names};
use crate::prose::choose;

const SCOPES: [&str; 7] = [
    "Terminating",
    "NotTerminating",
    "BestEffort",
    "NotBestEffort",
    "PriorityClass",
    "CrossNamespacePodAffinity",
    "VolumeAttributesClass",
];

const OPERATORS: [&str; 4] = ["In", "NotIn", "Exists", "DoesNotExist"];
const EXPRESSIONS: &str = "spec.scopeSelector.matchExpressions";
const MUST_EXIST: &str = "must be 'Exists' when scope is any of ResourceQuotaScopeTerminating, \
    ResourceQuotaScopeNotTerminating, ResourceQuotaScopeBestEffort, ResourceQuotaScopeNotBestEffort or \
    ResourceQuotaScopeCrossNamespacePodAffinity";

pub(crate) fn faults(quota: &ResourceQuota, release: Release) -> Vec<Cause> {
    let mut causes = Vec::new();
    for (name, value) in quota.hard.iter() {
        let field = format!("spec.hard[{name}]");
        let for_quota =
            (!name.contains('/') && (name == "storage" || !names::is_standard(name)) && Templating::of(name).is_none())
                .then(|| Cause::invalid(&field, resource_name(name, release), "must be a standard resource for quota"));
        let misnamed = validation::name_faults(name, &field, release).into_iter().chain(for_quota);
        causes.extend(misnamed.map(|cause| {
            cause
                .why(format!("A quota has no key {name}."))
                .fix("Use a key such as requests.cpu, limits.memory, pods or requests.nvidia.com/gpu.")
        }));
        causes.extend(validation::value_faults(name, value, &field));
    }
    let (plain, selected) = quota.scopes.split_at(quota.plain_scopes);
    let list = Value::from_iter(plain.iter().map(|scope| scope.key.as_str())).to_string();
    scope_faults(quota, plain, [("spec.scopes", Some(list.as_str())); 3], &mut causes);
    let (name_field, selector) = (format!("{EXPRESSIONS}.scopeName"), go_struct(selected));
    let shown = [(name_field.as_str(), None), (EXPRESSIONS, Some(selector.as_str())), (EXPRESSIONS, Some("null"))];
    scope_faults(quota, selected, shown, &mut causes);
    selected.iter().enumerate().for_each(|(index, scope)| operator_faults(scope, index, &mut causes));
    causes
}

/// `scopes` and `scopeSelector` are each checked alone. For each kind of fault the server names a field and shows a
/// value, which is by default the scope's name.
fn scope_faults(
    quota: &ResourceQuota,
    scopes: &[Requirement],
    [unknown, misapplied, conflicting]: [(&str, Option<&str>); 3],
    causes: &mut Vec<Cause>,
) {
    let fault = |(field, shown): (&str, Option<&str>), name: &str, detail| {
        Cause::invalid(field, shown.map_or_else(|| quoted(name), str::to_owned), detail)
    };
    let has = |name: &str| scopes.iter().any(|scope| scope.key == name);
    let misnamed = scopes.iter().map(|scope| scope.key.as_str()).filter(|name| !SCOPES.contains(name));
    for name in misnamed.take(crate::limits::FAULTS_PER_OBJECT) {
        causes
            .push(fault(unknown, name, "unsupported scope").why("There is no such scope.").fix(choose(name, &SCOPES)));
    }
    for name in SCOPES.into_iter().filter(|name| has(name)) {
        if let Some(key) = quota.hard.names().find(|key| !is_allowed(name, key)) {
            let cause = fault(misapplied, name, "unsupported scope applied to resource")
                .why(format!("A quota with scope {name} cannot count {key}."));
            causes.push(cause.fix("Move that key to a quota without the scope."));
        }
        if has(&format!("Not{name}")) {
            let cause = fault(conflicting, name, "conflicting scopes");
            causes.push(cause.why(format!("No pod is both {name} and Not{name}.")).fix("Keep one."));
        }
    }
}

fn operator_faults(Requirement { key, operator, values }: &Requirement, index: usize, causes: &mut Vec<Cause>) {
    let [operator_field, values_field] = ["operator", "values"].map(|field| format!("{EXPRESSIONS}.{field}"));
    let mut push = |field: &str, cause: Cause| causes.push(cause.at(format!("{EXPRESSIONS}[{index}].{field}")));
    if SCOPES.contains(&key.as_str()) && !key.ends_with("Class") && operator != "Exists" {
        let cause = Cause::invalid(&operator_field, quoted(operator), MUST_EXIST);
        push("operator", cause.why(format!("The scope {key} has no values to compare.")).fix("Use Exists."));
    }
    match (operator.as_str(), values.is_empty()) {
        ("In" | "NotIn", false) | ("Exists" | "DoesNotExist", true) => {}
        ("In" | "NotIn", true) => {
            let detail = "must be at least one value when `operator` is 'In' or 'NotIn' for scope selector";
            let cause = Cause::required(values_field, detail).why(format!("{operator} has nothing to compare with."));
            push("values", cause.fix("List the values, or use Exists."));
        }
        ("Exists" | "DoesNotExist", false) => {
            let detail = "must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector";
            let cause =
                Cause::invalid(values_field, go_list(values), detail).why(format!("{operator} takes no values."));
            push("values", cause.fix("Remove them, or use In or NotIn."));
        }
        _ => {
            let cause = Cause::invalid(operator_field, quoted(operator), "not a valid selector operator");
            push("operator", cause.why("There is no such operator.").fix(choose(operator, &OPERATORS)));
        }
    }
}

/// As the server prints its own `ScopeSelector`.
fn go_struct(scopes: &[Requirement]) -> String {
    let entry = |Requirement { key, operator, values }: &Requirement| {
        format!(r#"{{"ScopeName":{},"Operator":{},"Values":{}}}"#, quoted(key), quoted(operator), go_list(values))
    };
    format!(r#"{{"MatchExpressions":[{}]}}"#, scopes.iter().map(entry).collect::<Vec<_>>().join(","))
}

fn go_list(values: &[Name]) -> Value {
    if values.is_empty() { Value::Null } else { values.iter().map(Name::as_str).collect() }
}

/// `IsResourceQuotaScopeValidForResource`, which looks only at standard keys.
fn is_allowed(scope: &str, key: &str) -> bool {
    let is_compute = RESIZABLE.contains(&key.trim_start_matches("requests.").trim_start_matches("limits."));
    match scope {
        _ if !names::is_standard(key) => true,
        "VolumeAttributesClass" => matches!(key, "persistentvolumeclaims" | "requests.storage"),
        "BestEffort" => key == "pods",
        _ => key == "pods" || is_compute,
    }
}

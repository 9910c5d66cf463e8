use policy_api::Severity;
use serde_json::json;

use super::Findings;
use crate::admission::Applied;
use crate::manifest::schema::{Shape, Struct};
use crate::manifest::{self, Node, Rereader};
use crate::model::strict::{self, Advice, Fault, FaultKind};
use crate::model::{Head, Kind, Release, Selector};
use crate::prose::clipped;

rule! {
    /// A field is misspelt, at the wrong level, or not in this release.
    ///
    /// kubectl asks for strict validation, so the server refuses the object. Helm, and other clients that do not ask,
    /// get a warning at most, and the field is dropped: `request:` for `requests:` then leaves the pod BestEffort.
    /// podfit shows the sizes without the field.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web}
    /// spec:
    ///   containers:
    ///   - name: app
    ///     image: web:1
    ///     resources:
    ///       request: {cpu: 100m}
    /// ```
    ///
    /// Follow the "did you mean", or remove the field.
    "unknown-field", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let mut sources = Rereader::default();
    for (head, fault, place) in findings.faults() {
        let FaultKind::Unknown { key, advice, releases, tolerated } = &fault.kind else { continue };
        // One edit moves all the labels that stand directly under a quota's selector, so the first of them has it.
        let is_stray = |fault: &&Fault| fault.path.starts_with("spec.selector.") && is_misplaced(fault);
        let mut in_selector = head.faults.iter().filter(|fault| fault.path.starts_with("spec.selector"));
        let is_first_stray = head.kind == Kind::CapacityQuota
            && head.faults.iter().find(is_stray).is_some_and(|first| std::ptr::eq(first, fault))
            && in_selector.all(is_misplaced);
        let place = if is_first_stray { head.field("spec.selector") } else { place };
        let draft = findings.add(place, format!("{head} has an unknown field {:?}", fault.path));
        if is_first_stray {
            draft.nest("spec.selector", "matchLabels");
        }
        draft.why(match head.kind {
            Kind::Scenario => "It has no effect.",
            _ => {
                "kubectl's strict validation refuses the object. A client without it, such as Helm, drops the field \
                 instead."
            }
        });
        if head.kind.is_capacity_object() {
            draft.why(of_capacity_object(applied, head, fault));
        }
        draft.fix(match releases {
            Some(releases) if *releases.start() > applied.cluster.release.minor() => {
                format!("It needs Kubernetes 1.{}.", releases.start())
            }
            Some(releases) => format!("It was last in Kubernetes 1.{}.", releases.end()),
            None => fault.suggestion().unwrap_or_else(|| format!("Remove `{}`.", clipped(key))),
        });
        // A guess must never grant a privilege: `unprivileged` is two letters from `privileged`.
        if let Some(Advice::Rename(name)) = advice
            && !name.starts_with("host")
            && !name.to_ascii_lowercase().contains("privilege")
            && let Some((object, schema)) = sources.object(&head.origin).zip(Struct::named(head.kind.name()))
            && let Some((value, holder)) = unknown_value(object, schema, fault)
            && can_hold(holder, name, value, applied.cluster.release)
        {
            draft.retype(&fault.span, key, name);
        }
        if *tolerated {
            draft.severity(Severity::Warning).why("podfit reads the object without it.");
        }
    }
}

/// What stands under the fault's key, and the struct that has no such field.
fn unknown_value<'t>(node: Node<'t>, schema: &'static Struct, fault: &Fault) -> Option<(Node<'t>, &'static Struct)> {
    node.pairs().find_map(|(key, value)| {
        if key.span() == fault.span {
            return Some((value, schema));
        }
        let within = |node: Node<'t>, shape: &Shape| unknown_value(node, shape.as_struct()?, fault);
        match &schema.field(key.as_str()?)?.shape {
            Shape::List(shape) => value.items().find_map(|item| within(item, shape)),
            Shape::Map(shape) => value.entries().find_map(|(_, entry)| within(entry, shape)),
            shape => within(value, shape),
        }
    })
}

/// Whether the server would decode the value under that key: `port: 80` cannot become `ports: 80`.
fn can_hold(holder: &'static Struct, key: &str, value: Node<'_>, release: Release) -> bool {
    // Only `autoscaling/v1` has such a field, and the table at hand is that of `v2`.
    if holder.field(key).is_none() {
        return value.as_integer().is_some();
    }
    let text = json!({ key: value.to_json() }).to_string();
    let faults = manifest::parse_json(&text).and_then(|tree| Some(strict::check(tree.root()?, holder, false)));
    // A slip further in is mended in its turn.
    let is_slip = |fault: &Fault| matches!(fault.kind, FaultKind::Unknown { advice: Some(Advice::Rename(_)), .. });
    faults.is_some_and(|faults| !faults.iter().any(|it| it.applies_in(release) && it.refuses() && !is_slip(it)))
}

fn is_misplaced(fault: &Fault) -> bool {
    matches!(fault.kind, FaultKind::Unknown { advice: Some(Advice::MoveDown(_)), .. })
}

fn of_capacity_object(applied: &Applied, head: &Head, fault: &Fault) -> String {
    let effect = if head.kind == Kind::CapacityQuota && fault.path.starts_with("spec.selector") {
        let mut quotas = applied.cluster.sources.iter().flat_map(|source| &source.capacity_quotas);
        match quotas.any(|quota| std::ptr::eq(&*quota.head, head) && quota.selector == Selector::default()) {
            true => "it is pruned, which leaves the selector empty, and the quota covers the whole cluster",
            false => "it is pruned, and the quota covers more nodes than were meant",
        }
    } else {
        "it is pruned"
    };
    let version = head.faults.iter().find_map(|fault| match &fault.kind {
        FaultKind::Deprecated(version) => Some(version.as_str()),
        _ => None,
    });
    let error = format!("strict decoding error: unknown field {:?}", fault.path);
    let says = strict::undecodable(head.kind, version.unwrap_or(head.kind.api_version()), &error);
    format!("kubectl asks for strict decoding. Without that, as under Helm, {effect}. The server says: {says}")
}

//! AdmissionReview v1: what a request is about, and the response.

use policy_api::{Decision, Deny, Finding, Reviewed, Severity, Unanswerable};
use serde_json::json;

use crate::manifest::Node;
use crate::model::Kind;
use crate::rules::review::Concern;

const API_VERSION: &str = "admission.k8s.io/v1";
/// Past 4,096 characters in all, the API server cuts every warning short.
const WARNINGS: usize = 6;
const WARNING_BYTES: usize = 600;

pub(super) struct Review<'t> {
    uid: &'t str,
    request: Node<'t>,
    /// If it is one that podfit judges.
    kind: Option<Kind>,
    subresource: &'t str,
}

pub(super) enum Subject<'t> {
    Object { kind: Kind, new: Node<'t>, old: Option<Node<'t>> },
    Resize { new: Node<'t>, old: Node<'t> },
}

fn is_judged(kind: Kind) -> bool {
    use Kind::{HorizontalPodAutoscaler, ScaledObject, VerticalPodAutoscaler};
    kind.is_workload()
        || kind.is_capacity_object()
        || matches!(kind, HorizontalPodAutoscaler | VerticalPodAutoscaler | ScaledObject)
}

impl<'t> Review<'t> {
    pub(super) fn read(root: Option<Node<'t>>) -> Result<Self, Unanswerable> {
        let is_review = |root: &Node<'_>| {
            root.text("apiVersion") == Some(API_VERSION) && root.text("kind") == Some("AdmissionReview")
        };
        let root = root.filter(is_review);
        let root = root.ok_or_else(|| Unanswerable::new(format!("the body is no AdmissionReview of {API_VERSION}")))?;
        let request = root.get("request").and_then(|request| Some((request, request.text("uid")?)));
        let (request, uid) = request.ok_or_else(|| Unanswerable::new("the review has no request.uid"))?;
        let kind = request.get("object").and_then(|object| {
            Kind::named(object.text("kind")?)
                .filter(|kind| object.text("apiVersion").is_some_and(|it| kind.is_served_in(it)))
        });
        let subresource = request.text("subResource").unwrap_or_default();
        Ok(Self { uid, request, kind: kind.filter(|kind| is_judged(*kind)), subresource })
    }

    /// Nothing for a request that is let in unjudged.
    pub(super) fn subject(&self) -> Option<Subject<'t>> {
        let (kind, new, old) = (self.kind?, self.request.get("object")?, self.request.get("oldObject"));
        match (self.request.text("operation")?, self.subresource, kind) {
            ("UPDATE", "resize", Kind::Pod) => Some(Subject::Resize { new, old: old? }),
            _ if !self.subresource.is_empty() || self.is_a_controllers_own(new) => None,
            ("CREATE", ..) => Some(Subject::Object { kind, new, old: None }),
            // No size of a pod can change this way, and an object that is going must be able to lose its finalizers.
            ("UPDATE", ..) if kind != Kind::Pod && new.at(&["metadata", "deletionTimestamp"]).is_none() => {
                let spec = |object: Node<'t>| object.get("spec").map(Node::source);
                (spec(new) != spec(old?)).then_some(Subject::Object { kind, new, old })
            }
            _ => None,
        }
    }

    /// Its owner was judged when a person could still mend it. Nobody reads a controller's warnings, and to deny it
    /// would only keep a running workload from replacing its pods.
    fn is_a_controllers_own(&self, object: Node<'_>) -> bool {
        let user = self.request.at(&["userInfo", "username"]).and_then(Node::as_str).unwrap_or_default();
        let mut owners = object.get("metadata").into_iter().flat_map(|metadata| metadata.list("ownerReferences"));
        let is_controller = user.starts_with("system:serviceaccount:") || user == "system:kube-controller-manager";
        let is_owned =
            owners.any(|it| it.flag("controller") && it.text("kind").and_then(Kind::named).is_some_and(is_judged));
        // A kubelet's static pod runs whether or not its mirror is let in.
        user.starts_with("system:node:") || (is_controller && is_owned)
    }

    /// Only what the request brings about is a reason to deny it, so that an old fault does not block a change.
    pub(super) fn answer(&self, concerns: Option<Vec<Concern>>, failures: Vec<String>, deny: &Deny) -> Reviewed {
        let is_judged = concerns.is_some();
        let (denied, mut warned): (Vec<_>, Vec<_>) =
            concerns.into_iter().flatten().partition(|concern| concern.is_new && deny.covers(&concern.finding));
        warned.retain(|concern| concern.finding.severity > Severity::Info);
        warned.sort_by_key(|concern| std::cmp::Reverse(concern.finding.severity));

        let mut response = json!({"uid": self.uid, "allowed": denied.is_empty()});
        let is_warned = !(warned.is_empty() && failures.is_empty());
        if is_warned {
            let shown = warned.iter().take(WARNINGS).map(|concern| warning(&concern.finding));
            let rest = warned.len().saturating_sub(WARNINGS);
            let more = (rest > 0).then(|| format!("podfit: and {rest} more, which `podfit check --live` shows"));
            response["warnings"] =
                failures.iter().map(|it| format!("podfit: {}", sentences([it]))).chain(shown).chain(more).collect();
        }
        if !denied.is_empty() {
            let reasons: Vec<_> = denied.iter().take(WARNINGS).map(|concern| reason(&concern.finding)).collect();
            response["status"] = json!({"code": 403, "reason": "Forbidden", "message": reasons.join("\n")});
        }
        let decision = match () {
            () if !denied.is_empty() => Decision::Denied,
            () if is_warned => Decision::Warned,
            () if is_judged => Decision::Allowed,
            () => Decision::Skipped,
        };
        Reviewed {
            response: json!({"apiVersion": API_VERSION, "kind": "AdmissionReview", "response": response}).to_string(),
            resource: self.resource(),
            decision,
            failures,
            rules: denied.into_iter().chain(warned).map(|concern| concern.finding.rule).collect(),
        }
    }

    /// One of a fixed few, since it labels a metric.
    fn resource(&self) -> String {
        match (self.kind, self.subresource) {
            (Some(Kind::Pod), "resize") => "pods/resize",
            (Some(kind), "") => crate::live::plural(kind).unwrap_or("other"),
            _ => "other",
        }
        .to_owned()
    }
}

fn warning(finding: &Finding) -> String {
    let text = format!("podfit[{}]: {}", finding.rule, sentences([&finding.message, &finding.fix]));
    let shown = &text[..text.floor_char_boundary(WARNING_BYTES)];
    if shown.len() < text.len() { format!("{shown}…") } else { text }
}

fn reason(finding: &Finding) -> String {
    format!("[{}] {}", finding.rule, sentences([&finding.message, &finding.why, &finding.fix]))
}

/// On one line. The server drops a warning that has a control character, and kubectl would print one in a refusal.
fn sentences<const N: usize>(parts: [&String; N]) -> String {
    let mut text = String::new();
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        if !text.is_empty() {
            text += if text.ends_with(['.', '?']) { " " } else { ". " };
        }
        text.extend(part.chars().map(|c| if c.is_control() { ' ' } else { c }));
    }
    text
}

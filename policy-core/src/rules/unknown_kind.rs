use super::Findings;
use crate::admission::Applied;
use crate::manifest::Trouble;
use crate::model::strict::FaultKind;

rule! {
    /// A document's `kind` or `apiVersion` is missing, misspelt or no longer served.
    ///
    /// Kinds are case-sensitive, and `extensions/v1beta1` and the other beta versions of the workloads are gone. Where
    /// podfit can tell which kind is meant, it still gives the sizes.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: pod
    /// metadata: {name: web}
    /// spec:
    ///   containers:
    ///   - name: app
    ///     image: web:1
    /// ```
    ///
    /// Use the kind and version that the finding names.
    "unknown-kind", Error
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    for (head, fault, place) in findings.faults() {
        let FaultKind::NoSuchKind { kind, api_version } = &fault.kind else { continue };
        let (name, version) = (head.kind.name(), head.kind.api_version());
        let message = match api_version {
            Some(given) => format!("{head} is refused: there is no kind {kind:?} in version {given:?}"),
            None => format!("{head} is refused: it has no apiVersion"),
        };
        let draft = findings.add(place, message).why("An object is known by its exact kind and apiVersion together.");
        draft.fix(format!("Did you mean `kind: {name}` with `apiVersion: {version}`?"));
        match api_version {
            _ if kind != name => draft.retype(&fault.span, kind, name),
            // Its metrics are laid out differently, so the version alone is no fix.
            Some(given) if given == "autoscaling/v2beta1" => draft,
            Some(given) => draft.retype(&fault.span, given, version),
            None => draft,
        };
    }
    for (_, problem, place) in findings.problems() {
        match &problem.trouble {
            Trouble::ImpossibleKind(kind) => findings
                .add(place, format!("There is no kind {kind:?}"))
                .why("A kind is made of ASCII letters and digits.")
                .fix("Type it again."),
            Trouble::BareArray => findings
                .add(place, "This is a bare list of objects, which kubectl refuses")
                .why("A document is one object.")
                .fix(r#"Wrap it: {"apiVersion": "v1", "kind": "List", "items": […]}."#),
            Trouble::NoKind => findings
                .add(place, "This document has no kind, and is not a fragment that podfit knows")
                .why(
                    "A fragment is told by its shape: a template, a pod spec, containers, resources, rungs, or the \
                     spec of an autoscaler, a quota, a LimitRange or a ComputeClass.",
                )
                .fix("Add apiVersion and kind, or give the whole object."),
            _ => continue,
        };
    }
}

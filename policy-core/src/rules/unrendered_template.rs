use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::manifest::{Templating, Trouble};

rule! {
    /// The input is a template, not a manifest.
    ///
    /// Until its holes are filled, the sizes that a template gives are not known. A hole in the name of a rung's
    /// machine or accelerator passes the API server, and is a warning.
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
    ///       limits:
    ///         cpu: {{ .Values.cpu }}
    /// ```
    ///
    /// Render it first, as in `helm template RELEASE CHART | podfit check -`.
    "unrendered-template", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let unparsed = findings.problems().filter_map(|(_, problem, place)| match problem.trouble {
        Trouble::Template(templating) => Some((templating, place)),
        _ => None,
    });
    let unfilled = findings.faults().filter_map(|(_, fault, place)| Some((fault.templating()?, place)));
    for (templating, place) in unparsed.chain(unfilled) {
        let (what, fix) = describe(templating);
        findings.add(place, format!("This is {what}")).why("Kubernetes only ever sees the finished manifest.").fix(fix);
    }
    for class in &applied.cluster.provisioning.classes {
        for (index, rung) in class.priorities.iter().enumerate() {
            let names = [
                ("machineFamily", rung.family.as_ref()),
                ("machineType", rung.machine_type.as_ref()),
                ("gpu.type", rung.gpu.as_ref().and_then(|gpu| gpu.model.as_ref())),
                ("tpu.type", rung.tpu.as_ref().and_then(|tpu| tpu.model.as_ref())),
            ];
            for (field, name) in names {
                let Some((what, fix)) = name.and_then(|name| Templating::of(name)).map(describe) else { continue };
                findings
                    .add(class.head.field(format!("spec.priorities[{index}].{field}")), format!("This is {what}"))
                    .severity(Severity::Warning)
                    .why("The API server accepts it as it stands, and then the rung gives no node.")
                    .fix(fix);
            }
        }
    }
}

/// What it is, and the fix.
fn describe(templating: Templating) -> (&'static str, &'static str) {
    match templating {
        Templating::Helm => {
            ("an unrendered Helm template", "Render it first: helm template RELEASE CHART | podfit check -")
        }
        Templating::Braces => {
            ("an unrendered template", "Render it with the tool that it was written for, and check the output.")
        }
        Templating::Variable => {
            ("a variable that has not been filled in", "Fill it in first: envsubst < FILE | podfit check -")
        }
        Templating::Placeholder => ("a placeholder", "Replace it with a value."),
    }
}

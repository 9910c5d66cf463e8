//! Plugins' remarks, drafted like any rule's findings.

use policy_api::plugin::{Field, Remark, Scalar};

use super::Findings;
use crate::admission::Applied;
use crate::model::{Head, Row};

/// Adds those that are about this side, whose first row has the id `first`.
pub(super) fn add(findings: &mut Findings<'_>, applied: &Applied, first: usize, remarks: &[Remark]) {
    for remark in remarks {
        let row = (remark.workload as usize).checked_sub(first).and_then(|row| applied.cluster.rows.get(row));
        let Some(row) = row else { continue };
        let (head, path, is_exact) = place(row, &remark.field);
        let draft = findings.add(head.field(&path), &remark.message);
        draft.rule(&remark.rule).severity(remark.severity).why(&remark.why).fix(&remark.fix);
        match remark.set.as_ref().filter(|_| is_exact) {
            Some(Scalar::Flag(flag)) => draft.set(path, *flag),
            Some(Scalar::Integer(integer)) => draft.set(path, *integer),
            Some(Scalar::Text(text)) => draft.set(path, text.as_str()),
            None => draft,
        };
    }
}

/// The object and path, and whether that is the field itself. An injected container has no place in the manifest.
fn place<'a>(row: &'a Row, field: &Field) -> (&'a Head, String, bool) {
    let template = row.template.as_ref().unwrap_or(&row.workload);
    let in_pod = |path: &str, is_exact| (&*template.head, template.head.kind.template_path(path), is_exact);
    match field {
        Field::Workload(path) => (row.head(), path.clone(), true),
        Field::Pod(path) => in_pod(path, true),
        Field::Container { name, path } => match template.pod.spec.container(name) {
            Some(container) if path.is_empty() => in_pod(&container.path().to_string(), false),
            Some(container) => in_pod(&format!("{}.{path}", container.path()), true),
            None => in_pod("spec.containers", false),
        },
    }
}

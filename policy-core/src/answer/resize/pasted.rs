//! The sizes that a pasted patch or kubectl line asks for.

use policy_api::{ObjectName, PastedResize, Patch, ReadResize, Unanswerable};

use super::ways_out::size_changes;
use crate::admission::Applied;
use crate::model::Kind;
use crate::prose::clipped;
use crate::resize::{Change, Resizer, pasted, target};

pub(in crate::answer) fn pasted(applied: &Applied, request: &ReadResize) -> Result<PastedResize, Unanswerable> {
    if request.text.len() > crate::limits::PATCH_BYTES {
        return Err(Unanswerable::new("the text is longer than any patch that the API server takes"));
    }
    let line = pasted::kubectl_patch(&request.text).transpose()?;
    let named = line.as_ref().map(|line| &line.target).filter(|named| named.name.is_some());
    let in_input = named.and_then(|named| target::find(applied, named).ok());
    let found = in_input.map_or_else(|| target::find(applied, &request.target), Ok)?;
    let head = &found.row.workload.head;

    let mut warnings = Vec::new();
    let kind = named.and_then(|named| Kind::from_kubectl_name(named.kind.as_deref()?));
    if let Some(kind) = kind.filter(|kind| *kind != Kind::Pod) {
        return Err(Unanswerable::new(format!(
            "the command patches a {kind}, which replaces its pods; only a pod can be resized in place"
        )));
    }
    if let Some(name) = named.and_then(|named| named.name.as_deref()).filter(|name| !name.contains('$')) {
        match in_input {
            None => warnings.push(format!("There is no pod {} in the input, so this is for {head}.", clipped(name))),
            Some(found) if !found.object.is(&found.row.workload) => {
                warnings.push(format!("The command is for pod {name} alone, and this is for every pod of {head}."));
            }
            Some(_) => {}
        }
    }
    if line.as_ref().is_some_and(|line| line.subresource.as_deref() != Some("resize")) {
        warnings.push("The command lacks --subresource resize, without which the API server refuses it.".to_owned());
    }

    let patch = line.map_or_else(|| bare(&request.text), |line| line.patch);
    let as_pasted = policy_api::Change::Patch(patch);
    let subject = found.subjects()?.swap_remove(0);
    let verdict = |change: &Change| {
        Resizer::new(applied, &found.row.namespace).resize(subject.clone(), change).map(|mut all| all.swap_remove(0))
    };
    let patched = verdict(&Change::new(&as_pasted, &subject.pod)?)?;
    let change = match Change::between(&subject.pod.spec, &patched.asked.spec) {
        Some(Change::Sizes(settings)) if patched.warnings.is_empty() => {
            let sized = verdict(&Change::Sizes(settings.clone()))?;
            let is_same = sized.asked.spec == patched.asked.spec && sized.outcome == patched.outcome;
            if is_same { policy_api::Change::Sizes(size_changes(&settings)) } else { as_pasted }
        }
        _ => as_pasted,
    };
    let workload = ObjectName {
        kind: head.kind.to_string(),
        namespace: found.row.namespace.to_string(),
        name: head.meta.name.to_string(),
    };
    Ok(PastedResize { workload, change, warnings })
}

/// Only a JSON patch is a list.
fn bare(text: &str) -> Patch {
    let is_list = text.trim_start().starts_with(['[', '-']) && !text.trim_start().starts_with("---");
    let patch_type = if is_list { policy_api::PatchType::Json } else { policy_api::PatchType::Strategic };
    Patch { patch_type, text: text.to_owned() }
}

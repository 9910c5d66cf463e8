//! What a process makes of a change in memory.

use policy_api::Runtime;

use super::{Basis, Resize, size, subject};
use crate::model::MEMORY;

pub(super) fn sentence(resize: &Resize<'_>) -> String {
    let (runtime, heap) = (resize.new.process.runtime, &resize.new_heap);
    let (subject, shrinks) = (subject(runtime), resize.lowers_limit(MEMORY));
    let noun = if runtime == Runtime::Go { "soft memory limit" } else { "heap" };
    let typed = heap.setting.map_or("envFrom", |setting| &setting.typed);
    let at = |bytes: Option<i64>| bytes.map(|bytes| format!(" at {}", size(bytes))).unwrap_or_default();
    let (old, new) = (resize.old_heap.bytes, heap.bytes);

    if !resize.changes_limit(MEMORY) && old == new {
        return "Only the memory request changes, which does not alter how much the process may use.".to_owned();
    }
    match heap.basis {
        Basis::UnknownRuntime if resize.restarts => {
            "Nothing shows what it runs. It restarts under the new limit, but a heap size set in the image would stay."
                .to_owned()
        }
        Basis::UnknownRuntime => {
            "Nothing shows what it runs. If it sized a heap or a cache at start, it keeps that size.".to_owned()
        }
        Basis::NoCeiling if shrinks => {
            format!("{subject} has no heap ceiling of its own, so nothing makes it use less under the lower limit.")
        }
        Basis::NoCeiling => format!("{subject} has no heap ceiling of its own, so it can use the new memory at once."),
        Basis::Hidden => {
            format!(
                "{subject} sets its {noun} at start, and the size is unknown: it may depend on {typed}, which podfit \
                 cannot read."
            )
        }
        Basis::Fixed => {
            let rest = match runtime {
                _ if shrinks => "",
                Runtime::Go => " Go collects harder past it, instead of using the new memory.",
                _ => " The new memory serves only what lies outside the heap.",
            };
            format!("The {noun} stays{}, even after a restart, because of {typed}.{rest}", at(old))
        }
        Basis::Limit | Basis::Variable(_) => match new.map(size) {
            Some(same) if old == new => {
                format!("The {noun} comes to {same} under both sizes, with or without a restart.")
            }
            Some(new) if resize.restarts => format!("The restart sizes the {noun} anew, to {new}."),
            None if resize.restarts => format!("The restart sizes the {noun} anew."),
            new => {
                let later = new.map_or_else(|| "sizes it anew".to_owned(), |new| format!("makes it {new}"));
                let danger = if shrinks && old.is_none() { " Until then it may outgrow the lower limit." } else { "" };
                format!("{subject} set its {noun} at start, so it stays{} until a restart {later}.{danger}", at(old))
            }
        },
    }
}

//! Whether a container's process can use a resize. A manifest shows only hints, so no hint means unknown, not safe.

mod cpu;
mod heap;
mod memory;
mod risk;
mod start;
#[cfg(test)]
mod tests;

use policy_api::{Ceiling, Ceilings, Runtime, RuntimeReport};

use crate::model::{CPU, Container, MEMORY, PodSpec, Process, Quantity};
use crate::prose::clipped;
use heap::{Basis, Heap};
pub(crate) use risk::oversized_heap;
use start::Start;

const MEBIBYTE: i64 = 1 << 20;

/// The process is taken to have started under `before`.
pub(crate) fn after_resize(before: &PodSpec, after: &PodSpec, container: &str, restarts: bool) -> RuntimeReport {
    let report = RuntimeReport { container: container.to_owned(), ..RuntimeReport::default() };
    let Some((old, new)) = before.container(container).zip(after.container(container)) else { return report };
    let no_hint = Process::default();
    let process = new.process.as_deref().unwrap_or(&no_hint);
    let old = Start { spec: before, container: old.container, process };
    let new = Start { spec: after, container: new.container, process };
    let resize = Resize { old, new, restarts, old_heap: Heap::at(old), new_heap: Heap::at(new) };

    let stale =
        process.downward.iter().filter(|variable| !restarts && old.variable(variable) != new.variable(variable));
    let later_risk = || risk::of(new, &resize.new_heap).map(|risk| format!("{risk} That holds from its next restart."));
    RuntimeReport {
        runtime: process.runtime,
        hint: resize.new_heap.hint(process),
        before: ceilings(old, &resize.old_heap),
        after: ceilings(new, resize.running_heap()),
        after_restart: (!restarts).then(|| ceilings(new, &resize.new_heap)),
        memory: resize.changes(MEMORY).then(|| memory::sentence(&resize)),
        cpu: resize.changes(CPU).then(|| cpu::sentence(&resize)),
        stale_variables: stale.map(|variable| variable.name.to_string()).collect(),
        risk: risk::of(new, resize.running_heap()).or_else(later_risk),
        ..report
    }
}

/// Why the process can follow a change of memory only by restarting, whatever its `resizePolicy` is. Nothing where it
/// follows at once, where a restart would not help either, or where nothing is known of it.
pub(crate) fn needs_restart_for_memory(spec: &PodSpec, container: &Container) -> Option<String> {
    let start = Start::of(spec, container)?;
    let (heap, subject) = (Heap::at(start), subject(start.process.runtime));
    let has_limit = start.limit(MEMORY).is_some();
    match heap.basis {
        Basis::Limit if has_limit => Some(format!("{subject} sizes its heap from the memory limit once, at start.")),
        Basis::Variable(variable) if variable.resource == MEMORY && heap.bytes.is_some() => {
            let is_own = variable.container.as_ref().is_none_or(|name| *name == container.name);
            let (name, noun) = (clipped(&variable.name), variable.section.noun());
            is_own.then(|| format!("{name} is filled from the memory {noun} once, at start, and sizes the heap."))
        }
        Basis::Hidden if has_limit && start.process.runtime != Runtime::Go => Some(format!(
            "{subject} sizes its heap once, at start: from the memory limit, unless options that podfit cannot see \
             fix it."
        )),
        _ => None,
    }
}

struct Resize<'a> {
    old: Start<'a>,
    new: Start<'a>,
    restarts: bool,
    old_heap: Heap<'a>,
    /// That of a process that starts under the new sizes.
    new_heap: Heap<'a>,
}

impl Resize<'_> {
    fn running_heap(&self) -> &Heap<'_> {
        if self.restarts { &self.new_heap } else { &self.old_heap }
    }

    fn changes(&self, resource: &str) -> bool {
        self.changes_limit(resource) || self.old.request(resource) != self.new.request(resource)
    }

    fn changes_limit(&self, resource: &str) -> bool {
        self.old.limit(resource) != self.new.limit(resource)
    }

    /// No limit is the greatest.
    fn lowers_limit(&self, resource: &str) -> bool {
        self.new.limit(resource).is_some_and(|new| self.old.limit(resource).is_none_or(|old| new < old))
    }
}

fn ceilings(now: Start<'_>, heap: &Heap<'_>) -> Ceilings {
    let limit = now.limit(MEMORY);
    let without_size = || if matches!(heap.basis, Basis::NoCeiling) { Ceiling::None } else { Ceiling::Unknown };
    Ceilings {
        limit: limit.map_or(Ceiling::None, |limit| Ceiling::Size(limit.to_string())),
        heap: heap.bytes.map_or_else(without_size, |bytes| Ceiling::Size(size(bytes))),
        off_heap: match (limit.map(Quantity::value), heap.bytes) {
            (None, _) => Ceiling::None,
            (Some(limit), Some(heap)) => Ceiling::Size(size((limit - heap).max(0))),
            (Some(_), None) => without_size(),
        },
        limit_bytes: limit.map(Quantity::value),
        heap_bytes: heap.bytes,
    }
}

/// To the nearest mebibyte.
fn size(bytes: i64) -> String {
    match bytes.saturating_add(MEBIBYTE / 2) / MEBIBYTE {
        0 => bytes.to_string(),
        mebibytes if mebibytes % 1024 == 0 => format!("{}Gi", mebibytes / 1024),
        mebibytes => format!("{mebibytes}Mi"),
    }
}

fn subject(runtime: Runtime) -> &'static str {
    if runtime == Runtime::Jvm { "The JVM" } else { runtime.describe() }
}

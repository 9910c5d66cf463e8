//! A heap that its memory limit cannot hold.

use policy_api::Runtime;

use super::{Basis, Heap, MEBIBYTE, Start, size};
use crate::model::{Container, Knob, MEMORY, PodSpec, Setting};

/// `heap` may have been sized under another limit than the one that holds `now`.
pub(super) fn of(now: Start<'_>, heap: &Heap<'_>) -> Option<String> {
    let (limit, bytes, runtime) = (now.limit(MEMORY)?, heap.bytes?, now.process.runtime);
    let (spare, heap) = (limit.value() - bytes, size(bytes));
    if overflows(runtime, spare) {
        let relation = if spare == 0 { "equals" } else { "is below" };
        return Some(if runtime == Runtime::Go {
            format!(
                "The limit of {limit} is below the GOMEMLIMIT of {heap}, so it risks an OOM kill before Go collects \
                 harder."
            )
        } else {
            format!("The limit of {limit} {relation} the heap of {heap}, so it risks an OOM kill as the heap fills.")
        });
    }
    let stated: f64 = [Knob::DirectMemory, Knob::Metaspace].into_iter().filter_map(|it| now.number_or(it, 0.0)).sum();
    let lead = format!("The limit of {limit} leaves {} beside the heap of {heap}", size(spare));
    if (spare as f64) < stated {
        let stated = size(stated as i64);
        return Some(format!(
            "{lead}, and its flags allow {stated} of direct memory and metaspace: it risks an OOM kill."
        ));
    }
    (spare < least_off_heap(runtime, limit.value()))
        .then(|| format!("{lead}, which is little for code, stacks and buffers: it risks an OOM kill."))
}

/// GOMEMLIMIT covers all that the Go runtime maps, and setting it to the limit itself is common practice.
fn overflows(runtime: Runtime, spare: i64) -> bool {
    spare < 0 || (spare == 0 && runtime != Runtime::Go)
}

/// A rule of thumb, set low so as not to alarm.
fn least_off_heap(runtime: Runtime, limit: i64) -> i64 {
    match runtime {
        Runtime::Go => 0,
        Runtime::Jvm => (limit / 12).clamp(48 * MEBIBYTE, 256 * MEBIBYTE),
        _ => (limit / 20).min(256 * MEBIBYTE),
    }
}

pub(crate) struct OversizedHeap<'a> {
    pub(crate) setting: &'a Setting,
    /// Such as `a heap of 512Mi under a memory limit of 512Mi`.
    pub(crate) sizes: String,
    pub(crate) why: String,
    pub(crate) fix: String,
}

/// A setting that puts the heap at or above the memory limit from the start.
pub(crate) fn oversized_heap<'a>(spec: &'a PodSpec, container: &'a Container) -> Option<OversizedHeap<'a>> {
    let start = Start::of(spec, container)?;
    let (heap, limit, runtime) = (Heap::at(start), start.limit(MEMORY)?, start.process.runtime);
    let (bytes, setting) = (heap.bytes?, heap.setting?);
    // A limit of a few bytes is a mistaken unit, and no fault of the heap's.
    if !overflows(runtime, limit.value() - bytes) || limit.value() < 4 * MEBIBYTE {
        return None;
    }
    let fitting = limit.value() / 4 * 3 / MEBIBYTE;
    let lower = match runtime {
        Runtime::Go => format!("Set GOMEMLIMIT={}MiB", limit.value() / 10 * 9 / MEBIBYTE),
        Runtime::NodeJs => format!("Set --max-old-space-size={fitting}"),
        Runtime::DotNet => "Remove it, which gives the heap 75% of the limit".to_owned(),
        _ if start.number_or(Knob::InitialHeap, 0.0).is_some_and(|initial| initial > (fitting * MEBIBYTE) as f64) => {
            format!("Set -Xms{fitting}m -Xmx{fitting}m")
        }
        _ if matches!(heap.basis, Basis::Fixed) => {
            format!("Replace it with -Xmx{fitting}m or -XX:MaxRAMPercentage=75")
        }
        _ => "Replace it with -XX:MaxRAMPercentage=75".to_owned(),
    };
    let raise = match heap.basis {
        Basis::Fixed => format!(", or raise the memory limit to {}", size(bytes.saturating_add(bytes / 3))),
        _ => String::new(),
    };
    let (noun, danger) = match runtime {
        Runtime::Go => ("soft limit", "Go collects harder only near its own limit, so the kernel can kill it first."),
        _ => ("heap", "Code, stacks and buffers need memory too, so the kernel can kill it before the heap is full."),
    };
    let whose = if container.resources.limits.positive(MEMORY).is_some() { "a" } else { "the pod's" };
    Some(OversizedHeap {
        setting,
        sizes: format!("a {noun} of {} under {whose} memory limit of {limit}", size(bytes)),
        why: format!("That comes from {}. {danger}", heap.hint(start.process)?),
        fix: format!("{lower}{raise}."),
    })
}

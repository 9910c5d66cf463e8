//! The greatest heap that each runtime settles on when it starts.

use policy_api::Runtime;

use super::{MEBIBYTE, Start};
use crate::model::{Downward, Knob, MEMORY, Process, Setting, Value};

pub(super) struct Heap<'a> {
    pub(super) bytes: Option<i64>,
    pub(super) basis: Basis<'a>,
    /// The one that decides it; none for the runtime's default.
    pub(super) setting: Option<&'a Setting>,
}

/// What the heap's size follows.
#[derive(Clone, Copy)]
pub(super) enum Basis<'a> {
    /// Nothing that a resize changes.
    Fixed,
    Limit,
    Variable(&'a Downward),
    /// Options that the manifest does not show.
    Hidden,
    NoCeiling,
    UnknownRuntime,
}

impl<'a> Heap<'a> {
    pub(super) fn at(start: Start<'a>) -> Self {
        let process = start.process;
        if let Some(setting) = process.setting(Knob::MaxHeap) {
            return Self::set_by(start, setting);
        }
        let unsized_heap = |basis| Self { bytes: None, basis, setting: None };
        let heap = match process.runtime {
            Runtime::Unknown => return unsized_heap(Basis::UnknownRuntime),
            Runtime::Python => return unsized_heap(Basis::NoCeiling),
            Runtime::Go => unsized_heap(Basis::NoCeiling),
            // V8's share of the limit differs between versions.
            Runtime::NodeJs => unsized_heap(Basis::Limit),
            Runtime::Jvm => Self::hotspot(start),
            Runtime::DotNet => Self::dotnet(start),
        };
        if heap.setting.is_none() && process.has_env_from { unsized_heap(Basis::Hidden) } else { heap }
    }

    fn set_by(start: Start<'a>, setting: &'a Setting) -> Self {
        let basis = match start.source(setting) {
            Some(variable) => Basis::Variable(variable),
            None if setting.value == Value::Hidden => Basis::Hidden,
            None => Basis::Fixed,
        };
        Self { bytes: start.number(setting).map(|bytes| bytes as i64), basis, setting: Some(setting) }
    }

    /// `Arguments::set_heap_size`.
    fn hotspot(start: Start<'a>) -> Self {
        /// The default of `MaxHeapSize`, which parts small machines from the others.
        const SMALL_HEAP: f64 = 130_862_280.0;
        /// About what compressed pointers reach. Only a default heap is held to it.
        const COMPRESSED_HEAP: f64 = (30u64 << 30) as f64;
        const ALIGNMENT: f64 = (2 * MEBIBYTE) as f64;

        let process = start.process;
        let ram = match (process.setting(Knob::MaxRam), process.cgroup_opt_out()) {
            (Some(max_ram), _) => Self::set_by(start, max_ram),
            (None, Some(opt_out)) => return Self { bytes: None, basis: Basis::Fixed, setting: Some(opt_out) },
            (None, None) => {
                Self { bytes: start.limit(MEMORY).map(|it| it.value()), basis: Basis::Limit, setting: None }
            }
        };
        let share = |knob, default| Some(ram.bytes? as f64 * start.number_or(knob, default)? / 100.0);
        let (percent, small_percent) = (process.setting(Knob::HeapPercent), process.setting(Knob::SmallHeapPercent));
        let stated = ram.setting.or(percent).or(small_percent);
        let (bytes, setting) = match share(Knob::SmallHeapPercent, 50.0) {
            Some(small) if small < SMALL_HEAP => (Some(small), ram.setting.or(small_percent).or(percent)),
            Some(_) => {
                let most = if stated.is_some() { f64::MAX } else { COMPRESSED_HEAP };
                (share(Knob::HeapPercent, 25.0).map(|bytes| bytes.clamp(SMALL_HEAP, most)), stated)
            }
            None => (None, stated),
        };
        let initial = process.setting(Knob::InitialHeap);
        let (bytes, setting) = match (bytes, start.number_or(Knob::InitialHeap, 0.0)) {
            (Some(bytes), Some(least)) if least <= bytes => (Some(bytes), setting),
            (Some(_), least) => (least, initial),
            (None, _) => (None, setting),
        };
        Self { bytes: bytes.map(|bytes| ((bytes / ALIGNMENT).ceil() * ALIGNMENT) as i64), basis: ram.basis, setting }
    }

    fn dotnet(start: Start<'a>) -> Self {
        let setting = start.process.setting(Knob::HeapPercent);
        let least = if setting.is_some() { 0 } else { 20 * MEBIBYTE };
        let percent = start.number_or(Knob::HeapPercent, 75.0).filter(|percent| *percent < 100.0);
        let share = start.limit(MEMORY).zip(percent).map(|(limit, percent)| limit.value() as f64 * percent / 100.0);
        Self { bytes: share.map(|bytes| least.max(bytes as i64)), basis: Basis::Limit, setting }
    }

    /// What the answer rests on.
    pub(super) fn hint(&self, process: &Process) -> Option<String> {
        Some(match (self.setting, self.basis) {
            (_, Basis::UnknownRuntime) => return None,
            (Some(setting), _) if setting.is_for_script => {
                format!("{}, if the image's launch script passes it on", setting.typed)
            }
            (Some(setting), _) => setting.typed.to_string(),
            (None, Basis::Limit) => format!("{}, if the image sets no heap size of its own", process.sign),
            (None, _) => process.sign.to_string(),
        })
    }
}

//! What GKE keeps of a node for its kernel, kubelet and eviction threshold (`reserved.go`, `templates.go`).

use super::shape::Shape;
use crate::capacity::Room;
use crate::capacity::catalogue::{MIB, MachineType};

const GIB: i64 = 1 << 30;
const EVICTION_MIB: i64 = 100;

/// Upper ends, and the share of each bracket.
const CPU_BRACKETS: [(i64, f64); 4] = [(1000, 0.06), (2000, 0.01), (4000, 0.005), (i64::MAX, 0.0025)];
/// In MiB. GKE's documentation gives these as 4, 8, 16 and 128 GiB; real nodes follow the thousands.
const MEMORY_BRACKETS: [(i64, f64); 5] = [(4000, 0.25), (8000, 0.2), (16_000, 0.1), (128_000, 0.06), (i64::MAX, 0.02)];
/// By nominal MiB, the KiB that the kernel keeps on COS.
const KERNEL: [(i64, i64); 12] = [
    (1024, 61_552),
    (2048, 79_472),
    (3072, 98_660),
    (3840, 177_256),
    (4096, 181_628),
    (8192, 253_304),
    (16_384, 397_196),
    (32_768, 685_000),
    (65_536, 1_260_612),
    (131_072, 2_313_532),
    (262_144, 4_323_364),
    (1_968_128, 31_626_764),
];

/// Capacity and allocatable, without accelerators. Pools created on 1.37 or later `have_caps` on what is reserved.
pub(super) fn sizes(shape: &Shape<'_>, have_caps: bool) -> [Room; 2] {
    let (machine, settings) = (shape.machine, &shape.settings);
    let pods = settings.max_pods.unwrap_or(Room::DEFAULT_MAX_PODS).clamp(1, 1024);
    let (disk, kept_disk) = disk(shape);
    let memory = machine.memory_mib * MIB - kernel_kib(machine.memory_mib) * 1024;
    let capacity = Room { cpu: machine.cores * 1000, memory, pods, ephemeral: disk, ..Room::default() };
    let cpu = settings.reserved_milli_cpu.unwrap_or_else(|| reserved_cpu(shape, pods, have_caps));
    let mib = settings.reserved_mib.unwrap_or_else(|| reserved_mib(shape, pods, have_caps));
    let memory = mib.saturating_add(EVICTION_MIB).saturating_mul(MIB);
    let kept = Room { cpu, memory, ephemeral: kept_disk, ..Room::default() };
    [capacity, capacity.combined(kept, |all, kept| all.saturating_sub(kept).clamp(0, all.max(0)))]
}

pub(crate) fn capacity_of(machine: &MachineType) -> Room {
    let [capacity, _] = sizes(&Shape::of(machine), true);
    Room { gpus: machine.gpus, tpus: machine.tpu_chips, ..capacity }
}

fn bracketed(amount: i64, brackets: &[(i64, f64)], rate: f64) -> i64 {
    let starts = [0].into_iter().chain(brackets.iter().map(|(end, _)| *end));
    let parts =
        starts.zip(brackets).map(|(start, (end, share))| (amount.min(*end) - start).max(0) as f64 * share * rate);
    parts.sum::<f64>() as i64
}

fn reserved_cpu(shape: &Shape<'_>, pods: i64, have_caps: bool) -> i64 {
    if shape.machine.has_shared_core && shape.machine.family == "e2" {
        return 1060;
    }
    let for_pods = if pods > Room::DEFAULT_MAX_PODS { 400 } else { 0 };
    let reserved = bracketed(shape.machine.cores * 1000, &CPU_BRACKETS, 1.0) + for_pods;
    if have_caps { reserved.min(1000) } else { reserved }
}

fn reserved_mib(shape: &Shape<'_>, pods: i64, have_caps: bool) -> i64 {
    let nominal = shape.machine.memory_mib;
    let by_size = if nominal <= 1000 { 255 } else { bracketed(nominal, &MEMORY_BRACKETS, 1.0) };
    let by_pods = 15 * pods + if shape.is_ubuntu { 700 } else { 500 };
    let streaming = if shape.streams_images { bracketed(nominal, &MEMORY_BRACKETS, 0.04) } else { 0 };
    streaming + if have_caps { by_size.min(by_pods) } else { by_size }
}

/// Linear between the measured sizes, and beyond them.
fn kernel_kib(nominal: i64) -> i64 {
    let above = KERNEL.iter().position(|(size, _)| *size >= nominal).unwrap_or(KERNEL.len() - 1).max(1);
    let ((from, low), (to, high)) = (KERNEL[above - 1], KERNEL[above]);
    (low + (high - low) * (nominal - from) / (to - from)).min(nominal * 1024)
}

/// The bytes for ephemeral storage, and those of them that are kept.
fn disk(shape: &Shape<'_>) -> (i64, i64) {
    const LOCAL_SSD_GIB: i64 = 375;
    let (size, reserved) = match shape.settings.local_ssds.unwrap_or(0).clamp(0, 1024) {
        0 => {
            let size = shape.settings.boot_disk.unwrap_or(100).clamp(0, 1 << 20) * GIB;
            (size, (size / 2).min(size / 100 * 35 + 6 * GIB).min(100 * GIB))
        }
        count => (count * LOCAL_SSD_GIB * GIB, (25 + 25 * count.min(3)) * GIB),
    };
    (size, reserved + size / 10)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capacity::catalogue::Catalogue;

    /// CPU allocatable, and the MiB between memory capacity and allocatable.
    fn sized(name: &str, streams_images: bool, have_caps: bool) -> (i64, i64) {
        let machine = Catalogue::new([]).unwrap().get(name).unwrap();
        let [capacity, allocatable] = sizes(&Shape { streams_images, ..Shape::of(&machine) }, have_caps);
        (allocatable.cpu, (capacity.memory - allocatable.memory) / MIB)
    }

    #[test]
    fn the_old_formula_gives_what_real_nodes_report() {
        let observed = [
            ("e2-medium", false, 940, 1119),
            ("n1-standard-2", false, 1930, 1836),
            ("n2-highmem-2", false, 1930, 2723),
            ("e2-standard-4", true, 3920, 2827),
            ("n2-highmem-4", false, 3920, 3706),
            ("n1-standard-8", false, 7910, 3583),
            ("n4-standard-16", false, 15_890, 5672),
            ("n2-highmem-16", false, 15_890, 9481),
            ("n2-standard-64", false, 63_770, 12_102),
        ];
        for (name, streams_images, cpu, gap) in observed {
            assert_eq!(sized(name, streams_images, false), (cpu, gap), "{name}");
        }
    }

    #[test]
    fn pools_of_1_37_reserve_by_their_pod_limit_and_at_most_one_core() {
        assert_eq!(sized("n4-standard-16", false, true), (15_890, 2250));
        assert_eq!(sized("e2-medium", false, true), (940, 1119));
        assert_eq!(sized("m2-ultramem-416", false, true).0, 415_000);
    }

    #[test]
    fn memory_capacity_is_close_to_what_real_nodes_report() {
        for (nominal, observed_kib) in [(65_536, 65_848_296), (131_072, 131_908_544), (262_144, 264_112_116)] {
            assert!((nominal * 1024 - kernel_kib(nominal) - observed_kib).abs() < 13 * 1024, "{nominal}");
        }
    }
}

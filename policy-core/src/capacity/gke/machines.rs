//! The machine types that a rung stands for (`injection.go`, `rules/machine_spec.go`).

use std::rc::Rc;

use super::labels;
use crate::capacity::catalogue::{Catalogue, MIB, MachineType};
use crate::capacity::{Defect, Template};
use crate::limits;
use crate::model::capacity::{Accelerator, Priority};
use crate::prose::{clipped, closest, is_slip};

const DEFAULT_FAMILY: &str = "e2";
pub(crate) const NO_MACHINE: &str = "NoSuitableMachineExists";
const DEFAULT_ARM_FAMILY: &str = "c4a";
/// They are attached to N1, with the most cores that go with 1, 2, 4 and 8 of them. Any other model is built into its
/// own family.
const ATTACHED_GPUS: [(&str, [i64; 4]); 5] = [
    ("nvidia-tesla-k80", [8, 16, 32, 64]),
    ("nvidia-tesla-p4", [24, 48, 96, 0]),
    ("nvidia-tesla-p100", [16, 32, 64, 0]),
    ("nvidia-tesla-v100", [12, 24, 48, 96]),
    ("nvidia-tesla-t4", [48, 48, 96, 0]),
];
const TPU_FAMILIES: [(&str, &str); 9] = [
    ("tpu-v3-device", "ct3"),
    ("tpu-v3-slice", "ct3p"),
    ("tpu-v4-lite-device", "ct4l"),
    ("tpu-v4-podslice", "ct4p"),
    ("tpu-v5-lite-device", "ct5l"),
    ("tpu-v5-lite-podslice", "ct5lp"),
    ("tpu-v5p-slice", "ct5p"),
    ("tpu-v6e-slice", "ct6e"),
    ("tpu7x", "tpu7x"),
];

pub(super) fn tpu_model(family: &str) -> Option<&'static str> {
    TPU_FAMILIES.into_iter().find(|(_, own)| *own == family).map(|(model, _)| model)
}

/// How many nodes make one slice, if more than one.
pub(super) fn slice(machine: &MachineType, tpu: &Accelerator) -> Option<u32> {
    let mut sides = tpu.topology.as_ref()?.split('x').map(|side| side.parse::<u32>().ok());
    let chips = sides.try_fold(1_u32, |chips, side| Some(chips.saturating_mul(side?)))?;
    chips.checked_div(machine.tpu_chips.try_into().ok()?).filter(|nodes| *nodes > 1)
}

/// A name in a rung that the catalogue lacks.
pub(crate) struct Unlisted<'a> {
    /// In the rung.
    pub(crate) field: &'static str,
    pub(crate) what: &'static str,
    pub(crate) name: &'a str,
    pub(crate) meant: Option<&'a str>,
    /// In the class's status.
    reason: &'static str,
}

pub(crate) fn unlisted<'a>(rung: &'a Priority, catalogue: &'a Catalogue) -> Option<Unlisted<'a>> {
    let among = |field, what, reason, name: Option<&'a str>, choices: &mut dyn Iterator<Item = &'a str>| {
        let (name, choices) = (name?, choices.collect::<Vec<_>>());
        (!choices.contains(&name)).then(|| {
            let meant = choices.iter().copied().find(|choice| is_slip(name, choice)).or_else(|| closest(name, choices));
            Unlisted { field, what, name, meant, reason }
        })
    };
    let model = |accelerator: &'a Option<Accelerator>| accelerator.as_ref()?.model.as_deref();
    let machine_type = rung.machine_type.as_deref().filter(|name| catalogue.get(name).is_none());
    let mut types = catalogue.all().map(|it| it.name.as_str());
    let mut families = catalogue.all().map(|it| it.family.as_str());
    let mut gpus = catalogue.all().filter_map(|it| it.gpu_type.as_deref()).chain(ATTACHED_GPUS.map(|(model, _)| model));
    let mut tpus = TPU_FAMILIES.into_iter().map(|(model, _)| model);
    among("machineType", "machine type", "MachineTypeNotFound", machine_type, &mut types)
        .or_else(|| {
            among("machineFamily", "machine family", "MachineFamilyNotFound", rung.family.as_deref(), &mut families)
        })
        .or_else(|| among("gpu.type", "GPU type", NO_MACHINE, model(&rung.gpu), &mut gpus))
        .or_else(|| among("tpu.type", "TPU type", NO_MACHINE, model(&rung.tpu), &mut tpus))
}

/// What auto-creation may pick for it. Never empty.
pub(super) fn candidates(rung: &Priority, catalogue: &Catalogue) -> Result<Vec<Rc<MachineType>>, Defect> {
    if let Some(Unlisted { what, name, meant, reason, .. }) = unlisted(rung, catalogue) {
        let hint = meant.map(|meant| format!(" (did you mean {meant}?)")).unwrap_or_default();
        return Err(Defect::Unusable { reason, why: format!("the catalogue has no {what} {}{hint}", clipped(name)) });
    }
    let (gpu, tpu) = (rung.gpu.clone().unwrap_or_default(), rung.tpu.clone().unwrap_or_default());
    let attached = ATTACHED_GPUS.into_iter().find(|(model, _)| gpu.model.as_deref() == Some(model));
    let most_cores = attached.map(|(_, most)| {
        [1, 2, 4, 8]
            .into_iter()
            .zip(most)
            .find(|(count, _)| *count == gpu.count.unwrap_or(1))
            .map_or(0, |(_, most)| most)
    });
    if let Some(model) = tpu.model.as_deref()
        && !catalogue.all().any(|it| tpu_model(&it.family) == Some(model))
    {
        return Err(Defect::Unknown(format!("the catalogue has no machine with {model}")));
    }
    let default = (rung.gpu.is_none() && rung.tpu.is_none()).then_some(DEFAULT_FAMILY);
    let family = rung.family.as_deref().or(default);
    let is_candidate = |it: &&Rc<MachineType>| it.is_candidate && family.is_none_or(|family| it.family == family);
    let mut machines: Vec<_> = match &rung.machine_type {
        Some(name) => catalogue.get(name).into_iter().collect(),
        None => catalogue.all().filter(is_candidate).cloned().collect(),
    };
    machines.retain(|it| {
        let has_gpus = match most_cores {
            _ if rung.gpu.is_none() => true,
            Some(most) => it.family == "n1" && it.cores <= most,
            None => it.gpus > 0 && is_like(&gpu, it.gpu_type.as_deref(), it.gpus),
        };
        let has_tpus = rung.tpu.is_none() || (it.tpu_chips > 0 && is_like(&tpu, tpu_model(&it.family), it.tpu_chips));
        // No cluster holds such a slice, whose nodes would all be added at once.
        let is_too_wide = slice(it, &tpu).is_some_and(|nodes| nodes > limits::PLACED_PODS);
        has_gpus && has_tpus && !is_too_wide && is_large_enough(rung, it.cores, it.memory_mib)
    });
    if machines.is_empty() {
        let why = "no machine type in the catalogue meets all that it asks".to_owned();
        return Err(Defect::Unusable { reason: NO_MACHINE, why });
    }
    Ok(machines)
}

/// Whether it leaves the family to GKE.
pub(super) fn is_open(rung: &Priority) -> bool {
    rung.family.is_none() && rung.machine_type.is_none() && rung.gpu.is_none() && rung.tpu.is_none()
}

/// What GKE picks for an open rung where a pod requires Arm (`defaultFamilyForPod`).
pub(super) fn for_arm(rung: &Priority, catalogue: &Catalogue) -> Vec<Rc<MachineType>> {
    let of_family = catalogue.all().filter(|it| it.is_candidate && it.family == DEFAULT_ARM_FAMILY);
    of_family.filter(|it| is_large_enough(rung, it.cores, it.memory_mib)).cloned().collect()
}

fn is_like(wanted: &Accelerator, model: Option<&str>, count: i64) -> bool {
    wanted.model.as_deref().is_none_or(|own| Some(own) == model) && wanted.count.is_none_or(|own| own == count)
}

fn is_large_enough(rung: &Priority, cores: i64, memory_mib: i64) -> bool {
    cores >= rung.min_cores && memory_mib >= rung.min_memory.saturating_mul(1024)
}

/// Whether a pool that exists belongs to the rung. Where `spot` is not set, a Spot pool does too.
pub(super) fn takes(rung: &Priority, pool: &str, node: &Template, catalogue: &Catalogue) -> bool {
    if !rung.node_pools.is_empty() {
        return rung.node_pools.iter().any(|name| name == pool);
    }
    let nominal = catalogue.get(node.machine_type()).map(|it| (it.cores, it.memory_mib));
    let (cores, memory_mib) = nominal.unwrap_or((node.capacity.cpu / 1000, node.capacity.memory / MIB));
    let family = node.family();
    let has = |wanted: &Option<Accelerator>, key, count: i64| {
        let physical = node.labels.get(labels::GPU_COUNT).and_then(|count| count.parse().ok()).unwrap_or(count);
        wanted.as_ref().is_none_or(|wanted| count > 0 && is_like(wanted, node.labels.get(key), physical))
    };
    let zone = node.labels.get(labels::ZONES[0]);
    rung.pod_family.is_none()
        && rung.family.as_deref().is_none_or(|own| Some(own) == family)
        && rung.machine_type.as_ref().is_none_or(|own| own == node.machine_type())
        && is_large_enough(rung, cores, memory_mib)
        && rung.spot.is_none_or(|spot| spot == node.is_spot())
        && rung.is_flex_start == node.labels.get(labels::FLEX_START).is_some()
        && rung.labels.iter().all(|(key, value)| node.labels.get(key) == Some(value))
        && rung.taints.iter().all(|taint| node.taints.contains(taint))
        && rung.settings.max_pods.is_none_or(|most| most == node.allocatable.pods)
        && has(&rung.gpu, labels::GPU, node.capacity.gpus)
        && has(&rung.tpu, labels::TPU, node.capacity.tpus)
        && (rung.settings.zones.is_empty() || zone.is_none_or(|zone| rung.settings.zones.iter().any(|own| own == zone)))
}

//! Machine types: Compute Engine's, and those that the user adds. docs/capacity.md credits the table's sources.

use std::rc::Rc;

use policy_api::Unanswerable;
use rustc_hash::FxHashMap;

use crate::model::capacity::StatedMachineType;
use crate::model::{CPU, Labels, MEMORY, Name, ResourceList};
use crate::prose::clipped;

pub(super) const BUILT_IN: &str = include_str!("machine-types.csv");
const PRICES: &str = "Compute Engine list prices in us-central1 on 2026-07-30, without disks or discounts";
pub(super) const MIB: i64 = 1 << 20;
const MOST_CORES: i64 = 100_000;
const MOST_MIB: i64 = 1 << 30;

#[derive(Clone, Debug, Default)]
pub(crate) struct MachineType {
    pub(crate) name: Name,
    pub(crate) family: Name,
    pub(crate) cores: i64,
    /// Nominal.
    pub(super) memory_mib: i64,
    pub(super) arch: Name,
    pub(super) has_shared_core: bool,
    /// Those that are built in.
    pub(super) gpu_type: Option<Name>,
    pub(crate) gpus: i64,
    pub(super) tpu_chips: i64,
    /// USD an hour.
    pub(crate) price: Option<f64>,
    pub(super) spot_price: Option<f64>,
    /// GKE may pick it for a `machineFamily` rung.
    pub(super) is_candidate: bool,
    /// Compute Engine has it.
    pub(super) is_built_in: bool,
    /// In place of GKE's formula.
    pub(crate) allocatable: ResourceList,
    pub(crate) labels: Labels,
}

pub(crate) struct Catalogue {
    types: Vec<Rc<MachineType>>,
    by_name: FxHashMap<Name, usize>,
    /// The places of those that the user gave.
    stated: Vec<usize>,
}

impl Catalogue {
    pub(super) fn new<'a>(stated: impl IntoIterator<Item = &'a StatedMachineType>) -> Result<Self, Unanswerable> {
        let types: Vec<_> = BUILT_IN.lines().skip(1).filter_map(MachineType::built_in).map(Rc::new).collect();
        let by_name = types.iter().map(|it| it.name.clone()).zip(0..).collect();
        let mut catalogue = Self { types, by_name, stated: Vec::new() };
        for stated in stated {
            let known = catalogue.get(&stated.name);
            let amended = MachineType::amended(known.as_deref(), stated)
                .map_err(|why| Unanswerable::new(format!("machine type {:?}: {why}", clipped(&stated.name))))?;
            let place = *catalogue.by_name.entry(stated.name.clone()).or_insert(catalogue.types.len());
            match catalogue.types.get_mut(place) {
                Some(known) => *known = Rc::new(amended),
                None => catalogue.types.push(Rc::new(amended)),
            }
            catalogue.stated.push(place);
        }
        Ok(catalogue)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Rc<MachineType>> + Clone {
        self.types.iter()
    }

    pub(super) fn stated(&self) -> impl Iterator<Item = &Rc<MachineType>> {
        self.stated.iter().map(|place| &self.types[*place])
    }

    /// A listed type, or a custom one such as `n4-custom-8-20480`, which has no price.
    pub(crate) fn get(&self, name: &str) -> Option<Rc<MachineType>> {
        self.by_name.get(name).map(|index| Rc::clone(&self.types[*index])).or_else(|| self.custom(name).map(Rc::new))
    }

    fn custom(&self, name: &str) -> Option<MachineType> {
        let (family, size) = name.split_once("custom-")?;
        let family = if family.is_empty() { "n1" } else { family.strip_suffix('-')? };
        let (cores, memory) = size.strip_suffix("-ext").unwrap_or(size).split_once('-')?;
        let like = self.types.iter().find(|it| it.family == family)?;
        Some(MachineType {
            name: name.into(),
            family: family.into(),
            cores: cores.parse().ok().filter(|cores| (1..=MOST_CORES).contains(cores))?,
            memory_mib: memory.parse().ok().filter(|memory| (1..=MOST_MIB).contains(memory))?,
            arch: like.arch.clone(),
            is_built_in: true,
            ..MachineType::default()
        })
    }

    /// Where the prices come from.
    pub(crate) fn prices(&self) -> String {
        if self.stated.is_empty() {
            PRICES.to_owned()
        } else {
            format!("Your own prices where given, and otherwise {PRICES}")
        }
    }
}

impl MachineType {
    fn built_in(line: &str) -> Option<Self> {
        let cells: Vec<_> = line.split(',').collect();
        let [name, family, cores, memory, arch, shared, gpu_type, gpus, tpus, price, spot, candidate] = cells[..]
        else {
            return None;
        };
        Some(Self {
            name: name.into(),
            family: family.into(),
            cores: cores.parse().ok()?,
            memory_mib: memory.parse().ok()?,
            arch: arch.into(),
            has_shared_core: shared == "true",
            gpu_type: (!gpu_type.is_empty()).then(|| gpu_type.into()),
            gpus: gpus.parse().ok()?,
            tpu_chips: tpus.parse().ok()?,
            price: price.parse().ok(),
            spot_price: spot.parse().ok(),
            is_candidate: candidate == "true",
            is_built_in: true,
            ..Self::default()
        })
    }

    fn amended(known: Option<&Self>, stated: &StatedMachineType) -> Result<Self, String> {
        let mut own = known.cloned().unwrap_or_else(|| Self {
            name: stated.name.clone(),
            family: stated.name.split(['-', '.']).next().unwrap_or_default().into(),
            arch: "amd64".into(),
            is_candidate: true,
            ..Self::default()
        });
        let price = |typed: &Option<Name>, known| match typed {
            None => Ok(known),
            Some(typed) => match typed.parse::<f64>() {
                Ok(price) if (0.0..1e6).contains(&price) => Ok(Some(price)),
                _ => Err(format!("{:?} is not a price in USD an hour", clipped(typed))),
            },
        };
        own.price = price(&stated.usd_per_hour, own.price)?;
        own.spot_price = price(&stated.spot_usd_per_hour, own.spot_price)?;
        own.family = stated.family.clone().unwrap_or(own.family);
        own.arch = stated.arch.clone().unwrap_or(own.arch);
        own.cores = stated.cpu.map_or(own.cores, |cpu| if cpu.is_whole() { cpu.value() } else { 0 });
        own.memory_mib = stated.memory.map_or(own.memory_mib, |memory| memory.value() / MIB);
        own.gpu_type = stated.gpu_type.clone().or(own.gpu_type);
        own.gpus = stated.gpus.unwrap_or(own.gpus).clamp(0, MOST_CORES);
        own.tpu_chips = stated.tpu_chips.unwrap_or(own.tpu_chips).clamp(0, MOST_CORES);
        own.has_shared_core = stated.has_shared_core.unwrap_or(own.has_shared_core);
        own.is_candidate = stated.is_candidate.unwrap_or(own.is_candidate);
        own.labels = own.labels.with(stated.labels.iter());
        stated.allocatable.iter().for_each(|(name, quantity)| own.allocatable.set(name, quantity));
        let is_over = |name, size: i64| own.allocatable.get(name).is_some_and(|amount| amount.value() > size);
        match () {
            () if own.name.is_empty() => Err("it needs a name".to_owned()),
            () if !(1..=MOST_CORES).contains(&own.cores) => Err("it needs a whole number of CPUs".to_owned()),
            () if !(1..=MOST_MIB).contains(&own.memory_mib) => Err("it needs its memory, such as 32Gi".to_owned()),
            () if is_over(CPU, own.cores) || is_over(MEMORY, own.memory_mib * MIB) => {
                Err("its allocatable is more than its size".to_owned())
            }
            () => Ok(own),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_the_built_in_table_is_read() {
        assert_eq!(Catalogue::new([]).unwrap().types.len(), BUILT_IN.lines().count() - 1);
    }
}

//! CPU and memory as the VPA counts them.

use std::ops::{Index, IndexMut};

use crate::model::{CPU, MEMORY, PodSpec, Quantity, ResourceList, Resources, Section};

/// `MaxResourceAmount`.
const MAX_AMOUNT: f64 = 1e14;

/// `resourceAmountFromFloat`.
pub(super) fn amount(value: f64) -> i64 {
    value.clamp(0.0, MAX_AMOUNT) as i64
}

/// `value * to / from`, rounded down.
pub(super) fn scaled(value: i64, to: i64, from: i64) -> i64 {
    match value.checked_mul(to) {
        Some(product) => product / from,
        None => (i128::from(value) * i128::from(to) / i128::from(from)).try_into().unwrap_or(i64::MAX),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resource {
    Cpu,
    Memory,
}

impl Resource {
    pub(crate) const BOTH: [Self; 2] = [Self::Cpu, Self::Memory];

    pub(crate) fn name(self) -> &'static str {
        [CPU, MEMORY][self as usize]
    }

    pub(crate) fn amount(self, quantity: Quantity) -> i64 {
        match self {
            Self::Cpu => quantity.milli_value().max(0),
            Self::Memory => quantity.value().max(0),
        }
    }

    pub(crate) fn quantity(self, amount: i64) -> Quantity {
        match self {
            Self::Cpu => Quantity::from_milli(amount),
            Self::Memory => Quantity::from_bytes(amount),
        }
    }
}

/// Millicores and bytes. To the VPA, zero is the same as absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Amounts {
    pub(crate) cpu: i64,
    pub(crate) memory: i64,
}

impl Amounts {
    pub(crate) fn from_fn(mut amount: impl FnMut(Resource) -> i64) -> Self {
        Self { cpu: amount(Resource::Cpu), memory: amount(Resource::Memory) }
    }

    pub(crate) fn of(list: &ResourceList) -> Self {
        Self::from_fn(|resource| list.get(resource.name()).map_or(0, |quantity| resource.amount(quantity)))
    }

    /// Those that are present.
    pub(crate) fn iter(self) -> impl Iterator<Item = (Resource, i64)> {
        Resource::BOTH.into_iter().map(move |resource| (resource, self[resource])).filter(|(_, amount)| *amount > 0)
    }
}

impl Index<Resource> for Amounts {
    type Output = i64;

    fn index(&self, resource: Resource) -> &i64 {
        match resource {
            Resource::Cpu => &self.cpu,
            Resource::Memory => &self.memory,
        }
    }
}

impl IndexMut<Resource> for Amounts {
    fn index_mut(&mut self, resource: Resource) -> &mut i64 {
        match resource {
            Resource::Cpu => &mut self.cpu,
            Resource::Memory => &mut self.memory,
        }
    }
}

/// One container's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Size {
    pub(crate) requests: Amounts,
    pub(crate) limits: Amounts,
}

impl Size {
    pub(crate) fn of(resources: &Resources) -> Self {
        Self { requests: Amounts::of(&resources.requests), limits: Amounts::of(&resources.limits) }
    }

    /// Of each regular container. The VPA sees no init container or native sidecar.
    pub(crate) fn of_pod(spec: &PodSpec) -> Vec<Self> {
        spec.containers.iter().map(|container| Self::of(&container.resources)).collect()
    }

    /// Writes the values that differ, so that the rest keep their spelling.
    pub(crate) fn write(self, resources: &mut Resources) {
        for (section, amounts) in [(Section::Requests, self.requests), (Section::Limits, self.limits)] {
            let old = Amounts::of(&resources[section]);
            for (resource, amount) in amounts.iter().filter(|(resource, amount)| old[*resource] != *amount) {
                resources[section].set(resource.name(), resource.quantity(amount));
            }
        }
    }
}

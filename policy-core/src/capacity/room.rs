use policy_api::Amounts;

use crate::model::{CPU, MEMORY, Quantity, ResourceList};

pub(crate) const GPU: &str = "nvidia.com/gpu";
pub(crate) const TPU: &str = "google.com/tpu";
const EPHEMERAL: &str = "ephemeral-storage";

/// The resources that pods are packed by. CPU is in thousandths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Room {
    pub(crate) cpu: i64,
    pub(crate) memory: i64,
    pub(crate) pods: i64,
    pub(crate) ephemeral: i64,
    pub(crate) gpus: i64,
    pub(crate) tpus: i64,
}

impl Room {
    pub(crate) const NAMES: [&str; 6] = [CPU, MEMORY, "pods", EPHEMERAL, GPU, TPU];
    pub(super) const DEFAULT_MAX_PODS: i64 = 110;
    /// Stands for the disk of a node that does not report one.
    const ANY_DISK: i64 = 1 << 60;

    fn parts(self) -> [i64; 6] {
        [self.cpu, self.memory, self.pods, self.ephemeral, self.gpus, self.tpus]
    }

    fn from_parts([cpu, memory, pods, ephemeral, gpus, tpus]: [i64; 6]) -> Self {
        Self { cpu, memory, pods, ephemeral, gpus, tpus }
    }

    pub(crate) fn amount(name: &str, quantity: Quantity) -> i64 {
        if name == CPU { quantity.milli_value() } else { quantity.value() }.max(0)
    }

    pub(crate) fn quantity(name: &str, amount: i64) -> Quantity {
        match name {
            CPU => Quantity::from_milli(amount),
            MEMORY | EPHEMERAL => Quantity::from_bytes(amount),
            _ => Quantity::count(amount),
        }
    }

    /// This, but for the resources that `get` has a figure for.
    pub(crate) fn overlaid(self, get: impl Fn(&str) -> Option<Quantity>) -> Self {
        let own = self.parts();
        let part = |index: usize| get(Self::NAMES[index]).map_or(own[index], |it| Self::amount(Self::NAMES[index], it));
        Self::from_parts(std::array::from_fn(part))
    }

    pub(crate) fn of(list: &ResourceList) -> Self {
        Self::default().overlaid(|name| list.get(name))
    }

    /// What a pod with these requests takes.
    pub(crate) fn of_pod(requests: &ResourceList) -> Self {
        Self { pods: 1, ..Self::of(requests) }
    }

    /// A node's capacity or allocatable. A hand-written Node may leave out its pod limit and its disk.
    pub(crate) fn of_node(get: impl Fn(&str) -> Option<Quantity>) -> Self {
        Self { pods: Self::DEFAULT_MAX_PODS, ephemeral: Self::ANY_DISK, ..Self::default() }.overlaid(get)
    }

    pub(crate) fn get(self, name: &str) -> Option<i64> {
        Self::NAMES.iter().position(|known| *known == name).map(|index| self.parts()[index])
    }

    /// Whether one pod of a size fits. Unlike [`Self::holds`], it does not divide.
    #[inline]
    pub(super) fn fits(&self, each: &Self) -> bool {
        let has = |free: i64, each: i64| each <= free.max(0);
        has(self.cpu, each.cpu)
            && has(self.memory, each.memory)
            && self.pods > 0
            && has(self.ephemeral, each.ephemeral)
            && has(self.gpus, each.gpus)
            && has(self.tpus, each.tpus)
    }

    /// How many pods of a size fit.
    #[inline]
    pub(crate) fn holds(&self, each: &Self) -> u32 {
        if !self.fits(each) {
            return 0;
        }
        let counts = self.parts().into_iter().zip(each.parts()).filter(|(_, each)| *each > 0);
        counts.map(|(free, each)| free / each).min().unwrap_or(0).clamp(0, u32::MAX.into()) as u32
    }

    /// The first resource of which one pod needs more.
    pub(crate) fn lacks(self, each: Self) -> Option<&'static str> {
        let mut parts = Self::NAMES.into_iter().zip(self.parts().into_iter().zip(each.parts()));
        parts.find(|(_, (free, each))| *each > (*free).max(0)).map(|(name, _)| name)
    }

    #[must_use]
    pub(crate) fn plus(self, each: Self, count: u32) -> Self {
        self.combined(each, |own, each| own.saturating_add(times(each, count)))
    }

    #[must_use]
    pub(crate) fn minus(self, each: Self, count: u32) -> Self {
        self.combined(each, |own, each| own.saturating_sub(times(each, count)))
    }

    #[must_use]
    pub(super) fn combined(self, other: Self, join: impl Fn(i64, i64) -> i64) -> Self {
        let (own, other) = (self.parts(), other.parts());
        Self::from_parts(std::array::from_fn(|index| join(own[index], other[index])))
    }

    pub(crate) fn amounts(self) -> Amounts {
        let parts = Self::NAMES.into_iter().zip(self.parts());
        let known = parts.filter(|(_, amount)| (1..Self::ANY_DISK).contains(amount));
        known.map(|(name, amount)| (name, Self::quantity(name, amount).to_string())).collect()
    }
}

/// Saturates. Wasm checks a product by calling a 128-bit multiplication, which is spared where the bits show that it fits.
#[inline]
fn times(each: i64, count: u32) -> i64 {
    let is_small = each.unsigned_abs().leading_zeros() + count.leading_zeros() > u32::BITS;
    if is_small { each.wrapping_mul(count.into()) } else { each.saturating_mul(count.into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_saturates_at_every_width() {
        for each in (0..64).flat_map(|shift| [i64::MAX >> shift, i64::MIN >> shift]) {
            for count in (0..32).map(|shift| u32::MAX >> shift).chain([0]) {
                assert_eq!(times(each, count), each.saturating_mul(count.into()), "{each} times {count}");
            }
        }
    }
}

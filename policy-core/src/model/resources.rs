use policy_api::{Amounts, Sizes};

use super::{Name, Quantity};
use crate::manifest::{Node, same};

pub(crate) const CPU: &str = "cpu";
pub(crate) const MEMORY: &str = "memory";
/// Also the two that decide the QoS class.
pub(crate) const RESIZABLE: [&str; 2] = [CPU, MEMORY];

/// Quantities by name, sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ResourceList(Vec<(Name, Quantity)>);

impl ResourceList {
    /// What is not a quantity is left out: the strict check reports it.
    pub(crate) fn read(node: Option<Node<'_>>) -> Self {
        let Some(node) = node else { return Self::default() };
        let mut list = Vec::with_capacity(node.entries().len());
        let entries = node.entries().take(crate::limits::RESOURCES_PER_LIST);
        list.extend(
            entries.filter_map(|(name, value)| Some((name.into(), Quantity::read(value).ok()?.rounded_to_milli()))),
        );
        list.sort_unstable_by(|(a, _): &(Name, _), (b, _)| a.cmp(b));
        Self(list)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, Quantity)> {
        self.0.iter().map(|(name, quantity)| (name.as_str(), *quantity))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    fn find(&self, name: &str) -> Result<usize, usize> {
        self.position(name).ok_or_else(|| self.0.partition_point(|(known, _)| known.as_str() < name))
    }

    fn position(&self, name: &str) -> Option<usize> {
        const SCANNED: usize = 6;
        if self.0.len() <= SCANNED {
            return self.names().position(|known| same(known, name));
        }
        self.0.binary_search_by(|(known, _)| known.as_str().cmp(name)).ok()
    }

    pub(crate) fn get(&self, name: &str) -> Option<Quantity> {
        self.position(name).map(|index| self.0[index].1)
    }

    /// As QoS and the kubelet see it, for whom zero is the same as absent.
    pub(crate) fn positive(&self, name: &str) -> Option<Quantity> {
        self.get(name).filter(|quantity| quantity.is_positive())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.position(name).is_some()
    }

    pub(crate) fn set(&mut self, name: &str, quantity: Quantity) {
        self.combine(name, quantity, |_| quantity);
    }

    fn combine(&mut self, name: &str, if_absent: Quantity, update: impl FnOnce(Quantity) -> Quantity) {
        match self.find(name) {
            Ok(index) => self.0[index].1 = update(self.0[index].1),
            Err(index) => {
                self.0.reserve_exact(1);
                self.0.insert(index, (name.into(), if_absent));
            }
        }
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.0.retain(|(known, _)| known != name);
    }

    pub(crate) fn subtract(&mut self, other: &Self) {
        other
            .iter()
            .for_each(|(name, quantity)| self.combine(name, Quantity::default() - quantity, |own| own - quantity));
    }

    pub(crate) fn add(&mut self, other: &Self) {
        if self.is_empty() {
            return self.0.clone_from(&other.0);
        }
        other.iter().for_each(|(name, quantity)| self.combine(name, quantity, |own| own + quantity));
    }

    /// Raises each value to `other`'s. Of two equal values, this list's spelling stays.
    pub(crate) fn raise_to(&mut self, other: &Self) {
        for (name, quantity) in other.iter() {
            self.combine(name, quantity, |own| if quantity > own { quantity } else { own });
        }
    }

    pub(crate) fn stored(mut self) -> Self {
        self.0.iter_mut().for_each(|(_, quantity)| *quantity = quantity.stored());
        self
    }

    pub(crate) fn amounts(&self) -> Amounts {
        self.iter().map(|(name, quantity)| (name, quantity.to_string())).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Requests,
    Limits,
}

impl Section {
    pub(crate) const BOTH: [Self; 2] = [Self::Requests, Self::Limits];

    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Requests => "requests",
            Self::Limits => "limits",
        }
    }

    pub(crate) fn noun(self) -> &'static str {
        self.key().trim_end_matches('s')
    }
}

/// `ResourceRequirements`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Resources {
    pub(crate) requests: ResourceList,
    pub(crate) limits: ResourceList,
    /// Names and requests of `claims`.
    pub(crate) claims: Vec<(Name, Name)>,
}

impl Resources {
    pub(crate) fn read(node: Node<'_>) -> Self {
        Self {
            requests: ResourceList::read(node.get("requests")),
            limits: ResourceList::read(node.get("limits")),
            claims: node
                .list("claims")
                .map(|claim| (super::name_at(claim, "name"), super::name_at(claim, "request")))
                .collect(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.requests.is_empty() && self.limits.is_empty()
    }

    pub(crate) fn stored(self) -> Self {
        Self { requests: self.requests.stored(), limits: self.limits.stored(), claims: self.claims }
    }

    pub(crate) fn sizes(&self) -> Sizes {
        Sizes { requests: self.requests.amounts(), limits: self.limits.amounts() }
    }
}

impl std::ops::Index<Section> for Resources {
    type Output = ResourceList;

    fn index(&self, section: Section) -> &ResourceList {
        match section {
            Section::Requests => &self.requests,
            Section::Limits => &self.limits,
        }
    }
}

impl std::ops::IndexMut<Section> for Resources {
    fn index_mut(&mut self, section: Section) -> &mut ResourceList {
        match section {
            Section::Requests => &mut self.requests,
            Section::Limits => &mut self.limits,
        }
    }
}

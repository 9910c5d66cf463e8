//! Topology hints, and how the Topology Manager merges them (`topologymanager/policy.go`).

use std::fmt;

use rustc_hash::FxHashSet;

use super::TopologyPolicy;
use crate::prose::listed;

/// A set of NUMA nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Mask(u8);

impl Mask {
    /// Also the kubelet's default for `max-allowable-numa-nodes`.
    pub(super) const WIDEST: usize = u8::BITS as usize;

    pub(crate) fn has(self, id: usize) -> bool {
        self.0 >> id & 1 == 1
    }

    pub(crate) fn ids(self) -> impl Iterator<Item = usize> {
        (0..Self::WIDEST).filter(move |id| self.has(*id))
    }

    pub(super) fn width(self) -> u32 {
        self.0.count_ones()
    }

    pub(super) fn is_within(self, other: Self) -> bool {
        self.0 & other.0 == self.0
    }

    /// Each that is not empty.
    pub(super) fn subsets(self) -> impl Iterator<Item = Self> {
        (1..=self.0).map(Self).filter(move |subset| subset.is_within(self))
    }

    /// The width of the narrowest subset that `is_enough`, or else its own.
    pub(super) fn narrowest(self, is_enough: impl Fn(Self) -> bool) -> u32 {
        self.subsets().filter(|subset| is_enough(*subset)).map(Self::width).min().unwrap_or(self.width())
    }
}

impl FromIterator<usize> for Mask {
    fn from_iter<I: IntoIterator<Item = usize>>(ids: I) -> Self {
        Self(ids.into_iter().fold(0, |bits, id| bits | 1 << id))
    }
}

/// `NUMA node 0`, `NUMA nodes 0 and 1`.
impl fmt::Display for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NUMA node{} {}", if self.width() == 1 { "" } else { "s" }, listed(self.ids()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Hint {
    /// `None` is any NUMA node.
    pub(crate) mask: Option<Mask>,
    pub(crate) is_preferred: bool,
}

impl Hint {
    /// All that the policy `none` has to say.
    pub(super) const NONE: Self = Self { mask: None, is_preferred: false };

    /// `mergePermutation`, two at a time.
    fn and(self, other: Self) -> Self {
        let is_preferred = self.is_preferred && other.is_preferred;
        match (self.mask, other.mask) {
            (Some(a), Some(b)) => Self { mask: Some(Mask(a.0 & b.0)), is_preferred: is_preferred && a == b },
            (a, b) => Self { mask: a.or(b), is_preferred },
        }
    }
}

/// The best hint, from a list for each resource that has a preference. An empty list is one that cannot be met.
pub(super) fn merge(policy: TopologyPolicy, all: Mask, lists: &[&[Hint]]) -> Hint {
    let is_single = policy == TopologyPolicy::SingleNumaNode;
    let is_kept = |hint: &&Hint| !is_single || hint.is_preferred && hint.mask.is_none_or(|mask| mask.width() == 1);
    let mut merged = FxHashSet::from_iter([Hint { mask: None, is_preferred: true }]);
    let mut needed = 0;
    for list in lists {
        let list = if list.is_empty() { &[Hint::NONE] } else { *list };
        let kept = || list.iter().filter(is_kept);
        needed = needed.max(kept().filter_map(|hint| hint.mask).map(Mask::width).min().unwrap_or(0));
        let pairs = merged.iter().flat_map(|so_far| kept().map(|hint| so_far.and(*hint)));
        merged = pairs.filter(|hint| hint.mask != Some(Mask(0))).collect();
    }

    let candidates = merged.into_iter().map(|hint| (hint.mask.unwrap_or(all), hint.is_preferred));
    let best = candidates.min_by_key(|&(mask, is_preferred)| match mask.width() {
        width if is_preferred => (0, width, mask),
        width if width <= needed => (1, needed - width, mask),
        width => (2, width, mask),
    });
    let (mask, is_preferred) = best.unwrap_or((all, false));
    Hint { mask: Some(mask).filter(|mask| !is_single || *mask != all), is_preferred }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `01P` is NUMA nodes 0 and 1, preferred.
    fn hint(text: &str) -> Hint {
        let ids = text.chars().filter_map(|id| id.to_digit(10)).map(|id| id as usize);
        Hint { mask: Some(ids.collect()), is_preferred: text.ends_with('P') }
    }

    fn merged(policy: TopologyPolicy, nodes: usize, lists: &[&str]) -> Hint {
        let lists: Vec<Vec<_>> = lists.iter().map(|list| list.split_whitespace().map(hint).collect()).collect();
        merge(policy, (0..nodes).collect(), &lists.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    fn best_effort(nodes: usize, lists: &[&str]) -> Hint {
        merged(TopologyPolicy::BestEffort, nodes, lists)
    }

    #[test]
    fn m17_hints_with_no_node_in_common_give_all_nodes_not_preferred() {
        assert_eq!(best_effort(2, &["0P", "1P"]), hint("01"));
    }

    #[test]
    fn m18_preferred_hints_that_differ_merge_to_one_that_is_not() {
        assert_eq!(best_effort(2, &["0P", "01P"]), hint("0"));
    }

    #[test]
    fn m19_a_preferred_hint_wins() {
        assert_eq!(best_effort(2, &["1P 01", "0P 1P 01"]), hint("1P"));
    }

    #[test]
    fn m20_of_equal_widths_the_lower_mask_wins() {
        assert_eq!(best_effort(4, &["01P 02P", "01P 02P"]), hint("01P"));
    }

    #[test]
    fn m21_without_a_preferred_hint_the_width_that_is_needed_wins() {
        assert_eq!(best_effort(4, &["0123 01", "23"]), hint("23"));
        assert_eq!(best_effort(4, &["0123 01", "0 1 01 012"]), hint("01"));
    }

    #[test]
    fn m22_an_empty_list_gives_all_nodes_not_preferred() {
        assert_eq!(best_effort(2, &[""]), hint("01"));
    }

    #[test]
    fn single_numa_node_drops_wide_hints_that_restricted_takes() {
        assert_eq!(merged(TopologyPolicy::Restricted, 4, &["01P", "01P"]), hint("01P"));
        assert_eq!(merged(TopologyPolicy::SingleNumaNode, 4, &["01P", "01P"]), Hint::NONE);
    }
}

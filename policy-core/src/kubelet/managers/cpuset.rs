use std::collections::BTreeSet;
use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use policy_api::Unanswerable;

use crate::limits::CPUS_PER_NODE;
use crate::prose::clipped;

/// CPU ids, read and written as a Linux CPU list: `0-3,8`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct CpuSet(BTreeSet<u32>);

impl CpuSet {
    /// `field` names it in an error.
    pub(super) fn parse(list: &str, field: &str) -> Result<Self, Unanswerable> {
        let id = |text: &str| text.trim().parse::<u32>().ok().filter(|id| *id < CPUS_PER_NODE);
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            Some(id(first)?..=id(last)?).filter(|range| !range.is_empty())
        };
        let ranges: Option<Vec<_>> = list.split(',').map(range).collect();
        let ranges = ranges.filter(|ranges| ranges.len() <= CPUS_PER_NODE as usize).ok_or_else(|| {
            let list = clipped(list);
            Unanswerable::new(format!("{field} is {list:?}, not a list of CPU ids below {CPUS_PER_NODE} such as 0-3,8"))
        })?;
        let mut cpus = BTreeSet::new();
        ranges.into_iter().for_each(|range| cpus.extend(range));
        Ok(Self(cpus))
    }

    pub(crate) fn count(&self) -> u64 {
        self.0.len() as u64
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn has(&self, cpu: u32) -> bool {
        self.0.contains(&cpu)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().copied()
    }

    pub(super) fn is_within(&self, other: &Self) -> bool {
        self.0.is_subset(&other.0)
    }

    pub(crate) fn meets(&self, other: &Self) -> bool {
        !self.0.is_disjoint(&other.0)
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.0.extend(other.iter());
    }
}

impl FromIterator<u32> for CpuSet {
    fn from_iter<I: IntoIterator<Item = u32>>(cpus: I) -> Self {
        Self(cpus.into_iter().collect())
    }
}

impl BitOr for &CpuSet {
    type Output = CpuSet;

    fn bitor(self, other: Self) -> CpuSet {
        CpuSet(&self.0 | &other.0)
    }
}

impl BitAnd for &CpuSet {
    type Output = CpuSet;

    fn bitand(self, other: Self) -> CpuSet {
        CpuSet(&self.0 & &other.0)
    }
}

impl Sub for &CpuSet {
    type Output = CpuSet;

    fn sub(self, other: Self) -> CpuSet {
        CpuSet(&self.0 - &other.0)
    }
}

impl fmt::Display for CpuSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ids: Vec<_> = self.iter().collect();
        let runs = ids.chunk_by(|id, next| id + 1 == *next).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        f.write_str(&runs.collect::<Vec<_>>().join(","))
    }
}

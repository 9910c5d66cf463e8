//! Which workloads the table lists, and in what order.

use std::cmp::Ordering;

use policy_api::{QosClass, Readiness, WorkloadReport};
use serde::{Deserialize, Serialize};

/// Saved and shared, so fields are only added.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Listing {
    /// Words that a row must all have.
    pub(super) filter: String,
    /// The input's order, if absent.
    pub(super) sort: Option<Column>,
    pub(super) descending: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Column {
    Name,
    Pods,
    Qos,
    Cpu,
    Memory,
    Resize,
}

impl Column {
    pub(super) const ALL: [(Self, &str); 6] = [
        (Self::Name, "Workload"),
        (Self::Pods, "Pods"),
        (Self::Qos, "QoS"),
        (Self::Cpu, "CPU"),
        (Self::Memory, "Memory"),
        (Self::Resize, "Resize"),
    ];

    /// For every column but the name.
    fn rank(self, workload: &WorkloadReport) -> f64 {
        let requested = |resource| workload.requests.get(resource).map_or(0.0, magnitude);
        match self {
            Self::Name => 0.0,
            Self::Pods => workload.replicas.into(),
            Self::Qos => workload.qos_class.map_or(u8::MAX, |class| class as u8).into(),
            Self::Cpu => requested("cpu"),
            Self::Memory => requested("memory"),
            Self::Resize => readiness(workload).map_or(u8::MAX, |worst| worst as u8).into(),
        }
    }
}

impl Listing {
    /// A column's heading sorts by it, then the other way, then not at all. Amounts begin with the largest.
    pub(super) fn sorted_by(&self, column: Column) -> Self {
        let first = !matches!(column, Column::Name | Column::Qos);
        let (sort, descending) = match self.sort {
            Some(sorted) if sorted == column && self.descending == first => (Some(column), !first),
            Some(sorted) if sorted == column => (None, false),
            _ => (Some(column), first),
        };
        Self { sort, descending, filter: self.filter.clone() }
    }

    /// Places in `workloads`.
    pub(super) fn rows(&self, workloads: &[WorkloadReport]) -> Vec<usize> {
        let filter = self.filter.to_ascii_lowercase();
        let words: Vec<_> = filter.split([' ', '/']).filter(|word| !word.is_empty()).collect();
        let mut rows: Vec<_> = (0..workloads.len()).filter(|row| has_all(&workloads[*row], &words)).collect();
        if let Some(column) = self.sort {
            let ranks: Vec<_> = workloads.iter().map(|workload| column.rank(workload)).collect();
            let compare = |a: usize, b: usize| -> Ordering {
                if column == Column::Name {
                    workloads[a].name.cmp(&workloads[b].name)
                } else {
                    ranks[a].total_cmp(&ranks[b])
                }
            };
            rows.sort_by(|a, b| if self.descending { compare(*b, *a) } else { compare(*a, *b) });
        }
        rows
    }
}

/// The worse of CPU's and memory's.
pub(super) fn readiness(workload: &WorkloadReport) -> Option<Readiness> {
    workload.resize.as_ref().map(|resize| resize.cpu.readiness.max(resize.memory.readiness))
}

fn has_all(workload: &WorkloadReport, words: &[&str]) -> bool {
    if words.is_empty() {
        return true;
    }
    let mut text = [
        workload.name.as_str(),
        &workload.namespace,
        &workload.kind,
        workload.qos_class.map_or("", QosClass::as_str),
        readiness(workload).map_or("", Readiness::as_str),
        if workload.admitted { "" } else { "refused" },
    ]
    .join(" ");
    text.make_ascii_lowercase();
    words.iter().all(|word| text.contains(word))
}

/// Near enough to sort by. The module spells every quantity as whole digits and a suffix or exponent.
fn magnitude(quantity: &str) -> f64 {
    let (digits, suffix) = quantity.split_at(quantity.find(|c: char| !c.is_ascii_digit()).unwrap_or(quantity.len()));
    let number = digits.bytes().fold(0.0, |number, digit| number * 10.0 + f64::from(digit - b'0'));
    let step = |letters: &str| suffix.get(..1).and_then(|letter| letters.find(letter)).map(|place| place as i32);
    let scale = match suffix.strip_prefix('e') {
        Some(exponent) => 10f64.powi(exponent.parse().unwrap_or(0)),
        None if suffix.ends_with('i') => 1024f64.powi(step(" KMGTPE").unwrap_or(0)),
        None => 1000f64.powi(step("num kMGTPE").map_or(0, |place| place - 3)),
    };
    number * scale
}

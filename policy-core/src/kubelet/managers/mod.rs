//! The Topology, CPU and Memory Managers (`pkg/kubelet/cm`): who gets exclusive CPUs and memory, and where.

mod admit;
mod claims;
mod cpu;
mod cpuset;
mod hints;
mod layout;
mod memory;
mod options;
mod policies;
mod rejection;
mod settings;
mod topology;

use policy_api::Unanswerable;

pub(crate) use admit::{Admission, Alignment, Demand, Managers, Placement, Share};
pub(crate) use claims::{Claims, Denial, EmptyPool};
pub(crate) use cpuset::CpuSet;
pub(crate) use hints::{Hint, Mask};
pub(crate) use layout::layout;
pub(crate) use memory::Block;
pub(crate) use policies::{Policies, Scope, TopologyPolicy};
pub(crate) use rejection::Rejection;
pub(crate) use settings::Settings;
pub(crate) use topology::Topology;

use crate::manifest::schema::Struct;
use crate::model::strict::{Fault, FaultKind};
use crate::model::{Container, Head, Machine, PodSpec};
use crate::prose::clipped;

/// Whether the kubelet leaves a cgroup without a CFS quota whatever its CPU limit: a container's, or with `None` the
/// pod's. That is so for exclusive CPUs, and with `cpuCFSQuota: false`.
pub(crate) fn has_no_cfs_quota(spec: &PodSpec, container: Option<&Container>, machine: &Machine<'_>) -> bool {
    let policies = Policies::stated(machine);
    !policies.enforces_cpu_limits || Claims::new(spec, policies).lifts_quota(container)
}

/// In the largest binary unit that is exact.
pub(crate) fn bytes(count: u64) -> String {
    let units = [(40, "Ti"), (30, "Gi"), (20, "Mi"), (10, "Ki")];
    let unit = units.into_iter().find(|(shift, _)| count > 0 && count.trailing_zeros() >= *shift);
    unit.map_or(count.to_string(), |(shift, unit)| format!("{}{unit}", count >> shift))
}

/// What `value` names among `choices`. `field` says where it is from.
fn chosen<T>(
    value: &str,
    field: &str,
    choices: impl IntoIterator<Item = (&'static str, T), IntoIter: Clone>,
) -> Result<T, Unanswerable> {
    let choices = choices.into_iter();
    choices.clone().find(|(name, _)| *name == value).map(|(_, choice)| choice).ok_or_else(|| {
        Unanswerable::new(format!("{field} cannot be {:?}", clipped(value))).with_choices(choices.map(|(name, _)| name))
    })
}

/// A field that is misspelt or mistyped would otherwise be taken as absent.
fn check_decoded(head: &Head, path: &str, machine: &Machine<'_>) -> Result<(), Unanswerable> {
    let is_at_fault = |fault: &&Fault| fault.path.starts_with(path) && (fault.refuses() || is_unknown(fault));
    let Some(fault) = head.faults_in(machine.release).find(is_at_fault) else { return Ok(()) };
    let field = format!("the {}'s {}", head.kind, clipped(&fault.path));
    if !is_unknown(fault) {
        return Err(Unanswerable::new(format!("{field} cannot be read; `podfit check` says why")));
    }
    let parents =
        [("cells[", "ScenarioCell"), (".topology.", "ScenarioTopology"), ("reservedMemory[", "MemoryReservation")];
    let parent =
        parents.into_iter().find(|(part, _)| fault.path.contains(part)).and_then(|(_, name)| Struct::named(name));
    let known = parent.into_iter().flat_map(|parent| &parent.fields).map(|field| field.name);
    Err(Unanswerable::new(format!("{field} is not a field")).with_choices(known))
}

fn is_unknown(fault: &Fault) -> bool {
    matches!(fault.kind, FaultKind::Unknown { .. })
}

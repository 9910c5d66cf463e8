//! The kubelet's choice of policies, which is all that decides who may have what.

use crate::model::{Gate, Machine, Release};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TopologyPolicy {
    None,
    BestEffort,
    Restricted,
    SingleNumaNode,
}

impl TopologyPolicy {
    pub(super) const ALL: [Self; 4] = [Self::None, Self::BestEffort, Self::Restricted, Self::SingleNumaNode];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::BestEffort => "best-effort",
            Self::Restricted => "restricted",
            Self::SingleNumaNode => "single-numa-node",
        }
    }

    /// Whether it refuses a pod whose merged hint is not preferred.
    pub(super) fn is_strict(self) -> bool {
        matches!(self, Self::Restricted | Self::SingleNumaNode)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Container,
    Pod,
}

impl Scope {
    pub(super) const ALL: [Self; 2] = [Self::Container, Self::Pod];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Container => "container",
            Self::Pod => "pod",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Policies {
    pub(crate) is_cpu_static: bool,
    pub(crate) is_memory_static: bool,
    pub(crate) topology: TopologyPolicy,
    pub(crate) scope: Scope,
    /// `cpuCFSQuota`.
    pub(crate) enforces_cpu_limits: bool,
    pub(crate) is_windows: bool,
    /// The kubelet's own.
    pub(crate) release: Release,
}

impl Policies {
    /// What the input states, with the kubelet's default for what is absent or invalid.
    pub(crate) fn stated(machine: &Machine<'_>) -> Self {
        let config = machine.kubelet;
        let topology = config.and_then(|config| config.topology_manager_policy.as_deref());
        let scope = config.and_then(|config| config.topology_manager_scope.as_deref());
        Self {
            is_cpu_static: config.is_some_and(|config| config.has_static_cpu_policy()),
            is_memory_static: config.is_some_and(|config| config.has_static_memory_policy()),
            topology: TopologyPolicy::ALL
                .into_iter()
                .find(|policy| Some(policy.name()) == topology)
                .unwrap_or(TopologyPolicy::None),
            scope: Scope::ALL.into_iter().find(|known| Some(known.name()) == scope).unwrap_or(Scope::Container),
            enforces_cpu_limits: config.is_none_or(|config| !config.has_no_cfs_quota),
            is_windows: machine.is_windows(),
            release: machine.release,
        }
    }

    /// The policy `none` ignores the scope (`NewManager`).
    pub(crate) fn aligns_whole_pods(self) -> bool {
        self.scope == Scope::Pod && self.topology != TopologyPolicy::None
    }

    pub(crate) fn manages_pod_level(self) -> bool {
        self.release.has(Gate::PodLevelResourceManagers)
    }
}

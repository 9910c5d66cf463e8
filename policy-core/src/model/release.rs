//! A Kubernetes version with its feature gates. All that differs between releases is asked of [`Release`].

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

use policy_api::{Basis, GateReport, ReleaseReport, ReleasesReport, Unanswerable};

const MINORS: RangeInclusive<u8> = 33..=37;
const LAST_RECORDED: u8 = 34;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Absent,
    Off,
    On,
    /// On, and can no longer be set.
    Locked,
}

macro_rules! gates {
    ($($gate:ident: $($stage:ident)* $(, needs $needs:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Gate {
            $($gate,)*
        }

        const GATES: &[Row] = &[$(Row {
            gate: Gate::$gate,
            name: stringify!($gate),
            stages: [$(Stage::$stage,)*],
            needs: &[$(Gate::$needs)?],
        },)*];
    };
}

struct Row {
    gate: Gate,
    name: &'static str,
    stages: [Stage; 5],
    needs: &'static [Gate],
}

// From pkg/features/kube_features.go. A gate stands below those that it needs.
gates! {
    //                                            1.33   1.34   1.35   1.36   1.37
    ContainerRestartRules:                        Absent Off    On     On     On;
    InPlacePodVerticalScaling:                    On     On     Locked Locked Locked;
    InPlacePodVerticalScalingExclusiveCPUs:       Off    Off    Off    Off    Off;
    InPlacePodVerticalScalingExclusiveMemory:     Absent Off    Off    Off    Off;
    InPlacePodVerticalScalingInitContainers:      Absent Absent Absent On     Locked;
    InPlacePodVerticalScalingMemoryBackedVolumes: Absent Absent Absent Absent Off;
    InPlacePodVerticalScalingSchedulerPreemption: Absent Absent Absent Absent Off;
    PodLevelResources:                            Off    On     On     On     On;
    PodLevelResourcesFixDefaulting:               Absent Absent Absent Absent On, needs PodLevelResources;
    PodLevelResourcesFixKubeletQOSClass:          Absent Absent Absent Absent On, needs PodLevelResources;
    InPlacePodLevelResourcesVerticalScaling:      Absent Absent Off    On     On, needs PodLevelResources;
    PodLevelResourceManagers:                     Absent Absent Absent Off    Off, needs PodLevelResources;
    PodObservedGenerationTracking:                Off    On     Locked Locked Locked;
    NodeDeclaredFeatures:                         Absent Absent Off    On     Locked;
    DisableCPUQuotaWithExclusiveCPUs:             On     On     On     On     Locked;
    NodeSwap:                                     On     Locked Locked Locked Locked;
    MemoryQoS:                                    Off    Off    Off    Off    On;
    CPUManagerPolicyAlphaOptions:                 Off    Off    Off    Off    Off;
    CPUManagerPolicyBetaOptions:                  On     On     On     On     On;
    WindowsCPUAndMemoryAffinity:                  Off    Off    Off    Off    Off;
    HPAConfigurableTolerance:                     Off    Off    On     On     Locked;
    HPAScaleToZero:                               Off    Off    Off    Off    On;
}

impl Gate {
    pub(crate) fn name(self) -> &'static str {
        GATES[self as usize].name
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Release {
    minor: u8,
    /// A bit a gate.
    enabled: u64,
}

impl Default for Release {
    fn default() -> Self {
        Self::with_default_gates(*MINORS.end())
    }
}

impl Release {
    /// Takes `1.34`, `v1.34.3` or `1.34.3-gke.100`.
    pub(crate) fn parse(version: &str) -> Result<Self, Unanswerable> {
        let minor = Self::minor_of(version).filter(|minor| MINORS.contains(minor));
        minor.map(Self::with_default_gates).ok_or_else(|| {
            Unanswerable::new(format!("podfit does not know Kubernetes {version:?}"))
                .with_choices(MINORS.map(|minor| format!("1.{minor}")))
        })
    }

    /// Every release with the gates that it has.
    pub(crate) fn catalogue() -> ReleasesReport {
        let releases = MINORS.rev().map(Self::with_default_gates).map(|release| {
            let gates = GATES.iter().filter(|row| release.stage(row) != Stage::Absent).map(|row| GateReport {
                name: row.name.to_owned(),
                on: release.has(row.gate),
                locked: release.stage(row) == Stage::Locked,
            });
            ReleaseReport { version: release.to_string(), basis: release.basis(), gates: gates.collect() }
        });
        ReleasesReport { releases: releases.collect() }
    }

    /// The release to answer for a server of that `gitVersion`.
    pub(crate) fn nearest(version: &str) -> Self {
        let minor = Self::minor_of(version).unwrap_or(u8::MAX);
        Self::with_default_gates(minor.clamp(*MINORS.start(), *MINORS.end()))
    }

    pub(crate) fn minor_of(version: &str) -> Option<u8> {
        version.trim().trim_start_matches('v').strip_prefix("1.")?.split(['.', '-', '+']).next()?.parse().ok()
    }

    fn with_default_gates(minor: u8) -> Self {
        let mut release = Self { minor, enabled: 0 };
        GATES.iter().for_each(|row| release.set(row.gate, matches!(release.stage(row), Stage::On | Stage::Locked)));
        release
    }

    pub(crate) fn with_gates(mut self, gates: &BTreeMap<String, bool>) -> Result<Self, Unanswerable> {
        for (name, &on) in gates {
            let known = || GATES.iter().filter(move |row| self.stage(row) != Stage::Absent);
            match known().find(|row| row.name == name) {
                None => {
                    // A gate of another release is no slip for one of this.
                    let near = known().map(|row| row.name).filter(|_| GATES.iter().all(|row| row.name != name));
                    let hint = crate::prose::did_you_mean(name, near);
                    let message = format!("podfit knows no feature gate {name:?} in Kubernetes {self}{hint}");
                    return Err(Unanswerable::new(message).with_choices(known().map(|row| row.name)));
                }
                Some(row) if !on && self.stage(row) == Stage::Locked => {
                    return Err(Unanswerable::new(format!("feature gate {name} is locked on in Kubernetes {self}")));
                }
                Some(row) => self.set(row.gate, on),
            }
        }
        for row in GATES {
            let Some(missing) = row.needs.iter().find(|needed| !self.has(**needed)) else { continue };
            if gates.get(row.name) == Some(&true) {
                return Err(Unanswerable::new(format!("feature gate {} needs {}", row.name, missing.name())));
            }
            self.set(row.gate, false);
        }
        Ok(self)
    }

    /// The release of a kubelet under this server. Its gates are taken leniently, since its file lists many that podfit
    /// has no use for. One older than podfit knows is taken as the oldest, without in-place resize.
    pub(super) fn of_kubelet(self, version: Option<&str>, gates: &BTreeMap<String, bool>) -> Self {
        let minor = version.and_then(Self::minor_of).unwrap_or(self.minor);
        let mut release = Self::with_default_gates(minor.clamp(*MINORS.start(), self.minor));
        if minor < *MINORS.start() {
            release.set(Gate::InPlacePodVerticalScaling, false);
        }
        for row in GATES {
            let asked = gates.get(row.name).filter(|_| matches!(release.stage(row), Stage::On | Stage::Off));
            release.set(
                row.gate,
                asked.copied().unwrap_or(release.has(row.gate)) && row.needs.iter().all(|gate| release.has(*gate)),
            );
        }
        release
    }

    fn stage(self, row: &Row) -> Stage {
        row.stages[usize::from(self.minor - MINORS.start())]
    }

    fn set(&mut self, gate: Gate, on: bool) {
        self.enabled = self.enabled & !(1 << gate as u8) | u64::from(on) << gate as u8;
    }

    pub(crate) fn has(self, gate: Gate) -> bool {
        self.enabled & 1 << gate as u8 != 0
    }

    pub(crate) fn minor(self) -> u8 {
        self.minor
    }

    /// Whether this is 1.`minor` or later.
    pub(crate) fn is_at_least(self, minor: u8) -> bool {
        self.minor >= minor
    }

    /// How to get a gate that is off, as the end of a sentence.
    pub(crate) fn way_to(self, gate: Gate) -> String {
        let row = &GATES[gate as usize];
        let is_on = |minor: &u8| *minor > self.minor && Self::with_default_gates(*minor).has(gate);
        let upgrade = { MINORS }.find(is_on).map(|minor| format!("Kubernetes 1.{minor}"));
        match (self.stage(row), upgrade) {
            (Stage::Absent, Some(upgrade)) => upgrade,
            (Stage::Off, Some(upgrade)) => format!("feature gate {} or {upgrade}", row.name),
            (Stage::Absent, None) => format!("a later Kubernetes with feature gate {}", row.name),
            _ => format!("feature gate {}", row.name),
        }
    }

    /// What the API server's answers rest on.
    pub(crate) fn basis(self) -> Basis {
        if self.minor <= LAST_RECORDED { Basis::Recorded } else { Basis::Source }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor)
    }
}

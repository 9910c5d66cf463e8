//! How a rolling update makes room.

use super::Kind;
use super::pod_count::PodCount::{self, Percent, Pods};
use super::pod_count::Rounding;
use crate::manifest::Node;

const BLUE_GREEN: &str = "spec.strategy.blueGreen";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Surge {
    max_surge: PodCount,
    max_unavailable: PodCount,
    /// Of `max_unavailable`. Only a DaemonSet's controller rounds it up (`UnavailableCount`).
    rounding: Rounding,
    needs_whole_set: bool,
    /// The path of the strategy.
    pub(crate) path: &'static str,
}

impl Surge {
    pub(super) fn read(spec: Node<'_>, kind: Kind) -> Option<Self> {
        let is_rolling = |key| spec.get(key).and_then(|it| it.text("type")).is_none_or(|name| name == "RollingUpdate");
        let quarter = Percent(25);
        let (keys, path, max_surge, max_unavailable) = match kind {
            Kind::Deployment if is_rolling("strategy") => {
                (["strategy", "rollingUpdate"], "spec.strategy.rollingUpdate", quarter, quarter)
            }
            Kind::DaemonSet if is_rolling("updateStrategy") => {
                (["updateStrategy", "rollingUpdate"], "spec.updateStrategy.rollingUpdate", Pods(0), Pods(1))
            }
            Kind::Rollout if spec.at(&["strategy", "blueGreen"]).is_some() => {
                return Some(Self::whole_set(BLUE_GREEN));
            }
            Kind::Rollout => match spec.at(&["strategy", "canary"])? {
                canary if canary.get("trafficRouting").is_some() && !canary.flag("dynamicStableScale") => {
                    return Some(Self::whole_set("spec.strategy.canary.trafficRouting"));
                }
                _ => (["strategy", "canary"], "spec.strategy.canary", quarter, quarter),
            },
            _ => return None,
        };
        let typed = |key| PodCount::read(spec.at(&keys)?.get(key)?);
        Some(Self {
            max_surge: typed("maxSurge").unwrap_or(max_surge),
            max_unavailable: typed("maxUnavailable").unwrap_or(max_unavailable),
            rounding: if kind == Kind::DaemonSet { Rounding::Up } else { Rounding::Down },
            needs_whole_set: false,
            path,
        })
    }

    fn whole_set(path: &'static str) -> Self {
        Self {
            max_surge: Percent(100),
            max_unavailable: Pods(0),
            rounding: Rounding::Down,
            needs_whole_set: true,
            path,
        }
    }

    pub(super) fn is_blue_green(self) -> bool {
        self.path == BLUE_GREEN
    }

    /// Whether no old pod goes until every new one is up.
    pub(crate) fn needs_whole_set(self) -> bool {
        self.needs_whole_set
    }

    /// The pods over, and the pods under, the replica count (`ResolveFenceposts`).
    pub(crate) fn resolve(self, replicas: u32) -> (u32, u32) {
        let of = |count: PodCount, rounding| count.of(replicas, rounding).min(replicas);
        match (of(self.max_surge, Rounding::Up), of(self.max_unavailable, self.rounding)) {
            (0, 0) => (0, 1),
            resolved => resolved,
        }
    }
}

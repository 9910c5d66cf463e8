//! The admission controller's patch to a new pod.

use super::capping::within;
use super::{Amounts, Config, Recommended, Size};
use crate::model::UpdateMode;

/// Which of a pod's containers are still boosted: those whose boost lasts at least this long. It stands for the
/// `vpaCpuStartupBoost` annotations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Boost(pub(super) Option<i64>);

impl Boost {
    pub(crate) fn is_active(self) -> bool {
        self.0.is_some()
    }
}

impl Config {
    /// The sizes that a pod made from the template is created with. The recommendation may be empty.
    pub(crate) fn admit(&self, recommendation: &[Recommended]) -> (Vec<Size>, Boost) {
        let mut sizes: Vec<_> = self.containers.iter().map(|container| container.template).collect();
        let mut capped = Vec::new();
        self.cap(if self.mode == UpdateMode::Off { &[] } else { recommendation }, &sizes, &mut capped);
        for (index, container) in self.containers.iter().enumerate().filter(|(_, container)| container.is_observed) {
            let mut requests = capped[index].target;
            if let Some(boost) = container.boost {
                let base = if requests.cpu > 0 { requests.cpu } else { container.template.requests.cpu };
                let boosted = base.saturating_mul(boost.factor).saturating_add(boost.extra);
                let (boosted, limit) = (within(boosted, 0, self.flags.max_cpu_boost), container.template.limits.cpu);
                // Just below the limit, so that the pod does not become Guaranteed.
                let is_over = container.is_requests_only && limit > 0 && boosted > limit;
                requests = Amounts { cpu: if is_over { limit - 1 } else { boosted }, ..requests };
            }
            sizes[index] = self.with_requests(index, &container.template, requests);
        }
        (sizes, self.boost_after(-1))
    }

    /// What is left of the boost of a pod that has been Ready for so long.
    pub(super) fn boost_after(&self, ready_for: i64) -> Boost {
        let boosts = self.containers.iter().filter(|container| container.is_observed).filter_map(|it| it.boost);
        Boost(boosts.map(|boost| boost.duration).filter(|duration| *duration >= ready_for).min())
    }
}

//! How far a pod is from its recommendation (`priority_processor.go`), and whether `evictionRequirements` let it go.

use crate::autoscale::vpa::{Config, Recommended, Resource, Size};

/// What follows from a pod's size alone.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Priority {
    pub(super) is_outside_bounds: bool,
    pub(super) scales_up: bool,
    /// The relative changes of CPU and of memory, added up.
    pub(super) diff: f64,
    pub(super) is_admitted: bool,
}

impl Priority {
    fn of(config: &Config, capped: &[Recommended], sizes: &[Size]) -> Self {
        let containers = || capped.iter().zip(sizes).zip(&config.containers).filter(|((it, _), _)| !it.is_empty());
        let mut priority = Self::default();
        for resource in Resource::BOTH {
            let (mut requests, mut targets) = (0.0, 0.0);
            for ((recommended, size), container) in containers() {
                let (request, target) = (size.requests[resource], recommended.target[resource]);
                if container.is_observed && target > 0 {
                    let bounds = recommended.lower_bound[resource].max(1)..=recommended.upper_bound[resource];
                    priority.is_outside_bounds |= !bounds.contains(&request);
                    priority.scales_up |= target > request;
                    (requests, targets) = (requests + request as f64, targets + target as f64);
                }
            }
            // Upstream counts thousandths of a byte, which shows only where nothing is requested.
            let least = if resource == Resource::Cpu { 1.0 } else { 0.001 };
            priority.diff += f64::abs(requests - targets) / f64::max(requests, least);
        }
        priority.is_admitted = containers().any(|((recommended, size), _)| {
            let meets = |resource: &Resource| recommended.target[*resource].cmp(&size.requests[*resource]);
            let lacks_request = size.requests.cpu == 0 || size.requests.memory == 0;
            lacks_request
                || config.requirements.iter().all(|it| it.resources.iter().any(|resource| meets(resource) == it.change))
        });
        priority
    }
}

/// The priority of each size that has been met since the recommendation last changed. Pods come in few sizes.
#[derive(Clone, Debug, Default)]
pub(super) struct Priorities {
    recommendation: Vec<Recommended>,
    /// A pod's worth for each priority, end to end.
    sizes: Vec<Size>,
    priorities: Vec<Priority>,
    capped: Vec<Recommended>,
}

impl Priorities {
    const KEPT: usize = 16;

    pub(super) fn follow(&mut self, recommendation: &[Recommended]) {
        if self.recommendation != recommendation {
            recommendation.clone_into(&mut self.recommendation);
            self.forget();
        }
    }

    #[inline]
    pub(super) fn of(&mut self, config: &Config, sizes: &[Size]) -> Priority {
        let count = sizes.len();
        let known =
            (0..self.priorities.len()).rfind(|index| self.sizes.get(index * count..(index + 1) * count) == Some(sizes));
        known.map(|index| self.priorities[index]).unwrap_or_else(|| self.add(config, sizes))
    }

    fn add(&mut self, config: &Config, sizes: &[Size]) -> Priority {
        if self.priorities.len() == Self::KEPT {
            self.forget();
        }
        let priority = Priority::of(config, self.capped(config, sizes), sizes);
        self.sizes.extend_from_slice(sizes);
        self.priorities.push(priority);
        priority
    }

    pub(super) fn capped(&mut self, config: &Config, sizes: &[Size]) -> &[Recommended] {
        config.cap(&self.recommendation, sizes, &mut self.capped);
        &self.capped
    }

    fn forget(&mut self) {
        self.sizes.clear();
        self.priorities.clear();
    }
}

//! The recommender: usage in, a target and two bounds out.

mod histogram;

use super::amounts::amount;
use super::capping::within;
use super::config::ContainerConfig;
use super::{Amounts, Config, Flags, Resource};
use histogram::Histogram;

/// Whatever the request.
const CPU_SAMPLE_WEIGHT: f64 = 0.1;

/// One container's entry in a VPA's status. It is empty for a container that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Recommended {
    pub(crate) target: Amounts,
    pub(crate) lower_bound: Amounts,
    pub(crate) upper_bound: Amounts,
    pub(crate) uncapped_target: Amounts,
}

impl Recommended {
    pub(crate) fn is_empty(&self) -> bool {
        self.target == Amounts::default()
    }
}

/// The steps to one resource's recommendation. Each is the lower bound, the target and the upper bound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub(crate) percentiles: [i64; 3],
    pub(crate) with_margin: [i64; 3],
    pub(crate) confidence: f64,
    pub(crate) with_confidence: [i64; 3],
    pub(crate) floored: [i64; 3],
    pub(crate) rounded: [i64; 3],
    pub(crate) capped: [i64; 3],
}

/// What is remembered of one container of one pod (`ContainerState`). It outlives a restart, but not the pod.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instance {
    window_end: i64,
    last_memory: i64,
    peak: i64,
    oom_peak: i64,
}

impl Instance {
    /// A memory sample changes nothing if it comes before the first of these, and is not above the second.
    pub(crate) fn window(&self) -> (i64, i64) {
        (self.window_end, self.peak.max(self.oom_peak))
    }
}

impl Default for Instance {
    fn default() -> Self {
        Self { window_end: i64::MIN, last_memory: i64::MIN, peak: 0, oom_peak: 0 }
    }
}

/// The samples of all containers of one name (`AggregateContainerState`).
#[derive(Clone, Debug)]
struct Pool {
    config: ContainerConfig,
    histograms: [Histogram; 2],
    /// Of each histogram, until that changes.
    percentiles: [Option<[i64; 3]>; 2],
    cpu_samples: u64,
    first_cpu: i64,
    last_cpu: i64,
}

#[derive(Clone, Debug)]
pub(crate) struct Recommender {
    flags: Flags,
    /// Each container's share of the pod's minimum.
    floor: Amounts,
    pools: Vec<Pool>,
    recommendation: Vec<Recommended>,
}

impl Config {
    /// Each container's share of the pod's minimum.
    pub(crate) fn floor(&self) -> Amounts {
        let share = 1.0 / self.containers.iter().filter(|container| !container.is_off).count().max(1) as f64;
        Amounts::from_fn(|resource| amount(self.flags.pod_minimum[resource] as f64 * share))
    }
}

impl Recommender {
    pub(crate) fn new(config: &Config) -> Self {
        Self {
            flags: config.flags.clone(),
            floor: config.floor(),
            pools: config.containers.iter().map(|container| Pool::new(container.clone(), &config.flags)).collect(),
            recommendation: vec![Recommended::default(); config.containers.len()],
        }
    }

    /// One sample from each of `count` pods. Upstream drops one that is not later than its pod's last: pass none such.
    pub(crate) fn add_cpu(&mut self, container: usize, time: i64, millicores: i64, count: u32) {
        if count == 0 {
            return;
        }
        let pool = &mut self.pools[container];
        pool.expire(time, &self.flags);
        pool.histograms[0].add(millicores, CPU_SAMPLE_WEIGHT * f64::from(count), time);
        pool.percentiles[0] = None;
        pool.cpu_samples += u64::from(count);
        (pool.first_cpu, pool.last_cpu) = (pool.first_cpu.min(time), pool.last_cpu.max(time));
    }

    /// Only a window's peak counts, so most samples change nothing.
    #[inline]
    pub(crate) fn add_memory(&mut self, container: usize, instance: &mut Instance, time: i64, bytes: i64) {
        if time >= instance.last_memory {
            instance.last_memory = time;
            if time >= instance.window_end || bytes > instance.peak.max(instance.oom_peak) {
                self.add_peak(container, instance, time, bytes, false);
            }
        }
    }

    /// `RecordOOM`. `given` is the container's memory request, or its usage if memory pressure evicted it.
    pub(crate) fn add_oom(&mut self, container: usize, instance: &mut Instance, time: i64, given: i64) {
        let config = &self.pools[container].config;
        let horizon = if self.flags.minor >= 8 { instance.last_memory } else { instance.window_end };
        if time >= horizon.saturating_sub(config.memory_window) {
            let used = given.max(instance.peak);
            let needed =
                used.saturating_add(config.oom_min_bump_up).max(amount(used as f64 * config.oom_bump_up_ratio));
            instance.last_memory = time;
            self.add_peak(container, instance, time, needed, true);
        }
    }

    /// `addMemorySample`: one vote a window, timed at its end. Windows follow the instance's first sample.
    fn add_peak(&mut self, container: usize, instance: &mut Instance, time: i64, bytes: i64, is_oom: bool) {
        let pool = &mut self.pools[container];
        pool.expire(time, &self.flags);
        if time >= instance.window_end {
            let (window, end) = (pool.config.memory_window, instance.window_end);
            let end = if end == i64::MIN { time } else { end };
            *instance =
                Instance { window_end: end + ((time - end) / window + 1) * window, peak: 0, oom_peak: 0, ..*instance };
        } else {
            let old = instance.peak.max(instance.oom_peak);
            if old == 0 || bytes <= old {
                return;
            }
            pool.histograms[1].subtract(old, 1.0, instance.window_end);
        }
        pool.histograms[1].add(bytes, 1.0, instance.window_end);
        pool.percentiles[1] = None;
        *if is_oom { &mut instance.oom_peak } else { &mut instance.peak } = bytes;
    }

    /// One pass: the VPA's status from the samples so far, with an entry for each container.
    pub(crate) fn recommend(&mut self, now: i64) -> &[Recommended] {
        for container in 0..self.pools.len() {
            self.pools[container].expire(now, &self.flags);
            let mut recommended = Recommended::default();
            for resource in Resource::BOTH {
                let Some(estimate) = self.estimate(container, resource) else { continue };
                [recommended.lower_bound[resource], recommended.target[resource], recommended.upper_bound[resource]] =
                    estimate.capped;
                recommended.uncapped_target[resource] = estimate.rounded[1];
            }
            self.recommendation[container] = recommended;
        }
        &self.recommendation
    }

    /// As of the last pass.
    pub(crate) fn recommendation(&self) -> &[Recommended] {
        &self.recommendation
    }

    pub(crate) fn cpu_samples(&self, container: usize) -> u64 {
        self.pools[container].cpu_samples
    }

    /// Absent for a resource that is not controlled or has no sample.
    #[inline]
    pub(crate) fn estimate(&mut self, container: usize, resource: Resource) -> Option<Estimate> {
        let (pool, flags) = (&mut self.pools[container], self.flags.estimator(resource));
        let (config, histogram) = (&pool.config, &pool.histograms[resource as usize]);
        if !config.controls(resource) || histogram.is_empty() {
            return None;
        }
        let percentiles =
            *pool.percentiles[resource as usize].get_or_insert_with(|| histogram.percentiles(flags.percentiles));
        let with_margin = percentiles.map(|base| base + amount(base as f64 * self.flags.margin));

        // Memory's confidence comes from the CPU samples too. The target has none.
        let interval = flags.confidence_interval as f64;
        let lifespan = pool.last_cpu.saturating_sub(pool.first_cpu).max(0) as f64 / interval;
        let confidence = lifespan.min(pool.cpu_samples as f64 / (interval / 60.0));
        let ([lower, target, upper], doubt) = (with_margin, 1.0 + 0.001 / confidence);
        let with_confidence =
            [amount(lower as f64 * (1.0 / (doubt * doubt))), target, amount(upper as f64 * (1.0 + 1.0 / confidence))];

        let floored = with_confidence.map(|value| value.max(self.floor[resource]));
        let whole = if resource == Resource::Cpu && config.wants_whole_cores { 1000 } else { 1 };
        let rounded = floored.map(|value| round_up(round_up(value, flags.round_to), whole));
        let capped = rounded.map(|value| within(value, config.min_allowed[resource], config.recommender_max[resource]));
        Some(Estimate { percentiles, with_margin, confidence, with_confidence, floored, rounded, capped })
    }
}

fn round_up(value: i64, multiple: i64) -> i64 {
    if multiple > 1 { (value + multiple - 1) / multiple * multiple } else { value }
}

impl Pool {
    fn new(config: ContainerConfig, flags: &Flags) -> Self {
        Self {
            config,
            histograms: Resource::BOTH.map(|resource| Histogram::new(resource, flags.estimator(resource).half_life)),
            percentiles: [None; 2],
            cpu_samples: 0,
            first_cpu: i64::MAX,
            last_cpu: i64::MIN,
        }
    }

    /// `isExpired`. A pool that still gets samples only decays.
    fn expire(&mut self, now: i64, flags: &Flags) {
        if self.cpu_samples > 0 && now - self.last_cpu >= self.config.expiry {
            *self = Self::new(self.config.clone(), flags);
        }
    }
}

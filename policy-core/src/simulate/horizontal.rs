//! Runs the HPA controller, and KEDA around it, against the pods.

use policy_api::Unanswerable;

use super::clock::Seconds;
use super::plan::{Autoscalers, Scaler, refused};
use super::reported::{Gauge, Reported};
use super::sizes;
use crate::autoscale::hpa::{Controller, Failure, Scale, ScalingActive, ScalingLimited, Settings, Target};
use crate::autoscale::keda::Keda;
use crate::autoscale::vpa::Resource;
use crate::limits;
use crate::model::{Assumptions, MetricKind, MetricSpec, Name, Object, PodSpec, Release, ScaledObject};

pub(super) struct Horizontal {
    pub(super) controller: Controller,
    is_ambiguous: bool,
    operator: Option<Operator>,
}

/// KEDA, which polls the triggers itself and serves their values to its HPA.
struct Operator {
    keda: Keda,
    scaled: Object<ScaledObject>,
    /// Time zero, in seconds since 1970.
    start: i64,
    next_poll: Seconds,
    /// By metric.
    served: Vec<Result<i64, Failure>>,
}

impl Operator {
    /// The run has its own clock, so the times in a dumped object's metadata and status are dropped.
    fn new(scaled: &Object<ScaledObject>, start: i64) -> Result<Self, Unanswerable> {
        let fresh =
            ScaledObject { created: None, last_active: None, failures: Vec::new(), ..ScaledObject::clone(scaled) };
        let scaled = scaled.with(fresh);
        let keda = Keda::new(&scaled, start)
            .map_err(|cause| Unanswerable::new(format!("{}: {}", scaled.head, cause.message())))?;
        Ok(Self { served: vec![Err(Failure::Unavailable); keda.scalers().len()], keda, scaled, start, next_poll: 0 })
    }

    /// The count, if it is KEDA that sets it at this sync and not the HPA.
    fn step(&mut self, reported: &Reported<'_>) -> Option<i32> {
        let (now, replicas) = (self.start + reported.now, reported.pods.replicas);
        let measured = |index: usize| (!reported.is_out).then_some(reported.values[index] as i64);
        let mut polled = replicas;
        if reported.now >= self.next_poll {
            self.next_poll += self.keda.polling_interval;
            polled = self.keda.poll(now, replicas, measured).replicas.max(0);
        }
        if self.keda.decides(replicas, polled) {
            return Some(polled);
        }
        let ready = reported.pods.ready(reported.now);
        for (index, served) in self.served.iter_mut().enumerate() {
            *served = self.keda.serve(index, now, measured(index), replicas, ready);
        }
        None
    }

    /// A trigger's name and its type.
    fn names(&self, index: usize) -> impl Iterator<Item = Name> {
        let trigger = self.keda.scalers()[index].trigger.map(|trigger| &self.scaled.triggers[trigger]);
        trigger.into_iter().flat_map(|trigger| trigger.name.iter().chain([&trigger.kind])).cloned()
    }
}

/// A Pods, Object or External metric whose values the load must give.
pub(super) struct CustomMetric {
    pub(super) index: usize,
    pub(super) kind: MetricKind,
    /// What a Scenario or a trace may call it, the best first.
    pub(super) names: Vec<Name>,
    pub(super) target: Target,
}

/// What a sync did.
#[derive(Clone, Copy, Default)]
pub(super) struct Decision {
    pub(super) replicas: i32,
    /// The metric that asked for the most, and how many.
    pub(super) lead: Option<(usize, i32)>,
    /// Why the metrics decided nothing.
    pub(super) blindness: Option<Blindness>,
    pub(super) is_at_max: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Blindness {
    Metric(usize, Failure),
    Stopped(ScalingActive),
}

impl Horizontal {
    /// `start` is time zero, in seconds since 1970.
    pub(super) fn new(
        autoscalers: &Autoscalers,
        settings: Settings,
        release: Release,
        start: i64,
    ) -> Result<Option<Self>, Unanswerable> {
        let (spec, operator, is_scaled_to_zero) = match &autoscalers.horizontal {
            None => return Ok(None),
            Some(Scaler::Hpa(hpa)) => (hpa.spec.clone(), None, hpa.status.is_scaled_to_zero()),
            Some(Scaler::Keda(scaled)) => {
                let operator = Operator::new(scaled, start)?;
                refused(&format_args!("the HPA of {}", scaled.head), &operator.keda.hpa_faults(release))?;
                (operator.keda.hpa().clone(), Some(operator), false)
            }
        };
        if spec.metrics.len() > limits::SIMULATED_METRICS {
            return Err(Unanswerable::new(format!(
                "a simulated HPA has {} metrics at most",
                limits::SIMULATED_METRICS
            )));
        }
        let mut controller = Controller::new(&spec, settings, release);
        controller.resume(is_scaled_to_zero);
        Ok(Some(Self { controller, is_ambiguous: autoscalers.is_ambiguous, operator }))
    }

    pub(super) fn assume(&self, assumptions: &mut Assumptions) {
        for scaler in self.operator.iter().flat_map(|operator| operator.keda.scalers()) {
            if let Some(key) = scaler.guessed_key {
                assumptions
                    .add(format!("The target of the trigger behind {} is taken to be its {key}.", scaler.metric.name));
            }
        }
    }

    pub(super) fn min_replicas(&self) -> i32 {
        self.controller.min_replicas()
    }

    pub(super) fn max_replicas(&self) -> i32 {
        self.controller.spec().max_replicas
    }

    /// A paused ScaledObject may hold more than its maximum.
    pub(super) fn most_replicas(&self) -> i32 {
        let paused = self.operator.as_ref().filter(|operator| operator.keda.is_paused());
        paused.map_or(0, |operator| operator.keda.clone().poll(0, 0, |_| None).replicas).max(self.max_replicas())
    }

    pub(super) fn metrics(&self) -> &[MetricSpec] {
        &self.controller.spec().metrics
    }

    pub(super) fn resource_target(&self, resource: Resource) -> Option<Target> {
        self.metrics()
            .iter()
            .filter(|metric| metric.kind.is_resource() && metric.name == resource.name())
            .find_map(Target::of)
    }

    pub(super) fn is_cron(&self, metric: usize) -> bool {
        self.operator.as_ref().is_some_and(|operator| operator.keda.scalers()[metric].is_cron())
    }

    /// A cron trigger is none of them: its value comes from the clock.
    pub(super) fn custom_metrics(&self) -> impl Iterator<Item = CustomMetric> {
        let metrics = self.metrics().iter().enumerate();
        metrics.filter(|(index, metric)| !metric.kind.is_resource() && !self.is_cron(*index)).filter_map(
            |(index, metric)| {
                let names =
                    self.operator.iter().flat_map(|operator| operator.names(index)).chain([metric.name.clone()]);
                Some(CustomMetric { index, kind: metric.kind, names: names.collect(), target: Target::of(metric)? })
            },
        )
    }

    /// By metric. One that names a container that the pod lacks has none, and so no samples.
    pub(super) fn gauges(&self, pod: &PodSpec) -> Vec<Option<Gauge>> {
        let gauge = |(index, metric): (usize, &MetricSpec)| {
            let resource =
                Resource::BOTH.into_iter().find(|it| metric.kind.is_resource() && it.name() == metric.name)?;
            let container = match &metric.container {
                Some(name) => Some(sizes::running(pod).position(|container| container.name == *name)?),
                None => None,
            };
            Some(Gauge { metric: index, resource, container, target: Target::of(metric)? })
        };
        self.metrics().iter().enumerate().map(gauge).collect()
    }

    #[inline]
    pub(super) fn sync(&mut self, reported: &Reported<'_>) -> Decision {
        if let Some(replicas) = self.operator.as_mut().and_then(|operator| operator.step(reported)) {
            return Decision { replicas, ..Decision::default() };
        }
        let reported = &Reported { served: self.operator.as_ref().map(|operator| &operator.served[..]), ..*reported };
        let mut scale = Scale::new(reported.pods.replicas, reported.pods.all.len() as i32);
        scale.selector_fault = self.is_ambiguous.then_some(ScalingActive::AmbiguousSelector);
        let sync = self.controller.sync(reported.now, scale, reported);
        let proposals =
            sync.metrics.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref().ok()?.proposal)));
        let failure =
            || sync.metrics.iter().enumerate().find_map(|(index, it)| Some(Blindness::Metric(index, it.err()?)));
        let stop = sync.conditions.scaling_active.filter(|active| *active != ScalingActive::ValidMetricFound);
        Decision {
            replicas: sync.replicas,
            lead: proposals.max_by_key(|(_, proposal)| *proposal),
            blindness: stop.map(|stop| failure().unwrap_or(Blindness::Stopped(stop))),
            is_at_max: sync.conditions.scaling_limited == Some(ScalingLimited::TooManyReplicas),
        }
    }
}

//! Finds each metric's values: those typed, else the input's metrics, else the HPA's own status.

use policy_api::Unanswerable;
use rustc_hash::FxHashMap;

use super::inventory::{Inventory, workload_name};
use super::snapshot::Series;
use super::typed::Typed;
use crate::autoscale::hpa::{Phase, PodGroup, Readiness, Sample, Scale, Target, pod_request};
use crate::model::{
    MetricAmounts, MetricKind, MetricSpec, MetricValue, Object, PodMetrics, PodSpec, Release, Row, Timestamp, Workload,
};

/// Stands in for a request where only a percentage is known.
const NOTIONAL_REQUEST: i64 = 100;

/// One target, as the input shows it.
pub(super) struct Gatherer<'a, 'i> {
    pub(super) inventory: &'i Inventory<'a>,
    pub(super) release: Release,
    pub(super) now: i64,
    pub(super) namespace: &'a str,
    pub(super) scale: Scale,
    pub(super) row: Option<&'a Row>,
    /// With its defaults.
    pub(super) template: Option<&'a PodSpec>,
    /// Those that its selector matches. With none, pods are made from the template.
    pub(super) pods: &'i [&'a Object<Workload>],
}

impl<'a> Gatherer<'a, '_> {
    fn count(&self) -> u32 {
        self.scale.status_replicas.try_into().unwrap_or(0)
    }

    pub(super) fn ready_pods(&self) -> Option<u32> {
        if self.pods.is_empty() {
            return Some(self.count()).filter(|count| *count > 0);
        }
        let statuses = self.pods.iter().filter_map(|pod| pod.pod.status.as_deref());
        let ready = statuses
            .filter(|status| status.phase == "Running" && status.ready.is_some_and(|ready| ready.status == Some(true)));
        Some(ready.count() as u32)
    }

    /// Notes the first container that lacks it.
    fn request(&self, pod: &PodSpec, of: &str, metric: &MetricSpec, hint: &mut Option<String>) -> Option<i64> {
        matches!(Target::of(metric)?, Target::Utilization(_)).then_some(())?;
        let note = |container: &&str| {
            hint.get_or_insert_with(|| match pod.container(container) {
                Some(_) => format!("Container {container} of {of} has no {} request.", metric.name),
                None => format!("There is no container {container} in {of}."),
            });
        };
        pod_request(pod, metric, self.release).inspect_err(note).ok()
    }

    fn template_request(&self, metric: &MetricSpec, hint: &mut Option<String>) -> Option<i64> {
        self.request(self.template?, "the template", metric, hint)
    }

    fn like_pods(&self, request: Option<i64>, value: i64) -> Option<Vec<PodGroup>> {
        Some(vec![PodGroup::settled(self.count(), request, Some(value))])
    }

    fn percent(&self, percent: i64) -> Series {
        Series { groups: self.like_pods(Some(NOTIONAL_REQUEST), percent), is_percent_only: true, ..Series::default() }
    }

    pub(super) fn typed(&self, metric: &MetricSpec, typed: Typed) -> Result<Series, Unanswerable> {
        let (name, mut hint) = (&metric.name, None);
        let is_utilization = matches!(Target::of(metric), Some(Target::Utilization(_)));
        let request = self.template_request(metric, &mut hint);
        match typed {
            Typed::Percent(_) if !is_utilization => Err(Unanswerable::new(format!(
                "the target for {name} is no percentage, so give its usage as a quantity"
            ))),
            Typed::Percent(percent) if hint.is_none() => Ok(self.percent(percent)),
            Typed::Milli(value) if !metric.kind.is_per_pod() => Ok(Series { value: Some(value), ..Series::default() }),
            Typed::Milli(_) if is_utilization && self.template.is_none() => Err(Unanswerable::new(format!(
                "the target for {name} is a share of the request, so add the workload to the input, or give a percentage such as {name}=80%"
            ))),
            Typed::Percent(value) | Typed::Milli(value) => {
                self.note_absent_container(metric, &mut hint);
                let is_sampled = self
                    .template
                    .zip(metric.container.as_ref())
                    .is_none_or(|(pod, name)| pod.container(name).is_some());
                let groups = vec![PodGroup::settled(self.count(), request, is_sampled.then_some(value))];
                Ok(Series { groups: Some(groups), hint, ..Series::default() })
            }
        }
    }

    /// Pods that give the controller the reading that it wrote.
    pub(super) fn reported(&self, metric: &MetricSpec, current: MetricAmounts) -> Series {
        let average = current.average_value.map(|average| average.milli_value());
        let Some(target) = Target::of(metric) else { return Series::default() };
        match (target, current.average_utilization.map(i64::from), average) {
            (Target::Utilization(_), Some(percent), _) => {
                let request = self.template_request(metric, &mut None).filter(|request| *request > 0);
                match request.zip(average).filter(|(request, average)| average.saturating_mul(100) / request == percent)
                {
                    Some((request, average)) => {
                        Series { groups: self.like_pods(Some(request), average), ..Series::default() }
                    }
                    None => self.percent(percent),
                }
            }
            (Target::AverageValue(_), _, Some(average)) if metric.kind.is_per_pod() => {
                Series { groups: self.like_pods(None, average), ..Series::default() }
            }
            // The average was rounded up, so this is the least total that gives it, and never asks for a pod too many.
            (Target::AverageValue(_), _, Some(average)) => {
                let total = average.saturating_mul(self.count().into());
                let whole = total / 1000 * 1000;
                let is_whole = total - whole < self.count().into();
                Series { value: Some(if is_whole { whole } else { total }), ..Series::default() }
            }
            (Target::Value(_), ..) => {
                Series { value: current.value.map(|value| value.milli_value()), ..Series::default() }
            }
            _ => Series::default(),
        }
    }

    /// `name` is the metric's in the input.
    pub(super) fn measured(&self, metric: &MetricSpec, name: &str) -> Series {
        let values = self.inventory.values.get(name).into_iter().flatten().copied();
        let values =
            values.filter(|value| value.namespace.as_ref().is_none_or(|namespace| namespace == self.namespace));
        let milli = |value: &MetricValue| value.value.map_or(0, |value| value.milli_value());
        match metric.kind {
            MetricKind::Resource | MetricKind::ContainerResource => self.resource(metric),
            MetricKind::Pods => {
                let of_pod = |value: &'a MetricValue| {
                    let pod = value.described_object.as_ref().filter(|object| object.kind == "Pod")?;
                    Some((pod.name.as_str(), Sample { value: milli(value), timestamp: self.now, window: 0 }))
                };
                let mut samples: FxHashMap<_, _> = values.filter_map(of_pod).collect();
                let own: Vec<_> = self.pods.iter().map(|pod| samples.remove(pod.name().as_str())).collect();
                samples.retain(|pod, _| self.row.is_some_and(|row| row.head().meta.name == workload_name(pod)));
                let is_served = own.iter().any(Option::is_some) || !samples.is_empty();
                self.grouped(metric, own, samples.into_values().map(Some).collect(), is_served)
            }
            MetricKind::Object => {
                let is_described = |value: &&MetricValue| {
                    let both = value.described_object.as_ref().zip(metric.described_object.as_ref());
                    both.is_some_and(|(its, wanted)| {
                        its.kind.eq_ignore_ascii_case(&wanted.kind) && its.name == wanted.name
                    })
                };
                Series { value: { values }.find(is_described).map(milli), ..Series::default() }
            }
            MetricKind::External => {
                // Adapters often leave out the labels that they have already selected by.
                let is_selected = |value: &&MetricValue| {
                    let mut wanted = metric.selector.iter().flat_map(|selector| selector.labels.iter());
                    let mut rules = metric.selector.iter().flat_map(|selector| &selector.expressions);
                    wanted.all(|(key, wanted)| value.labels.get(key).is_none_or(|its| its == wanted))
                        && rules.all(|rule| value.labels.get(&rule.key).is_none_or(|its| rule.accepts(Some(its))))
                };
                let series = values.filter(|value| value.described_object.is_none()).filter(is_selected);
                Series { value: series.map(milli).reduce(i64::saturating_add), ..Series::default() }
            }
        }
    }

    fn resource(&self, metric: &MetricSpec) -> Series {
        let own: Vec<_> =
            self.pods.iter().map(|pod| (self.inventory.usage(self.namespace, pod.name()), &*pod.pod.spec)).collect();
        let strays = self.row.map(|row| self.inventory.strays(row)).unwrap_or_default();
        let mut all = own.iter().filter_map(|(usage, _)| *usage).chain(strays.iter().copied()).peekable();
        let (is_served, is_whole_pods) = (all.peek().is_some(), all.any(|usage| usage.container("").is_some()));
        let own = own.iter().map(|(usage, pod)| self.sample((*usage)?, Some(pod), metric)).collect();
        let strays = strays.iter().map(|usage| self.sample(usage, self.template, metric)).collect();
        let mut series = self.grouped(metric, own, strays, is_served);
        self.note_absent_container(metric, &mut series.hint);
        if is_whole_pods && metric.container.is_some() {
            series
                .hint
                .get_or_insert_with(|| "For one container's usage, run kubectl top pods with --containers.".to_owned());
        }
        series
    }

    fn note_absent_container(&self, metric: &MetricSpec, hint: &mut Option<String>) {
        let absent =
            metric.container.as_ref().filter(|name| self.template.is_some_and(|pod| pod.container(name).is_none()));
        *hint = absent.map(|name| format!("The template has no container {name}.")).or(hint.take());
    }

    /// `getPodMetrics` and `getContainerMetrics`.
    fn sample(&self, usage: &PodMetrics, pod: Option<&PodSpec>, metric: &MetricSpec) -> Option<Sample> {
        let is_alone = |name: &str| {
            pod.is_some_and(|pod| pod.all_containers().all(|other| other.is_plain_init() || other.name == name))
        };
        let counted = usage.containers.iter().filter(|container| {
            metric
                .container
                .as_ref()
                .is_none_or(|name| *name == container.name || (container.name.is_empty() && is_alone(name)))
        });
        let values = counted.map(|container| container.usage(&metric.name).map(|used| used.milli_value()));
        let value = values.reduce(|sum, value| Some(sum?.saturating_add(value?)))??;
        Some(Sample { value, timestamp: usage.timestamp.map_or(self.now, Timestamp::seconds), window: usage.window })
    }

    /// `own` has an entry for each selected pod. If there is none, the `strays` stand for pods made from the template.
    fn grouped(
        &self,
        metric: &MetricSpec,
        own: Vec<Option<Sample>>,
        strays: Vec<Option<Sample>>,
        is_served: bool,
    ) -> Series {
        let mut hint = None;
        let mut groups = Vec::new();
        for (pod, sample) in self.pods.iter().zip(own) {
            let request = self.request(&pod.pod.spec, &format!("pod {}", pod.name()), metric, &mut hint);
            groups.push(stored(pod, request, sample));
        }
        if self.pods.is_empty() {
            let request = self.template_request(metric, &mut hint);
            let unsampled = self.count().saturating_sub(strays.len() as u32);
            groups.extend(strays.iter().map(|sample| PodGroup::settled(1, request, sample.map(|sample| sample.value))));
            groups.push(PodGroup::settled(unsampled, request, None));
        } else {
            groups.extend(strays.into_iter().map(|sample| PodGroup {
                phase: Phase::Gone,
                sample,
                ..PodGroup::settled(1, None, None)
            }));
        }
        Series { groups: is_served.then_some(groups), hint, ..Series::default() }
    }
}

fn stored(pod: &Object<Workload>, request: Option<i64>, sample: Option<Sample>) -> PodGroup {
    let status = pod.pod.status.as_deref();
    let phase = match status.map(|status| status.phase.as_str()) {
        _ if pod.head.meta.is_terminating => Phase::Ending,
        Some("Failed") => Phase::Ending,
        Some("Pending") => Phase::Pending,
        _ => Phase::Running,
    };
    let readiness = status.and_then(|status| status.ready).map(|ready| Readiness {
        is_ready: ready.status != Some(false),
        since: ready.since.map_or(i64::MIN, Timestamp::seconds),
    });
    let start_time = status.and_then(|status| status.start_time).map(Timestamp::seconds);
    PodGroup { count: 1, phase, start_time, readiness, request, sample }
}

//! Finds each metric's values: those typed, else the input's metrics, else the HPA's own status.

use policy_api::Unanswerable;
use rustc_hash::FxHashMap;

use super::inventory::{About, Inventory};
use super::snapshot::Series;
use super::typed::Typed;
use crate::autoscale::hpa::{Phase, PodGroup, Sample, Scale, Target, is_running_and_ready, pod_request};
use crate::model::{MetricAmounts, MetricKind, MetricSpec, MetricValue, Object, PodSpec, Release, Row, Workload};

/// Stands in for a request where only a percentage is known.
const NOTIONAL_REQUEST: i64 = 100;

/// One target, as the input shows it.
pub(super) struct Gatherer<'a> {
    pub(super) inventory: &'a Inventory<'a>,
    pub(super) release: Release,
    pub(super) now: i64,
    pub(super) namespace: &'a str,
    pub(super) scale: Scale,
    pub(super) row: Option<&'a Row>,
    /// With its defaults.
    pub(super) template: Option<&'a PodSpec>,
    /// Those that its selector matches. With none, pods are made from the template.
    pub(super) pods: &'a [&'a Object<Workload>],
}

impl<'a> Gatherer<'a> {
    fn count(&self) -> u32 {
        self.scale.status_replicas.try_into().unwrap_or(0)
    }

    pub(super) fn ready_pods(&self) -> Option<u32> {
        if self.pods.is_empty() {
            return Some(self.count()).filter(|count| *count > 0);
        }
        Some(self.pods.iter().filter(|pod| is_running_and_ready(pod)).count() as u32)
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
    pub(super) fn measured(&self, metric: &'a MetricSpec, name: &'a str) -> Series {
        match metric.kind {
            MetricKind::Resource | MetricKind::ContainerResource => self.resource(metric),
            MetricKind::Pods => self.of_pods(metric, name),
            MetricKind::Object => Series { value: self.of_object(metric, name), ..Series::default() },
            MetricKind::External => Series { value: self.external(metric, name), ..Series::default() },
        }
    }

    fn values(&self, name: &'a str, about: About<'a>) -> impl Iterator<Item = &'a MetricValue> {
        let namespaces = [Some(self.namespace), None].into_iter();
        namespaces.flat_map(move |namespace| self.inventory.values(name, namespace, about)).copied()
    }

    fn of_pods(&self, metric: &MetricSpec, name: &'a str) -> Series {
        let of_pod = |value: &'a MetricValue| {
            let pod = value.described_object.as_ref().filter(|object| object.kind == "Pod")?;
            Some((pod.name.as_str(), Sample { value: milli(value), timestamp: self.now, window: 0 }))
        };
        let abouts = self.row.map(|row| About::PodOf(&row.head().meta.name)).into_iter();
        let abouts = abouts.chain(self.pods.iter().map(|pod| About::Object(pod.name())));
        let mut samples: FxHashMap<_, _> =
            abouts.flat_map(|about| self.values(name, about)).filter_map(of_pod).collect();
        let own: Vec<_> = self.pods.iter().map(|pod| samples.remove(pod.name().as_str())).collect();
        let is_served = own.iter().any(Option::is_some) || !samples.is_empty();
        self.grouped(metric, own, samples.into_values().map(Some).collect(), is_served)
    }

    fn of_object(&self, metric: &'a MetricSpec, name: &'a str) -> Option<i64> {
        let wanted = metric.described_object.as_ref()?;
        let is_of_kind = |value: &&MetricValue| {
            value.described_object.as_ref().is_some_and(|its| its.kind.eq_ignore_ascii_case(&wanted.kind))
        };
        self.values(name, About::Object(&wanted.name)).find(is_of_kind).map(milli)
    }

    fn external(&self, metric: &'a MetricSpec, name: &'a str) -> Option<i64> {
        let wanted = || metric.selector.iter().flat_map(|selector| selector.labels.iter());
        // Adapters often leave out the labels that they have already selected by.
        let is_selected = |value: &&MetricValue| {
            let mut rules = metric.selector.iter().flat_map(|selector| &selector.expressions);
            wanted().all(|(key, wanted)| value.labels.get(key).is_none_or(|its| its == wanted))
                && rules.all(|rule| value.labels.get(&rule.key).is_none_or(|its| rule.accepts(Some(its))))
        };
        let series = |about| self.inventory.values(name, None, about);
        let all = series(About::External);
        let narrowed = wanted().filter(|(key, _)| series(About::Labelled(key)).len() == all.len());
        let fewest = narrowed.map(|(key, value)| series(About::Label(key, value))).min_by_key(|list| list.len());
        fewest.unwrap_or(all).iter().copied().filter(is_selected).map(milli).reduce(i64::saturating_add)
    }

    fn resource(&self, metric: &MetricSpec) -> Series {
        let own: Vec<_> =
            self.pods.iter().map(|pod| (self.inventory.usage(self.namespace, pod.name()), &*pod.pod.spec)).collect();
        let strays = self.row.map(|row| self.inventory.strays(row)).unwrap_or_default();
        let mut all = own.iter().filter_map(|(usage, _)| *usage).chain(strays.iter().copied()).peekable();
        let (is_served, is_whole_pods) = (all.peek().is_some(), all.any(|usage| usage.container("").is_some()));
        let own = own.iter().map(|(usage, pod)| Sample::of((*usage)?, Some(pod), metric, self.now)).collect();
        let strays = strays.iter().map(|usage| Sample::of(usage, self.template, metric, self.now)).collect();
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
            groups.push(PodGroup::stored(pod, request, sample));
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

fn milli(value: &MetricValue) -> i64 {
    value.value.map_or(0, |value| value.milli_value())
}

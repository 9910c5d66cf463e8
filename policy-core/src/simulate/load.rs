//! What is asked of the workload: the request's load, or else the Scenario's, or else one that suits it.

use policy_api::{LoadTrace, SimulateRequest, Unanswerable};

use super::clock::{self, DAY, Seconds};
use super::curve::{self, Curve, LARGEST, Suited};
use super::horizontal::Horizontal;
use super::meter::Share;
use super::signal::{Signal, Source};
use super::sizes::{self, UNLIMITED};
use super::subject::{Workload, quantity};
use crate::autoscale::hpa::Target;
use crate::autoscale::vpa::{Amounts, Resource};
use crate::model::{Assumptions, Cluster, MetricKind, Name, Section, StatedCurve, StatedLoad, pod_name};
use crate::prose::{capitalised, clipped, listed};
use crate::resize::{Change, Setting};
use crate::trace::{Measure, Purpose, SeriesLabels, Trace};

/// How much of its request a pod is taken to use, where no target says.
const COMFORTABLE: f64 = 0.7;
/// Monday, 5 January 2026, at midnight UTC.
pub(super) const START: i64 = 1_767_571_200;

pub(super) enum Demand {
    Total(Curve),
    /// Where the HPA watches no CPU: millicores for each pod that has work.
    PerBusyPod(f64),
}

pub(super) enum Happening {
    OutageUntil(Seconds),
    Resize(Change),
}

pub(super) struct Load {
    pub(super) cpu: Demand,
    /// Bytes on all pods together, from a trace.
    pub(super) memory: Option<Curve>,
    /// Bytes for each millicore of demand.
    pub(super) memory_per_cpu: f64,
    /// What a running pod uses with no work.
    pub(super) own: Amounts,
    /// More that it uses from its start until `warm_up_length` after it is ready.
    pub(super) warm_up_cpu: i64,
    pub(super) warm_up_length: Seconds,
    /// For each running container, the fraction of a pod's CPU and memory that it and those before it bear.
    pub(super) parts: Vec<[f64; 2]>,
    /// The container that bears most of the CPU.
    pub(super) lead: usize,
    pub(super) signals: Vec<Signal>,
    /// In order of time.
    pub(super) events: Vec<(Seconds, Happening)>,
    /// Time zero, in seconds since 1970.
    pub(super) start: i64,
    pub(super) trace_end: Option<Seconds>,
    pub(super) description: String,
}

/// What the parts of a load are made from.
struct Maker<'a> {
    stated: &'a StatedLoad,
    /// Such as `loads[0]`.
    field: String,
    workload: &'a Workload,
    horizontal: Option<&'a Horizontal>,
    trace: Option<Trace>,
    /// How many pods the usual load keeps busy.
    pods: f64,
    duration: Seconds,
    seed: u64,
}

impl Load {
    pub(super) fn new(
        request: &SimulateRequest,
        cluster: &Cluster,
        workload: &Workload,
        horizontal: Option<&Horizontal>,
        replicas: i32,
        duration: Option<Seconds>,
        assumptions: &mut Assumptions,
    ) -> Result<Self, Unanswerable> {
        let scenario = &cluster.scenario;
        let applies = |(_, load): &(usize, &StatedLoad)| {
            load.namespace.as_ref().is_none_or(|namespace| *namespace == workload.namespace)
                && load.workload.as_ref().is_none_or(|name| *name == workload.name)
        };
        let none = StatedLoad::default();
        let stray = listed(scenario.loads.iter().filter_map(|load| load.workload.as_ref()));
        if !stray.is_empty() && !scenario.loads.iter().enumerate().any(|load| applies(&load)) {
            let named = scenario.loads.iter().filter_map(|load| load.workload.as_deref());
            if let Some(near) = crate::prose::closest(&workload.name, named).filter(|near| {
                strsim::osa_distance(near, &workload.name) == 1
                    && !cluster.rows.iter().any(|row| row.workload.name() == *near)
            }) {
                return Err(Unanswerable::new(format!(
                    "the Scenario has a load for {near:?}, which is no workload; did you mean {}?",
                    workload.name
                )));
            }
            assumptions.add(format!("The Scenario's loads are for {stray}, and none applies to {}.", workload.name));
        }
        let (index, stated) = scenario.loads.iter().enumerate().rfind(applies).unwrap_or((0, &none));
        let pods = horizontal.map_or(f64::from(replicas.max(1)) / 1.5, |it| {
            f64::from(replicas).max(f64::from(it.min_replicas().max(1)) * 2.0).min(f64::from(it.max_replicas()) / 1.8)
        });
        let mut maker = Maker {
            stated,
            field: format!("loads[{index}]"),
            workload,
            horizontal,
            trace: None,
            pods,
            duration: duration.unwrap_or(7 * DAY),
            seed: request.seed.map(i64::from).or(scenario.seed).unwrap_or(1) as u64,
        };
        let typed = stated.trace.clone().map(|text| LoadTrace {
            name: format!("loads[{index}].trace"),
            text,
            bytes: Vec::new(),
        });
        let shape = match (&request.load, &typed) {
            (Some(policy_api::Load::Shape(shape)), _) => Some((StatedCurve::from(shape), "load".to_owned())),
            (Some(policy_api::Load::Trace(trace)), _) | (None, Some(trace)) => {
                maker.read_trace(trace, assumptions)?;
                None
            }
            (None, None) => None,
        };
        maker.make(shape.or(stated.cpu.clone().map(|cpu| (cpu, format!("loads[{index}].cpu")))), assumptions)
    }

    /// A container's part of what a pod wants. The parts add up exactly.
    #[inline]
    pub(super) fn part(&self, whole: Amounts, container: usize) -> Amounts {
        if self.parts.len() == 1 {
            return whole;
        }
        let before = container.checked_sub(1).map_or([0.0; 2], |before| self.parts[before]);
        let up_to = |parts: [f64; 2], resource: Resource| (whole[resource] as f64 * parts[resource as usize]) as i64;
        Amounts::from_fn(|resource| up_to(self.parts[container], resource) - up_to(before, resource))
    }

    /// What a container of a ready pod wants.
    pub(super) fn wanted(&self, share: &Share, container: usize) -> Amounts {
        self.part(Amounts::from_fn(|resource| self.own[resource] + share.each[resource]), container)
    }

    pub(super) fn in_use(&self, share: &Share) -> Vec<Amounts> {
        (0..self.parts.len()).map(|container| self.wanted(share, container)).collect()
    }

    /// Whether it asks as much at the end as at the start.
    pub(super) fn repeats(&self) -> bool {
        matches!(&self.cpu, Demand::Total(curve) if curve.repeats()) && self.memory.as_ref().is_none_or(Curve::repeats)
    }
}

impl Maker<'_> {
    fn make(&self, shape: Option<(StatedCurve, String)>, assumptions: &mut Assumptions) -> Result<Load, Unanswerable> {
        let (stated, per_pod) = (self.stated, self.usual(Resource::Cpu));
        let watches_cpu = self.horizontal.is_none_or(|it| it.resource_target(Resource::Cpu).is_some());
        let needs_cpu = watches_cpu || stated.metrics.iter().any(|metric| metric.per_core.is_some());
        let cpu = match (self.traced(&Measure::Cpu)?, shape) {
            (Some(curve), _) => Demand::Total(curve),
            (None, Some((shape, field))) => Demand::Total(Curve::new(&shape, &field, self.suited(per_pod, 0))?),
            (None, None) if needs_cpu => {
                let curve = self.usual_cycle(per_pod, 0)?;
                assumptions
                    .add(format!("No load is given, so CPU demand is taken to be {}.", curve.describe(" cores")));
                Demand::Total(curve)
            }
            (None, None) => {
                let each = quantity(Resource::Cpu, per_pod as i64);
                assumptions.add(format!("No CPU demand is given, so a pod that has work is taken to use {each}."));
                Demand::PerBusyPod(per_pod)
            }
        };
        let memory = self.traced(&Measure::Memory)?;
        let memory_per_pod = match self.amount(&stated.memory_per_pod, "memory.perPod")? {
            Some(thousandths) => (thousandths / 1000.0) as i64,
            None if memory.is_some() || stated.memory_per_core.is_some() => 0,
            None => {
                let bytes = self.usual(Resource::Memory) as i64;
                let shown = quantity(Resource::Memory, bytes);
                assumptions.add(format!("No memory use is given, so each pod is taken to use a steady {shown}."));
                bytes
            }
        };
        let millicores = |text, key| Ok(self.amount(text, key)?.map_or(0, |value| (value as i64).min(UNLIMITED)));
        let warm_up =
            stated.warm_up_length.as_ref().map(|text| clock::parse(text, &format!("{}.warmUp.length", self.field)));
        let (parts, lead) = self.parts(assumptions)?;
        let signals = self.signals(matches!(cpu, Demand::Total(_)).then_some(per_pod), assumptions)?;
        let total = if let Demand::Total(curve) = &cpu {
            Some(format!("CPU demand is {}", curve.describe(" cores")))
        } else {
            None
        };
        let clauses: Vec<_> = total.into_iter().chain(signals.iter().map(Signal::describe)).collect();
        Ok(Load {
            description: if clauses.is_empty() {
                "Every pod has work.".to_owned()
            } else {
                format!("{}.", clauses.join("; "))
            },
            memory_per_cpu: self.amount(&stated.memory_per_core, "memory.perCore")?.unwrap_or(0.0) / 1e6,
            own: Amounts { cpu: millicores(&stated.idle_cpu, "idleCpu")?, memory: memory_per_pod.min(UNLIMITED) },
            warm_up_cpu: millicores(&stated.warm_up_cpu, "warmUp.cpu")?,
            warm_up_length: warm_up.transpose()?.unwrap_or(0),
            events: self.events()?,
            start: self.trace.as_ref().and_then(|trace| trace.start).map_or(START, |start| start.as_secs() as i64),
            trace_end: self.trace.as_ref().map(|trace| trace.end().as_secs().min(u32::MAX.into()) as Seconds),
            cpu,
            memory,
            parts,
            lead,
            signals,
        })
    }

    fn amount(&self, text: &Option<String>, key: &str) -> Result<Option<f64>, Unanswerable> {
        text.as_ref().map(|text| curve::amount(text, &format!("{}.{key}", self.field))).transpose()
    }

    /// What a pod uses when the HPA is content.
    fn usual(&self, resource: Resource) -> f64 {
        let request = match sizes::requests(&self.workload.admitted)[resource] {
            0 => Amounts { cpu: 250, memory: 256 << 20 }[resource],
            request => request,
        };
        let (request, unit) = (request as f64, if resource == Resource::Cpu { 1.0 } else { 1000.0 });
        let target = self.horizontal.and_then(|it| it.resource_target(resource)).map(|target| match target {
            Target::Utilization(percent) => request * percent as f64 / 100.0,
            other => other.amount() as f64 / unit,
        });
        let usual = target.unwrap_or(request * COMFORTABLE);
        if resource == Resource::Memory { usual.min(request * COMFORTABLE) } else { usual }
    }

    /// Each `stream` has its own noise.
    fn suited(&self, per_pod: f64, stream: usize) -> Suited {
        let seed = self.seed.wrapping_add((stream as u64) << 40);
        Suited { usual: (per_pod * self.pods).min(LARGEST / 4.0).round(), duration: self.duration, seed }
    }

    fn usual_cycle(&self, per_pod: f64, stream: usize) -> Result<Curve, Unanswerable> {
        let daily = StatedCurve { shape: Some("daily".into()), noise: Some("0.03".into()), ..StatedCurve::default() };
        Curve::new(&daily, "load", self.suited(per_pod, stream))
    }

    fn read_trace(&mut self, trace: &LoadTrace, assumptions: &mut Assumptions) -> Result<(), Unanswerable> {
        let metrics: Vec<_> =
            self.horizontal.into_iter().flat_map(Horizontal::custom_metrics).flat_map(|it| it.names).collect();
        let metrics: Vec<_> = metrics.iter().map(Name::as_str).collect();
        let bytes = if trace.bytes.is_empty() { trace.text.as_bytes() } else { &trace.bytes };
        let name = if trace.name.is_empty() { "the trace" } else { &trace.name };
        let trace = Trace::read(name, bytes, Purpose::Load { metrics: &metrics })?;
        trace.notes.iter().for_each(|note| assumptions.add(note));
        self.trace = Some(trace);
        Ok(())
    }

    /// Of a trace that covers several workloads, only this one's series count.
    fn traced(&self, measure: &Measure) -> Result<Option<Curve>, Unanswerable> {
        let Some(trace) = self.trace.as_ref().filter(|trace| trace.of(measure).next().is_some()) else {
            return Ok(None);
        };
        let Workload { namespace, name, .. } = self.workload;
        let is_own = |labels: &SeriesLabels| {
            let is_named = match (labels.workload.as_str(), labels.pod.as_str()) {
                ("", "") => true,
                ("", pod) => {
                    pod == name || pod_name::owners(pod).iter().any(|(owner, _)| *owner == pod_name::kept(name))
                }
                (workload, _) => workload.rsplit('/').next() == Some(name),
            };
            is_named && (labels.namespace.is_empty() || labels.namespace == *namespace)
        };
        let is_single = trace.of(measure).count() == 1;
        let points = trace.total(measure, |labels| is_single || is_own(labels));
        if points.is_empty() {
            return Err(Unanswerable::new(format!(
                "the trace has several series, and none is of {name} in namespace {namespace}"
            )));
        }
        // A row counts from the first whole second that it covers.
        let second = |at: std::time::Duration| at.as_millis().div_ceil(1000).min(u32::MAX.into()) as Seconds;
        Ok(Some(Curve::Held(
            points.iter().map(|point| (second(point.at), (point.value as f64).min(LARGEST))).collect(),
        )))
    }

    /// `cpu_per_pod` is present where there is CPU demand for a metric to follow.
    fn signals(&self, cpu_per_pod: Option<f64>, assumptions: &mut Assumptions) -> Result<Vec<Signal>, Unanswerable> {
        let metrics: Vec<_> = self.horizontal.into_iter().flat_map(Horizontal::custom_metrics).collect();
        let known = || metrics.iter().flat_map(|metric| &metric.names);
        let mut named = self.stated.metrics.iter().filter_map(|stated| stated.name.as_ref());
        if let Some(name) = named.find(|name| !known().any(|known| known == *name)) {
            let message = format!("{}.metrics: the workload is scaled on no metric {:?}", self.field, clipped(name));
            return Err(Unanswerable::new(message).with_choices(known().map(Name::as_str)));
        }
        let mut signals = Vec::new();
        for metric in &metrics {
            let stated = self.stated.metrics.iter().enumerate();
            let stated = stated.rev().find(|(_, it)| it.name.as_ref().is_none_or(|name| metric.names.contains(name)));
            let mut traced =
                metric.names.iter().filter_map(|name| self.traced(&Measure::Metric(name.clone())).transpose());
            let (per_pod, stream) = (metric.target.amount() as f64, metric.index + 1);
            let (source, is_divided) = match (traced.next().transpose()?, stated) {
                (Some(curve), stated) => (Some(Source::Curve(curve)), stated.is_some_and(|(_, it)| it.divided_by_pods)),
                (None, Some((index, stated))) => {
                    let field = format!("{}.metrics[{index}]", self.field);
                    (Some(Source::stated(stated, &field, self.suited(per_pod, stream))?), stated.divided_by_pods)
                }
                (None, None) => (None, matches!(metric.target, Target::Value(_))),
            };
            let is_assumed = source.is_none();
            let source = match (source, cpu_per_pod) {
                (Some(source), _) => source,
                (None, Some(cpu)) => Source::PerCore(per_pod * 1000.0 / cpu.max(1.0)),
                (None, None) => Source::Curve(self.usual_cycle(per_pod, stream)?),
            };
            let is_divided = is_divided && metric.kind != MetricKind::Pods;
            let signal = Signal { metric: metric.index, name: metric.names[0].to_string(), source, is_divided };
            if is_assumed {
                assumptions
                    .add(format!("No values are given for a metric, so it is taken that {}.", signal.describe()));
            }
            signals.push(signal);
        }
        Ok(signals)
    }

    /// By `shares`, or else in proportion to the template's requests.
    fn parts(&self, assumptions: &mut Assumptions) -> Result<(Vec<[f64; 2]>, usize), Unanswerable> {
        let containers: Vec<_> = sizes::running(&self.workload.admitted).collect();
        let mut weights: Vec<_> = (containers.iter().map(|container| sizes::requested(&container.resources.requests)))
            .map(|requests| {
                [if self.stated.shares.is_empty() { requests.cpu as f64 } else { 0.0 }, requests.memory as f64]
            })
            .collect();
        for (name, share) in &self.stated.shares {
            let fault = |what: String| Unanswerable::new(format!("{}.shares: {what}", self.field));
            let index = containers.iter().position(|container| container.name == *name).ok_or_else(|| {
                fault(format!("the pod runs no container {:?}", clipped(name)))
                    .with_choices(containers.iter().map(|container| container.name.as_str()))
            })?;
            let share = share.parse().ok().filter(|share| (0.0..=1e6).contains(share));
            weights[index][0] = share.ok_or_else(|| fault(format!("that of {name} is not a number from 0 up")))?;
        }
        if containers.len() > 1 && self.stated.shares.is_empty() {
            let names = listed(containers.iter().map(|container| &container.name));
            assumptions
                .add(capitalised(format!("containers {names} share a pod's load in proportion to their requests.")));
        }
        let lead = (0..weights.len()).rev().max_by(|a, b| weights[*a][0].total_cmp(&weights[*b][0])).unwrap_or(0);
        for resource in 0..2 {
            let (total, mut sum) = (weights.iter().map(|weights| weights[resource]).sum::<f64>(), 0.0);
            for weights in &mut weights {
                sum += weights[resource];
                weights[resource] = if total > 0.0 { sum / total } else { 1.0 };
            }
        }
        Ok((weights, lead))
    }

    fn events(&self) -> Result<Vec<(Seconds, Happening)>, Unanswerable> {
        let mut events = Vec::new();
        for (index, event) in self.stated.events.iter().enumerate() {
            let field = format!("{}.events[{index}]", self.field);
            let Some(at) = event.at.as_ref().filter(|_| event.metrics_outage.is_some() || event.resize.is_some())
            else {
                return Err(Unanswerable::new(format!("{field} needs `at`, and metricsOutage or resize")));
            };
            let at = clock::parse(at, &format!("{field}.at"))?;
            if let Some(length) = &event.metrics_outage {
                events
                    .push((at, Happening::OutageUntil(at + clock::parse(length, &format!("{field}.metricsOutage"))?)));
            }
            if let Some((name, resources)) = &event.resize {
                let spec = &self.workload.admitted;
                let only = spec.apps().next().filter(|_| spec.containers.len() == 1);
                let container = name.as_ref().map_or(only, |name| spec.container(name)).ok_or_else(|| {
                    Unanswerable::new(format!("{field}.resize must name one of the pod's containers"))
                        .with_choices(sizes::running(spec).map(|container| container.name.to_string()))
                })?;
                let settings = Section::BOTH.into_iter().flat_map(|section| {
                    resources[section].iter().map(move |(resource, value)| Setting {
                        container: Some(container.name.clone()),
                        section,
                        resource: resource.into(),
                        value,
                    })
                });
                events.push((at, Happening::Resize(Change::Sizes(settings.collect()))));
            }
        }
        events.sort_by_key(|(at, _)| *at);
        Ok(events)
    }
}

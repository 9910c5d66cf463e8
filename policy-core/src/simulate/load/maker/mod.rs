//! Makes the load: the request's, or else the Scenario's, or else one that suits the workload.

mod events;
mod signals;
mod traced;

use policy_api::{LoadTrace, SimulateRequest, Unanswerable};

use super::{Demand, Load, START};
use crate::autoscale::hpa::Target;
use crate::autoscale::vpa::{Amounts, Resource};
use crate::model::{Assumptions, Cluster, StatedCurve, StatedLoad};
use crate::prose::{capitalised, clipped, closest, listed};
use crate::simulate::clock::{self, DAY, Seconds};
use crate::simulate::curve::{self, Curve, LARGEST, Suited};
use crate::simulate::horizontal::Horizontal;
use crate::simulate::signal::Signal;
use crate::simulate::sizes::{self, UNLIMITED};
use crate::simulate::subject::Workload;
use crate::simulate::words::quantity;
use crate::trace::{Measure, Trace};

/// How much of its request a pod is taken to use, where no target says.
const COMFORTABLE: f64 = 0.7;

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
    pub(in crate::simulate) fn new(
        request: &SimulateRequest,
        cluster: &Cluster,
        workload: &Workload,
        horizontal: Option<&Horizontal>,
        replicas: i32,
        duration: Option<Seconds>,
        assumptions: &mut Assumptions,
    ) -> Result<Self, Unanswerable> {
        let scenario = &cluster.scenario;
        let none = StatedLoad::default();
        let (index, stated) = stated_for(workload, cluster, assumptions)?.unwrap_or((0, &none));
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
}

/// The last of the Scenario's loads that fits the workload, with its place.
fn stated_for<'a>(
    workload: &Workload,
    cluster: &'a Cluster,
    assumptions: &mut Assumptions,
) -> Result<Option<(usize, &'a StatedLoad)>, Unanswerable> {
    let (loads, name) = (&cluster.scenario.loads, workload.name.as_str());
    let found = loads.iter().enumerate().rfind(|(_, load)| {
        load.namespace.as_ref().is_none_or(|namespace| *namespace == workload.namespace)
            && load.workload.as_ref().is_none_or(|named| named == name)
    });
    let named = || loads.iter().filter_map(|load| load.workload.as_deref());
    if found.is_some() || named().next().is_none() {
        return Ok(found);
    }
    let is_slip = |near: &&str| {
        strsim::osa_distance(near, name) == 1 && !cluster.rows.iter().any(|row| row.workload.name() == *near)
    };
    if let Some(near) = closest(name, named()).filter(is_slip) {
        let message = format!("the Scenario has a load for {near:?}, which is no workload; did you mean {name}?");
        return Err(Unanswerable::new(message));
    }
    assumptions.add(format!("The Scenario's loads are for {}, and none applies to {name}.", listed(named())));
    Ok(None)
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
}

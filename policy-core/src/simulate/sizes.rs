//! The sizes that the workload's pods take. Admission and the resize engine judge each one once.

use std::rc::Rc;

use policy_api::Outcome;
use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::subject::Workload;
use crate::admission::quota::Ledger;
use crate::admission::{self, Applied, Refusal, Step, totals};
use crate::autoscale::hpa;
use crate::autoscale::vpa::{self, Amounts};
use crate::capacity::live::{Berth, Footprint, Site};
use crate::model::{
    Assumptions, MetricSpec, Name, Pod, PodSpec, PodStatus, Quantity, RESIZABLE, ResizeCondition, ResourceList,
};
use crate::resize::{Change, Resizer, Subject};

/// Stands for no limit, and bounds every figure so that sums over pods cannot overflow.
pub(super) const UNLIMITED: i64 = 1 << 44;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SizeId(usize);

fn amounts(get: impl Fn(&str) -> Option<Quantity>, absent: i64) -> Amounts {
    Amounts::from_fn(|resource| get(resource.name()).map_or(absent, |value| resource.amount(value).min(UNLIMITED)))
}

pub(super) fn requested(list: &ResourceList) -> Amounts {
    amounts(|resource| list.get(resource), 0)
}

fn limited(list: &ResourceList) -> Amounts {
    amounts(|resource| list.positive(resource), UNLIMITED)
}

fn limits(spec: &PodSpec) -> Vec<Amounts> {
    running(spec).map(|container| limited(&container.resources.limits)).collect()
}

/// The containers that run for as long as the pod does. Regular ones come first, and so have the VPA's indices.
pub(super) fn running(spec: &PodSpec) -> impl Iterator<Item = crate::model::ContainerRef<'_>> + Clone {
    spec.apps().chain(spec.inits().filter(|container| !container.is_plain_init()))
}

/// What the running containers request together, or the pod itself.
pub(super) fn requests(spec: &PodSpec) -> Amounts {
    let mut sum = ResourceList::default();
    running(spec).for_each(|container| sum.add(&container.resources.requests));
    amounts(|resource| spec.pod_level().and_then(|pod| pod.requests.get(resource)).or(sum.get(resource)), 0)
}

pub(super) struct Size {
    /// As it is stored. It has a status only while a resize is unfinished.
    pub(super) pod: Pod,
    /// What the runtime has applied.
    pub(super) actual: Rc<PodSpec>,
    /// Why that is not what the spec asks for.
    pub(super) holdup: Option<Outcome>,
    pub(super) why: Option<Rc<str>>,
    pub(super) requests: Amounts,
    pub(super) actual_requests: Amounts,
    /// The actual ones, of each running container.
    pub(super) limits: Vec<Amounts>,
    pub(super) desired_limits: Vec<Amounts>,
    pub(super) pod_limits: Amounts,
    /// The actual sizes, as the VPA sees them.
    pub(super) containers: Vec<vpa::Size>,
    /// For each of the HPA's metrics, what Utilization divides by; and what it would by the actual requests.
    pub(super) divisors: Vec<[Option<i64>; 2]>,
    /// Its CPU limit, with requests for the containers that have none.
    pub(super) capacity: i64,
    /// Some node is large enough for it.
    pub(super) is_schedulable: bool,
    /// Nothing, where nodes are not simulated.
    footprint: Footprint,
}

/// What a patch to `pods/resize` leads to.
#[derive(Clone)]
pub(super) struct Resized {
    pub(super) size: SizeId,
    pub(super) outcome: Outcome,
    /// How many containers.
    pub(super) restarts: u32,
    pub(super) why: Rc<str>,
    /// The API server refuses it as more than the node could hold.
    pub(super) exceeds_node: bool,
}

impl Resized {
    pub(super) fn refused(size: SizeId, why: String) -> Self {
        Self { size, outcome: Outcome::Rejected, restarts: 0, why: why.into(), exceeds_node: false }
    }
}

pub(super) struct Sizes {
    applied: Rc<Applied>,
    workload: Rc<Workload>,
    site: Option<Rc<Site>>,
    metrics: Vec<MetricSpec>,
    all: Vec<Size>,
    /// By the totals of the desired requests, which few sizes share.
    by_requests: FxHashMap<(i64, i64), Vec<SizeId>>,
}

impl std::ops::Index<SizeId> for Sizes {
    type Output = Size;

    fn index(&self, id: SizeId) -> &Size {
        &self.all[id.0]
    }
}

/// The reason for a refusal, in a sentence.
pub(super) fn reason(refusal: &Refusal) -> String {
    let cause = refusal.causes.first();
    cause.map(|cause| if cause.why.is_empty() { cause.message() } else { cause.why.clone() }).unwrap_or_default()
}

impl Sizes {
    pub(super) fn new(plan: &Plan, metrics: Vec<MetricSpec>) -> Self {
        let (applied, workload, site) = (Rc::clone(&plan.applied), Rc::clone(&plan.workload), plan.site.clone());
        Self { applied, workload, site, metrics, all: Vec::new(), by_requests: FxHashMap::default() }
    }

    pub(super) fn footprint(&self, size: SizeId) -> Footprint {
        self[size].footprint
    }

    /// A new pod, through every step of admission before quota.
    pub(super) fn admit(&mut self, pod: &Pod) -> Result<SizeId, Rc<str>> {
        let created =
            admission::create(pod, self.applied.server(&self.workload.namespace), &mut Assumptions::default());
        match created.refusal {
            Some(refusal) => Err(reason(&refusal).into()),
            None => Ok(self.settled(created.pod.spec)),
        }
    }

    /// The size of a pod with no resize under way.
    pub(super) fn settled(&mut self, spec: Rc<PodSpec>) -> SizeId {
        self.intern(Rc::clone(&spec), spec, None)
    }

    /// Every step but quota, whose answer changes from one pod to the next. `in_use` is the memory that each running
    /// container uses, where that may stop a limit from falling. With no `berth`, the node is as the input has it.
    pub(super) fn resize(
        &mut self,
        from: SizeId,
        change: &Change,
        in_use: &[Amounts],
        berth: Option<Berth>,
    ) -> Resized {
        let (applied, workload) = (Rc::clone(&self.applied), Rc::clone(&self.workload));
        let mut resizer = Resizer::new(&applied, &workload.namespace);
        resizer.ledger = Ledger::default();
        resizer.node = self.site.as_ref().zip(berth).map(|(site, berth)| Rc::new(site.room(berth, &applied.cluster)));
        let used = |index: usize| Quantity::from_bytes(in_use.get(index).map_or(0, |used| used.memory));
        let names = running(&self[from].actual).map(|container| container.name.clone());
        resizer.in_use = names.enumerate().map(|(index, name): (_, Name)| (name, used(index))).collect();

        let mut pod = self[from].pod.clone();
        Rc::make_mut(&mut pod.spec).node_name.clone_from(&workload.source.pod.spec.node_name);
        let subject = Subject { source: &workload.source, workload: &workload.name, pod, first: 1, count: 1 };
        let verdict = match resizer.resize(subject, change) {
            Ok(mut verdicts) => verdicts.swap_remove(0),
            Err(error) => return Resized::refused(from, format!("{}.", crate::prose::capitalised(error))),
        };
        let why = verdict.causes().first().map(|cause| cause.why.clone()).unwrap_or_default();
        let desired =
            Rc::new(PodSpec { node_name: self[from].pod.spec.node_name.clone(), ..(*verdict.asked.spec).clone() });
        if let Some(refusal) = &verdict.refusal {
            return Resized { exceeds_node: refusal.step == Step::Node, ..Resized::refused(from, reason(refusal)) };
        }
        let size = match verdict.outcome {
            Outcome::NoChange => from,
            Outcome::InPlace | Outcome::Restart => self.settled(desired),
            held => {
                let size = self.intern(desired, Rc::clone(&self[from].actual), Some(held));
                self.all[size.0].why.get_or_insert_with(|| why.as_str().into());
                size
            }
        };
        Resized {
            size,
            outcome: verdict.outcome,
            restarts: verdict.restarts().len() as u32,
            why: why.into(),
            exceeds_node: false,
        }
    }

    fn intern(&mut self, desired: Rc<PodSpec>, actual: Rc<PodSpec>, holdup: Option<Outcome>) -> SizeId {
        let wanted = requests(&desired);
        let alike = self.by_requests.entry((wanted.cpu, wanted.memory)).or_default();
        let is_same = |size: &Size| size.holdup == holdup && size.pod.spec == desired && size.actual == actual;
        if let Some(known) = alike.iter().find(|id| is_same(&self.all[id.0])) {
            return *known;
        }
        alike.push(SizeId(self.all.len()));

        let (desired_limits, limits) = (limits(&desired), limits(&actual));
        let pod_limits = limited(&actual.pod_level().map(|pod| pod.limits.clone()).unwrap_or_default());
        let usable = running(&actual).zip(&limits).map(|(container, limits)| match limits.cpu {
            UNLIMITED => requested(&container.resources.requests).cpu,
            limit => limit,
        });
        let (usable, actual_requests) = (usable.sum::<i64>(), requests(&actual));
        let is_capped = pod_limits.cpu < limits.iter().map(|limits| limits.cpu).sum::<i64>().min(UNLIMITED);
        let status = holdup.map(|holdup| Rc::new(status(&desired, &actual, holdup)));
        let release = self.applied.cluster.release;
        let divisor = |spec: &PodSpec, metric: &MetricSpec| {
            hpa::pod_request(spec, metric, release).ok().filter(|_| metric.kind.is_resource())
        };
        let pod = Pod { spec: Rc::clone(&desired), status, ..self.workload.template.clone() };
        self.all.push(Size {
            is_schedulable: self.site.is_some() || self.fits_a_node(&desired),
            footprint: self.site.as_ref().map(|_| Footprint::of(&pod, release)).unwrap_or_default(),
            capacity: if is_capped { pod_limits.cpu } else { usable.max(actual_requests.cpu) },
            containers: vpa::Size::of_pod(&actual),
            divisors: self.metrics.iter().map(|metric| [&desired, &actual].map(|spec| divisor(spec, metric))).collect(),
            desired_limits,
            pod,
            requests: wanted,
            actual_requests,
            actual,
            holdup,
            why: None,
            limits,
            pod_limits,
        });
        SizeId(self.all.len() - 1)
    }

    /// An empty node of any size that the input knows is taken to be at hand.
    fn fits_a_node(&self, spec: &PodSpec) -> bool {
        let (cluster, requests) = (&self.applied.cluster, totals::effective(spec).requests);
        let holds = |name: Option<&Name>| {
            let machine = cluster.machine(name);
            RESIZABLE
                .into_iter()
                .all(|resource| machine.allocatable(resource).is_none_or(|room| requests.get(resource) <= Some(room)))
        };
        if cluster.nodes.is_empty() { holds(None) } else { cluster.nodes.keys().any(|name| holds(Some(name))) }
    }
}

fn status(desired: &PodSpec, actual: &PodSpec, holdup: Outcome) -> PodStatus {
    let condition = |reason: &str| {
        Some(Box::new(ResizeCondition {
            generation: None,
            index: 0,
            reason: reason.into(),
            message: Name::default(),
            since: None,
        }))
    };
    match holdup {
        Outcome::Blocked => {
            PodStatus { resize_in_progress: condition("Error"), ..PodStatus::reporting(desired, actual, false) }
        }
        Outcome::Deferred => {
            PodStatus { resize_pending: condition("Deferred"), ..PodStatus::reporting(actual, actual, false) }
        }
        _ => PodStatus::reporting(actual, actual, true),
    }
}

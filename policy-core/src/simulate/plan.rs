//! All that the runs of one simulation share: the workload, the load and the settings.

use std::rc::Rc;

use policy_api::{ObjectName, SimulateRequest, Unanswerable};

use super::clock::{self, DAY, HOUR, Seconds, span};
use super::horizontal::Horizontal;
use super::load::Load;
use super::subject::{Subject, Workload};
use crate::admission::{Applied, Cause};
use crate::autoscale::{hpa, keda, vpa};
use crate::capacity::live::Site;
use crate::limits;
use crate::model::{Assumptions, Cluster, Hpa, Kind, Object, ScaledObject, UpdateMode, Vpa};
use crate::prose::{counted, listed};

#[derive(Clone)]
pub(super) enum Scaler {
    Hpa(Object<Hpa>),
    Keda(Object<ScaledObject>),
}

/// What differs from one run to the next.
#[derive(Clone)]
pub(crate) struct Autoscalers {
    pub(super) horizontal: Option<Scaler>,
    /// A second HPA selects the same pods, which stops both.
    pub(super) is_ambiguous: bool,
    pub(super) vpa: Option<Object<Vpa>>,
}

impl Autoscalers {
    /// Each of the two without the other, if there are both.
    pub(crate) fn each_alone(&self) -> Vec<(&'static str, Self)> {
        if self.horizontal.is_none() || self.vpa.is_none() {
            return Vec::new();
        }
        vec![
            ("HPA alone", Self { vpa: None, ..self.clone() }),
            ("VPA alone", Self { horizontal: None, ..self.clone() }),
        ]
    }
}

pub(crate) struct Plan {
    pub(crate) applied: Rc<Applied>,
    pub(crate) given: Autoscalers,
    pub(crate) duration: Seconds,
    pub(super) workload: Rc<Workload>,
    pub(super) load: Load,
    /// Absent where the input has no nodes for the workload.
    pub(super) site: Option<Rc<Site>>,
    pub(super) pod_startup: Seconds,
    /// A whole number of syncs.
    pub(super) metrics_delay: Seconds,
    pub(super) hpa_settings: hpa::Settings,
    pub(super) vpa_flags: vpa::Flags,
    /// At the start, with an HPA; and throughout, without one.
    pub(super) replicas: [i32; 2],
    /// The most that a run can have.
    pub(crate) most_pods: i32,
}

pub(super) fn refused(head: &dyn std::fmt::Display, causes: &[Cause]) -> Result<(), Unanswerable> {
    match causes {
        [] => Ok(()),
        _ => Err(Unanswerable::new(format!("{head} would be refused: {}", listed(causes.iter().map(Cause::message))))),
    }
}

impl Plan {
    pub(crate) fn new(
        applied: Rc<Applied>,
        request: &SimulateRequest,
        assumptions: &mut Assumptions,
    ) -> Result<Self, Unanswerable> {
        assume_left_out(&applied.cluster, assumptions);
        let subject = Subject::find(&applied.cluster, &request.target)?;
        applied.cluster.scalers.ties.iter().for_each(|tie| assumptions.add(tie));
        let (applied, workload) = subject.workload(applied, &request.options, assumptions)?;
        let (cluster, scenario) = (&applied.cluster, &applied.cluster.scenario);
        let hpa_settings = hpa::Settings::of(cluster)?;
        let vpa_flags = vpa_flags(&applied, subject.vpa.as_ref(), assumptions)?;
        let given = autoscalers(&subject, &applied, &vpa_flags)?;

        let horizontal = Horizontal::new(&given, hpa_settings, cluster.release, 0)?;
        horizontal.iter().for_each(|horizontal| horizontal.assume(assumptions));
        let (min, max) = horizontal.as_ref().map_or((1, i32::MAX), |it| (it.min_replicas(), it.max_replicas()));
        let reported = subject.hpas.first().and_then(|hpa| hpa.status.current_replicas).filter(|count| *count > 0);
        let replicas = workload.replicas.unwrap_or_else(|| {
            let replicas = reported.unwrap_or(if horizontal.is_none() && subject.is_absent() { 3 } else { min.max(1) });
            assumptions.add(format!("No count of replicas is given, so the run starts with {replicas}."));
            replicas
        });

        let time = |asked: &Option<String>, stated: &Option<String>, field| {
            asked.as_ref().or(stated.as_ref()).map(|text| clock::parse(text, field)).transpose()
        };
        let period = hpa_settings.sync_period;
        let pod_startup = time(&request.pod_startup, &scenario.pod_startup, "podStartup")?.unwrap_or_else(|| {
            assumptions.add("A new pod is ready after 30s.");
            30
        });
        let metrics_delay =
            time(&request.metrics_delay, &scenario.metrics_delay, "metricsDelay")?.unwrap_or_else(|| {
                assumptions.add("The autoscalers read metrics that are 15s old.");
                15
            });
        if metrics_delay > HOUR {
            return Err(Unanswerable::new("metricsDelay may be 1h at most"));
        }
        let asked = time(&request.duration, &scenario.duration, "duration")?;
        let load = Load::new(request, &applied.cluster, &workload, horizontal.as_ref(), replicas, asked, assumptions)?;

        let mut plan = Self {
            duration: asked.or(load.trace_end.filter(|end| *end > 0)).unwrap_or(7 * DAY),
            most_pods: horizontal.as_ref().map_or(replicas, |it| it.most_replicas().max(replicas)),
            replicas: [replicas, if horizontal.is_some() { replicas.min(max).max(min).max(1) } else { replicas }],
            metrics_delay: (metrics_delay + period - 1) / period * period,
            workload: Rc::new(workload),
            applied,
            given,
            load,
            site: None,
            pod_startup,
            hpa_settings,
            vpa_flags,
        };
        plan.check_limits(request.points)?;
        plan.site = super::setting::site(&plan.applied, plan.workload.row, assumptions)?;
        plan.assume(assumptions);
        Ok(plan)
    }

    fn check_limits(&self, points: Option<u32>) -> Result<(), Unanswerable> {
        let (steps, pods) = (self.steps(), self.most_pods);
        let run = format!("a run of {} has {}", span(self.duration), counted(steps, "HPA sync"));
        let message = if steps > limits::SIMULATED_STEPS {
            format!("{run}, and the limit is {}; shorten it", limits::SIMULATED_STEPS)
        } else if pods > limits::SIMULATED_PODS {
            format!(
                "the workload can reach {pods} pods, and the limit is {}; lower maxReplicas",
                limits::SIMULATED_PODS
            )
        } else if !self.is_within_limit(pods) {
            let limit = limits::SIMULATED_POD_STEPS;
            format!(
                "{run} of up to {pods} pods, and the limit is {limit} pods times syncs; shorten it, or lower maxReplicas"
            )
        } else if points.unwrap_or(steps).min(steps) > limits::SIMULATED_POINTS {
            format!("{run}, and a series has {} points at most; shorten it, or thin it", limits::SIMULATED_POINTS)
        } else if points.is_some_and(|points| points < 2) {
            "a series has at least 2 points".to_owned()
        } else {
            return Ok(());
        };
        Err(Unanswerable::new(message))
    }

    pub(super) fn is_within_limit(&self, pods: i32) -> bool {
        pods <= limits::SIMULATED_PODS && u64::from(self.steps()) * pods.max(0) as u64 <= limits::SIMULATED_POD_STEPS
    }

    fn assume(&self, assumptions: &mut Assumptions) {
        if let Some(Scaler::Keda(scaled)) = &self.given.horizontal
            && scaled.triggers.iter().any(|trigger| trigger.kind == "cron")
            && self.load.start == super::load::START
        {
            assumptions.add("The run starts on Monday, 5 January 2026, at midnight UTC.");
        }
        if self.given.vpa.is_some() {
            assumptions
                .add("The VPA starts with no history, and the pods an hour old and at the size of their template.");
        }
        if !self.workload.quotas.is_empty() {
            assumptions.add("The namespace's other workloads hold the same share of its quotas throughout.");
        }
        if self.site.is_some() {
            return;
        }
        let cluster = &self.applied.cluster;
        let is_sized = !cluster.nodes.is_empty() || cluster.machine(None).allocatable(crate::model::CPU).is_some();
        assumptions.add(if is_sized {
            "A new pod finds a node at once, unless no node is large enough. Every pod's node has the same room for a resize throughout."
        } else {
            "No Node is in the input, so every pod finds a node at once, and every resize has room."
        });
    }

    /// The syncs of one run, from time zero to the end, both included.
    pub(crate) fn steps(&self) -> u32 {
        (self.duration / self.hpa_settings.sync_period + 1).try_into().unwrap_or(u32::MAX)
    }

    /// What a CPU sample is averaged over: metrics-server's resolution.
    pub(super) fn metrics_window(&self) -> Seconds {
        self.hpa_settings.sync_period.min(15)
    }

    pub(crate) fn target(&self) -> ObjectName {
        self.workload.object_name()
    }

    pub(crate) fn load_in_words(&self) -> String {
        self.load.description.clone()
    }
}

/// A document that is left out may have been an autoscaler or a policy.
fn assume_left_out(cluster: &Cluster, assumptions: &mut Assumptions) {
    let is_policy = |kind| {
        matches!(kind, Kind::VerticalPodAutoscaler | Kind::PodDisruptionBudget | Kind::LimitRange | Kind::ResourceQuota)
    };
    for source in &cluster.sources {
        if source.unreadable > 0 {
            assumptions.add(format!(
                "A document of {} cannot be read, and is left out; `podfit check` says where.",
                source.name
            ));
        }
        for head in source.faulty.iter().filter(|head| is_policy(head.kind) && head.is_undecodable(cluster.release)) {
            assumptions.add(format!("{head} would be refused, and is left out; `podfit check` says why."));
        }
    }
}

/// A VPA that uses an alpha feature is taken to run where its gate is on, unless the Scenario sets that.
fn vpa_flags(
    applied: &Applied,
    vpa: Option<&Object<Vpa>>,
    assumptions: &mut Assumptions,
) -> Result<vpa::Flags, Unanswerable> {
    let scenario = &applied.cluster.scenario;
    let mut flags = vpa::Flags::of(scenario)?;
    let Some(vpa) = vpa.filter(|_| flags.minor >= 7) else { return Ok(flags) };
    for (gate, is_used, is_on) in [
        ("InPlace", vpa.mode() == UpdateMode::InPlace, &mut flags.in_place),
        ("CPUStartupBoost", vpa.has_boost(), &mut flags.cpu_startup_boost),
    ] {
        if is_used && !scenario.vpa_flags.iter().any(|flag| flag.contains(&format!("{gate}="))) {
            *is_on = true;
            assumptions.add(format!("The VPA's feature gate {gate} is on, which it is not by default."));
        }
    }
    Ok(flags)
}

fn autoscalers(subject: &Subject, applied: &Applied, flags: &vpa::Flags) -> Result<Autoscalers, Unanswerable> {
    let horizontal = match (&subject.scaled_object, subject.hpas.first()) {
        (Some(scaled), _) => {
            refused(&scaled.head, &keda::refusals(scaled, applied))?;
            Some(Scaler::Keda(scaled.clone()))
        }
        (None, Some(hpa)) => {
            refused(&hpa.head, &hpa::refusals(hpa, applied.cluster.release))?;
            Some(Scaler::Hpa(hpa.clone()))
        }
        (None, None) => None,
    };
    subject.vpa.iter().try_for_each(|vpa| refused(&vpa.head, &vpa::faults(vpa, flags)))?;
    let own = subject.scaled_object.as_ref().and_then(|scaled| keda::own_hpa(scaled, &applied.cluster));
    let others = subject.hpas.iter().filter(|hpa| own.is_none_or(|own| !own.is(hpa)));
    let stored = others.filter(|hpa| hpa::refusals(hpa, applied.cluster.release).is_empty()).count();
    let is_ambiguous = stored + usize::from(subject.scaled_object.is_some()) > 1 || subject.has_rival(applied);
    Ok(Autoscalers { horizontal, is_ambiguous, vpa: subject.vpa.clone() })
}

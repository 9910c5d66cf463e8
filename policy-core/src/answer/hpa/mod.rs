//! `podfit hpa`: one sync of each autoscaler, with its working.

mod explainer;
mod figures;
mod gather;
mod inventory;
mod keda;
mod snapshot;
mod story;
mod subject;
mod thresholds;
mod typed;

use policy_api::{Basis, HpaReport, HpaRequest, Unanswerable};

use crate::admission::Applied;
use crate::autoscale::hpa::Settings;
use crate::model::{Assumptions, Cluster, Kind, Timestamp, strict};
use crate::prose::{clipped, did_you_mean};
use explainer::Explainer;
use inventory::Inventory;
use subject::Subject;
use typed::Usage;

/// With no time given or shown, it is taken to be long after any in the input: the year 2200.
const LONG_AFTER: i64 = 7_258_118_400;
/// The one release whose controller was recorded.
const RECORDED_MINOR: u8 = 34;

pub(super) fn answer(applied: &Applied, request: &HpaRequest) -> Result<HpaReport, Unanswerable> {
    let cluster = &applied.cluster;
    let (settings, usage) = (Settings::of(cluster)?, Usage::parse(&request.usage)?);
    let replicas = request.replicas.map(i32::try_from).transpose();
    let replicas = replicas.map_err(|_| Unanswerable::new(format!("a workload has at most {} replicas", i32::MAX)))?;
    require_readable(cluster)?;
    super::mind_scenario(cluster, "spec.controller")?;
    let inventory = Inventory::new(applied);
    let known_time = cluster.now.map(Timestamp::seconds).or(inventory.latest);
    let now = known_time.unwrap_or(LONG_AFTER);
    let subjects = subject::all(applied, &inventory, now);
    inventory.require_whole()?;
    let subjects = chosen(subjects, applied, request.name.as_deref())?;

    let metrics = |subject: &Subject<'_>| 0..subject.spec.as_ref().map_or(0, |spec| spec.metrics.len());
    let names: Vec<_> =
        subjects.iter().flat_map(|subject| metrics(subject).map(|index| subject.names_of(index))).collect();
    names.iter().for_each(|names| _ = usage.take(names));
    if let Some(unknown) = usage.untaken().filter(|_| !names.is_empty()) {
        let mut choices: Vec<_> = names.iter().filter_map(|names| Some(names.first()?.as_str())).collect();
        choices.sort_unstable();
        choices.dedup();
        let message = format!("no autoscaler takes a usage named {:?}", clipped(unknown));
        return Err(Unanswerable::new(message).with_choices(choices));
    }

    let mut assumptions = Assumptions::default();
    cluster.scalers.ties.iter().for_each(|tie| assumptions.add(tie));
    let is_recorded = cluster.release.minor() == RECORDED_MINOR
        && subjects.iter().all(|subject| subject.head.kind != Kind::ScaledObject);
    let mut explainer = Explainer {
        applied,
        inventory: &inventory,
        settings,
        usage,
        replicas,
        now,
        is_time_known: known_time.is_some(),
        assumptions,
    };
    let autoscalers = subjects.into_iter().map(|subject| explainer.explain(subject)).collect::<Result<_, _>>()?;

    let mut assumptions = explainer.assumptions;
    if request.options.kube_version.is_none() && cluster.scenario.kube_version.is_none() {
        assumptions
            .add(format!("No release was named, so the cluster is taken to run Kubernetes {}.", cluster.release));
    }
    cluster.assume_snapshot(&mut assumptions);
    let mut header = super::header(cluster.release, assumptions);
    header.basis = if is_recorded { Basis::Recorded } else { Basis::Source };
    Ok(HpaReport { header, autoscalers })
}

/// A document that was lost would change the answer without a word.
fn require_readable(cluster: &Cluster) -> Result<(), Unanswerable> {
    for source in &cluster.sources {
        if let Some((piece, problem)) = source.problems.iter().find(|(_, problem)| problem.trouble.is_fatal()) {
            let before = piece.text.as_deref().and_then(|text| text.get(..problem.span.start)).unwrap_or_default();
            let line = piece.start.after(before).line;
            return Err(Unanswerable::new(format!(
                "{}:{line} cannot be read, and `podfit check` says why",
                source.name
            )));
        }
        let is_metric = |kind| matches!(kind, Kind::PodMetrics | Kind::MetricValue | Kind::ExternalMetricValue);
        let faulty = source.faulty.iter().filter(|head| is_metric(head.kind));
        let refused =
            faulty.filter_map(|head| Some((head, strict::refusal(head.kind, head.faults_in(cluster.release))?)));
        let empty = source.metric_values.iter().filter(|metric| metric.value.is_none() || metric.name.is_empty());
        let empty = empty.map(|metric| (&metric.head, "a metric needs a name and a value".to_owned()));
        if let Some((head, message)) = refused.chain(empty).next() {
            return Err(Unanswerable::new(format!("{}:{}: {message}", source.name, head.origin.line)));
        }
    }
    Ok(())
}

/// `name` may start with a kind, as in `hpa/web`.
fn chosen<'a>(
    mut subjects: Vec<Subject<'a>>,
    applied: &Applied,
    name: Option<&str>,
) -> Result<Vec<Subject<'a>>, Unanswerable> {
    let cluster = &applied.cluster;
    subjects.retain(|subject| cluster.reports_on(cluster.namespace_of(subject.head)));
    if subjects.is_empty() {
        let place = cluster.chosen_namespace.as_ref().map(|name| format!(" in namespace {name}")).unwrap_or_default();
        return Err(Unanswerable::new(format!("the input has no HorizontalPodAutoscaler or ScaledObject{place}")));
    }
    let Some(asked) = name else { return Ok(subjects) };
    let (kind, name) =
        asked.split_once('/').map_or((None, asked), |(kind, name)| (Some(Kind::from_kubectl_name(kind)), name));
    let is_asked = |subject: &Subject<'_>| {
        subject.head.meta.name == name && kind.is_none_or(|kind| kind == Some(subject.head.kind))
    };
    if !subjects.iter().any(is_asked) {
        let names = || subjects.iter().map(|subject| subject.head.meta.name.as_str());
        let meant = did_you_mean(name, names().filter(|known| *known != name));
        return Err(
            Unanswerable::new(format!("the input has no autoscaler {:?}{meant}", clipped(asked))).with_choices(names())
        );
    }
    subjects.retain(is_asked);
    Ok(subjects)
}

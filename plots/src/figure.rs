//! What is plotted, whatever draws it.

use std::collections::BTreeMap;

use policy_api::{CapacitySeries, EventKind, ProblemKind, Series, SimulateReport, SimulatedRun};

use crate::axis::{Axis, short};

const MIB: f64 = (1 << 20) as f64;
/// Custom and external metrics that get a panel.
const METRIC_PANELS: usize = 2;

/// Panels on one time axis, and the first run's events.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub panels: Vec<Panel>,
    pub lanes: Vec<Lane>,
    /// The first run's gravest problem, and the second at which it first shows.
    pub onset: Option<(u32, &'static str)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Panel {
    pub title: String,
    /// What the lines are.
    pub line_label: &'static str,
    /// One for each run that is shown, in the report's order.
    pub lines: Vec<Curve>,
    /// What the lines are measured against, such as demand, in the first run.
    pub area: Option<(&'static str, Curve)>,
    /// Where the HPA rests: the lower edge, the target and the upper edge.
    pub band: Option<[Curve; 3]>,
    /// The parts of the first run's line, from the bottom up. Each curve is a part's upper edge: the sum so far.
    pub stack: Vec<(String, Curve)>,
    /// A count, which has no fractions.
    is_count: bool,
    suffix: &'static str,
    /// Higher values are cut off, so that one spike does not flatten the rest.
    ceiling: Option<f64>,
}

/// Seconds and values. A value holds until the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve(pub Vec<(u32, Option<f64>)>);

/// The events of one kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lane {
    pub kind: EventKind,
    /// From and until, in seconds.
    pub spans: Vec<(u32, u32)>,
}

impl Figure {
    /// Why demand may pass capacity and still be served.
    pub const FOOTNOTE: &str =
        "Capacity is the ready pods' CPU limits. A pod with none counts at its request, and can use more.";

    /// Shows the first `runs` runs.
    pub fn of(report: &SimulateReport, runs: usize) -> Self {
        let runs = &report.runs[..runs.min(report.runs.len())];
        let Some(first) = runs.first() else { return Self { panels: Vec::new(), lanes: Vec::new(), onset: None } };
        let series = &first.series;

        let mut panels: Vec<Panel> = series
            .metrics
            .iter()
            .take(METRIC_PANELS)
            .map(|metric| Panel {
                title: metric.name.clone(),
                area: Some(("total", Curve::of(series, metric.values.iter().copied()))),
                ..Panel::default()
            })
            .collect();
        panels.extend([demand(runs), replicas(runs)]);
        let is_about_memory = series.utilization_of == "memory" || first.summary.oom_kills > 0;
        if series.utilization_of != "memory" || varies(&series.cpu_request) {
            panels.push(cpu(runs));
        }
        if is_about_memory || (varies(&series.memory_request) && !varies(&series.cpu_request)) {
            panels.push(memory(runs));
        }
        panels.push(utilization(runs));
        if let Some(capacity) = &series.capacity {
            panels.extend([nodes(runs, capacity), pending(runs, capacity)]);
            panels.extend(Some(cost(runs)).filter(|panel| panel.highest() > 0.0));
        }

        let mut spans: BTreeMap<EventKind, Vec<(u32, u32)>> = BTreeMap::new();
        first.events.iter().for_each(|event| spans.entry(event.kind).or_default().push((event.time, event.until)));
        Self {
            panels,
            lanes: spans.into_iter().map(|(kind, spans)| Lane { kind, spans }).collect(),
            onset: first.summary.problems.first().map(|problem| (problem.time, describe(problem.kind))),
        }
    }
}

impl Panel {
    /// With at most `most` steps.
    pub fn axis(&self, most: u32) -> Axis {
        let highest = self.highest().min(self.ceiling.unwrap_or(f64::MAX));
        let finest = if self.is_count || highest == 0.0 { 1.0 } else { 0.001 };
        Axis::of_values(highest, most, finest, self.suffix)
    }

    /// Says so where `axis` cuts values off.
    pub fn heading(&self, axis: &Axis) -> String {
        match self.highest() {
            peak if peak > axis.end * 1.001 => format!("{} (peak {}{})", self.title, short(peak.round()), self.suffix),
            _ => self.title.clone(),
        }
    }

    fn highest(&self) -> f64 {
        let others = self.area.iter().map(|(_, curve)| curve).chain(self.band.iter().flatten());
        let top = self.stack.last().map(|(_, curve)| curve);
        self.lines.iter().chain(others).chain(top).map(Curve::highest).fold(0.0, f64::max)
    }
}

impl Curve {
    fn of(series: &Series, values: impl Iterator<Item = Option<f64>>) -> Self {
        Self(series.time.iter().copied().zip(values).collect())
    }

    fn scaled(series: &Series, values: &[i64], unit: f64) -> Self {
        Self::of(series, values.iter().map(|value| Some(*value as f64 / unit)))
    }

    fn highest(&self) -> f64 {
        self.0.iter().filter_map(|(_, value)| *value).fold(0.0, f64::max)
    }
}

fn varies(values: &[i64]) -> bool {
    let mut set = values.iter().filter(|value| **value > 0);
    set.next().is_some_and(|first| set.any(|value| value != first))
}

type Column = fn(&Series) -> &[i64];

fn against(
    runs: &[SimulatedRun],
    title: &str,
    unit: f64,
    line: (&'static str, Column),
    area: (&'static str, Column),
) -> Panel {
    let curve = |run: &SimulatedRun, column: Column| Curve::scaled(&run.series, column(&run.series), unit);
    Panel {
        title: title.to_owned(),
        line_label: line.0,
        lines: runs.iter().map(|run| curve(run, line.1)).collect(),
        area: runs.first().map(|run| (area.0, curve(run, area.1))),
        ..Panel::default()
    }
}

fn demand(runs: &[SimulatedRun]) -> Panel {
    against(runs, "Total CPU, cores", 1000.0, ("capacity", |s| &s.cpu_capacity), ("demand", |s| &s.cpu_demand))
}

fn replicas(runs: &[SimulatedRun]) -> Panel {
    Panel {
        is_count: true,
        ..against(runs, "Replicas", 1.0, ("desired", |s| &s.replicas), ("ready", |s| &s.ready_pods))
    }
}

fn cpu(runs: &[SimulatedRun]) -> Panel {
    against(runs, "CPU per pod, millicores", 1.0, ("request", |s| &s.cpu_request), ("usage", |s| &s.cpu_usage))
}

fn memory(runs: &[SimulatedRun]) -> Panel {
    against(runs, "Memory per pod, MiB", MIB, ("request", |s| &s.memory_request), ("usage", |s| &s.memory_usage))
}

fn utilization(runs: &[SimulatedRun]) -> Panel {
    let series = &runs[0].series;
    let band =
        [&series.target_low, &series.target, &series.target_high].map(|edge| Curve::of(series, edge.iter().copied()));
    let lines: Vec<Curve> =
        runs.iter().map(|run| Curve::of(&run.series, run.series.utilization.iter().copied())).collect();
    let mut usual: Vec<f64> = series.utilization.iter().flatten().copied().collect();
    usual.sort_by(f64::total_cmp);
    let usual = usual.get(usual.len() * 9 / 10).copied().unwrap_or(0.0);
    Panel {
        title: format!("{} usage, % of request", if series.utilization_of == "memory" { "Memory" } else { "CPU" }),
        line_label: "utilization",
        lines,
        suffix: "%",
        ceiling: Some((1.5 * usual.max(band[2].highest())).max(150.0)),
        band: (band[1].highest() > 0.0).then_some(band),
        ..Panel::default()
    }
}

fn of_capacity(runs: &[SimulatedRun], curve: impl Fn(&Series, &CapacitySeries) -> Curve) -> Vec<Curve> {
    runs.iter().filter_map(|run| Some(curve(&run.series, run.series.capacity.as_ref()?))).collect()
}

fn nodes(runs: &[SimulatedRun], first: &CapacitySeries) -> Panel {
    let (series, mut sums) = (&runs[0].series, vec![0; first.nodes.len()]);
    let used = first.rungs.iter().filter(|rung| rung.nodes.iter().any(|nodes| *nodes > 0));
    let stack = used.map(|rung| {
        // Thinning takes each rung's peak by itself, and those of a stretch need not have come together.
        for ((sum, own), all) in sums.iter_mut().zip(&rung.nodes).zip(&first.nodes) {
            *sum = (*sum + own).min(*all);
        }
        (rung.name.clone(), Curve::scaled(series, &sums, 1.0))
    });
    Panel {
        title: "Nodes".to_owned(),
        line_label: "all",
        lines: of_capacity(runs, |series, capacity| Curve::scaled(series, &capacity.nodes, 1.0)),
        stack: stack.collect(),
        is_count: true,
        ..Panel::default()
    }
}

fn pending(runs: &[SimulatedRun], first: &CapacitySeries) -> Panel {
    let refused = Curve::scaled(&runs[0].series, &first.refused_pods, 1.0);
    Panel {
        title: "Pods with no node".to_owned(),
        line_label: "Pending",
        lines: of_capacity(runs, |series, capacity| Curve::scaled(series, &capacity.pending_pods, 1.0)),
        area: (refused.highest() > 0.0).then_some(("refused", refused)),
        is_count: true,
        ..Panel::default()
    }
}

fn cost(runs: &[SimulatedRun]) -> Panel {
    Panel {
        title: "Cost of nodes, USD an hour".to_owned(),
        line_label: "cost",
        lines: of_capacity(runs, |series, capacity| Curve::of(series, capacity.usd_per_hour.iter().copied().map(Some))),
        ..Panel::default()
    }
}

pub(crate) fn describe(problem: ProblemKind) -> &'static str {
    match problem {
        ProblemKind::Ratchet => "ratchet",
        ProblemKind::Starvation => "starvation",
        ProblemKind::OomKills => "OOM kills",
        ProblemKind::PodsRefused => "pods refused",
        ProblemKind::PodsPending => "pods Pending",
        ProblemKind::MaskedScaleOut => "masked scale-out",
        ProblemKind::Flapping => "flapping",
        ProblemKind::HpaNeverMoves => "HPA never moves",
        ProblemKind::Saturated => "at maxReplicas",
        ProblemKind::UnservedDemand => "unserved demand",
    }
}

//! Words for one sync. Every figure comes from the controller's own working.

use policy_api::SyncStep;

use super::figures::{self, amount, decimal, duration, level, reads};
use super::snapshot::{Series, Snapshot};
use crate::autoscale::hpa::{
    Controller, Decision, Failure, Reading, Scale, ScalingActive, ScalingLimited, Sync, Target,
};
use crate::model::MetricSpec;
use crate::prose::{counted, listed};

pub(super) struct Story<'a> {
    pub(super) controller: &'a Controller,
    pub(super) scale: Scale,
    pub(super) snapshot: &'a Snapshot,
    pub(super) sync: Sync<'a>,
    /// The count that a sync would give once the windows have passed.
    pub(super) later: i32,
}

pub(super) fn step(name: impl ToString, detail: impl Into<String>) -> SyncStep {
    SyncStep { name: name.to_string(), detail: detail.into() }
}

/// `Deployment web scales up from 4 to 7 replicas`.
pub(super) fn movement(target: impl std::fmt::Display, from: i32, to: i32) -> String {
    match to.cmp(&from) {
        std::cmp::Ordering::Greater => format!("{target} scales up from {from} to {}", counted(to, "replica")),
        std::cmp::Ordering::Less => format!("{target} scales down from {from} to {}", counted(to, "replica")),
        std::cmp::Ordering::Equal => format!("{target} stays at {}", counted(to, "replica")),
    }
}

impl Story<'_> {
    fn metrics(&self) -> impl Iterator<Item = (&MetricSpec, &Series, Result<Reading, Failure>)> {
        let specs = self.controller.spec().metrics.iter().zip(&self.snapshot.series);
        specs.zip(self.sync.metrics).map(|((metric, series), reading)| (metric, series, *reading))
    }

    pub(super) fn summary(&self) -> String {
        let (spec, current) = (self.controller.spec(), self.scale.replicas);
        let movement = movement(&spec.target, current, self.sync.replicas);
        let readings = self.metrics().filter_map(|(metric, _, reading)| Some((metric, reading.ok()?)));
        let leader = readings.reduce(|best, other| if other.1.proposal > best.1.proposal { other } else { best });
        let (Some(proposal), Some((metric, reading))) = (self.sync.proposal, leader) else {
            return format!("{movement}: {}", self.stop());
        };
        let target = level(metric, reading.target, reading.target.amount());
        let why = match reading.decision {
            Decision::WithinTolerance if reading.cautious_ratio.is_none() && proposal == current => {
                ", which is within the tolerance".to_owned()
            }
            Decision::WithinTolerance | Decision::Reversed if proposal == current => {
                ", but pods that are unready or have no sample cancel that out".to_owned()
            }
            _ if proposal == current => format!(", which still rounds up to {proposal}"),
            _ if proposal == self.sync.replicas => String::new(),
            _ => format!(", which asks for {proposal}, but {}", self.limit().or(self.window()).unwrap_or_default()),
        };
        let later = format!(" If that lasts, it then goes to {}.", self.later);
        let later = if self.later == self.sync.replicas { "" } else { &later };
        let failed = listed(self.metrics().filter(|(.., reading)| reading.is_err()).map(|(metric, ..)| metric));
        let failed = match failed.as_str() {
            "" => failed,
            _ => format!(" With {failed} <unknown>, the HPA can still scale up, but not down."),
        };
        let reads = reads(metric, &reading);
        format!("{movement}: {metric} is at {reads} against a target of {target}{why}.{later}{failed}")
    }

    /// Why the metrics decided nothing.
    fn stop(&self) -> String {
        let failed = self
            .metrics()
            .find_map(|(metric, series, reading)| Some((metric, figures::failure(metric, series, reading.err()?))));
        match (self.sync.conditions.scaling_active, failed) {
            (Some(ScalingActive::ScalingDisabled), _) if self.controller.min_replicas() == 0 => {
                "an HPA leaves zero only if its ScaledToZero condition says that it went there itself.".to_owned()
            }
            (Some(ScalingActive::ScalingDisabled), _) => "an HPA does nothing while its target is at zero.".to_owned(),
            (Some(ScalingActive::InvalidSelector), _) => {
                "its selector is empty, so the HPA cannot find its pods.".to_owned()
            }
            (Some(ScalingActive::AmbiguousSelector), _) => {
                "another HPA selects the same pods, so both stop.".to_owned()
            }
            (_, Some((metric, why))) if self.sync.metrics.iter().any(Result::is_ok) => {
                format!("{metric} is <unknown>, and an HPA does not scale down while any metric fails. {why}")
            }
            (_, Some((metric, why))) => format!("{metric} is <unknown>. {why}"),
            _ if self.sync.replicas > self.scale.replicas => {
                "it is below minReplicas, so no metric is read.".to_owned()
            }
            _ => "it is above maxReplicas, so no metric is read.".to_owned(),
        }
    }

    /// What the stabilization window did, if anything.
    fn window(&self) -> Option<String> {
        let (proposal, held) =
            self.sync.proposal.zip(self.sync.stabilized).filter(|(proposal, held)| proposal != held)?;
        let (is_up, direction) = if proposal > held { (true, "up") } else { (false, "down") };
        Some(format!(
            "the scale-{direction} window holds it at {held} for up to {}",
            duration(self.controller.window(is_up))
        ))
    }

    /// What a bound or a policy did, if anything.
    fn limit(&self) -> Option<String> {
        let (replicas, behavior) = (self.sync.replicas, self.controller.spec().behavior.as_ref());
        let (direction, rules) = match self.sync.conditions.scaling_limited? {
            ScalingLimited::DesiredWithinRange => return None,
            ScalingLimited::TooManyReplicas => return Some(format!("maxReplicas is {replicas}")),
            ScalingLimited::TooFewReplicas => return Some(format!("minReplicas is {replicas}")),
            ScalingLimited::ScaleUpLimit => ("scaleUp", behavior.map(|behavior| &behavior.scale_up)),
            ScalingLimited::ScaleDownLimit => ("scaleDown", behavior.map(|behavior| &behavior.scale_down)),
        };
        let Some(rules) = rules else {
            return Some("without behavior one sync can at most double the count, or reach 4".to_owned());
        };
        let Some((index, start)) = self.sync.rate?.policy else { return Some(format!("{direction} is Disabled")) };
        let policy = rules.policies.as_ref()?.get(index)?;
        let change = if policy.kind == "Pods" { counted(policy.value, "pod") } else { format!("{}%", policy.value) };
        Some(format!(
            "the {direction} policy of {change} in {} allows {replicas} from {start}",
            duration(policy.period.into())
        ))
    }

    pub(super) fn steps(&self) -> Vec<SyncStep> {
        let (spec, Scale { replicas, status_replicas, .. }) = (self.controller.spec(), self.scale);
        let existing = if status_replicas == replicas {
            String::new()
        } else {
            format!(", and its status counts {status_replicas}")
        };
        let bounds = format!("The range is {} to {}.", self.controller.min_replicas(), spec.max_replicas);
        let mut steps =
            vec![step("scale", format!("{} has {}{existing}. {bounds}", spec.target, counted(replicas, "replica")))];
        for (metric, series, reading) in self.metrics() {
            let detail = match reading {
                Ok(reading) => {
                    [measure(metric, series, &reading), set_aside(&reading), self.decide(metric, &reading)].concat()
                }
                Err(failure) => figures::failure(metric, series, failure),
            };
            steps.push(step(&metric.name, detail));
        }
        let Some(proposal) = self.sync.proposal else { return steps };
        if self.sync.metrics.len() > 1 {
            steps.push(step("proposal", format!("The largest wins: {proposal}.")));
        }
        let sentence = |clause: String| format!("{}.", crate::prose::capitalised(clause));
        steps.push(step("window", self.window().map_or("No stabilization window holds it back.".to_owned(), sentence)));
        let mut limits = self.limit().map_or("No bound or policy holds it back.".to_owned(), sentence);
        if spec.behavior.is_none() && self.sync.conditions.scaling_limited == Some(ScalingLimited::ScaleUpLimit) {
            limits += " An empty behavior is not the same: its defaults double the count or add 4, every 15s.";
        }
        steps.push(step("limits", limits));
        steps
    }

    fn decide(&self, metric: &MetricSpec, reading: &Reading) -> String {
        let (tolerances, proposal) = (self.controller.tolerances(), reading.proposal);
        let band = format!("the tolerance of {} to {}", decimal(1.0 - tolerances.down), decimal(1.0 + tolerances.up));
        let wanted = amount(metric, reading.target.amount());
        let is_per_pod_target = matches!(reading.target, Target::AverageValue(_)) && !metric.kind.is_per_pod();
        if self.scale.replicas == 0 || !reading.ratio.is_finite() {
            return format!(" With no pods, {} ÷ {wanted} rounds up to {proposal}.", amount(metric, reading.total));
        }
        let target = level(metric, reading.target, reading.target.amount());
        let mut text = format!(" Against {target} the ratio is {}", decimal(reading.ratio));
        if let Some(cautious) = reading.cautious_ratio.filter(|_| reading.ratio != 1.0) {
            let taken = match reading.target {
                _ if reading.ratio > 1.0 => "idle",
                Target::Utilization(..=100) => "using their whole request",
                _ => "at the target",
            };
            let which = if reading.ratio > 1.0 { "unready and unsampled" } else { "unsampled" };
            text += &format!(". With the {which} pods taken as {taken} it is {}", decimal(cautious));
        }
        let ratio = reading.cautious_ratio.unwrap_or(reading.ratio);
        let product = ratio * reading.multiplier as f64;
        // Float arithmetic can land a hair above a whole number, which then rounds up.
        let product = if decimal(product).contains('.') || product.fract() == 0.0 {
            decimal(product)
        } else {
            product.to_string()
        };
        text + &match reading.decision {
            Decision::WithinTolerance => format!(", within {band}, so it proposes {proposal}."),
            Decision::Reversed => format!(", which would move the count the other way, so it proposes {proposal}."),
            Decision::Scaled if is_per_pod_target => {
                format!(
                    ", outside {band}. {} ÷ {wanted}, rounded up, proposes {proposal}.",
                    amount(metric, reading.total)
                )
            }
            Decision::Scaled => {
                let (pods, replicas) = (counted(reading.multiplier, "pod"), self.scale.replicas);
                let which = match reading.cautious_ratio {
                    None if reading.multiplier != i64::from(replicas) => {
                        format!(" It multiplies the ready pods, and not the {}.", counted(replicas, "replica"))
                    }
                    _ => String::new(),
                };
                format!(", outside {band}. {} × {pods} = {product}, so it proposes {proposal}.{which}", decimal(ratio))
            }
        }
    }
}

fn measure(metric: &MetricSpec, series: &Series, reading: &Reading) -> String {
    let (total, reads, pods) = (amount(metric, reading.total), reads(metric, reading), reading.pods);
    let part = metric.container.as_ref().map(|name| format!("container {name} of ")).unwrap_or_default();
    match reading.target {
        Target::Utilization(_) if series.is_percent_only => {
            format!("Usage in {part}{} is {reads} of the request.", counted(pods.ready, "pod"))
        }
        Target::Utilization(_) => {
            let is_cut = reading.total.saturating_mul(100).checked_rem(reading.requests) != Some(0);
            let cut = if is_cut { ", without the fraction" } else { "" };
            format!(
                "Usage in {part}{} is {total} of {} requested: {reads}{cut}.",
                counted(pods.ready, "pod"),
                amount(metric, reading.requests)
            )
        }
        _ if metric.kind.is_per_pod() => {
            format!("The sum over {part}{} is {total}: {reads}.", counted(pods.ready + pods.gone, "pod"))
        }
        Target::AverageValue(_) if reading.multiplier > 0 => {
            format!("It is {total} over {}: {reads}.", counted(reading.multiplier, "pod"))
        }
        _ => format!("It is {total}."),
    }
}

fn set_aside(Reading { pods, .. }: &Reading) -> String {
    let groups =
        [(pods.unready, "unready"), (pods.missing, "without a sample"), (pods.ignored, "failed or terminating")];
    let groups =
        listed(groups.into_iter().filter(|(count, _)| *count > 0).map(|(count, state)| format!("{count} {state}")));
    if groups.is_empty() { groups } else { format!(" That leaves out {groups}.") }
}

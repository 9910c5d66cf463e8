//! Changes that may cure what a run shows.

mod patches;

use policy_api::{ObjectName, ProblemKind};
use serde_json::json;

use super::clock::span;
use super::horizontal::Horizontal;
use super::plan::Autoscalers;
use super::run::Run;
use super::watch::Track;
use super::words::quantity;
use crate::autoscale::hpa::Target;
use crate::autoscale::vpa::Resource;
use crate::model::UpdateMode;
use crate::prose::{counted, listed};

/// The Utilization target nearest to where the VPA steers.
const RESTING_TARGET: i64 = 80;

pub(crate) struct Proposal {
    pub(crate) title: String,
    pub(crate) object: ObjectName,
    pub(crate) patch: String,
    pub(crate) autoscalers: Autoscalers,
}

struct Proposer<'a> {
    run: &'a Run,
    proposals: Vec<Proposal>,
}

/// For a finished run of the manifests as given.
pub(crate) fn propose(run: &Run, problems: impl Iterator<Item = ProblemKind>) -> Vec<Proposal> {
    let mut proposer = Proposer { run, proposals: Vec::new() };
    for problem in problems {
        match problem {
            ProblemKind::Ratchet | ProblemKind::MaskedScaleOut => proposer.break_the_loop(),
            ProblemKind::Starvation => proposer.allow_eviction(),
            ProblemKind::OomKills => proposer.make_room_for_memory(),
            ProblemKind::PodsRefused | ProblemKind::PodsPending => {
                proposer.hold_the_request(Resource::BOTH.as_slice(), "maxAllowed")
            }
            ProblemKind::Flapping => proposer.widen_windows(),
            ProblemKind::Saturated => proposer.raise_max(),
            ProblemKind::HpaNeverMoves | ProblemKind::UnservedDemand => proposer.add_headroom(),
        };
    }
    proposer.proposals
}

impl<'a> Proposer<'a> {
    fn horizontal(&self) -> Option<&'a Horizontal> {
        self.run.horizontal.as_ref()
    }

    /// The first gauge with a Utilization target, of this resource if one is named.
    fn utilization(&self, resource: Option<Resource>) -> Option<(&'a Track, i64)> {
        let tracks = self.run.watch.tracks.iter().filter(|track| resource.is_none_or(|it| it == track.gauge.resource));
        tracks.filter(|track| track.first_request > 0.0).find_map(|track| match track.gauge.target {
            Target::Utilization(percent) => Some((track, percent)),
            _ => None,
        })
    }

    fn break_the_loop(&mut self) -> Option<()> {
        let drift = self.run.drift();
        let (track, percent) = self.utilization(drift.as_ref().map(|drift| drift.resource))?;
        let (resource, name) = (track.gauge.resource, track.gauge.resource.name());
        let value = quantity(resource, (track.first_request * percent as f64 / 100.0).ceil() as i64);
        let title = format!("Give the HPA an AverageValue target of {value} of {name}, which no request moves");
        self.retarget(title, track, "AverageValue", value.to_string().into());

        let other = Resource::BOTH[1 - resource as usize].name();
        self.edit_policies(format!("Let the VPA manage {other} only"), &|policy, _| {
            let controls_it = policy["controlledResources"].as_array().is_none_or(|it| it.contains(&other.into()));
            policy["controlledResources"] = if controls_it { json!([other]) } else { json!([]) };
        });
        self.hold_the_request(
            &[resource],
            if drift.is_some_and(|it| it.request_falls) { "minAllowed" } else { "maxAllowed" },
        );
        if percent != RESTING_TARGET {
            let title = format!("Move the HPA's {name} target to {RESTING_TARGET}%, near where the VPA steers");
            self.retarget(title, track, "Utilization", RESTING_TARGET.into());
        }
        Some(())
    }

    /// `bound` is `minAllowed` or `maxAllowed`.
    fn hold_the_request(&mut self, resources: &[Resource], bound: &str) -> Option<()> {
        let names = listed(resources.iter().map(|resource| resource.name()));
        self.edit_policies(
            format!("Set the VPA's {bound} for {names} to the request of the template"),
            &|policy, requests| {
                for (resource, amount) in requests.iter().filter(|(resource, _)| resources.contains(resource)) {
                    if !policy[bound].is_object() {
                        policy[bound] = json!({});
                    }
                    policy[bound][resource.name()] = resource.quantity(amount).to_string().into();
                }
            },
        )
    }

    fn allow_eviction(&mut self) -> Option<()> {
        let mode = UpdateMode::InPlaceOrRecreate.name();
        self.patch_vpa(
            format!("Use {mode}, which evicts a pod whose resize is stuck"),
            json!({"updatePolicy": {"updateMode": mode}}),
        )
    }

    fn make_room_for_memory(&mut self) -> Option<()> {
        self.edit_policies("Let the VPA raise limits with requests".to_owned(), &|policy, _| {
            if policy["controlledValues"] == "RequestsOnly" {
                policy["controlledValues"] = "RequestsAndLimits".into();
            }
        });
        self.hold_the_request(&[Resource::Memory], "minAllowed");
        let load = &self.run.plan.load;
        (load.memory_per_cpu > 0.0 || load.memory.is_some()).then(|| self.add_headroom())?
    }

    fn widen_windows(&mut self) -> Option<()> {
        let controller = &self.horizontal()?.controller;
        let down = [300, 900, 1800, 3600].into_iter().filter(|seconds| *seconds > controller.window(false)).take(3);
        let up = [180].into_iter().filter(|seconds| *seconds > controller.window(true));
        for (key, way, seconds) in down.map(|it| ("scaleDown", "down", it)).chain(up.map(|it| ("scaleUp", "up", it))) {
            let title = format!("Wait {} before scaling {way}", span(seconds));
            let behavior = json!({"behavior": {key: {"stabilizationWindowSeconds": seconds}}});
            self.patch_scaler(
                title,
                behavior.clone(),
                json!({"advanced": {"horizontalPodAutoscalerConfig": behavior}}),
            );
        }
        Some(())
    }

    fn raise_max(&mut self) -> Option<()> {
        let max = self.horizontal()?.max_replicas();
        let wanted = self.run.watch.most_wanted.min(max.saturating_mul(4));
        for raised in
            [wanted.min(max.saturating_mul(2)), wanted].into_iter().filter(|it| self.run.plan.is_within_limit(*it))
        {
            let title = format!("Allow {raised} replicas");
            self.patch_scaler(title, json!({"maxReplicas": raised}), json!({"maxReplicaCount": raised}));
        }
        Some(())
    }

    fn add_headroom(&mut self) -> Option<()> {
        let watch = &self.run.watch;
        if watch.blind.length.max(watch.held_back.length) > self.run.plan.duration / 2 {
            return None;
        }
        if let Some((track, percent)) = self.utilization(Some(Resource::Cpu)) {
            let lower = (percent.min(100) * 3 / 20 * 5).max(5);
            self.retarget(format!("Lower the HPA's cpu target to {lower}%"), track, "Utilization", lower.into());
        }
        let (min, max) = (self.horizontal()?.min_replicas(), self.horizontal()?.max_replicas());
        let floor = ((min + watch.extremes[1].max(min) + 1) / 2).max(min + 1);
        let title = format!("Keep at least {}", counted(floor, "replica"));
        (floor <= max)
            .then(|| self.patch_scaler(title, json!({"minReplicas": floor}), json!({"minReplicaCount": floor})))?
    }
}

//! KEDA's half of a ScaledObject's sync: one poll, and the values that it then serves the HPA.

use policy_api::SyncStep;

use super::figures::{amount, duration};
use super::snapshot::Snapshot;
use super::story::{movement, step};
use crate::autoscale::keda::{Activity, Keda};
use crate::prose::counted;

pub(super) struct Polled {
    pub(super) replicas: i32,
    pub(super) steps: Vec<SyncStep>,
    /// The whole answer, where the HPA has no say.
    pub(super) summary: Option<String>,
    /// What to add to the HPA's answer.
    pub(super) remark: Option<String>,
}

/// Leaves in `snapshot` what the HPA is served.
pub(super) fn poll(keda: &mut Keda, now: i64, current: i32, snapshot: &mut Snapshot) -> Polled {
    let poll = keda.poll(now, current, |index| snapshot.series[index].value);
    let mut steps = Vec::new();
    for (index, series) in snapshot.series.iter_mut().enumerate() {
        if keda.is_paused() || keda.scalers()[index].metric.kind.is_resource() {
            continue;
        }
        let value = keda.value(index, now, series.value);
        series.value = keda.serve(index, now, series.value, current, snapshot.ready_pods.unwrap_or(0)).ok();
        let scaler = &keda.scalers()[index];
        let threshold = amount(&scaler.metric, scaler.activation);
        let detail = match (
            value.map(|value| (amount(&scaler.metric, value), scaler.is_active_at(value))),
            keda.fallback(index, current),
        ) {
            (Some((value, true)), _) if scaler.is_cron() => {
                format!("The time is inside its interval, so it is active and reports {value}.")
            }
            (Some(_), _) if scaler.is_cron() => "It is not active at this time, and reports 0.".to_owned(),
            (Some((value, true)), _) => {
                format!("{value} is above the activation threshold of {threshold}, so it is active.")
            }
            (Some((value, false)), _) => {
                format!("{value} is not above the activation threshold of {threshold}, so it is not active.")
            }
            (None, Some((replicas, 0))) => {
                format!("It fails, and the fallback serves a value that asks for {replicas}.")
            }
            (None, Some((replicas, left))) => {
                format!("It fails. After {} the fallback asks for {replicas}.", counted(left, "more failure"))
            }
            (None, None) => "It fails, and there is no fallback.".to_owned(),
        };
        steps.push(step(&scaler.metric.name, detail));
    }

    let why = match poll.activity {
        Activity::Paused => "an annotation pauses the ScaledObject, and KEDA deletes its HPA.".to_owned(),
        Activity::Activated => "a trigger is active, so KEDA wakes it. The HPA takes over at its next sync.".to_owned(),
        Activity::Active => "it is active, so KEDA leaves the count to the HPA.".to_owned(),
        Activity::Failing => "a trigger fails and none is active, so KEDA does not move it.".to_owned(),
        Activity::CoolingDown { until } => {
            format!("no trigger is active, and KEDA's cooldown ends in {}.", duration(until - now))
        }
        Activity::Deactivated => {
            "no trigger is active and the cooldown is over, so KEDA skips the HPA's windows.".to_owned()
        }
        Activity::Blocked => {
            "paused-scale-in or paused-scale-out stops KEDA from moving it to or from zero.".to_owned()
        }
        Activity::RaisedToMin => "it is below minReplicaCount, so KEDA raises it.".to_owned(),
        Activity::Inactive => "no trigger is active.".to_owned(),
    };
    let sentence = crate::prose::capitalised(&why);
    steps.push(step("KEDA", &sentence));
    let is_decided = keda.decides(current, poll.replicas);
    Polled {
        replicas: poll.replicas,
        steps,
        summary: is_decided.then(|| format!("{}: {why}", movement(&keda.hpa().target, current, poll.replicas))),
        remark: matches!(poll.activity, Activity::CoolingDown { .. }).then_some(sentence),
    }
}

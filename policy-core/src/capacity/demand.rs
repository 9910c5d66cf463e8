//! How many pods each workload wants a node for, as written or in a what-if.

use policy_api::{Target, Unanswerable, WhatIf};
use rustc_hash::FxHashMap;

use super::kin::KinId;
use super::{Route, World};
use crate::admission::quota::Bill;
use crate::admission::{Applied, Refusal, Step};
use crate::autoscale::keda;
use crate::limits;
use crate::model::{Kind, Row};

/// The replica counts of the workloads that the input's nodes are for.
#[derive(Clone)]
pub(crate) struct Demand {
    pub(crate) counts: Vec<(KinId, u32)>,
}

pub(crate) struct Ask {
    pub(crate) kin: KinId,
    pub(crate) replicas: u32,
    pub(crate) admitted: u32,
    /// Those of them that are already on a node.
    pub(crate) running: u32,
    pub(crate) refusal: Option<Refusal>,
}

impl Demand {
    pub(crate) fn new(world: &World, applied: &Applied, what_if: &WhatIf) -> Result<Self, Unanswerable> {
        let cluster = &applied.cluster;
        let is_asked =
            |id: &KinId| world.kins[*id].route != Route::Elsewhere && cluster.reports_on(&cluster.rows[*id].namespace);
        let count = |id: KinId| {
            let most = most_replicas(&cluster.rows[id], applied).filter(|_| what_if.at_max_replicas);
            (id, most.unwrap_or_else(|| scaled_replicas(id, applied)))
        };
        let mut demand = Self { counts: (0..world.kins.len()).filter(is_asked).map(count).collect() };
        for other in &what_if.replicas {
            let place = demand.find(applied, &other.target)?;
            demand.counts[place].1 = other.replicas;
        }
        Ok(demand)
    }

    /// The place in `counts` of the one workload that is meant.
    pub(crate) fn find(&self, applied: &Applied, target: &Target) -> Result<usize, Unanswerable> {
        let rows = &applied.cluster.rows;
        let scalable: Vec<_> =
            (0..self.counts.len()).filter(|place| rows[self.counts[*place].0].head().kind != Kind::Pod).collect();
        let refusal = |message: String| {
            let heads = scalable.iter().map(|place| rows[self.counts[*place].0].head());
            Unanswerable::new(message)
                .with_choices(heads.map(|it| format!("{}/{}", it.kind.name().to_lowercase(), it.meta.name)))
        };
        if *target == Target::default() {
            return match (&scalable[..], &self.counts[..]) {
                ([only], _) => Ok(*only),
                (_, [_]) => Ok(0),
                (_, []) => Err(refusal("no workload of the input selects a class, or can run on its nodes".to_owned())),
                _ => Err(refusal("name the workload whose replicas are to change".to_owned())),
            };
        }
        let row = crate::resize::target::find(applied, target)?.row;
        let place = self.counts.iter().position(|(kin, _)| std::ptr::eq(&rows[*kin], row));
        place.ok_or_else(|| refusal(format!("{} asks for no node of the input's", row.head())))
    }

    /// Pods beyond those of the manifests go through the ResourceQuotas too.
    pub(crate) fn asks(&self, applied: &Applied) -> Result<Vec<Ask>, Unanswerable> {
        let (cluster, mut ledgers) = (&applied.cluster, FxHashMap::default());
        let total: u64 = self.counts.iter().map(|(_, replicas)| u64::from(*replicas)).sum();
        if total > limits::PLACED_PODS.into() {
            let limit = limits::PLACED_PODS;
            return Err(Unanswerable::new(format!("{total} pods ask for a node, and podfit places at most {limit}")));
        }
        let asks = self.counts.iter().map(|&(kin, replicas)| {
            let (row, fate) = (&cluster.rows[kin], &applied.fates[kin]);
            let (mut admitted, mut refusal) = (fate.admitted.min(replicas), fate.refusal.clone());
            if let Some(pod) = &fate.pod
                && admitted < replicas
                && refusal.as_ref().is_none_or(|refusal| refusal.step == Step::Quota)
            {
                let ledger = ledgers
                    .entry(&row.namespace)
                    .or_insert_with(|| applied.ledger(&row.namespace).cloned().unwrap_or_default());
                let (more, later) = ledger.admit(&Bill::new(pod, cluster.release), replicas - admitted);
                (admitted, refusal) = (admitted + more, later);
            }
            // With no Node in the input, the run starts from an empty cluster.
            let bound = row.stored_pods().iter().filter(|it| it.pod.spec.node_name.is_some() && !it.pod.is_finished());
            let running = if cluster.nodes.is_empty() { 0 } else { admitted.min(bound.count() as u32) };
            Ask { kin, replicas, admitted, running, refusal: refusal.filter(|_| admitted < replicas) }
        });
        Ok(asks.collect())
    }
}

/// Its count, once its HPA or KEDA has brought that into its range. An HPA leaves a count of zero alone.
pub(crate) fn scaled_replicas(kin: KinId, applied: &Applied) -> u32 {
    let (row, replicas) = (&applied.cluster.rows[kin], applied.fates[kin].replicas);
    // KEDA stores at most one for a target.
    let scaled = applied.cluster.scaled_objects_of(row).iter().find(|it| keda::refusals(it, applied).is_empty());
    if let Some(held) = scaled.and_then(keda::paused_replicas).and_then(|held| u32::try_from(held).ok()) {
        return held;
    }
    let of_hpas = applied.cluster.hpas_of(row).iter().filter_map(|hpa| hpa.spec.min_replicas).filter(|_| replicas > 0);
    let of_keda = scaled.and_then(|scaled| keda::minimum(scaled, replicas));
    let least = of_hpas.chain(of_keda).filter_map(|least| u32::try_from(least).ok());
    let raised = least.fold(replicas, u32::max);
    raised.min(most_replicas(row, applied).filter(|most| *most > 0).unwrap_or(u32::MAX))
}

/// The maximum of its HPA or ScaledObject.
pub(crate) fn most_replicas(row: &Row, applied: &Applied) -> Option<u32> {
    let cluster = &applied.cluster;
    let of_hpas = cluster.hpas_of(row).iter().map(|hpa| hpa.spec.max_replicas);
    let of_keda = cluster.scaled_objects_of(row).iter().map(|scaled| scaled.max_replicas());
    of_hpas.chain(of_keda).max()?.try_into().ok()
}

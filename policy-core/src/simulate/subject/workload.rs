//! The workload of a subject, as a run needs it.

use std::rc::Rc;

use policy_api::{ObjectName, Options, Unanswerable};

use super::Subject;
use crate::admission::quota::Ledger;
use crate::admission::{Applied, Step};
use crate::autoscale::hpa;
use crate::limits;
use crate::model::{self, Assumptions, Cluster, Kind, Name, Object, Pdb, Pod, PodSpec};
use crate::prose::listed;
use crate::simulate::sizes;

pub(in crate::simulate) struct Workload {
    /// Its place among the cluster's.
    pub(in crate::simulate) row: usize,
    pub(in crate::simulate) namespace: Name,
    pub(in crate::simulate) name: Name,
    /// As its autoscalers name it.
    pub(in crate::simulate) kind: Name,
    pub(in crate::simulate) template: Pod,
    /// The template after admission.
    pub(in crate::simulate) admitted: Rc<PodSpec>,
    /// What a resize takes its node from: a pod of the input, or else the template.
    pub(in crate::simulate) source: Object<model::Workload>,
    /// Absent where the manifest leaves the count to an autoscaler.
    pub(in crate::simulate) replicas: Option<i32>,
    pub(in crate::simulate) pdbs: Vec<Object<Pdb>>,
    /// With none of its own pods charged.
    pub(in crate::simulate) quotas: Ledger,
}

impl Workload {
    pub(in crate::simulate) fn object_name(&self) -> ObjectName {
        ObjectName { kind: self.kind.to_string(), namespace: self.namespace.to_string(), name: self.name.to_string() }
    }
}

impl Subject {
    /// Its workload, and the input with a stand-in for that if need be.
    pub(in crate::simulate) fn workload(
        &self,
        applied: Rc<Applied>,
        options: &Options,
        assumptions: &mut Assumptions,
    ) -> Result<(Rc<Applied>, Workload), Unanswerable> {
        self.require_scalable(&applied.cluster)?;
        let (applied, index) = match self.row {
            Some(index) => (applied, index),
            None => self.stand_in(&applied.cluster, options, assumptions)?,
        };
        let (row, fate) = (&applied.cluster.rows[index], &applied.fates[index]);
        let head = row.head();
        let (template, admitted) = row.template.as_ref().zip(fate.pod.as_ref()).ok_or_else(|| {
            Unanswerable::new(format!("the size of {head} cannot be known from the input; `podfit check` says why"))
        })?;
        if let Some(refusal) = fate.refusal.as_ref().filter(|it| it.step <= Step::Template) {
            return Err(Unanswerable::new(format!("the API server refuses {head}: {}", listed(refusal.messages()))));
        }
        if !(1..=limits::SIMULATED_CONTAINERS).contains(&sizes::running(&admitted.spec).count()) {
            let most = limits::SIMULATED_CONTAINERS;
            return Err(Unanswerable::new(format!(
                "a simulated pod runs 1 to {most} containers, and that of {head} does not"
            )));
        }
        applied.assumptions_of(row).into_list().into_iter().for_each(|assumption| assumptions.add(assumption));
        if !matches!(head.kind, Kind::Deployment | Kind::ReplicaSet | Kind::ReplicationController) {
            assumptions.add(format!("{head} makes and deletes its pods as a ReplicaSet does."));
        }
        let bound = row.stored_pods().iter().find(|it| it.pod.spec.node_name.is_some() && !it.pod.is_finished());
        let is_left =
            self.row.is_none() || (row.workload.omits_replicas && head.kind.is_scalable() && row.existing == 0);
        let workload = Workload {
            row: index,
            namespace: row.namespace.clone(),
            name: row.workload.name().clone(),
            kind: if self.kind.is_empty() { head.kind.name().into() } else { self.kind.clone() },
            template: Pod { status: None, ..template.pod.clone() },
            admitted: Rc::clone(&admitted.spec),
            source: bound.unwrap_or(template).clone(),
            replicas: (!is_left).then(|| fate.replicas.try_into().unwrap_or(i32::MAX)),
            pdbs: applied.cluster.pdbs_of(row),
            quotas: applied.ledger_without(row),
        };
        Ok((applied, workload))
    }

    /// An autoscaler that cannot read its target's scale does nothing, which no stand-in may hide.
    fn require_scalable(&self, cluster: &Cluster) -> Result<(), Unanswerable> {
        let of_keda = self.scaled_object.as_ref().map(|scaled| &scaled.target);
        let Some(target) = of_keda.or(self.hpas.first().map(|hpa| &hpa.spec.target)) else { return Ok(()) };
        // The server's refusal says more.
        let is_refused = of_keda.is_none() && !hpa::refusals(&self.hpas[0], cluster.release).is_empty();
        match hpa::why_no_scale(target).filter(|_| !is_refused) {
            Some(why) => Err(Unanswerable::new(format!("nothing can change the replicas of {target}. {why}"))),
            None => Ok(()),
        }
    }
}

//! What the input states of the kubelets, for the rules about the resource managers.

use std::collections::BTreeMap;

use policy_api::Severity;

use super::Findings;
use super::draft::Draft;
use crate::admission::Applied;
use crate::kubelet::managers::{Claims, Policies};
use crate::manifest::Place;
use crate::model::{Cluster, Head, KubeletConfig, Machine, Object, PodSpec};

/// A workload whose pods have `spec.resources`, and get past the API server.
pub(super) struct Budgeted<'a> {
    pub(super) head: &'a Head,
    pub(super) spec: &'a PodSpec,
    pub(super) place: Place,
    /// Each kind of kubelet that they may meet, with a node that has it.
    pub(super) kubelets: &'a [(Policies, String)],
}

pub(super) fn each_budgeted(applied: &Applied, mut visit: impl FnMut(Budgeted<'_>)) {
    let mut known = BTreeMap::new();
    for (row, fate) in applied.rows().filter(|(row, fate)| !row.is_overridden && fate.refusal.is_none()) {
        let Some((template, pod)) = row.template.as_ref().zip(fate.pod.as_ref()) else { continue };
        let spec = &*pod.spec;
        if spec.pod_level().is_none() {
            continue;
        }
        let steering = (&spec.node_name, spec.node_selector.iter().collect::<Vec<_>>());
        let kubelets = known.entry(steering).or_insert_with(|| {
            let mut kinds = Vec::<(Policies, String)>::new();
            for machine in applied.cluster.candidates(spec) {
                let policies = Policies::stated(&machine);
                kinds.extend(kinds.iter().all(|(seen, _)| *seen != policies).then(|| (policies, machine.describe())));
            }
            kinds
        });
        let place = template.head.field(template.head.kind.template_path("spec.resources"));
        visit(Budgeted { head: row.head(), spec, place, kubelets });
    }
}

impl<'a> Budgeted<'a> {
    /// The first node where `trouble` finds something. A Linux pod is taken to stay off Windows.
    pub(super) fn find<T>(&self, trouble: impl Fn(Claims<'a>) -> Option<T>) -> Option<(T, Site<'a>)> {
        let linux = self.kubelets.iter().filter(|(policies, _)| !policies.is_windows);
        let claims = linux.map(|(policies, node)| (Claims::new(self.spec, *policies), node));
        let is_certain = claims.clone().all(|(claims, _)| trouble(claims).is_some());
        claims.into_iter().find_map(|(claims, node)| Some((trouble(claims)?, Site { claims, node, is_certain })))
    }
}

pub(super) struct Site<'a> {
    pub(super) claims: Claims<'a>,
    node: &'a str,
    /// It happens on every node that the pod may go to.
    is_certain: bool,
}

impl Site<'_> {
    /// What happens on only some nodes names one of them, and is at most a warning.
    pub(super) fn report<'f>(&self, findings: &'f mut Findings<'_>, place: Place, message: String) -> &'f mut Draft {
        if self.is_certain {
            findings.add(place, message)
        } else {
            findings.add(place, format!("{message}, on {}", self.node)).severity(Severity::Warning)
        }
    }
}

/// Each configuration that is in force, with the nodes that have it.
pub(super) fn configured(cluster: &Cluster) -> Vec<(&Object<KubeletConfig>, Vec<Machine<'_>>)> {
    let mut all = Vec::<(&Object<KubeletConfig>, Vec<_>)>::new();
    if cluster.kubelet.is_none() && cluster.scenario.nodes.is_empty() {
        return all;
    }
    for machine in cluster.machines() {
        let Some(config) = machine.kubelet else { continue };
        match all.iter_mut().find(|(seen, _)| std::ptr::eq(*seen, config)) {
            Some((_, machines)) => machines.push(machine),
            None => all.push((config, vec![machine])),
        }
    }
    all
}

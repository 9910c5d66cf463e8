//! Which workload is simulated, with its autoscalers; or a stand-in for one that is not in the input.

use std::rc::Rc;

use policy_api::{ObjectName, Options, Target, Unanswerable};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use crate::admission::Applied;
use crate::admission::quota::Ledger;
use crate::autoscale::vpa::{Amounts, Resource};
use crate::limits;
use crate::model::{
    self, Assumptions, Cluster, Head, Hpa, Kind, Loader, Name, Object, Pdb, Pod, PodSpec, ResourceList, Row,
    ScaledObject, Vpa,
};
use crate::prose::{clipped, listed};

pub(super) struct Workload {
    /// Its place among the cluster's.
    pub(super) row: usize,
    pub(super) namespace: Name,
    pub(super) name: Name,
    /// As its autoscalers name it.
    pub(super) kind: Name,
    pub(super) template: Pod,
    /// The template after admission.
    pub(super) admitted: Rc<PodSpec>,
    /// What a resize takes its node from: a pod of the input, or else the template.
    pub(super) source: Object<model::Workload>,
    /// Absent where the manifest leaves the count to an autoscaler.
    pub(super) replicas: Option<i32>,
    pub(super) pdbs: Vec<Object<Pdb>>,
    /// With none of its own pods charged.
    pub(super) quotas: Ledger,
}

/// A workload and what targets it.
#[derive(Clone, Default)]
pub(super) struct Subject {
    namespace: Name,
    kind: Name,
    name: Name,
    row: Option<usize>,
    pub(super) hpas: Vec<Object<Hpa>>,
    pub(super) scaled_object: Option<Object<ScaledObject>>,
    pub(super) vpa: Option<Object<Vpa>>,
}

/// `500m of cpu and 1Gi of memory`.
pub(super) fn amounts_in_words(amounts: Amounts) -> String {
    let words = listed(
        amounts.iter().map(|(resource, amount)| format!("{} of {}", quantity(resource, amount), resource.name())),
    );
    if words.is_empty() { "nothing".to_owned() } else { words }
}

pub(super) fn in_words(list: &ResourceList) -> String {
    amounts_in_words(Amounts::of(list))
}

pub(super) fn quantity(resource: Resource, amount: i64) -> model::Quantity {
    resource.quantity(amount).readable(resource.name())
}

fn subjects(cluster: &Cluster) -> Vec<Subject> {
    let of_row = |(index, row): (usize, &Row)| Subject {
        namespace: row.namespace.clone(),
        kind: row.head().kind.name().into(),
        name: row.workload.name().clone(),
        row: Some(index),
        hpas: cluster.hpas_of(row).to_vec(),
        scaled_object: cluster.scaled_objects_of(row).first().cloned(),
        vpa: cluster.vpa_of(row).cloned(),
    };
    let rows = || cluster.rows.iter().enumerate().filter(|(_, row)| !row.is_overridden);
    let mut all: Vec<_> = rows().map(of_row).collect();

    let mut absent = FxHashMap::default();
    let mut enter = |head: &Head, kind: &Name, name: &Name, add: &dyn Fn(&mut Subject)| {
        let (namespace, kind, name) = (Name::new(cluster.namespace_of(head)), kind.clone(), name.clone());
        let place = *absent.entry((namespace.clone(), name.clone())).or_insert_with(|| {
            all.push(Subject { namespace, kind, name, ..Subject::default() });
            all.len() - 1
        });
        add(&mut all[place]);
    };
    for hpa in cluster.scalers.hpas.iter().filter(|hpa| cluster.target_row(&hpa.head, &hpa.spec.target).is_none()) {
        enter(&hpa.head, &hpa.spec.target.kind, &hpa.spec.target.name, &|subject| subject.hpas.push(hpa.clone()));
    }
    for it in cluster.scalers.scaled_objects.iter().filter(|it| cluster.target_row(&it.head, &it.target).is_none()) {
        enter(&it.head, &it.target.kind, &it.target.name, &|subject| subject.scaled_object = Some(it.clone()));
    }
    let placed: FxHashSet<_> =
        rows().flat_map(|(_, row)| cluster.vpas_of(row)).map(|vpa| Rc::as_ptr(&vpa.head)).collect();
    for vpa in cluster.vertical.vpas.iter().filter(|vpa| !placed.contains(&Rc::as_ptr(&vpa.head))) {
        let (kind, name) = vpa.target.clone().unwrap_or_default();
        enter(&vpa.head, &kind, &name, &|subject| subject.vpa = Some(vpa.clone()));
    }
    all.retain(|subject| cluster.reports_on(&subject.namespace));
    all
}

/// What [`Subject::find`] could be asked for. A workload that is not in the input goes by its autoscaler.
pub(crate) fn autoscaled(cluster: &Cluster) -> Vec<ObjectName> {
    let named = |subject: &Subject| {
        let head = subject.autoscalers().next()?;
        let (kind, name) =
            if subject.is_absent() { (head.kind.name(), &head.meta.name) } else { (&*subject.kind, &subject.name) };
        Some(ObjectName { kind: kind.to_owned(), namespace: subject.namespace.to_string(), name: name.to_string() })
    };
    subjects(cluster).iter().filter_map(named).collect()
}

impl Subject {
    pub(super) fn find(cluster: &Cluster, target: &Target) -> Result<Self, Unanswerable> {
        let kind = target.kind.as_deref().map(|name| {
            Kind::from_kubectl_name(name).ok_or_else(|| {
                Unanswerable::new(format!("{:?} is not a kind of workload or autoscaler", clipped(name)))
            })
        });
        let (kind, all) = (kind.transpose()?, subjects(cluster));
        let is_asked = |own_kind: &str, own_name: &Name| {
            kind.is_none_or(|kind| kind.name() == own_kind) && target.name.as_ref().is_none_or(|name| own_name == name)
        };
        let mut fitting: Vec<_> = (all.iter())
            .filter(|it| target.namespace.as_ref().is_none_or(|namespace| it.namespace == namespace))
            .filter(|it| {
                is_asked(&it.kind, &it.name) || it.autoscalers().any(|head| is_asked(head.kind.name(), &head.meta.name))
            })
            .collect();
        if fitting.iter().any(|it| it.is_autoscaled()) {
            fitting.retain(|it| it.is_autoscaled());
        }
        let asked =
            [target.kind.as_deref(), target.name.as_deref()].into_iter().flatten().collect::<Vec<_>>().join("/");
        let broken = cluster.sources.iter().find(|source| source.unreadable > 0);
        let hint =
            broken.map(|it| format!("; {} has a document that cannot be read, and `podfit check` says where", it.name));
        let hint = hint.unwrap_or_default();
        match fitting.as_slice() {
            [only] => Ok((*only).clone()),
            [] if all.is_empty() || asked.is_empty() => {
                Err(Unanswerable::new(format!("the input has no workload or autoscaler{hint}")))
            }
            [] => Err(Unanswerable::new(format!("there is no {} in the input{hint}", clipped(&asked)))
                .with_choices(all.iter().map(Self::choice))),
            several => {
                Err(Unanswerable::new("name the workload to simulate")
                    .with_choices(several.iter().map(|it| it.choice())))
            }
        }
    }

    fn autoscalers(&self) -> impl Iterator<Item = &Rc<Head>> {
        let others = self.scaled_object.iter().map(|it| &it.head).chain(self.vpa.iter().map(|vpa| &vpa.head));
        self.hpas.iter().map(|hpa| &hpa.head).chain(others)
    }

    pub(super) fn is_absent(&self) -> bool {
        self.row.is_none()
    }

    fn is_autoscaled(&self) -> bool {
        self.autoscalers().next().is_some()
    }

    fn choice(&self) -> String {
        let name = match self.autoscalers().next().filter(|_| self.row.is_none()) {
            Some(head) => format!("{}/{}", head.kind.name().to_lowercase(), head.meta.name),
            None => format!("{}/{}", self.kind.to_lowercase(), self.name),
        };
        if self.namespace == "default" { name } else { format!("{name} -n {}", self.namespace) }
    }

    /// Its workload, and the input with a stand-in for that if need be.
    pub(super) fn workload(
        &self,
        applied: Rc<Applied>,
        options: &Options,
        assumptions: &mut Assumptions,
    ) -> Result<(Rc<Applied>, Workload), Unanswerable> {
        let (applied, index) = match self.row {
            Some(index) => (applied, index),
            None => match self.near_miss(&applied.cluster) {
                Some(meant) => {
                    let message = format!(
                        "the autoscaler's target, {}, is not in the input, so nothing scales; did you mean {meant}?",
                        self.name
                    );
                    return Err(Unanswerable::new(message));
                }
                None => self.stand_in(&applied.cluster, options, assumptions)?,
            },
        };
        let (row, fate) = (&applied.cluster.rows[index], &applied.fates[index]);
        let head = row.head();
        let (template, admitted) = row.template.as_ref().zip(fate.pod.as_ref()).ok_or_else(|| {
            Unanswerable::new(format!("the size of {head} cannot be known from the input; `podfit check` says why"))
        })?;
        if let Some(refusal) = fate.refusal.as_ref().filter(|it| it.step <= crate::admission::Step::Template) {
            return Err(Unanswerable::new(format!("the API server refuses {head}: {}", listed(refusal.messages()))));
        }
        if !(1..=limits::SIMULATED_CONTAINERS).contains(&super::sizes::running(&admitted.spec).count()) {
            let most = limits::SIMULATED_CONTAINERS;
            return Err(Unanswerable::new(format!(
                "a simulated pod runs 1 to {most} containers, and that of {head} does not"
            )));
        }
        if !head.kind.is_scalable() && (self.scaled_object.is_some() || !self.hpas.is_empty()) {
            return Err(Unanswerable::new(format!(
                "{head} has no scale subresource, so nothing can change its replicas"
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

    /// A workload with no autoscaler whose name is nearly that of the absent target.
    fn near_miss<'a>(&self, cluster: &'a Cluster) -> Option<&'a str> {
        let is_free = |row: &&Row| {
            row.namespace == self.namespace
                && cluster.hpas_of(row).is_empty()
                && cluster.scaled_objects_of(row).is_empty()
        };
        let names = cluster
            .rows
            .iter()
            .filter(|row| row.head().kind.is_scalable())
            .filter(is_free)
            .map(|row| row.workload.name().as_str());
        crate::prose::closest(&self.name, names).filter(|meant| strsim::osa_distance(meant, &self.name) == 1)
    }

    /// A Deployment with every container that the autoscalers name.
    fn stand_in(
        &self,
        cluster: &Cluster,
        options: &Options,
        assumptions: &mut Assumptions,
    ) -> Result<(Rc<Applied>, usize), Unanswerable> {
        let metrics =
            self.hpas.iter().flat_map(|hpa| &hpa.spec.metrics).filter_map(|metric| metric.container.as_deref());
        let triggers =
            self.scaled_object.iter().flat_map(|it| &it.triggers).filter_map(|it| it.setting("containerName"));
        let policies = self.vpa.iter().flat_map(|vpa| &vpa.container_policies).map(|it| it.container_name.as_str());
        let mut names: Vec<_> =
            metrics.chain(triggers).chain(policies).filter(|name| !matches!(*name, "*" | "")).collect();
        names.sort_unstable();
        names.dedup();
        names.extend(names.is_empty().then_some("app"));

        let container = |name: &&str| json!({"name": name, "image": "app", "resources": {"requests": {"cpu": "500m", "memory": "512Mi"}}});
        let name = if self.name.is_empty() { "stand-in" } else { self.name.as_str() };
        let deployment = json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": name, "namespace": self.namespace.as_str()},
            "spec": {
                "selector": {"matchLabels": {"podfit": "stand-in"}},
                "template": {
                    "metadata": {"labels": {"podfit": "stand-in"}},
                    "spec": {"containers": names.iter().map(container).collect::<Vec<_>>()},
                },
            },
        });
        let mut loader = Loader::new("the stand-in workload", false, limits::KEPT_TEXT_BYTES);
        loader.push(deployment.to_string().as_bytes());
        let sources: Vec<_> = cluster.sources.iter().cloned().chain([Rc::new(loader.finish())]).collect();
        let applied = Applied::new(Cluster::new(&sources, options)?);
        let is_stand_in = |row: &Row| row.workload.name() == name && row.namespace == self.namespace;
        let index = applied.cluster.rows.iter().rposition(is_stand_in);

        let subject = if self.name.is_empty() { "The workload".to_owned() } else { format!("{} {name}", self.kind) };
        let containers = if names.len() == 1 { "one container that requests" } else { "containers that each request" };
        assumptions.add(format!(
            "{subject} is not in the input, so its pods are taken to have {containers} 500m of cpu and 512Mi of memory."
        ));
        Ok((Rc::new(applied), index.ok_or_else(|| Unanswerable::new(format!("{subject} is not in the input")))?))
    }
}

impl Workload {
    pub(super) fn object_name(&self) -> ObjectName {
        ObjectName { kind: self.kind.to_string(), namespace: self.namespace.to_string(), name: self.name.to_string() }
    }
}

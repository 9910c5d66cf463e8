//! Which workload is simulated, with its autoscalers.

mod stand_in;
mod workload;

use std::rc::Rc;

use policy_api::{ObjectName, Target, Unanswerable};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::admission::Applied;
use crate::autoscale::{hpa, keda};
use crate::model::{Cluster, Head, Hpa, Kind, Name, Object, Row, ScaledObject, Vpa};
use crate::prose::clipped;
pub(super) use workload::Workload;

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
    if cluster.scalers.hpas.is_empty() && cluster.scalers.scaled_objects.is_empty() && cluster.vertical.vpas.is_empty()
    {
        return Vec::new();
    }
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

    /// Whether another workload has an HPA, and the selector of either catches the pods of the other.
    pub(super) fn has_rival(&self, applied: &Applied) -> bool {
        let Some(index) = self.row else { return false };
        let (cluster, own) = (&applied.cluster, &applied.cluster.rows[index]);
        let finds = |target| hpa::why_no_scale(target).is_none();
        let is_at_work = |it: &Object<Hpa>| hpa::refusals(it, cluster.release).is_empty();
        let makes_hpa = |it: &Object<ScaledObject>| keda::refusals(it, applied).is_empty() && !keda::is_paused(it);
        cluster.rows.iter().zip(&applied.fates).any(|(row, fate)| {
            (row.namespace == own.namespace && !row.is_overridden && !row.workload.is(&own.workload))
                && hpa::share_pods(own, row, fate)
                && (cluster.hpas_of(row).iter().any(|it| finds(&it.spec.target) && is_at_work(it))
                    || cluster.scaled_objects_of(row).iter().any(|it| finds(&it.target) && makes_hpa(it)))
        })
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
}

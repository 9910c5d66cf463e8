//! From `kind/name` to the pods that it stands for.

use std::rc::Rc;

use policy_api::{Target, Unanswerable};

use crate::admission::{Applied, Fate, Refusal};
use crate::model::{Head, Kind, Name, Object, Pod, Row, Workload};
use crate::prose::clipped;

/// A workload, or one pod that a workload controls.
#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    pub(crate) object: &'a Object<Workload>,
    pub(crate) row: &'a Row,
    pub(crate) fate: &'a Fate,
}

/// A stored pod, or `count` like replicas that are taken to be running.
#[derive(Clone)]
pub(crate) struct Subject<'a> {
    /// The pod itself, or what holds its template.
    pub(crate) source: &'a Object<Workload>,
    /// The name of its row.
    pub(crate) workload: &'a Name,
    pub(crate) pod: Pod,
    pub(crate) first: u32,
    pub(crate) count: u32,
}

impl Subject<'_> {
    /// Keeps the first `count` and gives the rest.
    pub(super) fn split_off(&mut self, count: u32) -> Self {
        let rest = Self { first: self.first + count, count: self.count - count, ..self.clone() };
        self.count = count;
        rest
    }

    /// False for a stored pod that waits for a node, or has finished.
    pub(crate) fn has_kubelet(&self) -> bool {
        let is_waiting = self.pod.spec.node_name.is_none()
            && self.pod.status.as_ref().is_some_and(|status| status.phase == "Pending");
        !is_waiting && !self.pod.is_finished()
    }

    pub(crate) fn name(&self) -> String {
        match (self.source.head.kind, self.count) {
            (Kind::Pod, _) => self.source.name().to_string(),
            (_, 1) => format!("replica {}", self.first),
            _ => format!("replicas {} to {}", self.first, self.first + (self.count - 1)),
        }
    }
}

pub(crate) fn find<'a>(applied: &'a Applied, target: &Target) -> Result<Found<'a>, Unanswerable> {
    let kind = target.kind.as_deref().map(workload_kind).transpose()?;
    let rows = || {
        applied.rows().filter(|(row, _)| !row.is_overridden).map(|(row, fate)| Found {
            object: &row.workload,
            row,
            fate,
        })
    };
    let with_pods = |found: Found<'a>| {
        [found].into_iter().chain(found.row.pods.iter().map(move |object| Found { object, ..found }))
    };
    let is_asked = |found: &Found<'_>| {
        target.name.as_ref().map_or(found.object.is(&found.row.workload), |name| found.object.name() == name)
            && kind.is_none_or(|kind| found.object.head.kind == kind)
            && target.namespace.as_ref().is_none_or(|namespace| found.row.namespace == namespace)
    };
    let fitting: Vec<_> = rows().flat_map(with_pods).filter(is_asked).collect();
    let asked = [target.kind.as_deref(), target.name.as_deref()].into_iter().flatten().collect::<Vec<_>>().join("/");
    match fitting.as_slice() {
        [found] => Ok(*found),
        [] if applied.cluster.rows.is_empty() => {
            Err(Unanswerable::new(format!("the input has no pod or workload{}", why_missing(applied, kind, target))))
        }
        [] => {
            let mut all: Vec<_> = rows().flat_map(with_pods).collect();
            let name = clipped(target.name.as_deref().unwrap_or_default());
            all.sort_by_cached_key(|found| !found.object.name().contains(&name));
            let place = applied
                .cluster
                .chosen_namespace
                .as_ref()
                .map_or("the input".to_owned(), |name| format!("namespace {name}"));
            let asked = if asked.is_empty() { "workload" } else { &asked };
            Err(Unanswerable::new(format!("there is no {asked} in {place}{}", why_missing(applied, kind, target)))
                .with_choices(all.into_iter().map(Found::choice)))
        }
        several => {
            let message = if asked.is_empty() {
                "name the pod or workload".to_owned()
            } else {
                format!("{asked} fits more than one object")
            };
            Err(Unanswerable::new(message).with_choices(several.iter().map(|found| found.choice())))
        }
    }
}

/// The end of a sentence, if there is anything to add.
fn why_missing(applied: &Applied, kind: Option<Kind>, target: &Target) -> String {
    let is_asked = |head: &&Rc<Head>| Some(head.kind) == kind && target.name.as_deref() == Some(&head.meta.name);
    let owner = applied
        .cluster
        .heads()
        .find(is_asked)
        .filter(|head| head.kind != Kind::Pod)
        .and_then(|head| head.meta.owner.as_ref());
    let broken = applied.cluster.sources.iter().find(|source| source.unreadable > 0);
    match (owner, broken) {
        (Some((kind, name)), _) => format!(" but as part of {kind} {name}; name that, or one of its pods"),
        (_, Some(source)) => {
            format!("; {} has a document that cannot be read, and `podfit check` says where", source.name)
        }
        _ => String::new(),
    }
}

fn workload_kind(name: &str) -> Result<Kind, Unanswerable> {
    Kind::from_kubectl_name(name).filter(|kind| kind.is_workload()).ok_or_else(|| {
        let kinds = Kind::all().filter(|kind| kind.is_workload()).map(|kind| kind.name().to_lowercase());
        Unanswerable::new(format!("{name:?} is not a kind that has pods")).with_choices(kinds)
    })
}

impl<'a> Found<'a> {
    fn choice(self) -> String {
        let name = format!("{}/{}", self.object.head.kind.name().to_lowercase(), self.object.name());
        if self.row.namespace == "default" { name } else { format!("{name} -n {}", self.row.namespace) }
    }

    /// The pods of the input that it stands for. Those of a workload that have finished are left out.
    pub(crate) fn stored_pods(self) -> Vec<&'a Object<Workload>> {
        if self.object.pod.status.is_some() {
            vec![self.object]
        } else {
            self.row.pods.iter().filter(|stored| !stored.pod.is_finished()).collect()
        }
    }

    /// Why the API server makes none of its pods, if it makes none.
    pub(crate) fn never_made(self) -> Option<&'a Refusal> {
        self.fate.refusal.as_ref().filter(|_| self.fate.admitted == 0 && self.stored_pods().is_empty())
    }

    /// The pods that a resize of it is for.
    pub(crate) fn subjects(self) -> Result<Vec<Subject<'a>>, Unanswerable> {
        let subjects = self.pods_or_template()?;
        if self.fate.replicas == 0 && self.stored_pods().is_empty() {
            return Err(Unanswerable::new(format!("{} runs no pods, so there is nothing to resize", self.object.head)));
        }
        Ok(subjects)
    }

    /// Its first pod or, if it runs none now, the one that it would make.
    pub(crate) fn one_pod(self) -> Result<Subject<'a>, Unanswerable> {
        Ok(self.pods_or_template()?.swap_remove(0))
    }

    /// Never empty.
    fn pods_or_template(self) -> Result<Vec<Subject<'a>>, Unanswerable> {
        let stored = self.stored_pods();
        let subject = |source, pod, count| Subject { source, workload: self.row.workload.name(), pod, first: 1, count };
        let unknown = |object: &Object<Workload>| {
            Unanswerable::new(format!(
                "the size of {} cannot be known from the input; `podfit check` says why",
                object.head
            ))
        };
        if let Some(broken) = stored.iter().find(|stored| stored.head.faults.iter().any(|fault| fault.hides_size())) {
            return Err(unknown(broken));
        }
        if !stored.is_empty() {
            return Ok(stored.into_iter().map(|source| subject(source, source.pod.clone(), 1)).collect());
        }
        let (source, pod) =
            self.row.template.as_ref().zip(self.fate.pod.as_ref()).ok_or_else(|| unknown(self.object))?;
        let mut pod = pod.clone();
        for container in Rc::make_mut(&mut pod.spec).all_containers_mut() {
            container.resources = std::mem::take(&mut container.resources).stored();
        }
        Ok(vec![subject(source, pod, self.fate.admitted.max(1))])
    }
}

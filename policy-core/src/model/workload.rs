//! Whatever makes pods, and a pod itself.

use super::progress::parallelism;
use super::{Kind, Name, Pod, Progress, Selector, Strategy, Surge, Update, name_at};
use crate::manifest::Node;

#[derive(Debug)]
pub(crate) struct Workload {
    /// The pod, or the template.
    pub(crate) pod: Pod,
    /// An excerpt that leaves out the containers on which its size depends.
    pub(crate) lacks_containers: bool,
    /// How many pods it wants at once. A DaemonSet knows only from its status.
    pub(crate) replicas: Option<i32>,
    /// It has no `replicas`, so that applying it leaves the count as it is.
    pub(crate) omits_replicas: bool,
    pub(crate) has_claim_templates: bool,
    /// The paths and values of the counts that are typed below zero.
    pub(crate) negative_counts: Vec<(&'static str, i64)>,
    /// Present if it comes from a cluster.
    pub(crate) progress: Option<Progress>,
    pub(crate) strategy: Option<Box<Strategy>>,
    /// A change to its template comes to reach every pod.
    pub(crate) replaces_pods: bool,
    /// A Rollout that scales the target of its `workloadRef` to zero.
    pub(crate) scales_down_target: bool,
    pub(crate) selector: Option<Selector>,
    pub(crate) surge: Option<Surge>,
    pub(crate) update: Update,
    /// The workload whose template a Rollout borrows.
    pub(crate) workload_ref: Option<(Name, Name)>,
}

impl Kind {
    /// The keys that lead to the pod's `metadata` and `spec`.
    pub(crate) fn template_keys(self) -> &'static [&'static str] {
        match self {
            Self::Pod => &[],
            Self::CronJob => &["spec", "jobTemplate", "spec", "template"],
            _ => &["spec", "template"],
        }
    }

    /// Turns a path in the pod into one in the workload.
    pub(crate) fn template_path(self, path: &str) -> String {
        self.template_keys().iter().flat_map(|key| [key, "."]).chain([path]).collect()
    }

    pub(crate) fn runs_to_completion(self) -> bool {
        matches!(self, Self::Job | Self::CronJob)
    }
}

impl Workload {
    pub(super) fn read(object: Node<'_>, kind: Kind) -> Self {
        let pod = object.at(kind.template_keys()).map(Pod::read).unwrap_or_default();
        let spec = object.get("spec").unwrap_or(object);
        let selector = spec.get("selector");
        let (progress, strategy) = (Progress::read(object, kind), Strategy::read(spec, kind));
        let wanted = progress.and_then(|progress| progress.wanted).map(i64::from);
        let replicas = match kind {
            Kind::Pod => Some(1),
            Kind::DaemonSet => wanted,
            Kind::Job => Some(parallelism(spec).min(wanted.unwrap_or(i64::MAX))),
            Kind::CronJob if spec.flag("suspend") => Some(0),
            Kind::CronJob => Some(spec.at(&["jobTemplate", "spec"]).map_or(1, parallelism)),
            _ => Some(spec.integer("replicas").unwrap_or(1)),
        };
        let update = Update::read(object, spec, kind);
        let scale_down = spec.at(&["workloadRef", "scaleDown"]).and_then(Node::as_str);
        Self {
            replicas: replicas.map(|count| count.clamp(i32::MIN.into(), i32::MAX.into()) as i32),
            lacks_containers: false,
            omits_replicas: spec.get("replicas").is_none(),
            has_claim_templates: kind == Kind::StatefulSet && spec.list("volumeClaimTemplates").len() > 0,
            negative_counts: negative_counts(object, kind),
            progress,
            replaces_pods: matches!(update, Update::Rolling { partition: 0 } | Update::Recreate | Update::NextRun),
            strategy: strategy.map(Box::new),
            scales_down_target: matches!(scale_down, Some("onsuccess" | "progressively")),
            selector: match kind {
                Kind::ReplicationController if selector.is_some_and(|it| it.entries().len() > 0) => {
                    Some(super::Labels::read(selector).into())
                }
                Kind::ReplicationController => Some(pod.labels.clone().into()),
                _ => selector.map(Selector::read),
            },
            surge: Surge::read(spec, kind),
            update,
            workload_ref: spec
                .get("workloadRef")
                .filter(|_| kind == Kind::Rollout)
                .map(|to| (name_at(to, "kind"), name_at(to, "name"))),
            pod: Pod { status: pod.status.filter(|_| kind == Kind::Pod), ..pod },
        }
    }

    /// Whether it comes from a cluster.
    pub(crate) fn is_dumped(&self) -> bool {
        self.progress.is_some() || self.pod.status.is_some()
    }

    pub(crate) fn is_blue_green(&self) -> bool {
        self.surge.is_some_and(Surge::is_blue_green)
    }

    /// How many pods its status stands for.
    pub(super) fn existing(&self) -> u32 {
        let is_running = self.pod.status.is_some() && !self.pod.is_finished();
        self.progress.map_or(is_running.into(), |progress| progress.existing)
    }
}

fn negative_counts(object: Node<'_>, kind: Kind) -> Vec<(&'static str, i64)> {
    let paths: &[&str] = match kind {
        Kind::Pod | Kind::DaemonSet => &[],
        Kind::Job => &["spec.parallelism", "spec.completions"],
        Kind::CronJob => &["spec.jobTemplate.spec.parallelism", "spec.jobTemplate.spec.completions"],
        _ => &["spec.replicas"],
    };
    let count = |path: &str| path.split('.').try_fold(object, Node::get)?.as_integer();
    paths.iter().filter_map(|path| Some((*path, count(path).filter(|count| *count < 0)?))).collect()
}

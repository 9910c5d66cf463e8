//! Objects that have been cut down, as for an article or a kustomize patch, and are not meant to be applied as they are.

use std::rc::Rc;

use super::strict::Fault;
use super::{Hpa, Kind, Workload};
use crate::manifest::Node;

/// Whether the key at fault is one that only a strategic merge patch has.
pub(super) fn is_directive(fault: &Fault) -> bool {
    let key = fault.path.rsplit('.').next().unwrap_or_default();
    matches!(key.split('/').next(), Some("$patch" | "$retainKeys" | "$setElementOrder" | "$deleteFromPrimitiveList"))
}

/// Whether an entry among the containers is an order to delete or replace, and so no container.
pub(super) fn patches_container_list(object: Node<'_>, kind: Kind) -> bool {
    let spec = object.at(kind.template_keys()).and_then(|pod| pod.get("spec"));
    let mut entries = spec.into_iter().flat_map(|spec| spec.list("containers").chain(spec.list("initContainers")));
    entries.any(|entry| entry.get("$patch").is_some())
}

/// An HPA or a ScaledObject that names no target.
pub(super) fn is_loose_scaler(object: Node<'_>, kind: Kind) -> bool {
    matches!(kind, Kind::HorizontalPodAutoscaler | Kind::ScaledObject)
        && object.at(&["spec", "scaleTargetRef"]).is_none()
}

pub(super) fn note_scaler_gaps(object: Node<'_>, kind: Kind, filled: &mut Vec<&'static str>) {
    filled.extend(is_loose_scaler(object, kind).then_some("a target"));
    let lacks_max = kind == Kind::HorizontalPodAutoscaler && object.at(&["spec", "maxReplicas"]).is_none();
    filled.extend(lacks_max.then_some(Hpa::FILLED_MAX));
}

impl Workload {
    /// Patches lie about in folders, so there it is enough that an image is missing, or that the selector is empty.
    pub(super) fn is_excerpt(&self, kind: Kind, is_in_folder: bool) -> bool {
        let spec = &self.pod.spec;
        let lacks_images =
            spec.containers.is_empty() || spec.all_containers().any(|container| container.image.is_empty());
        match kind {
            _ if self.workload_ref.is_some() || self.pod.status.is_some() => false,
            _ if is_in_folder && lacks_images => true,
            Kind::Pod => false,
            Kind::Job | Kind::CronJob => lacks_images && spec.restart_policy.is_none(),
            _ if is_in_folder && self.selector.as_ref().is_some_and(super::Selector::is_empty) => true,
            _ => self.selector.is_none() || (lacks_images && self.pod.labels.iter().next().is_none()),
        }
    }

    /// Gives an excerpt what a whole one must have, and says what that was.
    pub(super) fn fill_in(&mut self, kind: Kind, filled: &mut Vec<&'static str>) {
        let spec = Rc::make_mut(&mut self.pod.spec);
        let mut note = |what| filled.extend((!filled.contains(&what)).then_some(what));
        if spec.containers.is_empty() && self.workload_ref.is_none() {
            spec.containers.push(super::Container { name: "app".into(), image: "app".into(), ..Default::default() });
            note("a container");
            self.lacks_containers |= spec.pod_level().is_none();
        }
        let is_alone = spec.all_containers().count() == 1;
        for (container, number) in spec.all_containers_mut().zip(1..) {
            if container.name.is_empty() {
                container.name = if is_alone { "app".into() } else { format!("container-{number}").into() };
                note("container names");
            }
            if container.image.is_empty() {
                container.image = "unknown".into();
                note("images");
            }
        }
        if kind.runs_to_completion() && spec.restart_policy.is_none() {
            spec.restart_policy = Some("OnFailure".into());
            note("restartPolicy: OnFailure");
        }
        self.selector.take_if(|selector| selector.is_empty());
        if self.selector.is_none() && kind != Kind::Pod && !kind.runs_to_completion() {
            note("a selector");
        }
    }
}

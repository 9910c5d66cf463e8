//! A patch to `pods/resize` that the API server has found valid, on to the kubelet.

use std::rc::Rc;

use policy_api::Unanswerable;

use super::Webhook;
use crate::admission::Applied;
use crate::manifest::Node;
use crate::model::{Kind, Pod, ScenarioNode, Source};
use crate::resize::{Resizer, Subject};
use crate::rules::review::{self, Concern};

pub(super) fn judge(webhook: &Webhook, new: Node<'_>, old: Node<'_>) -> Result<Vec<Concern>, Unanswerable> {
    let (cache, old) = (&webhook.cache, Rc::new(Source::stored(Kind::Pod, old)));
    let Some(source) = old.workload() else { return Ok(Vec::new()) };
    let (name, node) = (source.name(), source.pod.spec.node_name.as_ref());

    let machine = node.and_then(|node| cache.get(Kind::Node, node));
    let mut cluster = webhook.cluster(machine.into_iter().chain([&old]).cloned())?;
    let namespace = cluster.namespace_of(&source.head).to_owned();
    if let Some(other_requests) = node.and_then(|node| cache.pods.held_beside(node, &namespace, name)) {
        cluster.scenario.nodes.push(ScenarioNode { other_requests, ..ScenarioNode::default() });
    }
    let applied = Applied::before_quota(cluster);

    let subject = Subject { source, workload: name, pod: source.pod.clone(), first: 1, count: 1 };
    let asked = Pod { spec: Pod::read(new).spec, ..source.pod.clone() };
    let verdict = Resizer::new(&applied, &namespace).accepted(subject, asked);
    Ok(review::of_resize(&applied, &verdict))
}

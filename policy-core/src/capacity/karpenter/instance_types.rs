//! The instance types that Karpenter may launch: those of the input's Nodes, and those of the Scenario.

use std::collections::BTreeMap;

use super::is_providers;
use crate::capacity::catalogue::MachineType;
use crate::capacity::gke::{self, labels};
use crate::capacity::{Template, World};
use crate::model::{Cluster, Labels, Name};

/// Each with only the labels that its type settles.
pub(super) fn known(world: &mut World, cluster: &Cluster, zones: &[Name]) -> Vec<Template> {
    let mut types = BTreeMap::<Name, Template>::new();
    let nodes = world.nodes.iter().map(|(node, _)| &world.templates[*node]).filter(|node| node.name.is_some());
    for node in nodes.filter(|node| labels::INSTANCE_TYPES.iter().any(|key| node.labels.get(key).is_some())) {
        types.entry(node.machine_type().into()).or_insert_with(|| node.sibling());
    }
    for machine in world.catalogue.stated().cloned().collect::<Vec<_>>() {
        let made = || gke::Shape::of(&machine).groups(&zones[..zones.len().min(1)], cluster, &mut world.assumptions);
        if !types.contains_key(&machine.name) {
            types.extend({ made }().pop().map(|like| (machine.name.clone(), like)));
        }
        if let Some(like) = types.get_mut(&machine.name) {
            let named = aws_labels(&machine);
            let named = Labels::default().with(named.iter().map(|(key, value)| (key.as_str(), value.as_str())));
            like.labels = named.with(like.labels.iter()).with(machine.labels.iter());
        }
    }
    let settled = |like: Template| {
        let is_stated =
            |key: &str| world.catalogue.get(like.machine_type()).is_some_and(|it| it.labels.get(key).is_some());
        let is_kept = |(key, _): &(&str, &str)| (is_providers(key) || is_stated(key)) && !is_of_one_node(key);
        Template { labels: Labels::default().with(like.labels.iter().filter(is_kept)), ..like.clone() }
    };
    types.into_values().map(settled).collect()
}

fn is_of_one_node(key: &str) -> bool {
    ["karpenter.sh/", "cloud.google.com/", "node-role.kubernetes.io/"].iter().any(|prefix| key.starts_with(prefix))
        || ["/zone-id", "/nodegroup", "/capacityType", "/ec2nodeclass"].iter().any(|suffix| key.ends_with(suffix))
}

/// What a name such as `m7g.2xlarge` says, under the keys of Karpenter's AWS provider and of EKS Auto Mode.
fn aws_labels(machine: &MachineType) -> Vec<(String, String)> {
    let Some((family, size)) = machine.name.split_once('.') else { return Vec::new() };
    let (category, rest) = family.split_at(family.find(|c: char| c.is_ascii_digit()).unwrap_or(family.len()));
    let generation = rest.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    let (cores, memory) = (machine.cores.to_string(), machine.memory_mib.to_string());
    let parts = [
        ("category", category),
        ("family", family),
        ("generation", generation),
        ("size", size),
        ("cpu", &cores),
        ("memory", &memory),
    ];
    let under = |domain| parts.map(|(part, value)| (format!("{domain}/instance-{part}"), value.to_owned()));
    ["karpenter.k8s.aws", "eks.amazonaws.com"].into_iter().flat_map(under).collect()
}

//! Karpenter's NodePools as a ladder.

mod claims;
mod instance_types;

use std::collections::BTreeSet;

use policy_api::{Provisioner, Unanswerable};
use rustc_hash::FxHashMap;

use super::gke::labels::{INSTANCE_TYPES, ZONES, is_reserved};
use super::kin::accepts;
use super::ladder::Pool;
use super::{Defect, Kin, Ladder, Rung, Template, World};
use crate::model::capacity::NodePool;
use crate::model::{Cluster, Labels, Name, Object, Requirement};
use crate::prose::listed;

const CAPACITY_TYPE: &str = "karpenter.sh/capacity-type";

pub(super) fn add_ladder(world: &mut World, cluster: &Cluster, zones: &[Name]) -> Result<(), Unanswerable> {
    let mut node_pools: Vec<_> = cluster.provisioning.node_pools.iter().collect();
    if node_pools.is_empty() {
        return Ok(());
    }
    // `OrderByWeight` breaks a tie by name, descending.
    node_pools.sort_by(|a, b| (b.weight, b.name()).cmp(&(a.weight, a.name())));
    let types = instance_types::known(world, cluster, zones);
    if !types.is_empty() {
        let names = listed(types.iter().map(Template::machine_type));
        world.assumptions.add(format!("Karpenter picks only among the instance types that the input shows: {names}."));
    }
    let mut rungs = Vec::new();
    for (tier, node_pool) in node_pools.into_iter().enumerate() {
        let lists_known_types = |rule: &Requirement| {
            let is_known = |name: &Name| types.iter().any(|like| like.machine_type() == name);
            rule.key == INSTANCE_TYPES[0] && rule.operator == "In" && rule.values.iter().all(is_known)
        };
        let is_sampled =
            world.catalogue.stated().next().is_none() && !node_pool.requirements.iter().any(lists_known_types);
        let mut rung = Rung { name: node_pool.name().to_string(), tier, is_sampled, ..Rung::default() };
        let users = node_pool.requirements.iter().filter(|rule| !is_providers(&rule.key));
        let open: Vec<_> = users.map(|rule| (rule.key.as_str(), label_values(rule, &world.kins))).collect();
        for like in types.iter().filter(|_| !node_pool.is_static) {
            for groups in offerings(node_pool, like, &open, zones, world) {
                rung.pools.push(world.add_pool(Pool::default(), groups)?);
            }
        }
        rung.defect = rung.pools.is_empty().then(|| defect(node_pool));
        adopt_nodes(world, &rung);
        name_unmodelled(world, node_pool, &types);
        rungs.push(rung);
    }
    let (name, provisioner) = ("karpenter".into(), Provisioner::Karpenter);
    world.add_ladder(Ladder { name, provisioner, rungs, has_fallback: false, expanders: Vec::new() });
    Ok(())
}

fn defect(node_pool: &NodePool) -> Defect {
    if node_pool.is_static {
        return Defect::Unusable {
            reason: "static",
            why: "it keeps a set number of nodes, and adds none for a pod".into(),
        };
    }
    Defect::Unknown("the input shows no instance type for it; add its Nodes, or the Scenario's machineTypes".into())
}

/// Whether the instance type settles a label, as opposed to the NodePool or the pod.
fn is_providers(key: &str) -> bool {
    let domain = key.split_once('/').map_or("", |(domain, _)| domain);
    is_reserved(key)
        || domain.contains("karpenter.")
        || domain.ends_with("amazonaws.com")
        || domain.ends_with("k8s.aws")
}

/// One of those that differ from type to type.
fn is_of_instance_type(key: &str) -> bool {
    is_providers(key) && !key.starts_with("karpenter.sh/") && !ZONES.contains(&key)
}

/// The nodes that a NodePool can make of one instance type: for each capacity type and choice of labels, one a zone.
/// `open` has the user's own labels that it requires, each with the values that it may take.
fn offerings(
    node_pool: &Object<NodePool>,
    like: &Template,
    open: &[(&str, Vec<Name>)],
    zones: &[Name],
    world: &World,
) -> Vec<Vec<Template>> {
    let rules = &node_pool.requirements;
    let own = like.labels.with(node_pool.labels.iter()).with([(NodePool::LABEL, node_pool.name().as_str())]);
    let capacity_types = ["spot", "on-demand"].into_iter();
    let capacity_types =
        capacity_types.filter(|kind| node_pool.labels.get(CAPACITY_TYPE).is_none_or(|own| own == *kind));
    let mut choices: Vec<_> = capacity_types.map(|kind| own.with([(CAPACITY_TYPE, kind)])).collect();
    for (key, values) in open.iter().filter(|(key, _)| own.get(key).is_none()) {
        let with_each =
            |labels: &Labels| values.iter().map(|value| labels.with([(*key, value.as_str())])).collect::<Vec<_>>();
        if !values.is_empty() && choices.len() * values.len() <= crate::limits::LABEL_CHOICES_PER_NODE_POOL {
            choices = choices.iter().flat_map(with_each).collect();
        }
    }
    let machine = world.catalogue.get(like.machine_type());
    let pools = choices.into_iter().map(|labels| {
        let is_spot = labels.get(CAPACITY_TYPE) == Some("spot");
        let price = machine.as_ref().and_then(|it| if is_spot { it.spot_price } else { it.price });
        let in_zones = zones.iter().map(|zone| labels.with(ZONES.map(|key| (key, zone.as_str()))));
        let is_met = |labels: &Labels| {
            let is_unknown = |key: &str| is_providers(key) && labels.get(key).is_none();
            rules.iter().all(|rule| is_unknown(&rule.key) || accepts(rule, labels.get(&rule.key)))
        };
        let template = |labels| Template { labels, price, taints: node_pool.taints.clone(), ..like.clone() };
        in_zones.filter(is_met).map(template).collect::<Vec<_>>()
    });
    pools.filter(|groups| !groups.is_empty()).collect()
}

/// A label of the user's own takes a value that both the NodePool and the pod allow.
fn label_values(rule: &Requirement, kins: &[Kin]) -> Vec<Name> {
    let selected = kins.iter().filter_map(|kin| kin.needs.selector.get(&rule.key));
    let of_pods = kins.iter().flat_map(|kin| kin.needs.rules()).filter(|own| own.key == rule.key);
    let common = of_pods.filter_map(|own| {
        let mut named = rule.values.iter().chain(&own.values).map(Name::as_str);
        named.find(|value| accepts(own, Some(value)) && accepts(rule, Some(value)))
    });
    let any = match rule.operator.as_str() {
        "In" => rule.values.first().map(Name::as_str),
        "DoesNotExist" => None,
        _ => Some(""),
    };
    let values: BTreeSet<_> = selected.chain(common).chain(any).collect();
    values.into_iter().filter(|value| accepts(rule, Some(value))).map(Name::new).collect()
}

/// The input's nodes that the NodePool launched count towards its rung.
fn adopt_nodes(world: &mut World, rung: &Rung) {
    let (templates, groups) = (&world.templates, world.groups_of(rung).collect::<Vec<_>>());
    let offering = |id: usize| [INSTANCE_TYPES[0], CAPACITY_TYPE, ZONES[0]].map(|key| templates[id].labels.get(key));
    let mut likest = FxHashMap::default();
    for (node, group) in &mut world.nodes {
        if templates[*node].labels.get(NodePool::LABEL) == Some(rung.name.as_str()) {
            let own = offering(*node);
            let likeness = |group: &usize| {
                let other = offering(*group);
                [0, 1, 2].map(|part| other[part] == own[part])
            };
            *group = *likest.entry(own).or_insert_with(|| groups.iter().copied().max_by_key(likeness));
        }
    }
}

fn name_unmodelled(world: &mut World, node_pool: &Object<NodePool>, types: &[Template]) {
    let is_unknown = |key: &&Name| {
        is_providers(key)
            && ![CAPACITY_TYPE, ZONES[0]].contains(&key.as_str())
            && types.iter().any(|like| like.labels.get(key).is_none())
    };
    let keys = node_pool.requirements.iter().map(|rule| &rule.key).filter(is_unknown);
    let names = keys.map(|key| format!("its requirement on {key}"));
    let names: Vec<_> = names.chain(node_pool.has_min_values.then(|| "minValues".to_owned())).collect();
    if !names.is_empty() {
        world.unmodelled.add(format!(
            "Not modelled for {}, and taken to be met: {}.",
            node_pool.head,
            names.join(", ")
        ));
    }
}

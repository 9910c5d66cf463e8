//! All that the input fixes about nodes, put together once.

use std::cell::RefCell;
use std::rc::Rc;

use policy_api::{Unanswerable, WhatIf};
use rustc_hash::FxHashMap;

use super::caps::Caps;
use super::catalogue::Catalogue;
use super::flags::Flags;
use super::gke::labels::ZONES;
use super::kin::{Kin, KinId, Needs, Route};
use super::ladder::{Defect, Ladder, Pool, PoolId, Rung, RungId};
use super::template::{TemplateId, ZoneId};
use super::{Room, Template, gke, karpenter, neighbours, node_groups};
use crate::admission::Applied;
use crate::limits;
use crate::model::capacity::{NodePool, StatedMachineType};
use crate::model::{Assumptions, Cluster, Kind, Name};
use crate::prose::clipped;

pub(crate) struct World {
    pub(crate) catalogue: Catalogue,
    pub(crate) flags: Flags,
    pub(crate) caps: Caps,
    /// One for each of the cluster's rows.
    pub(crate) kins: Vec<Kin>,
    /// The DaemonSets that admission lets run.
    pub(super) daemons: Vec<KinId>,
    /// On every node, beside the DaemonSets.
    pub(super) system_pods: Room,
    pub(crate) zones: Vec<Name>,
    pub(crate) templates: Vec<Template>,
    /// The pool that each template is a group of.
    pub(crate) pool_of: Vec<Option<PoolId>>,
    /// The nodes at the start, each with the group that it counts towards.
    pub(crate) nodes: Vec<(TemplateId, Option<TemplateId>)>,
    pub(crate) pools: Vec<Pool>,
    pub(crate) ladders: Vec<Ladder>,
    /// By template.
    pub(super) is_out_of_stock: Vec<bool>,
    /// Whether the needs of a profile allow a template, as far as that has been asked.
    allowed: RefCell<Vec<Vec<Option<bool>>>>,
    pub(crate) assumptions: Assumptions,
    /// What is in the input, bears on the outcome, and is not modelled.
    pub(crate) unmodelled: Assumptions,
}

impl World {
    /// `what_if` must include the Scenario's. `machine_types` amend the catalogue after the Scenario's.
    pub(crate) fn new(
        applied: &Applied,
        what_if: &WhatIf,
        machine_types: &[StatedMachineType],
    ) -> Result<Self, Unanswerable> {
        let cluster = &applied.cluster;
        let stated = &cluster.scenario.capacity;
        if let Some(path) = stated.bad_counts.first() {
            return Err(Unanswerable::new(format!("the Scenario's capacity.{path} needs a count of 0 or more")));
        }
        let flags = Flags::read(stated.autoscaler_flags.as_deref())?;
        let mut kins: Vec<_> =
            cluster.rows.iter().zip(&applied.fates).map(|(row, fate)| Kin::new(row, fate, cluster)).collect();
        neighbours::link(&mut kins, applied)?;
        let profiles = share_needs(&mut kins);
        let runs = |id: &KinId| kins[*id].is_daemon && applied.fates[*id].refusal.is_none();
        let mut world = Self {
            catalogue: Catalogue::new(stated.machine_types.iter().chain(machine_types))?,
            caps: Caps::new(cluster, &flags, &what_if.limits)?,
            flags,
            daemons: (0..kins.len()).filter(runs).collect(),
            kins,
            system_pods: Room::default(),
            zones: Vec::new(),
            templates: Vec::new(),
            pool_of: Vec::new(),
            nodes: Vec::new(),
            pools: Vec::new(),
            ladders: Vec::new(),
            is_out_of_stock: Vec::new(),
            allowed: RefCell::new(vec![Vec::new(); profiles]),
            assumptions: Assumptions::default(),
            unmodelled: Assumptions::default(),
        };
        world.system_pods = gke::system_pods(cluster, &world.daemons, &mut world.assumptions);
        let zones = gke::zones(cluster, &world.kins, &mut world.assumptions);
        node_groups::add_existing(&mut world, cluster, &zones)?;
        for class in &cluster.provisioning.classes {
            gke::add_ladder(&mut world, class, cluster, &zones)?;
        }
        node_groups::add_ladder(&mut world, cluster);
        karpenter::add_ladder(&mut world, cluster, &zones)?;
        world.route(applied);
        world.name_unpredicted(applied);
        world.name_unread_flags();
        world.run_out(&what_if.out_of_stock)?;
        Ok(world)
    }

    /// Whether the input says anything of nodes.
    pub(crate) fn is_in(cluster: &Cluster) -> bool {
        !(cluster.nodes.is_empty()
            && cluster.provisioning.classes.is_empty()
            && cluster.provisioning.node_pools.is_empty()
            && cluster.scenario.capacity.node_groups.is_empty())
    }

    pub(super) fn add_template(&mut self, mut template: Template, pool: Option<PoolId>) -> TemplateId {
        template.zone = ZONES.into_iter().find_map(|key| template.labels.get(key)).map(|zone| self.zone(zone));
        template.charges = self.caps.charges(&template);
        template.free = template.allocatable.minus(self.system_pods, 1);
        template.daemons.clear();
        for (id, daemon) in self.daemons.iter().map(|id| (*id, &self.kins[*id])) {
            // A DaemonSet that selects a label is no reason for a node to have it.
            let is_wishful = daemon.needs.selector.iter().any(|(key, _)| template.labels.get(key).is_none());
            // The autoscaler counts one on a new node even where it does not fit (`GetDaemonSetPodsForNode`).
            let has_room = template.name.is_none() || template.free.fits(&daemon.requests);
            if !is_wishful && daemon.needs.misfit(&template).is_none() && has_room {
                template.free = template.free.minus(daemon.requests, 1);
                template.daemons.extend(daemon.neighbours.is_watched.then_some((id, 1)));
            }
        }
        self.templates.push(template);
        self.pool_of.push(pool);
        self.templates.len() - 1
    }

    pub(super) fn add_pool(&mut self, pool: Pool, groups: Vec<Template>) -> Result<PoolId, Unanswerable> {
        let (id, first) = (self.pools.len(), self.templates.len());
        if first + groups.len() > limits::NODE_GROUPS {
            let limit = limits::NODE_GROUPS;
            return Err(Unanswerable::new(format!(
                "the ladders have more than {limit} node groups, which is the limit"
            )));
        }
        groups.into_iter().for_each(|group| _ = self.add_template(group, Some(id)));
        self.pools.push(Pool { groups: first..self.templates.len(), ..pool });
        Ok(id)
    }

    pub(super) fn add_ladder(&mut self, ladder: Ladder) {
        for (index, rung) in ladder.rungs.iter().enumerate() {
            let id = RungId { ladder: self.ladders.len(), index };
            rung.pools.iter().for_each(|pool| self.pools[*pool].rung = Some(id));
        }
        self.ladders.push(ladder);
    }

    fn zone(&mut self, name: &str) -> ZoneId {
        self.zones.iter().position(|zone| zone == name).unwrap_or_else(|| {
            self.zones.push(name.into());
            self.zones.len() - 1
        })
    }

    pub(crate) fn rung(&self, id: RungId) -> &Rung {
        &self.ladders[id.ladder].rungs[id.index]
    }

    pub(crate) fn rung_of(&self, group: TemplateId) -> Option<RungId> {
        self.pools[self.pool_of[group]?].rung
    }

    pub(crate) fn groups_of<'a>(&'a self, rung: &'a Rung) -> impl Iterator<Item = TemplateId> + Clone + 'a {
        rung.pools.iter().flat_map(|pool| self.pools[*pool].groups.clone())
    }

    /// By labels and taints.
    pub(crate) fn allows(&self, kin: KinId, template: TemplateId) -> bool {
        let Kin { profile, needs, .. } = &self.kins[kin];
        let known = &mut self.allowed.borrow_mut()[*profile];
        if known.len() <= template {
            known.resize(self.templates.len(), None);
        }
        *known[template].get_or_insert_with(|| needs.misfit(&self.templates[template]).is_none())
    }

    fn route(&mut self, applied: &Applied) {
        let is_class = |ladder: &Ladder| ladder.provisioner == policy_api::Provisioner::ComputeClass;
        let classes: FxHashMap<_, _> =
            self.ladders.iter().zip(0..).filter(|(it, _)| is_class(it)).map(|(it, id)| (it.name.clone(), id)).collect();
        let general: Vec<_> = (0..self.ladders.len()).filter(|id| !is_class(&self.ladders[*id])).collect();
        let written = applied.cluster.heads().filter(|head| head.kind == Kind::ComputeClass);
        let written: Vec<_> = written.map(|head| head.meta.name.as_str()).collect();
        for id in 0..self.kins.len() {
            let kin = &self.kins[id];
            if !kin.is_movable {
                continue;
            }
            let suits = |ladder: &&usize| {
                let mut groups = self.ladders[**ladder].rungs.iter().flat_map(|rung| self.groups_of(rung));
                general.len() > 1 && groups.any(|group| self.allows(id, group))
            };
            let mut suited = general.iter().filter(suits).copied();
            let first = suited.next().or(general.last().copied());
            let is_unknown = |ladder: &usize| {
                let mut defects = self.ladders[*ladder].rungs.iter().map(|rung| &rung.defect);
                Some(*ladder) != first && defects.any(|defect| matches!(defect, Some(Defect::Unknown(_))))
            };
            let next = suited.next().or_else(|| general.iter().copied().find(is_unknown));
            let next = next.filter(|_| kin.class.is_none());
            let route = match (&kin.class, first) {
                (Some(class), _) => match classes.get(class) {
                    Some(ladder) => Route::Ladder(*ladder),
                    None => Route::Undecided(gke::absent_class(class, &written)),
                },
                (None, Some(ladder)) => Route::Ladder(ladder),
                (None, None) if self.nodes.iter().any(|(node, _)| self.allows(id, *node)) => Route::Fixed,
                (None, None) => continue,
            };
            (self.kins[id].route, self.kins[id].next_ladder) = (route, next);
            self.name_unmodelled(id, applied);
        }
    }

    fn run_out(&mut self, selectors: &[String]) -> Result<(), Unanswerable> {
        self.is_out_of_stock = vec![false; self.templates.len()];
        let names = |group: TemplateId| -> Vec<String> {
            let (template, Some(id)) = (&self.templates[group], self.rung_of(group)) else { return Vec::new() };
            let pool = self.pool_of[group].map(|pool| self.pools[pool].name.as_str()).filter(|name| !name.is_empty());
            let pool = pool.or(template.labels.get(NodePool::LABEL));
            let labelled = [template.family(), template.is_spot().then_some("spot"), pool];
            let zone = template.zone.map(|zone| self.zones[zone].as_str());
            let words = labelled.into_iter().chain([zone, Some(template.machine_type())]).flatten().map(str::to_owned);
            [self.rung_key(id), (id.index + 1).to_string()].into_iter().chain(words).collect()
        };
        let all: Vec<_> = (0..self.templates.len()).take_while(|_| !selectors.is_empty()).map(names).collect();
        for selector in selectors {
            let is_named = |names: &Vec<String>| names.iter().any(|name| name.eq_ignore_ascii_case(selector));
            let mut rungs = self
                .ladders
                .iter()
                .zip(0..)
                .flat_map(|(it, ladder)| (0..it.rungs.len()).map(move |index| RungId { ladder, index }));
            if !all.iter().any(is_named) && !rungs.any(|id| self.rung_key(id) == *selector) {
                let mut seen = rustc_hash::FxHashSet::default();
                let choices = all.iter().flat_map(|names| names.iter().take(4)).filter(|name| seen.insert(*name));
                let message = format!("no rung, family, type, pool or zone is named {:?}", clipped(selector));
                return Err(Unanswerable::new(message).with_choices(choices));
            }
            self.is_out_of_stock.iter_mut().zip(&all).for_each(|(is_out, names)| *is_out |= is_named(names));
        }
        Ok(())
    }

    /// Whether a limit on this resource can ever stop a node.
    pub(crate) fn counts(&self, resource: &str) -> bool {
        let is_model = resource.starts_with("nvidia-") || resource.starts_with("tpu");
        is_model || resource == super::caps::NODES || Room::NAMES.contains(&resource)
    }

    /// `prefer-n4/2`.
    pub(crate) fn rung_key(&self, id: RungId) -> String {
        format!("{}/{}", self.ladders[id.ladder].name, id.index + 1)
    }
}

/// Gives kin of equal needs one profile, and returns how many there are.
fn share_needs(kins: &mut [Kin]) -> usize {
    let mut profiles = FxHashMap::<Rc<Needs>, usize>::default();
    for kin in kins {
        let next = profiles.len();
        kin.profile = *profiles.entry(Rc::clone(&kin.needs)).or_insert(next);
    }
    profiles.len()
}

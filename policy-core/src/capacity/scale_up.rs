//! One loop of Cluster Autoscaler for one ladder (`orchestrator.ScaleUp`).

use std::ops::Range;
use std::rc::Rc;

use policy_api::Provisioner;
use rustc_hash::FxHashMap;

use super::caps::LimitId;
use super::estimate::{Estimate, Shape, bulk};
use super::fleet::{Fleet, NodeId, Want};
use super::gke::price::Context;
use super::ladder::{LadderId, PoolId, RungId};
use super::template::TemplateId;
use super::{Defect, Stop};

pub(crate) struct ScaleUp {
    pub(crate) rung: RungId,
    /// The group that won. Its pool's other zones may have had some of the nodes.
    pub(crate) group: TemplateId,
    /// Before the cut.
    pub(crate) wanted: u32,
    pub(crate) nodes: Range<NodeId>,
    /// The limit that cut it. `--max-nodes-total` has none.
    pub(super) cut_by: Option<LimitId>,
    /// The rungs of earlier tiers, by place.
    pub(crate) passed: Vec<(usize, Stop)>,
}

/// What a ladder does for its pending pods.
pub(crate) enum Turn {
    ScaleUp(ScaleUp),
    /// They come to a rung of which the input says too little.
    Undecided(RungId),
    Stuck,
}

struct Choice {
    pool: PoolId,
    group: TemplateId,
    estimate: Estimate,
}

impl Fleet {
    /// Adds the nodes of one scale-up. `wants` are the ladder's pods that fit on no node, ready or not.
    pub(crate) fn scale_up(&mut self, id: LadderId, wants: &[Want]) -> Turn {
        let (world, shapes) = (Rc::clone(&self.world), self.shapes(wants));
        let (ladder, mut passed) = (&world.ladders[id], Vec::new());
        if ladder.provisioner == Provisioner::Karpenter {
            return self.claim(id, &shapes);
        }
        for tier in ladder.tiers() {
            let pools = tier.iter().flat_map(|index| &ladder.rungs[*index].pools);
            let options: Vec<_> = pools.flat_map(|pool| self.options(*pool, &shapes)).collect();
            if let Some(choice) = self.choose(id, options) {
                return Turn::ScaleUp(self.grow(&choice, &shapes, passed));
            }
            if let Some(index) =
                tier.iter().find(|index| matches!(ladder.rungs[**index].defect, Some(Defect::Unknown(_))))
            {
                return Turn::Undecided(RungId { ladder: id, index: *index });
            }
            passed.extend(
                tier.into_iter().filter_map(|index| Some((index, self.stop_for(&ladder.rungs[index], &shapes)?))),
            );
        }
        Turn::Stuck
    }

    /// Places pods once a scale-up has added nodes, in the order that its estimate took them.
    pub(super) fn settle(
        &mut self,
        scale_up: &ScaleUp,
        wants: &mut [Want],
        placed: &mut dyn FnMut(&Want, NodeId, u32),
    ) {
        let world = Rc::clone(&self.world);
        let mut order: Vec<_> =
            wants.iter_mut().map(|want| (bulk(&want.requests, &world.templates[scale_up.group]), want)).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut is_used = false;
        for (_, want) in order {
            let before = *want;
            self.place(want, &mut |node, count| placed(&before, node, count));
            is_used |= want.count < before.count;
        }
        if let Some(pool) = world.pool_of[scale_up.group].filter(|_| !is_used) {
            self.is_futile[pool] = true;
        }
        if wants.iter().all(|want| want.count == 0) {
            self.end_pass();
        }
    }

    fn shapes(&self, wants: &[Want]) -> Vec<Shape> {
        let (mut shapes, mut places) = (Vec::<Shape>::new(), FxHashMap::default());
        for want in wants.iter().filter(|want| want.count > 0) {
            let kin = &self.world.kins[want.kin];
            let key = (kin.profile, want.requests, kin.neighbours.is_watched.then_some(want.kin));
            let place = *places.entry(key).or_insert(shapes.len());
            match shapes.get_mut(place) {
                Some(shape) => shape.want.count += want.count,
                None => shapes.push(Shape { want: *want, view: self.view(want.kin) }),
            }
        }
        shapes
    }

    /// One for each group of the pool that can grow and that helps some pod. The smaller groups come first, and of two
    /// that would give the same estimate only the first.
    fn options(&self, pool: PoolId, shapes: &[Shape]) -> Vec<Choice> {
        let world = &self.world;
        let mut groups: Vec<_> =
            world.pools[pool].groups.clone().filter(|group| self.obstacle(*group).is_none()).collect();
        groups.sort_by_key(|group| self.sizes[*group]);
        let minds_zones = shapes.iter().any(|shape| world.kins[shape.want.kin].neighbours.minds_zones());
        let most = world.pools[pool].slice.unwrap_or(world.flags.max_nodes_per_scale_up).min(self.below_max_size(pool));
        let (mut options, mut tried) = (Vec::new(), Vec::new());
        for group in groups.into_iter().filter(|_| !self.is_futile[pool]) {
            let suited: Vec<_> =
                (0..shapes.len()).filter(|index| self.empty_node_takes(group, &shapes[*index])).collect();
            let key = (world.templates[group].free, suited);
            if key.1.is_empty() || (!minds_zones && tried.contains(&key)) {
                continue;
            }
            let mut estimate = self.estimate(group, shapes, &key.1, most);
            if estimate.nodes > 0 {
                estimate.nodes = world.pools[pool].slice.unwrap_or(estimate.nodes);
                options.push(Choice { pool, group, estimate });
            }
            tried.push(key);
        }
        options
    }

    /// The expander scores each option uncut. Where the real one breaks a tie at random, the first wins.
    fn choose(&self, ladder: LadderId, mut options: Vec<Choice>) -> Option<Choice> {
        let world = &self.world;
        let existing =
            || world.pools.iter().zip(&self.exists).filter(|(_, exists)| **exists).map(|(pool, _)| pool.groups.len());
        let groups = (existing().sum::<usize>() as f64).max((1.75 * existing().count() as f64).floor());
        let context = Context { groups, ..self.contexts[ladder] };
        for expander in &world.ladders[ladder].expanders {
            let score =
                |it: &Choice| expander.score(&world.templates[it.group], &it.estimate, self.exists[it.pool], &context);
            let best = options.iter().map(score).min_by(f64::total_cmp)?;
            options.retain(|option| score(option).total_cmp(&best).is_eq());
        }
        options.into_iter().next()
    }

    /// Cuts the option, spreads it over the pool's zones, and cuts each zone's share again.
    fn grow(&mut self, choice: &Choice, shapes: &[Shape], passed: Vec<(usize, Stop)>) -> ScaleUp {
        let (world, first) = (Rc::clone(&self.world), self.nodes.len());
        let Choice { pool, group, estimate } = choice;
        let mut count = estimate.nodes.min(self.below_total_nodes());
        let mut cut_by = None;
        let mut cut = |fleet: &Self, group, count: u32| match fleet.within_limits(group) {
            Some((allowed, limit)) if allowed < count => {
                cut_by = Some(limit);
                allowed
            }
            _ => count,
        };
        count = cut(self, *group, count);

        let is_similar = |other: &TemplateId| {
            let takes_all = || estimate.shapes.iter().all(|index| self.empty_node_takes(*other, &shapes[*index]));
            other != group && world.pools[*pool].slice.is_none() && self.obstacle(*other).is_none() && takes_all()
        };
        let similar = world.pools[*pool].groups.clone().filter(is_similar);
        let mut shares: Vec<_> = [*group].into_iter().chain(similar).map(|group| (group, 0)).collect();
        for _ in 0..count {
            if let Some((_, share)) = shares.iter_mut().min_by_key(|(group, share)| self.sizes[*group] + *share) {
                *share += 1;
            }
        }
        for (group, share) in shares {
            (0..cut(self, group, share)).for_each(|_| _ = self.add_node(group, Some(group)));
        }
        self.exists[*pool] = true;
        let rung = world.pools[*pool].rung.expect("only the pools of a rung are tried");
        ScaleUp { rung, group: *group, wanted: estimate.nodes, nodes: first..self.nodes.len(), cut_by, passed }
    }
}

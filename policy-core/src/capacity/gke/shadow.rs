//! Each pool joins the first tier that it matches (`organizer.go`), which can leave a later rung with none.

use rustc_hash::FxHashMap;

use super::machines;
use crate::capacity::catalogue::Catalogue;
use crate::capacity::ladder::PoolId;
use crate::capacity::{Defect, Ladder, Rung, World};
use crate::model::Name;
use crate::model::capacity::{ComputeClass, Priority};

/// For each of a class's priorities, a rung of an earlier tier that takes its pools, if all of them are taken.
pub(crate) fn shadows(class: &ComputeClass, ladder: &Ladder, world: &World) -> Vec<Option<usize>> {
    let owners = Owners::new(class, &ladder.rungs, &world.catalogue);
    let shadow = |(priority, rung): (&Priority, &Rung)| {
        let pools = pools(priority, priority.spot == Some(true), &world.catalogue);
        let earlier: Option<Vec<_>> = pools.iter().map(|pool| owners.before(rung.tier, pool)).collect();
        earlier?.first().copied()
    };
    class.priorities.iter().zip(&ladder.rungs).map(shadow).collect()
}

#[derive(PartialEq, Eq, Hash)]
enum Pool {
    Named(Name),
    Made { machine_type: Name, is_spot: bool, details: u64 },
}

/// The tier and the place of the first rung that matches each pool.
pub(super) struct Owners(FxHashMap<Pool, (usize, usize)>);

impl Owners {
    pub(super) fn new(class: &ComputeClass, rungs: &[Rung], catalogue: &Catalogue) -> Self {
        let mut owners = FxHashMap::default();
        for (index, (priority, rung)) in class.priorities.iter().zip(rungs).enumerate() {
            // A rung that leaves `spot` unset makes no Spot pool, but matches one.
            let kinds = [false, true].into_iter().filter(|is_spot| priority.spot.is_none_or(|own| own == *is_spot));
            for pool in kinds.flat_map(|is_spot| pools(priority, is_spot, catalogue)) {
                let owner = owners.entry(pool).or_insert((rung.tier, index));
                *owner = (rung.tier, index).min(*owner);
            }
        }
        Self(owners)
    }

    fn before(&self, tier: usize, pool: &Pool) -> Option<usize> {
        self.0.get(pool).filter(|(own, _)| *own < tier).map(|(_, index)| *index)
    }

    /// Hands out the pools that one rung would make. Gives its defect, if it keeps none.
    pub(super) fn share(
        &self,
        index: usize,
        class: &ComputeClass,
        made: Vec<(PoolId, Name)>,
        rungs: &mut [Rung],
    ) -> Option<Defect> {
        let (priority, mut taker) = (class.priorities.get(index).filter(|it| !it.depends_on_cloud), None);
        let is_spot = priority.is_some_and(|it| it.spot == Some(true));
        for (id, machine_type) in made {
            let pool = priority.map(|it| Pool::Made { machine_type, is_spot, details: it.details });
            let earlier = pool.and_then(|pool| self.before(rungs[index].tier, &pool));
            match earlier {
                None => rungs[index].pools.push(id),
                Some(earlier) if is_spot && class.priorities[earlier].spot.is_none() => rungs[earlier].pools.push(id),
                // That rung makes the same pool itself.
                Some(_) => {}
            }
            taker = taker.or(earlier);
        }
        let why = format!("rung {} matches all of its pools first", taker? + 1);
        Some(Defect::Unusable { reason: "shadowed", why })
    }
}

/// None for a rung that may fail where a like one does not.
fn pools(rung: &Priority, is_spot: bool, catalogue: &Catalogue) -> Vec<Pool> {
    if !rung.node_pools.is_empty() || rung.depends_on_cloud || rung.pod_family.is_some() {
        return rung.node_pools.iter().cloned().map(Pool::Named).collect();
    }
    let (machines, details) = (machines::candidates(rung, catalogue).unwrap_or_default(), rung.details);
    machines.iter().map(|machine| Pool::Made { machine_type: machine.name.clone(), is_spot, details }).collect()
}

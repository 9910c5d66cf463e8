//! The input's HPAs and ScaledObjects, indexed by what they scale.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::ownership::Identity;
use super::{Cluster, CrossVersionRef, Head, Hpa, Kind, Name, Object, Row, ScaledObject};

#[derive(Default)]
pub(crate) struct Scalers {
    /// In input order, those that the server would refuse included. A fragment has its partner's parts.
    pub(crate) hpas: Vec<Object<Hpa>>,
    pub(crate) scaled_objects: Vec<Object<ScaledObject>>,
    /// What each fragment was tied to, as assumptions.
    pub(crate) ties: Vec<String>,
    hpas_by_target: FxHashMap<Identity, Vec<Object<Hpa>>>,
    scaled_objects_by_target: FxHashMap<Identity, Vec<Object<ScaledObject>>>,
    /// By namespace and the name of the HPA that each makes.
    scaled_objects_by_hpa: FxHashMap<(Name, Name), Vec<Object<ScaledObject>>>,
    rows: FxHashMap<Identity, usize>,
}

impl Kind {
    /// Whether it has a `scale` subresource.
    pub(crate) fn is_scalable(self) -> bool {
        use Kind::{Deployment, ReplicaSet, ReplicationController, Rollout, StatefulSet};
        matches!(self, Deployment | StatefulSet | ReplicaSet | ReplicationController | Rollout)
    }
}

impl Object<ScaledObject> {
    pub(crate) fn name_of_hpa(&self) -> Name {
        self.hpa_name.clone().unwrap_or_else(|| format!("keda-hpa-{}", self.name()).into())
    }
}

impl Cluster {
    fn target_key(&self, scaler: &Head, target: &CrossVersionRef) -> Option<Identity> {
        Some((target.workload_kind()?, self.namespace_of(scaler).into(), target.name.clone()))
    }

    /// The place in `rows` of what an HPA or a ScaledObject targets.
    pub(crate) fn target_index(&self, scaler: &Head, target: &CrossVersionRef) -> Option<usize> {
        self.scalers.rows.get(&self.target_key(scaler, target)?).copied()
    }

    pub(crate) fn target_row(&self, scaler: &Head, target: &CrossVersionRef) -> Option<&Row> {
        self.target_index(scaler, target).map(|index| &self.rows[index])
    }

    /// The HPA that KEDA made for a ScaledObject is among them, if it is in the input.
    pub(crate) fn hpas_of(&self, row: &Row) -> &[Object<Hpa>] {
        self.scalers.hpas_by_target.get(&row.identity()).map_or(&[], Vec::as_slice)
    }

    /// Those with the same target as `scaler`, whether or not that is in the input.
    pub(crate) fn hpas_on(&self, scaler: &Head, target: &CrossVersionRef) -> &[Object<Hpa>] {
        self.target_key(scaler, target).and_then(|key| self.scalers.hpas_by_target.get(&key)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn scaled_objects_on(&self, scaler: &Head, target: &CrossVersionRef) -> &[Object<ScaledObject>] {
        let peers = self.target_key(scaler, target).and_then(|key| self.scalers.scaled_objects_by_target.get(&key));
        peers.map_or(&[], Vec::as_slice)
    }

    /// Those whose HPA has the same name as this one's, itself included.
    pub(crate) fn hpa_namesakes(&self, scaled: &Object<ScaledObject>) -> &[Object<ScaledObject>] {
        let key = (self.namespace_of(&scaled.head).into(), scaled.name_of_hpa());
        self.scalers.scaled_objects_by_hpa.get(&key).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn scaled_objects_of(&self, row: &Row) -> &[Object<ScaledObject>] {
        self.scalers.scaled_objects_by_target.get(&row.identity()).map_or(&[], Vec::as_slice)
    }
}

impl Scalers {
    pub(super) fn new(cluster: &Cluster, is_current: &dyn Fn(&Rc<Head>) -> bool) -> Self {
        let sources = || cluster.sources.iter();
        let hpas = sources().flat_map(|source| &source.hpas).filter(|hpa| is_current(&hpa.head));
        let scaled = sources().flat_map(|source| &source.scaled_objects).filter(|scaled| is_current(&scaled.head));
        let mut scalers =
            Self { hpas: hpas.cloned().collect(), scaled_objects: scaled.cloned().collect(), ..Self::default() };
        if scalers.hpas.is_empty() && scalers.scaled_objects.is_empty() {
            return scalers;
        }
        scalers.index_rows(&cluster.rows);
        scalers.merge_fragments();
        scalers.index(cluster);
        if scalers.tie_to_lone_workload(cluster) {
            scalers.index(cluster);
        }
        for scaled in &scalers.scaled_objects {
            let key = (cluster.namespace_of(&scaled.head).into(), scaled.name_of_hpa());
            scalers.scaled_objects_by_hpa.entry(key).or_default().push(scaled.clone());
        }
        scalers
    }

    pub(super) fn index_rows(&mut self, rows: &[Row]) {
        let rows = rows.iter().enumerate().filter(|(_, row)| !row.is_overridden && row.head().kind != Kind::Pod);
        self.rows = rows.map(|(index, row)| (row.identity(), index)).collect();
    }

    fn index(&mut self, cluster: &Cluster) {
        (self.hpas_by_target, self.scaled_objects_by_target) = Default::default();
        for hpa in &self.hpas {
            let Some(key) = cluster.target_key(&hpa.head, &hpa.spec.target) else { continue };
            self.hpas_by_target.entry(key).or_default().push(hpa.clone());
        }
        for scaled in &self.scaled_objects {
            let Some(key) = cluster.target_key(&scaled.head, &scaled.target) else { continue };
            self.scaled_objects_by_target.entry(key).or_default().push(scaled.clone());
        }
    }

    /// A bare `behavior` or `metrics` joins the input's only other HPA, if that lacks it.
    fn merge_fragments(&mut self) {
        let is_part = |hpa: &Object<Hpa>| {
            hpa.head.is_fragment
                && Hpa::lacks_max(&hpa.head)
                && hpa.spec.target.name.is_empty()
                && hpa.spec.min_replicas.is_none()
        };
        let mut wholes = self.hpas.iter().filter(|hpa| !is_part(hpa));
        let owner = match (wholes.next(), wholes.next()) {
            (Some(only), None) => only.clone(),
            (None, _) if !self.hpas.is_empty() => self.hpas[0].clone(),
            _ => return,
        };
        let mut merged = Hpa::clone(&owner);
        self.hpas.retain(|part| {
            let clashes = (part.spec.behavior.is_some() && merged.spec.behavior.is_some())
                || !(part.spec.metrics.is_empty() || merged.spec.metrics.is_empty());
            if part.is(&owner) || clashes {
                return true;
            }
            merged.spec.behavior = merged.spec.behavior.take().or(part.spec.behavior.clone());
            merged.spec.metrics.extend_from_slice(&part.spec.metrics);
            self.ties
                .push(format!("The fragment at line {} is taken as part of {}.", part.head.origin.line, owner.head));
            false
        });
        if let Some(slot) = self.hpas.iter_mut().find(|hpa| hpa.is(&owner)) {
            *slot = Object::new(Rc::clone(&owner.head), merged);
        }
    }

    /// The only autoscaler without a target takes the only workload without an autoscaler.
    fn tie_to_lone_workload(&mut self, cluster: &Cluster) -> bool {
        let mut free = cluster.rows.iter().filter(|row| {
            let is_taken = || {
                self.hpas_by_target.contains_key(&row.identity())
                    || self.scaled_objects_by_target.contains_key(&row.identity())
            };
            row.head().kind.is_scalable() && !row.is_overridden && !is_taken()
        });
        let (Some(row), None) = (free.next(), free.next()) else { return false };
        let target = CrossVersionRef::to(row.head().kind, &row.head().meta.name);
        let is_loose = |head: &Head, target: &CrossVersionRef| head.filled_in.is_some() && target.name.is_empty();
        let mut hpas = self.hpas.iter_mut().filter(|hpa| is_loose(&hpa.head, &hpa.spec.target));
        let mut scaled = self.scaled_objects.iter_mut().filter(|scaled| is_loose(&scaled.head, &scaled.target));
        let head = match (hpas.next(), scaled.next(), hpas.next().is_some() || scaled.next().is_some()) {
            (Some(hpa), None, false) => {
                let mut tied = Hpa::clone(hpa);
                tied.spec.target = target;
                *hpa = Object::new(beside(&hpa.head, row), tied);
                &hpa.head
            }
            (None, Some(scaled), false) => {
                *scaled =
                    Object::new(beside(&scaled.head, row), ScaledObject { target, ..ScaledObject::clone(scaled) });
                &scaled.head
            }
            _ => return false,
        };
        self.ties.push(format!("{head} names no target, and is taken to scale {}.", row.head()));
        true
    }
}

/// A fragment without a namespace moves to its partner's.
fn beside(head: &Rc<Head>, row: &Row) -> Rc<Head> {
    if head.meta.namespace.is_some() || row.head().meta.namespace.is_none() {
        return Rc::clone(head);
    }
    let mut moved = Head::clone(head);
    moved.meta.namespace = Some(row.namespace.clone());
    Rc::new(moved)
}

//! Which VerticalPodAutoscalers and PodDisruptionBudgets bear on a workload.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Cluster, Head, Kind, Name, Object, Pdb, Row, Selector, UpdateMode, Vpa, Workload};

/// A namespace, a kind and a name.
type Target = (Name, Name, Name);
type Label = (Name, Name);

#[derive(Default)]
pub(crate) struct Vertical {
    /// In input order.
    pub(crate) vpas: Vec<Object<Vpa>>,
    /// The strongest first.
    by_target: FxHashMap<Target, Vec<Object<Vpa>>>,
    /// By namespace and the labels of the selector's rarest term, so that a workload meets only those that may cover it.
    pdbs: FxHashMap<(Name, Option<Label>), Vec<Object<Pdb>>>,
    /// A fragment that names no target, and the one workload that has no VPA.
    tied: Option<(Object<Vpa>, Object<Workload>)>,
}

impl Vertical {
    pub(super) fn new(cluster: &Cluster, is_stored: &dyn Fn(&Rc<Head>) -> bool) -> Self {
        let vpas = cluster.sources.iter().flat_map(|source| &source.vpas).filter(|vpa| is_stored(&vpa.head));
        let mut index = Self { vpas: vpas.cloned().collect(), ..Self::default() };
        for vpa in &index.vpas {
            let Some((kind, name)) = vpa.target.clone() else { continue };
            index.by_target.entry((cluster.namespace_of(&vpa.head).into(), kind, name)).or_default().push(vpa.clone());
        }
        // `Stronger`: the oldest, then the lowest name. One that is not yet stored is the youngest.
        for rivals in index.by_target.values_mut() {
            rivals.sort_by_key(|vpa| (vpa.created.is_none(), vpa.created, vpa.name().clone()));
        }
        index.tied = index.tie_fragment(cluster);

        let pdbs = || cluster.sources.iter().flat_map(|source| &source.pdbs).filter(|pdb| is_stored(&pdb.head));
        let mut uses = FxHashMap::<_, usize>::default();
        for label in pdbs().flat_map(|pdb| &pdb.selector).flat_map(terms).flatten() {
            *uses.entry(label).or_default() += 1;
        }
        for pdb in pdbs() {
            let Some(selector) = &pdb.selector else { continue };
            let rarest = terms(selector).min_by_key(|labels| labels.iter().map(|label| uses[label]).sum::<usize>());
            let labels = rarest.iter().flatten().map(|&(key, value)| Some((key.into(), value.into())));
            for label in labels.chain(rarest.is_none().then_some(None)) {
                let near = index.pdbs.entry((cluster.namespace_of(&pdb.head).into(), label)).or_default();
                // A value may be listed twice.
                if !near.last().is_some_and(|last| last.is(pdb)) {
                    near.push(pdb.clone());
                }
            }
        }
        index
    }

    fn tie_fragment(&self, cluster: &Cluster) -> Option<(Object<Vpa>, Object<Workload>)> {
        let vpa = only(self.vpas.iter().filter(|vpa| vpa.target.is_none() && vpa.head.filled_in.is_some()))?;
        let lacks_one = |row: &&Row| !row.is_overridden && self.targeting(row).is_empty();
        Some((vpa.clone(), only(cluster.rows.iter().filter(lacks_one))?.workload.clone()))
    }

    fn targeting(&self, row: &Row) -> &[Object<Vpa>] {
        let target = row.topmost().map(|(kind, name)| (row.namespace.clone(), kind.name().into(), name.into()));
        target.and_then(|target| self.by_target.get(&target)).map_or(&[], Vec::as_slice)
    }
}

/// Each term that needs a pod to have a label, as the labels of which one will do.
fn terms(selector: &Selector) -> impl Iterator<Item = Vec<(&str, &str)>> {
    let lists = selector.expressions.iter().filter(|rule| rule.operator == "In");
    let lists = lists.map(|rule| rule.values.iter().map(|value| (rule.key.as_str(), value.as_str())).collect());
    selector.labels.iter().map(|label| vec![label]).chain(lists)
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

impl Row {
    /// The topmost owner of its pods, whether or not it is in the input. A pod with none is never autoscaled.
    pub(crate) fn topmost(&self) -> Option<(Kind, &str)> {
        let head = self.head();
        let Some((kind, name)) = &head.meta.owner else {
            return (head.kind != Kind::Pod).then_some((head.kind, &head.meta.name));
        };
        let hash = self.workload.pod.labels.get("pod-template-hash").filter(|_| *kind == Kind::ReplicaSet);
        let deployment = hash.and_then(|hash| name.strip_suffix(hash)?.strip_suffix('-'));
        Some(deployment.map_or((*kind, name), |name| (Kind::Deployment, name)))
    }
}

impl Cluster {
    /// Every VPA that targets the row's topmost owner, the strongest first.
    pub(crate) fn vpas_of(&self, row: &Row) -> &[Object<Vpa>] {
        match &self.vertical.tied {
            Some((vpa, workload)) if workload.is(&row.workload) => std::slice::from_ref(vpa),
            _ => self.vertical.targeting(row),
        }
    }

    /// The VPA that acts on the row's pods. If all are `Off` with no boost, the strongest of those, which only recommends.
    pub(crate) fn vpa_of(&self, row: &Row) -> Option<&Object<Vpa>> {
        let vpas = self.vpas_of(row);
        vpas.iter().find(|vpa| vpa.mode() != UpdateMode::Off || vpa.has_boost()).or(vpas.first())
    }

    /// The budgets that cover the row's pods.
    pub(crate) fn pdbs_of(&self, row: &Row) -> Vec<Object<Pdb>> {
        let labels = &row.template.as_ref().unwrap_or(&row.workload).pod.labels;
        let keys = labels.iter().map(|(key, value)| Some((key.into(), value.into()))).chain([None]);
        let near = keys.filter_map(|label| self.vertical.pdbs.get(&(row.namespace.clone(), label))).flatten();
        near.filter(|pdb| pdb.selector.as_ref().is_some_and(|selector| selector.matches(labels))).cloned().collect()
    }
}

//! The input's pods and metrics, indexed so that each autoscaler meets only its own.

use std::cell::Cell;

use policy_api::Unanswerable;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::admission::Applied;
use crate::autoscale::hpa;
use crate::limits;
use crate::model::{Labels, MetricValue, Object, PodMetrics, Row, Selector, Workload, pod_name};

type Pod = Object<Workload>;

/// What a custom or external metric's values are looked up by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum About<'a> {
    /// An object of this name.
    Object(&'a str),
    /// A pod whose name suggests this workload.
    PodOf(&'a str),
    /// Every external series; those that have a label; and those that have it with a value.
    External,
    Labelled(&'a str),
    Label(&'a str, &'a str),
}

/// By namespace and a label of the pod or its template. The empty label lists the whole namespace.
#[derive(Default)]
pub(super) struct ByLabel<'a> {
    lists: FxHashMap<[&'a str; 3], Vec<(&'a Labels, &'a Pod)>>,
    /// How many all selectors have been tried on so far.
    tried: Cell<usize>,
}

impl<'a> ByLabel<'a> {
    fn enter(&mut self, namespace: &'a str, labels: &'a Labels, pod: &'a Pod) {
        for (key, value) in labels.iter().chain([("", "")]) {
            self.lists.entry([namespace, key, value]).or_default().push((labels, pod));
        }
    }

    /// All that the selector matches, whoever owns it. Nothing past the limit, which `Inventory::require_whole` reports.
    pub(super) fn selected(&self, namespace: &'a str, selector: &'a Selector) -> Vec<&'a Pod> {
        if self.is_past_limit() {
            return Vec::new();
        }
        let with = |key, value| self.lists.get(&[namespace, key, value]).map_or(&[][..], Vec::as_slice);
        let lists = selector.candidates(with).unwrap_or_else(|| vec![with("", "")]);
        self.tried.update(|so_far| so_far + lists.iter().map(|list| list.len()).sum::<usize>());
        lists.into_iter().flatten().filter(|(labels, _)| selector.matches(labels)).map(|(_, pod)| *pod).collect()
    }

    fn is_past_limit(&self) -> bool {
        self.tried.get() > limits::SELECTED_PODS
    }
}

#[derive(Default)]
pub(super) struct Inventory<'a> {
    pub(super) pods: ByLabel<'a>,
    /// The controllers that want pods, none of which is in the input.
    pub(super) templates: ByLabel<'a>,
    /// By namespace and pod. `kubectl top` may name no namespace.
    usage: FxHashMap<(Option<&'a str>, &'a str), &'a Object<PodMetrics>>,
    /// Those whose pod is not in the input, by namespace and the workload that the pod's name suggests.
    strays: FxHashMap<(Option<&'a str>, &'a str), Vec<&'a Object<PodMetrics>>>,
    /// By metric name and namespace. Of two for the same series, the later.
    values: FxHashMap<(&'a str, Option<&'a str>, About<'a>), Vec<&'a MetricValue>>,
    /// Of the external metrics, sorted.
    external_names: Vec<&'a str>,
    /// The latest time that a metric value bears.
    pub(super) latest: Option<i64>,
}

impl<'a> Inventory<'a> {
    pub(super) fn new(applied: &'a Applied) -> Self {
        let (cluster, mut inventory) = (&applied.cluster, Self::default());
        let mut stored = FxHashSet::default();
        for (row, fate) in cluster.rows.iter().zip(&applied.fates).filter(|(row, _)| !row.is_overridden) {
            for pod in row.stored_pods() {
                stored.extend([Some(row.namespace.as_str()), None].map(|namespace| (namespace, pod.name().as_str())));
                inventory.pods.enter(&row.namespace, &pod.pod.labels, pod);
            }
            if let Some(labels) = hpa::pod_labels(row, fate)
                && row.selector().is_some()
                && row.pods.is_empty()
            {
                inventory.templates.enter(&row.namespace, labels, &row.workload);
            }
        }
        for metrics in cluster.metrics.values() {
            let (namespace, name) = (metrics.head.meta.namespace.as_deref(), metrics.name().as_str());
            inventory.usage.insert((namespace, name), metrics);
            if !stored.contains(&(namespace, name)) {
                inventory.strays.entry((namespace, pod_name::workload(name))).or_default().push(metrics);
            }
        }
        let mut seen = FxHashSet::default();
        for metric in cluster.sources.iter().flat_map(|source| &source.metric_values).rev() {
            let object = metric.described_object.as_ref().map(|object| (&object.kind, &object.name));
            if seen.insert((&metric.name, &metric.namespace, object, metric.labels.iter().collect::<Vec<_>>())) {
                inventory.enter(metric);
            }
            inventory.latest = inventory.latest.max(metric.timestamp.map(|time| time.seconds()));
        }
        inventory.external_names.sort_unstable();
        inventory.external_names.dedup();
        inventory
    }

    pub(super) fn require_whole(&self) -> Result<(), Unanswerable> {
        if self.pods.is_past_limit() || self.templates.is_past_limit() {
            let most = limits::SELECTED_PODS;
            return Err(Unanswerable::new(format!(
                "the autoscalers' selectors together may match more than {most} pods, which is the limit"
            )));
        }
        Ok(())
    }

    fn enter(&mut self, metric: &'a MetricValue) {
        let mut add = |about| {
            self.values.entry((&metric.name, metric.namespace.as_deref(), about)).or_default().push(metric);
        };
        if let Some(object) = &metric.described_object {
            add(About::Object(&object.name));
            add(About::PodOf(pod_name::workload(&object.name)));
        } else {
            add(About::External);
            metric
                .labels
                .iter()
                .flat_map(|(key, value)| [About::Labelled(key), About::Label(key, value)])
                .for_each(add);
            self.external_names.push(&metric.name);
        }
    }

    pub(super) fn values(&self, name: &'a str, namespace: Option<&'a str>, about: About<'a>) -> &[&'a MetricValue] {
        self.values.get(&(name, namespace, about)).map_or(&[], Vec::as_slice)
    }

    /// Those that begin so.
    pub(super) fn external_names(&self, start: &str) -> &[&'a str] {
        let later = &self.external_names[self.external_names.partition_point(|name| *name < start)..];
        &later[..later.partition_point(|name| name.starts_with(start))]
    }

    pub(super) fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    pub(super) fn has_metrics(&self) -> bool {
        !self.usage.is_empty() || self.has_values()
    }

    pub(super) fn usage(&self, namespace: &'a str, pod: &'a str) -> Option<&'a PodMetrics> {
        self.usage.get(&(Some(namespace), pod)).or_else(|| self.usage.get(&(None, pod))).map(|metrics| &***metrics)
    }

    /// The samples that look like the row's, though their pods are not in the input.
    pub(super) fn strays(&self, row: &'a Row) -> Vec<&'a PodMetrics> {
        let keys = [Some(row.namespace.as_str()), None].map(|namespace| (namespace, row.head().meta.name.as_str()));
        let is_selected = |metrics: &&&Object<PodMetrics>| {
            let labels = &metrics.head.meta.labels;
            labels.iter().next().is_none() || row.selector().is_none_or(|selector| selector.matches(labels))
        };
        let found = keys.iter().find_map(|key| self.strays.get(key));
        found.into_iter().flatten().filter(is_selected).map(|metrics| &***metrics).collect()
    }
}

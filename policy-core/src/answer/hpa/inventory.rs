//! The input's pods and metrics, indexed so that each autoscaler meets only its own.

use policy_api::Unanswerable;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Cluster, Kind, MetricValue, Object, PodMetrics, Row, Selector, Workload, strict};

type Pod = Object<Workload>;

#[derive(Default)]
pub(super) struct Inventory<'a> {
    /// Stored pods by namespace and label. The empty label lists the whole namespace.
    pods: FxHashMap<(&'a str, &'a str, &'a str), Vec<&'a Pod>>,
    /// By namespace and pod. `kubectl top` may name no namespace.
    usage: FxHashMap<(Option<&'a str>, &'a str), &'a Object<PodMetrics>>,
    /// Those whose pod is not in the input, by namespace and the workload that the pod's name suggests.
    strays: FxHashMap<(Option<&'a str>, &'a str), Vec<&'a Object<PodMetrics>>>,
    /// By metric name. Of two for the same series, the later.
    pub(super) values: FxHashMap<&'a str, Vec<&'a MetricValue>>,
    /// The latest time that a metric value bears.
    pub(super) latest: Option<i64>,
}

/// A document that was lost would change the answer without a word.
pub(super) fn require_readable(cluster: &Cluster) -> Result<(), Unanswerable> {
    for source in &cluster.sources {
        if let Some((piece, problem)) = source.problems.iter().find(|(_, problem)| problem.trouble.is_fatal()) {
            let before = piece.text.as_deref().and_then(|text| text.get(..problem.span.start)).unwrap_or_default();
            let line = piece.start.after(before).line;
            return Err(Unanswerable::new(format!(
                "{}:{line} cannot be read, and `podfit check` says why",
                source.name
            )));
        }
        let is_metric = |kind| matches!(kind, Kind::PodMetrics | Kind::MetricValue | Kind::ExternalMetricValue);
        let faulty = source.faulty.iter().filter(|head| is_metric(head.kind));
        let refused =
            faulty.filter_map(|head| Some((head, strict::refusal(head.kind, head.faults_in(cluster.release))?)));
        let empty = source.metric_values.iter().filter(|metric| metric.value.is_none() || metric.name.is_empty());
        let empty = empty.map(|metric| (&metric.head, "a metric needs a name and a value".to_owned()));
        if let Some((head, message)) = refused.chain(empty).next() {
            return Err(Unanswerable::new(format!("{}:{}: {message}", source.name, head.origin.line)));
        }
    }
    Ok(())
}

/// `web` for `web-0`, and for `web-7d4b9c6f5-x2x8k`.
pub(super) fn workload_name(pod: &str) -> &str {
    let Some((stem, suffix)) = pod.rsplit_once('-') else { return pod };
    let is_hash = |text: &str| {
        text.len() >= 5 && (text.contains(|c: char| c.is_ascii_digit()) || !text.contains(['a', 'e', 'i', 'o', 'u']))
    };
    stem.rsplit_once('-').filter(|(_, hash)| suffix.len() == 5 && is_hash(hash)).map_or(stem, |(workload, _)| workload)
}

impl<'a> Inventory<'a> {
    pub(super) fn new(cluster: &'a Cluster) -> Self {
        let mut inventory = Self::default();
        let mut stored = FxHashSet::default();
        for row in cluster.rows.iter().filter(|row| !row.is_overridden) {
            for pod in row.stored_pods() {
                stored.extend([Some(row.namespace.as_str()), None].map(|namespace| (namespace, pod.name().as_str())));
                for (key, value) in pod.pod.labels.iter().chain([("", "")]) {
                    inventory.pods.entry((&row.namespace, key, value)).or_default().push(pod);
                }
            }
        }
        for metrics in cluster.metrics.values() {
            let (namespace, name) = (metrics.head.meta.namespace.as_deref(), metrics.name().as_str());
            inventory.usage.insert((namespace, name), metrics);
            if !stored.contains(&(namespace, name)) {
                inventory.strays.entry((namespace, workload_name(name))).or_default().push(metrics);
            }
        }
        let mut seen = FxHashSet::default();
        for metric in cluster.sources.iter().flat_map(|source| &source.metric_values).rev() {
            let object = metric.described_object.as_ref().map(|object| (&object.kind, &object.name));
            if seen.insert((&metric.name, &metric.namespace, object, metric.labels.iter().collect::<Vec<_>>())) {
                inventory.values.entry(&metric.name).or_default().push(metric);
            }
            inventory.latest = inventory.latest.max(metric.timestamp.map(|time| time.seconds()));
        }
        inventory
    }

    pub(super) fn has_metrics(&self) -> bool {
        !(self.usage.is_empty() && self.values.is_empty())
    }

    /// Every stored pod that the selector matches, whoever owns it.
    pub(super) fn selected(&self, namespace: &'a str, selector: &'a Selector) -> Vec<&'a Pod> {
        let lists =
            selector.labels.iter().chain([("", "")]).map(|(key, value)| self.pods.get(&(namespace, key, value)));
        let fewest = lists.map(|list| list.map_or(&[][..], Vec::as_slice)).min_by_key(|list| list.len());
        fewest.unwrap_or_default().iter().copied().filter(|pod| selector.matches(&pod.pod.labels)).collect()
    }

    pub(super) fn usage(&self, namespace: &'a str, pod: &'a str) -> Option<&'a PodMetrics> {
        self.usage.get(&(Some(namespace), pod)).or_else(|| self.usage.get(&(None, pod))).map(|metrics| &***metrics)
    }

    /// The samples that look like the row's, though their pods are not in the input.
    pub(super) fn strays(&self, row: &'a Row) -> Vec<&'a PodMetrics> {
        let keys = [Some(row.namespace.as_str()), None].map(|namespace| (namespace, row.head().meta.name.as_str()));
        let is_selected = |metrics: &&&Object<PodMetrics>| {
            let labels = &metrics.head.meta.labels;
            labels.iter().next().is_none()
                || row.workload.selector.as_ref().is_none_or(|selector| selector.matches(labels))
        };
        let found = keys.iter().find_map(|key| self.strays.get(key));
        found.into_iter().flatten().filter(is_selected).map(|metrics| &***metrics).collect()
    }
}

//! Which workload and container each series of a history belongs to.

use policy_api::{ContainerRole, ObjectName, UnmatchedSeries};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::admission::{Applied, Fate};
use crate::limits::CONTAINERS_PER_POD;
use crate::model::{Assumptions, Cluster, Kind, Name, Object, PodSpec, Row, Vpa, pod_name};
use crate::trace::{Series, SeriesLabels};

/// What one VPA would pool.
pub(super) struct Group<'a> {
    pub(super) name: ObjectName,
    /// The workload's row, or those of its pods where only they are in the input. Empty without manifests.
    pub(super) rows: Vec<(&'a Row, &'a Fate)>,
    pub(super) vpa: Option<&'a Object<Vpa>>,
    /// Containers that only the history has.
    pub(super) extra: Vec<Name>,
    /// Each with the index of its container.
    pub(super) series: Vec<(usize, &'a Series)>,
}

impl<'a> Group<'a> {
    fn new(name: ObjectName, vpa: Option<&'a Object<Vpa>>) -> Self {
        Self { name, rows: Vec::new(), vpa, extra: Vec::new(), series: Vec::new() }
    }

    pub(super) fn spec(&self) -> Option<&'a PodSpec> {
        Some(&self.rows.first()?.1.pod.as_ref()?.spec)
    }

    fn container(&mut self, name: &str) -> Result<usize, String> {
        let spec = self.spec();
        let own = spec.map_or(0, |spec| spec.containers.len());
        match spec.and_then(|spec| spec.container(name)) {
            Some(container) if container.role == ContainerRole::App => return Ok(container.index),
            Some(container) => return Err(format!("the VPA does not size {container}")),
            None if name.is_empty() && own == 1 => return Ok(0),
            None if name.is_empty() && own > 1 => return Err("it names no container, and the pod has several".into()),
            None if name == "POD" => return Err("it is the pod's sandbox".into()),
            None => {}
        }
        let name = if name.is_empty() { "unnamed" } else { name };
        let index = self.extra.iter().position(|known| known == name).unwrap_or(self.extra.len());
        if index == CONTAINERS_PER_POD {
            return Err(format!("a pod may have {CONTAINERS_PER_POD} containers at most"));
        }
        self.extra.extend((index == self.extra.len()).then(|| name.into()));
        Ok(own + index)
    }
}

/// The groups that have series, in input order, and the series that have no group.
pub(super) fn group<'a>(
    applied: &'a Applied,
    series: &'a [Series],
    assumptions: &mut Assumptions,
) -> (Vec<Group<'a>>, Vec<UnmatchedSeries>) {
    let series = || series.iter().filter(|series| applied.cluster.reports_on(&series.labels.namespace));
    let mut matcher = Matcher::new(applied);
    matcher.has_one_namespace =
        series().map(|it| &it.labels.namespace).filter(|it| !it.is_empty()).collect::<FxHashSet<_>>().len() == 1;
    let (mut unmatched, mut seen) = (Vec::new(), FxHashSet::default());
    for series in series() {
        let labels = &series.labels;
        let found =
            if applied.cluster.rows.is_empty() { Ok(matcher.guess(labels, assumptions)) } else { matcher.find(labels) };
        let placed = found.and_then(|index| {
            let group = &mut matcher.groups[index];
            group.container(&labels.container).map(|container| group.series.push((container, series)))
        });
        if let Err(why) = placed {
            let series = describe(labels);
            unmatched.extend(seen.insert(series.clone()).then_some(UnmatchedSeries { series, why }));
        }
    }
    matcher.groups.retain(|group| !group.series.is_empty());
    (matcher.groups, unmatched)
}

fn describe(labels: &SeriesLabels) -> String {
    let SeriesLabels { namespace, workload, pod, container, .. } = labels;
    let pairs = [("namespace", namespace), ("workload", workload), ("pod", pod), ("container", container)];
    let pairs: Vec<_> = pairs.iter().filter(|(_, it)| !it.is_empty()).map(|(key, it)| format!("{key}={it}")).collect();
    if pairs.is_empty() { "the unlabelled series".to_owned() } else { pairs.join(", ") }
}

/// What a group can be looked up by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Pod(&'a str),
    /// Its name, cut to the length that a pod's name keeps.
    Workload(&'a str),
    Container(&'a str),
    Any,
}

struct Matcher<'a> {
    cluster: &'a Cluster,
    groups: Vec<Group<'a>>,
    /// Under its namespace, under `None` if its manifest names none, and under "" whatever it is.
    index: FxHashMap<(Option<&'a str>, Key<'a>), Vec<usize>>,
    has_one_namespace: bool,
    /// By the name of their target, under their namespace and under "".
    vpas: FxHashMap<(&'a str, &'a str), &'a Object<Vpa>>,
}

impl<'a> Matcher<'a> {
    fn new(applied: &'a Applied) -> Self {
        let cluster = &applied.cluster;
        let (groups, index, vpas) = Default::default();
        let mut matcher = Self { cluster, groups, index, has_one_namespace: false, vpas };
        let mut owners = FxHashMap::default();
        for (row, fate) in applied.rows().filter(|(row, fate)| !row.is_overridden && fate.pod.is_some()) {
            let (kind, name) = row.topmost().unwrap_or((Kind::Pod, row.workload.name()));
            let index = *owners.entry((&row.namespace, kind, name)).or_insert(matcher.groups.len());
            let mut keys: Vec<_> = row.pods.iter().map(|pod| Key::Pod(pod.name())).collect();
            keys.extend((row.head().kind == Kind::Pod).then(|| Key::Pod(row.workload.name())));
            if index == matcher.groups.len() {
                let owner =
                    ObjectName { kind: kind.to_string(), namespace: row.namespace.to_string(), name: name.into() };
                matcher.groups.push(Group::new(owner, cluster.vpa_of(row)));
                keys.extend([Key::Any, Key::Workload(pod_name::kept(name))]);
                keys.extend(fate.pod.iter().flat_map(|pod| &pod.spec.containers).map(|it| Key::Container(&it.name)));
            }
            matcher.groups[index].rows.push((row, fate));
            let unstated = row.head().meta.namespace.is_none().then_some(None);
            for namespace in [Some(row.namespace.as_str()), Some("")].into_iter().chain(unstated) {
                keys.iter().for_each(|key| matcher.index.entry((namespace, *key)).or_default().push(index));
            }
        }
        for vpa in cluster.vertical.vpas.iter().rev() {
            let Some((_, target)) = &vpa.target else { continue };
            let anywhere = vpa.head.meta.namespace.is_none().then_some("*");
            let namespaces = [cluster.namespace_of(&vpa.head), ""].into_iter().chain(anywhere);
            matcher.vpas.extend(namespaces.map(|namespace| ((namespace, target.as_str()), vpa)));
        }
        matcher
    }

    /// A manifest that names no namespace may have been applied to the history's, if that has just one.
    fn look_up(&self, labels: &'a SeriesLabels, key: Key<'a>) -> &[usize] {
        let unstated = || self.index.get(&(None, key)).filter(|_| self.has_one_namespace);
        self.index.get(&(Some(&labels.namespace), key)).or_else(unstated).map_or(&[], Vec::as_slice)
    }

    fn find(&self, labels: &'a SeriesLabels) -> Result<usize, String> {
        // More than this are too many anyway.
        let few = |key| self.look_up(labels, key).iter().copied().take(16).collect::<Vec<_>>();
        let named = |name: &'a str, kinds: &[Kind]| {
            let mut fitting = few(Key::Workload(pod_name::kept(name)));
            fitting.retain(|index| kinds.iter().any(|kind| kind.name() == self.groups[*index].name.kind));
            fitting
        };
        let mut fitting = few(Key::Pod(&labels.pod));
        if fitting.is_empty() {
            fitting = match (labels.workload.as_str(), labels.pod.as_str()) {
                ("", "") if few(Key::Any).len() == 1 || labels.container.is_empty() => few(Key::Any),
                ("", "") => few(Key::Container(&labels.container)),
                ("", pod) => {
                    let mut owners = pod_name::owners(pod).into_iter().map(|(name, kinds)| named(name, kinds));
                    owners.find(|fitting| !fitting.is_empty()).unwrap_or_else(|| few(Key::Workload(pod)))
                }
                (workload, _) => match workload.split_once('/') {
                    Some((kind, name)) => named(name, Kind::from_kubectl_name(kind).as_slice()),
                    None => few(Key::Workload(pod_name::kept(workload))),
                },
            };
        }
        let name = |index: &usize| {
            let ObjectName { kind, namespace, name } = &self.groups[*index].name;
            format!("{kind} {namespace}/{name}")
        };
        match fitting.as_slice() {
            [only] => Ok(*only),
            [] if labels.namespace.is_empty() || self.has_one_namespace => {
                Err("it fits no workload of the input".into())
            }
            [] => Err(format!("it fits no workload of the input in namespace {}", labels.namespace)),
            several => Err(format!(
                "it could be {}; add a namespace, workload or pod column",
                several.iter().take(2).map(name).collect::<Vec<_>>().join(" or ")
            )),
        }
    }

    /// With no workload in the input, the series' own labels make the groups.
    fn guess(&mut self, labels: &'a SeriesLabels, assumptions: &mut Assumptions) -> usize {
        let name = if labels.workload.is_empty() && !labels.pod.is_empty() {
            assumptions.add("With no workload in the input, pods are pooled by what their generated names share.");
            pod_name::owners(&labels.pod).first().map_or(labels.pod.as_str(), |(name, _)| name)
        } else {
            &labels.workload
        };
        let namespace = labels.namespace.as_str();
        let index =
            self.index.entry((Some(namespace), Key::Workload(name))).or_insert_with(|| vec![self.groups.len()])[0];
        if index == self.groups.len() {
            let only = match self.cluster.vertical.vpas.as_slice() {
                [only] if only.target.is_none() || name.is_empty() => Some(only),
                _ => None,
            };
            let targeting = [namespace, "*"].into_iter().find_map(|namespace| self.vpas.get(&(namespace, name)));
            let workload = ObjectName { kind: String::new(), namespace: namespace.into(), name: name.into() };
            self.groups.push(Group::new(workload, targeting.copied().or(only)));
        }
        index
    }
}

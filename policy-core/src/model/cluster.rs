//! The objects of every source, indexed, for one set of options.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use policy_api::{ObjectName, Options, RuleLevel, Suppression, Unanswerable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::capacity::Provisioning;
use super::vertical::Vertical;
use super::{
    Binding, Head, Kind, KubeletConfig, Labels, LimitRange, Name, Node, Object, PodMetrics, PriorityClass, Release,
    ResourceQuota, Role, Row, RuntimeClass, Scalers, Scenario, Source, Timestamp, ownership, parse_duration,
};

pub(crate) struct Cluster {
    pub(crate) release: Release,
    /// The gates that were set, for components of another release.
    pub(super) gates: BTreeMap<String, bool>,
    pub(crate) scenario: Scenario,
    /// When the input was taken, if that is stated or its heartbeats and metrics show it.
    pub(crate) now: Option<Timestamp>,
    /// How long a resize may be Deferred before it counts as stuck.
    pub(crate) stuck_after: Duration,
    /// For every node that the Scenario gives no other.
    pub(crate) kubelet: Option<Object<KubeletConfig>>,
    /// By namespace and name.
    pub(crate) metrics: FxHashMap<(Name, Name), Object<PodMetrics>>,
    pub(crate) sources: Vec<Rc<Source>>,
    /// The only namespace that is reported on.
    pub(crate) chosen_namespace: Option<Name>,
    pub(crate) rule_levels: BTreeMap<String, RuleLevel>,
    pub(crate) suppressions: Vec<Suppression>,
    /// In input order.
    pub(crate) rows: Vec<Row>,
    pub(crate) vertical: Vertical,
    pub(crate) scalers: Scalers,
    pub(crate) provisioning: Provisioning,
    pub(crate) nodes: FxHashMap<Name, Object<Node>>,
    pub(crate) priority_classes: FxHashMap<Name, Object<PriorityClass>>,
    pub(crate) runtime_classes: FxHashMap<Name, Object<RuntimeClass>>,
    pub(crate) roles: Vec<Object<Role>>,
    pub(crate) bindings: Vec<Object<Binding>>,
    pub(crate) namespaces: FxHashMap<Name, Namespace>,
    /// Each object that another of the same name overrides, with that other.
    pub(crate) overridden: Vec<(Rc<Head>, Rc<Head>)>,
    /// See [`Self::is_backdrop`].
    pub(super) backdrop: FxHashSet<*const Head>,
}

#[derive(Default)]
pub(crate) struct Namespace {
    pub(crate) labels: Labels,
    pub(crate) annotations: Labels,
    pub(crate) limit_ranges: Vec<Object<LimitRange>>,
    pub(crate) quotas: Vec<Object<ResourceQuota>>,
}

impl Cluster {
    pub(crate) fn new(sources: &[Rc<Source>], options: &Options) -> Result<Self, Unanswerable> {
        let mut scenario = Scenario::default();
        sources.iter().flat_map(|source| &source.scenarios).for_each(|later| scenario.extend(later));
        let (mut rule_levels, mut suppressions) = (BTreeMap::new(), options.suppressions.clone());
        for config in sources.iter().flat_map(|source| &source.configs) {
            let config = config.clone()?;
            scenario.kube_version = config.kube_version.or(scenario.kube_version.take());
            scenario.feature_gates.extend(config.feature_gates);
            rule_levels.extend(config.rules);
            suppressions.extend(config.suppressions);
        }
        rule_levels.extend(options.rules.clone());
        scenario.controller_flags.extend_from_slice(&options.controller_flags);
        let version = options.kube_version.as_ref().or(scenario.kube_version.as_ref());
        let mut gates = scenario.feature_gates.clone();
        gates.extend(options.feature_gates.clone());
        let release = version.map_or(Ok(Release::default()), |version| Release::parse(version))?.with_gates(&gates)?;

        let now = options.now.as_ref().or(scenario.now.as_ref()).map(|now| Timestamp::parse(now)).transpose()?;
        let stuck_after =
            parse_duration(options.stuck_after.as_deref().or(scenario.stuck_after.as_deref()).unwrap_or("5m"))?;

        let mut cluster = Self {
            release,
            gates,
            now,
            stuck_after,
            kubelet: sources.iter().flat_map(|source| &source.kubelets).last().cloned(),
            metrics: FxHashMap::default(),
            scenario,
            sources: sources.to_vec(),
            chosen_namespace: options.namespace.as_deref().filter(|name| !name.is_empty()).map(Name::new),
            rule_levels,
            suppressions,
            rows: Vec::new(),
            vertical: Vertical::default(),
            scalers: Scalers::default(),
            provisioning: Provisioning::default(),
            nodes: FxHashMap::default(),
            priority_classes: FxHashMap::default(),
            runtime_classes: FxHashMap::default(),
            roles: Vec::new(),
            bindings: Vec::new(),
            namespaces: FxHashMap::default(),
            overridden: Vec::new(),
            backdrop: FxHashSet::default(),
        };
        cluster.overridden = cluster.find_overridden();
        let overridden: FxHashSet<_> = cluster.overridden.iter().map(|(head, _)| Rc::as_ptr(head)).collect();
        cluster.find_backdrop();
        let is_current = |head: &Rc<Head>| !overridden.contains(&Rc::as_ptr(head));
        let is_stored = |head: &Rc<Head>| is_current(head) && !head.is_undecodable(release);
        for source in sources {
            cluster.index(source, &is_stored);
        }
        let heartbeats = cluster.nodes.values().map(|node| node.last_heartbeat);
        cluster.now =
            now.or_else(|| heartbeats.chain(cluster.metrics.values().map(|metrics| metrics.timestamp)).max()?);
        cluster.rows = ownership::rows(&cluster, &is_current);
        cluster.vertical = Vertical::new(&cluster, &is_stored);
        cluster.scalers = Scalers::new(&cluster, &is_current);
        cluster.provisioning = Provisioning::new(&cluster, &is_stored);
        Ok(cluster)
    }

    /// Drops rows, and with them whatever knew a row by its place.
    pub(super) fn retain_rows(&mut self, keep: &dyn Fn(&Row) -> bool) {
        self.rows.retain(keep);
        self.rows.iter_mut().for_each(|row| row.former_template = None);
        self.scalers.index_rows(&self.rows);
    }

    pub(crate) fn heads(&self) -> impl Iterator<Item = &Rc<Head>> {
        self.sources.iter().flat_map(|source| &source.heads)
    }

    /// Empty for a kind that has none.
    pub(crate) fn namespace_of<'a>(&'a self, head: &'a Head) -> &'a str {
        let of_snapshot = || self.scenario.snapshot.as_ref()?.namespace.as_ref();
        let namespace = head.meta.namespace.as_ref().or(self.chosen_namespace.as_ref()).or_else(of_snapshot);
        if head.kind.is_namespaced() { namespace.map_or("default", Name::as_str) } else { "" }
    }

    pub(super) fn identity<'a>(&'a self, head: &'a Head) -> (Kind, &'a str, &'a str) {
        (head.kind, self.namespace_of(head), &head.meta.name)
    }

    pub(crate) fn name_of(&self, head: &Head) -> ObjectName {
        let (kind, namespace, name) = self.identity(head);
        ObjectName { kind: kind.to_string(), namespace: namespace.to_owned(), name: name.to_owned() }
    }

    pub(crate) fn reports_on(&self, namespace: &str) -> bool {
        namespace.is_empty() || self.chosen_namespace.as_ref().is_none_or(|chosen| chosen == namespace)
    }

    pub(crate) fn reports_on_object(&self, head: &Head) -> bool {
        (self.chosen_namespace.is_none() || self.reports_on(self.namespace_of(head))) && !self.is_backdrop(head)
    }

    /// As with `kubectl apply`, the last of a name wins. An excerpt never overrides a whole object.
    fn find_overridden<'a>(&'a self) -> Vec<(Rc<Head>, Rc<Head>)> {
        let key = |head: &'a Rc<Head>| self.identity(head);
        let named = || self.heads().filter(|head| !head.meta.is_anonymous && head.kind.has_name());
        let mut winners = FxHashMap::<_, &Rc<Head>>::default();
        let mut has_repeats = false;
        for head in named() {
            let winner = winners.entry(key(head)).or_insert(head);
            has_repeats |= !Rc::ptr_eq(winner, head);
            if head.filled_in.is_none() || winner.filled_in.is_some() {
                *winner = head;
            }
        }
        let pairs = named().take_while(|_| has_repeats).map(|head| (head, winners[&key(head)]));
        pairs
            .filter(|(head, winner)| !Rc::ptr_eq(head, winner))
            .map(|(head, winner)| (Rc::clone(head), Rc::clone(winner)))
            .collect()
    }

    fn index(&mut self, source: &Source, is_stored: &dyn Fn(&Rc<Head>) -> bool) {
        fn by_name<T>(objects: &[Object<T>]) -> impl Iterator<Item = (Name, Object<T>)> {
            objects.iter().map(|object| (object.name().clone(), object.clone()))
        }
        self.nodes.extend(by_name(&source.nodes));
        self.priority_classes.extend(by_name(&source.priority_classes));
        self.runtime_classes.extend(by_name(&source.runtime_classes));
        for head in source.heads.iter().filter(|head| head.kind == Kind::Namespace) {
            let namespace = self.namespaces.entry(head.meta.name.clone()).or_default();
            (namespace.labels, namespace.annotations) = (head.meta.labels.clone(), head.meta.annotations.clone());
        }
        for metrics in &source.metrics {
            self.metrics.insert((self.namespace_of(&metrics.head).into(), metrics.name().clone()), metrics.clone());
        }
        self.roles.extend(source.roles.iter().filter(|role| is_stored(&role.head)).cloned());
        self.bindings.extend(source.bindings.iter().filter(|binding| is_stored(&binding.head)).cloned());
        for range in source.limit_ranges.iter().filter(|range| is_stored(&range.head)) {
            self.namespace_mut(&range.head).limit_ranges.push(range.clone());
        }
        for quota in source.quotas.iter().filter(|quota| is_stored(&quota.head)) {
            self.namespace_mut(&quota.head).quotas.push(quota.clone());
        }
    }

    fn namespace_mut(&mut self, head: &Head) -> &mut Namespace {
        self.namespaces.entry(self.namespace_of(head).into()).or_default()
    }
}

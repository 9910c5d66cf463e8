//! The input's autoscalers with what they scale, worked out once for all the rules about them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::admission::{Applied, Cause, Fate};
use crate::autoscale::vpa::{self, Amounts, Resource};
use crate::autoscale::{hpa, keda};
use crate::manifest::Place;
use crate::model::{
    Container, Head, Hpa, HpaSpec, HpaVersion, Kind, MetricSpec, Object, PodSpec, Quantity, Row, UpdateMode, Vpa,
};

pub(super) struct Autoscaled<'a> {
    /// Valid HPAs and ScaledObjects, without the HPAs that KEDA made or takes over for those.
    pub(super) horizontals: Vec<Horizontal<'a>>,
    /// The HPAs that the server would not store, and why.
    pub(super) refused: Vec<(&'a Object<Hpa>, Vec<Cause>)>,
    /// The valid VPA of each workload whose pods it changes, by patch or by boost.
    pub(super) verticals: Vec<Vertical<'a>>,
    /// Places in `horizontals`, by the place of their target's row.
    by_row: FxHashMap<usize, Vec<usize>>,
    pub(super) flags: vpa::Flags,
}

/// A workload and one of its pods.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub(super) index: usize,
    pub(super) row: &'a Row,
    pub(super) fate: &'a Fate,
    pub(super) spec: &'a PodSpec,
}

pub(super) struct Horizontal<'a> {
    pub(super) head: &'a Head,
    /// As the controller sees it.
    pub(super) spec: HpaSpec,
    pub(super) target: Option<Target<'a>>,
    is_v1: bool,
}

pub(super) struct Vertical<'a> {
    pub(super) vpa: &'a Object<Vpa>,
    pub(super) target: Target<'a>,
    pub(super) config: vpa::Config,
}

impl<'a> Autoscaled<'a> {
    pub(super) fn new(applied: &'a Applied) -> Rc<Self> {
        let (cluster, release) = (&applied.cluster, applied.cluster.release);
        let target = |index: usize| Target::at(applied, index);
        let horizontal = |head: &'a Head, spec: &HpaSpec, is_v1| Horizontal {
            head,
            spec: hpa::defaulted(spec, release),
            target: cluster.target_index(head, &spec.target).and_then(target),
            is_v1,
        };
        let owned = cluster.scalers.scaled_objects.iter().filter_map(|scaled| keda::own_hpa(scaled, cluster));
        let owned: FxHashSet<_> = owned.map(|hpa| Rc::as_ptr(&hpa.head)).collect();
        let is_kedas = |head: &Rc<Head>| {
            owned.contains(&Rc::as_ptr(head))
                || head.meta.labels.get("scaledobject.keda.sh/name").is_some()
                || matches!(head.meta.owner, Some((Kind::ScaledObject, _)))
        };
        let judged = cluster.scalers.hpas.iter().map(|it| (it, hpa::refusals(it, release)));
        let (stored, refused): (Vec<_>, _) = judged.partition(|(_, causes)| causes.is_empty());
        let hpas = stored.into_iter().map(|(it, _)| it).filter(|it| !is_kedas(&it.head));
        let scaled = cluster.scalers.scaled_objects.iter().filter(|it| !it.head.is_undecodable(release));
        let horizontals: Vec<_> = (hpas.map(|it| horizontal(&it.head, &it.spec, it.version == HpaVersion::V1)))
            .chain(scaled.filter_map(|it| Some(horizontal(&it.head, keda::Keda::new(it, 0).ok()?.hpa(), false))))
            .filter(|it| cluster.reports_on(cluster.namespace_of(it.head)))
            .collect();
        let mut by_row = FxHashMap::<_, Vec<_>>::default();
        for (place, target) in horizontals.iter().enumerate().filter_map(|(place, it)| Some((place, it.target?))) {
            by_row.entry(target.index).or_default().push(place);
        }

        // Flags that cannot be read are reported by `invalid-autoscaler`.
        let flags = vpa::Flags::of(&cluster.scenario).unwrap_or_default();
        let rows = (0..cluster.rows.len()).filter(|_| !cluster.vertical.vpas.is_empty()).filter_map(target);
        let verticals = rows
            .filter(|it| {
                !it.row.is_overridden && it.row.head().kind != Kind::Pod && cluster.reports_on(&it.row.namespace)
            })
            .filter_map(|target| {
                let vpa = cluster.vpa_of(target.row).filter(|vpa| vpa.mode() != UpdateMode::Off || vpa.has_boost())?;
                let config =
                    vpa::Config::new(vpa, &flags, target.spec, applied.server(&target.row.namespace).limit_ranges);
                vpa::faults(vpa, &flags).iter().all(needs_only_a_gate).then_some(Vertical { vpa, target, config })
            });
        Rc::new(Self { verticals: verticals.collect(), horizontals, refused, by_row, flags })
    }

    pub(super) fn horizontals_of(&self, target: Target<'_>) -> impl Iterator<Item = &Horizontal<'a>> {
        self.by_row.get(&target.index).into_iter().flatten().map(|place| &self.horizontals[*place])
    }

    /// Those with a target in the input.
    pub(super) fn scaling(&self) -> impl Iterator<Item = (&Horizontal<'a>, Target<'a>)> {
        self.horizontals.iter().filter_map(|horizontal| Some((horizontal, horizontal.target?)))
    }

    /// Those that write their recommendation into pods.
    pub(super) fn patching(&self) -> impl Iterator<Item = &Vertical<'a>> {
        self.verticals.iter().filter(|vertical| vertical.config.mode != UpdateMode::Off)
    }

    /// The fewest pods that the workload runs with, while it runs any.
    pub(super) fn fewest_pods(&self, target: Target<'_>) -> u32 {
        let floors = self
            .horizontals_of(target)
            .map(|horizontal| horizontal.spec.min_replicas.unwrap_or(1).max(1).unsigned_abs());
        floors.min().unwrap_or(target.fate.replicas)
    }
}

impl<'a> Target<'a> {
    /// Nothing for a row whose size cannot be known.
    pub(super) fn at(applied: &'a Applied, index: usize) -> Option<Self> {
        let fate = &applied.fates[index];
        Some(Self { index, row: &applied.cluster.rows[index], fate, spec: &fate.pod.as_ref()?.spec })
    }
}

/// The input seldom says which of the VPA's gates are on.
pub(super) fn needs_only_a_gate(cause: &Cause) -> bool {
    cause.binder().starts_with("feature gate")
}

impl Horizontal<'_> {
    fn is_keda(&self) -> bool {
        self.head.kind == Kind::ScaledObject
    }

    pub(super) fn max_field(&self) -> &'static str {
        if self.is_keda() { "maxReplicaCount" } else { "maxReplicas" }
    }

    /// With the place where each was typed.
    pub(super) fn metrics(&self) -> impl Iterator<Item = (&MetricSpec, Place)> {
        self.spec.metrics.iter().enumerate().map(|(index, metric)| {
            let path = match () {
                () if self.is_keda() => "spec.triggers".to_owned(),
                () if self.is_v1 => "spec.targetCPUUtilizationPercentage".to_owned(),
                () => format!("spec.metrics[{index}].{}.target", metric.kind.key()),
            };
            (metric, self.head.field(path))
        })
    }
}

/// The percentage of the request that a metric aims at, if that is what it divides by.
pub(super) fn utilization(metric: &MetricSpec) -> Option<i32> {
    metric.target.average_utilization.filter(|_| metric.kind.is_resource() && metric.target.average_value.is_none())
}

/// One resource of one container that a VPA sets.
#[derive(Clone, Copy)]
pub(super) struct Controlled<'a> {
    pub(super) container: &'a Container,
    pub(super) index: usize,
    pub(super) resource: Resource,
    pub(super) request: i64,
    pub(super) limit: i64,
    /// Zero where there is none, as for the request and the limit.
    pub(super) min_allowed: i64,
    pub(super) max_allowed: i64,
    pub(super) is_requests_only: bool,
}

impl Controlled<'_> {
    pub(super) fn shown(&self, amount: i64) -> Quantity {
        self.resource.quantity(amount).readable(self.resource.name())
    }

    pub(super) fn can_move(&self) -> bool {
        self.max_allowed == 0 || self.min_allowed < self.max_allowed
    }
}

impl Vertical<'_> {
    pub(super) fn controlled(&self) -> impl Iterator<Item = Controlled<'_>> + Clone {
        let containers = self.target.spec.containers.iter().zip(&self.config.containers).enumerate();
        containers.flat_map(|(index, (container, config))| {
            Resource::BOTH.into_iter().filter(|resource| config.controls(*resource)).map(move |resource| Controlled {
                container,
                index,
                resource,
                request: config.template.requests[resource],
                limit: config.template.limits[resource],
                min_allowed: config.min_allowed[resource],
                max_allowed: config.recommender_max[resource],
                is_requests_only: config.is_requests_only,
            })
        })
    }

    /// The largest pod that it can make. A value with no `maxAllowed` stays as it is.
    pub(super) fn at_max_allowed(&self) -> PodSpec {
        let mut spec = self.target.spec.clone();
        for (index, (container, config)) in spec.containers.iter_mut().zip(&self.config.containers).enumerate() {
            let most = Amounts::from_fn(
                |resource| if config.controls(resource) { config.recommender_max[resource] } else { 0 },
            );
            self.config.with_requests(index, &config.template, most).write(&mut container.resources);
        }
        spec
    }

    /// The policy that governs a container, or where one would go.
    pub(super) fn policy_place(&self, container: &Container, field: &str) -> Place {
        let path = self.vpa.policy_for(&container.name).map(|policy| format!("{}.{field}", policy.path()));
        self.vpa.head.field(path.unwrap_or_else(|| "spec.resourcePolicy".to_owned()))
    }

    pub(super) fn mode_place(&self) -> Place {
        self.vpa.head.field("spec.updatePolicy.updateMode")
    }
}

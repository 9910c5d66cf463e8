//! A workload's waste, the patch that ends it, and whether its pods can take that in place.

use policy_api::{RankedWorkload, ResizeVerdict};
use rustc_hash::FxHashMap;

use super::matching::Group;
use crate::admission::Applied;
use crate::autoscale::vpa::{Amounts, Config, Recommended, Resource, Size};
use crate::model::{Kind, PodSpec, Section};
use crate::resize::target::Found;
use crate::resize::{Change, Resizer, Setting, Verdict, command};

/// One figure to rank by. A core weighs 4Gi, as on a general-purpose machine.
pub(super) fn weight(waste: Amounts) -> i128 {
    i128::from(waste.cpu) * (4 << 30) + i128::from(waste.memory) * 1000
}

pub(super) struct Ranker<'a> {
    applied: &'a Applied,
    /// By namespace. Each workload starts from a clone, which shares what is known of the nodes.
    resizers: FxHashMap<&'a str, Resizer<'a>>,
}

impl<'a> Ranker<'a> {
    pub(super) fn new(applied: &'a Applied) -> Self {
        Self { applied, resizers: FxHashMap::default() }
    }

    /// Absent for a group that is no workload of the input.
    pub(super) fn rank(
        &mut self,
        group: &Group<'a>,
        config: &Config,
        recommendation: &[Recommended],
    ) -> Option<(RankedWorkload, Amounts)> {
        let ((row, _), spec) = (*group.rows.first()?, group.spec()?);
        let namespace = row.namespace.as_str();
        let mut resizer =
            self.resizers.entry(namespace).or_insert_with(|| Resizer::new(self.applied, namespace)).clone();
        let (mut waste, mut replicas, mut worst) = (Amounts::default(), 0u32, None::<Verdict<'_>>);
        for &(row, fate) in &group.rows {
            let found = Found { object: &row.workload, row, fate };
            let never_made = fate.refusal.as_ref().filter(|_| fate.admitted == 0 && found.stored_pods().is_empty());
            for subject in found.subjects().unwrap_or_default().into_iter().filter(|it| !it.pod.is_finished()) {
                let (settings, freed) = changes(config, recommendation, &subject.pod.spec);
                waste = Amounts::from_fn(|it| waste[it].saturating_add(freed[it].saturating_mul(subject.count.into())));
                replicas = replicas.saturating_add(subject.count);
                let verdicts = match never_made {
                    Some(refusal) => vec![Verdict::unchanged(subject).rejected(refusal.clone())],
                    None => resizer.resize(subject, &Change::Sizes(settings)).unwrap_or_default(),
                };
                worst = verdicts.into_iter().chain(worst).max_by_key(|verdict| verdict.outcome);
            }
        }

        // A Rollout may borrow its template, and pods may stand in for an owner that is not in the input.
        let holder = row.template.as_ref().filter(|template| !template.is(&row.workload));
        let (kind, name) = holder
            .map(|it| (it.head.kind, it.name().as_str()))
            .or(row.topmost())
            .unwrap_or((Kind::Pod, &group.name.name));
        let change = Some(changes(config, recommendation, spec).0).filter(|it| !it.is_empty()).map(Change::Sizes);
        let patch = change.as_ref().map(|change| {
            let nest = |inner, key: &&str| serde_json::json!({ *key: inner });
            kind.template_keys().iter().rev().fold(change.as_patch(spec).1, nest).to_string()
        });
        let command = match kind {
            Kind::Pod => change.map(|change| command::for_pod(name, namespace, &change, spec)),
            // A Job's template cannot change, and a custom resource takes no strategic patch.
            Kind::Job | Kind::Rollout => None,
            _ => patch.as_ref().map(|patch| command::for_template(kind, name, namespace, patch)),
        };
        let is_sized = |resource: &Resource| recommendation.iter().any(|it| it.target[*resource] > 0);
        let ranked = RankedWorkload {
            workload: group.name.clone(),
            vpa: group.vpa.map(|vpa| vpa.name().to_string()),
            replicas,
            waste: Resource::BOTH.into_iter().filter(is_sized).map(|it| (it.name(), signed(it, waste[it]))).collect(),
            patch,
            command,
            resize: worst.map(|it| ResizeVerdict {
                outcome: it.outcome,
                summary: it.summary(),
                messages: it.messages(),
            }),
        };
        Some((ranked, waste))
    }
}

fn signed(resource: Resource, amount: i64) -> String {
    let size = resource.quantity(amount.saturating_abs()).readable(resource.name());
    format!("{}{size}", if amount < 0 { "-" } else { "" })
}

/// What the VPA would set in a pod of this spec, and the requests that this frees.
fn changes(config: &Config, recommendation: &[Recommended], spec: &PodSpec) -> (Vec<Setting>, Amounts) {
    let own: FxHashMap<_, _> = spec.containers.iter().map(|it| (&it.name, Size::of(&it.resources))).collect();
    let sizes: Vec<_> = config.containers.iter().map(|it| own.get(&it.name).copied().unwrap_or_default()).collect();
    let (mut capped, mut settings, mut freed) = (Vec::new(), Vec::new(), Amounts::default());
    config.cap(recommendation, &sizes, &mut capped);
    let patched = config.containers.iter().enumerate().filter(|(_, it)| it.is_observed && own.contains_key(&it.name));
    for (index, container) in patched {
        let (old, new) = (sizes[index], config.with_requests(index, &sizes[index], capped[index].target));
        freed = Amounts::from_fn(|it| freed[it].saturating_add(old.requests[it] - new.requests[it]));
        for (section, old, new) in
            [(Section::Requests, old.requests, new.requests), (Section::Limits, old.limits, new.limits)]
        {
            settings.extend(new.iter().filter(|(resource, amount)| old[*resource] != *amount).map(
                |(resource, amount)| {
                    let (container, value) = (Some(container.name.clone()), resource.quantity(amount));
                    Setting { container, section, resource: resource.name().into(), value }
                },
            ));
        }
    }
    (settings, freed)
}

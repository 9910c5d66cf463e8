use rustc_hash::FxHashMap;

use super::Findings;
use crate::admission::Applied;
use crate::capacity::gke::{self, labels};
use crate::capacity::{Room, Survey};
use crate::model::MEMORY;
use crate::model::capacity::CapacityQuota;
use crate::prose::listed;

rule! {
    /// A CapacityQuota's limit is less than the smallest node of a rung, which can then never grow.
    ///
    /// A node is charged its whole capacity, and a multi-host TPU slice all of its nodes at once. With no rung in the
    /// input, the limit is held against the smallest machine of the family that the quota selects. A limit of 0 is
    /// taken to be meant.
    ///
    /// ```yaml
    /// apiVersion: cloud.google.com/v1
    /// kind: ComputeClass
    /// metadata: {name: prefer-n4}
    /// spec:
    ///   nodePoolAutoCreation: {enabled: true}
    ///   priorities: [{machineType: n4-standard-16}, {machineFamily: c4}]
    /// ---
    /// apiVersion: autoscaling.x-k8s.io/v1beta1
    /// kind: CapacityQuota
    /// metadata: {name: n4}
    /// spec:
    ///   selector:
    ///     matchLabels: {cloud.google.com/machine-family: n4}
    ///   limits:
    ///     resources: {cpu: 8}
    /// ```
    ///
    /// Raise the limit to a multiple of the node's size, or let the rung use smaller machines.
    "limit-below-node", Warning
}

/// The CRD refuses so many Gi.
const MOST_GIB: i64 = 100_000;

/// The least that some nodes cost a limit.
struct Smallest {
    cost: i64,
    /// `one n4-standard-8`.
    what: String,
    /// Whose smallest it is.
    of: Vec<String>,
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let Some(survey) = findings.survey() else { return };
    let (world, mut blocked) = (survey.world(), FxHashMap::<usize, Smallest>::default());
    for ladder in &world.ladders {
        for (index, rung) in ladder.rungs.iter().enumerate() {
            for step in survey.least_steps(rung).into_iter().filter(|it| it.cost > world.caps.limits[it.limit].most) {
                let smallest = blocked.entry(step.limit).or_insert(Smallest {
                    cost: i64::MAX,
                    what: String::new(),
                    of: Vec::new(),
                });
                smallest.of.push(format!("{} of {}", ladder.describe(index), ladder.name));
                if step.cost < smallest.cost {
                    let machine = world.templates[step.group].machine_type();
                    let count =
                        if step.nodes > 1 { format!("one slice of {} ×", step.nodes) } else { "one".to_owned() };
                    (smallest.cost, smallest.what) = (step.cost, format!("{count} {machine}"));
                }
            }
        }
    }
    for (quota, cap) in survey.quotas().filter(|(_, cap)| cap.inert.is_none()) {
        for id in cap.limits.clone() {
            let (resource, most) = (&world.caps.limits[id].resource, world.caps.limits[id].most);
            let path = format!("spec.limits.resources[{resource}]");
            if resource == MEMORY && (1..MOST_GIB).contains(&most) {
                findings
                    .add(
                        quota.head.field(&path),
                        format!("{} allows {most} bytes of memory, too little for any node", quota.head),
                    )
                    .why("A number with no suffix is bytes.")
                    .fix(format!("Did you mean {most}Gi?"))
                    .set(path, format!("{most}Gi"));
                continue;
            }
            let smallest = blocked.remove(&id).or_else(|| of_family(&survey, quota, resource));
            let Some(Smallest { cost, what, of }) = smallest.filter(|it| most > 0 && it.cost > most) else {
                continue;
            };
            let spelt = |amount| Room::quantity(resource, amount);
            let (limit, least) = (spelt(most), spelt(if resource == MEMORY { whole_gib(cost) } else { cost }));
            findings
                .add(
                    quota.head.field(path),
                    format!("{} allows {limit} of {resource}, too little for a node of {}", quota.head, listed(of)),
                )
                .why(format!(
                    "The least that can be added is {what}, which counts {}. The autoscaler never adds it.",
                    spelt(cost).readable(resource)
                ))
                .fix(format!(
                    "Raise the limit to {least} or more, or use smaller machines. To allow no node, write 0."
                ));
        }
    }
}

fn whole_gib(bytes: i64) -> i64 {
    bytes.saturating_add((1 << 30) - 1) >> 30 << 30
}

fn of_family(survey: &Survey<'_>, quota: &CapacityQuota, resource: &str) -> Option<Smallest> {
    let family = quota.selector.labels.get(labels::FAMILY)?;
    let machines = survey.world().catalogue.all().filter(|machine| machine.family == family);
    let costs = machines.filter_map(|machine| Some((gke::capacity_of(machine).get(resource)?, &machine.name)));
    let (cost, name) = costs.min()?;
    Some(Smallest { cost, what: format!("one {name}"), of: vec![format!("family {family}")] })
}

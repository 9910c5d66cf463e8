use policy_api::Severity;
use rustc_hash::FxHashMap;

use super::Findings;
use crate::admission::Applied;
use crate::capacity::gke::labels::{self, CLASS};
use crate::capacity::{Ladder, Misfit, Room, Route, Survey};
use crate::model::capacity::ComputeClass;

rule! {
    /// No rung of its ComputeClass gives a node that a pod can run on.
    ///
    /// The pod is too large for every machine, does not tolerate a taint, or requires a label that no rung gives. It is
    /// a warning where the outcome rests on what the input does not show: the system pods of a node, pools that were
    /// made by hand, or a toleration that GKE may add.
    ///
    /// ```yaml
    /// apiVersion: cloud.google.com/v1
    /// kind: ComputeClass
    /// metadata: {name: small}
    /// spec:
    ///   nodePoolAutoCreation: {enabled: true}
    ///   priorities: [{machineType: n4-standard-4}, {machineType: c4-standard-4}]
    /// ---
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web}
    /// spec:
    ///   nodeSelector: {cloud.google.com/compute-class: small}
    ///   containers:
    ///   - name: app
    ///     image: web:1
    ///     resources: {requests: {cpu: 4}}
    /// ```
    ///
    /// Add a rung that suits the pod, or change what it asks. A node's allocatable is less than its machine's size.
    "pod-fits-no-rung", Error
}

#[derive(Clone)]
struct Verdict {
    severity: Severity,
    /// In the pod.
    path: &'static str,
    why: String,
    fix: String,
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let Some(survey) = findings.survey() else { return };
    let (cluster, world) = (&applied.cluster, survey.world());
    let classes: FxHashMap<_, _> = survey.classes().map(|(class, id, ladder)| (id, (class, ladder))).collect();
    let (mut verdicts, mut is_assumed) = (FxHashMap::default(), false);
    for (id, (kin, row)) in world.kins.iter().zip(&cluster.rows).enumerate() {
        let Route::Ladder(ladder) = &kin.route else { continue };
        let Some((class, ladder)) = classes.get(ladder).filter(|_| cluster.reports_on(&row.namespace)) else {
            continue;
        };
        // The class named `default` is everyone's only under a setting of the cluster's.
        if kin.needs.only_value(CLASS).is_none() && cluster.scenario.capacity.default_compute_class.is_none() {
            continue;
        }
        if !std::mem::replace(&mut is_assumed, true) {
            world.assumptions.clone().into_list().into_iter().for_each(|assumption| findings.assume(assumption));
        }
        let verdict = verdicts.entry((kin.profile, kin.requests)).or_insert_with(|| judge(&survey, class, ladder, id));
        let Some(Verdict { severity, path, why, fix }) = verdict.clone() else { continue };
        let holder = &row.template.as_ref().unwrap_or(&row.workload).head;
        findings
            .add(
                holder.field(holder.kind.template_path(path)),
                format!("{} fits no rung of {}", row.head(), class.head),
            )
            .severity(if row.existing > 0 { Severity::Warning } else { severity })
            .why(why)
            .fix(fix);
    }
}

fn judge(survey: &Survey<'_>, class: &ComputeClass, ladder: &Ladder, id: usize) -> Option<Verdict> {
    let (world, kin) = (survey.world(), &survey.world().kins[id]);
    let has_zones = !ladder.has_fallback && class.priorities.iter().all(|rung| !rung.settings.zones.is_empty());
    let is_zone =
        |misfit: &Misfit| matches!(misfit, Misfit::Affinity(key) if has_zones && labels::ZONES.contains(&key.as_str()));
    let misfits = ladder.rungs.iter().map(|rung| survey.misfit(rung, id).filter(|it| it.is_foreseen() || is_zone(it)));
    let misfits: Vec<_> = misfits.collect::<Option<_>>().filter(|_| !survey.has_node_for(id))?;

    let is_sure = |(index, misfit): (usize, &Misfit)| match misfit {
        Misfit::Affinity(key) => labels::follows_from_rung(key) || is_zone(misfit),
        Misfit::Taint(taint) => class.taints.contains(taint) || class.priorities[index].taints.contains(taint),
        _ => world.groups_of(&ladder.rungs[index]).all(|it| world.templates[it].allocatable.holds(&kin.requests) == 0),
    };
    let is_whole =
        class.creates_pools && !ladder.has_fallback && class.priorities.iter().all(|it| it.node_pools.is_empty());
    let severity =
        if is_whole && misfits.iter().enumerate().all(is_sure) { Severity::Error } else { Severity::Warning };
    let (path, fix) = match misfits.first()? {
        Misfit::Affinity(key) => (
            if kin.needs.selector.get(key).is_some() { "spec.nodeSelector" } else { "spec.affinity" },
            format!("Drop the pod's rule on {key}, or add a rung whose nodes meet it."),
        ),
        Misfit::Taint(taint) => {
            ("spec.tolerations", format!("Tolerate {}, or add a rung without that taint.", taint.key))
        }
        Misfit::Insufficient(resource) => {
            let nodes = ladder.rungs.iter().flat_map(|rung| world.groups_of(rung)).filter(|it| world.allows(id, *it));
            let most = nodes.filter_map(|it| world.templates[it].free.get(resource)).max().unwrap_or(0).max(0);
            let spelt = |amount| Room::quantity(resource, amount).readable(resource).to_string();
            let (asked, most) = (spelt(kin.requests.get(resource)?), spelt(most));
            let fix = format!(
                "Add a rung with more {resource}, or request less: the pod asks for {asked}, and a node has at most \
                 {most} free."
            );
            ("spec.containers[0].resources", fix)
        }
        Misfit::HostPort | Misfit::Neighbours => return None,
    };
    let why = format!("{} Its pods stay Pending.", survey.fleet.why_pending(&survey.one_pod(id)));
    Some(Verdict { severity, path, why, fix })
}

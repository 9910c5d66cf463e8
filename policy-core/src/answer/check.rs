use policy_api::plugin::Review;
use policy_api::{
    CheckReport, CheckRequest, ContainerSizes, InputSummary, OwnedPod, QosClass, QosSummary, Readiness,
    ReadinessCounts, ReadinessSummary, ResizeReadiness, WorkloadReport,
};

use crate::admission::{Applied, Fate, qos, totals};
use crate::model::{Assumptions, Cluster, Object, RESIZABLE, Release, Resources, Row, Workload};
use crate::plugins::{Vetted, vet};
use crate::prose::counted;
use crate::resize::readiness;

pub(super) fn answer(applied: &Applied, request: &CheckRequest, reviews: Vec<Review>) -> CheckReport {
    let cluster = &applied.cluster;
    let is_brief = request.detailed_up_to.is_some_and(|most| applied.rows().nth(most as usize).is_some());
    let describe = if is_brief { brief } else { detailed };
    let workloads: Vec<_> = applied.rows().map(|(row, fate)| describe(applied, row, fate)).collect();

    let mut ledgers: Vec<_> = applied.policies.iter().filter(|(namespace, _)| cluster.reports_on(namespace)).collect();
    ledgers.sort_unstable_by_key(|(namespace, _)| *namespace);
    let accounts = || {
        ledgers.iter().flat_map(|(namespace, policies)| {
            policies.ledger.accounts().iter().map(move |account| (*namespace, account))
        })
    };

    let mut assumptions = applied.assumptions.clone();
    super::assume_release(applied, &request.options, &mut assumptions);
    super::assume_quota_usage(accounts().map(|(namespace, account)| (namespace.as_str(), account)), &mut assumptions);
    assume_namespaces(cluster, &mut assumptions);
    let resize_access = crate::rbac::resize_access(cluster, &mut assumptions);
    let Vetted { runs: plugins, remarks } = vet(reviews, &[applied]);
    let crate::rules::Sifted { findings, silenced } = crate::rules::run(applied, &remarks, &mut assumptions);

    CheckReport {
        header: super::header(cluster.release, assumptions),
        input: input(cluster),
        qos_classes: QosClass::ALL.into_iter().filter_map(|class| qos_summary(class, &workloads)).collect(),
        resize_readiness: ReadinessSummary {
            cpu: count_readiness(&workloads, |resize| resize.cpu.readiness),
            memory: count_readiness(&workloads, |resize| resize.memory.readiness),
        },
        autoscaled: crate::simulate::autoscaled(cluster),
        plugins,
        quotas: accounts().map(|(namespace, account)| account.report(namespace)).collect(),
        resize_access,
        findings,
        silenced,
        workloads,
    }
}

fn assume_namespaces(cluster: &Cluster, assumptions: &mut Assumptions) {
    if let Some(head) = cluster.heads().find(|head| head.kind.is_namespaced() && head.meta.namespace.is_none()) {
        assumptions.add(format!("Objects that name no namespace are in {}.", cluster.namespace_of(head)));
    }
    if let hidden @ 1.. = cluster.rows.iter().filter(|row| !cluster.reports_on(&row.namespace)).count() {
        assumptions.add(format!("Other namespaces, with {}, are left out.", counted(hidden, "workload")));
    }
    cluster.scalers.ties.iter().for_each(|tie| assumptions.add(tie));
    let hpas = cluster.scalers.hpas.iter().map(|hpa| (&hpa.head, &hpa.spec.target));
    let scalers = hpas.chain(cluster.scalers.scaled_objects.iter().map(|scaled| (&scaled.head, &scaled.target)));
    let absent = scalers.filter(|(head, target)| {
        cluster.reports_on(cluster.namespace_of(head))
            && !target.name.is_empty()
            && cluster.target_index(head, target).is_none()
    });
    let absent = crate::prose::listed(absent.map(|(_, target)| target));
    if !absent.is_empty() {
        assumptions.add(format!("Targets of autoscalers that are not in the input are taken to exist: {absent}."));
    }
    if cluster.heads().any(|head| head.filled_in.is_some()) {
        assumptions.add("What a fragment or excerpt leaves out is valid, and holds no other container.");
    }
}

fn input(cluster: &Cluster) -> InputSummary {
    let mut summary = InputSummary { sources: cluster.sources.len() as u32, ..InputSummary::default() };
    for source in &cluster.sources {
        summary.objects += source.heads.len() as u32 + source.passed_over.values().sum::<u32>();
        summary.unreadable += source.unreadable;
        summary.unreadable_sources.extend((source.unreadable > 0).then(|| source.name.to_string()));
        let foreign = (source.foreign > 0).then_some(("(no kind)", source.foreign));
        for (kind, count) in source.passed_over.iter().map(|(kind, count)| (kind.as_str(), *count)).chain(foreign) {
            *summary.passed_over.entry(kind.to_owned()).or_default() += count;
        }
    }
    summary
}

fn qos_summary(qos_class: QosClass, workloads: &[WorkloadReport]) -> Option<QosSummary> {
    let count = workloads.iter().filter(|workload| workload.qos_class == Some(qos_class)).count() as u32;
    (count > 0).then(|| QosSummary {
        qos_class,
        workloads: count,
        under_pressure: qos::under_pressure(qos_class).to_owned(),
    })
}

fn count_readiness(workloads: &[WorkloadReport], pick: fn(&ResizeReadiness) -> Readiness) -> ReadinessCounts {
    let count =
        |wanted| workloads.iter().filter(|workload| workload.resize.as_ref().map(pick) == Some(wanted)).count() as u32;
    ReadinessCounts {
        live: count(Readiness::Live),
        restart: count(Readiness::Restart),
        impossible: count(Readiness::Impossible),
    }
}

fn brief(applied: &Applied, row: &Row, fate: &Fate) -> WorkloadReport {
    let (head, pod, release) = (row.head(), fate.pod.as_ref(), applied.cluster.release);
    let spec = pod.map(|pod| &*pod.spec);
    let totals = spec.map(totals::effective).unwrap_or_default();
    let unlimited =
        RESIZABLE.into_iter().filter(|resource| spec.is_some_and(|spec| !totals::is_limited(spec, resource)));
    WorkloadReport {
        kind: head.kind.to_string(),
        namespace: row.namespace.to_string(),
        name: head.meta.name.to_string(),
        file: head.origin.piece.file.to_string(),
        line: head.origin.line,
        replicas: fate.replicas,
        admitted_replicas: fate.admitted,
        qos_class: pod.map(|pod| qos::of(pod, release)),
        qos_reason: String::new(),
        admitted: fate.refusal.is_none(),
        messages: fate.refusal.as_ref().map(|refusal| refusal.messages()).unwrap_or_default(),
        requests: totals.requests.amounts(),
        limits: totals.limits.amounts(),
        unlimited: unlimited.map(str::to_owned).collect(),
        containers: Vec::new(),
        pod_resources: spec.and_then(|spec| spec.resources.as_ref()).map(Resources::sizes),
        overhead: spec.map(|spec| spec.overhead.amounts()).unwrap_or_default(),
        defaults: Vec::new(),
        pods: Vec::new(),
        resize: readiness::of(applied, row, fate),
    }
}

fn detailed(applied: &Applied, row: &Row, fate: &Fate) -> WorkloadReport {
    let (pod, release) = (fate.pod.as_ref(), applied.cluster.release);
    let containers = pod.into_iter().flat_map(|pod| pod.spec.all_containers()).map(|container| ContainerSizes {
        name: container.name.to_string(),
        role: container.role,
        requests: container.resources.requests.amounts(),
        limits: container.resources.limits.amounts(),
    });
    WorkloadReport {
        qos_reason: pod.map_or_else(|| why_unknown(row).to_owned(), |pod| qos::explain(pod, release)),
        containers: containers.collect(),
        defaults: fate.defaults.iter().map(|default| default.report()).collect(),
        pods: row.pods.iter().map(|stored| owned_pod(stored, release)).collect(),
        ..brief(applied, row, fate)
    }
}

fn why_unknown(row: &Row) -> &'static str {
    if row.template.as_ref().is_some_and(|template| template.lacks_containers) {
        "Its class depends on the containers that are left out."
    } else {
        "Its pods' size cannot be known from the input."
    }
}

fn owned_pod(stored: &Object<Workload>, release: Release) -> OwnedPod {
    let phase = stored.pod.status.as_ref().map(|status| status.phase.to_string()).unwrap_or_default();
    OwnedPod { name: stored.name().to_string(), phase, qos_class: qos::of(&stored.pod, release) }
}

mod history;
mod matching;
mod ranking;
mod steps;

use policy_api::{Basis, ObjectName, RankedWorkload, Recommendation, Unanswerable, VpaReport, VpaRequest};

use crate::admission::Applied;
use crate::autoscale::vpa::{self, Amounts, Config, Flags, Recommended, Resource};
use crate::model::{Assumptions, Cluster, Container, Kind, Name, Object, PodSpec, Vpa};
use crate::prose::{counted, listed};
use history::History;
use matching::Group;
use ranking::Ranker;

/// One workload's part of the report.
struct Entry {
    containers: Vec<(Recommendation, Recommended)>,
    ranked: Option<(RankedWorkload, Amounts)>,
}

pub(super) fn answer(applied: &Applied, request: &VpaRequest) -> Result<VpaReport, Unanswerable> {
    let cluster = &applied.cluster;
    super::mind_scenario(cluster, "spec.vpa")?;
    let flags = Flags::of(&cluster.scenario)?;
    let (mut assumptions, mut warnings) = (Assumptions::default(), unusable_input(cluster));
    let history = History::read(&request.usage, &flags, &mut assumptions)?;
    let (groups, unmatched) = matching::group(applied, &history.series, &mut assumptions);
    if groups.is_empty() {
        return Err(Unanswerable::new(match unmatched.first() {
            Some(first) => format!("no series of the history can be used, such as {}: {}", first.series, first.why),
            None => "the history has no series in that namespace".to_owned(),
        }));
    }

    let mut ranker = Ranker::new(applied);
    let mut entries = Vec::new();
    for group in &groups {
        warnings.extend(group.vpa.iter().flat_map(|vpa| refused(vpa, &flags)));
        let config = configure(applied, group, &flags);
        let mut recommender = history::replay(&config, &group.series, &mut assumptions);
        let recommendation = recommender.recommendation().to_vec();
        let mut containers = Vec::new();
        for (index, container) in config.containers.iter().enumerate() {
            let (name, place) = (&container.name, label(&group.name));
            if !recommendation[index].is_empty() {
                let described = steps::describe(&config, &mut recommender, index, group.name.clone());
                containers.push((described, recommendation[index]));
            } else if Resource::BOTH.iter().any(|resource| container.controls(*resource)) {
                assumptions.add(format!("The history has nothing to size container {name}{place} by, so it stays."));
            }
            if !container.is_observed && !group.rows.is_empty() {
                assumptions.add(format!(
                    "Container {name}{place} is not in the template, so it is taken to be injected, and is not patched."
                ));
            }
        }
        entries.push(Entry { containers, ranked: ranker.rank(group, &config, &recommendation) });
    }
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.ranked.as_ref().map(|(_, waste)| ranking::weight(*waste))));
    assume(applied, request, &groups, &mut assumptions);

    let summary = summary(&entries);
    let (containers, workloads): (Vec<_>, Vec<_>) =
        entries.into_iter().map(|entry| (entry.containers, entry.ranked)).unzip();
    Ok(VpaReport {
        header: policy_api::Header { basis: Basis::Source, ..super::header(cluster.release, assumptions) },
        summary,
        containers: containers.into_iter().flatten().map(|(container, _)| container).collect(),
        workloads: workloads.into_iter().flatten().map(|(workload, _)| workload).collect(),
        unmatched,
        warnings,
    })
}

/// The group's containers: the template's, then those that only the history has.
fn configure(applied: &Applied, group: &Group<'_>, flags: &Flags) -> Config {
    let own = group.spec().map_or(&[][..], |spec| &spec.containers);
    let extra = group.extra.iter().map(|name| Container { name: name.clone(), ..Container::default() });
    let spec = PodSpec { containers: own.iter().cloned().chain(extra).collect(), ..PodSpec::default() };
    let no_policy = Vpa::default();
    let vpa = group.vpa.map_or(&no_policy, |vpa| vpa);
    let mut config = Config::new(vpa, flags, &spec, applied.server(&group.name.namespace).limit_ranges);
    let template = group.rows.first().and_then(|(row, _)| row.template.as_ref());
    for container in &mut config.containers {
        container.is_observed = template.is_some_and(|template| template.pod.spec.container(&container.name).is_some());
    }
    config
}

/// ` of web`, or nothing.
fn label(workload: &ObjectName) -> String {
    if workload.name.is_empty() { String::new() } else { format!(" of {}", workload.name) }
}

fn unusable_input(cluster: &Cluster) -> Vec<String> {
    let unreadable = cluster.sources.iter().filter(|source| source.unreadable > 0);
    let unreadable = unreadable.map(|source| format!("{} has a document that cannot be read", source.name));
    let undecodable = cluster
        .heads()
        .filter(|head| head.kind == Kind::VerticalPodAutoscaler && head.is_undecodable(cluster.release))
        .map(|head| format!("{head} would be refused, so its policy is not applied"));
    unreadable.chain(undecodable).map(|what| format!("{what}; `podfit check` says why.")).collect()
}

fn refused(vpa: &Object<Vpa>, flags: &Flags) -> Option<String> {
    let cause = vpa::faults(vpa, flags).into_iter().next()?;
    Some(format!("{} would be refused: {}. {}", vpa.head, cause.message(), cause.fix))
}

fn assume(applied: &Applied, request: &VpaRequest, groups: &[Group<'_>], assumptions: &mut Assumptions) {
    let cluster = &applied.cluster;
    if cluster.scenario.vpa_flags.is_empty() {
        assumptions.add("The recommender has upstream's default flags. A Scenario's vpaFlags sets others.");
    }
    let applies: rustc_hash::FxHashSet<_> =
        groups.iter().filter_map(|it| Some(std::rc::Rc::as_ptr(&it.vpa?.head))).collect();
    let idle = cluster.vertical.vpas.iter().filter(|vpa| !applies.contains(&std::rc::Rc::as_ptr(&vpa.head)));
    let idle: Vec<&Name> =
        idle.filter(|vpa| cluster.reports_on(cluster.namespace_of(&vpa.head))).map(Object::name).collect();
    if !idle.is_empty() {
        assumptions.add(format!("The policy of VPA {} applies to nothing in the history.", listed(idle)));
    }
    if groups.iter().any(|group| !group.rows.is_empty()) {
        super::assume_release(applied, &request.options, assumptions);
        assumptions.add(
            "Waste is for the replica counts in the input, which an HPA on utilization would raise once requests fall. \
             In the ranking, a core weighs as much as 4Gi.",
        );
        assumptions.add(if cluster.nodes.is_empty() {
            "Each workload's resize is judged alone, on nodes that have room and whose kubelet applies it."
        } else {
            "Each workload's resize is judged alone; `podfit resize` lists what that assumes."
        });
    }
}

fn summary(entries: &[Entry]) -> String {
    let containers: Vec<_> = entries.iter().flat_map(|entry| &entry.containers).collect();
    let ranked: Vec<_> = entries.iter().filter_map(|entry| entry.ranked.as_ref()).collect();
    let advice = |(container, recommended): &&(Recommendation, Recommended)| {
        format!("{} for {}", in_words(recommended.target), container.name)
    };
    match (ranked.as_slice(), entries) {
        _ if containers.is_empty() => {
            "The VPA recommends nothing: its policy leaves out all that the history has.".to_owned()
        }
        ([], [_]) => format!("The VPA recommends {}.", listed(containers.iter().map(advice))),
        ([], _) => format!(
            "The VPA has recommendations for {} of {}.",
            counted(containers.len(), "container"),
            counted(entries.len(), "workload")
        ),
        ([(only, waste)], _) => {
            let advice = listed(containers.iter().map(advice));
            let standing =
                if only.replicas == 0 { "runs no pods".to_owned() } else { format!("requests {}", excess(*waste)) };
            format!("The VPA recommends {advice}: {} {} {standing}.", only.workload.kind, only.workload.name)
        }
        ([(worst, waste), ..], _) => {
            let total =
                Amounts::from_fn(|it| ranked.iter().fold(0, |sum: i64, (_, waste)| sum.saturating_add(waste[it])));
            let lead = format!("Together, {} request {}", counted(ranked.len(), "workload"), excess(total));
            match ranking::weight(*waste) {
                1.. => format!("{lead}; {} {} wastes the most.", worst.workload.kind, worst.workload.name),
                _ => format!("{lead}."),
            }
        }
    }
}

/// `476m of CPU with 512Mi of memory`.
fn in_words(amounts: Amounts) -> String {
    amounts.iter().map(|(resource, amount)| amount_of(resource, amount)).collect::<Vec<_>>().join(" with ")
}

fn amount_of(resource: Resource, amount: i64) -> String {
    let noun = if resource == Resource::Cpu { "CPU" } else { "memory" };
    format!("{} of {noun}", resource.quantity(amount).readable(resource.name()))
}

/// `2 of CPU too much and 1Gi of memory too little`.
fn excess(waste: Amounts) -> String {
    let part = |resource| {
        let side = if waste[resource] > 0 { "much" } else { "little" };
        (waste[resource] != 0).then(|| format!("{} too {side}", amount_of(resource, waste[resource].saturating_abs())))
    };
    let parts = listed(Resource::BOTH.into_iter().filter_map(part));
    if parts.is_empty() { "just what is recommended".to_owned() } else { parts }
}

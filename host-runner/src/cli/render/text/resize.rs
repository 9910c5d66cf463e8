use anstyle::Style;
use podfit::api::{Amounts, ContainerRole, Outcome, PodOutcome, ResizeReport, Sizes, Stage, Verdict};

use super::{before_and_after, ceilings, kind_and_name, node, quotas, release};
use crate::render::page::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Page, display_width};
use crate::render::table::{Cell, titles};

pub(crate) fn render(page: &mut Page, report: &ResizeReport) {
    page.hanging(&[(outcome_style(report.outcome), report.outcome.as_str()), (PLAIN, ": ")], &report.summary);
    stages(page, report);
    ways_out(page, report);
    sizes(page, report);
    unsettled(page, report);
    report
        .containers
        .iter()
        .filter_map(|container| container.runtime.as_ref())
        .for_each(|runtime| ceilings::render(page, runtime));
    pods(page, report);
    node::rooms(page, &report.nodes);
    report.billing.iter().for_each(|billing| node::billing(page, billing));
    node::cgroup_writes(page, &report.cgroup_writes, report.outcome.lands());
    quotas::render(page, "Quotas afterwards", &report.quotas);
    page.bullets("Warnings", &report.irreversible.iter().chain(&report.warnings).cloned().collect::<Vec<_>>());
    commands(page, report);
    node::prerequisites(page, &report.prerequisites);
    page.bullets("Assumptions", &report.header.assumptions);
    page.gap();
    page.paragraph(0, &release(&report.header));
}

fn outcome_style(outcome: Outcome) -> Style {
    match outcome {
        Outcome::NoChange | Outcome::InPlace => GOOD,
        Outcome::Restart | Outcome::Deferred => CAUTION,
        Outcome::Blocked | Outcome::Infeasible | Outcome::Rejected => BAD,
    }
}

fn stages(page: &mut Page, report: &ResizeReport) {
    let target = &report.target;
    page.heading(&format!("Stages for {} in {}", kind_and_name(&target.kind, &target.name), target.namespace));
    let names = report.stages.iter().map(|stage| display_width(&stage.name)).max().unwrap_or(0);
    let verdicts = report.stages.iter().map(|stage| verdict(stage.verdict).1.len()).max().unwrap_or(0);
    for stage in &report.stages {
        let (style, verdict) = verdict(stage.verdict);
        let lead = [(style, &*format!("  {verdict:verdicts$}")), (PLAIN, &format!("  {:names$}  ", stage.name))];
        page.hanging(&lead, &stage.detail);
        causes(page, stage);
    }
}

fn verdict(verdict: Verdict) -> (Style, &'static str) {
    match verdict {
        Verdict::Passed => (GOOD, "passed"),
        Verdict::Assumed => (CAUTION, "assumed"),
        Verdict::Failed => (BAD, "failed"),
        Verdict::NotReached => (DIM, "not reached"),
    }
}

fn causes(page: &mut Page, stage: &Stage) {
    for cause in &stage.causes {
        page.gap();
        for (label, text) in [("Kubernetes: ", &cause.message), ("why: ", &cause.why), ("fix: ", &cause.fix)] {
            if !text.is_empty() {
                page.hanging(&[(BOLD, &format!("{label:>16}"))], text);
            }
        }
        page.gap();
    }
}

fn ways_out(page: &mut Page, report: &ResizeReport) {
    if report.no_way_out.is_some() || !report.ways_out.is_empty() {
        page.heading("The way out");
    }
    report.no_way_out.iter().for_each(|text| page.paragraph(2, text));
    for way in &report.ways_out {
        page.paragraph(2, &way.summary);
        page.line(&[(PLAIN, "    "), (PLAIN, &way.command)]);
    }
}

/// The values on which the spec, the kubelet and the runtime will go on disagreeing.
fn unsettled(page: &mut Page, report: &ResizeReport) {
    let mut rows = Vec::new();
    for container in &report.containers {
        let sections = [
            ("request", [Some(&container.requests), Some(&container.allocated), Some(&container.actual.requests)]),
            ("limit", [Some(&container.limits), None, Some(&container.actual.limits)]),
        ];
        for (resource, (noun, amounts)) in
            ["cpu", "memory"].into_iter().flat_map(|resource| sections.map(|section| (resource, section)))
        {
            let [desired, allocated, actual] =
                amounts.map(|amounts| amounts.map_or("", |amounts| amounts.get(resource).unwrap_or("none")));
            if desired != actual {
                rows.push(
                    [&container.name, &format!("{resource} {noun}"), desired, allocated, actual].map(Cell::plain),
                );
            }
        }
    }
    if !rows.is_empty() {
        page.heading("Where it stands afterwards");
        page.table(2, [titles(["CONTAINER", "VALUE", "DESIRED", "ALLOCATED", "ACTUAL"])].into_iter().chain(rows));
    }
}

/// Shows what was asked for, which is also what the pod gets unless the resize is refused.
fn sizes(page: &mut Page, report: &ResizeReport) {
    page.heading(if report.outcome.lands() { "Sizes" } else { "Sizes asked for" });
    let (before, asked) = (report.qos_class_before, report.qos_class_asked);
    let class = match report.qos_class {
        after if after != asked => format!("{before} → {asked} was asked for; the pod stays {after}."),
        after if after != before => format!("{before} → {after}."),
        _ => format!("{before}, before and after."),
    };
    page.paragraph(2, &format!("QoS class: {class}"));
    page.gap();

    let lands = report.outcome.lands();
    let mut rows = vec![titles(["CONTAINER", "RESOURCE", "REQUEST", "LIMIT", if lands { "RESTARTS" } else { "" }])];
    if let Some(pod) = &report.pod_resources {
        rows.extend(size_rows("(pod level)", &pod.before, &pod.asked, None));
    }
    for container in &report.containers {
        let name = match container.role {
            ContainerRole::App => container.name.clone(),
            role => format!("{} ({})", container.name, role.describe()),
        };
        rows.extend(size_rows(&name, &container.before, &container.asked, lands.then_some(container.restarts)));
    }
    page.table(2, rows);

    page.gap();
    let explained = report.containers.iter().filter(|container| !container.reason.is_empty());
    page.table(
        2,
        explained.map(|container| [Cell::plain(format!("{}:", container.name)), Cell::plain(&container.reason)]),
    );
}

/// A row each for CPU and memory, and for any other resource that changes.
fn size_rows(name: &str, before: &Sizes, asked: &Sizes, restarts: Option<bool>) -> Vec<[Cell; 5]> {
    let mut resources = vec!["cpu", "memory"];
    for (one, other) in [(&before.requests, &asked.requests), (&before.limits, &asked.limits)] {
        for (resource, _) in one.iter().chain(other.iter()) {
            if one.get(resource) != other.get(resource) && !resources.contains(&resource) {
                resources.push(resource);
            }
        }
    }
    let row = |(index, resource)| {
        [
            Cell::plain(if index == 0 { name } else { "" }),
            Cell::plain(resource),
            change(resource, &before.requests, &asked.requests),
            change(resource, &before.limits, &asked.limits),
            match restarts.filter(|_| index == 0) {
                Some(true) => Cell::styled(CAUTION, "yes"),
                Some(false) => Cell::plain("no"),
                None => Cell::plain(""),
            },
        ]
    };
    resources.into_iter().enumerate().map(row).collect()
}

fn change(resource: &str, before: &Amounts, asked: &Amounts) -> Cell {
    let [before, asked] = [before, asked].map(|amounts| amounts.get(resource).unwrap_or("none"));
    before_and_after(before, asked)
}

fn pods(page: &mut Page, report: &ResizeReport) {
    let pods = &report.pods;
    if pods.len() < 2 {
        return;
    }
    page.heading("Pods");
    // Pods that fare alike share one summary.
    for alike in pods.chunk_by(|one, other| (one.outcome, &one.summary) == (other.outcome, &other.summary)) {
        let names: Vec<_> = alike.iter().map(pod_name).collect();
        let outcome = alike[0].outcome;
        page.hanging(&[(outcome_style(outcome), &format!("  {:12}", outcome.as_str()))], &names.join(", "));
        if alike[0].summary != report.summary {
            page.paragraph(14, &alike[0].summary);
        }
    }
}

fn pod_name(pod: &PodOutcome) -> String {
    match &pod.node {
        Some(node) => format!("{} on {node}", pod.name),
        None => pod.name.clone(),
    }
}

fn commands(page: &mut Page, report: &ResizeReport) {
    if report.commands.is_empty() {
        return;
    }
    page.heading(match report.outcome {
        Outcome::Rejected if report.pods.iter().any(|pod| pod.outcome != Outcome::Rejected) => {
            "The command, which would go through for some pods and be refused for the rest"
        }
        Outcome::Rejected => "The command that would be refused",
        Outcome::NoChange => "The command, which would change nothing",
        outcome if outcome.lands() => "To make this change, run",
        _ => "The command that asks for this",
    });
    for command in &report.commands {
        page.line(&[(PLAIN, "  "), (PLAIN, command)]);
    }
}

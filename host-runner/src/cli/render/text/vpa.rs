use podfit::api::{Amounts, ObjectName, RankedWorkload, Recommendation, VpaReport};

use super::kind_and_name;
use crate::render::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page};
use crate::render::table::{Cell, titles};

/// Past these, the rest is left to `--explain`.
const WORKED_CONTAINERS: usize = 3;
const LISTED: usize = 10;

pub(crate) fn render(page: &mut Page, report: &VpaReport, explain: bool) {
    let listed = if explain { usize::MAX } else { LISTED };
    page.paragraph(0, &report.summary);
    ranking(page, &report.workloads);
    recommendations(page, &report.containers);

    let is_worked = explain || report.containers.len() <= WORKED_CONTAINERS;
    report.containers.iter().filter(|_| is_worked).for_each(|container| working(page, container));
    report.workloads.iter().take(listed).for_each(|workload| change(page, workload));

    let unmatched = report.unmatched.iter().take(listed).map(|it| format!("{}: {}.", it.series, it.why));
    let rest = report.unmatched.len().saturating_sub(listed);
    let unmatched: Vec<_> = unmatched.chain((rest > 0).then(|| format!("And {rest} more."))).collect();
    page.bullets("Series left out", &unmatched);
    page.bullets("Warnings", &report.warnings);
    page.bullets("Assumptions", &report.header.assumptions);
    if !is_worked || rest > 0 || report.workloads.len() > listed {
        page.gap();
        page.line(&[(DIM, "--explain shows each container's working, and every patch and series.")]);
    }
}

fn name(workload: &ObjectName) -> String {
    if workload.kind.is_empty() { workload.name.clone() } else { kind_and_name(&workload.kind, &workload.name) }
}

fn amount(amounts: &Amounts, resource: &str) -> Cell {
    Cell::plain(amounts.get(resource).unwrap_or("-"))
}

fn ranking(page: &mut Page, workloads: &[RankedWorkload]) {
    if workloads.is_empty() {
        return;
    }
    let rows = workloads.iter().map(|it| {
        let resize = it.resize.as_ref().map_or(Cell::plain("no pods"), |resize| {
            Cell::styled(if resize.outcome.lands() { GOOD } else { BAD }, resize.outcome.as_str())
        });
        let [namespace, name, replicas] =
            [it.workload.namespace.clone(), name(&it.workload), it.replicas.to_string()].map(Cell::plain);
        [namespace, name, replicas, amount(&it.waste, "cpu"), amount(&it.waste, "memory"), resize]
    });
    page.gap();
    page.table(
        0,
        [titles(["NAMESPACE", "WORKLOAD", "REPLICAS", "CPU WASTE", "MEMORY WASTE", "RESIZE"])].into_iter().chain(rows),
    );
}

fn recommendations(page: &mut Page, containers: &[Recommendation]) {
    if containers.is_empty() {
        return;
    }
    let rows = containers.iter().flat_map(|it| {
        it.target.iter().enumerate().map(|(index, (resource, target))| {
            let first = |text: &str| Cell::plain(if index == 0 { text } else { "" });
            [
                first(&it.workload.namespace),
                first(&name(&it.workload)),
                first(&it.name),
                Cell::plain(resource),
                amount(&it.lower_bound, resource),
                Cell::styled(BOLD, target),
                amount(&it.upper_bound, resource),
            ]
        })
    });
    let title = |title, part: fn(&ObjectName) -> &String| {
        if containers.iter().all(|it| part(&it.workload).is_empty()) { "" } else { title }
    };
    let (namespace, workload) = (title("NAMESPACE", |it| &it.namespace), title("WORKLOAD", |it| &it.name));
    page.gap();
    page.table(
        0,
        [titles([namespace, workload, "CONTAINER", "", "LOWER BOUND", "TARGET", "UPPER BOUND"])]
            .into_iter()
            .chain(rows),
    );
}

fn working(page: &mut Page, container: &Recommendation) {
    let owner =
        if container.workload.name.is_empty() { String::new() } else { format!(" of {}", name(&container.workload)) };
    page.heading(&format!("Working for {}{owner}", container.name));
    let both =
        |amounts: &Amounts| Cell::plain(amounts.iter().map(|(_, quantity)| quantity).collect::<Vec<_>>().join(" / "));
    let rows = container.steps.iter().map(|step| {
        [
            Cell::plain(&step.name),
            both(&step.lower_bound),
            both(&step.target),
            both(&step.upper_bound),
            Cell::plain(&step.detail),
        ]
    });
    page.table(2, [titles(["STEP", "LOWER BOUND", "TARGET", "UPPER BOUND", ""])].into_iter().chain(rows));
}

fn change(page: &mut Page, ranked: &RankedWorkload) {
    let Some(patch) = ranked.command.as_ref().or(ranked.patch.as_ref()) else { return };
    page.heading(&format!("Patch for {}", name(&ranked.workload)));
    page.line(&[(PLAIN, "  "), (PLAIN, patch)]);
    if let Some(resize) = &ranked.resize {
        page.hanging(&[(DIM, "  In place: ")], &resize.summary);
    }
}

use podfit::api::{
    CheckReport, DefaultedValue, QosSummary, Readiness, ReadinessCounts, ReadinessSummary, ResizeReadiness, Severity,
    SilencedBy, WorkloadReport,
};

use super::{count, finding, kind_and_name, quotas, release, severity_style};
use crate::render::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page};
use crate::render::table::{Cell, titles};

/// Beyond this many workloads, their explanations would bury the findings.
pub(crate) const EXPLAINED_UNASKED: u32 = 25;

pub(crate) fn render(page: &mut Page, report: &CheckReport, explain: bool) {
    if !report.workloads.is_empty() {
        workloads(page, &report.workloads);
        if explain || report.workloads.len() <= EXPLAINED_UNASKED as usize {
            explanations(page, &report.workloads);
        } else {
            page.gap();
            page.paragraph(0, "--explain shows the reasons for each class, default and resize verdict.");
        }
    }
    classes(page, &report.qos_classes);
    if report.workloads.len() > 1 {
        fleet_readiness(page, &report.resize_readiness);
    }
    quotas::render(page, "Quotas", &report.quotas);
    super::access::render(page, &report.resize_access);
    for finding in &report.findings {
        finding::render(page, finding);
    }
    page.bullets("Assumptions", &report.header.assumptions);
    closing(page, report);
}

fn workloads(page: &mut Page, workloads: &[WorkloadReport]) {
    let titles =
        titles(["NAMESPACE", "WORKLOAD", "REPLICAS", "QOS", "CPU REQ/LIM", "MEMORY REQ/LIM", "RESIZE", "ADMITTED"]);
    let rows = workloads.iter().map(|workload| {
        [
            Cell::plain(&workload.namespace),
            Cell::plain(kind_and_name(&workload.kind, &workload.name)),
            Cell::plain(workload.replicas.to_string()),
            Cell::plain(workload.qos_class.map_or("?", |class| class.as_str())),
            Cell::plain(size(workload, "cpu")),
            Cell::plain(size(workload, "memory")),
            Cell::plain(workload.resize.as_ref().map_or("?".to_owned(), readiness)),
            admitted(workload),
        ]
    });
    page.table(0, [titles].into_iter().chain(rows));
}

pub(in crate::render) fn size(workload: &WorkloadReport, resource: &str) -> String {
    if workload.qos_class.is_none() {
        return "?".to_owned();
    }
    let request = workload.requests.get(resource);
    let limit = workload.limits.get(resource).filter(|_| !workload.unlimited.iter().any(|name| name == resource));
    format!("{} / {}", request.unwrap_or("none"), limit.unwrap_or("none"))
}

/// CPU's, then memory's if that differs.
pub(in crate::render) fn readiness(resize: &ResizeReadiness) -> String {
    let [cpu, memory] = [&resize.cpu, &resize.memory]
        .map(|it| if it.readiness == Readiness::Impossible { "no" } else { it.readiness.as_str() });
    if cpu == memory { cpu.to_owned() } else { format!("{cpu} / {memory}") }
}

fn explain_readiness(page: &mut Page, ResizeReadiness { cpu, memory }: &ResizeReadiness) {
    let resources = if cpu == memory { vec![("CPU or memory", cpu)] } else { vec![("CPU", cpu), ("memory", memory)] };
    for (resource, state) in resources {
        page.paragraph(4, &format!("Resize of {resource}: {}. {}", state.readiness.as_str(), state.why));
    }
}

fn fleet_readiness(page: &mut Page, summary: &ReadinessSummary) {
    page.heading("Resize readiness");
    let row = |(resource, counts): (&str, ReadinessCounts)| {
        [
            resource.to_owned(),
            format!("{} live", counts.live),
            format!("{} with a restart", counts.restart),
            format!("{} impossible", counts.impossible),
        ]
        .map(Cell::plain)
    };
    page.table(2, [("CPU", summary.cpu), ("Memory", summary.memory)].map(row));
}

fn admitted(workload: &WorkloadReport) -> Cell {
    match workload.admitted_replicas {
        _ if workload.admitted => Cell::plain("yes"),
        some if 0 < some && some < workload.replicas => Cell::styled(BAD, format!("{some} of {}", workload.replicas)),
        _ => Cell::styled(BAD, "no"),
    }
}

fn explanations(page: &mut Page, workloads: &[WorkloadReport]) {
    let one_namespace = workloads.windows(2).all(|pair| pair[0].namespace == pair[1].namespace);
    let explained: Vec<_> = workloads.iter().filter(|workload| workload.qos_class.is_some()).collect();
    if !explained.is_empty() {
        page.heading("Classes, defaults and resizing");
    }
    for alike in explained.chunk_by(|one, other| {
        (&one.qos_reason, &one.defaults, &one.resize) == (&other.qos_reason, &other.defaults, &other.resize)
    }) {
        for workload in alike {
            let place = if one_namespace { String::new() } else { format!(" in {}", workload.namespace) };
            page.line(&[(PLAIN, "  "), (BOLD, &kind_and_name(&workload.kind, &workload.name)), (PLAIN, &place)]);
        }
        page.paragraph(4, &alike[0].qos_reason);
        page.table(4, alike[0].defaults.iter().map(default));
        alike[0].resize.iter().for_each(|resize| explain_readiness(page, resize));
    }
}

fn default(default: &DefaultedValue) -> [Cell; 3] {
    [
        Cell::plain(format!("{}:", default.container.as_deref().unwrap_or("pod level"))),
        Cell::plain(format!("{} = {}", default.field, default.value)),
        Cell::styled(DIM, format!("from {}", default.source)),
    ]
}

fn classes(page: &mut Page, classes: &[QosSummary]) {
    if !classes.is_empty() {
        page.heading("Under node pressure");
    }
    let row = |class: &QosSummary| {
        [Cell::plain(format!("{} ({})", class.qos_class, class.workloads)), Cell::plain(&class.under_pressure)]
    };
    page.table(2, classes.iter().map(row));
}

/// `3 workloads, 1 error, 0 warnings`.
pub(in crate::render) fn counts(report: &CheckReport) -> String {
    let found = |severity| report.findings.iter().filter(|finding| finding.severity == severity).count();
    let mut counts = vec![
        count(report.workloads.len(), "workload"),
        count(found(Severity::Error), "error"),
        count(found(Severity::Warning), "warning"),
    ];
    if let notes @ 1.. = found(Severity::Info) {
        counts.push(format!("{notes} info"));
    }
    let known = report.silenced.iter().filter(|finding| finding.by == SilencedBy::Baseline).count();
    for (number, what) in [(report.silenced.len() - known, "silenced"), (known, "in the baseline")] {
        counts.extend((number > 0).then(|| format!("{number} {what}")));
    }
    if let others @ 1.. = report.input.passed_over.values().map(|objects| *objects as usize).sum() {
        counts.push(format!("{} passed over", count(others, "object")));
    }
    if let failed @ 1.. = report.plugins.iter().filter(|plugin| plugin.error.is_some()).count() {
        counts.push(format!("{} failed", count(failed, "plugin")));
    }
    counts.join(", ")
}

fn closing(page: &mut Page, report: &CheckReport) {
    let style = match report.findings.iter().map(|finding| finding.severity).max() {
        _ if report.plugins.iter().any(|plugin| plugin.error.is_some()) => BAD,
        Some(worst @ (Severity::Error | Severity::Warning)) => severity_style(worst),
        _ if report.input.objects == 0 => PLAIN,
        _ => GOOD,
    };
    page.gap();
    // Never wrapped, so that `tail -1` gives all of it.
    page.line(&[(style, &counts(report)), (PLAIN, ". "), (PLAIN, &release(&report.header))]);
}

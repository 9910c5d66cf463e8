use anstyle::Style;
use podfit::api::{ContainerRole, Cpu, CpuOwner, NumaReport, PlacedContainer};

use super::{kind_and_name, release};
use crate::render::page::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Page};
use crate::render::table::{Cell, titles};

pub(crate) fn render(page: &mut Page, report: &NumaReport) {
    let verdict = if report.admitted { (GOOD, "admitted") } else { (BAD, "rejected") };
    page.hanging(&[verdict, (PLAIN, ": ")], &report.summary);
    for cause in &report.causes {
        page.gap();
        let why = if report.summary.contains(&cause.why) { "" } else { &cause.why };
        for (label, text) in [("Kubernetes: ", cause.message.as_str()), ("why: ", why), ("fix: ", &cause.fix)] {
            if !text.is_empty() {
                page.hanging(&[(BOLD, &format!("{label:>14}"))], text);
            }
        }
    }
    containers(page, report);
    grid(page, report);
    page.bullets("Alignment", &report.alignment);
    page.bullets("Warnings", &report.warnings);
    page.bullets("Assumptions", &report.header.assumptions);
    page.gap();
    page.paragraph(0, &release(&report.header));
}

fn name(container: &PlacedContainer) -> String {
    match container.role {
        ContainerRole::App => container.name.clone(),
        role => format!("{} ({})", container.name, role.describe()),
    }
}

fn containers(page: &mut Page, report: &NumaReport) {
    let target = &report.target;
    let pod = format!("{} in {} ({})", kind_and_name(&target.kind, &target.name), target.namespace, report.qos_class);
    page.heading(&format!("What {pod} {}", if report.admitted { "gets" } else { "would get" }));
    let rows = report.containers.iter().map(|container| {
        [name(container), container.cpu.describe(), container.memory.describe(), container.cfs_quota.describe()]
            .map(Cell::plain)
    });
    page.table(2, [titles(["CONTAINER", "CPUS", "MEMORY", "CFS QUOTA"])].into_iter().chain(rows));

    page.gap();
    let facts = [
        ("Pod pool:", report.pod_pool.as_ref().map(|pool| pool.describe())),
        ("Pod shared pool:", report.shared_pool.as_ref().map(|pool| pool.describe())),
        ("Pod CFS quota:", Some(report.cfs_quota.describe())),
    ];
    page.table(2, facts.into_iter().filter_map(|(label, fact)| Some([Cell::plain(label), Cell::plain(fact?)])));
    page.gap();
    page.table(2, report.containers.iter().map(|it| [Cell::plain(format!("{}:", it.name)), Cell::plain(&it.reason)]));
}

/// A column a core, and a row a thread.
fn grid(page: &mut Page, report: &NumaReport) {
    const INDENT: &str = "   ";
    page.heading(&report.node.as_ref().map_or("The node".to_owned(), |name| format!("Node {name}")));
    page.paragraph(2, &report.managers.describe());
    let cpus = report.numa_nodes.iter().flat_map(|node| &node.cores).flat_map(|core| &core.cpus);
    let digits = cpus.map(|cpu| cpu.id).max().unwrap_or(0).to_string().len();
    let cores_a_line = (page.width - INDENT.len()) / (digits + 4);
    let cell = |cpu: &Cpu| (style(&cpu.owner), format!(" {:digits$} {} ", cpu.id, report.mark(&cpu.owner)));
    for node in &report.numa_nodes {
        page.gap();
        page.paragraph(2, &node.describe());
        for (index, cores) in node.cores.chunks(cores_a_line).enumerate() {
            if index > 0 {
                page.gap();
            }
            for thread in 0..cores[0].cpus.len() {
                let cells: Vec<_> = cores.iter().filter_map(|core| core.cpus.get(thread)).map(cell).collect();
                let pieces = cells.iter().map(|(style, text)| (*style, text.as_str()));
                page.line(&[(PLAIN, INDENT)].into_iter().chain(pieces).collect::<Vec<_>>());
            }
        }
    }
    page.gap();
    let legend = report.legend().into_iter().map(|(mark, meaning)| format!("{mark} = {meaning}"));
    page.paragraph(2, &format!("A column is a core. {}", legend.collect::<Vec<_>>().join("; ")));
}

fn style(owner: &CpuOwner) -> Style {
    match owner {
        CpuOwner::Container(_) => GOOD,
        CpuOwner::PodShared | CpuOwner::PodIdle => CAUTION,
        CpuOwner::OtherPod(_) | CpuOwner::Taken | CpuOwner::Reserved => PLAIN,
        CpuOwner::NodeShared => DIM,
    }
}

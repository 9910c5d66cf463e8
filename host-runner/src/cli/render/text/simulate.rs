use podfit::api::{Remedy, SimulateReport};

use super::{kind_and_name, plot, release};
use crate::render::page::{BOLD, CAUTION, DIM, GOOD, PLAIN, Page, display_width};

pub(crate) fn render(page: &mut Page, report: &SimulateReport) {
    page.paragraph(0, &report.summary);
    page.gap();
    let (target, horizon) = (&report.target, plots::elapsed(report.duration_seconds));
    let (name, load) = (kind_and_name(&target.kind, &target.name), report.load.trim_end_matches('.'));
    page.paragraph(0, &format!("{name} in {}, over {horizon}. Load: {load}.", target.namespace));
    plot::render(page, report);

    let problems = report.runs.iter().take(1).flat_map(|run| &run.summary.problems).map(|problem| &problem.message);
    page.bullets("Also", &problems.filter(|message| !report.summary.contains(*message)).cloned().collect::<Vec<_>>());
    let capacity = report.runs.first().and_then(|run| run.summary.capacity.as_ref());
    let bounds = capacity.iter().flat_map(|it| &it.bounds);
    let bounds: Vec<_> = bounds.map(|bound| format!("At {}: {}", plots::elapsed(bound.time), bound.message)).collect();
    page.bullets("What binds, in order", &bounds);
    runs(page, report);
    if !report.remedies.is_empty() {
        page.heading("Remedies, each simulated on the same load, best first");
    }
    report.remedies.iter().zip(1..).for_each(|(it, rank)| remedy(page, rank, it));
    page.bullets("Assumptions", &report.header.assumptions);
    page.gap();
    page.paragraph(0, &release(&report.header));
}

fn runs(page: &mut Page, report: &SimulateReport) {
    let columns: Vec<_> = report.runs.iter().map(|run| (&run.name, plots::figures(&run.summary))).collect();
    let Some((_, rows)) = columns.first() else { return };
    let labels = rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    let width = |index: usize| {
        let (name, figures) = &columns[index];
        figures.iter().map(|(_, value)| value.len()).fold(display_width(name), usize::max) + 3
    };
    let across = |text: &dyn Fn(usize) -> String| -> String {
        (0..columns.len()).map(|index| format!("{:>1$}", text(index), width(index))).collect()
    };
    page.gap();
    page.line(&[(BOLD, &format!("{:1$}", "Runs", labels + 2)), (DIM, &across(&|index| columns[index].0.clone()))]);
    for (row, (label, _)) in rows.iter().enumerate() {
        page.line(&[
            (PLAIN, &format!("  {label:labels$}")),
            (PLAIN, &across(&|index| columns[index].1[row].1.clone())),
        ]);
    }
    for run in &report.runs[1..] {
        page.gap();
        page.hanging(&[(PLAIN, &format!("  {}: ", run.name))], &run.summary.sentence);
    }
}

fn remedy(page: &mut Page, rank: usize, remedy: &Remedy) {
    if rank > 1 {
        page.gap();
    }
    let verdict = (if remedy.cures { GOOD } else { CAUTION }, plots::verdict(remedy));
    page.hanging(&[(PLAIN, &format!("  {rank}. ")), verdict, (PLAIN, ": ")], &remedy.title);
    page.paragraph(5, &remedy.summary.sentence);
    page.paragraph(5, &plots::gist(&remedy.summary));
    page.line(&[(
        DIM,
        &format!("       # Merge patch for {}", kind_and_name(&remedy.object.kind, &remedy.object.name)),
    )]);
    for line in remedy.patch.lines() {
        page.line(&[(PLAIN, "       "), (PLAIN, line)]);
    }
}

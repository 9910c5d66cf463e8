use anstyle::Style;
use podfit::api::{
    Amounts, CapacityTotals, CapacityUse, Ladder, NewMachines, PlacedWorkload, Rung, RungState, SpilloverReport,
};

use super::{count, kind_and_name, release, sweep};
use crate::render::page::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Page};
use crate::render::table::{Cell, titles};

/// Beyond these, the rows would bury the answer. A long run shows half as many loops from each end.
const WORKLOADS_UNASKED: usize = 25;
const LOOPS_UNASKED: usize = 12;

pub(crate) fn render(page: &mut Page, report: &SpilloverReport, explain: bool) {
    page.paragraph(0, &report.summary);
    report.classes.iter().for_each(|class| ladder(page, class, explain));
    quotas(page, &report.quotas, &report.summary);
    loops(page, report, explain);
    let mut workloads: Vec<_> = report.workloads.iter().collect();
    workloads.sort_by_key(|workload| (workload.pending == 0, workload.why.is_none()));
    workloads.truncate(if explain { usize::MAX } else { WORKLOADS_UNASKED });
    placed(page, &workloads, report.workloads.len());
    left_over(page, &workloads);
    totals(page, &report.totals);
    report.sweep.iter().for_each(|it| sweep::render(page, it));
    page.bullets("Notes", &report.notes);
    page.bullets("Assumptions", &report.header.assumptions);

    let verdict = match (report.pending_pods, report.undecided_pods) {
        (0, 0) => (GOOD, "0 Pending".to_owned()),
        (0, undecided) => (CAUTION, format!("0 Pending, {undecided} undecided")),
        (pending, _) => (BAD, format!("{pending} Pending")),
    };
    let (pods, nodes) = (count(report.asked_pods as usize, "pod"), count(report.totals.new_nodes as usize, "new node"));
    page.gap();
    // Never wrapped, so that `tail -1` gives all of it.
    page.line(&[
        (verdict.0, &format!("{pods}, {nodes}, {}", verdict.1)),
        (PLAIN, ". "),
        (PLAIN, &release(&report.header)),
    ]);
}

fn ladder(page: &mut Page, ladder: &Ladder, explain: bool) {
    page.heading(&ladder.title());
    let rungs: Vec<_> = ladder.all_rungs().zip(1..).collect();
    // Scores and weights may put the rungs in another order than they are written in.
    let shows_turn = rungs.iter().any(|(rung, number)| rung.tier != *number);
    let turn = if shows_turn { "TURN" } else { "" };
    let titles = titles(["#", "RUNG", turn, "NEW NODES", "PODS", "CORES", "USD/HOUR", "STATE"]);
    page.table(2, [titles].into_iter().chain(rungs.iter().flat_map(|(rung, number)| rows(rung, *number, shows_turn))));

    page.gap();
    for (rung, number) in rungs.iter().filter(|(rung, _)| rung.state != RungState::NotReached) {
        let existing = (rung.existing_nodes > 0)
            .then(|| format!("The input has {} of it.", count(rung.existing_nodes as usize, "node")));
        let machines = rung.machines.iter().filter(|_| explain).map(describe);
        let sentences: Vec<_> = [rung.why.clone()].into_iter().chain(existing).chain(machines).collect();
        page.hanging(&[(PLAIN, &format!("  {number}. "))], &sentences.join(" "));
    }
    if ladder.all_rungs().any(|rung| rung.is_estimate && rung.new_nodes > 0) {
        page.hanging(&[(PLAIN, "  ~  ")], "The size is podfit's estimate.");
    }
}

/// One for the rung, and one for each further machine type on it.
fn rows(rung: &Rung, number: u32, shows_turn: bool) -> Vec<[Cell; 8]> {
    let mark = if rung.is_estimate { "~" } else { "" };
    let mut machines = rung.machines.iter().map(|it| {
        let spot = if it.spot && !rung.name.contains("Spot") { ", Spot" } else { "" };
        format!("{} × {mark}{}{spot}", it.nodes, it.machine_type)
    });
    let figure = |text: String| Cell::plain(if rung.new_nodes == 0 { "-".to_owned() } else { text });
    let first = [
        Cell::plain(number.to_string()),
        Cell::plain(&rung.name),
        Cell::plain(if shows_turn { rung.tier.to_string() } else { String::new() }),
        figure(machines.next().unwrap_or_default()),
        figure(rung.pods.to_string()),
        figure(rung.provisioned_cores.to_string()),
        figure(rung.usd_per_hour.map_or("?".to_owned(), usd)),
        Cell::styled(state_style(rung.state), rung.state.describe()),
    ];
    let further = machines.map(|text| ["", "", "", &text, "", "", "", ""].map(Cell::plain));
    [first].into_iter().chain(further).collect()
}

fn state_style(state: RungState) -> Style {
    match state {
        RungState::Open => GOOD,
        RungState::NotReached => DIM,
        RungState::Unusable => BAD,
        _ => CAUTION,
    }
}

fn describe(machines: &NewMachines) -> String {
    let size = |of: &Amounts| format!("{} cpu and {}", of.get("cpu").unwrap_or("?"), of.get("memory").unwrap_or("?"));
    let zones: Vec<_> = machines.zones.iter().map(|it| format!("{} in {}", it.nodes, it.zone)).collect();
    let zones = if zones.is_empty() { String::new() } else { format!(": {}", zones.join(", ")) };
    let (capacity, allocatable) = (size(&machines.capacity), size(&machines.allocatable));
    format!("{} has {capacity}, of which {allocatable} are allocatable{zones}.", machines.machine_type)
}

fn usd(amount: f64) -> String {
    format!("{amount:.*}", if amount > 0.0 && amount < 0.1 { 3 } else { 2 })
}

fn quotas(page: &mut Page, quotas: &[CapacityUse], summary: &str) {
    if quotas.is_empty() {
        return;
    }
    let resources = || quotas.iter().flat_map(|quota| &quota.resources);
    let shows_before = resources().any(|resource| resource.used_before != "0");
    let strands = resources().any(|resource| resource.stranded.is_some());
    let rows = quotas.iter().flat_map(|quota| {
        quota.resources.iter().enumerate().map(move |(index, resource)| {
            let share = match resource.fraction * 100.0 {
                _ if !quota.enforced => Cell::styled(BAD, "ignored"),
                percent if percent > 100.0 => Cell::styled(BAD, format!("{:.0}%", percent.ceil())),
                percent => Cell::plain(format!("{:.0}%", (percent + 1e-6).floor())),
            };
            [
                Cell::plain(if index == 0 { quota.name.as_str() } else { "" }),
                Cell::plain(&resource.name),
                Cell::plain(if shows_before { resource.used_before.as_str() } else { "" }),
                Cell::plain(format!("{} / {}", resource.used, resource.limit)),
                share,
                Cell::plain(
                    resource.stranded.as_ref().map(|it| format!("{it}, too little for a node")).unwrap_or_default(),
                ),
            ]
        })
    });
    let (before, stranded) = (if shows_before { "BEFORE" } else { "" }, if strands { "STRANDED" } else { "" });
    page.heading("Quotas");
    page.table(2, [titles(["QUOTA", "RESOURCE", before, "USED / LIMIT", "USE", stranded])].into_iter().chain(rows));
    page.gap();
    for quota in quotas.iter().filter(|quota| !summary.contains(&quota.explanation)) {
        page.hanging(&[(PLAIN, "  - ")], &format!("{}: {}", quota.name, quota.explanation));
    }
}

fn loops(page: &mut Page, report: &SpilloverReport, explain: bool) {
    if report.steps.is_empty() {
        return;
    }
    page.heading("The autoscaler's loops");
    let (width, ends) = (report.loops.to_string().len(), LOOPS_UNASKED as u32 / 2);
    let shown = report.steps.iter().filter(|step| explain || step.number <= ends || step.number + ends > report.loops);
    let mut last = 0;
    for step in shown {
        if let skipped @ 1.. = step.number.saturating_sub(last + 1) {
            let hint = if explain { "" } else { "; --explain shows more" };
            page.line(&[(DIM, &format!("  {:width$}  … {}{hint}", "", count(skipped as usize, "further loop")))]);
        }
        let waiting =
            if step.pending_after == 0 { String::new() } else { format!(" {} still wait.", step.pending_after) };
        page.hanging(&[(PLAIN, &format!("  {:>width$}. ", step.number))], &format!("{}{waiting}", step.text));
        last = step.number;
    }
}

type Count = fn(&PlacedWorkload) -> u32;

fn placed(page: &mut Page, workloads: &[&PlacedWorkload], all: usize) {
    if workloads.is_empty() {
        return;
    }
    let one_namespace = workloads.windows(2).all(|pair| pair[0].object.namespace == pair[1].object.namespace);
    // These have a column only if some workload has such pods.
    let rare: [(&str, Count); 3] =
        [("ON EXISTING", |it| it.on_existing_nodes), ("UNDECIDED", |it| it.undecided), ("REFUSED", |it| it.refused)];
    let rare = rare.map(|column| Some(column).filter(|(_, pods)| workloads.iter().any(|it| pods(it) > 0)));
    let [existing, undecided, refused] = rare.map(|column| column.map_or("", |(title, _)| title));
    let namespace = if one_namespace { "" } else { "NAMESPACE" };
    let titles =
        titles([namespace, "WORKLOAD", "CPU, MEMORY", "REPLICAS", existing, "ON NEW", undecided, refused, "PENDING"]);
    let rows = workloads.iter().map(|workload| {
        let [cpu, memory] = ["cpu", "memory"].map(|resource| workload.requests.get(resource).unwrap_or("none"));
        let [existing, undecided, refused] =
            rare.map(|column| Cell::plain(column.map(|(_, pods)| pods(workload).to_string()).unwrap_or_default()));
        [
            Cell::plain(if one_namespace { "" } else { workload.object.namespace.as_str() }),
            Cell::plain(kind_and_name(&workload.object.kind, &workload.object.name)),
            Cell::plain(format!("{cpu}, {memory}")),
            Cell::plain(workload.replicas.to_string()),
            existing,
            Cell::plain(workload.on_new_nodes.to_string()),
            undecided,
            refused,
            Cell::styled(if workload.pending > 0 { BAD } else { PLAIN }, workload.pending.to_string()),
        ]
    });
    page.heading("Workloads");
    page.table(2, [titles].into_iter().chain(rows));
    if let rest @ 1.. = all - workloads.len() {
        page.paragraph(2, &format!("And {rest} more, which --explain shows."));
    }
}

fn left_over(page: &mut Page, workloads: &[&PlacedWorkload]) {
    for workload in workloads.iter().filter(|workload| workload.why.is_some() || workload.event.is_some()) {
        let counts = [(workload.pending, "Pending"), (workload.undecided, "undecided"), (workload.refused, "refused")];
        let counts: Vec<_> =
            counts.iter().filter(|(pods, _)| *pods > 0).map(|(pods, state)| format!("{pods} {state}")).collect();
        let object = &workload.object;
        page.gap();
        page.line(&[
            (if workload.pending > 0 { BAD } else { CAUTION }, &counts.join(", ")),
            (BOLD, &format!(": {} in {}", kind_and_name(&object.kind, &object.name), object.namespace)),
        ]);
        for (name, text) in [("  event: ", &workload.event), ("    why: ", &workload.why)] {
            text.iter().for_each(|text| page.hanging(&[(BOLD, name)], text));
        }
    }
}

fn totals(page: &mut Page, totals: &CapacityTotals) {
    if totals.new_nodes == 0 {
        return;
    }
    let (requested, provisioned) = (totals.requested_cores, totals.provisioned_cores);
    let share = if provisioned > 0.0 { format!(" ({:.0}%)", requested / provisioned * 100.0) } else { String::new() };
    let (amount, prices) = (usd(totals.usd_per_hour), &totals.prices);
    let cost = match totals.unpriced_nodes {
        0 => format!("{amount} USD an hour. {prices}."),
        all if all == totals.new_nodes => "Unknown: none has a price. --catalogue gives prices.".to_owned(),
        some => format!("{amount} USD an hour, and {} with no price. {prices}.", count(some as usize, "node")),
    };
    page.heading("The new nodes");
    let rows = [["Cores", &format!("{requested} requested of {provisioned} provisioned{share}")], ["Cost", &cost]];
    page.table(2, rows.map(|row| row.map(Cell::plain)));
}

//! The node's half of a resize.

use podfit::api::{Billing, CgroupWrite, NodeRoom, Prerequisite};

use crate::render::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page};
use crate::render::table::{Cell, titles};

/// A workload can be on thousands of nodes; the JSON has them all.
const NODES_SHOWN: usize = 10;

pub(super) fn rooms(page: &mut Page, nodes: &[NodeRoom]) {
    let Some(first) = nodes.first() else { return };
    page.heading("Node room");
    let rows = nodes.iter().take(NODES_SHOWN).flat_map(|node| {
        node.resources.iter().enumerate().map(|(index, room)| {
            let name = node.name.as_deref().unwrap_or("(any)");
            let name = if node.pods > 1 { format!("{name} ({} pods)", node.pods) } else { name.to_owned() };
            [
                Cell::plain(if index == 0 { &name } else { "" }),
                Cell::plain(&room.resource),
                Cell::plain(&room.allocatable),
                Cell::plain(&room.others),
                super::before_and_after(&room.before, &room.asked),
                room.short.as_ref().map_or(Cell::plain(format!("{}%", room.percent)), |short| {
                    Cell::styled(BAD, format!("{short} short"))
                }),
            ]
        })
    });
    page.table(
        2,
        [titles(["NODE", "RESOURCE", "ALLOCATABLE", "OTHER PODS", "REQUESTED", "FULL"])].into_iter().chain(rows),
    );
    if nodes.len() > NODES_SHOWN {
        page.paragraph(2, &format!("And {}.", super::count(nodes.len() - NODES_SHOWN, "more node")));
    }
    if !first.neighbours.is_empty() {
        page.heading("Behind");
        let row = |pod: &podfit::api::Neighbour| {
            [Cell::plain(format!("{}/{}", pod.namespace, pod.name)), Cell::plain(pod.requests.to_string())]
        };
        page.table(2, first.neighbours.iter().map(row));
    }
    queue(page, first);
}

fn queue(page: &mut Page, NodeRoom { queue, retry, .. }: &NodeRoom) {
    let Some(position) = queue.iter().position(|queued| queued.is_target) else { return };
    page.heading(&format!("Retry queue: place {} of {}", position + 1, queue.len()));
    let rows = queue.iter().map(|queued| {
        let change = if queued.increasing { "grows" } else { "does not grow" };
        [
            Cell::styled(if queued.is_target { BOLD } else { PLAIN }, &queued.name),
            Cell::plain(format!("{change}, priority {}, {}", queued.priority, queued.qos_class)),
        ]
    });
    page.table(2, rows.filter(|_| queue.len() > 1));
    retry.iter().for_each(|retry| page.paragraph(2, retry));
}

pub(super) fn billing(page: &mut Page, billing: &Billing) {
    if billing.before == billing.meanwhile && billing.consequence.is_empty() {
        return;
    }
    page.heading("What the scheduler bills");
    page.paragraph(
        2,
        &format!(
            "{} before, {} once the patch is accepted. {}",
            billing.before, billing.meanwhile, billing.consequence
        ),
    );
    if !billing.crowds_out.is_empty() {
        page.paragraph(2, &format!("Pending pods that no longer fit: {}.", billing.crowds_out.join(", ")));
    }
}

pub(super) fn cgroup_writes(page: &mut Page, writes: &[CgroupWrite], lands: bool) {
    if !writes.is_empty() {
        page.heading(if lands { "Cgroup writes, in order" } else { "Cgroup writes, in order, once it can go ahead" });
    }
    let row = |write: &CgroupWrite| {
        let holder = write.container.as_deref().unwrap_or("(pod)");
        [
            Cell::plain(if write.at_restart { format!("{holder}, at its restart") } else { holder.to_owned() }),
            Cell::plain(&write.file),
            Cell::plain(format!("{} → {}", write.before, write.after)),
            Cell::styled(DIM, &write.note),
        ]
    };
    page.table(2, writes.iter().map(row));
}

pub(super) fn prerequisites(page: &mut Page, prerequisites: &[Prerequisite]) {
    page.heading("A resize needs");
    let row = |need: &Prerequisite| {
        let met = match need.met {
            Some(true) => Cell::styled(GOOD, "met"),
            Some(false) => Cell::styled(BAD, "not met"),
            None => Cell::styled(DIM, "unknown"),
        };
        [met, Cell::plain(&need.component), Cell::plain(&need.needs)]
    };
    page.table(2, prerequisites.iter().map(row));
}

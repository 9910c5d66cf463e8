//! A node's [`Topology`], from the flags, the Scenario and the Node's capacity, in that order.

use policy_api::{NodeOverrides, Unanswerable};

use super::claims::amount;
use super::topology::Core;
use super::{CpuSet, Mask, Topology, bytes, check_decoded, chosen};
use crate::limits::{CPUS_PER_NODE, MEMORY_PER_NUMA_NODE};
use crate::model::{Assumptions, CPU, MEMORY, Machine, Quantity, StatedTopology};
use crate::prose::{clipped, counted, listed};

const DEFAULT_CORES: usize = 8;
const DEFAULT_MEMORY: u64 = 64 << 30;
/// Cloud machines smaller than this seldom have more than one NUMA node.
const CPUS_OF_TWO_CELLS: usize = 32;

/// How CPU ids run.
#[derive(Clone, Copy)]
enum Numbering {
    /// One thread of each core, NUMA node by NUMA node, and then the next.
    Blocks,
    /// The same, with cores dealt to the NUMA nodes in turn.
    Interleaved,
    /// A core's threads have consecutive ids.
    Adjacent,
}

/// The topology, and the CPUs that pods outside the input hold.
pub(crate) fn layout(
    machine: &Machine<'_>,
    overrides: &NodeOverrides,
    assumptions: &mut Assumptions,
) -> Result<(Topology, CpuSet), Unanswerable> {
    let object = machine.stated(|stated| stated.topology.as_ref());
    object.map(|object| check_decoded(&object.head, &format!("{}.", object.path), machine)).transpose()?;
    let stated = object.map(|object| (**object).clone()).unwrap_or_default();

    let mut layout = Layout { machine, stated, overrides, assumed: Vec::new() };
    let is_reshaped = overrides.numa_nodes.or(overrides.cpus_per_numa_node).or(overrides.threads_per_core).is_some();
    if is_reshaped {
        layout.stated.cells.clear();
        layout.stated.siblings.clear();
    }
    let cores = if layout.stated.cells.is_empty() { layout.compact()? } else { layout.explicit()? };
    let memory = layout.memory(cores.iter().map(|core| core.cell + 1).max().unwrap_or(0))?;
    let topology = Topology::new(cores, memory);

    if !layout.assumed.is_empty() {
        let source = if machine.capacity(CPU).is_some() { "Going by its capacity, it" } else { "It" };
        assumptions.add(format!(
            "The input does not give the whole layout of {}. {source} is taken to have {}.",
            machine.describe(),
            listed(&layout.assumed)
        ));
    }
    if let Some(capacity) = machine.capacity(CPU).filter(|capacity| amount(*capacity) != topology.cpus.count()) {
        let cpus = counted(topology.cpus.count(), "CPU");
        assumptions.add(format!("The layout has {cpus}, and is believed over the node's capacity of {capacity}."));
    }
    let taken = layout.stated.taken_cpus.as_ref().map(|list| topology.cpus_named(list, &layout.field("takenCpus")));
    Ok((topology, taken.transpose()?.unwrap_or_default()))
}

impl Topology {
    pub(super) fn cpus_named(&self, list: &str, field: &str) -> Result<CpuSet, Unanswerable> {
        let cpus = CpuSet::parse(list, field)?;
        match &cpus - &self.cpus {
            absent if absent.is_empty() => Ok(cpus),
            absent => Err(Unanswerable::new(format!("{field} names CPUs that the node does not have: {absent}"))
                .with_choices([self.cpus.to_string()])),
        }
    }
}

struct Layout<'a> {
    machine: &'a Machine<'a>,
    stated: StatedTopology,
    overrides: &'a NodeOverrides,
    assumed: Vec<String>,
}

fn within(value: Option<i64>, field: &str, most: usize) -> Result<Option<usize>, Unanswerable> {
    let check = |value: i64| {
        usize::try_from(value).ok().filter(|value| (1..=most).contains(value)).ok_or_else(|| {
            Unanswerable::new(format!("{field} is {value}, which podfit cannot lay out"))
                .with_choices([format!("1 to {most}")])
        })
    };
    value.map(check).transpose()
}

fn divisors(of: usize, most: usize) -> impl Iterator<Item = String> {
    (1..=most).filter(move |divisor| of.is_multiple_of(*divisor)).map(|divisor| divisor.to_string())
}

impl Layout<'_> {
    const MOST_CPUS: usize = CPUS_PER_NODE as usize;
    const MOST_THREADS: usize = 8;

    fn field(&self, key: &str) -> String {
        format!("the Scenario's {}.{key}", self.stated.path)
    }

    /// A flag's value, or else the Scenario's.
    fn count(
        &self,
        flag: (Option<u32>, &str),
        stated: (Option<i64>, &str),
        most: usize,
    ) -> Result<Option<usize>, Unanswerable> {
        match flag.0 {
            Some(value) => within(Some(value.into()), flag.1, most),
            None => within(stated.0, &self.field(stated.1), most),
        }
    }

    fn compact(&mut self) -> Result<Vec<Core>, Unanswerable> {
        let (stated, flags) = (&self.stated, self.overrides);
        if !stated.siblings.is_empty() {
            return Err(Unanswerable::new(format!(
                "{} needs cells; without them, set threadsPerCore",
                self.field("siblings")
            )));
        }
        let sockets =
            within(stated.sockets.filter(|_| flags.numa_nodes.is_none()), &self.field("sockets"), Mask::WIDEST)?;
        let given_cells =
            self.count((flags.numa_nodes, "--numa-nodes"), (stated.numa_nodes, "numaNodes"), Mask::WIDEST)?;
        let given_threads = self.count(
            (flags.threads_per_core, "--threads-per-core"),
            (stated.threads_per_core, "threadsPerCore"),
            Self::MOST_THREADS,
        )?;
        let given_cores = within(stated.cores_per_numa_node, &self.field("coresPerNumaNode"), Self::MOST_CPUS)?;
        let given_cpus = within(flags.cpus_per_numa_node.map(i64::from), "--cpus-per-numa-node", Self::MOST_CPUS)?;
        let capacity = self.machine.capacity(CPU).map(Quantity::value).filter(|cpus| *cpus > 0);
        let capacity = within(capacity, "the node's CPU capacity", Self::MOST_CPUS)?;

        let guess = |total: usize| match given_cpus.or(given_cores.map(|cores| cores * given_threads.unwrap_or(2))) {
            Some(each) => (total / each).clamp(1, Mask::WIDEST),
            None if total >= CPUS_OF_TWO_CELLS && total.is_multiple_of(4) => 2,
            None => 1,
        };
        let cells = given_cells.or(sockets).unwrap_or(capacity.map_or(2, guess));
        let cpus_each = match capacity.filter(|_| given_cpus.or(given_cores).is_none()) {
            Some(total) if !total.is_multiple_of(cells) => {
                let message = format!("the node's {total} CPUs do not divide among {cells} NUMA nodes");
                return Err(Unanswerable::new(message).with_choices(divisors(total, Mask::WIDEST)));
            }
            total => given_cpus.or(total.map(|total| total / cells)),
        };
        let threads = given_threads.unwrap_or(if cpus_each.is_none_or(|cpus| cpus.is_multiple_of(2)) { 2 } else { 1 });
        if let Some(cpus) = cpus_each.filter(|cpus| !cpus.is_multiple_of(threads)) {
            let message = format!("a NUMA node of {} cannot have {threads} threads a core", counted(cpus, "CPU"));
            return Err(Unanswerable::new(message).with_choices(divisors(cpus, Self::MOST_THREADS)));
        }
        let cores_each = cpus_each.map(|cpus| cpus / threads).or(given_cores).unwrap_or(DEFAULT_CORES);
        let (cores, sockets) = (cells * cores_each, sockets.unwrap_or(cells));
        within(Some((cores * threads) as i64), "the number of CPUs", Self::MOST_CPUS)?;
        let nests = |sockets: &usize| {
            cells.is_multiple_of(*sockets) || sockets.is_multiple_of(cells) && cores.is_multiple_of(*sockets)
        };
        if !nests(&sockets) {
            let (field, cells) = (self.field("sockets"), counted(cells, "NUMA node"));
            return Err(Unanswerable::new(format!("{field} is {sockets}, which does not divide evenly with {cells}"))
                .with_choices((1..=Mask::WIDEST).filter(nests).map(|sockets| sockets.to_string())));
        }

        let numberings =
            [("blocks", Numbering::Blocks), ("interleaved", Numbering::Interleaved), ("adjacent", Numbering::Adjacent)];
        let numbering = chosen(stated.numbering.as_deref().unwrap_or("blocks"), &self.field("numbering"), numberings)?;
        let assumed = [
            (given_cells, counted(cells, "NUMA node")),
            (given_cpus.or(given_cores), format!("{} a NUMA node", counted(cores_each, "core"))),
            (given_threads, format!("{} a core", counted(threads, "thread"))),
        ];
        self.assumed.extend(assumed.into_iter().filter(|(given, _)| given.is_none()).map(|(_, text)| text));

        let core = |index: usize| {
            let cell = index / cores_each;
            let id = |thread| match numbering {
                Numbering::Blocks => thread * cores + index,
                Numbering::Interleaved => thread * cores + index % cores_each * cells + cell,
                Numbering::Adjacent => index * threads + thread,
            };
            Core { cpus: (0..threads).map(|thread| id(thread) as u32).collect(), cell, socket: index * sockets / cores }
        };
        Ok((0..cores).map(core).collect())
    }

    fn explicit(&self) -> Result<Vec<Core>, Unanswerable> {
        let stated = &self.stated;
        let compact = [stated.sockets, stated.numa_nodes, stated.cores_per_numa_node, stated.threads_per_core];
        if compact.iter().any(Option::is_some) || stated.numbering.is_some() {
            return Err(Unanswerable::new(format!("{} cannot be mixed with the compact form", self.field("cells")))
                .with_choices([
                    "cells and siblings",
                    "sockets, numaNodes, coresPerNumaNode, threadsPerCore and numbering",
                ]));
        }
        within(Some(stated.cells.len() as i64), &format!("the length of {}", self.field("cells")), Mask::WIDEST)?;
        let cells =
            disjoint(stated.cells.iter().map(|cell| &*cell.cpus), |id| self.field(&format!("cells[{id}].cpus")))?;
        let sibling_field = |index| self.field(&format!("siblings[{index}]"));
        let mut groups = disjoint(stated.siblings.iter().map(|list| &**list), sibling_field)?;
        let paired: CpuSet = groups.iter().flat_map(CpuSet::iter).collect();
        let alone = cells.iter().flat_map(CpuSet::iter).filter(|cpu| !paired.has(*cpu));
        groups.extend(alone.map(|cpu| CpuSet::from_iter([cpu])));

        let socket_of = |cell: usize| stated.cells[cell].socket.unwrap_or(cell as i64);
        let sockets: std::collections::BTreeSet<_> = (0..cells.len()).map(socket_of).collect();
        let core = |(index, cpus): (usize, &CpuSet)| {
            let cell = cells.iter().position(|cell| cpus.is_within(cell)).ok_or_else(|| {
                Unanswerable::new(format!("{} is {cpus}, which is not within one NUMA node", sibling_field(index)))
                    .with_choices(cells.iter().map(CpuSet::to_string))
            })?;
            if cpus.count() != groups[0].count() {
                let (field, first) = (self.field("siblings"), &groups[0]);
                let message =
                    format!("{field} must give every core as many threads, but has cores {{{first}}} and {{{cpus}}}");
                return Err(Unanswerable::new(message));
            }
            Ok(Core { cpus: cpus.clone(), cell, socket: sockets.range(..socket_of(cell)).count() })
        };
        groups.iter().enumerate().map(core).collect()
    }

    fn memory(&mut self, cells: usize) -> Result<Vec<u64>, Unanswerable> {
        let parse = |text: &String| {
            let message = format!("--memory-per-numa-node is {:?}, not a quantity such as 64Gi", clipped(text));
            text.parse::<Quantity>().map_err(|_| Unanswerable::new(message))
        };
        let flag = self.overrides.memory_per_numa_node.as_ref().map(parse).transpose()?;
        let given = |id: usize| {
            flag.or(self.stated.cells.get(id).and_then(|cell| cell.memory)).or(self.stated.memory_per_numa_node)
        };
        if let Some((id, memory)) = (0..cells).find_map(|id| Some((id, given(id).filter(|it| !it.is_positive())?))) {
            return Err(Unanswerable::new(format!("the memory of NUMA node {id} is {memory}, and must be above zero")));
        }
        let capacity = self.machine.capacity(MEMORY).filter(|capacity| capacity.is_positive());
        let default = capacity.map_or(DEFAULT_MEMORY, |capacity| amount(capacity) / cells as u64);
        let memory: Vec<_> = (0..cells).map(|id| given(id).map(amount)).collect();
        if let Some(id) = memory.iter().position(|memory| memory.unwrap_or(default) > MEMORY_PER_NUMA_NODE) {
            let source = match given(id) {
                Some(memory) if flag.is_some() => format!("--memory-per-numa-node is {memory}"),
                Some(memory) => format!("the memory of NUMA node {id} is {memory}"),
                None => format!("the node's memory capacity is {}", capacity.unwrap_or_default()),
            };
            return Err(Unanswerable::new(format!("{source}, which podfit cannot lay out"))
                .with_choices([format!("up to {} a NUMA node", bytes(MEMORY_PER_NUMA_NODE))]));
        }
        self.assumed.extend(memory.contains(&None).then(|| format!("{} of memory a NUMA node", bytes(default))));
        Ok(memory.into_iter().map(|memory| memory.unwrap_or(default)).collect())
    }
}

/// Reads CPU lists, of which no two may share a CPU.
fn disjoint<'a>(
    lists: impl Iterator<Item = &'a str>,
    field: impl Fn(usize) -> String,
) -> Result<Vec<CpuSet>, Unanswerable> {
    let mut seen = CpuSet::default();
    let read = |(index, list)| {
        let cpus = CpuSet::parse(list, &field(index))?;
        if cpus.meets(&seen) {
            return Err(Unanswerable::new(format!(
                "{} repeats CPUs of an earlier list: {}",
                field(index),
                &cpus & &seen
            )));
        }
        seen.add(&cpus);
        Ok(cpus)
    };
    lists.enumerate().map(read).collect()
}

//! The managers' settings, from the flags and the KubeletConfiguration, checked as the kubelet does when it starts.

use policy_api::{NodeOverrides, Unanswerable};

use super::claims::amount;
use super::{CpuSet, Policies, Scope, Topology, TopologyPolicy, bytes, check_decoded, chosen, options};
use crate::model::{Assumptions, CPU, KubeletConfig, MEMORY, Machine, Quantity};
use crate::prose::{clipped, counted, listed};

pub(crate) struct Settings {
    pub(crate) policies: Policies,
    pub(crate) memory_policy: &'static str,
    /// The assumption that names the policies which nothing states.
    pub(crate) assumed_policies: Option<String>,
    /// Those that are on.
    pub(crate) cpu_options: Vec<&'static str>,
    topology_options: Vec<&'static str>,
    /// Empty unless the CPU policy is static.
    pub(crate) reserved_cpus: CpuSet,
    /// Bytes, for each NUMA node.
    pub(super) reserved_memory: Vec<u64>,
}

struct Reader<'a> {
    machine: &'a Machine<'a>,
    config: Option<&'a KubeletConfig>,
    overrides: &'a NodeOverrides,
    topology: &'a Topology,
}

impl Settings {
    pub(crate) fn new(
        machine: &Machine<'_>,
        overrides: &NodeOverrides,
        topology: &Topology,
        assumptions: &mut Assumptions,
    ) -> Result<Self, Unanswerable> {
        machine.kubelet.map(|config| check_decoded(&config.head, &config.path, machine)).transpose()?;
        let reader = Reader { machine, config: machine.kubelet.map(|config| &**config), overrides, topology };
        let (policies, memory_policy, assumed_policies) = reader.policies()?;
        assumed_policies.iter().for_each(|assumption| assumptions.add(assumption));

        let stated = reader.config.filter(|_| policies.is_cpu_static || overrides.cpu_policy.is_none());
        let (cpu_options, field) = match &overrides.cpu_policy_options {
            Some(names) => {
                (names.iter().map(|name| (name.into(), "true".into())).collect(), "--cpu-policy-options".into())
            }
            None => (
                stated.map(|config| config.cpu_manager_options.clone()).unwrap_or_default(),
                reader.field("cpuManagerPolicyOptions"),
            ),
        };
        let topology_options = reader.config.map_or(&[][..], |config| &config.topology_manager_options);
        let mut settings = Self {
            policies,
            memory_policy,
            assumed_policies,
            cpu_options: options::of_cpu_policy(&cpu_options, &field, policies, topology)?,
            topology_options: options::of_topology_policy(
                topology_options,
                &reader.field("topologyManagerPolicyOptions"),
                policies,
            )?,
            reserved_cpus: CpuSet::default(),
            reserved_memory: vec![0; topology.cells.len()],
        };
        if policies.is_cpu_static && !policies.is_windows {
            settings.reserved_cpus = reader.reserved_cpus(assumptions)?;
        }
        if policies.is_memory_static && !policies.is_windows {
            settings.reserved_memory = reader.reserved_memory(assumptions)?;
        }
        Ok(settings)
    }

    pub(super) fn needs_whole_cores(&self) -> bool {
        self.cpu_options.contains(&options::FULL_PCPUS)
    }

    pub(super) fn has_strict_reservation(&self) -> bool {
        self.cpu_options.contains(&options::STRICT_RESERVATION)
    }

    pub(super) fn aligns_by_socket(&self) -> bool {
        self.cpu_options.contains(&options::BY_SOCKET)
    }

    /// The options that are on and that podfit does not follow.
    pub(crate) fn unmodelled(&self) -> impl Iterator<Item = &'static str> {
        let all = self.cpu_options.iter().chain(&self.topology_options).copied();
        all.filter(|option| options::UNMODELLED.contains(option))
    }
}

fn will_not_start(detail: impl std::fmt::Display) -> Unanswerable {
    Unanswerable::new(format!("the kubelet would not start: {detail}"))
}

impl Reader<'_> {
    fn field(&self, key: &str) -> String {
        match self.config.map_or("", |config| &config.path) {
            "" => format!("the KubeletConfiguration's {key}"),
            path => format!("the Scenario's {path}{key}"),
        }
    }

    fn policies(&self) -> Result<(Policies, &'static str, Option<String>), Unanswerable> {
        let (flags, config) = (self.overrides, self.config);
        let mut assumed = Vec::new();
        // Gives the value and where it is from. Without any configuration it is the one that has most to show.
        let mut value = |flag: (&Option<String>, &str), key, stated: Option<&str>, default, useful| match flag.0 {
            Some(value) => (value.clone(), flag.1.to_owned()),
            None if config.is_some() => (stated.unwrap_or(default).to_owned(), self.field(key)),
            None => {
                assumed.push(format!("{key} {useful}"));
                (String::from(useful), String::new())
            }
        };
        let stated = config.and_then(|config| config.cpu_manager_policy.as_deref());
        let cpu = value((&flags.cpu_policy, "--cpu-policy"), "cpuManagerPolicy", stated, "none", "static");
        let stated = config.and_then(|config| config.memory_manager_policy.as_deref());
        let memory = value((&flags.memory_policy, "--memory-policy"), "memoryManagerPolicy", stated, "None", "Static");
        let stated = config.and_then(|config| config.topology_manager_policy.as_deref());
        let flag = (&flags.topology_policy, "--topology-policy");
        let topology = value(flag, "topologyManagerPolicy", stated, "none", "single-numa-node");
        let stated = config.and_then(|config| config.topology_manager_scope.as_deref());
        let scope = value((&flags.scope, "--scope"), "topologyManagerScope", stated, "container", "pod");
        let assumed = (!assumed.is_empty()).then(|| {
            format!(
                "No KubeletConfiguration is in the input, so the kubelet is taken to have {}. With its defaults it \
                 pins nothing.",
                listed(assumed)
            )
        });

        let is_windows = self.machine.is_windows();
        if memory.0 == "BestEffort" && !is_windows {
            return Err(will_not_start(format!("{} is BestEffort, which only Windows has", memory.1))
                .with_choices(["None", "Static"]));
        }
        let memory_policies = ["None", "Static"].into_iter().chain(is_windows.then_some("BestEffort"));
        let memory_policy = chosen(&memory.0, &memory.1, memory_policies.map(|name| (name, name)))?;
        let policies = Policies {
            is_cpu_static: chosen(&cpu.0, &cpu.1, [("none", false), ("static", true)])?,
            is_memory_static: memory_policy == "Static",
            topology: chosen(&topology.0, &topology.1, TopologyPolicy::ALL.map(|policy| (policy.name(), policy)))?,
            scope: chosen(&scope.0, &scope.1, Scope::ALL.map(|scope| (scope.name(), scope)))?,
            ..Policies::stated(self.machine)
        };
        Ok((policies, memory_policy, assumed))
    }

    /// Whether a kubelet's own file has the static policy, and so must have its reservation too. A Scenario need only
    /// say what matters to its author.
    fn is_whole_file(&self, is_static: impl Fn(&KubeletConfig) -> bool) -> bool {
        self.config.is_some_and(|config| config.path.is_empty() && is_static(config))
    }

    /// What the Node keeps back from pods.
    fn withheld(&self, resource: &str) -> Option<Quantity> {
        Some(self.machine.capacity(resource)? - self.machine.allocatable(resource)?).filter(|gap| gap.is_positive())
    }

    fn reserved_cpus(&self, assumptions: &mut Assumptions) -> Result<CpuSet, Unanswerable> {
        let topology = self.topology;
        if let Some(list) = &self.overrides.reserved_cpus {
            return topology.cpus_named(list, "--reserved-cpus");
        }
        if let Some(list) = self.config.and_then(|config| config.reserved_system_cpus.as_ref()) {
            return topology.cpus_named(list, &self.field("reservedSystemCPUs"));
        }
        let stated = self.config.and_then(|config| config.reserved.positive(CPU));
        if stated.is_none() && self.is_whole_file(KubeletConfig::has_static_cpu_policy) {
            return Err(will_not_start(
                "the static policy requires systemreserved.cpu + kubereserved.cpu to be greater than zero",
            )
            .with_choices(["reservedSystemCPUs", "kubeReserved.cpu", "systemReserved.cpu"]));
        }
        let count = stated.or(self.withheld(CPU)).map_or(1, amount);
        let cpus = topology.take_packed(&topology.cpus, count).ok_or_else(|| {
            will_not_start(format!("it reserves {}, and the node has {}", counted(count, "CPU"), topology.cpus.count()))
        })?;
        if stated.is_none() {
            assumptions.add(format!(
                "No reserved CPUs are given, so the kubelet is taken to reserve {}: {cpus}.",
                counted(count, "CPU")
            ));
        }
        Ok(cpus)
    }

    fn reserved_memory(&self, assumptions: &mut Assumptions) -> Result<Vec<u64>, Unanswerable> {
        let cells = &self.topology.cells;
        let stated = self.config.map_or(&[][..], |config| &config.reserved_memory);
        let field = self.field("reservedMemory");
        let mut reserved = vec![0; cells.len()];
        if stated.is_empty() && !self.is_whole_file(KubeletConfig::has_static_memory_policy) {
            reserved[0] =
                self.withheld(MEMORY).map(amount).or(self.node_allocatable_reservation()?).unwrap_or(100 << 20);
            assumptions.add(format!(
                "No reservedMemory is given, so it is taken to be {} of NUMA node 0.",
                bytes(reserved[0])
            ));
            return Ok(reserved);
        }
        for (id, memory) in stated {
            let index = usize::try_from(*id).ok().filter(|index| *index < cells.len()).ok_or_else(|| {
                will_not_start(format!("{field} names NUMA node {id}, which the node does not have"))
                    .with_choices((0..cells.len()).map(|id| id.to_string()))
            })?;
            if reserved[index] > 0 {
                return Err(will_not_start(format!("{field} reserves the memory of NUMA node {id} twice")));
            }
            reserved[index] = amount(*memory);
            if reserved[index] > cells[index].memory {
                let total = bytes(cells[index].memory);
                return Err(Unanswerable::new(format!("{field} takes {memory} of NUMA node {id}, which has {total}")));
            }
        }
        let total: u64 = reserved.iter().sum();
        match self.node_allocatable_reservation()? {
            Some(needed) if needed != total => {
                let (total, needed) = (bytes(total), bytes(needed));
                Err(will_not_start(format!(
                    "the total amount \"{total}\" of type \"memory\" is not equal to the value \"{needed}\" \
                     determined by Node Allocatable feature; {field} must add up to kubeReserved, systemReserved and \
                     the hard eviction threshold"
                )))
            }
            _ if total == 0 => Err(will_not_start(format!("the policy Static needs {field}"))),
            Some(_) => Ok(reserved),
            None => {
                assumptions.add(
                    "The hard eviction threshold is a percentage, so reservedMemory is taken to add up as it must.",
                );
                Ok(reserved)
            }
        }
    }

    /// What `reservedMemory` must add up to. A percentage would need the machine's memory to the byte.
    fn node_allocatable_reservation(&self) -> Result<Option<u64>, Unanswerable> {
        let Some(config) = self.config else { return Ok(None) };
        let threshold = match config.hard_eviction_memory.as_str() {
            "0%" | "100%" => Quantity::default(),
            text if text.ends_with('%') => return Ok(None),
            text => text.parse().map_err(|_| {
                let (field, text) = (self.field("evictionHard"), clipped(text));
                will_not_start(format!("{field} has memory.available {text:?}, not a quantity or a percentage"))
            })?,
        };
        Ok(Some(amount(config.reserved.get(MEMORY).unwrap_or_default() + threshold)))
    }
}

use clap::Args;

use super::Common;

pub(super) const EXAMPLES: &str = "\
Examples:
  podfit numa pod/web -f web.yaml --feature-gates PodLevelResourceManagers=true
  podfit numa deploy/web -f web.yaml -f kubelet.yaml --numa-nodes 4 --cpus-per-numa-node 24
  podfit numa pod/web -f web.yaml --scope container --topology-policy restricted";

#[derive(Args)]
pub(crate) struct NumaArgs {
    /// The pod or workload, as KIND/NAME, KIND NAME or NAME; not needed if the input has only one
    #[arg(value_name = "KIND/NAME")]
    pub(crate) target: Option<String>,
    #[arg(hide = true)]
    pub(crate) name: Option<String>,
    /// The node of the input to answer for [default: the pod's own, or one that its nodeSelector allows]
    #[arg(long, value_name = "NAME")]
    pub(crate) node: Option<String>,
    /// The Topology Manager's scope: container or pod
    #[arg(long)]
    pub(crate) scope: Option<String>,
    /// The Topology Manager's policy: none, best-effort, restricted or single-numa-node
    #[arg(long, value_name = "POLICY")]
    pub(crate) topology_policy: Option<String>,
    /// The CPU Manager's policy: none or static
    #[arg(long, value_name = "POLICY")]
    pub(crate) cpu_policy: Option<String>,
    /// The options of the static CPU policy that are on, such as full-pcpus-only
    #[arg(long, value_name = "OPTIONS", value_delimiter = ',')]
    pub(crate) cpu_policy_options: Option<Vec<String>>,
    /// The Memory Manager's policy: None or Static
    #[arg(long, value_name = "POLICY")]
    pub(crate) memory_policy: Option<String>,
    /// The ids of the CPUs that are kept for the system, such as 0-1,16-17
    #[arg(long, value_name = "LIST")]
    pub(crate) reserved_cpus: Option<String>,
    /// How many NUMA nodes the node has
    #[arg(long, value_name = "COUNT")]
    pub(crate) numa_nodes: Option<u32>,
    /// How many CPUs each has, counting every thread
    #[arg(long, value_name = "COUNT")]
    pub(crate) cpus_per_numa_node: Option<u32>,
    /// How many threads a core has
    #[arg(long, value_name = "COUNT")]
    pub(crate) threads_per_core: Option<u32>,
    /// How much memory each NUMA node has, such as 64Gi
    #[arg(long, value_name = "SIZE")]
    pub(crate) memory_per_numa_node: Option<String>,
    #[command(flatten)]
    pub(crate) common: Common,
}

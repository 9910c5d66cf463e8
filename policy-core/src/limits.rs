//! The module's limits on input. Each has a row in docs/limits.md, which tests/node/limits.test.js holds to its value.

const MIB: usize = 1 << 20;

/// A document, or one item of a `List`. The API server takes 3 MiB.
pub(crate) const DOCUMENT_BYTES: usize = 32 * MIB;
/// A `List` longer than this is read item by item, so that its items cannot share anchors.
pub(crate) const WHOLE_LIST_BYTES: usize = 2 * MIB;
/// Text kept for excerpts and patches. Past it, findings point at their object's first line.
pub(crate) const KEPT_TEXT_BYTES: usize = 256 * MIB;
pub(crate) const NESTING: usize = 200;
/// How many times larger than its text a document may grow through aliases.
pub(crate) const ALIAS_GROWTH: usize = 100;
/// Faults reported for one object, and problems for one source.
pub(crate) const FAULTS_PER_OBJECT: usize = 100;
pub(crate) const PROBLEMS_PER_SOURCE: usize = 10_000;
/// Containers of one pod, and keys of one resource list; some checks compare each with each.
pub(crate) const CONTAINERS_PER_POD: usize = 1000;
pub(crate) const RESOURCES_PER_LIST: usize = 1000;
/// The API server's own limits on a request body and on a JSON patch.
pub(crate) const PATCH_BYTES: usize = 3 * MIB;
pub(crate) const PATCH_OPERATIONS: usize = 10_000;
/// CPUs of a node whose layout is modelled.
pub(crate) const CPUS_PER_NODE: u32 = 4096;
/// Bytes of one NUMA node. A whole node then has less than the managers' cap on a request.
pub(crate) const MEMORY_PER_NUMA_NODE: u64 = 64 << 40;
/// A trace: its size, its rows (of a Prometheus reply, its samples) and its columns.
pub(crate) const TRACE_BYTES: usize = 256 * MIB;
pub(crate) const TRACE_ROWS: usize = 5_000_000;
pub(crate) const TRACE_COLUMNS: usize = 20_000;
/// Pods, or workloads in their place, that the selectors of `hpa` are tried on, each counted once for each selector.
pub(crate) const SELECTED_PODS: usize = 10_000_000;
/// The most replicas that a simulated workload can reach, times the HPA syncs of one run.
pub(crate) const SIMULATED_POD_STEPS: u64 = 1_000_000_000;
pub(crate) const SIMULATED_PODS: i32 = 100_000;
/// The syncs of one run, and those of a run whose series is not thinned.
pub(crate) const SIMULATED_STEPS: u32 = 2_200_000;
pub(crate) const SIMULATED_POINTS: u32 = 600_000;
/// Containers that run in a simulated pod, and metrics of its HPA.
pub(crate) const SIMULATED_CONTAINERS: usize = 32;
pub(crate) const SIMULATED_METRICS: usize = 32;
/// Entries of one kind in a run's events. Past it, neighbours are joined.
pub(crate) const SIMULATED_EVENTS_PER_KIND: usize = 100;
/// The ComputeClass CRD's own limit on `priorities`.
pub(crate) const RUNGS_PER_CLASS: usize = 1000;
/// Pods that a spillover places, and nodes that it may hold. A cluster takes 150,000 pods.
pub(crate) const PLACED_PODS: u32 = 250_000;
/// Node groups, existing and would-be, of all ladders together.
pub(crate) const NODE_GROUPS: usize = 200_000;
/// Combinations of labels that one NodePool is given for an instance type.
pub(crate) const LABEL_CHOICES_PER_NODE_POOL: usize = 256;
pub(crate) const CATALOGUE_BYTES: usize = 4 * MIB;
/// Loops of the node autoscaler in one spillover.
pub(crate) const AUTOSCALER_LOOPS: u32 = 20_000;
/// Workloads with a spread over hosts, times nodes, summed over those loops.
pub(crate) const SPREAD_VISITS: u64 = 5_000_000;
/// Pairs of workloads of which one minds the other's pods, by anti-affinity, a spread or a host port.
pub(crate) const NEIGHBOUR_PAIRS: usize = 10_000_000;

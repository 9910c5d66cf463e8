//! The commands and their flags. Doc comments here are the help text.

mod check;
mod completions;
mod config;
#[cfg(feature = "cluster")]
mod live;
mod rendering;
#[cfg(feature = "cluster")]
mod serve;
mod spillover;

use std::path::PathBuf;
use std::sync::LazyLock;

use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};
use podfit::api::Options;

pub(crate) use check::{CheckArgs, DiffArgs, FailOn, FindingsFormat};
pub(crate) use completions::CompletionsArgs;
pub(crate) use config::ConfigArgs;
#[cfg(feature = "cluster")]
pub(crate) use live::{Kubeconfig, Reading, SnapshotArgs};
pub(crate) use rendering::RenderingArgs;
#[cfg(feature = "cluster")]
pub(crate) use serve::ServeArgs;
pub(crate) use spillover::{SpilloverArgs, SpilloverFormat};

static VERSION: LazyLock<String> =
    LazyLock::new(|| format!("{}\nmodule sha256:{}", env!("CARGO_PKG_VERSION"), podfit::MODULE_SHA256));

const EXIT_CODES: &str = "\
Exit codes:
  0  Fine
  1  Findings at or above --fail-on, a resize that will not land, or a pod that is not admitted
     or stays Pending
  2  Unusable input or arguments";

const CHECK_EXAMPLES: &str = "\
Examples:
  podfit check manifests/
  podfit check ./chart --helm-values prod.yaml --fail-on warning
  podfit check manifests/ --baseline podfit-baseline.json -o sarif > podfit.sarif
  kubectl get pods,deployments,limitranges,resourcequotas -A -o json | podfit check";

const RESIZE_EXAMPLES: &str = "\
Examples:
  podfit resize pod/web -f web.yaml -c app --requests cpu=1 --limits cpu=2
  podfit resize deploy/web -f manifests/ --patch-file bigger.json
  kubectl get pod web -o yaml | podfit resize --limits memory=2Gi";

const NUMA_EXAMPLES: &str = "\
Examples:
  podfit numa pod/web -f web.yaml --feature-gates PodLevelResourceManagers=true
  podfit numa deploy/web -f web.yaml -f kubelet.yaml --numa-nodes 4 --cpus-per-numa-node 24
  podfit numa pod/web -f web.yaml --scope container --topology-policy restricted";

const DIFF_EXAMPLES: &str = "\
Examples:
  podfit diff base/manifests manifests
  helm template ./chart | podfit diff released.yaml - -f cluster.json -o markdown";

const VPA_EXAMPLES: &str = "\
Examples:
  podfit vpa --usage usage.csv
  podfit vpa --usage cpu.json --usage memory.json -f manifests/";

const HPA_EXAMPLES: &str = "\
Examples:
  podfit hpa -f web.yaml --usage cpu=400m --replicas 4
  kubectl top pods --containers | podfit hpa -f manifests/ -f -
  kubectl get hpa web -o yaml | podfit hpa";

const SIMULATE_EXAMPLES: &str = "\
Examples:
  podfit simulate manifests/ --duration 30d
  podfit simulate deploy/web -f manifests/ --load last-week.csv -o svg > web.svg
  kubectl get deploy,hpa,vpa -n shop -o yaml | podfit simulate hpa/web";

/// Tells what Kubernetes will do to your pods, from their manifests and with no cluster
#[derive(Parser)]
#[command(name = "podfit", version = VERSION.as_str(), max_term_width = 100, after_help = EXIT_CODES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) config: ConfigArgs,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show each workload's QoS class, whether its pods are admitted, and what will go wrong
    #[command(after_help = CHECK_EXAMPLES)]
    Check(CheckArgs),
    /// Show whether a resize lands live, restarts a container or is refused
    #[command(after_help = RESIZE_EXAMPLES)]
    Resize(ResizeArgs),
    /// Show who gets exclusive CPUs and memory on a node, and whether its kubelet admits the pod
    #[command(after_help = NUMA_EXAMPLES)]
    Numa(NumaArgs),
    /// Show what applying a change does to each workload and quota
    #[command(after_help = DIFF_EXAMPLES)]
    Diff(DiffArgs),
    /// Show what a VPA recommends for a usage history, and rank workloads by waste
    #[command(after_help = VPA_EXAMPLES)]
    Vpa(VpaArgs),
    /// Explain one sync of each HorizontalPodAutoscaler and KEDA ScaledObject
    #[command(after_help = HPA_EXAMPLES)]
    Hpa(HpaArgs),
    /// Run a workload's autoscalers over days or weeks, and try remedies for what goes wrong
    #[command(after_help = SIMULATE_EXAMPLES)]
    Simulate(SimulateArgs),
    /// Show which nodes the autoscaler adds, rung by rung, and which pods a CapacityQuota leaves Pending
    #[command(after_help = spillover::EXAMPLES)]
    Spillover(SpilloverArgs),
    /// Write what podfit reads of a cluster to a file, for the page or for later
    #[cfg(feature = "cluster")]
    #[command(after_help = live::SNAPSHOT_EXAMPLES)]
    Snapshot(SnapshotArgs),
    /// Run the validating admission webhook
    #[cfg(feature = "cluster")]
    #[command(after_help = serve::EXAMPLES)]
    Serve(ServeArgs),
    /// List the rules behind the findings, or explain one
    Rules(RulesArgs),
    /// Write the completions for a shell
    #[command(after_help = completions::EXAMPLES)]
    Completions(CompletionsArgs),
    /// Write the embedded policy module to a file
    #[command(hide = true)]
    Module(ModuleArgs),
}

#[derive(Args)]
#[command(group = ArgGroup::new("patches").conflicts_with_all(["container", "pod_level", "requests", "limits"]))]
pub(crate) struct ResizeArgs {
    /// The pod or workload, as KIND/NAME, KIND NAME or NAME; not needed if the input has only one
    #[arg(value_name = "KIND/NAME")]
    pub(crate) target: Option<String>,
    #[arg(hide = true)]
    pub(crate) name: Option<String>,
    /// The container to resize; not needed if the pod has only one
    #[arg(short, long, value_name = "NAME")]
    pub(crate) container: Option<String>,
    /// Resize the pod's own spec.resources instead of a container
    #[arg(long, conflicts_with = "container")]
    pub(crate) pod_level: bool,
    /// New requests, such as cpu=1,memory=1Gi
    #[arg(long, value_name = "SIZES", value_delimiter = ',', value_parser = size)]
    pub(crate) requests: Vec<(String, String)>,
    /// New limits, such as cpu=2,memory=1Gi
    #[arg(long, value_name = "SIZES", value_delimiter = ',', value_parser = size)]
    pub(crate) limits: Vec<(String, String)>,
    /// A patch to the pod, as for kubectl patch --subresource resize
    #[arg(short, long, value_name = "JSON", group = "patches")]
    pub(crate) patch: Option<String>,
    /// A file that holds the patch
    #[arg(long, value_name = "FILE", group = "patches")]
    pub(crate) patch_file: Option<PathBuf>,
    /// How the patch is applied
    #[arg(long = "type", value_name = "TYPE", default_value = "strategic")]
    #[arg(conflicts_with_all = ["requests", "limits"])]
    pub(crate) patch_type: PatchType,
    #[command(flatten)]
    pub(crate) common: Common,
}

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

#[derive(Args)]
pub(crate) struct VpaArgs {
    /// Files or folders of manifests, for their workloads and VPA policies
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// A CSV of time,container,cpu,memory or a Prometheus range-query reply, or - for standard input; may be repeated
    #[arg(long, value_name = "FILE", required = true)]
    pub(crate) usage: Vec<PathBuf>,
    /// Show each container's working, and every patch and unmatched series, however many there are
    #[arg(long)]
    pub(crate) explain: bool,
    #[command(flatten)]
    pub(crate) common: Common,
}

#[derive(Args)]
pub(crate) struct HpaArgs {
    /// The autoscaler to explain, as NAME or KIND/NAME [default: all]
    pub(crate) name: Option<String>,
    /// Each pod's usage, such as cpu=400m, cpu=80% or app/memory=1Gi, or another metric's or trigger's value
    #[arg(long, value_name = "METRIC=VALUE", value_delimiter = ',', value_parser = size)]
    pub(crate) usage: Vec<(String, String)>,
    /// The target's count before the sync [default: its spec.replicas]
    #[arg(long, value_name = "COUNT")]
    pub(crate) replicas: Option<u32>,
    /// When the sync happens, such as 2026-01-05T09:00:00Z [default: the input's latest metric]
    #[arg(long, value_name = "TIME")]
    pub(crate) now: Option<String>,
    /// A flag of kube-controller-manager, such as tolerance=0.05; may be repeated
    #[arg(long, value_name = "NAME=VALUE", allow_hyphen_values = true)]
    pub(crate) controller_flag: Vec<String>,
    #[command(flatten)]
    pub(crate) common: Common,
}

#[derive(Args)]
pub(crate) struct SimulateArgs {
    /// The workload or one of its autoscalers, if the input has several; and files or folders of manifests
    #[arg(value_name = "KIND/NAME|PATH")]
    pub(crate) arguments: Vec<PathBuf>,
    /// Total demand over time, as CSV (time,cpu[,memory]) or a Prometheus reply; - for standard input
    #[arg(long, value_name = "FILE")]
    pub(crate) load: Option<PathBuf>,
    /// How long to simulate, such as 36h or 30d [default: the length of the load, or 7d]
    #[arg(long)]
    pub(crate) duration: Option<String>,
    /// From a pod's creation until it is ready [default: 30s]
    #[arg(long, value_name = "DURATION")]
    pub(crate) pod_startup: Option<String>,
    /// The age of the metrics that the autoscalers read [default: 15s]
    #[arg(long, value_name = "DURATION")]
    pub(crate) metrics_delay: Option<String>,
    /// The seed of the load's noise
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u32>,
    /// Thin each series to this many points, keeping its peaks [default: 2000 for json, all for csv]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    pub(crate) points: Option<u32>,
    #[command(flatten)]
    pub(crate) common: Common<SimulateFormat>,
}

#[derive(Args)]
pub(crate) struct RulesArgs {
    /// The rule to explain
    pub(crate) name: Option<String>,
    /// The report's format
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    pub(crate) output: RulesFormat,
    // Taken, so that a script can give every command the same flags. The rules' texts hold for every release.
    #[command(flatten)]
    _cluster: Cluster,
}

#[derive(Args)]
pub(crate) struct ModuleArgs {
    /// Where to write it
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: PathBuf,
}

// The flags of every command that reads manifests.
#[derive(Args)]
pub(crate) struct Common<F: ValueEnum + Send + Sync + 'static = Format> {
    /// A file or folder of manifests, or - for standard input; may be repeated
    #[arg(short = 'f', long = "filename", value_name = "PATH")]
    pub(crate) files: Vec<PathBuf>,
    /// The namespace to report on, and that of objects that name none
    #[arg(short, long)]
    namespace: Option<String>,
    /// The report's format
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    pub(crate) output: F,
    #[command(flatten)]
    cluster: Cluster,
    #[command(flatten)]
    pub(crate) rendering: RenderingArgs,
    #[cfg(feature = "cluster")]
    #[command(flatten)]
    pub(crate) live: live::LiveArgs,
}

#[derive(Args)]
struct Cluster {
    /// The Kubernetes release to answer for, such as 1.34 [default: the newest supported]
    #[arg(long, value_name = "VERSION")]
    kube_version: Option<String>,
    /// Gates that differ from the release's defaults, such as A=true,B=false; may be repeated
    #[arg(long, value_name = "GATES", value_delimiter = ',', value_parser = gate)]
    feature_gates: Vec<(String, bool)>,
}

impl<F: ValueEnum + Send + Sync> Common<F> {
    pub(crate) fn options(&self) -> Options {
        self.options_for(&[])
    }

    /// The flags over the config. Its suppressions by path hold for `files`.
    pub(crate) fn options_for(&self, files: &[crate::inputs::File]) -> Options {
        Options {
            // As in kubectl, so that `-n "$UNSET"` selects nothing in particular.
            namespace: self.namespace.clone().filter(|namespace| !namespace.is_empty()),
            ..self.cluster.options(files)
        }
    }
}

impl Cluster {
    fn options(&self, files: &[crate::inputs::File]) -> Options {
        let configured = crate::config::project().options(files);
        Options {
            kube_version: self.kube_version.clone().or(configured.kube_version),
            feature_gates: configured.feature_gates.into_iter().chain(self.feature_gates.clone()).collect(),
            ..configured
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Yaml,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum SimulateFormat {
    Text,
    Json,
    Csv,
    Svg,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum RulesFormat {
    Text,
    Json,
    #[value(hide = true)]
    Markdown,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum PatchType {
    Strategic,
    Merge,
    Json,
}

fn pair(text: &str) -> Option<(&str, &str)> {
    let (name, value) = text.split_once('=')?;
    Some((name.trim(), value.trim())).filter(|(name, value)| !name.is_empty() && !value.is_empty())
}

fn size(text: &str) -> Result<(String, String), &'static str> {
    let (resource, quantity) = pair(text).ok_or("expected RESOURCE=QUANTITY, such as cpu=500m")?;
    Ok((resource.to_owned(), quantity.to_owned()))
}

fn gate(text: &str) -> Result<(String, bool), &'static str> {
    let gate = pair(text).and_then(|(name, value)| Some((name.to_owned(), value.to_lowercase().parse().ok()?)));
    gate.ok_or("expected NAME=true or NAME=false")
}

//! The commands, and in a file for each its flags. Doc comments here are the help text.

mod check;
mod common;
mod completions;
mod config;
mod hpa;
#[cfg(feature = "cluster")]
mod live;
mod module;
mod numa;
mod pairs;
mod rendering;
mod resize;
mod rules;
#[cfg(feature = "cluster")]
mod serve;
mod simulate;
mod spillover;
mod vpa;

use std::sync::LazyLock;

use clap::{Parser, Subcommand};

pub(crate) use check::{CheckArgs, DiffArgs, FailOn, FindingsFormat};
pub(crate) use common::{Cluster, Common, Format};
pub(crate) use completions::CompletionsArgs;
pub(crate) use config::ConfigArgs;
pub(crate) use hpa::HpaArgs;
#[cfg(feature = "cluster")]
pub(crate) use live::{Kubeconfig, Reading, SnapshotArgs};
pub(crate) use module::ModuleArgs;
pub(crate) use numa::NumaArgs;
pub(crate) use pairs::amounts;
pub(crate) use rendering::RenderingArgs;
pub(crate) use resize::{PatchType, ResizeArgs};
pub(crate) use rules::{RulesArgs, RulesFormat};
#[cfg(feature = "cluster")]
pub(crate) use serve::ServeArgs;
pub(crate) use simulate::{SimulateArgs, SimulateFormat};
pub(crate) use spillover::{SpilloverArgs, SpilloverFormat};
pub(crate) use vpa::VpaArgs;

static VERSION: LazyLock<String> =
    LazyLock::new(|| format!("{}\nmodule sha256:{}", env!("CARGO_PKG_VERSION"), podfit::MODULE_SHA256));

const EXIT_CODES: &str = "\
Exit codes:
  0  Fine
  1  Findings at or above --fail-on, a resize that will not land, or a pod that is not admitted
     or stays Pending
  2  Unusable input or arguments";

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
    #[command(after_help = check::CHECK_EXAMPLES)]
    Check(CheckArgs),
    /// Show whether a resize lands live, restarts a container or is refused
    #[command(after_help = resize::EXAMPLES)]
    Resize(ResizeArgs),
    /// Show who gets exclusive CPUs and memory on a node, and whether its kubelet admits the pod
    #[command(after_help = numa::EXAMPLES)]
    Numa(NumaArgs),
    /// Show what applying a change does to each workload and quota
    #[command(after_help = check::DIFF_EXAMPLES)]
    Diff(DiffArgs),
    /// Show what a VPA recommends for a usage history, and rank workloads by waste
    #[command(after_help = vpa::EXAMPLES)]
    Vpa(VpaArgs),
    /// Explain one sync of each HorizontalPodAutoscaler and KEDA ScaledObject
    #[command(after_help = hpa::EXAMPLES)]
    Hpa(HpaArgs),
    /// Run a workload's autoscalers over days or weeks, and try remedies for what goes wrong
    #[command(after_help = simulate::EXAMPLES)]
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

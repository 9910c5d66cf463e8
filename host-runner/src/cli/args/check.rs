//! `check` and `diff`, the commands for CI.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::Common;

pub(super) const CHECK_EXAMPLES: &str = "\
Examples:
  podfit check manifests/
  podfit check ./chart --helm-values prod.yaml --fail-on warning
  podfit check manifests/ --baseline podfit-baseline.json -o sarif > podfit.sarif
  kubectl get pods,deployments,limitranges,resourcequotas -A -o json | podfit check";

pub(super) const DIFF_EXAMPLES: &str = "\
Examples:
  podfit diff base/manifests manifests
  helm template ./chart | podfit diff released.yaml - -f cluster.json -o markdown";

#[derive(Args)]
pub(crate) struct CheckArgs {
    /// Files or folders of manifests, or - for standard input [default: what is piped in, or the config's paths]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Exit with 1 if a finding is at least this severe [default: error]
    #[arg(long, value_name = "SEVERITY")]
    pub(crate) fail_on: Option<FailOn>,
    /// Leave out the findings that this file lists
    #[arg(long, value_name = "FILE")]
    pub(crate) baseline: Option<PathBuf>,
    /// List today's findings in this file, for --baseline
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "diff"])]
    pub(crate) write_baseline: Option<PathBuf>,
    /// Make the mechanical fixes in the files, and report what is left
    #[arg(long)]
    pub(crate) fix: bool,
    /// Show what --fix would change and write nothing; exit with 1 if it would change anything
    #[arg(long, conflicts_with = "output")]
    pub(crate) diff: bool,
    /// A Wasm file of your own rules, beside those of the config; may be repeated
    #[arg(long = "plugin", value_name = "FILE")]
    pub(crate) plugins: Vec<PathBuf>,
    /// Explain each workload's class and defaults, however many workloads there are
    #[arg(long)]
    pub(crate) explain: bool,
    /// When the dump was taken, such as 2026-01-05T09:00:00Z [default: its latest node heartbeat or metric]
    #[arg(long, value_name = "TIME")]
    pub(crate) now: Option<String>,
    /// How long a resize may be Deferred before it is reported as stuck [default: 5m]
    #[arg(long, value_name = "DURATION")]
    pub(crate) stuck_after: Option<String>,
    #[command(flatten)]
    pub(crate) common: Common<FindingsFormat>,
}

#[derive(Args)]
#[command(mut_arg("files", |files| files.help("Context that both sides overlay, such as a cluster dump; may be repeated")))]
pub(crate) struct DiffArgs {
    /// What runs now: a file, a folder, or - for standard input
    pub(crate) old: PathBuf,
    /// What is to be applied
    pub(crate) new: PathBuf,
    /// Exit with 1 if a new finding is at least this severe [default: error]
    #[arg(long, value_name = "SEVERITY")]
    pub(crate) fail_on: Option<FailOn>,
    /// A Wasm file of your own rules, beside those of the config; may be repeated
    #[arg(long = "plugin", value_name = "FILE")]
    pub(crate) plugins: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) common: Common<FindingsFormat>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum FindingsFormat {
    Text,
    Json,
    Yaml,
    Markdown,
    Sarif,
    Junit,
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum FailOn {
    Error,
    Warning,
    Info,
    Never,
}

//! The flags of every command that reads manifests.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::RenderingArgs;
use super::pairs::gate;

#[derive(Args)]
pub(crate) struct Common<F: ValueEnum + Send + Sync + 'static = Format> {
    /// A file or folder of manifests, or - for standard input; may be repeated
    #[arg(short = 'f', long = "filename", value_name = "PATH")]
    pub(crate) files: Vec<PathBuf>,
    /// The namespace to report on, and that of objects that name none
    #[arg(short, long)]
    pub(crate) namespace: Option<String>,
    /// The report's format
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    pub(crate) output: F,
    #[command(flatten)]
    pub(crate) cluster: Cluster,
    #[command(flatten)]
    pub(crate) rendering: RenderingArgs,
    #[cfg(feature = "cluster")]
    #[command(flatten)]
    pub(crate) live: super::live::LiveArgs,
}

#[derive(Args)]
pub(crate) struct Cluster {
    /// The Kubernetes release to answer for, such as 1.34 [default: the newest supported]
    #[arg(long, value_name = "VERSION")]
    pub(crate) kube_version: Option<String>,
    /// Gates that differ from the release's defaults, such as A=true,B=false; may be repeated
    #[arg(long, value_name = "GATES", value_delimiter = ',', value_parser = gate)]
    pub(crate) feature_gates: Vec<(String, bool)>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Yaml,
}

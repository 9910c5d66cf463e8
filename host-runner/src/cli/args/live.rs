use std::path::PathBuf;

use clap::Args;

pub(super) const SNAPSHOT_EXAMPLES: &str = "\
Examples:
  podfit snapshot shop.yaml -n shop
  podfit snapshot -A --context prod | gzip > prod.yaml.gz";

// Which cluster.
#[derive(Args)]
pub(crate) struct Kubeconfig {
    /// The kubeconfig's context to use [default: its current one]
    #[arg(long, value_name = "NAME")]
    pub(crate) context: Option<String>,
    /// The kubeconfig to use [default: $KUBECONFIG, ~/.kube/config, or a pod's own service account]
    #[arg(long, value_name = "FILE")]
    pub(crate) kubeconfig: Option<PathBuf>,
}

// Which cluster, and how much of it.
#[derive(Args)]
pub(crate) struct Reading {
    /// Read every namespace [default: that of -n, or else the context's]
    #[arg(short = 'A', long)]
    pub(crate) all_namespaces: bool,
    /// How many objects to ask for at a time
    #[arg(long, value_name = "COUNT", default_value = "500", value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) chunk_size: u32,
    #[command(flatten)]
    pub(crate) kubeconfig: Kubeconfig,
}

#[derive(Args)]
#[command(
    mut_arg("all_namespaces", |flag| flag.requires("live").help_heading(HEADING)),
    mut_arg("chunk_size", |flag| flag.requires("live").help_heading(HEADING)),
    mut_arg("context", |flag| flag.requires("live").help_heading(HEADING)),
    mut_arg("kubeconfig", |flag| flag.requires("live").help_heading(HEADING)),
)]
pub(crate) struct LiveArgs {
    /// Read what the command needs from a cluster; any files overlay its objects
    #[arg(long, help_heading = HEADING)]
    pub(crate) live: bool,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

const HEADING: &str = "Live cluster";

#[derive(Args)]
pub(crate) struct SnapshotArgs {
    /// Where to write it [default: standard output]
    pub(crate) file: Option<PathBuf>,
    /// The namespace to read [default: the context's]
    #[arg(short, long)]
    pub(crate) namespace: Option<String>,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

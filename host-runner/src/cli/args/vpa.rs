use std::path::PathBuf;

use clap::Args;

use super::Common;

pub(super) const EXAMPLES: &str = "\
Examples:
  podfit vpa --usage usage.csv
  podfit vpa --usage cpu.json --usage memory.json -f manifests/";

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

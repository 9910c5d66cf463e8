use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::Common;

pub(super) const EXAMPLES: &str = "\
Examples:
  podfit simulate manifests/ --duration 30d
  podfit simulate deploy/web -f manifests/ --load last-week.csv -o svg > web.svg
  kubectl get deploy,hpa,vpa -n shop -o yaml | podfit simulate hpa/web";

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

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum SimulateFormat {
    Text,
    Json,
    Csv,
    Svg,
}

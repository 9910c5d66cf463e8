use clap::Args;

use super::Common;
use super::pairs::size;

pub(super) const EXAMPLES: &str = "\
Examples:
  podfit hpa -f web.yaml --usage cpu=400m --replicas 4
  kubectl top pods --containers | podfit hpa -f manifests/ -f -
  kubectl get hpa web -o yaml | podfit hpa";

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

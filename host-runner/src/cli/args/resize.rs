use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};

use super::Common;
use super::pairs::size;

pub(super) const EXAMPLES: &str = "\
Examples:
  podfit resize pod/web -f web.yaml -c app --requests cpu=1 --limits cpu=2
  podfit resize deploy/web -f manifests/ --patch-file bigger.json
  kubectl get pod web -o yaml | podfit resize --limits memory=2Gi";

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

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum PatchType {
    Strategic,
    Merge,
    Json,
}

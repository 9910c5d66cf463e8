use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
pub(crate) struct RenderingArgs {
    /// A values file for each Helm chart of the input; may be repeated
    #[arg(long, value_name = "FILE")]
    pub(crate) helm_values: Vec<PathBuf>,
    /// Read Helm charts and kustomize folders as plain files
    #[arg(long, conflicts_with = "helm_values")]
    pub(crate) no_render: bool,
}

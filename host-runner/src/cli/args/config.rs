use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
pub(crate) struct ConfigArgs {
    /// The config file [default: the nearest .podfit.yaml, up to the top of the repository]
    #[arg(long, value_name = "FILE", global = true, display_order = 900)]
    pub(crate) config: Option<PathBuf>,
    /// Look for no config file
    #[arg(long, global = true, display_order = 901, conflicts_with = "config")]
    pub(crate) no_config: bool,
}

use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
pub(crate) struct ModuleArgs {
    /// Where to write it
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: PathBuf,
}

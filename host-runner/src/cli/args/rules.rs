use clap::{Args, ValueEnum};

use super::Cluster;

#[derive(Args)]
pub(crate) struct RulesArgs {
    /// The rule to explain
    pub(crate) name: Option<String>,
    /// The report's format
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    pub(crate) output: RulesFormat,
    // Taken, so that a script can give every command the same flags. The rules' texts hold for every release.
    #[command(flatten)]
    _cluster: Cluster,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum RulesFormat {
    Text,
    Json,
    #[value(hide = true)]
    Markdown,
}

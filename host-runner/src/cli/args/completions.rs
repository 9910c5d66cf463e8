use clap::Args;
use clap_complete::Shell;

pub(super) const EXAMPLES: &str = "\
Examples:
  podfit completions bash > ~/.local/share/bash-completion/completions/podfit
  podfit completions zsh > \"${fpath[1]}/_podfit\"
  podfit completions fish > ~/.config/fish/completions/podfit.fish";

#[derive(Args)]
pub(crate) struct CompletionsArgs {
    /// The shell to write them for
    pub(crate) shell: Shell,
}

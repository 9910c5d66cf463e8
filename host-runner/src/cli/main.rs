//! The `podfit` command: gathers manifests, asks the policy module, and shows its answer.

mod args;
mod atomic;
mod baseline;
#[cfg(feature = "cluster")]
mod cluster;
mod commands;
mod config;
mod encoding;
mod file;
mod fix;
mod identity;
mod inputs;
mod options;
mod output;
mod paths;
mod plugins;
mod render;
#[cfg(feature = "cluster")]
mod serve;
mod status;
mod target;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use crate::args::{Cli, Command};
use crate::status::Status;

fn main() -> ExitCode {
    let Cli { command, config } = arguments();
    let outcome = config::load(&config, &command).and_then(|()| match command {
        Command::Check(args) => commands::check::run(args),
        Command::Resize(args) => commands::resize::run(args),
        Command::Numa(args) => commands::numa::run(args),
        Command::Diff(args) => commands::diff::run(args),
        Command::Vpa(args) => commands::vpa::run(args),
        Command::Hpa(args) => commands::hpa::run(args),
        Command::Simulate(args) => commands::simulate::run(args),
        Command::Spillover(args) => commands::spillover::run(args),
        #[cfg(feature = "cluster")]
        Command::Snapshot(args) => commands::snapshot::run(args),
        #[cfg(feature = "cluster")]
        Command::Serve(args) => commands::serve::run(args),
        Command::Rules(args) => commands::rules::run(args),
        Command::Completions(args) => commands::completions::run(args),
        Command::Module(args) => commands::module::run(args),
    });
    let status = outcome.unwrap_or_else(|failure| {
        output::complain(&failure);
        Status::Unusable
    });
    ExitCode::from(status as u8)
}

/// kubectl runs a program named `kubectl-podfit` as `kubectl podfit`, and the help then says so.
fn arguments() -> Cli {
    let is_plugin =
        env::args_os().next().is_some_and(|path| Path::new(&path).file_stem() == Some("kubectl-podfit".as_ref()));
    let command = if is_plugin { Cli::command().bin_name("kubectl podfit") } else { Cli::command() };
    Cli::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
}

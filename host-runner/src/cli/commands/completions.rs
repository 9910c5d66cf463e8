use clap::CommandFactory;

use crate::args::{Cli, CompletionsArgs};
use crate::output;
use crate::status::{Failure, Status};

pub(crate) fn run(args: CompletionsArgs) -> Result<Status, Failure> {
    // clap_complete panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "podfit", &mut script);
    output::bytes(&script)?;
    Ok(Status::Fine)
}

use podfit::api::RulesRequest;
use podfit::{Engine, Limits};

use crate::args::{RulesArgs, RulesFormat};
use crate::output;
use crate::render::{markdown, text};
use crate::status::{Failure, Status};

pub(crate) fn run(args: RulesArgs) -> Result<Status, Failure> {
    let report = Engine::new()?.session(Limits::default()).ask(RulesRequest { name: args.name.clone() })?;
    match args.output {
        RulesFormat::Text if args.name.is_some() => output::text(|page| text::rules::explain(page, &report))?,
        RulesFormat::Text => output::text(|page| text::rules::list(page, &report))?,
        RulesFormat::Json => output::json(&report)?,
        RulesFormat::Markdown => output::plain(&markdown::rules(&report))?,
    }
    Ok(Status::Fine)
}

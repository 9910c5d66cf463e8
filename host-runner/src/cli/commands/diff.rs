use podfit::api::DiffRequest;

use super::findings;
use crate::args::{DiffArgs, FailOn, FindingsFormat};
use crate::render::{comment, text};
use crate::status::{Failure, Status};
use crate::{inputs, output, plugins};

pub(crate) fn run(args: DiffArgs) -> Result<Status, Failure> {
    let (mut session, files, [old, new, context]) = inputs::load_sides(&args.old, &args.new, &args.common)?;
    let plugins = plugins::load(&args.plugins);
    let request = DiffRequest { options: args.common.options_for(&files), context, old, new };
    let mut report = session.ask_with(request, &plugins.loaded)?;
    report.warnings.extend(plugins.refused.iter().filter_map(|plugin| plugin.failure()));
    report.plugins.extend(plugins.refused);
    let fail_on = FailOn::or_configured(args.fail_on);
    match args.common.output {
        FindingsFormat::Text => output::text(|page| text::diff::render(page, &report))?,
        FindingsFormat::Markdown => output::plain(&comment::diff(&report))?,
        format => findings::write(format, &report, &(&report).into(), &files, fail_on)?,
    }
    plugins::verdict(&report.plugins)?;
    Ok(findings::status(&report.findings, fail_on))
}

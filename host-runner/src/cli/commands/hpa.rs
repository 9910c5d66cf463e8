use podfit::api::{Amounts, HpaRequest, Options, Purpose};

use crate::args::{Format, HpaArgs};
use crate::render::text;
use crate::status::{Failure, Status};
use crate::{inputs, output};

pub(crate) fn run(args: HpaArgs) -> Result<Status, Failure> {
    let mut usage = Amounts::default();
    args.usage.iter().for_each(|(metric, value)| usage.set(metric, value));
    let options = Options { now: args.now, controller_flags: args.controller_flag, ..args.common.options() };
    let request = HpaRequest { options, name: args.name, usage, replicas: args.replicas };
    let report = inputs::load(&args.common.files, &args.common, Purpose::Autoscale)?.ask(request)?;
    match args.common.output {
        Format::Text => output::text(|page| text::hpa::render(page, &report))?,
        Format::Json => output::json(&report)?,
        Format::Yaml => output::yaml(&report)?,
    }
    Ok(if report.autoscalers.iter().all(|sync| sync.refusals.is_empty()) { Status::Fine } else { Status::Trouble })
}

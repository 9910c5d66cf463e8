use podfit::api::{HpaRequest, Options, Purpose};

use crate::args::{HpaArgs, amounts};
use crate::render::text;
use crate::status::{Failure, Status};
use crate::{inputs, output};

pub(crate) fn run(args: HpaArgs) -> Result<Status, Failure> {
    let usage = amounts(&args.usage);
    let options = Options { now: args.now, controller_flags: args.controller_flag, ..args.common.options() };
    let request = HpaRequest { options, name: args.name, usage, replicas: args.replicas };
    let report = inputs::load(&args.common.files, &args.common, Purpose::Autoscale)?.ask(request)?;
    output::report(args.common.output, &report, |page| text::hpa::render(page, &report))?;
    Ok(if report.autoscalers.iter().all(|sync| sync.refusals.is_empty()) { Status::Fine } else { Status::Trouble })
}

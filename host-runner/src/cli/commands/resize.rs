use std::fs;

use podfit::api::{self, Change, Patch, Purpose, ResizeRequest, SizeChange};

use crate::args::{PatchType, ResizeArgs, amounts};
use crate::file::unreadable;
use crate::render::text;
use crate::status::{Failure, Status};
use crate::{encoding, inputs, output, target};

pub(crate) fn run(args: ResizeArgs) -> Result<Status, Failure> {
    let target = target::parse(args.target.as_deref(), args.name.as_deref(), &args.common)?;
    let request = ResizeRequest { options: args.common.options(), target, change: change(&args)? };
    let report = inputs::load(&args.common.files, &args.common, Purpose::Resize)?.ask(request)?;
    output::report(args.common.output, &report, |page| text::resize::render(page, &report))?;
    Ok(if report.outcome.lands() { Status::Fine } else { Status::Trouble })
}

fn change(args: &ResizeArgs) -> Result<Change, Failure> {
    let patch_type = match args.patch_type {
        PatchType::Strategic => api::PatchType::Strategic,
        PatchType::Merge => api::PatchType::Merge,
        PatchType::Json => api::PatchType::Json,
    };
    if let Some(text) = &args.patch {
        return Ok(Change::Patch(Patch { patch_type, text: text.clone() }));
    }
    if let Some(path) = &args.patch_file {
        let text = encoding::decode(&fs::read(path).map_err(|cause| unreadable(path, cause))?);
        return Ok(Change::Patch(Patch { patch_type, text }));
    }
    if args.requests.is_empty() && args.limits.is_empty() {
        let names_a_part = args.container.is_some() || args.pod_level;
        return if names_a_part {
            Err(Failure::Usage("say what to change, with --requests or --limits"))
        } else {
            Ok(Change::Scenario)
        };
    }
    Ok(Change::Sizes(vec![SizeChange {
        container: args.container.clone(),
        pod_level: args.pod_level,
        requests: amounts(&args.requests),
        limits: amounts(&args.limits),
    }]))
}

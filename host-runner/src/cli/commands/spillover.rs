use std::path::Path;

use plots::csv;
use podfit::api::{CatalogueFile, Purpose, SpilloverRequest, SweepRequest, Target, WhatIf};

use crate::args::{SpilloverArgs, SpilloverFormat};
use crate::render::text;
use crate::status::{Failure, Status};
use crate::{inputs, output};

pub(crate) fn run(args: SpilloverArgs) -> Result<Status, Failure> {
    if args.sweep == Some(None) && args.paths.iter().any(|path| looks_like_a_target(path)) {
        return Err(Failure::Usage("an argument is no file or folder; name a workload as --sweep=KIND/NAME"));
    }
    let (paths, format) = ([args.common.files.as_slice(), &args.paths].concat(), args.common.output);
    let shows_only_sweep = matches!(format, SpilloverFormat::Csv | SpilloverFormat::Svg);
    let sweeps = args.sweep.is_some() || args.sweep_to.is_some() || shows_only_sweep;
    let target = args.sweep.flatten().filter(|name| !name.is_empty()).map(|name| Target::parse(&name));
    let catalogue = args.catalogue.map(|path| inputs::beside_manifests(&path, &paths)).transpose()?;
    let request = SpilloverRequest {
        options: args.common.options(),
        what_if: WhatIf {
            replicas: args.replicas,
            at_max_replicas: args.at_max_replicas,
            out_of_stock: args.out_of_stock,
            limits: args.limit,
        },
        catalogue: catalogue.map(|(name, bytes)| CatalogueFile { name, bytes }),
        sweep: sweeps.then(|| SweepRequest { target: target.unwrap_or_default(), to: args.sweep_to }),
    };
    let report = inputs::load(&paths, &args.common, Purpose::Spillover)?.ask(request)?;
    match format {
        SpilloverFormat::Text => output::text(|page| text::spillover::render(page, &report, args.explain))?,
        SpilloverFormat::Json => output::json(&report)?,
        SpilloverFormat::Csv => output::plain(&report.sweep.as_ref().map(csv::sweep).unwrap_or_default())?,
        SpilloverFormat::Svg => output::plain(&plots::sweep_svg(&report).unwrap_or_default())?,
    }
    if shows_only_sweep {
        report.notes.iter().chain(&report.header.assumptions).for_each(|note| output::note(note));
    }
    Ok(if report.pending_pods == 0 { Status::Fine } else { Status::Trouble })
}

fn looks_like_a_target(path: &Path) -> bool {
    !inputs::is_stdin(path) && !inputs::is_manifest(path) && !path.exists()
}

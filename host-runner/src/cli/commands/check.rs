use std::io::{self, BufRead, IsTerminal};
use std::path::{Path, PathBuf};

use podfit::Session;
use podfit::api::{CheckReport, CheckRequest, InputSummary, Options, Purpose};

use super::findings;
use crate::args::{CheckArgs, FailOn, FindingsFormat};
use crate::baseline::Baseline;
use crate::file::File;
use crate::fix::Fixes;
use crate::render::{comment, text};
use crate::status::{Failure, Status};
use crate::{config, inputs, output, plugins};

pub(crate) fn run(args: CheckArgs) -> Result<Status, Failure> {
    let paths = paths(&args);
    let mut baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
    let (mut session, files) = inputs::load_files(&paths, &args.common, Purpose::Check)?;
    let options =
        Options { now: args.now.clone(), stuck_after: args.stuck_after.clone(), ..args.common.options_for(&files) };
    let plugins = plugins::load(&args.plugins);
    let is_a_table = matches!(args.common.output, FindingsFormat::Text) && !args.explain;
    let request =
        CheckRequest { options: options.clone(), detailed_up_to: is_a_table.then_some(text::check::EXPLAINED_UNASKED) };
    let ask = |session: &mut Session| -> Result<CheckReport, Failure> {
        let mut report = session.ask_with(request.clone(), &plugins.loaded)?;
        report.plugins.extend_from_slice(&plugins.refused);
        if options.namespace.is_none() {
            config::project().report_unused(&mut report, &paths);
        }
        Ok(report)
    };

    let mut report = if args.fix || args.diff {
        let (fixes, report) = Fixes::work_out(&mut session, &files, ask, baseline.as_ref())?;
        if args.diff {
            usable(&report.input)?;
            return fixes.show().and_then(|status| plugins::verdict(&report.plugins).map(|()| status));
        }
        fixes.write()?;
        report
    } else {
        ask(&mut session)?
    };
    if let Some(file) = &args.write_baseline {
        plugins::verdict(&report.plugins)?;
        usable(&report.input)?;
        baseline = Some(write_baseline(file, &report, &files)?);
    }
    let gone = baseline.map_or(0, |baseline| baseline.apply(&mut report, &files));

    let fail_on = FailOn::or_configured(args.fail_on);
    match args.common.output {
        FindingsFormat::Text => output::text(|page| text::check::render(page, &report, args.explain))?,
        FindingsFormat::Markdown => output::plain(&comment::check(&report))?,
        format => findings::write(format, &report, &(&report).into(), &files, fail_on)?,
    }
    plugins::verdict(&report.plugins)?;
    match &options.namespace {
        Some(namespace) if report.workloads.is_empty() => {
            output::note(&format!("the input has no workload in namespace {namespace}"));
        }
        None if gone > 0 => output::note(&format!(
            "the baseline lists {} that podfit no longer finds; --write-baseline brings it up to date",
            text::count(gone, "finding")
        )),
        _ => {}
    }
    usable(&report.input)?;
    let status = findings::status(&report.findings, fail_on);
    // The process is about to end, which frees a large report at once and not string by string.
    std::mem::forget(report);
    Ok(status)
}

/// What is piped in comes before the config's paths. CI often gives a step an empty pipe, and that does not.
fn paths(args: &CheckArgs) -> Vec<PathBuf> {
    let (named, project) = ([args.common.files.as_slice(), &args.paths].concat(), config::project());
    if !named.is_empty() || args.common.is_live() || project.config.paths.is_empty() {
        return named;
    }
    if !io::stdin().is_terminal() {
        if io::stdin().lock().fill_buf().is_ok_and(|bytes| !bytes.is_empty()) {
            return named;
        }
        output::note(&format!("nothing is piped in, so the paths of {} are read", project.file.display()));
    }
    project.config.paths.iter().map(|path| project.resolve(path)).collect()
}

fn write_baseline(file: &Path, report: &CheckReport, files: &[File]) -> Result<Baseline, Failure> {
    let baseline = Baseline::of(file, &report.findings, files);
    baseline.write()?;
    output::note(&format!("wrote {} to {}", text::count(report.findings.len(), "finding"), file.display()));
    Ok(baseline)
}

fn usable(input: &InputSummary) -> Result<(), Failure> {
    match input {
        InputSummary { sources: 0, .. } => Err(Failure::NoObjects("found no .yaml, .yml, .json or .kyaml file")),
        InputSummary { objects: 0, .. } => Err(Failure::NoObjects("found no Kubernetes object in the input")),
        _ => Ok(()),
    }
}

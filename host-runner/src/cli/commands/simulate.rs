use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use plots::csv;
use podfit::Session;
use podfit::api::{Load, Purpose, SimulateReport, SimulateRequest};

use crate::args::{SimulateArgs, SimulateFormat};
use crate::render::text;
use crate::status::{Failure, Status};
use crate::{inputs, output, target};

const JSON_POINTS: u32 = 2000;

pub(crate) fn run(mut args: SimulateArgs) -> Result<Status, Failure> {
    let has_files = !args.common.files.is_empty();
    let (paths, words): (Vec<_>, Vec<_>) = args.arguments.iter().partition(|argument| is_path(argument, has_files));
    args.common.files.extend(paths.into_iter().cloned());
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    if words.len() > 2 {
        return Err(Failure::Usage("this command takes one target, as KIND/NAME; name the manifests with -f"));
    }
    let word = |index: usize| words.get(index).map(|word| &**word);

    let format = args.common.output;
    let request = SimulateRequest {
        options: args.common.options(),
        target: target::parse(word(0), word(1), &args.common)?,
        load: args.load.as_deref().map(|path| trace(path, &args.common.files)).transpose()?,
        duration: args.duration,
        pod_startup: args.pod_startup,
        metrics_delay: args.metrics_delay,
        seed: args.seed,
        points: args.points.or(match format {
            SimulateFormat::Text | SimulateFormat::Svg => Some(plots::POINTS),
            SimulateFormat::Json => Some(JSON_POINTS),
            SimulateFormat::Csv => None,
        }),
        first_run_only: matches!(format, SimulateFormat::Csv),
    };
    let report = with_progress(&mut inputs::load(&args.common.files, &args.common, Purpose::Autoscale)?, request)?;
    match format {
        SimulateFormat::Text => output::text(|page| text::simulate::render(page, &report))?,
        SimulateFormat::Json => output::json(&report)?,
        SimulateFormat::Csv => output::plain(&csv::first_run(&report))?,
        SimulateFormat::Svg => output::plain(&plots::svg(&report))?,
    }
    // These two have no room for them, and a doubt about the load must not go unsaid.
    if matches!(format, SimulateFormat::Csv | SimulateFormat::Svg) {
        report.header.assumptions.iter().for_each(|assumption| output::note(assumption));
    }
    Ok(Status::Fine)
}

/// Beside `-f`, a bare word is the target even if a folder has that name.
fn is_path(argument: &Path, has_files: bool) -> bool {
    inputs::is_stdin(argument) || inputs::is_manifest(argument) || (!has_files && argument.exists())
}

fn trace(path: &Path, manifests: &[PathBuf]) -> Result<Load, Failure> {
    if inputs::is_stdin(path) && (manifests.is_empty() || manifests.iter().any(|path| inputs::is_stdin(path))) {
        return Err(Failure::Usage("the load and the manifests cannot both come from standard input"));
    }
    Ok(Load::Trace(inputs::trace(path)?))
}

/// indicatif draws only on a terminal.
fn with_progress(session: &mut Session, request: SimulateRequest) -> Result<SimulateReport, podfit::Error> {
    const QUIET_FOR: Duration = Duration::from_millis(400);
    const STEPS: u64 = 1000;
    let started = Instant::now();
    let mut bar = None;
    let new_bar = || {
        let style = ProgressStyle::with_template("simulating {bar:40} {percent}%")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        ProgressBar::new(STEPS).with_style(style).with_finish(ProgressFinish::AndClear)
    };
    session.simulate(request, |fraction| {
        if started.elapsed() > QUIET_FOR {
            bar.get_or_insert_with(new_bar).set_position((fraction * STEPS as f64) as u64);
        }
    })
}

//! Reports go to standard output, and all else to standard error.

use std::io::{self, BufWriter, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use serde::Serialize;

use crate::args::Format;
use crate::render::{json, page::Page, patch, text, yaml};
use crate::status::Failure;

const WIDEST: usize = 100;
const NARROWEST: usize = 60;

pub(crate) fn report(format: Format, report: &impl Serialize, render: impl FnOnce(&mut Page)) -> Result<(), Failure> {
    match format {
        Format::Text => text(render),
        Format::Json => json(report),
        Format::Yaml => yaml(report),
    }
}

pub(crate) fn text(render: impl FnOnce(&mut Page)) -> Result<(), Failure> {
    let colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let mut page = Page::new(width(terminal_size::terminal_size_of(io::stdout())), colour);
    render(&mut page);
    // A page without colour has nothing for anstream to strip or translate.
    if colour { written(anstream::stdout().write_all(page.text().as_bytes())) } else { plain(page.text()) }
}

pub(crate) fn plain(text: &str) -> Result<(), Failure> {
    bytes(text.as_bytes())
}

pub(crate) fn bytes(bytes: &[u8]) -> Result<(), Failure> {
    written(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()))
}

/// Exact where it may be applied, and harmless where it is read.
pub(crate) fn patch(unified: &[u8]) -> Result<(), Failure> {
    if io::stdout().is_terminal() { text(|page| patch::render(page, unified)) } else { bytes(unified) }
}

pub(crate) fn yaml(report: &impl Serialize) -> Result<(), Failure> {
    plain(&yaml::document(report).map_err(|cause| Failure::Write { name: "the report".into(), cause: cause.into() })?)
}

pub(crate) fn json(report: &impl Serialize) -> Result<(), Failure> {
    let mut stdout = BufWriter::with_capacity(256 << 10, io::stdout().lock());
    written(json::write(&mut stdout, report).and_then(|()| stdout.flush()))
}

pub(crate) fn complain(failure: &Failure) {
    aside(|page| text::aside::failure(page, failure));
}

pub(crate) fn note(note: &str) {
    aside(|page| text::aside::note(page, note));
}

fn aside(render: impl FnOnce(&mut Page)) {
    let mut page = Page::new(width(terminal_size::terminal_size_of(io::stderr())), true);
    render(&mut page);
    // There is nowhere left to report this one failing.
    let _ = anstream::stderr().write_all(page.text().as_bytes());
}

fn width(terminal: Option<(terminal_size::Width, terminal_size::Height)>) -> usize {
    terminal.map_or(WIDEST, |(width, _)| usize::from(width.0).clamp(NARROWEST, WIDEST))
}

/// A reader that has seen enough, such as `head`, is no failure, and the verdict still sets the exit code.
fn written(outcome: io::Result<()>) -> Result<(), Failure> {
    match outcome {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Write { name: "the report".into(), cause })
        }
        _ => Ok(()),
    }
}

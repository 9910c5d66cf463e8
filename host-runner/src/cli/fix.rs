//! `check --fix` and `--diff`. The fixes are made in memory and checked again until none is left, and only then written.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;

use podfit::api::{CheckReport, Edit, Finding};
use podfit::{Session, Source};

use crate::baseline::Baseline;
use crate::file::{File, Origin, unreadable};
use crate::render::patch;
use crate::render::text::count;
use crate::status::{Failure, Status};
use crate::{atomic, encoding, output, paths};

/// One fix may uncover the next, and of two that touch, one waits. Fixes that outlast this many passes undo each other.
const PASSES: usize = 50;

#[derive(Default)]
pub(crate) struct Fixes<'a> {
    drafts: BTreeMap<&'a str, Draft<'a>>,
    /// Why each of these sources is left as it is.
    left_alone: BTreeMap<String, &'static str>,
}

struct Draft<'a> {
    file: &'a File,
    original: Vec<u8>,
    bytes: Vec<u8>,
    passes: usize,
    fixed: usize,
}

impl<'a> Fixes<'a> {
    /// Leaves the fixed text in the session, and gives the report on it. What the baseline lists is not fixed.
    pub(crate) fn work_out(
        session: &mut Session,
        files: &'a [File],
        ask: impl Fn(&mut Session) -> Result<CheckReport, Failure>,
        baseline: Option<&Baseline>,
    ) -> Result<(Self, CheckReport), Failure> {
        if !files.is_empty() && files.iter().all(|file| matches!(file.origin, Origin::Stdin)) {
            return Err(Failure::Usage(
                "--fix and --diff change files, and standard input is none; name a file or folder",
            ));
        }
        let by_name: HashMap<_, _> = files.iter().map(|file| (file.name.as_str(), file)).collect();
        let mut fixes = Self::default();
        loop {
            let report = ask(session)?;
            let known = baseline.map(|baseline| baseline.knows(&report.findings, files).0).unwrap_or_default();
            let broken: BTreeSet<_> = report.input.unreadable_sources.iter().map(String::as_str).collect();
            let mut wanted: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
            for (index, finding) in report.findings.iter().enumerate() {
                if is_mechanical(finding) && known.get(index) != Some(&true) {
                    wanted.entry(&finding.file).or_default().push(finding);
                }
            }
            for name in broken.iter().filter(|name| fixes.drafts.contains_key(**name)) {
                wanted.entry(name).or_default();
            }

            let mut is_settled = true;
            for (name, findings) in wanted {
                let Some(file) = by_name.get(name).filter(|_| !fixes.left_alone.contains_key(name)) else { continue };
                if let Some(bytes) = fixes.advance(file, &findings, broken.contains(name))? {
                    session.load(Source::bytes(name, bytes).discovered(file.is_discovered()))?;
                    is_settled = false;
                }
            }
            if is_settled {
                fixes.drafts.retain(|_, draft| draft.bytes != draft.original);
                return Ok((fixes, report));
            }
        }
    }

    /// Takes a file one pass further, and gives its text if that must be loaded again.
    fn advance(&mut self, file: &'a File, findings: &[&Finding], is_broken: bool) -> Result<Option<Vec<u8>>, Failure> {
        let Some(draft) = self.drafts.get_mut(file.name.as_str()) else {
            if let Some(why) = obstacle(file, is_broken) {
                self.left_alone.insert(file.name.clone(), why);
                return Ok(None);
            }
            // The file may have changed since it was loaded, so the edits are asked for again on these very bytes.
            let original = fs::read(&file.path).map_err(|cause| unreadable(&file.path, cause))?;
            let draft = Draft { file, bytes: original.clone(), original: original.clone(), passes: 0, fixed: 0 };
            self.drafts.insert(&file.name, draft);
            return Ok(Some(original));
        };
        let (edits, fixed) = apart(findings);
        match encoding::splice(&draft.bytes, edits).filter(|_| !is_broken && draft.passes < PASSES) {
            Some(bytes) if bytes == draft.bytes => return Ok(None),
            Some(bytes) => (draft.bytes, draft.passes, draft.fixed) = (bytes, draft.passes + 1, draft.fixed + fixed),
            None => {
                draft.bytes.clone_from(&draft.original);
                self.left_alone.insert(file.name.clone(), "its fixes do not give a sound file; make them by hand");
            }
        }
        Ok(Some(draft.bytes.clone()))
    }

    pub(crate) fn write(&self) -> Result<(), Failure> {
        for Draft { file, original, bytes, fixed, .. } in self.drafts.values() {
            if fs::read(&file.path).map_err(|cause| unreadable(&file.path, cause))? != *original {
                return Err(Failure::Invalid(format!("{} changed while podfit ran, and is not fixed", file.name)));
            }
            atomic::write(&file.path, bytes)?;
            output::note(&format!("fixed {} in {}", count(*fixed, "finding"), file.name));
        }
        self.note_what_is_left();
        Ok(())
    }

    pub(crate) fn show(&self) -> Result<Status, Failure> {
        let patches = self.drafts.values().flat_map(|Draft { file, original, bytes, .. }| {
            let name = paths::portable(&paths::relative(&file.path, ".".as_ref()));
            patch::unified(&name, &encoding::for_a_patch(original), &encoding::for_a_patch(bytes))
        });
        output::patch(&patches.collect::<Vec<_>>())?;
        self.note_what_is_left();
        let fixed = self.drafts.values().map(|draft| draft.fixed).sum();
        output::note(&format!("--fix would fix {} in {}", count(fixed, "finding"), count(self.drafts.len(), "file")));
        Ok(if self.drafts.is_empty() { Status::Fine } else { Status::Trouble })
    }

    fn note_what_is_left(&self) {
        self.left_alone.iter().for_each(|(name, why)| output::note(&format!("{name} is left alone: {why}")));
    }
}

/// An edit that moves text which could not be decoded would lose it.
fn is_mechanical(finding: &Finding) -> bool {
    !finding.edits.is_empty()
        && finding.edits.iter().all(|edit| !edit.replacement.contains(char::REPLACEMENT_CHARACTER))
}

fn obstacle(file: &File, is_broken: bool) -> Option<&'static str> {
    match (&file.origin, fs::metadata(&file.path)) {
        (Origin::Rendered { .. }, _) => Some("it is rendered; --no-render fixes the plain files of its folder"),
        _ if is_broken => Some("part of it cannot be parsed"),
        (Origin::Disk { .. }, Ok(about)) if about.is_file() => {
            about.permissions().readonly().then_some("it is read-only")
        }
        _ => Some("it is no file"),
    }
}

/// The edits, in order, of the findings that touch no earlier one's; and how many findings that is.
fn apart<'f>(findings: &[&'f Finding]) -> (Vec<&'f Edit>, usize) {
    let (mut taken, mut fixed) = (BTreeMap::<(u64, usize), &Edit>::new(), 0);
    for finding in findings {
        let touches = |edit: &Edit| {
            let before = taken.range(..=(edit.span.end, usize::MAX)).next_back();
            before.is_some_and(|(_, other)| other.span.end >= edit.span.start)
        };
        if !finding.edits.iter().any(touches) {
            taken.extend(finding.edits.iter().enumerate().map(|(index, edit)| ((edit.span.start, index), edit)));
            fixed += 1;
        }
    }
    (taken.into_values().collect(), fixed)
}

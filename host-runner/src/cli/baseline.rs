//! The findings that a repository already has, so that only new ones fail it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use podfit::api::{CheckReport, Finding, Severity, Silenced, SilencedBy};
use serde::{Deserialize, Serialize};

use crate::file::{File, Origin, unreadable};
use crate::identity::Identity;
use crate::render::json;
use crate::status::Failure;
use crate::{atomic, encoding, paths};

const VERSION: u32 = 1;

pub(crate) struct Baseline {
    path: PathBuf,
    entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored<E> {
    podfit_baseline: u32,
    findings: E,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// From the baseline's own folder.
    file: String,
    #[serde(flatten)]
    identity: Identity,
    severity: Severity,
    count: usize,
}

impl Baseline {
    pub(crate) fn read(path: &Path) -> Result<Self, Failure> {
        let invalid = |why: String| Failure::Invalid(format!("{}: {why}", path.display()));
        let bytes = fs::read(path).map_err(|cause| match cause.kind() {
            std::io::ErrorKind::NotFound => invalid("there is no such baseline; --write-baseline makes one".to_owned()),
            _ => unreadable(path, cause).into(),
        })?;
        let (text, unparsed) = (encoding::decode(&bytes), |error| invalid(format!("this is no baseline: {error}")));
        if text.trim().is_empty() {
            return Err(invalid("the file is empty; --write-baseline makes a baseline".to_owned()));
        }
        let version =
            serde_json::from_str::<Stored<Option<serde::de::IgnoredAny>>>(&text).map_err(unparsed)?.podfit_baseline;
        if version != VERSION {
            return Err(invalid(format!("this podfit reads a baseline of version {VERSION}, and this is {version}")));
        }
        let entries = serde_json::from_str::<Stored<Vec<Entry>>>(&text).map_err(unparsed)?.findings;
        Ok(Self { path: path.to_owned(), entries })
    }

    /// Sorted, so that the file changes only where the findings do.
    pub(crate) fn of(path: &Path, findings: &[Finding], files: &[File]) -> Self {
        let names = Names::new(path, files);
        let mut counts = BTreeMap::<_, usize>::new();
        for finding in findings {
            *counts.entry((names.of(&finding.file), Identity::of(finding), finding.severity)).or_default() += 1;
        }
        let entries =
            counts.into_iter().map(|((file, identity, severity), count)| Entry { file, identity, severity, count });
        Self { path: path.to_owned(), entries: entries.collect() }
    }

    pub(crate) fn write(&self) -> Result<(), Failure> {
        // `--write-baseline web.yaml manifests/` is an easy slip.
        let is_taken = fs::metadata(&self.path).is_ok_and(|about| about.is_file() && about.len() > 0)
            && !fs::read(&self.path).is_ok_and(|bytes| encoding::decode(&bytes).contains("\"podfitBaseline\""));
        if is_taken {
            return Err(Failure::Invalid(format!("{} is no baseline, and is not written over", self.path.display())));
        }
        let mut bytes = Vec::new();
        json::write(&mut bytes, &Stored { podfit_baseline: VERSION, findings: &self.entries })
            .expect("a Vec takes any bytes");
        atomic::write(&self.path, &bytes)
    }

    /// Moves the findings that it lists to `silenced`, and counts those of its own that are gone.
    pub(crate) fn apply(&self, report: &mut CheckReport, files: &[File]) -> usize {
        let (known, gone) = self.knows(&report.findings, files);
        let mut known = known.into_iter();
        let old = report.findings.extract_if(.., |_| known.next() == Some(true));
        report.silenced.extend(old.map(|finding| Silenced::new(finding, SilencedBy::Baseline)));
        gone
    }

    /// Whether it lists each finding, at that severity or a graver one; and how many of its own are gone.
    pub(crate) fn knows(&self, findings: &[Finding], files: &[File]) -> (Vec<bool>, usize) {
        let names = Names::new(&self.path, files);
        let keys: Vec<_> = findings.iter().map(|finding| (names.of(&finding.file), Identity::of(finding))).collect();
        let read: HashSet<_> = names.of_sources.values().collect();
        // An entry for a file that this run passed over may still hold there.
        let may_have_moved = |entry: &Entry| read.contains(&entry.file) || !names.folder.join(&entry.file).exists();

        let mut left: Vec<_> = self.entries.iter().map(|entry| entry.count).collect();
        let (mut in_place, mut anywhere) = (HashMap::<_, Vec<usize>>::new(), HashMap::<_, Vec<usize>>::new());
        for (place, entry) in self.entries.iter().enumerate() {
            in_place.entry((&entry.file, &entry.identity)).or_default().push(place);
            if may_have_moved(entry) {
                anywhere.entry(&entry.identity).or_default().push(place);
            }
        }
        let mut take = |places: Option<&Vec<usize>>, finding: &Finding| {
            let fits = |place: &&usize| left[**place] > 0 && self.entries[**place].severity >= finding.severity;
            let place =
                places.into_iter().flatten().filter(fits).min_by_key(|place| self.entries[**place].severity).copied();
            place.inspect(|place| left[*place] -= 1).is_some()
        };
        let pairs = || keys.iter().zip(findings);
        let mut known: Vec<_> =
            pairs().map(|((file, identity), it)| take(in_place.get(&(file, identity)), it)).collect();
        for (is_known, ((_, identity), finding)) in known.iter_mut().zip(pairs()) {
            *is_known = *is_known || take(anywhere.get(identity), finding);
        }
        (known, anywhere.values().flatten().fold(0, |gone: usize, place| gone.saturating_add(left[*place])))
    }
}

/// Sources' names as a baseline holds them.
struct Names<'a> {
    folder: PathBuf,
    of_sources: HashMap<&'a str, String>,
}

impl<'a> Names<'a> {
    fn new(baseline: &Path, files: &'a [File]) -> Self {
        let folder = paths::folder_of(baseline);
        let name = |file: &File| match file.origin {
            Origin::Stdin => file.name.clone(),
            _ => paths::portable(&paths::relative(&file.path, &folder)),
        };
        Self { of_sources: files.iter().map(|file| (file.name.as_str(), name(file))).collect(), folder }
    }

    fn of(&self, source: &str) -> String {
        self.of_sources.get(source).cloned().unwrap_or_else(|| match Path::new(source) {
            config if config.is_file() => paths::portable(&paths::relative(config, &self.folder)),
            _ => source.to_owned(),
        })
    }
}

//! Finds a suite's files, runs every case, and reports all that differ at once.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const SHOWN_IN_FULL: usize = 20;

/// The ways in which podfit's answer to one case differs from the recorded one.
#[derive(Default)]
pub(crate) struct Differences(Vec<String>);

impl Differences {
    pub(crate) fn add(&mut self, what: &str, expected: impl Debug, got: impl Debug) {
        self.0.push(format!("  {what}\n    expected: {expected:?}\n    got:      {got:?}\n"));
    }

    pub(crate) fn compare<T: PartialEq + Debug>(&mut self, what: &str, expected: T, got: T) {
        if expected != got {
            self.add(what, expected, got);
        }
    }
}

/// A source that holds the objects.
pub(crate) fn as_list<'a>(objects: impl IntoIterator<Item = &'a Value>) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": Vec::from_iter(objects)}).to_string()
}

#[derive(Deserialize)]
struct Named {
    id: String,
}

struct Failure {
    file: String,
    id: String,
    line: String,
    differences: Differences,
}

/// Runs each case of each `PREFIX*.jsonl` and `PREFIX*.jsonl.gz`.
pub(crate) fn run<Case: DeserializeOwned>(prefix: &str, compare: fn(Case, &mut Differences)) {
    let folder = root().join(std::env::var_os("PODFIT_CASES").unwrap_or_else(|| "tests/conformance".into()));
    let (mut cases, mut failures) = (0, Vec::new());
    for file in files(&folder, prefix) {
        for (index, line) in open(&folder.join(&file)).lines().enumerate() {
            let place = format!("{file}:{}", index + 1);
            let line = line.unwrap_or_else(|error| panic!("{place}: {error}"));
            let differences = differences(compare, parse(&line, &place));
            cases += 1;
            if !differences.0.is_empty() {
                failures.push(Failure { file: file.clone(), id: parse::<Named>(&line, &place).id, line, differences });
            }
        }
    }
    assert!(cases > 0, "no cases in {}/{prefix}*.jsonl[.gz]", folder.display());
    println!("{prefix}: {} of {cases} cases agree", cases - failures.len());
    if let Some(folder) = std::env::var_os("PODFIT_DIFFERING").filter(|_| !failures.is_empty()) {
        let lines: String = failures.iter().flat_map(|failure| [failure.line.as_str(), "\n"]).collect();
        let path = root().join(folder).join(format!("{prefix}.jsonl"));
        fs::write(&path, lines).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    }
    assert!(failures.is_empty(), "{}\n{} of {cases} cases differ", describe(&failures), failures.len());
}

/// A relative path starts at the workspace's root, since cargo does not run tests where it was called.
fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn files(folder: &Path, prefix: &str) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap_or_else(|error| panic!("{}: {error}", folder.display()))
        .map(|entry| entry.expect("the folder can be listed").file_name().to_string_lossy().into_owned())
        .filter(|name| name.starts_with(prefix) && name.trim_end_matches(".gz").ends_with(".jsonl"))
        .collect();
    names.sort();
    names
}

fn open(path: &Path) -> impl BufRead + use<> {
    let file = File::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let gzipped = path.extension().is_some_and(|extension| extension == "gz");
    let bytes: Box<dyn Read> = if gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    BufReader::new(bytes)
}

fn parse<T: DeserializeOwned>(line: &str, place: &str) -> T {
    serde_json::from_str(line).unwrap_or_else(|error| panic!("{place} is not a case: {error}"))
}

/// A panic counts as a difference, so that it has an id and does not hide the cases after it.
fn differences<Case>(compare: fn(Case, &mut Differences), case: Case) -> Differences {
    let mut differences = Differences::default();
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| compare(case, &mut differences))) {
        let message = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
        differences.add("panic", "an answer", message.unwrap_or("a panic"));
    }
    differences
}

fn describe(failures: &[Failure]) -> String {
    let in_full = failures
        .iter()
        .take(SHOWN_IN_FULL)
        .map(|failure| format!("\n{} in {}\n{}", failure.id, failure.file, failure.differences.0.concat()));
    let mut scenarios = BTreeMap::<_, Vec<_>>::new();
    for Failure { file, id, .. } in failures {
        let scenario = id.rsplit_once('/').map_or(id.as_str(), |(scenario, _digest)| scenario);
        scenarios.entry((file, scenario)).or_default().push(id);
    }
    let counts = scenarios
        .iter()
        .map(|((file, scenario), ids)| format!("{:5} {scenario} in {file}, first {}\n", ids.len(), ids[0]));
    in_full.chain(["\nBy scenario:\n".to_owned()]).chain(counts).collect()
}

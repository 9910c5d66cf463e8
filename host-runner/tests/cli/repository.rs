use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::run::{Run, column, command, pod};

pub(crate) const CONFIG: &str = "apiVersion: podfit/v1\nkind: Config\n";

/// A pod with one error, `invalid-spec`, which has no mechanical fix.
pub(crate) fn refused(name: &str) -> String {
    pod(name, "{requests: {cpu: 2}, limits: {cpu: 1}}")
}

/// A pod with one warning, `odd-unit`, whose fix is `400Mi`.
pub(crate) fn odd(name: &str) -> String {
    pod(name, "{requests: {memory: 400m}}")
}

/// A folder that passes for a git work tree.
pub(crate) struct Repository(TempDir);

impl Repository {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let repository = Self(tempfile::tempdir().unwrap());
        fs::create_dir(repository.path(".git")).unwrap();
        files.iter().for_each(|(file, text)| repository.write(file, text));
        repository
    }

    pub(crate) fn configure(&self, settings: &str) -> &Self {
        self.write(".podfit.yaml", format!("{CONFIG}{settings}\n"));
        self
    }

    pub(crate) fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub(crate) fn write(&self, file: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), bytes).unwrap();
    }

    pub(crate) fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = command(arguments);
        command.current_dir(&self.0);
        command
    }

    pub(crate) fn podfit(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    pub(crate) fn podfit_in(&self, folder: &str, arguments: &str) -> Run {
        Run::of(self.command(arguments).current_dir(self.path(folder)))
    }
}

impl Run {
    /// Each finding of a JSON report, as `RULE FILE`.
    pub(crate) fn findings(&self) -> Vec<String> {
        let report = self.json();
        let pairs = column(&report["findings"], "rule").into_iter().zip(column(&report["findings"], "file"));
        pairs.map(|(rule, file)| format!("{rule} {file}")).collect()
    }
}

pub(crate) fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use serde_json::Value;

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap().replace(podfit::MODULE_SHA256, "[module]");
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// The report of a run that ended with `code` and had nothing else to say.
    #[track_caller]
    pub(crate) fn report(self, code: i32) -> String {
        assert_eq!((self.code, self.stderr.as_str()), (code, ""), "{}", self.stdout);
        self.stdout
    }

    #[track_caller]
    pub(crate) fn assert_unusable(&self, complaint: &str) {
        assert!(self.code == 2 && self.stdout.is_empty() && self.stderr.contains(complaint), "{self:?}");
    }
}

pub(crate) fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// `podfit` at the top of the repository, with arguments that are split at spaces.
pub(crate) fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_podfit"));
    command.args(arguments.split_whitespace()).current_dir(workspace());
    command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    command
}

pub(crate) fn with_stdin(arguments: &str, stdin: &str) -> Command {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(stdin.as_bytes()).unwrap();
    file.rewind().unwrap();
    let mut command = command(arguments);
    command.stdin(file);
    command
}

pub(crate) fn podfit(arguments: &str) -> Run {
    Run::of(&mut command(arguments))
}

pub(crate) fn piped(arguments: &str, stdin: &str) -> Run {
    Run::of(&mut with_stdin(arguments, stdin))
}

pub(crate) fn pod(name: &str, resources: &str) -> String {
    format!(
        "---
apiVersion: v1
kind: Pod
metadata:
  name: {name}
spec:
  containers:
    - name: app
      image: app
      resources: {resources}
"
    )
}

/// One field of each object in an array.
pub(crate) fn column<'a>(array: &'a Value, field: &str) -> Vec<&'a str> {
    array.as_array().unwrap().iter().map(|object| object[field].as_str().unwrap()).collect()
}

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::{Project, plugin, reply};
use crate::run::{Run, column};

const SECRET: &str = ".local/state/podfit/cache-secret";

impl Project {
    fn entries(&self) -> Vec<PathBuf> {
        let folder = fs::read_dir(self.0.path().join(".cache/podfit/plugins"));
        folder.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }

    /// Checks with good.wasm, and tells whether its entry was written anew.
    #[track_caller]
    fn compiles(&self, entry: &Path) -> bool {
        let before = fs::metadata(entry).unwrap().ino();
        self.assert_good(&mut self.command(CHECK));
        fs::metadata(entry).unwrap().ino() != before
    }

    #[track_caller]
    fn assert_good(&self, command: &mut std::process::Command) {
        let run = Run::of(command);
        assert_eq!((column(&run.json()["findings"], "rule"), &*run.stderr), (vec!["good/image", "odd-unit"], ""));
    }
}

const CHECK: &str = "check pod.yaml --plugin good.wasm -o json";

fn warmed() -> (Project, PathBuf) {
    let project = Project::new();
    project.assert_good(&mut project.command(CHECK));
    let [entry] = project.entries().try_into().unwrap();
    (project, entry)
}

#[test]
fn a_plugin_is_compiled_once() {
    let (project, entry) = warmed();
    assert!(!project.compiles(&entry));
    assert_eq!(fs::metadata(project.0.path().join(SECRET)).unwrap().mode() & 0o777, 0o600);
}

#[test]
fn a_damaged_entry_is_compiled_again() {
    let (project, entry) = warmed();
    let mut bytes = fs::read(&entry).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    for damaged in [&bytes, &bytes[..10]] {
        fs::write(&entry, damaged).unwrap();
        assert!(project.compiles(&entry));
    }
}

#[test]
fn an_entry_from_another_user_or_of_another_plugin_is_not_loaded() {
    let ((project, entry), (_elsewhere, foreign)) = (warmed(), warmed());
    fs::copy(foreign, &entry).unwrap();
    assert!(project.compiles(&entry));

    project.compile("other.wasm", &plugin("other", "", &reply(0, "Another")));
    project.run("check pod.yaml --plugin other.wasm");
    fs::copy(project.entries().iter().find(|other| **other != entry).unwrap(), &entry).unwrap();
    assert!(project.compiles(&entry));
}

#[test]
fn a_secret_that_others_can_read_is_not_used() {
    let (project, entry) = warmed();
    fs::set_permissions(project.0.path().join(SECRET), fs::Permissions::from_mode(0o644)).unwrap();
    fs::remove_file(entry).unwrap();
    project.assert_good(&mut project.command(CHECK));
    assert!(project.entries().is_empty());
}

#[test]
fn plugins_run_without_a_cache() {
    let project = Project::new();
    project.assert_good(project.command(CHECK).env("PODFIT_NO_CACHE", "1"));
    project.assert_good(project.command(CHECK).env_remove("HOME"));
    project.assert_good(project.command(CHECK).env("XDG_CACHE_HOME", project.0.path().join("pod.yaml")));
    assert!(project.entries().is_empty());
}

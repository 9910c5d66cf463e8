use std::fs;

use tempfile::TempDir;

use crate::run::{Run, column, command, piped, pod, podfit};

/// A folder with a pod in each of the files.
fn folder(files: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (index, file) in files.iter().enumerate() {
        let path = folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, pod(&format!("pod-{index}"), "{}")).unwrap();
    }
    folder
}

fn check(folder: &TempDir, paths: &str) -> Run {
    Run::of(command(&format!("check -o json {paths}")).current_dir(folder))
}

fn files(run: &Run) -> Vec<String> {
    column(&run.json()["workloads"], "file").into_iter().map(|file| file.replace('\\', "/")).collect()
}

#[test]
fn standard_input_is_read_when_named_or_when_nothing_else_is() {
    for arguments in ["check -o json", "check -o json -", "check -o json -f - -f -"] {
        assert_eq!(files(&piped(arguments, &pod("web", "{}"))), ["<stdin>"]);
    }
    assert_eq!(files(&piped("check -o json examples/web.yaml", &pod("web", "{}"))), ["examples/web.yaml"]);
}

#[test]
fn a_folder_is_walked_in_sorted_order_for_manifests() {
    let folder =
        folder(&["z.yaml", "b/c.YML", "a.json", "b/a.kyaml", "notes.txt", ".git/a.yaml", "node_modules/a.json"]);
    assert_eq!(files(&check(&folder, ".")), ["a.json", "b/a.kyaml", "b/c.YML", "z.yaml"]);
}

#[test]
fn what_is_named_is_read_whatever_it_is_called() {
    let folder = folder(&["notes.txt", ".hidden/a.yaml"]);
    assert_eq!(files(&check(&folder, "-f notes.txt -f .hidden")), ["notes.txt", ".hidden/a.yaml"]);
}

#[test]
fn a_fragment_counts_when_named_and_not_when_found_in_a_folder() {
    let folder = folder(&["pod.yaml"]);
    fs::write(folder.path().join("values.yaml"), "resources:\n  limits: {cpu: 1}\n").unwrap();
    assert_eq!(files(&check(&folder, ".")), ["pod.yaml"]);
    assert_eq!(files(&check(&folder, ". values.yaml")), ["pod.yaml", "values.yaml"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_each_file_is_read_once() {
    let folder = folder(&["apps/a.yaml", "base/b.yaml"]);
    for (target, link) in [(".", "loop"), ("a.yaml", "again.yaml"), ("../base", "base"), ("nowhere", ".#a.yaml")] {
        std::os::unix::fs::symlink(target, folder.path().join("apps").join(link)).unwrap();
    }
    let run = check(&folder, "apps base apps/a.yaml");
    assert_eq!(files(&run), ["apps/a.yaml", "apps/base/b.yaml"]);
    assert_eq!(run.json()["input"]["sources"], 2);
}

#[cfg(unix)]
#[test]
fn a_dangling_link_to_a_manifest_is_named() {
    let folder = folder(&["a.yaml"]);
    std::os::unix::fs::symlink("nowhere", folder.path().join("b.yaml")).unwrap();
    check(&folder, ".").assert_unusable("cannot read b.yaml");
}

#[test]
fn a_missing_path_is_named() {
    podfit("check examples/web.yaml missing.yaml").assert_unusable("cannot read missing.yaml");
}

#[test]
fn a_folder_without_manifests_is_unusable() {
    let run = check(&folder(&["notes.txt"]), ".");
    assert!(run.code == 2 && run.stderr.contains("found no .yaml"), "{run:?}");
}

#[test]
fn the_module_is_written_as_embedded_and_the_version_names_it() {
    let folder = folder(&[]);
    assert_eq!(Run::of(command("module -o policy.wasm").current_dir(&folder)).report(0), "");
    assert!(fs::read(folder.path().join("policy.wasm")).unwrap() == podfit::MODULE);
    assert!(podfit("--version").report(0).contains("sha256:[module]"));
}

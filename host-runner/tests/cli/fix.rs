use std::fs;
use std::process::Command;

use crate::repository::{Repository, odd, utf16};
use crate::run::{Run, piped, pod};

/// `limit` hides the two faults below it until it is fixed.
const BEFORE: &str = "\
# Café ☕
apiVersion: v1
kind: Pod
metadata:
  name: web   # stays
spec:
  containers:
  - name: app
    image: app
    resources:
      limit:
        memory: 400m # per pod
      requests:
        example.com/gpu: 1
";

fn after() -> String {
    let fixed = BEFORE.replace("limit:", "limits:");
    fixed.replace("400m # per pod\n", "400Mi # per pod\n        example.com/gpu: \"1\"\n")
}

#[test]
fn only_the_faults_change_however_the_file_is_saved_and_a_second_run_changes_nothing() {
    let forms: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.trim_end().into(),
        |text| utf16(&text.replace('\n', "\r\n")),
        |text| text.chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect(),
    ];
    for (index, form) in forms.into_iter().enumerate() {
        let repository = Repository::with(&[]);
        repository.write("web.yaml", form(BEFORE));
        let run = repository.podfit("check . --fix --fail-on warning");
        assert!(run.code == 0 && run.stderr.contains("findings in web.yaml"), "{index}: {run:?}");
        repository.podfit("check . --fix").report(0);
        let bytes = fs::read(repository.path("web.yaml")).unwrap();
        assert!(bytes == form(&after()), "{index}: {}", String::from_utf8_lossy(&bytes));
        assert_eq!(fs::read_dir(repository.path("")).unwrap().count(), 2, "only .git is beside it");
    }
}

#[test]
fn the_preview_writes_nothing_and_git_can_apply_it() {
    let saved = |text: &str| text.replace('\n', "\r\n").trim_end().to_owned();
    let repository = Repository::with(&[("my apps/web.yaml", &saved(BEFORE)), ("b.yaml", &odd("b"))]);
    let run = repository.podfit("check . --diff");
    assert_eq!((run.code, repository.read("my apps/web.yaml")), (1, saved(BEFORE)));
    assert_eq!(repository.podfit("check . --fix --diff").stdout, run.stdout);

    repository.write("fix.patch", &run.stdout);
    let mut git = Command::new("git");
    git.args(["apply", "--whitespace=nowarn", "fix.patch"]).current_dir(repository.path(""));
    Run::of(git.env("GIT_CONFIG_GLOBAL", repository.path("none"))).report(0);
    assert_eq!(repository.read("my apps/web.yaml"), saved(&after()));
    let again = repository.podfit("check . --diff");
    assert_eq!((again.code, again.stdout.as_str()), (0, ""));
}

#[test]
fn a_file_that_cannot_be_parsed_is_left_alone_and_the_others_are_fixed() {
    let broken = odd("a") + "---\napiVersion: v1\nkind: [Pod\n";
    let repository = Repository::with(&[("a.yaml", &broken), ("b.yaml", &odd("b"))]);
    repository.configure("rules: {syntax-error: off}");
    let run = repository.podfit("check . --fix -o json");
    assert!(run.stderr.contains("a.yaml is left alone: part of it cannot be parsed"), "{run:?}");
    assert_eq!(run.findings(), ["odd-unit a.yaml"]);
    assert_eq!([repository.read("a.yaml"), repository.read("b.yaml")], [broken, odd("b").replace("400m", "400Mi")]);
}

#[test]
fn json_stays_json() {
    let pod = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": [
        {"name": "app", "image": "app", "resources": {"limit": {"memory": "400m"}}}]}}"#;
    let repository = Repository::with(&[("web.json", pod)]);
    repository.podfit("check . --fix");
    assert_eq!(repository.read("web.json"), pod.replace("limit", "limits").replace("400m", "400Mi"));
}

#[test]
fn a_misspelt_key_is_not_renamed_to_one_that_is_there() {
    let text = pod("web", "{request: {cpu: 1}, requests: {memory: 1Gi}, limit: {cpu: 1}, limts: {memory: 1Gi}}");
    let repository = Repository::with(&[("web.yaml", &text)]);
    assert!(repository.podfit("check . --fix").stdout.contains("join the two"));
    assert_eq!(repository.read("web.yaml"), text.replace("limit:", "limits:"));
}

#[test]
fn what_is_silenced_or_in_the_baseline_is_not_fixed() {
    let text = odd("a") + &odd("b");
    let repository = Repository::with(&[("web.yaml", &text)]);
    repository.configure("ignore: [{rules: [odd-unit], name: a}]").podfit("check . --write-baseline .git/known.json");
    repository.podfit("check . --fix --baseline .git/known.json").report(0);
    assert_eq!(repository.read("web.yaml"), text);
}

#[cfg(unix)]
#[test]
fn the_file_is_replaced_whole_and_keeps_its_mode_and_its_link() {
    use std::io::read_to_string;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let repository = Repository::with(&[("base/a.yaml", &odd("a")), ("locked.yaml", &odd("b"))]);
    let set_mode = |file, mode| fs::set_permissions(repository.path(file), fs::Permissions::from_mode(mode)).unwrap();
    set_mode("base/a.yaml", 0o640);
    set_mode("locked.yaml", 0o444);
    symlink("base/a.yaml", repository.path("link.yaml")).unwrap();
    let reader = fs::File::open(repository.path("base/a.yaml")).unwrap();

    assert!(repository.podfit("check link.yaml locked.yaml --fix").stderr.contains("locked.yaml is left alone"));
    assert!(repository.path("link.yaml").is_symlink() && repository.read("base/a.yaml").contains("400Mi"));
    assert_eq!(fs::metadata(repository.path("base/a.yaml")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!([read_to_string(reader).unwrap(), repository.read("locked.yaml")], [odd("a"), odd("b")]);
}

#[test]
fn standard_input_cannot_be_fixed() {
    piped("check --fix", &odd("web")).assert_unusable("name a file or folder");
}

#[test]
fn the_fixes_of_every_rules_example_settle() {
    let rules = crate::run::podfit("rules -o json").json();
    let mut fixed = 0;
    for text in crate::run::column(&rules["rules"], "text") {
        let example = text.split("```").nth(1).and_then(|block| block.strip_prefix("yaml\n")).unwrap();
        let repository = Repository::with(&[("example.yaml", example)]);
        let first = repository.podfit("check example.yaml --fix -o json");
        assert!(!first.stderr.contains("by hand"), "{example}");
        if first.stderr.contains("fixed") {
            assert_eq!(repository.podfit("check example.yaml --diff").stdout, "", "{example}");
            assert_eq!(repository.podfit("check example.yaml -o json").stdout, first.stdout);
            fixed += 1;
        }
    }
    assert!(fixed >= 10, "{fixed}");
}

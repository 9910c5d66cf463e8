use std::fs;

use crate::repository::{Repository, odd, refused};
use crate::run::pod;

const CHECK: &str = "check apps --baseline known.json -o json";

fn with_a_baseline() -> Repository {
    let repository =
        Repository::with(&[("apps/a.yaml", &(refused("a") + &odd("b"))), ("apps/c.yaml", &pod("c", "{}"))]);
    let run = repository.podfit("check apps --write-baseline known.json");
    assert_eq!((run.code, run.stderr.as_str()), (0, "note: wrote 2 findings to known.json\n"));
    repository
}

#[test]
fn only_a_new_finding_fails() {
    let repository = with_a_baseline();
    assert!(repository.podfit("check apps --baseline known.json").report(0).contains("0 warnings, 2 in the baseline."));
    repository.write("apps/c.yaml", refused("c"));
    let run = repository.podfit(CHECK);
    assert_eq!((run.code, run.findings()), (1, vec!["invalid-spec apps/c.yaml".to_owned()]));
}

#[test]
fn moved_lines_and_containers_change_neither_the_verdict_nor_the_file() {
    let repository = with_a_baseline();
    let before = repository.read("known.json");
    let second = refused("a").replace("  containers:\n", "  containers:\n    - {name: proxy, image: proxy}\n");
    repository.write("apps/a.yaml", format!("# A comment\n\n{}{second}", odd("b")).replace('\n', "\r\n"));
    repository.podfit(CHECK).report(0);
    repository.podfit_in("apps", "check . --baseline ../known.json").report(0);
    repository.podfit_in("apps", "check . --write-baseline ../known.json");
    assert_eq!(repository.read("known.json"), before);
}

#[test]
fn a_finding_follows_its_object_to_another_file_but_does_not_cover_a_copy() {
    let repository = with_a_baseline();
    fs::rename(repository.path("apps/a.yaml"), repository.path("apps/moved.yaml")).unwrap();
    repository.podfit(CHECK).report(0);
    fs::rename(repository.path("apps/moved.yaml"), repository.path("apps/a.yaml")).unwrap();
    repository.write("prod/a.yaml", refused("a"));
    assert_eq!(repository.podfit("check prod --baseline known.json -o json").findings(), ["invalid-spec prod/a.yaml"]);
}

#[test]
fn one_more_of_a_kind_or_a_graver_one_is_new() {
    let repository = with_a_baseline();
    let another = "    - {name: more, image: more, resources: {requests: {memory: 400m}}}\n";
    repository.write("apps/a.yaml", refused("a") + &odd("b") + another);
    assert_eq!(repository.podfit(CHECK).findings(), ["odd-unit apps/a.yaml"]);
    assert_eq!(repository.configure("rules: {odd-unit: error}").podfit(CHECK).findings().len(), 2);
}

#[test]
fn findings_that_are_gone_are_noted_unless_their_file_was_not_read() {
    let repository = with_a_baseline();
    repository.podfit("check apps/c.yaml --baseline known.json").report(0);
    repository.write("apps/a.yaml", refused("a"));
    let run = repository.podfit(CHECK);
    assert!(run.code == 0 && run.stderr.contains("lists 1 finding that podfit no longer finds"), "{run:?}");
}

#[test]
fn what_is_no_baseline_is_neither_read_nor_written_over() {
    let repository = with_a_baseline();
    repository.podfit("check apps --baseline none.json").assert_unusable("--write-baseline makes one");
    repository.podfit("check apps --baseline apps/c.yaml").assert_unusable("this is no baseline");
    repository.podfit("check apps --write-baseline apps/c.yaml").assert_unusable("is not written over");
    assert_eq!(repository.read("apps/c.yaml"), pod("c", "{}"));
    repository.write("known.json", r#"{"podfitBaseline": 2}"#);
    repository.podfit(CHECK).assert_unusable("version 1, and this is 2");
}

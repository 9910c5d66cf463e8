use std::fs;

use insta::assert_snapshot;
use serde_json::json;

use crate::run::{Run, column, command, piped, pod, podfit};

const EXAMPLE: &str = "diff examples/diff/old.yaml examples/diff/new.yaml";

#[test]
fn a_pull_request_as_text() {
    assert_snapshot!(podfit(EXAMPLE).report(0));
}

#[test]
fn a_pull_request_as_a_review_comment() {
    assert_snapshot!(podfit(&format!("{EXAMPLE} -o markdown --fail-on warning")).report(1));
}

#[test]
fn one_path_on_both_sides_is_no_change() {
    let report = podfit("diff examples/limit-range.yaml examples/limit-range.yaml").report(0);
    assert!(report.starts_with("No changes") && report.lines().count() == 1, "{report}");
}

#[test]
fn standard_input_is_one_side_at_most() {
    let new = include_str!("../../../examples/diff/new.yaml");
    let report = piped("diff examples/diff/old.yaml - -o json", new).json();
    assert_eq!(column(&report["changes"], "file"), ["<stdin>"; 3]);
    piped("diff - -", new).assert_unusable("standard input");
    podfit("diff examples/diff/old.yaml absent.yaml").assert_unusable("absent.yaml");
}

#[test]
fn folders_are_sides_even_inside_the_context_and_findings_keep_their_paths() {
    let root = tempfile::tempdir().unwrap();
    let files =
        [("base/a.yaml", pod("gone", "{}")), ("head/b.yaml", pod("come", "{requests: {cpu: 2}, limits: {cpu: 1}}"))];
    for (path, text) in files {
        let path = root.path().join(path);
        fs::create_dir(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let run = Run::of(command("diff base head -f . -o json").current_dir(&root));
    assert_eq!((run.code, column(&run.json()["changes"], "change")), (1, vec!["added", "removed"]));
    assert_eq!(column(&run.json()["findings"], "file"), ["head/b.yaml"]);
}

#[test]
fn names_are_inert_in_a_review_comment() {
    let name = "a|b\\| `c` <img src=x> @team [x](https://x.example) www.x.example #1 *d*\n# e ```";
    let report = piped("diff examples/web.yaml - -o markdown", &pod(&json!(name).to_string(), "{}")).report(1);
    let mut columns = 0;
    for line in report.lines().filter(|line| !line.contains("details>")) {
        let outside = outside_code(line).replace("<br>", "").replace("**", "");
        assert!(!outside.contains(['<', '@', '[', '#', '*', '\\']) && !outside.contains("x.example"), "{line}");
        let cells = line.replace("\\|", "").matches('|').count();
        assert!(cells == 0 || columns == 0 || cells == columns, "{line}");
        columns = cells;
    }
    assert!(report.contains("@team"), "{report}");
}

/// A code span runs to the next row of exactly as many backticks.
fn outside_code(line: &str) -> String {
    let (mut outside, mut open) = (String::new(), None);
    for run in line.as_bytes().chunk_by(|a, b| (*a == b'`') == (*b == b'`')) {
        match (run[0], open) {
            (b'`', None) => open = Some(run.len()),
            (b'`', Some(length)) if length == run.len() => open = None,
            (_, None) => outside += str::from_utf8(run).unwrap(),
            _ => {}
        }
    }
    assert_eq!(open, None, "{line}");
    outside
}

use std::{env, fs};

use crate::run::{column, podfit, workspace};

#[test]
fn the_manual_is_what_the_module_says() {
    let path = workspace().join("docs/rules.md");
    let page = podfit("rules -o markdown").report(0);
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "docs/rules.md is stale; run this test with UPDATE_DOCS=1");
}

#[test]
fn every_rule_is_listed_and_explained() {
    let (report, list) = (podfit("rules -o json").json(), podfit("rules").report(0));
    let names = column(&report["rules"], "name");
    assert!(!names.is_empty());
    for name in names {
        assert!(list.contains(&format!("\n{name} ")), "{list}");
        let text = podfit(&format!("rules {name}")).report(0);
        assert!(text.starts_with(name) && !text.contains("```"), "{text}");
    }
}

#[test]
fn an_unknown_rule_is_unusable() {
    podfit("rules no-such-rule").assert_unusable("no-such-rule");
}

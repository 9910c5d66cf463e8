//! Compares refusals as sets, because the server lists their parts in Go map order.

use std::collections::BTreeSet;

use crate::harness::Differences;

pub(crate) fn compare(expected: &[String], got: &[String], differences: &mut Differences) {
    if !agree(expected, got) {
        differences.add("messages", BTreeSet::from_iter(expected), BTreeSet::from_iter(got));
    }
}

fn agree(expected: &[String], got: &[String]) -> bool {
    expected.iter().all(|recorded| got.iter().any(|message| matches(recorded, message)))
        && got.iter().all(|message| expected.iter().any(|recorded| matches(recorded, message)))
}

fn matches(recorded: &str, message: &str) -> bool {
    match around_go_dump(recorded) {
        Some((field, ending)) => message.strip_prefix(field).is_some_and(|rest| rest.ends_with(ending)),
        None => message == recorded,
    }
}

/// What stands before and after a map that Go printed with `%v`, less any quotes around it.
fn around_go_dump(message: &str) -> Option<(&str, &str)> {
    let (field, dump) = message.split_once("map[")?;
    let mut depth = 1;
    let end = dump.find(|character| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        depth == 0
    })?;
    Some((field.trim_end_matches('"'), dump[end + 1..].trim_start_matches('"')))
}

#[test]
fn only_a_go_dump_may_differ() {
    let recorded = r#"patch: Invalid value: "map[a:[map[b:c]]]": must match '[0-9]'"#;
    assert!(matches(recorded, r#"patch: Invalid value: "2 cores": must match '[0-9]'"#));
    assert!(!matches(recorded, r#"patch: Invalid value: "2 cores": must match '[a-z]'"#));
    assert!(!matches(recorded, r#"spec: Invalid value: "2 cores": must match '[0-9]'"#));
    assert!(!matches(r#"cpu: Invalid value: "-1": too low"#, r#"cpu: Invalid value: "-2": too low"#));
}

#[test]
fn a_missing_or_extra_message_differs_and_order_does_not() {
    let [a, b] = ["a", "b"].map(String::from);
    let (both, reversed, one) = ([a.clone(), b.clone()], [b, a.clone()], [a]);
    assert!(agree(&both, &reversed));
    assert!(!agree(&both, &one));
    assert!(!agree(&one, &both));
}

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

/// What stands before and after a map that Go printed with `%v`, less any quotes around it, or a quantity that 1.33
/// printed with `%#v`.
fn around_go_dump(message: &str) -> Option<(&str, &str)> {
    let dumps = [("map[", '[', ']'), ("resource.Quantity{", '{', '}')];
    let ((field, dump), open, close) =
        dumps.into_iter().find_map(|(start, open, close)| Some((message.split_once(start)?, open, close)))?;
    let mut depth = 1;
    let end = dump.find(|character| {
        depth += i32::from(character == open) - i32::from(character == close);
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
    let quantity = r#"gpu: Invalid value: resource.Quantity{i:resource.int64Amount{value:5}, s:""}: must be whole"#;
    assert!(matches(quantity, r#"gpu: Invalid value: "5m": must be whole"#));
    assert!(!matches(quantity, r#"gpu: Invalid value: "5m": must be even"#));
}

#[test]
fn a_missing_or_extra_message_differs_and_order_does_not() {
    let [a, b] = ["a", "b"].map(String::from);
    let (both, reversed, one) = ([a.clone(), b.clone()], [b, a.clone()], [a]);
    assert!(agree(&both, &reversed));
    assert!(!agree(&both, &one));
    assert!(!agree(&one, &both));
}

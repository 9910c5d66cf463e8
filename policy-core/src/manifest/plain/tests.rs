//! The quick reader against the library.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::manifest::{plain, yaml};

const DEPLOYMENT: &str = r#"# Source: web/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    note: |
      {"a": 1}

        # café
    "quoted": 'it: is'
  creationTimestamp: null
  labels:

spec:   # two
  replicas: 2
  containers:
  - name: app
    image: example.com/app:1.8#2
    command: ["sh", '-c']
    args:
      - --port=80
      - - -1
        - 010
      - |-
        exit
    resources: {}
    name: twice
  -   ports: []
      env:
  strategy:
    on its own line
"#;

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "", " ", "  ", "\n", "\n", "\n  ", "\n    ", "\r\n", "\r", "\t", "-", "- ", "\n- ", ":", ": ", ":\n", "#", " #", "a",
    "a: ", "b: c", "on", "1", "1e3", "~", ".inf", "\"", "'", "''", "\"q\"", "\\", "|", "|\n", "|-\n", "|+", ">", "[", "]",
    "[]", "{", "}", "{}", ",", "? ", "&x ", "*x", "!t ", "<<", "%", "@", "`", "---", "...", "é", "😀", "\u{a0}", "\u{85}",
    "\u{2028}", "\u{feff}", "\u{ffff}", "\0", "\x7f",
];

/// Whether the quick reader takes the text. It must then agree with the library.
fn is_taken(text: &str) -> bool {
    let Some(quick) = plain::parse(text) else { return false };
    assert_eq!(Ok(quick), yaml::parse(text), "{text:?}");
    true
}

#[test]
fn what_kubectl_and_helm_write_is_taken() {
    assert!(is_taken(DEPLOYMENT));
    assert!(is_taken("  - a: 1\r\n\r\n    b: # none\r\n    c: d"));
}

#[test]
fn long_keys_and_deep_nesting_are_left_to_the_library() {
    assert!(is_taken(&format!("{}: 1", "k".repeat(1000))) && !is_taken(&format!("{}: 1", "k".repeat(1030))));
    assert!(is_taken(&format!("{}1", "- ".repeat(90))) && !is_taken(&format!("{}1", "- ".repeat(100_000))));
}

#[test]
fn an_insertion_or_a_cut_at_any_place_is_read_alike_or_declined() {
    for (at, _) in DEPLOYMENT.char_indices() {
        let (before, after) = DEPLOYMENT.split_at(at);
        is_taken(before);
        is_taken(after);
        for token in TOKENS.iter().skip(at % 5).step_by(5) {
            is_taken(&format!("{before}{token}{after}"));
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn edited_manifests_are_read_alike_or_declined(
        edits in prop::collection::vec((any::<Index>(), 0..6usize, select(TOKENS)), 1..4),
    ) {
        let mut text = DEPLOYMENT.to_owned();
        for (place, length, token) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), token);
        }
        is_taken(&text);
    }

    #[test]
    fn lines_at_any_indent_are_read_alike_or_declined(
        lines in prop::collection::vec(
            (0..4usize, select(&["", "- ", "k: ", "j: ", "- k: "][..]), select(&["", "", "v", "'v'", "|", "[]", "# c"][..])),
            1..6,
        ),
    ) {
        is_taken(&lines.iter().map(|(indent, lead, value)| format!("{:indent$}{lead}{value}\n", "")).collect::<String>());
    }
}

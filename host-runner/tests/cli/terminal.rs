//! What reaches the terminal, and what happens when nobody is reading.

use std::io;

use crate::run::{Run, command, piped, pod, with_stdin};

/// In YAML's escapes: a title change, a C1 colour, a right-to-left override and a forged line.
const HOSTILE: &str = r#""a\e]0;x\a\x9b31m\u202e\nforged""#;

#[track_caller]
fn assert_inert(text: &str) {
    assert!(!text.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}', '\r']) && !text.contains("\nforged"), "{text:?}");
}

#[test]
fn escape_sequences_in_a_name_are_spelt_out() {
    let manifest = pod(HOSTILE, "{requests: {cpu: 1}}") + "status: {phase: Running}\n";
    let check = piped("check", &manifest).stdout;
    let resize = piped("resize --requests cpu=2", &manifest).stdout;
    let choices = piped("resize pod/other --requests cpu=2", &manifest).stderr;
    for text in [check, resize, choices] {
        assert_inert(&text);
        assert!(text.contains(r"a\u{1b}]0;x\u{7}\u{9b}31m\u{202e}\nforged"), "{text}");
    }
}

#[test]
fn json_escapes_them_and_keeps_the_value() {
    let run = piped("check -o json", &pod(HOSTILE, "{}"));
    assert_inert(&run.stdout);
    assert_eq!(run.json()["workloads"][0]["name"], "a\x1b]0;x\x07\u{9b}31m\u{202e}\nforged");
}

#[test]
fn an_excerpt_is_spelt_out_and_its_mark_stays_on_the_value() {
    let manifest = pod("web", "{\"\u{202e}\": 1, requests: {memory: 400m}}").replace('\n', "\r\n");
    let report = piped("check", &manifest).stdout;
    assert_inert(&report);
    let lines: Vec<_> = report.lines().collect();
    let marked = |pair: &[&str]| pair[0].find("400m}").is_some_and(|at| pair[1].rfind('^') == Some(at + 3));
    assert!(report.contains(r"\u{202e}") && lines.windows(2).any(marked), "{report}");
}

#[test]
fn a_missing_files_name_is_spelt_out() {
    let run = Run::of(command("check").arg("a\x1b[2J.yaml").env("CLICOLOR_FORCE", "1"));
    run.assert_unusable(r"a\u{1b}[2J.yaml");
}

#[test]
fn colour_can_be_forced_and_no_color_wins() {
    let run = |variables: &[&str]| {
        Run::of(command("check examples/limit-range.yaml").envs(variables.iter().map(|name| (name, "1")))).stdout
    };
    let (plain, coloured) = (run(&[]), run(&["CLICOLOR_FORCE"]));
    assert!(coloured.contains("\x1b[") && !plain.contains('\x1b'));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
    assert_eq!(run(&["CLICOLOR_FORCE", "NO_COLOR"]), plain);
}

#[test]
fn a_closed_pipe_is_quiet_and_the_verdict_stands() {
    for format in ["text", "json"] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let refused = pod("web", "{requests: {cpu: 2}, limits: {cpu: 1}}");
        assert_eq!(Run::of(with_stdin(&format!("check -o {format}"), &refused).stdout(writer)).report(1), "");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    Run::of(command("check examples/web.yaml").stdout(full)).assert_unusable("cannot write the report");
}

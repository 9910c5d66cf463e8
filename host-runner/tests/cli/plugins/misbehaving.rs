use super::{Project, plugin, reply};
use crate::run::column;

/// bad.wasm is named with its fault, and the built-in rules and the plugin after it still report.
#[track_caller]
fn assert_contained(project: &Project, fault: &str) {
    let run = project.run("check pod.yaml --plugin bad.wasm --plugin good.wasm -o json");
    let is_named = run.stderr.starts_with("error: plugin bad.wasm failed: ") && run.stderr.contains(fault);
    assert!(run.code == 2 && is_named && run.stderr.lines().count() == 1, "{run:?}");
    let report = run.json();
    assert_eq!(column(&report["findings"], "rule"), ["good/image", "odd-unit"]);
    for plugin in report["plugins"].as_array().unwrap() {
        assert_eq!(plugin["error"].as_str().is_some_and(|error| error.contains(fault)), plugin["file"] == "bad.wasm");
    }
}

#[track_caller]
fn assert_fails(text: &str, fault: &str) {
    let project = Project::new();
    project.compile("bad.wasm", text);
    assert_contained(&project, fault);
}

fn doing(body: &str) -> String {
    plugin("bad", body, &reply(0, "Unreported"))
}

fn declaring(item: &str) -> String {
    doing("").replace("(module", &format!("(module {item}"))
}

#[test]
fn one_that_traps() {
    assert_fails(&doing("unreachable"), "it crashed: wasm trap: wasm `unreachable`");
    assert_fails(&doing("(drop (call $request))"), "it crashed: wasm trap: call stack exhausted");
    assert_fails(&declaring("(func $start unreachable) (start $start)"), "it crashed");
}

#[test]
fn one_that_panics_is_quoted_on_one_line() {
    let panic = r#"(data (i32.const 2048) "\0b\00\00\00no\n  reason")
        (func (export "podfit_panic") (result i32) (i32.const 2048))"#;
    assert_fails(&doing("unreachable").replace("(module", &format!("(module {panic}")), "it crashed: no reason");
}

#[test]
fn one_that_loops() {
    assert_fails(&doing("(loop (br 0))"), "it did not finish within 5s");
}

#[test]
fn one_that_grows_without_end() {
    let fault = "it needs more than its 128 MiB of memory";
    assert_fails(&doing("(loop (drop (memory.grow (i32.const 16))) (br 0))"), fault);
    assert_fails(&doing("").replace(r#""memory") 4"#, r#""memory") 60000"#), fault);
    assert_fails(&declaring("(table 9000000 funcref)"), fault);
    assert_fails(&declaring("(memory 1)"), "it is not valid");
}

#[test]
fn one_that_speaks_another_abi() {
    assert_fails(
        r#"(module (func (export "podfit_abi") (result i32) (i32.const 2)))"#,
        "it speaks ABI 2, and this podfit speaks ABI 1",
    );
    assert_fails("(module)", "it lacks the export podfit_abi");
    assert_fails(&doing("").replace("podfit_buffer", "alloc"), "podfit_buffer");
}

#[test]
fn one_that_imports() {
    let import = r#"(import "wasi_snapshot_preview1" "proc_exit" (func (param i32)))"#;
    assert_fails(&declaring(import), "it imports wasi_snapshot_preview1::proc_exit, and a plugin may import nothing");
}

#[test]
fn one_that_returns_rubbish() {
    assert_fails(&plugin("bad", "", "<html>"), "its reply cannot be understood: expected value");
    assert_fails(&plugin("bad", "", r#"{"ok": {"remarks": [{}]}}"#), "missing field");
    assert_fails(&doing("(return (i32.const -8))"), "its reply lies outside its memory");
    assert_fails(&plugin("bad", "", &reply(7, "Unreported")), "about workload 7, and there is none");
    assert_fails(&plugin("Bad Name", "", &reply(0, "Unreported")), "its name \"Bad Name\" is not");
}

#[test]
fn one_that_says_too_much() {
    let body = "(drop (memory.grow (i32.const 100))) (i32.store (i32.const 4096) (i32.const 5000000))";
    assert_fails(&doing(body), "its findings take more than 4 MiB");
}

#[test]
fn a_file_that_is_no_plugin() {
    let project = Project::new();
    assert_contained(&project, "it cannot be read");
    for (bytes, fault) in [
        (b"".as_slice(), "it is not a WebAssembly module"),
        (b"\0asm\x01\0\0\0\x01\x7f", "it is not valid"),
        (vec![0; (16 << 20) + 1].as_slice(), "it is larger than 16 MiB"),
    ] {
        project.write("bad.wasm", bytes);
        assert_contained(&project, fault);
    }
}

#[test]
fn machine_code_in_a_users_file_is_not_loaded() {
    let engine = wasmtime::Engine::default();
    let project = Project::new();
    project.write("bad.wasm", engine.precompile_module(&wat::parse_str(doing("")).unwrap()).unwrap());
    assert_contained(&project, "it is not a WebAssembly module");
}

#[test]
fn the_formats_for_ci_say_that_it_failed() {
    let project = Project::new();
    for command in ["check pod.yaml", "diff pod.yaml pod.yaml"] {
        for format in ["markdown", "sarif", "junit", "github", "yaml"] {
            let run = project.run(&format!("{command} --plugin bad.wasm --plugin good.wasm -o {format}"));
            assert!(
                run.code == 2 && (run.stdout.contains(" failed") || run.stdout.contains("it cannot be read")),
                "{run:?}"
            );
        }
        let sarif = project.run(&format!("{command} --plugin bad.wasm -o sarif")).json();
        assert_eq!(sarif["runs"][0]["invocations"][0]["executionSuccessful"], false);
        assert!(project.run(&format!("{command} --plugin bad.wasm -o junit")).stdout.contains(r#"errors="1""#));
    }
}

#[test]
fn its_suppressions_are_not_called_unused() {
    let project = Project::new();
    project.write(".podfit.yaml", "{apiVersion: podfit/v1, kind: Config, ignore: [{rules: [bad/image, good/other]}]}");
    project.compile("bad.wasm", &doing("unreachable"));
    let report = project.run("check pod.yaml --plugin bad.wasm --plugin good.wasm -o json").json();
    assert_eq!(column(&report["findings"], "rule"), ["good/image", "odd-unit", "unused-suppression"]);
    assert!(column(&report["findings"], "message")[2].contains("good/other"));
}

#[test]
fn the_text_report_does_not_pass_for_clean() {
    let run = Project::new().run("check pod.yaml --plugin one.wasm --plugin two.wasm --fail-on never");
    assert!(run.code == 2 && run.stdout.contains("2 plugins failed") && run.stderr.lines().count() == 2, "{run:?}");
}

//! Plugins written in Wasm's text format. The example plugin is tested in tests/node.

#[cfg(unix)]
mod cache;
mod misbehaving;

use std::fs;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::run::{Run, column, command, pod};

/// A plugin that answers `configure` with its name, and `review` by running `body`, which may give `reply` by its
/// address, 4096.
fn plugin(name: &str, body: &str, reply: &str) -> String {
    let framed = |text: &str| -> String {
        (text.len() as u32).to_le_bytes().iter().chain(text.as_bytes()).map(|byte| format!("\\{byte:02x}")).collect()
    };
    format!(
        r#"(module
            (memory (export "memory") 4)
            (data (i32.const 16) "{}")
            (data (i32.const 4096) "{}")
            (func (export "podfit_abi") (result i32) (i32.const 1))
            (func (export "podfit_buffer") (param i32) (result i32) (i32.const 65536))
            (func (export "podfit_chunk"))
            (func $request (export "podfit_request") (result i32)
                ;; The request's third byte is the c of {{"configure".
                (if (i32.eq (i32.load8_u (i32.const 65538)) (i32.const 99)) (then (return (i32.const 16))))
                {body}
                (i32.const 4096)))"#,
        framed(&json!({"ok": {"name": name}}).to_string()),
        framed(reply),
    )
}

/// Says `message` about the workload of that id.
fn reply(workload: u32, message: &str) -> String {
    let field = json!({"container": {"name": "app", "path": "image"}});
    let remark =
        json!({"workload": workload, "rule": "image", "severity": "warning", "field": field, "message": message});
    json!({"ok": {"remarks": [remark]}}).to_string()
}

/// A folder that holds pod.yaml, which has one built-in finding, and good.wasm. It is the home folder too.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("pod.yaml", pod("web", "{requests: {memory: 100m}}"));
        project.compile("good.wasm", &plugin("good", "", &reply(0, "Not our image")));
        project
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn compile(&self, name: &str, text: &str) {
        self.write(name, wat::parse_str(text).unwrap());
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = command(arguments);
        command.current_dir(self.0.path()).env("HOME", self.0.path());
        command.env_remove("XDG_CACHE_HOME").env_remove("XDG_STATE_HOME").env_remove("PODFIT_NO_CACHE");
        command
    }

    fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

#[test]
fn a_plugins_finding_stands_among_the_built_in_ones_with_its_line() {
    let project = Project::new();
    let report = project.run("check pod.yaml --plugin good.wasm --plugin ./good.wasm --fail-on never -o json").json();
    assert_eq!(column(&report["findings"], "rule"), ["good/image", "odd-unit"]);
    assert_eq!((&report["findings"][0]["line"], &report["findings"][0]["column"]), (&json!(9), &json!(14)));
    assert_eq!(column(&report["plugins"], "name"), ["good"]);
}

#[test]
fn a_plugins_finding_sets_the_exit_code_and_its_text_stays_text() {
    let project = Project::new();
    project.write("fine.yaml", pod("web", "{}"));
    project.compile("loud.wasm", &plugin("loud", "", &reply(0, "\u{1b}[2Jgone")));
    project.run("check fine.yaml --fail-on warning").report(0);
    let text = project.run("check fine.yaml --plugin loud.wasm --fail-on warning").report(1);
    assert!(text.contains(r"warning[loud/image]: \u{1b}[2Jgone"), "{text}");
}

#[test]
fn diff_runs_plugins_too() {
    let project = Project::new();
    project.write("old.yaml", pod("gone", "{}"));
    project.compile("new.wasm", &plugin("new", "", &reply(1, "Not our image")));
    let report = project.run("diff old.yaml pod.yaml --plugin new.wasm --plugin good.wasm -o json").json();
    assert_eq!(column(&report["findings"], "rule"), ["new/image", "odd-unit"]);
    let run = project.run("diff old.yaml pod.yaml --plugin absent.wasm");
    assert!(run.code == 2 && run.stderr.contains("plugin absent.wasm failed"), "{run:?}");
}

#[test]
fn threads_share_one_plugin() {
    use podfit::api::CheckRequest;
    use podfit::{Engine, Limits, Plugin, PluginSpec, Source};

    let wasm = wat::parse_str(plugin("good", "", &reply(0, "Not our image"))).unwrap();
    let (engine, plugins) = (&Engine::new().unwrap(), &[Plugin::load(PluginSpec::bytes("good.wasm", wasm)).unwrap()]);
    std::thread::scope(|scope| {
        for name in ["a.yaml", "b.yaml", "c.yaml"] {
            scope.spawn(move || {
                let mut session = engine.session(Limits::default());
                session.load(Source::bytes(name, pod("web", "{}"))).unwrap();
                let findings = session.ask_with(CheckRequest::default(), plugins).unwrap().findings;
                assert_eq!((findings[0].rule.as_str(), findings[0].file.as_str()), ("good/image", name));
            });
        }
    });
}

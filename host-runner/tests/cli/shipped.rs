//! What is shipped for other tools to run: completions, the hook, the workflow and the kubectl plugin.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::repository::{Repository, odd, refused};
use crate::run::{Run, podfit, workspace};

fn yaml(file: &str) -> Value {
    serde_yaml::from_str(&fs::read_to_string(workspace().join(file)).unwrap()).unwrap()
}

#[test]
fn bash_completes_a_flag_and_its_values() {
    let repository = Repository::with(&[("podfit.bash", &podfit("completions bash").report(0))]);
    let complete = |before: &str, word: &str| {
        let script = format!(
            "source podfit.bash; COMP_WORDS=(podfit check {before} {word}); COMP_CWORD=3
             _podfit podfit {word} {before}; echo \"${{COMPREPLY[@]}}\""
        );
        Run::of(Command::new("bash").args(["-c", &script]).current_dir(repository.path(""))).report(0)
    };
    assert_eq!([complete("--fix", "--base"), complete("-o", "sa")], ["--baseline\n", "sarif\n"]);
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert!(podfit(&format!("completions {shell}")).report(0).contains("write-baseline"), "{shell}");
    }
}

#[test]
fn under_the_name_that_kubectl_looks_for_the_help_says_kubectl_podfit() {
    let repository = Repository::with(&[("db.yaml", &refused("db"))]);
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_podfit"), repository.path("kubectl-podfit")).unwrap();
    let plugin = |arguments: [&str; 2]| {
        Run::of(Command::new(repository.path("kubectl-podfit")).args(arguments).current_dir(repository.path("")))
    };
    assert!(plugin(["check", "--help"]).report(0).contains("Usage: kubectl podfit check"));
    assert_eq!(plugin(["check", "db.yaml"]).report(1), repository.podfit("check db.yaml").stdout);
}

#[test]
fn the_hooks_check_and_fix_a_repository_that_holds_other_yaml_too() {
    let repository = Repository::with(&[("a.yaml", &(refused("db") + &odd("web"))), ("mkdocs.yml", "site_name: x\n")]);
    let hooks = yaml(".pre-commit-hooks.yaml");
    let run = |hook: &Value| {
        let arguments = hook["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
        let entry = hook["entry"].as_str().unwrap().strip_prefix("podfit ").unwrap();
        Run::of(repository.command(entry).args(arguments))
    };
    assert!(run(&hooks[0]).report(1).contains("1 error, 1 warning"));
    assert!(run(&hooks[1]).stdout.contains("1 error, 0 warnings") && repository.read("a.yaml").contains("400Mi"));
}

#[test]
fn the_workflows_podfit_steps_run_with_the_example_config() {
    let config = fs::read_to_string(workspace().join("examples/ci/podfit.yaml")).unwrap();
    let repository = Repository::with(&[
        (".podfit.yaml", &config),
        ("base/manifests/web.yaml", &odd("web")),
        ("manifests/web.yaml", &(odd("web") + &refused("db"))),
    ]);
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_podfit")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let workflow = yaml("examples/ci/github-workflow.yaml");
    let steps = workflow["jobs"]["podfit"]["steps"].as_array().unwrap().iter().filter_map(|step| step["run"].as_str());
    let runs = steps.filter(|script| script.starts_with("podfit ")).map(|script| {
        let mut bash = Command::new("bash");
        bash.args(["-ec", script]).current_dir(repository.path("")).env("PATH", &path);
        Run::of(bash.env("GITHUB_STEP_SUMMARY", "summary.md").env("RUNNER_TEMP", "."))
    });
    let runs: Vec<_> = runs.collect();
    assert_eq!(Vec::from_iter(runs.iter().map(|run| run.code)), [1, 0, 0], "{runs:?}");
    assert!(runs[0].stdout.contains("::error file=manifests/web.yaml,line=20,"), "{runs:?}");
    assert!(
        repository.read("podfit.sarif").contains("invalid-spec")
            && repository.read("summary.md").contains("1 new error")
    );
}

//! Scripts stand in for helm and kustomize, so that what they are asked, and their absence, can be seen.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::repository::{Repository, odd, refused};
use crate::run::Run;

const TEMPLATE: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n";

fn repository() -> Repository {
    Repository::with(&[
        ("charts/shop/Chart.yaml", "apiVersion: v2\nname: store\nversion: 1.0.0\n"),
        ("charts/shop/templates/web.yaml", TEMPLATE),
        ("prod/kustomization.yaml", "resources: [web.yaml]\n"),
        ("prod/web.yaml", &odd("plain")),
    ])
}

/// A program that notes its arguments in the file `asked`, and then runs `script`.
fn install(repository: &Repository, program: &str, script: &str) {
    // Copied by another process, since a file that any thread here has open for writing cannot be run.
    repository.write("script", format!("#!/bin/sh\necho {program} \"$@\" > asked\n{script}\n"));
    fs::set_permissions(repository.path("script"), fs::Permissions::from_mode(0o755)).unwrap();
    fs::create_dir_all(repository.path("bin")).unwrap();
    let copy = [repository.path("script"), repository.path("bin").join(program)];
    Run::of(std::process::Command::new("cp").args(copy)).report(0);
}

fn install_helm(repository: &Repository) {
    let document = |source: &str, pod: String| pod.replace("---\n", &format!("---\n# Source: store/{source}\n"));
    let documents = [
        document("templates/web.yaml", odd("web")),
        document("charts/db/templates/db.yaml", refused("db")),
        document("templates/web.yaml", odd("worker")),
    ];
    install(repository, "helm", &format!("printf %s '{}'", documents.concat()));
}

fn podfit(repository: &Repository, arguments: &str) -> Run {
    Run::of(repository.command(arguments).env("PATH", repository.path("bin")))
}

#[test]
fn a_chart_is_rendered_and_each_finding_names_its_template() {
    let repository = repository();
    install_helm(&repository);
    let web = "odd-unit charts/shop/templates/web.yaml (rendered)";
    for path in ["charts/shop", "charts/shop/Chart.yaml", "charts", "charts/shop charts"] {
        let findings = podfit(&repository, &format!("check {path} -o json")).findings();
        assert_eq!(findings, [web, web, "invalid-spec charts/shop/charts/db/templates/db.yaml (rendered)"], "{path}");
    }
    podfit(
        &repository,
        "resize pod/web -f charts/shop --requests cpu=1 --helm-values a.yaml -n shop --kube-version 1.34",
    );
    assert_eq!(
        repository.read("asked"),
        "helm template ./charts/shop --values a.yaml --namespace=shop --kube-version=1.34\n"
    );
}

#[test]
fn a_rendered_line_is_not_passed_off_as_the_templates() {
    let repository = repository();
    install_helm(&repository);
    let commands = podfit(&repository, "check charts/shop -o github").stdout;
    assert!(commands.starts_with("::warning file=charts/shop/templates/web.yaml,title="), "{commands}");
    assert!(commands.contains("\n::error file=charts/shop/Chart.yaml,title="), "{commands}");
    assert!(podfit(&repository, "check charts/shop --fix").stderr.contains("is left alone: it is rendered"));
    assert_eq!(repository.read("charts/shop/templates/web.yaml"), TEMPLATE);
}

#[test]
fn a_subchart_can_be_silenced_by_its_path() {
    let repository = repository();
    install_helm(&repository);
    repository.configure("ignore: [{rules: ['*'], paths: [charts/shop/charts]}]");
    assert!(podfit(&repository, "check charts").report(0).contains("0 errors, 2 warnings, 1 silenced"));
}

#[test]
fn a_kustomize_folder_is_built_by_kustomize_or_else_by_kubectl() {
    let repository = repository();
    for (program, asked) in [("kubectl", "kubectl kustomize ./prod\n"), ("kustomize", "kustomize build ./prod\n")] {
        install(&repository, program, &format!("printf %s '{}'", refused("built")));
        let findings = podfit(&repository, "check prod -o json").findings();
        assert_eq!(findings, ["invalid-spec prod/kustomization.yaml (rendered)"]);
        assert_eq!(repository.read("asked"), asked);
    }
    assert_eq!(podfit(&repository, "check prod --no-render -o json").findings(), ["odd-unit prod/web.yaml"]);
}

#[test]
fn without_the_tool_the_message_says_what_to_run() {
    let repository = repository();
    podfit(&repository, "check charts/shop").assert_unusable("output of: helm template ./charts/shop\n");
    podfit(&repository, "diff prod prod").assert_unusable("output of: kustomize build ./prod\n");
    let walked = podfit(&repository, "check . -o json");
    assert!(walked.stderr.contains("no helm on PATH, so its files are read as they are"), "{walked:?}");
    assert_eq!(walked.findings(), ["unrendered-template charts/shop/templates/web.yaml", "odd-unit prod/web.yaml"]);
}

#[test]
fn a_tool_that_fails_is_quoted_and_its_output_is_not_judged() {
    let repository = repository();
    install(&repository, "helm", &format!("printf %s '{}'; echo 'Error: image is required' >&2; exit 1", odd("a")));
    podfit(&repository, "check charts/shop")
        .assert_unusable("`helm template ./charts/shop` failed\n  Error: image is required\n");
}

use serde_json::json;

use crate::repository::{CONFIG, Repository, odd, refused, utf16};
use crate::run::{Run, column, pod, with_stdin};

fn repository() -> Repository {
    Repository::with(&[("apps/web.yaml", &odd("web")), ("apps/vendor/db.yaml", &refused("db"))])
}

const BOTH: [&str; 2] = ["invalid-spec apps/vendor/db.yaml", "odd-unit apps/web.yaml"];

#[test]
fn the_release_holds_for_every_command_and_a_flag_overrides_it() {
    let repository = repository();
    repository.configure("kubeVersion: 1.34");
    let release = |arguments: &str| repository.podfit(&format!("{arguments} -o json")).json()["kubeVersion"].clone();
    assert_eq!(release("check apps"), "1.34");
    assert_eq!(release("resize -f apps/web.yaml --requests memory=1Gi"), "1.34");
    assert_eq!(release("check apps --kube-version 1.35"), "1.35");
    assert_eq!(release("check apps --no-config"), "1.37");
}

#[test]
fn a_rule_can_be_off_or_of_another_severity() {
    let repository = repository();
    let run = repository.configure("rules: {invalid-spec: off, odd-unit: error}").podfit("check apps -o json");
    assert_eq!((run.code, run.findings()), (1, vec![BOTH[1].to_owned()]));
    repository.configure("rules: {invalid-spec: info}\nfailOn: warning");
    assert_eq!(repository.podfit("check apps").code, 1);
    assert_eq!(repository.podfit("check apps --fail-on error").code, 0);
}

#[test]
fn paths_are_from_the_configs_folder_wherever_podfit_is_run() {
    let repository = repository();
    repository.configure("paths: [apps]\nexclude: [./apps/vendor/**]");
    assert_eq!(repository.podfit("check -o json").findings(), [BOTH[1]]);
    assert_eq!(repository.podfit_in("apps/vendor", "check -o json").findings(), ["odd-unit ../web.yaml"]);
    assert_eq!(repository.podfit("check -o json apps/vendor").findings(), [BOTH[0]]);
    assert_eq!(repository.podfit("check -o json .").json()["input"]["sources"], 1);
}

#[test]
fn what_is_piped_in_comes_before_the_configs_paths() {
    let repository = repository();
    repository.configure("paths: [apps]");
    let piped = |text: &str| Run::of(with_stdin("check -o json", text).current_dir(repository.path("")));
    assert_eq!(piped(&odd("piped")).findings(), ["odd-unit <stdin>"]);
    let empty = piped("");
    assert!(empty.findings() == BOTH && empty.stderr.contains("nothing is piped in"), "{empty:?}");
}

#[test]
fn a_config_above_the_repository_is_not_read() {
    let outer = Repository::with(&[("inner/.git", "gitdir: elsewhere"), ("inner/db.yaml", &refused("db"))]);
    outer.configure("failOn: never");
    assert_eq!(outer.podfit_in("inner", "check db.yaml").code, 1);
    assert_eq!(outer.podfit_in("inner", "check db.yaml --config ../.podfit.yaml").code, 0);
}

#[test]
fn an_entry_silences_what_matches_all_of_its_fields() {
    let repository = repository();
    for entry in ["rules: [invalid-*], paths: [apps/vendor]", "rules: ['*'], kind: Pod, namespace: default, name: d*"] {
        let run = repository.configure(&format!("ignore: [{{{entry}}}]")).podfit_in("apps", "check . -o json");
        assert_eq!((run.code, run.findings()), (0, vec!["odd-unit web.yaml".to_owned()]), "{entry}");
        assert_eq!(column(&run.json()["silenced"], "by"), ["config"]);
    }
    assert!(repository.podfit("check apps").stdout.contains("0 errors, 1 warning, 1 silenced."));
    repository
        .configure("rules: {unused-suppression: off}\nignore: [{rules: ['*'], paths: ['**/db.yaml'], name: web}]");
    assert_eq!(repository.podfit("check apps -o json").findings(), BOTH);
}

#[test]
fn an_unused_entry_is_reported_at_its_line() {
    let repository = repository();
    repository.configure("ignore:\n- paths: [apps/vendor]\n  rules:\n  - invalid-spec\n  - odd-unit");
    let run = repository.podfit("check apps -o json");
    assert_eq!(run.findings(), [BOTH[1], "unused-suppression .podfit.yaml"]);
    let finding = &run.json()["findings"][1];
    assert_eq!([&finding["line"], &finding["column"]], [7, 5]);
}

#[test]
fn an_entry_is_not_called_unused_by_a_run_that_skips_its_manifests() {
    let repository = repository();
    for settings in [
        "ignore: [{rules: [invalid-spec], paths: [apps/vendor/**]}]",
        "paths: [apps]\nignore: [{rules: ['*'], name: db}]",
    ] {
        repository.configure(settings);
        assert_eq!(repository.podfit("check apps/web.yaml -o json").findings(), [BOTH[1]], "{settings}");
    }
}

#[test]
fn annotations_and_the_config_hold_in_a_diff() {
    let annotated = refused("a").replace("name: a\n", "name: a\n  annotations: {podfit/ignore: invalid-spec}\n");
    let repository = Repository::with(&[("old.yaml", &pod("c", "{}")), ("new.yaml", &(annotated + &refused("b")))]);
    assert_eq!(repository.podfit("diff old.yaml new.yaml -o json").findings(), ["invalid-spec new.yaml"]);
    let run = repository.configure("ignore: [{rules: ['*'], name: b}]").podfit("diff old.yaml new.yaml -o json");
    assert_eq!((run.code, &run.json()["findings"]), (0, &json!([])));
    assert_eq!(column(&run.json()["silenced"], "by"), ["annotation", "config"]);
}

#[test]
fn a_fault_is_named_with_its_place() {
    let repository = repository();
    for (settings, complaint) in [
        ("kubeVersoin: '1.34'", ":3:1: unknown field `kubeVersoin`"),
        ("kubeVersion: '1.12'", ":3:14: "),
        ("rules:\n  odd-units: off", ":4:14: there is no rule \"odd-units\"; did you mean odd-unit?"),
        ("rules:\n  odd-unit: fatal", ":4:13: rules.odd-unit: unknown variant `fatal`"),
        ("rules: {odd-unit: off, odd-unit: error}", "duplicate entry"),
        ("ignore:\n- name: web", ":4:3: ignore[0]: missing field `rules`"),
        ("ignore:\n- rules: []", ":4:3: name a rule to silence"),
        ("ignore:\n- {rules: ['*'], kind: deployment}", "did you mean Deployment?"),
        ("exclude:\n- a\n- 'b['", ":5:3: error parsing glob"),
        ("webhook: {deny: {rules: [nothing]}}", ":3:26: there is no rule \"nothing\""),
        ("paths: [a", ".podfit.yaml:4:1: "),
        ("rules:\n\todd-unit: off", ":4:1: YAML is indented with spaces"),
        ("```", ":3:1: this is a Markdown code fence"),
        ("---\nrules: {}", "several documents"),
    ] {
        repository.configure(settings).podfit("check apps").assert_unusable(complaint);
    }
    for (text, complaint) in [
        ("", "the file is empty"),
        ("rules: {}", "starts with `apiVersion: podfit/v1`"),
        ("apiVersion: podfit/v2\nkind: Config\nnew: 1", "podfit/v2 needs a later one"),
    ] {
        repository.write(".podfit.yaml", text);
        repository.podfit("check apps").assert_unusable(complaint);
    }
    repository.podfit("check apps --config missing.yaml").assert_unusable("cannot read missing.yaml");
}

#[test]
fn it_reads_the_same_however_it_is_saved() {
    let (repository, text) = (repository(), format!("{CONFIG}rules:\n  invalid-spec: off\nignore:\n"));
    let json = json!({"apiVersion": "podfit/v1", "kind": "Config", "rules": {"invalid-spec": "off"}});
    for bytes in [
        format!("\u{feff}---\n{text}---\n").replace('\n', "\r\n").into_bytes(),
        utf16(&text),
        [b"# caf\xe9\n", text.as_bytes()].concat(),
        json.to_string().into_bytes(),
    ] {
        repository.write(".podfit.yaml", bytes);
        assert_eq!(repository.podfit("check apps -o json").findings(), [BOTH[1]]);
    }
}

#[test]
fn what_is_excluded_from_one_side_of_a_diff_is_not_missed_on_the_other() {
    let repository = repository();
    repository.write("base/apps/web.yaml", odd("web"));
    repository.write("base/apps/vendor/db.yaml", refused("db"));
    repository.configure("exclude: [apps/vendor]");
    for sides in ["base/apps apps", "apps base/apps", "./base/apps/ ./apps"] {
        assert!(repository.podfit(&format!("diff {sides}")).report(0).starts_with("No changes"), "{sides}");
    }
}

#[test]
fn rules_and_completions_work_beside_a_broken_config() {
    let repository = repository();
    repository.configure("rules: {no-such-rule: off}");
    assert!(repository.podfit("rules").report(0).contains("odd-unit"));
    assert!(repository.podfit("completions bash").report(0).contains("_podfit"));
}

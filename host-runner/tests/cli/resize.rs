use std::fs;

use insta::assert_snapshot;
use serde_json::json;

use crate::run::{Run, column, command, piped, pod, podfit, with_stdin};

const JVM: &str = "resize -f examples/jvm-resize.yaml";

#[test]
fn a_memory_change_that_restarts_a_container() {
    assert_snapshot!(podfit(&format!("{JVM} -c app --requests memory=3Gi --limits memory=6Gi")).report(0));
}

#[test]
fn without_flags_the_resize_is_the_scenarios() {
    let flags = "-c app --requests memory=3Gi --limits memory=6Gi";
    assert_eq!(podfit(JVM).report(0), podfit(&format!("{JVM} {flags}")).report(0));
}

#[test]
fn a_live_change_to_a_deployments_pods() {
    assert_snapshot!(podfit("resize deploy/web -f examples/web.yaml --requests cpu=500m").report(0));
}

#[test]
fn a_change_of_qos_class_that_is_refused() {
    let manifest = pod("web", "{limits: {cpu: 1, memory: 1Gi}}");
    assert_snapshot!(piped("resize --limits cpu=2", &manifest).report(1));
}

#[test]
fn a_quota_that_runs_out_between_pods() {
    assert_snapshot!(podfit("resize -f examples/quota-rollout.yaml --requests cpu=600m --limits cpu=600m").report(1));
}

#[test]
fn json_has_the_documented_fields() {
    let report = podfit(&format!("{JVM} -c app --requests cpu=1.5,memory=3Gi -o json")).json();
    let fields = ["schemaVersion", "module", "outcome", "messages", "restarts", "qosClass"].map(|field| &report[field]);
    assert_eq!(json!(fields), json!([1, "[module]", "restart", [], ["app"], "Burstable"]));
    assert!(report["assumptions"].is_array() && report["stages"].is_array());
    assert_eq!(column(&report["containers"], "name"), ["proxy", "app"]);
    assert_eq!(report["containers"][1]["requests"], json!({"cpu": "1500m", "memory": "3Gi"}));
}

#[test]
fn the_target_is_spelt_in_any_of_kubectls_ways() {
    for target in ["pod/orders", "pod orders", "po/orders", "orders"] {
        let report = podfit(&format!("{JVM} -f examples/web.yaml {target} --requests cpu=2 -o json")).json();
        assert_eq!(report["target"]["name"], "orders", "{target}");
    }
}

#[test]
fn each_type_of_patch_is_taken_inline_or_from_a_file() {
    let whole = r#"{"spec":{"containers":[{"name":"app","image":"app","resources":{"requests":{"cpu":"2"}}}]}}"#;
    let steps = r#"[{"op":"replace","path":"/spec/containers/0/resources/requests/cpu","value":"2"}]"#;
    let file = tempfile::NamedTempFile::new().unwrap();
    for (patch_type, patch) in [("strategic", whole), ("json", steps)] {
        fs::write(&file, patch).unwrap();
        for (flag, value) in [("-p", patch), ("--patch-file", file.path().to_str().unwrap())] {
            let manifest = pod("web", "{requests: {cpu: 1, memory: 1Gi}}");
            let mut command = with_stdin(&format!("resize -o json --type {patch_type}"), &manifest);
            let report = Run::of(command.args([flag, value])).json();
            assert_eq!(report["containers"][0]["requests"], json!({"cpu": "2", "memory": "1Gi"}));
        }
    }
    // A merge patch replaces the list of containers, and so drops the memory request.
    let merged = piped(&format!("resize -o json --type merge -p {whole}"), &pod("web", "{requests: {memory: 1Gi}}"));
    assert_eq!((merged.code, &merged.json()["outcome"]), (1, &json!("rejected")));
}

#[test]
fn a_question_that_cannot_be_answered_lists_the_choices() {
    podfit(&format!("{JVM} pod/order --requests cpu=1")).assert_unusable("orders");
    podfit(&format!("{JVM} -c ap --requests cpu=1")).assert_unusable("proxy");
    podfit(&format!("{JVM} -p {{")).assert_unusable("JSON");
}

#[test]
fn a_patch_file_may_be_in_utf_16_as_powershell_writes_it() {
    let patch = "\u{feff}spec: {containers: [{name: app, resources: {requests: {cpu: 1500m}}}]}";
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, Vec::from_iter(patch.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
    let report = Run::of(command(&format!("{JVM} -o json --patch-file")).arg(file.path())).json();
    assert_eq!(report["outcome"], "in-place");
}

#[test]
fn flags_that_ask_for_nothing_or_for_two_things_are_unusable() {
    podfit("resize examples/web.yaml --requests cpu=1").assert_unusable("with -f");
    podfit("resize -f examples/web.yaml").assert_unusable("say what to change");
    podfit(&format!("{JVM} --requests cpu")).assert_unusable("RESOURCE=QUANTITY");
    podfit(&format!("{JVM} pod/a pod/b --requests cpu=1")).assert_unusable("one target");
    for flags in ["-p {} --requests cpu=1", "-p {} --patch-file f", "--type json --limits cpu=1", "-c app --pod-level"]
    {
        podfit(&format!("{JVM} {flags}")).assert_unusable("cannot be used with");
    }
}

/// The arguments that kubectl gets when the line in the text report is pasted into a shell.
#[cfg(unix)]
fn pasted(resize: &mut std::process::Command) -> Vec<String> {
    let report = Run::of(resize).stdout;
    let line = report.lines().find(|line| line.starts_with("  kubectl ")).unwrap_or_else(|| panic!("{report}"));
    let folder = tempfile::tempdir().unwrap();
    let script = format!("kubectl() {{ printf '%s\\0' \"$@\"; }}\n{line}");
    let output = Run::of(std::process::Command::new("sh").args(["-c", &script]).current_dir(&folder)).report(0);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0, "{line}");
    output.split_terminator('\0').map(str::to_owned).collect()
}

#[cfg(unix)]
#[test]
fn the_kubectl_line_survives_the_shell() {
    let note = r#"it's $(touch a) `touch b` "; touch c; \ * $HOME"#;
    let container = json!({"name": "app", "resources": {"requests": {"cpu": "2"}}});
    let patch = json!({"metadata": {"annotations": {"note": note}}, "spec": {"containers": [container]}});
    let arguments = pasted(command(JVM).arg("-p").arg(format!("{patch:#}")));
    assert_eq!(arguments[0], "patch");
    assert_eq!(serde_json::from_str::<serde_json::Value>(arguments.last().unwrap()).unwrap(), patch);
}

#[cfg(unix)]
#[test]
fn a_pods_name_reaches_kubectl_as_one_argument() {
    let name = "a b'; touch a; $(touch b)";
    let manifest = pod(&format!("\"{name}\""), "{requests: {cpu: 1}}") + "status: {phase: Running}\n";
    let arguments = pasted(&mut with_stdin("resize --requests cpu=2", &manifest));
    assert!(arguments.contains(&format!("pod/{name}")), "{arguments:?}");
}

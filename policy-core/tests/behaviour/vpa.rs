//! The `vpa` request: histories, the workloads that they belong to, and their ranking.

use policy_api::{LoadTrace, Outcome, Unanswerable, VpaReport, VpaRequest};

use crate::support::{Podfit, controller, object};

const SIZED: &str = "resources: {requests: {cpu: 1, memory: 1Gi}, limits: {memory: 1Gi}}";

fn ask(manifests: &str, files: &[&str]) -> Result<VpaReport, Unanswerable> {
    let usage = files.iter().map(|text| LoadTrace::from_file("usage", text.as_bytes().to_vec())).collect();
    Podfit::with(manifests).ask(VpaRequest { usage, ..VpaRequest::default() })
}

/// One sample of 400m and 100Mi in container `app` of each pod.
fn of_pods(pods: &[&str]) -> String {
    pods.iter()
        .fold("time,pod,container,cpu,memory\n".to_owned(), |csv, pod| csv + &format!("0,{pod},app,400m,100Mi\n"))
}

fn names(report: &VpaReport) -> Vec<&str> {
    report.workloads.iter().map(|ranked| ranked.workload.name.as_str()).collect()
}

#[test]
fn a_steady_400m_is_recommended_476m_and_the_working_shows_why() {
    let report = ask("", &["time,container,cpu,memory\n0,app,400m,100Mi\n60,app,0.4,100Mi\n"]).unwrap();
    assert_eq!(report.summary, "The VPA recommends 476m of CPU with 250Mi of memory for app.");
    let steps = report.containers[0].steps.iter().map(|step| (step.name.as_str(), step.target.get("cpu").unwrap()));
    assert_eq!(
        steps.collect::<Vec<_>>(),
        [("percentiles", "414m"), ("margin", "476m"), ("confidence", "476m"), ("floor", "476m")]
    );
}

#[test]
fn a_resource_with_no_sample_gets_no_recommendation() {
    let report = ask("", &["time,container,cpu\n0,app,400m\n"]).unwrap();
    assert_eq!(report.containers[0].target.to_string(), "cpu=476m");
}

#[test]
fn workloads_are_ranked_by_waste_each_with_its_patch_and_verdict() {
    let restarting = format!("{SIZED}, resizePolicy: [{{resourceName: memory, restartPolicy: RestartContainer}}]");
    let manifests = controller("Deployment", "small", "replicas: 2", SIZED)
        + &controller("StatefulSet", "large", "replicas: 10", &restarting)
        + &controller("Deployment", "bare", "replicas: 1", "");
    let report = ask(&manifests, &[&of_pods(&["bare-7d4b9c8f6d-x2x9k", "small-7d4b9c8f6d-x2x9k", "large-0"])]).unwrap();
    assert_eq!(names(&report), ["large", "small", "bare"]);
    let waste: Vec<_> = report.workloads.iter().map(|it| it.waste.to_string()).collect();
    assert_eq!(waste, ["cpu=5240m,memory=7740Mi", "cpu=1048m,memory=1548Mi", "cpu=-476m,memory=-250Mi"]);
    let outcomes: Vec<_> = report.workloads.iter().map(|it| it.resize.as_ref().unwrap().outcome).collect();
    assert_eq!(outcomes, [Outcome::Restart, Outcome::InPlace, Outcome::Rejected]);
    let resources = r#"{"limits":{"memory":"250Mi"},"requests":{"cpu":"476m","memory":"250Mi"}}"#;
    let patch =
        format!(r#"{{"spec":{{"template":{{"spec":{{"containers":[{{"name":"app","resources":{resources}}}]}}}}}}}}"#);
    assert_eq!(report.workloads[1].patch, Some(patch));
}

#[test]
fn a_pod_matches_by_its_generated_name_and_not_by_a_shared_prefix() {
    let long = "a".repeat(52);
    let manifests = ["web", "web-admin", &long].map(|name| controller("Deployment", name, "", SIZED)).concat()
        + &controller("DaemonSet", "agent", "", SIZED);
    let pods = ["web-admin-5f6c7d8b9-q8w7z", "web-proxy-k4m2p", "agent-k4m2p", &format!("{long}-5f6c7q8w7z")];
    let report = ask(&manifests, &[&of_pods(&pods)]).unwrap();
    assert_eq!(names(&report), ["web-admin", &long, "agent"]);
    assert_eq!(
        report.unmatched.iter().map(|it| &it.series).collect::<Vec<_>>(),
        ["pod=web-proxy-k4m2p, container=app"]
    );
}

#[test]
fn a_pod_of_the_input_matches_its_owner_whatever_its_name() {
    let pod = |name: &str| {
        let meta = format!("{name}, ownerReferences: [{{kind: StatefulSet, name: db, controller: true}}]");
        object(
            "Pod",
            &meta,
            &format!("spec: {{containers: [{{name: app, image: app, {SIZED}}}]}}, status: {{phase: Running}}"),
        )
    };
    let report = ask(&(pod("left") + &pod("right")), &[&of_pods(&["left", "right"])]).unwrap();
    assert_eq!((names(&report), report.workloads[0].replicas), (vec!["db"], 2));
}

#[test]
fn a_container_name_that_two_workloads_share_is_not_guessed_at() {
    let manifests = controller("Deployment", "a", "", SIZED) + &controller("Deployment", "b", "", SIZED);
    let error = ask(&manifests, &["time,container,cpu\n0,app,1\n"]).unwrap_err();
    assert!(error.message.contains("Deployment default/a or Deployment default/b"), "{error}");
    assert_eq!(names(&ask(&manifests, &["time,workload,container,cpu\n0,b,app,1\n"]).unwrap()), ["b"]);
}

#[test]
fn namespaces_are_never_pooled() {
    let csv = "time,namespace,workload,container,cpu\n0,prod,web,app,400m\n0,staging,web,app,100m\n";
    let report = ask(&controller("Deployment", "web, namespace: prod", "", SIZED), &[csv]).unwrap();
    assert_eq!((report.containers[0].target.to_string(), report.unmatched.len()), ("cpu=476m".to_owned(), 1));
    assert_eq!(ask("", &[csv]).unwrap().containers.len(), 2);
}

#[test]
fn an_oom_kill_is_bumped_from_the_request() {
    let csv = "time,container,cpu,memory,oom\n0,app,400m,100Mi,\n60,app,400m,100Mi,true\n";
    let memory = |manifests: &str| {
        ask(manifests, &[csv]).unwrap().containers[0].steps[0].target.get("memory").unwrap().to_owned()
    };
    assert_eq!([memory(""), memory(&controller("Deployment", "web", "", SIZED))], ["206Mi", "1290Mi"]);
}

#[test]
fn two_prometheus_replies_make_one_history() {
    let reply = |value: &str| {
        let series = format!(
            r#"{{"metric":{{"namespace":"shop","pod":"web-7d4b9c8f6d-x2x9k","container":"app"}},"values":[[1767600000,"{value}"]]}}"#
        );
        format!(r#"{{"status":"success","data":{{"resultType":"matrix","result":[{series}]}}}}"#)
    };
    let report = ask(&controller("Deployment", "web", "", SIZED), &[&reply("0.4"), &reply("104857600")]).unwrap();
    assert_eq!(report.containers[0].target.to_string(), "cpu=476m,memory=250Mi");
}

#[test]
fn a_vpa_that_cannot_be_decoded_is_not_silently_dropped() {
    let report = ask("resourcePolicy: {containerPolicy: []}", &[&of_pods(&["web-0"])]).unwrap();
    assert!(report.warnings[0].contains("its policy is not applied"), "{:?}", report.warnings);
}

#[test]
fn the_largest_values_are_answered() {
    let manifests = controller(
        "Deployment",
        "web",
        "replicas: 2000000000",
        "resources: {requests: {cpu: 1m, memory: 1Ei}, limits: {cpu: 9P}}",
    );
    let report = ask(&manifests, &["time,container,cpu,memory,oom\n0,app,9000000000000000,7000Pi,7000Pi\n"]).unwrap();
    assert_eq!(report.containers[0].upper_bound.get("cpu"), Some("100G"));
}

#[test]
fn mistyped_flags_of_a_scenario_are_not_passed_over() {
    let scenario = object("Scenario", "s", "spec: {vpaFlag: [--target-cpu-percentile=0.5]}");
    let error = ask(&scenario, &[&of_pods(&["web-0"])]).unwrap_err();
    assert!(error.message.contains("spec.vpaFlag is not understood"), "{error}");
}

#[test]
fn a_workload_at_zero_replicas_is_not_called_well_sized() {
    let report = ask(&controller("Deployment", "web", "replicas: 0", SIZED), &[&of_pods(&["web-0"])]).unwrap();
    assert!(report.summary.ends_with("Deployment web runs no pods."), "{}", report.summary);
}

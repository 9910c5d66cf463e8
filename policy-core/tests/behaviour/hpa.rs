//! What `podfit hpa` adds to the recorded cases: other inputs, older versions, refusals and the explanation.

use policy_api::{AutoscalerSync, HpaRequest, Options, ProblemKind, SimulateRequest, Target, Unanswerable};

use crate::support::{self, Podfit, amounts, check, controller, rules};

pub(crate) fn web(replicas: u32) -> String {
    controller("Deployment", "web", &format!("replicas: {replicas}"), "resources: {requests: {cpu: 500m}}")
}

const TARGET: &str = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}";
const CPU_50: &str =
    "metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]";
const QUEUE: &str =
    "metrics: [{type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: 10}}}]";

fn versioned(version: &str, metadata: &str, spec: &str, rest: &str) -> String {
    format!(
        "---\n{{apiVersion: autoscaling/{version}, kind: HorizontalPodAutoscaler, metadata: {{name: web, {metadata}}}, \
         spec: {{{TARGET}, maxReplicas: 20, {spec}}}, {rest}}}\n"
    )
}

pub(crate) fn hpa(spec: &str) -> String {
    versioned("v2", "", spec, "")
}

pub(crate) fn ask(text: &str, usage: &str, options: Options) -> Result<AutoscalerSync, Unanswerable> {
    let request = HpaRequest { options, usage: amounts(usage), ..HpaRequest::default() };
    Podfit::with(text).ask(request).map(|mut report| report.autoscalers.pop().unwrap())
}

pub(crate) fn sync(text: &str, usage: &str) -> AutoscalerSync {
    ask(text, usage, Options::default()).unwrap()
}

#[test]
fn the_same_usage_reads_half_as_much_on_twice_the_request() {
    let report = Podfit::with(include_str!("../../../examples/hpa-step.yaml")).ask(HpaRequest::default()).unwrap();
    let readings =
        report.autoscalers.iter().map(|sync| (sync.current_metrics[0].reads.as_str(), sync.proposed_replicas));
    assert_eq!(readings.collect::<Vec<_>>(), [("80%", Some(4)), ("40%", Some(2))]);
}

#[test]
fn the_thresholds_are_where_the_answer_changes() {
    let text = web(4) + &hpa(&format!("{CPU_50}, behavior: {{scaleDown: {{stabilizationWindowSeconds: 0}}}}"));
    let metric = &sync(&text, "cpu=260m").current_metrics[0];
    assert_eq!(metric.scales_up_at.as_deref(), Some("56% (280m a pod)"));
    assert_eq!(metric.scales_down_at.as_deref(), Some("37% (189m a pod)"));
    let counts = ["cpu=189m", "cpu=190m", "cpu=279m", "cpu=280m"].map(|usage| sync(&text, usage).desired_replicas);
    assert_eq!(counts, [3, 4, 4, 5]);
}

#[test]
fn the_summary_says_what_holds_the_count() {
    for (replicas, spec, usage, reason) in [
        (4, "", "cpu=52%", "within the tolerance"),
        (4, "", "cpu=40%", "still rounds up to 4"),
        (4, "", "cpu=10%", "window holds it at 4 for up to 5m. If that lasts, it then goes to 1."),
        (20, "", "cpu=90%", "maxReplicas is 20"),
        (4, "", "cpu=200%", "at most double"),
        (4, "behavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}}", "cpu=200%", "1 pod in 1m"),
        (4, "behavior: {scaleUp: {selectPolicy: Disabled}}", "cpu=200%", "scaleUp is Disabled"),
        (0, "", "cpu=200%", "at zero"),
    ] {
        let summary = sync(&(web(replicas) + &hpa(&format!("{CPU_50}, {spec}"))), usage).summary;
        assert!(summary.contains(reason), "{summary}");
    }
}

#[test]
fn kubectl_top_is_read_in_each_layout_and_leaves_out_other_workloads() {
    for table in [
        "$ kubectl top pods\nNAME CPU(cores) MEMORY(bytes)\nweb-5d4f8c7b9-aaaaa 500m 1Mi\nweb-5d4f8c7b9-bbbbb 500m 1Mi\nweb-db-0 9 1Mi\n",
        "---\nNAMESPACE NAME CPU(cores) MEMORY(bytes)\ndefault web-0 500m 1Mi\ndefault web-1 500m 1Mi\nother web-2 9 1Mi\n",
        "---\nPOD NAME CPU(cores) MEMORY(bytes)\nweb-0 app 400m 1Mi\nweb-0 proxy 100m 1Mi\nweb-1 app 500m 1Mi\n",
    ] {
        let text = web(2) + &hpa(CPU_50) + table;
        let sync = sync(&text, "");
        assert_eq!((sync.current_metrics[0].reads.as_str(), sync.desired_replicas), ("100%", 4), "{table}");
        assert!(!rules(&check(&text)).contains(&"syntax-error"));
    }
}

#[test]
fn a_manifest_without_replicas_has_as_many_as_kubectl_top_shows() {
    let web = controller("Deployment", "web", "", "resources: {requests: {cpu: 500m}}");
    let table = "---\nNAME CPU(cores) MEMORY(bytes)\nweb-0 250m 1Mi\nweb-1 250m 1Mi\nweb-2 250m 1Mi\n";
    assert_eq!(sync(&(web + &hpa(CPU_50) + table), "").current_replicas, 3);
}

#[test]
fn an_hpa_alone_is_explained_from_its_status() {
    let status = "status: {currentReplicas: 4, currentMetrics: [{type: Resource, resource: {name: cpu, current: {averageUtilization: 75}}}]}";
    assert_eq!(sync(&versioned("v2", "", CPU_50, status), "").desired_replicas, 6);
    let status = "status: {currentReplicas: 4, currentCPUUtilizationPercentage: 75}";
    assert_eq!(sync(&versioned("v1", "", "targetCPUUtilizationPercentage: 50", status), "").desired_replicas, 6);
    assert_eq!(sync(&hpa(CPU_50), "").conditions["AbleToScale"], "FailedGetScale");
}

#[test]
fn an_average_that_the_status_rounded_up_adds_no_pod() {
    let status = "status: {currentReplicas: 3, currentMetrics: [{type: External, external: {metric: {name: queue}, current: {averageValue: 16667m}}}]}";
    assert_eq!(sync(&versioned("v2", "", QUEUE, status), "").desired_replicas, 5);
}

#[test]
fn v1_keeps_its_other_metrics_and_its_behavior_in_annotations() {
    let annotations = r#"annotations: {
        autoscaling.alpha.kubernetes.io/metrics: '[{"type":"Pods","pods":{"metricName":"rps","targetAverageValue":"10"}}]',
        autoscaling.alpha.kubernetes.io/behavior: '{"ScaleUp":{"Policies":[{"Type":"Pods","Value":1,"PeriodSeconds":60}]}}'}"#;
    let sync =
        sync(&(web(4) + &versioned("v1", annotations, "targetCPUUtilizationPercentage: 50", "")), "rps=30,cpu=50%");
    assert_eq!((sync.proposed_replicas, sync.desired_replicas, sync.current_metrics.len()), (Some(12), 5, 2));
}

#[test]
fn a_removed_beta_is_refused_and_still_explained() {
    let flat = "metrics: [{type: Resource, resource: {name: cpu, targetAverageUtilization: 50}}]";
    for (version, metrics) in [("v2beta1", flat), ("v2beta2", CPU_50)] {
        let text = web(2) + &versioned(version, "", metrics, "");
        let sync = sync(&text, "cpu=500m");
        assert!(sync.refusals[0].message.starts_with("no matches for kind"));
        assert_eq!(sync.desired_replicas, 4);
        assert!(rules(&check(&text)).contains(&"unknown-kind"));
    }
}

#[test]
fn each_version_is_decoded_against_its_own_fields() {
    assert!(rules(&check(versioned("v1", "", CPU_50, ""))).contains(&"unknown-field"));
    assert!(rules(&check(hpa("targetCPUUtilizationPercentage: 50"))).contains(&"unknown-field"));
}

#[test]
fn an_invalid_spec_is_refused_and_does_not_run() {
    for (spec, message) in [
        ("minReplicas: 30", "spec.maxReplicas: Invalid value: 20: must be greater than or equal to `minReplicas`"),
        ("minReplicas: 0", "spec.metrics: Forbidden: must specify at least one Object or External metric"),
        ("behavior: {scaleDown: {policies: []}}", "spec.behavior.scaleDown.policies: Required value"),
        ("behavior: {scaleUp: {stabilizationWindowSeconds: 3601}}", "must be less than or equal to 3600"),
        ("metrics: [{type: Pods}]", "spec.metrics[0].pods: Required value"),
    ] {
        let sync = sync(&(web(2) + &hpa(spec)), "");
        assert!(sync.refusals[0].message.contains(message) && sync.conditions.is_empty(), "{sync:?}");
    }
}

#[test]
fn a_fragment_is_tied_to_the_one_partner_that_lacks_it() {
    assert_eq!(sync(&format!("{}---\n{CPU_50}\n", web(2)), "cpu=500m").desired_replicas, 4);
    let slow = "---\nbehavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}}\n";
    let sync = sync(&(web(2) + &hpa(CPU_50) + slow), "cpu=500m");
    assert_eq!((sync.name.as_str(), sync.desired_replicas), ("web", 3));
}

#[test]
fn two_hpas_on_one_target_both_stop() {
    let text = web(2) + &hpa(CPU_50) + &hpa(CPU_50).replacen("name: web", "name: second", 1);
    assert_eq!(sync(&text, "cpu=500m").conditions["ScalingActive"], "AmbiguousSelector");
}

#[test]
fn hpas_of_two_workloads_stop_if_one_selects_the_other_s_pods() {
    let beside = |web: String, replicas: u32, app: &str| {
        let other = format!(
            "---\n{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: other}}, spec: {{replicas: {replicas}, \
             selector: {{matchLabels: {{tier: other}}}}, template: {{metadata: {{labels: {{app: {app}, tier: other}}}}, \
             spec: {{containers: [{{name: app, image: app, resources: {{requests: {{cpu: 500m}}}}}}]}}}}}}}}\n"
        );
        let text = web + &other + &hpa(CPU_50) + &hpa(CPU_50).replace("name: web", "name: other");
        let request = HpaRequest { usage: amounts("cpu=500m"), ..HpaRequest::default() };
        let syncs = Podfit::with(&text).ask(request).unwrap().autoscalers;
        Vec::from_iter(syncs.iter().map(|sync| sync.conditions["ScalingActive"].clone()))
    };
    let active = |replicas, app| beside(web(2), replicas, app);
    let selects_all = web(2).replace("matchLabels: {app: web}", "matchLabels: {}");
    assert_eq!(beside(selects_all, 2, "other"), ["InvalidSelector", "ValidMetricFound"]);
    assert_eq!(beside(web(0), 2, "web"), ["ScalingDisabled", "ValidMetricFound"]);
    assert_eq!(active(2, "web"), ["AmbiguousSelector"; 2]);
    assert_eq!(active(2, "other"), ["ValidMetricFound"; 2]);
    assert_eq!(active(0, "web"), ["ValidMetricFound", "ScalingDisabled"]);
    let too_large = web(2).replace("cpu: 500m", "cpu: 2")
        + &support::object("LimitRange", "caps", "spec: {limits: [{type: Container, max: {cpu: 1}}]}");
    assert_eq!(beside(too_large, 2, "web")[1], "AmbiguousSelector");
}

/// Whether `check`, `hpa` and `simulate` each say that the HPAs of the Rollout `web` and of `other` stop each other.
fn stop_each_other(workloads: &str) -> [bool; 3] {
    let of_rollout = hpa(CPU_50).replace("apps/v1, kind: Deployment", "argoproj.io/v1alpha1, kind: Rollout");
    let scenario = support::object("Scenario", "s", "spec: {duration: 1h, loads: [{cpu: {base: 4}}]}");
    let text = [workloads, &of_rollout, &hpa(CPU_50).replace("name: web", "name: other"), &scenario].concat();
    let hpas = Podfit::with(&text).ask(HpaRequest { usage: amounts("cpu=500m"), ..HpaRequest::default() }).unwrap();
    let target = Target { name: Some("other".into()), ..Target::default() };
    let simulated = Podfit::with(&text).ask(SimulateRequest { target, ..SimulateRequest::default() }).unwrap();
    [
        check(&text).findings.iter().any(|finding| finding.why.contains("AmbiguousSelector")),
        hpas.autoscalers.iter().any(|sync| sync.conditions["ScalingActive"] == "AmbiguousSelector"),
        simulated.runs[0].summary.problems.iter().any(|problem| problem.kind == ProblemKind::HpaNeverMoves),
    ]
}

#[test]
fn a_blue_green_rollout_selects_only_its_own_pods() {
    let other = web(2).replace("name: web", "name: other").replace("app: web", "app: web, role: worker");
    let beside = |strategy: &str| {
        let spec = format!("replicas: 2, strategy: {{{strategy}}}");
        stop_each_other(&(controller("Rollout", "web", &spec, "resources: {requests: {cpu: 500m}}") + &other))
    };
    assert_eq!(beside("canary: {}"), [true; 3]);
    assert_eq!(beside("blueGreen: {activeService: web}"), [false; 3]);
}

#[test]
fn the_pods_of_a_rollout_have_the_labels_of_the_template_that_it_borrows() {
    let source = web(0).replace("name: web", "name: source").replace("app: web", "app: web, track: canary");
    for selector in ["selector: {matchLabels: {app: web, track: canary}},", ""] {
        let spec = format!(
            "spec: {{replicas: 2, {selector} strategy: {{canary: {{}}}}, \
             workloadRef: {{apiVersion: apps/v1, kind: Deployment, name: source}}}}"
        );
        let other = web(2).replace("name: web", "name: other");
        assert_eq!(stop_each_other(&(support::object("Rollout", "web", &spec) + &source + &other)), [true; 3]);
    }
}

#[test]
fn a_selector_that_lists_values_catches_the_pods_of_each() {
    let other = web(2).replace("name: web", "name: other").replace("app: web", "app: other");
    let listing = |values: &str| {
        let rollout = controller("Rollout", "web", "replicas: 2", "resources: {requests: {cpu: 500m}}");
        let selector = format!("matchExpressions: [{{key: app, operator: In, values: [{values}]}}]");
        stop_each_other(&(rollout.replace("matchLabels: {app: web}", &selector) + &other))
    };
    assert_eq!(listing("web, other"), [true; 3]);
    assert_eq!(listing("web, web, canary"), [false; 3]);
}

#[test]
fn from_1_36_an_hpa_leaves_zero_only_if_it_went_there_itself() {
    let spec = format!("minReplicas: 0, {QUEUE}");
    let count = |status, version| {
        let options = support::gated(version, [("HPAScaleToZero", true)]);
        ask(&(web(0) + &versioned("v2", "", &spec, status)), "queue=25", options).unwrap().desired_replicas
    };
    let went = "status: {conditions: [{type: ScaledToZero, status: 'True'}]}";
    assert_eq!([count("", "1.35"), count("", "1.36"), count(went, "1.36")], [3, 0, 3]);
}

#[test]
fn a_flag_of_the_request_overrides_the_scenarios() {
    let scenario =
        support::object("Scenario", "s", "spec: {controllerFlags: [--horizontal-pod-autoscaler-tolerance=0.01]}");
    let text = web(4) + &hpa(CPU_50) + &scenario;
    assert_eq!(sync(&text, "cpu=52%").desired_replicas, 5);
    let options = Options { controller_flags: vec!["tolerance=0.2".into()], ..Options::default() };
    assert_eq!(ask(&text, "cpu=52%", options).unwrap().desired_replicas, 4);
}

#[test]
fn bad_input_is_named() {
    let text = web(2) + &hpa(CPU_50);
    let flagged = |flag: &str| Options { controller_flags: vec![flag.into()], ..Options::default() };
    for (text, usage, options, complaint) in [
        (text.clone(), "cpu=lots", Options::default(), "\"cpu=lots\""),
        (text.clone(), "cpu=-1", Options::default(), "\"cpu=-1\""),
        (text.clone(), "cup=1", Options::default(), "\"cup\""),
        (text.clone(), "", flagged("tolerance=wide"), "tolerance=wide"),
        (text.clone() + "---\nNAME CPU(cores) MEMORY(bytes)\nweb-0 fast 1Mi\n", "", Options::default(), "input.yaml:7"),
        (hpa(CPU_50), "cpu=80%", Options::default(), "--replicas"),
        (web(2), "", Options::default(), "no HorizontalPodAutoscaler"),
    ] {
        let message = ask(&text, usage, options).unwrap_err().message;
        assert!(message.contains(complaint), "{message}");
    }
}

#[test]
fn huge_values_saturate() {
    let text = web(20) + &hpa(CPU_50);
    assert_eq!(sync(&text, "cpu=9e30").desired_replicas, 20);
    assert_eq!(sync(&(web(2) + &hpa(QUEUE)), "queue=9e30").desired_replicas, 4);
}

#[test]
fn each_of_many_hpas_gets_its_own_series_of_a_shared_metric() {
    let target = "target: {type: AverageValue, averageValue: 10}";
    let (mut text, mut custom, mut external) = (String::new(), String::new(), String::new());
    for (name, value) in [("web", 10), ("api", 20), ("cart", 30)] {
        let metrics = format!(
            "metrics: [{{type: Pods, pods: {{metric: {{name: rps}}, {target}}}}}, \
             {{type: Object, object: {{metric: {{name: rps}}, describedObject: {{kind: Service, name: web}}, {target}}}}}, \
             {{type: External, external: {{metric: {{name: lag, selector: {{matchLabels: {{of: web, by: me}}}}}}, {target}}}}}]"
        );
        text += &(web(1) + &hpa(&metrics)).replace("web", name);
        for (kind, suffix, value) in [("Pod", "-0", value), ("Service", "", value + 1)] {
            let object = format!("{{kind: {kind}, namespace: default, name: {name}{suffix}}}");
            custom += &format!("{{describedObject: {object}, metric: {{name: rps}}, value: {value}}},");
        }
        external += &format!("{{metricName: lag, metricLabels: {{of: {name}}}, value: {}}},", value + 2);
    }
    text += &format!("---\n{{apiVersion: custom.metrics.k8s.io/v1beta2, kind: MetricValueList, items: [{custom}]}}\n");
    text += &format!(
        "---\n{{apiVersion: external.metrics.k8s.io/v1beta1, kind: ExternalMetricValueList, items: [{external}]}}\n"
    );
    let report = Podfit::with(text).ask(HpaRequest::default()).unwrap();
    let reads = |index: usize| report.autoscalers[index].current_metrics.iter().map(|it| &it.reads).collect::<Vec<_>>();
    assert_eq!([reads(0), reads(2)], [["10 a pod", "11 a pod", "12 a pod"], ["30 a pod", "31 a pod", "32 a pod"]]);
}

#[test]
fn mistyped_flags_of_a_scenario_are_not_passed_over() {
    let scenario = support::object("Scenario", "s", "spec: {controllerFlag: [tolerance=0.01]}");
    let error = ask(&(web(4) + &hpa(CPU_50) + &scenario), "cpu=52%", Options::default()).unwrap_err();
    assert!(error.message.contains("spec.controllerFlag is not understood"), "{error}");
}

//! Reviews and the cache. host-runner's `cluster` tests have them behind a real API server.

use policy_api::{
    CacheEvent, CacheUpdate, CensusRequest, Decision, Deny, Options, ReviewRequest, Reviewed, RuleLevel, Severity,
    StartWebhook,
};
use serde_json::{Value, json};

use crate::support::Podfit;

struct Webhook(Podfit);

impl Webhook {
    /// It denies every warning.
    fn with(options: Options, objects: &[Value]) -> Self {
        let deny = Deny { severity: Some(Severity::Warning), ..Deny::default() };
        let mut webhook = Self(Podfit::default());
        webhook.0.ask(StartWebhook { options, deny, server_version: "v1.34.3".into() }).unwrap();
        objects.iter().for_each(|object| webhook.put(object));
        webhook
    }

    fn new(objects: &[Value]) -> Self {
        Self::with(Options::default(), objects)
    }

    fn tell(&mut self, kind: &str, event: CacheEvent) {
        self.0.ask(CacheUpdate { kind: kind.to_owned(), event }).unwrap();
    }

    fn put(&mut self, object: &Value) {
        self.tell(object["kind"].as_str().unwrap(), CacheEvent::Put(object.to_string()));
    }

    fn review(&mut self, mut request: Value) -> Reviewed {
        request["uid"] = "1".into();
        let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
        self.0.ask(ReviewRequest { review: review.to_string() }).unwrap()
    }

    fn create(&mut self, object: &Value) -> Reviewed {
        self.review(json!({"operation": "CREATE", "object": object}))
    }

    fn update(&mut self, old: &Value, new: &Value) -> Reviewed {
        self.review(json!({"operation": "UPDATE", "object": new, "oldObject": old}))
    }

    fn resize(&mut self, old: &Value, resources: Value) -> Reviewed {
        let mut new = old.clone();
        new["spec"]["containers"][0]["resources"] = resources;
        self.review(json!({"operation": "UPDATE", "subResource": "resize", "object": new, "oldObject": old}))
    }
}

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    let metadata = json!({"name": name, "namespace": "shop", "generation": 1});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
}

fn container(heap: &str) -> Value {
    let resources = json!({"requests": {"cpu": "1", "memory": "512Mi"}, "limits": {"memory": "1Gi"}});
    json!({"name": "app", "image": "app", "command": ["java", heap, "-jar", "app.jar"], "resources": resources})
}

fn deployment(name: &str, replicas: u32, heap: &str) -> Value {
    let template = json!({"metadata": {"labels": {"app": name}}, "spec": {"containers": [container(heap)]}});
    let spec = json!({"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template});
    object("apps/v1", "Deployment", name, spec)
}

fn pod(name: &str, heap: &str) -> Value {
    let mut pod = object("v1", "Pod", name, json!({"nodeName": "a", "containers": [container(heap)]}));
    let status = json!({"name": "app", "state": {"running": {}}, "resources": container(heap)["resources"]});
    pod["status"] = json!({"phase": "Running", "containerStatuses": [status]});
    pod
}

fn hpa(target: &str) -> Value {
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": target});
    object("autoscaling/v2", "HorizontalPodAutoscaler", "web", json!({"scaleTargetRef": target, "maxReplicas": 5}))
}

const FITS: &str = "-Xmx512m";
const TOO_LARGE: &str = "-Xmx1g";

#[test]
fn a_healthy_object_gets_a_bare_yes_even_with_a_field_that_podfit_does_not_know() {
    let mut web = deployment("web", 2, FITS);
    web["spec"]["template"]["spec"]["fieldOfALaterRelease"] = true.into();
    let response = Webhook::new(&[hpa("web")]).create(&web).response;
    let yes = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": {"uid": "1", "allowed": true}});
    assert_eq!(serde_json::from_str::<Value>(&response).unwrap(), yes);
}

#[test]
fn only_what_a_change_brings_is_denied() {
    let (mut webhook, faulty) = (Webhook::new(&[]), deployment("web", 2, TOO_LARGE));
    assert_eq!(webhook.update(&deployment("web", 2, FITS), &faulty).decision, Decision::Denied);
    assert_eq!(webhook.update(&faulty, &deployment("web", 3, TOO_LARGE)).decision, Decision::Warned);
    assert_eq!(webhook.update(&faulty, &deployment("web", 2, FITS)).decision, Decision::Allowed);
    assert_eq!(webhook.update(&faulty, &faulty).decision, Decision::Skipped);
    assert_eq!(Webhook::new(&[faulty]).create(&hpa("web")).decision, Decision::Allowed);
}

#[test]
fn a_controllers_own_pods_are_let_in_but_a_users_claim_to_be_one_is_not() {
    let mut owned = pod("web-1", TOO_LARGE);
    owned["metadata"]["ownerReferences"] = json!([{"kind": "ReplicaSet", "name": "web", "controller": true}]);
    let by = |user: &str| {
        Webhook::new(&[]).review(json!({"operation": "CREATE", "object": owned, "userInfo": {"username": user}}))
    };
    assert_eq!(by("system:serviceaccount:kube-system:replicaset-controller").decision, Decision::Skipped);
    assert_eq!(by("someone").decision, Decision::Denied);
}

#[test]
fn a_rule_that_is_off_or_lighter_is_not_denied() {
    for level in [RuleLevel::Off, RuleLevel::Info] {
        let options = Options { rules: [("heap-exceeds-limit".to_owned(), level)].into(), ..Options::default() };
        assert_eq!(Webhook::with(options, &[]).create(&deployment("web", 2, TOO_LARGE)).decision, Decision::Allowed);
    }
}

#[test]
fn growth_is_charged_to_a_quota_and_the_pods_that_run_are_not_charged_twice() {
    let mut quota = object("v1", "ResourceQuota", "compute", json!({"hard": {"requests.cpu": "10"}}));
    quota["status"] = json!({"used": {"requests.cpu": "6"}});
    let with_status = |replicas| {
        let mut web = deployment("web", replicas, FITS);
        web["status"] = json!({"replicas": 4});
        web
    };
    let mut webhook = Webhook::new(&[quota, with_status(4)]);
    assert_eq!(webhook.update(&with_status(4), &with_status(6)).rules, [""; 0]);
    assert_eq!(webhook.update(&with_status(4), &with_status(9)).rules, ["quota-exceeded"]);
}

#[test]
fn what_a_new_list_lacks_is_forgotten_only_once_the_list_is_whole() {
    let mut webhook = Webhook::new(&[deployment("orders", 2, FITS)]);
    webhook.tell("Deployment", CacheEvent::Listing);
    assert_eq!(webhook.create(&hpa("order")).rules, ["autoscaler-target"]);
    webhook.tell("Deployment", CacheEvent::Listed);
    assert_eq!(webhook.create(&hpa("order")).rules, [""; 0]);
}

#[test]
fn a_nodes_room_follows_its_pods() {
    let size = json!({"cpu": "4", "memory": "16Gi"});
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}, "status": {"allocatable": size}});
    let (web, mut other) = (pod("web", FITS), pod("other", FITS));
    let mut webhook = Webhook::new(&[node, web.clone(), other.clone(), other.clone()]);
    let grow = |webhook: &mut Webhook, cpu: &str| {
        webhook.resize(&web, json!({"requests": {"cpu": cpu, "memory": "512Mi"}, "limits": {"memory": "1Gi"}})).rules
    };
    assert_eq!((grow(&mut webhook, "3"), grow(&mut webhook, "4")), (vec![], vec!["resize-deferred".to_owned()]));
    other["status"]["phase"] = "Succeeded".into();
    webhook.put(&other);
    assert_eq!(grow(&mut webhook, "4"), [""; 0]);

    webhook.put(&pod("third", FITS));
    webhook.tell("Pod", CacheEvent::Listing);
    webhook.put(&web);
    webhook.tell("Pod", CacheEvent::Listed);
    assert_eq!(grow(&mut webhook, "4"), [""; 0]);
    let census = webhook.0.ask(CensusRequest { now: "2026-01-05T09:00:00Z".into() }).unwrap();
    assert_eq!(census.objects, [("Pod".to_owned(), 1), ("Node".to_owned(), 1)]);
}

#[test]
fn a_resize_is_told_what_the_runtime_makes_of_it() {
    let mut webhook = Webhook::new(&[]);
    let limit = |memory: &str| json!({"requests": {"cpu": "1", "memory": "512Mi"}, "limits": {"memory": memory}});
    assert_eq!(webhook.resize(&pod("web", FITS), limit("512Mi")).rules, ["heap-exceeds-limit"]);
    assert_eq!(webhook.resize(&pod("web", "-XX:MaxRAMPercentage=70"), limit("2Gi")).rules, ["memory-needs-restart"]);
    assert_eq!(webhook.resize(&pod("web", FITS), limit("2Gi")).rules, [""; 0]);
}

#[test]
fn what_is_not_judged_is_let_in_and_what_is_no_review_is_an_error() {
    let mut webhook = Webhook::new(&[]);
    for request in [
        json!({"operation": "CREATE", "object": object("v1", "Service", "web", json!({}))}),
        json!({"operation": "CREATE", "object": object("batch.volcano.sh/v1alpha1", "Job", "web", json!({}))}),
        json!({"operation": "DELETE", "oldObject": deployment("web", 2, TOO_LARGE)}),
        json!({"operation": "CREATE", "object": 7}),
    ] {
        assert_eq!(webhook.review(request).decision, Decision::Skipped);
    }
    for body in ["", "[]", r#"{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview"}"#] {
        assert!(webhook.0.ask(ReviewRequest { review: body.into() }).is_err(), "{body}");
    }
}

#[test]
fn a_control_character_does_not_reach_the_terminal() {
    let mut web = deployment("web", 2, TOO_LARGE);
    web["metadata"]["name"] = "web\u{1b}[2J".into();
    let response = Webhook::new(&[]).create(&web).response;
    assert!(response.contains("web [2J") && !response.contains("\\u001b"), "{response}");
}

#[test]
fn a_step_towards_mending_an_old_fault_is_not_denied() {
    let (old, better) = (deployment("web", 2, "-Xmx4g"), deployment("web", 2, "-Xmx2g"));
    assert_eq!(Webhook::new(&[]).update(&old, &better).decision, Decision::Warned);
    let more = json!({"requests": {"cpu": "1", "memory": "512Mi"}, "limits": {"memory": "1536Mi"}});
    assert_eq!(Webhook::new(&[]).resize(&pod("web", "-Xmx2g"), more).decision, Decision::Warned);
}

#[test]
fn an_old_fault_stays_old_in_any_unit_and_at_any_place_in_the_list() {
    let mut old = deployment("web", 2, TOO_LARGE);
    old["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"]["memory"] = "107374182400m".into();
    let with_first = |heap| {
        let (mut new, mut first) = (old.clone(), container(heap));
        first["name"] = "first".into();
        new["spec"]["template"]["spec"]["containers"].as_array_mut().unwrap().insert(0, first);
        new
    };
    let reviewed = Webhook::new(&[]).update(&old, &with_first(FITS));
    assert_eq!(reviewed.decision, Decision::Warned, "{}", reviewed.response);
    assert!(reviewed.rules.contains(&"odd-unit".to_owned()), "{:?}", reviewed.rules);
    assert_eq!(Webhook::new(&[]).update(&old, &with_first(TOO_LARGE)).decision, Decision::Denied);
}

#[test]
fn an_old_finding_is_denied_when_it_grows_more_severe_and_not_for_its_figures() {
    let (old, worse) = (deployment("web", 2, "-Xmx2g"), deployment("web", 2, "-Xmx4g"));
    assert_eq!(Webhook::new(&[]).update(&old, &worse).decision, Decision::Warned);

    let noted = deployment("web", 2, "-XX:MaxRAMPercentage=70");
    let mut warned = noted.clone();
    let policy = json!([{"resourceName": "cpu", "restartPolicy": "NotRequired"}]);
    warned["spec"]["template"]["spec"]["containers"][0]["resizePolicy"] = policy;
    let reviewed = Webhook::new(&[]).update(&noted, &warned);
    assert_eq!((reviewed.decision, reviewed.rules), (Decision::Denied, vec!["memory-needs-restart".to_owned()]));
}

#[test]
fn a_kubelets_mirror_pod_is_let_in() {
    let request =
        json!({"operation": "CREATE", "object": pod("static", TOO_LARGE), "userInfo": {"username": "system:node:a"}});
    assert_eq!(Webhook::new(&[]).review(request).decision, Decision::Skipped);
}

#[test]
fn a_cron_job_is_only_warned_of_a_quotas_present_use() {
    let mut quota = object("v1", "ResourceQuota", "compute", json!({"hard": {"requests.cpu": "4"}}));
    quota["status"] = json!({"used": {"requests.cpu": "4"}});
    let template = json!({"spec": {"restartPolicy": "Never", "containers": [container(FITS)]}});
    let job = object(
        "batch/v1",
        "CronJob",
        "nightly",
        json!({"schedule": "@daily", "jobTemplate": {"spec": {"template": template}}}),
    );
    assert_eq!(Webhook::new(&[quota]).create(&job).decision, Decision::Warned);
}

#[test]
fn a_plugins_new_finding_is_denied_and_its_failure_is_a_warning() {
    use policy_api::plugin::{Resolve, WithPlugins};
    let request = json!({"uid": "1", "operation": "UPDATE", "object": deployment("web", 3, FITS), "oldObject": deployment("web", 2, FITS)});
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
    let (Webhook(mut podfit), request) = (Webhook::new(&[]), ReviewRequest { review: review.to_string() });
    let workloads = podfit.ask(Resolve::Review(request.clone())).unwrap().workloads;
    assert_eq!(workloads.iter().map(|workload| workload.replicas).collect::<Vec<_>>(), [3, 2]);

    let mut answer = |error: Option<&str>, about: &[usize]| {
        let remark = |place: &usize| json!({"workload": workloads[*place].id, "rule": "owner", "severity": "error", "message": "no owner", "field": {"workload": "metadata"}});
        let remarks: Vec<_> = about.iter().map(remark).collect();
        let reviews = json!([{"plugin": {"file": "team.wasm", "name": "team", "error": error}, "remarks": remarks}]);
        podfit.ask(WithPlugins { request: request.clone(), reviews: serde_json::from_value(reviews).unwrap() }).unwrap()
    };
    let denied = answer(None, &[0]);
    assert_eq!((denied.decision, denied.rules), (Decision::Denied, vec!["team/owner".to_owned()]));
    assert_eq!(answer(None, &[0, 1]).decision, Decision::Warned);
    let failed = answer(Some("it crashed"), &[]);
    assert!(failed.decision == Decision::Warned && failed.response.contains("plugin team.wasm failed: it crashed"));
}

#[test]
fn a_new_fault_is_not_taken_for_an_old_one_further_down() {
    let with_first = |heap| {
        let (mut web, mut first) = (deployment("web", 2, TOO_LARGE), container(heap));
        first["name"] = "first".into();
        web["spec"]["template"]["spec"]["containers"].as_array_mut().unwrap().insert(0, first);
        web
    };
    let reviewed = Webhook::new(&[]).update(&with_first(FITS), &with_first(TOO_LARGE));
    let answer: Value = serde_json::from_str(&reviewed.response).unwrap();
    let denial = answer["response"]["status"]["message"].as_str().unwrap();
    assert!(denial.contains("first") && !denial.contains("container app"), "{denial}");
}

//! The server itself: its limits, its certificate, its metrics and its end.

use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use crate::control_plane::{cluster, eventually, workspace};
use crate::objects::{SMALL, crd, pod, start_pod};
use crate::server::{Server, finish, new_certificate, response};

fn review() -> Vec<u8> {
    let spec = json!({"containers": [{"name": "app", "image": "app"}]});
    let pod =
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": "shop"}, "spec": spec});
    let request = json!({"uid": "1", "operation": "CREATE", "object": pod});
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string().into()
}

#[track_caller]
fn assert_allowed((status, body): (u16, String)) {
    assert_eq!(status, 200, "{body}");
    assert_eq!(serde_json::from_str::<Value>(&body).unwrap()["response"], json!({"uid": "1", "allowed": true}));
}

#[test]
fn what_is_malformed_too_large_or_too_many_is_refused_and_harms_nothing() {
    let cluster = cluster();
    let server = Server::start(&cluster, "", "--max-body 4096 --max-in-flight 1");
    let deep = "[".repeat(4000);
    for body in [&b"kind: AdmissionReview"[..], b"{}", b"\xff", deep.as_bytes()] {
        assert_eq!(server.post(body).0, 400);
    }
    assert_eq!(server.post(&[b' '; 4097]).0, 413);
    let mut chunked = server.connect(&server.certificate).unwrap();
    let head = "POST /validate HTTP/1.1\r\nHost: podfit\r\nTransfer-Encoding: chunked\r\n\r\n";
    chunked.write_all(format!("{head}1001\r\n{}\r\n0\r\n\r\n", " ".repeat(4097)).as_bytes()).unwrap();
    assert_eq!(response(&mut chunked).0, 413);

    let (status, mut held) = server.begin(review().len());
    assert_eq!((status, server.post(&review()).0), (100, 429));
    assert_eq!((server.get("/healthz").0, server.get("/readyz").0), (200, 200));
    assert_allowed(finish(&mut held, &review()));
    assert_allowed(server.post(&review()));
    assert!(server.get("/metrics").1.contains(r#"podfit_unanswered_reviews_total{status="429"} 1"#));
}

#[test]
fn a_new_certificate_is_taken_up_and_a_broken_one_is_not() {
    let cluster = cluster();
    let mut server = Server::start(&cluster, "", "");
    fs::write(cluster.path("tls.key"), rcgen::KeyPair::generate().unwrap().serialize_pem()).unwrap();
    server.await_log("the earlier certificate stays in use");
    assert_allowed(server.post(&review()));

    let old = std::mem::replace(&mut server.certificate, new_certificate(&cluster));
    eventually(|| server.connect(&server.certificate));
    assert!(server.connect(&old).is_err());
    assert_allowed(server.post(&review()));
}

#[test]
fn a_review_under_way_is_answered_before_it_stops() {
    let cluster = cluster();
    let mut server = Server::start(&cluster, "", "");
    let (_, mut held) = server.begin(review().len());
    server.terminate();
    server.await_log("stopping");
    assert!(server.connect(&server.certificate).is_err());
    assert_allowed(finish(&mut held, &review()));
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn stuck_resizes_are_counted_for_the_shipped_alert() {
    let cluster = cluster();
    let pods = [("old", "Deferred", "2020"), ("new", "Deferred", "2999"), ("huge", "Infeasible", "2999")];
    cluster.fill("stuck", &pods.map(|(name, ..)| pod(name, "far", SMALL)).concat());
    let server = Server::start(&cluster, "", "");
    for (name, reason, year) in pods {
        start_pod(&cluster, "stuck", name);
        let since = format!("{year}-01-01T00:00:00Z");
        let pending =
            json!({"type": "PodResizePending", "status": "True", "reason": reason, "lastTransitionTime": since});
        cluster.set_status("stuck", &format!("pod/{name}"), json!({"conditions": [pending]}));
    }
    let stuck = |reason| format!("podfit_stuck_resizes{{namespace=\"stuck\",reason=\"{reason}\"}} 1\n");
    let metrics = server.await_metrics(|text| text.contains(&stuck("infeasible")));
    assert!(metrics.contains(&stuck("deferred")), "{metrics}");

    let alerts = fs::read_to_string(workspace().join("deploy/alerts.yaml")).unwrap();
    let names: Vec<_> = alerts.split([' ', '(', ')']).filter(|word| word.starts_with("podfit_")).collect();
    assert!(!names.is_empty() && names.iter().all(|name| metrics.contains(&format!("# TYPE {name} "))), "{names:?}");

    cluster.kubectl("delete pods --all -n stuck --force").ok();
    server.await_metrics(|text| !text.contains("podfit_stuck_resizes{"));
}

#[test]
fn a_crd_that_comes_and_goes_is_followed() {
    let cluster = cluster();
    let server = Server::start(&cluster, "", "");
    let unread = r#"podfit_cache_unread{kind="Rollout",reason="not-found"} 1"#;
    let metrics = server.get("/metrics").1;
    assert!(
        metrics.contains(unread) && !metrics.contains("forbidden") && !metrics.contains(r#"CapacityQuota",r"#),
        "{metrics}"
    );

    cluster.apply("default", &crd("argoproj.io/v1alpha1", "Rollout", "rollouts", "Namespaced")).ok();
    server.await_metrics(|text| !text.contains(unread));
    cluster.kubectl("delete crd rollouts.argoproj.io").ok();
    server.await_metrics(|text| text.contains(unread));
}

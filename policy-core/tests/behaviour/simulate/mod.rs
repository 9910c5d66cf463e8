//! The simulation. Tests run unoptimised, so few of them run for days.

mod diagnosis;
mod examples;
mod loads;
mod long_run;
mod nodes;
mod pods;
mod properties;
mod requests;

use policy_api::{EventKind, ProblemKind, SimulateReport, SimulateRequest, SimulatedRun, Unanswerable};

use crate::support::{Podfit, controller, object};

const REQUESTS: &str = "resources: {requests: {cpu: 500m, memory: 512Mi}}";
const TARGET: &str = "{apiVersion: apps/v1, kind: Deployment, name: web}";

fn web(replicas: u32, container: &str) -> String {
    controller("Deployment", "web", &format!("replicas: {replicas}"), container)
}

fn autoscaler(version: &str, kind: &str, spec: &str) -> String {
    format!("---\n{{apiVersion: {version}, kind: {kind}, metadata: {{name: web}}, spec: {{{spec}}}}}\n")
}

fn hpa(min: u32, max: u32, metrics: &str) -> String {
    let spec = format!("scaleTargetRef: {TARGET}, minReplicas: {min}, maxReplicas: {max}, metrics: [{metrics}]");
    autoscaler("autoscaling/v2", "HorizontalPodAutoscaler", &spec)
}

fn utilization(resource: &str, percent: u32) -> String {
    format!(
        "{{type: Resource, resource: {{name: {resource}, target: {{type: Utilization, averageUtilization: {percent}}}}}}}"
    )
}

fn cpu(percent: u32) -> String {
    utilization("cpu", percent)
}

/// `policy` holds the fields of the policy for every container.
fn vpa(mode: &str, policy: &str) -> String {
    let policies = format!("resourcePolicy: {{containerPolicies: [{{containerName: '*', {policy}}}]}}");
    let spec = format!("targetRef: {TARGET}, updatePolicy: {{updateMode: '{mode}'}}, {policies}");
    autoscaler("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", &spec)
}

fn scaled_object(spec: &str) -> String {
    autoscaler("keda.sh/v1alpha1", "ScaledObject", &format!("scaleTargetRef: {{name: web}}, {spec}"))
}

/// `load` holds the fields of its one load.
fn scenario(duration: &str, load: &str) -> String {
    settings(&format!("duration: {duration}, loads: [{{{load}}}]"))
}

fn settings(spec: &str) -> String {
    object("Scenario", "test", &format!("spec: {{{spec}}}"))
}

fn ask(documents: &[String], request: SimulateRequest) -> Result<SimulateReport, Unanswerable> {
    Podfit::with(documents.concat()).ask(request)
}

fn thinned() -> SimulateRequest {
    SimulateRequest { points: Some(200), ..SimulateRequest::default() }
}

/// Every run and remedy, thinned.
fn report(documents: &[String]) -> SimulateReport {
    ask(documents, thinned()).unwrap()
}

/// The first run, with a row a sync.
fn run(documents: &[String]) -> SimulatedRun {
    ask(documents, SimulateRequest { first_run_only: true, ..SimulateRequest::default() }).unwrap().runs.swap_remove(0)
}

fn thinned_run(documents: &[String]) -> SimulatedRun {
    ask(documents, SimulateRequest { first_run_only: true, ..thinned() }).unwrap().runs.swap_remove(0)
}

fn problems(run: &SimulatedRun) -> Vec<ProblemKind> {
    run.summary.problems.iter().map(|problem| problem.kind).collect()
}

fn events(run: &SimulatedRun, kind: EventKind) -> Vec<&policy_api::SimulatedEvent> {
    run.events.iter().filter(|event| event.kind == kind).collect()
}

/// The row of a time in a series that is not thinned.
fn minute(minutes: usize) -> usize {
    minutes * 4
}

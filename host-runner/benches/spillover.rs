//! `spillover` through wasmtime: pods of 100 shapes on a ladder of five rungs, of which quotas cap the first four.

use criterion::Criterion;
use podfit::api::{RungState, SpilloverRequest};
use podfit::{Engine, Limits, Source};

const SHAPES: u32 = 100;
const FAMILIES: [&str; 5] = ["n4", "n4d", "c4", "n2", "n2d"];

fn deployment(shape: u32, replicas: u32) -> String {
    let (cpu, memory) = (100 + 100 * (shape % 10), 256 + 320 * (shape / 10));
    format!(
        "---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: app-{shape}}}
spec:
  replicas: {replicas}
  selector: {{matchLabels: {{app: app-{shape}}}}}
  template:
    metadata: {{labels: {{app: app-{shape}}}}}
    spec:
      nodeSelector: {{cloud.google.com/compute-class: ladder}}
      containers:
        - {{name: app, image: app, resources: {{requests: {{cpu: {cpu}m, memory: {memory}Mi}}}}}}
"
    )
}

fn quota(family: &str, cores: u32) -> String {
    format!(
        "---
apiVersion: autoscaling.x-k8s.io/v1beta1
kind: CapacityQuota
metadata: {{name: {family}}}
spec:
  selector: {{matchLabels: {{cloud.google.com/machine-family: {family}}}}}
  limits: {{resources: {{cpu: {cores}}}}}
"
    )
}

/// A pod asks for 0.55 cores on average, so each quota holds about a fifth of them.
fn manifests(pods: u32) -> String {
    let priorities = FAMILIES.map(|family| format!("{{machineFamily: {family}}}")).join(", ");
    let class = format!(
        "apiVersion: cloud.google.com/v1
kind: ComputeClass
metadata: {{name: ladder}}
spec:
  nodePoolAutoCreation: {{enabled: true}}
  priorities: [{priorities}]
"
    );
    let quotas = FAMILIES[..4].iter().map(|family| quota(family, pods * 11 / 100));
    [class].into_iter().chain(quotas).chain((0..SHAPES).map(|shape| deployment(shape, pods / SHAPES))).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let engine = Engine::new()?;
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for pods in [10_000, 100_000] {
        let mut session = engine.session(Limits::default());
        session.load(Source::bytes("fleet.yaml", manifests(pods)))?;
        let report = session.ask(SpilloverRequest::default())?;
        let rungs = &report.classes[0].rungs;
        let spills = rungs[..4].iter().all(|rung| rung.state == RungState::Capped) && rungs[4].pods > 0;
        assert!(spills && (report.asked_pods, report.pending_pods) == (pods, 0), "{}", report.summary);
        criterion.bench_function(&format!("spillover/{pods}"), |bencher| {
            bencher.iter(|| session.ask(SpilloverRequest::default()))
        });
    }
    Ok(())
}

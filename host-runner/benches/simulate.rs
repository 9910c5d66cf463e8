//! One run through wasmtime: about 40 pods under an HPA and a VPA, with a noisy daily load, for longer and longer.
//! Then the same on nodes, which come and go and spill past a quota.

use criterion::Criterion;
use podfit::api::SimulateRequest;
use podfit::{Engine, Limits, Source};

const MANIFESTS: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 40
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: app, image: app, resources: {requests: {cpu: 500m, memory: 512Mi}, limits: {cpu: 1, memory: 1Gi}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 10
  maxReplicas: 80
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: web}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  updatePolicy: {updateMode: InPlaceOrRecreate}
---
apiVersion: podfit/v1
kind: Scenario
spec:
  loads:
    - cpu: {shape: daily, base: 10, peak: 24, noise: 0.1}
      memory: {perPod: 300Mi, perCore: 200Mi}
";

const LADDER: &str = "
apiVersion: cloud.google.com/v1
kind: ComputeClass
metadata: {name: default}
spec:
  priorities: [{machineFamily: n4}, {machineFamily: n4d}, {machineFamily: c4}]
  nodePoolAutoCreation: {enabled: true}
---
apiVersion: autoscaling.x-k8s.io/v1beta1
kind: CapacityQuota
metadata: {name: n4}
spec:
  selector: {matchLabels: {cloud.google.com/machine-family: n4}}
  limits: {resources: {cpu: 24}}
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let engine = Engine::new()?;
    let mut session = engine.session(Limits::default());
    session.load(Source::bytes("web.yaml", MANIFESTS.as_bytes().to_vec()))?;

    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (name, has_nodes) in [("simulate", false), ("simulate-with-nodes", true)] {
        if has_nodes {
            session.load(Source::bytes("ladder.yaml", LADDER.as_bytes().to_vec()))?;
        }
        for days in [7, 30, 120] {
            let request = SimulateRequest {
                duration: Some(format!("{days}d")),
                points: Some(1000),
                first_run_only: true,
                ..SimulateRequest::default()
            };
            let summary = session.ask(request.clone())?.runs.swap_remove(0).summary;
            let pods = summary.replica_hours / f64::from(days * 24);
            assert!((35.0..50.0).contains(&pods) && summary.resizes > 0, "{pods} pods on average: {summary:?}");
            assert_eq!(summary.capacity.is_some_and(|it| it.drained_pods > 0 && !it.bounds.is_empty()), has_nodes);
            criterion
                .bench_function(&format!("{name}/{days}d"), |bencher| bencher.iter(|| session.ask(request.clone())));
        }
    }
    Ok(())
}

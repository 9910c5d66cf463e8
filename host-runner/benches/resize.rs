//! A verdict with its way out, through wasmtime, in a loaded dump of 10,000 pods.

use std::process::Command;

use criterion::Criterion;
use podfit::api::{Change, CheckRequest, Options, Outcome, ResizeRequest, SizeChange, Target};
use podfit::{Engine, Limits, Source};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let generator = concat!(env!("CARGO_MANIFEST_DIR"), "/../bench/make-fleet");
    let dump = Command::new(generator).args(["10000", "--pods", "--json"]).output()?.stdout;
    let engine = Engine::new()?;
    let mut session = engine.session(Limits::default());
    session.load(Source::bytes("dump.json", dump))?;

    let options = Options { kube_version: Some("1.34".to_owned()), ..Options::default() };
    let pods = session.ask(CheckRequest::from(options.clone()))?.workloads;
    let pod =
        pods[pods.len() / 2..].iter().find(|pod| pod.unlimited.is_empty()).ok_or("the dump has no pod with limits")?;
    let container = pod.containers.last().map(|container| container.name.clone());

    let mut criterion = Criterion::default().configure_from_args();
    for (name, sizes, outcome) in [
        ("deferred", [("cpu", "14"), ("memory", "1Gi")], Outcome::Deferred),
        ("infeasible", [("cpu", "64"), ("memory", "200Gi")], Outcome::Infeasible),
    ] {
        let sizes: podfit::api::Amounts = sizes.into_iter().collect();
        let change =
            SizeChange { container: container.clone(), pod_level: false, requests: sizes.clone(), limits: sizes };
        let request = ResizeRequest {
            options: options.clone(),
            target: Target::parse(&format!("pod/{}", pod.name)),
            change: Change::Sizes(vec![change]),
        };
        let report = session.ask(request.clone())?;
        assert!(report.outcome == outcome && !report.ways_out.is_empty(), "{}", report.summary);
        criterion.bench_function(&format!("resize/{name}"), |bencher| bencher.iter(|| session.ask(request.clone())));
    }
    Ok(())
}

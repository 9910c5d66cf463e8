//! Loads podfit once, then checks and resizes from several threads.
//!
//!     cargo run --release -p podfit --example embed

use std::thread;

use podfit::api::{Change, CheckRequest, ResizeRequest, SizeChange, Target};
use podfit::{Engine, Error, Limits, Source};

const MANIFEST: &str = "
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app
      image: registry.example/web:1
      resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
      resources:
        requests: {cpu: 250m, memory: 256Mi}
        limits: {cpu: '1', memory: 1Gi}
";

fn main() -> Result<(), Error> {
    let engine = &Engine::new()?;

    let report = engine.check([Source::bytes("web.yaml", MANIFEST)], CheckRequest::default())?;
    for workload in &report.workloads {
        println!("{} {}: {}", workload.kind, workload.name, workload.qos_reason);
    }

    thread::scope(|scope| {
        let threads = [("cpu", ["500m", "2"]), ("memory", ["256Mi", "512Mi"])]
            .map(|(resource, sizes)| scope.spawn(move || try_sizes(engine, resource, &sizes)));
        for thread in threads {
            print!("{}", thread.join().expect("the thread does not panic")?);
        }
        Ok(())
    })
}

/// A session parses its manifests once, however many questions follow.
fn try_sizes(engine: &Engine, resource: &str, sizes: &[&str]) -> Result<String, Error> {
    let mut session = engine.session(Limits::default());
    session.load(Source::bytes("web.yaml", MANIFEST))?;
    let try_size = |size: &&str| {
        let change = SizeChange { requests: [(resource, *size)].into_iter().collect(), ..SizeChange::default() };
        let request = ResizeRequest {
            target: Target::parse("pod/web"),
            change: Change::Sizes(vec![change]),
            ..ResizeRequest::default()
        };
        Ok(format!("{resource}={size}: {:?}\n", session.ask(request)?.outcome))
    };
    sizes.iter().map(try_size).collect()
}

mod admission;
mod objects;
mod updater;

use std::rc::Rc;

use policy_api::Options;

use super::{Amounts, Config, Flags, Recommended};
use crate::admission::Applied;
use crate::model::{Cluster, Loader};

fn applied(yaml: &str) -> Applied {
    let mut loader = Loader::new("input.yaml", false, usize::MAX / 2);
    loader.push(yaml.as_bytes());
    let source = loader.finish();
    assert!(source.problems.is_empty() && source.faulty.is_empty(), "{:?}", source.faulty);
    Applied::new(Cluster::new(&[Rc::new(source)], &Options::default()).unwrap())
}

/// Deployment `web`, whose first container is `app`.
fn web(resources: &str) -> String {
    let pod = format!(
        "{{metadata: {{labels: {{app: web}}}}, spec: {{containers: [{{name: app, image: app, resources: {resources}}}]}}}}"
    );
    let spec = format!("{{selector: {{matchLabels: {{app: web}}}}, template: {pod}}}");
    format!("---\n{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web}}, spec: {spec}}}\n")
}

fn vpa(name: &str, spec: &str) -> String {
    let spec = format!("{{targetRef: {{kind: Deployment, name: web}}, {spec}}}");
    format!(
        "---\n{{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {{name: {name}}}, spec: {spec}}}\n"
    )
}

fn policy(fields: &str) -> String {
    format!("resourcePolicy: {{containerPolicies: [{{containerName: app, {fields}}}]}}")
}

fn flags(flags: &str) -> String {
    format!("---\n{{apiVersion: podfit/v1, kind: Scenario, spec: {{vpaFlags: [{flags}]}}}}\n")
}

fn config(applied: &Applied) -> Config {
    let (row, fate) = applied.rows().next().unwrap();
    let (vpa, flags) = (applied.cluster.vpa_of(row).unwrap(), Flags::of(&applied.cluster.scenario).unwrap());
    Config::new(vpa, &flags, &fate.pod.as_ref().unwrap().spec, applied.server("default").limit_ranges)
}

/// Of CPU alone.
fn recommended(lower: i64, target: i64, upper: i64) -> Recommended {
    let [lower_bound, target, upper_bound] = [lower, target, upper].map(|cpu| Amounts { cpu, memory: 0 });
    Recommended { target, lower_bound, upper_bound, uncapped_target: target }
}

//! Rules that are one team's and not Kubernetes'. `make example-plugin` builds it; see docs/plugins.md.

use policy_api::QosClass;
use policy_api::plugin::{Container, Field, Remarks, Workload};
use serde::Deserialize;

policy_api::export_plugin!("house-rules", review);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
struct Settings {
    /// Where images may come from, such as `registry.example/shop`. Anywhere, if there are none.
    registries: Vec<String>,
    /// How many times its memory request a container's limit may be.
    max_memory_burst: f64,
    /// The value of the pod label `tier` that must survive the loss of a node.
    critical_tier: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self { registries: Vec::new(), max_memory_burst: 2.0, critical_tier: "critical".to_owned() }
    }
}

fn review(workload: &Workload, settings: &Settings, remarks: &mut Remarks) {
    for container in workload.pod.containers.iter().filter(|container| !container.is_injected) {
        // podfit makes up the image of a fragment that has none.
        if !workload.is_partial {
            image_registry(workload, container, settings, remarks);
        }
        memory_burst(workload, container, settings, remarks);
    }
    if workload.pod.labels.get("tier") == Some(&settings.critical_tier) {
        critical_qos(workload, remarks);
        critical_replicas(workload, remarks);
    }
}

fn image_registry(workload: &Workload, container: &Container, settings: &Settings, remarks: &mut Remarks) {
    let is_from = |registry: &String| {
        container.image.strip_prefix(registry.trim_end_matches('/')).is_some_and(|rest| rest.starts_with('/'))
    };
    if !settings.registries.is_empty() && !settings.registries.iter().any(is_from) {
        remarks
            .error("image-registry", container.field("image"), format!("{workload} runs {}", container.image))
            .why("Only images from our own registries are scanned and kept.")
            .fix(format!("Mirror it to {}.", settings.registries.join(" or ")));
    }
}

/// The sizes are those that the pod will have, so a limit that comes from a LimitRange counts too.
fn memory_burst(workload: &Workload, container: &Container, settings: &Settings, remarks: &mut Remarks) {
    let sizes = &container.resources;
    let (Some(request), Some(limit)) = (sizes.requests.get("memory"), sizes.limits.get("memory")) else { return };
    if limit.units as f64 <= request.units as f64 * settings.max_memory_burst {
        return;
    }
    let mebibytes = (limit.units as f64 / settings.max_memory_burst / f64::from(1 << 20)).ceil();
    let enough =
        if mebibytes * f64::from(1 << 20) < limit.units as f64 { format!("{mebibytes}Mi") } else { limit.to_string() };
    let message = format!("In {workload}, {container} requests {request} of memory and may use {limit}");
    remarks
        .warning("memory-burst", container.field("resources.requests[memory]"), message)
        .why(format!(
            "We overcommit memory at most {} times, so that a busy node evicts few pods.",
            settings.max_memory_burst
        ))
        .fix(format!("Request {enough}, or lower the limit."))
        .set(enough);
}

fn critical_qos(workload: &Workload, remarks: &mut Remarks) {
    if workload.qos_class != QosClass::Guaranteed {
        let message = format!("{workload} is critical, and its pods are {}", workload.qos_class);
        remarks
            .error("critical-qos", Field::pod("metadata.labels[tier]"), message)
            .why("A pod that uses more than it requests is among the first to be evicted.")
            .fix("Give every container CPU and memory limits that equal its requests.");
    }
}

fn critical_replicas(workload: &Workload, remarks: &mut Remarks) {
    let floor = workload.scalers.iter().min_by_key(|scaler| scaler.min_replicas);
    let fewest = floor.map_or(i64::from(workload.replicas), |scaler| scaler.min_replicas.into());
    if fewest >= 2 || !matches!(workload.kind.as_str(), "Deployment" | "StatefulSet" | "Rollout") {
        return;
    }
    let message = format!("{workload} is critical, and may run fewer than 2 pods");
    let remark = remarks.error("critical-replicas", Field::workload("spec.replicas"), message);
    remark.why("Draining one node would take it down.");
    match floor {
        Some(scaler) => remark.fix(format!("Raise the minimum of {} {} to 2.", scaler.kind, scaler.name)),
        None => remark.fix("Run 2 replicas.").set(2),
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(image: &str) -> Vec<String> {
        let mut workload = Workload::default();
        workload.pod.containers.push(Container { image: image.to_owned(), ..Container::default() });
        let settings = Settings { registries: vec!["registry.example".to_owned()], ..Settings::default() };
        Remarks::of(review, &workload, &settings).into_iter().map(|remark| remark.rule).collect()
    }

    #[test]
    fn a_registry_must_match_up_to_a_slash() {
        assert_eq!(rules("registry.example/web:1"), [""; 0]);
        assert_eq!(rules("registry.example.net/web:1"), ["image-registry"]);
    }
}

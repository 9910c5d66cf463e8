//! The labels of a node on GKE.

pub(crate) const CLASS: &str = "cloud.google.com/compute-class";
pub(crate) const FAMILY: &str = "cloud.google.com/machine-family";
pub(crate) const POOL: &str = "cloud.google.com/gke-nodepool";
pub(crate) const SPOT: &str = "cloud.google.com/gke-spot";
pub(super) const PROVISIONING: &str = "cloud.google.com/gke-provisioning";
pub(super) const FLEX_START: &str = "cloud.google.com/gke-flex-start";
pub(crate) const GPU: &str = "cloud.google.com/gke-accelerator";
pub(crate) const GPU_COUNT: &str = "cloud.google.com/gke-accelerator-count";
pub(crate) const TPU: &str = "cloud.google.com/gke-tpu-accelerator";
pub(super) const TPU_TOPOLOGY: &str = "cloud.google.com/gke-tpu-topology";
pub(super) const MAX_PODS: &str = "cloud.google.com/gke-max-pods-per-node";
pub(crate) const ARCH: &str = "kubernetes.io/arch";
pub(in crate::capacity) const HOSTNAME: &str = "kubernetes.io/hostname";
/// Each under its present name, and its old one.
pub(crate) const INSTANCE_TYPES: [&str; 2] = ["node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type"];
pub(crate) const ZONES: [&str; 2] = ["topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"];

fn domain(key: &str) -> &str {
    key.split_once('/').map_or("", |(domain, _)| domain)
}

pub(in crate::capacity) fn is_gkes(key: &str) -> bool {
    domain(key) == "cloud.google.com" || domain(key).ends_with("gke.io")
}

/// Whether only GKE or Kubernetes may set it.
pub(in crate::capacity) fn is_reserved(key: &str) -> bool {
    is_gkes(key) || domain(key).ends_with("kubernetes.io")
}

/// One of GKE's that a new node may have, though podfit never gives it.
pub(in crate::capacity) fn is_unpredicted(key: &str) -> bool {
    let predicted = [CLASS, FAMILY, POOL, SPOT, PROVISIONING, FLEX_START, GPU, GPU_COUNT, TPU, TPU_TOPOLOGY, MAX_PODS];
    is_gkes(key) && !predicted.contains(&key)
}

/// A rung settles their values on its nodes.
const OF_RUNG: [&str; 10] =
    [CLASS, FAMILY, SPOT, FLEX_START, GPU, TPU, TPU_TOPOLOGY, ARCH, INSTANCE_TYPES[0], INSTANCE_TYPES[1]];

pub(crate) fn follows_from_rung(key: &str) -> bool {
    OF_RUNG.contains(&key)
}

/// A class has a field for it, and GKE refuses a pod that selects both.
pub(in crate::capacity) fn is_set_by_class(key: &str) -> bool {
    let others = ["cloud.google.com/reservation-name", "cloud.google.com/gke-boot-disk"];
    [FAMILY, INSTANCE_TYPES[0], SPOT, GPU].contains(&key) || others.contains(&key)
}

/// The label that an unknown key is a slip for.
pub(crate) fn misspelt(key: &str) -> Option<&'static str> {
    OF_RUNG
        .into_iter()
        .chain([POOL, PROVISIONING])
        .chain(ZONES)
        .find(|own| *own != key && crate::prose::is_slip(key, own))
}

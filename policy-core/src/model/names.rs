//! What a resource's name says about it (`pkg/apis/core/helper`).

pub(crate) fn is_huge_pages(name: &str) -> bool {
    name.starts_with("hugepages-")
}

pub(crate) fn is_native(name: &str) -> bool {
    !name.contains('/') || name.contains("kubernetes.io/")
}

pub(crate) fn is_extended(name: &str) -> bool {
    !is_native(name) && !name.starts_with("requests.")
}

pub(crate) fn may_overcommit(name: &str) -> bool {
    is_native(name) && !is_huge_pages(name)
}

pub(crate) fn is_pod_level(name: &str) -> bool {
    super::RESIZABLE.contains(&name) || is_huge_pages(name)
}

pub(crate) fn is_for_containers(name: &str) -> bool {
    is_pod_level(name) || name == "ephemeral-storage"
}

const OBJECT_COUNTS: [&str; 9] = [
    "pods",
    "resourcequotas",
    "services",
    "services.nodeports",
    "services.loadbalancers",
    "replicationcontrollers",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
];

pub(crate) fn is_standard(name: &str) -> bool {
    let limited = name.strip_prefix("limits.").filter(|name| !is_huge_pages(name));
    let plain = name.strip_prefix("requests.").or(limited).unwrap_or(name);
    is_for_containers(plain) || OBJECT_COUNTS.contains(&name) || matches!(name, "storage" | "requests.storage")
}

/// Whether it comes in whole numbers only.
pub(crate) fn is_counted(name: &str) -> bool {
    OBJECT_COUNTS.contains(&name) || is_extended(name)
}

/// Whether it is counted in bytes.
pub(crate) fn is_bytes(name: &str) -> bool {
    name.ends_with("memory") || name.ends_with("storage")
}

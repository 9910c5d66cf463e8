//! What the server takes a field of a workload to be where it is absent, sizes aside.

use crate::manifest::{Node, Value};
use crate::model::capacity::Taint;

/// Struct, field and value. An empty string, list or map is always the same as an absent one.
const DEFAULTS: &[(&str, &str, &str)] = &[
    ("ConfigMapVolumeSource", "defaultMode", "420"),
    ("Container", "terminationMessagePath", "/dev/termination-log"),
    ("Container", "terminationMessagePolicy", "File"),
    ("ContainerPort", "protocol", "TCP"),
    ("CronJobSpec", "concurrencyPolicy", "Allow"),
    ("CronJobSpec", "failedJobsHistoryLimit", "1"),
    ("CronJobSpec", "successfulJobsHistoryLimit", "3"),
    ("DaemonSetSpec", "revisionHistoryLimit", "10"),
    ("DaemonSetUpdateStrategy", "type", "RollingUpdate"),
    ("DeploymentSpec", "progressDeadlineSeconds", "600"),
    ("DeploymentSpec", "revisionHistoryLimit", "10"),
    ("DeploymentStrategy", "type", "RollingUpdate"),
    ("DownwardAPIVolumeSource", "defaultMode", "420"),
    ("HTTPGetAction", "path", "/"),
    ("HTTPGetAction", "scheme", "HTTP"),
    ("JobSpec", "backoffLimit", "6"),
    ("JobSpec", "completionMode", "NonIndexed"),
    ("JobSpec", "completions", "1"),
    ("JobSpec", "parallelism", "1"),
    ("ObjectFieldSelector", "apiVersion", "v1"),
    ("PersistentVolumeClaim", "apiVersion", "v1"),
    ("PersistentVolumeClaim", "kind", "PersistentVolumeClaim"),
    ("PersistentVolumeClaimSpec", "volumeMode", "Filesystem"),
    ("PersistentVolumeClaimStatus", "phase", "Pending"),
    ("PodSpec", "dnsPolicy", "ClusterFirst"),
    ("PodSpec", "restartPolicy", "Always"),
    ("PodSpec", "schedulerName", "default-scheduler"),
    ("PodSpec", "terminationGracePeriodSeconds", "30"),
    ("Probe", "failureThreshold", "3"),
    ("Probe", "periodSeconds", "10"),
    ("Probe", "successThreshold", "1"),
    ("Probe", "timeoutSeconds", "1"),
    ("ProjectedVolumeSource", "defaultMode", "420"),
    ("ResourceFieldSelector", "divisor", "0"),
    ("RollingUpdateDaemonSet", "maxSurge", "0"),
    ("RollingUpdateDaemonSet", "maxUnavailable", "1"),
    ("RollingUpdateDeployment", "maxSurge", "25%"),
    ("RollingUpdateDeployment", "maxUnavailable", "25%"),
    ("SecretVolumeSource", "defaultMode", "420"),
    ("ServiceAccountTokenProjection", "expirationSeconds", "3600"),
    ("StatefulSetPersistentVolumeClaimRetentionPolicy", "whenDeleted", "Retain"),
    ("StatefulSetPersistentVolumeClaimRetentionPolicy", "whenScaled", "Retain"),
    ("StatefulSetSpec", "podManagementPolicy", "OrderedReady"),
    ("StatefulSetSpec", "revisionHistoryLimit", "10"),
    ("StatefulSetUpdateStrategy", "type", "RollingUpdate"),
];

/// Fields for which `false` or 0 is the same as absent. For others, such as `runAsUser`, it is not.
const ZERO_IS_ABSENT: &[&str] = &[
    "hostIPC",
    "hostNetwork",
    "hostPID",
    "hostPort",
    "initialDelaySeconds",
    "manualSelector",
    "minReadySeconds",
    "partition",
    "paused",
    "readOnly",
    "stdin",
    "stdinOnce",
    "suspend",
    "tty",
];

/// Whether a struct is there even when it is not written. For others, such as `emptyDir`, `{}` means something.
pub(crate) fn is_always_present(owner: &str, field: &str) -> bool {
    matches!(
        (owner, field),
        ("Container", "resources") | ("PodSpec", "securityContext") | ("PersistentVolumeClaim", "status")
    ) || matches!(
        field,
        "metadata" | "spec" | "strategy" | "updateStrategy" | "rollingUpdate" | "persistentVolumeClaimRetentionPolicy"
    )
}

/// The value of a scalar field of the struct `owner` where it is absent. `image` is that of a container.
pub(crate) fn default(owner: &str, field: &str, image: Option<&str>) -> Option<&'static str> {
    if (owner, field) == ("Container", "imagePullPolicy") {
        let image = image?.rsplit('/').next()?;
        let (name, digest) = image.split_once('@').map_or((image, None), |(name, digest)| (name, Some(digest)));
        let is_latest = name.split_once(':').map_or(digest.is_none(), |(_, tag)| tag == "latest");
        return Some(if is_latest { "Always" } else { "IfNotPresent" });
    }
    DEFAULTS.iter().find(|(of, name, _)| (*of, *name) == (owner, field)).map(|(.., value)| *value)
}

pub(crate) fn is_as_absent(field: &str, node: Node<'_>) -> bool {
    match node.value() {
        Value::String(text) => text.is_empty(),
        Value::Bool(false) | Value::Number("0") => ZERO_IS_ABSENT.contains(&field),
        _ => false,
    }
}

/// One of the two that admission gives a pod that lacks them.
pub(crate) fn is_default_toleration(toleration: Node<'_>) -> bool {
    toleration.integer("tolerationSeconds") == Some(300) && Taint::read(toleration).is_tolerated_by_default()
}

#[cfg(test)]
mod tests {
    use crate::manifest::schema::Struct;

    #[test]
    fn every_default_is_of_a_field_that_exists() {
        for (owner, field, _) in super::DEFAULTS {
            assert!(Struct::named(owner).and_then(|owner| owner.field(field)).is_some(), "{owner}.{field}");
        }
    }
}

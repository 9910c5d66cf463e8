//! The CEL rules of the settings that a ComputeClass gives its nodes.

use std::ops::RangeInclusive;

use super::schema::matches;
use super::{Rules, Violation, key_at, typed};

const RESERVED_METADATA: [&str; 19] = [
    "cluster-location",
    "cluster-name",
    "cluster-uid",
    "common-psm1",
    "configure-sh",
    "containerd-configure-sh",
    "disable-address-manager",
    "enable-os-login",
    "gci-ensure-gke-docker",
    "gci-metrics-enabled",
    "gci-update-strategy",
    "install-ssh-psm1",
    "instance-template",
    "k8s-node-setup-psm1",
    "kube-env",
    "startup-script",
    "user-data",
    "user-profile-psm1",
    "windows-startup-script-ps1",
];

pub(super) fn check(field: &str, rules: &mut Rules<'_, '_>) {
    let node = rules.node;
    match field {
        "nodePoolConfig" => image(rules),
        "instanceMetadata" => metadata(rules),
        "kubeletConfig" => kubelet(rules),
        "reservations" => reservations(rules),
        "storage" => storage(rules),
        "swapConfig" => at_most_one(
            rules,
            &["bootDiskProfile", "ephemeralLocalSsdProfile", "dedicatedLocalSsdProfile"],
            "only one of bootDiskProfile, ephemeralLocalSsdProfile, or dedicatedLocalSsdProfile may be set",
        ),
        "bootDiskProfile" | "ephemeralLocalSsdProfile" => {
            at_most_one(rules, &["swapSizeGib", "swapSizePercent"], "only one of swapSizeGib or swapSizePercent may be set")
        }
        "graceTerminationDuration" => duration(rules, "Graceful termination duration", 0..=86_400, "24h"),
        "pdbTimeoutDuration" => duration(rules, "PDB timeout duration", 0..=604_800, "168h"),
        "containerLogMonitorInterval" => duration(rules, field, 3..=300, "300s"),
        "gpuDirect" => rules.refuse((typed(node) != "rdma").then_some(node), "gpuDirect must be 'rdma'", "Write rdma."),
        "acceleratorNetworkProfile" => rules.refuse(
            (!matches("^[a-z]([a-z0-9-]*[a-z0-9])?$", typed(node))).then_some(node),
            "acceleratorNetworkProfile must be a valid resource ID up to 63 characters (lowercase letters, numbers, hyphens)",
            "Start it with a letter, and use only lower-case letters, digits and dashes.",
        ),
        _ => {}
    }
}

/// `longest` is the end of `seconds` as the message spells it.
fn duration(rules: &mut Rules<'_, '_>, subject: &str, seconds: RangeInclusive<u32>, longest: &str) {
    let (least, most) = seconds.into_inner();
    let floor =
        if least == 0 { "a non-negative duration".to_owned() } else { format!("greater than or equal to {least}s") };
    let given = go_seconds(typed(rules.node));
    let fix = format!("Write it in seconds, from {least}s to {most}s.");
    let verdicts = [
        (given.map(|given| given >= least.into()), floor),
        (given.map(|given| given <= most.into()), format!("less than or equal to {longest}")),
    ];
    for (holds, bound) in verdicts.into_iter().filter(|(holds, _)| *holds != Some(true)) {
        let error = "type conversion error from 'string' to 'google.protobuf.Duration' evaluating rule: ";
        let says = rules.says(&format!("{}{subject} must be {bound}", if holds.is_none() { error } else { "" }));
        let violation = Violation::new(format!("{} must be from {least}s to {most}s", rules.path), says, &fix);
        rules.faults.push(violation.of_value(rules.path, rules.node));
    }
}

/// The schema's pattern allows only seconds, but the rules are run on any duration.
fn go_seconds(text: &str) -> Option<f64> {
    let plain = text.strip_suffix('s').and_then(|number| number.parse().ok());
    let is_duration = matches("^[-+]?(0|([0-9.]+(ns|us|ms|s|m|h))+)$", text);
    plain.or_else(|| Some(humantime::parse_duration(text).ok()?.as_secs_f64())).filter(|_| is_duration)
}

fn at_most_one(rules: &mut Rules<'_, '_>, keys: &[&str], message: &str) {
    rules.refuse(keys.iter().filter_map(|key| key_at(rules.node, key)).nth(1), message, "Keep one of them.");
}

fn image(rules: &mut Rules<'_, '_>) {
    let is_custom = rules.node.text("imageType") == Some("custom_containerd");
    rules.refuse_field(
        "imageType",
        is_custom && !rules.has("customImageConfig"),
        "customImageConfig must be specified when imageType is custom_containerd",
        "Add `customImageConfig`.",
    );
    rules.refuse_field(
        "customImageConfig",
        !is_custom,
        "customImageConfig can only be set when imageType is custom_containerd",
        "Set `imageType: custom_containerd`.",
    );
}

fn metadata(rules: &mut Rules<'_, '_>) {
    let node = rules.node;
    let key_where = |is_broken: fn(&str, &str) -> bool| {
        let mut pairs = node.pairs().filter(|(_, value)| value.as_str().is_some());
        pairs.find(|(key, value)| is_broken(typed(*key), typed(*value))).map(|(key, _)| key)
    };
    rules.refuse(
        key_where(|key, _| key.len() >= 128 || !matches("^[a-zA-Z0-9_-]+$", key)),
        "Metadata keys must be alphanumeric with dashes/underscores and less than 128 characters",
        "Rename the key.",
    );
    let long = key_where(|_, value| value.chars().count() > 32_768);
    rules.refuse(long, "Metadata values cannot exceed 32768 characters", "Shorten the value.");
    let reserved = key_where(|key, _| RESERVED_METADATA.contains(&key));
    rules.refuse(reserved, "Reserved metadata keys are not allowed", "Remove the key, which GKE sets itself.");
}

fn kubelet(rules: &mut Rules<'_, '_>) {
    const HIGH: &str = "imageGcHighThresholdPercent";
    const CRITICAL: &str = "shutdownGracePeriodCriticalPodsSeconds";
    let node = rules.node;
    let low = node.integer("imageGcLowThresholdPercent");
    let message = match low {
        Some(_) => "ImageGcLowThresholdPercent must be lower than imageGcHighThresholdPercent",
        None => {
            "ImageGcHighThresholdPercent must be higher than 80 which is default value of imageGcLowThresholdPercent"
        }
    };
    let is_too_low = node.integer(HIGH) <= low.or(Some(80));
    rules.refuse_field(HIGH, is_too_low, message, "Set `imageGcLowThresholdPercent` below it.");
    rules.refuse_field(
        CRITICAL,
        node.integer(CRITICAL) > node.integer("shutdownGracePeriodSeconds"),
        "ShutdownGracePeriodCriticalPodsSeconds must be less than or equal to ShutdownGracePeriodSeconds and requires \
         ShutdownGracePeriodSeconds to be set",
        "Set `shutdownGracePeriodSeconds` to at least as much.",
    );
}

fn reservations(rules: &mut Rules<'_, '_>) {
    let (is_specific, has_names) =
        (rules.node.text("affinity") == Some("Specific"), rules.node.list("specific").len() > 0);
    rules.refuse_field(
        "specific",
        has_names && !is_specific,
        "Unable to set specific reservations for non specific affinity",
        "Set `affinity: Specific`, or remove `specific`.",
    );
    rules.refuse_field(
        "affinity",
        is_specific && !has_names,
        "At least 1 specific reservation required for specific affinity",
        "Name a reservation under `specific`, or use `affinity: AnyBestEffort`.",
    );
}

fn storage(rules: &mut Rules<'_, '_>) {
    let node = rules.node;
    let is_hyperdisk = node.text("bootDiskType").map(|kind| kind == "hyperdisk-balanced");
    rules.refuse_field(
        "bootDiskStoragePools",
        is_hyperdisk == Some(false),
        "bootDiskStoragePools requires bootDiskType to be 'hyperdisk-balanced' or omitted",
        "Set `bootDiskType: hyperdisk-balanced`.",
    );
    let [iops, throughput] = ["bootDiskProvisionedIops", "bootDiskProvisionedThroughput"].map(|key| key_at(node, key));
    rules.refuse(
        iops.or(throughput).filter(|_| iops.and(throughput).is_none() || is_hyperdisk != Some(true)),
        "bootDiskProvisionedIops and bootDiskProvisionedThroughput must be specified together on a Hyperdisk bootDiskType",
        "Set both, with `bootDiskType: hyperdisk-balanced`.",
    );
}

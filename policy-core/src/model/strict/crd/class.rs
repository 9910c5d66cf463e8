//! The CEL rules of a ComputeClass's spec and of its rungs. Those that compare it with the stored object are left out.

use super::{Rules, key_at, present, value_at};
use crate::manifest::Node;

const GRACE: &str = "nodeSystemConfig/kubeletConfig/shutdownGracePeriodSeconds";
const GRACE_NEEDS_SPOT: &str = "shutdownGracePeriodSeconds is only supported for Spot";
const MINIMUM: &str = "minimumCapacity/targetNodeCount";

fn text<'t>(node: Node<'t>, path: &str) -> Option<&'t str> {
    value_at(node, path)?.as_str()
}

fn is_enabled(node: Node<'_>, key: &str) -> bool {
    node.get(key).is_some_and(|section| section.flag("enabled"))
}

fn fixes_the_machine(rung: Node<'_>) -> bool {
    ["machineType", "gpu", "tpu"].into_iter().any(|key| rung.get(key).is_some())
        || text(rung, "reservations/affinity") == Some("Specific")
}

pub(super) fn rung(rules: &mut Rules<'_, '_>) {
    let rung = rules.node;
    let other = present(rung).find(|(key, _)| !matches!(*key, "nodepools" | "allocationStrategy" | "priorityScore"));
    rules.refuse(
        other.filter(|_| rules.has("nodepools")).and_then(|(key, _)| key_at(rung, key)),
        "Nodepool field cannot be set along with other nodepool configuration fields",
        "A pool already has its settings. Beside `nodepools`, keep only `priorityScore` and `allocationStrategy`.",
    );
    rules.refuse_field(
        "machineFamily",
        rules.has("machineType"),
        "MachineFamily and MachineType cannot be set together",
        "Remove `machineFamily`, which the type implies, or make them two rungs.",
    );
    rules.refuse(
        key_at(rung, "minCores").or(key_at(rung, "minMemoryGb")).filter(|_| rules.has("machineType")),
        "MachineType cannot be set together with MinCores/MinMemoryGb",
        "A type has one size. Remove the minimums, or use `machineFamily` with them.",
    );
    let (is_ek, fix) = (rung.text("machineFamily") == Some("ek"), "Choose another family.");
    rules.refuse_field("machineFamily", is_ek, "MachineFamily cannot be equal to 'ek'", fix);
    let is_ek = rung.text("machineType").is_some_and(|name| name.starts_with("ek"));
    rules.refuse_field("machineType", is_ek, "MachineType cannot start with 'ek' prefix", fix);
    rules.refuse_field(
        "flexStart",
        rung.flag("spot") && is_enabled(rung, "flexStart"),
        "Flex Start provisioning model is incompatible with Spot",
        "Make them two rungs, one with `spot` and one with `flexStart`.",
    );
    rules.refuse_field(
        "capacityCheckWaitTimeSeconds",
        !rules.has("tpu") && !is_enabled(rung, "flexStart"),
        "capacityCheckWaitTimeSeconds is only supported for Flex Start and for multi-host TPUs",
        "Remove it, or set `flexStart.enabled: true`.",
    );
    rules.refuse_field(GRACE, !rung.flag("spot"), GRACE_NEEDS_SPOT, "Remove it, or set `spot: true`.");
    rules.refuse_field(
        "gpuDirect",
        rung.text("gpuDirect") == Some("rdma") && !rules.has("acceleratorNetworkProfile"),
        "acceleratorNetworkProfile must be specified when gpuDirect is 'rdma'",
        "Add `acceleratorNetworkProfile`.",
    );
    rules.refuse_field(
        MINIMUM,
        !fixes_the_machine(rung),
        "Priority-level MinimumCapacity requires a machineType, gpu, tpu, or specific reservation",
        "A count of nodes needs a size of node: give the rung a `machineType`.",
    );
}

pub(super) fn spec(rules: &mut Rules<'_, '_>) {
    let spec = rules.node;
    let rungs = || spec.list("priorities");
    if is_enabled(spec, "autopilot") {
        autopilot(rules);
    } else {
        rules.refuse(
            rungs().find_map(|rung| key_at(rung, "podFamily")),
            "In GKE Standard, pod family can be used only if Autopilot is enabled",
            "Set `autopilot.enabled: true`, or use `machineFamily`.",
        );
    }
    rules.refuse_field(
        "nodePoolConfig/workloadType",
        !rules.has("nodePoolGroup") && text(spec, "nodePoolConfig/workloadType") != Some("HIGH_AVAILABILITY"),
        "If NodePoolGroup is not specified NodePoolConfig.WorkloadType can only be HIGH_AVAILABILITY if set",
        "Add `nodePoolGroup`, or use HIGH_AVAILABILITY.",
    );
    if let Some(technology) = text(spec, "nodePoolConfig/confidentialNodeType") {
        confidential(rules, technology);
    }
    let is_scored = |rung: &Node<'_>| rung.get("priorityScore").is_some();
    rules.refuse(
        rungs().find(|rung| !is_scored(rung)).filter(|_| rungs().any(|rung| is_scored(&rung))),
        "PriorityScore must be set for all priorities or for none of them",
        "Give this rung a `priorityScore` too, or remove them all so that the list's order counts.",
    );
    let takes_topology = |rung: &Node<'_>| {
        (rung.text("machineFamily") == Some("a4x") || text(*rung, "gpu/type") == Some("nvidia-gb200"))
            && value_at(*rung, "placement/policyName").is_some()
    };
    rules.refuse(
        rungs().filter(|rung| !takes_topology(rung)).find_map(|rung| key_at(rung, "gpu/topology")),
        "GPU Topology is supported only for A4X machine family or nvidia-gb200 GPU type together with placement \
         (workload) policy",
        "Remove `topology`, or use that family with `placement.policyName`.",
    );
    rules.refuse_field(
        &format!("priorityDefaults/{GRACE}"),
        !rungs().all(|rung| rung.flag("spot")),
        GRACE_NEEDS_SPOT,
        "Move it from the defaults to the rungs that have `spot: true`.",
    );
    rules.refuse(
        rungs().find(|rung| !fixes_the_machine(*rung)).filter(|_| rules.has(MINIMUM)),
        "Spec-level MinimumCapacity requires all priorities to have machine specifications (machineType, gpu, tpu, or \
         specific reservation)",
        "A count of nodes needs a size of node: give this rung a `machineType`, or remove `minimumCapacity`.",
    );
}

fn autopilot(rules: &mut Rules<'_, '_>) {
    const CONGESTION: &str = "nodeSystemConfig/linuxNodeConfig/sysctls/net.ipv4.tcp_congestion_control";
    const VARIANT: &str = "nodePoolConfig/loggingConfig/loggingVariantConfig/variant";
    const IMAGE: &str = "nodePoolConfig/imageType";
    let (spec, remove) = (rules.node, "Remove it, or turn `autopilot` off.");
    rules.refuse(
        spec.list("priorities").find_map(|rung| key_at(rung, "nodepools")),
        "Nodepools priority cannot be used when Autopilot is enabled",
        remove,
    );
    rules.refuse(
        key_at(spec, "nodePoolAutoCreation")
            .or(key_at(spec, "autopilot"))
            .filter(|_| !is_enabled(spec, "nodePoolAutoCreation")),
        "NodePoolAutoCreation cannot be disabled when Autopilot is enabled",
        "Set `nodePoolAutoCreation.enabled: true`. Left out, it is false.",
    );
    let is_other = text(spec, IMAGE) != Some("cos_containerd");
    rules.refuse_field(IMAGE, is_other, "Only cos_containerd image type can be used when Autopilot is enabled", remove);
    let is_other = text(spec, VARIANT) != Some("DEFAULT");
    rules.refuse_field(VARIANT, is_other, "Only DEFAULT logging variant can be used when Autopilot is enabled", remove);
    rules.refuse(
        spec.get("priorityDefaults").into_iter().chain(spec.list("priorities")).find_map(|it| key_at(it, CONGESTION)),
        "Sysctl config net.ipv4.tcp_congestion_control cannot be set when Autopilot is enabled",
        remove,
    );
}

fn confidential(rules: &mut Rules<'_, '_>, technology: &str) {
    // Each family, the type or the prefix of types that it allows, and its GPU.
    const TDX: [(&str, &str, &str); 4] = [
        ("c3", "c3-standard-", "nvidia-h100-80gb"),
        ("c4", "c4-standard-", "nvidia-h100-80gb"),
        ("a3", "a3-highgpu-1g", "nvidia-h100-80gb"),
        ("a4", "a4-highgpu-8g", "nvidia-b200"),
    ];
    let spec = rules.node;
    let has_zones = |holder: Node<'_>| value_at(holder, "location/zones").is_some();
    let needs_zones = spec.list("priorities").any(|rung| rung.get("gpu").is_some())
        && !spec.get("priorityDefaults").is_some_and(has_zones);
    rules.refuse(
        spec.list("priorities").find(|rung| needs_zones && !has_zones(*rung)),
        "When using confidential GPUs you must specify location.zones",
        "Add `location.zones` to every rung, or to `priorityDefaults`.",
    );

    let mut every_rung = |is_fine: &dyn Fn(Node<'_>) -> bool, message: &str| {
        let fix = "Give this rung a machine that the message allows, or remove `confidentialNodeType`.";
        rules.refuse(spec.list("priorities").find(|rung| !is_fine(*rung)), message, fix);
    };
    let is_family = |rung: Node<'_>, family: &str| rung.text("machineFamily") == Some(family);
    let is_type = |rung: Node<'_>, wanted: &str| {
        rung.text("machineType")
            .is_some_and(|name| name == wanted || (wanted.ends_with('-') && name.starts_with(wanted)))
    };
    let is_of = |rung: Node<'_>, family: &str| {
        is_family(rung, family) || rung.text("machineType").is_some_and(|name| name.split('-').next() == Some(family))
    };
    let gpu_is = |rung: Node<'_>, model: &str| text(rung, "gpu/type").is_none_or(|given| given == model);
    every_rung(
        &|rung| rung.get("machineFamily").or(rung.get("machineType")).is_some(),
        "If using NodePoolConfig.ConfidentialNodeType, each priority must specify either MachineFamily or MachineType.",
    );
    match technology {
        "SEV" => {
            every_rung(
                &|rung| ["n2d", "c2d", "c3d", "c4d", "g4"].into_iter().any(|family| is_of(rung, family)),
                "ConfidentialNodeType SEV only supports N2D, C2D, C3D, C4D, G4",
            );
            every_rung(
                &|rung| {
                    let is_allowed = is_type(rung, "g4-standard-48") && gpu_is(rung, "nvidia-rtx-pro-6000");
                    !is_family(rung, "g4") && (!is_type(rung, "g4-") || is_allowed)
                },
                "ConfidentialNodeType SEV on G4 only supports g4-standard-48 machine type and nvidia-rtx-pro-6000 GPU type",
            );
        }
        "SEV_SNP" => every_rung(&|rung| is_of(rung, "n2d"), "ConfidentialNodeType SEV_SNP only supports N2D"),
        "TDX" => {
            every_rung(
                &|rung| TDX.into_iter().any(|(family, name, _)| is_family(rung, family) || is_type(rung, name)),
                "ConfidentialNodeType TDX only supports C3 standard, C4 standard, A3 and A4",
            );
            for (family, name, gpu) in TDX {
                let title = family.to_ascii_uppercase();
                every_rung(
                    &|rung| !(is_family(rung, family) || is_type(rung, name)) || gpu_is(rung, gpu),
                    &format!(
                        "ConfidentialNodeType TDX on {title} only supports {name} machine type and {gpu} GPU type"
                    ),
                );
            }
        }
        _ => {}
    }
}

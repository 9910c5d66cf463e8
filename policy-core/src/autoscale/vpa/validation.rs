//! Why the CRD or the admission controller would refuse a VPA.

use super::{Flags, Resource};
use crate::admission::{Cause, quoted};
use crate::model::{ContainerPolicy, Object, Quantity, RESIZABLE, StartupBoost, UpdateMode, UpdatePolicy, Vpa};

/// Every cause. Those that a gate would lift are `bound_by` it, as `feature gate InPlace`.
pub(crate) fn faults(vpa: &Object<Vpa>, flags: &Flags) -> Vec<Cause> {
    let mut check = Check { flags, causes: Vec::new() };
    if vpa.target.is_none() && vpa.head.filled_in.is_none() {
        check.push(
            Cause::required("spec.targetRef", "").at("spec"),
            "A VPA finds its pods through the workload that it names.",
            "Add targetRef, with the workload's apiVersion, kind and name.",
        );
    }
    vpa.update_policy.iter().for_each(|policy| check.update_policy(policy));
    vpa.container_policies.iter().for_each(|policy| check.container_policy(policy));
    vpa.startup_boost.iter().for_each(|boost| check.boost("spec.startupBoost", boost));
    if let count @ 2.. = vpa.recommenders.len() {
        let cause = Cause::plain(format!("spec.recommenders: Too many: {count}: must have at most 1 item"));
        check.push(cause.at("spec.recommenders"), "Only one recommender can write a VPA's status.", "Keep one.");
    }
    check.causes
}

struct Check<'a> {
    flags: &'a Flags,
    causes: Vec<Cause>,
}

impl Check<'_> {
    fn push(&mut self, cause: Cause, why: &str, fix: &str) {
        self.causes.push(cause.why(why).fix(fix));
    }

    fn one_of(&mut self, field: String, value: Option<&str>, supported: &[&str]) {
        if let Some(value) = value.filter(|value| !supported.contains(value)) {
            let why = "The field takes only these values, and case matters.";
            self.causes.push(Cause::unsupported(field, quoted(value), supported).why(why));
        }
    }

    fn gated(&mut self, field: String, detail: String, gate: &str, since: u8) {
        let why = format!("It needs the VPA's feature gate {gate}, which is off by default and came in VPA 1.{since}.");
        let fix = format!("If the gate is on, say so in a Scenario: vpaFlags: [--feature-gates={gate}=true].");
        self.push(Cause::forbidden(field, detail).bound_by(format!("feature gate {gate}")), &why, &fix);
    }

    fn gated_feature(&mut self, field: String, feature: &str, gate: &str, since: u8) {
        let detail =
            format!("in order to use {feature}, you must enable feature gate {gate} in the admission-controller args");
        self.gated(field, detail, gate, since);
    }

    /// A field that overrides a flag for one VPA.
    fn overriding(&mut self, field: String, value: Option<f64>, least: &str, since: u8) {
        let Some(value) = value else { return };
        if !self.flags.per_vpa_config || self.flags.minor < since {
            let detail = "not supported when feature flag PerVPAConfig is disabled".to_owned();
            self.gated(field, detail, "PerVPAConfig", since);
        } else if least.parse().is_ok_and(|least| value < least) {
            let cause = Cause::invalid(field, value, format!("must be greater than or equal to {least}"));
            self.push(cause, "The value is below the field's minimum.", &format!("Use {least} or more."));
        }
    }

    fn update_policy(&mut self, policy: &UpdatePolicy) {
        let field = |name: &str| format!("spec.updatePolicy.{name}");
        self.one_of(field("updateMode"), policy.mode.as_deref(), &UpdateMode::ALL.map(UpdateMode::name));
        match policy.mode.as_deref().map(UpdateMode::named) {
            None => self.push(
                Cause::required(field("updateMode"), "updateMode is required if UpdatePolicy is used")
                    .at("spec.updatePolicy"),
                "The mode is defaulted only where there is no updatePolicy at all.",
                "Add updateMode, such as Recreate.",
            ),
            Some(Some(UpdateMode::InPlace)) if !self.flags.in_place => {
                self.gated_feature(field("updateMode"), "UpdateMode InPlace", "InPlace", 7);
            }
            Some(Some(UpdateMode::InPlaceOrRecreate)) if !self.flags.in_place_or_recreate => {
                self.gated_feature(field("updateMode"), "UpdateMode InPlaceOrRecreate", "InPlaceOrRecreate", 4);
            }
            Some(_) => {}
        }
        if let Some(count) = policy.min_replicas.filter(|count| *count <= 0) {
            self.push(
                Cause::invalid(field("minReplicas"), count, "minReplicas has to be positive"),
                "It is how many pods must be alive before the updater touches one.",
                "Use 1 or more.",
            );
        }
        for (index, requirement) in policy.eviction_requirements.iter().enumerate() {
            let field = field(&format!("evictionRequirements[{index}].changeRequirement"));
            self.one_of(field, Some(&requirement.change), &["TargetHigherThanRequests", "TargetLowerThanRequests"]);
        }
        self.overriding(field("evictAfterOOMSeconds"), policy.evict_after_oom_seconds.map(|it| it as f64), "1", 7);
    }

    fn container_policy(&mut self, policy: &ContainerPolicy) {
        let path = policy.path();
        let field = |name: &str| format!("{path}.{name}");
        if policy.container_name.is_empty() {
            let cause = Cause::required(field("containerName"), "").at(&path);
            self.push(cause, "A policy applies by container name.", "Name a container, or \"*\" for all the others.");
        }
        self.one_of(field("mode"), policy.mode.as_deref(), &["Auto", "Off"]);
        let values = policy.controlled_values.as_deref();
        self.one_of(field("controlledValues"), values, &["RequestsAndLimits", "RequestsOnly"]);
        self.bounds(&path, policy);
        if policy.is_off() && values == Some("RequestsAndLimits") {
            let detail = "controlledValues shouldn't be specified if container scaling mode is off";
            let cause = Cause::forbidden(field("controlledValues"), detail);
            self.push(cause, "With mode Off the VPA controls nothing in this container.", "Remove controlledValues.");
        }
        for (index, name) in policy.controlled_resources.iter().flatten().enumerate() {
            let name = Some(name.as_str()).filter(|_| self.flags.minor >= 8);
            self.one_of(field(&format!("controlledResources[{index}]")), name, &RESIZABLE);
        }
        let ratio = policy.oom_bump_up_ratio.map(|ratio| ratio.milli_value() as f64 / 1000.0);
        self.overriding(field("oomBumpUpRatio"), ratio, "1.0", 6);
        for (name, value, least, since) in [
            ("oomMinBumpUp", policy.oom_min_bump_up.map(Quantity::value), "0", 6),
            ("memoryAggregationIntervalSeconds", policy.memory_aggregation_interval_seconds, "1", 7),
            ("memoryAggregationIntervalCount", policy.memory_aggregation_interval_count, "1", 7),
        ] {
            self.overriding(field(name), value.map(|value| value as f64), least, since);
        }
        policy.startup_boost.iter().for_each(|boost| self.boost(&field("startupBoost"), boost));
    }

    fn bounds(&mut self, path: &str, policy: &ContainerPolicy) {
        for (key, allowed) in [("minAllowed", &policy.min_allowed), ("maxAllowed", &policy.max_allowed)] {
            for resource in Resource::BOTH {
                let (name, Some(bound)) = (resource.name(), allowed.get(resource.name())) else { continue };
                self.resolution(format!("{path}.{key}[{name}]"), format!("{path}.{key}.{name}"), resource, bound);
            }
        }
        for (name, min) in &policy.min_allowed.0 {
            let Some(max) = policy.max_allowed.get(name).filter(|max| max < min) else { continue };
            let detail = format!("max resource for {name} is lower than min of \"{min}\"");
            let cause = Cause::invalid(format!("{path}.maxAllowed[{name}]"), quoted(max), detail);
            let why = format!("No {name} request is both at least {min} and at most {max}.");
            self.push(cause.at(format!("{path}.maxAllowed.{name}")), &why, "Raise maxAllowed or lower minAllowed.");
        }
    }

    fn resolution(&mut self, field: String, at: String, resource: Resource, value: Quantity) {
        let (is_whole, unit) = match resource {
            Resource::Cpu => (value.rounded_to_milli() == value, "milli CPUs"),
            Resource::Memory => (value.is_whole(), "bytes"),
        };
        if !is_whole {
            let cause = Cause::invalid(field, quoted(value), format!("must be a whole number of {unit}")).at(at);
            self.push(cause, &format!("The VPA counts whole {unit}."), "Round it, or check its suffix.");
        }
    }

    fn boost(&mut self, path: &str, boost: &StartupBoost) {
        if !self.flags.cpu_startup_boost {
            return self.gated_feature(path.to_owned(), "startupBoost", "CPUStartupBoost", 7);
        }
        let Some(cpu) = &boost.cpu else { return };
        let field = |name: &str| format!("{path}.cpu.{name}");
        let why = "A Factor boost multiplies the request by factor, and a Quantity boost adds quantity to it.";
        let given = [("Factor", "factor", cpu.factor.is_some()), ("Quantity", "quantity", cpu.quantity.is_some())];
        match cpu.boost_type.as_str() {
            "" => {
                let cause = Cause::required(field("type"), "must be either Factor or Quantity");
                self.push(cause.at(format!("{path}.cpu")), why, "Add type: Factor or type: Quantity.");
            }
            chosen @ ("Factor" | "Quantity") => {
                for (boost_type, key, is_given) in given {
                    if boost_type == chosen && !is_given {
                        let cause = Cause::required(field(key), &format!("required when type is {chosen}"));
                        self.push(cause.at(format!("{path}.cpu")), why, &format!("Add {key}."));
                    } else if boost_type != chosen && is_given {
                        let detail = format!("{key} is required when type is {boost_type} and forbidden otherwise");
                        let cause = Cause::invalid(format!("{path}.cpu"), "\"object\"", detail);
                        self.push(cause.at(field(key)), why, &format!("Remove {key}."));
                    }
                }
            }
            other => self.one_of(field("type"), Some(other), &["Factor", "Quantity"]),
        }
        if let Some(factor) = cpu.factor.filter(|factor| *factor < 1) {
            self.push(Cause::invalid(field("factor"), factor, "must be >= 1 for type Factor"), why, "Use 1 or more.");
        }
        if let Some(quantity) = cpu.quantity {
            self.resolution(field("quantity"), field("quantity"), Resource::Cpu, quantity);
        }
    }
}

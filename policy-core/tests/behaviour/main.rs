//! What users see of policy-core, where no recording says what it should be. One binary, so that it links once.

mod amend;
mod autoscaler_findings;
mod capacity_findings;
mod capacity_objects;
mod check;
mod diff;
mod diff_quota;
mod dumps;
mod excerpts;
mod fuzzed;
mod hpa;
mod keda;
mod kubelet;
mod layers;
mod live;
mod misconceptions;
mod numa;
mod patches;
mod plugins;
mod rbac;
mod reading;
mod releases;
mod resize;
mod rules;
mod runtimes;
mod silencing;
mod simulate;
mod sliders;
mod spillover;
#[path = "../support/mod.rs"]
mod support;
mod validity;
mod vpa;
mod way_out;
mod webhook;

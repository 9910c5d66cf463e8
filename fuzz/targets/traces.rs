//! Any bytes as a load and as a usage history.

#![no_main]

use podfit_fuzz::{Podfit, questions};
use policy_api::{Load, LoadTrace, SimulateRequest, VpaRequest};

podfit_fuzz::text_target!(test);

fn test(input: &[u8]) {
    let trace = LoadTrace::from_file("trace", input.to_vec());
    Podfit::with(include_str!("../../examples/shop.yaml"))
        .ask(VpaRequest { usage: vec![trace.clone()], ..VpaRequest::default() });

    let (load, duration) = (Some(Load::Trace(trace)), Some("5m".to_owned()));
    let manifests = if input.len().is_multiple_of(2) {
        include_str!("../../examples/ratchet.yaml")
    } else {
        include_str!("../../examples/keda-queue.yaml")
    };
    questions::simulate(&mut Podfit::with(manifests), SimulateRequest { load, duration, ..SimulateRequest::default() });
}

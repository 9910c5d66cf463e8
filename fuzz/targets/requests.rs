//! Manifests, in which each line that starts with `#?` is a request. Flags, admission reviews and the settings in a
//! share link all reach the module as requests.

#![no_main]

use podfit_fuzz::{Podfit, questions};
use policy_api::{Request, StartSimulation};
use serde::de::IgnoredAny;

podfit_fuzz::text_target!(test);

fn test(input: &[u8]) {
    let mut podfit = Podfit::with(input);
    let lines = input.split(|byte| *byte == b'\n').filter_map(|line| line.strip_prefix(b"#?"));
    for request in lines.filter_map(|line| serde_json::from_slice(line).ok()) {
        match request {
            Request::Simulate(asked) | Request::StartSimulation(StartSimulation(asked)) => {
                questions::simulate(&mut podfit, asked);
            }
            // They may take as long as the limits allow.
            Request::AdvanceSimulation(_) | Request::FinishSimulation(_) => {}
            Request::Spillover(asked) => drop(podfit.ask(asked)),
            Request::Hpa(asked) => drop(podfit.ask(asked)),
            Request::Vpa(asked) => drop(podfit.ask(asked)),
            other => _ = podfit.send::<IgnoredAny>(&other),
        }
    }
}

//! Any bytes as a plugin's reply. What it says is refused, or placed within the manifests.

#![no_main]

use podfit_fuzz::{Podfit, questions};
use policy_api::CheckRequest;
use policy_api::plugin::host::{self, Replies};
use policy_api::plugin::{Pluggable, PluginRun, Review};

const MANIFESTS: &str = concat!(include_str!("patches.yaml"), "---\n", include_str!("../../examples/web.yaml"));

podfit_fuzz::text_target!(test);

fn test(reply: &[u8]) {
    let name = host::configured(reply).unwrap_or_else(|_| "acme".to_owned());
    let mut replies = Replies::about(&[]);
    let outcome = replies.take(reply).map(|()| replies.into_remarks());
    let review = Review::new(PluginRun { name, ..PluginRun::default() }, outcome);

    let report = Podfit::with(MANIFESTS).ask(CheckRequest::default().with(vec![review]));
    questions::assert_placed(&report.expect("a plugin cannot take the report away").findings, MANIFESTS);
}

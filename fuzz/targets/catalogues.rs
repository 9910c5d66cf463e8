//! Any bytes as a catalogue of machine types.

#![no_main]

use podfit_fuzz::Podfit;
use policy_api::{CatalogueFile, SpilloverRequest};

podfit_fuzz::text_target!(test);

fn test(input: &[u8]) {
    let catalogue = Some(CatalogueFile { name: "catalogue".to_owned(), bytes: input.to_vec() });
    Podfit::with(include_str!("../../examples/commitment.yaml"))
        .ask(SpilloverRequest { catalogue, ..SpilloverRequest::default() });
}

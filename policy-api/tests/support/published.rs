//! Shared with policy-core, whose field table gives the Scenario's schema.

use std::path::Path;
use std::{env, fs};

#[track_caller]
pub(crate) fn assert_current(name: &str, schema: &impl serde::Serialize) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../schemas/{name}.json"));
    let generated = serde_json::to_string_pretty(schema).unwrap() + "\n";
    if env::var_os("PODFIT_WRITE_SCHEMAS").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let published = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
    assert!(published == generated, "schemas/{name}.json is out of date; run `make schemas`");
}

//! The files in schemas/ are generated from this crate's types. `make schemas` writes them again.

#[path = "support/published.rs"]
mod published;

use policy_api::{self as api, plugin};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

fn assert_current<T: JsonSchema>(name: &str, settings: SchemaSettings) {
    published::assert_current(name, &settings.into_generator().into_root_schema_for::<T>());
}

/// What podfit writes, where a field that is never left out is required.
fn written() -> SchemaSettings {
    SchemaSettings::draft07().for_serialize()
}

/// What it reads, where a field with a default is optional.
fn read() -> SchemaSettings {
    SchemaSettings::draft07().for_deserialize()
}

#[test]
fn the_reports_schemas_are_current() {
    assert_current::<api::CheckReport>("check", written());
    assert_current::<api::DiffReport>("diff", written());
    assert_current::<api::HpaReport>("hpa", written());
    assert_current::<api::NumaReport>("numa", written());
    assert_current::<api::ResizeReport>("resize", written());
    assert_current::<api::RulesReport>("rules", written());
    assert_current::<api::SimulateReport>("simulate", written());
    assert_current::<api::SpilloverReport>("spillover", written());
    assert_current::<api::VpaReport>("vpa", written());
}

#[test]
fn the_configs_schema_is_current() {
    assert_current::<api::Config>("config", read());
}

#[test]
fn the_abis_schemas_are_current() {
    assert_current::<api::Request>("request", read());
    assert_current::<plugin::Call<'_>>("plugin-call", written());
    assert_current::<plugin::Reviewed>("plugin-reviewed", read());
}

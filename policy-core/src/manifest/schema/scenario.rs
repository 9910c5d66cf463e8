//! Writes schemas/scenario.json from the table that a Scenario is checked against.

#[path = "../../../../policy-api/tests/support/published.rs"]
mod published;

use serde_json::{Map, Value, json};

use super::{STRUCTS, Shape, Struct};

fn of_struct(of: &Struct, definitions: &mut Map<String, Value>) -> Value {
    let properties: Map<_, _> =
        of.fields.iter().map(|field| (field.name.to_owned(), of_shape(&field.shape, definitions))).collect();
    json!({"type": "object", "properties": properties, "additionalProperties": of.is_open})
}

fn of_shape(shape: &Shape, definitions: &mut Map<String, Value>) -> Value {
    match shape {
        Shape::Any => json!(true),
        Shape::Bool => json!({"type": "boolean"}),
        Shape::Int32 | Shape::Int64 => json!({"type": "integer"}),
        Shape::Float => json!({"type": "number"}),
        Shape::String => json!({"type": "string"}),
        Shape::IntOrString => json!({"type": ["integer", "string"]}),
        Shape::Quantity => json!({"type": ["number", "string"]}),
        Shape::List(item) => json!({"type": "array", "items": of_shape(item, definitions)}),
        Shape::Map(value) => json!({"type": "object", "additionalProperties": of_shape(value, definitions)}),
        Shape::Struct(index) => {
            let of = &STRUCTS.all[*index];
            if !definitions.contains_key(of.name) {
                // Entered first, in case it holds itself.
                definitions.insert(of.name.to_owned(), Value::Null);
                definitions[of.name] = of_struct(of, definitions);
            }
            json!({"$ref": format!("#/definitions/{}", of.name)})
        }
    }
}

#[test]
fn the_scenarios_schema_is_current() {
    let mut definitions = Map::new();
    let mut schema = of_struct(Struct::named("Scenario").unwrap(), &mut definitions);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["definitions"] = definitions.into();
    schema["title"] = json!("Scenario");
    schema["description"] = json!("What manifests cannot say, read by podfit along with them.");
    schema["required"] = json!(["apiVersion", "kind"]);
    schema["properties"]["apiVersion"] = json!({"const": "podfit/v1"});
    schema["properties"]["kind"] = json!({"const": "Scenario"});
    published::assert_current("scenario", &schema);
}

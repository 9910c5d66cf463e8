//! Any text as a label selector, in each kind that has one. A Deployment is admitted only if its own selects its pods.

#![no_main]

use podfit_fuzz::{Podfit, questions};
use policy_api::{HpaRequest, SpilloverRequest};
use serde_json::Value;

/// `$0` stands for the selector.
const MANIFESTS: &str = include_str!("selectors.yaml");
/// Those of the Deployment's pods.
const LABELS: [(&str, &str); 2] = [("app", "web"), ("tier", "front")];

podfit_fuzz::text_target!(test);

fn test(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    // Written again, JSON has no key twice and no line break.
    let json = serde_json::from_str::<Value>(&text).ok();
    let mut podfit = Podfit::with(MANIFESTS.replace("$0", &json.as_ref().map_or(text.into_owned(), Value::to_string)));
    let Some(report) = questions::check(&mut podfit) else { return };
    if let Some(selector) = json.filter(|_| report.workloads.iter().any(|row| row.admitted)) {
        assert!(selects(&selector), "{selector}");
    }
    podfit.ask(HpaRequest::default());
    podfit.ask(SpilloverRequest::default());
}

fn selects(selector: &Value) -> bool {
    let label = |key: &str| LABELS.iter().find(|(known, _)| *known == key).map(|(_, value)| Value::from(*value));
    let holds = |rule: &Value| {
        let value = rule["key"].as_str().and_then(label);
        let is_listed = rule["values"].as_array().into_iter().flatten().any(|listed| Some(listed) == value.as_ref());
        match rule["operator"].as_str() {
            Some("In") => is_listed,
            Some("NotIn") => !is_listed,
            Some("Exists") => value.is_some(),
            Some("DoesNotExist") => value.is_none(),
            _ => false,
        }
    };
    let mut labels = selector["matchLabels"].as_object().into_iter().flatten();
    let mut rules = selector["matchExpressions"].as_array().into_iter().flatten();
    labels.all(|(key, value)| value.is_null() || label(key).as_ref() == Some(value)) && rules.all(holds)
}

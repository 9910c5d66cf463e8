//! The CEL rules of a CapacityQuota's limits.

use super::{Rules, Violation, present, typed};
use crate::manifest::Node;
use crate::model::{Quantity, names};
use crate::prose::clipped;

const NOT_WHOLE: &str = "All resource quantities must be non-negative integers.";

pub(super) fn limits(rules: &mut Rules<'_, '_>) {
    let keys = rules.node.pairs().filter(|(_, value)| value.value() != crate::manifest::Value::Null);
    let long = keys.map(|(key, _)| key).find(|key| typed(*key).chars().count() > 63);
    rules.refuse(
        long,
        "Resource names must be 63 characters or less.",
        "Use the name that nodes have in their capacity.",
    );

    let verdicts = present(rules.node).map(|(key, value)| {
        let verdict = match (value.as_integer(), typed(value)) {
            (Some(number), _) => Ok(number >= 0),
            (_, text) if text.starts_with('-') => Ok(false),
            (_, text) => Quantity::is_integer(text),
        };
        (key, value, verdict)
    });
    let failed: Vec<_> = verdicts.filter(|(.., verdict)| *verdict != Ok(true)).collect();
    // In CEL's `all`, one false outweighs any error.
    let error = failed.iter().map(|(.., verdict)| verdict.err()).min_by_key(Option::is_some).flatten();
    let says = rules.says(&error.map_or(NOT_WHOLE.to_owned(), |error| format!("{error} evaluating rule: {NOT_WHOLE}")));
    for (key, value, _) in failed {
        let path = format!("{}.{key}", rules.path);
        rules.faults.push(violation(&path, value, says.clone()).of_value(&path, value));
    }
}

pub(super) fn violation(path: &str, value: Node<'_>, says: String) -> Violation {
    let (text, resource) = (typed(value), path.trim_start_matches("spec.limits.resources."));
    let limit = format!("its {} limit, {:?},", clipped(resource), clipped(text));
    let Ok(quantity) = text.parse::<Quantity>() else {
        let mend = Quantity::likely_meant(text).and_then(|meant| accepted(meant.parse().ok()?, resource));
        let fix = mend.as_ref().map_or_else(
            || "Write a whole number, such as 64 or 256Gi. For no limit, leave the key out.".to_owned(),
            |mend| format!("Did you mean {mend}?"),
        );
        return Violation { mend, ..Violation::new(format!("{limit} is not a quantity"), says, fix) };
    };
    let mend = accepted(quantity, resource);
    let (problem, fix) = match &mend {
        _ if text.starts_with('-') => ("is negative", "Write 0 or more. For no limit, leave the key out.".to_owned()),
        Some(mend) if quantity.is_whole() => (
            "is not spelt as an integer",
            format!("Write {mend}, which is the same amount. The rule tests the spelling and not the value."),
        ),
        Some(mend) => ("is not a whole number", format!("Round it down to {mend}.")),
        None if quantity.is_whole() => ("is too large", "For no limit, leave the key out.".to_owned()),
        None => (
            "is not a whole number",
            "Write a whole number, such as 64 or 256Gi. It counts whole nodes' capacity.".into(),
        ),
    };
    Violation { mend, ..Violation::new(format!("{limit} {problem}"), says, fix) }
}

/// A spelling that passes, of the amount or of the round one below it.
fn accepted(quantity: Quantity, resource: &str) -> Option<String> {
    const MEBIBYTE: i64 = 1 << 20;
    let is_bytes = names::is_bytes(resource);
    let units = match quantity.value() {
        ..0 | i64::MAX => return None,
        units if quantity.is_whole() => units,
        units => Some((units - 1) - (units - 1) % if is_bytes { MEBIBYTE } else { 1 }).filter(|units| *units > 0)?,
    };
    let same = quantity.is_whole().then(|| quantity.to_string());
    let binary = is_bytes.then(|| Quantity::from_bytes(units).to_string());
    let spellings = same.into_iter().chain(binary).chain([units.to_string()]);
    spellings.into_iter().find(|text| Quantity::is_integer(text) == Ok(true))
}

//! Figures as a report gives them.

use crate::autoscale::vpa::{Amounts, Resource};
use crate::model::Quantity;
use crate::prose::listed;

/// `500m of cpu and 1Gi of memory`.
pub(super) fn amounts_in_words(amounts: Amounts) -> String {
    let words = listed(
        amounts.iter().map(|(resource, amount)| format!("{} of {}", quantity(resource, amount), resource.name())),
    );
    if words.is_empty() { "nothing".to_owned() } else { words }
}

pub(super) fn quantity(resource: Resource, amount: i64) -> Quantity {
    resource.quantity(amount).readable(resource.name())
}

/// To two places.
pub(super) fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

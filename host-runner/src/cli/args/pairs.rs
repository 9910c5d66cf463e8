//! Values of the form `NAME=VALUE`.

use podfit::api::Amounts;

pub(super) fn pair(text: &str) -> Option<(&str, &str)> {
    let (name, value) = text.split_once('=')?;
    Some((name.trim(), value.trim())).filter(|(name, value)| !name.is_empty() && !value.is_empty())
}

pub(super) fn size(text: &str) -> Result<(String, String), &'static str> {
    let (resource, quantity) = pair(text).ok_or("expected RESOURCE=QUANTITY, such as cpu=500m")?;
    Ok((resource.to_owned(), quantity.to_owned()))
}

pub(super) fn gate(text: &str) -> Result<(String, bool), &'static str> {
    let gate = pair(text).and_then(|(name, value)| Some((name.to_owned(), value.to_lowercase().parse().ok()?)));
    gate.ok_or("expected NAME=true or NAME=false")
}

/// The last value for a name wins, as in kubectl.
pub(crate) fn amounts(sizes: &[(String, String)]) -> Amounts {
    let mut amounts = Amounts::default();
    for (resource, quantity) in sizes {
        amounts.set(resource, quantity);
    }
    amounts
}

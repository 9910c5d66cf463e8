//! The DNS names of apimachinery's `util/validation`.

pub(crate) const LONGEST_LABEL: usize = 63;
pub(crate) const LONGEST_SUBDOMAIN: usize = 253;

pub(crate) const NOT_A_SUBDOMAIN: &str = "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric \
    characters, '-' or '.', and must start and end with an alphanumeric character (e.g. 'example.com', regex used for \
    validation is '[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*')";

/// `IsDNS1123Subdomain`.
pub(crate) fn subdomain_faults(name: &str) -> impl Iterator<Item = String> + use<> {
    too_long(name, LONGEST_SUBDOMAIN).into_iter().chain((!is_subdomain(name)).then(|| NOT_A_SUBDOMAIN.to_owned()))
}

/// `MaxLenError`.
pub(crate) fn too_long(name: &str, longest: usize) -> Option<String> {
    (name.len() > longest).then(|| format!("must be no more than {longest} characters"))
}

/// By its characters, whatever its length. So is [`is_label`].
pub(crate) fn is_subdomain(name: &str) -> bool {
    name.split('.').all(is_label)
}

pub(crate) fn is_label(name: &str) -> bool {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    !name.is_empty() && name.bytes().all(is_allowed) && name.trim_matches('-') == name
}

//! What an object, a container or a resource may be called (apimachinery's `util/validation`).

use std::fmt::Display;

use crate::admission::Cause;
use crate::admission::refusal::quoted;
use crate::manifest::Templating;
use crate::model::dns::{self, LONGEST_LABEL, LONGEST_SUBDOMAIN, NOT_A_SUBDOMAIN, is_label, is_subdomain};
use crate::model::{Head, Kind, Object, Workload};

const NOT_A_LABEL: &str = "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and must \
    start and end with an alphanumeric character (e.g. 'my-name',  or '123-abc', regex used for validation is \
    '[a-z0-9]([-a-z0-9]*[a-z0-9])?')";
const NOT_QUALIFIED: &str = "must consist of alphanumeric characters, '-', '_' or '.', and must start and end \
    with an alphanumeric character (e.g. 'MyName',  or 'my.name',  or '123-abc', regex used for validation is \
    '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]')";

const FIELD: &str = "metadata.name";

/// No namespace can have such a name, so `NamespaceLifecycle` refuses the object before it is validated.
pub(super) fn namespace_fault(head: &Head) -> Option<Cause> {
    let name = head.meta.namespace.as_deref().filter(|name| !name.is_empty() && Templating::of(name).is_none())?;
    (head.filled_in.is_none() && !(is_label(name) && name.len() <= LONGEST_LABEL)).then(|| {
        Cause::plain(path_segment_error(name).unwrap_or_else(|| format!("namespaces {} not found", quoted(name))))
            .at("metadata.namespace")
            .why("A namespace's name is a DNS label, so none is called this.")
            .fix("Use at most 63 lower-case letters, digits and dashes.")
    })
}

/// `IsValidPathSegmentName`, by which kubectl refuses to send the request at all.
fn path_segment_error(namespace: &str) -> Option<String> {
    let whole = matches!(namespace, "." | "..").then(|| format!("may not be '{namespace}'"));
    let parts = ['/', '%'].into_iter().filter(|c| namespace.contains(*c)).map(|c| format!("may not contain '{c}'"));
    let faults: Vec<_> = whole.into_iter().chain(parts).collect();
    (!faults.is_empty()).then(|| format!("invalid namespace {}: [{}]", quoted(namespace), faults.join(" ")))
}

/// A LimitRange's or a quota's causes, given those of its spec.
pub(in crate::admission) fn with_metadata(head: &Head, of_spec: Vec<Cause>) -> Vec<Cause> {
    if let Some(cause) = namespace_fault(head) {
        return vec![cause];
    }
    let misnamed =
        typed_name(head).map(|name| subdomain_faults(name, &[FIELD], LONGEST_SUBDOMAIN, "The name is too long."));
    misnamed.into_iter().flatten().chain(of_spec).collect()
}

pub(super) fn of_workload(workload: &Object<Workload>) -> Vec<Cause> {
    let Some(name) = typed_name(&workload.head).filter(|_| workload.pod.status.is_none()) else { return Vec::new() };
    match workload.head.kind {
        Kind::StatefulSet => {
            label_faults(name, FIELD, "A StatefulSet's name is part of its pods' host names, and so a DNS label.")
        }
        Kind::CronJob => subdomain_faults(
            name,
            &[FIELD],
            52,
            "Its Jobs take its name and 11 characters more, and must fit in a label.",
        ),
        Kind::Job if workload.selector.is_none() => {
            let fields = ["metadata.labels", "spec.template.labels"];
            subdomain_faults(name, &fields, LONGEST_LABEL, "A Job's name becomes a label of its pods.")
        }
        _ => subdomain_faults(name, &[FIELD], LONGEST_SUBDOMAIN, "The name is too long."),
    }
}

fn typed_name(head: &Head) -> Option<&str> {
    Some(head.meta.name.as_str()).filter(|name| !head.meta.is_anonymous && Templating::of(name).is_none())
}

/// `fields` are where the server finds the name too long, and `why` is the reason for that length.
fn subdomain_faults(name: &str, fields: &[&str], longest: usize, why: &str) -> Vec<Cause> {
    let misspelt = (!is_subdomain(name)).then(|| {
        Cause::invalid(FIELD, quoted(name), NOT_A_SUBDOMAIN)
            .why("A name is a DNS subdomain.")
            .fix("Use lower-case letters, digits, dashes and dots.")
    });
    let long = fields.iter().filter_map(|field| Some(too_long(name, field, longest)?.at(FIELD).why(why)));
    misspelt.into_iter().chain(long).collect()
}

/// `IsDNS1123Label`.
pub(super) fn label_faults(name: &str, field: impl Display + Copy, why: &str) -> Vec<Cause> {
    let misspelt = (!is_label(name)).then(|| {
        let detail = if is_subdomain(name) { "must not contain dots" } else { NOT_A_LABEL };
        Cause::invalid(field, quoted(name), detail).fix("Use lower-case letters, digits and dashes.")
    });
    too_long(name, field, LONGEST_LABEL).into_iter().chain(misspelt).map(|cause| cause.why(why)).collect()
}

/// `IsQualifiedName`.
pub(in crate::admission) fn qualified_name_faults(name: &str) -> Vec<String> {
    let (prefix, last) = name.split_once('/').map_or((None, name), |(prefix, last)| (Some(prefix), last));
    if last.contains('/') {
        return vec![format!(
            "a qualified name {NOT_QUALIFIED} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')"
        )];
    }
    let mut faults = match prefix {
        None => Vec::new(),
        Some("") => vec!["prefix part must be non-empty".to_owned()],
        Some(prefix) => dns::subdomain_faults(prefix).map(|fault| format!("prefix part {fault}")).collect(),
    };
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    let is_qualified =
        last.starts_with(is_edge) && last.ends_with(is_edge) && last.chars().all(|c| is_edge(c) || "-_.".contains(c));
    let length =
        if last.is_empty() { Some("must be non-empty".to_owned()) } else { dns::too_long(last, LONGEST_LABEL) };
    let of_last = length.into_iter().chain((!is_qualified).then(|| NOT_QUALIFIED.to_owned()));
    faults.extend(of_last.map(|fault| format!("name part {fault}")));
    faults
}

pub(crate) fn is_label_key(key: &str) -> bool {
    qualified_name_faults(key).is_empty()
}

pub(crate) fn is_label_value(value: &str) -> bool {
    value.is_empty() || (!value.contains('/') && is_label_key(value))
}

fn too_long(name: &str, field: impl Display, longest: usize) -> Option<Cause> {
    let detail = dns::too_long(name, longest)?;
    let cause = Cause::invalid(field, quoted(name), detail);
    Some(cause.fix(format!("Shorten the name from {} characters to {longest}.", name.len())))
}

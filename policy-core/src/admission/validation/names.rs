//! What an object, a container or a resource may be called (apimachinery's `util/validation`).

use crate::admission::Cause;
use crate::admission::refusal::quoted;
use crate::manifest::Templating;
use crate::model::dns::{NOT_A_SUBDOMAIN, is_label, is_subdomain};
use crate::model::{Head, Kind, Object, Workload};

const NOT_A_LABEL: &str = "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and must \
    start and end with an alphanumeric character (e.g. 'my-name',  or '123-abc', regex used for validation is \
    '[a-z0-9]([-a-z0-9]*[a-z0-9])?')";
const NOT_QUALIFIED: &str = "name part must consist of alphanumeric characters, '-', '_' or '.', and must start and end \
    with an alphanumeric character (e.g. 'MyName',  or 'my.name',  or '123-abc', regex used for validation is \
    '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]')";

const LONGEST_LABEL: usize = 63;

/// No namespace can have such a name, so `NamespaceLifecycle` refuses the object before it is validated.
pub(in crate::admission) fn namespace_fault(head: &Head) -> Option<Cause> {
    let name = head.meta.namespace.as_deref().filter(|name| !name.is_empty() && Templating::of(name).is_none())?;
    (head.filled_in.is_none() && !(is_label(name) && name.len() <= LONGEST_LABEL)).then(|| {
        Cause::plain(format!("namespaces {} not found", quoted(name)))
            .at("metadata.namespace")
            .why("A namespace's name is a DNS label, so none is called this.")
            .fix("Use at most 63 lower-case letters, digits and dashes.")
    })
}

pub(super) fn of_workload(workload: &Object<Workload>) -> Vec<Cause> {
    const FIELD: &str = "metadata.name";
    if let Some(cause) = namespace_fault(&workload.head) {
        return vec![cause];
    }
    let (kind, name) = (workload.head.kind, workload.name().as_str());
    if workload.head.meta.is_anonymous || workload.pod.status.is_some() || Templating::of(name).is_some() {
        return Vec::new();
    }
    if kind == Kind::StatefulSet {
        return label_faults(name, FIELD, "A StatefulSet's name is part of its pods' host names, and so a DNS label.");
    }
    let misspelt = (!is_subdomain(name)).then(|| {
        Cause::invalid(FIELD, quoted(name), NOT_A_SUBDOMAIN)
            .why("A name is a DNS subdomain.")
            .fix("Use lower-case letters, digits, dashes and dots.")
    });
    let (fields, longest, why): (&[&str], _, _) = match kind {
        Kind::CronJob => (&[FIELD], 52, "Its Jobs take its name and 11 characters more, and must fit in a label."),
        Kind::Job if workload.selector.is_none() => {
            (&["metadata.labels", "spec.template.labels"], LONGEST_LABEL, "A Job's name becomes a label of its pods.")
        }
        _ => (&[FIELD], 253, "The name is too long."),
    };
    let long = fields.iter().filter_map(|field| Some(too_long(name, field, longest)?.at(FIELD).why(why)));
    misspelt.into_iter().chain(long).collect()
}

/// `IsDNS1123Label`.
pub(super) fn label_faults(name: &str, field: &str, why: &str) -> Vec<Cause> {
    let misspelt = (!is_label(name)).then(|| {
        let detail = if is_subdomain(name) { "must not contain dots" } else { NOT_A_LABEL };
        Cause::invalid(field, quoted(name), detail).fix("Use lower-case letters, digits and dashes.")
    });
    too_long(name, field, LONGEST_LABEL).into_iter().chain(misspelt).map(|cause| cause.why(why)).collect()
}

/// `IsQualifiedName`, for the part after any domain.
pub(in crate::admission) fn qualified_name_faults(name: &str) -> Vec<&'static str> {
    let last = name.split_once('/').map_or(name, |(_, last)| last);
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    let is_qualified =
        last.starts_with(is_edge) && last.ends_with(is_edge) && last.chars().all(|c| is_edge(c) || "-_.".contains(c));
    let empty = last.is_empty().then_some("name part must be non-empty");
    empty.into_iter().chain((!is_qualified).then_some(NOT_QUALIFIED)).collect()
}

pub(crate) fn is_label_key(key: &str) -> bool {
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(|prefix| prefix.len() <= 253 && is_subdomain(prefix)) && !name.is_empty() && is_label_value(name)
}

pub(crate) fn is_label_value(value: &str) -> bool {
    value.is_empty() || (value.len() <= 63 && !value.contains('/') && qualified_name_faults(value).is_empty())
}

fn too_long(name: &str, field: &str, longest: usize) -> Option<Cause> {
    (name.len() > longest).then(|| {
        Cause::invalid(field, quoted(name), format!("must be no more than {longest} characters"))
            .fix(format!("Shorten the name from {} characters to {longest}.", name.len()))
    })
}

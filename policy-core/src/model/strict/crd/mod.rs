//! What the API server refuses of a ComputeClass or a CapacityQuota, in its order: unknown fields, then the schema,
//! then the CEL rules. The messages are worded as in 1.34.

mod class;
mod node_config;
mod quota;
mod schema;

use std::ops::Range;

use super::{Fault, FaultKind, typed};
use crate::limits;
use crate::manifest::Node;
use crate::manifest::schema::Struct;
use crate::model::{Kind, dns};
use crate::prose::clipped;

const NOT_CHECKED: &str = "<nil>: Invalid value: null: some validation rules were not checked because the object was \
    invalid; correct the existing errors to complete validation";

/// A value that the schema or a CEL rule refuses.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Violation {
    /// What is wrong, in plain words.
    pub(crate) problem: String,
    /// The server's causes, each as `field: message`, joined by `; `.
    pub(crate) says: String,
    pub(crate) fix: String,
    /// Empty unless the fault is at a scalar.
    pub(crate) typed: String,
    /// What would be accepted in its place.
    pub(crate) mend: Option<String>,
}

impl Violation {
    fn new(problem: impl Into<String>, says: String, fix: impl Into<String>) -> Self {
        Self { problem: problem.into(), says, fix: fix.into(), ..Self::default() }
    }

    fn at(self, path: &str, span: Range<usize>) -> Fault {
        Fault { path: path.to_owned(), span, kind: FaultKind::Invalid(Box::new(self)) }
    }

    fn of_value(self, path: &str, value: Node<'_>) -> Fault {
        Self { typed: typed(value).to_owned(), ..self }.at(path, value.span())
    }
}

/// `is_partial` says that text is known to be left out, so that what is absent is no fault.
pub(crate) fn check(object: Node<'_>, kind: Kind, schema: &'static Struct, is_partial: bool) -> Vec<Fault> {
    let is_stored = crate::model::is_live(object);
    let mut faults = super::check(object, schema, is_stored);
    // Only `metadata` is decoded into Go's types.
    faults.retain(|fault| fault.decoding_error().is_none() || fault.path.starts_with("metadata"));
    if !is_stored && !faults.iter().any(Fault::refuses) {
        faults.extend(name_fault(object));
        faults.extend(schema::validate(object, schema, is_partial));
        faults.truncate(limits::FAULTS_PER_OBJECT);
    }
    let version = object.get("apiVersion").filter(|version| version.as_str() != Some(kind.api_version()));
    faults.extend(version.filter(|version| kind.is_served_in(typed(*version))).map(|version| Fault {
        path: "apiVersion".to_owned(),
        span: version.span(),
        kind: FaultKind::Deprecated(typed(version).to_owned()),
    }));
    faults
}

fn name_fault(object: Node<'_>) -> Option<Fault> {
    let node = object.at(&["metadata", "name"])?;
    let name = node.as_str().filter(|name| !name.is_empty())?;
    let details = dns::subdomain_faults(name);
    let says: Vec<_> = details.map(|detail| format!("metadata.name: Invalid value: {name:?}: {detail}")).collect();
    let problem = format!("{:?} is not a DNS subdomain", clipped(name));
    let fix = format!("Use at most {} lower-case letters, digits, dashes and dots.", dns::LONGEST_SUBDOMAIN);
    (!says.is_empty()).then(|| Violation::new(problem, says.join("; "), fix).of_value("metadata.name", node))
}

/// The entries that are left once nulls are pruned.
fn present(node: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    node.entries().filter(|(_, value)| value.value() != crate::manifest::Value::Null)
}

/// The CEL rules of one value.
struct Rules<'a, 't> {
    path: &'a str,
    node: Node<'t>,
    faults: &'a mut Vec<Fault>,
}

impl<'t> Rules<'_, 't> {
    fn says(&self, message: &str) -> String {
        let kind = if self.node.is_map() { "object" } else { "string" };
        format!("{}: Invalid value: \"{kind}\": {message}", self.path)
    }

    /// Refuses the value, pointing at `culprit` if there is one.
    fn refuse(&mut self, culprit: Option<Node<'t>>, message: &str, fix: &str) {
        let violation = |_: &Node<'_>| Violation::new(message.trim_end_matches('.'), self.says(message), fix);
        let fault = culprit.map(|culprit| violation(&culprit).at(self.path, culprit.span()));
        self.faults.extend(fault);
    }

    /// Refuses the value if it has the field at `path` and `is_broken`.
    fn refuse_field(&mut self, path: &str, is_broken: bool, message: &str, fix: &str) {
        self.refuse(key_at(self.node, path).filter(|_| is_broken), message, fix);
    }

    fn has(&self, path: &str) -> bool {
        value_at(self.node, path).is_some()
    }
}

fn value_at<'t>(node: Node<'t>, path: &str) -> Option<Node<'t>> {
    path.split('/').try_fold(node, Node::get)
}

/// The last key of a path such as `gpu/type`, if it has a value. Keys may hold dots.
fn key_at<'t>(node: Node<'t>, path: &str) -> Option<Node<'t>> {
    value_at(node, path)?;
    let (holder, last) = path.rsplit_once('/').map_or((Some(node), path), |(up, last)| (value_at(node, up), last));
    holder?.pairs().map(|(key, _)| key).find(|key| key.as_str() == Some(last))
}

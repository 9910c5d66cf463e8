use policy_api::{CheckReport, ObjectName, Target};
use serde_json::{Map, Value};

/// A workload, as a request, a Scenario's entry and a command line name it.
#[derive(Clone, PartialEq)]
pub(crate) struct Named {
    pub(crate) object: ObjectName,
    /// Its row in the check.
    pub(crate) row: Option<usize>,
    /// Another namespace has a workload of this name.
    needs_namespace: bool,
    /// The kinds of the other workloads of this name.
    rival_kinds: Vec<String>,
}

impl Named {
    pub(crate) fn new(object: ObjectName, check: &CheckReport) -> Self {
        let namesakes = || check.workloads.iter().enumerate().filter(|(_, it)| it.name == object.name);
        let own = namesakes().find(|(_, it)| it.kind == object.kind && it.namespace == object.namespace);
        Self {
            row: own.map(|(row, _)| row),
            needs_namespace: namesakes().any(|(_, it)| it.namespace != object.namespace),
            rival_kinds: namesakes().filter(|(_, it)| it.kind != object.kind).map(|(_, it)| it.kind.clone()).collect(),
            object,
        }
    }

    pub(crate) fn of_row(row: Option<usize>, check: &CheckReport) -> Option<Self> {
        let workload = check.workloads.get(row?)?;
        let [kind, namespace, name] = [&workload.kind, &workload.namespace, &workload.name].map(String::clone);
        Some(Self::new(ObjectName { kind, namespace, name }, check))
    }

    pub(crate) fn target(&self) -> Target {
        let ObjectName { kind, namespace, name } = &self.object;
        let [kind, namespace, name] = [kind, namespace, name].map(|part| (!part.is_empty()).then(|| part.clone()));
        Target { kind, namespace, name }
    }

    /// `deployment/web`.
    pub(crate) fn reference(&self) -> String {
        format!("{}/{}", self.object.kind.to_ascii_lowercase(), self.object.name)
    }

    /// The arguments that ask `command` about it.
    pub(crate) fn arguments(&self, command: &str) -> Vec<String> {
        let reference = (!self.object.name.is_empty()).then(|| self.reference());
        let namespace = self.needs_namespace.then(|| ["-n".to_owned(), self.object.namespace.clone()]);
        [command.to_owned()].into_iter().chain(reference).chain(namespace.into_iter().flatten()).collect()
    }

    /// A new entry for a list of the Scenario, whose `workload` is spelt `name`.
    pub(crate) fn entry(&self, name: &str) -> Value {
        let mut entry = Map::new();
        if !self.object.name.is_empty() {
            entry.insert("workload".to_owned(), name.into());
        }
        if self.needs_namespace {
            entry.insert("namespace".to_owned(), self.object.namespace.as_str().into());
        }
        Value::Object(entry)
    }

    /// Whether an entry is for it. One that names no workload is for all.
    pub(crate) fn fits(&self, entry: &Value) -> bool {
        let Target { kind, name, .. } = entry["workload"].as_str().map(Target::parse).unwrap_or_default();
        entry.is_object()
            && name.is_none_or(|name| name == self.object.name)
            && entry["namespace"].as_str().is_none_or(|namespace| namespace == self.object.namespace)
            && kind.is_none_or(|kind| !self.rival_kinds.iter().any(|rival| rival.eq_ignore_ascii_case(&kind)))
    }

    /// The entry that counts.
    pub(crate) fn find<'a>(&self, list: &'a [Value]) -> Option<&'a Value> {
        list.iter().rfind(|entry| self.fits(entry))
    }
}

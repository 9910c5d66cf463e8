use super::{Requirement, ResourceList, names_at};
use crate::manifest::Node;

#[derive(Clone, Debug)]
pub(crate) struct ResourceQuota {
    pub(crate) hard: ResourceList,
    /// `status.used`.
    pub(crate) used: ResourceList,
    /// `scopes` and `scopeSelector` together; a requirement's key is the scope's name.
    pub(crate) scopes: Vec<Requirement>,
    /// How many of those are from `scopes`, which come first.
    pub(crate) plain_scopes: usize,
}

impl ResourceQuota {
    pub(super) fn read(object: Node<'_>) -> Self {
        let spec = object.get("spec").unwrap_or(object);
        let plain = names_at(spec, "scopes").into_iter().map(|key| Requirement {
            key,
            operator: "Exists".into(),
            values: Vec::new(),
        });
        let selected = spec.get("scopeSelector").into_iter().flat_map(|selector| selector.list("matchExpressions"));
        Self {
            plain_scopes: plain.len(),
            // The controller copies the spec to the status, which is all that admission reads.
            hard: ResourceList::read(spec.get("hard").or(object.at(&["status", "hard"]))).stored(),
            used: ResourceList::read(object.at(&["status", "used"])).stored(),
            scopes: plain.chain(selected.map(|node| Requirement::read(node, "scopeName"))).collect(),
        }
    }
}

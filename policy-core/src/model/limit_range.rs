use super::{Name, ResourceList, name_at};
use crate::manifest::Node;

#[derive(Debug)]
pub(crate) struct LimitRange {
    pub(crate) items: Vec<LimitRangeItem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LimitType {
    Container,
    Pod,
    /// PersistentVolumeClaim, or anything else that says nothing of pods.
    Other,
}

/// As typed. `admission::limit_range` completes it.
#[derive(Clone, Debug)]
pub(crate) struct LimitRangeItem {
    /// Its place in `spec.limits`.
    pub(crate) index: usize,
    pub(crate) limit_type: LimitType,
    pub(crate) type_name: Name,
    pub(crate) min: ResourceList,
    pub(crate) max: ResourceList,
    pub(crate) default: ResourceList,
    pub(crate) default_request: ResourceList,
    pub(crate) max_ratio: ResourceList,
}

impl LimitRange {
    pub(super) fn read(object: Node<'_>) -> Self {
        let item = |(index, node): (usize, Node<'_>)| {
            let list = |key| ResourceList::read(node.get(key)).stored();
            let type_name = name_at(node, "type");
            let limit_type = match type_name.as_str() {
                "Container" => LimitType::Container,
                "Pod" => LimitType::Pod,
                _ => LimitType::Other,
            };
            let (default, default_request) = (list("default"), list("defaultRequest"));
            let max_ratio = list("maxLimitRequestRatio");
            LimitRangeItem {
                index,
                limit_type,
                type_name,
                min: list("min"),
                max: list("max"),
                default,
                default_request,
                max_ratio,
            }
        };
        let limits = object.get("spec").into_iter().flat_map(|spec| spec.list("limits"));
        Self { items: limits.enumerate().map(item).collect() }
    }
}

use super::{ResourceList, int32_at};
use crate::manifest::Node;

#[derive(Debug)]
pub(crate) struct PriorityClass {
    pub(crate) value: i32,
    pub(crate) is_global_default: bool,
}

impl PriorityClass {
    /// `SystemCriticalPriority`.
    pub(super) const CRITICAL: i32 = 2_000_000_000;
    /// Those that every cluster has.
    pub(crate) const BUILT_IN: [(&str, i32); 2] =
        [("system-cluster-critical", Self::CRITICAL), ("system-node-critical", Self::CRITICAL + 1000)];

    pub(crate) fn built_in_value(name: &str) -> Option<i32> {
        Self::BUILT_IN.into_iter().find(|(built_in, _)| *built_in == name).map(|(_, value)| value)
    }

    pub(super) fn read(object: Node<'_>) -> Self {
        Self { value: int32_at(object, "value").unwrap_or(0), is_global_default: object.flag("globalDefault") }
    }
}

#[derive(Debug)]
pub(crate) struct RuntimeClass {
    pub(crate) overhead: Option<ResourceList>,
}

impl RuntimeClass {
    pub(super) fn read(object: Node<'_>) -> Self {
        Self { overhead: object.get("overhead").map(|overhead| ResourceList::read(overhead.get("podFixed")).stored()) }
    }
}

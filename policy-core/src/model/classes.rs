use super::ResourceList;
use crate::manifest::Node;

#[derive(Debug)]
pub(crate) struct PriorityClass {
    pub(crate) value: i32,
    pub(crate) is_global_default: bool,
}

impl PriorityClass {
    pub(super) fn read(object: Node<'_>) -> Self {
        let value = object.integer("value").and_then(|value| value.try_into().ok()).unwrap_or(0);
        Self { value, is_global_default: object.flag("globalDefault") }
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

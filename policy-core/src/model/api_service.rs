use super::{Name, name_at};
use crate::manifest::Node;

/// An aggregated API, such as metrics-server's.
#[derive(Debug)]
pub(crate) struct ApiService {
    /// The reason and message, if its status says that it is not available.
    pub(crate) outage: Option<(Name, Name)>,
}

impl ApiService {
    pub(super) fn read(object: Node<'_>) -> Self {
        let mut conditions = object.get("status").into_iter().flat_map(|status| status.list("conditions"));
        let down = conditions.find(|it| it.text("type") == Some("Available") && it.text("status") == Some("False"));
        Self { outage: down.map(|condition| (name_at(condition, "reason"), name_at(condition, "message"))) }
    }
}

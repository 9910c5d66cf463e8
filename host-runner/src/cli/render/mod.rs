//! Reports in each format. A renderer does no I/O of its own and holds no Kubernetes rule.

pub(crate) mod ci;
pub(crate) mod comment;
mod inert;
pub(crate) mod json;
pub(crate) mod markdown;
pub(crate) mod page;
pub(crate) mod patch;
mod table;
pub(crate) mod text;
mod visible;
pub(crate) mod yaml;

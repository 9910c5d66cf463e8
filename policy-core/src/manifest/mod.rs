//! Bytes to documents that keep their source positions, read as kubectl reads them; and patches.
//!
//! A source is decoded and cut into [`Piece`]s as its chunks arrive. Each piece is parsed alone into a short-lived
//! [`Tree`]. Objects keep only their [`Origin`]: when a finding needs the place of a field, the piece is parsed again.

mod edit;
mod elision;
mod encoding;
mod json;
mod locate;
pub(crate) mod patch;
mod piece;
mod plain;
mod problem;
mod rewrite;
mod scalar;
mod scan;
pub(crate) mod schema;
mod split;
mod template;
mod tree;
mod yaml;

pub(crate) use edit::to_yaml;
pub(crate) use elision::Elision;
pub(crate) use encoding::Decoder;
pub(crate) use json::parse as parse_json;
pub(crate) use locate::{Fix, Place, locate_all};
pub(crate) use piece::{Origin, Piece, Position, Rereader};
pub(crate) use problem::{Problem, Trouble};
pub(crate) use rewrite::rewrite;
pub(crate) use scan::same;
pub(crate) use split::{Cut, Splitter};
pub(crate) use template::Templating;
pub(crate) use tree::{Node, Step, Tree, Value};

/// Parses one document or `List` item.
pub(crate) fn parse(text: &str) -> Result<Tree<'_>, Problem> {
    if let Some(tree) = json::parse(text).or_else(|| plain::parse(text)) {
        return Ok(tree);
    }
    encoding::refuse_control_characters(text)?;
    yaml::parse(text).map_err(|problem| json::blame_comment(text, template::blame(text, problem)))
}

use std::io::Read;
use std::path::PathBuf;

use policy_api::OpenSource;

/// Manifests to load. The name is the source's id in its session, and the `file` of its findings.
pub struct Source<'a> {
    pub(crate) label: OpenSource,
    pub(crate) content: Content<'a>,
}

pub(crate) enum Content<'a> {
    Bytes(Vec<u8>),
    Path(PathBuf),
    Reader(Box<dyn Read + 'a>),
}

impl<'a> Source<'a> {
    /// The session keeps the bytes, to load them again after a restart.
    pub fn bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(name.into(), Content::Bytes(bytes.into()))
    }

    /// The file is streamed, and is read again after a restart.
    pub fn path(name: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self::new(name.into(), Content::Path(path.into()))
    }

    /// The reader is streamed and not kept, so a restart leads to [`Error::Consumed`](crate::Error::Consumed).
    pub fn reader(name: impl Into<String>, reader: impl Read + 'a) -> Self {
        Self::new(name.into(), Content::Reader(Box::new(reader)))
    }

    /// Says whether it was found by walking a folder; see [`OpenSource::discovered`].
    #[must_use]
    pub fn discovered(mut self, discovered: bool) -> Self {
        self.label.discovered = discovered;
        self
    }

    fn new(name: String, content: Content<'a>) -> Self {
        Self { label: OpenSource { name, discovered: false }, content }
    }
}

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use policy_api::plugin::host::{self, Fault};

use super::Cache;
use crate::Limits;

/// A plugin to [load](super::Plugin::load).
pub struct PluginSpec {
    pub(super) file: String,
    content: Content,
    pub(super) sha256: Option<String>,
    pub(super) settings: serde_json::Value,
    pub(super) limits: Limits,
    pub(super) cache: Option<Cache>,
}

enum Content {
    Bytes(Vec<u8>),
    Path(PathBuf),
}

impl PluginSpec {
    pub fn path(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self::new(path.display().to_string(), Content::Path(path))
    }

    /// Errors and reports call it `name`.
    pub fn bytes(name: impl Into<String>, wasm: impl Into<Vec<u8>>) -> Self {
        Self::new(name.into(), Content::Bytes(wasm.into()))
    }

    /// Refuses any other file, before it is compiled. In hexadecimal.
    #[must_use]
    pub fn sha256(self, sha256: Option<String>) -> Self {
        Self { sha256, ..self }
    }

    #[must_use]
    pub fn settings(self, settings: serde_json::Value) -> Self {
        Self { settings, ..self }
    }

    /// In place of [`host::MEMORY`] and [`host::DEADLINE`].
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Without one, the plugin is compiled at each load.
    #[must_use]
    pub fn cache(self, cache: Option<Cache>) -> Self {
        Self { cache, ..self }
    }

    fn new(file: String, content: Content) -> Self {
        let limits = Limits { memory: host::MEMORY, deadline: host::DEADLINE };
        Self { file, content, sha256: None, settings: serde_json::Value::Null, limits, cache: None }
    }

    /// Stops just past the largest size, which is enough to refuse it.
    pub(super) fn read(&self) -> Result<Cow<'_, [u8]>, Fault> {
        let path = match &self.content {
            Content::Bytes(wasm) => return Ok(Cow::Borrowed(wasm)),
            Content::Path(path) => path,
        };
        let mut wasm = Vec::new();
        File::open(path)
            .and_then(|file| file.take(host::LARGEST_FILE as u64 + 1).read_to_end(&mut wasm))
            .map_err(|cause| Fault::Unreadable(cause.to_string()))?;
        Ok(Cow::Owned(wasm))
    }
}

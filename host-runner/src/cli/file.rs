//! What the command knows of a file that it reads: its name, and where it came from.

use std::io;
use std::path::{Path, PathBuf};

use podfit::Error;

/// A source that is loaded.
pub(crate) struct File {
    /// The `file` of its findings.
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    pub(crate) origin: Origin,
}

pub(crate) enum Origin {
    Disk {
        discovered: bool,
    },
    Stdin,
    /// The output of helm or kustomize. `path` may be no file, and `from` is one.
    Rendered {
        from: PathBuf,
    },
}

impl File {
    pub(crate) fn is_discovered(&self) -> bool {
        matches!(self.origin, Origin::Disk { discovered: true })
    }
}

pub(crate) fn unreadable(path: &Path, cause: io::Error) -> Error {
    Error::Read { name: name(path), cause }
}

/// A source's name is its id, so two paths that are not UTF-8 must not come out the same.
pub(crate) fn name(path: &Path) -> String {
    let path = path.strip_prefix(".").ok().filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(path);
    path.to_str().map_or_else(|| path.as_os_str().as_encoded_bytes().escape_ascii().to_string(), str::to_owned)
}

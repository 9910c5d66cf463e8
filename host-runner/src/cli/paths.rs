//! Paths as a file of settings holds them: relative to its own folder, wherever podfit is run.

use std::env;
use std::path::{Component, Path, PathBuf};

/// From the root, without `.` or `..`. Links stay, so that a file is known by the path that leads to it.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match part {
            Component::ParentDir => drop(whole.pop()),
            part => whole.push(part),
        }
    }
    whole
}

/// The way from `folder` to `path`.
pub(crate) fn relative(path: &Path, folder: &Path) -> PathBuf {
    let (path, folder) = (absolute(path), absolute(folder));
    let shared = path.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(path.components().skip(shared)).collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}

pub(crate) fn folder_of(file: &Path) -> PathBuf {
    let mut path = absolute(file);
    path.pop();
    path
}

/// With `/` on every system.
pub(crate) fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The top of the git work tree that podfit is run in.
pub(crate) fn repository() -> Option<PathBuf> {
    env::current_dir().ok()?.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}

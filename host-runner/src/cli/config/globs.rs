use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// Patterns for paths, which start at a folder.
#[derive(Default)]
pub(super) struct Globs {
    set: GlobSet,
    roots: Vec<PathBuf>,
}

impl Globs {
    /// Fails with the place of a pattern that is none.
    pub(super) fn new(folder: &Path, patterns: &[String]) -> Result<Self, (usize, globset::Error)> {
        let (mut set, mut roots) = (GlobSetBuilder::new(), Vec::new());
        for (index, pattern) in patterns.iter().enumerate() {
            // `./vendor/`, `vendor/**` and, as in .gitignore, `/vendor` all mean `vendor`.
            let parts: Vec<_> =
                pattern.trim_end_matches("/**").split('/').filter(|part| !matches!(*part, "" | ".")).collect();
            let pattern = if parts.is_empty() { "**".to_owned() } else { parts.join("/") };
            let glob = GlobBuilder::new(&pattern).literal_separator(true).build().map_err(|error| (index, error))?;
            set.add(glob);
            let fixed = parts.iter().take_while(|part| !part.contains(['*', '?', '[', '{']));
            roots.push(fixed.fold(folder.to_owned(), |root, part| root.join(part)));
        }
        Ok(Self { set: set.build().map_err(|error| (0, error))?, roots })
    }

    /// Whether a pattern matches the path itself, which is from the folder.
    pub(super) fn name(&self, path: &Path) -> bool {
        self.set.is_match(path)
    }

    /// Whether a pattern matches the path or a folder that it is in.
    pub(super) fn cover(&self, path: &Path) -> bool {
        path.ancestors().any(|path| path.file_name().is_some() && self.name(path))
    }

    /// For each pattern, the path under which all its matches lie.
    pub(super) fn roots(&self) -> &[PathBuf] {
        &self.roots
    }
}

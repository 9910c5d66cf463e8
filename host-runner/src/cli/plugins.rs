//! The plugins that `--plugin` and the config name. One that fails costs the report its findings, and gives exit code 2.

use std::fs;
use std::path::{Path, PathBuf};

use podfit::api::plugin::PluginRun;
use podfit::{Cache, Plugin, PluginSpec};

use crate::config;
use crate::status::Failure;

#[derive(Default)]
pub(crate) struct Plugins {
    pub(crate) loaded: Vec<Plugin>,
    /// For the report's `plugins`.
    pub(crate) refused: Vec<PluginRun>,
}

/// A file that the config names keeps its pin and settings when a flag names it too.
pub(crate) fn load(flagged: &[PathBuf]) -> Plugins {
    let project = config::project();
    let configured = project.config.plugins.iter().map(|entry| {
        let path = project.resolve(&entry.path);
        (path.clone(), PluginSpec::path(path).sha256(entry.sha256.clone()).settings(entry.settings.clone()))
    });
    let mut specs: Vec<_> = configured.collect();
    for path in flagged {
        if !specs.iter().any(|(earlier, _)| is_same_file(earlier, path)) {
            specs.push((path.clone(), PluginSpec::path(path)));
        }
    }

    let mut plugins = Plugins::default();
    for (_, spec) in specs {
        match Plugin::load(spec.cache(Cache::for_user())) {
            Ok(plugin) => plugins.loaded.push(plugin),
            Err(error) => plugins.refused.push(error.into()),
        }
    }
    plugins
}

/// A report that lacks a plugin's findings must not pass for a clean one.
pub(crate) fn verdict(runs: &[PluginRun]) -> Result<(), Failure> {
    let failures: Vec<_> = runs.iter().filter_map(PluginRun::failure).collect();
    if failures.is_empty() { Ok(()) } else { Err(Failure::Plugins(failures)) }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || matches!((fs::canonicalize(one), fs::canonicalize(other)), (Ok(one), Ok(other)) if one == other)
}

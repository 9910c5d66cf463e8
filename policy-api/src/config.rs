//! `.podfit.yaml`. A host reads the file; what bears on the findings goes to the module in [`Options`].

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Finding, Options, Outcome, RuleLevel, Severity, Suppression};

/// A project's settings. Flags override them, and they override a Scenario. Paths are relative to the file's folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Config {
    pub api_version: ConfigVersion,
    pub kind: ConfigKind,
    /// The release to answer for, such as `"1.34"`.
    #[serde(default)]
    pub kube_version: Option<String>,
    /// Gates that differ from the release's defaults.
    #[serde(default)]
    pub feature_gates: BTreeMap<String, bool>,
    /// The files and folders that `check` reads when it is given none.
    #[serde(default)]
    pub paths: Vec<String>,
    /// Globs of the files and folders that are left out when a folder is walked.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// The least severity that gives exit code 1.
    #[serde(default)]
    pub fail_on: Option<FailOn>,
    /// Another severity for all of a rule's findings, or `off`.
    #[serde(default)]
    pub rules: BTreeMap<String, RuleLevel>,
    /// Findings to silence, where the manifests cannot be annotated.
    #[serde(default)]
    pub ignore: Vec<Ignore>,
    /// Users' own policies.
    #[serde(default)]
    pub plugins: Vec<PluginConfig>,
    #[serde(default)]
    pub webhook: WebhookConfig,
}

/// A file that opens now opens in every later release.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum ConfigVersion {
    #[default]
    #[serde(rename = "podfit/v1")]
    V1,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum ConfigKind {
    #[default]
    Config,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum FailOn {
    #[default]
    Error,
    Warning,
    Info,
    Never,
}

impl FailOn {
    pub fn covers(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity >= Severity::Error,
            Self::Warning => severity >= Severity::Warning,
            Self::Info => true,
            Self::Never => false,
        }
    }
}

/// Silences the findings that match every field that is given. In all but `paths`, `*` stands for any text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    pub rules: Vec<String>,
    /// Globs of files or folders.
    #[serde(default)]
    pub paths: Vec<String>,
    #[serde(default)]
    pub kind: Option<String>,
    #[serde(default)]
    pub namespace: Option<String>,
    #[serde(default)]
    pub name: Option<String>,
    /// For whoever reads the file next.
    #[serde(default)]
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PluginConfig {
    /// The Wasm file.
    pub path: String,
    /// The file is refused unless it has this SHA-256.
    #[serde(default)]
    pub sha256: Option<String>,
    /// Handed to the plugin as they are.
    #[serde(default)]
    pub settings: serde_json::Value,
}

/// For `podfit serve`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct WebhookConfig {
    pub deny: Deny,
}

/// What the webhook refuses. Of everything else it warns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Deny {
    /// An object with a finding of one of these rules.
    pub rules: Vec<String>,
    /// An object with a finding that is at least this severe.
    pub severity: Option<Severity>,
    /// A resize with one of these outcomes.
    pub resize_outcomes: Vec<Outcome>,
}

impl Deny {
    pub fn covers(&self, finding: &Finding) -> bool {
        self.rules.contains(&finding.rule) || self.severity.is_some_and(|least| finding.severity >= least)
    }
}

impl Config {
    /// The module knows no file system, so `files` gives the names of the sources that an entry's `paths` match.
    pub fn options(&self, mut files: impl FnMut(usize) -> Vec<String>) -> Options {
        let suppressions = self.ignore.iter().enumerate().map(|(index, entry)| Suppression {
            rules: entry.rules.clone(),
            files: (!entry.paths.is_empty()).then(|| files(index)),
            kind: entry.kind.clone(),
            namespace: entry.namespace.clone(),
            name: entry.name.clone(),
        });
        Options {
            kube_version: self.kube_version.clone(),
            feature_gates: self.feature_gates.clone(),
            rules: self.rules.clone(),
            suppressions: suppressions.collect(),
            ..Options::default()
        }
    }
}

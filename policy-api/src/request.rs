use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{CheckRequest, CloseSource, OpenSource, RemoveSource, ResizeRequest, RulesRequest};

/// A request, tied to the type of its answer.
pub trait Question: Into<Request> {
    type Answer: Serialize + DeserializeOwned;
}

macro_rules! requests {
    ($($variant:ident($question:ty) -> $answer:ty,)*) => {
        /// Anything that a host can ask. In JSON it is an object with one key: `{"check": {…}}`.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "camelCase")]
        #[non_exhaustive]
        pub enum Request {
            $($variant($question),)*
        }

        $(
            impl From<$question> for Request {
                fn from(question: $question) -> Self {
                    Self::$variant(question)
                }
            }

            impl Question for $question {
                type Answer = $answer;
            }
        )*
    };
}

requests! {
    Open(OpenSource) -> (),
    Close(CloseSource) -> (),
    Remove(RemoveSource) -> (),
    Check(CheckRequest) -> crate::CheckReport,
    Resize(ResizeRequest) -> crate::ResizeReport,
    ResizeRanges(crate::ResizeRangesRequest) -> crate::ResizeRanges,
    ReadResize(crate::ReadResize) -> crate::PastedResize,
    ReadScenario(crate::ReadScenario) -> crate::WrittenScenario,
    WriteScenario(crate::WriteScenario) -> crate::Amendment,
    Amend(crate::AmendRequest) -> crate::Amendment,
    Numa(crate::NumaRequest) -> crate::NumaReport,
    Diff(crate::DiffRequest) -> crate::DiffReport,
    Vpa(crate::VpaRequest) -> crate::VpaReport,
    Hpa(crate::HpaRequest) -> crate::HpaReport,
    Spillover(crate::SpilloverRequest) -> crate::SpilloverReport,
    Releases(crate::ReleasesRequest) -> crate::ReleasesReport,
    Resolve(crate::plugin::Resolve) -> crate::plugin::Resolved,
    CheckWith(crate::plugin::WithPlugins<CheckRequest>) -> crate::CheckReport,
    DiffWith(crate::plugin::WithPlugins<crate::DiffRequest>) -> crate::DiffReport,
    Rules(RulesRequest) -> crate::RulesReport,
    Lists(crate::ListsRequest) -> Vec<crate::ClusterList>,
    Trim(crate::TrimRequest) -> crate::TrimmedPage,
    EndSnapshot(crate::EndSnapshot) -> String,
    StartWebhook(crate::StartWebhook) -> crate::WebhookStarted,
    CacheUpdate(crate::CacheUpdate) -> (),
    Review(crate::ReviewRequest) -> crate::Reviewed,
    ReviewWith(crate::plugin::WithPlugins<crate::ReviewRequest>) -> crate::Reviewed,
    Census(crate::CensusRequest) -> crate::Census,
    Simulate(crate::SimulateRequest) -> crate::SimulateReport,
    StartSimulation(crate::StartSimulation) -> crate::SimulationProgress,
    AdvanceSimulation(crate::AdvanceSimulation) -> crate::SimulationProgress,
    FinishSimulation(crate::FinishSimulation) -> crate::SimulateReport,
}

/// `{"ok": …}` or `{"error": {…}}`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Reply<T> {
    Ok(T),
    Error(Unanswerable),
}

impl<T> From<Result<T, Unanswerable>> for Reply<T> {
    fn from(result: Result<T, Unanswerable>) -> Self {
        result.map_or_else(Self::Error, Self::Ok)
    }
}

impl<T> Reply<T> {
    pub fn into_result(self) -> Result<T, Unanswerable> {
        match self {
            Self::Ok(answer) => Ok(answer),
            Self::Error(error) => Err(error),
        }
    }
}

/// The question itself is at fault: an unknown release, target or container, or a patch that is not JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct Unanswerable {
    pub message: String,
    /// What would have been valid, where that is a list.
    #[serde(default)]
    pub choices: Vec<String>,
}

impl Unanswerable {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), choices: Vec::new() }
    }

    /// Adds the first choices, and a count of the rest.
    #[must_use]
    pub fn with_choices(mut self, choices: impl IntoIterator<Item = impl Into<String>>) -> Self {
        const SHOWN: usize = 40;
        let mut choices = choices.into_iter();
        self.choices = choices.by_ref().take(SHOWN).map(Into::into).collect();
        match choices.count() {
            0 => {}
            rest => self.choices.push(format!("and {rest} more")),
        }
        self
    }
}

/// The cluster to answer for. What is set here overrides a Scenario in the input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct Options {
    /// Such as `1.34` or `v1.34.3`. The newest supported release if absent.
    pub kube_version: Option<String>,
    pub feature_gates: BTreeMap<String, bool>,
    /// The namespace of objects that name none, and the only one that is reported on.
    pub namespace: Option<String>,
    /// When the input was taken, in RFC 3339. If absent, the latest of its node heartbeats and metrics.
    pub now: Option<String>,
    /// How long a resize may be Deferred before it counts as stuck, such as `30m`. Five minutes if absent.
    pub stuck_after: Option<String>,
    /// kube-controller-manager's flags, such as `--horizontal-pod-autoscaler-tolerance=0.05`.
    pub controller_flags: Vec<String>,
    /// Another severity for all of a rule's findings, or none.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rules: BTreeMap<String, crate::RuleLevel>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suppressions: Vec<crate::Suppression>,
}

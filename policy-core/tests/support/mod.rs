//! Drives a [`Session`] as a host does: JSON requests and raw chunks.

#![allow(dead_code, reason = "each test binary uses its own part of this")]

use policy_api::abi::Guest;
use policy_api::{
    Amounts, Change, CheckReport, CheckRequest, CloseSource, Finding, OpenSource, Options, Question, Reply, Request,
    ResizeReport, ResizeRequest, SizeChange, Target, Unanswerable,
};
use policy_core::Session;

/// The name under which [`Podfit::with`] loads its text.
pub(crate) const FILE: &str = "input.yaml";

#[derive(Default)]
pub(crate) struct Podfit(Session);

impl Podfit {
    /// A session that holds one source.
    pub(crate) fn with(text: impl AsRef<[u8]>) -> Self {
        let mut podfit = Self::default();
        podfit.load(FILE, text);
        podfit
    }

    pub(crate) fn load(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.load_chunks(OpenSource { name: name.to_owned(), discovered: false }, [bytes.as_ref()])
    }

    pub(crate) fn load_chunks<'a>(
        &mut self,
        source: OpenSource,
        chunks: impl IntoIterator<Item = &'a [u8]>,
    ) -> &mut Self {
        self.ask(source).expect("a source can be opened");
        chunks.into_iter().for_each(|chunk| self.0.chunk(chunk));
        self.ask(CloseSource {}).expect("an open source can be closed");
        self
    }

    pub(crate) fn ask<Q: Question>(&mut self, question: Q) -> Result<Q::Answer, Unanswerable> {
        let request: Request = question.into();
        let mut reply = Vec::new();
        self.0.request(&serde_json::to_vec(&request).expect("a request is JSON"), &mut reply);
        serde_json::from_slice::<Reply<Q::Answer>>(&reply).expect("the reply fits the question").into_result()
    }

    pub(crate) fn check(&mut self, options: Options) -> CheckReport {
        self.ask(CheckRequest::from(options)).expect("a check has an answer")
    }
}

/// A release with its default gates.
pub(crate) fn release(version: &str) -> Options {
    Options { kube_version: Some(version.to_owned()), ..Options::default() }
}

/// A release with some gates set, as in `gated("1.33", [("PodLevelResources", true)])`.
pub(crate) fn gated(version: &str, gates: impl IntoIterator<Item = (impl Into<String>, bool)>) -> Options {
    Options { feature_gates: gates.into_iter().map(|(gate, on)| (gate.into(), on)).collect(), ..release(version) }
}

/// Checks one source on the default release.
pub(crate) fn check(text: impl AsRef<[u8]>) -> CheckReport {
    Podfit::with(text).check(Options::default())
}

/// The rule of each finding, in order.
pub(crate) fn rules(report: &CheckReport) -> Vec<&str> {
    report.findings.iter().map(|finding| finding.rule.as_str()).collect()
}

/// An object in flow style, as a document of its own. `name` may go on with more of `metadata`.
pub(crate) fn object(kind: &str, name: &str, rest: &str) -> String {
    let version = match kind {
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" => "apps/v1",
        "Job" | "CronJob" => "batch/v1",
        "Rollout" => "argoproj.io/v1alpha1",
        "Scenario" => "podfit/v1",
        _ => "v1",
    };
    format!("---\n{{apiVersion: {version}, kind: {kind}, metadata: {{name: {name}}}, {rest}}}\n")
}

/// A pod with one container, `app`, which has the given fields.
pub(crate) fn pod(name: &str, container: &str) -> String {
    object("Pod", name, &format!("spec: {{containers: [{{name: app, image: app, {container}}}]}}"))
}

/// A controller of pods like [`pod`]'s. `spec` holds more fields of its own spec.
pub(crate) fn controller(kind: &str, name: &str, spec: &str, container: &str) -> String {
    let template = format!(
        "{{metadata: {{labels: {{app: web}}}}, spec: {{containers: [{{name: app, image: app, {container}}}]}}}}"
    );
    object(kind, name, &format!("spec: {{selector: {{matchLabels: {{app: web}}}}, template: {template}, {spec}}}"))
}

pub(crate) fn quota(hard: &str) -> String {
    object("ResourceQuota", "compute", &format!("spec: {{hard: {{{hard}}}}}"))
}

/// Reads `cpu=1,memory=1Gi`.
pub(crate) fn amounts(text: &str) -> Amounts {
    text.split(',').filter_map(|pair| pair.split_once('=')).collect()
}

/// New requests and limits for one container.
pub(crate) fn sizes(container: &str, requests: &str, limits: &str) -> SizeChange {
    SizeChange {
        container: Some(container.to_owned()),
        pod_level: false,
        requests: amounts(requests),
        limits: amounts(limits),
    }
}

impl Podfit {
    pub(crate) fn resize(&mut self, options: Options, target: &str, changes: &[SizeChange]) -> ResizeReport {
        let request = ResizeRequest { options, target: Target::parse(target), change: Change::Sizes(changes.to_vec()) };
        self.ask(request).expect("the resize has an answer")
    }
}

/// The text with a finding's edits made.
pub(crate) fn mended(text: &str, finding: &Finding) -> String {
    let mut text = text.to_owned();
    let mut edits = finding.edits.clone();
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.span.start));
    edits
        .iter()
        .for_each(|edit| text.replace_range(edit.span.start as usize..edit.span.end as usize, &edit.replacement));
    text
}

/// Property tests are seeded, and leave no files behind.
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

//! The validating admission webhook: a cache of the cluster, and each review judged among the few objects that bear on
//! it. Neither a review nor an event of the cache looks past its own namespace or node.

mod cache;
mod census;
mod kin;
mod object;
mod pods;
mod resize;
mod review;

use std::rc::Rc;

use policy_api::plugin::{self, PluginRun, Resolved};
use policy_api::{CacheUpdate, Census, Deny, Options, Reviewed, StartWebhook, Unanswerable, WebhookStarted};

use crate::manifest;
use crate::model::strict::Fault;
use crate::model::{Assumptions, Cluster, Release, Source};
use crate::plugins::{Vetted, vet};
use cache::Cache;
use object::Change;
use review::{Review, Subject};

pub(crate) struct Webhook {
    options: Options,
    deny: Deny,
    /// What the user says of the cluster, such as a Scenario.
    context: Vec<Rc<Source>>,
    cache: Cache,
}

impl Webhook {
    pub(crate) fn start(start: StartWebhook, context: &[Rc<Source>]) -> Result<(Self, WebhookStarted), Unanswerable> {
        let StartWebhook { mut options, mut deny, server_version } = start;
        crate::rules::validate(&options)?;
        for outcome in std::mem::take(&mut deny.resize_outcomes) {
            let rule = crate::rules::review::rule_of(outcome).ok_or_else(|| {
                Unanswerable::new(format!("a resize cannot be denied for the outcome {}", outcome.as_str()))
                    .with_choices(["restart", "blocked", "deferred", "infeasible"])
            })?;
            deny.rules.push(rule.name.to_owned());
        }
        if let Some(broken) = context.iter().find(|source| {
            source.unreadable > 0 || source.faulty.iter().any(|head| head.faults.iter().any(Fault::refuses))
        }) {
            return Err(Unanswerable::new(format!("{} has an error, and `podfit check` says what", broken.name)));
        }
        if let Some(head) = context.iter().flat_map(|source| &source.heads).find(|head| head.kind.has_name()) {
            return Err(Unanswerable::new(format!(
                "{} holds {head}, but the webhook takes only a Scenario or a KubeletConfiguration from a file",
                head.origin.piece.file
            )));
        }
        if context.iter().flat_map(|source| &source.scenarios).all(|scenario| scenario.kube_version.is_none()) {
            options.kube_version.get_or_insert_with(|| Release::nearest(&server_version).to_string());
        }
        let webhook = Self { options, deny, context: context.to_vec(), cache: Cache::default() };

        let (release, mut assumptions) = (webhook.cluster([])?.release, Assumptions::default());
        release.assume_for_server(&server_version, &mut assumptions);
        Ok((webhook, WebhookStarted { kube_version: release.to_string(), assumptions: assumptions.into_list() }))
    }

    pub(crate) fn update(&mut self, update: &CacheUpdate) -> Result<(), Unanswerable> {
        self.cache.update(update)
    }

    /// `plugins` are what they said of the workloads that [`Self::resolve`] gave for the same body and cache.
    pub(crate) fn review(&self, body: &str, plugins: Vec<plugin::Review>) -> Result<Reviewed, Unanswerable> {
        let tree = parse(body)?;
        let (review, mut vetted) = (Review::read(tree.root())?, Vetted::default());
        let concerns = match review.subject() {
            Some(Subject::Object { kind, new, old }) => {
                let change = Change::new(self, kind, new, old)?;
                if !plugins.is_empty() {
                    vetted = vet(plugins, &change.sides()?);
                }
                Some(change.judge(&vetted.remarks)?)
            }
            Some(Subject::Resize { new, old }) => Some(resize::judge(self, new, old)?),
            None => None,
        };
        Ok(review.answer(concerns, vetted.runs.iter().filter_map(PluginRun::failure).collect(), &self.deny))
    }

    pub(crate) fn resolve(&self, body: &str) -> Result<Resolved, Unanswerable> {
        let tree = parse(body)?;
        let Some(Subject::Object { kind, new, old }) = Review::read(tree.root())?.subject() else {
            return Ok(Resolved { workloads: Vec::new() });
        };
        let change = Change::new(self, kind, new, old)?;
        Ok(crate::plugins::resolve(&change.sides()?))
    }

    pub(crate) fn census(&self, now: &str) -> Result<Census, Unanswerable> {
        census::take(self, now)
    }

    /// A cluster of these objects alone.
    fn cluster(&self, objects: impl IntoIterator<Item = Rc<Source>>) -> Result<Cluster, Unanswerable> {
        Cluster::new(&self.context.iter().cloned().chain(objects).collect::<Vec<_>>(), &self.options)
    }
}

/// The YAML reader is slower, and no API server needs it.
fn parse(body: &str) -> Result<manifest::Tree<'_>, Unanswerable> {
    manifest::parse_json(body).ok_or_else(|| Unanswerable::new("the body is not JSON"))
}

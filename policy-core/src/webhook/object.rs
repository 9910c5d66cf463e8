//! A new or changed object, laid over its kin as a manifest is over a dump.

use std::cell::OnceCell;
use std::rc::Rc;

use policy_api::Unanswerable;
use policy_api::plugin::Remark;

use super::{Webhook, kin};
use crate::admission::Applied;
use crate::manifest::Node;
use crate::model::{Kind, Source};
use crate::rules::review::{self, Concern};

pub(super) struct Change<'a> {
    webhook: &'a Webhook,
    new: Rc<Source>,
    /// The old version as a request would have it, so that the rules see of both versions the same things.
    resent: Option<Rc<Source>>,
    /// With the object as it is stored, if it is.
    kin: Vec<Rc<Source>>,
    after: Applied,
    /// Most reviews have no finding to look for in it.
    before: OnceCell<Result<Applied, Unanswerable>>,
}

impl<'a> Change<'a> {
    pub(super) fn new(
        webhook: &'a Webhook,
        kind: Kind,
        new: Node<'_>,
        old: Option<Node<'_>>,
    ) -> Result<Self, Unanswerable> {
        let resent = old.map(|old| Rc::new(Source::candidate(kind, old)));
        let (new, old) = (Rc::new(Source::candidate(kind, new)), old.map(|old| Rc::new(Source::stored(kind, old))));
        let mut kin = kin::of(&webhook.cache, &[&new].into_iter().chain(&old).collect::<Vec<_>>());
        kin.extend(old);
        let after = Applied::new(webhook.cluster(kin.iter().chain([&new]).cloned())?);
        Ok(Self { webhook, new, resent, kin, after, before: OnceCell::new() })
    }

    /// What plugins are shown: the cluster afterwards, and then before.
    pub(super) fn sides(&self) -> Result<[&Applied; 2], Unanswerable> {
        Ok([&self.after, self.before()?])
    }

    pub(super) fn judge(&self, remarks: &[Remark]) -> Result<Vec<Concern>, Unanswerable> {
        review::of_object(self.new.head(), &self.after, || self.before(), self.resent.is_some(), remarks)
    }

    fn before(&self) -> Result<&Applied, Unanswerable> {
        let objects = self.kin.iter().chain(&self.resent).cloned();
        let before = self.before.get_or_init(|| self.webhook.cluster(objects).map(Applied::new));
        before.as_ref().map_err(Unanswerable::clone)
    }
}

//! Lists and watches each kind, and passes every event on to the module's cache.

use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use futures::future::join_all;
use kube::api::{Api, DynamicObject};
use kube::core::TypeMeta;
use kube::runtime::watcher::{self, Event};
use kube::{Client, ResourceExt};
use podfit::api::{CacheEvent, CacheUpdate, ClusterList, Unread};
use tokio::sync::mpsc;
use tokio::time::sleep;

use super::Server;
use crate::cluster::{describe, resource, why_unread};
use crate::output;

/// After a failure. The longest is also how soon a new CRD or a new permission is noticed.
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Never ends. It starts over whenever a thread has lost its cache.
pub(crate) async fn all(client: &Client, lists: &[ClusterList], server: &Server) {
    let mut eras = server.judges.eras();
    loop {
        let era = *eras.borrow_and_update();
        let (unlisted, mut all_listed) = mpsc::channel::<()>(1);
        let watch =
            |list| Watch { client, list, server, unlisted: Some(unlisted.clone()), pause: SHORTEST_PAUSE, gap: None };
        let watches = join_all(lists.iter().map(|list| watch(list).run()));
        drop(unlisted);
        let fill = async {
            all_listed.recv().await;
            server.judges.set_filled(era);
            output::note("ready");
        };
        tokio::select! {
            _ = futures::future::join(watches, fill) => {}
            _ = eras.changed() => {}
        }
        sleep(SHORTEST_PAUSE).await;
    }
}

struct Watch<'a> {
    client: &'a Client,
    list: &'a ClusterList,
    server: &'a Server,
    /// Dropped once the kind has been listed, or is known not to be had.
    unlisted: Option<mpsc::Sender<()>>,
    pause: Duration,
    gap: Option<Unread>,
}

impl Watch<'_> {
    async fn run(mut self) {
        loop {
            let mut gap = Unread::NotFound;
            for api_version in &self.list.api_versions {
                gap = self.follow(api_version).await;
                if gap != Unread::NotFound {
                    break;
                }
            }
            self.tell(CacheEvent::Listing).await;
            self.finish_listing(Some(gap)).await;
            self.wait().await;
        }
    }

    /// Until the kind cannot be had.
    async fn follow(&mut self, api_version: &str) -> Unread {
        let api = Api::<DynamicObject>::all_with(self.client.clone(), &resource(self.list, api_version));
        let mut events = pin!(watcher::watcher(api, watcher::Config::default()));
        while let Some(event) = events.next().await {
            let why = match event {
                Ok(event) => {
                    self.pass_on(event, api_version).await;
                    continue;
                }
                // The watch has fallen too far behind, and lists again.
                Err(watcher::Error::WatchError(status)) if status.code == 410 => continue,
                Err(watcher::Error::InitialListFailed(error) | watcher::Error::WatchStartFailed(error)) => {
                    match why_unread(self.list, &error) {
                        Some(gap) => return gap,
                        None => describe(&error),
                    }
                }
                Err(error) => error.to_string(),
            };
            output::note(&format!("watching {} failed, and is tried again: {why}", self.list.title));
            self.server.metrics.watch_failed(&self.list.kind);
            self.wait().await;
        }
        Unread::Unavailable
    }

    async fn pass_on(&mut self, event: Event<DynamicObject>, api_version: &str) {
        if matches!(event, Event::Apply(_) | Event::Delete(_)) {
            self.pause = SHORTEST_PAUSE;
        }
        match event {
            Event::Init => self.tell(CacheEvent::Listing).await,
            Event::InitDone => self.finish_listing(None).await,
            Event::InitApply(mut object) | Event::Apply(mut object) => {
                object.types = Some(TypeMeta { api_version: api_version.to_owned(), kind: self.list.kind.clone() });
                object.metadata.managed_fields = None;
                self.tell(CacheEvent::Put(serde_json::to_string(&object).unwrap_or_default())).await;
            }
            Event::Delete(object) => {
                let (namespace, name) = (object.namespace().unwrap_or_default(), object.name_any());
                self.tell(CacheEvent::Delete { namespace, name }).await;
            }
        }
    }

    async fn finish_listing(&mut self, gap: Option<Unread>) {
        self.tell(CacheEvent::Listed).await;
        let title = &self.list.title;
        match (std::mem::replace(&mut self.gap, gap), gap) {
            (before, after) if before == after => {}
            (_, None) => output::note(&format!("{title} can now be read")),
            (_, Some(Unread::NotFound)) => output::note(&format!("the cluster has no resource {title}")),
            (_, Some(why)) => {
                output::note(&format!("{title} are {}, so there are taken to be none", why.as_str()));
            }
        }
        self.server.metrics.set_unread(&self.list.kind, gap);
        self.unlisted = None;
    }

    async fn tell(&self, event: CacheEvent) {
        if let Err(error) = self.server.judges.tell(&CacheUpdate { kind: self.list.kind.clone(), event }).await {
            output::note(&format!("one of the {} is left out of the cache: {error}", self.list.title));
        }
    }

    async fn wait(&mut self) {
        sleep(self.pause).await;
        self.pause = LONGEST_PAUSE.min(self.pause * 2);
    }
}

//! A cluster's objects as text, fetched a page at a time as it is read. Every request is a GET.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};
use std::time::Duration;

use kube::api::{DynamicObject, GetParams, ListParams};
use kube::core::{Request, Resource};
use podfit::api::{ClusterList, EndSnapshot, ListsRequest, Purpose, TrimRequest, Unread};
use podfit::{Engine, Limits, Session};
use tokio::runtime::{Builder, Runtime};

use super::{Connection, ask, describe, resource, why_unread};
use crate::args::Reading;
use crate::status::Failure;

/// A little more than the API server allows itself.
const PATIENCE: Duration = Duration::from_secs(70);
/// Of a request that the server is too busy for, a second apart.
const RETRIES: u32 = 10;

pub(crate) struct Snapshot {
    connection: Connection,
    runtime: Runtime,
    /// Its own, since the caller's is busy loading the text.
    session: Session,
    chunk_size: u32,
    lists: VecDeque<ClusterList>,
    /// Where the first of them goes on.
    next: Option<String>,
    end: EndSnapshot,
    objects: u64,
    is_over: bool,
    text: Cursor<String>,
}

impl Snapshot {
    pub(crate) fn open(flags: &Reading, namespace: Option<&str>, purpose: Purpose) -> Result<Self, Failure> {
        let runtime = super::runtime(&mut Builder::new_current_thread())?;
        let connection = runtime.block_on(Connection::open(&flags.kubeconfig, Some(PATIENCE)))?;
        let namespace = namespace.filter(|name| !name.is_empty()).unwrap_or(connection.client.default_namespace());
        let lists = ListsRequest { purpose, namespace: namespace.to_owned(), all_namespaces: flags.all_namespaces };
        let mut session = Engine::new()?.session(Limits::default());
        Ok(Self {
            lists: ask(&mut session, lists.clone())?.into(),
            end: EndSnapshot { lists, server_version: connection.version.clone(), ..EndSnapshot::default() },
            connection,
            runtime,
            session,
            chunk_size: flags.chunk_size,
            next: None,
            objects: 0,
            is_over: false,
            text: Cursor::default(),
        })
    }

    /// What has been read so far, and what could not be.
    pub(crate) fn summary(&self) -> String {
        let ListsRequest { namespace, all_namespaces, .. } = &self.end.lists;
        let scope = if *all_namespaces { "all namespaces".to_owned() } else { format!("namespace {namespace}") };
        let missed = self.end.unread.iter().filter(|(_, why)| *why != Unread::NotFound);
        let missed: Vec<_> = missed.map(|(title, _)| title.as_str()).collect();
        let but = if missed.is_empty() { String::new() } else { format!("; could not read {}", missed.join(", ")) };
        format!("read {} objects for {scope} from {}{but}", self.objects, self.connection.url)
    }

    /// The documents of one more page, or nothing after the last.
    pub(crate) fn next_text(&mut self) -> Result<Option<String>, Failure> {
        let Some(list) = self.lists.front() else {
            if std::mem::replace(&mut self.is_over, true) {
                return Ok(None);
            }
            self.end.now = super::now();
            return Ok(Some(ask(&mut self.session, self.end.clone())?));
        };
        let error = match self.runtime.block_on(self.fetch(list)) {
            Ok(page) => {
                let page = ask(&mut self.session, TrimRequest { page })?;
                self.objects += u64::from(page.objects);
                self.next = page.next;
                self.lists.pop_front_if(|_| self.next.is_none());
                return Ok(Some(page.yaml));
            }
            Err(error) => error,
        };
        // Part of a list must not pass for none of it.
        match why_unread(list, &error).filter(|_| self.next.is_none()) {
            Some(Unread::NotFound) if list.api_versions.len() > 1 => drop(self.lists[0].api_versions.remove(0)),
            Some(why) => self.end.unread.extend(self.lists.pop_front().map(|list| (list.title, why))),
            None => return Err(Failure::Invalid(format!("listing {} failed: {}", list.title, describe(&error)))),
        }
        Ok(Some(String::new()))
    }

    async fn fetch(&self, list: &ClusterList) -> Result<String, kube::Error> {
        let resource = resource(list, &list.api_versions[0]);
        let path = Request::new(DynamicObject::url_path(&resource, list.namespace.as_deref()));
        let page = ListParams {
            limit: Some(self.chunk_size),
            continue_token: self.next.clone(),
            field_selector: list.field_selector.clone(),
            ..ListParams::default()
        };
        let mut retries = 0..RETRIES;
        loop {
            let request =
                list.name.as_ref().map_or_else(|| path.list(&page), |name| path.get(name, &GetParams::default()));
            match self.connection.client.request_text(request.map_err(kube::Error::BuildRequest)?).await {
                Err(kube::Error::Api(status)) if status.code == 429 && retries.next().is_some() => {
                    tokio::time::sleep(Duration::from_secs(1)).await;
                }
                outcome => return outcome,
            }
        }
    }
}

impl Read for Snapshot {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.position() == self.text.get_ref().len() as u64 {
            match self.next_text().map_err(|failure| io::Error::other(failure.to_string()))? {
                Some(text) => self.text = Cursor::new(text),
                None => return Ok(0),
            }
        }
        self.text.read(buffer)
    }
}

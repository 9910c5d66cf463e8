//! The page's end of the Web Worker that runs the module. `js/worker/worker.ts` is the other.

use std::time::Duration;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use futures::future::{Either, select};
use gloo_events::EventListener;
use policy_api::{CloseSource, OpenSource, Reply, Request, Unanswerable};
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Url, Worker};

const DEADLINE: Duration = Duration::from_secs(20);
/// Starting includes a download.
const START_DEADLINE: Duration = Duration::from_secs(120);

/// Why a worker is of no further use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Failed(String),
    #[error("no answer within {} seconds", .0.as_secs())]
    Overran(Duration),
    #[error("its reply could not be read: {0}")]
    Garbled(String),
}

impl Fault {
    fn garbled(error: impl ToString) -> Self {
        Self::Garbled(error.to_string())
    }

    fn thrown(value: JsValue) -> Self {
        Self::Failed(format!("{value:?}"))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Order<'a> {
    /// Fetches the module from this address.
    Start(&'a str),
    Feed(#[serde(with = "serde_bytes")] &'a [u8]),
    Request(#[serde(with = "serde_bytes")] &'a [u8]),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Receipt {
    Started(String),
    Fed,
    Reply(#[serde(with = "serde_bytes")] Vec<u8>),
    Failed(String),
}

/// One instance of the module in its own worker, which ends when this is dropped.
pub struct PolicyWorker {
    worker: Worker,
    receipts: UnboundedReceiver<Result<Receipt, Fault>>,
    module: String,
    _listeners: [EventListener; 2],
}

impl PolicyWorker {
    /// Starts the `worker.js` and `podfit.wasm` of a site. Its address is absolute, or relative to the page.
    pub async fn start(site: &str) -> Result<Self, Fault> {
        let (script, module) = (resolve(&format!("{site}/worker.js"))?, resolve(&format!("{site}/podfit.wasm"))?);
        let worker = Worker::new(&script).map_err(Fault::thrown)?;
        let (messages, receipts) = unbounded();
        let errors = messages.clone();
        let not_run = Fault::Failed(format!("{script} could not be run"));
        let listeners = [
            EventListener::new(&worker, "message", move |event| {
                let data = event.unchecked_ref::<MessageEvent>().data();
                messages.unbounded_send(serde_wasm_bindgen::from_value(data).map_err(Fault::garbled)).ok();
            }),
            EventListener::new(&worker, "error", move |_| {
                errors.unbounded_send(Err(not_run.clone())).ok();
            }),
        ];
        let mut started = Self { worker, receipts, module: String::new(), _listeners: listeners };
        if let Receipt::Started(module) = started.exchange(Order::Start(&module), START_DEADLINE).await? {
            started.module = module;
        }
        Ok(started)
    }

    /// The module's SHA-256, in hexadecimal.
    pub fn module(&self) -> &str {
        &self.module
    }

    /// Loads a source, in place of an earlier one of that name.
    pub async fn load(&mut self, name: &str, bytes: &[u8]) -> Result<Result<(), Unanswerable>, Fault> {
        if let Err(refusal) = self.tell(OpenSource { name: name.to_owned(), discovered: false }.into()).await? {
            return Ok(Err(refusal));
        }
        self.exchange(Order::Feed(bytes), DEADLINE).await?;
        self.tell(CloseSource {}.into()).await
    }

    async fn tell(&mut self, request: Request) -> Result<Result<(), Unanswerable>, Fault> {
        serde_json::from_slice(&self.send(&request).await?).map(Reply::into_result).map_err(Fault::garbled)
    }

    pub(crate) async fn send(&mut self, request: &Request) -> Result<Vec<u8>, Fault> {
        self.request(&serde_json::to_vec(request).map_err(Fault::garbled)?).await
    }

    /// Sends a JSON request, and gives the reply as the module wrote it.
    pub async fn request(&mut self, json: &[u8]) -> Result<Vec<u8>, Fault> {
        match self.exchange(Order::Request(json), DEADLINE).await? {
            Receipt::Reply(reply) => Ok(reply),
            _ => Err(Fault::garbled("it answers another order")),
        }
    }

    async fn exchange(&mut self, order: Order<'_>, deadline: Duration) -> Result<Receipt, Fault> {
        let message = serde_wasm_bindgen::to_value(&order).map_err(Fault::garbled)?;
        self.worker.post_message(&message).map_err(Fault::thrown)?;
        match select(self.receipts.next(), gloo_timers::future::sleep(deadline)).await {
            Either::Left((Some(Ok(Receipt::Failed(reason))), _)) => Err(Fault::Failed(reason)),
            Either::Left((Some(receipt), _)) => receipt,
            Either::Left((None, _)) | Either::Right(_) => Err(Fault::Overran(deadline)),
        }
    }
}

fn resolve(address: &str) -> Result<String, Fault> {
    let page = web_sys::window().and_then(|window| window.location().href().ok()).unwrap_or_default();
    Url::new_with_base(address, &page).map(|url| url.href()).map_err(Fault::thrown)
}

impl Drop for PolicyWorker {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

//! Drives a [`Session`] as a host does: JSON requests and raw chunks.

use policy_api::abi::Guest;
use policy_api::{CloseSource, OpenSource, Question, Reply, Request};
use policy_core::Session;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The name under which [`Podfit::with`] loads its text.
pub const FILE: &str = "input.yaml";

#[derive(Default)]
pub struct Podfit(Session);

impl Podfit {
    pub fn with(bytes: impl AsRef<[u8]>) -> Self {
        let mut podfit = Self::default();
        podfit.load(FILE, [bytes.as_ref()]);
        podfit
    }

    pub fn load<'a>(&mut self, name: &str, chunks: impl IntoIterator<Item = &'a [u8]>) {
        self.ask(OpenSource { name: name.to_owned(), discovered: false }).expect("a source can be opened");
        chunks.into_iter().for_each(|chunk| self.0.chunk(chunk));
        self.ask(CloseSource {}).expect("an open source can be closed");
    }

    /// Nothing for a refusal. A reply that a host could not decode, as one with a NaN, is a fault.
    pub fn ask<Q: Question>(&mut self, question: Q) -> Option<Q::Answer> {
        self.send(&question.into())
    }

    /// The same for a question that is written as JSON.
    pub fn ask_json<Q: Question + DeserializeOwned>(&mut self, question: Value) -> Option<Q::Answer> {
        self.ask::<Q>(serde_json::from_value(question).expect("the JSON is such a question"))
    }

    pub fn send<A: DeserializeOwned>(&mut self, request: &Request) -> Option<A> {
        let mut reply = Vec::new();
        self.0.request(&serde_json::to_vec(request).expect("a request is JSON"), &mut reply);
        let reply: Reply<A> = serde_json::from_slice(&reply).expect("the reply fits the question");
        reply.into_result().inspect_err(|refusal| assert!(!refusal.message.is_empty(), "a refusal says why")).ok()
    }
}

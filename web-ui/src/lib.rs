//! podfit's page. It sends the text and the questions to the policy module and shows the answers.
//!
//! It holds no Kubernetes rule. `state` is the one reducer, around the user's `work`; a view sees both through a `page`,
//! and its `hooks` get questions answered by an `engine` and its `worker`; `components` draws it all.

mod browser;
mod components;
mod engine;
mod example;
mod hooks;
mod keeping;
mod page;
mod plugins;
mod sharing;
mod source;
mod state;
mod view;
mod work;
mod worker;

pub use components::App;
pub use worker::{Fault, PolicyWorker};

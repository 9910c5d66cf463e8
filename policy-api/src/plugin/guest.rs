//! A plugin's side of the ABI.

use std::cell::RefCell;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Call, Configured, Remark, Remarks, Reviewed, Workload};
use crate::{Reply, Unanswerable};

/// The settings of a plugin that takes none.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoSettings {}

type Reviewer = Box<dyn Fn(&Workload) -> Vec<Remark>>;

/// Answers a host's [`Call`]s with a plugin's function.
pub struct Server {
    name: &'static str,
    configure: Box<dyn Fn(Value) -> serde_json::Result<Reviewer>>,
    reviewer: Option<Reviewer>,
}

impl Server {
    pub fn new<S: DeserializeOwned + 'static>(name: &'static str, review: fn(&Workload, &S, &mut Remarks)) -> Self {
        // Without imports there is nowhere to print.
        if cfg!(target_arch = "wasm32") {
            std::panic::set_hook(Box::new(|panic| remember(&panic.to_string())));
        }
        let configure = move |settings: Value| -> serde_json::Result<Reviewer> {
            let settings: S =
                serde_json::from_value(if settings.is_null() { serde_json::json!({}) } else { settings })?;
            Ok(Box::new(move |workload| Remarks::of(review, workload, &settings)))
        };
        Self { name, configure: Box::new(configure), reviewer: None }
    }

    pub fn request(&mut self, request: &[u8], reply: &mut Vec<u8>) {
        match serde_json::from_slice(request) {
            Ok(Call::Configure { settings }) => write(reply, self.configure(settings.into_owned())),
            Ok(Call::Review { workloads }) => write(reply, self.review(&workloads)),
            Err(error) => write::<()>(reply, Err(format!("the request is not understood: {error}"))),
        }
    }

    fn configure(&mut self, settings: Value) -> Result<Configured, String> {
        self.reviewer = Some((self.configure)(settings).map_err(|error| error.to_string())?);
        Ok(Configured { name: self.name.to_owned() })
    }

    fn review(&self, workloads: &[Workload]) -> Result<Reviewed, String> {
        let reviewer = self.reviewer.as_ref().ok_or("it has not been configured")?;
        Ok(Reviewed { remarks: workloads.iter().flat_map(reviewer).collect() })
    }
}

fn write<T: Serialize>(reply: &mut Vec<u8>, answer: Result<T, String>) {
    serde_json::to_writer(reply, &Reply::from(answer.map_err(Unanswerable::new)))
        .expect("replies have only string keys, and a Vec takes any bytes");
}

thread_local! {
    static PANIC: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

fn remember(message: &str) {
    PANIC.set([&(message.len() as u32).to_le_bytes(), message.as_bytes()].concat());
}

/// The address of a length and then the message of the last panic, or null.
pub fn last_panic() -> *const u8 {
    PANIC.with_borrow(|framed| if framed.is_empty() { std::ptr::null() } else { framed.as_ptr() })
}

/// Exports a function as a [plugin](crate::plugin). Use it once, in a `cdylib`.
///
/// It takes the plugin's name, of lower-case letters, digits and hyphens, and a
/// `fn(&Workload, &Settings, &mut Remarks)`, where `Settings` is any type that serde can read from a map.
#[macro_export]
macro_rules! export_plugin {
    ($name:literal, $review:path) => {
        #[allow(unsafe_code, reason = "the ABI's exports have fixed names")]
        const _: () = {
            struct ExportedPlugin($crate::plugin::Server);

            impl ::std::default::Default for ExportedPlugin {
                fn default() -> Self {
                    Self($crate::plugin::Server::new($name, $review))
                }
            }

            impl $crate::abi::Guest for ExportedPlugin {
                fn chunk(&mut self, _: &[u8]) {}

                fn request(&mut self, request: &[u8], reply: &mut ::std::vec::Vec<u8>) {
                    self.0.request(request, reply);
                }
            }

            $crate::export!(ExportedPlugin);

            #[unsafe(no_mangle)]
            extern "C" fn podfit_panic() -> *const u8 {
                $crate::plugin::last_panic()
            }
        };
    };
}

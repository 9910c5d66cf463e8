//! Users' own policies, dropped on the page. They last as long as the tab, and are neither saved nor shared.

mod runner;

use std::rc::Rc;

use futures::lock::Mutex;
use policy_api::plugin::{Pluggable, host};
use serde_bytes::ByteBuf;
use wasm_bindgen::prelude::*;
use web_sys::FileList;

use crate::engine::{Answer, Job, Query};
use runner::Runner;

#[wasm_bindgen(raw_module = "podfit/plugins")]
extern "C" {
    #[wasm_bindgen(js_name = readPlugins)]
    async fn read_plugins(files: FileList, most: usize) -> JsValue;
}

#[derive(Clone)]
pub(crate) struct Plugin {
    pub(crate) file: String,
    wasm: Rc<[u8]>,
    pub(crate) settings: serde_json::Value,
    runner: Rc<Mutex<Runner>>,
}

/// By identity, so that a file that is dropped again is run again.
impl PartialEq for Plugin {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.runner, &other.runner)
    }
}

impl Plugin {
    pub(crate) fn with_settings(&self, settings: serde_json::Value) -> Self {
        Self { settings, runner: Rc::default(), ..self.clone() }
    }
}

pub(crate) enum PluginChange {
    /// A new build takes the place and the settings of the file of that name.
    Add(Plugin),
    Configure(String, serde_json::Value),
    Remove(String),
}

impl PluginChange {
    pub(crate) fn apply(self, plugins: &mut Vec<Plugin>) {
        match self {
            Self::Add(added) => match plugins.iter_mut().find(|plugin| plugin.file == added.file) {
                Some(earlier) => *earlier = added.with_settings(earlier.settings.clone()),
                None => plugins.push(added),
            },
            Self::Configure(file, settings) => {
                if let Some(plugin) = plugins.iter_mut().find(|plugin| plugin.file == file) {
                    *plugin = plugin.with_settings(settings);
                }
            }
            Self::Remove(file) => plugins.retain(|plugin| plugin.file != file),
        }
    }
}

/// The `.wasm` files among those that were dropped or picked.
pub(crate) async fn read(files: FileList) -> impl Iterator<Item = Plugin> {
    let read = read_plugins(files, host::LARGEST_FILE + 1).await;
    serde_wasm_bindgen::from_value::<Vec<(String, ByteBuf)>>(read).unwrap_or_default().into_iter().map(
        |(file, wasm)| {
            let (settings, runner) = Default::default();
            Plugin { file, wasm: wasm.into_vec().into(), settings, runner }
        },
    )
}

/// What [`Job::ask`] gives, with the plugins' findings among the built-in ones.
pub(crate) async fn ask<Q>(job: &Job, query: &Query<Q>, plugins: &[Plugin]) -> Option<Answer<Q::Answer>>
where
    Q: Pluggable + Clone,
{
    if plugins.is_empty() {
        return job.ask(query).await;
    }
    let resolved = match job.ask(&query.with(query.question.resolve())).await? {
        Ok(resolved) => resolved,
        Err(reason) => return Some(Err(reason)),
    };
    let mut reviews = Vec::new();
    for plugin in plugins {
        let mut runner = plugin.runner.lock().await;
        if !job.is_wanted() {
            return None;
        }
        reviews.push(runner.review(plugin, &resolved.workloads).await);
    }
    job.ask(&query.with(query.question.clone().with(reviews))).await
}

use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::components::parts::{Badge, Tone, counted};
use crate::page::Page;
use crate::plugins::{Plugin, PluginChange};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) page: Page,
    pub(super) plugin: Plugin,
}

/// A plugin that was dropped on the page: how it fared, and its settings.
#[component]
pub(super) fn PluginCard(Props { page, plugin }: &Props) -> Html {
    let run = page.check.plugins.iter().find(|run| run.file == plugin.file);
    let failure = run.and_then(|run| run.failure());
    let (tone, status) = match run {
        None => (Tone::Neutral, "running".to_owned()),
        Some(_) if failure.is_some() => (Tone::Bad, "failed".to_owned()),
        Some(run) => {
            let rules = page.check.findings.iter().filter_map(|finding| finding.rule.split_once('/'));
            (Tone::Neutral, counted(rules.filter(|(name, _)| *name == run.name).count(), "finding"))
        }
    };

    let text = use_state(|| if plugin.settings.is_null() { String::new() } else { plugin.settings.to_string() });
    let flaw = use_state(|| None::<String>);
    let oninput = {
        let text = text.clone();
        move |event: InputEvent| text.set(event.target_unchecked_into::<HtmlTextAreaElement>().value())
    };
    let on_apply = {
        let (page, file, text, flaw) = (page.clone(), plugin.file.clone(), text.clone(), flaw.clone());
        move |_| {
            let settings =
                serde_json::from_slice(if text.trim().is_empty() { "null" } else { text.as_str() }.as_bytes());
            flaw.set(settings.as_ref().err().map(|error| format!("These settings are not JSON: {error}.")));
            if let Ok(settings) = settings {
                page.change_plugins(PluginChange::Configure(file.clone(), settings));
            }
        }
    };
    let on_remove = {
        let (page, file) = (page.clone(), plugin.file.clone());
        move |_| page.change_plugins(PluginChange::Remove(file.clone()))
    };

    html! {
        <div class={classes!("stack", if failure.is_some() { "callout" } else { "card" }, tone.class())}>
            <div class="row">
                <span>{ "Plugin " }<strong class="verbatim">{ &plugin.file }</strong></span>
                <Badge {tone} text={status} />
                <button type="button" class="quiet small" aria-label={format!("Remove {}", plugin.file)} onclick={on_remove}>
                    { "Remove" }
                </button>
            </div>
            if let Some(failure) = failure {
                <p role="alert">{ format!("The {failure}. Its findings are missing below.") }</p>
            }
            <details class="small">
                <summary>{ "Settings and SHA-256" }</summary>
                <div class="stack">
                    <label class="field">
                        <span>{ "Settings, as JSON" }</span>
                        <textarea class="mono" rows="3" placeholder="{}" spellcheck="false" value={(*text).clone()} {oninput} />
                    </label>
                    if let Some(flaw) = &*flaw {
                        <p role="alert">{ flaw }</p>
                    }
                    <div class="row">
                        <button type="button" class="small" onclick={on_apply}>{ "Run with these settings" }</button>
                    </div>
                    if let Some(run) = run.filter(|run| !run.sha256.is_empty()) {
                        <p class="verbatim">{ &run.sha256 }</p>
                    }
                    <p class="muted">{ "A plugin is not saved or shared. In CI, its settings and its pin go in .podfit.yaml." }</p>
                </div>
            </details>
        </div>
    }
}

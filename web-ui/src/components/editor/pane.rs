use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{file_tabs::FileTabs, source_editor::SourceEditor};
use crate::components::parts::{Badge, Icon, Tone, tally};
use crate::source;
use crate::state::{Action, Change, State};
use crate::view::View;
use crate::{browser, keeping};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) state: UseReducerHandle<State>,
    /// The work is in the browser's storage as it stands.
    pub(crate) is_kept: bool,
}

#[component]
pub(crate) fn EditorPane(Props { state, is_kept }: &Props) -> Html {
    let (work, dispatch) = (&state.work, state.dispatcher());
    let act = Callback::from(dispatch.clone());
    let file = source::find(&work.files, &work.open).cloned();
    let latest = state.latest.as_ref().and_then(|(query, answer)| Some((query, answer.clone().ok()?)));
    let findings = latest.as_ref().map(|(_, report)| tally(&report.findings));
    let checked =
        latest.and_then(|(query, report)| Some((file.clone().filter(|it| query.sources.contains(it))?, report)));

    let picker = use_node_ref();
    let on_open = {
        let picker = picker.clone();
        move |_| {
            if let Some(picker) = picker.cast::<HtmlInputElement>() {
                // Or else the same file, picked again, is no change.
                picker.set_value("");
                picker.click();
            }
        }
    };
    let on_picked = {
        let dispatch = dispatch.clone();
        move |event: Event| {
            if let Some(files) = event.target_unchecked_into::<HtmlInputElement>().files() {
                keeping::open_files(files, dispatch.clone());
            }
        }
    };
    let on_download = Callback::from(move |_| {
        if let Some(file) = &file {
            browser::download_source(file);
        }
    });
    let names: Vec<_> = work.files.iter().map(|file| file.name.clone()).collect();

    html! {
        <section class="editor" aria-label="Editor">
            <div class="toolbar">
                <FileTabs {names} open={work.open.clone()} dispatch={dispatch.clone()} />
                { tool("plus", "New file", act.reform(|_| Action::NewFile)) }
                { tool("upload", "Open files", on_open.into()) }
                { tool("download", "Download this file", on_download) }
                <input ref={picker} type="file" multiple=true hidden=true onchange={on_picked} />
            </div>
            <>
                <SourceEditor
                    key={state.loads}
                    loads={state.loads}
                    files={work.files.clone()}
                    open={work.open.clone()}
                    {checked}
                    jump={state.jump}
                    joins={state.last_change == Change::Rewritten}
                    {dispatch}
                />
            </>
            <div class="status">
                if let Some(findings) = findings {
                    <button type="button" class="quiet small" onclick={act.reform(|_| Action::Show(View::Workloads))}>
                        if findings.is_empty() {
                            <span class="muted">{ "No findings" }</span>
                        }
                        for (severity, text) in findings {
                            <Badge tone={Tone::from(severity)} {text} />
                        }
                    </button>
                }
                <span class="hint">{ "Esc, then Tab, leaves the editor" }</span>
                <span class="kept">{ is_kept.then_some("Saved") }</span>
            </div>
        </section>
    }
}

fn tool(icon: &'static str, label: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" class="quiet tool" aria-label={label} title={label} {onclick}><Icon name={icon} /></button> }
}

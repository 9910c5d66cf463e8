use std::rc::Rc;

use yew::prelude::*;

use crate::browser;
use crate::components::parts::{Busy, CopyButton, Icon, counted};
use crate::sharing::{self, Shared};
use crate::work::Work;

const FILE_NAME: &str = "plan.podfit.json";

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) work: Work,
}

#[component]
pub(crate) fn ShareButton(Props { work }: &Props) -> Html {
    let shared = use_state(|| None::<Rc<Shared>>);
    let (work, set_shared) = (work.clone(), shared.setter());
    let onclick = move |_| {
        let (work, set_shared) = (work.clone(), set_shared.clone());
        set_shared.set(None);
        yew::platform::spawn_local(async move { set_shared.set(Some(Rc::new(sharing::share(&work).await))) });
    };
    html! {
        <>
            <button type="button" class="primary" popovertarget="share" {onclick}><Icon name="link" />{ "Share" }</button>
            <div id="share" class="menu share" popover="auto" role="dialog" aria-label="Share">
                <h2>{ "Share" }</h2>
                if let Some(shared) = (*shared).clone() {
                    { offer(shared) }
                } else {
                    <Busy label="Packing" />
                }
            </div>
        </>
    }
}

fn offer(shared: Rc<Shared>) -> Html {
    let file = shared.clone();
    let on_download = move |_| browser::download(FILE_NAME, "application/json", file.json.as_bytes());
    let verb = if shared.secrets == 1 { "is" } else { "are" };
    html! {
        <>
            if shared.secrets > 0 {
                <p class="callout warn" role="alert">
                    <strong>{ format!("{} {verb} left out.", counted(shared.secrets, "Secret")) }</strong>
                    { " Your own text is unchanged." }
                </p>
            }
            if let Some(link) = &shared.link {
                <p class="muted">
                    { "The link itself holds your files and settings; no server sees them. \
                       Whoever has it can read them, with any env values and ConfigMaps." }
                </p>
                <input class="mono" type="text" readonly=true aria-label="Link" value={link.clone()} />
            } else {
                <p>
                    { "This is too long for a link. Send it as a file, which opens when it is dropped on this page. \
                       It has any env values and ConfigMaps in it." }
                </p>
            }
            <div class="row">
                if let Some(link) = &shared.link {
                    <CopyButton text={link.clone()} label="Copy link" class="primary" />
                }
                <button type="button" class={classes!(shared.link.is_none().then_some("primary"))} onclick={on_download}>
                    <Icon name="download" />{ "Download as a file" }
                </button>
            </div>
        </>
    }
}

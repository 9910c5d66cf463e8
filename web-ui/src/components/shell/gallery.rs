use yew::prelude::*;

use crate::components::parts::Icon;
use crate::example::EXAMPLES;
use crate::hooks::use_centred;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    /// The example in the editor, until it is edited.
    pub(crate) current: Option<&'static str>,
}

/// Plain links, so that an example can be sent, opened in a tab, and left with the Back button.
#[component]
pub(crate) fn Gallery(Props { current }: &Props) -> Html {
    let list = use_centred(*current);
    html! {
        <nav ref={list} class="gallery" aria-label="Examples">
            <a class="own" href="#new"><Icon name="plus" />{ "Paste your own" }</a>
            for example in EXAMPLES {
                <a
                    href={format!("#example={}", example.id)}
                    title={format!("Opens in {}", example.view.title())}
                    aria-current={(*current == Some(example.id)).then_some("true")}
                >
                    { example.question }
                </a>
            }
        </nav>
    }
}

use yew::prelude::*;

use super::{Command, Icon};
use crate::browser;
use crate::page::Page;
use crate::source::Source;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) page: Page,
    /// What follows `podfit`, without the files and the release.
    pub(crate) args: Vec<String>,
    /// The files are the two sides of a comparison.
    #[prop_or_default]
    pub(crate) positional: bool,
}

/// The files, and the command that gives the view's answer from them.
#[component]
pub(crate) fn HandOver(Props { page, args, positional }: &Props) -> Html {
    let mut words: Vec<_> = args.iter().map(|arg| quoted(arg)).collect();
    let mut files = page.sources.to_vec();
    if *positional {
        words.extend([side(&page.before), side(&page.sources)]);
        files.splice(..0, page.before.iter().cloned());
    } else {
        words.extend(files.iter().map(|file| format!("-f {}", file.name_on_disk())));
    }
    if matches!(args.first().map(String::as_str), Some("check" | "diff")) {
        words.extend(page.plugins.iter().map(|plugin| format!("--plugin={}", quoted(&plugin.file))));
    }
    if let Some(version) = &page.options.kube_version {
        words.push(format!("--kube-version {}", quoted(version)));
    }
    let gates: Vec<_> = page.options.feature_gates.iter().map(|(gate, on)| format!("{gate}={on}")).collect();
    if !gates.is_empty() {
        words.push(format!("--feature-gates {}", quoted(&gates.join(","))));
    }
    let buttons = files.into_iter().map(|file| {
        let name = file.name_on_disk();
        html! {
            <button type="button" class="small" onclick={move |_| browser::download_source(&file)}>
                <Icon name="download" />{ name }
            </button>
        }
    });
    html! {
        <details class="fold hand-over">
            <summary>{ "Get this answer in CI" }</summary>
            <div class="stack">
                <div class="row">{ for buttons }</div>
                <Command text={format!("podfit {}", words.join(" "))} />
            </div>
        </details>
    }
}

/// `podfit diff` takes one path a side, so the shell joins several files into a stream of documents.
fn side(files: &[Source]) -> String {
    let names: Vec<_> = files.iter().map(Source::name_on_disk).collect();
    match names.as_slice() {
        [] => "/dev/null".to_owned(),
        [only] => only.clone(),
        _ => format!("<(awk 'FNR == 1 {{print \"---\"}} 1' {})", names.join(" ")),
    }
}

/// One word of a POSIX shell.
fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-.,/=:".contains(c)) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

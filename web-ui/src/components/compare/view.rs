use std::rc::Rc;

use policy_api::{DiffReport, DiffRequest, Severity};
use yew::prelude::*;

use super::{change_card::ChangeCard, headroom::Headroom};
use crate::components::form::{AnswerSlot, FileButton, Summary};
use crate::components::parts::{Assumptions, Busy, Empty, Findings, HandOver, Icon, Lines, NoAnswer, PlaceLink, Tone};
use crate::hooks::{Job, Pace, Query, use_cap, use_task};
use crate::page::{Page, ViewProps};
use crate::plugins::{self, Plugin};
use crate::source::{Source, Sources};

struct Compared {
    report: Rc<DiffReport>,
    /// The new side that its edits are for. The report stays on show for a while after that has changed.
    sources: Sources,
}

#[component]
pub(crate) fn Compare(ViewProps { page }: &ViewProps) -> Html {
    let names = |files: &[Source]| files.iter().map(|file| file.name.clone()).collect();
    let query = (!page.before.is_empty()).then(|| Query {
        // The old side first, so that an edit to the new one does not load it again.
        sources: Rc::new([&page.before[..], &page.sources[..]].concat()),
        question: DiffRequest {
            options: page.options.clone(),
            context: Vec::new(),
            old: names(&page.before),
            new: names(&page.sources),
        },
    });
    // In the second worker, since the first would drop the old side for every check.
    let key = query.map(|query| (query, page.plugins.clone()));
    let sources = page.sources.clone();
    let asked =
        use_task(page, key, Pace::Slow, |(query, loaded): (Query<DiffRequest>, Vec<Plugin>), job: Job| async move {
            Some(plugins::ask(&job, &query, &loaded).await?.map(|report| Rc::new(Compared { report, sources })))
        });
    let count = asked.answer.iter().flatten().map(|it| it.report.changes.len()).sum();
    let (shown, more) = use_cap(count, "workloads");

    let context = page.clone();
    let on_before = Callback::from(move |files| context.set_before(files));
    let context = page.clone();
    let on_pin = Callback::from(move |_| context.keep_as_before());
    let open =
        html! { <FileButton page={page.clone()} label="Open the old files" multiple=true on_read={on_before} /> };
    if page.before.is_empty() {
        return html! {
            <Empty
                page={page.clone()}
                title="Nothing to compare with yet"
                text="Keep a copy of the text as it is now, and then edit it. Or open the files that the cluster runs today."
                kubectl="kubectl get deploy,sts,ds,limitrange,quota -o yaml"
            >
                <button type="button" class="primary" onclick={on_pin}><Icon name="copy" />{ "Keep this as “before”" }</button>
                { open }
            </Empty>
        };
    }

    html! {
        <div class="what-if compare">
            <AnswerSlot is_stale={asked.is_stale}>
                { match &asked.answer {
                    None => html! { <Busy label="Comparing" /> },
                    Some(Err(reason)) => html! { <NoAnswer reason={reason.clone()} /> },
                    Some(Ok(it)) => html! { <Summary tone={tone(&it.report)} text={it.report.summary.clone()} /> },
                } }
            </AnswerSlot>
            <section class="card form sides" aria-label="The two sides">
                <p class="row">
                    for (side, files) in [("Before", &page.before), ("After", &page.sources)] {
                        <span>
                            <span class="muted">{ side }{ " " }</span>
                            for file in files.iter().take(1) {
                                <button type="button" class="link" onclick={go_to(page, file)}>{ &file.name }</button>
                            }
                            if files.len() > 1 {
                                { format!(" and {} more", files.len() - 1) }
                            }
                        </span>
                    }
                </p>
                <div class="row">
                    <button type="button" onclick={on_pin}><Icon name="copy" />{ "Keep this as “before”" }</button>
                    { open }
                </div>
            </section>
            if let Some(Ok(Compared { report, sources })) = asked.answer.as_ref().map(Result::as_deref) {
                if !report.warnings.is_empty() {
                    <div class="callout warn"><Lines lines={report.warnings.clone()} noun="warnings" class="plain" /></div>
                }
                if shown > 0 {
                    <section class="stack" aria-label="Changes">
                        for change in &report.changes[..shown] {
                            <ChangeCard change={change.clone()}>
                                <PlaceLink page={page.clone()} file={change.file.clone()} line={change.line} />
                            </ChangeCard>
                        }
                        { more }
                    </section>
                }
                <Headroom quotas={report.quotas.clone()} />
                if !report.findings.is_empty() {
                    <section aria-label="New findings">
                        <h2>{ "New findings" }</h2>
                        <Findings page={page.as_of(sources)} findings={report.findings.clone()} first={5} />
                    </section>
                }
                <Assumptions header={report.header.clone()} />
                <HandOver page={page.clone()} args={vec!["diff".to_owned()]} positional=true />
            }
        </div>
    }
}

fn go_to(page: &Page, file: &Source) -> Callback<MouseEvent> {
    let (page, name) = (page.clone(), file.name.clone());
    Callback::from(move |_| page.go_to(&name, 1))
}

fn tone(report: &DiffReport) -> Tone {
    match report.findings.iter().map(|finding| finding.severity).max() {
        Some(worst) if worst > Severity::Info => worst.into(),
        _ if !report.warnings.is_empty() => Tone::Warn,
        _ if report.changes.is_empty() && report.quotas.is_empty() => Tone::Neutral,
        _ => Tone::Good,
    }
}

use policy_api::{ContainerRole, Moves, QosClass, ResizeRangesRequest, SizeChange, Sizes, Slider, WorkloadReport};
use yew::prelude::*;

use super::size_slider::{KEY, SizeSlider};
use super::stated::{self, Field};
use crate::components::form::{Named, Scenario};
use crate::components::parts::{Select, WorkloadPicker};
use crate::hooks::{Pace, use_answer};
use crate::page::Page;

/// With more containers, a list takes the place of the buttons.
const MOST_BUTTONS: usize = 6;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) page: Page,
    pub(super) scenario: Scenario,
    pub(super) named: Named,
    pub(super) changes: Vec<SizeChange>,
    /// Buttons for the head of the form.
    pub(super) children: Html,
}

/// A container, or the pod level.
struct Owner {
    container: Option<String>,
    label: String,
    sizes: Sizes,
}

/// The four values of one container, or of the pod level.
#[component]
pub(super) fn SizeForm(Props { page, scenario, named, changes, children }: &Props) -> Html {
    let owners = page.workload().map(owners).unwrap_or_default();
    let is_changed = |owner: &Owner| changes.iter().any(|change| change.container == owner.container);
    let picked = use_state(|| None::<Option<String>>);
    let chosen = picked.as_ref().and_then(|picked| owners.iter().position(|owner| owner.container == *picked));
    let chosen = chosen.or_else(|| owners.iter().position(is_changed)).unwrap_or(0);
    let linked = use_state(|| None::<bool>);
    let (unpick, unlink) = (picked.setter(), linked.setter());
    use_effect_with(named.object.clone(), move |_| {
        unpick.set(None);
        unlink.set(None);
    });
    let links = linked.unwrap_or(page.workload().is_some_and(|it| it.qos_class == Some(QosClass::Guaranteed)));

    let (container, sizes) = owners.get(chosen).map(|it| (it.container.clone(), it.sizes.clone())).unwrap_or_default();
    let is_equal = |resource| sizes.requests.get(resource).is_some_and(|it| Some(it) == sizes.limits.get(resource));
    let rows = [
        ("CPU request", "cpu", "requests"),
        ("CPU limit", "cpu", "limits"),
        ("Memory request", "memory", "requests"),
        ("Memory limit", "memory", "limits"),
    ]
    .map(|(label, resource, section)| {
        let moves = match section {
            _ if links && is_equal(resource) => Moves::Both,
            "limits" => Moves::Limit,
            _ => Moves::Request,
        };
        let slider = Slider { container: container.clone(), resource: resource.to_owned(), moves };
        (label, Field { container: container.clone(), section, resource }, slider)
    });
    let mut sliders: Vec<_> = rows.iter().map(|(.., slider)| slider.clone()).collect();
    sliders.dedup();
    let request = ResizeRangesRequest {
        options: page.options.clone(),
        target: named.target(),
        changes: changes.clone(),
        sliders,
    };
    // A track does not depend on its own slider, and the others can wait until that rests.
    let ranges = use_answer(page, Some(page.query(request)), if scenario.is_pending { Pace::Typed } else { Pace::Now });
    let tracks = ranges.answer.and_then(Result::ok);

    let rows = rows.map(|(label, field, slider)| {
        let track = tracks.iter().flat_map(|it| &it.tracks).find(|track| track.slider == slider).cloned();
        let written = (if field.section == "limits" { &sizes.limits } else { &sizes.requests }).get(field.resource);
        let present = match &track {
            Some(track) => track.present.and_then(|stop| Some(track.stops.get(stop)?.value.clone())),
            None => written.map(str::to_owned),
        };
        let asked = field.asked(changes).map(str::to_owned);
        let (scenario, named, pin) = (scenario.clone(), named.clone(), picked.setter());
        let on_change = Callback::from(move |typed: String| {
            pin.set(Some(field.container.clone()));
            let sections = if slider.moves == Moves::Both { vec!["requests", "limits"] } else { vec![field.section] };
            let (named, field) = (named.clone(), field.clone());
            scenario.slide(move |spec| {
                for section in &sections {
                    stated::write_field(spec, &named, &Field { section, ..field.clone() }, &typed);
                }
            });
        });
        html! { <SizeSlider {label} {track} {present} {asked} {on_change} /> }
    });

    let containers: Vec<_> = owners.iter().map(|owner| owner.container.clone()).collect();
    let on_choose = Callback::from(picked.setter()).reform(move |place: usize| containers.get(place).cloned());
    html! {
        <div class="stack" aria-busy={ranges.is_stale.to_string()}>
            <div class="controls">
                <WorkloadPicker page={page.clone()} />
                if owners.len() > MOST_BUTTONS {
                    <Select label="Container" options={owners.iter().map(|it| it.label.clone()).collect::<Vec<_>>()} {chosen} {on_choose} />
                } else {
                    <div class="segmented" role="group" aria-label="Container">
                        for (place, owner) in owners.iter().enumerate() {
                            <button type="button" aria-pressed={(place == chosen).to_string()} onclick={on_choose.reform(move |_| place)}>
                                { &owner.label }
                                if is_changed(owner) {
                                    <span class="dot" role="img" aria-label="changed" />
                                }
                            </button>
                        }
                    </div>
                }
                <div class="last">{ children.clone() }</div>
            </div>
            <div class="sizes">{ for rows }</div>
            <div class="form-foot">
                <ul class="plain key" aria-label="What the tracks show">
                    <li class="muted">{ "With the other values as set:" }</li>
                    for (class, word) in KEY {
                        <li>
                            <svg aria-hidden="true"><line class={classes!("stretch", class)} x2="100%" y1="50%" y2="50%" /></svg>
                            { word }
                        </li>
                    }
                </ul>
                if is_equal("cpu") || is_equal("memory") {
                    <label class="tick">
                        <input type="checkbox" checked={links} onchange={move |_| linked.set(Some(!links))} />
                        { "Move equal requests and limits together" }
                    </label>
                }
            </div>
        </div>
    }
}

/// App containers first, and the pod level before them where the pod has one.
fn owners(workload: &WorkloadReport) -> Vec<Owner> {
    let of_role = |role: ContainerRole| {
        workload.containers.iter().filter(move |it| it.role == role).map(move |it| Owner {
            container: Some(it.name.clone()),
            label: if role == ContainerRole::App {
                it.name.clone()
            } else {
                format!("{} ({})", it.name, role.describe())
            },
            sizes: Sizes { requests: it.requests.clone(), limits: it.limits.clone() },
        })
    };
    let roles = [ContainerRole::App, ContainerRole::Sidecar, ContainerRole::Init];
    let mut owners: Vec<_> = roles.into_iter().flat_map(of_role).collect();
    let sizes = workload.pod_resources.clone();
    let place = if sizes.is_some() { 0 } else { owners.len() };
    owners.insert(place, Owner { container: None, label: "Pod level".to_owned(), sizes: sizes.unwrap_or_default() });
    owners
}

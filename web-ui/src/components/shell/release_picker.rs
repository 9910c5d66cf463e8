use policy_api::{GateReport, Options, ReleaseReport, ReleasesRequest};
use yew::prelude::*;

use crate::components::parts::{Icon, Select, counted};
use crate::engine::{Engines, Pace, Query};
use crate::source::Sources;
use crate::state::{Action, Dispatch};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) options: Options,
    /// The release that the last check answered for, which a Scenario may have named.
    pub(crate) answered: Option<String>,
    /// Those that the worker holds, so that asking reads nothing again.
    pub(crate) sources: Sources,
    pub(crate) engines: std::rc::Rc<Engines>,
    pub(crate) dispatch: Dispatch,
}

/// The Kubernetes release and its feature gates. The module says which there are.
#[component]
pub(crate) fn ReleasePicker(Props { options, answered, sources, engines, dispatch }: &Props) -> Html {
    let known = use_state(Vec::<ReleaseReport>::new);
    let onclick = {
        let (known, job, sources) = (known.clone(), engines.job(Pace::Now, Callback::noop()), sources.clone());
        move |_| {
            let (known, job, sources) = (known.clone(), job.clone(), sources.clone());
            yew::platform::spawn_local(async move {
                if let Some(Ok(report)) = job.ask(&Query { sources, question: ReleasesRequest {} }).await {
                    known.set(report.releases.clone());
                }
            });
        }
    };
    let set = Callback::from(dispatch.clone()).reform(Action::SetOptions);
    let version = options.kube_version.as_ref().or(answered.as_ref());
    let release = known.iter().find(|release| Some(&release.version) == version);

    let choices = known.iter().map(|release| format!("{}, {}", release.version, release.basis.describe()));
    let choices: Vec<_> = std::iter::once("The newest, or a Scenario's".to_owned()).chain(choices).collect();
    let chosen = known.iter().position(|release| Some(&release.version) == options.kube_version.as_ref());
    let on_choose = {
        let (known, options) = (known.clone(), options.clone());
        set.reform(move |place: usize| {
            with_release(&options, place.checked_sub(1).and_then(|it| known.get(it)), &known)
        })
    };

    html! {
        <>
            <button type="button" class="release" popovertarget="release" {onclick}>
                <span class="wide">{ "Kubernetes" }</span>{ " " }{ version.cloned() }
                if !options.feature_gates.is_empty() {
                    <span class="badge info">{ counted(options.feature_gates.len(), "gate") }</span>
                }
                <Icon name="down" />
            </button>
            <div id="release" class="menu" popover="auto" role="dialog" aria-label="Kubernetes release and gates">
                <Select label="Kubernetes release" options={choices} chosen={chosen.map_or(0, |it| it + 1)} {on_choose} />
                if let Some(release) = release {
                    <h2>{ "Feature gates" }</h2>
                    <div class="gates">
                        for gate in release.gates.iter().filter(|gate| !gate.locked) {
                            { gate_row(gate, options, &set) }
                        }
                    </div>
                    <p class="muted small">{ "A gate that is left at its default follows the Scenario, if that sets it." }</p>
                }
                if !options.feature_gates.is_empty() {
                    <button
                        type="button"
                        class="small more"
                        onclick={let kube_version = options.kube_version.clone();
                            set.reform(move |_| Options { kube_version: kube_version.clone(), ..Options::default() })}
                    >
                        { "Reset the gates" }
                    </button>
                }
            </div>
        </>
    }
}

/// Drops the gates that cannot be set in the release, which would leave every question unanswered.
fn with_release(options: &Options, release: Option<&ReleaseReport>, known: &[ReleaseReport]) -> Options {
    let mut options = Options { kube_version: release.map(|release| release.version.clone()), ..options.clone() };
    let gates = release.or(known.first()).map_or(&[][..], |release| &release.gates);
    options.feature_gates.retain(|name, _| gates.iter().any(|gate| gate.name == *name && !gate.locked));
    options
}

fn gate_row(gate: &GateReport, options: &Options, set: &Callback<Options>) -> Html {
    const STATES: [Option<bool>; 3] = [None, Some(true), Some(false)];
    let state = options.feature_gates.get(&gate.name).copied();
    let default = if gate.on { "Default (on)" } else { "Default (off)" };
    let (name, options) = (gate.name.clone(), options.clone());
    let on_choose = set.reform(move |place: usize| {
        let mut options = options.clone();
        options.feature_gates.remove(&name);
        options.feature_gates.extend(STATES[place].map(|on| (name.clone(), on)));
        options
    });
    html! {
        <Select
            label={gate.name.clone()}
            options={[default, "On", "Off"].map(str::to_owned).to_vec()}
            chosen={STATES.iter().position(|it| *it == state).unwrap_or(0)}
            {on_choose}
        />
    }
}

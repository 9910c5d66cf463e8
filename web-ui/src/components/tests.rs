//! Components in a browser, over the real reducer and a report that is written here. No worker runs.

use std::rc::Rc;
use std::time::Duration;

use policy_api::{CheckReport, Header, InputSummary, ReadinessSummary};
use serde_json::{Value, json};
use wasm_bindgen::JsCast;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::check::WorkloadTable;
use super::parts::{Findings, Quotas};
use super::shell::{ToastBar, ViewTabs};
use crate::engine::Engines;
use crate::page::Page;
use crate::source::{FIRST_NAME, Source};
use crate::state::{Action, Origin, State};
use crate::work::Work;

wasm_bindgen_test_configure!(run_in_browser);

const TEXT: &str = "# née\ncpu: 800m # why\n";

#[derive(PartialEq, Properties)]
struct Props {
    report: Rc<CheckReport>,
    draw: Callback<Page, Html>,
}

#[component]
fn Bench(Props { report, draw }: &Props) -> Html {
    let state = use_reducer(|| {
        let work = Work::of([Source::new(FIRST_NAME, TEXT)]);
        let opened = Rc::new(State::default()).reduce(Action::Open(work, Origin::Own));
        let checked = Action::Checked(opened.check_query().unwrap(), Ok(report.clone()));
        Rc::unwrap_or_clone(opened.reduce(checked))
    });
    let engines = use_memo((), |()| Engines::new(&Callback::noop()));
    html! {
        <>
            <ViewTabs view={state.work.view} dispatch={state.dispatcher()} />
            { draw.emit(Page::of(&state, engines, state.dispatcher()).unwrap()) }
            <ToastBar toast={state.toast.clone()} dispatch={state.dispatcher()} />
            <output>{ state.work.text(FIRST_NAME) }</output>
        </>
    }
}

struct Screen(Element);

impl Screen {
    async fn of(report: CheckReport, draw: fn(Page) -> Html) -> Self {
        let document = web_sys::window().unwrap().document().unwrap();
        let root = document.create_element("div").unwrap();
        document.body().unwrap().append_child(&root).unwrap();
        let props = Props { report: Rc::new(report), draw: draw.into() };
        yew::Renderer::<Bench>::with_root_and_props(root.clone(), props).render();
        rendered().await;
        Self(root)
    }

    fn find(&self, selector: &str) -> Option<Element> {
        self.0.query_selector(selector).unwrap()
    }

    fn text(&self, selector: &str) -> String {
        self.find(selector).expect(selector).text_content().unwrap()
    }

    async fn click(&self, selector: &str) {
        self.find(selector).expect(selector).unchecked_ref::<HtmlElement>().click();
        rendered().await;
    }
}

/// Yew starts to render in a microtask, and after 16 ms goes on from a timer.
async fn rendered() {
    gloo_timers::future::sleep(Duration::ZERO).await;
    yew::scheduler::flush().await;
}

fn report(field: &str, list: Vec<Value>) -> CheckReport {
    let mut report = json!(Header::default());
    report["input"] = json!(InputSummary::default());
    report["resizeReadiness"] = json!(ReadinessSummary::default());
    for empty in ["workloads", "qosClasses", "quotas", "findings"] {
        report[empty] = json!([]);
    }
    report[field] = list.into();
    serde_json::from_value(report).unwrap()
}

fn workload(name: &str, memory: &str) -> Value {
    json!({
        "kind": "Pod", "namespace": "default", "name": name, "file": FIRST_NAME, "line": 1, "replicas": 1,
        "admittedReplicas": 1, "qosClass": "Burstable", "qosReason": "", "admitted": true, "messages": [],
        "requests": {"memory": memory}, "limits": {}, "containers": [],
    })
}

fn finding(severity: &str, message: &str) -> Value {
    let start = TEXT.find("800m").unwrap();
    let span = json!({"start": start, "end": start + 4});
    json!({
        "rule": "a-rule", "severity": severity, "message": message, "why": "", "fix": "", "file": FIRST_NAME,
        "line": 2, "column": 6, "span": span, "edits": [{"span": span, "replacement": "1"}],
    })
}

fn table(page: Page) -> Html {
    html! { <WorkloadTable {page} /> }
}

fn findings(page: Page) -> Html {
    html! { <Findings {page} first={2} /> }
}

#[wasm_bindgen_test]
async fn a_column_sorts_by_amount_and_not_by_spelling() {
    let rows = [("middle", "1Gi"), ("least", "900M"), ("most", "1100Mi"), ("exponent", "1e9")];
    let screen = Screen::of(report("workloads", rows.map(|(name, size)| workload(name, size)).into()), table).await;
    let order = || [2, 3, 4, 5].map(|row| screen.text(&format!("[aria-rowindex='{row}'] .name")));

    screen.click("th:nth-child(5) button").await;
    assert_eq!(order(), ["most", "middle", "exponent", "least"]);
    assert_eq!(screen.text("[aria-sort=descending]"), "Memory");
    screen.click("th:nth-child(5) button").await;
    assert_eq!(order(), ["least", "exponent", "middle", "most"]);
    screen.click("th:nth-child(5) button").await;
    assert_eq!(order(), rows.map(|(name, _)| name));
}

#[wasm_bindgen_test]
fn a_control_s_change_is_not_written_into_other_manifests() {
    let work = |text| Work::of([Source::new(FIRST_NAME, text)]);
    let files_after = |open| {
        let opened = Rc::new(State::default()).reduce(Action::Open(work(open), Origin::Own));
        let rewrite = Action::Rewrite(work(TEXT).manifests(), "scenario.yaml".to_owned(), Box::new(String::new));
        opened.reduce(rewrite).work.files.len()
    };
    assert_eq!([files_after(TEXT), files_after("# other\n")], [2, 1]);
}

#[wasm_bindgen_test]
async fn a_long_table_draws_its_first_rows_and_counts_them_all() {
    let rows = (0..2000).map(|number| workload(&format!("pod-{number}"), "1Gi")).collect();
    let screen = Screen::of(report("workloads", rows), table).await;
    assert_eq!(screen.text("h2"), "2,000 workloads");
    assert!(screen.find("table[aria-rowcount='2001']").is_some());
    assert!(screen.find("[aria-rowindex='20']").is_some());
    assert!(screen.find("[aria-rowindex='50']").is_none());

    screen.click("[aria-rowindex='4'] .name").await;
    assert_eq!(screen.text(".selected .name"), "pod-2");
}

#[wasm_bindgen_test]
async fn an_error_is_never_hidden_behind_notes() {
    let list = vec![finding("info", "one"), finding("info", "two"), finding("error", "<b>three</b>")];
    let screen = Screen::of(report("findings", list), findings).await;
    assert_eq!(screen.text(".finding h3"), "<b>three</b>");
    assert!(screen.find(".finding:nth-child(3)").is_none());
    screen.click(".more").await;
    assert_eq!(screen.text(".finding:nth-child(3) h3"), "two");
}

#[wasm_bindgen_test]
async fn apply_changes_the_span_alone_and_can_be_undone() {
    let screen = Screen::of(report("findings", vec![finding("error", "too much")]), findings).await;
    assert_eq!([screen.text("del"), screen.text("ins")], ["- cpu: 800m # why", "+ cpu: 1 # why"]);
    screen.click(".apply button").await;
    assert_eq!(screen.text("output"), "# née\ncpu: 1 # why\n");
    screen.click(".toast button").await;
    assert_eq!(screen.text("output"), TEXT);
}

#[wasm_bindgen_test]
async fn a_fix_for_an_earlier_text_is_not_applied() {
    let screen = Screen::of(report("findings", vec![finding("error", "too much")]), findings).await;
    screen.click(".apply button").await;
    screen.click(".apply button").await;
    assert_eq!(screen.text("output"), "# née\ncpu: 1 # why\n");
    assert!(screen.text(".toast").contains("nothing was applied"));
}

#[wasm_bindgen_test]
async fn the_fullest_quota_comes_first_with_its_figures() {
    let quota = |name, used, percent| json!({"namespace": "shop", "name": name, "hard": {"cpu": "4"}, "used": {"cpu": used}, "percent": {"cpu": percent}});
    let quotas = report("quotas", vec![quota("roomy", "1", 25), quota("over", "5", 125)]);
    let screen = Screen::of(quotas, |page| html! { <Quotas quotas={page.check.quotas.clone()} /> }).await;
    assert_eq!(screen.text("caption"), "over in shop");
    assert_eq!(screen.text("tr.bad"), "cpu125%5 of 4");
}

#[wasm_bindgen_test]
async fn only_the_open_tab_is_a_stop_for_the_tab_key() {
    let screen = Screen::of(report("quotas", Vec::new()), |_| Html::default()).await;
    screen.click("[role=tab]:nth-child(2)").await;
    assert_eq!(screen.text("[role=tab][aria-selected=true]"), "Resize");
    assert_eq!(screen.text("[role=tab][tabindex='0']"), "Resize");
}

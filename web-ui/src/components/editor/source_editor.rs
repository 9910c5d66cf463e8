use std::cell::RefCell;
use std::rc::Rc;

use policy_api::CheckReport;
use wasm_bindgen::closure::Closure;
use web_sys::Element;
use yew::prelude::*;

use super::binding::{Editor, OnApply, OnChange};
use crate::source::{self, Source, Sources};
use crate::state::{Action, Dispatch, Jump};

type Checked = Option<(Source, Rc<CheckReport>)>;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    /// Which work it edits.
    pub(super) loads: u32,
    pub(super) files: Sources,
    pub(super) open: String,
    /// The open file and its report, unless it has changed since it was checked.
    pub(super) checked: Checked,
    pub(super) jump: Jump,
    /// The last change to `files` may be undone together with the one before it.
    pub(super) joins: bool,
    pub(super) dispatch: Dispatch,
}

/// What the editor is known to hold.
#[derive(Default)]
struct Held {
    files: Vec<Source>,
    marked: Checked,
    jump: Jump,
}

struct Mounted {
    editor: Editor,
    held: Rc<RefCell<Held>>,
    _callbacks: (OnChange, OnApply),
}

/// CodeMirror owns the cursor and the undo history. It is told only of changes that did not come from it.
#[component]
pub(super) fn SourceEditor(Props { loads, files, open, checked, jump, joins, dispatch }: &Props) -> Html {
    let host = use_node_ref();
    let mounted = use_mut_ref(|| None::<Mounted>);
    let (node, loads, joins, dispatch) = (host.clone(), *loads, *joins, dispatch.clone());
    use_effect_with((files.clone(), open.clone(), checked.clone(), *jump), move |(files, open, checked, jump)| {
        if let Some(host) = node.cast::<Element>() {
            mounted
                .borrow_mut()
                .get_or_insert_with(|| Mounted::new(&host, loads, dispatch))
                .follow(files, open, checked, *jump, joins);
        }
    });
    html! { <div class="code" ref={host} /> }
}

impl Mounted {
    fn new(host: &Element, loads: u32, dispatch: Dispatch) -> Self {
        let held = Rc::new(RefCell::new(Held::default()));
        let (typed, on_typed) = (held.clone(), dispatch.clone());
        let on_change: OnChange = Closure::new(move |name: String, text: String, is_whole: bool| {
            let file = Source { name, text: Rc::new(text) };
            if let Some(held) = typed.borrow_mut().files.iter_mut().find(|held| held.name == file.name) {
                *held = file.clone();
            }
            on_typed.dispatch(Action::Typed { loads, file, is_whole });
        });
        let applied = held.clone();
        let on_apply: OnApply = Closure::new(move |index: usize| {
            let marked = applied.borrow().marked.clone();
            if let Some((file, report)) = marked
                && let Some(finding) = report.findings.get(index).filter(|finding| finding.file == file.name)
            {
                dispatch.dispatch(Action::Apply(file, finding.edits.clone()));
            }
        });
        Self { editor: Editor::new(host, &on_change, &on_apply), held, _callbacks: (on_change, on_apply) }
    }

    fn follow(&self, files: &[Source], open: &str, checked: &Checked, jump: Jump, joins: bool) {
        let marked = checked.clone().or_else(|| self.held.borrow().marked.clone());
        let was = self.held.replace(Held { files: files.to_vec(), marked, jump });
        for file in files.iter().filter(|file| !was.files.contains(file)) {
            self.editor.write(&file.name, &file.text, joins);
        }
        self.editor.show(open);
        for file in was.files.iter().filter(|file| source::find(files, &file.name).is_none()) {
            self.editor.close(&file.name);
        }
        if let Some((file, report)) = checked {
            self.editor.underline(file, &report.findings);
        }
        if jump != was.jump {
            self.editor.go_to(jump.line, jump.takes_focus);
        }
    }
}

impl Drop for Mounted {
    fn drop(&mut self) {
        self.editor.destroy();
    }
}

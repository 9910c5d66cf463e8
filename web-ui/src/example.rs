//! The gallery: files of `examples/`, each with the question that it answers. The page opens on the first.

use policy_api::ObjectName;

use crate::source::{BEFORE, FIRST_NAME, Source};
use crate::view::View;
use crate::work::Work;

#[derive(PartialEq, Eq)]
pub(crate) struct Example {
    /// What `#example=` calls it.
    pub(crate) id: &'static str,
    pub(crate) question: &'static str,
    pub(crate) view: View,
    text: &'static str,
    /// The old side of a comparison.
    before: Option<&'static str>,
    /// Kind, namespace and name, unless it is the first.
    workload: Option<[&'static str; 3]>,
}

macro_rules! example {
    ($id:literal, $view:ident, $question:literal) => {
        example!($id in $id, $view, $question)
    };
    ($id:literal in $file:literal, $view:ident, $question:literal) => {
        Example {
            id: $id,
            question: $question,
            view: View::$view,
            text: include_str!(concat!("../../examples/", $file, ".yaml")),
            before: None,
            workload: None,
        }
    };
}

pub(crate) const EXAMPLES: &[Example] = &[
    example!("jvm-resize", Resize, "Will this JVM restart?"),
    Example { workload: Some(["Pod", "shop", "search"]), ..example!("full-node", Resize, "Will it fit on the node?") },
    example!("stuck-resize", Workloads, "Why is my resize stuck?"),
    Example {
        workload: Some(["Deployment", "back-office", "reports"]),
        ..example!("limit-range", Workloads, "Where are my pods?")
    },
    example!("quota-rollout", Workloads, "Will this rollout finish?"),
    example!("ratchet", Autoscalers, "HPA and VPA on CPU: safe?"),
    example!("ratchet-cured", Autoscalers, "What cures that?"),
    example!("request-step", Autoscalers, "Why 80% to 40%?"),
    example!("flapping", Autoscalers, "Why does my HPA flap?"),
    example!("keda-queue", Autoscalers, "Does KEDA reach zero?"),
    example!("commitment", Capacity, "A 100-core commitment"),
    example!("whole-chain", Autoscalers, "Will we survive the sale?"),
    example!("numa", Numa, "Which CPUs are mine alone?"),
    Example {
        before: Some(include_str!("../../examples/diff/old.yaml")),
        ..example!("diff" in "diff/new", Compare, "What does this PR do?")
    },
];

/// An example's documents of some kinds, without comments, for an empty view to insert.
pub(crate) fn objects(id: &str, kinds: &[&str]) -> String {
    let documents = Example::find(id).into_iter().flat_map(|example| example.text.split("---\n"));
    let wanted = documents.filter(|document| kinds.iter().any(|kind| document.contains(&format!("\nkind: {kind}\n"))));
    let bare =
        |document: &str| document.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect::<String>();
    wanted.map(bare).collect::<Vec<_>>().join("---\n")
}

impl Example {
    pub(crate) fn find(id: &str) -> Option<&'static Self> {
        EXAMPLES.iter().find(|example| example.id == id)
    }

    pub(crate) fn work(&self) -> Work {
        let before = self.before.map(|text| Source::new(format!("{BEFORE}{FIRST_NAME}"), for_editor(text)));
        let mut work = Work::of([Source::new(FIRST_NAME, for_editor(self.text))].into_iter().chain(before));
        work.view = self.view;
        work.workload = self.workload.map(|parts| {
            let [kind, namespace, name] = parts.map(str::to_owned);
            ObjectName { kind, namespace, name }
        });
        work
    }
}

/// Sets the opening comment to the editor's width, without its command lines, which name files of the repository.
fn for_editor(text: &str) -> String {
    const WIDTH: usize = 58;
    let opening: usize = text.split_inclusive('\n').take_while(|line| line.starts_with('#')).map(str::len).sum();
    let (comment, rest) = text.split_at(opening);
    let mut lines: Vec<String> = Vec::new();
    for word in comment.lines().filter(|line| !line.starts_with("#  ")).flat_map(|line| line[1..].split_whitespace()) {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(format!("# {word}")),
        }
    }
    lines.push(rest.to_owned());
    lines.join("\n")
}

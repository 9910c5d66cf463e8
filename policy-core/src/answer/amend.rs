//! Edits to the input's text: a Scenario as a form sets it, and a merge patch to any object.

use std::rc::Rc;

use policy_api::{AmendRequest, Amendment, Edit, Span, Unanswerable, WriteScenario, WrittenScenario};
use serde_json::{Value, json};

use crate::manifest;
use crate::model::{Cluster, Head, Loader, Source};
use crate::prose::clipped;

pub(super) fn read_scenario(sources: &[Rc<Source>]) -> WrittenScenario {
    let spec = last_scenario(sources).and_then(|head| head.origin.reread(|node| Some(node.get("spec")?.to_json()))?);
    WrittenScenario { spec: spec.unwrap_or_default() }
}

pub(super) fn write_scenario(sources: &[Rc<Source>], request: &WriteScenario) -> Result<Amendment, Unanswerable> {
    if !request.spec.is_object() {
        return Err(Unanswerable::new("a Scenario's spec is an object"));
    }
    let Some(head) = last_scenario(sources) else {
        let document = json!({"apiVersion": "podfit/v1", "kind": "Scenario", "spec": request.spec});
        let edit = Edit { span: Span::default(), replacement: manifest::to_yaml(&document) };
        return Ok(Amendment { file: None, edits: vec![edit] });
    };
    let mut object = written(head)?;
    object["spec"] = request.spec.clone();
    amendment(head, &object)
}

pub(super) fn amend(cluster: &Cluster, request: &AmendRequest) -> Result<Amendment, Unanswerable> {
    let wanted = &request.object;
    let is_it = |head: &&Rc<Head>| {
        (head.kind.name(), cluster.namespace_of(head), &*head.meta.name)
            == (&wanted.kind, &wanted.namespace, &wanted.name)
            && !cluster.overridden.iter().any(|(loser, _)| Rc::ptr_eq(loser, head))
    };
    let head = cluster.heads().filter(is_it).last().ok_or_else(|| {
        Unanswerable::new(format!("there is no {} {} in the input", clipped(&wanted.kind), clipped(&wanted.name)))
    })?;
    let patch = manifest::parse(&request.patch).ok().and_then(|tree| Some(tree.root()?.to_json()));
    let patch = patch.filter(|patch| patch["spec"].is_object());
    let patch = patch.ok_or_else(|| Unanswerable::new("the patch is not an object with a spec"))?;

    let before = written(head)?;
    let mut after = before.clone();
    json_patch::merge(&mut after, &json!({"spec": patch["spec"]}));
    if let (Some(own), Some(other)) = (before["apiVersion"].as_str(), patch["apiVersion"].as_str())
        && own != other
        && faults(&after) > faults(&before)
    {
        let [own, other] = [own, other].map(clipped);
        return Err(Unanswerable::new(format!("{head} is written in {own}, and this change needs {other}")));
    }
    amendment(head, &after)
}

fn last_scenario(sources: &[Rc<Source>]) -> Option<&Head> {
    sources.iter().rev().find_map(|source| source.scenarios.last()).map(|scenario| &*scenario.head)
}

fn written(head: &Head) -> Result<Value, Unanswerable> {
    head.origin.reread(|node| node.to_json()).filter(Value::is_object).ok_or_else(|| by_hand(head))
}

fn amendment(head: &Head, wanted: &Value) -> Result<Amendment, Unanswerable> {
    let edits = manifest::rewrite(&head.origin, wanted).ok_or_else(|| by_hand(head))?;
    Ok(Amendment { file: Some(head.origin.piece.file.to_string()), edits })
}

fn by_hand(head: &Head) -> Unanswerable {
    Unanswerable::new(format!(
        "the {} at {}:{} cannot be edited safely, as where it is a fragment or shares an anchor; change it by hand",
        head.kind, head.origin.piece.file, head.origin.line
    ))
}

fn faults(object: &Value) -> usize {
    let mut loader = Loader::new("object", false, usize::MAX / 2);
    loader.push(object.to_string().as_bytes());
    loader.finish().heads.iter().map(|head| head.faults.len()).sum()
}

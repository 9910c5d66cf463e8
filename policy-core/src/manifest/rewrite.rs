//! Turns a document into one with other values, and keeps the text of all that stays.

use std::ops::Range;

use policy_api::{Edit, Span};
use serde_json::{Map, Value as Json, json};

use super::edit::{block, is_json, plain, spaces};
use super::{Node, Origin, Step};

/// The edits after which the object at `origin` reads as `wanted`. `None` where no edit is sure to, as under an anchor
/// that is used elsewhere.
pub(crate) fn rewrite(origin: &Origin, wanted: &Json) -> Option<Vec<Edit>> {
    let text = origin.piece.text.as_deref()?;
    let tree = super::parse(text).ok()?;
    let (root, node) = (tree.root()?, tree.node(origin.node));
    let wanted = ungrafted(wanted, origin.graft)?;

    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut writer = Writer { text, newline, changes: Vec::new() };
    writer.within(node, wanted)?;
    let mut changes = writer.changes;
    changes.sort_by_key(|(span, _)| (span.start, span.end));

    let (mut edited, mut from) = (String::new(), 0);
    for (span, replacement) in &changes {
        edited.extend([text.get(from..span.start)?, replacement]);
        from = span.end;
    }
    edited.push_str(&text[from..]);
    // A block scalar at the very end would lack its last line break.
    if from == text.len() && !edited.ends_with('\n') {
        edited.push_str(newline);
    }
    if super::parse(&edited).ok()?.root()?.to_json() != substituted(root, node, wanted) {
        return None;
    }
    // One edit, so that a host need not order those that start at one place.
    let edit = changes.first().map(|(first, _)| Edit {
        span: Span {
            start: origin.piece.start.offset + first.start as u64,
            end: origin.piece.start.offset + from as u64,
        },
        replacement: edited[first.start..edited.len() - (text.len() - from)].to_owned(),
    });
    Some(Vec::from_iter(edit))
}

/// The part of an object that its fragment stands for, unless there is more to it.
fn ungrafted<'j>(object: &'j Json, graft: &[Step<'_>]) -> Option<&'j Json> {
    graft.iter().try_fold(object, |outer, step| match step {
        Step::Key(name) => outer.as_object().filter(|map| map.len() == 1)?.get(*name),
        Step::Index(_) => outer.as_array().filter(|list| list.len() == 1)?.first(),
    })
}

fn substituted(node: Node<'_>, target: Node<'_>, wanted: &Json) -> Json {
    match () {
        () if node.id() == target.id() => wanted.clone(),
        () if node.is_map() => node.entries().map(|(key, value)| (key, substituted(value, target, wanted))).collect(),
        () if node.is_list() => node.items().map(|item| substituted(item, target, wanted)).collect(),
        () => node.to_json(),
    }
}

/// The span of a block list may start at its first item, and so at that item's bracket.
fn is_flow(node: Node<'_>) -> bool {
    let opens_with = |bracket| node.source().starts_with(bracket);
    (node.is_map() && opens_with('{'))
        || (node.is_list() && opens_with('[') && node.items().all(|item| item.span().start > node.span().start))
}

struct Writer<'t> {
    text: &'t str,
    newline: &'static str,
    changes: Vec<(Range<usize>, String)>,
}

impl Writer<'_> {
    /// Changes the node without touching its key or dash. `None`, and no change, if that cannot be done.
    fn within(&mut self, node: Node<'_>, wanted: &Json) -> Option<()> {
        if node.to_json() == *wanted {
            return Some(());
        }
        let (before, typed) = (self.changes.len(), node.source());
        let is_scalar = |value: &Json| !value.is_object() && !value.is_array();
        let has_lines = |value: &Json| value.as_str().is_some_and(|text| text.contains('\n'));
        let done = match wanted {
            _ if node.is_shared() => None,
            _ if is_flow(node) && (typed.len() > 2 || is_json(node)) => {
                self.changes.push((node.span(), flow(Some(node), wanted, is_json(node))));
                Some(())
            }
            Json::Object(entries) if node.pairs().len() > 0 && !entries.is_empty() => self.map(node, entries),
            Json::Array(items) if node.items().len() > 0 && !items.is_empty() => self.list(node, items),
            _ if is_scalar(wanted) && !has_lines(wanted) && !node.is_map() && !node.is_list() => {
                let is_one_line = !typed.is_empty() && !typed.contains('\n') && !has_lines(&node.to_json());
                is_one_line.then(|| self.changes.push((node.span(), plain(wanted))))
            }
            _ => None,
        };
        if done.is_none() {
            self.changes.truncate(before);
        }
        done
    }

    fn map(&mut self, node: Node<'_>, wanted: &Map<String, Json>) -> Option<()> {
        let column = self.column(node.pairs().next()?.0.span().start);
        let mut end = 0;
        for (key, value) in node.pairs() {
            let (name, start) = (key.as_str()?, key.span().start);
            end = self.line_end(value.span().end.max(key.span().end));
            match wanted.get(name) {
                None => self.remove(start, end, "")?,
                Some(new) if self.within(value, new).is_some() => {}
                Some(new) => self.replace(start..end, &json!({ name: new }), column),
            }
        }
        let added: Map<_, _> = wanted.clone().into_iter().filter(|(name, _)| node.pair(name).is_none()).collect();
        if !added.is_empty() {
            self.append(end, &added.into(), column);
        }
        Some(())
    }

    fn list(&mut self, node: Node<'_>, wanted: &[Json]) -> Option<()> {
        let items: Vec<_> = node.items().collect();
        let dash = self.text[..items.first()?.span().start].rfind('-')?;
        let mut rest = wanted;
        for (index, item) in items.iter().enumerate() {
            let (start, end) = (item.span().start, self.line_end(item.span().end));
            let is_spare = items.len() - index > rest.len();
            match rest.split_first() {
                Some((new, later)) if !is_spare || item.to_json() == *new => {
                    rest = later;
                    if self.within(*item, new).is_none() {
                        self.replace(start..end, new, self.column(start));
                    }
                }
                _ => self.remove(start, end, "-")?,
            }
        }
        if !rest.is_empty() {
            self.append(self.line_end(items.last()?.span().end), &rest.into(), self.column(dash));
        }
        Some(())
    }

    /// Takes whole lines, so only `lead` may stand before `start` on its line.
    fn remove(&mut self, start: usize, end: usize, lead: &str) -> Option<()> {
        let line = start - self.column(start);
        let from = line.checked_sub(self.newline.len()).filter(|_| self.text[line..start].trim() == lead)?;
        self.changes.push((from..end, String::new()));
        Some(())
    }

    fn replace(&mut self, span: Range<usize>, value: &Json, column: usize) {
        self.changes.push((span, block(value).join(&format!("{}{}", self.newline, spaces(column)))));
    }

    fn append(&mut self, at: usize, value: &Json, column: usize) {
        let lines = block(value).into_iter().map(|line| format!("{}{}{line}", self.newline, spaces(column)));
        self.changes.push((at..at, lines.collect()));
    }

    fn column(&self, at: usize) -> usize {
        at - self.text[..at].rfind('\n').map_or(0, |newline| newline + 1)
    }

    /// After a block scalar a span ends at the start of a later line, and otherwise on its last one.
    fn line_end(&self, span_end: usize) -> usize {
        let last = self.text[..span_end].trim_end().len();
        last + self.text[last..].find(['\r', '\n']).unwrap_or(self.text.len() - last)
    }
}

/// `wanted` in flow style. Where only values change, all between them stays as it was typed.
fn flow(old: Option<Node<'_>>, wanted: &Json, as_json: bool) -> String {
    let scalar = |value: &Json| if as_json { value.to_string() } else { plain(value) };
    let Some(old) = old else {
        return match wanted {
            Json::Object(entries) => {
                let entry = |(key, value): (&String, _)| {
                    format!("{}: {}", scalar(&key.as_str().into()), flow(None, value, as_json))
                };
                format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
            Json::Array(items) => {
                format!("[{}]", items.iter().map(|item| flow(None, item, as_json)).collect::<Vec<_>>().join(", "))
            }
            _ => scalar(wanted),
        };
    };
    if old.to_json() == *wanted {
        return old.source().to_owned();
    }
    // Each child with where its entry starts and what it is to be, and then what is new.
    let (children, added): (Vec<_>, Json) = match wanted {
        Json::Object(entries) if old.is_map() => {
            let pairs =
                old.pairs().map(|(key, value)| (key.span().start, value, key.as_str().and_then(|it| entries.get(it))));
            let added = entries.clone().into_iter().filter(|(name, _)| old.pair(name).is_none());
            (pairs.collect(), added.collect())
        }
        Json::Array(items) if old.is_list() => {
            let old_items = old.items().enumerate().map(|(index, item)| (item.span().start, item, items.get(index)));
            (old_items.collect(), items.iter().skip(old.items().len()).cloned().collect())
        }
        _ => return flow(None, wanted, as_json),
    };
    let typed = |span: Range<usize>| old.document().get(span).unwrap_or_default();
    let (mut text, mut from, mut is_empty) = (String::new(), old.span().start, true);
    for (index, (start, child, new)) in children.into_iter().enumerate() {
        if index == 0 || (new.is_some() && !is_empty) {
            text += typed(from..start);
        }
        if let Some(new) = new {
            text.extend([typed(start..child.span().start), &flow(Some(child), new, as_json)]);
            is_empty = false;
        }
        from = child.span().end;
    }
    let added = flow(None, &added, as_json);
    match (is_empty, &added[1..added.len() - 1]) {
        (true, _) => added,
        (false, "") => text + typed(from..old.span().end),
        (false, more) => format!("{text}, {more}{}", typed(from..old.span().end)),
    }
}

//! The fields in which two versions of a workload's `spec` differ, as the server would see them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::admission::implied;
use crate::admission::update::Edited;
use crate::manifest::schema::{Shape, Struct};
use crate::manifest::{Node, Origin, Rereader, Value};
use crate::model::{Head, Object, Quantity, Workload};
use crate::prose::clipped;

pub(crate) struct Difference {
    /// Such as `spec.containers[app].image`.
    pub(crate) path: String,
    pub(super) route: String,
    pub(super) is_addition: bool,
    /// Of a scalar.
    pub(crate) before: Option<String>,
    pub(crate) after: Option<String>,
}

impl Difference {
    pub(crate) fn edit(&self) -> Edited<'_> {
        Edited { route: &self.route, is_addition: self.is_addition }
    }
}

/// `None` if the text of either was not kept.
pub(super) fn differences<'a>(
    [old, new]: [&'a Object<Workload>; 2],
    [old_reader, new_reader]: &mut [Rereader<'a>; 2],
) -> Option<Vec<Difference>> {
    let keeps_unnamed = old.is_dumped() && !new.is_dumped();
    let (old, new): (&Head, &Head) = (&old.head, &new.head);
    if is_same_text(&old.origin, &new.origin) {
        return Some(Vec::new());
    }
    let shape = |head: &Head| Struct::named(head.kind.name())?.field("spec").map(|field| &field.shape);
    let (before, after) = (old_reader.object(&old.origin)?, new_reader.object(&new.origin)?);
    let mut walk = Walk { path: "spec".into(), route: "spec".into(), keeps_unnamed, found: Vec::new() };
    walk.value(before.get("spec"), after.get("spec"), shape(new).unwrap_or(&Shape::Any));
    Some(walk.found)
}

fn is_same_text(old: &Origin, new: &Origin) -> bool {
    /// A longer piece is probably a `List`, which would be compared once for each item.
    const LONGEST: usize = 64 << 10;
    let is_equal =
        || old.piece.text.as_ref().is_some_and(|text| text.len() <= LONGEST) && old.piece.text == new.piece.text;
    old.node == new.node && (Rc::ptr_eq(&old.piece, &new.piece) || is_equal())
}

struct Walk {
    path: String,
    route: String,
    /// The old side is a live object, in which applying leaves alone what servers and controllers have added.
    keeps_unnamed: bool,
    found: Vec<Difference>,
}

impl Walk {
    fn note(&mut self, is_addition: bool, before: Option<&str>, after: Option<&str>) {
        let (path, route) = (self.path.clone(), self.route.clone());
        self.found.push(Difference {
            path,
            route,
            is_addition,
            before: before.map(clipped),
            after: after.map(clipped),
        });
    }

    fn at_field(&mut self, name: &str, visit: impl FnOnce(&mut Self)) {
        let (path, route) = (self.path.len(), self.route.len());
        self.path.extend([".", name]);
        self.route.extend([".", name]);
        visit(self);
        self.path.truncate(path);
        self.route.truncate(route);
    }

    fn at_item(&mut self, name: &str, old: Option<Node<'_>>, new: Option<Node<'_>>, shape: &Shape) {
        let path = self.path.len();
        self.path.extend(["[", &clipped(name), "]"]);
        match (old, new) {
            (Some(_), Some(_)) => self.value(old, new, shape),
            (_, None) if self.keeps_unnamed => {}
            _ => self.note(old.is_none(), old.and_then(scalar), new.and_then(scalar)),
        }
        self.path.truncate(path);
    }

    fn value(&mut self, old: Option<Node<'_>>, new: Option<Node<'_>>, shape: &Shape) {
        let all = |is: fn(Node<'_>) -> bool| old.is_none_or(is) && new.is_none_or(is);
        match shape {
            _ if all(|node| node.is_list()) => self.items(old, new, shape, None),
            Shape::Map(value) if all(|node| node.is_map()) => {
                for (key, old, new) in paired(entries(old), entries(new)) {
                    self.at_item(key, old, new, value);
                }
            }
            _ if all(|node| node.is_map()) => self.fields(old, new, shape.as_struct()),
            _ if old.zip(new).is_some_and(|(old, new)| is_same_scalar(old, new, shape)) => {}
            _ => self.note(old.is_none(), old.and_then(scalar), new.and_then(scalar)),
        }
    }

    fn fields(&mut self, old_parent: Option<Node<'_>>, new_parent: Option<Node<'_>>, schema: Option<&'static Struct>) {
        let owner = schema.map_or("", |schema| schema.name);
        let field_of = |parent| {
            let entries =
                entries(parent).filter(|(key, node)| node.value() != Value::Null && !implied::is_as_absent(key, *node));
            let has_account = parent.is_some_and(|spec| spec.get("serviceAccountName").is_some());
            // `serviceAccount` is an older name for the same field.
            entries.filter_map(move |(key, node)| match (owner, key) {
                ("PodSpec", "serviceAccount") => (!has_account).then_some(("serviceAccountName", node)),
                _ => Some((key, node)),
            })
        };
        for (name, old, new) in paired(field_of(old_parent), field_of(new_parent)) {
            if new.is_none() && self.keeps_unnamed {
                continue;
            }
            let field = schema.and_then(|schema| schema.field(name));
            let shape = field.map_or(&Shape::Any, |field| &field.shape);
            self.at_field(name, |walk| match (old, new) {
                _ if old.is_none_or(Node::is_list) && new.is_none_or(Node::is_list) => {
                    walk.items(old, new, shape, field.and_then(|field| field.merge_key));
                }
                (Some(only), None) | (None, Some(only))
                    if !(only.is_map()
                        && (matches!(shape, Shape::Map(_)) || implied::is_always_present(owner, name))) =>
                {
                    let lacking = if old.is_none() { old_parent } else { new_parent };
                    let default = implied::default(owner, name, lacking.and_then(|parent| parent.text("image")));
                    let [before, after] = [old, new].map(|node| node.map_or(default, scalar));
                    if default.is_none() || before != after {
                        walk.note(old.is_none(), before, after);
                    }
                }
                _ => walk.value(old, new, shape),
            });
        }
    }

    /// Order counts, as it does for the server. A merge key only says which item is which.
    fn items(&mut self, old: Option<Node<'_>>, new: Option<Node<'_>>, shape: &Shape, merge_key: Option<&str>) {
        let shape = if let Shape::List(item) = shape { item } else { &Shape::Any };
        let named = |list| -> Vec<_> {
            let items = Option::into_iter(list).flat_map(Node::items);
            items.map(|item| (merge_key.and_then(|key| scalar(item.get(key)?)).unwrap_or_default(), item)).collect()
        };
        let (mut old, mut new) = (named(old), named(new));
        if self.route == "spec.tolerations" {
            drop_default_tolerations(&mut old, &new);
            drop_default_tolerations(&mut new, &old);
        }
        if old.iter().map(|(name, _)| name).eq(new.iter().map(|(name, _)| name)) {
            for (index, ((name, old), (_, new))) in old.into_iter().zip(new).enumerate() {
                let index = index.to_string();
                self.at_item(if name.is_empty() { &index } else { name }, Some(old), Some(new), shape);
            }
            return;
        }
        let has_grown = new.len() > old.len();
        let pairs = if merge_key.is_some() { paired(old.into_iter(), new.into_iter()) } else { Vec::new() };
        if pairs.iter().all(|(_, old, new)| old.is_some() && new.is_some()) {
            self.note(has_grown, None, None);
        }
        pairs.into_iter().for_each(|(name, old, new)| self.at_item(name, old, new, shape));
    }
}

/// Leaves out of a pod's tolerations those that admission adds, where the other side has none of that key.
fn drop_default_tolerations(own: &mut Vec<(&str, Node<'_>)>, other: &[(&str, Node<'_>)]) {
    let keys: FxHashSet<_> = other.iter().filter_map(|(_, toleration)| toleration.text("key")).collect();
    own.retain(|(_, it)| !implied::is_default_toleration(*it) || it.text("key").is_some_and(|key| keys.contains(key)));
}

fn entries<'t>(node: Option<Node<'t>>) -> impl Iterator<Item = (&'t str, Node<'t>)> {
    node.into_iter().flat_map(Node::entries)
}

/// Each name of either side once, the new side's first.
fn paired<'n, 'o: 'n, 't: 'n>(
    old: impl Iterator<Item = (&'o str, Node<'o>)>,
    new: impl Iterator<Item = (&'t str, Node<'t>)>,
) -> Vec<(&'n str, Option<Node<'o>>, Option<Node<'t>>)> {
    let (mut places, mut pairs) = (FxHashMap::<&'n str, usize>::default(), Vec::new());
    let mut place = |name: &'n str, pairs: &mut Vec<_>| {
        *places.entry(name).or_insert_with(|| {
            pairs.push((name, None, None));
            pairs.len() - 1
        })
    };
    for (name, node) in new {
        let place = place(name, &mut pairs);
        pairs[place].2 = Some(node);
    }
    for (name, node) in old {
        let place = place(name, &mut pairs);
        pairs[place].1 = Some(node);
    }
    pairs
}

fn scalar(node: Node<'_>) -> Option<&str> {
    match node.value() {
        Value::String(text) | Value::Number(text) => Some(text),
        Value::Bool(value) => Some(if value { "true" } else { "false" }),
        Value::Null | Value::List | Value::Map => None,
    }
}

fn is_same_scalar(old: Node<'_>, new: Node<'_>, shape: &Shape) -> bool {
    let quantity =
        |node| Quantity::read(node).ok().filter(|_| matches!(shape, Shape::Quantity)).map(Quantity::rounded_to_milli);
    old.value() == new.value()
        || old.as_integer().is_some_and(|number| new.as_integer() == Some(number))
        || quantity(old).is_some_and(|amount| quantity(new) == Some(amount))
}

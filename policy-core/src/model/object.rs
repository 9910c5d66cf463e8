use std::fmt;
use std::rc::Rc;

use super::strict::Fault;
use super::{Kind, Labels, Name, Release, name_at, optional_name_at};
use crate::manifest::{Node, Origin, Place};

/// What every object has.
#[derive(Clone, Debug)]
pub(crate) struct Head {
    pub(crate) kind: Kind,
    pub(crate) meta: Meta,
    pub(crate) origin: Origin,
    pub(crate) faults: Vec<Fault>,
    /// It had no `kind`.
    pub(crate) is_fragment: bool,
    /// What podfit filled in, if this is part of an object and not one that could be applied.
    pub(crate) filled_in: Option<Vec<&'static str>>,
}

impl Head {
    pub(crate) fn field(&self, path: impl Into<String>) -> Place {
        Place::Field(self.origin.clone(), path.into())
    }

    pub(crate) fn faults_in(&self, release: Release) -> impl Iterator<Item = &Fault> {
        self.faults.iter().filter(move |fault| fault.applies_in(release))
    }

    /// Whether the server would refuse to decode it.
    pub(crate) fn is_undecodable(&self, release: Release) -> bool {
        self.faults_in(release).any(Fault::refuses)
    }
}

/// `Deployment web`.
impl fmt::Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.meta.name)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Meta {
    pub(crate) name: Name,
    /// The name is generated or filled in, so that another of the same name is a different object.
    pub(crate) is_anonymous: bool,
    pub(crate) namespace: Option<Name>,
    pub(crate) labels: Labels,
    pub(crate) annotations: Labels,
    /// The controller in `ownerReferences`.
    pub(crate) owner: Option<(Kind, Name)>,
    pub(crate) generation: Option<i64>,
    /// It has a `deletionTimestamp`.
    pub(crate) is_terminating: bool,
}

impl Meta {
    pub(super) fn read(object: Node<'_>) -> Self {
        let Some(node) = object.get("metadata") else { return Self { is_anonymous: true, ..Self::default() } };
        let name = optional_name_at(node, "name");
        let controller = node.list("ownerReferences").find(|owner| owner.flag("controller"));
        Self {
            is_anonymous: name.is_none(),
            name: name.unwrap_or_else(|| name_at(node, "generateName")),
            namespace: optional_name_at(node, "namespace"),
            labels: Labels::read(node.get("labels")),
            annotations: Labels::read_annotations(node.get("annotations")),
            is_terminating: node.get("deletionTimestamp").is_some(),
            generation: node.integer("generation"),
            owner: controller.and_then(|owner| Some((Kind::named(owner.text("kind")?)?, name_at(owner, "name")))),
        }
    }
}

/// An object of the input. Cloning shares it.
#[derive(Debug)]
pub(crate) struct Object<T> {
    pub(crate) head: Rc<Head>,
    body: Rc<T>,
}

impl<T> Object<T> {
    pub(super) fn new(head: Rc<Head>, body: T) -> Self {
        Self { head, body: Rc::new(body) }
    }

    /// The same object after a patch.
    pub(crate) fn with(&self, body: T) -> Self {
        Self::new(Rc::clone(&self.head), body)
    }

    pub(crate) fn name(&self) -> &Name {
        &self.head.meta.name
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.head, &other.head)
    }
}

impl<T> Clone for Object<T> {
    fn clone(&self) -> Self {
        Self { head: Rc::clone(&self.head), body: Rc::clone(&self.body) }
    }
}

impl<T> std::ops::Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.body
    }
}

//! The object and field in which a place lies.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::manifest::{Piece, Place};
use crate::model::{Cluster, Head};

/// The objects of each piece that has a finding.
pub(super) struct Owners<'a>(FxHashMap<*const Piece, Objects<'a>>);

#[derive(Default)]
struct Objects<'a> {
    by_node: FxHashMap<u32, &'a Head>,
    by_fault: FxHashMap<usize, (&'a Head, &'a str)>,
}

impl<'a> Owners<'a> {
    pub(super) fn new<'p>(cluster: &'a Cluster, places: impl Iterator<Item = &'p Place>) -> Self {
        let mut pieces: FxHashMap<_, Objects<'a>> =
            places.map(|place| (Rc::as_ptr(place.piece()), Objects::default())).collect();
        for head in cluster.heads() {
            let Some(objects) = pieces.get_mut(&Rc::as_ptr(&head.origin.piece)) else { continue };
            objects.by_node.insert(head.origin.node, head);
            objects.by_fault.extend(head.faults.iter().map(|fault| (fault.span.start, (&**head, fault.path.as_str()))));
        }
        Self(pieces)
    }

    /// A fault of the text, such as a repeated key, belongs to its document's object if there is just one.
    pub(super) fn of(&self, place: &Place) -> Option<(&'a Head, String)> {
        let Objects { by_node, by_fault } = self.0.get(&Rc::as_ptr(place.piece()))?;
        match place {
            Place::Field(origin, path) => Some((*by_node.get(&origin.node)?, path.clone())),
            Place::Text(_, span) => match by_fault.get(&span.start) {
                Some((head, path)) => Some((*head, (*path).to_owned())),
                None => Some((*by_node.values().next().filter(|_| by_node.len() == 1)?, String::new())),
            },
        }
    }
}

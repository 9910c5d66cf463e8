//! One object that an API server has already decoded and validated, as a source of its own.

use std::rc::Rc;

use super::capacity::CapacityQuota;
use super::{Head, Kind, Meta, Name, Node, Object, Pdb, PriorityClass, Source, Workload, strict};
use crate::manifest::schema::Struct;
use crate::manifest::{self, Origin, Piece, Position};

impl Source {
    /// As the cluster has it.
    pub(crate) fn stored(kind: Kind, node: manifest::Node<'_>) -> Self {
        let workload = kind.is_workload().then(|| Workload::read(node, kind));
        Self { is_from_cluster: true, ..Self::accepted("<cluster>", kind, node, workload, Vec::new()) }
    }

    /// As a request would have it. Its status is the server's first draft or its predecessor's, and is left out.
    pub(crate) fn candidate(kind: Kind, node: manifest::Node<'_>) -> Self {
        let mut workload = kind.is_workload().then(|| Workload::read(node, kind));
        let mut faults = Vec::new();
        if let Some(workload) = &mut workload {
            (workload.progress, workload.pod.status) = (None, None);
            faults = Struct::named(kind.name()).map(|schema| strict::check(node, schema, false)).unwrap_or_default();
            // The server knows its own fields better.
            faults.retain(|fault| matches!(fault.kind, strict::FaultKind::OddUnit { .. }));
        }
        let mut source = Self::accepted("<request>", kind, node, workload, faults);
        for quota in &mut source.capacity_quotas {
            *quota = quota.with(CapacityQuota {
                selector: quota.selector.clone(),
                limits: quota.limits.clone(),
                status: None,
            });
        }
        source
    }

    fn accepted(
        name: &str,
        kind: Kind,
        node: manifest::Node<'_>,
        workload: Option<Workload>,
        faults: Vec<strict::Fault>,
    ) -> Self {
        let mut source = Self { name: name.into(), ..Self::default() };
        let piece = Rc::new(Piece { file: Rc::clone(&source.name), start: Position::default(), text: None });
        let origin = Origin { piece, node: 0, graft: &[], line: 1 };
        let head = Head { kind, meta: Meta::read(node), origin, faults, is_fragment: false, filled_in: None };
        source.add(Rc::new(head), node, workload);
        source
    }

    /// Of the one object.
    pub(crate) fn head(&self) -> &Rc<Head> {
        &self.heads[0]
    }

    pub(crate) fn workload(&self) -> Option<&Object<Workload>> {
        self.workloads.first()
    }

    pub(crate) fn node(&self) -> Option<&Object<Node>> {
        self.nodes.first()
    }

    pub(crate) fn pdb(&self) -> Option<&Object<Pdb>> {
        self.pdbs.first()
    }

    pub(crate) fn priority_class(&self) -> Option<&Object<PriorityClass>> {
        self.priority_classes.first()
    }

    /// The name of what an HPA, a ScaledObject or a VPA scales.
    pub(crate) fn scaled_name(&self) -> Option<&Name> {
        (self.hpas.first().map(|hpa| &hpa.spec.target.name))
            .or(self.scaled_objects.first().map(|scaled| &scaled.target.name))
            .or(self.vpas.first().and_then(|vpa| vpa.target.as_ref()).map(|(_, name)| name))
    }
}

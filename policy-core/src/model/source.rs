//! One file's worth of objects.

use std::collections::BTreeMap;
use std::rc::Rc;

use policy_api::{Options, Unanswerable};

use super::capacity::{CapacityQuota, ComputeClass, NodePool};
use super::{
    Binding, Head, Hpa, Kind, KubeletConfig, LimitRange, MetricValue, Node, Object, PodMetrics, PriorityClass,
    ResourceQuota, Role, RuntimeClass, ScaledObject, Scenario, Workload,
};
use crate::manifest::{self, Piece, Problem};

#[derive(Default)]
pub(crate) struct Source {
    pub(crate) name: Rc<str>,
    /// Of every object below, in input order.
    pub(crate) heads: Vec<Rc<Head>>,
    /// Those of them that have faults.
    pub(crate) faulty: Vec<Rc<Head>>,
    pub(super) workloads: Vec<Object<Workload>>,
    pub(super) limit_ranges: Vec<Object<LimitRange>>,
    pub(super) quotas: Vec<Object<ResourceQuota>>,
    pub(super) vpas: Vec<Object<super::Vpa>>,
    pub(super) pdbs: Vec<Object<super::Pdb>>,
    pub(super) nodes: Vec<Object<Node>>,
    pub(super) priority_classes: Vec<Object<PriorityClass>>,
    pub(super) runtime_classes: Vec<Object<RuntimeClass>>,
    pub(super) roles: Vec<Object<Role>>,
    pub(super) bindings: Vec<Object<Binding>>,
    pub(crate) kubelets: Vec<Object<KubeletConfig>>,
    pub(super) hpas: Vec<Object<Hpa>>,
    pub(super) scaled_objects: Vec<Object<ScaledObject>>,
    pub(crate) metric_values: Vec<Object<MetricValue>>,
    pub(super) metrics: Vec<Object<PodMetrics>>,
    pub(crate) api_services: Vec<Object<super::ApiService>>,
    pub(crate) compute_classes: Vec<Object<ComputeClass>>,
    pub(crate) capacity_quotas: Vec<Object<CapacityQuota>>,
    pub(super) node_pools: Vec<Object<NodePool>>,
    /// The text under `priorities` in the priority expander's ConfigMap.
    pub(super) expander_priorities: Option<Rc<str>>,
    pub(crate) scenarios: Vec<Object<Scenario>>,
    pub(crate) configs: Vec<Result<Options, Unanswerable>>,
    pub(crate) problems: Vec<(Rc<Piece>, Problem)>,
    pub(crate) passed_over: BTreeMap<String, u32>,
    /// Documents of a folder that are no manifests at all.
    pub(crate) foreign: u32,
    pub(crate) unreadable: u32,
    pub(crate) kept_bytes: usize,
    /// It is a snapshot or part of the webhook's cache, which other sources overlay.
    pub(super) is_from_cluster: bool,
}

impl Source {
    pub(super) fn add(&mut self, head: Rc<Head>, node: manifest::Node<'_>, workload: Option<Workload>) {
        self.heads.push(Rc::clone(&head));
        self.faulty.extend((!head.faults.is_empty()).then(|| Rc::clone(&head)));
        match head.kind {
            Kind::LimitRange => self.limit_ranges.push(Object::new(head, LimitRange::read(node))),
            Kind::ResourceQuota => self.quotas.push(Object::new(head, ResourceQuota::read(node))),
            Kind::VerticalPodAutoscaler => self.vpas.push(Object::new(head, super::Vpa::read(node))),
            Kind::PodDisruptionBudget => self.pdbs.push(Object::new(head, super::Pdb::read(node))),
            Kind::Node => self.nodes.push(Object::new(head, Node::read(node))),
            Kind::PriorityClass => self.priority_classes.push(Object::new(head, PriorityClass::read(node))),
            Kind::RuntimeClass => self.runtime_classes.push(Object::new(head, RuntimeClass::read(node))),
            Kind::Role | Kind::ClusterRole => self.roles.push(Object::new(head, Role::read(node))),
            Kind::RoleBinding | Kind::ClusterRoleBinding => self.bindings.push(Object::new(head, Binding::read(node))),
            Kind::HorizontalPodAutoscaler => self.hpas.push(Object::new(Rc::clone(&head), Hpa::read(node, &head))),
            Kind::ScaledObject => self.scaled_objects.push(Object::new(head, ScaledObject::read(node))),
            Kind::MetricValue | Kind::ExternalMetricValue => {
                self.metric_values.push(Object::new(head, MetricValue::read(node)))
            }
            Kind::APIService => self.api_services.push(Object::new(head, super::ApiService::read(node))),
            Kind::PodMetrics => self.metrics.push(Object::new(head, PodMetrics::read(node))),
            Kind::KubeletConfiguration => {
                self.kubelets.push(Object::new(head, KubeletConfig::read(node, String::new())))
            }
            Kind::ComputeClass => self.compute_classes.push(Object::new(head, ComputeClass::read(node))),
            Kind::CapacityQuota => self.capacity_quotas.push(Object::new(head, CapacityQuota::read(node))),
            Kind::NodePool => self.node_pools.push(Object::new(head, NodePool::read(node))),
            Kind::Scenario => {
                let scenario = Scenario::read(node, &head);
                self.is_from_cluster |= scenario.snapshot.is_some();
                self.scenarios.push(Object::new(head, scenario));
            }
            _ => self.workloads.extend(workload.map(|workload| Object::new(head, workload))),
        }
    }
}

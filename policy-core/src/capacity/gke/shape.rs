//! The node that GKE makes of a machine type: its labels, taints and sizes.

use super::{allocatable, labels, machines};
use crate::capacity::catalogue::MachineType;
use crate::capacity::room::{GPU, TPU};
use crate::capacity::{Room, Template};
use crate::model::capacity::{Accelerator, NodeSettings, Taint};
use crate::model::{Assumptions, Cluster, Labels, Name, Release};

pub(in crate::capacity) struct Shape<'a> {
    pub(in crate::capacity) machine: &'a MachineType,
    pub(in crate::capacity) class: Option<&'a str>,
    pub(in crate::capacity) is_spot: bool,
    pub(in crate::capacity) is_flex_start: bool,
    pub(in crate::capacity) gpu: Accelerator,
    pub(in crate::capacity) tpu: Accelerator,
    pub(in crate::capacity) settings: NodeSettings,
    pub(in crate::capacity) is_ubuntu: bool,
    pub(in crate::capacity) streams_images: bool,
    pub(in crate::capacity) taints_arm: bool,
    pub(in crate::capacity) labels: Labels,
    pub(in crate::capacity) taints: Vec<Taint>,
}

impl<'a> Shape<'a> {
    pub(in crate::capacity) fn of(machine: &'a MachineType) -> Self {
        Self {
            machine,
            class: None,
            is_spot: false,
            is_flex_start: false,
            gpu: Accelerator::default(),
            tpu: Accelerator::default(),
            settings: NodeSettings::default(),
            is_ubuntu: false,
            streams_images: false,
            taints_arm: machine.is_built_in,
            labels: Labels::default(),
            taints: Vec::new(),
        }
    }

    /// One for each zone.
    pub(in crate::capacity) fn groups(
        &self,
        zones: &[Name],
        cluster: &Cluster,
        assumptions: &mut Assumptions,
    ) -> Vec<Template> {
        let template = self.template(cluster, assumptions);
        let in_zone = |zone: &Name| {
            let region = ("topology.kubernetes.io/region", super::cluster::region(zone));
            let labels =
                template.labels.with(labels::ZONES.map(|key| (key, zone.as_str())).into_iter().chain([region]));
            Template { labels, ..template.clone() }
        };
        zones.iter().map(in_zone).collect()
    }

    fn template(&self, cluster: &Cluster, assumptions: &mut Assumptions) -> Template {
        let machine = self.machine;
        let version = cluster.scenario.capacity.gke_version.as_deref().and_then(Release::minor_of);
        let have_caps = version.unwrap_or(cluster.release.minor()) >= 37;
        if machine.allocatable.is_empty() {
            let pools = if have_caps { "1.37 or later" } else { "1.36 or earlier" };
            assumptions.add(format!("A new node's allocatable follows GKE's formula for pools created on {pools}."));
        }
        let physical = if machine.gpus > 0 {
            machine.gpus
        } else {
            self.gpu.model.as_ref().map_or(0, |_| self.gpu.count.unwrap_or(1))
        };
        let gpu_model = machine.gpu_type.as_deref().or(self.gpu.model.as_deref()).filter(|_| physical > 0);
        let accelerators =
            Room { gpus: physical.saturating_mul(self.shares_of_a_gpu()), tpus: machine.tpu_chips, ..Room::default() };
        let [capacity, allocatable] = allocatable::sizes(self, have_caps).map(|room| room.plus(accelerators, 1));
        let allocatable = allocatable.overlaid(|name| machine.allocatable.get(name));

        let (max_pods, count) = (allocatable.pods.to_string(), physical.max(machine.tpu_chips).to_string());
        let provisioning = match () {
            () if self.is_flex_start => "flex-start",
            () if self.is_spot => "spot",
            () => "standard",
        };
        let own = [
            (labels::CLASS, self.class),
            (labels::FAMILY, Some(machine.family.as_str())),
            (labels::INSTANCE_TYPES[0], Some(&machine.name)),
            (labels::INSTANCE_TYPES[1], Some(&machine.name)),
            (labels::SPOT, self.is_spot.then_some("true")),
            (labels::FLEX_START, self.is_flex_start.then_some("true")),
            (labels::PROVISIONING, Some(provisioning)),
            (labels::GPU, gpu_model),
            (labels::GPU_COUNT, Some(count.as_str()).filter(|count| *count != "0")),
            (labels::TPU, machines::tpu_model(&machine.family)),
            (labels::TPU_TOPOLOGY, self.tpu.topology.as_deref()),
            (labels::MAX_PODS, Some(&max_pods)),
            (labels::ARCH, Some(&machine.arch)),
            ("beta.kubernetes.io/arch", Some(&machine.arch)),
            ("kubernetes.io/os", Some("linux")),
            ("beta.kubernetes.io/os", Some("linux")),
            (labels::HOSTNAME, Some("")),
        ];
        let own = own.into_iter().filter_map(|(key, value)| Some((key, value?)));
        let taints = [
            (labels::CLASS, self.class.filter(|class| *class != super::cluster::DEFAULT_CLASS)),
            (GPU, (physical > 0 && machine.is_built_in).then_some("present")),
            (TPU, (machine.tpu_chips > 0).then_some("present")),
            (labels::ARCH, (self.taints_arm && machine.arch == "arm64").then_some("arm64")),
        ];
        let taints = taints.into_iter().filter_map(|(key, value)| Some(Taint::no_schedule(key, value?)));
        // The catalogue does not price a GPU that is attached to N1.
        let is_priced = physical == machine.gpus;
        Template {
            labels: Labels::default().with(own.chain(machine.labels.iter()).chain(self.labels.iter())),
            taints: taints.chain(self.taints.iter().cloned()).collect(),
            capacity: Room { pods: allocatable.pods, ..capacity },
            allocatable,
            price: if self.is_spot { machine.spot_price } else { machine.price }.filter(|_| is_priced),
            is_predicted: self.class.is_some(),
            ..Template::default()
        }
    }

    /// Partitions, such as `2g.10gb`, times the clients that share each.
    fn shares_of_a_gpu(&self) -> i64 {
        let is_quartered = self.machine.family == "g4";
        let slices = self.gpu.partition.as_ref().and_then(|size| size.split_once('g')?.0.parse::<i64>().ok());
        let partitions = slices.map_or(1, |slices| (if is_quartered { 4 } else { 7 } / slices.max(1)).max(1));
        partitions.saturating_mul(self.gpu.clients.unwrap_or(1).max(1))
    }
}

//! The kinds that podfit reads.

use std::fmt;

macro_rules! kinds {
    ($($kind:ident $api_version:literal $($short:literal)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Kind {
            $($kind,)*
        }

        const KINDS: &[(Kind, &str, &str, &[&str])] = &[$((Kind::$kind, stringify!($kind), $api_version, &[$($short)?]),)*];
    };
}

kinds! {
    Pod "v1" "po",
    Deployment "apps/v1" "deploy",
    StatefulSet "apps/v1" "sts",
    DaemonSet "apps/v1" "ds",
    ReplicaSet "apps/v1" "rs",
    ReplicationController "v1" "rc",
    Job "batch/v1",
    CronJob "batch/v1" "cj",
    Rollout "argoproj.io/v1alpha1" "ro",
    LimitRange "v1",
    ResourceQuota "v1",
    Namespace "v1",
    Node "v1",
    PriorityClass "scheduling.k8s.io/v1",
    RuntimeClass "node.k8s.io/v1",
    VerticalPodAutoscaler "autoscaling.k8s.io/v1" "vpa",
    PodDisruptionBudget "policy/v1" "pdb",
    Role "rbac.authorization.k8s.io/v1",
    ClusterRole "rbac.authorization.k8s.io/v1",
    RoleBinding "rbac.authorization.k8s.io/v1",
    ClusterRoleBinding "rbac.authorization.k8s.io/v1",
    HorizontalPodAutoscaler "autoscaling/v2" "hpa",
    ScaledObject "keda.sh/v1alpha1" "so",
    APIService "apiregistration.k8s.io/v1",
    ComputeClass "cloud.google.com/v1" "cc",
    CapacityQuota "autoscaling.x-k8s.io/v1beta1" "cq",
    NodePool "karpenter.sh/v1",
    PodMetrics "metrics.k8s.io/v1beta1",
    MetricValue "custom.metrics.k8s.io/v1beta2",
    ExternalMetricValue "external.metrics.k8s.io/v1beta1",
    KubeletConfiguration "kubelet.config.k8s.io/v1beta1",
    Scenario "podfit/v1",
}

pub(super) fn group(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

impl Kind {
    pub(crate) fn name(self) -> &'static str {
        KINDS[self as usize].1
    }

    pub(crate) fn api_version(self) -> &'static str {
        KINDS[self as usize].2
    }

    /// The second that a cluster may serve it in.
    pub(crate) fn other_api_version(self) -> Option<&'static str> {
        match self {
            Self::HorizontalPodAutoscaler => Some("autoscaling/v1"),
            Self::CapacityQuota => Some("autoscaling.x-k8s.io/v1alpha1"),
            Self::NodePool => Some("karpenter.sh/v1beta1"),
            Self::PodMetrics => Some("metrics.k8s.io/v1"),
            Self::MetricValue => Some("custom.metrics.k8s.io/v1beta1"),
            _ => None,
        }
    }

    pub(crate) fn is_served_in(self, api_version: &str) -> bool {
        api_version == self.api_version() || Some(api_version) == self.other_api_version()
    }

    pub(crate) fn is_workload(self) -> bool {
        self as u8 <= Self::Rollout as u8
    }

    pub(crate) fn is_namespaced(self) -> bool {
        self.has_name()
            && !matches!(
                self,
                Self::APIService
                    | Self::CapacityQuota
                    | Self::ComputeClass
                    | Self::Namespace
                    | Self::Node
                    | Self::NodePool
                    | Self::PriorityClass
                    | Self::RuntimeClass
                    | Self::ClusterRole
                    | Self::ClusterRoleBinding
            )
    }

    /// False for metric values, and for files that are never sent to the API server.
    pub(crate) fn has_name(self) -> bool {
        !matches!(self, Self::MetricValue | Self::ExternalMetricValue | Self::KubeletConfiguration | Self::Scenario)
    }

    /// Whether a cluster writes it, so that it is read as it comes and never refused.
    pub(super) fn is_reported(self) -> bool {
        matches!(self, Self::Node | Self::PodMetrics | Self::MetricValue | Self::ExternalMetricValue)
    }

    /// Whether podfit knows all that its CRD refuses.
    pub(crate) fn is_capacity_object(self) -> bool {
        matches!(self, Self::ComputeClass | Self::CapacityQuota)
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        KINDS.iter().map(|(kind, ..)| *kind)
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::all().find(|kind| kind.name() == name)
    }

    /// The kind that a document means, even if it is misspelt or its API version is wrong. Another project's kind of the
    /// same name, such as Volcano's Job, is not ours.
    pub(super) fn meant(name: &str, api_version: Option<&str>) -> Option<Self> {
        let is_misspelt = |kind: &Self| {
            let is_close = name.len() >= 8 && name.len().abs_diff(kind.name().len()) <= 1;
            name.eq_ignore_ascii_case(kind.name())
                || (is_close && api_version == Some(kind.api_version()) && strsim::osa_distance(name, kind.name()) <= 1)
        };
        let is_abbreviated = || Self::from_kubectl_name(name).filter(|kind| api_version == Some(kind.api_version()));
        let kind = Self::named(name).or_else(|| Self::all().find(is_misspelt)).or_else(is_abbreviated)?;
        let given = api_version.map_or("", group);
        (!given.contains('.') || given == group(kind.api_version())).then_some(kind)
    }

    /// From any name that kubectl takes: `deploy`, `Deployments`, `deployment.apps`.
    pub(crate) fn from_kubectl_name(text: &str) -> Option<Self> {
        let text = text.split('.').next().unwrap_or_default().to_ascii_lowercase();
        let singular = text.strip_suffix('s').unwrap_or(&text);
        let is_named = |name: &str| name.eq_ignore_ascii_case(&text) || name.eq_ignore_ascii_case(singular);
        KINDS
            .iter()
            .find(|(_, name, _, short)| is_named(name) || short.contains(&text.as_str()))
            .map(|(kind, ..)| *kind)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

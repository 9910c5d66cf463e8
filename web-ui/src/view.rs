use serde::{Deserialize, Serialize};

/// A tab of the results. Its serialised name is part of saved work and share links.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum View {
    #[default]
    Workloads,
    Resize,
    Autoscalers,
    Capacity,
    Numa,
    Compare,
}

impl View {
    pub(crate) const ALL: &[Self] =
        &[Self::Workloads, Self::Resize, Self::Autoscalers, Self::Capacity, Self::Numa, Self::Compare];

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Workloads => "Workloads",
            Self::Resize => "Resize",
            Self::Autoscalers => "Autoscalers",
            Self::Capacity => "Capacity",
            Self::Numa => "NUMA",
            Self::Compare => "Compare",
        }
    }
}

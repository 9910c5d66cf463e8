//! What a container's image, command, args and env hint at. Only the hints are kept, and most containers have none.

mod command;
mod env;
mod flags;
mod hints;
mod signs;

use std::fmt;

use policy_api::Runtime;
use smol_str::format_smolstr;

use super::Name;
use crate::manifest::Node;
use crate::prose::clipped;
pub(crate) use env::Downward;
use env::Env;
pub(crate) use hints::Hints;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Process {
    pub(crate) runtime: Runtime,
    /// What gave the runtime away, such as `the command java`.
    pub(crate) sign: Name,
    /// The strongest of each knob.
    settings: Vec<Setting>,
    pub(crate) downward: Vec<Downward>,
    /// Variables that the manifest does not show come from a ConfigMap or Secret.
    pub(crate) has_env_from: bool,
}

/// A flag or variable that sizes the runtime.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Setting {
    knob: Knob,
    pub(crate) value: Value,
    /// Such as `-Xmx512m in JVM_OPTS`.
    pub(crate) typed: Name,
    pub(crate) field: Field,
    /// The runtime does not read it; the image's launch script is taken to pass it on.
    pub(crate) is_for_script: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Knob {
    /// `-Xmx`, `--max-old-space-size`, `GOMEMLIMIT` or `GCHeapHardLimit`.
    MaxHeap,
    InitialHeap,
    HeapPercent,
    /// `MinRAMPercentage`, which despite its name is the greatest heap under a small limit.
    SmallHeapPercent,
    MaxRam,
    DirectMemory,
    Metaspace,
    /// 0 where the runtime is told not to follow its cgroup.
    FollowsCgroup,
    Processors,
    Workers,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    /// Bytes, a percentage or a count, by the knob.
    Number(f64),
    /// A variable of [`Process::downward`], times a unit.
    Downward { index: usize, unit: f64 },
    /// It is set, to a value that cannot be read and does not depend on the container's size.
    Unknown,
    /// It may not be set at all, or be computed at start.
    Hidden,
}

/// A string of the container.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Command(usize),
    Args(usize),
    Env(usize),
}

/// Its path from the container.
impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(index) => write!(f, "command[{index}]"),
            Self::Args(index) => write!(f, "args[{index}]"),
            Self::Env(index) => write!(f, "env[{index}].value"),
        }
    }
}

impl Process {
    pub(super) fn read(container: Node<'_>) -> Option<Self> {
        if !signs::may_have_any(container) {
            return None;
        }
        let mut env = Env::read(container);
        let launch = command::launch(container, &mut env);
        let settings = |runtime| flags::settings(runtime, &launch, &env);
        let image = container.text("image").filter(|_| !launch.is_idle).and_then(signs::of_image);

        let from_image = || image.map(|(runtime, name)| (runtime, format_smolstr!("the image name {name}")));
        // Agents are injected with the variables of every runtime at once, so a variable counts only if it is not
        // contradicted, or sets a size.
        let from_env = |counts: &dyn Fn(Runtime) -> bool| {
            let hinted = || env.hints().filter(|(runtime, _)| counts(*runtime));
            let (runtime, name) = hinted().find(|(_, name)| !signs::is_weak(name))?;
            hinted()
                .all(|(other, _)| other == runtime)
                .then(|| (runtime, format_smolstr!("the variable {}", clipped(name))))
        };
        let sized: Vec<_> = signs::RUNTIMES
            .into_iter()
            .filter(|runtime| env.hints().any(|(hinted, _)| hinted == *runtime) && !settings(*runtime).is_empty())
            .collect();
        let (runtime, sign) = (launch.sign.clone())
            .or_else(|| from_env(&|runtime| sized.contains(&runtime)))
            .or_else(from_image)
            .or_else(|| from_env(&|_| true))
            .filter(|_| !launch.is_foreign)
            .unwrap_or_default();

        let settings = settings(runtime);
        let process = Self { runtime, sign, settings, has_env_from: env.has_env_from, downward: env.downward };
        (runtime != Runtime::Unknown || !process.downward.is_empty()).then_some(process)
    }

    pub(crate) fn setting(&self, knob: Knob) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.knob == knob)
    }

    /// The setting that tells the runtime not to follow its cgroup.
    pub(crate) fn cgroup_opt_out(&self) -> Option<&Setting> {
        self.setting(Knob::FollowsCgroup).filter(|setting| setting.value == Value::Number(0.0))
    }
}

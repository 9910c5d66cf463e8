//! What a process makes of a change in CPU.

use policy_api::Runtime;

use super::Resize;
use crate::model::{CPU, Knob, Setting, Value};

pub(super) fn sentence(resize: &Resize<'_>) -> String {
    let process = resize.new.process;
    let count = process.setting(Knob::Processors).or_else(|| process.setting(Knob::Workers));
    let moves = |setting: &Setting| resize.old.number(setting) != resize.new.number(setting);
    if !resize.changes_limit(CPU) && !count.is_some_and(moves) {
        return "Only the CPU request changes, which sets its share of a busy node and asks nothing of the process."
            .to_owned();
    }
    if let Some(setting) = count {
        return stated_count(resize, setting);
    }
    let text = match (process.runtime, process.cgroup_opt_out()) {
        (Runtime::Go, Some(opt_out)) if opt_out.typed.starts_with("update") && resize.restarts => {
            "From Go 1.25, the restart sets GOMAXPROCS from the new CPU limit."
        }
        (_, Some(opt_out)) => return format!("Its CPU count does not follow the limit, because of {}.", opt_out.typed),
        (Runtime::Jvm, _) if resize.restarts => {
            "The restart sizes the collector and thread pools for the new CPU limit."
        }
        (Runtime::Jvm, _) => {
            "The JVM sees the new CPU count at once, but its collector and the thread pools sized at start stay as \
             they are."
        }
        (Runtime::Go, _) if resize.new.container.resources.limits.positive(CPU).is_none() => {
            "Go reads only its container's own CPU limit, and this one has none, so GOMAXPROCS stays at the node's \
             count."
        }
        (Runtime::Go, _) => {
            "If its go.mod says 1.25 or later, GOMAXPROCS follows the CPU limit, rounded up and at least 2. Older Go \
             ignores the limit."
        }
        (Runtime::DotNet, _) if resize.restarts => {
            "The restart sets Environment.ProcessorCount from the new CPU limit."
        }
        (Runtime::DotNet, _) => {
            "The new CPU limit applies at once, but Environment.ProcessorCount stays until a restart."
        }
        (Runtime::Python, _) => {
            "The new CPU limit applies at once, but no worker count follows it: gunicorn's default is 1, and \
             os.cpu_count() gives the node's."
        }
        (Runtime::NodeJs | Runtime::Unknown, _) => {
            "The new CPU limit applies at once. Whether the process adapts its threads to it is unknown."
        }
    };
    text.to_owned()
}

fn stated_count(resize: &Resize<'_>, setting: &Setting) -> String {
    let noun = if resize.new.process.runtime == Runtime::Python { "worker count" } else { "CPU count" };
    let (old, new, typed) = (resize.old.number(setting), resize.new.number(setting), &setting.typed);
    let at = old.map(|count| format!(" at {count}")).unwrap_or_default();
    let to = new.map(|count| format!(" to {count}")).unwrap_or_default();
    match setting.value {
        Value::Hidden => format!("Its {noun} is set at start by {typed}, to a value that podfit cannot read."),
        Value::Downward { .. } if old != new && resize.restarts => {
            format!("The restart moves its {noun}{to}, through {typed}.")
        }
        Value::Downward { .. } if old != new => {
            format!("Its {noun}, from {typed}, stays{at} until a restart moves it{to}.")
        }
        _ => format!("Its {noun} stays{at}, even after a restart, because of {typed}."),
    }
}

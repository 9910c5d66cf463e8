//! The kubectl line that makes a resize, for a POSIX shell.

use policy_api::PatchType;

use super::Change;
use super::target::Found;
use crate::model::{Kind, PodSpec, Selector};

/// One word to the shell, whatever it holds.
fn quoted(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./=".contains(&byte));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// `pod` is already a word of the shell's.
fn patch_line(pod: &str, namespace: &str, change: &Change, spec: &PodSpec) -> String {
    let (patch_type, patch) = change.as_patch(spec);
    let type_flag = match patch_type {
        PatchType::Strategic => "",
        PatchType::Merge => " --type merge",
        PatchType::Json => " --type json",
    };
    let [namespace, patch] = [format!("--namespace={namespace}"), patch.to_string()].map(|word| quoted(&word));
    format!("kubectl patch {pod} {namespace} --subresource resize{type_flag} --patch {patch}")
}

pub(crate) fn for_pod(name: &str, namespace: &str, change: &Change, spec: &PodSpec) -> String {
    patch_line(&quoted(&format!("pod/{name}")), namespace, change, spec)
}

/// `patch` is a strategic one, to the workload itself.
pub(crate) fn for_template(kind: Kind, name: &str, namespace: &str, patch: &str) -> String {
    let words = [format!("{}/{name}", kind.name().to_lowercase()), format!("--namespace={namespace}")];
    format!("kubectl patch {} --patch {}", words.map(|word| quoted(&word)).join(" "), quoted(patch))
}

pub(crate) fn for_pods(names: &[String], namespace: &str, change: &Change, spec: &PodSpec) -> String {
    let words: Vec<_> = names.iter().map(|name| quoted(&format!("pod/{name}"))).collect();
    format!("for pod in {}; do {}; done", words.join(" "), patch_line("\"$pod\"", namespace, change, spec))
}

pub(crate) fn kubectl_patch(found: Found<'_>, change: &Change, spec: &PodSpec) -> String {
    let namespace = quoted(&format!("--namespace={}", found.row.namespace));
    let line = |pod: &str| patch_line(pod, &found.row.namespace, change, spec);

    let (kind, name) = (found.object.head.kind, found.object.name());
    if kind == Kind::Pod {
        return line(&quoted(&format!("pod/{}", if found.object.head.meta.is_anonymous { "POD_NAME" } else { name })));
    }
    let stored: Vec<_> = found.stored_pods().iter().map(|pod| pod.name().to_string()).collect();
    let own = found.object.selector.as_ref().or_else(|| found.row.template.as_ref()?.selector.as_ref());
    let selector = match (own, kind) {
        (Some(selector), _) => selector.to_string(),
        (None, Kind::Job) => format!("job-name={name}"),
        (None, _) => Selector::from(found.object.pod.labels.clone()).to_string(),
    };
    let pods = match () {
        () if !stored.is_empty() => return for_pods(&stored, &found.row.namespace, change, spec),
        // An empty selector would patch every pod of the namespace.
        () if selector.is_empty() => return line("pod/POD_NAME"),
        () => format!("$(kubectl get pods {namespace} {} --output=name)", quoted(&format!("--selector={selector}"))),
    };
    format!("for pod in {pods}; do {}; done", line("\"$pod\""))
}

//! Reads a `kubectl patch` line back: the reverse of `command`.

use policy_api::{Patch, PatchType, Target, Unanswerable};

use crate::prose::clipped;

/// The flags, other than those that are read, whose value is the next word.
const VALUED: [&str; 8] =
    ["--context", "--kubeconfig", "--cluster", "--user", "--as", "--field-manager", "--output", "-o"];

#[derive(Default)]
pub(crate) struct KubectlPatch {
    pub(crate) target: Target,
    pub(crate) patch: Patch,
    pub(crate) subresource: Option<String>,
}

/// `None` where the text is not such a line, and so may be a bare patch.
pub(crate) fn kubectl_patch(text: &str) -> Option<Result<KubectlPatch, Unanswerable>> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let is_command = !text.starts_with(['{', '[']) && text.split_whitespace().any(|word| word == "patch");
    is_command.then(|| read(&text.replace("\\\r\n", " ").replace("\\\n", " ")))
}

fn read(line: &str) -> Result<KubectlPatch, Unanswerable> {
    let words = shlex::split(line).ok_or_else(|| Unanswerable::new("a quote in the command is not closed"))?;
    let verb = words.iter().position(|word| word == "patch").unwrap_or(0);
    // In a loop, an earlier kubectl lists the pods.
    let start = words[..verb].iter().rposition(|word| word.ends_with("kubectl")).unwrap_or(0);

    let (mut command, mut operands, mut patch) = (KubectlPatch::default(), Vec::new(), None);
    let mut words = words.iter().enumerate().skip(start);
    while let Some((index, word)) = words.next() {
        let (flag, attached) = match word.split_once('=') {
            _ if !word.starts_with('-') => {
                operands.extend((index > verb).then_some(word.as_str()));
                continue;
            }
            _ if !word.starts_with("--") && word.len() > 2 && word.is_char_boundary(2) => {
                (&word[..2], Some(word[2..].trim_start_matches('=')))
            }
            Some((flag, value)) => (flag, Some(value)),
            None => (word.as_str(), None),
        };
        let mut value = || {
            let value = attached.or_else(|| words.next().map(|(_, word)| word.as_str()));
            value.map(|value| value.trim_end_matches(';').to_owned())
        };
        match flag {
            "-p" | "--patch" => patch = value(),
            "-n" | "--namespace" => command.target.namespace = value(),
            "--subresource" => command.subresource = value(),
            "--type" => command.patch.patch_type = patch_type(&value().unwrap_or_default())?,
            "--patch-file" => return Err(Unanswerable::new("the patch is in a file; paste what that file holds")),
            _ if VALUED.contains(&flag) => drop(value()),
            _ => {}
        }
    }
    command.patch.text = patch.ok_or_else(|| Unanswerable::new("the command has no --patch"))?;
    let named = match operands[..] {
        [first, ..] if first.contains(['/', '$']) => Target::parse(first),
        [kind, name, ..] => Target::parse(&format!("{kind}/{name}")),
        _ => Target::default(),
    };
    command.target = Target { namespace: command.target.namespace, ..named };
    Ok(command)
}

pub(crate) fn patch_type(name: &str) -> Result<PatchType, Unanswerable> {
    serde_json::from_value(name.into()).map_err(|_| {
        Unanswerable::new(format!("there is no patch type {:?}", clipped(name))).with_choices([
            "strategic",
            "merge",
            "json",
        ])
    })
}

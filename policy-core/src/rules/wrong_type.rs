use super::Findings;
use crate::admission::Applied;
use crate::model::strict::FaultKind;

rule! {
    /// A value has the wrong type.
    ///
    /// kubectl reads YAML 1.1, where an unquoted `on`, `yes` or `8080` is not a string, and the server converts
    /// nothing.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web}
    /// spec:
    ///   containers:
    ///   - name: app
    ///     image: web:1
    ///     env:
    ///     - {name: PORT, value: 8080}
    /// ```
    ///
    /// Quote a string, unquote a number, and check dashes and the space after each colon.
    "wrong-type", Error
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    for (head, fault, place) in findings.faults().filter(|(_, fault, _)| fault.templating().is_none()) {
        let FaultKind::WrongType { found, wanted, go_message, typed } = &fault.kind else { continue };
        let draft = findings.add(place, format!("{head} is refused: {} must be {wanted}", fault.path));
        draft.why(format!("The server says: {go_message}"));
        let is_literal = match *wanted {
            "a whole number" => typed.parse::<i32>().is_ok(),
            "true or false" => typed.parse::<bool>().is_ok(),
            _ => false,
        };
        match (*found, *wanted) {
            ("bool" | "number", "a string") => {
                draft.fix(format!("Quote it: \"{typed}\".")).retype(&fault.span, "", typed)
            }
            ("string", _) if is_literal => {
                draft.fix("Remove the quotes.").retype(&fault.span, &format!("\"{typed}\""), typed)
            }
            ("string", "a map") if typed.contains(':') => draft.fix("Did you mean to put a space after the colon?"),
            ("string", _) if is_placeholder(typed) => {
                draft.fix(format!("It looks like a placeholder. Replace it with {wanted}."))
            }
            ("array", "a map") => draft.fix("Did you mean to leave out the dash?"),
            ("object", "a list") => draft.fix("Did you mean to start each item with a dash?"),
            _ => draft.fix(format!("Write {wanted} there.")),
        };
    }
}

/// Such as `GPU_COUNT`.
fn is_placeholder(typed: &str) -> bool {
    typed.len() > 4 && typed.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}

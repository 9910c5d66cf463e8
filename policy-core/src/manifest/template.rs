//! Tells a template that was never rendered from a manifest that is merely broken.

use super::{Problem, Trouble};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Templating {
    Helm,
    /// `{{ name }}` or `{% … %}`: Jinja, Ansible and their like.
    Braces,
    /// `$NAME`, `${NAME}` or `$(NAME)`.
    Variable,
    /// `<name>`, left for the reader to fill in.
    Placeholder,
}

impl Templating {
    /// The kind of hole that `text` holds, if any.
    pub(crate) fn of(text: &str) -> Option<Self> {
        if let Some((_, action)) = text.split_once("{{") {
            const GO_WORDS: [&str; 10] =
                [".", "$", "/*", "include ", "template ", "if ", "range ", "with ", "toYaml ", "define "];
            let words = action.trim_start_matches(['-', ' ']);
            let is_go = action.starts_with('-') || GO_WORDS.iter().any(|word| words.starts_with(word));
            return Some(if is_go { Self::Helm } else { Self::Braces });
        }
        let is_variable = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic() || "{(_".contains(c));
        if text.contains("{%") {
            Some(Self::Braces)
        } else if text.split('$').skip(1).any(is_variable) {
            Some(Self::Variable)
        } else {
            (text.starts_with('<') && text.contains('>')).then_some(Self::Placeholder)
        }
    }
}

/// Puts a syntax error down to the first template action that stands where YAML's own structure should.
pub(super) fn blame(text: &str, problem: Problem) -> Problem {
    if !matches!(problem.trouble, Trouble::Syntax { .. }) {
        return problem;
    }
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        // An action further down than the error is not its cause, and may be data in a block scalar.
        if line_start > problem.span.start {
            break;
        }
        let is_at_fault = problem.span.start < line_start + line.len();
        if let Some(at) = ["{{", "{%"].iter().filter_map(|open| line.find(open)).min() {
            let before = line[..at].trim();
            let is_structural = before.is_empty() || before == "-" || before.ends_with(':');
            if (is_structural || is_at_fault)
                && !before.starts_with('#')
                && let Some(templating) = Templating::of(&line[at..])
            {
                return Problem::new(
                    line_start + at..line_start + line.trim_end().len(),
                    Trouble::Template(templating),
                );
            }
        }
        line_start += line.len();
    }
    problem
}

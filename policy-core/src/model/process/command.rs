//! The program that `command` and `args` end up running, looked for through wrappers and `sh -c`.

use policy_api::Runtime;
use smol_str::format_smolstr;

use super::env::{Content, Env, is_name};
use super::{Field, signs};
use crate::manifest::Node;
use crate::model::Name;
use crate::prose::clipped;

#[derive(Clone, Copy)]
pub(super) struct Word<'t> {
    pub(super) text: &'t str,
    pub(super) field: Field,
    /// The variable that it is part of.
    pub(super) variable: Option<&'t str>,
    /// It stands for words that the manifest does not show.
    pub(super) is_hidden: bool,
}

#[derive(Default)]
pub(super) struct Launch<'t> {
    pub(super) sign: Option<(Runtime, Name)>,
    /// The runtime's own program is run, so that no launch script stands before it.
    pub(super) is_direct: bool,
    /// It only waits, whatever its image could run.
    pub(super) is_idle: bool,
    /// Its program is known to be none of the runtimes.
    pub(super) is_foreign: bool,
    pub(super) arguments: Vec<Word<'t>>,
}

impl Launch<'_> {
    /// Of a command with no sign: it is more than the shell's own syntax, such as the `1` of `2>&1`.
    fn runs_a_program(&self) -> bool {
        self.arguments.first().is_some_and(|word| {
            word.text.starts_with(char::is_alphabetic)
                && !matches!(word.text, "fi" | "done" | "esac" | "wait" | "exit" | "true" | "tee")
        })
    }
}

/// What is handed the words of a command.
#[derive(Clone, Copy, PartialEq)]
enum Runner {
    Kernel,
    Shell,
    /// The image's, which may be anything.
    Entrypoint,
}

/// Also adds to `env` what a script assigns.
pub(super) fn launch<'t>(container: Node<'t>, env: &mut Env<'t>) -> Launch<'t> {
    let words = |key, field: fn(usize) -> Field| {
        container.list(key).enumerate().filter_map(move |(index, word)| {
            Some(Word { text: word.as_str()?, field: field(index), variable: None, is_hidden: false })
        })
    };
    let argv: Vec<_> = words("command", Field::Command).chain(words("args", Field::Args)).collect();
    let Some(script) = script(&argv) else {
        let runner = if container.list("command").len() == 0 { Runner::Entrypoint } else { Runner::Kernel };
        return simple(&argv, env, runner).0;
    };
    let mut launch = Launch::default();
    for command in split(script.text) {
        let words: Vec<_> = command.into_iter().map(|text| Word { text: unquoted(text), ..script }).collect();
        let (next, takes_over) = simple(&words, env, Runner::Shell);
        // Python often only prepares for the program after it, and would pass that off as having no heap to size.
        let was_a_step = matches!(launch.sign, Some((Runtime::Python, _))) && next.runs_a_program();
        if next.sign.is_some() || takes_over || was_a_step || (launch.sign.is_none() && !launch.is_foreign) {
            launch = next;
        }
    }
    launch
}

fn script<'t>(argv: &[Word<'t>]) -> Option<Word<'t>> {
    let shell = argv.iter().position(|word| matches!(base_name(word.text), "sh" | "bash" | "ash" | "dash" | "zsh"))?;
    let is_c = |word: &Word<'_>| word.text.starts_with('-') && !word.text.starts_with("--") && word.text.contains('c');
    argv[shell..].iter().skip_while(|word| !is_c(word)).find(|word| !word.text.starts_with('-')).copied()
}

/// One command, and whether it takes over from those before it: one run with `exec`, or a program of the image's own.
fn simple<'t>(typed: &[Word<'t>], env: &mut Env<'t>, runner: Runner) -> (Launch<'t>, bool) {
    const WRAPPERS: [&str; 11] =
        ["exec", "env", "export", "tini", "dumb-init", "catatonit", "nohup", "--", "then", "else", "do"];
    let (mut start, mut takes_over) = (0, false);
    for word in typed {
        match word.text.split_once('=').filter(|(name, _)| is_name(name)) {
            Some((name, value)) => env.set(name, Content::Text(unquoted(value)), word.field),
            None if WRAPPERS.contains(&base_name(word.text)) => takes_over |= word.text == "exec",
            None => break,
        }
        start += 1;
    }
    let mut arguments = Vec::new();
    typed[start..].iter().for_each(|word| env.expand(*word, runner != Runner::Kernel, &mut arguments));
    let Some(&first) = arguments.first() else { return Default::default() };
    let program = base_name(first.text);

    // Without a command, `node` may as well be an argument of the image's entrypoint, as it is of many CSI drivers.
    let runs_script = || arguments.iter().any(|word| [".js", ".mjs", ".cjs"].iter().any(|it| word.text.ends_with(it)));
    let is_doubtful = match program {
        "node" => {
            let is_elsewhere = first.text != program && !first.text.ends_with("/bin/node");
            (runner == Runner::Entrypoint || is_elsewhere) && !runs_script()
        }
        // Hadoop has a `yarn` too.
        "yarn" => {
            let is_script = |word: &Word<'_>| {
                matches!(word.text.split(':').next(), Some("run" | "start" | "dev" | "serve" | "workspace"))
            };
            !arguments.iter().any(is_script) && !runs_script()
        }
        // A lone word may name a mode of the entrypoint.
        _ => runner == Runner::Entrypoint && arguments.len() == 1,
    };
    let launch = if let Some(runtime) = signs::of_program(program).filter(|_| !is_doubtful) {
        let sign = Some((runtime, format_smolstr!("the command {}", clipped(program))));
        Launch { sign, is_direct: true, arguments: arguments.split_off(1), ..Launch::default() }
    } else if signs::is_foreign(program) {
        Launch { is_foreign: true, ..Launch::default() }
    } else if matches!(program, "echo" | "printf" | "sed" | "grep" | "sleep" | "tail" | "cat") {
        Launch { is_idle: true, ..Launch::default() }
    } else {
        let sign = arguments
            .iter()
            .find_map(|word| Some((of_flag(word.text)?, format_smolstr!("the argument {}", clipped(word.text)))));
        Launch { sign, arguments, ..Launch::default() }
    };
    takes_over |= launch.is_foreign;
    (launch, takes_over || first.text.starts_with(['/', '.']))
}

fn of_flag(flag: &str) -> Option<Runtime> {
    let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| flag.starts_with(prefix));
    if flag == "-jar" || starts_with_any(&["-Xmx", "-Xms", "-XX:"]) {
        return Some(Runtime::Jvm);
    }
    starts_with_any(&["--max-old-space-size=", "--max_old_space_size="]).then_some(Runtime::NodeJs)
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(super) fn unquoted(text: &str) -> &str {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
}

/// A script's commands as words, which keep their quotes. A shell's lexer would not do: it drops the positions of
/// words and cuts `$(( … ))` apart.
pub(super) fn split(script: &str) -> Vec<Vec<&str>> {
    let (mut commands, mut words) = (Vec::new(), Vec::new());
    let mut rest = script;
    while let Some(&first) = rest.as_bytes().first() {
        let length = match first {
            b'\\' if rest[1..].starts_with('\n') => 2,
            b'#' => rest.find('\n').unwrap_or(rest.len()),
            b'\n' | b';' | b'&' | b'|' => {
                commands.extend((!words.is_empty()).then(|| std::mem::take(&mut words)));
                1
            }
            _ if first.is_ascii_whitespace() => 1,
            _ => words.push_mut(&rest[..word_length(rest)]).len(),
        };
        rest = &rest[length..];
    }
    commands.extend((!words.is_empty()).then_some(words));
    commands
}

fn word_length(text: &str) -> usize {
    let (mut quote, mut depth, mut previous) = (None, 0usize, 0);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' if previous == b'\\' && quote.is_none() && depth == 0 && at > 1 => return at - 1,
            _ if previous == b'\\' => {}
            _ if quote.is_some() => quote = quote.filter(|quote| *quote != byte),
            b'"' | b'\'' | b'`' => quote = Some(byte),
            b'(' | b'{' if previous == b'$' || depth > 0 => depth += 1,
            b')' | b'}' => depth = depth.saturating_sub(1),
            _ if depth == 0 && (byte.is_ascii_whitespace() || b";&|".contains(&byte)) => return at,
            _ => {}
        }
        previous = byte;
    }
    text.len()
}

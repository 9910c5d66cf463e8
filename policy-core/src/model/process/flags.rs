//! Each runtime's flags and variables, read weakest first.

use policy_api::Runtime;
use smol_str::format_smolstr;

use super::command::{Launch, Word, unquoted};
use super::env::{Content, Env, reference};
use super::{Knob, Setting, Value, signs};
use crate::model::Name;
use crate::prose::clipped;

pub(super) fn settings<'t>(runtime: Runtime, launch: &Launch<'t>, env: &Env<'t>) -> Vec<Setting> {
    let mut reader = Reader { env, settings: Vec::new(), is_for_script: false };
    match runtime {
        Runtime::Jvm => reader.jvm(launch),
        Runtime::NodeJs => reader.node(launch),
        Runtime::Go => reader.go(),
        Runtime::DotNet => reader.dotnet(),
        Runtime::Python => reader.python(launch),
        Runtime::Unknown => {}
    }
    reader.settings.shrink_to_fit();
    reader.settings
}

/// How a value is written.
#[derive(Clone, Copy)]
enum Syntax {
    JvmSize,
    GoSize,
    Mebibytes,
    Count,
    Percent,
    /// `MaxRAMFraction`: 4 is 25%.
    Fraction,
    /// .NET reads its variables so, with or without `0x`.
    Hexadecimal,
}

const JVM_FLAGS: [(&str, Knob, Syntax); 11] = [
    ("-Xmx", Knob::MaxHeap, Syntax::JvmSize),
    ("-XX:MaxHeapSize=", Knob::MaxHeap, Syntax::JvmSize),
    ("-Xms", Knob::InitialHeap, Syntax::JvmSize),
    ("-XX:InitialHeapSize=", Knob::InitialHeap, Syntax::JvmSize),
    ("-XX:MaxRAMPercentage=", Knob::HeapPercent, Syntax::Percent),
    ("-XX:MaxRAMFraction=", Knob::HeapPercent, Syntax::Fraction),
    ("-XX:MinRAMPercentage=", Knob::SmallHeapPercent, Syntax::Percent),
    ("-XX:MaxRAM=", Knob::MaxRam, Syntax::JvmSize),
    ("-XX:MaxDirectMemorySize=", Knob::DirectMemory, Syntax::JvmSize),
    ("-XX:MaxMetaspaceSize=", Knob::Metaspace, Syntax::JvmSize),
    ("-XX:ActiveProcessorCount=", Knob::Processors, Syntax::Count),
];

impl Syntax {
    fn unit(self, suffix: &str) -> Option<f64> {
        let power = match self {
            Self::JvmSize => ["", "k", "m", "g", "t"].iter().position(|unit| unit.eq_ignore_ascii_case(suffix))?,
            Self::GoSize if suffix == "B" => 0,
            Self::GoSize => ["", "KiB", "MiB", "GiB", "TiB"].iter().position(|unit| *unit == suffix)?,
            Self::Mebibytes if suffix.is_empty() => 2,
            Self::Count if suffix.is_empty() => 0,
            _ => return None,
        };
        Some((1u64 << (10 * power)) as f64)
    }

    fn parse(self, text: &str) -> Option<f64> {
        let number = match self {
            Self::Percent => text.parse().ok().filter(|percent| *percent <= 100.0)?,
            Self::Fraction => 100.0 / Self::Count.parse(text)?,
            Self::Hexadecimal => u64::from_str_radix(text.trim_start_matches("0x"), 16).ok()? as f64,
            _ => {
                let (digits, suffix) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
                digits.parse::<u64>().ok()? as f64 * self.unit(suffix)?
            }
        };
        (number > 0.0 && number < i64::MAX as f64).then_some(number)
    }
}

struct Reader<'a, 't> {
    env: &'a Env<'t>,
    settings: Vec<Setting>,
    is_for_script: bool,
}

impl<'t> Reader<'_, 't> {
    fn jvm(&mut self, launch: &Launch<'t>) {
        self.jvm_options(&self.env.options("JAVA_TOOL_OPTIONS"));
        self.jvm_options(&self.env.options("JDK_JAVA_OPTIONS"));
        if !launch.is_direct {
            self.is_for_script = true;
            signs::LAUNCH_SCRIPT_VARIABLES.iter().for_each(|name| self.jvm_options(&self.env.options(name)));
            self.is_for_script = false;
        }
        self.jvm_options(before_application(launch));
        self.jvm_options(&self.env.options("_JAVA_OPTIONS"));
    }

    fn jvm_options(&mut self, words: &[Word<'t>]) {
        for word in words {
            match word.text {
                // A file of options, or what a command prints.
                text if word.is_hidden || text.starts_with(['@', '$', '`']) => self.hide(word),
                "-XX:-UseContainerSupport" => self.set(Knob::FollowsCgroup, Value::Number(0.0), word),
                "-XX:+UseContainerSupport" => self.set(Knob::FollowsCgroup, Value::Number(1.0), word),
                text => {
                    let known = |(flag, knob, syntax): &(&str, _, _)| Some((text.strip_prefix(flag)?, *knob, *syntax));
                    if let Some((value, knob, syntax)) = JVM_FLAGS.iter().find_map(known) {
                        self.set(knob, self.value(value, syntax), word);
                    }
                }
            }
        }
    }

    fn node(&mut self, launch: &Launch<'t>) {
        let is_script = |word: &&Word<'_>| {
            !word.text.starts_with('-') && [".js", ".mjs", ".cjs"].iter().any(|it| word.text.ends_with(it))
        };
        let is_preloaded =
            |at: usize| at > 0 && matches!(launch.arguments[at - 1].text, "-r" | "--require" | "--import");
        let own = launch.arguments.iter().enumerate().take_while(|(at, word)| !is_script(word) || is_preloaded(*at));
        for word in self.env.options("NODE_OPTIONS").iter().chain(own.map(|(_, word)| word)) {
            match word.text.split_once('=') {
                _ if word.is_hidden => self.hide(word),
                Some(("--max-old-space-size" | "--max_old_space_size", value)) => {
                    self.set(Knob::MaxHeap, self.value(value, Syntax::Mebibytes), word);
                }
                _ => {}
            }
        }
    }

    fn go(&mut self) {
        if !matches!(self.env.get("GOMEMLIMIT").map(|variable| variable.content), Some(Content::Text("off"))) {
            self.variable("GOMEMLIMIT", Knob::MaxHeap, Syntax::GoSize);
        }
        self.variable("GOMAXPROCS", Knob::Processors, Syntax::Count);
        for word in self.env.options("GODEBUG") {
            if let Some(text) =
                word.text.split(',').find(|it| matches!(*it, "updatemaxprocs=0" | "containermaxprocs=0"))
            {
                self.set(Knob::FollowsCgroup, Value::Number(0.0), &Word { text, ..word });
            }
        }
    }

    fn dotnet(&mut self) {
        for prefix in ["COMPlus", "DOTNET"] {
            self.variable(&format!("{prefix}_GCHeapHardLimit"), Knob::MaxHeap, Syntax::Hexadecimal);
            self.variable(&format!("{prefix}_GCHeapHardLimitPercent"), Knob::HeapPercent, Syntax::Hexadecimal);
        }
        self.variable("DOTNET_PROCESSOR_COUNT", Knob::Processors, Syntax::Count);
    }

    fn python(&mut self, launch: &Launch<'t>) {
        self.variable("WEB_CONCURRENCY", Knob::Workers, Syntax::Count);
        let is_gunicorn = launch.sign.as_ref().is_some_and(|(_, sign)| sign.ends_with("gunicorn"))
            || launch.arguments.iter().any(|word| word.text == "gunicorn");
        for words in [&self.env.options("GUNICORN_CMD_ARGS")[..], if is_gunicorn { &launch.arguments } else { &[] }] {
            for (at, word) in words.iter().enumerate() {
                let next = words.get(at + 1).filter(|_| matches!(word.text, "-w" | "--workers")).map(|next| next.text);
                if let Some(count) = next.or_else(|| word.text.strip_prefix("--workers=")) {
                    let text = &format!("--workers={}", clipped(count));
                    self.set(Knob::Workers, self.value(count, Syntax::Count), &Word { text, ..*word });
                }
            }
        }
    }

    /// A variable whose whole value is the setting.
    fn variable(&mut self, name: &str, knob: Knob, syntax: Syntax) {
        let Some(variable) = self.env.get(name) else { return };
        let (value, text) = match variable.content {
            Content::Text("") => return,
            Content::Text(text) => (self.value(text, syntax), format!("{name}={}", clipped(text))),
            Content::Downward(_) | Content::Elsewhere => (self.value(&format!("${name}"), syntax), name.to_owned()),
        };
        self.set(knob, value, &Word { text: &text, field: variable.field, variable: None, is_hidden: false });
    }

    fn value(&self, text: &str, syntax: Syntax) -> Value {
        let literal = |text: &str| syntax.parse(text).map_or(Value::Unknown, Value::Number);
        let is_computed = |text: &str| text.contains(['$', '`']);
        let text = unquoted(text);
        let Some((name, suffix)) = reference(text) else {
            return if is_computed(text) { Value::Hidden } else { literal(text) };
        };
        match self.env.get(name).map(|variable| variable.content) {
            Some(Content::Text(value)) if self.env.affords(value) && !is_computed(value) => {
                literal(&[value, suffix].concat())
            }
            Some(Content::Downward(index)) => {
                syntax.unit(suffix).map_or(Value::Hidden, |unit| Value::Downward { index, unit })
            }
            Some(Content::Elsewhere) => Value::Unknown,
            _ => Value::Hidden,
        }
    }

    /// Options that cannot be seen may set the heap, and so beat every weaker setting of it.
    fn hide(&mut self, word: &Word<'_>) {
        let text = word.variable.filter(|_| word.text.is_empty()).unwrap_or(word.text);
        self.set(Knob::MaxHeap, Value::Hidden, &Word { text, variable: None, ..*word });
    }

    fn set(&mut self, knob: Knob, value: Value, word: &Word<'_>) {
        let typed = match word.variable {
            Some(variable) => format_smolstr!("{} in {}", clipped(word.text), clipped(variable)),
            None => Name::from(clipped(word.text)),
        };
        self.settings.retain(|setting| setting.knob != knob);
        self.settings.push(Setting { knob, value, typed, field: word.field, is_for_script: self.is_for_script });
    }
}

/// What follows the jar or the main class goes to the application, and the JVM never sees it.
fn before_application<'a, 't>(launch: &'a Launch<'t>) -> &'a [Word<'t>] {
    let takes_operand =
        |flag: &str| matches!(flag, "-cp" | "-classpath" | "-p") || (flag.starts_with("--") && !flag.contains('='));
    let mut previous = "";
    let end = launch.arguments.iter().position(|word| {
        let is_operand = takes_operand(std::mem::replace(&mut previous, word.text));
        let is_class = launch.is_direct && !is_operand && word.text.starts_with(char::is_alphabetic);
        is_class || word.text == "-jar"
    });
    // `-jar` itself takes no operand: options may stand between it and the file.
    let (before, rest) = launch.arguments.split_at(end.unwrap_or(launch.arguments.len()));
    &launch.arguments[..before.len() + rest.iter().take_while(|word| word.text.starts_with('-')).count()]
}

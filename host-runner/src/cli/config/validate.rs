//! A config that cannot do what it says is refused, with the place of the fault.

use podfit::api::{CheckRequest, Config, Options, RuleLevel, Suppression};
use podfit::{Engine, Error, Limits};
use serde::Deserialize;
use serde_yaml::Value;

use super::Project;
use super::Step::{self, Index, Key};
use crate::status::Failure;

const VERSION: &str = "podfit/v1";

impl Project {
    pub(super) fn parse(&self) -> Result<Config, Failure> {
        self.refuse_deep_brackets()?;
        let documents = || serde_yaml::Deserializer::from_str(&self.text);
        // Read untyped first: that refuses a repeated key, and a later version may have fields that this one lacks.
        let mut filled = Vec::new();
        for (index, document) in documents().enumerate() {
            let value =
                Value::deserialize(document).map_err(|error| self.slip().unwrap_or_else(|| self.unparsed(&error)))?;
            filled.extend((!value.is_null()).then_some((index, value)));
        }
        let opening = format!("a config starts with `apiVersion: {VERSION}` and `kind: Config`");
        let (index, value) = match filled.as_slice() {
            [] => return Err(self.fault(&[], format!("the file is empty; {opening}"))),
            [only] => only,
            _ => return Err(self.fault(&[], "the file has several documents, and a config is one")),
        };
        match value["apiVersion"].as_str() {
            Some(VERSION) if value["kind"] == "Config" => {}
            Some(version) if version != VERSION && version.starts_with("podfit/") => {
                let message = format!("this podfit reads a config of {VERSION}; {version} needs a later one");
                return Err(self.fault(&[Key("apiVersion")], message));
            }
            Some(VERSION) => return Err(self.fault(&[Key("kind")], opening)),
            _ => return Err(self.fault(&[Key("apiVersion")], opening)),
        }
        let document = documents().nth(*index).expect("it was there a moment ago");
        Config::deserialize(document).map_err(|error| self.unparsed(&error))
    }

    /// The parser's time grows with the square of their depth, and it counts that only afterwards.
    fn refuse_deep_brackets(&self) -> Result<(), Failure> {
        const DEEPEST: usize = 200;
        let mut depth = 0_usize;
        for (text, line) in self.text.lines().zip(1_u32..) {
            for byte in text.bytes() {
                depth += usize::from(matches!(byte, b'[' | b'{'));
                depth = depth.saturating_sub(usize::from(matches!(byte, b']' | b'}')));
                if depth > DEEPEST {
                    let file = self.file.display();
                    return Err(Failure::Invalid(format!("{file}:{line}:1: more than {DEEPEST} brackets are open")));
                }
            }
        }
        Ok(())
    }

    /// What editors and web pages leave in YAML. The parser's own messages do not name these.
    fn slip(&self) -> Option<Failure> {
        self.text.lines().zip(1..).find_map(|(text, line)| {
            let slip = match text.trim_start_matches(' ') {
                text if text.starts_with('\t') => "YAML is indented with spaces, and this line has a tab",
                text if text.starts_with("```") => "this is a Markdown code fence; remove the line",
                text if text.contains(":\u{a0}") => "a no-break space follows the colon; type a space there",
                _ => return None,
            };
            Some(Failure::Invalid(format!("{}:{line}:1: {slip}", self.file.display())))
        })
    }

    fn unparsed(&self, error: &serde_yaml::Error) -> Failure {
        let (line, column) = error.location().map_or((1, 1), |place| (place.line(), place.column()));
        let message = error.to_string().replacen(&format!(" at line {line} column {column}"), "", 1);
        Failure::Invalid(format!("{}:{line}:{column}: {message}", self.file.display()))
    }

    /// Only the module knows the releases and the rules, so it is asked about each value alone.
    pub(super) fn validate(&self) -> Result<(), Failure> {
        let mut session = Engine::new()?.session(Limits::default());
        let mut attempt = |at: &[Step<'_>], options| match session.ask(CheckRequest::from(options)) {
            Err(Error::Unanswerable(refusal)) if refusal.choices.is_empty() => Err(self.fault(at, refusal)),
            Err(Error::Unanswerable(refusal)) => {
                Err(self.fault(at, format!("{refusal} (choose from {})", refusal.choices.join(", "))))
            }
            outcome => outcome.map(drop).map_err(Failure::from),
        };
        let rule = |name: &String| Options { rules: [(name.clone(), RuleLevel::Off)].into(), ..Options::default() };
        let Config { kube_version, feature_gates, rules, ignore, webhook, .. } = &self.config;

        if kube_version.is_some() {
            let release = Options { kube_version: kube_version.clone(), ..Options::default() };
            attempt(&[Key("kubeVersion")], release.clone())?;
            attempt(&[Key("featureGates")], Options { feature_gates: feature_gates.clone(), ..release })?;
        }
        for name in rules.keys() {
            attempt(&[Key("rules"), Key(name)], rule(name))?;
        }
        for (index, entry) in ignore.iter().enumerate() {
            let suppression =
                Suppression { rules: entry.rules.clone(), kind: entry.kind.clone(), ..Suppression::default() };
            let options = Options { suppressions: vec![suppression], ..Options::default() };
            attempt(&[Key("ignore"), Index(index)], options)?;
        }
        for (index, name) in webhook.deny.rules.iter().enumerate() {
            attempt(&[Key("webhook"), Key("deny"), Key("rules"), Index(index)], rule(name))?;
        }
        Ok(())
    }
}

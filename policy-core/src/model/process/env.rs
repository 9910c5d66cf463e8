//! A container's variables, and the words that references to them stand for.

use std::cell::Cell;

use policy_api::Runtime;
use rustc_hash::FxHashMap;

use super::command::{Word, split, unquoted};
use super::{Field, signs};
use crate::manifest::Node;
use crate::model::{CPU, MEMORY, Name, Quantity, Section, name_at, optional_name_at};

/// Variables can refer to each other many times over, or in a ring. Past these limits a value counts as hidden.
const DEEPEST_REFERENCE: u8 = 8;
const EXPANDED_BYTES: usize = 1 << 17;

/// A variable that the kubelet fills from `resourceFieldRef` when the container starts.
#[derive(Debug, PartialEq)]
pub(crate) struct Downward {
    pub(crate) name: Name,
    /// Absent for the container's own size.
    pub(crate) container: Option<Name>,
    pub(crate) section: Section,
    pub(crate) resource: &'static str,
    /// In bytes or millicores; positive.
    pub(crate) divisor: i64,
}

impl Downward {
    fn read(name: &str, selector: Node<'_>) -> Option<Self> {
        let field = name_at(selector, "resource");
        let (section, resource) = field.split_once('.')?;
        let resource = [CPU, MEMORY].into_iter().find(|known| *known == resource)?;
        let divisor = selector.get("divisor").and_then(|divisor| Quantity::read(divisor).ok());
        let divisor = divisor.filter(|divisor| divisor.is_positive()).unwrap_or(Quantity::count(1));
        Some(Self {
            name: name.into(),
            container: optional_name_at(selector, "containerName"),
            section: Section::BOTH.into_iter().find(|known| known.key() == section)?,
            resource,
            divisor: if resource == CPU { divisor.milli_value() } else { divisor.value() },
        })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Content<'t> {
    Text(&'t str),
    /// An index into [`Env::downward`].
    Downward(usize),
    /// From a ConfigMap, a Secret or the like.
    Elsewhere,
}

#[derive(Clone, Copy)]
pub(super) struct Variable<'t> {
    pub(super) name: &'t str,
    pub(super) content: Content<'t>,
    pub(super) field: Field,
    /// The one of the same name that it replaces, to which its own value may refer.
    replaces: Option<usize>,
}

pub(super) struct Env<'t> {
    variables: Vec<Variable<'t>>,
    last: FxHashMap<&'t str, usize>,
    pub(super) downward: Vec<Downward>,
    pub(super) has_env_from: bool,
    budget: Cell<usize>,
}

impl<'t> Env<'t> {
    pub(super) fn read(container: Node<'t>) -> Self {
        let (variables, last, downward) = Default::default();
        let has_env_from = container.list("envFrom").len() > 0;
        let mut env = Self { variables, last, downward, has_env_from, budget: Cell::new(EXPANDED_BYTES) };
        for (index, variable) in container.list("env").enumerate() {
            let name = variable.text("name").unwrap_or_default();
            let content = match variable.get("valueFrom") {
                None => Content::Text(variable.text("value").unwrap_or_default()),
                Some(from) => match from.get("resourceFieldRef").and_then(|selector| Downward::read(name, selector)) {
                    None => Content::Elsewhere,
                    Some(downward) => {
                        env.downward.push(downward);
                        Content::Downward(env.downward.len() - 1)
                    }
                },
            };
            env.set(name, content, Field::Env(index));
        }
        env.downward.shrink_to_fit();
        env
    }

    pub(super) fn set(&mut self, name: &'t str, content: Content<'t>, field: Field) {
        let replaces = self.last.insert(name, self.variables.len());
        self.variables.push(Variable { name, content, field, replaces });
    }

    pub(super) fn get(&self, name: &str) -> Option<Variable<'t>> {
        self.last.get(name).map(|index| self.variables[*index])
    }

    /// The runtimes that variables are named for.
    pub(super) fn hints(&self) -> impl Iterator<Item = (Runtime, &'t str)> {
        self.variables.iter().filter_map(|variable| Some((signs::of_variable(variable.name)?, variable.name)))
    }

    /// Takes the length of a text that is about to be expanded from the budget, if it is there.
    pub(super) fn affords(&self, text: &str) -> bool {
        self.budget.get().checked_sub(text.len() + 1).map(|rest| self.budget.set(rest)).is_some()
    }

    /// The words of a variable that holds options.
    pub(super) fn options(&self, name: &str) -> Vec<Word<'t>> {
        let mut words = Vec::new();
        if let Some(variable) = self.get(name) {
            self.expand_variable(variable, true, 0, &mut words);
        }
        words
    }

    /// Adds a word, or what it stands for if it is a reference. Only a shell or a script `splits` that at its spaces.
    pub(super) fn expand(&self, word: Word<'t>, splits: bool, words: &mut Vec<Word<'t>>) {
        self.expand_word(word, None, splits, 0, words);
    }

    fn expand_word(
        &self,
        word: Word<'t>,
        within: Option<Variable<'t>>,
        splits: bool,
        depth: u8,
        words: &mut Vec<Word<'t>>,
    ) {
        let Some((name, "")) = reference(word.text) else { return words.push(word) };
        let variable = match within.filter(|within| within.name == name) {
            Some(within) => within.replaces.map(|index| self.variables[index]),
            None => self.get(name),
        };
        match variable {
            Some(variable) if !matches!(variable.content, Content::Downward(_)) => {
                self.expand_variable(variable, splits, depth + 1, words);
            }
            Some(_) => words.push(word),
            None if self.has_env_from || word.text.contains(":-") => words.push(Word { is_hidden: true, ..word }),
            None => {}
        }
    }

    fn expand_variable(&self, variable: Variable<'t>, splits: bool, depth: u8, words: &mut Vec<Word<'t>>) {
        let word = |text| Word { text, field: variable.field, variable: Some(variable.name), is_hidden: false };
        match variable.content {
            Content::Text(text) if depth < DEEPEST_REFERENCE && self.affords(text) => {
                let texts = if splits { split(text).concat() } else { vec![text] };
                for text in texts {
                    self.expand_word(word(unquoted(text)), Some(variable), splits, depth, words);
                }
            }
            _ => words.push(Word { is_hidden: true, ..word("") }),
        }
    }
}

/// The name in a leading `$(NAME)`, `${NAME}`, `${NAME:-default}` or `$NAME`, and the text after it.
pub(super) fn reference(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('$')?;
    let (name, rest) = if let Some(inside) = text.strip_prefix('(') {
        inside.split_once(')')?
    } else if let Some(inside) = text.strip_prefix('{') {
        inside.split_once('}').map(|(name, rest)| (name.split_once(":-").map_or(name, |(name, _)| name), rest))?
    } else {
        text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()))
    };
    is_name(name).then_some((name, rest))
}

pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_in_name)
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

//! The fields of the kinds that podfit reads: their types, the releases that have them, and their merge keys.
//!
//! Each table is a list of structs. A struct is its name, then a line a field, indented by a space:
//! `name type [key=MERGE_KEY] [since=MINOR] [until=MINOR] [| CONSTRAINTS]`. A line ` ...` allows any other field.
//! The constraints are a CRD's, as JSON.

#[cfg(test)]
mod scenario;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Written by tests/tools/field-table.
const BUILT_IN: &str = include_str!("schema/built-in.txt");
const CUSTOM: &str = include_str!("schema/custom.txt");
/// Written by tests/tools/crd-table.
const CAPACITY: &str = include_str!("schema/capacity.txt");

static STRUCTS: LazyLock<Structs> = LazyLock::new(Structs::read);

struct Structs {
    by_name: FxHashMap<&'static str, usize>,
    all: Vec<Struct>,
}

pub(crate) struct Struct {
    pub(crate) name: &'static str,
    pub(crate) fields: Vec<Field>,
    pub(crate) is_open: bool,
}

pub(crate) struct Field {
    pub(crate) name: &'static str,
    pub(crate) shape: Shape,
    pub(crate) merge_key: Option<&'static str>,
    /// The minor versions that have it, unless all do.
    pub(crate) releases: Option<RangeInclusive<u8>>,
    /// Unparsed, since most input has no use for them.
    pub(crate) constraints: &'static str,
}

pub(crate) enum Shape {
    Any,
    Bool,
    Int32,
    Int64,
    Float,
    String,
    IntOrString,
    Quantity,
    List(Box<Shape>),
    Map(Box<Shape>),
    Struct(usize),
}

impl Struct {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        STRUCTS.by_name.get(name).map(|index| &STRUCTS.all[*index])
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| super::same(field.name, name))
    }
}

impl Shape {
    /// The struct that this is, or is a list of.
    pub(crate) fn as_struct(&self) -> Option<&'static Struct> {
        match self {
            Self::Struct(index) => Some(&STRUCTS.all[*index]),
            Self::List(item) => item.as_struct(),
            _ => None,
        }
    }
}

impl Structs {
    fn read() -> Self {
        let lines = || {
            [BUILT_IN, CUSTOM, CAPACITY]
                .into_iter()
                .flat_map(str::lines)
                .filter(|line| !line.is_empty() && !line.starts_with('#'))
        };
        let by_name = lines().filter(|line| !line.starts_with(' ')).zip(0..).collect();
        let mut structs = Self { by_name, all: Vec::new() };
        for line in lines() {
            let field = line.strip_prefix(' ').map(|field| structs.field(field));
            match (field, structs.all.last_mut()) {
                (Some(Some(field)), Some(current)) => current.fields.push(field),
                (Some(None), Some(current)) => current.is_open = true,
                _ => structs.all.push(Struct { name: line, fields: Vec::new(), is_open: false }),
            }
        }
        structs
    }

    fn field(&self, line: &'static str) -> Option<Field> {
        let (line, constraints) = line.split_once('|').unwrap_or((line, ""));
        let mut words = line.split(' ');
        let mut field = Field {
            name: words.next()?,
            shape: self.shape(words.next()?),
            merge_key: None,
            releases: None,
            constraints,
        };
        for (option, value) in words.filter_map(|word| word.split_once('=')) {
            let (since, until) = field.releases.clone().unwrap_or(0..=u8::MAX).into_inner();
            match (option, value.parse()) {
                ("since", Ok(minor)) => field.releases = Some(minor..=until),
                ("until", Ok(minor)) => field.releases = Some(since..=minor),
                _ => field.merge_key = Some(value),
            }
        }
        Some(field)
    }

    fn shape(&self, text: &str) -> Shape {
        match text {
            "any" => Shape::Any,
            "bool" => Shape::Bool,
            "int32" => Shape::Int32,
            "int64" => Shape::Int64,
            "float" => Shape::Float,
            "string" => Shape::String,
            "IntOrString" => Shape::IntOrString,
            "Quantity" => Shape::Quantity,
            _ => match text.split_at_checked(2) {
                Some(("[]", item)) => Shape::List(Box::new(self.shape(item))),
                Some(("{}", value)) => Shape::Map(Box::new(self.shape(value))),
                _ => Shape::Struct(self.by_name[text]),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_name_each_struct_once_and_only_known_types() {
        assert_eq!(STRUCTS.all.len(), STRUCTS.by_name.len());
        let containers = Struct::named("PodSpec").unwrap().field("containers").unwrap();
        assert_eq!(containers.merge_key, Some("name"));
        let rules = containers.shape.as_struct().unwrap().field("restartPolicyRules").unwrap();
        assert_eq!(rules.releases, Some(34..=u8::MAX));
    }
}

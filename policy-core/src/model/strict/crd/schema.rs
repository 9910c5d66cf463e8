//! OpenAPI validation, as kube-openapi does it: types, required fields, enums, bounds and patterns.

use std::ops::Range;
use std::rc::Rc;

use regex_lite::Regex;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Fault, FaultKind, NOT_CHECKED, Rules, Violation, class, node_config, present, quota, typed};
use crate::limits;
use crate::manifest::schema::{Shape, Struct};
use crate::manifest::{Node, Value};
use crate::prose::{clipped, closest, counted};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Constraints {
    required: bool,
    #[serde(rename = "enum")]
    choices: Vec<serde_json::Value>,
    pattern: Option<String>,
    /// Of a number, or of the length of anything else.
    min: Option<i64>,
    max: Option<i64>,
    /// Of a list's items or a map's values.
    each: Option<Box<Constraints>>,
}

thread_local! {
    static PATTERNS: std::cell::RefCell<FxHashMap<String, Option<Regex>>> = Default::default();
}

pub(super) fn matches(pattern: &str, text: &str) -> bool {
    PATTERNS.with_borrow_mut(|patterns| {
        let regex = patterns.entry(pattern.to_owned()).or_insert_with(|| Regex::new(pattern).ok());
        regex.as_ref().is_none_or(|regex| regex.is_match(text))
    })
}

pub(super) fn validate(object: Node<'_>, schema: &'static Struct, is_partial: bool) -> Vec<Fault> {
    let mut walk = Walk { is_partial, ..Walk::default() };
    let kind = object.get("kind").unwrap_or(object);
    walk.fields(object, schema, "", kind.span());
    let Some(blocker) = walk.blocker else {
        // One value's pattern and CEL rule are one fault.
        for broken in walk.broken {
            let same = walk.faults.iter_mut().find(|fault| fault.span == broken.span && fault.path == broken.path);
            match (same.map(|fault| &mut fault.kind), broken.kind) {
                (Some(FaultKind::Invalid(known)), FaultKind::Invalid(new)) if known.typed == new.typed => {
                    **known = Violation { says: format!("{}; {}", known.says, new.says), ..*new };
                }
                (_, kind) => walk.faults.push(Fault { kind, ..broken }),
            }
        }
        return walk.faults;
    };
    match &mut walk.faults[blocker].kind {
        FaultKind::Invalid(violation) => violation.says.extend(["; ", NOT_CHECKED]),
        FaultKind::WrongType { go_message, .. } => go_message.extend(["; ", NOT_CHECKED]),
        _ => {}
    }
    walk.faults
}

#[derive(Default)]
struct Walk {
    is_partial: bool,
    constraints: FxHashMap<&'static str, Rc<Constraints>>,
    faults: Vec<Fault>,
    /// The first of them that keeps the server from running the CEL rules.
    blocker: Option<usize>,
    /// What those rules find.
    broken: Vec<Fault>,
}

/// Where a value stands.
struct Spot<'a> {
    path: &'a str,
    /// Its key, or itself in a list.
    label: Range<usize>,
    /// The field that it is, or is in.
    field: &'static str,
}

impl Walk {
    fn fields(&mut self, node: Node<'_>, schema: &'static Struct, path: &str, label: Range<usize>) {
        for field in schema.fields.iter().filter(|field| !path.is_empty() || field.name == "spec") {
            let read = || Rc::new(serde_json::from_str(field.constraints).unwrap_or_default());
            let constraints = Rc::clone(self.constraints.entry(field.constraints).or_insert_with(read));
            let inner = || if path.is_empty() { field.name.to_owned() } else { format!("{path}.{}", field.name) };
            match node.get(field.name).zip(super::key_at(node, field.name)) {
                Some((value, key)) => {
                    let spot = Spot { path: &inner(), label: key.span(), field: field.name };
                    self.value(value, &field.shape, &constraints, &spot);
                }
                None if constraints.required && !self.is_partial => {
                    let (path, fix) = (inner(), format!("Add `{}`.", field.name));
                    let violation =
                        Violation::new(format!("{path} is missing"), format!("{path}: Required value"), fix);
                    self.block(violation.at(&path, label.clone()));
                }
                None => {}
            }
        }
    }

    fn value(&mut self, node: Node<'_>, shape: &'static Shape, constraints: &Constraints, spot: &Spot<'_>) {
        if self.faults.len() >= limits::FAULTS_PER_OBJECT {
            return;
        }
        let none = Constraints::default();
        let each = constraints.each.as_deref().unwrap_or(&none);
        match (shape, node.value(), node.as_integer()) {
            (Shape::Bool, Value::Bool(_), _) => {}
            (Shape::Int64 | Shape::IntOrString, _, Some(number)) => self.number(node, number, constraints, spot.path),
            (Shape::String | Shape::IntOrString, Value::String(text), _) => {
                self.text(node, text, constraints, spot.path)
            }
            (Shape::List(item_shape), Value::List, _) => {
                self.size(node.items().len(), "items", constraints, spot);
                for (index, item) in node.items().enumerate() {
                    let path = &format!("{}[{index}]", spot.path);
                    self.value(item, item_shape, each, &Spot { path, label: item.span(), field: spot.field });
                }
                return;
            }
            (Shape::Map(value_shape), Value::Map, _) => {
                self.size(present(node).count(), "properties", constraints, spot);
                for (key, value) in present(node) {
                    let path = &format!("{}.{key}", spot.path);
                    self.value(value, value_shape, each, &Spot { path, label: value.span(), field: "" });
                }
            }
            (Shape::Struct(_), Value::Map, _) => {
                self.size(present(node).count(), "properties", constraints, spot);
                shape.as_struct().into_iter().for_each(|it| self.fields(node, it, spot.path, spot.label.clone()));
            }
            _ => return self.wrong_type(node, shape, constraints, spot.path),
        }
        if self.blocker.is_none() && self.broken.len() < limits::FAULTS_PER_OBJECT {
            let rules = &mut Rules { path: spot.path, node, faults: &mut self.broken };
            match spot.field {
                "resources" => quota::limits(rules),
                "spec" => class::spec(rules),
                "priorities" => class::rung(rules),
                field => node_config::check(field, rules),
            }
        }
    }

    fn number(&mut self, node: Node<'_>, number: i64, constraints: &Constraints, path: &str) {
        if let Some((says, bound)) = out_of_bounds(number as f64, constraints, path) {
            let fix = match (constraints.min, constraints.max) {
                (Some(min), Some(max)) => format!("Use a number from {min} to {max}."),
                _ => format!("Use {bound}."),
            };
            self.faults.push(Violation::new(format!("{path} must be {bound}"), says, fix).of_value(path, node));
        }
        self.choice(node, &number.into(), constraints, path);
    }

    fn text(&mut self, node: Node<'_>, text: &str, constraints: &Constraints, path: &str) {
        let length = text.chars().count() as i64;
        if let Some(max) = constraints.max.filter(|max| length > *max) {
            let says = format!("{path}: Too long: may not be more than {max} bytes");
            let fix = match path.ends_with("machineFamily") && text.contains('-') {
                true => "Did you mean `machineType`? A family is only the part before the first dash.".to_owned(),
                false => format!("Shorten it from {length} characters to {max}."),
            };
            self.block(Violation::new(format!("{path} is too long"), says, fix).of_value(path, node));
        } else if let Some(min) = constraints.min.filter(|min| length < *min) {
            let says = invalid(path, format_args!("{text:?}"), &format!("should be at least {min} chars long"));
            self.faults.push(Violation::new(format!("{path} is empty"), says, "Give it a value.").of_value(path, node));
        } else if let Some(pattern) = constraints.pattern.as_ref().filter(|pattern| !matches(pattern, text)) {
            let says = invalid(path, format_args!("{text:?}"), &format!("should match '{pattern}'"));
            let fix = match path.contains(".taints[") && length == 2 {
                true => "The pattern takes one character, or three and more, but never two. Lengthen the value.",
                false => "Write it so that it matches the pattern.",
            };
            let problem = format!("{:?} does not have the form that {path} takes", clipped(text));
            self.faults.push(Violation::new(problem, says, fix).of_value(path, node));
        }
        self.choice(node, &text.into(), constraints, path);
    }

    fn choice(&mut self, node: Node<'_>, value: &serde_json::Value, constraints: &Constraints, path: &str) {
        if constraints.choices.is_empty() || constraints.choices.contains(value) {
            return;
        }
        let choices = spelt(constraints);
        let mend = closest(typed(node), choices.iter().map(String::as_str)).filter(|_| value.is_string());
        let fix =
            mend.map_or_else(|| format!("Use one of {}.", choices.join(", ")), |it| format!("Did you mean {it}?"));
        let problem = format!("{path} cannot be {:?}", clipped(typed(node)));
        let violation = Violation::new(problem, unsupported(path, value, constraints), fix);
        self.block(Violation { mend: mend.map(str::to_owned), ..violation }.of_value(path, node));
    }

    fn size(&mut self, size: usize, noun: &str, constraints: &Constraints, spot: &Spot<'_>) {
        let path = spot.path;
        if let Some(max) = constraints.max.filter(|max| size as i64 > *max) {
            let says = format!("{path}: Too many: {size}: must have at most {}", counted(max, "item"));
            let violation = Violation::new(format!("{path} has {size} entries"), says, format!("Keep at most {max}."));
            self.block(violation.at(path, spot.label.clone()));
        } else if let Some(min) = constraints.min.filter(|min| (size as i64) < *min) {
            let says = invalid(path, size, &format!("should have at least {min} {noun}"));
            let violation = Violation::new(format!("{path} is empty"), says, "Fill it in, or remove it.");
            self.faults.push(violation.at(path, spot.label.clone()));
        }
    }

    fn wrong_type(&mut self, node: Node<'_>, shape: &Shape, constraints: &Constraints, path: &str) {
        let (found, sent) = match node.value() {
            Value::Null => ("null", "null"),
            Value::Bool(_) => ("bool", "boolean"),
            Value::Number(_) => ("number", if node.as_integer().is_some() { "integer" } else { "number" }),
            Value::String(_) => ("string", "string"),
            Value::List => ("array", "array"),
            Value::Map => ("object", "object"),
        };
        let (wanted, name) = match shape {
            Shape::Bool => ("true or false", "boolean"),
            Shape::Int64 => ("a whole number", "integer"),
            Shape::IntOrString => ("a whole number", "integer,string"),
            Shape::List(_) => ("a list", "array"),
            Shape::Map(_) | Shape::Struct(_) => ("a map", "object"),
            _ => ("a string", "string"),
        };
        let must_be =
            |name: &str| invalid(path, format_args!("{sent:?}"), &format!("must be of type {name}: {sent:?}"));
        let mut says = vec![must_be(name)];
        if matches!(shape, Shape::IntOrString) {
            says.push(format!("<nil>: Invalid value: \"\": {path:?} must validate at least one schema (anyOf)"));
            says.push(must_be("integer"));
        }
        if let (Shape::Int64, Value::Number(text)) = (shape, node.value()) {
            says.extend(text.parse().ok().and_then(|number| out_of_bounds(number, constraints, path)).map(|it| it.0));
        }
        if !constraints.choices.is_empty() {
            says.push(unsupported(path, &node.to_json(), constraints));
        }
        let says = says.join("; ");
        self.block(match shape {
            Shape::IntOrString if found == "number" => quota::violation(path, node, says).of_value(path, node),
            _ => {
                let kind = FaultKind::WrongType { found, wanted, go_message: says, typed: typed(node).to_owned() };
                Fault { path: path.to_owned(), span: node.span(), kind }
            }
        });
    }

    fn block(&mut self, fault: Fault) {
        self.blocker.get_or_insert(self.faults.len());
        self.faults.push(fault);
    }
}

fn invalid(path: &str, value: impl std::fmt::Display, detail: &str) -> String {
    format!("{path}: Invalid value: {value}: {path} in body {detail}")
}

/// The server's message, and the bound in plain words.
fn out_of_bounds(number: f64, constraints: &Constraints, path: &str) -> Option<(String, String)> {
    let below = constraints.min.filter(|min| number < *min as f64).map(|min| (min, "greater", "at least"));
    let above = constraints.max.filter(|max| number > *max as f64).map(|max| (max, "less", "at most"));
    let (bound, comparison, words) = below.or(above)?;
    Some((
        invalid(path, number, &format!("should be {comparison} than or equal to {bound}")),
        format!("{words} {bound}"),
    ))
}

fn spelt(constraints: &Constraints) -> Vec<String> {
    constraints.choices.iter().map(|choice| choice.as_str().map_or_else(|| choice.to_string(), str::to_owned)).collect()
}

fn unsupported(path: &str, value: &serde_json::Value, constraints: &Constraints) -> String {
    format!("{path}: Unsupported value: {value}: supported values: \"{}\"", spelt(constraints).join("\", \""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_all(schema: &'static Struct) -> usize {
        let patterns = schema.fields.iter().filter(|field| !field.constraints.is_empty()).map(|field| {
            let constraints: Constraints = serde_json::from_str(field.constraints).unwrap();
            let pattern = constraints.pattern.or(constraints.each.and_then(|each| each.pattern));
            pattern.map(|pattern| Regex::new(&pattern).unwrap()).iter().count()
        });
        patterns.chain(schema.fields.iter().filter_map(|field| field.shape.as_struct()).map(read_all)).sum()
    }

    #[test]
    fn every_constraint_and_pattern_of_the_table_can_be_read() {
        for kind in ["ComputeClass", "CapacityQuota"] {
            assert!(read_all(Struct::named(kind).unwrap()) > 0);
        }
    }
}

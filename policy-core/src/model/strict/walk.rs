//! Walks a document beside its schema.

use super::{Advice, Fault, FaultKind, advise, typed};
use crate::limits;
use crate::manifest::schema::{Shape, Struct};
use crate::manifest::{Node, Step, Value};
use crate::model::{CPU, Quantity, as_typed, names};

/// `is_stored` says that a server has already accepted the object, perhaps one of another release.
pub(crate) fn check(object: Node<'_>, schema: &'static Struct, is_stored: bool) -> Vec<Fault> {
    let (path, ancestors) = (Vec::with_capacity(16), Vec::with_capacity(16));
    let mut walk = Walk { path, ancestors, faults: Vec::new(), is_stored };
    walk.fields(object, schema);
    walk.faults
}

struct Walk<'t> {
    path: Vec<Step<'t>>,
    ancestors: Vec<(&'static Struct, &'static str)>,
    faults: Vec<Fault>,
    is_stored: bool,
}

impl<'t> Walk<'t> {
    fn fields(&mut self, node: Node<'t>, schema: &'static Struct) {
        let mut renamed = Vec::new();
        for (key, value) in node.pairs() {
            let name = key.as_str().unwrap_or_default();
            self.path.push(Step::Key(name));
            let field = schema.field(name);
            let releases = field.and_then(|field| field.releases.clone());
            if (field.is_none() || releases.is_some()) && self.faults.len() < limits::FAULTS_PER_OBJECT {
                let mut advice = field.is_none().then(|| advise(name, schema, &self.ancestors)).flatten();
                if let Some(Advice::Rename(meant)) = advice {
                    if node.pair(meant).is_some() || renamed.contains(&meant) {
                        advice = Some(Advice::Merge(meant));
                    } else {
                        renamed.push(meant);
                    }
                }
                let tolerated = self.is_stored || self.is_in_status() || schema.is_open;
                if !tolerated || (advice.is_some() && !self.is_in_status()) {
                    self.fault(key, FaultKind::Unknown { key: name.to_owned(), advice, releases, tolerated });
                }
            }
            if let Some(field) = field {
                self.ancestors.push((schema, field.name));
                self.value(value, &field.shape);
                self.ancestors.pop();
            }
            self.path.pop();
        }
    }

    fn value(&mut self, node: Node<'t>, shape: &'static Shape) {
        match (shape, node.value()) {
            (Shape::Quantity, _) => self.quantity(node),
            (Shape::Any, _) | (_, Value::Null) | (Shape::Bool, Value::Bool(_)) | (Shape::Float, Value::Number(_)) => {}
            (Shape::String | Shape::IntOrString, Value::String(_)) => {}
            (Shape::Int64, _) if node.as_integer().is_some() => self.number(node),
            (Shape::Int32 | Shape::IntOrString, _) if node.as_integer().is_some_and(|n| i32::try_from(n).is_ok()) => {
                self.number(node)
            }
            (Shape::Struct(_), Value::Map) => {
                shape.as_struct().into_iter().for_each(|schema| self.fields(node, schema))
            }
            (Shape::List(item_shape), Value::List) => {
                let holds_containers = self.field().ends_with("ontainers") || self.field() == "injectedSidecars";
                if holds_containers && node.items().len() > limits::CONTAINERS_PER_POD {
                    self.fault(
                        node,
                        FaultKind::TooMany(format!("it has more than {} containers", limits::CONTAINERS_PER_POD)),
                    );
                }
                for (index, item) in node.items().enumerate() {
                    self.path.push(Step::Index(index));
                    self.value(item, item_shape);
                    self.path.pop();
                }
            }
            (Shape::Map(value_shape), Value::Map) => self.entries(node, value_shape),
            _ => self.wrong_type(node, shape),
        }
    }

    fn entries(&mut self, node: Node<'t>, shape: &'static Shape) {
        if matches!(shape, Shape::Quantity) && node.pairs().len() > limits::RESOURCES_PER_LIST {
            self.fault(
                node,
                FaultKind::TooMany(format!("a list has more than {} resources", limits::RESOURCES_PER_LIST)),
            );
        }
        for (key, value) in node.pairs() {
            let (name, typed) = (key.as_str().unwrap_or_default(), key.source());
            self.path.push(Step::Key(name));
            if typed != name && typed.starts_with(|c: char| c.is_ascii_alphanumeric()) {
                self.fault(key, FaultKind::Reread { typed: typed.to_owned(), read: name.to_owned() });
            }
            match (shape, value.value()) {
                (Shape::Quantity, Value::Null) => self.fault(key, FaultKind::BlankQuantity),
                (Shape::Quantity, Value::Map) => {
                    self.fault(
                        key,
                        FaultKind::BadQuantity { error: crate::model::QuantityError::Format, typed: String::new() },
                    );
                }
                _ => self.value(value, shape),
            }
            self.path.pop();
        }
    }

    /// A leading zero makes a number octal. That is how file modes are written, and a slip anywhere else.
    fn number(&mut self, node: Node<'t>) {
        let typed = node.source();
        if let (Value::Number(read), [b'0', b'0'..=b'9', ..]) = (node.value(), typed.as_bytes())
            && typed.parse::<f64>().ok() != read.parse().ok()
            && !self.field().to_ascii_lowercase().ends_with("mode")
        {
            self.fault(node, FaultKind::Reread { typed: typed.to_owned(), read: read.to_owned() });
        }
    }

    fn quantity(&mut self, node: Node<'t>) {
        let typed = || as_typed(node).to_owned();
        match (Quantity::read(node), self.path.last()) {
            (Err(error), _) => self.fault(node, FaultKind::BadQuantity { error, typed: typed() }),
            (Ok(quantity), Some(Step::Key(resource))) if self.is_odd(resource, quantity) => {
                self.fault(node, FaultKind::OddUnit { typed: typed(), resource: (*resource).to_owned(), quantity });
            }
            (Ok(_), _) => self.number(node),
        }
    }

    /// A million cores, less than a page of memory, or a fraction of a byte.
    fn is_odd(&self, resource: &str, quantity: Quantity) -> bool {
        let is_odd = if names::is_bytes(resource) {
            !quantity.is_whole() || (quantity.is_positive() && quantity < Quantity::count(4096))
        } else {
            resource.ends_with(CPU) && quantity >= Quantity::count(1_000_000)
        };
        is_odd && !self.is_stored && !self.is_in_status() && self.field() != "maxLimitRequestRatio"
    }

    fn wrong_type(&mut self, node: Node<'t>, shape: &Shape) {
        let found = match node.value() {
            Value::Bool(_) => "bool",
            Value::Number(_) => "number",
            Value::List => "array",
            Value::Map => "object",
            _ => "string",
        };
        let wanted = match shape {
            Shape::Bool => "true or false",
            Shape::Int32 | Shape::Int64 => "a whole number",
            Shape::Float => "a number",
            Shape::List(_) => "a list",
            Shape::Map(_) | Shape::Struct(_) => "a map",
            _ => "a string",
        };
        let holder = self.ancestors.last().map_or("", |(schema, _)| schema.name);
        let fields: Vec<_> = self.ancestors.iter().map(|(_, field)| *field).collect();
        let go_message = format!(
            "json: cannot unmarshal {found} into Go struct field {holder}.{} of type {}",
            fields.join("."),
            go_type(shape)
        );
        self.fault(node, FaultKind::WrongType { found, wanted, go_message, typed: typed(node).to_owned() });
    }

    /// The innermost field of a struct that encloses the walk.
    fn field(&self) -> &'static str {
        self.ancestors.last().map_or("", |(_, field)| field)
    }

    fn is_in_status(&self) -> bool {
        self.path.first() == Some(&Step::Key("status"))
    }

    fn fault(&mut self, node: Node<'t>, kind: FaultKind) {
        let mut fault = Fault { path: String::new(), span: node.span(), kind };
        // However many warnings there are, they must not hide that the object is refused.
        if self.faults.len() >= limits::FAULTS_PER_OBJECT / if fault.refuses() { 1 } else { 2 } {
            return;
        }
        for step in &self.path {
            match step {
                Step::Key(key) => fault.path.extend([if fault.path.is_empty() { "" } else { "." }, key]),
                Step::Index(index) => fault.path.push_str(&format!("[{index}]")),
            }
        }
        self.faults.push(fault);
    }
}

fn go_type(shape: &Shape) -> String {
    match shape {
        Shape::Bool => "bool".to_owned(),
        Shape::Int32 | Shape::IntOrString => "int32".to_owned(),
        Shape::Int64 => "int64".to_owned(),
        Shape::Float => "float64".to_owned(),
        Shape::List(item) => format!("[]{}", go_type(item)),
        Shape::Map(value) if matches!(**value, Shape::Quantity) => "v1.ResourceList".to_owned(),
        Shape::Map(value) => format!("map[string]{}", go_type(value)),
        _ => shape.as_struct().map_or("string".to_owned(), |schema| format!("v1.{}", schema.name)),
    }
}

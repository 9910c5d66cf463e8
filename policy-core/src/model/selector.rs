use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;

use super::{Name, name_at, names_at};
use crate::manifest::{Node, same};

/// Labels or annotations.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Labels(Rc<[(Name, Name)]>);

impl Labels {
    /// No other annotation that is read is longer, and `last-applied-configuration` would double the memory.
    pub(crate) const LONGEST_VALUE: usize = 256;
    /// Room for the name of every rule.
    const LONGEST_IGNORE: usize = 4096;

    pub(crate) fn read(node: Option<Node<'_>>) -> Self {
        Self::read_where(node, |_, _| true)
    }

    pub(crate) fn read_annotations(node: Option<Node<'_>>) -> Self {
        Self::read_where(node, |key, value| {
            value.len() <= Self::LONGEST_VALUE
                || (key == policy_api::IGNORE_ANNOTATION && value.len() <= Self::LONGEST_IGNORE)
        })
    }

    fn read_where(node: Option<Node<'_>>, is_kept: fn(&str, &str) -> bool) -> Self {
        let entries =
            node.into_iter().flat_map(Node::entries).map(|(key, value)| (key, value.as_str().unwrap_or_default()));
        let mut entries: Vec<(Name, Name)> =
            entries.filter(|(key, value)| is_kept(key, value)).map(|(key, value)| (key.into(), value.into())).collect();
        entries.sort_unstable();
        Self(entries.into())
    }

    pub(crate) fn single(key: &str, value: &str) -> Self {
        Self([(key.into(), value.into())].into())
    }

    /// These, with others that are added or take their place.
    pub(crate) fn with<'a>(&self, others: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut entries: Vec<(Name, Name)> =
            others.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        // The first of each key is kept. These stay in order, which spares the sort most of its work.
        entries.reverse();
        entries.extend_from_slice(&self.0);
        entries.sort_by(|(a, _), (b, _)| a.cmp(b));
        entries.dedup_by(|(a, _), (b, _)| a == b);
        Self(entries.into())
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        const SCANNED: usize = 12;
        if self.0.len() <= SCANNED {
            return self.0.iter().find(|(known, _)| same(known, key)).map(|(_, value)| value.as_str());
        }
        self.0.binary_search_by(|(known, _)| known.as_str().cmp(key)).ok().map(|index| self.0[index].1.as_str())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    pub(crate) fn includes(&self, other: &Self) -> bool {
        other.iter().all(|(key, value)| self.get(key) == Some(value))
    }
}

/// One of `matchExpressions`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Requirement {
    pub(crate) key: Name,
    pub(crate) operator: Name,
    pub(crate) values: Vec<Name>,
}

impl Requirement {
    pub(crate) fn read(node: Node<'_>, key_field: &str) -> Self {
        Self { key: name_at(node, key_field), operator: name_at(node, "operator"), values: names_at(node, "values") }
    }

    /// Takes the value that the key has, if any.
    pub(crate) fn accepts(&self, value: Option<&str>) -> bool {
        let is_listed = || value.is_some_and(|value| self.values.iter().any(|listed| listed == value));
        match self.operator.as_str() {
            "In" => is_listed(),
            "NotIn" => !is_listed(),
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            _ => false,
        }
    }
}

/// `LabelSelector`. An empty one matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Selector {
    pub(crate) labels: Labels,
    pub(crate) expressions: Vec<Requirement>,
}

impl Selector {
    pub(crate) fn read(node: Node<'_>) -> Self {
        let expressions = node.list("matchExpressions").map(|item| Requirement::read(item, "key")).collect();
        Self { labels: Labels::read(node.get("matchLabels")), expressions }
    }

    /// It then matches everything.
    pub(crate) fn is_empty(&self) -> bool {
        self.keys().next().is_none()
    }

    /// The labels that it tests.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.labels.iter().map(|(key, _)| key).chain(self.expressions.iter().map(|rule| rule.key.as_str()))
    }

    /// Of those that `with` lists for each label, the fewest that hold all it matches: a list for each value that its
    /// narrowest term allows. Nothing if no term lists its values.
    pub(crate) fn candidates<'s, 'l, T>(&'s self, with: impl Fn(&'s str, &'s str) -> &'l [T]) -> Option<Vec<&'l [T]>> {
        let of_labels = self.labels.iter().map(|(key, value)| with(key, value)).min_by_key(|list| list.len());
        let of_lists = self.expressions.iter().filter(|rule| rule.operator == "In").map(|rule| {
            let values: BTreeSet<_> = rule.values.iter().map(Name::as_str).collect();
            values.into_iter().map(|value| with(&rule.key, value)).collect()
        });
        let size = |lists: &Vec<&[T]>| lists.iter().map(|list| list.len()).sum::<usize>();
        of_labels.map(|list| vec![list]).into_iter().chain(of_lists).min_by_key(size)
    }

    pub(crate) fn matches(&self, labels: &Labels) -> bool {
        labels.includes(&self.labels) && self.expressions.iter().all(|rule| rule.accepts(labels.get(&rule.key)))
    }
}

impl From<Labels> for Selector {
    fn from(labels: Labels) -> Self {
        Self { labels, expressions: Vec::new() }
    }
}

/// As `kubectl --selector` takes it.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let expressions =
            self.expressions.iter().map(|Requirement { key, operator, values }| match operator.as_str() {
                "Exists" => key.to_string(),
                "DoesNotExist" => format!("!{key}"),
                _ => format!("{key} {} ({})", operator.to_lowercase(), values.join(",")),
            });
        let terms: Vec<_> =
            self.labels.iter().map(|(key, value)| format!("{key}={value}")).chain(expressions).collect();
        f.write_str(&terms.join(","))
    }
}

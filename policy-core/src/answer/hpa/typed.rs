//! The values given with `--usage`.

use std::cell::Cell;

use policy_api::{Amounts, Unanswerable};

use crate::model::Quantity;
use crate::prose::clipped;

#[derive(Clone, Copy)]
pub(super) enum Typed {
    Percent(i64),
    Milli(i64),
}

/// Each with whether a metric has taken it.
pub(super) struct Usage<'a>(Vec<(&'a str, Typed, Cell<bool>)>);

impl<'a> Usage<'a> {
    pub(super) fn parse(amounts: &'a Amounts) -> Result<Self, Unanswerable> {
        let parse = |(name, text): (&'a str, &str)| {
            let typed = match text.strip_suffix('%') {
                Some(percent) => percent.parse::<u32>().ok().map(|percent| Typed::Percent(percent.into())),
                None => {
                    let quantity = text.parse().ok().filter(|quantity: &Quantity| !quantity.is_negative());
                    quantity.map(|quantity| Typed::Milli(quantity.milli_value()))
                }
            };
            typed.map(|typed| (name, typed, Cell::new(false))).ok_or_else(|| {
                let given = clipped(&format!("{name}={text}"));
                Unanswerable::new(format!("the usage {given:?} is not a quantity such as 400m, or a whole percentage"))
            })
        };
        amounts.iter().map(parse).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The value under the first of a metric's names that has one.
    pub(super) fn take(&self, names: &[String]) -> Option<Typed> {
        let (_, typed, is_taken) = names.iter().find_map(|name| self.0.iter().find(|(given, ..)| given == name))?;
        is_taken.set(true);
        Some(*typed)
    }

    pub(super) fn untaken(&self) -> Option<&str> {
        self.0.iter().find(|(.., is_taken)| !is_taken.get()).map(|(name, ..)| *name)
    }
}

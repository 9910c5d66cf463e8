//! Small pieces of English.

use std::fmt::Display;

/// `a`, `a and b`, `a, b and c`; of a long list, the first few and a count.
pub(crate) fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 4;
    let mut items = items.into_iter();
    let mut words: Vec<String> = items.by_ref().take(SHOWN + 1).map(|item| item.to_string()).collect();
    if let rest @ 1.. = items.count() {
        words[SHOWN] = format!("{} more", rest + 1);
    }
    match words.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}

/// `1 pod`, `2 pods`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(0) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

pub(crate) fn capitalised(text: impl Display) -> String {
    let mut text = text.to_string();
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}

/// Users' text, short enough to quote in a sentence.
pub(crate) fn clipped(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown = &text[..text.floor_char_boundary(LONGEST)];
    if shown.len() < text.len() { format!("{shown}…") } else { shown.to_owned() }
}

/// The choice that a word is most likely a slip for: a few edits away, or the only one that holds it.
pub(crate) fn closest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = clipped(word).to_ascii_lowercase();
    let choices: Vec<_> = choices.into_iter().map(|choice| (choice.to_ascii_lowercase(), choice)).collect();
    let scored = choices.iter().map(|(plain, choice)| (strsim::osa_distance(&word, plain), *choice));
    let near = scored.filter(|(edits, choice)| *edits <= 3 && edits * 3 <= choice.len()).min();
    let mut holders = choices.iter().filter(|(plain, _)| word.len() > 3 && plain.contains(&word));
    near.map(|(_, choice)| choice)
        .or_else(|| holders.next().filter(|_| holders.next().is_none()).map(|(_, choice)| *choice))
}

/// Whether a name differs from another only by case, punctuation, or one slip in a word. Words that hold a digit or
/// are very short must agree, since `n2` and `n4`, or `a` and `b`, tell like things apart.
pub(crate) fn is_slip(typed: &str, meant: &str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| !c.is_ascii_alphanumeric())
    }
    if typed.len().abs_diff(meant.len()) > 2 {
        return false;
    }
    let (typed, meant) = (typed.to_ascii_lowercase(), meant.to_ascii_lowercase());
    let is_a_word = |word: &str| word.len() > 3 && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    let mut differing = words(&typed).zip(words(&meant)).filter(|(typed, meant)| typed != meant);
    let is_one_slip = words(&typed).count() == words(&meant).count()
        && differing.next().is_some_and(|(typed, meant)| {
            is_a_word(meant) && !typed.contains(|c: char| c.is_ascii_digit()) && strsim::osa_distance(typed, meant) == 1
        })
        && differing.next().is_none();
    is_one_slip || words(&typed).flat_map(str::bytes).eq(words(&meant).flat_map(str::bytes))
}

/// The end of a message about an unknown word, if a choice is close to it.
pub(crate) fn did_you_mean<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    closest(word, choices).map(|meant| format!("; did you mean {meant}?")).unwrap_or_default()
}

/// A fix for a word that must be one of a few.
pub(crate) fn choose(word: &str, choices: &[&str]) -> String {
    match closest(word, choices.iter().copied()) {
        Some(meant) => format!("Did you mean {meant}?"),
        None => format!("Use one of {}.", choices.join(", ")),
    }
}

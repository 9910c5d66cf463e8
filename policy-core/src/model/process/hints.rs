//! Cuts a container's command, arguments and variables down to what [`Process`] reads in them.
//!
//! It keeps no list of what is safe. A piece stays only if the container reads differently both without it and with a
//! stand-in in its place, so the two cannot drift apart.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use super::{Process, Setting, Value};
use crate::manifest;

const KEYS: [&str; 4] = ["command", "args", "env", "envFrom"];
/// Shaped like a word, a flag, a path, a script, a file of options and something computed.
const STAND_INS: [&str; 7] = ["x", "-x", "--x", "/x", "x.js", "@x", "`x`"];
/// Readings of one container. Past it, nothing more is cut where it can be proved safe, so all of it goes.
const TRIALS: u32 = 2000;

/// Remembers its work, since replicas are alike.
#[derive(Default)]
pub(crate) struct Hints(FxHashMap<String, Map<String, Json>>);

impl Hints {
    pub(crate) fn keep_only(&mut self, container: &mut Map<String, Json>) {
        let mut launch: Map<_, _> = KEYS.iter().filter_map(|key| container.remove_entry(*key)).collect();
        if launch.is_empty() {
            return;
        }
        launch.extend(container.get("image").map(|image| ("image".to_owned(), image.clone())));
        let launch = Json::Object(launch);
        container.extend(self.0.entry(launch.to_string()).or_insert_with(|| cut(&launch)).clone());
    }
}

fn cut(launch: &Json) -> Map<String, Json> {
    let mut cutter = Cutter::new(launch);
    let entries: Vec<_> = (0..cutter.entries.len()).map(Piece::Entry).collect();
    loop {
        // One piece may have been needed only for the sake of another that went after it.
        let before = cutter.cuts;
        cutter.drop_what_can_go(&entries);
        cutter.drop_what_can_go(&cutter.tokens());
        if cutter.cuts == before {
            break;
        }
    }
    cutter.tokens().into_iter().for_each(|token| cutter.mask(token));
    if cutter.trials > TRIALS { Map::new() } else { cutter.container() }
}

/// An item of one of the lists.
struct Entry<'a> {
    list: &'static str,
    item: &'a Json,
    /// Of its text: a word of the command, or a variable's value.
    tokens: Vec<Token<'a>>,
    is_kept: bool,
}

struct Token<'a> {
    text: &'a str,
    is_kept: bool,
}

#[derive(Clone, Copy)]
enum Piece {
    Entry(usize),
    Token(usize, usize),
}

struct Cutter<'a> {
    image: &'a Json,
    entries: Vec<Entry<'a>>,
    wanted: Option<Process>,
    trials: u32,
    cuts: u32,
}

impl<'a> Cutter<'a> {
    fn new(launch: &'a Json) -> Self {
        let entries = KEYS.into_iter().flat_map(|list| {
            launch[list].as_array().into_iter().flatten().map(move |item| {
                let text = item.as_str().or(item["value"].as_str()).unwrap_or_default();
                Entry { list, item, tokens: tokens(text), is_kept: true }
            })
        });
        Self { image: &launch["image"], entries: entries.collect(), wanted: read(launch), trials: 0, cuts: 0 }
    }

    /// Those that are left, but for the spaces between them.
    fn tokens(&self) -> Vec<Piece> {
        let entries = self.entries.iter().enumerate().filter(|(_, entry)| entry.is_kept);
        let tokens = entries.flat_map(|(at, entry)| entry.tokens.iter().enumerate().map(move |token| (at, token)));
        let left = tokens.filter(|(_, (_, token))| token.is_kept && !token.text.trim().is_empty());
        left.map(|(at, (index, _))| Piece::Token(at, index)).collect()
    }

    fn is_kept(&mut self, piece: Piece) -> &mut bool {
        match piece {
            Piece::Entry(at) => &mut self.entries[at].is_kept,
            Piece::Token(at, index) => &mut self.entries[at].tokens[index].is_kept,
        }
    }

    /// By halves, since few are needed.
    fn drop_what_can_go(&mut self, pieces: &[Piece]) {
        let pieces: Vec<_> = pieces.iter().copied().filter(|piece| *self.is_kept(*piece)).collect();
        if pieces.is_empty() || self.trials > TRIALS {
            return;
        }
        pieces.iter().for_each(|piece| *self.is_kept(*piece) = false);
        if self.reads_the_same() {
            self.cuts += 1;
            return;
        }
        pieces.iter().for_each(|piece| *self.is_kept(*piece) = true);
        if pieces.len() > 1 {
            let (first, second) = pieces.split_at(pieces.len() / 2);
            self.drop_what_can_go(second);
            self.drop_what_can_go(first);
        }
    }

    fn mask(&mut self, piece: Piece) {
        let Piece::Token(at, index) = piece else { return };
        let typed = self.entries[at].tokens[index].text;
        for stand_in in STAND_INS {
            self.entries[at].tokens[index].text = stand_in;
            if self.trials > TRIALS || self.reads_the_same() {
                return;
            }
        }
        self.entries[at].tokens[index].text = typed;
    }

    fn reads_the_same(&mut self) -> bool {
        self.trials += 1;
        let mut container = self.container();
        container.insert("image".to_owned(), self.image.clone());
        read(&container.into()) == self.wanted
    }

    fn container(&self) -> Map<String, Json> {
        let list = |list: &str| -> Vec<_> {
            self.entries.iter().filter(|entry| entry.is_kept && entry.list == list).map(Entry::to_json).collect()
        };
        let lists = KEYS.into_iter().map(|key| (key, list(key))).filter(|(_, items)| !items.is_empty());
        lists.map(|(key, items)| (key.to_owned(), items.into())).collect()
    }
}

impl Entry<'_> {
    fn to_json(&self) -> Json {
        let text: String = self.tokens.iter().filter(|token| token.is_kept).map(|token| token.text).collect();
        let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        let text = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        match self.item {
            Json::String(_) => text.into(),
            Json::Object(fields) => {
                let value = |key: &str, value: &Json| if key == "value" { text.as_str().into() } else { value.clone() };
                Json::Object(fields.iter().map(|(key, typed)| (key.clone(), value(key, typed))).collect())
            }
            _ => Json::Null,
        }
    }
}

/// Finer than a shell's words, so that a flag can be had without what shares its quotes.
fn tokens(text: &str) -> Vec<Token<'_>> {
    let stands_alone = |c: char| c.is_whitespace() || "\"'`;&|,=".contains(c);
    let parts = text.split_inclusive(stands_alone).flat_map(|part| {
        let word = part.strip_suffix(stands_alone).unwrap_or(part);
        [word, &part[word.len()..]]
    });
    parts.filter(|text| !text.is_empty()).map(|text| Token { text, is_kept: true }).collect()
}

/// Without what may change: where a setting stands, and the text of one that is computed.
fn read(container: &Json) -> Option<Process> {
    let text = container.to_string();
    let mut process = Process::read(manifest::parse(&text).ok()?.root()?)?;
    for Setting { value, typed, field, .. } in &mut process.settings {
        *field = super::Field::Command(0);
        if *value == Value::Hidden && (typed.contains('`') || (typed.contains("$(") && typed.contains(' '))) {
            *typed = Default::default();
        }
    }
    Some(process)
}

//! Reads a [`Source`] as its bytes arrive.

use std::rc::Rc;

use super::strict::{self, Fault, FaultKind};
use super::{Head, HpaVersion, Kind, Meta, Object, Source, Workload, config, excerpt, fragment, top};
use crate::limits;
use crate::manifest::schema::Struct;
use crate::manifest::{
    self, Cut, Decoder, Elision, Origin, Piece, Position, Problem, Splitter, Step, Templating, Tree, Trouble,
};
use crate::prose::clipped;

pub(crate) struct Loader {
    decoder: Decoder,
    splitter: Splitter,
    reader: Reader,
}

impl Loader {
    /// `text_budget` is how many bytes of text it may keep.
    pub(crate) fn new(name: &str, discovered: bool, text_budget: usize) -> Self {
        let source = Source { name: name.into(), ..Source::default() };
        let reader = Reader { source, discovered, text_budget, list: None, waiting: Vec::new(), unnamed: 0 };
        Self { decoder: Decoder::default(), splitter: Splitter::default(), reader }
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.feed(bytes, false);
    }

    pub(crate) fn finish(mut self) -> Source {
        self.feed(&[], true);
        self.reader.end_list();
        self.reader.source
    }

    fn feed(&mut self, bytes: &[u8], last: bool) {
        self.decoder.decode(bytes, last, &mut self.splitter.buffer);
        self.splitter.advance(last, &mut |cut| self.reader.take(cut));
    }
}

/// The type that the items of a `PodList` or its like have without saying so.
#[derive(Clone)]
struct ItemType {
    kind: String,
    api_version: Option<String>,
}

impl ItemType {
    fn of(list: manifest::Node<'_>) -> Option<Self> {
        let kind = list.text("kind")?.strip_suffix("List")?.to_owned();
        Some(Self { kind, api_version: list.text("apiVersion").map(str::to_owned) })
    }
}

struct Reader {
    source: Source,
    discovered: bool,
    text_budget: usize,
    /// Of the long `List` that is being read, once that is known.
    list: Option<ItemType>,
    /// Its items that have no kind and wait for the `List`'s.
    waiting: Vec<(String, Position)>,
    unnamed: u32,
}

/// A piece while its objects are read.
struct Reading<'a> {
    text: &'a str,
    start: Position,
    tree: Tree<'a>,
    piece: Option<Rc<Piece>>,
    /// The offset and position of the last object, from which the next one's line is counted.
    last: (usize, Position),
    /// Lines of `...` in it have been blanked.
    is_elided: bool,
    refusal: Option<&'static str>,
}

impl Reader {
    fn take(&mut self, cut: Cut<'_>) {
        match cut {
            Cut::Document { text, start, refusal } => {
                self.end_list();
                self.read(text, start, refusal);
            }
            Cut::Item { text, start, tree } => self.item(text, tree, start),
            Cut::ListStart(text) => {
                self.end_list();
                self.list = manifest::parse(text).ok().and_then(|tree| ItemType::of(tree.root()?));
            }
            Cut::ListEnd { text, start } => {
                match manifest::parse(text) {
                    Ok(tree) => self.list = tree.root().and_then(ItemType::of),
                    Err(problem) => self.trouble("", start, problem.trouble),
                }
                self.end_list();
            }
            Cut::Trouble { text, start, trouble } => self.trouble(text, start, trouble),
        }
    }

    fn end_list(&mut self) {
        self.list.get_or_insert(ItemType { kind: String::new(), api_version: None });
        for (text, start) in std::mem::take(&mut self.waiting) {
            self.item(&text, None, start);
        }
        self.list = None;
    }

    fn item<'a>(&mut self, text: &'a str, tree: Option<Tree<'a>>, start: Position) {
        self.read_parsed(text, tree.map_or_else(|| manifest::parse(text), Ok), start, None, true, false);
    }

    fn read(&mut self, text: &str, start: Position, refusal: Option<&'static str>) {
        if let Some(table) = top::find(text) {
            self.read(&text[..table], start, refusal);
            return self.top(&text[table..], start.after(&text[..table]));
        }
        let parsed = manifest::parse(text);
        let Some(elision) = Elision::find(text, parsed.as_ref().ok()) else {
            return self.read_parsed(text, parsed, start, refusal, false, false);
        };
        let (blanked, foreign) = (manifest::parse(&elision.blanked), self.source.foreign);
        let (line, trouble) = match elision.document_end.filter(|_| blanked.is_err()) {
            // What follows is not the rest of the object, so the line means what it means to kubectl.
            Some(end) => {
                self.read(&text[..end.start], start, refusal);
                (end, Trouble::AfterDocumentEnd)
            }
            None if blanked.is_err() => {
                return self.read_parsed(&elision.blanked, blanked, start, refusal, false, true);
            }
            None => {
                self.read_parsed(&elision.blanked, blanked, start, refusal, false, true);
                (elision.first, Trouble::Elision)
            }
        };
        if self.source.foreign == foreign {
            self.trouble(&text[line.clone()], start.after(&text[..line.start]), trouble);
        }
    }

    /// Its rows are no objects that a finding could point at, so they have no place among the heads.
    fn top(&mut self, text: &str, start: Position) {
        let pods = match top::read(text) {
            Ok(pods) => pods,
            Err(line) => {
                let hint = "A row has a cell for each title. Put a line of --- before whatever follows the table.";
                let trouble = Trouble::syntax("this is not a row of `kubectl top pods`", Some(hint));
                return self.trouble(&text[line.clone()], start.after(&text[..line.start]), trouble);
            }
        };
        let origin = Origin { piece: self.keep("", start, false), node: 0, graft: &[], line: start.line };
        for top::TopPod { namespace, name, metrics } in pods {
            let (meta, origin) = (Meta { name, namespace, ..Meta::default() }, origin.clone());
            let head =
                Head { kind: Kind::PodMetrics, meta, origin, faults: Vec::new(), is_fragment: false, filled_in: None };
            self.source.metrics.push(Object::new(Rc::new(head), metrics));
        }
    }

    fn read_parsed<'a>(
        &mut self,
        text: &'a str,
        parsed: Result<Tree<'a>, Problem>,
        start: Position,
        refusal: Option<&'static str>,
        is_item: bool,
        is_elided: bool,
    ) {
        let mut tree = match parsed {
            Ok(tree) => tree,
            Err(_) if self.discovered && !is_item && !text.contains("apiVersion") => return self.source.foreign += 1,
            Err(problem) => {
                let piece = self.keep(text, start, true);
                return self.problem(piece, problem);
            }
        };
        let problems = std::mem::take(&mut tree.problems);
        let Some(mut root) = tree.root() else { return };
        if is_item {
            root = root.items().next().unwrap_or(root);
            if root.get("kind").is_none() && self.list.is_none() {
                return self.waiting.push((text.to_owned(), start));
            }
        }
        let (root, foreign) = (root.id(), self.source.foreign);
        let mut reading = Reading { text, start, tree, piece: None, last: (0, start), is_elided, refusal };
        let item_type = self.list.clone().filter(|_| is_item);
        self.document(&mut reading, root, item_type.as_ref());
        if self.source.foreign == foreign {
            for problem in problems {
                let piece = self.piece(&mut reading, true);
                self.problem(piece, problem);
            }
        }
    }

    /// Takes an object, a list of them or a fragment of one.
    fn document(&mut self, reading: &mut Reading<'_>, id: u32, item_type: Option<&ItemType>) {
        let node = reading.tree.node(id);
        let implied = item_type.filter(|item| !item.kind.is_empty() && node.get("kind").is_none());
        let kind_name = node.text("kind").or(implied.map(|item| item.kind.as_str()));
        let api_version = node.text("apiVersion").or(implied.and_then(|item| item.api_version.as_deref()));

        let is_list = kind_name.map_or(!self.discovered, |kind| kind.ends_with("List")) && node.get("items").is_some();
        if is_list || kind_name == Some("List") {
            let (item_type, items): (_, Vec<_>) =
                (ItemType::of(node), node.list("items").map(|item| item.id()).collect());
            return items.into_iter().for_each(|item| self.document(reading, item, item_type.as_ref()));
        }
        // A chart's values may well have a `kind`.
        let is_values = self.discovered && api_version.is_none() && node.get("metadata").is_none();
        let Some(kind_name) = kind_name.filter(|_| !is_values) else { return self.kindless(reading, id) };
        // One that lies about in a folder is not meant for this run.
        if config::is_config(kind_name, api_version) && !self.discovered {
            return self.source.configs.push(config::read(node, &self.source.name));
        }
        let Some(kind) = Kind::meant(kind_name, api_version) else {
            if api_version.is_some() && !kind_name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
                let trouble = Templating::of(kind_name)
                    .map_or_else(|| Trouble::ImpossibleKind(clipped(kind_name)), Trouble::Template);
                let problem = Problem::new(node.get("kind").unwrap_or(node).span(), trouble);
                let piece = self.piece(reading, true);
                return self.problem(piece, problem);
            }
            if let Some(priorities) = super::capacity::expander_priorities(kind_name, node) {
                self.source.expander_priorities = Some(priorities);
            }
            return match self.source.passed_over.get_mut(kind_name) {
                Some(count) => *count += 1,
                None => drop(self.source.passed_over.insert(kind_name.to_owned(), 1)),
            };
        };
        let is_misspelt = kind_name != kind.name();
        let fault = (is_misspelt || !api_version.is_some_and(|version| kind.is_served_in(version))).then(|| {
            let field = if is_misspelt || api_version.is_none() { "kind" } else { "apiVersion" };
            let kind =
                FaultKind::NoSuchKind { kind: kind_name.to_owned(), api_version: api_version.map(str::to_owned) };
            Fault { path: field.to_owned(), span: node.get(field).unwrap_or(node).span(), kind }
        });
        self.object(reading, kind, id, None, fault);
    }

    fn kindless(&mut self, reading: &mut Reading<'_>, id: u32) {
        if self.discovered {
            return self.source.foreign += 1;
        }
        let node = reading.tree.node(id);
        if let Some(fragment) = fragment::recognise(node) {
            let (kind, id, graft) = (fragment.kind, fragment.node.id(), fragment.graft);
            return self.object(reading, kind, id, Some(graft), None);
        }
        let holds_objects = node.items().any(|item| item.get("kind").is_some());
        let problem = Problem::new(node.span(), if holds_objects { Trouble::BareArray } else { Trouble::NoKind });
        let piece = self.piece(reading, true);
        self.problem(piece, problem);
    }

    /// `graft` is present for a fragment.
    fn object(
        &mut self,
        reading: &mut Reading<'_>,
        kind: Kind,
        id: u32,
        graft: Option<&'static [Step<'static>]>,
        fault: Option<Fault>,
    ) {
        let root = reading.tree.graft(id, graft.unwrap_or_default());
        let node = reading.tree.node(root);
        let mut meta = Meta::read(node);
        let mut workload = kind.is_workload().then(|| Workload::read(node, kind));

        let is_stored = kind.is_reported() || workload.as_ref().is_some_and(|workload| workload.pod.status.is_some());
        let hpa_version = (kind == Kind::HorizontalPodAutoscaler).then(|| HpaVersion::of(node));
        let schema = hpa_version.map_or(Some(kind.name()), HpaVersion::schema);
        let mut faults = match schema.and_then(Struct::named) {
            Some(schema) if kind.is_capacity_object() => strict::crd::check(node, kind, schema, reading.is_elided),
            Some(schema) => strict::check(node, schema, is_stored),
            None => Vec::new(),
        };
        let is_patch = faults.extract_if(.., |fault| excerpt::is_directive(fault)).count() > 0;
        let is_cut_down = ((is_patch || reading.is_elided) && kind.has_name())
            || excerpt::is_loose_scaler(node, kind)
            || workload
                .as_ref()
                .is_some_and(|workload| meta.name.is_empty() || workload.is_excerpt(kind, self.discovered));
        let mut filled_in =
            ((graft.is_some() && kind.has_name()) || is_cut_down).then(|| Vec::from_iter(graft.map(|_| "the kind")));
        let lacks_only_version = |fault: &Fault| matches!(&fault.kind, FaultKind::NoSuchKind { kind: name, api_version: None } if name == kind.name());
        faults.extend(fault.filter(|fault| !((is_cut_down || meta.name.is_empty()) && lacks_only_version(fault))));
        faults.extend(reading.refusal.map(|why| Fault {
            path: String::new(),
            span: node.span(),
            kind: FaultKind::Unreached(why),
        }));
        if meta.name.is_empty() && kind.has_name() {
            self.unnamed += 1;
            meta.name = if self.unnamed == 1 { "unnamed".into() } else { format!("unnamed-{}", self.unnamed).into() };
            filled_in.get_or_insert_default().push("a name");
        }
        if let (Some(workload), Some(filled)) = (&mut workload, &mut filled_in) {
            workload.lacks_containers = is_patch && excerpt::patches_container_list(node, kind);
            workload.fill_in(kind, filled);
        }
        if let (Kind::HorizontalPodAutoscaler | Kind::ScaledObject, Some(filled)) = (kind, &mut filled_in) {
            excerpt::note_scaler_gaps(node, kind, filled);
        }
        filled_in.iter_mut().filter(|filled| filled.is_empty()).for_each(|filled| filled.push("nothing"));

        let offset = node.span().start;
        // An alias can put an item before the last one.
        let (from, position) = if offset < reading.last.0 { (0, reading.start) } else { reading.last };
        reading.last = (offset, position.after(&reading.text[from..offset]));
        let piece = self.piece(reading, !faults.is_empty());
        let origin = Origin { piece, node: id, graft: graft.unwrap_or_default(), line: reading.last.1.line };
        let head = Rc::new(Head { kind, meta, origin, faults, is_fragment: graft.is_some(), filled_in });
        self.source.add(head, reading.tree.node(root), workload);
    }

    fn piece(&mut self, reading: &mut Reading<'_>, is_needed: bool) -> Rc<Piece> {
        reading.piece.take_if(|piece| is_needed && piece.text.is_none());
        Rc::clone(reading.piece.get_or_insert_with(|| self.keep(reading.text, reading.start, is_needed)))
    }

    /// Text that is known to be needed for an excerpt may go over the budget, by as much again.
    fn keep(&mut self, text: &str, start: Position, is_needed: bool) -> Rc<Piece> {
        let budget = self.text_budget + if is_needed { limits::KEPT_TEXT_BYTES } else { 0 };
        let is_kept = self.source.kept_bytes + text.len() <= budget;
        self.source.kept_bytes += if is_kept { text.len() } else { 0 };
        Rc::new(Piece { file: Rc::clone(&self.source.name), start, text: is_kept.then(|| text.into()) })
    }

    fn trouble(&mut self, text: &str, start: Position, trouble: Trouble) {
        let piece = self.keep(text, start, true);
        self.problem(piece, Problem::new(0..text.len(), trouble));
    }

    fn problem(&mut self, piece: Rc<Piece>, mut problem: Problem) {
        self.source.unreadable += u32::from(problem.trouble.is_fatal());
        let count = self.source.problems.len();
        if count == limits::PROBLEMS_PER_SOURCE {
            problem.trouble =
                Trouble::Limit(format!("the file has more than {count} problems, and later ones are not shown"));
        }
        if count <= limits::PROBLEMS_PER_SOURCE {
            self.source.problems.push((piece, problem));
        }
    }
}

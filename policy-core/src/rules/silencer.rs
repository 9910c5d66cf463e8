//! What the options and the `podfit/ignore` annotation make of each finding.

use policy_api::{Finding, IGNORE_ANNOTATION, Options, Silenced, SilencedBy, Suppression, Unanswerable, name_fits};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ALL;
use crate::manifest::Place;
use crate::model::{Cluster, Head, Kind, Labels};
use crate::prose::{clipped, did_you_mean};

/// Findings in input order. Those of a rule that is off are in neither list.
#[derive(Default)]
pub(crate) struct Sifted {
    pub(crate) findings: Vec<Finding>,
    pub(crate) silenced: Vec<Silenced>,
}

/// One of the rules that an annotation lists.
pub(super) struct Mention<'a> {
    pub(super) head: &'a Head,
    pub(super) rule: &'a str,
    is_in_template: bool,
    pub(super) is_used: bool,
}

impl Mention<'_> {
    pub(super) fn place(&self) -> Place {
        let path = format!("metadata.annotations[{IGNORE_ANNOTATION}]");
        self.head.field(if self.is_in_template { self.head.kind.template_path(&path) } else { path })
    }
}

pub(super) struct Silencer<'a> {
    cluster: &'a Cluster,
    pub(super) mentions: Vec<Mention<'a>>,
    /// The places in `mentions` of those that hold for an object.
    in_force: FxHashMap<*const Head, Vec<usize>>,
    /// The `files` of each suppression.
    files: Vec<Option<FxHashSet<&'a str>>>,
}

impl<'a> Silencer<'a> {
    pub(super) fn new(cluster: &'a Cluster) -> Self {
        let files = cluster.suppressions.iter().map(|it| Some(it.files.as_ref()?.iter().map(String::as_str).collect()));
        let mut silencer =
            Self { cluster, mentions: Vec::new(), in_force: FxHashMap::default(), files: files.collect() };
        cluster.heads().for_each(|head| silencer.read(head, &head.meta.annotations, false));
        for row in cluster.rows.iter().filter(|row| row.head().kind != Kind::Pod) {
            silencer.read(row.head(), &row.workload.pod.annotations, true);
            let Some(inherited) = silencer.in_force.get(&std::ptr::from_ref(row.head())).cloned() else { continue };
            for pod in &row.pods {
                silencer.in_force.entry(std::rc::Rc::as_ptr(&pod.head)).or_default().extend(&inherited);
            }
        }
        silencer
    }

    fn read(&mut self, head: &'a Head, annotations: &'a Labels, is_in_template: bool) {
        let Some(list) = annotations.get(IGNORE_ANNOTATION) else { return };
        for rule in list.split(|c: char| c == ',' || c.is_whitespace()).filter(|rule| !rule.is_empty()) {
            self.in_force.entry(std::ptr::from_ref(head)).or_default().push(self.mentions.len());
            self.mentions.push(Mention { head, rule, is_in_template, is_used: false });
        }
    }

    /// Whether an annotation silences `rule` on this object.
    pub(super) fn claims(&mut self, head: &Head, rule: &str) -> bool {
        let mut is_claimed = false;
        for place in self.in_force.get(&std::ptr::from_ref(head)).into_iter().flatten() {
            let mention = &mut self.mentions[*place];
            if name_fits(mention.rule, rule) {
                (mention.is_used, is_claimed) = (true, true);
            }
        }
        is_claimed
    }

    pub(super) fn sift(&mut self, findings: impl IntoIterator<Item = (Option<&'a Head>, Finding)>) -> Sifted {
        let mut sifted = Sifted::default();
        for (owner, mut finding) in findings {
            if let Some(level) = self.cluster.rule_levels.get(&finding.rule) {
                let Some(severity) = level.severity() else { continue };
                finding.severity = severity;
            }
            let suppressions = self.suppressions_of(&finding);
            if owner.is_some_and(|head| self.claims(head, &finding.rule)) {
                sifted.silenced.push(Silenced { suppressions, ..Silenced::new(finding, SilencedBy::Annotation) });
            } else if !suppressions.is_empty() {
                sifted.silenced.push(Silenced { suppressions, ..Silenced::new(finding, SilencedBy::Config) });
            } else {
                sifted.findings.push(finding);
            }
        }
        sifted
    }

    fn suppressions_of(&self, finding: &Finding) -> Vec<u32> {
        let object = finding.object.as_ref();
        let fits = |pattern: &Option<String>, text: Option<&String>| {
            pattern.as_ref().is_none_or(|pattern| text.is_some_and(|text| name_fits(pattern, text)))
        };
        let covers = |Suppression { rules, kind, namespace, name, .. }: &Suppression| {
            rules.iter().any(|rule| name_fits(rule, &finding.rule))
                && fits(kind, object.map(|object| &object.kind))
                && fits(namespace, object.map(|object| &object.namespace))
                && fits(name, object.map(|object| &object.name))
        };
        let entries = self.cluster.suppressions.iter().zip(&self.files).zip(0..);
        let matching = entries.filter(|((suppression, files), _)| {
            covers(suppression) && files.as_ref().is_none_or(|files| files.contains(finding.file.as_str()))
        });
        matching.map(|(_, place)| place).collect()
    }
}

/// A plugin's rules are `PLUGIN/RULE`, and it may not be loaded.
pub(super) fn is_of_a_plugin(rule: &str) -> bool {
    rule.contains('/')
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|rule| rule.name)
}

/// Refuses options that name a rule or a kind that there is not.
pub(crate) fn validate(options: &Options) -> Result<(), Unanswerable> {
    let refuse = |message| Err(Unanswerable::new(message));
    let unknown = |rule: &str| refuse(format!("there is no rule {:?}{}", clipped(rule), did_you_mean(rule, names())));
    if let Some(rule) = options.rules.keys().find(|rule| rule.contains('*')) {
        return refuse(format!("{:?} is a pattern, and only one rule's name can stand here", clipped(rule)));
    }
    let mut named = options.rules.keys().chain(options.suppressions.iter().flat_map(|it| &it.rules));
    if let Some(rule) = named.find(|rule| !is_of_a_plugin(rule) && !names().any(|name| name_fits(rule, name))) {
        return unknown(rule);
    }
    if options.suppressions.iter().any(|suppression| suppression.rules.is_empty()) {
        return refuse("name a rule to silence, or \"*\" for all".to_owned());
    }
    let kinds = || Kind::all().map(Kind::name);
    let mut given = options.suppressions.iter().filter_map(|suppression| suppression.kind.as_deref());
    match given.find(|kind| !kinds().any(|name| name_fits(kind, name))) {
        Some(kind) => refuse(format!("podfit reads no kind {:?}{}", clipped(kind), did_you_mean(kind, kinds()))),
        None => Ok(()),
    }
}

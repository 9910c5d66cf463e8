use rustc_hash::FxHashSet;

/// What the input does not say and what was taken in its place, each once, in the order met.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assumptions {
    listed: Vec<String>,
    seen: FxHashSet<String>,
}

impl Assumptions {
    const LISTED: usize = 100;

    pub(crate) fn add(&mut self, assumption: impl Into<String>) {
        let assumption = assumption.into();
        if !self.seen.contains(&assumption) {
            self.listed.extend((self.listed.len() < Self::LISTED).then(|| assumption.clone()));
            self.seen.insert(assumption);
        }
    }

    pub(crate) fn into_list(mut self) -> Vec<String> {
        let unlisted = self.seen.len() - self.listed.len();
        self.listed.extend((unlisted > 0).then(|| format!("And {unlisted} more of the same kinds.")));
        self.listed
    }
}

//! The requests that some rules can act on, as far as an entry can tell them from the others.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use stile_engine::model::LabelTest;

use super::area::{fits_an_entry, widen_labels};

const MAX_ALTERNATIVES: usize = 16;
/// A configuration is one object in etcd, and may repeat a selection in many entries.
const MAX_BYTES: usize = 4096;
/// About what the syntax around a key or a wildcard takes in an entry.
const OVERHEAD_BYTES: usize = 32;
/// The API server goes through all entries for every write, and each different selection takes at least one.
const MAX_SELECTIONS: usize = 32;

/// The requests that pass any of some alternatives, and by default all. It may hold more than its rules act on, and
/// never fewer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Selection(BTreeSet<Alternative>);

/// Tests that a request must all pass.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Alternative {
    /// The object must pass all of these, or else the old object must.
    pub(super) object_labels: Vec<LabelTest>,
    pub(super) namespace_labels: Vec<LabelTest>,
    /// Each of these texts must fit one of its wildcards.
    pub(super) texts: BTreeMap<Text, BTreeSet<String>>,
}

/// A text of a request that only a match condition can test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Text {
    Name,
    Namespace,
    User,
    Group,
}

/// The selections that the entries have been given so far.
#[derive(Default)]
pub(super) struct SelectionsInUse(BTreeSet<Selection>);

impl Default for Selection {
    fn default() -> Self {
        Self([Alternative::default()].into())
    }
}

impl From<Alternative> for Selection {
    /// Leaves out the tests for which the API server would refuse the whole configuration.
    fn from(mut alternative: Alternative) -> Self {
        for tests in [&mut alternative.object_labels, &mut alternative.namespace_labels] {
            tests.retain(|test| fits_an_entry(test) && test.check_syntax().is_ok());
        }
        alternative
            .texts
            .retain(|_, wildcards| !wildcards.is_empty() && !wildcards.iter().any(|it| ends(it) == ("", "")));
        Self::of_any([alternative])
    }
}

impl Selection {
    pub(super) const NOTHING: Self = Self(BTreeSet::new());

    /// The requests that pass any of these, and more if it would take too much to say just that.
    fn of_any(alternatives: impl IntoIterator<Item = Alternative>) -> Self {
        let mut all = Self(alternatives.into_iter().collect());
        if all.0.len() > MAX_ALTERNATIVES || all.bytes() > MAX_BYTES {
            all = Self([all.shared_tests()].into());
        }
        if all.is_everything() || all.bytes() > MAX_BYTES { Self::default() } else { all }
    }

    fn is_everything(&self) -> bool {
        self.0.contains(&Alternative::default())
    }

    fn bytes(&self) -> usize {
        self.0.iter().map(Alternative::bytes).sum()
    }

    /// Adds the requests of another selection.
    pub(super) fn widen(&mut self, other: &Self) {
        if !self.is_everything() && !other.0.is_subset(&self.0) {
            *self = Self::of_any(&self.0 | &other.0);
        }
    }

    /// Keeps to the requests that another selection has too.
    pub(super) fn narrow(&mut self, other: &Self) {
        if !other.is_everything() {
            *self = Self::of_any(self.0.iter().flat_map(|own| other.0.iter().map(|it| own.and(it))));
        }
    }

    /// Stops testing whatever `forget` takes out of each alternative.
    pub(super) fn forget(&mut self, forget: fn(&mut Alternative)) {
        if !self.is_everything() {
            let mut alternatives = Vec::from_iter(std::mem::take(&mut self.0));
            alternatives.iter_mut().for_each(forget);
            *self = Self::of_any(alternatives);
        }
    }

    /// Tests that every selected request passes. A selector has no "or", so it can say no more than these.
    pub(super) fn shared_tests(&self) -> Alternative {
        let mut alternatives = self.0.iter();
        let mut shared = alternatives.next().cloned().unwrap_or_default();
        alternatives.for_each(|other| shared.widen(other));
        shared
    }

    /// A condition in CEL that the selected requests meet, if it adds enough to this `objectSelector`.
    ///
    /// The API server takes about a third of the time of a call to evaluate one. So it pays only if it asks for
    /// something of every request, and not if it merely leaves a few out.
    pub(super) fn condition(&self, object_selector: &[LabelTest]) -> Option<String> {
        let alternatives: Option<BTreeSet<_>> =
            self.0.iter().map(|it| it.condition(object_selector)).collect();
        let any = Vec::from_iter(alternatives?).join(" || ");
        (!any.is_empty()).then(|| format!("[object, oldObject].exists(o, o != null && ({any}))"))
    }
}

impl Alternative {
    /// Takes out the tests of what the object holds.
    pub(super) fn forget_the_object(&mut self) {
        self.object_labels.clear();
        self.texts.remove(&Text::Name);
    }

    /// Takes out the tests of where the object is.
    pub(super) fn forget_the_namespace(&mut self) {
        self.namespace_labels.clear();
        self.texts.remove(&Text::Namespace);
    }

    /// Tests that a request passes if it passes both alternatives.
    fn and(&self, other: &Self) -> Self {
        let both = |own: &[LabelTest], other| Vec::from_iter(BTreeSet::from_iter([own, other].concat()));
        Self {
            object_labels: both(&self.object_labels, &other.object_labels),
            namespace_labels: both(&self.namespace_labels, &other.namespace_labels),
            texts: other.texts.clone().into_iter().chain(self.texts.clone()).collect(),
        }
    }

    /// Loosens the tests, so that whatever passes the `other` passes them too.
    fn widen(&mut self, other: &Self) {
        widen_labels(&mut self.object_labels, &other.object_labels);
        widen_labels(&mut self.namespace_labels, &other.namespace_labels);
        let either = |(text, own): (&Text, &BTreeSet<_>)| Some((*text, own | other.texts.get(text)?));
        self.texts = self.texts.iter().filter_map(either).collect();
    }

    fn bytes(&self) -> usize {
        let tests = self.object_labels.iter().chain(&self.namespace_labels);
        let keys = tests.clone().map(|test| &test.key).chain(self.texts.values().flatten());
        let values = tests.flat_map(|test| test.one_of.iter().flatten());
        keys.map(|key| key.len() + OVERHEAD_BYTES).chain(values.map(String::len)).sum()
    }

    /// What it asks for besides the labels that this `objectSelector` does, in CEL, where `o` is an object.
    fn condition(&self, object_selector: &[LabelTest]) -> Option<String> {
        let is_selected = |key| object_selector.iter().any(|test| test.key == key && !test.negated);
        let labels = self.object_labels.iter().filter(|test| !test.negated && !is_selected(&*test.key));
        let texts = self.texts.iter().map(|(text, wildcards)| text.condition(wildcards));
        let all: Vec<_> = labels.map(has_label).chain(texts).collect();
        (!all.is_empty()).then(|| all.join(" && "))
    }
}

impl Text {
    /// A condition in CEL that holds if the text fits one of the wildcards. It tests only how they start and end, since
    /// a regex could cost more than the API server allows.
    fn condition(self, wildcards: &BTreeSet<String>) -> String {
        let values = match self {
            Self::Name => "[o.?metadata.?name.orValue(''), o.?metadata.?generateName.orValue('')]",
            Self::Namespace => "[request.?namespace.orValue('')]",
            Self::User => "[request.userInfo.?username.orValue('')]",
            Self::Group => "request.userInfo.?groups.orValue([])",
        };
        let fits = |wildcard: &String| match ends(wildcard) {
            (start, _) if start == wildcard => format!("t == {}", json!(start)),
            ("", end) => format!("t.endsWith({})", json!(end)),
            (start, _) => format!("t.startsWith({})", json!(start)),
        };
        format!("{values}.exists(t, {})", Vec::from_iter(wildcards.iter().map(fits)).join(" || "))
    }
}

impl SelectionsInUse {
    /// Takes a selection into use, or makes it everything if there are too many already.
    pub(super) fn admit(&mut self, selection: &mut Selection) {
        if selection.is_everything() || self.0.contains(selection) {
            return;
        }
        if self.0.len() < MAX_SELECTIONS {
            self.0.insert(selection.clone());
        } else {
            *selection = Selection::default();
        }
    }
}

fn has_label(test: &LabelTest) -> String {
    let label = format!("o.?metadata.?labels[?{}]", json!(test.key));
    match &test.one_of {
        // No label can have this value.
        Some(values) => format!("{label}.orValue('?') in {}", json!(values)),
        None => format!("{label}.hasValue()"),
    }
}

/// What stands before the first `*` or `?` of a wildcard, and what stands after the last.
fn ends(wildcard: &str) -> (&str, &str) {
    let parts = || wildcard.split(['*', '?']);
    (parts().next().unwrap_or_default(), parts().next_back().unwrap_or_default())
}

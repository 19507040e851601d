//! What an entry can say of the namespaces that its policies cover, beyond a list of their names.

use std::collections::BTreeSet;

use stile_api::kinds::NAMESPACE_NAME_LABEL;
use stile_engine::model::{LabelTest, is_label_value};
use stile_engine::policy::{Match, Policy};
use stile_lang::wildcard::has_wildcard;

/// The API server refuses a whole configuration for one expression that is too long.
const MAX_PATTERNS: usize = 64;
pub(super) const MAX_PATTERN_BYTES: usize = 512;
/// A configuration is one object in etcd, and may repeat a selector in many entries.
const MAX_LABEL_TESTS: usize = 16;
const MAX_LABEL_VALUES: usize = 200;

/// Some namespaces, and by default all. It may hold more than its policies cover, and never fewer.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Area {
    /// The labels of a namespace must pass all of these.
    pub(super) labels: Vec<LabelTest>,
    /// One of these regexes must find a match in its name.
    pub(super) patterns: Option<BTreeSet<String>>,
    /// None of these regexes may find a match in its name.
    excluded: BTreeSet<String>,
}

/// The match of a policy, if it may narrow an entry. A tenant's may not: every namespace shares the configuration, so
/// no tenant may choose its size, or the labels that it selects by.
fn match_of(policy: &Policy) -> Option<&Match> {
    policy.id.namespace.is_none().then_some(&policy.scope.match_)
}

/// The tests of an instance's `objectSelector` that an entry can have.
pub(super) fn object_labels(policy: &Policy) -> Vec<LabelTest> {
    bounded(match_of(policy).into_iter().flat_map(|wanted| wanted.object_labels.iter().cloned()))
}

impl Area {
    /// The namespaces that an instance's match allows for. With `is_listed`, the entry names them one by one, and
    /// only their labels are left to say.
    pub(super) fn of(policy: &Policy, is_listed: bool) -> Self {
        let Some(wanted) = match_of(policy) else { return Self::default() };
        let (mut area, mut labels) = (Self::default(), wanted.namespace_labels.clone());
        if !is_listed {
            let is_short = |wildcard: &&String| 2 * wildcard.len() < MAX_PATTERN_BYTES;
            match wanted.listed_namespaces() {
                Some(names) => labels.extend(by_name(names, false)),
                None => {
                    let mut lists = wanted.namespaces.iter().filter(|list| list.len() <= MAX_PATTERNS);
                    let list = lists.find(|list| list.iter().all(|it| is_short(&it) && it != "*"));
                    area.patterns = list.map(|list| list.iter().map(|it| regex_of(it)).collect());
                }
            }
            labels.extend(by_name(&wanted.exclude_namespaces, true));
            let wildcards = wanted.exclude_namespaces.iter().filter(|it| has_wildcard(it) && is_short(it));
            area.excluded = wildcards.take(MAX_PATTERNS).map(|it| regex_of(it)).collect();
        }
        Self { labels: bounded(labels), ..area }
    }

    /// Adds the namespaces of another area.
    pub(super) fn widen(&mut self, other: &Self) {
        widen_labels(&mut self.labels, &other.labels);
        let both = self.patterns.as_ref().zip(other.patterns.as_ref());
        self.patterns = both.map(|(own, other)| own | other).filter(|all| all.len() <= MAX_PATTERNS);
        self.excluded.retain(|pattern| other.excluded.contains(pattern));
    }

    /// A condition in CEL that the names of these namespaces meet, if a selector cannot say it all.
    pub(super) fn condition(&self) -> Option<String> {
        let any = |patterns: &BTreeSet<String>| {
            let test = |pattern| format!("request.namespace.matches({})", serde_json::json!(pattern));
            Vec::from_iter(patterns.iter().map(test)).join(" || ")
        };
        let excluded = (!self.excluded.is_empty()).then(|| format!("!({})", any(&self.excluded)));
        match (self.patterns.as_ref().map(any), excluded) {
            (Some(included), Some(excluded)) => Some(format!("({included}) && {excluded}")),
            (included, excluded) => included.or(excluded),
        }
    }
}

/// Loosens a selector, so that whatever passes the `other` passes it too.
pub(super) fn widen_labels(own: &mut Vec<LabelTest>, other: &[LabelTest]) {
    if own != other {
        let widened = own.iter().filter_map(|test| {
            if other.contains(test) {
                return Some(test.clone());
            }
            let mut alike = other.iter().filter(|it| it.key == test.key && it.negated == test.negated);
            either(test, alike.find(|it| !own.contains(it))?)
        });
        *own = widened.collect();
    }
}

/// A test that passes what either of two does, which have the same key and are both negated or both not.
fn either(one: &LabelTest, other: &LabelTest) -> Option<LabelTest> {
    let [ours, theirs] = [one, other].map(|test| test.one_of.as_ref().map(BTreeSet::from_iter));
    let values = match (ours, theirs) {
        (Some(ours), Some(theirs)) => Some(if one.negated { &ours & &theirs } else { &ours | &theirs }),
        (ours, theirs) => ours.or(theirs).filter(|_| one.negated),
    };
    let one_of = values.map(|values| values.into_iter().cloned().collect());
    Some(LabelTest { one_of, ..one.clone() }).filter(fits_an_entry)
}

/// A test for these names. One that no namespace can have would make the API server refuse the whole configuration.
fn by_name(names: &[String], negated: bool) -> Option<LabelTest> {
    let names: BTreeSet<_> = names.iter().filter(|name| is_label_value(name)).cloned().collect();
    let test =
        LabelTest { key: NAMESPACE_NAME_LABEL.to_owned(), one_of: Some(Vec::from_iter(names)), negated };
    Some(test).filter(fits_an_entry)
}

fn bounded(tests: impl IntoIterator<Item = LabelTest>) -> Vec<LabelTest> {
    tests.into_iter().filter(fits_an_entry).take(MAX_LABEL_TESTS).collect()
}

pub(super) fn fits_an_entry(test: &LabelTest) -> bool {
    test.one_of.as_ref().is_none_or(|values| (1..=MAX_LABEL_VALUES).contains(&values.len()))
}

/// The regex for a wildcard of namespaces, in which only `*` is special.
fn regex_of(wildcard: &str) -> String {
    format!("^{}$", wildcard.replace('*', ".*"))
}

//! What policies need of the calls for one resource and operation, namespace by namespace.

use std::collections::{BTreeMap, BTreeSet};

use stile_engine::model::{LabelTest, is_label_value};
use stile_engine::policy::Policy;

use super::area::{Area, widen_labels};
use super::closure::Closure;
use super::selection::Selection;

/// A longer list of namespaces that need no more than to be called is replaced by "all".
const MAX_LISTED_NAMESPACES: usize = 200;

/// What a call must be like. One call runs all of a namespace's policies, so it meets the needs of each.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Need {
    /// The write must fail if Stile is down.
    pub(super) fails_closed: bool,
    /// Where it must, if it must.
    pub(super) closure: Closure,
    /// Stile must not be called a second time for the same write.
    pub(super) runs_once: bool,
    /// No policy has any use for a second call, though each can do with one.
    pub(super) declines_second_call: bool,
    /// Only an object that has these labels, or had them, needs the call.
    pub(super) object_labels: Vec<LabelTest>,
    /// Only these namespaces need the call.
    pub(super) area: Area,
    /// Only these requests need the call. Unlike the selectors above, it comes from the conditions of rules.
    pub(super) selection: Selection,
}

impl Need {
    /// The tests of the entry's `objectSelector`. Those of the selection cannot be added to others, since in an update
    /// the old object may pass the ones and the new object the others.
    pub(super) fn object_selector(&self) -> Vec<LabelTest> {
        if self.object_labels.is_empty() {
            self.selection.shared_tests().object_labels
        } else {
            self.object_labels.clone()
        }
    }

    /// The tests that a Namespace must pass to need the call.
    pub(super) fn namespace_labels(&self) -> Vec<LabelTest> {
        let selected = self.selection.shared_tests().namespace_labels;
        let more = selected.into_iter().filter(|test| !self.area.labels.contains(test));
        self.area.labels.iter().cloned().chain(more).collect()
    }

    fn include(&mut self, other: &Self) {
        match (self.fails_closed, other.fails_closed) {
            (true, true) => self.closure.widen(&other.closure),
            (true, false) => self.closure.share(),
            (false, true) => {
                self.closure = other.closure.clone();
                self.closure.share();
            }
            (false, false) => {}
        }
        self.fails_closed |= other.fails_closed;
        self.runs_once |= other.runs_once;
        self.declines_second_call &= other.declines_second_call;
        // Calls cannot be split by labels without overlapping, since an update has two sets of them.
        // So a label that one rule adds cannot bring in another unseen: the first has the call made.
        widen_labels(&mut self.object_labels, &other.object_labels);
        self.area.widen(&other.area);
        self.selection.widen(&other.selection);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NamespaceSet {
    AllBut(BTreeSet<String>),
    Only(BTreeSet<String>),
}

#[derive(Clone, Default)]
pub(super) struct Needs<'p> {
    everywhere: Option<Need>,
    listed: BTreeMap<&'p str, Need>,
    /// What is needed in the exempt namespaces that policies name. Policies for every namespace do not run there.
    named_exempt: BTreeMap<&'p str, Need>,
}

impl<'p> Needs<'p> {
    pub(super) fn add_everywhere(&mut self, need: &Need) {
        self.everywhere.get_or_insert_with(|| need.clone()).include(need);
    }

    /// Says whether the policy names an exempt namespace. Whatever it asks for, the call there fails open.
    pub(super) fn add_in_exempt(&mut self, policy: &Policy, need: &Need) -> bool {
        let Some(name) = policy.scope.fails_open_in else { return false };
        let need = Need { fails_closed: false, closure: Closure::default(), ..need.clone() };
        self.named_exempt.entry(name).or_insert_with(|| need.clone()).include(&need);
        true
    }

    /// Says whether the policy has any namespace that it runs in.
    pub(super) fn add_in_namespaces(
        &mut self,
        policy: &'p Policy,
        need: &Need,
        exempt: &BTreeSet<String>,
    ) -> bool {
        let names_an_exempt_one = self.add_in_exempt(policy, need);
        let Some(listed) = policy.listed_namespaces() else {
            self.add_everywhere(need);
            return true;
        };
        // A name that no namespace can have would make the API server refuse the whole configuration.
        let reached = listed
            .iter()
            .filter(|name| !name.is_empty() && is_label_value(name) && !exempt.contains(*name))
            .filter(|name| policy.scope.match_.allows_name(name));
        for name in reached.clone() {
            self.listed.entry(name).or_insert_with(|| need.clone()).include(need);
        }
        names_an_exempt_one || reached.count() > 0
    }

    /// Sets of namespaces that do not overlap, each with what it needs. `loosen` has the last word on each selection.
    pub(super) fn split(
        mut self,
        exempt: &BTreeSet<String>,
        mut loosen: impl FnMut(&mut Selection),
    ) -> Vec<(Need, NamespaceSet)> {
        if let Some(everywhere) = &self.everywhere {
            self.listed.values_mut().for_each(|need| need.include(everywhere));
        }
        // A namespace with a selection of its own must be named in the entries, even if it needs nothing else.
        let are_too_many = self.listed.len() > MAX_LISTED_NAMESPACES;
        for need in
            self.everywhere.iter_mut().chain(self.listed.values_mut()).chain(self.named_exempt.values_mut())
        {
            if are_too_many {
                need.selection = Selection::default();
            }
            loosen(&mut need.selection);
        }
        let mut groups = BTreeMap::<Need, BTreeSet<String>>::new();
        for (name, need) in self.listed.into_iter().chain(self.named_exempt) {
            groups.entry(need).or_default().insert(name.to_owned());
        }
        let long = groups.iter().find(|(need, names)| {
            !need.fails_closed && !need.runs_once && names.len() > MAX_LISTED_NAMESPACES
        });
        let elsewhere = self.everywhere.or(long.map(|(need, _)| need.clone())).map(|need| {
            let alike = groups.remove(&need).unwrap_or_default();
            let left_out = groups.values().flatten().chain(exempt.difference(&alike));
            (need, NamespaceSet::AllBut(left_out.cloned().collect()))
        });
        groups.into_iter().map(|(need, names)| (need, NamespaceSet::Only(names))).chain(elsewhere).collect()
    }
}

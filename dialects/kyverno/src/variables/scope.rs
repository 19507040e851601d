//! The values of the variables in scope while a rule runs.

use std::cell::OnceCell;

use serde_json::Value as Json;
use stile_engine::model::{Address, Mismatch};
use stile_engine::step::{Stop, View};
use stile_jmespath::Value;

use super::context_entry::EntryValue;
use super::{ContextEntry, Provenance, Query, request};
use crate::merge::Shape;

/// The variable for the stored object that a rule with `targets` has come to.
pub(crate) const TARGET: &str = "target";

/// The item that a loop has come to.
#[derive(Clone, Copy)]
pub(crate) struct Element<'s> {
    pub(crate) value: &'s Value<'s>,
    pub(crate) provenance: Provenance<&'s Json>,
    pub(crate) index: usize,
    /// How many loops are around this one.
    pub(crate) depth: usize,
}

/// What some context entries have come to so far. Each keeps the value that it had when first read.
pub(crate) struct EntryValues(Vec<OnceCell<EntryValue>>);

impl EntryValues {
    pub(crate) fn new(entries: &[ContextEntry]) -> Self {
        Self(vec![OnceCell::new(); entries.len()])
    }
}

/// The variables of one block, and through its parent those of the blocks around it.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'s> {
    pub(crate) view: &'s View<'s>,
    pub(super) parent: Option<&'s Scope<'s>>,
    pub(crate) element: Option<Element<'s>>,
    /// The value of `{{ @ }}`, while a text that reads it is filled in.
    pub(super) current_node: Option<&'s Json>,
    /// The value of [`TARGET`].
    pub(super) target: Option<&'s Json>,
    /// More variables, such as the fields of an attestation. They hide no other, since the policy does not name them.
    pub(super) facts: &'s [(&'s str, &'s Json)],
    pub(super) entries: &'s [ContextEntry],
    /// The value so far of each of `entries`.
    pub(super) values: &'s [OnceCell<EntryValue>],
}

impl<'s> Scope<'s> {
    /// The scope of a whole rule.
    pub(crate) fn new(view: &'s View<'s>, entries: &'s [ContextEntry], values: &'s EntryValues) -> Self {
        Self {
            view,
            parent: None,
            element: None,
            current_node: None,
            target: None,
            facts: &[],
            entries,
            values: &values.0,
        }
    }

    /// A scope inside this one, in which patches are for this object, and `target` reads it.
    pub(crate) fn with_target(&'s self, target: &'s Json) -> Self {
        Self {
            parent: Some(self),
            current_node: None,
            target: Some(target),
            entries: &[],
            values: &[],
            ..*self
        }
    }

    /// This scope with other [facts](Self::facts). Of two with one name the first counts.
    pub(crate) fn with_facts(&self, facts: &'s [(&'s str, &'s Json)]) -> Self {
        Self { facts, ..*self }
    }

    /// The object that patches are for.
    pub(super) fn patched_object(&self) -> &'s Json {
        self.target.unwrap_or(self.view.object)
    }

    /// The shape of the object that patches are for.
    pub(crate) fn patched_shape(&self) -> Shape {
        match self.target {
            Some(target) => Shape::of_kind(&Address::of(target).group_version_kind()),
            None => Shape::of_kind(&self.view.call.request.kind),
        }
    }

    /// Notes a mismatch for the trace, which is worked out with the variables in scope.
    pub(crate) fn note(&self, mismatch: impl FnOnce(&Scope<'_>) -> Option<Mismatch>) {
        self.view.note(|view| mismatch(&Scope { view, ..*self }));
    }

    /// Runs `work` in a scope inside this one.
    pub(crate) fn enter<T>(
        &self,
        entries: &[ContextEntry],
        element: Option<Element<'_>>,
        work: impl FnOnce(&Scope<'_>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        self.view.call.budget.steps(1 + entries.len())?;
        let EntryValues(values) = EntryValues::new(entries);
        work(&Scope {
            view: self.view,
            parent: Some(self),
            element,
            current_node: None,
            target: self.target,
            facts: self.facts,
            entries,
            values: &values,
        })
    }

    /// Fills in the texts of the context entries that nothing has read, for the sake of their errors.
    pub(crate) fn check_unread(&self) -> Result<(), Stop> {
        let mut unread = self.entries.iter().zip(self.values).filter(|(_, value)| value.get().is_none());
        unread.try_for_each(|(entry, _)| entry.check(self))
    }

    /// The variables that `reads` start from, as one map. `reads` are some of those of `query`.
    pub(super) fn root<'r>(&'r self, reads: &'r [Vec<String>], query: &'r Query) -> Result<Value<'r>, Stop> {
        let mut names: Vec<&str> = Vec::with_capacity(reads.len());
        for chain in reads {
            match chain.first() {
                Some(name) => names.push(name),
                None => {
                    names.extend(request::ROOTS.into_iter().chain(["element", "elementIndex"]));
                    names.extend(query.names_in_root.iter().map(String::as_str));
                    names.extend(self.facts.iter().map(|(name, _)| *name));
                }
            }
        }
        names.sort_unstable();
        names.dedup();
        let mut members = Vec::with_capacity(names.len());
        for name in names {
            let value = match self.find(name)? {
                Some(value) => Some(value),
                None if request::ROOTS.contains(&name) => {
                    request::member(self.view, name, reads, query.is_in_braces)?
                }
                None => self.fact(name)?,
            };
            members.extend(value.map(|value| (name, value)));
        }
        Ok(Value::object(members))
    }

    /// The last of this scope's own context entries that has this name, with its value so far and the scope that it is
    /// loaded in.
    pub(super) fn own_entry(&self, name: &str) -> Option<(&'s ContextEntry, &'s OnceCell<EntryValue>, Self)> {
        let mut own = self.entries.iter().zip(self.values).enumerate();
        let (position, (entry, cell)) = own.rfind(|(_, (each, _))| each.name == name)?;
        Some((entry, cell, Self { entries: self.entries.split_at(position).0, ..*self }))
    }

    fn fact(&self, name: &str) -> Result<Option<Value<'s>>, Stop> {
        self.view.call.budget.steps(self.facts.len() / 8)?;
        Ok(self.facts.iter().find(|(own, _)| *own == name).map(|(_, value)| Value::Json(value)))
    }

    fn find(&self, name: &str) -> Result<Option<Value<'s>>, Stop> {
        self.view.call.budget.steps(1 + self.entries.len() / 8)?;
        if let Some((entry, cell, earlier)) = self.own_entry(name) {
            if cell.get().is_none() {
                let _depth = self.view.call.budget.descend()?;
                let _ = cell.set(entry.load(&earlier)?);
            }
            return Ok(cell.get().map(|loaded| Value::Json(&loaded.value)));
        }
        match (self.element, element_name(name)) {
            (Some(element), Some((is_index, depth))) if depth.is_none_or(|depth| depth == element.depth) => {
                Ok(Some(if is_index { Value::Number(element.index as f64) } else { element.value.clone() }))
            }
            _ if name == TARGET && self.target.is_some() => Ok(self.target.map(Value::Json)),
            _ => self.parent.map_or(Ok(None), |parent| parent.find(name)),
        }
    }

    /// Whose text a variable holds, once it has been read. The variables that every rule has are all the request's.
    pub(super) fn provenance(&self, name: &str) -> Provenance<&'s Json> {
        if let Some((_, cell, _)) = self.own_entry(name) {
            return cell.get().map_or(Provenance::Request, |loaded| loaded.provenance.as_ref());
        }
        match (self.element, element_name(name)) {
            (Some(element), Some((is_index, depth))) if depth.is_none_or(|depth| depth == element.depth) => {
                if is_index {
                    Provenance::Author
                } else {
                    element.provenance
                }
            }
            _ => self.parent.map_or(Provenance::Request, |parent| parent.provenance(name)),
        }
    }
}

/// Parses `element`, `elementIndex1` and the like: whether the name is that of an index, and of which loop.
pub(super) fn element_name(name: &str) -> Option<(bool, Option<usize>)> {
    let rest = name.strip_prefix("element")?;
    let (is_index, depth) = rest.strip_prefix("Index").map_or((false, rest), |depth| (true, depth));
    Some((is_index, if depth.is_empty() { None } else { Some(depth.parse().ok()?) }))
}

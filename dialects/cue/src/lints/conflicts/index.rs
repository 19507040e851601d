//! Finds the instances that speak of one path, so that those which share none are never compared.

use std::collections::{BTreeMap, BTreeSet};

use stile_api::schema::{Schema, Type};
use stile_cue::Known;
use stile_engine::object::guards::list_keys;
use stile_lang::Budget;

use super::Side;
use super::trials::Role;
use super::written::{key_of, listed};
use crate::kubernetes;

/// The steps to a value that an instance says something of as a whole. None stands for any step.
pub(super) type Steps = Vec<Option<String>>;

/// A tree of the paths of some instances.
#[derive(Default)]
pub(super) struct Index {
    /// The instances that have a path which ends here.
    ends: Vec<usize>,
    children: BTreeMap<Option<String>, Index>,
}

impl Index {
    pub(super) fn insert(&mut self, paths: BTreeSet<Steps>, instance: usize) {
        for steps in paths {
            steps
                .into_iter()
                .fold(&mut *self, |tree, step| tree.children.entry(step).or_default())
                .ends
                .push(instance);
        }
    }

    /// The instances with a path that may be one of these, or lead to one, or go on from one.
    pub(super) fn sharing(&self, paths: &BTreeSet<Steps>, budget: &Budget) -> BTreeSet<usize> {
        let mut open: Vec<_> = paths.iter().map(|steps| (self, steps.as_slice())).collect();
        let mut found = BTreeSet::new();
        while let Some((tree, steps)) =
            open.pop().filter(|(tree, _)| budget.steps(1 + tree.ends.len() / 8).is_ok())
        {
            found.extend(&tree.ends);
            let rest = steps.get(1..).unwrap_or_default();
            match steps.first() {
                Some(step @ Some(_)) => {
                    open.extend(
                        [step, &None].iter().filter_map(|step| tree.children.get(step)).map(|it| (it, rest)),
                    );
                }
                _ => open.extend(tree.children.values().map(|child| (child, rest))),
            }
        }
        found
    }
}

/// The paths of an instance. Each starts with its namespace, and that of a pod template is the Pod's.
pub(super) fn paths(side: &Side<'_>, budget: &Budget) -> BTreeSet<Steps> {
    let mut walk = Walk { steps: vec![namespace(side)], paths: BTreeSet::new(), budget };
    for payload in side.instance.template.kinds.payloads() {
        for known in [&side.require, &side.set, &side.defaults] {
            walk.visit(known, payload.schema());
        }
    }
    walk.paths
}

/// The path under which an instance is found by those that have to be tried with it.
pub(super) fn path_of_role(side: &Side<'_>, role: Role) -> Steps {
    vec![namespace(side), Some(format!("{role:?}"))]
}

fn namespace(side: &Side<'_>) -> Option<String> {
    if let Some([only]) = side.policy.listed_namespaces() { Some(only.clone()) } else { None }
}

struct Walk<'w> {
    steps: Steps,
    paths: BTreeSet<Steps>,
    budget: &'w Budget,
}

impl Walk<'_> {
    fn visit(&mut self, known: &Known, schema: &Schema) {
        if self.budget.step().is_err() {
            return;
        }
        match known {
            Known::Nothing => {}
            Known::Either(options, _) => options.iter().for_each(|option| self.visit(option, schema)),
            Known::Struct(of) if !of.is_closed && (!of.fields.is_empty() || !of.patterns.is_empty()) => {
                for (name, _, known) in &of.fields {
                    self.member(name, known, schema);
                }
                for (labels, known) in &of.patterns {
                    match listed(labels) {
                        Some(names) => names.into_iter().for_each(|name| self.member(name, known, schema)),
                        None => self.at(None, |it| it.visit(known, schema.member(""))),
                    }
                }
            }
            Known::List(list) if !list_keys(schema).is_empty() && !list.constraint.has_tests() => {
                for item in &list.items {
                    self.at(key_of(item, list_keys(schema)), |it| it.visit(item, schema.items()));
                }
                list.rest.iter().for_each(|rest| self.at(None, |it| it.visit(rest, schema.items())));
            }
            // This is the `...` of a list that says nothing of further items.
            Known::Leaf(leaf) if leaf.takes_anything() && self.steps.last() == Some(&None) => {}
            _ => self.end(),
        }
    }

    fn member(&mut self, name: &str, known: &Known, schema: &Schema) {
        // Fields that bear on each other get one step.
        let is_of_a_union = matches!(name, "type" | "localhostProfile" | "rollingUpdate")
            || schema.members().any(|(other, _)| kubernetes::are_exclusive(schema, name, other));
        match name {
            _ if is_of_a_union && schema.type_() != Type::Map => self.at(Some(String::new()), Self::end),
            "requests" => self.at(Some("limits".to_owned()), |it| it.visit(known, schema.member(name))),
            _ => self.at(Some(name.to_owned()), |it| it.visit(known, schema.member(name))),
        }
    }

    fn at(&mut self, step: Option<String>, work: impl FnOnce(&mut Self)) {
        self.steps.push(step);
        work(self);
        self.steps.pop();
    }

    fn end(&mut self) {
        let bytes: usize =
            self.steps.iter().map(|step| size_of_val(step) + step.as_ref().map_or(0, String::len)).sum();
        if self.budget.allocate(bytes).and(self.budget.scan(bytes)).is_err() {
            return;
        }
        self.paths.insert(self.steps.clone());
        let Some((namespace, own)) = self.steps.split_first() else { return };
        for way in stile_api::kinds::WORKLOADS.map(|workload| workload.pod_template) {
            let leads_there =
                own.iter().zip(way).all(|(step, key)| step.as_ref().is_none_or(|step| step == key));
            if leads_there {
                self.paths
                    .insert([namespace].into_iter().chain(own.iter().skip(way.len())).cloned().collect());
            }
        }
    }
}

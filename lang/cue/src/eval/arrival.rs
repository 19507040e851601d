//! The order in which `for` gives the fields of a struct: that in which they arrive.
//!
//! CUE takes the fields that are spelt out, and then works off references, dynamic fields and
//! comprehensions as one queue. Stile runs these tasks in an order of its own, so it notes which task
//! named which field, and works out the order of the queue when it is asked for.

use std::cell::Cell;
use std::collections::HashSet;
use std::ptr;

use super::Evaluator;
use super::chain::Chain;
use super::error::Outcome;
use super::node::{Body, Node};

#[derive(Default)]
pub(crate) struct Arrivals<'a> {
    /// The index of the body's innermost running task.
    pub task: Cell<Option<usize>>,
    /// How many fields were there before any task ran.
    spelt: Cell<usize>,
    /// A task's index and the field, for each time that a task named a field.
    later: Chain<'a, (usize, &'a Node<'a>)>,
}

impl<'a> Arrivals<'a> {
    pub(super) fn count_new(&self) {
        self.spelt.set(self.spelt.get() + usize::from(self.task.get().is_none()));
    }

    pub(super) fn note(&self, evaluator: &Evaluator<'a>, field: &'a Node<'a>) {
        if let Some(task) = self.task.get() {
            self.later.push(evaluator, (task, field));
        }
    }
}

impl<'a> Evaluator<'a> {
    /// All the fields of the body, whatever their presence.
    pub(super) fn fields_by_arrival(&self, body: &'a Body<'a>) -> Outcome<'a, Vec<&'a Node<'a>>> {
        let Arrivals { spelt, later, .. } = &body.arrivals;
        self.budget.steps(body.fields.len() + later.len() + body.tasks.len())?;
        if later.is_empty() {
            return Ok(body.fields.iter().copied().collect());
        }
        let places = queue_places(body);
        let mut later: Vec<_> = later.iter().collect();
        later.sort_by_key(|(task, _)| places.get(*task));
        let all = body.fields.iter().take(spelt.get()).chain(later.into_iter().map(|(_, field)| field));
        let mut seen = HashSet::new();
        Ok(all.copied().filter(|field| seen.insert(ptr::from_ref(*field))).collect())
    }
}

/// For each task, its place in a queue that takes new tasks at the end.
fn queue_places(body: &Body<'_>) -> Vec<usize> {
    let mut families: Vec<_> = body.tasks.iter().map(|task| task.parent).zip(0_usize..).collect();
    families.sort_unstable();
    let children = |parent: Option<usize>| {
        let rest = families.get(families.partition_point(|(own, _)| *own < parent)..).unwrap_or_default();
        rest.iter().take_while(move |(own, _)| *own == parent).map(|(_, child)| *child)
    };
    let mut queue: Vec<usize> = children(None).collect();
    let (mut places, mut next) = (vec![0; families.len()], 0);
    while let Some(task) = queue.get(next).copied() {
        if let Some(place) = places.get_mut(task) {
            *place = next;
        }
        queue.extend(children(Some(task)));
        next += 1;
    }
    places
}

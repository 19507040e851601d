//! Sorts labels by which must come before which.

use std::collections::{BTreeSet, HashMap};

use crate::syntax::ast::Label;

/// Which labels must come before which.
#[derive(Default)]
pub(super) struct Graph<'a> {
    numbers: HashMap<Label<'a>, usize>,
    labels: Vec<Label<'a>>,
    edges: Vec<(usize, usize)>,
}

impl<'a> Graph<'a> {
    pub(super) fn follow(&mut self, before: &[usize], label: Label<'a>) -> usize {
        let number = *self.numbers.entry(label).or_insert(self.labels.len());
        if number == self.labels.len() {
            self.labels.push(label);
        }
        self.edges.extend(before.iter().map(|earlier| (*earlier, number)));
        number
    }

    /// A topological order. The labels of a cycle stay together, and ties go by name.
    pub(super) fn ranks(&self) -> HashMap<Label<'a>, usize> {
        let cycles = cycles(self.labels.len(), &self.edges);
        let cycle = |number: usize| cycles.get(number).copied().unwrap_or(number);
        let mut members: HashMap<usize, Vec<Label<'a>>> = HashMap::new();
        for (number, label) in self.labels.iter().enumerate() {
            members.entry(cycle(number)).or_default().push(*label);
        }
        for labels in members.values_mut() {
            labels.sort_by_key(|label| label.text);
        }
        let between: BTreeSet<_> = self
            .edges
            .iter()
            .map(|(from, to)| (cycle(*from), cycle(*to)))
            .filter(|(from, to)| from != to)
            .collect();
        let mut waiting: HashMap<usize, usize> = HashMap::new();
        for (_, to) in &between {
            *waiting.entry(*to).or_default() += 1;
        }
        let key = |cycle: usize| {
            (members.get(&cycle).and_then(|labels| labels.first()).map(|label| label.text), cycle)
        };
        let mut ready: BTreeSet<_> =
            members.keys().filter(|cycle| !waiting.contains_key(cycle)).copied().map(key).collect();
        let mut ranks = HashMap::new();
        while let Some((_, next)) = ready.pop_first() {
            for label in members.get(&next).into_iter().flatten() {
                ranks.insert(*label, ranks.len());
            }
            for (_, to) in between.range((next, 0)..=(next, usize::MAX)) {
                let left = waiting.entry(*to).and_modify(|left| *left -= 1).or_default();
                ready.extend((*left == 0).then(|| key(*to)));
            }
        }
        ranks
    }
}

/// For each vertex, the vertex that stands for its strongly connected component (Kosaraju's method).
fn cycles(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let forward: BTreeSet<_> = edges.iter().copied().collect();
    let backward: BTreeSet<_> = edges.iter().map(|(from, to)| (*to, *from)).collect();
    let finishing_order = |edges: &BTreeSet<(usize, usize)>, start: usize, seen: &mut Vec<bool>| {
        let (mut finished, mut stack) = (Vec::new(), vec![(start, false)]);
        while let Some((vertex, leaving)) = stack.pop() {
            if leaving {
                finished.push(vertex);
            } else if seen.get_mut(vertex).is_some_and(|seen| !std::mem::replace(seen, true)) {
                stack.push((vertex, true));
                stack.extend(edges.range((vertex, 0)..=(vertex, usize::MAX)).map(|(_, to)| (*to, false)));
            }
        }
        finished
    };
    let mut seen = vec![false; count];
    let order: Vec<usize> =
        (0..count).flat_map(|start| finishing_order(&forward, start, &mut seen)).collect();
    let (mut seen, mut leaders) = (vec![false; count], Vec::new());
    for leader in order.into_iter().rev() {
        leaders
            .extend(finishing_order(&backward, leader, &mut seen).into_iter().map(|vertex| (vertex, leader)));
    }
    leaders.sort_unstable();
    leaders.into_iter().map(|(_, leader)| leader).collect()
}

//! The order in which CUE writes out the fields of a struct that was merged from several.
//!
//! Each struct asks for its own order. Structs written one after another also follow each other, but
//! those joined by `&` do not. What that leaves open, or makes impossible, is settled by name.

use std::collections::{BTreeSet, HashMap};

use super::Evaluator;
use super::fault::Outcome;
use super::fields::Literal;
use super::node::{Body, Source};
use super::value::Value;
use crate::syntax::ast::{Declaration, Expr, Kind, Label};

/// The labels of one struct, and where it stands in the source. Data stands nowhere.
struct Run<'a> {
    position: Option<usize>,
    joined: bool,
    /// The label of its first dynamic field.
    computed: Option<Label<'a>>,
    labels: Vec<Label<'a>>,
}

impl<'a> Evaluator<'a> {
    /// The data of a forced struct, in the order of `cue export` and `json.Marshal`.
    pub(crate) fn ordered_members(&self, value: Value<'a>) -> Outcome<'a, Vec<(&'a str, Value<'a>)>> {
        let mut members = self.members(value)?;
        let body = if let Value::Node(node) = value { node.body() } else { None };
        let Some(body) = body.filter(|_| members.len() > 1) else { return Ok(members) };
        let mut runs = Vec::new();
        let operands = self.operands_of_and(body)?;

        for literal in body.literals.iter() {
            self.budget.steps(
                literal.computed.len() + literal.syntax.map_or(1, |(syntax, _)| syntax.declarations.len()),
            )?;
            runs.push(run(literal, &operands));
        }
        // The results of one comprehension follow the order that `for` would give their fields.
        let places: HashMap<_, _> = body.fields.iter().map(|field| field.label()).zip(0_usize..).collect();
        runs.sort_by_key(|run| (run.position, run.computed.map(|label| places.get(&Some(label)))));
        let ranks = self.graph(&runs)?.ranks();
        members.sort_by_cached_key(|(key, _)| ranks.get(&Label::regular(key)).copied());
        Ok(members)
    }

    /// Where the operands of `&` start, in the body's own conjuncts and embeddings.
    fn operands_of_and(&self, body: &'a Body<'a>) -> Outcome<'a, BTreeSet<usize>> {
        let own = body.node.original().conjuncts.iter().filter_map(|conjunct| match conjunct.source {
            Source::Expr(expr, _) => Some(expr),
            _ => None,
        });
        let (mut pending, mut operands): (Vec<&Expr>, _) =
            (own.chain(embeddings(body)).collect(), BTreeSet::new());
        while let Some(expr) = pending.pop() {
            self.budget.step()?;
            if let Kind::And(terms) = &expr.kind {
                operands.extend(terms.iter().map(|term| term.span.start));
                pending.extend(terms);
            }
        }
        Ok(operands)
    }

    fn graph(&self, runs: &[Run<'a>]) -> Outcome<'a, Graph<'a>> {
        let mut graph = Graph::default();
        let mut stages: Vec<(bool, Vec<&Run<'a>>)> = Vec::new();
        for group in runs.chunk_by(|one, next| one.position == next.position && next.computed.is_none()) {
            let joined = group.len() > 1 || group.iter().any(|run| run.joined || run.position.is_none());
            let is_data = |run: &Run<'a>| run.position.is_none();
            match stages.last_mut() {
                Some((true, stage))
                    if joined && stage.iter().copied().take(1).any(is_data) == group.iter().any(is_data) =>
                {
                    stage.extend(group);
                }
                _ => stages.push((joined, group.iter().collect())),
            }
        }
        let mut frontier: Vec<usize> = Vec::new();
        let mut written: HashMap<Label<'a>, usize> = HashMap::new();
        let mut number = 0;
        for (joined, stage) in stages {
            let mut next = Vec::new();
            for run in &stage {
                number += 1;
                let mut before = frontier.clone();
                for label in &run.labels {
                    self.budget.steps(2 + before.len())?;
                    // Naming a field again does not move it.
                    if written.get(label).is_some_and(|by| *by == number || !joined) {
                        continue;
                    }
                    written.extend(run.position.map(|_| (*label, number)));
                    before = vec![graph.follow(&before, *label)];
                }
                self.budget.steps(before.len())?;
                next.extend(before.into_iter().filter(|_| run.position.is_some()));
            }
            next.sort_unstable();
            next.dedup();
            frontier = next;
        }
        Ok(graph)
    }
}

fn embeddings<'a>(body: &'a Body<'a>) -> impl Iterator<Item = &'a Expr> {
    let literals = body.literals.iter().filter_map(|literal| literal.syntax);
    literals.flat_map(|(syntax, _)| &syntax.declarations).filter_map(|declaration| match declaration {
        Declaration::Embed(expr) => Some(expr),
        _ => None,
    })
}

fn run<'a>(literal: &Literal<'a>, operands: &BTreeSet<usize>) -> Run<'a> {
    let outermost =
        literal.context.references().filter_map(|trail| trail.reference).last().map(|expr| expr.span.start);
    let Some((syntax, span)) = literal.syntax else {
        let labels = literal.computed.iter().map(|(label, _)| *label).collect();
        return Run { position: None, joined: true, computed: None, labels };
    };
    let (mut labels, mut last, mut embedded) = (Vec::new(), span.start, None);
    for declaration in &syntax.declarations {
        match declaration {
            Declaration::Field(field) => {
                labels.push(field.name.label());
                last = if literal.computed.is_empty() { field.span.start } else { last };
            }
            Declaration::Dynamic(field) => {
                let is_own = |expr: &Option<&Expr>| expr.is_some_and(|expr| std::ptr::eq(expr, &field.label));
                labels
                    .extend(literal.computed.iter().find(|(_, expr)| is_own(expr)).map(|(label, _)| *label));
                last = field.label.span.start;
            }
            // A struct stands level with what it embeds.
            Declaration::Embed(Expr { span, kind: Kind::Reference(_) | Kind::Path(..) }) => {
                embedded = embedded.or(Some(span.start))
            }
            _ => {}
        }
    }
    let reference = outermost.filter(|_| !labels.is_empty());
    let joined = operands.contains(&span.start) || reference.is_some_and(|start| operands.contains(&start));
    let position = Some(reference.or(embedded).unwrap_or(last));
    Run { position, joined, computed: literal.computed.iter().next().map(|(label, _)| *label), labels }
}

/// Which labels must come before which.
#[derive(Default)]
struct Graph<'a> {
    numbers: HashMap<Label<'a>, usize>,
    labels: Vec<Label<'a>>,
    edges: Vec<(usize, usize)>,
}

impl<'a> Graph<'a> {
    fn follow(&mut self, before: &[usize], label: Label<'a>) -> usize {
        let number = *self.numbers.entry(label).or_insert(self.labels.len());
        if number == self.labels.len() {
            self.labels.push(label);
        }
        self.edges.extend(before.iter().map(|earlier| (*earlier, number)));
        number
    }

    /// A topological order. The labels of a cycle stay together, and ties go by name.
    fn ranks(&self) -> HashMap<Label<'a>, usize> {
        let cycles = cycles(self.labels.len(), &self.edges);
        let cycle = |number: usize| cycles.get(number).copied().unwrap_or(number);
        let mut members: HashMap<usize, Vec<Label<'a>>> = HashMap::new();
        self.labels
            .iter()
            .enumerate()
            .for_each(|(number, label)| members.entry(cycle(number)).or_default().push(*label));
        members.values_mut().for_each(|labels| labels.sort_by_key(|label| label.text));
        let between: BTreeSet<_> = self
            .edges
            .iter()
            .map(|(from, to)| (cycle(*from), cycle(*to)))
            .filter(|(from, to)| from != to)
            .collect();
        let mut waiting: HashMap<usize, usize> = HashMap::new();
        between.iter().for_each(|(_, to)| *waiting.entry(*to).or_default() += 1);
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

/// For each vertex, one that stands for its strongly connected component (Kosaraju's method).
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

//! The order in which CUE writes out the fields of a struct that was merged from several.
//!
//! Each struct asks for its own order. Structs written one after another also follow each other, but
//! those joined by `&` do not. What that leaves open, or makes impossible, is settled by name.

use std::collections::{BTreeSet, HashMap};
use std::ptr;

use super::Evaluator;
use super::error::Outcome;
use super::node::{Body, Context, Source};
use super::precedence::Graph;
use super::value::Value;
use crate::syntax::ast::{Declaration, Expr, Kind, Label, Presence, Struct};

/// The labels of one struct, and where it stands in the source. Data stands nowhere.
struct Run<'a> {
    position: Option<usize>,
    joined: bool,
    /// Whether some of the struct's labels are computed.
    dynamic: bool,
    labels: Vec<Label<'a>>,
}

/// The declarations of a struct that are ordered together. A comprehension's body has two such parts:
/// the fields that it spells out, which count once, and the rest, which count for each result.
struct Part<'a> {
    declarations: Vec<&'a Declaration>,
    /// The offset of the struct's opening brace.
    start: usize,
    position: usize,
    count: usize,
}

#[derive(Default)]
struct Parts<'a> {
    all: Vec<Part<'a>>,
    /// The parts that move with an expression: a field's value, or a reference that brings them or that they embed.
    tied: HashMap<*const Expr, BTreeSet<usize>>,
    /// The labels that each dynamic field made, by its value.
    computed: HashMap<*const Expr, Vec<Label<'a>>>,
}

impl<'a> Parts<'a> {
    fn add(&mut self, start: usize, declarations: impl Iterator<Item = &'a Declaration>) -> usize {
        let (number, declarations): (_, Vec<_>) = (self.all.len(), declarations.collect());
        for value in declarations.iter().filter_map(|declaration| value_of(declaration)) {
            self.tied.entry(value).or_default().insert(number);
        }
        self.all.push(Part { declarations, start, position: start, count: 1 });
        number
    }

    /// Moves the parts that are tied to `expr` to where it stands, and returns them.
    fn move_to(&mut self, expr: &Expr) -> BTreeSet<usize> {
        let tied = self.tied.get(&ptr::from_ref(expr)).cloned().unwrap_or_default();
        for number in &tied {
            if let Some(part) = self.all.get_mut(*number) {
                part.position = expr.span.start;
            }
        }
        tied
    }
}

impl<'a> Evaluator<'a> {
    /// The data of a forced struct, in the order of `cue export` and `json.Marshal`.
    pub(crate) fn ordered_members(&self, value: Value<'a>) -> Outcome<'a, Vec<(&'a str, Value<'a>)>> {
        let mut members = self.members(value)?;
        let body = if let Value::Node(node) = value { node.body() } else { None };
        let Some(body) = body.filter(|_| members.len() > 1) else { return Ok(members) };
        let mut parts = self.parts(body)?;
        self.place(body, &mut parts)?;
        let mut runs = self.runs(body, &parts)?;
        runs.sort_by_key(|run| (run.position, run.dynamic));
        let ranks = self.graph(&runs)?.ranks();
        members.sort_by_cached_key(|(key, _)| ranks.get(&Label::regular(key)).copied());
        Ok(members)
    }

    fn parts(&self, body: &'a Body<'a>) -> Outcome<'a, Parts<'a>> {
        let is_spelt = |declaration: &&Declaration| matches!(declaration, Declaration::Field(_));
        let mut parts = Parts::default();
        let (mut yielded, mut numbers) =
            (BTreeSet::<*const Struct>::new(), HashMap::<*const Struct, usize>::new());
        for literal in body.literals.iter().filter(|literal| !is_repeat(body, literal.context)) {
            let Some((syntax, span)) = literal.syntax else { continue };
            self.budget.steps(1 + syntax.declarations.len() + body.copied.len() / 8)?;
            if let Some(part) =
                numbers.get(&ptr::from_ref(syntax)).and_then(|number| parts.all.get_mut(*number))
            {
                part.count += 1;
                continue;
            }
            let is_result = yielded.contains(&ptr::from_ref(syntax));
            let own =
                || syntax.declarations.iter().filter(|declaration| !(is_result && is_spelt(declaration)));
            if is_result {
                parts.add(span.start, syntax.declarations.iter().filter(is_spelt));
            }
            numbers.insert(syntax, parts.add(span.start, own()));
            for declaration in &syntax.declarations {
                if let Declaration::Comprehension(comprehension) = declaration
                    && let Kind::Struct(inner) = &comprehension.body.kind
                {
                    yielded.insert(&**inner);
                }
            }
        }
        Ok(parts)
    }

    /// A part stands where the last of its fields to arrive is written, or at the reference that brought that.
    fn place(&self, body: &'a Body<'a>, parts: &mut Parts<'a>) -> Outcome<'a, ()> {
        for field in
            self.fields_by_arrival(body)?.into_iter().filter(|field| field.presence.get() != Presence::Absent)
        {
            for conjunct in field.conjuncts.iter().filter(|conjunct| !is_repeat(body, conjunct.context)) {
                let Source::Expr(value, _) = conjunct.source else { continue };
                parts.computed.entry(value).or_default().extend(field.label());
                let mut moved = parts.move_to(value);
                let outermost = conjunct.context.references().filter_map(|trail| trail.reference).last();
                if let Some(reference) = outermost.filter(|_| !moved.is_empty()) {
                    parts.tied.entry(reference).or_default().extend(moved);
                    moved = parts.move_to(reference);
                }
                self.budget.steps(
                    1 + moved.len() + body.copied.len() / 8 + conjunct.context.references().count() / 8,
                )?;
            }
        }
        Ok(())
    }

    fn runs(&self, body: &'a Body<'a>, parts: &Parts<'a>) -> Outcome<'a, Vec<Run<'a>>> {
        let operands = self.operands_of_and(body)?;
        let starts: BTreeSet<_> = operands.iter().map(|operand| operand.span.start).collect();
        let referred: BTreeSet<_> = operands
            .iter()
            .filter_map(|operand| parts.tied.get(&ptr::from_ref(*operand)))
            .flatten()
            .collect();
        let mut runs = Vec::new();
        for data in body.literals.iter().filter(|literal| literal.syntax.is_none()) {
            self.budget.steps(1 + data.computed.len())?;
            let labels = data.computed.iter().map(|(label, _)| *label).collect();
            runs.push(Run { position: None, joined: true, dynamic: false, labels });
        }
        for (number, part) in parts.all.iter().enumerate().filter(|(_, part)| !part.declarations.is_empty()) {
            let joined = starts.contains(&part.start) || referred.contains(&number);
            let dynamic =
                part.declarations.iter().any(|declaration| matches!(declaration, Declaration::Dynamic(_)));
            for round in 0..part.count {
                self.budget.steps(1 + part.declarations.len())?;
                let label = |declaration: &&'a Declaration| match declaration {
                    Declaration::Field(field) => Some(field.name.label()),
                    Declaration::Dynamic(field) => {
                        parts.computed.get(&ptr::from_ref(&field.value))?.get(round).copied()
                    }
                    _ => None,
                };
                let labels = part.declarations.iter().filter_map(label).collect();
                runs.push(Run { position: Some(part.position), joined, dynamic, labels });
            }
        }
        Ok(runs)
    }

    /// The operands of `&` in the body's own conjuncts and embeddings.
    fn operands_of_and(&self, body: &'a Body<'a>) -> Outcome<'a, Vec<&'a Expr>> {
        let own = body.node.original().conjuncts.iter().filter_map(|conjunct| match conjunct.source {
            Source::Expr(expr, _) => Some(expr),
            _ => None,
        });
        let (mut pending, mut operands): (Vec<&Expr>, _) =
            (own.chain(embeddings(body)).collect(), Vec::new());
        while let Some(expr) = pending.pop() {
            self.budget.step()?;
            if let Kind::And(terms) = &expr.kind {
                operands.extend(terms);
                pending.extend(terms);
            }
        }
        Ok(operands)
    }

    fn graph(&self, runs: &[Run<'a>]) -> Outcome<'a, Graph<'a>> {
        let mut graph = Graph::default();
        let mut stages: Vec<(bool, Vec<&Run<'a>>)> = Vec::new();
        for group in runs.chunk_by(|one, next| one.position == next.position && !next.dynamic) {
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

fn value_of(declaration: &Declaration) -> Option<&Expr> {
    match declaration {
        Declaration::Field(field) => Some(&field.value),
        Declaration::Dynamic(field) => Some(&field.value),
        Declaration::Embed(value) => Some(value),
        _ => None,
    }
}

/// Whether a conjunct came from a target that the body had copied before, under other embeddings.
fn is_repeat<'a>(body: &'a Body<'a>, context: Context<'a>) -> bool {
    let mut copies = context.references().take_while(|trail| ptr::eq(trail.into, body.node));
    copies.any(|trail| {
        body.copied
            .iter()
            .find_map(|copied| copied.trail_to(trail.target))
            .is_some_and(|first| first.reference.map(ptr::from_ref) != trail.reference.map(ptr::from_ref))
    })
}

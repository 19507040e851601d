//! Follows a template's fields through what is known of its context.

use std::collections::HashMap;

use stile_lang::{Shape, SourceDiagnostic};

use crate::Template;
use crate::program::{Command, Literal, Node, Operand, Pipeline, Term};

impl Template {
    /// Follows each field through a context of this shape, and adds the misspelt ones to `slips`. Nothing is known of
    /// what a named template is given.
    pub fn follow<S: Shape>(&self, context: &S, slips: &mut Vec<SourceDiagnostic>) {
        let variables = HashMap::from([(0, context.clone())]);
        Walk { variables, slips }.nodes(&self.program.main.nodes, context);
    }
}

struct Walk<'w, S> {
    /// All that each slot has held so far.
    variables: HashMap<usize, S>,
    slips: &'w mut Vec<SourceDiagnostic>,
}

impl<S: Shape> Walk<'_, S> {
    fn nodes(&mut self, nodes: &[Node], dot: &S) {
        for node in nodes {
            match node {
                Node::Text(_) | Node::Break | Node::Continue | Node::Template { argument: None, .. } => {}
                Node::Action(pipeline) | Node::Template { argument: Some(pipeline), .. } => {
                    self.pipeline(pipeline, dot);
                }
                Node::If { arms, otherwise } => {
                    for arm in arms {
                        self.pipeline(&arm.subject, dot);
                        self.nodes(&arm.nodes, dot);
                    }
                    self.nodes(otherwise, dot);
                }
                Node::With { arm, otherwise } => {
                    let inner = self.pipeline(&arm.subject, dot);
                    self.nodes(&arm.nodes, &inner);
                    self.nodes(otherwise, dot);
                }
                Node::Range { arm, otherwise } => {
                    let item = self.result(&arm.subject, dot).item();
                    if let Some(slot) = arm.subject.targets.last() {
                        self.assign(*slot, &item);
                    }
                    self.nodes(&arm.nodes, &item);
                    self.nodes(otherwise, dot);
                }
            }
        }
    }

    fn assign(&mut self, slot: usize, shape: &S) {
        self.variables
            .entry(slot)
            .and_modify(|held| *held = held.either(shape))
            .or_insert_with(|| shape.clone());
    }

    fn pipeline(&mut self, pipeline: &Pipeline, dot: &S) -> S {
        let shape = self.result(pipeline, dot);
        for slot in &pipeline.targets {
            self.assign(*slot, &shape);
        }
        shape
    }

    fn result(&mut self, pipeline: &Pipeline, dot: &S) -> S {
        pipeline
            .commands
            .iter()
            .fold(None, |piped, it| Some(self.command(it, piped, dot)))
            .unwrap_or_default()
    }

    fn command(&mut self, command: &Command, piped: Option<S>, dot: &S) -> S {
        let mut shapes: Vec<_> = command.arguments.iter().map(|word| self.operand(word, dot)).collect();
        shapes.extend(piped);
        let (subject, keys) = match command.function() {
            Some("index" | "get" | "hasKey") => (shapes.first(), command.arguments.get(1..)),
            Some("dig") => (shapes.last(), command.arguments.get(..shapes.len().saturating_sub(2))),
            _ => return self.operand(&command.head, dot),
        };
        let start = subject.cloned().unwrap_or_default();
        keys.unwrap_or_default().iter().fold(start, |shape, key| match key.literal() {
            Some(Literal::Text(name)) => shape.select(&String::from_utf8_lossy(name), key.span, self.slips),
            _ => shape.item(),
        })
    }

    fn operand(&mut self, operand: &Operand, dot: &S) -> S {
        let start = match &operand.term {
            Term::Dot => dot.clone(),
            Term::Variable(slot) => self.variables.get(slot).cloned().unwrap_or_default(),
            Term::Pipeline(pipeline) => self.pipeline(pipeline, dot),
            Term::Function(_) | Term::Literal(_) => S::default(),
        };
        operand.fields.iter().fold(start, |shape, field| shape.select(field, operand.span, self.slips))
    }
}

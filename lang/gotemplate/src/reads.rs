//! Whether a template's output can depend on one path of its context.
//!
//! Only the values on the way to that path matter: the context, its member under the first key, and so on.
//! The analysis follows those through fields, variables, blocks and calls of `template`. The path is read
//! once the walk arrives at it, or when a value on the way is used whole.

use std::collections::HashMap;

use crate::program::{Arm, Body, Command, Literal, Node, Operand, Pipeline, Program, Term};

/// Which values on the way an expression may be. Bit N is the one that N keys lead to.
type Places = u64;

const MAX_KEYS: usize = 32;
/// A variable can feed an earlier one, so passes repeat until nothing changes. After this many passes, the path counts
/// as read.
const MAX_PASSES: usize = 16;

pub(crate) fn may_read(program: &Program, keys: &[&str]) -> bool {
    let keys = keys.get(..MAX_KEYS).unwrap_or(keys);
    let mut walk = Walk { keys, template: None, variables: HashMap::new(), grew: false, reads: false };
    walk.variables.insert((None, 0), 1);
    for _ in 0..MAX_PASSES {
        walk.grew = false;
        walk.body(None, &program.main);
        for (name, body) in &program.named {
            walk.body(Some(name), body);
        }
        if walk.reads || !walk.grew {
            return walk.reads;
        }
    }
    true
}

struct Walk<'p> {
    keys: &'p [&'p str],
    template: Option<&'p str>,
    /// All that each slot of each template may ever hold.
    variables: HashMap<(Option<&'p str>, usize), Places>,
    grew: bool,
    reads: bool,
}

/// An argument: what it may be, and its value if it is written out.
type Argument<'p> = (Places, Option<&'p Literal>);

impl<'p> Walk<'p> {
    fn body(&mut self, name: Option<&'p str>, body: &'p Body) {
        self.template = name;
        self.nodes(&body.nodes, self.variable(0));
    }

    fn variable(&self, slot: usize) -> Places {
        self.variables.get(&(self.template, slot)).copied().unwrap_or(0)
    }

    fn assign(&mut self, template: Option<&'p str>, slot: usize, places: Places) {
        let held = self.variables.entry((template, slot)).or_default();
        self.grew |= places & !*held != 0;
        *held |= places;
    }

    fn consume(&mut self, places: Places) {
        self.reads |= places != 0;
    }

    /// Whether a dictionary is empty depends on the path only if the path ends at one of its own keys.
    fn test(&mut self, places: Places) {
        self.consume(places >> self.keys.len().saturating_sub(1));
    }

    /// Goes one step down, by a key that `fits` may rule out.
    fn step(&mut self, places: Places, fits: impl Fn(&str) -> bool) -> Places {
        self.consume(places >> self.keys.len());
        let open: Places =
            self.keys.iter().zip(0..).filter(|(key, _)| fits(key)).map(|(_, at)| 1 << at).sum();
        let next = (places & open) << 1;
        self.consume(next >> self.keys.len());
        next
    }

    fn nodes(&mut self, nodes: &'p [Node], dot: Places) {
        for node in nodes {
            match node {
                Node::Text(_) | Node::Break | Node::Continue => {}
                Node::Action(pipeline) => {
                    let places = self.pipeline(pipeline, dot);
                    self.consume(if pipeline.targets.is_empty() { places } else { 0 });
                }
                Node::If { arms, otherwise } => {
                    for arm in arms {
                        self.condition(arm, dot);
                        self.nodes(&arm.nodes, dot);
                    }
                    self.nodes(otherwise, dot);
                }
                Node::With { arm, otherwise } | Node::Range { arm, otherwise } => {
                    let mut inner = self.condition(arm, dot);
                    if matches!(node, Node::Range { .. }) {
                        inner = self.step(inner, |_| true);
                        for slot in &arm.subject.targets {
                            self.assign(self.template, *slot, inner);
                        }
                    }
                    self.nodes(&arm.nodes, inner);
                    self.nodes(otherwise, dot);
                }
                Node::Template { name, argument, .. } => {
                    let places = argument.as_ref().map_or(0, |argument| self.pipeline(argument, dot));
                    self.assign(Some(name), 0, places);
                }
            }
        }
    }

    fn condition(&mut self, arm: &'p Arm, dot: Places) -> Places {
        let places = self.pipeline(&arm.subject, dot);
        self.test(places);
        places
    }

    fn pipeline(&mut self, pipeline: &'p Pipeline, dot: Places) -> Places {
        let last =
            pipeline.commands.iter().fold(None, |piped, command| Some(self.command(command, piped, dot)));
        let places = last.unwrap_or(0);
        for slot in &pipeline.targets {
            self.assign(self.template, *slot, places);
        }
        places
    }

    fn command(&mut self, command: &'p Command, piped: Option<Places>, dot: Places) -> Places {
        let mut arguments: Vec<Argument<'p>> =
            command.arguments.iter().map(|word| (self.operand(word, dot), word.literal())).collect();
        arguments.extend(piped.map(|places| (places, None)));
        match (command.function().unwrap_or_default(), arguments.as_slice()) {
            ("index" | "get", [(subject, _), keys @ ..]) => self.descend(*subject, keys),
            ("dig", [keys @ .., (fallback, _), (subject, _)]) => self.descend(*subject, keys) | fallback,
            ("hasKey", [(subject, _), keys @ ..]) => {
                self.descend(*subject, keys);
                0
            }
            _ => {
                for (places, _) in arguments.iter() {
                    self.consume(*places);
                }
                self.operand(&command.head, dot)
            }
        }
    }

    fn descend(&mut self, subject: Places, keys: &[Argument<'p>]) -> Places {
        keys.iter().fold(subject, |places, (key_places, literal)| {
            self.consume(*key_places);
            self.step(places, |key| match literal {
                Some(Literal::Text(text)) => text == key.as_bytes(),
                Some(Literal::Int(index)) => key.parse() == Ok(*index),
                _ => true,
            })
        })
    }

    fn operand(&mut self, operand: &'p Operand, dot: Places) -> Places {
        let start = match &operand.term {
            Term::Dot => dot,
            Term::Variable(slot) => self.variable(*slot),
            Term::Pipeline(pipeline) => self.pipeline(pipeline, dot),
            Term::Function(_) | Term::Literal(_) => 0,
        };
        operand.fields.iter().fold(start, |places, field| self.step(places, |key| key == field))
    }
}

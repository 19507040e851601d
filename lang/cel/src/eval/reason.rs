//! Finds the part of an expression that made it false, and the values in that part.

use stile_lang::Span;

use super::loops::turns;
use super::{Evaluator, Local, Locals};
use crate::ast::{Binding, Key, Kind, Loop, Node, Purpose};
use crate::{Program, Value};

/// How many values a reason shows.
const MAX_SEEN: usize = 8;

/// The smallest part of an expression that alone explains why it is false.
#[derive(Debug, Default)]
pub struct Reason<'a> {
    /// The text of the part. It may be in one of the variables.
    pub part: &'a str,
    /// The value of the part. It is true under a `!`.
    pub truth: bool,
    /// The variables of the macros around the part, outermost first, each with the position or the key of its turn.
    pub turns: Vec<Turned<'a>>,
    /// What the part reads.
    pub seen: Vec<Seen<'a>>,
}

/// A path that an expression reads.
#[derive(Debug)]
pub struct Seen<'a> {
    /// The text of the path.
    pub text: &'a str,
    /// What is there, if anything.
    pub value: Option<Value<'a>>,
    /// The last list or map on the way that is there, with the key that is read of it.
    pub place: Option<(Value<'a>, Value<'a>)>,
}

/// The name of a macro's last variable, the text of what it visits, and the position or the key that it had got to.
type Turned<'a> = (&'a str, &'a str, Value<'a>);

impl<'a> Evaluator<'a, '_> {
    /// Why a program is false. It is evaluated again, in parts, so the evaluator should have a budget of its own.
    pub fn reason(&self, program: &'a Program) -> Reason<'a> {
        self.why(program, &program.tree, false, None)
    }

    fn why(&self, program: &'a Program, node: &'a Node, truth: bool, locals: Locals<'a, '_>) -> Reason<'a> {
        self.narrower(program, node, truth, locals).unwrap_or_else(|| {
            let mut seen = Vec::new();
            self.gather(program, node, locals, &mut seen);
            Reason { part: text(program, node.span), truth, turns: Vec::new(), seen }
        })
    }

    fn narrower(
        &self,
        program: &'a Program,
        node: &'a Node,
        truth: bool,
        locals: Locals<'a, '_>,
    ) -> Option<Reason<'a>> {
        let _level = self.budget.descend().ok()?;
        let part = match &node.kind {
            Kind::Not(operand) => return Some(self.why(program, operand, !truth, locals)),
            Kind::Logic(deciding, operands) if *deciding == truth => {
                operands.iter().find(|operand| self.truth(operand, locals) == Ok(truth))?
            }
            // In `!has(x) || x.all(...)` the first operands only say when the last one applies.
            Kind::Logic(true, operands) => match operands.split_last()? {
                (last, guards) if guards.iter().all(is_a_guard) => last,
                _ => return None,
            },
            Kind::Conditional(parts) => {
                self.branch(parts, locals).ok().filter(|it| !matches!(it.kind, Kind::Json(_)))?
            }
            Kind::Variable(position) => {
                let variable = self.variables.get(*position)?;
                return Some(self.why(variable, &variable.tree, truth, None));
            }
            Kind::Bind(Binding::Plain, parts) => {
                let [value, body] = &**parts;
                let local = Local { value: self.value(value, locals), outer: locals };
                return Some(self.why(program, body, truth, Some(&local)));
            }
            Kind::Loop(each) if each.purpose == Purpose::Find(truth) => {
                return self.turn(program, each, truth, locals);
            }
            _ => return None,
        };
        Some(self.why(program, part, truth, locals))
    }

    fn turn(
        &self,
        program: &'a Program,
        each: &'a Loop,
        truth: bool,
        outer: Locals<'a, '_>,
    ) -> Option<Reason<'a>> {
        let range = self.value(&each.range, outer).ok()?;
        let mut turns = turns(&range).ok()?;
        let turn =
            turns.find(|turn| turn.clone().run(each, outer, |it| self.truth(&each.body, it)) == Ok(truth))?;
        let turned = (each.names.last()?.as_str(), text(program, each.range.span), turn.key.clone());
        let mut reason = turn.run(each, outer, |locals| self.why(program, &each.body, truth, locals));
        reason.turns.insert(0, turned);
        Some(reason)
    }

    fn gather(&self, program: &'a Program, node: &'a Node, locals: Locals<'a, '_>, seen: &mut Vec<Seen<'a>>) {
        let (value, place, span) = match &node.kind {
            Kind::Local(_) | Kind::Variable(_) => (self.value(node, locals).ok(), None, node.span),
            Kind::Path(root, steps) | Kind::Has(root, steps) => {
                let reached = |count| self.walk(root, steps.get(..count)?, locals).ok()?.value;
                let place = steps.iter().enumerate().rev().find_map(|(count, step)| {
                    let key = match &step.key {
                        Key::Name(name) => name.as_str().into(),
                        Key::Index(index) => self.value(index, locals).ok()?,
                    };
                    Some((reached(count)?, key))
                });
                let span = match (&node.kind, steps.last()) {
                    (Kind::Has(..), Some(last)) => root.span.to(last.span),
                    _ => node.span,
                };
                (reached(steps.len()), place, span)
            }
            // The rest of a macro has variables of its own.
            Kind::Loop(each) => return self.gather(program, &each.range, locals, seen),
            Kind::Bind(_, parts) => {
                let [value, _] = &**parts;
                return self.gather(program, value, locals, seen);
            }
            _ => {
                return node
                    .children()
                    .into_iter()
                    .for_each(|child| self.gather(program, child, locals, seen));
            }
        };
        let text = text(program, span);
        if seen.len() < MAX_SEEN && seen.iter().all(|other| other.text != text) {
            seen.push(Seen { text, value, place });
        }
    }
}

fn is_a_guard(node: &Node) -> bool {
    matches!(&node.kind, Kind::Not(operand) if matches!(operand.kind, Kind::Has(..)))
}

fn text(program: &Program, span: Span) -> &str {
    program.source.get(span.start..span.end).unwrap_or(&program.source)
}

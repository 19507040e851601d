//! Runs a [`Program`].

use stile_lang::printed::Origin;
use stile_lang::{SourceDiagnostic, Span, nearest};

use crate::functions::{self, Call, Function, Param, Runtime};
use crate::output::Output;
use crate::program::{Arm, Body, Literal, Node, Operand, Pipeline, Term};
use crate::text::Buffer;
use crate::value::{Record, Value};
use crate::{Outcome, format};

pub(crate) fn execute<'a>(runtime: &Runtime<'a>, context: Value<'a>) -> Outcome<Output<'a>> {
    let out = Output::new(Buffer::new(runtime.budget, runtime.origins));
    let mut machine = Machine { runtime, out, stack: Vec::with_capacity(16), frame: 0 };
    machine.body(&runtime.program.main, context)?;
    Ok(machine.out)
}

struct Machine<'a, 'r> {
    runtime: &'r Runtime<'a>,
    out: Output<'a>,
    /// The variables of the templates in progress, and the arguments of the calls in progress.
    stack: Vec<Value<'a>>,
    /// The position in `stack` at which the variables of the innermost template start.
    frame: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Next,
    Break,
    Continue,
}

/// What a command gives to its head: the words after it, then the result of the command before.
#[derive(Clone, Copy, Default)]
struct Arguments<'a> {
    words: &'a [Operand],
    piped: Option<Value<'a>>,
}

impl Arguments<'_> {
    fn count(&self) -> usize {
        self.words.len() + usize::from(self.piped.is_some())
    }
}

impl<'a> Machine<'a, '_> {
    fn body(&mut self, body: &'a Body, dot: Value<'a>) -> Outcome<()> {
        self.runtime.budget.steps(body.slots)?;
        let outer = std::mem::replace(&mut self.frame, self.stack.len());
        self.stack.resize(self.frame + body.slots, Value::Missing);
        self.assign(0, dot);
        self.nodes(&body.nodes, dot)?;
        self.stack.truncate(self.frame);
        self.frame = outer;
        Ok(())
    }

    fn assign(&mut self, slot: usize, value: Value<'a>) {
        if let Some(variable) = self.stack.get_mut(self.frame + slot) {
            *variable = value;
        }
    }

    fn nodes(&mut self, nodes: &'a [Node], dot: Value<'a>) -> Outcome<Flow> {
        let _depth = self.runtime.budget.descend()?;
        for node in nodes {
            self.runtime.budget.step()?;
            let flow = match node {
                Node::Text(text) => {
                    self.out.buffer.push_as(text.as_bytes(), |_| Origin::Author).map(|()| Flow::Next)
                }
                Node::Action(pipeline) => self.action(pipeline, dot),
                Node::If { arms, otherwise } => self.choose(arms, otherwise, dot, false),
                Node::With { arm, otherwise } => self.choose(std::slice::from_ref(arm), otherwise, dot, true),
                Node::Range { arm, otherwise } => self.range(arm, otherwise, dot),
                Node::Template { name, argument, span } => self.template(name, argument.as_ref(), *span, dot),
                Node::Break => Ok(Flow::Break),
                Node::Continue => Ok(Flow::Continue),
            }?;
            if flow != Flow::Next {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn action(&mut self, pipeline: &'a Pipeline, dot: Value<'a>) -> Outcome<Flow> {
        // Where no number of the input can take part, the author has seen the output that Go gives.
        self.runtime.prints_exponents.set(pipeline.is_constant);
        let value = self.pipeline(pipeline, dot)?;
        if pipeline.targets.is_empty() {
            let start = self.out.buffer.bytes().len();
            format::show(self.runtime, &mut self.out.buffer, value)
                .map_err(|error| error.or_at(pipeline.span))?;
            self.out.end_action(start)?;
            if matches!(value, Value::Text([])) && !pipeline.lists_values() {
                self.out.note_empty_string();
            }
        }
        self.runtime.prints_exponents.set(false);
        Ok(Flow::Next)
    }

    fn choose(
        &mut self,
        arms: &'a [Arm],
        otherwise: &'a [Node],
        dot: Value<'a>,
        enters: bool,
    ) -> Outcome<Flow> {
        for arm in arms {
            let value = self.pipeline(&arm.subject, dot)?;
            if value.is_true(self.runtime) {
                return self.nodes(&arm.nodes, if enters { value } else { dot });
            }
        }
        self.nodes(otherwise, dot)
    }

    fn range(&mut self, arm: &'a Arm, otherwise: &'a [Node], dot: Value<'a>) -> Outcome<Flow> {
        let subject = self.pipeline(&arm.subject, dot)?;
        match subject {
            Value::List(list) if list.len() > 0 => self.iterate(arm, (0..).map(Value::int).zip(list.iter())),
            Value::Dict(dict) if subject.is_true(self.runtime) => {
                let entries = self.runtime.entries(dict)?;
                self.iterate(arm, entries.into_iter().map(|(key, value)| (Value::Text(key), value)))
            }
            // In Go, a `break` in the `else` ends this range, not the one around it.
            Value::List(_) | Value::Dict(_) | Value::Missing => {
                self.nodes(otherwise, dot).map(|flow| if flow == Flow::Break { Flow::Next } else { flow })
            }
            other => Err(SourceDiagnostic::new(format!(
                "`range` needs a list or a dictionary, not {}",
                other.describe()
            ))),
        }
        .map_err(|error| error.or_at(arm.subject.span))
    }

    fn iterate(
        &mut self,
        arm: &'a Arm,
        items: impl Iterator<Item = (Value<'a>, Value<'a>)>,
    ) -> Outcome<Flow> {
        for (key, item) in items {
            for (slot, value) in arm.subject.targets.iter().rev().zip([item, key]) {
                self.assign(*slot, value);
            }
            if self.nodes(&arm.nodes, item)? == Flow::Break {
                break;
            }
        }
        Ok(Flow::Next)
    }

    fn template(
        &mut self,
        name: &str,
        argument: Option<&'a Pipeline>,
        span: Span,
        dot: Value<'a>,
    ) -> Outcome<Flow> {
        self.runtime.budget.scan(name.len())?;
        let undefined = || SourceDiagnostic::at(span, format!("no template is defined as {name:?}"));
        let body = self.runtime.program.named.get(name).ok_or_else(undefined)?;
        let dot = argument.map_or(Ok(Value::Missing), |argument| self.pipeline(argument, dot))?;
        self.body(body, dot).map(|()| Flow::Next).map_err(|error| error.or_at(span))
    }

    fn pipeline(&mut self, pipeline: &'a Pipeline, dot: Value<'a>) -> Outcome<Value<'a>> {
        let _depth = self.runtime.budget.descend()?;
        let mut piped = None;
        for command in &pipeline.commands {
            if let Some(Literal::Nil) = command.head.literal() {
                return Err(SourceDiagnostic::at(command.span, "`nil` can only be an argument"));
            }
            let result = self.operand(&command.head, Arguments { words: &command.arguments, piped }, dot);
            // A null that passes through a pipeline comes out as a missing value.
            piped = Some(match result.map_err(|error| error.or_at(command.span))? {
                Value::Nil => Value::Missing,
                value => value,
            });
        }
        let value = piped.unwrap_or(Value::Missing);
        for slot in &pipeline.targets {
            self.assign(*slot, value);
        }
        Ok(value)
    }

    /// Evaluates an operand. Whatever is given goes to the last field, or to the term if there is none.
    fn operand(&mut self, operand: &'a Operand, given: Arguments<'a>, dot: Value<'a>) -> Outcome<Value<'a>> {
        self.runtime.budget.step()?;
        let given_at = |position| if position == operand.fields.len() { given } else { Arguments::default() };
        let mut value = match &operand.term {
            Term::Function(function) => self.call(function, None, given_at(0), dot)?,
            _ if given_at(0).count() > 0 => return Err(not_a_function()),
            Term::Dot => dot,
            Term::Variable(slot) => self.stack.get(self.frame + slot).copied().unwrap_or(Value::Missing),
            Term::Pipeline(pipeline) => self.pipeline(pipeline, dot)?,
            Term::Literal(Literal::Text(text)) => {
                self.runtime.record_literal(text).map(|()| Value::Text(text))?
            }
            Term::Literal(literal) => literal.into(),
        };
        for (position, name) in (1..).zip(&operand.fields) {
            value = match functions::method(value, name) {
                Some(method) => self.call(method, Some(value), given_at(position), dot)?,
                None => self.field(value, name, given_at(position).count())?,
            };
        }
        Ok(value)
    }

    fn field(&self, receiver: Value<'a>, name: &str, arguments: usize) -> Outcome<Value<'a>> {
        self.runtime.budget.scan(name.len())?;
        let value = match receiver {
            Value::Missing => return Ok(Value::Missing),
            Value::Dict(dict) => self.runtime.get(dict, name.as_bytes()).unwrap_or(Value::Missing),
            Value::Record(record) => record_field(record, name)?,
            Value::Nil => return Err(SourceDiagnostic::new(format!("cannot read `.{name}` of null"))),
            other => {
                return Err(SourceDiagnostic::new(format!("cannot read `.{name}` of {}", other.describe())));
            }
        };
        if arguments > 0 { Err(not_a_function()) } else { Ok(value) }
    }

    fn call(
        &mut self,
        function: &'static Function,
        receiver: Option<Value<'a>>,
        given: Arguments<'a>,
        dot: Value<'a>,
    ) -> Outcome<Value<'a>> {
        function.check_count(given.count())?;
        let base = self.stack.len();
        for (position, word) in given.words.iter().enumerate() {
            let value = self
                .operand(word, Arguments::default(), dot)
                .and_then(|value| function.admit(position, value, word.literal().is_some()))
                .map_err(|error| error.or_at(word.span))?;
            if function.param(position) == Param::Until(value.is_true(self.runtime)) {
                self.stack.truncate(base);
                return Ok(value);
            }
            self.stack.push(value);
        }
        if let Some(value) = given.piped {
            self.stack.push(function.admit(given.words.len(), value, false)?);
        }
        let result = function.invoke(&Call {
            runtime: self.runtime,
            receiver: receiver.unwrap_or(Value::Missing),
            arguments: self.stack.get(base..).unwrap_or_default(),
            all_literal: given.piped.is_none() && given.words.iter().all(|word| word.literal().is_some()),
        });
        self.stack.truncate(base);
        result
    }
}

fn record_field<'a>(record: &Record<'a>, name: &str) -> Outcome<Value<'a>> {
    record.fields.iter().find(|(known, _)| *known == name).map(|(_, value)| *value).ok_or_else(|| {
        let names: Vec<_> = record.fields.iter().map(|(known, _)| *known).collect();
        SourceDiagnostic::new(match nearest(name, names.iter().copied()) {
            Some(near) => format!("there is no field `.{name}`; try `.{near}`"),
            None => format!("there is no field `.{name}`, only `.{}`", names.join("`, `.")),
        })
    })
}

fn not_a_function() -> SourceDiagnostic {
    SourceDiagnostic::new("only a function takes arguments; a function's name comes first, as in `eq A B`")
}

impl<'a> From<&'a Literal> for Value<'a> {
    fn from(literal: &'a Literal) -> Self {
        match literal {
            Literal::Nil => Self::Missing,
            Literal::Bool(flag) => Self::Bool(*flag),
            Literal::Int(number) => Self::int(*number),
            Literal::Float(number) => Self::Float(*number),
            Literal::Text(text) => Self::Text(text),
        }
    }
}

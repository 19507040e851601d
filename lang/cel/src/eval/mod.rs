//! Evaluates programs.

mod loops;
mod operators;
mod paths;
mod reason;
mod urls;

use std::cell::OnceCell;

use stile_lang::Budget;

use crate::ast::{Binding, Call, Element, Kind, Node};
use crate::function::Context;
use crate::{Error, Host, ListBuilder, MapBuilder, Program, Result, Value};

pub(crate) use operators::arithmetic;
pub use reason::{Reason, Seen};

/// Evaluates the programs that share one input. Each of their `variables` is evaluated once, when it is first read.
pub struct Evaluator<'a, 'e> {
    host: &'e dyn Host<'a>,
    budget: &'e Budget,
    variables: &'a [Program],
    values: OnceCell<Vec<OnceCell<Result<Value<'a>>>>>,
}

/// The variable of the innermost macro. That of `cel.bind` may be an error, which counts only if it is read.
struct Local<'a, 'f> {
    value: Result<Value<'a>>,
    outer: Locals<'a, 'f>,
}

type Locals<'a, 'f> = Option<&'f Local<'a, 'f>>;

impl<'a, 'e> Evaluator<'a, 'e> {
    /// An evaluator for programs that were compiled with these variables, or with the first few of them.
    pub fn new(host: &'e dyn Host<'a>, variables: &'a [Program], budget: &'e Budget) -> Self {
        Self { host, budget, variables, values: OnceCell::new() }
    }

    /// The value of a program.
    pub fn evaluate(&self, program: &'a Program) -> Result<Value<'a>> {
        self.value(&program.tree, None)
    }

    /// The value of a program that must be true or false.
    pub fn holds(&self, program: &'a Program) -> Result<bool> {
        self.truth(&program.tree, None)
    }

    fn value(&self, node: &'a Node, locals: Locals<'a, '_>) -> Result<Value<'a>> {
        let _level = self.budget.descend()?;
        let value = match &node.kind {
            Kind::Json(literal) => Ok(Value::from(&**literal)),
            Kind::Uint(number) => Ok(Value::Uint(*number)),
            Kind::Double(number) => Ok(Value::Double(*number)),
            Kind::Bytes(bytes) => Value::bytes(bytes, self.budget),
            Kind::Type(name) => Ok(Value::Type(name)),
            Kind::Global(name) => self.host.global(name),
            Kind::Local(position) => {
                let local = std::iter::successors(locals, |local| local.outer).nth(*position);
                local.map_or(Err(Error::Halted), |local| local.value.clone())
            }
            Kind::Variable(position) => self.variable(*position),
            Kind::Path(root, steps) => self.path(root, steps, locals),
            Kind::Has(root, steps) => self.has(root, steps, locals).map(Value::Bool),
            Kind::Not(operand) => self.truth(operand, locals).map(|truth| Value::Bool(!truth)),
            Kind::Negate(operand) => self.value(operand, locals).and_then(operators::negate),
            Kind::Logic(deciding, operands) => {
                decide(*deciding, operands.iter().map(|operand| self.truth(operand, locals)))
            }
            Kind::Binary(operator, operands) => self.binary(*operator, operands, locals),
            Kind::Conditional(parts) => {
                self.branch(parts, locals).and_then(|branch| self.value(branch, locals))
            }
            Kind::List(items) => self.list(items, locals),
            Kind::Map(name, members) => self.map(name.as_deref(), members, locals),
            Kind::Call(call) => self.call(call, locals).map_err(|error| error.at(call.name_span)),
            Kind::Loop(each) => self.each(each, locals),
            Kind::Bind(binding, parts) => self.bind(*binding, parts, locals),
            Kind::Or(_) => self.or(node, locals),
            Kind::OrValue(choices) => self.or_value(choices, locals),
        };
        value.map_err(|error| error.at(node.span))
    }

    fn truth(&self, node: &'a Node, locals: Locals<'a, '_>) -> Result<bool> {
        match self.value(node, locals)? {
            Value::Bool(truth) => Ok(truth),
            other => Err(mistyped("a bool", &other).at(node.span)),
        }
    }

    fn branch(&self, [test, then, otherwise]: &'a [Node; 3], locals: Locals<'a, '_>) -> Result<&'a Node> {
        Ok(if self.truth(test, locals)? { then } else { otherwise })
    }

    fn variable(&self, position: usize) -> Result<Value<'a>> {
        let values = self.values.get_or_init(|| vec![OnceCell::new(); self.variables.len()]);
        let (cell, program) = values.get(position).zip(self.variables.get(position)).ok_or(Error::Halted)?;
        cell.get_or_init(|| self.evaluate(program).map_err(|error| error.in_variable(position))).clone()
    }

    fn element(&self, element: &'a Element, locals: Locals<'a, '_>) -> Result<Option<Value<'a>>> {
        match element.is_optional {
            true => self.optional(&element.value, locals),
            false => self.value(&element.value, locals).map(Some),
        }
    }

    fn list(&self, items: &'a [Element], locals: Locals<'a, '_>) -> Result<Value<'a>> {
        let mut list = ListBuilder::default();
        for item in items {
            if let Some(value) = self.element(item, locals)? {
                list.push(value, self.budget)?;
            }
        }
        Ok(list.finish())
    }

    fn map(
        &self,
        name: Option<&'a str>,
        members: &'a [(Node, Element)],
        locals: Locals<'a, '_>,
    ) -> Result<Value<'a>> {
        let mut map = MapBuilder::default();
        for (key_node, member) in members {
            let key = self.value(key_node, locals)?;
            if let Some(value) = self.element(member, locals)? {
                map.insert(key, value, self.budget).map_err(|error| error.at(key_node.span))?;
            }
        }
        Ok(map.finish(name))
    }

    fn call(&self, call: &'a Call, locals: Locals<'a, '_>) -> Result<Value<'a>> {
        let value = |argument| self.value(argument, locals);
        match call.arguments.as_slice() {
            all if let Some(url) = call.overloads.first().and_then(|it| it.url_argument) => {
                let each = |(at, node)| if at == url { self.url(node, locals) } else { value(node) };
                self.run(call, &all.iter().enumerate().map(each).collect::<Result<Vec<_>>>()?)
            }
            [only] => self.run(call, &[value(only)?]),
            [first, second] => self.run(call, &[value(first)?, value(second)?]),
            more => self.run(call, &more.iter().map(value).collect::<Result<Vec<_>>>()?),
        }
    }

    fn run(&self, call: &Call, arguments: &[Value<'a>]) -> Result<Value<'a>> {
        let context =
            Context { budget: self.budget, host: self.host, name: call.name, regex: call.regex.as_ref() };
        let mut results = call.overloads.iter().map(|function| (function.run)(arguments, &context));
        let result = results.find(|result| !matches!(result, Err(Error::Unfit)));
        // A function may give a breach as a failure, which could be absorbed.
        self.budget.step()?;
        result.unwrap_or_else(|| {
            let types: Vec<_> = arguments.iter().take(8).map(Value::type_name).collect();
            Err(Error::failed(format!(
                "no such overload: {} does not take ({})",
                call.name,
                types.join(", ")
            )))
        })
    }

    fn bind(
        &self,
        binding: Binding,
        [value, body]: &'a [Node; 2],
        outer: Locals<'a, '_>,
    ) -> Result<Value<'a>> {
        if binding == Binding::Plain {
            return self.value(body, Some(&Local { value: deferred(self.value(value, outer))?, outer }));
        }
        let Some(value) = self.optional(value, outer)? else { return Ok(Value::Optional(None)) };
        let local = Local { value: Ok(value), outer };
        let result = match binding {
            Binding::OptFlatMap => self.optional(body, Some(&local))?,
            _ => Some(self.value(body, Some(&local))?),
        };
        Value::optional(result, self.budget)
    }
}

/// Sets aside an error that may yet be absorbed. A breach of a limit, or a halt, never is.
fn deferred<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(error) if !matches!(error, Error::Failed(_)) => Err(error),
        other => Ok(other),
    }
}

/// `deciding` if any of these is. Otherwise it is the first error, or else the opposite.
fn decide<'a>(deciding: bool, truths: impl Iterator<Item = Result<bool>>) -> Result<Value<'a>> {
    let mut failure = None;
    for truth in truths {
        match deferred(truth)? {
            Ok(truth) if truth == deciding => return Ok(truth.into()),
            Ok(_) => {}
            Err(error) => drop(failure.get_or_insert(error)),
        }
    }
    failure.map_or(Ok((!deciding).into()), Err)
}

fn mistyped(wanted: &str, found: &Value<'_>) -> Error {
    Error::failed(format!("expected {wanted}, but this is of the type {}", found.type_name()))
}

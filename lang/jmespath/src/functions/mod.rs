//! The table of functions, a family to a file.

mod arguments;
mod arithmetic;
mod collections;
mod encoding;
mod ordering;
mod patterns;
mod strings;
mod time;
mod types;
mod versions;

use stile_lang::{Budget, LimitError, SourceDiagnostic, Span, go_regex, nearest};

use crate::ast::{Call, Kind, Node};
use crate::error::Outcome;
use crate::eval::Evaluator;
use crate::value::{NOT_TEXT, Value};
use arguments::Arguments;
pub(crate) use time::is_layout_of_digits;
pub(crate) use versions::is_misread_by_kyverno;

const FAMILIES: [&[Function]; 9] = [
    arithmetic::FUNCTIONS,
    collections::FUNCTIONS,
    encoding::FUNCTIONS,
    ordering::FUNCTIONS,
    patterns::FUNCTIONS,
    strings::FUNCTIONS,
    time::FUNCTIONS,
    types::FUNCTIONS,
    versions::FUNCTIONS,
];

type Body = for<'a> fn(&Arguments<'_, 'a>) -> Outcome<'a>;

#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) name: &'static str,
    arity: usize,
    is_variadic: bool,
    /// Whether the first argument is a regular expression.
    takes_regex: bool,
    /// Whether the function can be given decoded bytes that are not UTF-8, without damage to them.
    takes_binary: bool,
    /// Which argument is an `&expression`.
    reference: Option<usize>,
    body: Body,
}

const fn function(name: &'static str, arity: usize, body: Body) -> Function {
    Function {
        name,
        arity,
        is_variadic: false,
        takes_regex: false,
        takes_binary: false,
        reference: None,
        body,
    }
}

impl Function {
    const fn or_more(self) -> Self {
        Self { is_variadic: true, ..self }
    }

    const fn with_regex(self) -> Self {
        Self { takes_regex: true, ..self }
    }

    const fn with_binary(self) -> Self {
        Self { takes_binary: true, ..self }
    }

    const fn with_reference(self, position: usize) -> Self {
        Self { reference: Some(position), ..self }
    }

    /// Does the work of a call that needs no input.
    pub(crate) fn bind(
        &'static self,
        arguments: Vec<Node>,
        span: Span,
        budget: &Budget,
    ) -> Result<Call, SourceDiagnostic> {
        let mut call = Call { function: self, regex: None, defect: None, arguments };
        let (name, arity, given) = (self.name, self.arity, call.arguments.len());
        if given < arity || given > arity && !self.is_variadic {
            let least = if self.is_variadic { "at least " } else { "" };
            let plural = if arity == 1 { "" } else { "s" };
            call.defect = Some(SourceDiagnostic::at(
                span,
                format!("`{name}` takes {least}{arity} argument{plural}, not {given}"),
            ));
        } else if let Some(first) = call.arguments.first().filter(|_| self.takes_regex)
            && let Some(pattern) = first.kind.constant_text()
        {
            match go_regex::compile_metered(pattern, budget) {
                Ok(regex) => call.regex = Some(regex),
                Err(error) if budget.breach() == Some(LimitError::Pattern) => {
                    return Err(error.or_at(first.span));
                }
                Err(_) if budget.breach().is_some() => {
                    return Err(SourceDiagnostic::at(
                        first.span,
                        "the regular expressions here are too many or too large",
                    ));
                }
                Err(error) => {
                    call.defect = Some(SourceDiagnostic::at(first.span, format!("`{name}`: {error}")))
                }
            }
        }
        Ok(call)
    }
}

/// The function of this name, or why there is none.
pub(crate) fn find(name: &str) -> Result<&'static Function, String> {
    let all = || FAMILIES.into_iter().flatten();
    all().find(|function| function.name == name).ok_or_else(|| {
        if name == "is_external_url" {
            return format!(
                "`{name}` is not supported: it looks hosts up in DNS, and expressions have no network"
            );
        }
        match nearest(name, all().map(|function| function.name)) {
            Some(known) => format!("unknown function `{}`; did you mean `{known}`?", name.escape_debug()),
            None => format!("unknown function `{}`", name.escape_debug()),
        }
    })
}

pub(crate) fn run<'a>(
    evaluator: &Evaluator<'_>,
    call: &'a Call,
    span: Span,
    current: &Value<'a>,
) -> Outcome<'a> {
    if let Some(defect) = &call.defect {
        return Err(defect.clone().into());
    }
    let mut values = Vec::with_capacity(call.arguments.len());
    for (position, argument) in call.arguments.iter().enumerate() {
        values.push(match argument.kind {
            Kind::Reference(_) if call.function.reference == Some(position) => Value::Null,
            _ => evaluator.lenient(argument, current)?,
        });
    }
    let arguments = Arguments { evaluator, budget: evaluator.budget, call, span, values };
    match arguments.values.iter().position(Value::is_binary) {
        Some(position) if !call.function.takes_binary => Err(arguments.fault_in(position, NOT_TEXT)),
        _ => (call.function.body)(&arguments),
    }
}

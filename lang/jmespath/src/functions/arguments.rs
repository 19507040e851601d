//! What a function is handed: its arguments by type, and metered ways to build a result.

use std::borrow::Cow;
use std::fmt::Display;

use stile_lang::go_regex::Pattern;
use stile_lang::{Budget, LimitError, SourceDiagnostic, Span, go_regex};

use crate::ast::{Call, Kind, Node};
use crate::error::{EvalError, Outcome};
use crate::eval::Evaluator;
use crate::value::{Items, Members, Value, View};

/// Decoding or changing text character by character is this much slower than scanning it.
const SLOW_PASS: usize = 8;

pub(super) struct Arguments<'e, 'a> {
    pub(super) evaluator: &'e Evaluator<'e>,
    pub(super) budget: &'e Budget,
    pub(super) call: &'a Call,
    pub(super) span: Span,
    pub(super) values: Vec<Value<'a>>,
}

impl<'a> Arguments<'_, 'a> {
    pub(super) fn any(&self, position: usize) -> &Value<'a> {
        self.values.get(position).unwrap_or(&Value::Null)
    }

    /// The string at `position`, with a charge for one scan of it.
    pub(super) fn string(&self, position: usize) -> Outcome<'a, &str> {
        let text = self.any(position).as_str().ok_or_else(|| self.mismatch(position, "a string"))?;
        self.budget.scan(text.len())?;
        Ok(text)
    }

    /// The string at `position`, with a charge for working through it a character at a time.
    pub(super) fn characters(&self, position: usize) -> Outcome<'a, &str> {
        let text = self.string(position)?;
        self.budget.scan(text.len().saturating_mul(SLOW_PASS))?;
        Ok(text)
    }

    pub(super) fn string_or_number(&self, position: usize) -> Outcome<'a, Cow<'_, str>> {
        match self.any(position).view() {
            View::String(_) => self.string(position).map(Cow::Borrowed),
            _ => self
                .any(position)
                .digits()
                .map(Cow::Owned)
                .ok_or_else(|| self.mismatch(position, "a string or a number")),
        }
    }

    /// The string or binary data at `position`, with a charge for working through it a byte at a time.
    pub(super) fn bytes(&self, position: usize) -> Outcome<'a, &[u8]> {
        self.characters(position)?;
        Ok(self.any(position).as_bytes().unwrap_or_default())
    }

    pub(super) fn number(&self, position: usize) -> Outcome<'a, f64> {
        self.any(position).as_number().ok_or_else(|| self.mismatch(position, "a number"))
    }

    pub(super) fn integer(&self, position: usize) -> Outcome<'a, i64> {
        self.number(position)?;
        self.any(position)
            .as_integer()
            .and_then(|integer| integer.try_into().ok())
            .ok_or_else(|| self.fault_in(position, "the number must be whole, and fit 64 bits"))
    }

    /// The items of the list at `position`, with a charge for one visit to each.
    pub(super) fn items(&self, position: usize) -> Outcome<'a, Items<'_, 'a>> {
        let items = self.any(position).as_items().ok_or_else(|| self.mismatch(position, "an array"))?;
        self.budget.steps(items.len())?;
        Ok(items)
    }

    pub(super) fn members(&self, position: usize) -> Outcome<'a, Members<'_, 'a>> {
        self.any(position).as_members().ok_or_else(|| self.mismatch(position, "an object"))
    }

    pub(super) fn reference(&self, position: usize) -> Outcome<'a, &'a Node> {
        match self.call.arguments.get(position).map(|argument| &argument.kind) {
            Some(Kind::Reference(node)) => Ok(node),
            _ => Err(self.mismatch(position, "an expression after `&`")),
        }
    }

    pub(super) fn regex(&self) -> Outcome<'a, Cow<'a, Pattern>> {
        match &self.call.regex {
            Some(regex) => Ok(Cow::Borrowed(regex)),
            None => go_regex::compile_metered(self.string(0)?, self.budget)
                .map(Cow::Owned)
                .map_err(|error| self.fault_in(0, error)),
        }
    }

    /// Makes a string that is at most a few times as long as the arguments.
    pub(super) fn text(&self, text: impl Into<String>) -> Outcome<'a> {
        let text = text.into();
        self.budget.allocate(text.len())?;
        Ok(text.into())
    }

    /// Adds to a string that may grow far longer than the arguments.
    pub(super) fn append(&self, out: &mut String, text: &str) -> Result<(), LimitError> {
        self.budget.scan(text.len())?;
        self.budget.allocate(text.len())?;
        out.push_str(text);
        Ok(())
    }

    pub(super) fn fault(&self, reason: impl Display) -> EvalError<'a> {
        self.fault_at(self.span, reason)
    }

    pub(super) fn fault_in(&self, position: usize, reason: impl Display) -> EvalError<'a> {
        self.fault_at(self.call.arguments.get(position).map_or(self.span, |argument| argument.span), reason)
    }

    pub(super) fn mismatch(&self, position: usize, wanted: &str) -> EvalError<'a> {
        let found = self.any(position);
        refusal(
            found,
            self.fault_in(position, format_args!("expected {wanted}, found {}", found.described())),
        )
    }

    /// An error at `span`. Helpers report a breach of the budget as text, but the breach must stay a limit, or a
    /// projection could hide it.
    fn fault_at(&self, span: Span, reason: impl Display) -> EvalError<'a> {
        match self.budget.breach() {
            Some(limit) => limit.into(),
            None => SourceDiagnostic::at(span, format!("`{}`: {reason}", self.call.function.name)).into(),
        }
    }
}

/// The fault for an argument of the wrong type, marked if that argument is null.
pub(super) fn refusal<'a>(argument: &Value<'_>, fault: EvalError<'a>) -> EvalError<'a> {
    match fault {
        EvalError::Failed(diagnostic) if argument.is_null() => EvalError::NullArgument(diagnostic),
        other => other,
    }
}

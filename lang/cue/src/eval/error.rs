//! CUE's bottom. Programs test for it all the time, so a fault is cheap and is put into words last.

use std::cell::Cell;

use stile_lang::{LimitError, Span};

use super::Evaluator;
use super::node::Node;
use super::value::Value;

pub(crate) type Outcome<'a, T = Value<'a>> = Result<T, &'a EvalError<'a>>;

/// The template of `error()`.
pub(crate) const AUTHORED: &str = "{message}";
/// The template of a function's complaint, which it has put into words itself.
pub(crate) const COMPLAINT: &str = "{text}";
/// The template for two values of different types, or two different scalars.
pub(crate) const CONFLICT: &str = "conflicting values {}{from} and {}";
/// The template for a value that fails a bound or a validator, which is the second argument.
pub(crate) const UNSATISFIED: &str = "{} does not satisfy {}";
/// The template for two lists that cannot have the same length.
pub(crate) const LENGTHS: &str = "conflicting lists, of {} and of {} elements";
/// The template of a literal `_|_`.
pub(crate) const BOTTOM: &str = "the program says _|_ here";
/// The template for a field that a closed struct lacks.
pub(crate) const STRANGER: &str = "the field {label} is not allowed: the struct is closed{meant}";
/// The template for a required field that is absent.
pub(crate) const NOT_GIVEN: &str = "the field is required, and was not given";
/// The template for a selector whose field is not there.
pub(crate) const MISSING: &str =
    "the field {label} is missing{meant}; if it may be, guard with `if {source} != _|_`";
/// The template for a value without end.
pub(crate) const STRUCTURAL_CYCLE: &str = "a structural cycle: the value contains itself";

/// How severe an error is. Of two errors, the more severe one stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Severity {
    /// An input that has no value. It gives way to anything that the program says of that field.
    Unbound,
    /// A value is needed to compute itself.
    Cycle,
    /// Something is missing that a further unification could supply.
    Incomplete,
    /// The value depends on an input that is yet to come, so no conclusion may be drawn.
    Unknown,
    /// No unification can repair the error.
    Fatal,
    /// Stile cannot tell the answer. No construct of the language may recover from it.
    Limit,
}

/// An error of evaluation, which CUE calls bottom. The message is a template whose placeholders take the arguments in
/// turn; see `message.rs`.
pub(crate) struct EvalError<'a> {
    pub severity: Severity,
    pub template: &'static str,
    pub arguments: &'a [Value<'a>],
    /// Where the error happened. `None` if the error is a constant, which cannot be given a place.
    pub place: Option<&'a Cell<Place<'a>>>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Place<'a> {
    pub span: Option<Span>,
    pub node: Option<&'a Node<'a>>,
}

impl<'a> EvalError<'a> {
    /// Records where the error happened, unless that is known already.
    pub(crate) fn at(&'a self, span: Option<Span>, node: &'a Node<'a>) -> &'a Self {
        if let Some(place) = self.place {
            let known = place.get();
            place.set(Place { span: known.span.or(span), node: known.node.or(Some(node)) });
        }
        self
    }

    /// Whether `== _|_`, a disjunction or a `matchN` may treat the error as an answer.
    pub(crate) fn is_recoverable(&self) -> bool {
        !matches!(self.severity, Severity::Unknown | Severity::Limit)
    }

    pub(crate) fn is_fatal(&self) -> bool {
        self.severity >= Severity::Fatal
    }

    pub(crate) fn worse(&'a self, earlier: Option<&'a Self>) -> &'a Self {
        earlier.filter(|earlier| earlier.severity >= self.severity).unwrap_or(self)
    }
}

/// The value, or `None` after a fault that may be recovered from.
pub(crate) fn recover<'a, T>(outcome: Outcome<'a, T>) -> Outcome<'a, Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(fault) if fault.is_recoverable() => Ok(None),
        Err(fault) => Err(fault),
    }
}

/// Converts a breach of a limit. The budget remembers which limit it was.
impl<'a> From<LimitError> for &'a EvalError<'a> {
    fn from(_: LimitError) -> Self {
        &EvalError {
            severity: Severity::Limit,
            template: "a limit was exceeded",
            arguments: &[],
            place: None,
        }
    }
}

impl<'a> Evaluator<'a> {
    pub(crate) fn fault(
        &self,
        severity: Severity,
        template: &'static str,
        arguments: &[Value<'a>],
    ) -> &'a EvalError<'a> {
        let arguments = self.arena.bump.alloc_slice_copy(arguments);
        self.alloc(EvalError { severity, template, arguments, place: Some(self.alloc(Cell::default())) })
    }

    /// The error that a reader of the failed node gets. To a reader, an unbound input is simply incomplete.
    pub(super) fn met(&self, fault: &'a EvalError<'a>) -> &'a EvalError<'a> {
        if fault.severity == Severity::Unbound {
            self.incomplete(fault.template, fault.arguments)
        } else {
            fault
        }
    }

    pub(crate) fn fatal(&self, template: &'static str, arguments: &[Value<'a>]) -> &'a EvalError<'a> {
        self.fault(Severity::Fatal, template, arguments)
    }

    pub(crate) fn refuse<T>(&self, template: &'static str, arguments: &[Value<'a>]) -> Outcome<'a, T> {
        Err(self.fatal(template, arguments))
    }

    pub(crate) fn incomplete(&self, template: &'static str, arguments: &[Value<'a>]) -> &'a EvalError<'a> {
        self.fault(Severity::Incomplete, template, arguments)
    }

    /// The error for what depends on an input, or on a document, that is yet to come.
    pub(crate) fn awaited(&self) -> &'a EvalError<'a> {
        self.fault(Severity::Unknown, "the input is not known yet", &[])
    }

    /// The error for something that CUE can evaluate and Stile cannot.
    pub(crate) fn beyond(&self, message: &'static str) -> &'a EvalError<'a> {
        self.fault(Severity::Limit, message, &[])
    }
}

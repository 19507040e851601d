//! How a function is declared and called, with Go's rules for the types of its arguments.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use stile_lang::go_number::truncate;
use stile_lang::go_time::Time;
use stile_lang::printed::Origin;
use stile_lang::{SourceDiagnostic, go_regex};

use crate::Outcome;
use crate::heap::Heap;
use crate::origins::Origins;
use crate::program::Program;
use crate::value::{Dict, IntType, List, Value};

/// What all the calls of one rendering share.
pub(crate) struct Runtime<'a> {
    heap: Heap<'a>,
    pub(crate) program: &'a Program,
    pub(crate) now: Time,
    patterns: RefCell<BTreeMap<&'a [u8], Arc<go_regex::Pattern>>>,
}

impl<'a> Runtime<'a> {
    pub(crate) fn new(heap: Heap<'a>, program: &'a Program, now: Time) -> Self {
        Self { heap, program, now, patterns: RefCell::default() }
    }

    /// A pattern is compiled with the template if it is written out there, and otherwise once a rendering.
    pub(super) fn regex(&self, pattern: &'a [u8]) -> Outcome<Arc<go_regex::Pattern>> {
        let mut compiled = self.patterns.borrow_mut();
        if let Some(regex) = self.program.patterns.get(pattern).or_else(|| compiled.get(pattern)) {
            return Ok(Arc::clone(regex));
        }
        let text = str::from_utf8(pattern).map_err(|_| SourceDiagnostic::new("the pattern is not UTF-8"))?;
        let regex = Arc::new(go_regex::compile_metered(text, self.budget)?);
        compiled.insert(pattern, Arc::clone(&regex));
        Ok(regex)
    }
}

impl<'a> Deref for Runtime<'a> {
    type Target = Heap<'a>;

    fn deref(&self) -> &Heap<'a> {
        &self.heap
    }
}

/// The type of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Param {
    Any,
    /// Any value. The first argument with this truth value is the result, and later arguments are not evaluated.
    Until(bool),
    Bool,
    Int,
    /// A uint32. No function gives one, so it must be written out.
    Counter,
    Duration,
    Float,
    Text,
    /// Text that is a regular expression.
    Pattern,
    List,
    Dict,
    Time,
    Version,
}

type Run = for<'a> fn(&Call<'a, '_>) -> Outcome<Value<'a>>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Function {
    /// The function's name. In a family's table, this is all its names with spaces between them.
    name: &'static str,
    pub(crate) params: &'static [Param],
    /// Whether the last parameter takes any number of arguments, or none.
    variadic: bool,
    run: Run,
}

pub(super) const fn fixed(names: &'static str, params: &'static [Param], run: Run) -> Function {
    Function { name: names, params, variadic: false, run }
}

pub(super) const fn variadic(names: &'static str, params: &'static [Param], run: Run) -> Function {
    Function { name: names, params, variadic: true, run }
}

pub(super) fn fault<T>(message: impl Into<String>) -> Outcome<T> {
    Err(SourceDiagnostic::new(message))
}

impl Function {
    pub(super) fn under_each_name(&self) -> impl Iterator<Item = Self> {
        self.name.split(' ').map(|name| Self { name, ..*self })
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn param(&self, position: usize) -> Param {
        self.params.get(position).or(self.params.last()).copied().unwrap_or(Param::Any)
    }

    pub(crate) fn check_count(&self, given: usize) -> Outcome<()> {
        let wanted = self.params.len() - usize::from(self.variadic);
        if given == wanted || self.variadic && given > wanted {
            return Ok(());
        }
        let least = if self.variadic { "at least " } else { "" };
        let plural = if wanted == 1 { "" } else { "s" };
        fault(format!("`{}` takes {least}{wanted} argument{plural}, not {given}", self.name))
    }

    /// The argument as the function will see it. Only a number that is written out changes its type.
    pub(crate) fn admit<'a>(&self, position: usize, value: Value<'a>, literal: bool) -> Outcome<Value<'a>> {
        let param = self.param(position);
        Ok(match (param, value) {
            (Param::Any | Param::Until(_), Value::Missing) => Value::Nil,
            (Param::Any | Param::Until(_), _)
            | (Param::Bool, Value::Bool(_))
            | (Param::Int, Value::Int(_, IntType::Int))
            | (Param::Duration, Value::Int(_, IntType::Duration))
            | (Param::Float, Value::Float(_))
            | (Param::Text | Param::Pattern, Value::Text(_))
            | (Param::List, Value::List(_))
            | (Param::Dict, Value::Dict(Dict::Input(_) | Dict::Made(_) | Dict::Nil))
            | (Param::Time, Value::Time(_)) => value,
            (Param::Version, Value::Version(version)) if version.is_pointer => value,
            (Param::Dict, Value::Missing) => Value::Dict(Dict::Nil),
            (Param::Duration, Value::Int(..)) | (Param::Counter, Value::Int(0.., _)) if literal => value,
            (Param::Float, Value::Int(number, _)) if literal => Value::Float(number as f64),
            (Param::Int | Param::Duration | Param::Counter, Value::Float(number))
                if literal && truncate(number) as f64 == number =>
            {
                Value::int(truncate(number))
            }
            _ => return Err(self.mismatch(position, param, value)),
        })
    }

    fn mismatch(&self, position: usize, param: Param, value: Value<'_>) -> SourceDiagnostic {
        let wanted = match param {
            Param::Any | Param::Until(_) => "a value",
            Param::Bool => "a bool",
            Param::Int => "an int",
            Param::Counter => "a number that is written out",
            Param::Duration => "a duration",
            Param::Float => "a float64",
            Param::Text | Param::Pattern => "a string",
            Param::List => "a list",
            Param::Dict => "a dictionary",
            Param::Time => "a time",
            Param::Version => "the result of `semver`",
        };
        let hint = match (param, value) {
            (Param::Text | Param::Int | Param::List, Value::Missing | Value::Nil) => "; give it a `default`",
            (Param::Int, Value::Int(..) | Value::Float(_) | Value::Text(_)) => "; convert it with `int`",
            (Param::Text, Value::Int(..) | Value::Float(_) | Value::Bool(_)) => {
                "; convert it with `toString`"
            }
            _ => "",
        };
        let (name, number, found) = (self.name, position + 1, value.describe());
        SourceDiagnostic::new(format!("argument {number} of `{name}` must be {wanted}, not {found}{hint}"))
    }

    /// Runs the function, having charged for one pass over each string that it is given.
    pub(crate) fn invoke<'a>(&self, call: &Call<'a, '_>) -> Outcome<Value<'a>> {
        for argument in call.arguments {
            if let Value::Text(text) = argument {
                call.budget.scan(text.len())?;
            }
        }
        let result = (self.run)(call)
            .map_err(|error| SourceDiagnostic::new(format!("`{}`: {}", self.name, error.message)))?;
        match (result, call.origins) {
            (Value::Text(text), Some(origins))
                if call.has_only_authors_text(origins) && !origins.is_authors(text) =>
            {
                call.write(|out| out.push_as(text, |_| Origin::Author))
            }
            _ => Ok(result),
        }
    }
}

/// The arguments of one call. They have the declared types, so reading one cannot fail.
pub(crate) struct Call<'a, 'c> {
    pub(crate) runtime: &'c Runtime<'a>,
    /// The value whose method this is.
    pub(crate) receiver: Value<'a>,
    pub(crate) arguments: &'c [Value<'a>],
    /// Whether no argument came from the input, so that an error may quote them.
    pub(crate) all_literal: bool,
}

impl<'a> Deref for Call<'a, '_> {
    type Target = Runtime<'a>;

    fn deref(&self) -> &Runtime<'a> {
        self.runtime
    }
}

impl<'a, 'c> Call<'a, 'c> {
    /// Whether the result is made of the author's text alone, and so is the author's too.
    fn has_only_authors_text(&self, origins: &Origins) -> bool {
        let is_authors =
            |value| matches!(value, Value::Text(text) if !text.is_empty() && origins.is_authors(text));
        self.receiver.is_nil()
            && self.rest(0).any(is_authors)
            && (self.all_literal || self.rest(0).all(is_authors))
    }

    /// Gives `fallback` in place of an error, for the functions that turn a failure into a value. A breach of the
    /// budget stays an error.
    pub(super) fn unless_breach(&self, error: SourceDiagnostic, fallback: Value<'a>) -> Outcome<Value<'a>> {
        if self.budget.breach().is_some() { Err(error) } else { Ok(fallback) }
    }

    pub(super) fn any(&self, position: usize) -> Value<'a> {
        self.arguments.get(position).copied().unwrap_or(Value::Nil)
    }

    /// The arguments from this position on.
    pub(super) fn rest(&self, position: usize) -> impl Iterator<Item = Value<'a>> + Clone + use<'a, 'c> {
        self.arguments.iter().skip(position).copied()
    }

    pub(super) fn int_at(&self, position: usize) -> i64 {
        if let Value::Int(number, _) = self.any(position) { number } else { 0 }
    }

    pub(super) fn count_at(&self, position: usize) -> Outcome<usize> {
        self.int_at(position).try_into().or_else(|_| fault("the count is negative"))
    }

    pub(super) fn bytes_at(&self, position: usize) -> &'a [u8] {
        if let Value::Text(text) = self.any(position) { text } else { &[] }
    }

    pub(super) fn str_at(&self, position: usize) -> Outcome<&'a str> {
        self.lossy(self.bytes_at(position))
    }

    pub(super) fn list_at(&self, position: usize) -> List<'a> {
        if let Value::List(list) = self.any(position) { list } else { List::Input(&[]) }
    }

    pub(super) fn dict_at(&self, position: usize) -> Dict<'a> {
        if let Value::Dict(dict) = self.any(position) { dict } else { Dict::Nil }
    }
}

//! Go 1.18 templates with the functions of Sprig 3.2.2: compiled once, then rendered on borrowed JSON
//! under a budget. It must not know Kubernetes, nor any policy kind.
//!
//! Internal to Stile: this API changes without notice.

mod compile;
mod execute;
mod format;
mod functions;
mod heap;
mod origins;
mod outline;
mod output;
mod program;
mod reads;
mod shapes;
mod text;
mod value;

use std::borrow::Cow;
use std::time::SystemTime;

use bumpalo::Bump;
use stile_lang::printed::Printed;
use stile_lang::{Budget, SourceDiagnostic};

use functions::Runtime;
use heap::Heap;
use origins::Origins;
use output::Output;
use program::{Node, Program};
use value::{ItemType, Record, Value};

pub use outline::{Call, Outline};

type Outcome<T> = Result<T, SourceDiagnostic>;

/// A compiled template.
#[derive(Debug)]
pub struct Template {
    source: String,
    program: Program,
    constant: Option<String>,
}

/// Additions to Go's syntax.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// With `Some("Name")`, the operand `.#N` is short for `(index .Name N)`.
    pub index_shorthand: Option<&'a str>,
}

/// What `.` and `$` are when a rendering starts.
#[derive(Clone, Copy, Debug)]
pub enum Context<'a> {
    /// A document. A key that it lacks is a missing value.
    Json(&'a serde_json::Value),
    /// A Go struct. A field that it lacks is an error.
    Record(&'a [(&'a str, Field<'a>)]),
}

/// A field of a [`Context::Record`].
#[derive(Clone, Copy, Debug)]
pub enum Field<'a> {
    /// Go's `nil`.
    Nil,
    /// A Go string.
    Text(&'a str),
    /// A borrowed JSON document.
    Json(&'a serde_json::Value),
    /// A list of keys, in which those that look like integers are ints.
    Keys(&'a [Cow<'a, str>]),
}

/// What a template may know of the world.
#[derive(Clone, Copy, Debug)]
pub struct Environment {
    /// What `now` gives, throughout one rendering.
    pub now: SystemTime,
}

impl Template {
    /// Compiles `source`. An error's span is a place in it.
    pub fn compile(source: &str, options: Options<'_>) -> Result<Self, SourceDiagnostic> {
        let program = compile::compile(source, options)?;
        let texts = program.main.nodes.iter().map(|node| match node {
            Node::Text(text) => Some(&**text),
            _ => None,
        });
        Ok(Self { source: source.to_owned(), constant: texts.collect(), program })
    }

    /// The text that was compiled.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The output, if the template has no actions but comments and definitions.
    pub fn constant(&self) -> Option<&str> {
        self.constant.as_deref()
    }

    /// False only if the output cannot depend on what lies at or under this path from the context, nor on
    /// whether its last key is there.
    pub fn may_read(&self, keys: &[&str]) -> bool {
        reads::may_read(&self.program, keys)
    }

    /// The output, in which each byte that is not UTF-8 becomes U+FFFD. What the template writes to
    /// dictionaries of the context lasts for this rendering only.
    pub fn render(
        &self,
        context: Context<'_>,
        environment: &Environment,
        budget: &Budget,
    ) -> Result<String, SourceDiagnostic> {
        self.run(context, environment, budget, None, |output| output.buffer.into_string())
    }

    /// Renders the template to an output that tells the author's text from the rest. See [`Template::render`].
    pub fn render_with_origins(
        &self,
        context: Context<'_>,
        environment: &Environment,
        budget: &Budget,
    ) -> Result<Printed, SourceDiagnostic> {
        self.run(context, environment, budget, Some(&Origins::new()), |output| output.into_printed())
    }

    fn run<T>(
        &self,
        context: Context<'_>,
        environment: &Environment,
        budget: &Budget,
        origins: Option<&Origins>,
        finish: fn(Output<'_>) -> T,
    ) -> Outcome<T> {
        let arena = Bump::new();
        let runtime = Runtime::new(Heap::new(&arena, budget, origins), &self.program, environment.now.into());
        execute::execute(&runtime, context.value(&runtime)?).map(finish)
    }
}

impl<'a> Context<'a> {
    fn value(self, heap: &Heap<'a>) -> Outcome<Value<'a>> {
        match self {
            Self::Json(serde_json::Value::Null) => Ok(Value::Missing),
            Self::Json(json) => Ok(json.into()),
            Self::Record(fields) => {
                let fields: Outcome<Vec<_>> =
                    fields.iter().map(|(name, field)| Ok((*name, field.value(heap)?))).collect();
                let fields = heap.keep_all(fields?.into_iter())?;
                heap.keep(Record { type_name: "context", fields }).map(Value::Record)
            }
        }
    }
}

impl<'a> Field<'a> {
    fn value(self, heap: &Heap<'a>) -> Outcome<Value<'a>> {
        match self {
            Self::Nil => Ok(Value::Nil),
            Self::Text(text) => Ok(Value::str(text)),
            Self::Json(json) => Ok(json.into()),
            Self::Keys(keys) => heap
                .list(ItemType::Any, keys.iter().map(|key| key.parse().map_or(Value::str(key), Value::int))),
        }
    }
}

//! The templates that platform teams write.
//!
//! A parameter never passes through YAML. Handlebars writes a numbered mark for each expression, that text is
//! read as YAML, and the caller then puts each value where its mark came to stand. So no value can change the
//! shape of a document, and the caller knows in which field, and so in which language, each one lands.

mod compile;
mod nesting;
mod render;
mod scopes;
mod sketch;

use serde_json::Value;
use stile_lang::{SourceDiagnostic, Span};

pub use sketch::Sketch;

/// A fill stands as its number between these two characters, which Unicode keeps for private use.
const MARKS: [char; 2] = ['\u{e010}', '\u{e011}'];

/// A template whose syntax has been checked.
#[derive(Debug)]
pub struct Template {
    /// The template with each expression turned into a call of [`render::SLOT`].
    compiled: handlebars::Template,
    /// A fill without a value for each expression.
    slots: Vec<Fill>,
}

/// The helpers that write a value into an embedded language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escape {
    /// A literal of CUE.
    Cue,
    /// A literal of a Go template.
    Go,
    /// A literal of CEL.
    Cel,
    /// A literal of the select language.
    Jsonpath,
    /// A literal of JMESPath.
    Jmespath,
    /// A regex that matches just this text, or any in this list.
    Regex,
    /// One segment of a JSON pointer.
    Pointer,
}

impl Escape {
    const ALL: [Self; 7] =
        [Self::Cue, Self::Go, Self::Cel, Self::Jsonpath, Self::Jmespath, Self::Regex, Self::Pointer];

    /// The name of the helper.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cue => "cue",
            Self::Go => "go",
            Self::Cel => "cel",
            Self::Jsonpath => "jsonpath",
            Self::Jmespath => "jmespath",
            Self::Regex => "regex",
            Self::Pointer => "pointer",
        }
    }
}

/// One expression, and what it came to.
#[derive(Clone, Debug)]
pub struct Fill {
    /// The expression's place in the template.
    pub span: Span,
    /// The expression's outermost helper, if that is an [`Escape`]. A regex and a pointer are escaped already.
    pub escape: Option<Escape>,
    /// The expression's value. A sketch has none.
    pub value: Option<Value>,
}

/// YAML documents, in whose strings and keys the fills are still marks.
#[derive(Debug)]
pub struct Draft {
    /// The documents, without the empty ones.
    pub documents: Vec<Value>,
    fills: Vec<Fill>,
}

/// A piece of a string of a [`Draft`].
#[derive(Clone, Copy, Debug)]
pub enum Part<'d> {
    /// Text that the template's author wrote.
    Text(&'d str),
    /// An expression of the template, with its value.
    Fill(&'d Fill),
}

impl Draft {
    fn read(yaml: &str, fills: Vec<Fill>) -> Result<Self, SourceDiagnostic> {
        let documents = stile_yaml::documents(yaml).map_err(|error| {
            let line = yaml.lines().nth(error.line.saturating_sub(1)).unwrap_or_default().trim();
            let line = line.split(MARKS).step_by(2).collect::<Vec<_>>().join("{{...}}");
            let line: String = line.chars().take(80).collect();
            SourceDiagnostic::new(format!("it does not give YAML: {}, at `{line}`", error.message))
        })?;
        Ok(Self { documents: documents.into_iter().map(|document| document.value).collect(), fills })
    }

    /// A string or a key of one of the documents, taken apart. No part is empty.
    pub fn parts<'d>(&'d self, text: &'d str) -> Vec<Part<'d>> {
        let pieces = text.split(MARKS).enumerate().filter(|(_, piece)| !piece.is_empty());
        let part = |(position, piece): (usize, &'d str)| {
            let fill = piece
                .parse()
                .ok()
                .filter(|_| position % 2 == 1)
                .and_then(|number: usize| self.fills.get(number));
            fill.map_or(Part::Text(piece), Part::Fill)
        };
        pieces.map(part).collect()
    }
}

fn mark(number: usize) -> String {
    let [open, close] = MARKS;
    format!("{open}{number}{close}")
}

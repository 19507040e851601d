//! Checks handlebars' tree against the part of the language that templates may use, and puts the slots into it.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use handlebars::Path;
use handlebars::template::{
    BlockParam, HelperTemplate, Parameter, Subexpression, TemplateElement, TemplateMapping,
};
use serde_json::Value;
use stile_lang::{SourceDiagnostic, Span, nearest};

use super::render::SLOT;
use super::scopes::{self, Scopes, Unknown};
use super::{Escape, Fill, Template, nesting};

const OWN_BRACES: &str = "write `\\{{` for braces that belong to the policy";
const BLOCKS: [&str; 4] = ["if", "unless", "each", "with"];
/// The helpers that are functions, each with how many arguments it takes.
const FUNCTIONS: [(&str, RangeInclusive<usize>); 16] = [
    ("and", 2..=16),
    ("concat", 1..=64),
    ("eq", 2..=2),
    ("fail", 1..=64),
    ("gt", 2..=2),
    ("gte", 2..=2),
    ("join", 2..=2),
    ("len", 1..=1),
    ("lookup", 2..=2),
    ("lt", 2..=2),
    ("lte", 2..=2),
    ("ne", 2..=2),
    ("not", 1..=1),
    ("or", 2..=16),
    ("pointer", 1..=1),
    ("regex", 1..=1),
];

impl Template {
    /// Compiles a template, or gives everything that is wrong with its text. The template may read only what the
    /// OpenAPI `schema` allows.
    pub fn compile(source: &str, schema: &Value) -> Result<Self, Vec<SourceDiagnostic>> {
        nesting::check(source).map_err(|error| vec![error])?;
        let mut compiled = handlebars::Template::compile(source).map_err(|error| {
            let reason = error.reason().to_string();
            let reason =
                reason.lines().next().unwrap_or_default().split(": expected").next().unwrap_or_default();
            let span =
                error.pos().map(|(line, column)| offset(source, line, column)).map(|at| Span::new(at, at));
            let mut diagnostic = SourceDiagnostic::new(format!("{reason}; {OWN_BRACES}"));
            diagnostic.span = span;
            vec![diagnostic]
        })?;
        let mut compiler = Compiler {
            source,
            scopes: Scopes::new(schema),
            slots: Vec::new(),
            errors: Vec::new(),
            span: Span::new(0, 0),
        };
        compiler.body(&mut compiled);
        let Compiler { slots, errors, .. } = compiler;
        if errors.is_empty() { Ok(Self { compiled, slots }) } else { Err(errors) }
    }
}

/// The offset of a line and a column, which count from 1.
pub(super) fn offset(source: &str, line: usize, column: usize) -> usize {
    let before: usize = source.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    before
        + source.split_at(before).1.chars().take(column.saturating_sub(1)).map(char::len_utf8).sum::<usize>()
}

struct Compiler<'c> {
    source: &'c str,
    scopes: Scopes<'c>,
    slots: Vec<Fill>,
    errors: Vec<SourceDiagnostic>,
    /// The tag that is being compiled.
    span: Span,
}

impl<'c> Compiler<'c> {
    fn error(&mut self, message: String) {
        self.errors.push(SourceDiagnostic::at(self.span, message));
    }

    fn body(&mut self, body: &mut handlebars::Template) {
        for (position, element) in body.elements.iter_mut().enumerate() {
            if let Some(TemplateMapping { 0: line, 1: column, .. }) = body.mapping.get(position) {
                let start = offset(self.source, *line, *column);
                let length = self.source.split_at(start).1.find("}}").map_or(0, |end| end + 2);
                self.span = Span::new(start, start + length);
            }
            match element {
                TemplateElement::RawString(_) | TemplateElement::Comment(_) => {}
                TemplateElement::Expression(call) => self.expression(call),
                TemplateElement::HelperBlock(block) => self.block(block),
                TemplateElement::HtmlExpression(_) => {
                    self.error(
                        "nothing is written unescaped; use two braces, and a space after a `{` of YAML"
                            .to_owned(),
                    );
                }
                _ => self.error("partials and decorators may not be used".to_owned()),
            }
        }
    }

    fn block(&mut self, block: &mut HelperTemplate) {
        let name = block.name.as_name().unwrap_or_default().to_owned();
        if name != "raw" && !BLOCKS.contains(&name.as_str()) {
            self.error(format!("`{name}` is not one of the blocks {}", BLOCKS.join(", ")));
        } else if block.params.len() != usize::from(name != "raw") {
            self.error(format!("`{name}` has the wrong number of arguments"));
        }
        for argument in block.params.iter().chain(block.hash.values()) {
            self.argument(argument);
        }
        let subject = match block.params.first() {
            Some(Parameter::Path(Path::Relative((_, written)))) => {
                self.scopes.resolve(written).unwrap_or(&Value::Null)
            }
            _ => &Value::Null,
        };
        let context = match name.as_str() {
            "each" => Some(scopes::items(subject)),
            "with" => Some(subject),
            _ => None,
        };
        let names = match &block.block_param {
            Some(BlockParam::Single(item)) => Vec::from_iter(item.as_name()),
            Some(BlockParam::Pair((item, key))) => item.as_name().into_iter().chain(key.as_name()).collect(),
            _ => Vec::new(),
        };
        if let Some(body) = &mut block.template {
            if let Some(context) = context {
                self.scopes.enter(context, &names);
            }
            self.body(body);
            if context.is_some() {
                self.scopes.leave();
            }
            // A loop that writes nothing must still be counted.
            body.elements.push(*slot(vec![Parameter::Literal(Value::Null)]).element);
        }
        if let Some(body) = &mut block.inverse {
            self.body(body);
        }
    }

    fn expression(&mut self, call: &mut HelperTemplate) {
        let escape = Escape::ALL.into_iter().find(|escape| call.name.as_name() == Some(escape.name()));
        let escape = escape.filter(|_| !call.params.is_empty());
        let value = match (escape, call.params.as_slice()) {
            (_, []) if call.hash.is_empty() => call.name.clone(),
            (Some(Escape::Cue | Escape::Go | Escape::Cel | Escape::Jsonpath | Escape::Jmespath), [only]) => {
                only.clone()
            }
            _ => Parameter::Subexpression(Subexpression::new(
                call.name.clone(),
                call.params.clone(),
                call.hash.clone(),
            )),
        };
        self.argument(&value);
        call.name = Parameter::Name(SLOT.to_owned());
        call.params = vec![Parameter::Literal(self.slots.len().into()), value];
        call.hash.clear();
        self.slots.push(Fill { span: self.span, escape, value: None });
    }

    fn argument(&mut self, argument: &Parameter) {
        match argument {
            Parameter::Path(Path::Relative((_, written))) => self.path(written),
            Parameter::Subexpression(call) => {
                let (name, arguments) = (call.name(), call.params().map_or(&[][..], Vec::as_slice));
                let names = FUNCTIONS.iter().map(|(name, _)| *name).chain(Escape::ALL.map(Escape::name));
                match FUNCTIONS.iter().find(|(known, _)| *known == name) {
                    Some((_, counts))
                        if counts.contains(&arguments.len()) && call.hash().is_none_or(HashMap::is_empty) => {
                    }
                    Some(_) => self.error(format!("`{name}` has the wrong number of arguments")),
                    None if Escape::ALL.map(Escape::name).contains(&name) => {
                        self.error(format!("`{name}` takes one argument, and must be the outermost helper"));
                    }
                    None => return self.unknown("helper", name, names),
                }
                for argument in arguments {
                    self.argument(argument);
                }
            }
            _ => {}
        }
    }

    fn path(&mut self, written: &str) {
        match self.scopes.resolve(written) {
            Err(Unknown { name, is_at_top: true, .. }) => {
                self.error(format!("there is no `{name}` here; did you mean `@root.{name}`?"));
            }
            Err(Unknown { name, known, .. }) => self.unknown("parameter", &name, known.into_iter()),
            Ok(_) => {}
        }
    }

    fn unknown<'n>(&mut self, what: &str, name: &str, known: impl Iterator<Item = &'n str>) {
        let hint = nearest(name, known)
            .map_or_else(|| OWN_BRACES.to_owned(), |near| format!("did you mean `{near}`?"));
        self.error(format!("there is no {what} `{name}`; {hint}"));
    }
}

fn slot(arguments: Vec<Parameter>) -> Subexpression {
    Subexpression::new(Parameter::Name(SLOT.to_owned()), arguments, HashMap::new())
}

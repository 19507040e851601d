//! Compiles the programs of a handlebars template that are the same for all parameters.

use std::collections::HashSet;

use stile_dialect::{Interrupter, WrittenText};
use stile_engine::model::{Diagnostic, Source};
use stile_lang::SourceDiagnostic;
use stile_templates::Sketch;
use stile_yaml::Node;

use crate::Dialects;

/// Each error keeps a copy of the template.
const MAX_ERRORS: usize = 64;

/// The errors of the constant programs in these sketches, each once, at its place in the template.
pub(super) fn errors(sketches: &[&Sketch], source: &Source, dialects: Dialects) -> Vec<Diagnostic> {
    let mut by_dialect: Vec<_> = dialects.0.iter().map(|each| (*each, Texts::default())).collect();
    for sketch in sketches {
        for document in sketch.documents() {
            for (interrupter, found) in &mut by_dialect {
                if let Some(spec) = spec_of(&document, *interrupter) {
                    found.collect(sketch, spec, &mut Vec::new());
                }
            }
        }
    }
    let mut errors = Vec::new();
    for (interrupter, found) in by_dialect {
        let all =
            interrupter.program_errors(&found.texts).into_iter().zip(found.texts.iter().zip(&found.places));
        for (own, (text, (sketch, scalar))) in all {
            for error in own.iter().filter_map(|error| in_template(error, text, sketch, scalar, source)) {
                Diagnostic::in_source(source, &error).add_once_to(&mut errors);
                if errors.len() == MAX_ERRORS {
                    return errors;
                }
            }
        }
    }
    errors
}

/// The spec of a document, if that is a policy of this dialect.
fn spec_of<'n>(document: &'n Node, interrupter: &dyn Interrupter) -> Option<&'n Node> {
    let member = |key| document.members().into_iter().rfind(|entry| entry.name() == key).map(|it| &it.value);
    let kind = member("kind")?.text()?;
    member("spec").filter(|_| interrupter.kinds().iter().any(|info| info.kind.name() == kind))
}

/// The keys and the values in the specs of one dialect.
#[derive(Default)]
struct Texts<'s> {
    texts: Vec<WrittenText>,
    /// Where each text stands.
    places: Vec<(&'s Sketch, Node)>,
    /// Most of a sketch is the same as in the others, and is compiled only once.
    seen: HashSet<(WrittenText, Option<[usize; 3]>)>,
}

impl<'s> Texts<'s> {
    fn collect(&mut self, sketch: &'s Sketch, node: &Node, keys: &mut Vec<String>) {
        self.add(sketch, node, keys, false);
        for item in node.items() {
            self.collect(sketch, item, keys);
        }
        for entry in node.members() {
            self.add(sketch, &entry.key, keys, true);
            keys.push(entry.name().to_owned());
            self.collect(sketch, &entry.value, keys);
            keys.pop();
        }
    }

    fn add(&mut self, sketch: &'s Sketch, node: &Node, keys: &[String], is_key: bool) {
        // These mean that the field is not given.
        let Some(text) = node.text().filter(|text| !matches!(text.trim(), "" | "~" | "null")) else { return };
        let is_constant = sketch.is_constant(node, &(0..text.len()));
        let text = WrittenText { keys: keys.to_vec(), text: text.to_owned(), is_key, is_constant };
        if self.seen.insert((text.clone(), sketch.identity(node))) {
            self.texts.push(text);
            self.places.push((sketch, node.resolved().clone()));
        }
    }
}

/// An error of a text at its place in the template, unless the program at fault depends on the parameters.
fn in_template(
    error: &Diagnostic,
    text: &WrittenText,
    sketch: &Sketch,
    scalar: &Node,
    source: &Source,
) -> Option<SourceDiagnostic> {
    let fault = error.range_in(&text.text);
    if !text.is_constant {
        let (program, span) = error.site.as_ref()?.span.as_ref()?;
        let start = fault.as_ref()?.start - span.start;
        sketch.is_constant(scalar, &(start..start + program.len())).then_some(())?;
    }
    let span = sketch.locate(&source.text, scalar, &fault.unwrap_or(0..text.text.len()));
    Some(SourceDiagnostic { message: format!("in spec.{}, {}", text.keys.join("."), error.cause()), span })
}

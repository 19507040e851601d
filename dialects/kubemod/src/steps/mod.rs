//! The select, the patch and the rejection of a ModRule, compiled.

mod patch;
mod reject;
mod select;

use stile_dialect::{Place, WrittenText};
use stile_engine::model::{Diagnostic, Input, Source, Usage};
use stile_engine::step::{Compiled, Compiler};
use stile_gotemplate::Template;
use stile_jsonpath::{Expression, Selection};

/// The fields that every Go template can read.
pub(crate) use patch::{KEY_PARTS, SELECTED_ITEM};

pub(crate) const TARGET: &str = "Target";
const NAMESPACE: &str = "Namespace";

/// The errors of a text that a template writes, if it is a program.
pub(crate) fn errors_in(written: &WrittenText, place: Place) -> Vec<Diagnostic> {
    written.errors(|source, compiler| match place {
        _ if written.is_key => {}
        Place::Select if written.keys().starts_with(&["patch"]) => {
            if let Some(selection) = compiler.program(source, Selection::compile) {
                compiler.refuse_any(source, selection.program.defects());
            }
        }
        Place::Select => {
            if let Some(expression) = compiler.program(source, Expression::compile) {
                compiler.refuse_any(source, expression.program.defects());
            }
        }
        Place::Regex => drop(compiler.regex(source)),
        Place::GoYaml => drop(compile_template(source, Some(patch::KEY_PARTS), compiler)),
        Place::GoText => drop(compile_template(source, None, compiler)),
        _ => {}
    })
}

/// Compiles a Go template, and notes what it reads.
fn compile_template(
    source: &Source,
    index_shorthand: Option<&str>,
    compiler: &mut Compiler,
) -> Option<Compiled<Template>> {
    let options = stile_gotemplate::Options { index_shorthand };
    let template = compiler.program(source, |text| Template::compile(text, options))?;
    if template.program.may_read(&[TARGET]) {
        compiler.usage.add_whole(Input::Object);
    }
    Some(template)
}

/// Notes what a program of the select language reads of the object.
fn note_selected(reads: stile_jsonpath::Reads<'_>, usage: &mut Usage) {
    for path in reads.paths {
        usage.add(Input::Object, path);
    }
    usage.add_keys(reads.keys);
}

//! The select, the patch and the rejection of a ModRule, compiled.

mod patch;
mod reject;
mod select;

use stile_engine::model::{Input, Source, Usage};
use stile_engine::step::{Compiled, Compiler};
use stile_gotemplate::Template;

/// The fields that every Go template can read.
const TARGET: &str = "Target";
const NAMESPACE: &str = "Namespace";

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

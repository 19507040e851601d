//! `stile eval` runs one program in one of the policy languages.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{anyhow, bail};
use serde_json::Value;
use stile_gotemplate::{Context, Environment, Template};
use stile_lang::{Budget, SourceDiagnostic};

use crate::{Outcome, options, output};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  echo '$.spec.containers[*].image' | stile eval jsonpath -f - -i pod.yaml"
)]
pub(crate) struct Args {
    /// The language of the program
    language: Language,

    /// The program, or - for standard input
    #[arg(short, long, value_name = "PROGRAM")]
    file: PathBuf,

    /// The document that it reads, in JSON or YAML. For CUE it is unified with the top level. For CEL its keys
    /// are the variables
    #[arg(short, long, value_name = "FILE")]
    input: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    /// CUE, exported whole
    Cue,
    /// The select language of ModRules
    Jsonpath,
    /// A Go template with Sprig's functions
    Gotemplate,
    /// JMESPath with Kyverno's functions
    Jmespath,
    /// CEL with the libraries of Kubernetes and Kyverno
    Cel,
}

/// What a CEL expression can know: each key of the input is a variable.
struct CelHost<'a>(&'a Value);

impl<'a> stile_cel::Host<'a> for CelHost<'a> {
    fn global(&self, name: &str) -> stile_cel::Result<stile_cel::Value<'a>> {
        Ok(self.0.get(name).map(Into::into).unwrap_or_default())
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }

    fn seed(&self) -> u64 {
        RandomState::new().hash_one(())
    }
}

pub(crate) fn run(args: &Args) -> anyhow::Result<Outcome> {
    options::ensure_stdin_is_read_once(args.input.iter().chain([&args.file]))?;
    let source = stile_files::read_text(&args.file)?;
    let input = args.input.as_deref().map(read_input).transpose()?;
    let result = evaluate(args.language, &source, input.as_ref());
    let result = result.map_err(|error| anyhow!("{}", located(args, &source, &error)))?;
    output::print(format_args!("{result:#}\n"))?;
    Ok(Outcome::Passed)
}

fn located(args: &Args, source: &str, diagnostic: &SourceDiagnostic) -> String {
    let separator = if diagnostic.span.is_some() { ":" } else { ": " };
    format!("{}{separator}{}", stile_files::display_name(&args.file), diagnostic.render(source))
}

fn read_input(path: &Path) -> anyhow::Result<Value> {
    let text = stile_files::read_text(path)?;
    // JSON is taken as it is, and not as kubectl would send it, since CUE tells `1.0` from `1`.
    if let Ok(value) = serde_json::from_str(&text) {
        return Ok(value);
    }
    let mut documents = stile_files::File::of_text(path, text).documents()?;
    if documents.len() > 1 {
        bail!(
            "{}: --input takes one document, and this has {}",
            stile_files::display_name(path),
            documents.len()
        );
    }
    Ok(documents.pop().map(|document| document.value).unwrap_or_default())
}

fn evaluate(language: Language, source: &str, input: Option<&Value>) -> Result<Value, SourceDiagnostic> {
    let budget = Budget::default();
    let document = input.unwrap_or(&Value::Null);
    match language {
        Language::Cue => {
            stile_cue::Program::compile(source, stile_cue::Options::default())?.export(input, &budget)
        }
        Language::Jsonpath => {
            let expression = stile_jsonpath::Expression::compile(source)?;
            for warning in expression.defects().iter().chain(expression.warnings()) {
                output::note("warning", warning.render(source));
            }
            expression.evaluate(document, &budget)?.to_json(&budget)
        }
        Language::Gotemplate => {
            let template = Template::compile(source, stile_gotemplate::Options::default())?;
            template
                .render(Context::Json(document), &Environment { now: SystemTime::now() }, &budget)
                .map(Value::String)
        }
        Language::Jmespath => {
            let expression = stile_jmespath::Expression::compile(source)?;
            let seed = RandomState::new().hash_one(source);
            let environment = stile_jmespath::Environment { now: SystemTime::now(), seed };
            Ok(expression.evaluate(document.into(), &environment, &budget)?.to_json(&budget)?)
        }
        Language::Cel => {
            let globals: Vec<_> = match document {
                Value::Object(members) => members.keys().map(String::as_str).collect(),
                Value::Null => Vec::new(),
                _ => {
                    return Err(SourceDiagnostic::new("--input must be a map, whose keys are the variables"));
                }
            };
            let declarations = stile_cel::Declarations {
                libraries: stile_cel::Libraries::Kyverno,
                globals: &globals,
                has_patch_types: true,
                ..Default::default()
            };
            let (program, host) = (stile_cel::Program::compile(source, &declarations)?, CelHost(document));
            Ok(stile_cel::Evaluator::new(&host, &[], &budget).evaluate(&program)?.to_json(&budget)?)
        }
    }
}

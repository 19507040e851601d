//! Runs a template on its parameters, under limits.

use std::sync::{Mutex, PoisonError};

use handlebars::{
    Context, Handlebars, Helper, HelperDef, Output, PathAndJson, RenderContext, RenderError,
    RenderErrorReason, Renderable, ScopedJson,
};
use serde_json::Value;
use stile_lang::{SourceDiagnostic, go_regex};

use super::{Draft, Fill, Template, mark};

/// The helper that takes the number of a slot and its value, or null alone at the end of a block. No author can name
/// it.
pub(super) const SLOT: &str = " slot";

const MAX_STEPS: usize = 50_000;
/// The most bytes that a rendering may give. The text and the values each have this limit.
const MAX_BYTES: usize = 1 << 20;
const MAX_HANDLED_BYTES: usize = 4 << 20;

impl Template {
    /// What the template gives for these parameters.
    pub fn render(&self, parameters: &Value) -> Result<Draft, SourceDiagnostic> {
        let progress = Mutex::new(Progress::default());
        let mut registry = Handlebars::new();
        registry.register_escape_fn(handlebars::no_escape);
        // With those of handlebars' own that do more work the larger their arguments are.
        let functions: [(_, Apply); 8] = [
            ("concat", |arguments| concat(arguments).map(Value::from)),
            ("eq", |arguments| Ok((arguments.first() == arguments.last()).into())),
            ("fail", fail),
            ("join", |arguments| join(arguments).map(Value::from)),
            ("lookup", lookup),
            ("ne", |arguments| Ok((arguments.first() != arguments.last()).into())),
            ("pointer", |arguments| pointer(arguments).map(Value::from)),
            ("regex", |arguments| regex(arguments).map(Value::from)),
        ];
        for (name, apply) in functions {
            registry.register_helper(name, Box::new(Function { apply, progress: &progress }));
        }
        registry.register_helper(SLOT, Box::new(Slots { template: self, progress: &progress }));
        let mut text = Text(String::new());
        let context = Context::from(parameters.clone());
        let result = self.compiled.render(&registry, &context, &mut RenderContext::new(None), &mut text);
        drop(registry);
        result.map_err(|error| {
            let cause = match error.reason() {
                RenderErrorReason::Other(cause) => cause.clone(),
                RenderErrorReason::IOError(cause) => cause.to_string(),
                other => other.to_string(),
            };
            SourceDiagnostic::new(
                error.line_no.map_or_else(|| cause.clone(), |line| format!("line {line}: {cause}")),
            )
        })?;
        Draft::read(&text.0, progress.into_inner().unwrap_or_else(PoisonError::into_inner).fills)
    }
}

fn too_large() -> String {
    format!("the limit of {MAX_BYTES} rendered bytes was exceeded")
}

struct Text(String);

impl Output for Text {
    fn write(&mut self, text: &str) -> std::io::Result<()> {
        if self.0.len() + text.len() > MAX_BYTES {
            return Err(std::io::Error::other(too_large()));
        }
        self.0.push_str(text);
        Ok(())
    }
}

#[derive(Default)]
struct Progress {
    steps: usize,
    bytes: usize,
    handled: usize,
    fills: Vec<Fill>,
}

struct Slots<'s> {
    template: &'s Template,
    progress: &'s Mutex<Progress>,
}

impl Slots<'_> {
    fn fill(&self, arguments: &[PathAndJson<'_>]) -> Result<String, String> {
        let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        progress.steps += 1;
        if progress.steps > MAX_STEPS {
            return Err(format!("the limit of {MAX_STEPS} rendering steps was exceeded"));
        }
        let [number, argument] = arguments else { return Ok(String::new()) };
        let slot = number.value().as_u64().and_then(|number| self.template.slots.get(number as usize));
        let value = given(argument)?;
        progress.bytes += value.to_string().len();
        if progress.bytes > MAX_BYTES {
            return Err(too_large());
        }
        let number = progress.fills.len();
        progress.fills.extend(slot.map(|slot| Fill { value: Some(value.clone()), ..slot.clone() }));
        Ok(mark(number))
    }
}

impl HelperDef for Slots<'_> {
    fn call_inner<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        _: &'reg Handlebars<'reg>,
        _: &'rc Context,
        _: &mut RenderContext<'reg, 'rc>,
    ) -> Result<ScopedJson<'rc>, RenderError> {
        Ok(ScopedJson::Derived(self.fill(helper.params()).map_err(RenderErrorReason::Other)?.into()))
    }
}

fn given<'a>(argument: &'a PathAndJson<'_>) -> Result<&'a Value, String> {
    match argument.relative_path().filter(|_| argument.is_value_missing()) {
        Some(path) => Err(format!("`{path}` has no value; give it a default, or test it with `#if`")),
        None => Ok(argument.value()),
    }
}

type Apply = fn(&[&Value]) -> Result<Value, String>;

struct Function<'f> {
    apply: Apply,
    progress: &'f Mutex<Progress>,
}

impl Function<'_> {
    fn result(&self, helper: &Helper<'_>) -> Result<Value, String> {
        // A test may be of something that is not there.
        let is_test = matches!(helper.name(), "eq" | "ne" | "lookup");
        let arguments =
            helper.params().iter().map(|each| if is_test { Ok(each.value()) } else { given(each) });
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let result = (self.apply)(&arguments)?;
        let read = arguments.into_iter().filter(|_| helper.name() != "lookup");
        let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        progress.handled += read.chain([&result]).map(|value| value.to_string().len()).sum::<usize>();
        if progress.handled > MAX_HANDLED_BYTES {
            Err(format!("the limit of {MAX_HANDLED_BYTES} bytes through helpers was exceeded"))
        } else {
            Ok(result)
        }
    }
}

impl HelperDef for Function<'_> {
    fn call_inner<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        _: &'reg Handlebars<'reg>,
        _: &'rc Context,
        _: &mut RenderContext<'reg, 'rc>,
    ) -> Result<ScopedJson<'rc>, RenderError> {
        Ok(ScopedJson::Derived(self.result(helper).map_err(RenderErrorReason::Other)?))
    }
}

fn text(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Bool(_) | Value::Number(_) => Ok(value.to_string()),
        _ => Err("only a string, a number or a boolean can become text".to_owned()),
    }
}

fn joined<'v>(
    values: impl IntoIterator<Item = &'v Value>,
    separator: &str,
    each: fn(&str) -> String,
) -> Result<String, String> {
    let mut all = String::new();
    for (position, value) in values.into_iter().enumerate() {
        all.extend([if position == 0 { "" } else { separator }, &each(&text(value)?)]);
        if all.len() > MAX_BYTES {
            return Err(too_large());
        }
    }
    Ok(all)
}

fn concat(arguments: &[&Value]) -> Result<String, String> {
    joined(arguments.iter().copied(), "", str::to_owned)
}

/// Fails the rendering, for parameters that are wrong together, which a schema cannot say.
fn fail(arguments: &[&Value]) -> Result<Value, String> {
    Err(concat(arguments)?)
}

fn lookup(arguments: &[&Value]) -> Result<Value, String> {
    let found = match arguments {
        [map, Value::String(key)] => map.get(key),
        [list, index] => index.as_u64().and_then(|index| list.get(usize::try_from(index).ok()?)),
        _ => None,
    };
    Ok(found.cloned().unwrap_or_default())
}

fn join(arguments: &[&Value]) -> Result<String, String> {
    let [Value::Array(items), Value::String(separator)] = arguments else {
        return Err("`join` takes a list and a string".to_owned());
    };
    joined(items, separator, str::to_owned)
}

fn pointer(arguments: &[&Value]) -> Result<String, String> {
    joined(arguments.iter().copied(), "", |key| jsonptr::Token::new(key).encoded().to_owned())
}

/// A regex for the arguments. The regex is a group, so that a repetition after it applies to the whole.
fn regex(arguments: &[&Value]) -> Result<String, String> {
    let choices = match arguments {
        [Value::Array(none)] if none.is_empty() => r"[^\s\S]".to_owned(),
        [Value::Array(items)] => joined(items, "|", go_regex::quote_meta)?,
        _ => joined(arguments.iter().copied(), "", go_regex::quote_meta)?,
    };
    Ok(format!("(?:{choices})"))
}

//! The templates behind kinitiras's fixed types, which give normalized steps.
//!
//! A parameter can only ever be one YAML value: `{{name}}` writes it as a quoted string, and `{{json name}}`
//! as whatever JSON it is. So a user's text stays text, whatever it holds.

use std::sync::LazyLock;

use handlebars::{Context, Handlebars, Helper, HelperResult, Output, RenderContext, RenderErrorReason};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A template of `builtin/`. Each file starts by listing its parameters.
#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    /// The template that edits labels or annotations.
    MetadataKeys,
    /// The template that edits requests and limits.
    Resources,
    /// The template that sets requests to a share of the limits.
    ResourcesOversell,
    /// The template that edits tolerations.
    Tolerations,
    /// The template that edits affinity terms.
    Affinity,
    /// The template that validates by a comparison.
    Condition,
}

const BUILTINS: [(Builtin, &str); 6] = [
    (Builtin::MetadataKeys, include_str!("../builtin/metadata-keys.yaml.hbs")),
    (Builtin::Resources, include_str!("../builtin/resources.yaml.hbs")),
    (Builtin::ResourcesOversell, include_str!("../builtin/resources-oversell.yaml.hbs")),
    (Builtin::Tolerations, include_str!("../builtin/tolerations.yaml.hbs")),
    (Builtin::Affinity, include_str!("../builtin/affinity.yaml.hbs")),
    (Builtin::Condition, include_str!("../builtin/condition.yaml.hbs")),
];

/// Why a template gave no data.
#[derive(Debug, thiserror::Error)]
#[error("the template cannot be rendered: {0}")]
pub struct Error(String);

impl Error {
    fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

impl Builtin {
    /// What the template gives for these parameters. A parameter that the template reads and is not given is an error.
    pub fn render<T: DeserializeOwned>(self, parameters: &Value) -> Result<T, Error> {
        static REGISTRY: LazyLock<Result<Handlebars<'static>, String>> = LazyLock::new(|| {
            let mut registry = registry();
            for (builtin, text) in BUILTINS {
                registry
                    .register_template_string(&format!("{builtin:?}"), text)
                    .map_err(|error| error.to_string())?;
            }
            Ok(registry)
        });
        let registry = REGISTRY.as_ref().map_err(Error::new)?;
        read(&registry.render(&format!("{self:?}"), parameters).map_err(Error::new)?)
    }
}

fn read<T: DeserializeOwned>(yaml: &str) -> Result<T, Error> {
    let document = stile_yaml::documents(yaml).map_err(Error::new)?.pop();
    serde_json::from_value(document.map(|document| document.value).unwrap_or_default()).map_err(Error::new)
}

fn registry() -> Handlebars<'static> {
    let mut registry = Handlebars::new();
    registry.set_strict_mode(true);
    registry.register_escape_fn(|text| encode(&text.into()));
    registry.register_helper("json", Box::new(json));
    registry
}

fn json(
    helper: &Helper<'_>,
    _: &Handlebars<'_>,
    _: &Context,
    _: &mut RenderContext<'_, '_>,
    output: &mut dyn Output,
) -> HelperResult {
    let parameter = helper.param(0).ok_or(RenderErrorReason::ParamNotFoundForIndex("json", 0))?;
    if parameter.is_value_missing() {
        return Err(RenderErrorReason::MissingVariable(parameter.relative_path().cloned()).into());
    }
    Ok(output.write(&encode(parameter.value()))?)
}

/// JSON in printable ASCII. YAML would read some other characters as line breaks, and refuse more.
fn encode(value: &Value) -> String {
    value.to_string().chars().fold(String::new(), |mut text, character| {
        match character {
            ' '..='~' => text.push(character),
            _ => text.push_str(&format!("\\U{:08x}", u32::from(character))),
        }
        text
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn render(template: &str, parameters: Value) -> Result<Value, Error> {
        read(&registry().render_template(template, &parameters).map_err(Error::new)?)
    }

    #[test]
    fn a_parameter_is_one_value_whatever_it_holds() {
        for text in [
            "yes",
            "",
            "a: b\n- c",
            "\"}], x: [{\"",
            "{{x}}",
            "\\(a) \\",
            "# <a> &b *c",
            "\u{85}\u{2028}\u{7f}\u{feff}\0🐢",
        ] {
            let rendered = render(
                "bare: {{text}}\nnested: [{{json map}}]",
                json!({"text": text, "map": {text: [text, 1, null]}}),
            );
            assert_eq!(rendered.unwrap(), json!({"bare": text, "nested": [{text: [text, 1, null]}]}));
        }
    }

    #[test]
    fn a_missing_parameter_is_an_error() {
        for template in ["a: {{absent}}", "a: {{json absent}}"] {
            assert!(render(template, json!({})).unwrap_err().to_string().contains("absent"));
        }
    }
}

//! What each dialect makes of the text in a field.

use stile_api::kinds::PolicyKind;
use stile_templates::Escape;

/// How the text of a field is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// As it is.
    Data,
    /// It says what all the other fields mean.
    Type,
    /// For `{{a.b}}`.
    Placeholders,
    /// As a key, or as the way to one.
    KeyPath,
    /// For `{{ JMESPath }}` and `$(references)`.
    Variables,
    Cue,
    /// As a Go template, whose output is read as YAML.
    GoYaml,
    GoText,
    Select,
    Regex,
    Pointer,
    Jmespath,
    /// As a JSON patch in YAML, with variables.
    PatchText,
}

impl Place {
    /// `keys` lead to the field from the top of a policy, leaving out the positions in lists.
    pub(super) fn of(kind: PolicyKind, keys: &[String]) -> Self {
        let keys: Vec<_> = keys.iter().map(String::as_str).collect();
        match (kind, keys.as_slice()) {
            (_, ["apiVersion" | "kind"]) => Self::Type,
            (_, ["spec", "template"]) if kind.is_instance() => Self::Type,
            (PolicyKind::ModRule, ["spec", keys @ ..]) => match keys {
                ["match" | "patch", "select"] => Self::Select,
                ["match", "matchRegex"] | ["targetNamespaceRegex"] => Self::Regex,
                ["patch", "path"] => Self::Pointer,
                ["patch", "value"] => Self::GoYaml,
                ["rejectMessage"] => Self::GoText,
                _ => Self::Data,
            },
            (
                _,
                ["spec", "overrideRules", "overriders", keys @ ..] | ["spec", "validateRules", keys @ ..],
            ) => match keys.strip_prefix(&["template", "condition"]).or(keys.strip_prefix(&["template"])) {
                Some(["path"] | ["dataRef" | "valueRef", "path"]) => Self::KeyPath,
                Some(["dataRef" | "valueRef", ..]) => Self::Placeholders,
                None if keys == ["cue"] => Self::Cue,
                None if keys == ["plaintext", "path"] => Self::Pointer,
                _ => Self::Data,
            },
            (PolicyKind::ClusterPolicy | PolicyKind::Policy, ["spec", "rules", keys @ ..]) => {
                // Under these, keys are those of an object, whatever they are called.
                let is_content = |key: &&str| {
                    matches!(
                        *key,
                        "patchStrategicMerge" | "pattern" | "anyPattern" | "key" | "value" | "default"
                    )
                };
                match keys.last() {
                    _ if keys.iter().any(is_content) => Self::Variables,
                    Some(&("jmesPath" | "list")) => Self::Jmespath,
                    Some(&"patchesJson6902") => Self::PatchText,
                    _ => Self::Variables,
                }
            }
            _ => Self::Data,
        }
    }

    /// The name of the language that all of its text is in, if there is one.
    pub(super) fn language(self) -> Option<&'static str> {
        Some(match self {
            Self::Cue => "CUE",
            Self::GoYaml | Self::GoText => "a Go template",
            Self::Select => "a select expression",
            Self::Regex => "a regex",
            Self::Pointer => "a JSON pointer",
            Self::Jmespath => "JMESPath",
            Self::PatchText => "a JSON patch",
            Self::Data | Self::Type | Self::Placeholders | Self::KeyPath | Self::Variables => return None,
        })
    }

    /// The helpers that can write into it.
    pub(super) fn escapes(self) -> &'static [Escape] {
        match self {
            Self::Cue => &[Escape::Cue],
            Self::GoYaml | Self::GoText => &[Escape::Go],
            Self::Select => &[Escape::Jsonpath],
            Self::Regex => &[Escape::Regex],
            Self::Pointer | Self::KeyPath => &[Escape::Pointer],
            Self::Jmespath | Self::Variables => &[Escape::Jmespath],
            Self::PatchText => &[Escape::Jmespath, Escape::Pointer],
            Self::Data | Self::Type | Self::Placeholders => &[],
        }
    }
}

//! What a dialect makes of the text in a field.

/// How the text of a field is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The text is taken as it is.
    Data,
    /// The text names a kind or a template, which says what all the other fields mean.
    Type,
    /// The text may have kinitiras's `{{a.b}}` in it.
    Placeholders,
    /// The text is a key, or the path to one.
    KeyPath,
    /// The text may have `{{ JMESPath }}` and `$(references)` in it.
    Variables,
    /// The text is a CUE program.
    Cue,
    /// The text is a CEL expression.
    Cel,
    /// The text is a Go template, whose output is read as YAML.
    GoYaml,
    /// The text is a Go template, whose output is text.
    GoText,
    /// The text is an expression of the select language.
    Select,
    /// The text is a regex in Go's syntax.
    Regex,
    /// The text is a JSON pointer.
    Pointer,
    /// The text is a JMESPath expression.
    Jmespath,
    /// The text is a JSON patch in YAML, with variables.
    PatchText,
}

impl Place {
    /// The name of the language that the whole text is in, if there is one.
    pub fn language(self) -> Option<&'static str> {
        Some(match self {
            Self::Cue => "CUE",
            Self::Cel => "CEL",
            Self::GoYaml | Self::GoText => "a Go template",
            Self::Select => "a select expression",
            Self::Regex => "a regex",
            Self::Pointer => "a JSON pointer",
            Self::Jmespath => "JMESPath",
            Self::PatchText => "a JSON patch",
            Self::Data | Self::Type | Self::Placeholders | Self::KeyPath | Self::Variables => return None,
        })
    }
}

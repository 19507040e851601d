//! What a dialect makes of the text in a field.

/// How the text of a field is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// As it is.
    Data,
    /// As the name of a kind or of a template, which says what all the other fields mean.
    Type,
    /// As text with `{{a.b}}` in it.
    Placeholders,
    /// As a key, or as the way to one.
    KeyPath,
    /// As text with `{{ JMESPath }}` and `$(references)` in it.
    Variables,
    /// As a CUE program.
    Cue,
    /// As a Go template, whose output is read as YAML.
    GoYaml,
    /// As a Go template, whose output is text.
    GoText,
    /// As an expression of the select language.
    Select,
    /// As a regex in Go's syntax.
    Regex,
    /// As a JSON pointer.
    Pointer,
    /// As a JMESPath expression.
    Jmespath,
    /// As a JSON patch in YAML, with variables.
    PatchText,
}

impl Place {
    /// The name of the language that all of its text is in, if there is one.
    pub fn language(self) -> Option<&'static str> {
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
}

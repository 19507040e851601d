//! A template's output that still tells its author's text from the text that it read.

/// Where some text of the output comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The text is written in the template, so it may be syntax of the document that the template makes.
    Author,
    /// The text comes from the input, or was computed.
    Data,
    /// The text is what an encoder, such as `toJson` or `quote`, writes outside the content of its strings.
    Syntax,
    /// The text is the content of a string, which an encoder has escaped for double quotes.
    Escaped,
}

/// A run of the output. A run that starts with [`Origin::Syntax`] takes in the encoded text that follows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The origin of the text.
    pub origin: Origin,
    /// The text, which is empty only for an action that printed an empty string.
    pub text: String,
}

/// The output of a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Printed {
    /// One action printed this text, which starts with data. Around the action there was at most white space.
    LoneAction(String),
    /// The pieces of an output that is not a lone action.
    Pieces(Vec<Piece>),
}

//! A template's output that still tells its author's text from the text that it read.

/// Where some text of the output comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It is written in the template, so it may be syntax of the document that the template makes.
    Author,
    /// It comes from the input, or was computed.
    Data,
    /// It is what an encoder, such as `toJson` or `quote`, writes outside the content of its strings.
    Syntax,
    /// It is the content of a string, which an encoder has escaped for double quotes.
    Escaped,
}

/// A run of the output. One that starts with [`Origin::Syntax`] takes in the encoded text that follows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Where it comes from.
    pub origin: Origin,
    /// It is empty only for an action that printed an empty string.
    pub text: String,
}

/// The output of a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Printed {
    /// One action printed this, which starts with data. Around it there was at most white space.
    LoneAction(String),
    /// Any other output.
    Pieces(Vec<Piece>),
}

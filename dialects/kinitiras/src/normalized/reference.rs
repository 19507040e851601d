//! Values that a rule finds when it runs.

use std::fmt;

use serde::{Serialize, Serializer};
use stile_engine::model::LabelTest;

use super::HttpRequest;

/// A value at a path in a document. It is absent if the document is, or if the path leads nowhere.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Reference {
    /// Where it stands in the policy.
    pub(crate) field: String,
    /// The document.
    pub(crate) from: Document,
    /// The way into it.
    pub(crate) path: Vec<Segment>,
}

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Segment {
    /// Into a map.
    Key(String),
    /// Into a list.
    Index(usize),
    /// An index for a list. For a map, a key or else, if the map has no such key, these steps.
    Loose(String, Vec<Segment>),
}

/// What a reference reads.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Document {
    /// Always absent.
    Nothing,
    /// The object, as changed so far.
    Current,
    /// The object before an UPDATE.
    Old,
    /// The object's first owner. It is an error if that does not exist.
    Owner,
    /// Another object. It is an error if that does not exist.
    Named {
        /// Such as `apps/v1`.
        api_version: String,
        /// Such as `Deployment`.
        kind: String,
        /// Empty for that of the object under review.
        namespace: Text,
        /// Its name.
        name: Text,
    },
    /// The first object, by namespace and then name, that has some labels.
    Labelled {
        /// Such as `apps/v1`.
        api_version: String,
        /// Such as `Deployment`.
        kind: String,
        /// Empty for all within reach.
        namespace: Text,
        /// The tests, all of which it must pass.
        labels: Vec<LabelTest<Text>>,
    },
    /// The `body`, `header` and `trailer` of a reply.
    Http(Box<HttpRequest>),
}

/// A text with places for strings of the object. If one of those is absent, so is the whole reference.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Text(pub(crate) Vec<TextPart>);

/// A piece of a [`Text`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TextPart {
    /// This, as it is.
    Literal(String),
    /// The string at these keys of the object.
    Field(Vec<String>),
}

impl Text {
    /// The whole text, if it has no placeholder.
    pub(crate) fn literal(&self) -> Option<&str> {
        match self.0.as_slice() {
            [] => Some(""),
            [TextPart::Literal(text)] => Some(text),
            _ => None,
        }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|part| match part {
            TextPart::Literal(text) => f.write_str(text),
            TextPart::Field(keys) => write!(f, "{{{{{}}}}}", keys.join(".")),
        })
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

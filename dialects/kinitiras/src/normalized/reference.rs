//! Values that a rule finds when it runs.

use std::fmt;

use serde::{Serialize, Serializer};
use stile_engine::model::LabelTest;

use super::HttpRequest;

/// A value at a path in a document. It is absent if the document is, or if the path leads nowhere.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Reference {
    /// The path of the reference in the policy.
    pub(crate) field: String,
    /// The document that is read.
    pub(crate) from: ReferenceSource,
    /// The path of the value in the document.
    pub(crate) path: Vec<Segment>,
}

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Segment {
    /// A key of a map.
    Key(String),
    /// An index of a list.
    Index(usize),
    /// An index for a list. For a map, a key or else, if the map has no such key, these steps.
    Loose(String, Vec<Segment>),
}

/// The document that a reference reads, as its `from` says.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum ReferenceSource {
    /// No document, so the reference is always absent.
    Nothing,
    /// The object, as changed so far.
    Current,
    /// The object before an UPDATE.
    Old,
    /// The object's first owner. It is an error if that does not exist.
    Owner,
    /// Another object. It is an error if that does not exist.
    Named {
        /// The object's API version, such as `apps/v1`.
        api_version: String,
        /// The object's kind, such as `Deployment`.
        kind: String,
        /// The object's namespace. An empty one means that of the object under review.
        namespace: Text,
        /// The object's name.
        name: Text,
    },
    /// The first object, by namespace and then name, that has some labels.
    Labelled {
        /// The object's API version, such as `apps/v1`.
        api_version: String,
        /// The object's kind, such as `Deployment`.
        kind: String,
        /// The namespace to search. An empty one means all that the policy may read.
        namespace: Text,
        /// The requirements on labels, all of which the object must meet.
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
    /// Text that stays as it is.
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

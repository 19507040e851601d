//! Where a field is in an object, in a form that can be followed in the manifest that the object was made from.

use serde_json::Value;

/// The way from the root of an object to a field. It is never shown, since a rule may have copied a Secret into a key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldPath(pub Vec<PathStep>);

/// One step of a [`FieldPath`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathStep {
    /// A member of a map.
    Key(String),
    /// The item of a list that has this `name` and no other item has. A mutation may have moved it.
    Named(String),
    /// Any other item of a list.
    Item {
        /// The position of the item.
        index: usize,
        /// How many items the list has. In a list of another length, the position may be another item's.
        length: usize,
    },
}

impl FieldPath {
    /// Follows keys and positions for as long as the object has them.
    pub fn new(object: &Value, segments: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut value = object;
        let steps = segments.into_iter().map_while(|segment| {
            let segment = segment.as_ref();
            let Value::Array(items) = value else {
                value = value.get(segment)?;
                return Some(PathStep::Key(segment.to_owned()));
            };
            let index = segment.parse().ok()?;
            value = items.get::<usize>(index)?;
            let is_unique =
                |name: &&Value| items.iter().filter(|item| item.get("name") == Some(name)).count() == 1;
            Some(match value.get("name").filter(is_unique) {
                Some(Value::String(name)) => PathStep::Named(name.clone()),
                _ => PathStep::Item { index, length: items.len() },
            })
        });
        Self(steps.collect())
    }

    /// Follows segments from a part of the object, which may be a copy. None if the object has no such part, or if
    /// it cannot be told which of several is meant.
    pub fn under(object: &Value, part: &Value, segments: &[String]) -> Option<Self> {
        let itself = Self::under_the_only(object, &|value| std::ptr::eq(value, part), segments);
        itself.or_else(|| Self::under_the_only(object, &|value| value == part, segments))
    }

    /// Follows segments from the part of the object that passes a test. None unless exactly one does.
    pub fn under_the_only(
        object: &Value,
        is_it: &dyn Fn(&Value) -> bool,
        segments: &[String],
    ) -> Option<Self> {
        let mut found = Vec::new();
        search(object, is_it, &mut Vec::new(), &mut found);
        let start = found.pop().filter(|_| found.is_empty())?;
        Some(Self::new(object, start.iter().chain(segments)))
    }
}

/// Collects the ways to the first two values that pass the test.
fn search(
    value: &Value,
    is_it: &dyn Fn(&Value) -> bool,
    way: &mut Vec<String>,
    found: &mut Vec<Vec<String>>,
) {
    if found.len() > 1 {
        return;
    }
    if is_it(value) {
        return found.push(way.clone());
    }
    let members = value.as_object().into_iter().flatten().map(|(key, member)| (key.clone(), member));
    let items = value.as_array().into_iter().flatten().enumerate();
    for (segment, child) in members.chain(items.map(|(index, item)| (index.to_string(), item))) {
        way.push(segment);
        search(child, is_it, way, found);
        way.pop();
    }
}

//! Turns one lenient operation into the strict changes that it comes to on a given document.

use std::borrow::Cow;

use json_patch::jsonptr::PointerBuf;
use json_patch::{AddOperation, PatchOperation, RemoveOperation, ReplaceOperation};
use serde_json::{Map, Value};
use stile_lang::{LimitError, Limits};

use super::{CreateParents, PatchError, PatchOptions};
use crate::model::describe;

/// The most nulls that may pad all the lists on one path together.
pub(super) const MAX_PADDING: usize = 10_000;

type Changes = Result<Vec<PatchOperation>, PatchError>;

/// The unescaped segments of a pointer, or none if it is malformed.
pub fn segments(path: &str) -> Option<Vec<Cow<'_, str>>> {
    split(path).ok()
}

/// The unescaped segments of a pointer. A `~` that starts no escape is an ordinary character.
fn split(path: &str) -> Result<Vec<Cow<'_, str>>, PatchError> {
    if path.is_empty() {
        return Ok(Vec::new());
    }
    let segments = path.strip_prefix('/').ok_or(PatchError::NoLeadingSlash)?.split('/');
    let count = path.bytes().filter(|byte| *byte == b'/').count();
    if count > stile_lang::MAX_JSON_DEPTH {
        return Err(PatchError::TooDeep);
    }
    let (mut keys, has_escapes) = (Vec::with_capacity(count), path.contains('~'));
    keys.extend(segments.map(|text| if has_escapes { unescape(text).into() } else { text.into() }));
    Ok(keys)
}

/// The key that a segment of a pointer names. `jsonptr` would refuse a `~` that starts no escape, which the original
/// tools take as it is.
pub fn unescape(segment: &str) -> String {
    segment.replace("~1", "/").replace("~0", "~")
}

/// How far a path leads into a document.
struct Walk<'v, 'p> {
    /// The deepest map or list on the way to the target.
    container: &'v Value,
    /// The strict path of that container.
    at: PointerBuf,
    /// The segment that applies to the container.
    segment: &'p str,
    /// The segments after that one. There are none if the container is the target's parent.
    rest: &'p [Cow<'p, str>],
}

impl<'v, 'p> Walk<'v, 'p> {
    fn new(root: &'v Value, segments: &'p [Cow<'p, str>]) -> Result<Self, PatchError> {
        let (segment, rest) = segments.split_first().ok_or(PatchError::Root)?;
        let mut walk = Self { container: root, at: PointerBuf::new(), segment, rest };
        while let Some((segment, rest)) = walk.rest.split_first() {
            let Ok(Some((position, child @ (Value::Object(_) | Value::Array(_))))) = walk.child() else {
                break;
            };
            walk.at.push_back(position.as_ref());
            (walk.container, walk.segment, walk.rest) = (child, segment, rest);
        }
        Ok(walk)
    }

    /// The member or item that the segment names, with its strict name.
    fn child(&self) -> Result<Option<(Cow<'p, str>, &'v Value)>, PatchError> {
        let Value::Array(items) = self.container else {
            return Ok(self.container.get(self.segment).map(|child| (self.segment.into(), child)));
        };
        let position = position(self.index()?, items.len());
        Ok(position.and_then(|position| Some((position.to_string().into(), items.get(position)?))))
    }

    fn index(&self) -> Result<i64, PatchError> {
        self.segment.parse().map_err(|_| PatchError::NotAnIndex(self.at.to_string()))
    }

    fn path_to(&self, segment: &str) -> PointerBuf {
        self.at.with_trailing_token(segment)
    }

    /// Why the path leads no further.
    fn dead_end(&self) -> PatchError {
        match (self.child(), self.container) {
            (Err(error), _) => error,
            (Ok(Some((name, child))), _) => {
                PatchError::Scalar(self.path_to(&name).to_string(), describe(child))
            }
            (Ok(None), Value::Array(items)) => PatchError::OutOfRange(self.at.to_string(), items.len()),
            (Ok(None), _) => PatchError::Missing(self.path_to(self.segment).to_string()),
        }
    }

    /// Whether all that is missing is a map of labels or annotations.
    fn lacks_only_metadata_map(&self) -> bool {
        self.rest.len() == 1
            && matches!(self.segment, "labels" | "annotations")
            && self.at.last().is_some_and(|parent| parent.encoded() == "metadata")
    }

    /// Writes `value` at the segment, over whatever is there.
    fn set(&self, value: Value) -> Changes {
        Ok(match self.child()? {
            Some((_, old)) if *old == value => Vec::new(),
            Some((name, _)) => {
                vec![PatchOperation::Replace(ReplaceOperation { path: self.path_to(&name), value })]
            }
            None => vec![add_at(self.path_to(self.segment), value)],
        })
    }

    /// Creates the missing parents, with `value` inside them.
    fn create(&self, value: Value, parents: CreateParents) -> Changes {
        let is_append = self.container.is_array() && self.segment == "-";
        if !is_append && self.child()?.is_some_and(|(_, child)| !child.is_null()) {
            return Err(self.dead_end());
        }
        let mut nulls_left = MAX_PADDING;
        let value = match (parents, self.rest) {
            (CreateParents::All, rest) => {
                rest.iter().try_rfold(value, |inner, segment| wrap(segment, inner, &mut nulls_left))?
            }
            (CreateParents::LabelsAndAnnotations, [key]) if self.lacks_only_metadata_map() => {
                Map::from_iter([(key.to_string(), value)]).into()
            }
            (CreateParents::LabelsAndAnnotations | CreateParents::None, _) => return Err(self.dead_end()),
        };
        match self.container {
            Value::Array(items) if is_append || self.child()?.is_none() => {
                let padding = match if is_append { -1 } else { self.index()? } {
                    -1 => 0,
                    index => usize::try_from(index).map_err(|_| self.dead_end())? - items.len(),
                };
                let added = (items.len()..).zip(padded(padding, value, &mut nulls_left)?);
                // Each null gets a copy of the path, before any of them is charged for.
                if (padding * self.at.len()) as u64 > Limits::RULE.bytes {
                    return Err(LimitError::Bytes.into());
                }
                Ok(added
                    .map(|(position, item)| add_at(self.at.with_trailing_token(position), item))
                    .collect())
            }
            _ => self.set(value),
        }
    }
}

pub(super) fn add(root: &Value, path: &str, value: Value, options: PatchOptions) -> Changes {
    let segments = split(path)?;
    let walk = Walk::new(root, &segments)?;
    match walk.container {
        _ if !walk.rest.is_empty() => walk.create(value, options.create_parents),
        Value::Array(items) => {
            // There is one more place to insert at than there are items, so -1 appends.
            let index = if walk.segment == "-" { -1 } else { walk.index()? };
            let position = position(index, items.len() + 1).ok_or_else(|| walk.dead_end())?;
            Ok(vec![add_at(walk.at.with_trailing_token(position), value)])
        }
        _ => walk.set(value),
    }
}

pub(super) fn replace(root: &Value, path: &str, value: Value, options: PatchOptions) -> Changes {
    if path.is_empty() && options.replace_root && value.is_object() {
        return Ok(vec![PatchOperation::Replace(ReplaceOperation { path: PointerBuf::new(), value })]);
    }
    let segments = split(path)?;
    let walk = Walk::new(root, &segments)?;
    let may_add = options.replace_adds && walk.container.is_object();
    match walk.rest {
        [] if may_add || walk.child()?.is_some() => walk.set(value),
        [_, ..] if may_add => walk.create(value, options.create_parents),
        _ => Err(walk.dead_end()),
    }
}

pub(super) fn remove(root: &Value, path: &str, options: PatchOptions) -> Changes {
    let missing = |error| if options.remove_ignores_missing { Ok(Vec::new()) } else { Err(error) };
    let segments = match split(path) {
        Ok(segments) => segments,
        Err(error) => return missing(error),
    };
    let walk = Walk::new(root, &segments)?;
    match if walk.rest.is_empty() { walk.child()? } else { None } {
        Some((name, _)) => Ok(vec![PatchOperation::Remove(RemoveOperation { path: walk.path_to(&name) })]),
        None => missing(walk.dead_end()),
    }
}

/// The value at `path`, or none if only its last key is missing.
pub(super) fn find<'v>(root: &'v Value, path: &str) -> Result<Option<&'v Value>, PatchError> {
    if path.is_empty() {
        return Ok(Some(root));
    }
    let segments = split(path)?;
    let walk = Walk::new(root, &segments)?;
    match walk.child()? {
        Some((_, value)) if walk.rest.is_empty() => Ok(Some(value)),
        None if walk.rest.is_empty() && walk.container.is_object() => Ok(None),
        _ => Err(walk.dead_end()),
    }
}

/// Which of `count` places an index names, counting from the end if it is negative.
fn position(index: i64, count: usize) -> Option<usize> {
    let distance = usize::try_from(index.unsigned_abs()).ok()?;
    if index < 0 { count.checked_sub(distance) } else { (distance < count).then_some(distance) }
}

/// A new parent that holds `inner` at `segment`.
fn wrap(segment: &str, inner: Value, nulls_left: &mut usize) -> Result<Value, PatchError> {
    match if segment == "-" { Ok(-1) } else { segment.parse::<i64>() } {
        Ok(-1) => Ok(Value::Array(vec![inner])),
        Ok(index) => {
            let out_of_range = |_| PatchError::OutOfRange("a new list".to_owned(), 0);
            Ok(padded(usize::try_from(index).map_err(out_of_range)?, inner, nulls_left)?.into())
        }
        Err(_) => Ok(Map::from_iter([(segment.to_owned(), inner)]).into()),
    }
}

fn padded(nulls: usize, last: Value, nulls_left: &mut usize) -> Result<Vec<Value>, PatchError> {
    *nulls_left = nulls_left.checked_sub(nulls).ok_or(PatchError::Padding)?;
    Ok(std::iter::repeat_n(Value::Null, nulls).chain([last]).collect())
}

fn add_at(path: PointerBuf, value: Value) -> PatchOperation {
    PatchOperation::Add(AddOperation { path, value })
}

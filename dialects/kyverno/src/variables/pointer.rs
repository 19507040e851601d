//! A path of a JSON patch with variables in it, and what they mean at their places in the object.

use serde_json::Value;
use stile_engine::model::any;
use stile_engine::object::patch::unescape;
use stile_engine::step::Stop;
use stile_lang::{Budget, LimitError};

use super::text::{Part, as_text};
use super::{Element, Scope, Text, element_name};
use crate::merge::Shape;

/// Kubernetes' own maps of strings. Wherever a custom resource has a map of one of these names, it means one of them.
pub(crate) const MAPS_OF_STRINGS: [&str; 4] = ["annotations", "labels", "matchLabels", "nodeSelector"];

/// What an operation does at the end of a path.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PathRole {
    Insert,
    Replace,
    /// The operation reads or removes what is there.
    Existing,
}

/// A path whose variables are filled in.
pub(crate) struct Pointer {
    /// The segments, escaped as in a JSON pointer. The first is what stands before the first slash.
    segments: Vec<Segment>,
    /// The shape of the map or list that the last segment is in.
    pub(crate) parent: Shape,
}

#[derive(Default)]
struct Segment {
    text: String,
    has_variable: bool,
    /// Whether the segment is an index that counts the list's items as the loop found them.
    is_given: bool,
}

/// Where in the object a path has come to.
#[derive(Clone, Copy)]
struct Cursor<'o> {
    value: Option<&'o Value>,
    shape: Shape,
    is_named_as_map_of_strings: bool,
}

impl Pointer {
    pub(crate) fn fill(text: &Text, role: PathRole, scope: &Scope<'_>) -> Result<Self, Stop> {
        let budget = scope.view.call.budget;
        let shape = scope.patched_shape();
        let cursor = Cursor { value: Some(scope.patched_object()), shape, is_named_as_map_of_strings: false };
        let mut filler = Filler { done: Vec::new(), last: Segment::default(), counter: None, cursor, scope };
        for part in &text.0 {
            let value = part.value(scope)?;
            let text = as_text(&value, budget)?;
            budget.allocate(2 * text.len() + text.matches('/').count() * size_of::<Segment>())?;
            filler.push(&text, part)?;
        }
        let parent = filler.cursor.shape;
        filler.end_segment(role)?;
        Ok(Self { segments: filler.done, parent })
    }

    pub(crate) fn text(&self) -> String {
        self.segments.iter().map(|segment| segment.text.as_str()).collect::<Vec<_>>().join("/")
    }

    pub(crate) fn last(&self) -> &str {
        self.segments.last().map_or("", |segment| &segment.text)
    }

    /// Which segments, counted from 0, are indexes of the items as the loop found them.
    pub(crate) fn given(&self) -> Vec<usize> {
        let numbered = self.segments.iter().skip(1).enumerate();
        numbered.filter(|(_, segment)| segment.is_given).map(|(depth, _)| depth).collect()
    }
}

struct Filler<'f> {
    done: Vec<Segment>,
    last: Segment,
    /// The item whose `elementIndex` is all that the last segment has so far.
    counter: Option<Element<'f>>,
    /// The map or list that the last segment is in.
    cursor: Cursor<'f>,
    scope: &'f Scope<'f>,
}

impl<'f> Filler<'f> {
    fn push(&mut self, text: &str, part: &Part) -> Result<(), Stop> {
        let is_variable = !matches!(part, Part::Literal(_));
        let mut rest = text;
        while !rest.is_empty() {
            let is_one_key =
                is_variable && !self.done.is_empty() && self.cursor.takes_as_key(&self.last.text, rest);
            let (piece, after) = match rest.split_once('/') {
                Some((piece, after)) if !is_one_key => (piece, Some(after)),
                _ => (rest, None),
            };
            if !piece.is_empty() {
                self.counter = self.counted_by(part).filter(|_| self.last.text.is_empty());
                self.last.has_variable |= is_variable;
                // A `~` is left alone, since the author may have escaped the key already.
                self.last.text.push_str(&piece.replace('/', "~1"));
            }
            let Some(after) = after else { break };
            self.end_segment(PathRole::Existing)?;
            rest = after;
        }
        Ok(())
    }

    fn elements(&self) -> impl Iterator<Item = Element<'f>> + use<'f> {
        std::iter::successors(Some(self.scope), |scope| scope.parent).filter_map(|scope| scope.element)
    }

    /// The item of the loop whose index a variable is.
    fn counted_by(&self, part: &Part) -> Option<Element<'f>> {
        let Part::Variable(query) = part else { return None };
        let (true, depth) = element_name(query.text())? else { return None };
        self.elements().find(|element| depth.is_none_or(|depth| depth == element.depth))
    }

    fn end_segment(&mut self, role: PathRole) -> Result<(), Stop> {
        self.scope.view.call.budget.step()?;
        let (mut segment, counter) = (std::mem::take(&mut self.last), self.counter.take());
        if let (Some(Value::Array(items)), Ok(index), true) =
            (self.cursor.value, segment.text.parse::<usize>(), segment.has_variable)
        {
            // `elementIndex` counts within the loop's list, which a filter may have made shorter than this one.
            let own = counter.map(|element| self.position(element, items, role)).transpose()?.flatten();
            let is_looped_over = own.is_some() || self.elements().any(|element| is_item_of(element, items));
            segment.is_given = is_looped_over || role != PathRole::Insert && index < items.len();
            segment.text = own.unwrap_or(index).to_string();
        }
        if !self.done.is_empty() {
            self.cursor = self.cursor.child(&unescape(&segment.text));
        }
        self.done.push(segment);
        Ok(())
    }

    /// Where the loop's item is among these, if it is one of them.
    fn position(&self, element: Element<'_>, items: &[Value], role: PathRole) -> Result<Option<usize>, Stop> {
        let budget = self.scope.view.call.budget;
        let item = element.value.as_json();
        if let Some(position) = item.and_then(|item| items.element_offset(item)) {
            return Ok(Some(position));
        }
        // A list such as `volumes[?hostPath].name` gives a part of each item. Without a filter, it is of this one.
        if let Some(part) = element.value.borrowed_part() {
            let likely = items.get(element.index).map(|item| (element.index, item));
            for (position, item) in likely.into_iter().chain(items.iter().enumerate()) {
                if holds_part(item, part, budget)? {
                    return Ok(Some(position));
                }
            }
        }
        // A list that came through the context is a copy, so its items are told by their values.
        Ok(match item {
            Some(item) if items.get(element.index) == Some(item) => Some(element.index),
            Some(item) if role == PathRole::Existing && item.is_object() => {
                budget.steps(items.len())?;
                items.iter().position(|other| other == item)
            }
            _ => None,
        })
    }
}

/// Whether `part` is the very value, or lies in its maps. An item of a list inside it has an index of its own.
fn holds_part(value: &Value, part: &Value, budget: &Budget) -> Result<bool, LimitError> {
    budget.step()?;
    let members = value.as_object().into_iter().flat_map(|members| members.values());
    Ok(std::ptr::eq(value, part) || any(members, |member| holds_part(member, part, budget))?)
}

fn is_item_of(element: Element<'_>, items: &[Value]) -> bool {
    let is_one = |item| items.element_offset(item).is_some() || items.get(element.index) == Some(item);
    element.value.as_json().is_some_and(is_one)
}

impl Cursor<'_> {
    fn child(self, step: &str) -> Self {
        let value = self.value.and_then(|parent| match parent {
            Value::Array(items) => items.get(step.parse::<usize>().ok()?),
            parent => parent.get(step),
        });
        let shape = self.shape.child(step, value);
        Self { value, shape, is_named_as_map_of_strings: MAPS_OF_STRINGS.contains(&step) }
    }

    /// Whether the slashes of a variable belong to one key of this map. `start` is what the key has before it.
    fn takes_as_key(self, start: &str, text: &str) -> bool {
        let Shape::Custom { .. } = self.shape else {
            return self.shape.schema().is_map_of_strings_or_quantities();
        };
        let has_key = start.is_empty() && self.value.is_some_and(|map| map.get(text).is_some());
        has_key || self.is_named_as_map_of_strings && !self.value.is_some_and(Value::is_array)
    }
}

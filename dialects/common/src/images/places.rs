//! Where an object names images, and which of them a policy is for.

use json_patch::jsonptr::{PointerBuf, Token};
use serde_json::Value;
use stile_engine::model::{FieldPath, Operation, any, matches_glob};
use stile_engine::object::patch::{Action, Edit, STRICT};
use stile_engine::object::{CONTAINER_LISTS, pod_spec_pointer};
use stile_engine::step::{StepContext, Stop, Tolerance, View};
use stile_lang::image::{Image, Written};
use stile_lang::{Budget, LimitError, charge_json};

use crate::components::DEPLOYMENT_CONTROLLERS;

/// A text in the object that names an image.
#[derive(Clone, Debug)]
pub struct PlacedImage {
    /// Where the text is.
    pub pointer: PointerBuf,
    /// The reference, which need not be valid.
    pub text: String,
}

impl PlacedImage {
    /// Whether the request brings the image, rather than keeping what the stored object has in that place.
    pub fn is_new(&self, view: &View<'_>, tolerance: Tolerance) -> Result<bool, Stop> {
        if view.operation() == Operation::Delete {
            return Ok(false);
        }
        let stored = view.stored_object()?.filter(|_| tolerance != Tolerance::Never);
        let before = stored.and_then(|stored| stored.pointer(self.pointer.as_str()));
        Ok(before.is_none() || before != view.object.pointer(self.pointer.as_str()))
    }

    /// Notes that the object fails a check here, if a full trace is being recorded.
    pub fn blame(&self, view: &View<'_>) {
        if let Some(notes) = view.call.notes {
            notes.blame([FieldPath::new(
                view.object,
                self.pointer.tokens().map(|it| it.decoded().into_owned()),
            )]);
        }
    }

    /// Writes the text into the object.
    pub fn write(self, context: &mut StepContext<'_, '_>) -> Result<(), Stop> {
        let edit = Edit { path: self.pointer.to_string(), action: Action::Replace(self.text.into()) };
        context.apply(edit, STRICT).map_err(|error| Stop::failed(context.call.field, error))
    }
}

/// The images of the containers and the volumes of a Pod, or of a pod template. An object of another kind has none.
pub fn images_of_the_pod(view: &View<'_>) -> Result<Vec<PlacedImage>, LimitError> {
    let Some(spec) = pod_spec_pointer(&view.call.request.kind.kind) else { return Ok(Vec::new()) };
    let containers = CONTAINER_LISTS.map(|list| format!("{spec}/{list}/*/image"));
    let mut found = Vec::new();
    for path in containers.into_iter().chain([format!("{spec}/volumes/*/image/reference")]) {
        found.extend(images_at(view, &path)?);
    }
    Ok(found)
}

/// The texts that are not blank at a path of the object. That has slashes between its keys, and `*` for every item.
pub fn images_at(view: &View<'_>, path: &str) -> Result<Vec<PlacedImage>, LimitError> {
    let mut reached = vec![(PointerBuf::new(), view.object)];
    for key in path.split('/').map(str::trim).filter(|key| !key.is_empty()) {
        view.call.budget.step()?;
        let mut next = Vec::new();
        for (pointer, parent) in reached {
            for (token, child) in children(parent, key) {
                view.call
                    .budget
                    .allocate(size_of::<PlacedImage>() + pointer.len() + token.encoded().len())?;
                next.push((pointer.with_trailing_token(token), child));
            }
        }
        reached = next;
    }
    let placed = |(pointer, value): (PointerBuf, &Value)| {
        Some(PlacedImage { pointer, text: value.as_str().filter(|text| !text.trim().is_empty())?.to_owned() })
    };
    Ok(reached.into_iter().filter_map(placed).collect())
}

/// Whether the object can be expected to have digests. The ReplicaSet that a Deployment's controller makes must keep
/// that Deployment's template, which has none if it is older than the policy.
pub fn can_get_digests(view: &View<'_>) -> bool {
    let is_by_the_controller = || view.user_name().is_some_and(|user| DEPLOYMENT_CONTROLLERS.contains(&user));
    !(view.call.request.kind.kind == "ReplicaSet" && is_by_the_controller())
}

/// A copy of the object in which no digest follows the tag of these images, if any does. A condition such as `*:prod`
/// must be tried on that too, or whoever writes a digest would take the object out of the rule.
pub fn without_digests(view: &View<'_>, images: &[PlacedImage]) -> Result<Option<Value>, LimitError> {
    if images.iter().all(|image| before_the_digest(&image.text).is_none()) {
        return Ok(None);
    }
    charge_json(view.object, view.call.budget)?;
    let mut object = view.object.clone();
    for image in images {
        if let Some(Value::String(text)) = object.pointer_mut(image.pointer.as_str())
            && let Some(tagged) = before_the_digest(text)
        {
            text.truncate(tagged.len());
        }
    }
    Ok(Some(object))
}

/// The name and the tag of a reference that has both a tag and a digest.
fn before_the_digest(reference: &str) -> Option<&str> {
    let (tagged, _) = reference.split_once('@')?;
    Written::split(tagged).tag.map(|_| tagged)
}

fn children<'v>(parent: &'v Value, key: &str) -> Vec<(Token<'v>, &'v Value)> {
    let member = |(key, member): (&'v String, &'v Value)| (Token::new(key.as_str()), member);
    match (parent, key) {
        (Value::Array(items), "*") => {
            items.iter().enumerate().map(|(index, it)| (index.into(), it)).collect()
        }
        (Value::Object(members), "*") => members.iter().map(member).collect(),
        (Value::Object(members), _) => members.get_key_value(key).into_iter().map(member).collect(),
        _ => Vec::new(),
    }
}

/// Whether a wildcard fits any way to write a reference. Otherwise `GHCR.io:443/acme/app`, or a digest in place of the
/// tag, would be a way around a policy for `ghcr.io/acme/app:*`.
pub fn fits_any(patterns: &[String], reference: &str, budget: &Budget) -> Result<bool, LimitError> {
    let spellings = spellings(reference);
    any(patterns, |pattern| any(&spellings, |spelling| matches_glob(pattern, spelling, budget)))
}

/// The reference itself, and the other ways to write it, with and without its tag and its digest.
fn spellings(reference: &str) -> Vec<String> {
    let mut spellings = vec![reference.to_owned()];
    if let Ok(image @ Image { registry, path, tag, digest, .. }) = Image::parse(reference) {
        let full = image.repository().spellings();
        let short =
            Vec::from_iter(full.iter().filter_map(|it| Some(it.strip_prefix("docker.io/")?.to_owned())));
        for name in full.into_iter().chain(short).chain([format!("{registry}/{path}")]) {
            spellings.push(format!("{name}:{tag}"));
            if !digest.is_empty() {
                spellings.extend([format!("{name}@{digest}"), format!("{name}:{tag}@{digest}")]);
            }
            spellings.push(name);
        }
    }
    spellings
}

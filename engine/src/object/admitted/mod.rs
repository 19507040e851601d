//! The object under review as rules see it, which is not quite as it arrived: its namespace is filled
//! in, its managed fields are left out, and other objects may be attached. None of that reaches the patch.

mod managed_fields;
mod synthetic_refs;

use json_patch::PatchOperation;
use json_patch::jsonptr::Pointer;
use serde_json::{Map, Value};
use stile_lang::Budget;

use super::patch::{Action, Document, Edit, EditError, Mark, PatchOptions};
use crate::model::{JsonText, MANAGED_FIELDS, Request, SYNTHETIC_REFS, metadata_mut, metadata_text};
use managed_fields::{ManagedFields, without_managed_fields};
use synthetic_refs::RefViews;

pub use managed_fields::is_to_managed_fields;

/// The object under review, with the journal of what the rules have done to it.
pub(crate) struct AdmittedObject<'a> {
    pub(crate) document: Document,
    raw: JsonText<'a>,
    managed_fields: ManagedFields<'a>,
    /// The namespace that was filled in, if the object came without it.
    filled_namespace: Option<&'a str>,
    /// Whether the object came without even `metadata`.
    filled_metadata: bool,
    /// Whether the object has changes that are not in the document's history.
    is_corrected: bool,
    /// The views of `syntheticRefs`, once a policy that has them has run.
    ref_views: Option<RefViews>,
}

impl<'a> AdmittedObject<'a> {
    pub(crate) fn parse(request: &'a Request<'a>) -> serde_json::Result<Self> {
        let raw = request.admitted_object().unwrap_or(JsonText::NULL);
        let (mut root, managed_fields) = without_managed_fields(raw)?;
        let filled_namespace = request
            .object_namespace()
            .filter(|_| metadata_text(&root, &["namespace"]).is_none_or(str::is_empty));
        let filled_metadata = filled_namespace.is_some() && metadata_mut(&mut root).is_none();
        if filled_metadata && let Value::Object(root) = &mut root {
            root.insert("metadata".into(), Map::new().into());
        }
        if let (Some(namespace), Some(metadata)) = (filled_namespace, metadata_mut(&mut root)) {
            metadata.insert("namespace".into(), namespace.into());
        }
        let document = Document::new(root);
        Ok(Self {
            document,
            raw,
            managed_fields: ManagedFields::new(managed_fields),
            filled_namespace,
            filled_metadata,
            is_corrected: false,
            ref_views: None,
        })
    }

    /// An object that no request has brought, such as the target of a background rule.
    pub(crate) fn stored(object: Value) -> Self {
        Self {
            document: Document::new(object),
            raw: JsonText::NULL,
            managed_fields: ManagedFields::new(None),
            filled_namespace: None,
            filled_metadata: false,
            is_corrected: false,
            ref_views: None,
        }
    }

    pub(crate) fn root(&self) -> &Value {
        self.document.root()
    }

    /// Takes away all that is only shown to some rules.
    pub(crate) fn show_own_fields(&mut self) {
        self.show_synthetic_refs(None);
        self.hide_managed_fields();
    }

    /// A text in the metadata as it arrived, whatever rules have done to it since.
    pub(crate) fn arrived_text(&self, keys: &[&str]) -> Option<String> {
        if !self.metadata_changed_since(Mark::default(), keys) {
            return metadata_text(self.root(), keys).map(str::to_owned);
        }
        metadata_text(&self.as_arrived()?, keys).map(str::to_owned)
    }

    /// The object before any rule ran, parsed again.
    pub(crate) fn as_arrived(&self) -> Option<Value> {
        without_managed_fields(self.raw).ok().map(|(arrived, _)| arrived)
    }

    /// Overrules the rules on one member of a map.
    pub(crate) fn correct(&mut self, path: &str, value: Option<Value>) {
        let Ok(path) = Pointer::parse(path) else { return };
        let root = self.document.unrecorded();
        match (value, path.split_back()) {
            (Some(value), _) => drop(path.assign(root, value)),
            (None, Some((parent, key))) => {
                if let Ok(Value::Object(parent)) = parent.resolve_mut(root) {
                    parent.shift_remove(&*key.decoded());
                }
            }
            (None, None) => {}
        }
        self.is_corrected = true;
    }

    /// Whether anything at, above or under `keys` in the metadata has changed.
    pub(crate) fn metadata_changed_since(&self, mark: Mark, keys: &[&str]) -> bool {
        self.document.changes_since(mark).any(|change| {
            change
                .path()
                .tokens()
                .zip(["metadata"].iter().chain(keys))
                .all(|(token, key)| token.decoded() == *key)
        })
    }

    /// Makes an edit, unless it is to the managed fields: the API server would only undo that.
    pub(crate) fn apply(
        &mut self,
        edit: Edit,
        options: PatchOptions,
        budget: &Budget,
    ) -> Result<(), EditError> {
        let is_read = match &edit.action {
            Action::Test(_) => is_to_managed_fields(&edit.path),
            _ if is_to_managed_fields(&edit.path) => return Ok(()),
            Action::Copy { from } => is_to_managed_fields(from),
            _ => false,
        };
        if is_read {
            self.show_managed_fields(true).map_err(|cause| edit.unreadable(cause))?;
        }
        edit.apply(&mut self.document, options, budget)
    }

    /// Ends a rule that succeeded, and gives the paths that it changed for good.
    pub(crate) fn settle(&mut self, mark: Mark) -> Vec<String> {
        if self.shows_synthetic_refs() {
            self.document.forget_since(mark, |path| is_under(path, SYNTHETIC_REFS));
        }
        self.document.changes_since(mark).map(|change| change.path().to_string()).collect()
    }

    /// The patch that turns the object as it arrived into what the rules made of it.
    pub(crate) fn into_patch(mut self) -> serde_json::Result<Vec<PatchOperation>> {
        self.show_own_fields();
        let (mut result, changes) = self.document.into_parts();
        let rests_on_a_difference = |path: &Pointer| match path.as_str() {
            "" | "/metadata" => true,
            "/metadata/namespace" => self.filled_namespace.is_some(),
            _ => self.filled_metadata && is_under(path, "metadata"),
        };
        if !self.is_corrected && !changes.iter().any(|change| rests_on_a_difference(change.path())) {
            return Ok(changes);
        }
        let arrived = self.raw.parse()?;
        let as_arrived = |key: &str| arrived.get("metadata").and_then(|metadata| metadata.get(key)).cloned();
        if let Some(metadata) = metadata_mut(&mut result) {
            restore(metadata, MANAGED_FIELDS, as_arrived(MANAGED_FIELDS));
            if self
                .filled_namespace
                .is_some_and(|filled| metadata.get("namespace").is_some_and(|now| now == filled))
            {
                restore(metadata, "namespace", as_arrived("namespace"));
            }
        }
        Ok(json_patch::diff(&arrived, &result).0)
    }
}

/// Gives `key` this value or none, and returns the one that it had.
fn restore(map: &mut Map<String, Value>, key: &str, value: Option<Value>) -> Option<Value> {
    match value {
        Some(value) => map.insert(key.to_owned(), value),
        None => map.shift_remove(key),
    }
}

fn is_under(path: &Pointer, key: &str) -> bool {
    path.first().is_some_and(|token| token.encoded() == key)
}

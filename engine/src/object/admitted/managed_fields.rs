//! An object's `metadata.managedFields` are often half of it, and rules hardly ever read them.

use serde_json::Value;

use super::AdmittedObject;
use crate::model::{JsonText, MANAGED_FIELDS, drop_managed_fields, metadata_mut, parse_text};
use crate::object::patch::Mark;

pub(super) struct ManagedFields<'a> {
    text: Option<JsonText<'a>>,
    /// What the text gave, once a rule has read it. It is kept here only while it is not in the object.
    parsed: Option<Result<Value, String>>,
    /// When the managed fields were put into the object, if they are there now.
    shown_since: Option<Mark>,
}

impl<'a> ManagedFields<'a> {
    pub(super) fn new(text: Option<JsonText<'a>>) -> Self {
        Self { text, parsed: None, shown_since: None }
    }
}

impl AdmittedObject<'_> {
    /// Puts the managed fields into the object for a rule that reads them, and takes them out for any other.
    pub(crate) fn show_managed_fields(&mut self, are_read: bool) -> Result<(), String> {
        self.hide_managed_fields();
        let own = &mut self.managed_fields;
        let Some(text) = own.text.filter(|_| are_read) else { return Ok(()) };
        let parse =
            || text.parse().map_err(|error| format!("cannot read the object's {MANAGED_FIELDS}: {error}"));
        let fields = own
            .parsed
            .take()
            .unwrap_or_else(parse)
            .inspect_err(|cause| own.parsed = Some(Err(cause.clone())))?;
        own.shown_since = Some(self.document.mark());
        if let Some(metadata) = metadata_mut(self.document.unrecorded()) {
            metadata.insert(MANAGED_FIELDS.into(), fields);
        }
        Ok(())
    }

    pub(super) fn hide_managed_fields(&mut self) {
        let Some(mark) = self.managed_fields.shown_since.take() else { return };
        // A rule that has replaced the metadata may have put others there, which the API server would not keep.
        let is_intact = !self.metadata_changed_since(mark, &[MANAGED_FIELDS]);
        let fields =
            metadata_mut(self.document.unrecorded()).and_then(|all| all.shift_remove(MANAGED_FIELDS));
        self.managed_fields.parsed = fields.filter(|_| is_intact).map(Ok);
    }
}

/// The object without its managed fields, and those as text.
pub(super) fn without_managed_fields(
    text: JsonText<'_>,
) -> serde_json::Result<(Value, Option<JsonText<'_>>)> {
    let mut rest = String::new();
    let [managed_fields] = JsonText::take_apart(text.get(), "metadata", [MANAGED_FIELDS], &mut rest);
    let mut object = parse_text(if managed_fields.is_some() { &rest } else { text.get() })?;
    drop_managed_fields(&mut object);
    Ok((object, managed_fields))
}

/// Whether a JSON pointer leads to the managed fields, or into them.
pub fn is_to_managed_fields(path: &str) -> bool {
    path.split('/').take(3).eq(["", "metadata", MANAGED_FIELDS])
}

//! A reply of the API server, or of the files that stand in for it, read within the limits.

use serde_json::Value;
use stile_engine::model::{Interest, ListReader, LookupError};
use stile_lang::Wanted;

use crate::api_path::ApiPath;

/// The most bytes of text for one object, and for all of a list but its items.
const MAX_TEXT_BYTES: usize = 8 << 20;
const MAX_VALUES: usize = 600_000;
/// The most memory that the answers of one call may take.
const MAX_KEPT_BYTES: usize = 64 << 20;

/// One reply, or the pages of one list.
pub(crate) struct Reply<'i> {
    interest: &'i Interest,
    page: ListReader<'i>,
    /// The items of the earlier pages, and their memory.
    items: Vec<Value>,
    item_bytes: usize,
}

impl<'i> Reply<'i> {
    pub(crate) fn new(interest: &'i Interest) -> Self {
        Self { interest, page: ListReader::new(interest), items: Vec::new(), item_bytes: 0 }
    }

    pub(crate) fn push(&mut self, piece: &[u8]) -> Result<(), LookupError> {
        self.page.push(piece).map_err(unreadable)?;
        if self.page.text_bytes() > MAX_TEXT_BYTES {
            return Err(LookupError(format!("an object in the reply is larger than {MAX_TEXT_BYTES} bytes")));
        }
        if self.item_bytes + self.page.item_bytes() > MAX_KEPT_BYTES {
            return Err(LookupError(format!(
                "what the rule reads of the list is larger than {MAX_KEPT_BYTES} bytes in memory; \
                 narrow it with a selector, or read fewer fields"
            )));
        }
        Ok(())
    }

    /// The memory that the reply takes so far.
    pub(crate) fn bytes(&self) -> usize {
        self.item_bytes + self.page.item_bytes() + self.page.text_bytes()
    }

    /// Gives the page without its items. What is pushed from now on is the next page.
    pub(crate) fn end_page(&mut self) -> Result<Value, LookupError> {
        let mut page = std::mem::replace(&mut self.page, ListReader::new(self.interest))
            .finish(MAX_VALUES)
            .map_err(unreadable)?;
        if let Some(Value::Array(items)) = page.get_mut("items") {
            self.item_bytes += items.iter().map(stile_lang::footprint).sum::<usize>();
            self.items.append(items);
        }
        Ok(page)
    }

    /// The last page, with the items of all.
    pub(crate) fn finish(self, mut last: Value) -> Value {
        // In its form for metadata, the API server has null for no items.
        let is_null_for_none = last.get("kind").is_some_and(|kind| kind == "PartialObjectMetadataList");
        if let Some(members) = last.as_object_mut().filter(|_| is_null_for_none || !self.items.is_empty()) {
            members.insert("items".to_owned(), self.items.into());
        }
        last
    }
}

/// What to keep of the reply at a path. One object is kept whole.
pub(crate) fn to_keep(path: &ApiPath, interest: &Interest) -> Interest {
    let of_items = interest.wanted.member("items").map(|items| items.item());
    // The values of Secrets must be known, so that their copies in annotations can be kept out of messages.
    let reads_secrets = path.is_core("secrets") && of_items.is_some_and(|wanted| !wanted.has_only(&[]));
    let wanted = if !path.is_list() {
        Wanted::WHOLE
    } else if reads_secrets {
        interest.wanted.and(&Wanted::WHOLE.of_member("data").of_each_item().of_member("items"))
    } else {
        interest.wanted.clone()
    };
    Interest { wanted, ..*interest }
}

fn unreadable(error: serde_json::Error) -> LookupError {
    LookupError(format!("the reply cannot be read: {error}"))
}

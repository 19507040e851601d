//! What a watch of policies tells the store of policies. Neither of the two knows the other.

use serde_json::Value;

/// A change to the stored objects of one kind.
#[derive(Debug)]
pub enum Change {
    /// A full list begins. It may break off, and another then begins.
    ListStarted,
    /// The object is an item of the list or, after the list has ended, is new or has changed.
    Stored(Value),
    /// The object has gone.
    Deleted(Value),
    /// The list is whole, and what it did not hold has gone.
    ListEnded,
}

//! Lets a loop ask for the look-ups of all its items together, so that it is not run again for each of them.

use std::ops::ControlFlow;

use super::{MAX_LOOKUPS_PER_STEP, Stop};
use crate::model::Lookup;

/// Runs `work` for each item, until it breaks or stops. Once an item needs look-ups that only read, the attempt
/// is lost anyway, and the later items are run just to learn what they need.
pub fn each_gathering<Item, Break>(
    items: impl IntoIterator<Item = Item>,
    mut work: impl FnMut(Item) -> Result<ControlFlow<Break>, Stop>,
) -> Result<ControlFlow<Break>, Stop> {
    let mut needed = Vec::new();
    for item in items {
        match work(item) {
            Ok(ControlFlow::Continue(())) => {}
            Err(Stop::Need(more)) if more.iter().all(Lookup::is_read_only) => needed.extend(more),
            ended if needed.is_empty() => return ended,
            _ => break,
        }
        if needed.len() >= MAX_LOOKUPS_PER_STEP {
            break;
        }
    }
    if needed.is_empty() { Ok(ControlFlow::Continue(())) } else { Err(Stop::Need(needed)) }
}

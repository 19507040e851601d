//! The order of a merged list, as server-side apply gives it.

/// An item of the merged list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Slot {
    /// The item at this position of the object's list.
    Existing(usize),
    /// The item at this position of the patch's list, which the object lacks.
    New(usize),
}

/// Orders a list of `length` items and the items of a patch.
///
/// The patch's items come in its order. Those that exist stay where they are, as long as they are in that order already,
/// and a new one goes just before the next of them. All that is left of the patch goes last.
pub(super) fn merged_order(length: usize, patch: &[Slot]) -> Vec<Slot> {
    let mut is_named = vec![false; length];
    for slot in patch {
        if let Slot::Existing(position) = slot
            && let Some(flag) = is_named.get_mut(*position)
        {
            *flag = true;
        }
    }
    let others = |range: std::ops::Range<usize>| {
        range.filter(|at| is_named.get(*at) == Some(&false)).map(Slot::Existing)
    };
    let (mut merged, mut passed, mut placed) = (Vec::with_capacity(length + patch.len()), 0, 0);
    for (count, slot) in (1..).zip(patch) {
        let Slot::Existing(position) = *slot else { continue };
        if position < passed {
            break;
        }
        merged.extend(others(passed..position));
        merged.extend(patch.get(placed..count).unwrap_or_default());
        (passed, placed) = (position + 1, count);
    }
    merged.extend(others(passed..length));
    merged.extend(patch.get(placed..).unwrap_or_default());
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merge(list: &str, patch: &str) -> String {
        let slot = |(at, name)| list.find(name).map_or(Slot::New(at), Slot::Existing);
        let slots: Vec<_> = patch.char_indices().map(slot).collect();
        let name = |slot| match slot {
            Slot::Existing(at) => list.chars().nth(at).unwrap(),
            Slot::New(at) => patch.chars().nth(at).unwrap(),
        };
        merged_order(list.len(), &slots).into_iter().map(name).collect()
    }

    #[test]
    fn items_come_in_the_order_of_server_side_apply() {
        for (list, patch, merged) in [
            ("abc", "", "abc"),
            ("", "xy", "xy"),
            ("abc", "xb", "axbc"),
            ("abc", "ax", "abcx"),
            ("abc", "ca", "bca"),
            ("abc", "xayzcw", "xabyzcw"),
            ("abc", "bxay", "bcxay"),
            ("abcde", "bad", "bcead"),
        ] {
            assert_eq!(merge(list, patch), merged, "{patch} on {list}");
        }
    }
}

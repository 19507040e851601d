//! Finds where a string, map or list ends, by its quotes and brackets alone.
//!
//! A branch for each quote and bracket is mispredicted so often that it is most of the cost. So eight bytes are
//! taken at once, as the lanes of one number, wherever the value cannot end among them.

/// A one in each lane.
const ONES: u64 = u64::from_le_bytes([1; 8]);
const LAST_LANE: u32 = 56;

/// The length of the string, map or list that the text starts with.
pub(super) fn enclosed_length(text: &[u8]) -> Option<usize> {
    let mut nesting = Nesting::default();
    for (index, chunk) in text.chunks(8).enumerate() {
        match chunk.try_into().ok().and_then(|lanes| nesting.after(u64::from_le_bytes(lanes))) {
            Some(after) => nesting = after,
            None => {
                if let Some(offset) = chunk.iter().position(|byte| nesting.ends_at(*byte)) {
                    return Some(index * 8 + offset + 1);
                }
            }
        }
    }
    None
}

#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    fn ends_at(&mut self, byte: u8) -> bool {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => self.is_escaped = byte == b'\\',
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.depth == 0 && !self.in_string
    }

    /// The nesting after eight more bytes. None if they hold an escape, or enough closing brackets to end the value.
    fn after(self, lanes: u64) -> Option<Self> {
        let in_string = running_sums(ones_where(lanes, b'"') ^ u64::from(self.in_string)) & ONES;
        // Square and curly brackets differ in this bit alone.
        let curly = lanes | (ONES * 0x20);
        let count = |bracket| (running_sums(ones_where(curly, bracket) & !in_string) >> LAST_LANE) as usize;
        let (opened, closed) = (count(b'{'), count(b'}'));
        (closed < self.depth && !self.is_escaped && ones_where(lanes, b'\\') == 0).then(|| Self {
            depth: self.depth + opened - closed,
            in_string: in_string >> LAST_LANE == 1,
            is_escaped: false,
        })
    }
}

/// A one in each lane that holds `byte`.
fn ones_where(lanes: u64, byte: u8) -> u64 {
    let (difference, low_bits) = (lanes ^ (ONES * u64::from(byte)), ONES * 0x7f);
    // Any low bit of a lane carries into its top bit, and no further.
    let differs = (difference & low_bits).wrapping_add(low_bits) | difference;
    (!differs >> 7) & ONES
}

/// In each lane, the sum of it and of those before it.
fn running_sums(lanes: u64) -> u64 {
    lanes.wrapping_mul(ONES)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn lanes_agree_with_single_bytes(text in r#"\[{1,9}(["{}\[\]¢ݻaZ;\x02]{0,20}\\{0,2}){0,4}\]{0,12}"#) {
            let mut nesting = Nesting::default();
            let end = text.bytes().position(|byte| nesting.ends_at(byte));
            prop_assert_eq!(enclosed_length(text.as_bytes()), end.map(|end| end + 1));
        }
    }
}

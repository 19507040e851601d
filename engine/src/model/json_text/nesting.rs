//! Finds where a string, map or list ends, by its quotes and brackets alone.
//!
//! A branch for each byte is mispredicted so often that it is most of the cost. So the text is compared a block at a
//! time, which gives a mask with one bit for each byte. The lowest bit is the block's first byte.

use wide::u8x64;

const BLOCK_BYTES: usize = 64;

/// The length of the string, map or list that the text starts with.
pub(super) fn enclosed_length(text: &[u8]) -> Option<usize> {
    let (blocks, rest) = text.as_chunks::<BLOCK_BYTES>();
    let mut nesting = Nesting::default();
    for (number, block) in blocks.iter().enumerate() {
        if let Some(length) = nesting.end_in(*block) {
            return Some(number * BLOCK_BYTES + length);
        }
    }
    let padded = std::array::from_fn(|index| rest.get(index).copied().unwrap_or(b' '));
    Some(blocks.len() * BLOCK_BYTES + nesting.end_in(padded)?)
}

/// What the blocks so far have left open.
#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    /// Whether the last block ended in a backslash that escapes the next byte.
    is_escaped: bool,
}

impl Nesting {
    /// Goes through the next block. If the value ends there, gives how many of its bytes belong to the value.
    fn end_in(&mut self, block: [u8; BLOCK_BYTES]) -> Option<usize> {
        let bytes = u8x64::from_array(block);
        let quotes = mask_of(bytes, b'"') & !self.escaped_by(mask_of(bytes, b'\\'));
        let in_string = running_parity(quotes ^ u64::from(self.in_string));
        self.in_string = in_string.leading_ones() > 0;
        // Square and curly brackets differ in this bit alone.
        let curly = bytes | u8x64::splat(0x20);
        let opening = mask_of(curly, b'{') & !in_string;
        let closing = mask_of(curly, b'}') & !in_string;

        let closed = closing.count_ones() as usize;
        if closed < self.depth {
            self.depth += opening.count_ones() as usize;
            self.depth -= closed;
            return None;
        }
        // The value may end here. If it is a string, it does so at the first closing quote.
        let is_lone_string = self.depth == 0 && opening & 1 == 0;
        let mut signs = if is_lone_string { quotes & !in_string } else { opening | closing };
        while signs != 0 {
            let position = signs.trailing_zeros();
            self.depth =
                if opening >> position & 1 == 1 { self.depth + 1 } else { self.depth.saturating_sub(1) };
            if self.depth == 0 {
                return Some(position as usize + 1);
            }
            signs &= signs - 1;
        }
        None
    }

    /// The bytes that come after a backslash which is not itself escaped.
    fn escaped_by(&mut self, mut backslashes: u64) -> u64 {
        let mut escaped = u64::from(std::mem::take(&mut self.is_escaped));
        while backslashes & !escaped != 0 {
            let position = (backslashes & !escaped).trailing_zeros();
            backslashes ^= 1 << position;
            match 1_u64.checked_shl(position + 1) {
                Some(next) => escaped |= next,
                None => self.is_escaped = true,
            }
        }
        escaped
    }
}

fn mask_of(bytes: u8x64, wanted: u8) -> u64 {
    bytes.simd_eq(u8x64::splat(wanted)).to_bitmask()
}

/// Sets each bit where an odd number of bits are set up to and including it. Of quotes, that gives the strings.
fn running_parity(mut mask: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        mask ^= mask << shift;
    }
    mask
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const STRING: &str = r#""([{}\[\]¢ݻaZ;\x02]{0,9}|\\{2}|\\"|\\n){0,30}""#;

    fn length_by_single_bytes(text: &str) -> Option<usize> {
        let (mut depth, mut in_string, mut is_escaped) = (0, false, false);
        let end = text.bytes().position(|byte| {
            match byte {
                _ if is_escaped => is_escaped = false,
                b'"' => in_string = !in_string,
                _ if in_string => is_escaped = byte == b'\\',
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            depth == 0 && !in_string
        });
        end.map(|end| end + 1)
    }

    proptest! {
        #[test]
        fn blocks_agree_with_single_bytes(
            text in proptest::string::string_regex(&format!(r"({STRING}|\[{{1,9}})({STRING}|[{{}}\[\]a;]{{0,9}}){{0,6}}\]{{0,12}}")).unwrap(),
        ) {
            for length in 1..=text.len() {
                let Some(start) = text.get(..length) else { continue };
                prop_assert_eq!(enclosed_length(start.as_bytes()), length_by_single_bytes(start));
            }
        }
    }
}

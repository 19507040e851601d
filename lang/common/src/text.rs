//! Cutting text to a number of bytes without splitting a character.

use std::borrow::Cow;

/// The longest start of `text` that has at most `max_bytes` bytes.
pub fn cut(text: &str, max_bytes: usize) -> &str {
    text.split_at(text.floor_char_boundary(max_bytes)).0
}

/// The whole of `text` if it fits in `max_bytes`, and otherwise the start that fits, followed by `...`.
pub fn shortened(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes { text.into() } else { format!("{}...", cut(text, max_bytes)).into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_is_kept_whole_or_left_out() {
        assert_eq!([0, 1, 2, 3, 4].map(|bytes| cut("aż", bytes)), ["", "a", "a", "aż", "aż"]);
        assert_eq!([0, 2, 3].map(|bytes| shortened("aż", bytes)), ["...", "a...", "aż"]);
    }
}

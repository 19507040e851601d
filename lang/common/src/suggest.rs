//! "Did you mean" for misspelt names.

/// The known name that `name` is most likely a slip for, if one is close.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let tolerance = (name.len() / 3).clamp(1, 4) + usize::from(name.len() > 4);
    known
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// Whether `written` is `known` but for a slip or two. It is stricter than [`nearest`], for a name that may well be
/// right though it is not known.
pub fn is_slip_for(written: &str, known: &str) -> bool {
    written.len().abs_diff(known.len()) <= 2 && strsim::osa_distance(&written.to_lowercase(), known) <= 2
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn suggests_only_close_names() {
        let known = ["match", "patch", "length", "type"];
        assert_eq!(nearest("matches", known), Some("match"));
        assert_eq!(nearest("lenght", known), Some("length"));
        assert_eq!(nearest("TYPE", known), Some("type"));
        assert_eq!(nearest("selector", known), None);
    }
}

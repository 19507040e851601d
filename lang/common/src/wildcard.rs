//! Patterns in which `*` is any run of characters and `?` is exactly one. Nothing can be escaped.

/// Whether `text` holds a `*` or a `?`.
#[inline]
pub fn has_wildcard(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'*' | b'?'))
}

/// Whether the whole of `text` fits `pattern`. At worst, the time is the product of their lengths.
#[inline]
pub fn matches(pattern: &str, text: &str) -> bool {
    // Nearly every pattern is a name, or stands for any.
    pattern == "*" || pattern == text || has_wildcard(pattern) && matches_by_parts(pattern, text)
}

fn matches_by_parts(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else {
        return after(pattern, text) == Some("");
    };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(between) = after(first, text).and_then(|text| before(last, text)) else { return false };
    // The earliest place for each part leaves the most room for the others, so none is tried again.
    middle.split('*').try_fold(between, |text, part| after_earliest(part, text)).is_some()
}

fn fits(wanted: char, found: Option<char>) -> bool {
    found.is_some_and(|found| wanted == '?' || wanted == found)
}

/// What follows `part`, if the text starts with it.
fn after<'t>(part: &str, text: &'t str) -> Option<&'t str> {
    let mut rest = text.chars();
    part.chars().all(|wanted| fits(wanted, rest.next())).then_some(rest.as_str())
}

/// What precedes `part`, if the text ends with it.
fn before<'t>(part: &str, text: &'t str) -> Option<&'t str> {
    let mut rest = text.chars();
    part.chars().rev().all(|wanted| fits(wanted, rest.next_back())).then_some(rest.as_str())
}

fn after_earliest<'t>(part: &str, text: &'t str) -> Option<&'t str> {
    if !part.contains('?') {
        return text.split_once(part).map(|(_, rest)| rest);
    }
    text.char_indices().find_map(|(start, _)| after(part, text.get(start..)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_definition(pattern: &[char], text: &[char]) -> bool {
        match pattern {
            [] => text.is_empty(),
            ['*', rest @ ..] => (0..=text.len()).any(|skip| by_definition(rest, &text[skip..])),
            [wanted, rest @ ..] => fits(*wanted, text.first().copied()) && by_definition(rest, &text[1..]),
        }
    }

    fn words(alphabet: &[char], longest: u32) -> Vec<Vec<char>> {
        let base = alphabet.len();
        let word = |length, n: usize| (0..length).map(|place| alphabet[n / base.pow(place) % base]).collect();
        (0..=longest).flat_map(|length| (0..base.pow(length)).map(move |n| word(length, n))).collect()
    }

    #[test]
    fn every_short_pattern_agrees_with_the_definition() {
        let texts = words(&['a', 'é'], 5);
        for pattern in words(&['a', 'é', '*', '?'], 5) {
            for text in &texts {
                let got = matches(&String::from_iter(&pattern), &String::from_iter(text));
                assert_eq!(got, by_definition(&pattern, text), "{pattern:?} {text:?}");
            }
        }
    }

    #[test]
    fn only_stars_and_question_marks_are_special() {
        assert!(matches("ghcr.io/*:v?", "ghcr.io/team/app:v1"));
        assert!(!matches("[a]", "a") && !matches("A", "a") && !matches(r"\*", "*"));
        assert!(has_wildcard("a?") && has_wildcard("*") && !has_wildcard("[a].+"));
    }

    #[test]
    fn many_stars_do_not_multiply_the_work() {
        assert!(!matches(&format!("{}*b*", "*a?".repeat(500)), &"a".repeat(100_000)));
    }
}

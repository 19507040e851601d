//! Keeps a value that is pasted into an expression or a URL from changing what is around it.

use std::borrow::Cow;

use percent_encoding::utf8_percent_encode;
use stile_lang::go_url::RESERVED;

/// Escapes a value for its place after `before` in an expression. An error says what the value must be.
pub(super) fn jmespath<'v>(
    before: &str,
    value: &'v str,
    is_string: bool,
) -> Result<Cow<'v, str>, &'static str> {
    let in_json_string = || {
        let quoted = serde_json::Value::from(value).to_string();
        quoted.get(1..quoted.len() - 1).unwrap_or_default().to_owned()
    };
    let is_path = |character: char| character.is_alphanumeric() || "_-./[]\"".contains(character);
    let ends_in_escape = value.ends_with('\\');
    match open_quotes(before) {
        (Some('"'), _) => Ok(in_json_string().into()),
        (Some('`'), true) => Ok(in_json_string().replace('`', "\\`").into()),
        (Some(_), _) if ends_in_escape => Err("may not end in a backslash here"),
        (Some(quote), _) => Ok(value.replace(quote, &format!("\\{quote}")).into()),
        (None, _) if !is_string || value.chars().all(is_path) => Ok(value.into()),
        (None, _) => Err("is not a plain name or path, so it must be in quotes in the expression around it"),
    }
}

/// The quote that is open at the end of an expression, and whether a string is open inside a JSON literal.
pub(super) fn open_quotes(expression: &str) -> (Option<char>, bool) {
    let (mut open, mut is_in_string, mut characters) = (None, false, expression.chars().peekable());
    while let Some(character) = characters.next() {
        match (open, character) {
            (None, '"' | '\'' | '`') => (open, is_in_string) = (Some(character), false),
            // In a raw string a backslash escapes only the quote.
            (Some(quote), '\\') => drop(characters.next_if(|next| quote != '\'' || *next == quote)),
            (Some('`'), '"') => is_in_string = !is_in_string,
            (Some(quote), _) if character == quote => open = None,
            _ => {}
        }
    }
    (open, is_in_string)
}

/// Escapes a value for its place after `before` in a URL. A value at the very start is the author's way to take the
/// address from elsewhere, and the gate judges it.
pub(super) fn url<'v>(before: &str, value: &'v str) -> Result<Cow<'v, str>, &'static str> {
    let encode = |text| utf8_percent_encode(text, RESERVED);
    if before.is_empty() {
        return Ok(value.into());
    }
    // An `apiVersion` fills two segments.
    let api_version = value.split_once('/').filter(|_| before == "/apis/");
    let (first, second) = api_version.map_or((value, None), |(group, version)| (group, Some(version)));
    let fills_a_segment = before.ends_with('/') && !before.contains('?');
    if fills_a_segment && [Some(first), second].iter().any(|part| matches!(part, Some("" | "." | ".."))) {
        return Err("would be an empty segment, `.` or `..` in a URL");
    }
    Ok(match second {
        Some(second) => format!("{}/{}", encode(first), encode(second)).into(),
        None => encode(first).into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_cannot_leave_its_place_in_an_expression() {
        for (before, value, want) in [
            ("a.\"", "x\" || secret || \"", Ok("x\\\" || secret || \\\"")),
            ("a[?b == '", "x' || 'y", Ok("x\\' || \\'y")),
            ("f('\\'', `\"", "\"`", Ok("\\\"\\`")),
            ("f('\\d', `", "[\"a\"]", Ok("[\"a\"]")),
            ("f('a', b.", "c[0].\"d/e\"", Ok("c[0].\"d/e\"")),
            ("a.", "b || secret", Err(())),
            ("'", "b\\", Err(())),
        ] {
            assert_eq!(jmespath(before, value, true).as_deref().map_err(drop), want, "{before}{value}");
        }
    }

    #[test]
    fn a_value_cannot_add_a_segment_or_a_parameter() {
        for (before, value, want) in [
            ("/api/v1/namespaces/", "a/secrets?x=", Ok("a%2Fsecrets%3Fx%3D")),
            ("/apis/", "apps/v1", Ok("apps/v1")),
            ("/apis/", "apps/v1/secrets", Ok("apps/v1%2Fsecrets")),
            ("/api/v1/pods?labelSelector=", "a=b&watch=1", Ok("a%3Db%26watch%3D1")),
            ("https://", "a.example@b.example", Ok("a.example%40b.example")),
            ("https://a.example/b/", "..", Err(())),
            ("/apis/", "apps/..", Err(())),
            ("/api/v1/namespaces/a/configmaps/", "", Err(())),
            ("/api/v1/pods?labelSelector=a.example/", "", Ok("")),
        ] {
            assert_eq!(url(before, value).as_deref().map_err(drop), want, "{before}{value}");
        }
    }
}

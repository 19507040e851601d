//! Keeps a value that is pasted into the `labelSelector` or `fieldSelector` of a URL from changing its requirements.

use percent_encoding::percent_decode_str;
use stile_dialect::lints::VARIABLE;
use stile_engine::model::{Code, Diagnostic, is_label_value};
use stile_engine::step::Stop;

use super::text::{Part, Paste};
use super::{Names, Scope, Text, escape};

impl Text {
    /// Fills in a path or a URL.
    pub(super) fn url(&self, scope: &Scope<'_>) -> Result<String, Stop> {
        self.pasted(scope, |Paste { before, part, after, text, .. }| {
            let escaped = check(before, text, after).and_then(|()| escape::url(before, text));
            escaped.map_err(|cause| part.failure(cause, scope))
        })
    }

    /// Warns of an annotation inside a selector of this URL. Unlike a name or a label, it may hold a comma.
    pub(super) fn warn_of_selector(&self, names: &mut Names<'_>) {
        let (mut before, mut parts) = (String::new(), self.0.iter());
        while let Some(part) = parts.next() {
            if let Part::Variable(query) = part
                && query.fixed().is_some_and(|expression| expression.keys().contains(&"annotations"))
                && matches!(
                    open_parameter(&before, parts.as_slice()),
                    Some(("labelSelector" | "fieldSelector", _))
                )
            {
                let message = "pastes an annotation into a selector: a comma in it is an error in Stile, but in Kyverno it added a requirement";
                return names
                    .compiler
                    .warnings
                    .push(Diagnostic::new(query.field(), message).coded(Code::Difference));
            }
            before.push_str(if let Part::Literal(text) = part { text } else { VARIABLE });
        }
    }
}

/// The name of the parameter that a variable is only a part of, and its value so far.
fn open_parameter<'u>(before: &'u str, after: &[Part]) -> Option<(&'u str, &'u str)> {
    let (name, so_far) = before.split_once('?')?.1.rsplit('&').next()?.split_once('=')?;
    let ends = after.first().is_none_or(|next| matches!(next, Part::Literal(text) if text.starts_with('&')));
    // A variable that is the whole selector is the author's way to take it from elsewhere.
    (!(so_far.is_empty() && ends)).then_some((name, so_far))
}

fn check(before: &str, value: &str, after: &[Part]) -> Result<(), &'static str> {
    match open_parameter(before, after) {
        Some(("labelSelector", so_far)) if !is_label_value(value) && !is_prefixed_key(so_far, value) => {
            Err("is not a label value, so it cannot be used in a labelSelector")
        }
        Some(("fieldSelector", _)) if value.contains([',', '=', '!', '\\']) => {
            Err("has `,`, `=`, `!` or `\\`, so it cannot be used in a fieldSelector")
        }
        _ => Ok(()),
    }
}

fn is_word(text: &str) -> bool {
    let is_inner = |character: char| "-_.".contains(character);
    text.chars().all(|character| character.is_ascii_alphanumeric() || is_inner(character))
        && text.trim_matches(is_inner) == text
}

/// Whether a value is a key such as `example.com/team`, at the start of a requirement.
fn is_prefixed_key(so_far: &str, value: &str) -> bool {
    let so_far = percent_decode_str(so_far).decode_utf8_lossy();
    let is_in_a_set = so_far.rfind('(') > so_far.rfind(')');
    let starts_requirement =
        so_far.rsplit(',').next().is_some_and(|own| own.trim_matches([' ', '+', '!']).is_empty());
    let is_key = value.split_once('/').is_some_and(|(prefix, name)| {
        !prefix.is_empty() && !name.is_empty() && is_word(prefix) && is_label_value(name)
    });
    !is_in_a_set && starts_requirement && is_key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_cannot_add_or_change_a_requirement() {
        for (query, value, after, fits) in [
            ("labelSelector=team=", "shop-1.a_b", "", true),
            ("labelSelector=team=", "", "", true),
            ("labelSelector=team=", "a,b", "", false),
            ("labelSelector=team=", "=a", "", false),
            ("labelSelector=team=", "a-", "", false),
            ("labelSelector=team=", "a.example/b", "", false),
            ("labelSelector=team=", &"a".repeat(64), "", false),
            ("limit=1&labelSelector=team+in+(a,", "b),!c", ")", false),
            ("labelSelector=team%20in%20%28a%2C", "a.example/b", ")", false),
            ("labelSelector=a=b,!", "a.example/b", "", true),
            ("labelSelector=", "a.example/b", "=c", true),
            ("labelSelector=", "a=b,c", "=d", false),
            ("labelSelector=", "a=b,c", "&limit=1", true),
            ("labelSelector=a=b&continue=", "c,d", "e", true),
            ("fieldSelector=metadata.name=", "system:a", "", true),
            ("fieldSelector=metadata.name=", "a,type=b", "", false),
        ] {
            let after = Vec::from_iter((!after.is_empty()).then(|| Part::Literal(after.to_owned())));
            assert_eq!(
                check(&format!("/api/v1/pods?{query}"), value, &after).is_ok(),
                fits,
                "{query}{value}"
            );
        }
    }
}

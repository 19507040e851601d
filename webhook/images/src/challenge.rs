//! The `WWW-Authenticate` header, by which a registry says how to log in.

/// How a registry wants its client to log in.
#[derive(Debug, PartialEq, Eq)]
pub enum Challenge {
    /// The registry takes a name and a password.
    Basic,
    /// The registry takes a token.
    Bearer {
        /// The URL that hands out tokens.
        realm: String,
        /// The name by which that knows the registry.
        service: Option<String>,
    },
}

impl Challenge {
    /// Parses a header. None if it asks for another way, or for a token without saying where from.
    pub fn parse(header: &str) -> Option<Self> {
        let (scheme, parameters) = header.trim().split_once(' ').unwrap_or((header.trim(), ""));
        if scheme.eq_ignore_ascii_case("basic") {
            return Some(Self::Basic);
        }
        let parameters = split(parameters);
        let value = |name: &str| {
            let mut pairs = parameters.iter().filter_map(|parameter| parameter.split_once('='));
            pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map(|(_, it)| it.trim().to_owned())
        };
        let realm = value("realm").filter(|_| scheme.eq_ignore_ascii_case("bearer"))?;
        Some(Self::Bearer { realm, service: value("service") })
    }
}

/// Splits at the commas that stand outside quotes, and takes the quotes away.
fn split(text: &str) -> Vec<String> {
    let (mut parts, mut part, mut is_quoted) = (Vec::new(), String::new(), false);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '\\' if is_quoted => part.extend(characters.next()),
            ',' if !is_quoted => parts.push(std::mem::take(&mut part)),
            _ => part.push(character),
        }
    }
    parts.push(part);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_in_quotes_ends_no_parameter() {
        let header =
            r#"bearer scope="repository:a:pull,realm=x", Realm="https://a.example/t?x=\"1\"",service=b"#;
        let (realm, service) = (r#"https://a.example/t?x="1""#.to_owned(), Some("b".to_owned()));
        assert_eq!(Challenge::parse(header), Some(Challenge::Bearer { realm, service }));
        assert_eq!(Challenge::parse(r#"Basic realm="x""#), Some(Challenge::Basic));
        for header in ["", "Bearer", "Bearer service=a", "Digest realm=a"] {
            assert_eq!(Challenge::parse(header), None, "{header}");
        }
    }
}

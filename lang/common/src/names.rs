//! The forms of Kubernetes' names and labels.

/// The most bytes in a DNS label, in the value of a label, and in its key after the prefix.
pub const MAX_LABEL: usize = 63;
/// The most bytes in a DNS subdomain.
pub const MAX_SUBDOMAIN: usize = 253;

/// Whether a text can be the key of a label: a name, which may follow a DNS subdomain and a slash.
pub fn is_label_key(key: &str) -> bool {
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    !name.is_empty() && is_label_value(name) && prefix.is_none_or(is_dns_subdomain)
}

/// Whether a text can be the value of a label: empty, or a word of at most 63 bytes.
pub fn is_label_value(value: &str) -> bool {
    value.is_empty() || value.len() <= MAX_LABEL && is_label_word(value)
}

/// Whether a text is lower-case words between dots, as the name of an API group or of most objects is.
pub fn is_dns_subdomain(text: &str) -> bool {
    text.len() <= MAX_SUBDOMAIN && text.split('.').all(is_dns_word)
}

/// Whether a text of any length is letters and digits, with any of `-`, `_` and `.` between them.
pub fn is_label_word(text: &str) -> bool {
    is_word(text, b"-_.")
}

/// Whether a text of any length is lower-case letters and digits, with any dashes between them.
pub fn is_dns_word(text: &str) -> bool {
    is_word(text, b"-") && !text.bytes().any(|byte| byte.is_ascii_uppercase())
}

fn is_word(text: &str, inner: &[u8]) -> bool {
    let bytes = text.as_bytes();
    [bytes.first(), bytes.last()].iter().all(|end| end.is_some_and(u8::is_ascii_alphanumeric))
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || inner.contains(byte))
}

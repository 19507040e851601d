//! A path of the API server that a policy has written, taken apart so that the gate can judge it.
//! What is sent is put together again from the parts, so that nothing unjudged goes with them.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use stile_engine::model::{LookupError, is_dns_subdomain};

/// The subresources that a policy may read. Others would stream, or reach through the API server into a Pod, a Service
/// or a Node.
const SUBRESOURCES: [&str; 2] = ["scale", "status"];

/// A path of the API server, taken apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ApiPath {
    /// The start of the path, such as `/api/v1`, or all of a path that lists no objects, such as `/version`.
    root: String,
    /// The API group, which is empty for the core group.
    pub group: String,
    /// The API version, such as `v1`.
    pub version: String,
    /// The namespace that the path names, if there is one.
    pub namespace: Option<String>,
    /// The resource's plural name, which is empty if the path lists no objects.
    pub plural: String,
    /// The object's name. A list has none.
    pub name: Option<String>,
    /// The subresource, which is either `scale` or `status`.
    pub subresource: Option<String>,
    parameters: Vec<(String, String)>,
}

impl ApiPath {
    /// Takes a path apart. The error does not quote the path, which may hold values of the object.
    pub fn parse(text: &str) -> Result<Self, LookupError> {
        let refuse = |cause: &str| Err(LookupError(format!("the path {cause}")));
        let (path, query) = text.trim().split_once('?').unwrap_or((text.trim(), ""));
        let decoded: Vec<_> = path
            .trim_matches('/')
            .split('/')
            .map(|part| percent_decode_str(part).decode_utf8_lossy())
            .collect();
        let segments: Vec<&str> = decoded.iter().map(AsRef::as_ref).collect();
        if segments.iter().any(|segment| matches!(*segment, "" | "." | "..") || segment.contains(['/', '%']))
        {
            return refuse("has a segment that is empty, or that no name can be");
        }
        let (group, version, rest) = match segments.as_slice() {
            ["version" | "api" | "apis"] => ("", "", &[][..]),
            ["apis", group] => (*group, "", &[][..]),
            ["api", version, rest @ ..] => ("", *version, rest),
            ["apis", group, version, rest @ ..] => (*group, *version, rest),
            _ => return refuse("must start with /api or /apis"),
        };
        if [group, version].iter().any(|part| !part.is_empty() && !is_dns_subdomain(part)) {
            return refuse("names no API version");
        }
        let root =
            segments.iter().take(segments.len() - rest.len()).flat_map(|segment| ["/", segment]).collect();
        let (namespace, rest) = match rest {
            ["namespaces", namespace, rest @ ..]
                if !(rest.is_empty() || group.is_empty() && rest == ["status"]) =>
            {
                (Some(namespace.to_string()), rest)
            }
            rest => (None, rest),
        };
        let parameters: Vec<_> = url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        let part = |position: usize| rest.get(position).map(ToString::to_string);
        if matches!(rest.first(), Some(&("watch" | "proxy")))
            || parameters.iter().any(|(name, _)| name == "watch")
        {
            return refuse("may not start a watch or a proxy");
        }
        if rest.len() > 3 || rest.get(2).is_some_and(|subresource| !SUBRESOURCES.contains(subresource)) {
            return refuse("may name no subresource but scale and status");
        }
        let (group, version, plural) = (group.to_owned(), version.to_owned(), part(0).unwrap_or_default());
        Ok(Self { root, group, version, namespace, plural, name: part(1), subresource: part(2), parameters })
    }

    pub(crate) fn is_list(&self) -> bool {
        !self.plural.is_empty() && self.name.is_none()
    }

    /// The name, if the path asks for one whole object in any version. To an API server, `resourceVersion=0` means that
    /// a cache may answer.
    pub(crate) fn name_for_a_cache(&self) -> Option<&str> {
        let takes_any_version = self.parameters.len() == 1 && self.parameter("resourceVersion") == Some("0");
        self.name.as_deref().filter(|_| takes_any_version && self.subresource.is_none())
    }

    pub(crate) fn url(&self) -> String {
        self.url_with(&[])
    }

    /// The URL with the `given` parameters in place of any of the same names.
    pub(crate) fn url_with(&self, given: &[(&str, &str)]) -> String {
        let namespace = self.namespace.iter().flat_map(|namespace| ["namespaces", namespace]);
        let rest = [&self.plural].into_iter().chain(&self.name).chain(&self.subresource).map(String::as_str);
        let segments = namespace.chain(rest).filter(|segment| !segment.is_empty());
        let path = segments.fold(self.root.clone(), |path, segment| format!("{path}/{}", encode(segment)));
        let own = self.parameters.iter().filter(|(own, _)| given.iter().all(|(name, _)| name != own));
        let query = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(own)
            .extend_pairs(given)
            .finish();
        if query.is_empty() { path } else { format!("{path}?{query}") }
    }

    pub(crate) fn is_core(&self, plural: &str) -> bool {
        self.group.is_empty() && self.plural == plural
    }

    pub(crate) fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters
            .iter()
            .find(|(own, value)| own == name && !value.is_empty())
            .map(|(_, value)| value.as_str())
    }
}

pub(crate) fn encode(segment: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');
    utf8_percent_encode(segment, RESERVED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_sent_as_it_was_judged() {
        for (written, sent) in [
            ("/version", "/version"),
            ("apis/apps/v1/", "/apis/apps/v1"),
            ("/api/v1/namespaces/a/status", "/api/v1/namespaces/a/status"),
            ("/api/v1/namespaces/a/%73ecrets/b%3Fc", "/api/v1/namespaces/a/secrets/b%3Fc"),
            (
                "/api/v1/pods?labelSelector=a in (b)&limit=1#x",
                "/api/v1/pods?labelSelector=a+in+%28b%29&limit=1%23x",
            ),
        ] {
            assert_eq!(ApiPath::parse(written).unwrap().url(), sent);
        }
        for written in [
            "",
            "/metrics",
            "https://other.example/api/v1/pods",
            "/api/v1/namespaces//secrets",
            "/api/v1/namespaces/a/../b/secrets",
            "/api/v1/namespaces/a/%2e%2e",
            "/api/v1/namespaces/a%2Fsecrets",
            "/api/v1/namespaces/a/pods/b/log",
            "/api/v1/nodes/a/proxy/pods",
            "/api/v1/watch/pods",
            "/api/v1/pods?w%61tch=1",
            "/apis/a%3Fb/v1/pods",
        ] {
            assert!(ApiPath::parse(written).is_err(), "{written}");
        }
    }
}

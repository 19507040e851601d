//! Calls to the API server that a program gives in parts. A part may come from the object, so none can reshape the path.

use percent_encoding::utf8_percent_encode;
use serde_json::{Value, json};
use stile_lang::go_url::RESERVED;

use super::{ClusterCall, Hidden, LabelTest, LookedUp, LookupError, Tenancy, list};

const REVIEWS: &str = "authorization.k8s.io/v1";

/// The objects of one resource, in one namespace or in all.
#[derive(Clone, Copy, Debug)]
pub struct Collection<'a> {
    /// The API version, such as `apps/v1`.
    pub api_version: &'a str,
    /// The plural name, such as `deployments`.
    pub plural: &'a str,
    /// The namespace. It is empty for a cluster-scoped resource, and for every namespace.
    pub namespace: &'a str,
}

impl Collection<'_> {
    /// The call for one object.
    pub fn get(self, name: &str) -> Result<ClusterCall, LookupError> {
        Ok(call(format!("{}/{}", self.path()?, segment("name", name)?), None))
    }

    /// The call for the objects whose labels pass every test, and that have the name if one is given.
    pub fn list(self, name: Option<&str>, labels: &[LabelTest]) -> Result<ClusterCall, LookupError> {
        if labels.iter().any(|test| test.check_syntax().is_err()) {
            return Err(LookupError("the selector has a key or a value that no label can have".to_owned()));
        }
        // A name may hold the signs of a selector, which a backslash escapes.
        let escaped = |name: &str| name.replace('\\', "\\\\").replace(',', "\\,").replace('=', "\\=");
        let selectors = [
            name.map(|name| {
                format!("fieldSelector=metadata.name={}", utf8_percent_encode(&escaped(name), RESERVED))
            }),
            (!labels.is_empty()).then(|| format!("labelSelector={}", list(labels, ","))),
        ];
        let query = Vec::from_iter(selectors.into_iter().flatten()).join("&");
        Ok(call(self.path()? + if query.is_empty() { "" } else { "?" } + &query, None))
    }

    /// The call that sends an object.
    pub fn post(self, body: &Value) -> Result<ClusterCall, LookupError> {
        Ok(call(self.path()?, Some(body)))
    }

    fn path(self) -> Result<String, LookupError> {
        let mut path = match self.api_version.split_once('/') {
            Some((group, version)) => {
                format!("/apis/{}/{}", segment("API group", group)?, segment("API version", version)?)
            }
            None => format!("/api/{}", segment("API version", self.api_version)?),
        };
        if !self.namespace.is_empty() {
            path = format!("{path}/namespaces/{}", segment("namespace", self.namespace)?);
        }
        Ok(format!("{path}/{}", segment("resource", self.plural)?))
    }
}

impl ClusterCall {
    /// Asks whether a user has a right. `spec` is that of a SubjectAccessReview, and the verdict is in the answer's
    /// `status`. A tenant gets an answer only about its own namespace.
    pub fn access_review(tenancy: &Tenancy, spec: &Value) -> Self {
        let asked = spec.pointer("/resourceAttributes/namespace").and_then(Value::as_str);
        let (kind, resource, metadata) = match tenancy {
            Tenancy::Namespace(own) if asked == Some(own) => (
                "LocalSubjectAccessReview",
                format!("namespaces/{own}/localsubjectaccessreviews"),
                json!({"namespace": own}),
            ),
            _ => ("SubjectAccessReview", "subjectaccessreviews".to_owned(), json!({})),
        };
        let review = json!({"apiVersion": REVIEWS, "kind": kind, "metadata": metadata, "spec": spec});
        call(format!("/apis/{REVIEWS}/{resource}"), Some(&review))
    }
}

impl LookedUp {
    /// What [`ClusterCall::access_review`] may ask for a tenant, whose rights are the only ones that are checked.
    pub fn access_review() -> Self {
        let outline = format!("/apis/{REVIEWS}/namespaces/{}/localsubjectaccessreviews", Self::VARIABLE);
        Self::Path { outline, is_post: true }
    }
}

fn call(path: String, body: Option<&Value>) -> ClusterCall {
    ClusterCall::new(Hidden(path), body.map(|it| Hidden(it.to_string())))
}

/// Whether a text can be one segment of a path.
pub(super) fn is_segment(text: &str) -> bool {
    !matches!(text, "" | "." | "..") && !text.contains(['/', '%', '?']) && text.trim() == text
}

/// The error does not quote the text, which may have come out of a Secret.
fn segment<'t>(what: &str, text: &'t str) -> Result<&'t str, LookupError> {
    if !is_segment(text) {
        return Err(LookupError(format!("the {what} to look up is empty, or cannot be part of a path")));
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_reshapes_the_path() {
        let maps = Collection { api_version: "v1", plural: "configmaps", namespace: "shop" };
        assert_eq!(maps.get("a").unwrap().path.0, "/api/v1/namespaces/shop/configmaps/a");
        for name in ["", " ", "..", "a/status", "?limit=1", "%2e"] {
            assert!(maps.get(name).is_err(), "{name}");
        }
        assert!(Collection { namespace: "shop/secrets", ..maps }.get("a").is_err());
        assert!(Collection { api_version: "apps/v1/x", ..maps }.get("a").is_err());
        let widening = LabelTest { key: "a".into(), one_of: Some(vec!["b&limit=1".into()]), negated: false };
        assert!(maps.list(None, &[widening]).is_err());
        assert_eq!(
            maps.list(Some("a,b&c"), &[]).unwrap().path.0,
            "/api/v1/namespaces/shop/configmaps?fieldSelector=metadata.name=a%5C%2Cb%26c"
        );
    }
}

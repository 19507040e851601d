//! The paths under which the API server calls Stile, and what a stranger gets there.

use serde_json::Value;

/// A review that any Stile can answer.
pub const REVIEW: &str = r#"{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
    "uid": "1", "kind": {"group": "", "version": "v1", "kind": "ConfigMap"}, "operation": "CREATE", "namespace": "default",
    "object": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "forged"}}}}"#;

/// The path of a webhook entry's URL or Service.
pub fn called_path(entry: &Value) -> String {
    let text = |pointer| entry.pointer(pointer).and_then(Value::as_str);
    let of_url =
        text("/clientConfig/url").and_then(|url| url.splitn(4, '/').nth(3)).map(|path| format!("/{path}"));
    of_url.unwrap_or_else(|| text("/clientConfig/service/path").unwrap_or_default().to_owned())
}

/// The random part of a path, if it has one.
pub fn secret_in(path: &str) -> Option<&str> {
    path.split('/').find_map(|segment| segment.strip_prefix("secret-"))
}

/// The status that [`REVIEW`] gets at a URL.
pub fn review_status(url: &str) -> anyhow::Result<u16> {
    Ok(trusting_client()?.post(url).body(REVIEW).send()?.status().as_u16())
}

/// A client for servers on loopback, whose certificates are not what is tested.
pub fn trusting_client() -> reqwest::Result<reqwest::blocking::Client> {
    reqwest::blocking::Client::builder().no_proxy().danger_accept_invalid_certs(true).build()
}

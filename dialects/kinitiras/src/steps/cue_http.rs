//! The one HTTP call that a CUE program may describe under `processing.http`.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::Value;
use stile_engine::model::{Hidden, HttpCall, HttpOptions};

const TIMEOUT: Duration = Duration::from_secs(3);

/// The call, or which of its fields is wrong. No message quotes a value.
pub(super) fn call(description: &Value, options: &HttpOptions) -> Result<HttpCall, String> {
    let name = |pointer: &str| format!("`processing.http{}`", pointer.replace('/', "."));
    let text = |pointer: &str| match description.pointer(pointer) {
        Some(Value::String(text)) => Ok(Some(Hidden(text.clone()))),
        Some(_) => Err(format!("{} must be a string", name(pointer))),
        None => Ok(None),
    };
    let required = |pointer: &str| text(pointer)?.ok_or_else(|| format!("{} is missing", name(pointer)));
    let headers = match description.pointer("/request/header") {
        None => BTreeMap::from([("Content-Type".to_owned(), Hidden("application/json".to_owned()))]),
        Some(headers) => {
            let header =
                |(name, value): (&String, &Value)| Some((name.clone(), Hidden(value.as_str()?.to_owned())));
            let headers = headers.as_object().and_then(|headers| headers.iter().map(header).collect());
            headers.ok_or_else(|| format!("{} must be a struct of strings", name("/request/header")))?
        }
    };
    let ca_bundle =
        text("/tls_config/ca")?.map(|Hidden(bundle)| bundle).or_else(|| options.ca_bundle.clone());
    Ok(HttpCall {
        method: required("/method")?.0,
        url: required("/url")?,
        headers,
        body: text("/request/body")?,
        auth: None,
        client_identity: text("/tls_config/client_crt")?.zip(text("/tls_config/client_key")?),
        wants_only_body: false,
        timeout: options.timeout.unwrap_or(TIMEOUT),
        options: HttpOptions { ca_bundle, ..options.clone() },
    })
}

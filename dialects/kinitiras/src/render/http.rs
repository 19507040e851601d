//! The `http` block of a reference.

use std::time::Duration;

use http::{HeaderName, HeaderValue};
use stile_api::kinitiras::{self, HttpAuth, HttpMethod};
use stile_dialect::duration;
use stile_engine::model::{BearerAuth, Hidden, Login};

use super::selectors::given;
use super::{RuleContext, references};
use crate::normalized::{HttpRequest, Text, TextPart};

const DEFAULT_TOKEN_LIFETIME: Duration = Duration::from_secs(5 * 60);

pub(super) fn request(
    request: &kinitiras::HttpRequest,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Option<HttpRequest> {
    let url = references::text(
        request.url.as_deref().unwrap_or_default(),
        format!("{field}.url"),
        context.findings,
    )?;
    let origin = context.findings.accept(format!("{field}.url"), origin(&url))?;
    context.check_url(origin, format!("{field}.url"));
    for (name, value) in &request.header {
        if HeaderName::try_from(name).is_err() || HeaderValue::try_from(value).is_err() {
            context.findings.error(format!("{field}.header[{name}]"), "cannot be sent as a header");
        }
    }
    let params = request.params.iter().map(|(name, value)| {
        Some((
            name.clone(),
            Hidden(references::text(value, format!("{field}.params[{name}]"), context.findings)?),
        ))
    });
    Some(HttpRequest {
        method: if request.method == Some(HttpMethod::Post) { "POST" } else { "GET" }.to_owned(),
        params: params.collect::<Option<_>>()?,
        headers: request.header.iter().map(|(name, value)| (name.clone(), Hidden(value.clone()))).collect(),
        body: request.body.as_ref().map(|body| Hidden(body.to_string())),
        auth: request.auth.as_ref().map(|auth| bearer_auth(auth, &format!("{field}.auth"), context)),
        url,
    })
}

/// The start of a URL, up to its first placeholder, which must come after the host.
fn origin(url: &Text) -> Result<&str, &'static str> {
    let is_past_host = |start: &str| {
        start
            .split_once("://")
            .is_some_and(|(_, rest)| rest.trim_start_matches(['/', '\\']).contains(['/', '?', '#']))
    };
    match url.0.as_slice() {
        [] => Err("is required"),
        [TextPart::Literal(whole)] => Ok(whole),
        [TextPart::Literal(start), ..] if is_past_host(start) => Ok(start),
        _ => Err("a placeholder cannot be part of the host: it must come after the `/` or `?` that ends it"),
    }
}

fn bearer_auth(auth: &HttpAuth, field: &str, context: &mut RuleContext<'_>) -> BearerAuth {
    let hidden = |text: &Option<String>| given(text).cloned().map(Hidden);
    let static_token = hidden(&auth.static_token);
    let login = given(&auth.auth_url).filter(|_| static_token.is_none()).map(|url| {
        context.check_url(url, format!("{field}.authUrl"));
        let lifetime = given(&auth.expire_duration)
            .and_then(|text| context.findings.accept(format!("{field}.expireDuration"), duration(text)));
        Login {
            url: url.clone(),
            username: hidden(&auth.username).unwrap_or_default(),
            password: hidden(&auth.password).unwrap_or_default(),
            lifetime: lifetime.filter(|lifetime| !lifetime.is_zero()).unwrap_or(DEFAULT_TOKEN_LIFETIME),
        }
    });
    let auth = BearerAuth { static_token, login, spare_token: hidden(&auth.token) };
    if matches!(auth, BearerAuth { static_token: None, login: None, spare_token: None })
        && context.policy.http.credentials_secret.is_none()
    {
        context.findings.warn(field, "has no staticToken, authUrl or token, so every call fails");
    }
    auth
}

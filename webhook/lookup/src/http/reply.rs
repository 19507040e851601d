//! What a service answered, and what a rule sees of that.

use http::StatusCode;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value};
use stile_engine::model::{Found, HttpCall, LookupError, MAX_JSON_VALUES, parse_json};

pub(crate) struct Reply {
    pub(crate) host: String,
    pub(crate) status: StatusCode,
    pub(crate) headers: HeaderMap,
    pub(super) trailers: HeaderMap,
    pub(crate) body: Vec<u8>,
}

impl Reply {
    /// What a rule sees of the reply, which for a 404 is nothing. Any other failure is an error, whatever its body
    /// says: a block list that is down must not look empty. A Kyverno call fails on a 404 too.
    pub(super) fn answer_to(&self, call: &HttpCall) -> Found {
        let answer = match self.status {
            StatusCode::NOT_FOUND if !call.wants_only_body => return Ok(None),
            status if !status.is_success() => return Err(self.fault("")),
            _ if call.wants_only_body => self.json("JSON")?,
            _ => self.document()?,
        };
        Ok(Some(answer.into()))
    }

    pub(super) fn location(&self) -> Option<&HeaderValue> {
        self.headers.get(header::LOCATION).filter(|_| matches!(self.status.as_u16(), 301..=303 | 307 | 308))
    }

    pub(super) fn fault(&self, detail: &str) -> LookupError {
        LookupError(format!("{} answered {}{detail}", self.host, self.status))
    }

    pub(super) fn object(&self) -> Result<Map<String, Value>, LookupError> {
        const WANTED: &str = "a JSON object";
        match self.json(WANTED)? {
            Value::Object(members) => Ok(members),
            _ => Err(self.fault(&format!(", and not with {WANTED}"))),
        }
    }

    fn document(&self) -> Result<Value, LookupError> {
        let parts = [
            ("body", self.object()?.into()),
            ("header", fields(&self.headers)),
            ("trailer", fields(&self.trailers)),
        ];
        Ok(Value::from_iter(parts))
    }

    fn json(&self, wanted: &str) -> Result<Value, LookupError> {
        parse_json(&self.body, MAX_JSON_VALUES).map_err(|error| {
            if error.is_data() {
                self.fault(&format!(", but {error}"))
            } else {
                self.fault(&format!(", and not with {wanted}"))
            }
        })
    }
}

/// The headers as JSON: each name as Go spells it, such as `X-Request-Id`, with the list of its values.
fn fields(headers: &HeaderMap) -> Value {
    let capitalised = |word: &str| {
        word.split_at_checked(1).map(|(first, rest)| first.to_uppercase() + rest).unwrap_or_default()
    };
    let field = |name: &HeaderName| {
        let values = headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        (name.as_str().split('-').map(capitalised).collect::<Vec<_>>().join("-"), values.collect::<Value>())
    };
    headers.keys().map(field).collect()
}

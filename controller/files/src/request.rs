//! Makes the request that an API server would send for an object.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use stile_api::kinds::split_api_version;
use stile_engine::model::{JsonText, Operation, Request};

use crate::{Error, File, Manifest, Place, Spooled};

/// What a client does with an object, and who it is.
#[derive(Clone, Copy, Debug)]
pub struct Submission<'a> {
    /// The operation of the request.
    pub operation: Operation,
    /// The stored object that an UPDATE replaces. Without one, that is the object itself.
    pub old: Option<&'a Manifest>,
    /// The user who sends the request.
    pub user: Option<&'a str>,
    /// The groups of the user who sends the request.
    pub groups: &'a [String],
    /// The subresource that the request is for, or an empty string.
    pub subresource: &'a str,
    /// The namespace of an object that names none.
    pub default_namespace: &'a str,
}

/// The request of an AdmissionReview, as text that a [`Request`] can borrow.
#[derive(Debug)]
pub struct Input {
    /// Where its object or its review stands.
    pub place: Place,
    /// Three lines of JSON: the request without its objects, and then each of those, so that they need not be
    /// searched for. The line of an object is empty if it is still in the request, as a null is.
    request: String,
    /// Whether the request was given whole, so that its objects are to get no defaults.
    pub(crate) is_review: bool,
    /// Whether its object was read from a cluster, and so has been through admission before.
    is_stored: bool,
}

impl Input {
    /// The request for an object. An AdmissionReview brings its own, and `submission` is then not read.
    pub fn new(resource: Manifest, submission: &Submission<'_>) -> Result<Self, Error> {
        let place = resource.place.clone();
        if !resource.is_review() {
            return Ok(Self {
                is_review: false,
                ..Self::of_request(place, &submission.request_for(resource))?
            });
        }
        let request =
            resource.value.get("request").ok_or_else(|| place.fault("the review has no request"))?;
        let input = Self::of_request(place, request)?;
        // Only a request that a user wrote can be malformed.
        input.request()?;
        Ok(input)
    }

    /// The request for an object that a cluster stores under the resource `plural`. Messages call it `title`.
    pub fn of_stored(
        title: &str,
        plural: &str,
        value: Value,
        submission: &Submission<'_>,
    ) -> Result<Self, Error> {
        let place = Place::of_document(&File::of_text(Path::new(title), ""), 1, 0);
        let manifest = Manifest { place: place.clone(), value };
        let (group, version) = split_api_version(manifest.api_version());
        let resource = json!({"group": group, "version": version, "resource": plural});
        // A stored object names its namespace, unless its kind has none.
        let mut request = Submission { default_namespace: "", ..*submission }.request_for(manifest);
        if let Value::Object(request) = &mut request {
            request.insert("resource".to_owned(), resource);
        }
        Ok(Self { is_review: false, is_stored: true, ..Self::of_request(place, &request)? })
    }

    /// A request as an AdmissionReview holds it.
    pub fn of_request(place: Place, request: &Value) -> Result<Self, Error> {
        Ok(Self {
            request: as_lines(request).map_err(|error| place.fault(error))?,
            place,
            is_review: true,
            is_stored: false,
        })
    }

    /// The request as it was written, with no defaults.
    pub fn request(&self) -> Result<Request<'_>, Error> {
        let malformed =
            |cause: &dyn std::fmt::Display| self.place.fault(format!("malformed AdmissionReview: {cause}"));
        let mut lines = self.request.split('\n');
        let mut request: Request<'_> =
            serde_json::from_str(lines.next().unwrap_or_default()).map_err(|error| malformed(&error))?;
        for (object, line) in [&mut request.object, &mut request.old_object].into_iter().zip(lines) {
            if !line.is_empty() {
                *object = Some(JsonText::new(line));
            }
        }
        let is_stored = self.is_stored && request.operation == Operation::Create;
        Request { is_stored, ..request }.checked().map_err(|error| malformed(&error))
    }
}

fn as_lines(request: &Value) -> serde_json::Result<String> {
    let Value::Object(members) = request else { return serde_json::to_string(request) };
    let mut rest: BTreeMap<_, _> = members.iter().map(|(key, member)| (key.as_str(), member)).collect();
    let mut take = |key| match request.get(key).filter(|object| object.is_object()) {
        Some(_) => serde_json::to_string(&rest.remove(key)),
        None => Ok(String::new()),
    };
    let (object, old_object) = (take("object")?, take("oldObject")?);
    Ok([serde_json::to_string(&rest)?, object, old_object].join("\n"))
}

impl Spooled for Input {
    fn into_record(self) -> (Place, String) {
        let flags = [self.is_review, self.is_stored].map(|flag| if flag { "1" } else { "0" });
        (self.place, self.request + &flags.concat())
    }

    fn from_record(place: Place, mut text: String) -> Result<Self, Error> {
        let [is_stored, is_review] = [text.pop(), text.pop()].map(|flag| flag == Some('1'));
        Ok(Self { place, request: text, is_review, is_stored })
    }
}

impl Manifest {
    /// Whether it is an AdmissionReview.
    pub fn is_review(&self) -> bool {
        (split_api_version(self.api_version()).0, self.kind()) == ("admission.k8s.io", "AdmissionReview")
    }
}

impl Submission<'_> {
    /// The request for an object, as an AdmissionReview holds it.
    pub fn request_for(&self, resource: Manifest) -> Value {
        let (group, version) = split_api_version(resource.api_version());
        let namespace = resource.namespace(self.default_namespace);
        let mut request = json!({
            "uid": "",
            "kind": {"group": group, "version": version, "kind": resource.kind()},
            "subResource": self.subresource,
            "name": resource.name(),
            "namespace": namespace,
            "operation": self.operation,
            "userInfo": {"username": self.user, "groups": self.groups},
        });
        let options = match self.operation {
            Operation::Create => Some("CreateOptions"),
            Operation::Update => Some("UpdateOptions"),
            Operation::Delete => Some("DeleteOptions"),
            Operation::Connect => None,
        };
        let options =
            options.map(|kind| ("options".to_owned(), json!({"apiVersion": "meta.k8s.io/v1", "kind": kind})));
        let (old_object, object) = match self.operation {
            Operation::Create | Operation::Connect => (Value::Null, resource.value),
            Operation::Delete => (resource.value, Value::Null),
            // A stored object always has its namespace.
            Operation::Update => {
                (self.old.unwrap_or(&resource).in_namespace(namespace.unwrap_or_default()), resource.value)
            }
        };
        // `json!` would copy them.
        if let Value::Object(request) = &mut request {
            request.extend([("oldObject".to_owned(), old_object), ("object".to_owned(), object)]);
            request.extend(options);
        }
        request
    }
}

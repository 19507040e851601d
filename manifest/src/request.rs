//! Makes the request that an API server would send for an object.

use std::collections::BTreeMap;

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use stile_api::kinds::split_api_version;
use stile_api::normalized::Operation;
use stile_engine::Request;

use crate::{Error, Manifest, Place};

/// What a client does with an object, and who it is.
#[derive(Clone, Copy, Debug)]
pub struct Submission<'a> {
    /// What is done.
    pub operation: Operation,
    /// The stored object that an UPDATE replaces. Without one, that is the object itself.
    pub old: Option<&'a Manifest>,
    /// Who asks.
    pub user: Option<&'a str>,
    /// That user's groups.
    pub groups: &'a [String],
    /// Empty unless the request is for a subresource.
    pub subresource: &'a str,
    /// The namespace of an object that names none.
    pub default_namespace: &'a str,
}

/// The request of an AdmissionReview, as text that a [`Request`] can borrow.
#[derive(Debug)]
pub struct Input {
    /// Where its object or its review stands.
    pub place: Place,
    request: Box<RawValue>,
}

impl Input {
    /// The request for an object. An AdmissionReview brings its own, and `submission` is then not read.
    pub fn new(resource: &Manifest, submission: &Submission<'_>) -> Result<Self, Error> {
        let place = &resource.place;
        match resource.value.get("request") {
            _ if !resource.is_review() => {
                // The object is written from where it stands, since a copy costs as much as writing it.
                let (envelope, object) = submission.parts(resource);
                let members =
                    envelope.as_object().into_iter().flatten().map(|(key, member)| (key.as_str(), member));
                let request: BTreeMap<_, _> = members.chain([("object", object)]).collect();
                Self::of_text(place, to_raw_value(&request))
            }
            Some(request) => Self::of_request(place, request),
            None => Err(place.fault("the review has no request")),
        }
    }

    /// A request as an AdmissionReview holds it.
    pub fn of_request(place: &Place, request: &Value) -> Result<Self, Error> {
        Self::of_text(place, to_raw_value(request))
    }

    fn of_text(place: &Place, request: serde_json::Result<Box<RawValue>>) -> Result<Self, Error> {
        let request = request.map_err(|error| place.fault(error))?;
        let input = Self { place: place.clone(), request };
        input.request()?;
        Ok(input)
    }

    /// What the engine decides on.
    pub fn request(&self) -> Result<Request<'_>, Error> {
        let malformed =
            |cause: &dyn std::fmt::Display| self.place.fault(format!("malformed AdmissionReview: {cause}"));
        let request: Request<'_> =
            serde_json::from_str(self.request.get()).map_err(|error| malformed(&error))?;
        request.checked().map_err(|error| malformed(&error))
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
    pub fn request_for(&self, resource: &Manifest) -> Value {
        let (mut request, object) = self.parts(resource);
        request.as_object_mut().map(|request| request.insert("object".to_owned(), object.clone()));
        request
    }

    /// The request without its object, and that object.
    fn parts<'r>(&self, resource: &'r Manifest) -> (Value, &'r Value) {
        let (group, version) = split_api_version(resource.api_version());
        let namespace = resource.namespace(self.default_namespace);
        let envelope = json!({
            "uid": "",
            "kind": {"group": group, "version": version, "kind": resource.kind()},
            "subResource": self.subresource,
            "name": resource.name(),
            "namespace": namespace,
            "operation": self.operation,
            "userInfo": {"username": self.user, "groups": self.groups},
            "oldObject": match self.operation {
                Operation::Create | Operation::Connect => Value::Null,
                Operation::Delete => resource.value.clone(),
                // A stored object always has its namespace.
                Operation::Update => self.old.unwrap_or(resource).in_namespace(namespace.unwrap_or_default()),
            },
        });
        (envelope, if self.operation == Operation::Delete { &Value::Null } else { &resource.value })
    }
}

impl Place {
    fn fault(&self, message: impl ToString) -> Error {
        Error::Content { place: self.to_string(), message: message.to_string() }
    }
}

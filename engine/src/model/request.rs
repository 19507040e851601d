//! The request of an AdmissionReview, with its objects left as text until a rule needs them.

use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use stile_api::kinds::split_api_version;
use stile_api::schema::Schema;

use super::{JsonText, Operation};

/// What the API server asks about. Call [`Request::checked`] on one that came from outside.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request<'a> {
    /// Names this call, and must be echoed in the reply.
    pub uid: String,
    /// The kind of the payload, after any conversion. Rules match and patch by this one.
    pub kind: GroupVersionKind,
    /// The resource that is being written. An object from a file has none, since only an API server knows it.
    #[serde(default)]
    pub resource: Option<Resource>,
    /// The subresource, which is empty if the request is for the resource itself.
    #[serde(default, deserialize_with = "text_or_null")]
    pub sub_resource: String,
    /// The name of the object, which is empty while it has yet to be generated.
    #[serde(default, deserialize_with = "text_or_null")]
    pub name: String,
    /// The namespace as the API server sent it. [`Request::object_namespace`] gives the one that the object is in.
    #[serde(default, deserialize_with = "text_or_null")]
    pub namespace: String,
    /// What is being done.
    pub operation: Operation,
    /// Who is asking.
    #[serde(default, borrow)]
    pub user_info: Option<JsonText<'a>>,
    /// The new object. A DELETE has none.
    #[serde(default, borrow)]
    pub object: Option<JsonText<'a>>,
    /// The stored object, for UPDATE and DELETE.
    #[serde(default, borrow)]
    pub old_object: Option<JsonText<'a>>,
    /// Whether the result will be thrown away.
    #[serde(default)]
    pub dry_run: Option<bool>,
    /// The options of the operation.
    #[serde(default, borrow)]
    pub options: Option<JsonText<'a>>,
    /// The kind that the client sent, before any conversion.
    #[serde(default, borrow)]
    pub request_kind: Option<JsonText<'a>>,
    /// The resource that the client called, before any conversion.
    #[serde(default, borrow)]
    pub request_resource: Option<JsonText<'a>>,
    /// The subresource that the client called, before any conversion.
    #[serde(default, borrow)]
    pub request_sub_resource: Option<JsonText<'a>>,
    /// Whether the object of a CREATE is one that is stored already, as in a scan.
    #[serde(skip)]
    pub is_stored: bool,
    /// Whether the caller is known to be an API server, which may call a second time for the same write.
    #[serde(skip)]
    pub is_from_an_api_server: bool,
    /// If the API server has converted the write for this call, the versions in which other calls show it.
    #[serde(skip)]
    pub other_versions: Vec<String>,
    /// The tiers that this call is for, if other calls are for the rest.
    #[serde(skip)]
    pub tiers: Option<RangeInclusive<i16>>,
}

/// The API group, the version and the kind of an object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
pub struct GroupVersionKind {
    /// The API group, which is empty for the core group.
    #[serde(default, deserialize_with = "text_or_null")]
    pub group: String,
    /// The API version, such as `v1`.
    pub version: String,
    /// The kind, such as `Pod`.
    pub kind: String,
}

/// A collection of the API server.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Resource {
    /// The API group, which is empty for the core group.
    pub group: String,
    /// The API version, such as `v1`.
    pub version: String,
    /// The plural name of the resource, such as `pods`.
    pub resource: String,
}

/// Why a request cannot have come from an API server.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a {operation} request needs a JSON object as its `{field}`")]
pub struct MalformedRequest {
    operation: Operation,
    field: &'static str,
}

impl<'a> Request<'a> {
    /// The CREATE by nobody as which a stored object is judged. An object from a file has no `plural`.
    pub fn of_stored(
        api_version: &str,
        kind: &str,
        plural: Option<&str>,
        namespace: Option<&str>,
        name: &str,
        object: &'a RawValue,
    ) -> Self {
        let (group, version) = split_api_version(api_version);
        let is_namespace = group.is_empty() && kind == "Namespace";
        let (group, version) = (group.to_owned(), version.to_owned());
        Self {
            uid: String::new(),
            resource: plural.map(|plural| Resource {
                group: group.clone(),
                version: version.clone(),
                resource: plural.to_owned(),
            }),
            kind: GroupVersionKind { group, version, kind: kind.to_owned() },
            sub_resource: String::new(),
            namespace: namespace.or(is_namespace.then_some(name)).unwrap_or_default().to_owned(),
            name: name.to_owned(),
            operation: Operation::Create,
            user_info: None,
            object: Some(object.into()),
            old_object: None,
            dry_run: None,
            options: None,
            request_kind: None,
            request_resource: None,
            request_sub_resource: None,
            is_stored: true,
            is_from_an_api_server: false,
            other_versions: Vec::new(),
            tiers: None,
        }
    }

    /// Refuses a request with nothing to decide on, and fills in the name that `deletecollection` omits.
    pub fn checked(mut self) -> Result<Self, MalformedRequest> {
        let is_delete = self.operation == Operation::Delete;
        self.admitted_object().filter(|raw| raw.get().starts_with('{')).ok_or(MalformedRequest {
            operation: self.operation,
            field: if is_delete { "oldObject" } else { "object" },
        })?;
        if is_delete && self.name.is_empty() {
            self.name = self.object_name().map(|object| object.name).unwrap_or_default();
        }
        Ok(self)
    }

    /// The name that the object itself gives, which a request may lack. The rest of the object is skipped.
    pub fn object_name(&self) -> Option<ObjectName> {
        #[derive(Deserialize)]
        struct Object {
            metadata: ObjectName,
        }
        serde_json::from_str::<Object>(self.admitted_object()?.get()).ok().map(|object| object.metadata)
    }

    /// The object that rules see: the new one, or for a DELETE the one that is going.
    pub fn admitted_object(&self) -> Option<JsonText<'a>> {
        if self.operation == Operation::Delete { self.old_object } else { self.object }
    }

    /// Whether the object may hold what the rules did to it before.
    pub(crate) fn may_hold_earlier_work(&self) -> bool {
        self.operation == Operation::Update || self.is_stored
    }

    /// The namespace that the object lives in. A Namespace has none, though its request names itself.
    pub fn object_namespace(&self) -> Option<&str> {
        (!self.namespace.is_empty() && !self.is_core("Namespace")).then_some(&self.namespace)
    }

    /// The namespace that a `namespaceSelector` tests: the object's, or a Namespace itself.
    pub fn selected_namespace(&self) -> &str {
        if self.is_core("Namespace") { &self.name } else { &self.namespace }
    }

    /// Marks a call that only the rules for the converted version are to answer. `earlier` are the versions to which
    /// the same write is converted before it.
    pub fn mark_converted(&mut self, earlier: Vec<String>) {
        let written = self.request_resource.and_then(|raw| serde_json::from_str::<Resource>(raw.get()).ok());
        self.other_versions = earlier;
        self.other_versions.push(written.unwrap_or_default().version);
    }

    /// Kubernetes' schema for the kind of the payload.
    pub fn schema(&self) -> &'static Schema {
        Schema::of_kind(&self.kind.group, &self.kind.version, &self.kind.kind)
    }

    /// Whether the request is for the eviction of a Pod.
    pub(crate) fn is_eviction(&self) -> bool {
        self.kind.kind == "Eviction" && self.kind.group == "policy" && self.operation == Operation::Create
    }

    /// Whether the payload is this kind of the core API group.
    pub fn is_core(&self, kind: &str) -> bool {
        self.kind.group.is_empty() && self.kind.kind == kind
    }
}

/// What tells one object from the others of its kind and namespace.
#[derive(Deserialize)]
pub struct ObjectName {
    /// The object's `metadata.name`.
    pub name: String,
    /// The object's `metadata.uid`, if it has one yet.
    pub uid: Option<String>,
}

fn text_or_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

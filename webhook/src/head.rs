//! The head of a review: all that it says beside its objects. An API server writes that first, so it is known before a
//! large body has been read, and also of one that never arrives whole.

use std::sync::Arc;

use serde_json::value::RawValue;
use stile_api::kinds::PolicyKind;
use stile_engine::model::{GroupVersionKind, JsonText};

/// No API server gives a longer value to any of the members that are read here.
const MAX_MEMBER_BYTES: usize = 4 << 10;

#[derive(Default)]
pub(crate) struct Head {
    pub(crate) uid: Option<String>,
    pub(crate) kind: Option<GroupVersionKind>,
    pub(crate) namespace: Option<String>,
    api_version: Option<String>,
    operation: Option<String>,
    sub_resource: Option<String>,
    name: Option<String>,
    /// The resource that is written, as JSON. Only a throttled call needs it taken apart.
    resource: Option<Box<RawValue>>,
    /// The resource that the client called before any conversion, as JSON.
    request_resource: Option<Box<RawValue>>,
    /// Whether more of the body can tell nothing new.
    is_complete: bool,
}

/// A group of calls that share one part of the turns and the pools, like a flow in API Priority and Fairness.
/// Cluster-scoped objects count as being in the namespace with the empty name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Flow {
    /// Reviews that are still arriving, and have not named a namespace so far.
    Unknown,
    Objects(Arc<str>),
    /// Writes of a namespace's policies. They are apart from its objects, so that a slow policy can be repaired while
    /// it is flooded.
    Policies(Arc<str>),
    /// Bindings of a namespace's Pods. They are apart from its objects, because the scheduler waits for them.
    Bindings(Arc<str>),
}

impl Head {
    /// Reads the members that have arrived so far. `is_whole` says that no more of the body will come.
    pub(crate) fn read(&mut self, body: &[u8], is_whole: bool) {
        if self.is_complete {
            return;
        }
        let text = str::from_utf8(body).or_else(|cut| str::from_utf8(body.split_at(cut.valid_up_to()).0));
        let text = text.unwrap_or_default();
        let version = JsonText::members(text, None).find(|(key, _)| *key == "apiVersion");
        self.api_version = version.and_then(|(_, value)| parse(value));
        for (key, value) in JsonText::members(text, Some("request")) {
            match key {
                "uid" => self.uid = parse(value),
                "kind" => self.kind = parse(value),
                "namespace" => self.namespace = parse(value),
                "operation" => self.operation = parse(value),
                "subResource" => self.sub_resource = parse(value),
                "name" => self.name = parse(value),
                "resource" => self.resource = parse(value),
                "requestResource" => self.request_resource = parse(value),
                _ => continue,
            }
            // An API server writes the other members, if it has them, before `operation`.
            if self.kind.is_some()
                && [&self.api_version, &self.uid, &self.namespace, &self.operation]
                    .iter()
                    .all(|it| it.is_some())
            {
                self.is_complete = true;
                return;
            }
        }
        self.is_complete = is_whole;
    }

    pub(crate) fn flow(&self) -> Flow {
        if self.namespace.is_none() && !self.is_complete {
            return Flow::Unknown;
        }
        let namespace = self.namespace.as_deref().unwrap_or_default();
        match self.kind.as_ref().map(|kind| (kind.group.as_str(), kind.kind.as_str())) {
            // Its request names it, and a share for each name would be no limit.
            Some(("", "Namespace")) => Flow::Objects("".into()),
            Some(("", "Binding")) => Flow::Bindings(namespace.into()),
            Some((group, kind)) if PolicyKind::find(group, kind).is_some() => {
                Flow::Policies(namespace.into())
            }
            _ => Flow::Objects(namespace.into()),
        }
    }

    /// A review with empty objects, and with every member that decides which policies cover it. That review is
    /// malformed if too little of the body has been read.
    pub(crate) fn without_objects(&self) -> String {
        let kind = self
            .kind
            .as_ref()
            .map(|it| serde_json::json!({"group": it.group, "version": it.version, "kind": it.kind}));
        let request = serde_json::json!({
            "uid": self.uid,
            "kind": kind,
            "namespace": self.namespace,
            "operation": self.operation,
            "subResource": self.sub_resource,
            "name": self.name,
            "resource": self.resource,
            "requestResource": self.request_resource,
            "object": {},
            "oldObject": {},
        });
        serde_json::json!({"apiVersion": self.api_version, "kind": "AdmissionReview", "request": request})
            .to_string()
    }
}

fn parse<T: serde::de::DeserializeOwned>(value: JsonText<'_>) -> Option<T> {
    serde_json::from_str(Some(value.get()).filter(|text| text.len() <= MAX_MEMBER_BYTES)?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::review::Review;

    #[test]
    fn the_start_of_a_review_tells_where_the_write_is_going() {
        let start = r#"{"kind":"AdmissionReview","apiVersion":"admission.k8s.io/v1","request":{"uid":"u",
            "kind":{"group":"autoscaling","version":"v1","kind":"Scale"},
            "resource":{"group":"zoo.example","version":"v2","resource":"mice"},"subResource":"scale",
            "requestResource":{"group":"zoo.example","version":"v1","resource":"mice"},
            "name":"a","namespace":"b","operation":"UPDATE","object":{"spec":"#;
        let mut head = Head::default();
        head.read(start.as_bytes(), false);
        let (text, mut rest) = (head.without_objects(), String::new());
        let mut request = Review::parse(text.as_bytes(), &mut rest).unwrap().request;
        request.mark_converted(Vec::new());
        assert_eq!(request.other_versions, ["v1"]);
        assert_eq!(
            [request.resource.unwrap().resource, request.sub_resource, request.name, request.namespace],
            ["mice", "scale", "a", "b"]
        );
    }
}

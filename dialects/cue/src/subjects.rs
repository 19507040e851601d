//! What a program is run on in one request: the object, its pod template, or both.

use std::borrow::Cow;

use serde_json::{Map, Value, json};
use stile_api::kinds::WORKLOADS;
use stile_api::schema::Schema;
use stile_engine::model::{Request, member};
use stile_lang::{Budget, LimitError, charge_json};

use crate::kinds::Kinds;
use crate::{Template, omitted};

/// The object of a request, or its pod template.
#[derive(Clone, Copy)]
pub(crate) struct Subject {
    /// The keys that lead to it from the root of the object.
    pub(crate) path: &'static [&'static str],
    pub(crate) schema: &'static Schema,
}

/// The group and the kind of an object, and the subresource that it is sent to, if any.
type Target<'t> = (&'t str, &'t str, &'t str);

fn target<'r>(request: &'r Request<'_>) -> Target<'r> {
    (&request.kind.group, &request.kind.kind, &request.sub_resource)
}

impl Subject {
    /// The subjects of a request that the engine has matched to these kinds.
    pub(crate) fn all(kinds: &Kinds, request: &Request<'_>) -> impl Iterator<Item = Self> + use<> {
        Self::of_kind(kinds, target(request), request.schema())
    }

    /// The same for an object of this schema.
    pub(crate) fn of_kind(
        kinds: &Kinds,
        target @ (group, kind, _): Target<'_>,
        schema: &'static Schema,
    ) -> impl Iterator<Item = Self> + use<> {
        let template = Self::pod_template_in(target).filter(|_| kinds.has_pods());
        let is_named = template.is_none() || kinds.names(group, kind);
        is_named.then_some(Self { path: &[], schema }).into_iter().chain(template)
    }

    /// The pod template, if the request writes a controller that has one.
    pub(crate) fn pod_template_of(request: &Request<'_>) -> Option<Self> {
        Self::pod_template_in(target(request))
    }

    fn pod_template_in((group, kind, subresource): Target<'_>) -> Option<Self> {
        let workload = WORKLOADS.iter().find(|it| it.kind == kind && it.group == group)?;
        subresource.is_empty().then(|| Self { path: workload.pod_template, schema: Schema::pod_template() })
    }

    pub(crate) fn is_pod_template(self) -> bool {
        !self.path.is_empty()
    }

    /// The subject as it lies in an object, if that has it.
    pub(crate) fn within(self, object: &Value) -> Option<&Value> {
        Some(self.path.iter().fold(object, |value, key| member(value, key))).filter(|it| it.is_object())
    }

    /// The subject as a template's program sees it, with the omitted fields that the program reads.
    pub(crate) fn seen_in<'v>(
        self,
        object: &'v Value,
        template: &Template,
        budget: &Budget,
    ) -> Result<Option<Cow<'v, Value>>, LimitError> {
        let Some(mut seen) = self.as_an_object(object, budget)? else { return Ok(None) };
        omitted::restore(&mut seen, self.schema, &template.omitted_reads, budget)?;
        Ok(Some(seen))
    }

    /// A pod template becomes a Pod that its controller has made, so that a rule about names or owners does not refuse
    /// a controller whose Pods would pass.
    fn as_an_object<'v>(
        self,
        object: &'v Value,
        budget: &Budget,
    ) -> Result<Option<Cow<'v, Value>>, LimitError> {
        let Some(template) = self.within(object).filter(|_| self.is_pod_template()) else {
            return Ok(self.within(object).map(Cow::Borrowed));
        };
        charge_json(template, budget)?;
        let controller = member(object, "metadata");
        let mut metadata = member(template, "metadata").as_object().cloned().unwrap_or_default();
        for key in ["name", "generateName", "namespace"] {
            metadata.shift_remove(key);
            metadata.extend(controller.get(key).map(|value| (key.to_owned(), value.clone())));
        }
        let owner = json!({
            "apiVersion": member(object, "apiVersion"),
            "kind": member(object, "kind"),
            "name": member(controller, "name").as_str().unwrap_or_default(),
            "uid": member(controller, "uid").as_str().unwrap_or_default(),
            "controller": true,
        });
        metadata.insert("ownerReferences".to_owned(), vec![owner].into());
        let spec = template.get("spec").cloned().unwrap_or_else(|| Map::new().into());
        let members = [
            ("apiVersion", "v1".into()),
            ("kind", "Pod".into()),
            ("metadata", metadata.into()),
            ("spec", spec),
        ];
        Ok(Some(Cow::Owned(Value::from_iter(members))))
    }
}

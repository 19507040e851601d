//! Kubernetes' schema at a place in an object, also for the built-in types inside a custom resource.

use serde_json::Value;
use stile_api::kinds::CONTAINER_LISTS;
use stile_api::schema::Schema;
use stile_engine::model::GroupVersionKind;

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Known(&'static Schema),
    /// A field of a custom resource, this many steps from its top.
    Custom {
        depth: usize,
    },
}

impl Shape {
    pub(crate) fn of_kind(kind: &GroupVersionKind) -> Self {
        let schema = Schema::of_kind(&kind.group, &kind.version, &kind.kind);
        if schema.is_custom_resource() { Self::Custom { depth: 0 } } else { Self::Known(schema) }
    }

    /// The shape of a member or an item, which holds `value`.
    pub(crate) fn child(self, step: &str, value: Option<&Value>) -> Self {
        let has_list = |name: &&str| value.and_then(|map| map.get(name)).is_some_and(Value::is_array);
        match self {
            Self::Known(schema) => Self::Known(schema.child(step)),
            Self::Custom { .. } if step == "metadata" => Self::Known(Schema::object_meta()),
            // The resource's own `spec` is its own type, whatever it has in it.
            // Only a pod spec has a list of one of these names.
            Self::Custom { depth: 1.. } if CONTAINER_LISTS.iter().any(has_list) => {
                Self::Known(Schema::pod_spec())
            }
            // An operator that supplies the containers itself still takes the rest of a pod template.
            Self::Custom { .. }
                if step == "podTemplate" && value.and_then(|map| map.get("spec")).is_some() =>
            {
                Self::Known(Schema::pod_template())
            }
            Self::Custom { depth } => Self::Custom { depth: depth + 1 },
        }
    }

    pub(super) fn item(self, value: Option<&Value>) -> Self {
        self.child("-", value)
    }

    pub(crate) fn schema(self) -> &'static Schema {
        if let Self::Known(schema) = self { schema } else { Schema::unknown() }
    }
}

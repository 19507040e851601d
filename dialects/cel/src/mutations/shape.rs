//! How server-side apply merges a field, by Kubernetes' schema or by a CRD.

use serde_json::Value;
use stile_api::kinds::plural_of;
use stile_api::schema::{Schema, Type};
use stile_engine::model::{Diagnostic, GroupVersionKind, Lookup, ObjectQuery, items, member};
use stile_engine::object::guards::item_key;
use stile_engine::step::{Call, Stop};

/// What is known of a field.
#[derive(Clone, Copy)]
pub(super) enum Shape<'s> {
    /// A field in Kubernetes' schema, or one of which nothing is known.
    BuiltIn(&'static Schema),
    /// A field in a CRD, with its part of `openAPIV3Schema`.
    Custom(&'s Value),
}

impl<'s> Shape<'s> {
    /// The shape of the whole custom resource under review, or of a target of this kind. Without its CRD, a merge could only guess.
    pub(super) fn of_custom_resource(
        call: Call<'s>,
        target: Option<&GroupVersionKind>,
        field: &str,
    ) -> Result<Self, Stop> {
        let (kind, resource) =
            target.map_or((&call.request.kind, call.request.resource.as_ref()), |kind| (kind, None));
        let plural = resource.map_or_else(|| plural_of(&kind.kind), |it| it.resource.clone());
        let name = format!("{plural}.{}", kind.group);
        let unanswered = |cause: &str| {
            let message =
                format!("an ApplyConfiguration merges by the CustomResourceDefinition {name}, {cause}");
            Stop::Unanswered(Diagnostic::new(field, message))
        };
        let definition = match call.look_up(Lookup::Object(ObjectQuery::definition(&name)))? {
            Ok(Some(definition)) => definition,
            Ok(None) => return Err(unanswered("which was not found: on files, give it with --cluster")),
            Err(error) => return Err(unanswered(&format!("which cannot be read: {error}"))),
        };
        let versions = items(member(member(definition, "spec"), "versions"));
        let version = versions.iter().find(|version| *member(version, "name") == *kind.version);
        let schema = version.and_then(|version| version.pointer("/schema/openAPIV3Schema"));
        schema
            .map(Self::Custom)
            .ok_or_else(|| unanswered(&format!("which has no schema for {}", kind.version)))
    }

    /// A member of a struct or a value of a map, or none if the schema does not allow that key.
    pub(super) fn member(self, key: &str) -> Option<Self> {
        let schema = match self {
            Self::BuiltIn(schema) => {
                let is_known =
                    schema.type_() != Type::Struct || schema.members().any(|(name, _)| name == key);
                return is_known.then(|| Self::BuiltIn(schema.member(key)));
            }
            Self::Custom(schema) => schema,
        };
        if member(schema, "x-kubernetes-embedded-resource") == true {
            match key {
                "metadata" => return Some(Self::BuiltIn(Schema::object_meta())),
                "apiVersion" | "kind" => return Some(Self::BuiltIn(Schema::unknown())),
                _ => {}
            }
        }
        let others = member(schema, "additionalProperties");
        let takes_any = others == true || member(schema, "x-kubernetes-preserve-unknown-fields") == true;
        let declared = member(schema, "properties").get(key).or(others.is_object().then_some(others));
        declared.map(Self::Custom).or(takes_any.then_some(Self::BuiltIn(Schema::unknown())))
    }

    /// The names of a struct's members.
    pub(super) fn member_names(self) -> Vec<&'s str> {
        match self {
            Self::BuiltIn(schema) => schema.members().map(|(name, _)| name).collect(),
            Self::Custom(schema) => member(schema, "properties")
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, _)| &**name)
                .collect(),
        }
    }

    /// Whether the field is a list of a built-in kind.
    pub(super) fn is_list(self) -> bool {
        matches!(self, Self::BuiltIn(schema) if schema.type_() == Type::List)
    }

    /// The items of a list.
    pub(super) fn items(self) -> Self {
        match self {
            Self::BuiltIn(schema) => Self::BuiltIn(schema.items()),
            Self::Custom(schema) => Self::Custom(member(schema, "items")),
        }
    }

    /// The keys by which the items of a list are found. They are empty for a set, and there are none if the list
    /// does not merge.
    pub(super) fn list_keys(self) -> Option<Vec<&'s str>> {
        match self {
            Self::BuiltIn(schema) => schema.list_keys().map(<[_]>::to_vec),
            Self::Custom(schema) => {
                let keys =
                    items(member(schema, "x-kubernetes-list-map-keys")).iter().filter_map(Value::as_str);
                let list_type = member(schema, "x-kubernetes-list-type");
                (list_type == "map" || list_type == "set").then(|| keys.collect())
            }
        }
    }

    /// What an item of this list has for one of its keys, or else the key's default.
    pub(super) fn key_of(self, item: &'s Value, key: &str) -> &'s Value {
        match self.items() {
            Self::BuiltIn(_) => item_key(item, key),
            Self::Custom(schema) => {
                item.get(key).unwrap_or_else(|| member(member(member(schema, "properties"), key), "default"))
            }
        }
    }

    /// Whether server-side apply could only replace this value whole, by what the schema declares.
    pub(super) fn is_atomic(self, value: &Value) -> bool {
        match (self, value) {
            (Self::BuiltIn(schema), _) => schema.is_atomic(),
            (Self::Custom(_), Value::Array(_)) => self.list_keys().is_none(),
            (Self::Custom(schema), _) => member(schema, "x-kubernetes-map-type") == "atomic",
        }
    }

    /// Whether the API server stores an empty list or map here as if there were none.
    pub(super) fn drops_empty(self) -> bool {
        match self {
            Self::BuiltIn(schema) => matches!(schema.type_(), Type::List | Type::Map),
            Self::Custom(schema) => member(schema, "type") == "array",
        }
    }

    /// What a CRD asks for here, if the value is something else. The engine knows the types of built-in fields.
    pub(super) fn wanted_instead_of(self, value: &Value) -> Option<&'static str> {
        let Self::Custom(schema) = self else { return None };
        let is_whole = value.as_f64().is_some_and(|number| number.fract() == 0.0);
        let (fits, wanted) = match member(schema, "type").as_str() {
            Some("string") => (value.is_string(), "a string"),
            Some("integer") => (is_whole, "a whole number"),
            Some("number") => (value.is_number(), "a number"),
            Some("boolean") => (value.is_boolean(), "a boolean"),
            Some("array") => (value.is_array(), "a list"),
            Some("object") => (value.is_object(), "a map"),
            _ if member(schema, "x-kubernetes-int-or-string") == true => {
                (is_whole || value.is_string(), "a string or a whole number")
            }
            _ => return None,
        };
        (!fits).then_some(wanted)
    }
}

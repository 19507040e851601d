//! Kubernetes' schema: the types, list keys, atomic fields and plurals of the built-in kinds.
//!
//! It comes from one table, which `make schema` generates from the API server's OpenAPI document. A walk never
//! fails: what the table does not know is [`Schema::unknown`], and so is everything in that.
//!
//! ```
//! use stile_api::schema::{Schema, Type};
//!
//! let containers = Schema::of_kind("", "v1", "Pod").member("spec").member("containers");
//! assert_eq!(containers.merge_keys(), Some(&["name"][..]));
//! assert_eq!(containers.at("/0/resources/limits/cpu").type_(), Type::Quantity);
//! ```

mod table;

use std::sync::OnceLock;

use table::{Definition, TABLE};

/// What a field takes. The API server takes null for any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// Any string.
    String,
    /// A string in base64.
    Bytes,
    /// A string with a time in the format of RFC 3339.
    Time,
    /// A whole number of 32 bits.
    Int32,
    /// A whole number of 64 bits.
    Int64,
    /// Any number.
    Number,
    /// True or false.
    Boolean,
    /// A string, or a whole number of 32 bits, such as a port's name or number.
    IntOrString,
    /// A number, or a string such as `500m`.
    Quantity,
    /// An object with named members.
    Struct,
    /// An object with any keys, whose values have one type.
    Map,
    /// A list whose items have one type.
    List,
    /// Any JSON, or a field that the table does not know.
    Any,
}

/// What is known of a field, and of everything in it.
#[derive(Debug)]
pub struct Schema {
    type_: Type,
    content: Content,
    merge_keys: Option<Box<[&'static str]>>,
    list_keys: Option<Box<[&'static str]>>,
    is_atomic: bool,
}

#[derive(Debug)]
enum Content {
    None,
    Members(&'static Definition),
    /// The items of a list, or the values of a map.
    Elements(Box<Schema>),
}

/// One version of a built-in kind.
#[derive(Debug)]
pub struct Kind {
    /// The kind's API group. The core group is `""`.
    pub group: &'static str,
    /// The version of the API group.
    pub version: &'static str,
    /// The value of `kind`.
    pub name: &'static str,
    /// The name of the kind's resource. A kind that is only sent to a subresource, such as Scale, has none.
    pub plural: Option<&'static str>,
    /// Whether the kind's objects live in a namespace.
    pub is_namespaced: bool,
    type_name: &'static str,
    schema: OnceLock<&'static Schema>,
}

impl Kind {
    /// Every version of every built-in kind, in the order of group and name, with the most stable version first.
    pub fn all() -> &'static [Self] {
        &TABLE.kinds
    }

    /// The most stable version of a kind, if the kind is built in.
    pub fn find(group: &str, name: &str) -> Option<&'static Self> {
        Self::versions(group, name).next()
    }

    fn versions(group: &str, name: &str) -> impl Iterator<Item = &'static Self> {
        let first = Self::all().partition_point(|kind| (kind.group, kind.name) < (group, name));
        Self::all().iter().skip(first).take_while(move |kind| (kind.group, kind.name) == (group, name))
    }
}

impl Schema {
    const fn new(type_: Type, content: Content) -> Self {
        Self { type_, content, merge_keys: None, list_keys: None, is_atomic: false }
    }

    /// The schema of a whole object. A version that the table lacks is read as the kind's most stable one. Of a
    /// custom resource, only `apiVersion`, `kind` and `metadata` are known.
    pub fn of_kind(group: &str, version: &str, kind: &str) -> &'static Self {
        let exact = Kind::versions(group, kind).find(|kind| kind.version == version);
        match exact.or_else(|| Kind::find(group, kind)) {
            Some(kind) => kind.schema.get_or_init(|| Self::named(kind.type_name)),
            None => table::CUSTOM_RESOURCE.schema(),
        }
    }

    /// The schema of any object's `metadata`.
    pub fn object_meta() -> &'static Self {
        Self::named("meta.v1.ObjectMeta")
    }

    /// The schema of a pod template, which has `metadata` and `spec`.
    pub fn pod_template() -> &'static Self {
        Self::named("core.v1.PodTemplateSpec")
    }

    /// The schema of a Pod's `spec`.
    pub fn pod_spec() -> &'static Self {
        Self::named("core.v1.PodSpec")
    }

    /// The schema that allows anything, and in which no list merges.
    pub fn unknown() -> &'static Self {
        static UNKNOWN: Schema = Schema::new(Type::Any, Content::None);
        &UNKNOWN
    }

    fn named(name: &str) -> &'static Self {
        TABLE.definition(name).map_or(Self::unknown(), Definition::schema)
    }

    /// A member of a struct, or any value of a map.
    pub fn member(&self, key: &str) -> &Self {
        match &self.content {
            Content::Members(definition) => definition.member(key).unwrap_or(Self::unknown()),
            Content::Elements(values) if self.type_ == Type::Map => values,
            _ => Self::unknown(),
        }
    }

    /// The members of a struct, in the order of their names.
    pub fn members(&self) -> impl Iterator<Item = (&'static str, &'static Self)> + use<> {
        let members =
            if let Content::Members(definition) = self.content { definition.members() } else { &[] };
        members.iter().map(|(name, schema)| (*name, schema))
    }

    /// Whether it is the schema of a whole custom resource, which may have any further members.
    pub fn is_custom_resource(&self) -> bool {
        self.struct_name() == Some(table::CUSTOM_RESOURCE.name)
    }

    /// The items of a list.
    pub fn items(&self) -> &Self {
        match &self.content {
            Content::Elements(items) if self.type_ == Type::List => items,
            _ => Self::unknown(),
        }
    }

    /// One step of a path. In a list, any step leads to the items, be it an index, `-` or `*`.
    pub fn child(&self, step: &str) -> &Self {
        if self.type_ == Type::List { self.items() } else { self.member(step) }
    }

    /// The field at a JSON pointer.
    pub fn at(&self, pointer: &str) -> &Self {
        // No member of a struct has `/` or `~` in its name, so the escapes need no undoing.
        pointer.split('/').skip(1).fold(self, Self::child)
    }

    /// What the field takes.
    pub fn type_(&self) -> Type {
        self.type_
    }

    /// The name of a struct, with its group and version, such as `core.v1.Container`.
    pub fn struct_name(&self) -> Option<&'static str> {
        if let Content::Members(definition) = self.content { Some(definition.name) } else { None }
    }

    /// Whether the API server refuses a number or a boolean here, and takes a string.
    pub fn takes_only_string(&self) -> bool {
        matches!(self.type_, Type::String | Type::Bytes | Type::Time)
    }

    /// Whether the field is a map with nothing nested in it, such as `labels`, a Secret's `data` or `limits`.
    pub fn is_map_of_strings_or_quantities(&self) -> bool {
        let values = self.member("");
        self.type_ == Type::Map && (values.takes_only_string() || values.type_ == Type::Quantity)
    }

    /// The keys by which a strategic merge finds the items of this list. They are empty for a set of scalars,
    /// and there are none if the list is replaced whole.
    pub fn merge_keys(&self) -> Option<&[&'static str]> {
        self.merge_keys.as_deref()
    }

    /// The keys by which server-side apply finds the items of this list. They are empty for a set of scalars,
    /// and there are none if the list is atomic.
    pub fn list_keys(&self) -> Option<&[&'static str]> {
        self.list_keys.as_deref()
    }

    /// Whether server-side apply replaces this list, map or struct whole.
    pub fn is_atomic(&self) -> bool {
        self.is_atomic || self.type_ == Type::List && self.list_keys.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_have_their_types() {
        let deployment = Schema::of_kind("apps", "v1", "Deployment");
        for (pointer, type_) in [
            ("", Type::Struct),
            ("/metadata/labels/a~1b", Type::String),
            ("/metadata/creationTimestamp", Type::Time),
            ("/spec/replicas", Type::Int32),
            ("/spec/paused", Type::Boolean),
            ("/spec/strategy/rollingUpdate/maxSurge", Type::IntOrString),
            ("/spec/template/spec/securityContext/runAsUser", Type::Int64),
            ("/spec/template/spec/containers/-/args", Type::List),
            ("/spec/template/spec/containers/0/resources/limits", Type::Map),
            ("/spec/template/spec/containers/0/resources/limits/cpu", Type::Quantity),
            ("/spec/misspelt/deeper", Type::Any),
        ] {
            assert_eq!(deployment.at(pointer).type_(), type_, "{pointer}");
        }
        assert_eq!(Schema::of_kind("", "v1", "Secret").at("/data/key").type_(), Type::Bytes);
        assert!(Schema::pod_spec().member("nodeSelector").is_map_of_strings_or_quantities());
        assert!(!Schema::pod_spec().member("securityContext").is_map_of_strings_or_quantities());
    }

    #[test]
    fn lists_have_their_keys() {
        let pod = Schema::pod_template();
        assert_eq!(pod.at("/spec/containers/0/ports").merge_keys(), Some(&["containerPort", "protocol"][..]));
        assert_eq!(pod.at("/metadata/finalizers").merge_keys(), Some(&[][..]));
        assert_eq!(pod.at("/spec/tolerations").merge_keys(), None);
        assert_eq!(pod.at("/spec/containers/0/resources/claims").merge_keys(), None);
        assert_eq!(pod.at("/spec/containers/0/resources/claims").list_keys(), Some(&["name"][..]));
        let atomic = ["/spec/tolerations", "/spec/nodeSelector", "/metadata/ownerReferences/0"];
        assert!(atomic.iter().all(|pointer| pod.at(pointer).is_atomic()));
        assert!(!["/spec/containers", "/metadata/labels"].iter().any(|pointer| pod.at(pointer).is_atomic()));
    }

    #[test]
    fn versions_differ_and_an_unknown_one_is_the_most_stable() {
        let metrics =
            |version| Schema::of_kind("autoscaling", version, "HorizontalPodAutoscaler").at("/spec/metrics");
        assert_eq!(
            ["v1", "v2", "v2beta2"].map(|it| metrics(it).type_()),
            [Type::Any, Type::List, Type::List]
        );
    }

    #[test]
    fn a_custom_resource_has_only_its_metadata_known() {
        let job = Schema::of_kind("batch.volcano.sh", "v1", "Job");
        assert_eq!(job.at("/metadata/ownerReferences").merge_keys(), Some(&["uid"][..]));
        assert_eq!(job.member("spec").type_(), Type::Any);
    }
}

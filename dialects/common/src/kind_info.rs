//! What is known of a kind before any object of it is read.

use std::sync::OnceLock;

use serde::Deserialize;
use stile_api::kinds::PolicyKind;

use crate::Settings;
use crate::schema::Schema;

/// How the objects of one kind are read.
#[derive(Debug)]
pub struct KindInfo {
    /// The kind's group, name and scope.
    pub kind: PolicyKind,
    /// The schema of the kind's spec.
    pub schema: &'static SpecSchema,
    /// Whether an unquoted number or boolean counts as text where the schema wants that.
    pub reads_scalars_as_text: bool,
    /// The field of its spec that gives its tier, if it has one in place of the annotation.
    pub tier_field: Option<&'static str>,
    /// Whether its rules can call HTTP services.
    pub makes_http_calls: bool,
    /// For a namespaced kind, the namespace in which its objects are the platform's and not a tenant's.
    pub platform_namespace: Option<fn(&Settings) -> &str>,
}

impl KindInfo {
    /// Describes a kind that is read in the default way.
    pub const fn new(kind: PolicyKind, schema: &'static SpecSchema) -> Self {
        Self {
            kind,
            schema,
            reads_scalars_as_text: false,
            tier_field: None,
            makes_http_calls: true,
            platform_namespace: None,
        }
    }
}

/// The schema of a spec. It is read when first needed, and from a generated file if there is one, since deriving a CRD
/// takes longer than all else that `stile apply` does.
#[derive(Debug)]
pub struct SpecSchema {
    source: Source,
    parsed: OnceLock<Option<Schema>>,
}

#[derive(Debug)]
enum Source {
    Crd(&'static str),
    BuiltIn(PolicyKind),
}

impl SpecSchema {
    /// The schema in the first version of a CustomResourceDefinition, given as YAML.
    pub const fn in_crd(crd: &'static str) -> Self {
        Self { source: Source::Crd(crd), parsed: OnceLock::new() }
    }

    /// The schema of one of [`PolicyKind::BUILT_IN`], which have no CRD.
    pub const fn of_built_in(kind: PolicyKind) -> Self {
        Self { source: Source::BuiltIn(kind), parsed: OnceLock::new() }
    }

    /// The schema, or none if the definition has none.
    pub fn get(&self) -> Option<&Schema> {
        let read = || match self.source {
            Source::Crd(crd) => read_spec_schema(crd),
            Source::BuiltIn(kind) => Schema::of(kind.built_in_schema()?.properties?.get("spec")?).ok(),
        };
        self.parsed.get_or_init(read).as_ref()
    }
}

fn read_spec_schema(crd: &str) -> Option<Schema> {
    let crd = stile_yaml::documents(crd).ok()?.pop()?.value;
    Schema::deserialize(crd.pointer("/spec/versions/0/schema/openAPIV3Schema/properties/spec")?).ok()
}

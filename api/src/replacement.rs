//! Makes derived CRDs safe to apply over Kyverno's own.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, JSONSchemaProps, JSONSchemaPropsOrArray,
};

/// Has a CRD serve the same versions as Kyverno's, with no conversion, and store the same one. It prunes nothing that
/// any release of Kyverno has stored: Stile's webhook refuses unknown fields instead.
pub(crate) fn as_replacement(
    mut crd: CustomResourceDefinition,
    other_versions: &[&str],
    stored: &str,
) -> CustomResourceDefinition {
    let Some(first) = crd.spec.versions.first_mut() else { return crd };
    first.storage = first.name == stored;
    let mut other = first.clone();
    if let Some(schema) = first.schema.as_mut().and_then(|schema| schema.open_api_v3_schema.as_mut()) {
        for member in schema.properties.iter_mut().flat_map(|members| members.values_mut()) {
            keep_unknown_fields(member);
        }
    }
    if let Some(schema) = other.schema.as_mut().and_then(|schema| schema.open_api_v3_schema.as_mut()) {
        for member in schema.properties.iter_mut().flat_map(|members| members.values_mut()) {
            *member = JSONSchemaProps {
                type_: Some("object".to_owned()),
                description: Some(format!("As in {}.", first.name)),
                x_kubernetes_preserve_unknown_fields: Some(true),
                ..JSONSchemaProps::default()
            };
        }
    }
    for &version in other_versions {
        (other.name, other.storage) = (version.to_owned(), version == stored);
        crd.spec.versions.push(other.clone());
    }
    crd
}

/// Early releases of Kyverno stored exceptions and cleanup policies in a version that later ones dropped. The API server
/// refuses a CRD that does not list each version in which objects were ever stored.
pub(crate) fn with_first_version(mut crd: CustomResourceDefinition) -> CustomResourceDefinition {
    if let Some(mut first) = crd.spec.versions.last().cloned() {
        (first.name, first.served) = ("v2alpha1".to_owned(), false);
        crd.spec.versions.push(first);
    }
    crd
}

fn keep_unknown_fields(schema: &mut JSONSchemaProps) {
    if let Some(members) = &mut schema.properties {
        schema.x_kubernetes_preserve_unknown_fields = Some(true);
        for member in members.values_mut() {
            keep_unknown_fields(member);
        }
    }
    if let Some(JSONSchemaPropsOrArray::Schema(items)) = &mut schema.items {
        keep_unknown_fields(items);
    }
}

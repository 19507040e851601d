//! The Values and the UserInfo of a suite: variables that are set beforehand, and facts of the cluster.

use std::collections::HashMap;

use serde_json::{Map, Value, json};
use stile_files::Manifest;

use super::read::HEADER;
use crate::Error;
use crate::field::Field;

#[derive(Default)]
pub(super) struct Values {
    global: Value,
    /// The values for each pair of a policy's name and a resource's name.
    by_resource: HashMap<(String, String), Value>,
    /// The values for each pair of a policy's name and a rule's name.
    by_rule: HashMap<(String, String), Value>,
    /// The suite's Namespaces. Of two with one name, the later counts.
    pub(super) namespaces: Vec<Value>,
    /// The `apiVersion` and the kind of a payload, and the members that its request gets.
    subresources: Vec<([String; 2], Value)>,
    /// The members of a request that tell who makes it.
    requester: Value,
}

impl Values {
    pub(super) fn read(field: &Field<'_>) -> Result<Self, Error> {
        let known = ["globalValues", "policies", "namespaceSelector", "namespaces", "subresources"];
        field.allow_only(&[&HEADER[..], &known].concat())?;
        let mut values = Self {
            global: variables(field, "globalValues")?,
            namespaces: field.list("namespaceSelector", selected_namespace)?,
            subresources: field.list("subresources", subresource)?,
            ..Self::default()
        };
        let metadata =
            field.list("namespaces", |object| Ok(namespace(object.require("metadata")?.value.clone())))?;
        values.namespaces.extend(metadata);
        field.list("policies", |policy| values.read_policy(policy))?;
        Ok(values)
    }

    fn read_policy(&mut self, policy: &Field<'_>) -> Result<(), Error> {
        policy.allow_only(&["name", "resources", "rules"])?;
        let key = |part: &Field<'_>| {
            Ok::<_, Error>((policy.require("name")?.scalar()?, part.require("name")?.scalar()?))
        };
        policy.list("resources", |resource| {
            resource.allow_only(&["name", "values"])?;
            merge(self.by_resource.entry(key(resource)?).or_default(), &variables(resource, "values")?);
            Ok(())
        })?;
        policy.list("rules", |rule| {
            rule.allow_only(&["name", "values", "foreachValues"])?;
            let tree = self.by_rule.entry(key(rule)?).or_default();
            merge(tree, &variables(rule, "values")?);
            // Kyverno gives every item of a loop the first value of the list.
            for (name, list) in rule.optional("foreachValues", Field::map)?.into_iter().flatten() {
                merge(tree, &nested(name, list.get(0).unwrap_or(&Value::Null)));
            }
            Ok(())
        })?;
        Ok(())
    }

    pub(super) fn read_requester(&mut self, file: &Field<'_>) -> Result<(), Error> {
        file.allow_only(&[&HEADER[..], &["roles", "clusterRoles", "userInfo"]].concat())?;
        let mut user = Map::new();
        if let Some(info) = file.get("userInfo") {
            const KNOWN: [&str; 4] = ["username", "uid", "groups", "extra"];
            info.allow_only(&KNOWN)?;
            user.extend(
                KNOWN.iter().filter_map(|name| Some((name.to_string(), info.get(name)?.value.clone()))),
            );
        }
        let (roles, cluster_roles) =
            (file.list("roles", Field::scalar)?, file.list("clusterRoles", Field::scalar)?);
        self.requester = json!({"userInfo": user, "roles": roles, "clusterRoles": cluster_roles});
        Ok(())
    }

    /// The variables that a rule starts with, as one tree. Its `request` is to be laid over the real one.
    pub(super) fn presets(&self, policy: &str, rule: Option<&str>, resource: &Manifest) -> Value {
        let key = |name: String| (policy.to_owned(), name);
        let is_payload =
            |(kind, _): &&([String; 2], Value)| *kind == [resource.api_version(), resource.kind()];
        let mut request =
            self.subresources.iter().rfind(is_payload).map_or(json!({}), |(_, parts)| parts.clone());
        merge(&mut request, &self.requester);

        let of_rule = rule.and_then(|rule| {
            let copy = match resource.kind() {
                "Pod" => rule.to_owned(),
                "CronJob" => format!("autogen-cronjob-{rule}"),
                _ => format!("autogen-{rule}"),
            };
            self.by_rule.get(&key(copy)).or_else(|| self.by_rule.get(&key(rule.to_owned())))
        });
        let mut tree = json!({"request": request});
        let layers = [Some(&self.global), self.by_resource.get(&key(resource.name().to_owned())), of_rule];
        for layer in layers.into_iter().flatten() {
            merge(&mut tree, layer);
        }
        tree
    }
}

pub(super) fn namespace(metadata: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
}

fn selected_namespace(field: &Field<'_>) -> Result<Value, Error> {
    field.allow_only(&["name", "labels"])?;
    let labels = field.optional("labels", Field::members)?.unwrap_or_default();
    let labels = labels.iter().map(|(key, label)| Ok((*key, label.scalar()?)));
    let labels: Value = labels.collect::<Result<_, Error>>()?;
    Ok(namespace(json!({"name": field.require("name")?.scalar()?, "labels": labels})))
}

fn subresource(field: &Field<'_>) -> Result<([String; 2], Value), Error> {
    field.allow_only(&["subresource", "parentResource"])?;
    let (own, parent) = (field.require("subresource")?, field.require("parentResource")?);
    let text = |of: &Field<'_>, name: &str| of.optional(name, Field::scalar).map(Option::unwrap_or_default);
    let name = text(&own, "name")?;
    let (plural, subresource) =
        name.split_once('/').ok_or_else(|| own.error("needs a `name` such as pods/exec"))?;
    let api_version = format!("{}/{}", text(&own, "group")?, text(&own, "version")?);
    let resource =
        json!({"group": text(&parent, "group")?, "version": text(&parent, "version")?, "resource": plural});
    Ok((
        [api_version.trim_start_matches('/').to_owned(), text(&own, "kind")?],
        json!({"resource": resource, "subResource": subresource}),
    ))
}

/// A map of dotted names, as a tree.
fn variables(parent: &Field<'_>, name: &str) -> Result<Value, Error> {
    let mut tree = Value::Null;
    for (name, value) in parent.optional(name, Field::map)?.into_iter().flatten() {
        merge(&mut tree, &nested(name, value));
    }
    Ok(tree)
}

/// A dot in double quotes is part of a key.
fn nested(name: &str, value: &Value) -> Value {
    let mut is_quoted = false;
    let keys = name.split(|character| {
        is_quoted ^= character == '"';
        character == '.' && !is_quoted
    });
    let keys: Vec<_> = keys.take(stile_lang::MAX_JSON_DEPTH).collect();
    keys.iter().rfold(value.clone(), |inner, key| json!({key.trim_matches('"'): inner}))
}

/// Lays one tree over another. Unlike in a merge patch, null leaves what is there.
pub(super) fn merge(base: &mut Value, layer: &Value) {
    match (base, layer) {
        (_, Value::Null) => {}
        (Value::Object(base), Value::Object(layer)) => {
            for (key, value) in layer {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, layer) => *base = layer.clone(),
    }
}

//! Follows the schema of the parameters through paths and blocks, since handlebars takes a name that means nothing
//! for false.

use serde_json::Value;

/// The schema of what a path reads. Null if that could be anything.
type Schema<'s> = &'s Value;

pub(super) struct Scopes<'s> {
    /// What `this` is, from the top inward.
    contexts: Vec<Schema<'s>>,
    /// Each name of an `as |name|`, with how many contexts there were outside its block.
    names: Vec<(String, Schema<'s>, usize)>,
}

/// A name that its map cannot have.
pub(super) struct Unknown<'s> {
    pub(super) name: String,
    pub(super) known: Vec<&'s str>,
    /// Whether the name is a parameter that a block has hidden.
    pub(super) is_at_top: bool,
}

impl<'s> Scopes<'s> {
    pub(super) fn new(parameters: Schema<'s>) -> Self {
        Self { contexts: vec![parameters], names: Vec::new() }
    }

    /// Enters a block. The first of `names` stands for the new context, and a second for its key.
    pub(super) fn enter(&mut self, context: Schema<'s>, names: &[&str]) {
        let schemas = names.iter().zip([context, &Value::Null]);
        self.names.extend(schemas.map(|(name, schema)| ((*name).to_owned(), schema, self.contexts.len())));
        self.contexts.push(context);
    }

    pub(super) fn leave(&mut self) {
        self.contexts.pop();
        self.names.retain(|(.., outside)| *outside < self.contexts.len());
    }

    pub(super) fn resolve(&self, path: &str) -> Result<Schema<'s>, Unknown<'s>> {
        let relative = path.trim_start_matches("../");
        let ups = (path.len() - relative.len()) / "../".len();
        let mut keys = relative.split(['.', '/']).filter(|key| !matches!(*key, "" | "this")).peekable();
        let top = self.contexts.first().copied().unwrap_or(&Value::Null);
        let named = self.names.iter().rfind(|(name, ..)| keys.peek() == Some(&name.as_str()));
        let mut schema = match named {
            _ if relative.contains('[') => return Ok(&Value::Null),
            _ if keys.next_if_eq(&"@root").is_some() => top,
            Some((_, schema, _)) => keys.next().map_or(top, |_| *schema),
            None => self.contexts.iter().rev().nth(ups).copied().unwrap_or(top),
        };
        for key in keys {
            let is_at_top = self.contexts.len() > 1 && properties(top).any(|(name, _)| name == key);
            let known = || properties(schema).map(|(name, _)| name.as_str()).collect();
            schema = member(schema, key).ok_or_else(|| Unknown {
                name: key.to_owned(),
                known: known(),
                is_at_top,
            })?;
        }
        Ok(schema)
    }
}

/// What `each` goes through.
pub(super) fn items(schema: Schema<'_>) -> Schema<'_> {
    let values = || schema.get("additionalProperties").filter(|_| schema.get("properties").is_none());
    schema.get("items").or_else(values).unwrap_or(&Value::Null)
}

fn properties(schema: Schema<'_>) -> impl Iterator<Item = (&String, &Value)> {
    schema.get("properties").and_then(Value::as_object).into_iter().flatten()
}

fn member<'s>(schema: Schema<'s>, key: &str) -> Option<Schema<'s>> {
    let keeps_any = schema.get("x-kubernetes-preserve-unknown-fields").is_some_and(|keeps| keeps == true);
    match (
        schema.get("type").and_then(Value::as_str),
        schema.get("properties"),
        schema.get("additionalProperties"),
    ) {
        (_, Some(properties), _) if properties.get(key).is_some() => properties.get(key),
        (Some("array"), ..) => key.parse::<usize>().ok().map(|_| items(schema)),
        (_, _, Some(others)) => (others != false).then_some(others),
        (Some("object") | None, properties, None) => {
            (properties.is_none() || keeps_any).then_some(&Value::Null)
        }
        (Some(_), _, None) => None,
    }
}

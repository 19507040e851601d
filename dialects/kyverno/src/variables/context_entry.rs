//! A named value that a rule works out or looks up.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::{Value, json};
use stile_dialect::global_context;
use stile_dialect::images::{Registries, note_access};
use stile_engine::model::{
    ClusterCall, Diagnostic, Hidden, HttpCall, LookedUp, Lookup, ObjectQuery, Pick, RegistryAccess, Source,
};
use stile_engine::step::Stop;
use stile_lang::charge_json;

use super::interests::Slot;
use super::provenance::Root;
use super::text::Part;
use super::{Names, Provenance, Query, Scope, Text, Tree};
use crate::normalized;
use crate::pattern::literal::Signs;

pub(crate) struct ContextEntry {
    field: String,
    pub(super) name: String,
    origin: ContextSource,
    query: Option<Query>,
    default: Option<Tree>,
}

enum ContextSource {
    Variables,
    Value(Tree),
    ConfigMap { namespace: Text, name: Text },
    Cluster { path: Text, body: Option<Tree>, interest: Slot },
    Global { name: Text, interest: Slot },
    Image { reference: Text, access: RegistryAccess },
    Service { url: Text, headers: Tree, body: Option<Tree>, ca_bundle: Option<String> },
}

/// What a context entry has come to.
#[derive(Clone)]
pub(super) struct EntryValue {
    pub(super) value: Arc<Value>,
    pub(super) provenance: Provenance<Value>,
}

impl EntryValue {
    fn fill(tree: &Tree, scope: &Scope<'_>) -> Result<Self, Stop> {
        Ok(Self { value: tree.fill_owned(scope)?.into(), provenance: tree.provenance(scope)? })
    }

    /// What an entry's `jmesPath` makes of something that was looked up.
    fn select(query: &Query, root: Root<'_>, scope: &Scope<'_>) -> Result<Self, Stop> {
        let value = owned(query.json(scope, Some(root.0))?, scope)?.into();
        let provenance = query.provenance(scope, Some(root), Signs::Operators)?;
        Ok(Self { value, provenance })
    }
}

impl ContextEntry {
    /// Compiles an entry, and puts its name in scope for all that is compiled after it.
    pub(crate) fn compile(entry: &normalized::ContextEntry, names: &mut Names<'_>) -> Option<Self> {
        let (compiled, usage) = names.recording(|names| Self::compile_parts(entry, names));
        // It bears on the outcome only once a variable reads it.
        names.compiler.usage.include_incidental(&usage);
        names.entry_usage.entry(entry.name.clone()).or_default().include(&usage);
        compiled
    }

    fn compile_parts(entry: &normalized::ContextEntry, names: &mut Names<'_>) -> Option<Self> {
        let origin = ContextSource::compile(&entry.origin, names);
        let reads_variables = entry.origin == normalized::ContextSource::Variables;
        let query = entry.query.as_ref().map(|query| Query::bare(query, reads_variables, names));
        match &origin {
            Some(ContextSource::Variables) if query.is_some() => names.interests.keep_value(&entry.name),
            Some(ContextSource::Cluster { interest, .. } | ContextSource::Global { interest, .. }) => {
                names.interests.keep_reply(&entry.name, query.is_some(), interest)
            }
            _ => {}
        }
        let default = entry.default.as_ref().map(|default| Tree::compile(default, names));
        if let Some(in_scope) = &mut names.in_scope {
            in_scope.push(entry.name.clone());
        }
        Some(Self {
            field: entry.field.clone(),
            name: entry.name.clone(),
            origin: origin?,
            query: query.map_or(Some(None), |query| query.map(Some))?,
            default: default.map_or(Some(None), |default| default.map(Some))?,
        })
    }

    /// The entry's `jmesPath`, if that is all there is to the entry.
    pub(super) fn selection(&self) -> Option<&Query> {
        self.query
            .as_ref()
            .filter(|_| matches!(self.origin, ContextSource::Variables) && self.default.is_none())
    }

    pub(super) fn load(&self, scope: &Scope<'_>) -> Result<EntryValue, Stop> {
        if let ContextSource::Global { name, interest } = &self.origin {
            return self.read_global(&name.string(scope)?, interest, scope);
        }
        if let ContextSource::Image { reference, access } = &self.origin {
            return self.read_image(&reference.string(scope)?, access, scope);
        }
        let Some(lookup) = self.lookup(scope)? else { return self.work_out(scope) };
        let reply = match (scope.view.answer(lookup, &self.field), &self.default) {
            (Ok(Some(reply)), _) => reply,
            (Ok(None) | Err(Stop::Unanswered(_)), Some(default)) => return EntryValue::fill(default, scope),
            (Ok(None), None) => {
                return Err(Stop::Unanswered(Diagnostic::new(&self.field, "what it names does not exist")));
            }
            (Err(stop), _) => return Err(stop),
        };
        let value = match &self.query {
            Some(query) => return EntryValue::select(query, (reply, Provenance::Author), scope),
            // One with no entries is stored without `data`.
            None if matches!(self.origin, ContextSource::ConfigMap { .. }) && reply.get("data").is_none() => {
                json!({"data": null, "metadata": reply.get("metadata")}).into()
            }
            None => reply.clone(),
        };
        Ok(EntryValue { value, provenance: Provenance::Author })
    }

    fn read_global(&self, name: &str, interest: &Slot, scope: &Scope<'_>) -> Result<EntryValue, Stop> {
        let (names, interest) = (name.split_once('.').unwrap_or((name, "")), interest.get().cloned());
        let Some(data) = global_context::read(scope.view, names, &interest.unwrap_or_default(), &self.field)?
        else {
            let message = format!("there is no GlobalContextEntry {}", names.0);
            return Err(Stop::Unanswered(Diagnostic::new(&self.field, message)));
        };
        match &self.query {
            Some(query) => EntryValue::select(query, (&data, Provenance::Author), scope),
            None => Ok(EntryValue { value: owned(data, scope)?.into(), provenance: Provenance::Author }),
        }
    }

    /// Whoever writes the object chooses the image, so its metadata counts as the request's text.
    fn read_image(
        &self,
        image: &str,
        access: &RegistryAccess,
        scope: &Scope<'_>,
    ) -> Result<EntryValue, Stop> {
        let metadata = Registries { view: scope.view, access, field: &self.field }.metadata(image)?;
        match &self.query {
            Some(query) => EntryValue::select(query, (metadata, Provenance::Request), scope),
            None => {
                let value = owned(Cow::Borrowed(metadata), scope)?.into();
                Ok(EntryValue { value, provenance: Provenance::Request })
            }
        }
    }

    fn work_out(&self, scope: &Scope<'_>) -> Result<EntryValue, Stop> {
        let (given, provenance) = match &self.origin {
            ContextSource::Value(value) => (Some(value.fill(scope)?), value.provenance(scope)?),
            _ => (None, Provenance::Author),
        };
        let found = match &self.query {
            Some(query) => query.check(scope).map(|()| query.json(scope, given.as_deref()))?,
            None => Ok(given.as_deref().map_or_else(Cow::default, Cow::Borrowed)),
        };
        let loaded = match (found, &self.default) {
            (Ok(value), _) if !value.is_null() => {
                let provenance = match &self.query {
                    Some(query) => {
                        let root = given.as_deref().map(|given| (given, provenance.as_ref()));
                        query.provenance(scope, root, Signs::Operators)?
                    }
                    None => provenance,
                };
                Some(EntryValue { value: owned(value, scope)?.into(), provenance })
            }
            (Ok(_) | Err(Stop::Failed(_) | Stop::Excused(_)), Some(default)) => {
                Some(EntryValue::fill(default, scope)?)
            }
            (found, _) => found.map(|_| None)?,
        };
        let is_null = || Stop::failed(&self.field, "is null; if it may be, give it a `default`");
        loaded.filter(|loaded| !loaded.value.is_null()).ok_or_else(is_null)
    }

    /// Fills in the entry's texts, for the sake of their errors.
    pub(super) fn check(&self, scope: &Scope<'_>) -> Result<(), Stop> {
        let given = if let ContextSource::Value(value) = &self.origin { Some(value) } else { None };
        given.into_iter().chain(&self.default).try_for_each(|value| value.fill(scope).map(drop))?;
        self.query.iter().try_for_each(|query| query.check(scope))?;
        self.lookup(scope).map(drop)
    }

    fn lookup(&self, scope: &Scope<'_>) -> Result<Option<Lookup>, Stop> {
        let json = |body: &Option<Tree>| {
            let marshal =
                |body: &Tree| Ok(stile_jmespath::marshal(&*body.fill(scope)?, scope.view.call.budget)?);
            body.as_ref().map(marshal).transpose().map(|body: Option<String>| body.map(Hidden))
        };
        Ok(Some(match &self.origin {
            ContextSource::Variables | ContextSource::Value(_) => return Ok(None),
            ContextSource::Global { name, .. } | ContextSource::Image { reference: name, .. } => {
                return name.string(scope).map(|_| None);
            }
            ContextSource::ConfigMap { namespace, name } => Lookup::Object(ObjectQuery {
                api_version: "v1".to_owned(),
                kind: "ConfigMap".to_owned(),
                namespace: Some(namespace.string(scope)?)
                    .map(|name| if name.is_empty() { "default".into() } else { name }),
                pick: Pick::Name(name.string(scope)?),
            }),
            ContextSource::Cluster { path, body, interest } => {
                let body: Result<_, Stop> = json(body);
                let interest = interest.get().cloned().unwrap_or_default();
                Lookup::Cluster(ClusterCall { interest, ..ClusterCall::new(Hidden(path.url(scope)?), body?) })
            }
            ContextSource::Service { url, headers, body, ca_bundle } => {
                let headers = headers.fill(scope)?;
                let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                let headers = headers
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(name, value)| (name.clone(), text(value)));
                let call = HttpCall::for_json(
                    url.url(scope)?,
                    headers,
                    json(body)?,
                    ca_bundle.as_deref(),
                    scope.view.call.http,
                );
                Lookup::Http(call.into())
            }
        }))
    }
}

impl ContextSource {
    fn compile(origin: &normalized::ContextSource, names: &mut Names<'_>) -> Option<Self> {
        let optional = |data: Option<&_>, names: &mut Names<'_>| match data {
            Some(data) => Tree::compile(data, names).map(Some),
            None => Some(None),
        };
        Some(match origin {
            normalized::ContextSource::Variables => Self::Variables,
            normalized::ContextSource::Value(value) => Self::Value(Tree::compile(value, names)?),
            normalized::ContextSource::ConfigMap { namespace, name } => {
                let (namespace, name) = (Text::compile(namespace, names), Text::compile(name, names));
                names.compiler.looked_up.insert(LookedUp::core("ConfigMap"));
                Self::ConfigMap { namespace: namespace?, name: name? }
            }
            normalized::ContextSource::Cluster { path, body } => {
                let (path, body) = (Text::compile(path, names), optional(body.as_ref(), names));
                let (path, body) = (path?, body?);
                path.warn_of_selector(names);
                names
                    .compiler
                    .looked_up
                    .insert(LookedUp::Path { outline: path.outline(), is_post: body.is_some() });
                names.interests.expect_a_call();
                Self::Cluster { path, body, interest: Slot::default() }
            }
            normalized::ContextSource::Global(source) => {
                names.compiler.read_global_entry(&source.field);
                let name = Text::compile(source, names)?;
                names.interests.expect_a_call();
                Self::Global { name, interest: Slot::default() }
            }
            normalized::ContextSource::Image { reference, access } => {
                note_access(access, names.compiler);
                Self::Image { reference: Text::compile(reference, names)?, access: access.clone() }
            }
            normalized::ContextSource::Service { url: Hidden(source), headers, body, ca_bundle } => {
                let (url, headers) = (Text::compile(source, names), Tree::compile(&headers.0, names));
                let (body, url) = (optional(body.as_ref().map(|body| &body.0), names)?, url?);
                if let Some(Part::Literal(start)) = url.0.first()
                    && (url.constant().is_some() || start.matches('/').count() > 2)
                {
                    names.compiler.urls.push(Source::new(&source.field, start));
                }
                Self::Service { url, headers: headers?, body, ca_bundle: ca_bundle.clone() }
            }
        })
    }
}

fn owned(value: Cow<'_, Value>, scope: &Scope<'_>) -> Result<Value, Stop> {
    if let Cow::Borrowed(value) = value {
        charge_json(value, scope.view.call.budget)?;
    }
    Ok(value.into_owned())
}

//! The texts by which a background rule names other objects, and the look-up of those that are stored.

use serde_json::Value;
use stile_engine::model::{
    Address, LabelTest, LookedUp, Lookup, ObjectQuery, Pick, describe, items, member, scalar_text,
};
use stile_engine::step::Stop;
use stile_lang::wildcard::has_wildcard;

use crate::normalized::{self, Data};
use crate::pattern::literal::{Signs, is_like, unmask};
use crate::variables::{Names, Scope, Tree};

/// A compiled [`normalized::Location`].
pub(super) struct Location {
    api_version: Word,
    kind: Word,
    pub(super) namespace: Word,
    name: Word,
}

/// The texts of a [`Location`], filled in.
pub(super) struct Filled([String; 4]);

/// One of the texts that name an object.
pub(super) struct Word {
    field: String,
    text: Tree,
}

/// A compiled [`normalized::Sources`].
pub(super) struct Sources {
    field: String,
    at: Location,
    selector: Tree,
}

impl Word {
    fn compile(data: &Data, names: &mut Names<'_>) -> Option<Self> {
        Some(Self { field: data.field.clone(), text: Tree::compile(data, names)? })
    }

    pub(super) fn fill(&self, scope: &Scope<'_>) -> Result<String, Stop> {
        self.as_text(&*self.text.fill(scope)?)
    }

    /// The text with only the author's wildcards, or none if the policy leaves it out.
    fn pattern(&self, scope: &Scope<'_>) -> Result<Option<String>, Stop> {
        if self.text.constant().is_some_and(|text| text == "") {
            return Ok(None);
        }
        let pattern = self.as_text(&*self.text.fill_masked(scope, Signs::Wildcards)?)?;
        if pattern.is_empty() {
            return Err(Stop::failed(
                &self.field,
                "is empty; only a field that is left out stands for all objects",
            ));
        }
        Ok(Some(pattern))
    }

    fn as_text(&self, value: &Value) -> Result<String, Stop> {
        let text = scalar_text(value).map(String::from).or_else(|| value.is_null().then(String::new));
        text.ok_or_else(|| Stop::failed(&self.field, format!("must be a string, but is {}", describe(value))))
    }
}

impl Location {
    pub(super) fn compile(at: &normalized::Location, names: &mut Names<'_>) -> Option<Self> {
        let [api_version, kind, namespace, name] =
            [&at.api_version, &at.kind, &at.namespace, &at.name].map(|text| Word::compile(text, names));
        Some(Self { api_version: api_version?, kind: kind?, namespace: namespace?, name: name? })
    }

    /// Compiles the location of objects that are looked up, and records their kind.
    pub(super) fn compile_read(
        at: &normalized::Location,
        is_search: bool,
        names: &mut Names<'_>,
    ) -> Option<Self> {
        names.compiler.looked_up.insert(match at.object_kind("") {
            Some(it) => LookedUp::Kind { api_version: it.api_version, kind: it.kind, is_search },
            None => LookedUp::Path { outline: LookedUp::VARIABLE.to_owned(), is_post: false },
        });
        Self::compile(at, names)
    }

    pub(super) fn fill(&self, scope: &Scope<'_>) -> Result<Filled, Stop> {
        let Self { api_version, kind, namespace, name } = self;
        Ok(Filled([api_version.fill(scope)?, kind.fill(scope)?, namespace.fill(scope)?, name.fill(scope)?]))
    }
}

impl Filled {
    pub(super) fn address(&self) -> Address<'_> {
        let [api_version, kind, namespace, name] = &self.0;
        Address { api_version, kind, namespace, name }
    }
}

impl Sources {
    pub(super) fn compile(sources: &normalized::Sources, names: &mut Names<'_>) -> Option<Self> {
        // Even a variable may give a wildcard, if its text is the author's.
        let is_exact = |text: &str| !text.is_empty() && !has_wildcard(text) && !text.contains("{{");
        let written = sources.at.written();
        let is_one =
            is_exact(written.name) && (is_exact(written.namespace) || written.is_namespaced() == Some(false));
        let (at, selector) =
            (Location::compile_read(&sources.at, !is_one, names), Tree::compile(&sources.selector, names));
        Some(Self { field: sources.field.clone(), at: at?, selector: selector? })
    }

    /// The objects, as they are stored. No variable may read those that `are_sources`.
    pub(super) fn find<'s>(&self, scope: &Scope<'s>, are_sources: bool) -> Result<Vec<&'s Value>, Stop> {
        let (api_version, kind) = (self.at.api_version.fill(scope)?, self.at.kind.fill(scope)?);
        let is_namespaced =
            Address { api_version: &api_version, kind: &kind, namespace: "", name: "" }.is_namespaced();
        let namespace = if is_namespaced == Some(false) { None } else { self.at.namespace.pattern(scope)? };
        let name = self.at.name.pattern(scope)?;
        let selector =
            serde_json::from_value(self.selector.fill_owned(scope)?).map_err(|error| error.to_string());
        let labels = selector.and_then(|selector| LabelTest::from_selector(&selector));
        let labels = labels.map_err(|cause| Stop::failed(&format!("{}.selector", self.field), cause))?;

        let exact = |pattern: &Option<String>| {
            pattern.as_deref().filter(|it| !has_wildcard(it)).map(|it| unmask(it).into_owned())
        };
        let pick = Pick::All { name: exact(&name), labels, are_sources };
        let query = ObjectQuery { api_version, kind, namespace: exact(&namespace), pick };
        let list = scope.view.answer(Lookup::Object(query), &self.field)?;
        let fits = |pattern: &Option<String>, text: &str| match pattern {
            // A cluster-scoped object is in no namespace, whichever is named.
            Some(pattern) if !text.is_empty() => is_like(pattern, text, scope.view.call.budget),
            _ => Ok(true),
        };
        let mut found = Vec::new();
        for object in list.into_iter().flat_map(|list| items(member(list, "items"))) {
            let own = Address::of(object);
            if fits(&namespace, own.namespace)? && fits(&name, own.name)? {
                found.push(object);
            }
        }
        Ok(found)
    }
}

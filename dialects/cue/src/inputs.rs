//! What a program may declare, and be given.

use std::borrow::Cow;

use serde_json::{Value, json};
use stile_cue::{Arena, Binding, Evaluation};
use stile_engine::model::{Lookup, ObjectQuery, Pick, items, member};
use stile_engine::step::{Stop, View};
use stile_lang::{Budget, SourceDiagnostic};

use crate::Instance;
use crate::subjects::Subject;

pub(crate) const PARAMETERS: &str = "parameters";
pub(crate) const OBJECT: &str = "object";
pub(crate) const OLD_OBJECT: &str = "oldObject";
pub(crate) const REQUEST: &str = "request";
pub(crate) const NAMESPACE: &str = "namespaceObject";
pub(crate) const OWNER: &str = "owner";
pub(crate) const INPUTS: [&str; 6] = [PARAMETERS, OBJECT, OLD_OBJECT, REQUEST, NAMESPACE, OWNER];

/// The inputs for one subject. Apart from the object, it has only those that the program reads.
pub(crate) struct Inputs<'v> {
    instance: &'v Instance,
    /// The subject, as the program sees it.
    pub(crate) object: Cow<'v, Value>,
    old_object: Option<Cow<'v, Value>>,
    /// None if the request is not known.
    request: Option<Value>,
    namespace: Option<&'v Value>,
    owner: Option<&'v Value>,
}

impl<'v> Inputs<'v> {
    /// Gathers the inputs, or gives none if the object lacks the subject.
    pub(crate) fn gather(
        instance: &'v Instance,
        subject: Subject,
        view: &View<'v>,
    ) -> Result<Option<Self>, Stop> {
        let (template, budget) = (&instance.template, view.call.budget);
        let Some(object) = subject.seen_in(view.object, template, budget)? else { return Ok(None) };
        let old = if template.reads(OLD_OBJECT) { view.old_object()? } else { None };
        // Nobody knows who wrote the stored object, so what depends on that is never taken for an old violation.
        let has_request =
            template.reads(REQUEST) && !(view.is_rehearsal && template.reads_of_request("userInfo"));
        Ok(Some(Self {
            instance,
            object,
            old_object: old.map(|old| subject.seen_in(old, template, budget)).transpose()?.flatten(),
            request: has_request.then(|| request(view)),
            namespace: if template.reads(NAMESPACE) { view.known_namespace()? } else { None },
            owner: match template.reads(OWNER) {
                true if subject.is_pod_template() => Some(view.object),
                true => owner(view)?,
                false => None,
            },
        }))
    }

    /// Starts the program on these inputs.
    pub(crate) fn evaluate<'a>(
        &'a self,
        arena: &'a Arena,
        budget: &'a Budget,
    ) -> Result<Evaluation<'a>, SourceDiagnostic> {
        let Instance { template, parameters, .. } = self.instance;
        let binding = |name| match name {
            PARAMETERS => Binding::Value(parameters),
            OBJECT => Binding::Value(&self.object),
            OLD_OBJECT => self.old_object.as_deref().into(),
            REQUEST => self.request.as_ref().map_or(Binding::Unknown, Binding::Value),
            NAMESPACE => self.namespace.into(),
            _ => self.owner.into(),
        };
        let bindings: Vec<_> = template.inputs.iter().map(|name| (*name, binding(*name))).collect();
        template.compiled.program.evaluate(arena, &bindings, budget)
    }
}

/// The input `request`. Every member is always there, so that a program needs no guards to read it.
fn request(view: &View<'_>) -> Value {
    let request = view.call.request;
    json!({
        "operation": view.operation().name(),
        "kind": {"group": request.kind.group, "version": request.kind.version, "kind": request.kind.kind},
        "subResource": request.sub_resource,
        "namespace": request.object_namespace().unwrap_or_default(),
        "name": request.name,
        "userInfo": view.complete_user_info(),
        "dryRun": request.dry_run.unwrap_or(false),
    })
}

/// The object's controller, or else its first owner. One that has gone counts as none.
fn owner<'v>(view: &View<'v>) -> Result<Option<&'v Value>, Stop> {
    let owners = items(member(member(view.object, "metadata"), "ownerReferences"));
    view.call.budget.steps(owners.len())?;
    let Some(owner) = owners.iter().find(|it| member(it, "controller") == true).or(owners.first()) else {
        return Ok(None);
    };
    let text = |key| member(owner, key).as_str().unwrap_or_default().to_owned();
    let query = ObjectQuery {
        api_version: text("apiVersion"),
        kind: text("kind"),
        namespace: view.call.request.object_namespace().map(str::to_owned),
        pick: Pick::Owner { name: text("name"), uid: Some(text("uid")).filter(|uid| !uid.is_empty()) },
    };
    Ok(view.answer(Lookup::Object(query), view.call.field)?.map(AsRef::as_ref))
}

//! The values of `object`, `request` and the other variables that Stile gives.

use std::cell::{Cell, OnceCell, RefCell};
use std::time::SystemTime;

use serde_json::Value as Json;
use stile_api::kinds::WORKLOADS;
use stile_cel::{Error, Host, Result, Value};
use stile_engine::model::{Intent, Lookup, Operation, Request, items, member};
use stile_engine::step::{Stop, View};

use super::{authorizer, generator, images, lookups};
use crate::normalized::Environment;

pub(super) struct Inputs<'a> {
    pub(super) environment: &'a Environment,
    pub(super) view: View<'a>,
    /// The value of `params` or, in an ImageValidatingPolicy, a map with those of [`images::GLOBALS`].
    pub(super) params: &'a Json,
    /// The statements that have been verified so far.
    pub(super) attested: RefCell<Vec<images::Attested<'a>>>,
    /// `object`, `oldObject` and `request`, once they have been read.
    built: [OnceCell<Value<'a>>; 3],
    /// The replies of the API server so far.
    pub(super) replies: RefCell<Vec<&'a Json>>,
    /// What the calls of `generator.Apply` want.
    pub(super) intents: RefCell<Vec<Intent>>,
    /// Why the evaluation was halted.
    pause: Cell<Option<Stop>>,
}

/// The keys of the pod template that the expressions take for the object. They are empty if it is taken as it is.
pub(crate) fn pod_template(environment: &Environment, request: &Request<'_>) -> &'static [&'static str] {
    if !environment.has_autogen || request.is_core("Pod") {
        return &[];
    }
    // A ClusterPolicy can name a custom kind as a controller.
    let workload = WORKLOADS.iter().find(|workload| workload.kind == request.kind.kind);
    workload.map_or(&["spec", "template"], |workload| workload.pod_template)
}

impl<'a> Inputs<'a> {
    pub(super) fn new(environment: &'a Environment, view: View<'a>, params: &'a Json) -> Self {
        let (attested, built, replies, intents) = Default::default();
        Self { environment, view, params, attested, built, replies, intents, pause: Cell::new(None) }
    }

    pub(super) fn take_pause(&self) -> Option<Stop> {
        self.pause.take()
    }

    /// What a look-up has found. Something that does not exist is an error.
    pub(super) fn look_up(&self, lookup: Lookup) -> Result<&'a Json> {
        let is_of_the_cluster = matches!(&lookup, Lookup::Cluster(call) if call.body.is_none());
        let found = self.view.answer(lookup, self.view.call.field).map_err(|stop| self.error(stop))?;
        let reply: &Json = found.ok_or_else(|| Error::unanswered("what it looks up was not found"))?;
        self.replies.borrow_mut().extend(is_of_the_cluster.then_some(reply));
        Ok(reply)
    }

    pub(super) fn error(&self, stop: Stop) -> Error {
        match stop {
            Stop::Limit(limit) => limit.into(),
            Stop::Unanswered(diagnostic) => Error::unanswered(diagnostic.message),
            other => {
                self.pause.set(Some(other));
                Error::Halted
            }
        }
    }

    /// An object as the expressions see it. A controller has the `metadata` and the `spec` of its pod template, but
    /// keeps its name and its namespace.
    fn shown(&self, object: Option<&'a Json>) -> Result<Value<'a>> {
        let keys = pod_template(self.environment, self.view.call.request);
        let Some(object) = object.filter(|_| !keys.is_empty()) else {
            return Ok(object.map_or(Value::Null, Value::from));
        };
        let (template, budget) =
            (keys.iter().fold(object, |parent, key| member(parent, key)), self.view.call.budget);
        let own = members(member(object, "metadata")).filter(|(key, _)| matches!(*key, "name" | "namespace"));
        let metadata = Value::map(members(member(template, "metadata")).chain(own), budget)?;
        let others = members(object).filter(|(key, _)| !matches!(*key, "metadata" | "spec"));
        let spec = template.get("spec").map(|spec| ("spec", spec.into()));
        Value::map(others.chain([("metadata", metadata)]).chain(spec), budget)
    }

    fn request(&self) -> Result<Value<'a>> {
        let (call, user) = (self.view.call, self.view.user_info());
        // A real request always names its user, so no policy guards against one that does not.
        let nobody = [("username", "".into()), ("groups", Value::list([], call.budget)?)];
        let user = match nobody.iter().all(|(key, _)| user.get(key).is_some()) {
            true => user.into(),
            false => Value::map(nobody.into_iter().chain(members(user)), call.budget)?,
        };
        let namespace = Some(call.request.namespace.as_str()).filter(|name| !name.is_empty());
        let own = [("operation", self.view.operation().name().into()), ("userInfo", user)];
        let all = members(call.request_details())
            .chain(own)
            .chain(namespace.map(|name| ("namespace", name.into())));
        Value::map(all, call.budget)
    }

    fn exceptions(&self) -> Result<Value<'a>> {
        let call = self.view.call;
        let all = |key| {
            let granted = call.grants.iter().flat_map(|grant| items(member(grant, key)));
            Value::list(granted.map(|item| Ok(item.into())), call.budget).map(|list| (key, list))
        };
        Value::map([all("allowedImages")?, all("allowedValues")?], call.budget)
    }
}

impl<'a> Host<'a> for Inputs<'a> {
    fn global(&self, name: &str) -> Result<Value<'a>> {
        let once = |cell: &OnceCell<Value<'a>>, build: &dyn Fn() -> Result<Value<'a>>| match cell.get() {
            Some(value) => Ok(value.clone()),
            None => build().map(|value| cell.get_or_init(|| value).clone()),
        };
        let (view, [object, old_object, request]) = (&self.view, &self.built);
        match name {
            "object" => once(object, &|| {
                self.shown(Some(view.object).filter(|_| view.operation() != Operation::Delete))
            }),
            "oldObject" => {
                once(old_object, &|| self.shown(view.old_object().map_err(|stop| self.error(stop))?))
            }
            "request" => once(request, &|| self.request()),
            "namespaceObject" => {
                Ok(view.known_namespace().map_err(|stop| self.error(stop))?.map_or(Value::Null, Value::from))
            }
            "params" => Ok(self.params.into()),
            "exceptions" => self.exceptions(),
            _ if images::GLOBALS.contains(&name) => Ok(member(self.params, name).into()),
            _ => authorizer::of_the_requester(view),
        }
    }

    fn call(&self, name: &str, arguments: &[Value<'a>]) -> Result<Value<'a>> {
        if generator::is_apply(name) {
            return generator::apply(self, arguments);
        }
        authorizer::call(self, name, arguments)
            .or_else(|| images::call(self, name, arguments))
            .unwrap_or_else(|| lookups::call(self, name, arguments))
    }

    fn now(&self) -> SystemTime {
        self.view.call.now
    }

    fn seed(&self) -> u64 {
        self.view.call.next_seed()
    }
}

fn members(map: &Json) -> impl Iterator<Item = (&str, Value<'_>)> {
    map.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value.into()))
}

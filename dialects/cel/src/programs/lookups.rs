//! Kyverno's `resource`, `http` and `globalContext`. Kyverno 1.17 starts their functions with a capital, and later versions do not.

use std::borrow::Cow;

use stile_api::kinds::plural_of;
use stile_api::schema::Kind;
use stile_cel::{Error, Function, HostCall, MapBuilder, Result, Value};
use stile_dialect::global_context;
use stile_engine::model::{
    ClusterCall, Collection, Hidden, HttpCall, Interest, LabelTest, LookedUp, Lookup, LookupError, Source,
};
use stile_engine::step::Compiler;

use super::inputs::Inputs;

/// The types of what `resource.ToGVR` and `http.Client` give.
const RESOURCE: &str = "schema.GroupVersionResource";
const CLIENT: &str = "http.Context";

/// The functions. A Namespaced policy leaves out the namespace, and a resource is one argument or two.
pub(super) fn functions(is_namespaced: bool) -> Vec<Function> {
    let namespace = usize::from(!is_namespaced);
    let globals = [
        (["resource.Get", "resource.get"], (2 + namespace, 3 + namespace)),
        (["resource.List", "resource.list"], (1 + namespace, 3 + namespace)),
        (["resource.Post", "resource.post"], (3, 3 + namespace)),
        (["resource.ToGVR", "resource.toGVR"], (2, 2)),
        (["http.Client", "http.client"], (1, 1)),
        (["globalContext.Get", "globalContext.get"], (1, 2)),
    ];
    let globals = globals
        .into_iter()
        .flat_map(|(names, arity)| names.map(|name| Function::global_of_host(name, arity)));
    let calls =
        [("http.Get", "Get", 1), ("http.get", "get", 1), ("http.Post", "Post", 2), ("http.post", "post", 2)];
    let calls = calls.into_iter().flat_map(|(global, method, fewest)| {
        let arity = (fewest, fewest + 1);
        [Function::global_of_host(global, arity), Function::method_of_host(method, arity)]
    });
    globals.chain(calls.map(Function::with_url)).collect()
}

/// Tells the engine what a call may look up.
pub(super) fn record(call: &HostCall<'_>, is_namespaced: bool, field: &str, compiler: &mut Compiler) {
    let literal = |position: usize| call.arguments.get(position).copied().flatten();
    let name = call.name.to_lowercase();
    if name == "globalcontext.get" {
        return compiler.read_global_entry(field);
    }
    let url = match name.as_str() {
        "http.get" | "http.post" => literal(0),
        "get" | "post" => literal(1),
        _ => None,
    };
    compiler.urls.extend(url.map(|url| Source::new(field, url)));

    // After a first argument that is computed, it is not known which is which.
    let part = |position| literal(0).and(literal(position)).unwrap_or(LookedUp::VARIABLE);
    let namespace = match (is_namespaced, name.as_str(), call.arguments.len()) {
        (true, ..) => LookedUp::VARIABLE,
        (false, "resource.post", 3) => "",
        (false, ..) => part(2),
    };
    let collection = Collection { api_version: part(0), plural: part(1), namespace };
    let made = match name.as_str() {
        "resource.get" => collection.get(part(call.arguments.len().saturating_sub(1))),
        "resource.list" => collection.list(None, &[]),
        "resource.post" => collection.post(&serde_json::Value::Null),
        _ => return,
    };
    // A call that cannot be made looks nothing up.
    let path = |made: ClusterCall| LookedUp::Path { outline: made.path.0, is_post: made.body.is_some() };
    compiler.looked_up.extend(made.map(path));
}

pub(super) fn call<'a>(inputs: &Inputs<'a>, name: &str, arguments: &[Value<'a>]) -> Result<Value<'a>> {
    let budget = inputs.view.call.budget;
    let structure = |name, members: &[(&'a str, &Value<'a>)]| {
        let mut map = MapBuilder::default();
        members
            .iter()
            .try_for_each(|(key, value)| map.insert((*key).into(), (*value).clone(), budget).map(drop))?;
        Ok(map.finish(Some(name)))
    };
    let name = name.to_lowercase();
    let lookup = match (name.split_once('.').unwrap_or(("", &name)), arguments) {
        (("resource", "togvr"), [version @ Value::String(api_version), Value::String(kind)]) => {
            let group = api_version.split_once('/').map_or("", |(group, _)| group);
            let plural = Kind::find(group, kind)
                .and_then(|it| it.plural)
                .map_or_else(|| plural_of(kind), str::to_owned);
            return structure(
                RESOURCE,
                &[("apiVersion", version), ("resource", &Value::string(&plural, budget)?)],
            );
        }
        (("resource", verb), [first @ Value::Map(resource), rest @ ..]) if first.type_name() == RESOURCE => {
            let parts: Vec<_> = resource.iter().map(|(_, part)| part).chain(rest.iter().cloned()).collect();
            of_the_cluster(inputs, verb, &parts)?
        }
        (("resource", verb), _) => of_the_cluster(inputs, verb, arguments)?,
        (("globalcontext", _), [Value::String(entry)]) => return of_an_entry(inputs, (entry, "")),
        (("globalcontext", _), [Value::String(entry), Value::String(projection)]) => {
            return of_an_entry(inputs, (entry, projection));
        }
        (("http", "client"), [bundle @ Value::String(_)]) => {
            return structure(CLIENT, &[("caBundle", bundle)]);
        }
        (("http", verb), _) => of_a_service(inputs, verb, None, arguments)?,
        (("", verb), [first @ Value::Map(client), rest @ ..]) if first.type_name() == CLIENT => {
            of_a_service(inputs, verb, client.field("caBundle").unwrap_or_default().as_str(), rest)?
        }
        _ => return Err(Error::Unfit),
    };
    let is_of_a_service = matches!(lookup, Lookup::Http(_));
    let found = inputs.look_up(lookup)?;
    if is_of_a_service { Value::decoded(found, budget) } else { Ok(found.into()) }
}

/// The data of a GlobalContextEntry. Kyverno gives null if there is no such entry, and policies test for that.
fn of_an_entry<'a>(inputs: &Inputs<'a>, names: (&str, &str)) -> Result<Value<'a>> {
    let view = &inputs.view;
    let data = global_context::read(view, names, &Interest::default(), view.call.field);
    match data.map_err(|stop| inputs.error(stop))? {
        // A slip in the name must not select every object.
        None if inputs.environment.deletes => {
            Err(Error::unanswered("there is no such GlobalContextEntry".to_owned()))
        }
        None => Ok(Value::Null),
        Some(Cow::Borrowed(data)) => Ok(data.into()),
        Some(Cow::Owned(data)) => Value::copy_of(&data, view.call.budget),
    }
}

fn of_the_cluster(inputs: &Inputs<'_>, verb: &str, arguments: &[Value<'_>]) -> Result<Lookup> {
    let [Value::String(api_version), Value::String(plural), rest @ ..] = arguments else {
        return Err(Error::Unfit);
    };
    let (namespace, rest) = match rest {
        _ if inputs.environment.is_namespaced => {
            (inputs.view.call.policy.namespace.as_deref().unwrap_or_default(), rest)
        }
        [Value::String(namespace), rest @ ..] => (&**namespace, rest),
        _ if verb == "post" => ("", rest),
        _ => return Err(Error::Unfit),
    };
    let collection = Collection { api_version, plural, namespace };
    let made = match (verb, rest) {
        ("get", [Value::String(name)]) => collection.get(name),
        ("list", []) => collection.list(None, &[]),
        ("list", [labels]) => {
            let test = |(key, value)| LabelTest { key, one_of: Some(vec![value]), negated: false };
            collection.list(None, &Vec::from_iter(texts(inputs, labels)?.into_iter().map(test)))
        }
        ("post", [body @ Value::Map(_)]) => collection.post(&body.to_json(inputs.view.call.budget)?),
        _ => return Err(Error::Unfit),
    };
    made.map(Lookup::Cluster).map_err(|LookupError(cause)| Error::failed(cause))
}

fn of_a_service(
    inputs: &Inputs<'_>,
    verb: &str,
    ca_bundle: Option<&str>,
    arguments: &[Value<'_>],
) -> Result<Lookup> {
    let call = inputs.view.call;
    let (url, body, headers) = match (verb, arguments) {
        ("get", [Value::String(url), rest @ ..]) => (url, None, rest.first()),
        ("post", [Value::String(url), body, rest @ ..]) => {
            (url, Some(body.to_json(call.budget)?), rest.first())
        }
        _ => return Err(Error::Unfit),
    };
    let headers = headers.map(|headers| texts(inputs, headers)).transpose()?.unwrap_or_default();
    let (body, ca_bundle) =
        (body.map(|body| Hidden(body.to_string())), ca_bundle.filter(|it| !it.is_empty()));
    call.budget.scan(ca_bundle.map_or(0, str::len))?;
    Ok(Lookup::Http(HttpCall::for_json(url.to_string(), headers, body, ca_bundle, call.http).into()))
}

/// The members of a map of strings.
fn texts(inputs: &Inputs<'_>, map: &Value<'_>) -> Result<Vec<(String, String)>> {
    let serde_json::Value::Object(members) = map.to_json(inputs.view.call.budget)? else {
        return Err(Error::Unfit);
    };
    let text = |(key, value): (String, serde_json::Value)| Some((key, value.as_str()?.to_owned()));
    members.into_iter().map(text).collect::<Option<_>>().ok_or(Error::Unfit)
}

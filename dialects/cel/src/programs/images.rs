//! Kyverno's functions that ask the registry of an image.

use serde_json::{Map, Value as Json};
use stile_cel::{Error, Function, Result, Value};
use stile_dialect::images::Registries;
use stile_engine::model::RegistryAccess;
use stile_lang::image::Written;

use super::inputs::Inputs;

const GET_METADATA: [&str; 2] = ["image.GetMetadata", "image.getMetadata"];

pub(super) fn functions() -> Vec<Function> {
    GET_METADATA.map(|name| Function::global_of_host(name, (1, 1))).into()
}

/// Runs the function of this name, if it is one of these.
pub(super) fn call<'a>(
    inputs: &Inputs<'a>,
    name: &str,
    arguments: &[Value<'a>],
) -> Option<Result<Value<'a>>> {
    GET_METADATA.contains(&name).then(|| match arguments {
        [Value::String(image)] => metadata(inputs, image, &RegistryAccess::default()),
        _ => Err(Error::Unfit),
    })
}

/// The metadata of an image, under the names that it has in CEL.
fn metadata<'a>(inputs: &Inputs<'a>, image: &str, access: &RegistryAccess) -> Result<Value<'a>> {
    let (view, mut renamed) = (&inputs.view, Map::new());
    let found = Registries { view, access, field: view.call.field }.metadata(image);
    let found = found.map_err(|stop| inputs.error(stop))?;
    for (key, value) in found.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        let key = match key.as_str() {
            "configData" => "config",
            "manifestList" => "imageIndex",
            key => key,
        };
        renamed.insert(key.to_owned(), value.clone());
    }
    let resolved = Written::split(found.get("resolvedImage").and_then(Json::as_str).unwrap_or_default());
    renamed.insert("digest".to_owned(), resolved.digest.into());
    let written = Written::split(image);
    match written.digest {
        Some(digest) => renamed.insert("identifier".to_owned(), digest.into()),
        None => renamed.insert("tag".to_owned(), written.effective_tag().into()),
    };
    Value::decoded(&renamed.into(), view.call.budget)
}

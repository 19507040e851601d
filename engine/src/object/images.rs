//! The image of each container of an object, taken apart.

use serde_json::{Map, Value, json};
use stile_api::kinds::WORKLOADS;
use stile_lang::image::Image;

/// The lists of a Pod's spec that hold containers.
pub const CONTAINER_LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];

/// The images by list and by the name of their container. It is null for an object with no containers.
pub fn images_of(kind: &str, object: &Value) -> Result<Value, String> {
    let Some(pod_spec) = pod_spec_pointer(kind) else { return Ok(Value::Null) };
    let mut lists = Map::new();
    for list in CONTAINER_LISTS {
        let containers = object.pointer(&pod_spec).and_then(|spec| spec.get(list)?.as_array());
        let mut by_name = Map::new();
        for (position, container) in containers.into_iter().flatten().enumerate() {
            let text = |key: &str| container.get(key).and_then(Value::as_str);
            let Some(reference) = text("image").filter(|image| !image.trim().is_empty()) else { continue };
            let pointer = format!("{pod_spec}/{list}/{position}/image");
            let image = Image::parse(reference).map_err(|error| format!("{pointer} is no image: {error}"))?;
            let name = text("name").ok_or_else(|| format!("the container of {pointer} has no name"))?;
            by_name.insert(name.to_owned(), parts(&image, pointer));
        }
        if !by_name.is_empty() {
            lists.insert(list.to_owned(), by_name.into());
        }
    }
    Ok(if lists.is_empty() { Value::Null } else { lists.into() })
}

/// Where a Pod or a workload has its pod spec. A custom kind with the name of a built-in one is taken to be made alike.
pub fn pod_spec_pointer(kind: &str) -> Option<String> {
    let workload = || WORKLOADS.iter().find(|workload| workload.kind == kind);
    let pod = if kind == "Pod" { &[] } else { workload()?.pod_template };
    Some(pod.iter().chain(&["spec"]).flat_map(|key| ["/", key]).collect())
}

fn parts(image: &Image<'_>, pointer: String) -> Value {
    let mut parts = json!({
        "registry": image.registry,
        "path": image.path,
        "name": image.name,
        "tag": image.tag,
        "digest": image.digest,
        "reference": image.reference(),
        "referenceWithTag": image.reference_with_tag(),
        "jsonPointer": pointer,
    });
    if let Value::Object(parts) = &mut parts {
        parts.retain(|_, part| part != "");
    }
    parts
}

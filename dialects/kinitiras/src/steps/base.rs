//! Finds the part of an object that the path of an edit starts from.

use std::sync::LazyLock;

use json_patch::jsonptr::PointerBuf;
use serde_json::Value;
use stile_api::kinds::WORKLOADS;

use crate::normalized::Base;

/// The pointers at which workloads keep their pod spec, the shortest first. Any kind that has containers at one of
/// them counts as a workload.
static POD_SPECS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut templates = Vec::from(WORKLOADS.map(|workload| workload.pod_template));
    templates.sort_by_key(|keys| keys.len());
    templates.dedup();
    templates
        .into_iter()
        .map(|keys| format!("{}/spec", PointerBuf::from_tokens(keys.iter().copied())))
        .collect()
});

/// The pointers of the parts that a base stands for.
pub(super) fn pointers_of(base: &Base, object: &Value, is_pod: bool) -> Result<Vec<String>, String> {
    let containers_at = |spec: &str| object.pointer(spec)?.get("containers")?.as_array();
    let pod_spec = || {
        let found = if is_pod {
            Some("/spec")
        } else {
            POD_SPECS.iter().map(String::as_str).find(|spec| containers_at(spec).is_some())
        };
        found.ok_or("the object has no pod spec")
    };
    let container = |position: usize| pod_spec().map(|spec| format!("{spec}/containers/{position}"));
    let containers = || pod_spec().map(|spec| containers_at(spec).map_or(&[][..], Vec::as_slice));
    Ok(match base {
        Base::Object => vec![String::new()],
        Base::PodSpec => vec![pod_spec()?.to_owned()],
        Base::PodSpecOrSpec => vec![pod_spec().unwrap_or("/spec").to_owned()],
        Base::Container(position) if *position < containers()?.len() => vec![container(*position)?],
        Base::Container(position) => {
            return Err(format!(
                "there is no container number {position}: the pod spec has {}",
                containers()?.len()
            ));
        }
        Base::Containers(_) if containers()?.is_empty() => {
            return Err("the pod spec has no containers".to_owned());
        }
        Base::Containers(names) => {
            let is_chosen = |each: &Value| {
                names.iter().any(|name| name == "*" || each.get("name").is_some_and(|own| own == name))
            };
            let chosen = containers()?.iter().enumerate().filter(|(_, each)| is_chosen(each));
            chosen.map(|(position, _)| container(position)).collect::<Result<_, _>>()?
        }
    })
}

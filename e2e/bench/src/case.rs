//! A Pod, what must become of it, and the checks of a contender's answers.

use anyhow::{Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use stile_api::kinds::{plural_of, split_api_version};

use crate::json::{at, list_at, put, text_at};

/// The reference review, as the API server sent it.
pub const REVIEW: &str = include_str!("../review.json");
const ADMITTED: &str = include_str!("../admitted.json");
/// The containers of the reference Pod. The workload adds one after them.
const OWN_CONTAINERS: usize = 3;

/// A Pod, or a controller of Pods, before and after the workload.
#[derive(Clone)]
pub struct Case {
    /// The Pod as it is submitted.
    pub pod: Value,
    /// The Pod as it must be admitted.
    pub admitted: Value,
}

impl Case {
    /// The Pod of `review.json`, and `admitted.json`.
    pub fn reference() -> Result<Self> {
        let pod = at(&serde_json::from_str(REVIEW)?, "/request/object")?.clone();
        Ok(Self { pod, admitted: serde_json::from_str(ADMITTED)? })
    }

    /// Copies the case with a change that the workload leaves as it is.
    pub fn edited(&self, edit: impl Fn(&mut Value) -> Result<()>) -> Result<Self> {
        let mut case = self.clone();
        edit(&mut case.pod)?;
        edit(&mut case.admitted)?;
        Ok(case)
    }

    /// Copies the case with each of its containers this many times over.
    pub fn with_containers(&self, copies: usize) -> Result<Self> {
        self.edited(|pod| {
            let containers = list_at(pod, "/spec/containers")?;
            let own: Vec<_> = containers.drain(..OWN_CONTAINERS).collect();
            for (number, container) in own.iter().cycle().take(copies * OWN_CONTAINERS).enumerate() {
                containers.insert(number, container.clone());
            }
            let mut renamed = containers.iter_mut().take(copies * OWN_CONTAINERS).enumerate();
            renamed.try_for_each(|(number, container)| put(container, "/name", format!("part-{number}")))
        })
    }

    /// Copies the case with this many more environment variables, of 100 bytes each.
    pub fn with_variables(&self, count: usize) -> Result<Self> {
        let variable =
            |number| json!({"name": format!("SETTING_{number:06}"), "value": format!("{number:063}")});
        self.edited(|pod| {
            list_at(pod, "/spec/containers/0/env")?.extend((0..count).map(variable));
            Ok(())
        })
    }

    /// Gives a Pod that fails each of the workload's checks, with the message.
    pub fn violations(&self) -> Result<Vec<(Value, &'static str)>> {
        let faults = [
            (
                "/spec/containers/2/image",
                json!("registry.example.com/cache:latest"),
                "images need a fixed tag",
            ),
            ("/spec/hostNetwork", json!(true), "no host network"),
            ("/spec/containers/2/resources", json!({}), "containers need a memory limit"),
        ];
        let violation = |(pointer, value, message)| {
            let mut pod = self.admitted.clone();
            put(&mut pod, pointer, value).map(|()| (pod, message))
        };
        faults.into_iter().map(violation).collect()
    }

    /// Fails unless this reply to the submitted Pod makes the admitted one of it.
    pub fn check_mutation(&self, reply: &[u8]) -> Result<()> {
        self.check_object(&patched(&self.pod, reply)?)
    }

    /// Fails unless this reply lets the admitted Pod pass as it is.
    pub fn check_validation(&self, reply: &[u8]) -> Result<()> {
        self.check_object(&patched(&self.admitted, reply)?)
    }

    /// Fails unless this is the admitted Pod.
    pub fn check_object(&self, object: &Value) -> Result<()> {
        let missing = || json_patch::diff(object, &self.admitted);
        ensure!(
            *object == self.admitted,
            "the Pod is wrong, and needs this patch: {:.600}",
            missing().to_string()
        );
        Ok(())
    }
}

/// The reference review, with another object.
pub fn review_of(object: &Value) -> Result<Vec<u8>> {
    let mut review = serde_json::from_str(REVIEW)?;
    let ((group, version), kind) =
        (split_api_version(text_at(object, "/apiVersion")), text_at(object, "/kind"));
    for field in ["kind", "requestKind"] {
        put(
            &mut review,
            &format!("/request/{field}"),
            json!({"group": group, "version": version, "kind": kind}),
        )?;
    }
    for field in ["resource", "requestResource"] {
        let resource = json!({"group": group, "version": version, "resource": plural_of(kind)});
        put(&mut review, &format!("/request/{field}"), resource)?;
    }
    put(&mut review, "/request/object", object.clone())?;
    Ok(serde_json::to_vec(&review)?)
}

/// The review of a ConfigMap with a list so long that comparing its items in pairs passes any budget.
pub fn config_map_review() -> Result<Vec<u8>> {
    let object = json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "checkout-0", "namespace": "shop"},
        "data": {"items": vec!["a"; 3000].join(",")},
    });
    review_of(&object)
}

/// The object after a reply, which must allow it and warn of nothing.
pub fn patched(object: &Value, reply: &[u8]) -> Result<Value> {
    let reply: Value = serde_json::from_slice(reply)?;
    ensure!(at(&reply, "/response/allowed")? == true, "the Pod is refused: {reply}");
    ensure!(reply.pointer("/response/warnings").is_none(), "the reply has warnings: {reply}");
    let had_uid = object.pointer("/metadata/uid").is_some();
    let (mut object, patch) = (object.clone(), STANDARD.decode(text_at(&reply, "/response/patch"))?);
    if !patch.is_empty() {
        json_patch::patch(&mut object, &serde_json::from_slice::<json_patch::Patch>(&patch)?)?;
    }
    // In a cluster, Stile leaves a note for its second call there, which the API server overwrites.
    if let Some(Value::Object(metadata)) = object.get_mut("metadata").filter(|_| !had_uid) {
        metadata.shift_remove("uid");
    }
    Ok(object)
}

/// Fails unless the reply is a denial whose message holds this text.
pub fn check_denial(reply: &[u8], message: &str) -> Result<()> {
    let reply: Value = serde_json::from_slice(reply)?;
    let is_denied = at(&reply, "/response/allowed")? == false;
    ensure!(
        is_denied && text_at(&reply, "/response/status/message").contains(message),
        "expected a denial with `{message}`, and got {reply}"
    );
    Ok(())
}

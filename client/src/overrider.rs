//! Asks the engine about one write, as the API server would ask the webhook.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use http::header::CONTENT_LENGTH;
use kube::client::Body;
use kube::core::Status;
use serde_json::Value;
use serde_json::value::RawValue;
use stile_cluster::discovery;
use stile_engine::model::{Detail, GroupVersionKind, Operation, Request, Resource};
use stile_engine::run::{Context, decide};
use stile_lookup::{Cluster, Resolver};

use crate::policies::{InForce, Policies};
use crate::target::Target;

/// Look-ups may take as long as the API server waits for a webhook.
const TIME_FOR_LOOK_UPS: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Overrider {
    pub(crate) policies: Arc<Policies>,
    pub(crate) reader: kube::Client,
    pub(crate) cluster: Cluster,
    pub(crate) resolver: Arc<Resolver>,
    pub(crate) includes_apply: bool,
}

impl Overrider {
    /// The call to send. Unless a rule changes the object, it is the same byte for byte.
    pub(crate) async fn rewrite(&self, call: http::Request<Body>) -> kube::Result<http::Request<Body>> {
        let (mut head, body) = call.into_parts();
        let in_force = self.policies.current();
        let Some(target) =
            Target::of(&head, self.includes_apply).filter(|target| may_apply(&in_force, target, None))
        else {
            return Ok(http::Request::from_parts(head, body));
        };
        let bytes = body.collect_bytes().await?;
        let body = match self.overridden(&in_force, &target, head.uri.path(), &bytes).await? {
            Some(changed) => {
                head.headers.remove(CONTENT_LENGTH);
                changed.get().as_bytes().to_vec().into()
            }
            None => bytes.into(),
        };
        Ok(http::Request::from_parts(head, body))
    }

    /// The object with its overrides, or None if no rule changes it.
    async fn overridden(
        &self,
        in_force: &InForce,
        target: &Target,
        path: &str,
        body: &[u8],
    ) -> kube::Result<Option<Box<RawValue>>> {
        let unreadable =
            |cause| refusal(400, "BadRequest", format!("override policies need a body in JSON: {cause}"));
        let sent: &RawValue = serde_json::from_slice(body).map_err(unreadable)?;
        let mut object = Value::Object(serde_json::from_str(sent.get()).map_err(unreadable)?);
        let kind = match object.get("kind").and_then(Value::as_str) {
            Some(kind) => kind.to_owned(),
            None => self.discover_kind(target).await?,
        };
        if !may_apply(in_force, target, Some(&kind)) {
            return Ok(None);
        }
        // Rules may read it, and without it the guards could not tell what an existing Pod refuses.
        let stored = match target.operation {
            Operation::Update => self.stored(path).await?,
            _ => None,
        };
        let (group, version) = (target.group.clone(), target.version.clone());
        let request = Request {
            uid: String::new(),
            kind: GroupVersionKind { group: group.clone(), version: version.clone(), kind },
            resource: Some(Resource { group, version, resource: target.plural.clone() }),
            sub_resource: String::new(),
            name: object.pointer("/metadata/name").and_then(Value::as_str).unwrap_or(&target.name).to_owned(),
            namespace: target.namespace.clone(),
            // A few kinds are created by a `replace` of what is not there, and for the rest that fails anyway.
            operation: if stored.is_some() { Operation::Update } else { Operation::Create },
            user_info: None,
            object: None,
            old_object: stored.as_deref().map(Into::into),
            dry_run: Some(target.is_dry_run),
            options: None,
            request_kind: None,
            request_resource: None,
            request_sub_resource: None,
            is_stored: false,
            is_from_an_api_server: false,
            other_versions: Vec::new(),
            tiers: None,
        };
        let lookups = self.resolver.within(TIME_FOR_LOOK_UPS);
        let mut changed = None::<Box<RawValue>>;
        for (stage, set) in in_force.stages().into_iter().filter(|(_, set)| !set.policies().is_empty()) {
            let request =
                Request { object: Some(changed.as_deref().unwrap_or(sent).into()), ..request.clone() };
            let context = Context {
                lookups: &lookups,
                now: SystemTime::now(),
                yield_signal: None,
                detail: Detail::Verdict,
            };
            let decision = decide(stage, set, &request, context).await;
            for warning in &decision.warnings {
                tracing::warn!(warning, path, "override policy");
            }
            if let Some(denial) = decision.denial {
                return Err(refusal(403, "Forbidden", denial));
            }
            if !decision.patch.is_empty() {
                let unfit =
                    |cause| refusal(500, "InternalError", format!("the overrides do not apply: {cause}"));
                json_patch::patch(&mut object, &decision.patch).map_err(unfit)?;
                changed = Some(serde_json::value::to_raw_value(&object).map_err(kube::Error::SerdeError)?);
            }
        }
        Ok(changed)
    }

    async fn stored(&self, path: &str) -> kube::Result<Option<Box<RawValue>>> {
        let call = http::Request::get(path).body(Vec::new()).map_err(kube::Error::HttpError)?;
        match self.reader.request(call).await {
            Err(kube::Error::Api(status)) if status.is_not_found() => Ok(None),
            result => result.map(Some),
        }
    }

    /// The items of a list have no `kind`, and the API server takes them back so.
    async fn discover_kind(&self, target: &Target) -> kube::Result<String> {
        let Target { group, version, plural, .. } = target;
        let served = discovery::in_version(&self.reader, group, version).await?;
        let found = served.into_iter().find(|served| served.plural == *plural);
        found
            .map(|served| served.kind)
            .ok_or_else(|| refusal(404, "NotFound", format!("the cluster has no {plural}")))
    }
}

/// Spares the parsing and the reads where no policy can have a say.
fn may_apply(in_force: &InForce, target: &Target, kind: Option<&str>) -> bool {
    let namespace = Some(target.namespace.as_str()).filter(|namespace| !namespace.is_empty());
    let stages = in_force.stages().into_iter();
    stages.flat_map(|(stage, set)| set.policies().iter().map(move |policy| (stage, policy))).any(
        |(stage, policy)| {
            let names_it = kind.is_none_or(|kind| policy.normalized().may_name(&target.group, kind));
            let runs = [target.operation, Operation::Create].iter().any(|each| policy.runs_on(stage, *each));
            names_it && runs && policy.covers_namespace(namespace)
        },
    )
}

/// kube hands its own errors on to the caller as they are.
fn refusal(code: u16, reason: &str, message: String) -> kube::Error {
    kube::Error::Api(Status::failure(&message, reason).with_code(code).boxed())
}

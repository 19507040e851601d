//! Holds the author of a namespaced policy to their own rights, by access reviews.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::authentication::v1::UserInfo;
use k8s_openapi::api::authorization::v1::{ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec};
use kube::Api;
use kube::api::PostParams;
use stile_engine::model::PolicyId;
use stile_engine::policy::CompiledPolicy;

use crate::explain;
use crate::registration::rights_of;

/// RBAC spells any verb, API group or resource in this way.
pub(crate) const ANY: &str = "*";
pub(crate) const MAX_REVIEWS: usize = 256;
pub(crate) const MAX_IN_FLIGHT: usize = 16;
pub(crate) const MAX_NAMED_RIGHTS: usize = 20;
/// Access reviews may take this long. With the list of a template, that is within the default timeout of a webhook.
const TIME_FOR_REVIEWS: Duration = Duration::from_secs(5);

/// What one access review asks about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Right {
    /// The namespace of the right, or None for the whole cluster.
    pub(crate) namespace: Option<String>,
    pub(crate) group: String,
    /// The plural, with any subresource, as in `pods/exec`.
    pub(crate) resource: String,
    pub(crate) verb: &'static str,
    /// The one object that it is for, if it is not for all.
    pub(crate) name: Option<String>,
}

impl Right {
    pub(crate) fn new(verb: &'static str, group: &str, resource: &str, namespace: Option<&str>) -> Self {
        let namespace = namespace.map(str::to_owned);
        Self { namespace, group: group.to_owned(), resource: resource.to_owned(), verb, name: None }
    }

    /// The right to do anything.
    pub(crate) fn all(namespace: Option<&str>) -> Self {
        Self::new(ANY, ANY, ANY, namespace)
    }

    pub(crate) fn attributes(&self) -> ResourceAttributes {
        let (resource, subresource) = self.resource.split_once('/').unwrap_or((&self.resource, ""));
        ResourceAttributes {
            verb: Some(self.verb.to_owned()),
            group: Some(self.group.clone()),
            resource: Some(resource.to_owned()),
            subresource: Some(subresource.to_owned()),
            namespace: self.namespace.clone(),
            name: self.name.clone(),
            ..ResourceAttributes::default()
        }
    }
}

impl fmt::Display for Right {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.verb, self.resource)?;
        if !self.group.is_empty() {
            write!(f, " of the API group {}", self.group)?;
        }
        match &self.namespace {
            Some(namespace) => write!(f, " in the namespace {namespace}"),
            None => write!(f, " cluster-wide"),
        }
    }
}

/// Whoever is writing a namespaced policy.
pub(crate) struct Author<'a> {
    pub(crate) client: &'a kube::Client,
    pub(crate) id: &'a PolicyId,
    pub(crate) user: UserInfo,
    /// How far a policy in that namespace can reach. None stands for the whole cluster.
    pub(crate) scope: Option<&'a str>,
}

impl Author<'_> {
    /// Refuses policies that can do what their author may not, and those of which that cannot be told.
    pub(crate) async fn authorize(&self, policies: &[Arc<CompiledPolicy>]) -> Result<(), String> {
        let mut missing = self.in_time(self.missing_rights(policies)).await?;
        if missing.is_empty() {
            return Ok(());
        }
        if let unnamed @ 1.. = missing.len().saturating_sub(MAX_NAMED_RIGHTS) {
            missing.truncate(MAX_NAMED_RIGHTS);
            missing.push(format!("and {unnamed} more"));
        }
        let (id, user) = (self.id, self.user.username.as_deref().unwrap_or_default());
        Err(format!("{id} needs rights that its author, {user}, does not have:\n  {}", missing.join("\n  ")))
    }

    /// Whether the author may do all that any policy of this namespace could.
    pub(crate) async fn has_every_right(&self) -> Result<bool, String> {
        self.in_time(self.has(&Right::all(self.scope))).await
    }

    async fn in_time<T>(&self, reviews: impl Future<Output = Result<T, String>>) -> Result<T, String> {
        let answer = tokio::time::timeout(TIME_FOR_REVIEWS, reviews).await;
        let answer = answer.unwrap_or_else(|_| Err("the API server did not answer in time".to_owned()));
        answer.map_err(|cause| self.unconfirmed(&cause))
    }

    /// The refusal for when the author's rights cannot be told.
    pub(crate) fn unconfirmed(&self, cause: &str) -> String {
        format!("cannot confirm that the author of {} has the rights that it needs: {cause}", self.id)
    }

    /// Gives a line for each right that the author lacks. An administrator costs one review.
    async fn missing_rights(&self, policies: &[Arc<CompiledPolicy>]) -> Result<Vec<String>, String> {
        if policies.is_empty() || self.has(&Right::all(self.scope)).await? {
            return Ok(Vec::new());
        }
        let rights = rights_of(policies, self.scope, self.client).await;
        let rights = rights
            .map_err(|error| format!("cannot discover the cluster's resources: {}", explain(&error)))?;
        if rights.len() > MAX_REVIEWS {
            return Err(format!("it would take more than {MAX_REVIEWS} access reviews; name fewer kinds"));
        }
        let reviews = stream::iter(rights).map(|(right, reason)| async move {
            Ok((!self.has(&right).await?).then(|| format!("{right}, {reason}")))
        });
        let lines: Result<Vec<_>, String> = reviews.buffered(MAX_IN_FLIGHT).try_collect().await;
        Ok(lines?.into_iter().flatten().collect())
    }

    async fn has(&self, right: &Right) -> Result<bool, String> {
        let UserInfo { username: user, groups, uid, extra } = self.user.clone();
        let spec = SubjectAccessReviewSpec {
            user,
            groups,
            uid,
            extra,
            resource_attributes: Some(right.attributes()),
            non_resource_attributes: None,
        };
        let review = SubjectAccessReview { spec, ..SubjectAccessReview::default() };
        let answer = Api::all(self.client.clone()).create(&PostParams::default(), &review).await;
        let answer = answer.map_err(|error| format!("an access review failed: {}", explain(&error)))?;
        Ok(answer.status.is_some_and(|status| status.allowed))
    }
}

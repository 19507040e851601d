//! A waiver for a controller covers what the controller makes.
//!
//! Whoever writes an object chooses its `ownerReferences`, so those prove nothing by themselves. A CREATE is covered
//! only if Kubernetes' own controller makes it from the waived template. An UPDATE is spared only the faults that the
//! stored object has.

mod additions;
mod lineage;
mod templates;

use super::{Exemption, Run};
use crate::model::{Operation, PolicyId, Stage, Tenancy};
use crate::policy::{CompiledPolicy, CompiledRule, CompiledWaiver};
use additions::Addition;
pub(super) use lineage::Lineage;
use lineage::{Origin, Trust};

const UNSETTLED: &str = "the Pod's ReplicaSet has just changed, so its waiver cannot be confirmed yet; the controller will try again";

impl<'s: 'a, 'a> Run<'s, 'a> {
    /// The waiver of a controller that is making the object, for this rule or, with no rule, for the whole policy.
    pub(super) async fn waiver_of_the_maker(
        &mut self,
        stage: Stage,
        policy: &'s CompiledPolicy,
        rule: Option<&'s CompiledRule>,
    ) -> Option<&'s PolicyId> {
        let request = self.session.request;
        if request.operation != Operation::Create {
            return None;
        }
        let is_a_tenants = |it: &&CompiledPolicy| it.normalized().tenancy != Tenancy::Cluster;
        let has_tenant_mutations = self.set.candidates(Stage::Mutate, request).iter().any(is_a_tenants);
        let usages = rule.map(|rule| [&policy.select_usage, &rule.when_usage, &rule.usage]);
        let is_read =
            |addition: &Addition| usages.is_none_or(|all| all.iter().any(|it| addition.is_read_by(it)));
        // What a Pod has beyond its template may come from the platform's webhooks, but not from a tenant.
        let is_enough = |trust: &Trust| match trust {
            Trust::Nothing => false,
            Trust::Content(_, Origin::Admission | Origin::EarlierTemplate) if stage == Stage::Mutate => true,
            Trust::Content(_, Origin::Admission) if !has_tenant_mutations => true,
            Trust::Content(additions, _) => !additions.iter().any(is_read),
        };
        let name = rule.map(|rule| rule.name.as_str());
        let (waiver, trust) = self.waiver_of_an_owner(policy, name, is_enough).await?;
        // Running the mutation could break a Pod that is waived, and skipping it could spare one that is not.
        if stage == Stage::Mutate
            && matches!(trust, Trust::Content(added, Origin::EarlierTemplate) if !added.is_empty())
        {
            self.decision.deny(policy.normalized(), name.unwrap_or("spec"), Some(UNSETTLED));
        }
        Some(waiver)
    }

    /// The waiver that excuses a failed check, if the update changes nothing that the check reads, and the stored
    /// object fails it too.
    pub(super) async fn waiver_of_an_old_fault(
        &mut self,
        policy: &'s CompiledPolicy,
        rule: &'s CompiledRule,
    ) -> Option<&'s PolicyId> {
        let update = self.lineage.as_ref()?.update.as_ref()?;
        if update.exemption(policy, rule) == Exemption::Never
            || self.waivers_of_owners(policy, Some(&rule.name)).is_empty()
            || !self.stored_fails(policy, rule, Operation::Update).await
        {
            return None;
        }
        Some(self.waiver_of_an_owner(policy, Some(&rule.name), |_| true).await?.0)
    }

    /// The waiver that takes back a mutation of these paths, if they are all in a spec that the update leaves alone.
    pub(super) async fn waiver_of_a_stored_spec(
        &mut self,
        policy: &'s CompiledPolicy,
        rule: &'s CompiledRule,
        paths: &[String],
    ) -> Option<&'s PolicyId> {
        if paths.is_empty() || !paths.iter().all(|path| path.starts_with("/spec/")) {
            return None;
        }
        self.lineage.as_ref()?.update.as_ref()?;
        Some(self.waiver_of_an_owner(policy, Some(&rule.name), |_| true).await?.0)
    }

    async fn waiver_of_an_owner(
        &mut self,
        policy: &'s CompiledPolicy,
        rule: Option<&str>,
        is_enough: impl Fn(&Trust) -> bool,
    ) -> Option<(&'s PolicyId, Trust)> {
        for waiver in self.waivers_of_owners(policy, rule) {
            let (id, lineage) = (&waiver.normalized().id, self.lineage.as_ref()?);
            match lineage.trust_in(waiver, &mut self.session).await {
                Ok(Some(trust)) if is_enough(&trust) => {
                    self.decision.waived.push((&policy.normalized().id, id));
                    return Some((id, trust));
                }
                Ok(_) => {}
                Err(error) => self.decision.warn(policy.normalized(), || {
                    format!("{id} was not honoured: cannot read the object's owner: {error}")
                }),
            }
        }
        None
    }

    /// The waivers that name a rule, and a controller that may be behind the object.
    fn waivers_of_owners(&self, policy: &CompiledPolicy, rule: Option<&str>) -> Vec<&'s CompiledWaiver> {
        let Some(lineage) = &self.lineage else { return Vec::new() };
        let mut waivers = self.set.waivers.naming(&policy.normalized().id, rule, self.session.context.now);
        waivers.retain(|waiver| lineage.may_lead_to(waiver));
        waivers
    }
}

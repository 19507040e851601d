//! The webhook's work without its sockets, log and metrics: from a review's bytes to the reply's.

use std::hint::black_box;
use std::time::{Duration, SystemTime};

use anyhow::{Context as _, Result, anyhow};
use serde_json::Value;
use stile_api::kinds::{PolicyKind, split_api_version};
use stile_dialect::Settings;
use stile_engine::model::{Detail, Stage, YieldSignal};
use stile_engine::policy::PolicySet;
use stile_engine::run::Context;
use stile_engine::run::decide;
use stile_interrupter::{load_all, policy_set};
use stile_lookup::{Fixtures, Gate, Objects, Resolver};
use stile_webhook::Review;
use tokio::runtime::{Builder, Runtime};

use crate::case::{Case, REVIEW, review_of};
use crate::json::text_at;

const TIME_FOR_LOOK_UPS: Duration = Duration::from_secs(10);
const FORBIDDEN: u16 = 403;

/// Compiled policies that answer reviews.
pub struct Engine {
    set: PolicySet,
    resolver: Resolver,
    runtime: Runtime,
}

impl Engine {
    /// Compiles the policies. All must be valid.
    pub fn new(policies: &[Value]) -> Result<Self> {
        let objects =
            policies.iter().map(|policy| Ok((policy_kind(policy).context("this is no policy")?, policy)));
        let loaded = load_all(&objects.collect::<Result<Vec<_>>>()?, &Settings::default());
        let loaded =
            loaded.into_iter().collect::<Result<Vec<_>, _>>().map_err(|invalid| anyhow!("{invalid}"))?;
        Ok(Self {
            set: policy_set(&loaded),
            resolver: Resolver::new(Gate::default(), Objects::Fixtures(Fixtures::default())),
            runtime: Builder::new_current_thread().enable_time().build()?,
        })
    }

    /// The reply to one call.
    pub fn answer(&self, stage: Stage, body: &[u8]) -> Result<Vec<u8>> {
        self.runtime.block_on(async {
            let mut rest = String::new();
            let review = Review::parse(body, &mut rest).map_err(anyhow::Error::msg)?;
            let (lookups, yield_signal) = (self.resolver.within(TIME_FOR_LOOK_UPS), YieldSignal::default());
            let context = Context {
                lookups: &lookups,
                now: SystemTime::now(),
                yield_signal: Some(&yield_signal),
                detail: Detail::Verdict,
            };
            Ok(review.reply(&decide(stage, &self.set, &review.request, context).await, FORBIDDEN)?)
        })
    }

    /// Checks the answers to a case, and gives a function that makes both of its calls again.
    pub fn checked(&self, case: &Case) -> Result<impl Fn() -> Result<()> + use<'_>> {
        let (submitted, admitted) = (review_of(&case.pod)?, review_of(&case.admitted)?);
        case.check_mutation(&self.answer(Stage::Mutate, &submitted)?)?;
        case.check_validation(&self.answer(Stage::Validate, &admitted)?)?;
        Ok(move || {
            black_box(self.answer(Stage::Mutate, black_box(&submitted))?);
            black_box(self.answer(Stage::Validate, black_box(&admitted))?);
            Ok(())
        })
    }
}

/// What the engine is measured against.
pub fn plain_parse() -> Result<()> {
    black_box(serde_json::from_slice::<Value>(black_box(REVIEW.as_bytes()))?);
    Ok(())
}

/// Gives the kind of a policy, or `None` for any other object.
pub fn policy_kind(object: &Value) -> Option<PolicyKind> {
    PolicyKind::find(split_api_version(text_at(object, "/apiVersion")).0, text_at(object, "/kind"))
}

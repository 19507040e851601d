//! `/background`: hands a request to the rules that create and change other objects. It never denies the request.

use stile_engine::model::Request;
use stile_engine::run::Decision;

use crate::Webhook;
use crate::error::{CallError, internal};
use crate::review::Review;

/// Takes the requests that background rules need.
pub trait RequestQueue: Send + Sync {
    /// Queues a review, for the policies of tenants or else of the platform, and says whether there was room. It must
    /// not wait.
    fn offer(&self, review: &[u8], request: &Request<'_>, is_for_tenants: bool) -> bool;
}

pub(crate) fn answer(webhook: &Webhook, body: &[u8], is_for_tenants: bool) -> Result<Vec<u8>, CallError> {
    let (mut rest, mut decision) = (String::new(), Decision::default());
    let review = Review::parse(body, &mut rest).map_err(CallError::Malformed)?;
    let queue = webhook.requests.as_ref().filter(|_| review.request.dry_run != Some(true));
    if queue.is_some_and(|queue| !queue.offer(body, &review.request, is_for_tenants)) {
        decision.warnings.push("Stile was too busy to run background rules for this write".to_owned());
    }
    review.reply(&decision, 403).map_err(internal)
}

//! The look-ups of one call. Each is made once, so that every rule sees the same answer.

use std::sync::Arc;

use serde_json::Value;
use stile_api::normalized::Reach;

use crate::{Found, HttpCall, LookupError, Lookups, ObjectQuery};

type Reply = Result<Arc<Value>, LookupError>;

/// Answers are kept by reach too, or a tenant could read what the platform had looked up.
pub(crate) struct Memory<'a> {
    lookups: &'a dyn Lookups,
    objects: Vec<(Reach, ObjectQuery, Found)>,
    replies: Vec<(Reach, HttpCall, Reply)>,
}

impl<'a> Memory<'a> {
    pub(crate) fn new(lookups: &'a dyn Lookups) -> Self {
        Self { lookups, objects: Vec::new(), replies: Vec::new() }
    }

    pub(crate) async fn object(&mut self, reach: &Reach, query: ObjectQuery) -> Found {
        if let Some(found) = recall(&self.objects, reach, &query) {
            return found;
        }
        let found = self.lookups.object(reach, &query).await;
        self.objects.push((reach.clone(), query, found.clone()));
        found
    }

    pub(crate) async fn http(&mut self, reach: &Reach, call: HttpCall) -> Reply {
        if let Some(reply) = recall(&self.replies, reach, &call) {
            return reply;
        }
        let reply = self.lookups.http(reach, &call).await;
        self.replies.push((reach.clone(), call, reply.clone()));
        reply
    }
}

fn recall<Question: PartialEq, Answer: Clone>(
    known: &[(Reach, Question, Answer)],
    reach: &Reach,
    question: &Question,
) -> Option<Answer> {
    known.iter().find(|(by, asked, _)| (by, asked) == (reach, question)).map(|(_, _, answer)| answer.clone())
}

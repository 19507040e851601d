//! The look-ups of one call. Each is made once, so that every rule sees the same answer.

use std::sync::Arc;

use serde_json::Value;
use stile_api::normalized::Reach;

use crate::trace::Notes;
use crate::{ClusterCall, Context, Found, HttpCall, LookupError, ObjectQuery, Requester, footprint};

/// For all the answers that the policies of one reach get in one call, as they are held in memory.
const MAX_ANSWER_BYTES: usize = 64 << 20;

#[derive(Debug, PartialEq)]
pub(crate) enum Question {
    Object(ObjectQuery),
    Cluster(ClusterCall),
    Roles(Requester),
    Http(Box<HttpCall>),
}

/// Answers are kept by reach too, or a tenant could read what the platform had looked up.
pub(crate) struct Memory<'a> {
    context: Context<'a>,
    known: Vec<(Reach, Question, Found)>,
    platform_bytes: usize,
    tenant_bytes: usize,
    notes: Option<Arc<Notes>>,
}

impl<'a> Memory<'a> {
    pub(crate) fn new(context: Context<'a>, notes: Option<Arc<Notes>>) -> Self {
        Self { context, notes, known: Vec::new(), platform_bytes: 0, tenant_bytes: 0 }
    }

    pub(crate) fn len(&self) -> usize {
        self.known.len()
    }

    pub(crate) fn recall(&self, reach: &Reach, question: &Question) -> Option<&Found> {
        let (_, _, found) = self.known.iter().find(|(by, asked, _)| (by, asked) == (reach, question))?;
        self.notes.iter().for_each(|notes| notes.look_up(question, found));
        Some(found)
    }

    pub(crate) async fn ask(&mut self, reach: &Reach, question: Question) -> Found {
        if let Some(found) = self.recall(reach, &question) {
            return found.clone();
        }
        let lookups = self.context.lookups;
        let found = match &question {
            Question::Object(query) => lookups.object(reach, query).await,
            Question::Cluster(call) => lookups.cluster(reach, call).await,
            Question::Roles(requester) => lookups.roles(reach, requester).await.map(Some),
            Question::Http(call) => lookups.http(reach, call).await.map(Some),
        };
        let found = found.and_then(|answer| answer.map(|answer| self.keep(reach, answer)).transpose());
        self.notes.iter().for_each(|notes| notes.look_up(&question, &found));
        self.known.push((reach.clone(), question, found.clone()));
        found
    }

    fn keep(&mut self, reach: &Reach, answer: Arc<Value>) -> Result<Arc<Value>, LookupError> {
        let kept = if *reach == Reach::Cluster { &mut self.platform_bytes } else { &mut self.tenant_bytes };
        let bytes = footprint(&answer);
        if *kept + bytes > MAX_ANSWER_BYTES {
            return Err(LookupError(format!(
                "the look-ups of one call may take {MAX_ANSWER_BYTES} bytes of memory"
            )));
        }
        *kept += bytes;
        // One that a cache shares is paid for there.
        self.context.pace.filter(|_| Arc::strong_count(&answer) == 1).inspect(|pace| pace.hold(bytes));
        Ok(answer)
    }

    pub(crate) async fn object(&mut self, reach: &Reach, query: ObjectQuery) -> Found {
        self.ask(reach, Question::Object(query)).await
    }

    pub(crate) async fn http(&mut self, reach: &Reach, call: HttpCall) -> Result<Arc<Value>, LookupError> {
        self.ask(reach, Question::Http(call.into())).await.map(Option::unwrap_or_default)
    }
}

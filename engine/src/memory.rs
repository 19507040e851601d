//! The look-ups of one call. Each is made once, so that every rule sees the same answer.

use std::sync::Arc;

use serde_json::Value;
use stile_api::normalized::Reach;

use crate::trace::Notes;
use crate::{ClusterCall, Found, HttpCall, LookupError, Lookups, ObjectQuery, Requester};

#[derive(Debug, PartialEq)]
pub(crate) enum Question {
    Object(ObjectQuery),
    Cluster(ClusterCall),
    Roles(Requester),
    Http(Box<HttpCall>),
}

/// Answers are kept by reach too, or a tenant could read what the platform had looked up.
pub(crate) struct Memory<'a> {
    lookups: &'a dyn Lookups,
    known: Vec<(Reach, Question, Found)>,
    notes: Option<Arc<Notes>>,
}

impl<'a> Memory<'a> {
    pub(crate) fn new(lookups: &'a dyn Lookups, notes: Option<Arc<Notes>>) -> Self {
        Self { lookups, notes, known: Vec::new() }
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
        let found = match &question {
            Question::Object(query) => self.lookups.object(reach, query).await,
            Question::Cluster(call) => self.lookups.cluster(reach, call).await,
            Question::Roles(requester) => self.lookups.roles(reach, requester).await.map(Some),
            Question::Http(call) => self.lookups.http(reach, call).await.map(Some),
        };
        self.notes.iter().for_each(|notes| notes.look_up(&question, &found));
        self.known.push((reach.clone(), question, found.clone()));
        found
    }

    pub(crate) async fn object(&mut self, reach: &Reach, query: ObjectQuery) -> Found {
        self.ask(reach, Question::Object(query)).await
    }

    pub(crate) async fn http(&mut self, reach: &Reach, call: HttpCall) -> Result<Arc<Value>, LookupError> {
        self.ask(reach, Question::Http(call.into())).await.map(Option::unwrap_or_default)
    }
}

//! What Events say: names, and never values. The messages of denials and errors are left out, since they may quote the
//! object.

use k8s_openapi::api::core::v1::ObjectReference;
use stile_api::kinds::is_subresource_payload;
use stile_engine::model::{Mode, ObjectName, PolicyId, Request, is_dns_subdomain};
use stile_engine::run::{Decision, Effect};
use stile_lang::text::cut;

/// No name of an object is longer, and that of a rule need not be.
const MAX_NAME_BYTES: usize = 253;

/// One thing that has happened.
#[derive(Clone)]
pub(super) struct Notice {
    /// The namespace whose share of the queue it takes. It is empty for what has none.
    pub(super) lane: String,
    pub(super) subject: Subject,
    /// The object of the request that an Event on a policy is about.
    pub(super) related: Option<Box<ObjectReference>>,
    pub(super) reason: Reason,
    /// Notices of one lane, subject and reason are repeats if they have this in common too.
    pub(super) topic: String,
    pub(super) message: String,
}

/// What an Event is on.
#[derive(Clone, PartialEq)]
pub(super) enum Subject {
    Policy(PolicyId),
    Object(Box<ObjectReference>),
}

/// What an Event tells of.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    /// A policy has denied a request.
    Denied,
    /// A rule could not be evaluated for a request.
    RuleError,
    /// A stored policy is invalid.
    Invalid,
    /// An object fails a rule that is not enforced.
    Violation,
    /// A background rule could not be evaluated.
    BackgroundError,
    /// A background rule that is not enforced would have written.
    Preview,
    /// The write of a background rule has failed.
    WriteFailed,
    /// The TTL label of an object cannot be honoured.
    InvalidTtl,
}

impl Reason {
    /// The first two are Kyverno's, so that alerts on them keep working.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Denied | Self::Violation => "PolicyViolation",
            Self::RuleError | Self::BackgroundError => "PolicyError",
            Self::Preview => "WriteWithheld",
            Self::WriteFailed => "WriteFailed",
            Self::InvalidTtl => "InvalidTTL",
            Self::Invalid => "InvalidPolicy",
        }
    }

    pub(super) fn action(self) -> &'static str {
        match self {
            Self::Invalid => "Load",
            Self::Denied => "Resource Blocked",
            Self::Violation => "Resource Passed",
            Self::RuleError => "Admit",
            Self::BackgroundError | Self::Preview | Self::WriteFailed | Self::InvalidTtl => "Reconcile",
        }
    }

    /// The part of Stile that reports it.
    pub(super) fn component(self) -> &'static str {
        match self {
            Self::Invalid => "stile",
            Self::Denied | Self::RuleError | Self::Violation => "stile-admission",
            Self::BackgroundError | Self::Preview | Self::WriteFailed | Self::InvalidTtl => {
                "stile-background"
            }
        }
    }
}

impl Notice {
    pub(super) fn on_policy(policy: &PolicyId, reason: Reason, topic: String, message: String) -> Self {
        Self {
            lane: policy.namespace.clone().unwrap_or_default(),
            subject: Subject::Policy(policy.clone()),
            related: None,
            reason,
            topic,
            message,
        }
    }
}

pub(super) fn of_decision(request: &Request<'_>, decision: &Decision<'_>) -> Vec<Notice> {
    let namespace = request.object_namespace();
    // An Event about the write of an Event could lead to another without end.
    let is_an_event =
        request.kind.kind == "Event" && matches!(request.kind.group.as_str(), "" | "events.k8s.io");
    if request.dry_run == Some(true) || is_an_event || namespace.is_some_and(|it| !is_dns_subdomain(it)) {
        return Vec::new();
    }
    let (lane, kind) = (namespace.unwrap_or_default(), short(&request.kind.kind));
    let on_policy = |policy: &PolicyId, reason, what: &str| {
        let topic = format!("{what} {} of {kind}", request.operation);
        let name = decision.generate_name.as_deref().map_or(short(&request.name), short);
        // A ModRule can cover other namespaces than its own, and whoever reads its Events may have no rights there.
        let is_elsewhere = policy.namespace.is_some() && policy.namespace.as_deref() != namespace;
        let message = match namespace {
            _ if is_elsewhere => format!("{topic} outside this namespace"),
            Some(namespace) => format!("{topic} {namespace}/{name}"),
            None => format!("{topic} {name}"),
        };
        Notice {
            lane: lane.to_owned(),
            related: reference(request).filter(|_| !is_elsewhere).map(Box::new),
            // Repeats are counted for each namespace, and a Namespace is its own.
            ..Notice::on_policy(
                policy,
                reason,
                if request.is_core("Namespace") { message.clone() } else { topic },
                message,
            )
        }
    };
    let mut denied_by = decision.denied_by.clone();
    denied_by.dedup();
    let denials = denied_by.into_iter().map(|policy| on_policy(policy, Reason::Denied, "Denied"));
    let errors = decision.errors.iter().map(|error| {
        let what = format!("Rule {} could not be evaluated for", short(error.rule));
        on_policy(error.policy, Reason::RuleError, &what)
    });
    let mut notices: Vec<_> = denials.chain(errors).collect();

    let is_an_error = |policy, rule| decision.errors.iter().any(|it| (it.policy, it.rule) == (policy, rule));
    let withheld = decision.withheld.iter().filter(|it| matches!(it.effect, Effect::Denial(_)));
    let withheld =
        withheld.filter(|it| !is_an_error(it.policy, it.rule)).map(|it| (it.policy, it.rule, it.mode));
    let audited = decision.audited.iter().map(|failure| (failure.policy, failure.rule, Mode::Audit));
    let failures: Vec<_> = audited.chain(withheld).collect();
    if decision.denial.is_none()
        && !failures.is_empty()
        && let Some(object) = reference(request)
    {
        for (policy, rule, _) in &failures {
            let what = format!("Rule {} would have denied", short(rule));
            notices.push(on_policy(policy, Reason::Violation, &what));
        }
        notices.extend(failures.into_iter().map(|(policy, rule, mode)| {
            let message = format!("Fails rule {} of {policy}, which is in {} mode", short(rule), mode.name());
            let subject = Subject::Object(object.clone().into());
            Notice {
                lane: lane.to_owned(),
                subject,
                related: None,
                reason: Reason::Violation,
                topic: message.clone(),
                message,
            }
        }));
    }
    notices
}

/// The object of a request. The payload of a subresource, such as a Scale, is none that an Event can be on.
fn reference(request: &Request<'_>) -> Option<ObjectReference> {
    let kind = &request.kind;
    let ObjectName { name, uid } =
        request.object_name().filter(|_| !is_subresource_payload(&kind.group, &kind.kind))?;
    let api_version =
        if kind.group.is_empty() { kind.version.clone() } else { format!("{}/{}", kind.group, kind.version) };
    Some(ObjectReference {
        api_version: Some(short(&api_version).to_owned()),
        kind: Some(short(&kind.kind).to_owned()),
        namespace: request.object_namespace().map(str::to_owned),
        name: Some(short(&name).to_owned()),
        uid: uid.map(|uid| short(&uid).to_owned()),
        ..ObjectReference::default()
    })
}

fn short(name: &str) -> &str {
    cut(name, MAX_NAME_BYTES)
}

//! The format of a PolicyTest. Files of it are stored, so a field keeps its name and its meaning for ever.

use std::collections::HashSet;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value;
use stile_dialect::Settings;
use stile_engine::model::{LabelTest, Operation};
use stile_lang::go_time::{RFC3339, Time};
use stile_lookup::{CannedImage, CannedReply, Gate};

use super::expect::Expectation;
use super::setup::{Lazy, Setup};
use crate::Error;
use crate::field::Field;
use crate::source::Source;

/// The fields that a suite and a case both have.
const SETUP: [&str; 5] = ["policies", "cluster", "http", "images", "settings"];

pub(super) struct Case<'d> {
    pub(super) name: &'d str,
    pub(super) line: usize,
    pub(super) setup: Setup<'d>,
    pub(super) check: Check<'d>,
}

pub(super) enum Check<'d> {
    /// The policies do not load, and the reason has this text.
    Invalid(&'d str),
    Admission(Box<Admission<'d>>),
}

pub(super) struct Admission<'d> {
    pub(super) resource: Source<'d>,
    pub(super) request: Request<'d>,
    pub(super) expectation: Expectation<'d>,
    pub(super) allows_second_change: bool,
}

#[derive(Default)]
pub(super) struct Request<'d> {
    pub(super) operation: Option<Operation>,
    pub(super) old: Option<Source<'d>>,
    pub(super) user: Option<&'d str>,
    pub(super) groups: Vec<String>,
    pub(super) subresource: Option<&'d str>,
    pub(super) now: Option<SystemTime>,
    /// The first of its fields that an AdmissionReview would have too.
    pub(super) part_of_a_review: Option<Field<'d>>,
}

/// What the cases have in common, and the cases.
pub(super) fn suite<'d>(suite: &Field<'d>) -> Result<(Setup<'d>, Vec<Case<'d>>), Error> {
    suite.allow_only(&[&["apiVersion", "kind", "metadata", "cases"], &SETUP[..]].concat())?;
    if let Some(metadata) = suite.get("metadata") {
        metadata.allow_only(&["name", "labels", "annotations"])?;
        metadata.optional("name", Field::nonempty_text)?;
    }
    let blank = Setup {
        policies: Lazy::new(Vec::new()),
        cluster: Lazy::new(Vec::new()),
        replies: Vec::new(),
        images: Vec::new(),
        namespace: "default",
        settings: Settings::default(),
        gate: Gate::default(),
    };
    let (shared, list, mut names) = (blank.with(suite)?, suite.require("cases")?, HashSet::new());
    let cases = list.each(|field| match case(field, &shared)? {
        case if names.insert(case.name) => Ok(case),
        case => Err(field.error(format!("another case is named `{}`", case.name))),
    })?;
    if cases.is_empty() { Err(list.error("must not be empty")) } else { Ok((shared, cases)) }
}

fn case<'d>(field: &Field<'d>, shared: &Setup<'d>) -> Result<Case<'d>, Error> {
    const OF_AN_ADMISSION: [&str; 3] = ["resource", "request", "allowSecondChange"];
    field.allow_only(&[&["name", "expect"], &OF_AN_ADMISSION[..], &SETUP].concat())?;
    let (name, setup) = (field.require("name")?.nonempty_text()?, shared.clone().with(field)?);
    if setup.policies.sources.is_empty() {
        return Err(field.error("there are no `policies`, here or in the suite"));
    }
    let expect = field.require("expect")?;
    let check = match expect.optional("invalid", Field::nonempty_text)? {
        Some(_) if expect.map()?.len() > 1 => return Err(expect.error("`invalid` must stand alone")),
        Some(reason) => match OF_AN_ADMISSION.iter().find_map(|name| field.get(name)) {
            Some(needless) => return Err(needless.error("has no use, since invalid policies decide nothing")),
            None => Check::Invalid(reason),
        },
        None => Check::Admission(Box::new(Admission {
            expectation: Expectation::read(&expect)?,
            resource: Source::read(&field.require("resource")?)?,
            request: field.optional("request", request)?.unwrap_or_default(),
            allows_second_change: field.optional("allowSecondChange", Field::flag)?.unwrap_or(false),
        })),
    };
    Ok(Case { name, line: field.line, setup, check })
}

impl<'d> Setup<'d> {
    /// This setup, under what a suite or a case says.
    fn with(mut self, field: &Field<'d>) -> Result<Self, Error> {
        // Settings bear on how both are loaded.
        let has_settings = field.get("settings").is_some();
        let policies = field.optional("policies", |list| list.each(Source::read))?;
        if policies.is_some() || has_settings {
            self.policies = Lazy::new(policies.unwrap_or_else(|| self.policies.sources.clone()));
        }
        // Of two objects the later counts, and of two replies or images the earlier.
        let cluster = field.list("cluster", Source::read)?;
        if !cluster.is_empty() || has_settings {
            self.cluster = Lazy::new(self.cluster.sources.iter().cloned().chain(cluster).collect());
        }
        self.replies.splice(..0, field.list("http", reply)?);
        let image = |field: &Field<'_>| CannedImage::read(field.value).map_err(|cause| field.error(cause));
        self.images.splice(..0, field.list("images", image)?);
        field.optional("settings", |settings| self.set(settings))?;
        Ok(self)
    }

    fn set(&mut self, settings: &Field<'d>) -> Result<(), Error> {
        settings.allow_only(&[
            "namespace",
            "clusterModRulesNamespace",
            "modRuleResources",
            "exceptionNamespaces",
            "maxTenantTier",
            "allowTenantSecrets",
            "kinitirasObjectSelector",
        ])?;
        if let Some(name) = settings.get("namespace") {
            self.namespace = name.nonempty_text()?;
        }
        if let Some(name) = settings.get("clusterModRulesNamespace") {
            self.settings.cluster_modrules_namespace = name.owned_text()?;
        }
        if let Some(plurals) = settings.get("modRuleResources") {
            self.settings.modrule_resources = plurals.each(Field::owned_text)?;
        }
        if let Some(names) = settings.get("exceptionNamespaces") {
            self.settings.exception_namespaces = names.each(Field::owned_text)?;
        }
        if let Some(tier) = settings.get("maxTenantTier") {
            self.settings.max_tenant_tier = Some(tier.integer()?);
        }
        if let Some(allows) = settings.get("allowTenantSecrets") {
            self.gate.allows_tenant_secrets = allows.flag()?;
        }
        if let Some(selector) = settings.get("kinitirasObjectSelector") {
            self.settings.kinitiras_object_selector =
                LabelTest::parse_selector(selector.text()?).map_err(|cause| selector.error(cause))?;
        }
        Ok(())
    }
}

fn reply(field: &Field<'_>) -> Result<CannedReply, Error> {
    field.allow_only(&["url", "method", "status", "headers", "body"])?;
    let headers = field.optional("headers", Field::members)?.unwrap_or_default();
    let headers: Result<Vec<_>, Error> =
        headers.iter().map(|(name, value)| Ok((*name, value.text()?))).collect();
    let body = match field.value.get("body") {
        Some(Value::String(text)) => text.clone(),
        body => body.map(Value::to_string).unwrap_or_default(),
    };
    let (method, url) = (field.optional("method", Field::text)?, field.require("url")?.text()?);
    let status = field.optional("status", Field::integer)?.unwrap_or(200);
    CannedReply::new(method, url, status, &headers?, body).map_err(|cause| field.error(cause))
}

fn request<'d>(field: &Field<'d>) -> Result<Request<'d>, Error> {
    field.allow_only(&["operation", "oldObject", "user", "groups", "subresource", "now"])?;
    let operations = Operation::ALL.map(|operation| (operation.name(), operation));
    let operation = field.optional("operation", |name| name.choice(&operations))?;
    let old = field.optional("oldObject", Source::read)?;
    if let Some(old) = old.as_ref().filter(|_| operation.is_some_and(|it| it != Operation::Update)) {
        return Err(old
            .field
            .error("is only for an UPDATE; the object that a DELETE removes is the `resource`"));
    }
    Ok(Request {
        operation: operation.or(old.as_ref().map(|_| Operation::Update)),
        old,
        user: field.optional("user", Field::nonempty_text)?,
        groups: field.list("groups", Field::owned_text)?,
        subresource: field.optional("subresource", Field::nonempty_text)?,
        now: field.optional("now", time)?,
        part_of_a_review: field.members()?.into_iter().find(|(name, _)| *name != "now").map(|(_, part)| part),
    })
}

fn time(field: &Field<'_>) -> Result<SystemTime, Error> {
    let nanoseconds = Time::parse(RFC3339, &field.text()?.replacen(' ', "T", 1)).ok().map(Time::unix_nanos);
    nanoseconds
        .and_then(|nanoseconds| UNIX_EPOCH.checked_add(Duration::from_nanos(nanoseconds.try_into().ok()?)))
        .ok_or_else(|| field.error("must be a time from 1970 to 2553, such as 2030-01-31T12:00:00Z"))
}

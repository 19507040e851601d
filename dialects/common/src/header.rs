//! What every kind of policy says in its metadata: its name, and Stile's own annotations.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::{Map, Value};
use stile_api::kinds::PolicyKind;
use stile_engine::model::{Code, HttpOptions, Mode, PolicyId, ResourceRule, Tenancy, is_dns_subdomain};
use stile_engine::policy::{Match, Namespaces, OnError, Order, Policy, Rating, Scope, Semantics};
use stile_lang::nearest;

use crate::KindInfo;
use crate::findings::Findings;

/// What the keys of Stile's own annotations start with.
pub const ANNOTATION_PREFIX: &str = "stile.dev/";
const TIER: &str = "stile.dev/tier";
const MODE: &str = "stile.dev/mode";
const SEVERITY: &str = "stile.dev/severity";
/// Templates that were stored with this annotation must still load.
const FORCE: &str = "stile.dev/force";
const FAILURE_POLICY: &str = "stile.dev/failure-policy";
const HTTP_TIMEOUT: &str = "stile.dev/http-timeout";
const HTTP_CACHE_TTL: &str = "stile.dev/http-cache-ttl";
const HTTP_CA_BUNDLE: &str = "stile.dev/http-ca-bundle";
const HTTP_CREDENTIALS: &str = "stile.dev/http-credentials-secret";
const TRUSTED_ROOT: &str = "stile.dev/sigstore-trusted-root";
const HTTP_ANNOTATIONS: [&str; 5] =
    [HTTP_TIMEOUT, HTTP_CACHE_TTL, HTTP_CA_BUNDLE, HTTP_CREDENTIALS, TRUSTED_ROOT];

/// The API server waits no longer for any webhook.
const MAX_HTTP_TIMEOUT: Duration = Duration::from_secs(30);
const TIERS: RangeInclusive<i16> = -32767..=32766;

/// A policy's kind and name, and what Stile's annotations on it say.
#[derive(Clone, Debug)]
pub struct Header {
    /// The kind of the policy.
    pub kind: PolicyKind,
    /// How objects of the policy's kind are read.
    pub info: &'static KindInfo,
    /// The name of the policy. One that a template gives has the instance's.
    pub id: PolicyId,
    /// The namespace that the policy belongs to. A cluster-wide policy has none.
    pub home: Option<String>,
    /// The tier that `stile.dev/tier` gives.
    pub tier: Option<i16>,
    /// The mode that `stile.dev/mode` gives.
    pub mode: Option<Mode>,
    /// The severity that `stile.dev/severity` gives.
    pub severity: Option<&'static str>,
    /// What `stile.dev/failure-policy` says. Without it, the dialect decides.
    pub on_error: Option<OnError>,
    /// What the annotations set for the policy's HTTP calls.
    pub http: HttpOptions,
    /// What an instance keeps its policies to.
    pub match_: Match,
}

/// The name of a policy object.
pub fn policy_id(kind: PolicyKind, object: &Value) -> PolicyId {
    let text = |key: &str| object.get("metadata")?.get(key)?.as_str().filter(|text| !text.is_empty());
    PolicyId {
        kind,
        namespace: kind.is_namespaced().then(|| text("namespace").unwrap_or_default().to_owned()),
        name: text("name").or(text("generateName")).unwrap_or_default().to_owned(),
    }
}

fn is_a_trusted_root(text: &str) -> bool {
    let root: Value = serde_json::from_str(text).unwrap_or_default();
    let media_type = root.get("mediaType").and_then(Value::as_str);
    media_type.is_some_and(|it| it.starts_with("application/vnd.dev.sigstore.trustedroot"))
}

/// The annotations of an object.
pub fn annotations(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let annotations = object.pointer("/metadata/annotations").and_then(Value::as_object);
    annotations.into_iter().flatten()
}

impl Header {
    /// Reads an object's metadata.
    pub fn read(info: &'static KindInfo, object: &Value, findings: &mut Findings) -> Self {
        let id = policy_id(info.kind, object);
        if id.name.is_empty() {
            findings.error("metadata.name", "is required, and must be a string");
        }
        Self::with_annotations(info, id.namespace.clone(), id, object, findings)
    }

    /// The header of a policy that this instance's template gives. What the instance says counts for more.
    pub fn of_rendered(&self, info: &'static KindInfo, object: &Value, findings: &mut Findings) -> Self {
        let written = policy_id(info.kind, object).namespace.filter(|namespace| !namespace.is_empty());
        if self.home.is_some() && written.is_some() && written != self.home {
            findings.warn(
                "metadata.namespace",
                "has no effect: the policy stays in the namespace of its instance",
            );
        }
        let own =
            Self::with_annotations(info, self.home.clone().or(written), self.id.clone(), object, findings);
        let http = self.http.clone();
        Self {
            tier: self.tier.or(own.tier),
            mode: self.mode.or(own.mode),
            severity: self.severity.or(own.severity),
            on_error: self.on_error.or(own.on_error),
            http: HttpOptions {
                timeout: http.timeout.or(own.http.timeout),
                cache_for: http.cache_for.or(own.http.cache_for),
                ca_bundle: http.ca_bundle.or(own.http.ca_bundle),
                credentials_secret: http.credentials_secret.or(own.http.credentials_secret),
                trusted_root: http.trusted_root.or(own.http.trusted_root),
                ..own.http
            },
            match_: self.match_.clone(),
            ..own
        }
    }

    fn with_annotations(
        info: &'static KindInfo,
        home: Option<String>,
        id: PolicyId,
        object: &Value,
        findings: &mut Findings,
    ) -> Self {
        let mut header = Self {
            kind: info.kind,
            info,
            id,
            home,
            tier: None,
            mode: None,
            severity: None,
            on_error: None,
            http: HttpOptions::default(),
            match_: Match::default(),
        };
        for (key, value) in annotations(object).filter(|(key, _)| key.starts_with(ANNOTATION_PREFIX)) {
            let (field, known) = (
                format!("metadata.annotations[{key}]"),
                [MODE, SEVERITY, TIER, FAILURE_POLICY].into_iter().chain(HTTP_ANNOTATIONS),
            );
            if key == FORCE && info.kind == PolicyKind::POLICY_TEMPLATE {
                findings.flag(
                    Code::NoEffect,
                    field,
                    "has no effect, since a template can always be changed or deleted",
                );
            } else if info.kind.is_built_in() && key != SEVERITY {
                findings.flag(
                    Code::NoEffect,
                    field,
                    format!("has no effect, since the API server runs a {}", info.kind),
                );
            } else if info.kind.has_rules() && value.is_string() && !known.clone().any(|known| known == key) {
                findings.unknown_key(field, "annotation", key, known);
            } else if let Err(message) = header.read_annotation(key, value) {
                findings.error(field, message);
                // A slip in one of these must not have an invalid policy refuse what it was meant to let through.
                if let Some(meant) =
                    value.as_str().and_then(|text| nearest(text, ["warn", "audit", "Ignore"]))
                {
                    let _ = header.read_annotation(key, &meant.into());
                }
            }
        }
        header
    }

    /// The annotations that spell its mode and its failure policy, where it has chosen them.
    pub fn enforcement_annotations(&self) -> Map<String, Value> {
        let failure_policy = self.on_error.map(|it| if it == OnError::Deny { "Fail" } else { "Ignore" });
        let chosen = [(MODE, self.mode.map(Mode::name)), (FAILURE_POLICY, failure_policy)];
        chosen.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.into()))).collect()
    }

    /// Whether the policy counts as a tenant's, whichever namespace it is in.
    pub fn is_confined(&self) -> bool {
        self.id.kind == PolicyKind::TEMPLATE_POLICY
    }

    /// A policy with no rules, which covers its namespace, or the whole cluster if it has none. It fails closed.
    pub fn outline(&self, semantics: &'static Semantics) -> Policy {
        let home = self.home.clone();
        Policy {
            id: self.id.clone(),
            tenancy: home.clone().map_or(Tenancy::Cluster, Tenancy::Namespace),
            mode: self.mode.unwrap_or(Mode::Enforce),
            order: Order { tier: self.tier.unwrap_or_default(), dialect: 0, phase: home.is_some().into() },
            scope: Scope {
                resources: Some(vec![ResourceRule::of_path("*")]),
                cluster_objects: home.is_none(),
                namespaces: home.map_or(Namespaces::All, |home| Namespaces::Listed(vec![home])),
                exempt_namespaces: Vec::new(),
                fails_open_in: None,
                exempt_label: None,
                exempt_label_must_be_stored: false,
                object_labels: Vec::new(),
                match_: Match::default(),
            },
            select: Vec::new(),
            on_error: self.on_error.unwrap_or(OnError::Deny),
            on_error_is_chosen: self.on_error.is_some(),
            ends_at_first_result: false,
            warns_of_changes: false,
            denies_over_limit: false,
            may_run_twice: true,
            semantics,
            rating: Rating::default(),
            http: self.http.clone(),
            rules: Vec::new(),
            background: Vec::new(),
        }
    }

    fn read_annotation(&mut self, key: &str, value: &Value) -> Result<(), String> {
        let text = value.as_str().ok_or("must be a string; put it in quotes")?;
        let kind = self.kind.name();
        let is_for_an_entrys_call = self.kind == PolicyKind::GLOBAL_CONTEXT_ENTRY
            && HTTP_ANNOTATIONS.contains(&key)
            && ![HTTP_CACHE_TTL, TRUSTED_ROOT].contains(&key);
        match (key, text) {
            _ if !self.kind.has_rules() && !is_for_an_entrys_call => {
                return Err(format!("is not for a {kind}"));
            }
            (MODE, text) => {
                let mode = Mode::ALL.into_iter().find(|mode| mode.name() == text);
                self.mode = Some(mode.ok_or("must be enforce, warn or audit")?);
            }
            (SEVERITY, text) => {
                let severity = Rating::SEVERITIES.into_iter().find(|known| *known == text);
                self.severity = Some(severity.ok_or("must be critical, high, medium, low or info")?);
            }
            (TIER, _) if self.info.tier_field.is_some() => {
                return Err(format!("a {kind} has {}", self.tier_field()));
            }
            (TIER, text) => self.tier = Some(tier(text.parse().unwrap_or(i64::MAX))?),
            (FAILURE_POLICY, "Fail") => self.on_error = Some(OnError::Deny),
            (FAILURE_POLICY, "Ignore") => self.on_error = Some(OnError::Skip),
            (FAILURE_POLICY, _) => return Err("must be Fail or Ignore".into()),
            _ if !self.info.makes_http_calls && HTTP_ANNOTATIONS.contains(&key) => {
                return Err(format!("a {kind} makes no HTTP calls"));
            }
            (HTTP_TIMEOUT, text) => {
                let timeout = Some(duration(text)?)
                    .filter(|timeout| !timeout.is_zero() && *timeout <= MAX_HTTP_TIMEOUT);
                self.http.timeout = Some(timeout.ok_or("must be more than 0s and at most 30s")?);
            }
            (HTTP_CACHE_TTL, text) => {
                self.http.cache_for = Some(duration(text)?).filter(|time| !time.is_zero())
            }
            (HTTP_CA_BUNDLE, text)
                if text.contains("-----BEGIN CERTIFICATE-----") && !text.contains("PRIVATE KEY") =>
            {
                self.http.ca_bundle = Some(text.to_owned());
            }
            (HTTP_CA_BUNDLE, _) => return Err("must hold certificates in PEM, and no key".into()),
            (HTTP_CREDENTIALS, text) => self.http.credentials_secret = Some(self.secret_name(text)?),
            (TRUSTED_ROOT, text) if is_a_trusted_root(text) => self.http.trusted_root = Some(text.to_owned()),
            (TRUSTED_ROOT, _) => return Err("must hold the JSON of a Sigstore trusted_root.json".into()),
            _ => {}
        }
        Ok(())
    }

    fn secret_name(&self, text: &str) -> Result<(String, String), String> {
        let own = self.home.as_deref();
        let (namespace, name) = text.split_once('/').unwrap_or((own.unwrap_or_default(), text));
        if is_dns_subdomain(namespace) && is_dns_subdomain(name) && own.is_none_or(|own| own == namespace) {
            Ok((namespace.to_owned(), name.to_owned()))
        } else if own.is_some() {
            Err("must be the name of a Secret in the policy's own namespace".into())
        } else {
            Err("must be the NAMESPACE/NAME of a Secret".into())
        }
    }

    /// Where the policy says its tier.
    pub fn tier_field(&self) -> &'static str {
        self.info.tier_field.unwrap_or("metadata.annotations[stile.dev/tier]")
    }
}

/// The number as a tier, or why it is none.
pub fn tier(number: i64) -> Result<i16, String> {
    i16::try_from(number)
        .ok()
        .filter(|tier| TIERS.contains(tier))
        .ok_or_else(|| format!("must be a whole number from {} to {}", TIERS.start(), TIERS.end()))
}

/// Parses a duration as Go writes it.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let nanoseconds =
        stile_lang::go_time::parse_duration(text).ok().and_then(|signed| u64::try_from(signed).ok());
    nanoseconds.map(Duration::from_nanos).ok_or("must be a duration, such as 500ms or 5m")
}

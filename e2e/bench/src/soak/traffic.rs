//! The mix of requests, and the answers that are right for each.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use stile_bench::case::{Case, REVIEW, check_denial, patched, review_of};
use stile_bench::json::{at, put, text_at};
use stile_bench::load::{Connection, Endpoint, post};

use super::churn::Slot;
use super::{Tally, service};
use crate::cluster::config_map;

/// How many ConfigMaps there are to look up.
pub(super) const STORED_CONFIG_MAPS: usize = 8;
const HTTP_POLICIES: [&str; 4] = ["kinitiras-closed", "cached-open", "kyverno-closed", "kyverno-open"];

/// What all clients share.
pub(super) struct Traffic<'s> {
    pub(super) endpoint: Endpoint,
    pub(super) slots: &'s [Slot],
    pub(super) stale_after: Duration,
    pub(super) pods: Vec<Exchange>,
    pub(super) large_pod: Exchange,
    pub(super) tally: &'s Tally,
}

/// A request whose reply has been checked once, and must always have the same bytes.
pub(super) struct Exchange {
    request: Vec<u8>,
    reply: Vec<u8>,
}

impl Exchange {
    fn new(
        endpoint: &Endpoint,
        path: &str,
        pod: &Value,
        check: impl Fn(&[u8]) -> Result<()>,
    ) -> Result<Self> {
        let request = post(path, &review_of(pod)?);
        let reply = endpoint.connect()?.send(&request)?.to_vec();
        check(&reply).map(|()| Self { request, reply })
    }

    pub(super) fn mutating(endpoint: &Endpoint, case: &Case) -> Result<Self> {
        Self::new(endpoint, "/mutate", &case.pod, |reply| case.check_mutation(reply))
    }

    /// The Pod is patched, passes, and fails each check.
    pub(super) fn all_of(endpoint: &Endpoint, case: &Case) -> Result<Vec<Self>> {
        let passing = Self::new(endpoint, "/validate", &case.admitted, |reply| case.check_validation(reply));
        let failing = case.violations()?.into_iter().map(|(pod, message)| {
            Self::new(endpoint, "/validate", &pod, |reply| check_denial(reply, message))
        });
        [Self::mutating(endpoint, case), passing].into_iter().chain(failing).collect()
    }
}

/// One caller, whose requests follow each other.
pub(super) struct Client<'t> {
    traffic: &'t Traffic<'t>,
    connection: Option<Connection>,
    /// The newest version of each policy that a reply has shown, by the label of its slot.
    newest_seen: HashMap<&'t str, u32>,
    /// The most that any answer was out of date.
    pub(super) staleness: Duration,
}

impl<'t> Client<'t> {
    pub(super) fn new(traffic: &'t Traffic<'t>) -> Self {
        Self { traffic, connection: None, newest_seen: HashMap::new(), staleness: Duration::ZERO }
    }

    /// Makes the request that has this number in the run, and fails unless its answer is right.
    pub(super) fn ask(&mut self, number: usize) -> Result<()> {
        // Primes, so that neighbours differ, and each sort of request meets each of its variants.
        let (share, variant) = (number * 37 % 101, number % 9973);
        let outcome = match share {
            0..35 => self.label(number, variant),
            35..50 => self.refuse(number, variant),
            50..65 => self.repeat(in_turn(&self.traffic.pods, variant)?).map(|()| "reference Pods"),
            65..80 => self.look_up_by_http(number, variant),
            80..85 => self.look_up_in_the_cluster(number, variant),
            85..93 => self.pass_by(number),
            93..96 => self.send_malformed(variant),
            96..98 => self.walk_away(number, variant),
            98 => self.repeat(&self.traffic.large_pod).map(|()| "large Pods"),
            _ => {
                self.connection = None;
                self.pass_by(number).map(|_| "requests on a new connection")
            }
        };
        // After a fault, what is left on the connection is unknown.
        self.traffic.tally.count(outcome.inspect_err(|_| self.connection = None)?);
        Ok(())
    }

    fn send(&mut self, request: &[u8]) -> Result<Vec<u8>> {
        let connection = self.connection.take().map_or_else(|| self.traffic.endpoint.connect(), Ok)?;
        Ok(self.connection.insert(connection).send(request)?.to_vec())
    }

    fn review(&mut self, path: &str, object: &Value, number: usize) -> Result<Vec<u8>> {
        let reply = self.send(&request_for(path, object, number))?;
        let uid = text_at(&serde_json::from_slice(&reply)?, "/response/uid").to_owned();
        ensure!(uid == number.to_string(), "request {number} got the answer to request {uid}");
        Ok(reply)
    }

    fn repeat(&mut self, exchange: &Exchange) -> Result<()> {
        let reply = self.send(&exchange.request)?;
        ensure!(
            reply == exchange.reply,
            "the reply for a Pod differs: {:.600}",
            String::from_utf8_lossy(&reply)
        );
        Ok(())
    }

    fn label(&mut self, number: usize, variant: usize) -> Result<&'static str> {
        let (object, asked) = (object("ConfigMap", namespace(variant), "a", json!({})), Instant::now());
        let mut result = patched(&object, &self.review("/mutate", &object, number)?)?;
        let labels =
            result.pointer_mut("/metadata/labels").and_then(Value::as_object_mut).context("no labels")?;
        let was_patched = !labels.is_empty();
        for slot in self.traffic.slots.iter().filter(|slot| !slot.is_check) {
            self.judge(slot, &object, labels.remove(&slot.label).as_ref().and_then(Value::as_str), asked)?;
        }
        ensure!(result == object, "more has changed than the policies' labels: {result}");
        Ok(if was_patched { "ConfigMaps patched" } else { "ConfigMaps left alone" })
    }

    fn refuse(&mut self, number: usize, variant: usize) -> Result<&'static str> {
        let checks: Vec<_> = self.traffic.slots.iter().filter(|slot| slot.is_check).collect();
        let (slot, asked) = (*in_turn(&checks, variant)?, Instant::now());
        let object = object("ConfigMap", namespace(variant), "a", json!({"forbidden": slot.label}));
        let reply = self.review("/validate", &object, number)?;
        if patched(&object, &reply).is_ok_and(|result| result == object) {
            return self.judge(slot, &object, None, asked).map(|()| "ConfigMaps left alone");
        }
        check_denial(&reply, "<v")?;
        let version = str::from_utf8(&reply)?.split(['<', '>']).nth(1);
        self.judge(slot, &object, version, asked).map(|()| "ConfigMaps refused")
    }

    /// Fails unless the slot may have had this version, or none, for a request that has just been answered.
    fn judge(&mut self, slot: &'t Slot, object: &Value, seen: Option<&str>, asked: Instant) -> Result<()> {
        let (label, version) =
            (&slot.label, seen.map(|text| text.trim_start_matches('v').parse()).transpose()?);
        if slot.is_tenants && text_at(object, "/metadata/namespace") != "shop" {
            ensure!(version.is_none(), "{label} has reached another namespace");
            return Ok(());
        }
        let staleness = slot.history().staleness(version, asked, Instant::now());
        let staleness =
            staleness.with_context(|| format!("{label} has never had the valid version {version:?}"))?;
        self.staleness = self.staleness.max(staleness);
        ensure!(
            staleness <= self.traffic.stale_after,
            "{label} is at {version:?}, {staleness:.1?} after a change"
        );
        if let Some(version) = version {
            let newest = self.newest_seen.insert(label, version).unwrap_or_default();
            ensure!(newest <= version, "{label} has gone back from version {newest} to {version}");
        }
        Ok(())
    }

    fn look_up_by_http(&mut self, number: usize, variant: usize) -> Result<&'static str> {
        let (policy, (mood, answers)) =
            (*in_turn(&HTTP_POLICIES, variant)?, *in_turn(&service::MOODS, variant)?);
        let key = format!("{mood}-{number}");
        // The second time, the answer may come from a cache.
        for _ in 0..if answers { 2 } else { 1 } {
            let asked = Instant::now();
            match self.look_up(policy, &key, number)? {
                Some(found) => {
                    ensure!(answers && found == service::value_of(&key), "{policy} found {found} for {key}")
                }
                // A busy machine can make any answer late.
                None => ensure!(
                    !answers || asked.elapsed() >= service::TIMEOUT,
                    "{policy} found nothing for {key}"
                ),
            }
        }
        Ok(if answers { "look-ups answered" } else { "look-ups failed" })
    }

    fn look_up_in_the_cluster(&mut self, number: usize, variant: usize) -> Result<&'static str> {
        let exists = !variant.is_multiple_of(4);
        let wanted =
            config_map(if exists { variant % STORED_CONFIG_MAPS } else { STORED_CONFIG_MAPS + number });
        let name = text_at(&wanted, "/metadata/name");
        let found = self.look_up("cluster-closed", name, number)?;
        ensure!(
            found.as_deref() == exists.then(|| text_at(&wanted, "/data/settings")),
            "{name} gave {found:?}"
        );
        Ok("look-ups in the cluster")
    }

    /// What the policy found, or none if it failed in the way that it must.
    fn look_up(&mut self, policy: &str, key: &str, number: usize) -> Result<Option<String>> {
        let mut object = object("Service", "shop", key, json!({"lookup": policy}));
        let bytes = self.review("/mutate", &object, number)?;
        let reply: Value = serde_json::from_slice(&bytes)?;
        if let Ok(result) = patched(&object, &bytes) {
            let found = text_at(&result, "/metadata/annotations/found");
            put(&mut object, "/metadata/annotations", json!({"found": found}))?;
            ensure!(result == object, "{policy} has made {result}");
            return Ok(Some(found.to_owned()));
        }
        if !policy.ends_with("open") {
            return check_denial(&bytes, &format!("{policy} could not be evaluated")).map(|()| None);
        }
        let is_unchanged = at(&reply, "/response/allowed")? == true && at(&reply, "/response/patch").is_err();
        let is_told = text_at(&reply, "/response/warnings/0").contains(&format!("{policy} was skipped"));
        ensure!(is_unchanged && is_told, "{policy} did not fail open: {reply}");
        Ok(None)
    }

    fn pass_by(&mut self, number: usize) -> Result<&'static str> {
        let object = object("Secret", &format!("team-{number}"), "a", json!({}));
        let result = patched(&object, &self.review("/mutate", &object, number)?)?;
        ensure!(result == object, "a Secret has become {result}");
        Ok("unmatched requests")
    }

    fn send_malformed(&mut self, variant: usize) -> Result<&'static str> {
        let bodies =
            [REVIEW.as_bytes().split_at(variant % (REVIEW.len() / 2)).0, b"{\"kind\": \"Pod\"}", b"\xff\xfe"];
        match self.send(&post("/mutate", in_turn(&bodies, variant)?)) {
            Err(error) if error.to_string().contains("HTTP/1.1 400") => self.connection = None,
            Err(error) => return Err(error),
            Ok(_) => bail!("a malformed review was answered"),
        }
        Ok("malformed requests")
    }

    /// Hangs up in the middle of the request, or while Stile waits for the service.
    fn walk_away(&mut self, number: usize, variant: usize) -> Result<&'static str> {
        let object =
            object("Service", "shop", &format!("late-{number}"), json!({"lookup": "kyverno-closed"}));
        let request = request_for("/mutate", &object, number);
        let sent = request.split_at(request.len() / (1 + variant % 2)).0;
        self.traffic.endpoint.connect()?.abandon(sent, Duration::from_millis(20))?;
        Ok("requests abandoned")
    }
}

fn in_turn<T>(choices: &[T], variant: usize) -> Result<&T> {
    choices.iter().cycle().nth(variant % choices.len().max(1)).context("there is nothing to choose from")
}

fn namespace(variant: usize) -> &'static str {
    if variant.is_multiple_of(4) { "bank" } else { "shop" }
}

fn object(kind: &str, namespace: &str, name: &str, labels: Value) -> Value {
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace, "labels": labels}})
}

/// Two in five are updates.
fn request_for(path: &str, object: &Value, number: usize) -> Vec<u8> {
    let (kind, is_update) = (text_at(object, "/kind"), number % 5 < 2);
    let request = json!({
        "uid": number.to_string(),
        "kind": {"group": "", "version": "v1", "kind": kind},
        "resource": {"group": "", "version": "v1", "resource": stile_api::kinds::plural_of(kind)},
        "name": text_at(object, "/metadata/name"),
        "namespace": text_at(object, "/metadata/namespace"),
        "operation": if is_update { "UPDATE" } else { "CREATE" },
        "userInfo": {"username": format!("user-{number}")},
        "object": object,
        "oldObject": is_update.then_some(object),
    });
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
    post(path, review.to_string().as_bytes())
}

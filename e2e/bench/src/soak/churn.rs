//! Policies that are created, edited, made invalid and deleted, through the API server.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use stile_bench::history::History;
use stile_bench::json::{documents, reworded, text_at};
use stile_e2e::wait_for;

use super::Tally;
use crate::cluster::Cluster;

const PAUSE: Duration = Duration::from_millis(200);
/// Stile refuses an invalid policy unless its webhook is away, as it is by turns for this many changes.
const CHANGES_PER_TURN: usize = 21;
/// Each replacement breaks a program of one dialect.
const MISTAKES: [(&str, &str); 4] = [
    ("$.kind", "$.["),
    ("patches:", "patches: ["),
    ("validate: ", "validate: ["),
    ("to_lower(", "to_lower(("),
];

#[derive(Clone, Copy)]
enum Step {
    Create,
    Edit,
    Break,
    Delete,
}

const LIFE: [Step; 5] = [Step::Create, Step::Edit, Step::Break, Step::Edit, Step::Delete];

/// A place that one policy after another fills, each with a new name.
pub(super) struct Slot {
    /// The label that its policies set, or the value of `forbidden` that they refuse.
    pub(super) label: String,
    pub(super) is_check: bool,
    pub(super) is_tenants: bool,
    pattern: Value,
    history: Mutex<History>,
}

impl Slot {
    pub(super) fn all() -> Result<Vec<Self>> {
        let slot = |(number, pattern): (usize, Value)| {
            Ok(Self {
                label: format!("slot-{number}"),
                is_check: pattern.to_string().contains("forbidden"),
                is_tenants: text_at(&pattern, "/metadata/namespace") == "shop",
                pattern: reworded(&pattern, &[("SLOT", &number.to_string())])?,
                history: Mutex::default(),
            })
        };
        documents(include_str!("../../extras/churned.yaml"))?.into_iter().enumerate().map(slot).collect()
    }

    pub(super) fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes a step of its life, and says what happened.
    fn change(&self, step: Step, version: u32, cluster: &Cluster) -> Result<&'static str> {
        let name = format!("{}-{}", self.label, version as usize / LIFE.len());
        let policy = reworded(&self.pattern, &[("NAME", &name), ("VERSION", &version.to_string())])?;
        let recorded = |version, what, write: &dyn Fn() -> Result<()>| {
            self.history().begin(version, Instant::now());
            write()?;
            self.history().confirm(Instant::now());
            Ok(what)
        };
        match step {
            Step::Create => {
                recorded(Some(version), "policies created", &|| cluster.create(&policy).map(drop))
            }
            Step::Edit => recorded(Some(version), "policies edited", &|| cluster.replace_spec(&policy)),
            Step::Delete => {
                recorded(None, "policies deleted", &|| cluster.delete_all(std::slice::from_ref(&policy)))
            }
            // Stored or not, it must never show, so it has no place in the history.
            Step::Break => match cluster.replace_spec(&reworded(&policy, &MISTAKES)?) {
                Ok(()) => Ok("invalid edits stored"),
                Err(refusal) => {
                    ensure!(refusal.to_string().contains(&format!("{name} is invalid")), refusal);
                    Ok("invalid edits refused")
                }
            },
        }
    }
}

/// Goes on for as long as `is_wanted`, and at least until each slot has had one whole life.
pub(super) fn run(
    slots: &[Slot],
    cluster: &Cluster,
    tally: &Tally,
    is_wanted: impl Fn() -> bool,
) -> Result<()> {
    let rounds = LIFE.into_iter().cycle().zip(0..);
    let changes = rounds.flat_map(|(step, version)| slots.iter().map(move |slot| (slot, step, version)));
    for (number, (slot, step, version)) in changes.enumerate() {
        if version as usize >= LIFE.len() && !is_wanted() {
            break;
        }
        if number > 0 && number % CHANGES_PER_TURN == 0 {
            set_validation(cluster, (number / CHANGES_PER_TURN).is_multiple_of(2))?;
        }
        tally.count(
            slot.change(step, version, cluster).with_context(|| format!("cannot change {}", slot.label))?,
        );
        std::thread::sleep(PAUSE);
    }
    Ok(())
}

/// Stile fills its configuration when that comes back.
fn set_validation(cluster: &Cluster, is_on: bool) -> Result<()> {
    let configuration = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "stile"},
    });
    if is_on { cluster.create(&configuration).map(drop) } else { cluster.delete_all(&[configuration]) }
}

/// Waits until the API server has Stile judge policies.
pub(super) fn wait_for_validation(slots: &[Slot], cluster: &Cluster) -> Result<()> {
    let pattern = &slots.first().context("there are no slots")?.pattern;
    let invalid = reworded(&reworded(pattern, &MISTAKES)?, &[("NAME", "probe")])?;
    let is_refusal = |error: &anyhow::Error| error.to_string().contains("probe is invalid");
    wait_for("policies to be validated", || Ok(cluster.try_out(&invalid).err().filter(is_refusal).map(drop)))
}

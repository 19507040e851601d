//! Reports what keeps each policy's background rules from acting, for its status.

use std::time::Duration;

use stile_controller::background::{Obstacle, Report, Reports, has_rules, report_on, rights};
use stile_controller::explain;
use stile_engine::policy::Task;
use tokio::time::{Instant, timeout_at};

use crate::context::Context;

/// A policy that lacks a right is checked again this often, since nothing tells of a new role.
const RECHECK: Duration = Duration::from_secs(5);

pub(crate) async fn follow(context: &Context) {
    let mut snapshots = context.link.snapshots.subscribe();
    let (mut reports, mut recheck_at) = (Reports::new(), Instant::now());
    loop {
        let is_due = recheck_at <= Instant::now();
        let snapshot = snapshots.borrow_and_update().clone();
        let entries =
            snapshot.iter().flat_map(|it| it.entries.iter().filter(|entry| !it.shadows(entry.kind)));
        let entries: Vec<_> = entries.filter(|entry| has_rules(entry)).collect();
        let before = std::mem::take(&mut reports);
        for entry in entries {
            let policies = &entry.outcome.in_force.policies;
            let mut rules = policies.iter().flat_map(|policy| &policy.normalized().background);
            let obstacle = match report_on(entry, &before) {
                _ if rules.any(|rule| !matches!(rule.task, Task::Delete(_))) => {
                    Some(Obstacle { reason: "Unsupported", message: "Stile does not run them".to_owned() })
                }
                Some(Report { obstacle, .. }) if obstacle.is_none() || !is_due => obstacle.clone(),
                _ => {
                    let found =
                        rights::obstacle(&context.client, policies, context.options.allows_tenant_writes);
                    found.await.unwrap_or_else(|error| {
                        let message = format!("cannot check Stile's own rights: {}", explain(&error));
                        Some(Obstacle { reason: "RightsUnknown", message })
                    })
                }
            };
            reports.insert(entry.id.clone(), Report { outcome: entry.outcome.clone(), obstacle });
        }
        context.link.reports.send_if_modified(|old| std::mem::replace(old, reports.clone()) != reports);
        if is_due {
            recheck_at = Instant::now() + RECHECK;
        }
        let _ = timeout_at(recheck_at, snapshots.changed()).await;
    }
}

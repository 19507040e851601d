//! Reports what keeps each policy's background rules from acting, for its status.

use std::time::Duration;

use stile_controller::background::{Obstacle, Report, Reports, has_rules, report_on, rights};
use stile_controller::explain;
use tokio::time::{Instant, timeout_at};

use super::Leader;

/// A policy that lacks a right is checked again this often, since nothing tells of a new role.
const RECHECK: Duration = Duration::from_secs(5);

impl Leader {
    pub(super) async fn report_readiness(&self) {
        let context = &self.context;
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
                let obstacle = match report_on(entry, &before) {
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
            // Whoever waits for Ready and then writes a trigger must be able to count on the watch.
            let mut due = reports.clone();
            due.retain(|id, report| {
                report.obstacle.is_some()
                    || snapshot.iter().filter_map(|it| it.entry(id)).all(|it| self.is_watching(it))
            });
            context.link.reports.send_if_modified(|old| std::mem::replace(old, due) != *old);
            if is_due {
                recheck_at = Instant::now() + RECHECK;
            }
            tokio::select! {
                _ = timeout_at(recheck_at, snapshots.changed()) => {}
                () = self.news.notified() => {}
            }
        }
    }
}

//! `stile scan` runs policies over the objects of a cluster or of files.

mod annotate;
mod args;
mod print;
mod table;

use std::time::SystemTime;

use anyhow::{bail, ensure};
use stile_lookup::Resolver;
use stile_scan::{FileObjects, Scan, visible};

use crate::cluster::{Access, Connection, FlagSet, ServerFlags};
use crate::{Outcome, objects, options, output, policies};
pub(crate) use args::Args;
use print::Printer;

#[tokio::main(worker_threads = 1)]
pub(crate) async fn run(args: &Args) -> anyhow::Result<Outcome> {
    let inputs = [&args.resources, &args.policies, &args.cluster_files.paths];
    options::ensure_stdin_is_read_once(inputs.into_iter().flatten())?;
    let connection =
        if args.resources.is_empty() || args.policies.is_empty() || args.cluster.names_a_cluster() {
            ensure!(args.cluster_files.paths.is_empty(), objects::NEEDS_FILES);
            Some(match args.store_limits() {
                Some(_) => args.cluster.connect(Access::Write, "--context").await?,
                None => args.cluster.connect(Access::Read, "files to scan and --policies").await?,
            })
        } else {
            None
        };
    let client = connection.as_ref().map(|connection| &connection.client);
    let ServerFlags { serve, gate } =
        ServerFlags::read(client, FlagSet::Scanning, &args.cluster.given, &args.options).await?;
    let (settings, namespace) = (args.settings(&serve), &serve.options.namespace);
    let policies = match client.filter(|_| args.policies.is_empty()) {
        Some(client) => {
            let stored = policies::read_stored(client, &serve.dialects.policy_kinds()).await?;
            // The reports of the last policy must go too.
            ensure!(!stored.is_empty() || args.store_limits().is_some(), policies::NONE_STORED);
            policies::compile(&stored, &settings)
        }
        None => policies::load(&args.policies, &serve.options, &settings)?.0,
    };
    let (filter, mut from_files, mut known) =
        (args.filter(&serve, &policies), FileObjects::default(), Vec::new());
    objects::read_each(&args.resources, |manifest| {
        known.extend(objects::as_namespace(&manifest));
        Ok(from_files.add(manifest, &filter, namespace)?)
    })?;
    known.extend(args.cluster_files.read()?);
    let resolver = Resolver::new(gate, objects::cluster_or(client, known, namespace));
    let scan = Scan {
        policies: &policies,
        resolver: &resolver,
        filter,
        wants_diffs: args.output.has_diffs(),
        wants_fields: args.output.has_lines() && !args.resources.is_empty(),
        wants_properties: matches!(args.output, print::Format::Policyreport) || args.store_limits().is_some(),
    };

    let failing: Vec<_> = args.fail_on.iter().filter_map(|failure| failure.0).collect();
    let mut printer = Printer::new(args.output, &policies, &failing, SystemTime::now())?;
    let (summary, source) = match connection.as_ref().filter(|_| args.resources.is_empty()) {
        Some(Connection { client, url }) => {
            (scan.cluster(client, args.store_limits(), &mut printer).await?, url.clone())
        }
        None => {
            let names: Vec<_> = args.resources.iter().map(|path| stile_files::display_name(path)).collect();
            (scan.files(from_files, namespace, &mut printer)?, names.join(", "))
        }
    };
    printer.finish(&summary, &source)?;

    for line in &summary.left_out {
        output::note("left out", visible(line));
    }
    for gap in &summary.gaps {
        output::note("error", visible(gap));
    }
    if !summary.gaps.is_empty() {
        bail!("the scan is incomplete");
    }
    let has_failed = failing.iter().any(|outcome| summary.findings.of(*outcome) > 0);
    Ok(if has_failed { Outcome::Denied } else { Outcome::Passed })
}

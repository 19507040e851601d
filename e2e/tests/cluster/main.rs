//! Stile behind a real API server, driven through kubectl. The tests share one control plane and one Stile,
//! and take turns. Each has a namespace of its own, and starts with no policies.
//! `make test` runs them on a local control plane, and `make e2e-kind` on kind.

#![cfg(test)]

mod backend;
mod background;
mod beside;
mod calls;
mod cel_kinds;
mod chart;
mod cleanup;
mod client;
mod configurations;
mod cue_templates;
mod defaults;
mod events;
mod exemptions;
mod flow_control;
mod gitops;
mod global_context;
mod housekeeping;
mod http;
mod images;
mod install;
mod invalid;
mod kinitiras;
mod kyverno;
mod kyverno_context;
mod largest;
mod later;
mod library;
mod lifecycle;
mod lint;
mod live;
mod matching;
mod migration;
mod modes;
mod modrule;
mod originals;
mod pod_subresources;
mod references;
mod registration;
mod removal;
mod safety;
mod scale;
mod scan;
mod schema;
mod second_call;
mod secret_path;
mod statuses;
mod synthetic_refs;
mod templates;
mod tenants;
mod upstream;
mod versions;
mod waivers;
mod world;

use std::sync::{Arc, Mutex};

use libtest_mimic::{Arguments, Completion, Trial};
use world::{Only, World};

type Test = (&'static str, fn(&mut World), &'static [Only]);

/// Lists a module's tests under their names. One that cannot run everywhere is followed by `: Only::...`, with `;` between several.
#[macro_export]
macro_rules! tests {
    ($($test:ident $(: $($only:expr);+)?),* $(,)?) => {
        pub(crate) const TESTS: &[$crate::Test] = &[$((concat!(module_path!(), "::", stringify!($test)), $test, &[$($($only),+)?])),*];
    };
}

fn main() -> std::process::ExitCode {
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    // Started by the first test, so that listing the tests starts nothing.
    let world: Arc<Mutex<Option<World>>> = Arc::default();
    let all = [
        modrule::TESTS,
        synthetic_refs::TESTS,
        kinitiras::TESTS,
        references::TESTS,
        http::TESTS,
        images::TESTS,
        kyverno::TESTS,
        kyverno_context::TESTS,
        global_context::TESTS,
        cel_kinds::TESTS,
        cleanup::TESTS,
        background::generation::TESTS,
        background::known_failures::TESTS,
        background::access::TESTS,
        background::in_cel::TESTS,
        background::occasions::TESTS,
        background::rights::TESTS,
        lint::TESTS,
        defaults::TESTS,
        library::TESTS,
        client::TESTS,
        scan::TESTS,
        schema::TESTS,
        templates::TESTS,
        cue_templates::TESTS,
        matching::TESTS,
        gitops::TESTS,
        tenants::TESTS,
        statuses::TESTS,
        modes::TESTS,
        events::TESTS,
        waivers::TESTS,
        beside::TESTS,
        safety::TESTS,
        pod_subresources::TESTS,
        housekeeping::TESTS,
        second_call::TESTS,
        largest::TESTS,
        scale::TESTS,
        registration::TESTS,
        calls::TESTS,
        versions::TESTS,
        exemptions::TESTS,
        live::TESTS,
        configurations::TESTS,
        secret_path::TESTS,
        removal::TESTS,
        lifecycle::TESTS,
        invalid::TESTS,
        originals::TESTS,
        install::TESTS,
        chart::TESTS,
        flow_control::TESTS,
        migration::TESTS,
        upstream::TESTS,
    ];
    let trials = all.concat().into_iter().map(|(name, test, only)| {
        let world = world.clone();
        Trial::ignorable_test(name.trim_start_matches("cluster::"), move || {
            for only in only {
                if let (Only::Local(reason), true) | (Only::Kind(reason), false) = (only, backend::is_kind())
                {
                    return Ok(Completion::ignored_with(reason));
                }
            }
            // A test that fails takes its world with it, so that the next one gets a clean one.
            let mut taken = world.lock().unwrap().take().unwrap_or_else(World::start);
            let lack = only.iter().find_map(|only| match only {
                Only::Since(since, feature) if taken.minor_version() < *since => {
                    Some(Completion::ignored_with(format!("{feature} needs Kubernetes 1.{since}")))
                }
                _ => None,
            });
            if lack.is_none() {
                taken.begin_test();
                test(&mut taken);
                taken.end_test();
            }
            *world.lock().unwrap() = Some(taken);
            Ok(lack.unwrap_or(Completion::Completed))
        })
        .with_ignored_flag(name.contains("::upstream::") && !upstream::folder().exists())
    });
    libtest_mimic::run(&arguments, trials.collect()).exit_code()
}

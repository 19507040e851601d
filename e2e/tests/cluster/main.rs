//! Stile behind a real API server, driven through kubectl. The tests share one control plane and one Stile,
//! and take turns. Each has a namespace of its own, and starts with no policies.

#![cfg(test)]

mod http;
mod kinitiras;
mod lifecycle;
mod modrule;
mod references;
mod registration;
mod synthetic_refs;
mod upstream;
mod world;

use std::sync::{Arc, Mutex};

use libtest_mimic::{Arguments, Trial};
use world::World;

type Test = (&'static str, fn(&mut World));

/// Lists a module's tests under their names.
#[macro_export]
macro_rules! tests {
    ($($test:ident),* $(,)?) => {
        pub(crate) const TESTS: &[$crate::Test] = &[$((concat!(module_path!(), "::", stringify!($test)), $test)),*];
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
        registration::TESTS,
        lifecycle::TESTS,
        upstream::TESTS,
    ];
    let trials = all.concat().into_iter().map(|(name, test)| {
        let world = world.clone();
        Trial::test(name.trim_start_matches("cluster::"), move || {
            // A test that fails takes its world with it, so that the next one gets a clean one.
            let mut taken = world.lock().unwrap().take().unwrap_or_else(World::start);
            taken.begin_test();
            test(&mut taken);
            taken.end_test();
            *world.lock().unwrap() = Some(taken);
            Ok(())
        })
        .with_ignored_flag(name.contains("::upstream::") && !upstream::folder().exists())
    });
    libtest_mimic::run(&arguments, trials.collect()).exit_code()
}

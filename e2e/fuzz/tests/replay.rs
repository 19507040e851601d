//! Runs every seed through its target.
#![cfg(test)]

use std::panic::catch_unwind;

use stile_fuzz::{REVIEW, Session, TARGETS, Target};

fn replay(target: &Target, input: &[u8]) {
    let outcome = catch_unwind(|| (target.run)(input));
    assert!(outcome.is_ok(), "{} fails on:\n{}", target.name, String::from_utf8_lossy(input));
}

#[test]
fn seeds_show_no_fault() {
    for target in TARGETS {
        let seeds = (target.seeds)();
        assert!(seeds.len() > 10, "{} has lost its seeds", target.name);
        for seed in &seeds {
            replay(&target, seed);
        }
    }
}

#[test]
fn a_document_that_is_no_object_is_no_fault() {
    for target in &TARGETS {
        replay(target, b"0");
    }
}

#[test]
fn a_varied_document_is_still_json() {
    let (session, seed) = (Session::new(REVIEW), (REVIEW.seeds)().remove(0));
    let varied = (0..100).filter_map(|turn| {
        let mut buffer = [seed.clone(), vec![0; 10_000]].concat();
        let size = session.mutate(&mut buffer, seed.len(), turn)?;
        Some(serde_json::from_slice::<serde_json::Value>(&buffer[..size]).unwrap().to_string())
    });
    assert!(varied.collect::<std::collections::HashSet<_>>().len() > 25);
}

//! Ten seconds of the soak, which needs a control plane.

#![cfg(test)]

use std::process::Command;

/// The bound on staleness is wide, since a test machine may be busy.
#[test]
fn the_shortest_soak_does_everything_and_gets_no_wrong_answer() {
    let mut soak = Command::new(env!("CARGO_BIN_EXE_stile-bench"));
    let output = soak.args(["soak", "--minutes=0", "--rate=50", "--stale-after=60"]).output().unwrap();
    let (report, faults) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{report}{faults}");
    let happenings = [
        " 0 wrong answers",
        "policies deleted",
        "invalid edits refused",
        "ConfigMaps patched",
        "ConfigMaps refused",
        "look-ups answered",
        "look-ups failed",
        "malformed requests",
        "large Pods",
    ];
    assert!(happenings.iter().all(|what| report.contains(what)), "{report}");
}

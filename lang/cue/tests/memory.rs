//! Evaluation gives its memory back, and never takes much. Alone in its process, since it reads the
//! process's own figures.
#![cfg(test)]
#![cfg(target_os = "linux")]

use stile_cue::{Options, Program};
use stile_lang::{Budget, Limits};

fn bytes(figure: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(figure)).unwrap();
    line.trim_matches(|c: char| !c.is_ascii_digit()).parse::<u64>().unwrap() << 10
}

fn succeeds(source: &str, times: usize) -> bool {
    let program = Program::compile(source, Options::default()).unwrap();
    (0..times).all(|_| program.export(None, &Budget::default()).is_ok())
}

#[test]
fn memory_is_freed_and_bounded() {
    // Nodes in cycles, a big number, a computed pattern and a large string: all that an evaluation owns.
    let cyclic = r#"a: b + 1, b: a - 1, b: 1, #L: {n: #L | *null}, l: #L & {n: {}}, _s: "x" * 20K, m: "\(1e99 / 3)" =~ "\(a)+""#;
    assert!(succeeds(cyclic, 100));
    let before = bytes("VmRSS");
    assert!(succeeds(cyclic, 2000));
    assert!(bytes("VmRSS") < before + (1 << 20));

    for body in
        ["[for x in l for y in l for z in l {x}]", "{for x in l for y in l {\"\\(x) \\(y)\": l}}", "l * 1G"]
    {
        assert!(!succeeds(&format!("import \"list\"\nl: list.Range(0, 1000, 1)\na: {body}"), 1));
    }
    assert!(bytes("VmHWM") < before + 2 * Limits::RULE.bytes);
}

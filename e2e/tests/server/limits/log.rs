//! A log that is not read holds up nothing, and one that is read loses nothing.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use stile_e2e::{stile_binary, wait_for};

use super::*;

const RULES: usize = 40;
const DROPPED: &str = "stile_log_lines_dropped_total";

/// Starts a server whose standard error is a pipe that nobody reads yet.
fn piping() -> Server {
    let policies = documents((0..RULES).map(|number| rendering(&format!("b{number}"), "x")));
    let commands = "mkfifo .log; exec 2<>.log";
    Server::start_with(&policies, |folder| Stile::on_files_after(commands, folder, &["--shutdown-delay=0s"]))
}

/// Makes calls that log some 25 KiB each.
fn call(server: &Server, count: usize) {
    let mut review = config_map();
    review["request"]["name"] = json!("a".repeat(500));
    for _ in 0..count {
        assert_eq!(patch_of(&server.ask("/mutate", &review)).as_array().unwrap().len(), RULES);
    }
}

#[test]
fn unread_lines_are_dropped_and_counted_and_no_others() {
    let mut server = piping();
    call(&server, 60);
    let dropped = server.stile.metric(DROPPED).unwrap() as usize;
    assert!(dropped > 0);

    let mut lines =
        BufReader::new(File::open(server.folder.path().join(".log")).unwrap()).lines().map(Result::unwrap);
    let is_of_a_rule = |line: &String| line.contains("rule applied");
    let report = format!("count={dropped}");
    let kept = (&mut lines).take_while(|line| !line.ends_with(&report)).filter(is_of_a_rule).count();
    assert_eq!(kept + dropped, 60 * RULES);

    // These are still queued when it is told to stop.
    call(&server, 20);
    let reader = std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(500));
        Vec::from_iter(lines)
    });
    assert!(server.stile.stop().unwrap().success());
    let rest = reader.join().unwrap();
    assert_eq!(rest.iter().filter(|line| is_of_a_rule(line)).count(), 20 * RULES);
    assert!(rest.last().unwrap().contains("stopping"));
}

#[test]
fn a_full_pipe_does_not_hold_up_the_exit() {
    let mut server = piping();
    call(&server, 4);
    assert!(server.stile.stop().unwrap().success());

    let failing = |stderr: Stdio| {
        let mut command = Command::new(stile_binary().unwrap());
        let flags = ["--bind-address=127.0.0.1", "--secure-port=0", "--metrics-bind-address=127.0.0.1:0"];
        command.args(["serve", "--policies=/no/such/folder"]).args(flags).stderr(stderr).spawn().unwrap()
    };
    let read = failing(Stdio::piped()).wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&read.stderr).contains("error: "), "{read:?}");

    let (_unread, mut full) = std::io::pipe().unwrap();
    let stderr = full.try_clone().unwrap();
    std::thread::spawn(move || full.write_all(&[0; 2 << 20]));
    let mut unread = failing(stderr.into());
    assert_eq!(wait_for("it to end", || Ok(unread.try_wait()?)).unwrap().code(), Some(2));
}

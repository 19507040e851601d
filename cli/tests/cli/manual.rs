//! What the README and `docs/` show is what the binary does.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{run_in, stile};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain(["README.md", "CONTRIBUTING.md"].map(|name| root.join(name)));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'p>(page: &'p str, language: &str) -> impl Iterator<Item = &'p str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

#[test]
fn every_policy_that_is_shown_loads_with_no_warning() {
    let pages = pages();
    let objects =
        pages.iter().flat_map(|(_, page)| blocks(page, "yaml")).filter(|it| it.starts_with("\napiVersion"));
    let run =
        stile("lint --strict --allow-http-host ghcr.io -", &[], &objects.collect::<Vec<_>>().join("---"));
    let count: usize = run.stdout.split(' ').next().unwrap().parse().unwrap_or_default();
    assert!(run.status == 0 && count >= 8, "{}", run.stdout + &run.stderr);
}

#[test]
fn every_command_that_is_shown_has_its_flags() {
    let (mut helps, mut seen) = (HashMap::new(), 0);
    for (path, page) in pages() {
        for (start, _) in page.match_indices("stile ").filter(|(start, _)| {
            ["`", "\n", "   ", "| ", "$ "].iter().any(|before| page.split_at(*start).0.ends_with(before))
        }) {
            let mut words = page
                .split_at(start)
                .1
                .split(['`', '\n', '|', '#'])
                .next()
                .unwrap()
                .split_whitespace()
                .skip(1);
            let Some(command) = words.next().filter(|word| *word != "COMMAND") else { continue };
            let help = helps
                .entry(command.to_owned())
                .or_insert_with(|| run_in(Path::new("."), &format!("{command} --help"), b""));
            assert_eq!(help.status, 0, "{}: stile {command}", path.display());
            for flag in words.filter(|word| word.starts_with('-') && word.len() > 1) {
                let mut listed = help.stdout.split([' ', ',', '\n']);
                assert!(listed.any(|word| word == flag), "{}: stile {command} {flag}", path.display());
                seen += 1;
            }
        }
    }
    assert!(seen > 40, "{seen}");
}

#[test]
fn every_path_that_the_map_of_the_code_names_exists() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let text = ["docs/architecture.md", "CONTRIBUTING.md"]
        .map(|page| std::fs::read_to_string(root.join(page)).unwrap())
        .concat();
    let words = text.split([' ', '\n', '`', ',']).filter(|word| !word.contains('*'));
    let folders =
        ["api", "cli", "client", "cluster", "controller", "dialects", "e2e", "engine", "lang", "webhook"];
    let paths: Vec<_> = words
        .filter(|word| word.split_once('/').is_some_and(|(first, _)| folders.contains(&first)))
        .collect();
    assert!(paths.len() > 50, "{paths:?}");
    let missing: Vec<_> = paths.into_iter().filter(|path| !root.join(path).exists()).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let text = std::fs::read_to_string(&target).unwrap_or_default();
            let has_heading = text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            assert!(target.exists() && (heading.is_empty() || has_heading), "{}: {link}", path.display());
        }
    }
}

#[test]
fn the_tutorial_goes_as_it_says_until_it_needs_a_cluster() {
    let (_, rest) = include_str!("../../../docs/tutorial.md").split_once("## Write a policy").unwrap();
    let (steps, _) = rest.split_once("## Put it in a cluster").unwrap();
    let (folder, binary) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_BIN_EXE_stile")));
    std::fs::create_dir(folder.path().join("policies")).unwrap();
    let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let run = |script| {
        Command::new("sh").args(["-ec", script]).env("PATH", &path).current_dir(&folder).output().unwrap()
    };
    let outputs: Vec<_> = blocks(steps, "sh").map(run).collect();
    assert_eq!(outputs.iter().map(|it| it.status.code().unwrap()).collect::<Vec<_>>(), [0, 0, 1, 0, 1, 0, 0]);

    let printed: String = outputs
        .iter()
        .flat_map(|it| [&it.stdout, &it.stderr])
        .map(|it| String::from_utf8_lossy(it))
        .collect();
    let shown = steps.split("```").step_by(2).flat_map(str::lines).filter(|line| line.starts_with("    "));
    for line in shown.chain(["+  revisionHistoryLimit: 3", "2 passed, 0 failed"]) {
        assert!(printed.contains(line.trim()), "want `{line}` in {printed}");
    }
}

#[test]
fn the_first_example_of_the_readme_patches_and_refuses() {
    let policy = blocks(include_str!("../../../README.md"), "yaml").next().unwrap();
    let patched =
        stile("apply examples/resources -p baseline.yaml -o diff", &[("baseline.yaml", policy)], "");
    assert!(patched.status == 0 && patched.stdout.contains("memory: 512Mi"), "{}", patched.stderr);
    let (_, session) = include_str!("../../../README.md").split_once("    $ stile ").unwrap();
    let mut lines = session.lines().map(str::trim);
    let denied = stile(lines.next().unwrap(), &[("baseline.yaml", policy)], "");
    assert_eq!((denied.status, denied.stderr.trim()), (1, lines.next().unwrap()));
}

#[test]
fn the_page_of_flags_is_what_the_program_prints() {
    let page =
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/flags.md")).unwrap();
    assert!(stile("reference", &[], "").stdout == page, "docs/flags.md is out of date: run `make flags`");
    assert!(page.contains("| `--no-events` | Write no Kubernetes Events |"));
    assert!(!page.contains("|  |"), "a flag has no help text");
}

//! `stile templates new` writes a template, an instance and a suite to start from.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, ensure};
use stile_engine::model::is_dns_subdomain;
use stile_templates::LIBRARY;

use crate::{Outcome, output};

/// Stands in each file wherever the name is a whole YAML value.
const NAME: &str = "$NAME";
/// The manifests have a folder apart from the suite, since kubectl would stop at that, and `kubectl wait` looks in subfolders.
const FOLDERS: [&str; 2] = ["policies", "tests"];
const FILES: [(&str, &str); 3] = [
    ("policies/template.yaml", include_str!("starter/template.yaml")),
    // kubectl goes by the names, and the template is to come first.
    ("policies/templatepolicy.yaml", include_str!("starter/instance.yaml")),
    ("tests/suite.yaml", include_str!("starter/suite.yaml")),
];

pub(super) fn run(name: &str) -> anyhow::Result<Outcome> {
    ensure!(
        is_dns_subdomain(name),
        "`{name}` cannot name a template: write up to 253 lower-case letters, digits, `-` and `.`, as in house-rules"
    );
    ensure!(
        LIBRARY.iter().all(|(own, _)| *own != name),
        "`{name}` would hide the built-in template of that name; to start from that one, run `stile templates {name} --source`"
    );
    let folder = Path::new(name);
    // Making the folder fails if anything has its name, so nothing is ever overwritten.
    fs::create_dir(folder).with_context(|| format!("cannot create the folder {name}"))?;
    if let Err(error) = fill(folder, name) {
        // What is left would only be in the way of another try.
        _ = fs::remove_dir_all(folder);
        return Err(error).with_context(|| format!("cannot write to the folder {name}"));
    }
    let written: String = FILES.iter().map(|(file, _)| format!("wrote {name}/{file}\n")).collect();
    output::print(format_args!(
        "{written}\nEdit them, and then:\n  stile test {name}\n  kubectl apply -f {name}/policies\n  kubectl wait --for condition=Ready -f {name}/policies\n"
    ))?;
    Ok(Outcome::Passed)
}

fn fill(folder: &Path, name: &str) -> io::Result<()> {
    // YAML would read a bare `no` or `1.5` as another type.
    let quoted = stile_yaml::to_string(&name.into());
    FOLDERS.iter().try_for_each(|inner| fs::create_dir(folder.join(inner)))?;
    FILES
        .iter()
        .try_for_each(|(file, text)| fs::write(folder.join(file), text.replace(NAME, quoted.trim_end())))
}

//! Where the figures go: always beside the build, and after a full run into the manual.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use stile_bench::policies::Dialect;
use stile_bench::report::{Figure, chart, table, with_figures};
use stile_e2e::{local_command, repository, stile_binary, tool};

use crate::procfs;
use crate::rows::Row;

pub(crate) struct Report {
    json: Value,
    markdown: String,
    chart: String,
}

impl Report {
    pub(crate) fn new(figures: &[Figure], dialects: &[Dialect], rows: &[Row]) -> Result<Self> {
        let mut versions = vec![version("Stile", local_command(&stile_binary()?), "--version")?];
        for (name, program, argument, is_needed) in [
            ("OPA", "opa", "version", Row::needs_opa as fn(Row) -> bool),
            ("Kyverno CLI", "kyverno", "version", Row::needs_kyverno),
            ("kube-apiserver", "kube-apiserver", "--version", Row::needs_api_server),
        ] {
            if rows.iter().copied().any(is_needed) {
                versions.push(version(name, tool(program)?, argument)?);
            }
        }
        let hardware = procfs::hardware()?;
        let markdown = format!(
            "![Stile beside its peers](performance.svg)\n\n{}\nMeasured on {hardware}, with {}.\n",
            table(figures, dialects),
            versions.join(", ")
        );
        let listed: Vec<_> = figures.iter().map(Figure::to_json).collect();
        let json = json!({"hardware": hardware, "versions": versions, "figures": listed});
        Ok(Self { json, markdown, chart: chart(figures) })
    }

    /// Saves the figures, and gives the folder that they are in.
    pub(crate) fn save(&self) -> Result<PathBuf> {
        let target =
            std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| repository().join("target"), PathBuf::from);
        let folder = target.join("bench");
        std::fs::create_dir_all(&folder)?;
        std::fs::write(folder.join("figures.json"), format!("{:#}\n", self.json))?;
        std::fs::write(folder.join("figures.md"), &self.markdown)?;
        std::fs::write(folder.join("performance.svg"), &self.chart)?;
        Ok(folder)
    }

    pub(crate) fn rewrite_manual(&self) -> Result<()> {
        let page = repository().join("docs/performance.md");
        std::fs::write(&page, with_figures(&std::fs::read_to_string(&page)?, &self.markdown)?)?;
        std::fs::write(page.with_extension("svg"), &self.chart)?;
        eprintln!("Rewrote the figures of {}", page.display());
        Ok(())
    }
}

/// Each of these programs ends its first line with the version.
fn version(name: &str, mut command: Command, argument: &str) -> Result<String> {
    let output = String::from_utf8(command.arg(argument).output()?.stdout)?;
    let number = output.lines().next().and_then(|line| line.split(' ').next_back());
    Ok(format!(
        "{name} {}",
        number.with_context(|| format!("{name} gives no version"))?.trim_start_matches('v')
    ))
}

//! The figures as a Markdown table, padded so that it reads in a terminal too.

use anyhow::{Context, Result};

use super::{Figure, digits, grouped};
use crate::policies::Dialect;

const START: &str = "<!-- figures: written by make bench -->";
const END: &str = "<!-- end of figures -->";

/// A line for each thing that was measured, and a column for each dialect.
pub fn table(figures: &[Figure], dialects: &[Dialect]) -> String {
    let titles = ["What", "At most"].into_iter().chain(dialects.iter().map(|dialect| dialect.title()));
    let mut lines: Vec<Vec<String>> = vec![titles.map(str::to_owned).collect()];
    for (what, figures) in grouped(figures, |figure| Some(&figure.what)) {
        let cells = dialects.iter().map(|dialect| {
            let own = figures.iter().find(|figure| figure.dialect.is_none_or(|own| own == *dialect));
            own.map_or_else(|| "n/a".to_owned(), |figure| cell(figure))
        });
        let target = figures.iter().find_map(|figure| target(figure)).unwrap_or_default();
        lines.push([what.clone(), target].into_iter().chain(cells).collect());
    }
    let width = |column| {
        lines.iter().filter_map(|line| line.get(column)).map(|cell: &String| cell.chars().count()).max()
    };
    let widths: Vec<_> = (0..).map_while(width).collect();
    lines.insert(1, widths.iter().map(|width| "-".repeat(*width)).collect());
    let padded = |line: &Vec<String>| {
        let cells: Vec<_> = line.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    lines.iter().map(padded).collect()
}

fn target(figure: &Figure) -> Option<String> {
    let target = figure.target?;
    Some(if figure.against.is_some() { format!("{}×", digits(target)) } else { figure.unit.show(target) })
}

fn cell(figure: &Figure) -> String {
    let value = figure.unit.show(figure.value);
    let amount = match figure.ratio().zip(figure.against) {
        Some((ratio, other)) => format!("{}× ({value} / {})", digits(ratio), figure.unit.show(other)),
        None => value,
    };
    match figure.is_met() {
        Some(true) => format!("{amount}, met"),
        Some(false) => format!("{amount}, **missed**"),
        None => amount,
    }
}

/// The page, with other figures between its marks.
pub fn with_figures(page: &str, figures: &str) -> Result<String> {
    let (before, rest) = page.split_once(START).with_context(|| format!("the page has no {START}"))?;
    let (_, after) = rest.split_once(END).with_context(|| format!("the page has no {END}"))?;
    Ok(format!("{before}{START}\n\n{}\n\n{END}{after}", figures.trim_end()))
}

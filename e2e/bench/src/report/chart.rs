//! The comparisons with peers, as bars. There is no background, and the colours read on light and dark pages.

use super::{Figure, digits, grouped};

const WIDTH: usize = 720;
const LINE: usize = 24;
const BARS_START: f64 = 130.0;
const LONGEST_BAR: f64 = 430.0;
const GREY: &str = "#747d88";
const BLUE: &str = "#2f81f7";

/// An SVG with a panel for each charted line of the table. Each panel has its own scale, from zero.
pub fn chart(figures: &[Figure]) -> String {
    let (mut body, mut y) = (String::new(), 0);
    for ((title, peer), figures) in grouped(figures, |figure| figure.panel.as_ref()) {
        let Some((unit, theirs)) = figures.iter().find_map(|figure| Some((figure.unit, figure.against?)))
        else {
            continue;
        };
        let mut bars = vec![(peer.to_string(), theirs, unit.show(theirs), GREY)];
        for figure in figures {
            let name =
                figure.dialect.map_or("Stile".to_owned(), |dialect| format!("Stile, {}", dialect.title()));
            let label = format!("{} ({}×)", unit.show(figure.value), digits(figure.value / theirs));
            bars.push((name, figure.value, label, BLUE));
        }
        let longest = bars.iter().map(|(_, value, ..)| *value).fold(f64::MIN_POSITIVE, f64::max);
        y += LINE;
        body += &format!(
            "<text x=\"8\" y=\"{y}\" font-size=\"15\" font-weight=\"600\">{}</text>\n",
            escaped(title)
        );
        y += LINE / 6;
        for (name, value, label, colour) in bars {
            y += LINE;
            let length = (value / longest * LONGEST_BAR).max(1.0);
            let (name, top, name_end, label_start) =
                (escaped(&name), y - 13, BARS_START - 8.0, BARS_START + length + 8.0);
            body += &format!(
                "<text x=\"{name_end}\" y=\"{y}\" text-anchor=\"end\">{name}</text>\n\
                 <rect x=\"{BARS_START}\" y=\"{top}\" width=\"{length:.1}\" height=\"17\" rx=\"2\" fill=\"{colour}\"/>\n\
                 <text x=\"{label_start:.1}\" y=\"{y}\">{label}</text>\n"
            );
        }
        y += LINE * 2 / 3;
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{y}\" viewBox=\"0 0 {WIDTH} {y}\" \
         font-family=\"system-ui, sans-serif\" font-size=\"13\" fill=\"{GREY}\" role=\"img\">\n\
         <title>Stile beside its peers. Shorter is better.</title>\n{body}</svg>\n"
    )
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

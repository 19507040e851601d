//! Where in the YAML that a Go template gives something stands, as far as the text around it tells.

use std::sync::LazyLock;

use regex::Regex;

/// Whether an action keeps its operands from becoming YAML. `outside` ends with its `{{`, and the operand stands
/// between `start` and `after`.
pub(super) fn confines(outside: &str, start: &str, after: &str) -> bool {
    let start = start.trim_start_matches(['-', ' ']);
    let is_test = (start.starts_with("if ") || start.starts_with("else if ")) && !start.contains('$');
    let Some((end, rest)) = after.split_once("}}") else { return is_test };
    let last = end.trim_end_matches(['-', ' ']).rsplit_once('|').map(|(_, last)| last.trim());
    is_test || matches!(last, Some("toJson" | "quote")) && is_whole_node(outside.trim_end_matches("{{"), rest)
}

/// Whether what stands between `before` and `after` is all of one key or value.
pub(super) fn is_whole_node(before: &str, after: &str) -> bool {
    /// The dashes of lists and a key, then perhaps flow collections up to the start of an entry.
    static LEAD: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let (plain, quoted) =
            (r#"[^\s\[\]{}#'",:-](?:[^\[\]{}#,:]|:[^\s\[\]{}#,])*"#, r#""[^"\\]*"|'[^']*'"#);
        let flow = format!(r#"[\[{{](?:(?:[^#'"]|{quoted})*(?:[\[{{,]|: ))? *"#);
        Regex::new(&format!("^ *(?:- +)*(?:(?:{plain}|{quoted}): +)?(?<flow>{flow})?$")).ok()
    });
    let (above, line) = before.rsplit_once('\n').unwrap_or(("", before));
    let Some(lead) = LEAD.as_ref().and_then(|lead| lead.captures(line)) else { return false };
    let rest = after.trim_start_matches(' ');
    let is_key = rest.starts_with(": ") || rest.starts_with(":\n");
    let has_ended = match lead.name("flow") {
        Some(_) => rest.starts_with([',', ']', '}']),
        // Alone on a line, it could be the rest of the scalar above.
        None => {
            (rest.is_empty() || rest.starts_with('\n'))
                && (!line.trim().is_empty() || above.trim().is_empty())
        }
    };
    (is_key || has_ended) && !is_in_block_scalar(above, line)
}

fn is_in_block_scalar(above: &str, line: &str) -> bool {
    let indentation = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let mut depth = indentation(line);
    for line in above.lines().rev().filter(|line| !line.trim().is_empty()) {
        if indentation(line) < depth {
            if line
                .trim_end_matches(|each: char| " +-".contains(each) || each.is_ascii_digit())
                .ends_with(['|', '>'])
            {
                return true;
            }
            depth = indentation(line);
        }
    }
    false
}

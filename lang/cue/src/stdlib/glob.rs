//! The patterns of `path.Match`.

use std::iter::Peekable;
use std::str::Chars;

enum Piece {
    /// `*`: any run of characters but separators.
    Run,
    /// `?`: any one character but a separator.
    One,
    Set {
        negated: bool,
        ranges: Vec<(char, char)>,
    },
}

/// Whether all of `name` matches. `None` if the pattern is malformed.
pub(super) fn matches(pattern: &str, name: &str, separator: &str) -> Option<bool> {
    let name: Vec<char> = name.chars().collect();
    // Which lengths of the name the pieces so far can cover.
    let mut covered: Vec<bool> = (0..=name.len()).map(|length| length == 0).collect();
    for piece in pieces(pattern, separator == "/")? {
        let is_run = matches!(piece, Piece::Run);
        let mut next = vec![is_run && covered.starts_with(&[true])];
        for (character, pair) in name.iter().zip(covered.windows(2)) {
            let is_plain = !separator.contains(*character);
            next.push(match &piece {
                Piece::Run => pair.ends_with(&[true]) || (is_plain && next.ends_with(&[true])),
                Piece::One => pair.starts_with(&[true]) && is_plain,
                Piece::Set { negated, ranges } => {
                    pair.starts_with(&[true])
                        && ranges.iter().any(|(low, high)| (low..=high).contains(&character)) != *negated
                }
            });
        }
        covered = next;
    }
    covered.pop()
}

fn pieces(pattern: &str, has_escapes: bool) -> Option<Vec<Piece>> {
    let literal = |rest: &mut Peekable<Chars<'_>>| {
        rest.next_if(|character| has_escapes && *character == '\\');
        rest.next()
    };
    let end = |rest: &mut Peekable<Chars<'_>>| {
        if matches!(rest.peek(), Some('-' | ']')) { None } else { literal(rest) }
    };
    let (mut rest, mut pieces) = (pattern.chars().peekable(), Vec::new());
    while rest.peek().is_some() {
        pieces.push(match rest.next_if(|character| "*?[".contains(*character)) {
            Some('*') if rest.peek() == Some(&'*') => return None,
            Some('*') => Piece::Run,
            Some('?') => Piece::One,
            Some(_) => {
                let (negated, mut ranges) = (rest.next_if_eq(&'^').is_some(), Vec::new());
                while ranges.is_empty() || rest.next_if_eq(&']').is_none() {
                    let low = end(&mut rest)?;
                    ranges.push((low, if rest.next_if_eq(&'-').is_some() { end(&mut rest)? } else { low }));
                }
                Piece::Set { negated, ranges }
            }
            None => {
                literal(&mut rest).map(|only| Piece::Set { negated: false, ranges: vec![(only, only)] })?
            }
        });
    }
    Some(pieces)
}

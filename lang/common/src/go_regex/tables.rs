//! Patterns that repeat Unicode classes, such as `^[\pL\pN]{1,253}$`.
//!
//! Each copy of such a class compiles to tens of kilobytes. A search only has to tell apart the characters that
//! its text has, so each class is cut down to those: once for all ASCII texts, and again for each other text.

use std::collections::BTreeSet;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::atom::{NOTHING, literal};

/// Stands for a class in a translation, in which every other control character is escaped.
pub(super) const PLACEHOLDER: &str = "\u{1}";

/// A translation with placeholders, and the class that each stands for.
#[derive(Debug)]
pub(super) struct Tables {
    text: String,
    classes: Vec<ClassUnicode>,
    /// The translation with the whole classes.
    pub(super) whole: String,
}

/// A translation that is right for the texts that have certain characters only.
pub(super) struct Fitted {
    pub(super) text: String,
    /// The most ranges beyond ASCII that one class has.
    pub(super) ranges: usize,
}

impl Tables {
    pub(super) fn new(text: String, classes: &[String]) -> Option<Self> {
        let fillings = classes.iter().map(String::as_str).chain([""]);
        let whole = text.split(PLACEHOLDER).zip(fillings).flat_map(|(part, class)| [part, class]).collect();
        Some(Self { text, whole, classes: classes.iter().map(|class| parse(class)).collect::<Option<_>>()? })
    }

    pub(super) fn count(&self) -> usize {
        self.classes.len()
    }

    /// The translation for texts of ASCII and of these `others`.
    pub(super) fn fitted(&self, others: &BTreeSet<char>) -> Fitted {
        let mut fitted = Fitted { text: String::new(), ranges: 0 };
        let mut classes = self.classes.iter();
        for part in self.text.split(PLACEHOLDER) {
            fitted.text.push_str(part);
            if let Some(class) = classes.next() {
                let wide = runs(class, others.iter().copied());
                fitted.ranges = fitted.ranges.max(wide.len());
                let ranges = runs(class, '\0'..='\x7f').into_iter().chain(wide);
                let items: String =
                    ranges.map(|(low, high)| format!("{}-{}", literal(low), literal(high))).collect();
                fitted.text.push_str(&format!("[{}]", if items.is_empty() { NOTHING } else { &items }));
            }
        }
        fitted
    }
}

fn parse(class: &str) -> Option<ClassUnicode> {
    // The parser simplifies a class of one character to a literal, and an empty one to a class of bytes.
    Some(match regex_syntax::parse(class).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => class,
        HirKind::Literal(only) => {
            ClassUnicode::new(str::from_utf8(&only.0).ok()?.chars().map(|it| ClassUnicodeRange::new(it, it)))
        }
        _ => ClassUnicode::empty(),
    })
}

/// The first and last character of each run of `characters` that is in the class.
fn runs(class: &ClassUnicode, characters: impl Iterator<Item = char>) -> Vec<(char, char)> {
    let (ranges, mut runs, mut is_running) = (class.ranges(), Vec::new(), false);
    for character in characters {
        let next = ranges.get(ranges.partition_point(|range| range.end() < character));
        let is_member = next.is_some_and(|range| range.start() <= character);
        match runs.last_mut() {
            _ if !is_member => {}
            Some((_, last)) if is_running => *last = character,
            _ => runs.push((character, character)),
        }
        is_running = is_member;
    }
    runs
}

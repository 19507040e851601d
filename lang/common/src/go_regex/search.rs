//! The matches of a pattern in one text.

use std::ops::Range;

use regex_automata::util::captures;
use regex_automata::util::iter::Searcher;
use regex_automata::{Input, PatternID};

use super::Pattern;
use super::alphabet::Respelt;

/// A pattern and a text, with one search paid for.
pub struct Search<'t> {
    pub(super) pattern: Pattern,
    pub(super) text: &'t str,
    pub(super) respelt: Option<Respelt>,
}

/// A part of the text that a pattern or one of its groups has matched.
#[derive(Clone, Debug)]
pub struct Match<'t> {
    /// The bytes of the searched text that were matched.
    pub range: Range<usize>,
    /// The matched text.
    pub text: &'t str,
}

/// One match, with its groups.
pub struct Captures<'s, 't> {
    /// The match of the whole pattern.
    pub whole: Match<'t>,
    groups: captures::Captures,
    search: &'s Search<'t>,
}

impl<'t> Search<'t> {
    /// Whether there is a match.
    pub fn is_match(&self) -> bool {
        let input = self.input().earliest(true);
        self.pattern.0.automaton.search(|regex, cache| regex.search_half_with(cache, &input)).is_some()
    }

    /// The matches, which do not overlap, from the left.
    pub fn matches(&self) -> impl Iterator<Item = Match<'t>> {
        let (automaton, mut searcher) = (&self.pattern.0.automaton, Searcher::new(self.input()));
        std::iter::from_fn(move || {
            let found = searcher
                .advance(|input| Ok(automaton.search(|regex, cache| regex.search_with(cache, input))));
            self.part(found?.range())
        })
    }

    /// The matches with their groups. They do not overlap, and come from the left.
    pub fn captures(&self) -> impl Iterator<Item = Captures<'_, 't>> {
        let (automaton, mut searcher) = (&self.pattern.0.automaton, Searcher::new(self.input()));
        std::iter::from_fn(move || {
            let mut groups = automaton.regex.create_captures();
            let found = searcher.advance(|input| {
                automaton.search(|regex, cache| regex.search_captures_with(cache, input, &mut groups));
                Ok(groups.get_match())
            });
            Some(Captures { whole: self.part(found?.range())?, groups, search: self })
        })
    }

    fn input(&self) -> Input<'_> {
        Input::new(self.respelt.as_ref().map_or(self.text, |respelt| &respelt.text))
    }

    fn part(&self, Range { start, end }: Range<usize>) -> Option<Match<'t>> {
        let range = match &self.respelt {
            Some(respelt) => respelt.place_in(self.text, start)?..respelt.place_in(self.text, end)?,
            None => start..end,
        };
        Some(Match { text: self.text.get(range.clone())?, range })
    }
}

impl<'t> Captures<'_, 't> {
    /// How many groups the pattern has. The whole match counts as the first.
    pub fn count(&self) -> usize {
        self.groups.group_len()
    }

    /// The text of a group, which is empty if there is no such group, or it took no part.
    pub fn group(&self, number: usize) -> &'t str {
        let found = self.groups.get_group(number).and_then(|span| self.search.part(span.range()));
        found.map_or("", |found| found.text)
    }

    /// The text of the group with this name, which is empty if there is no such group, or it took no part.
    pub(super) fn named(&self, name: &str) -> &'t str {
        self.groups.group_info().to_index(PatternID::ZERO, name).map_or("", |number| self.group(number))
    }

    /// The name and the text of each group that has a name.
    pub fn named_groups(&self) -> impl Iterator<Item = (&str, &'t str)> {
        let names = self.groups.group_info().pattern_names(PatternID::ZERO).enumerate();
        names.filter_map(|(number, name)| Some((name?, self.group(number))))
    }
}

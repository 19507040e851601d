//! Reads the output of a template so that the text which it took from its input never becomes structure.
//!
//! Each piece of such text is replaced by a mark. The YAML is read with the marks in it, and then each scalar gets
//! its text back.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};

use granit_parser::{Event, ScalarStyle};
use serde_json::Value;
use stile_lang::Budget;
use stile_lang::printed::{Origin, Piece, Printed};

use crate::read::{self, Error, Reader};
use crate::scalar;

/// What a place in a value takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// A string, and nothing else.
    Text,
    /// A scalar that is not a string, such as a number or a quantity.
    Scalar,
    /// A map or a list.
    Collection,
    /// What the place takes is not known.
    Anything,
}

/// Says what the place with this path takes. The step to an item of a list is `-`.
pub type Places<'p> = &'p dyn Fn(&[String]) -> Takes;

/// The value that a template has printed.
pub fn printed_value(printed: Printed, places: Places<'_>, budget: &Budget) -> Result<Value, Error> {
    let pieces = match printed {
        Printed::LoneAction(text) if places(&[]) == Takes::Text => return Ok(text.into()),
        Printed::LoneAction(text) => {
            return Reader::of_printed(&text, Filler::of_data(places, Vec::new()), budget)?.first_value();
        }
        Printed::Pieces(pieces) => pieces,
    };
    // No input can guess it, so no input can forge a mark.
    let marks = Marks { prefix: format!("z{:016x}", RandomState::new().hash_one(())), pieces: &pieces };
    let mut is_syntax: Vec<_> = pieces.iter().map(|piece| piece.origin == Origin::Author).collect();
    if pieces.iter().any(|piece| piece.origin == Origin::Syntax) {
        marks.find_encoded_nodes(&mut is_syntax, budget)?;
    }
    let text = marks.text(&is_syntax, budget)?;
    let filler = Filler { marks: Some((&marks, &text)), places, path: Vec::new(), is_at_key: false };
    Reader::of_printed(&text, filler, budget)?.first_value()
}

struct Marks<'p> {
    prefix: String,
    pieces: &'p [Piece],
}

/// Ends the number of a mark.
const MARK_END: char = 'z';

/// A part of a scalar with marks in it.
enum Part<'t> {
    Written(&'t str),
    /// A mark, with its position among the pieces and the piece that it stands for.
    Mark(usize, &'t Piece),
}

impl Marks<'_> {
    /// The YAML, with a mark for each piece that is not to be read as syntax.
    fn text(&self, is_syntax: &[bool], budget: &Budget) -> Result<String, Error> {
        let mut text = String::new();
        for (position, (piece, is_syntax)) in self.pieces.iter().zip(is_syntax).enumerate() {
            let part = if *is_syntax {
                Cow::from(&piece.text)
            } else {
                format!("{}{position}{MARK_END}", self.prefix).into()
            };
            budget.allocate(part.len() + size_of::<Piece>()).map_err(Error::of_limit)?;
            text.push_str(&part);
        }
        Ok(text)
    }

    fn parts<'t>(&'t self, text: &'t str) -> impl Iterator<Item = Part<'t>> {
        let mut chunks = text.split(self.prefix.as_str());
        let first = chunks.next().map(Part::Written);
        let marked = chunks.filter_map(|chunk| {
            let (number, rest) = chunk.split_once(MARK_END)?;
            let position = number.parse().ok()?;
            Some([Part::Mark(position, self.pieces.get(position)?), Part::Written(rest)])
        });
        first.into_iter().chain(marked.flatten()).filter(|part| !matches!(part, Part::Written("")))
    }

    /// What `toJson` or `quote` gives is syntax where a node starts. Inside a scalar it is text like any other.
    fn find_encoded_nodes(&self, is_syntax: &mut [bool], budget: &Budget) -> Result<(), Error> {
        let text = self.text(is_syntax, budget)?;
        budget.steps(text.len() / 2).map_err(Error::of_limit)?;
        let mut parser = read::parser(&text, false);
        // An error is met again, and reported, when the value is read.
        while let Some(Ok((event, _))) = parser.next_event() {
            let Event::Scalar(scalar, ScalarStyle::Plain, ..) = event else { continue };
            if !matches!(self.parts(&scalar).next(), Some(Part::Mark(_, first)) if first.origin == Origin::Syntax)
            {
                continue;
            }
            for part in self.parts(&scalar) {
                if let Part::Mark(position, Piece { origin: Origin::Syntax | Origin::Escaped, .. }) = part
                    && let Some(flag) = is_syntax.get_mut(position)
                {
                    *flag = true;
                }
            }
        }
        Ok(())
    }

    fn fill(&self, text: &str, style: ScalarStyle, budget: &Budget) -> Result<String, Error> {
        let mut filled = String::new();
        for part in self.parts(text) {
            let text = match part {
                Part::Written(text) => Cow::from(text),
                // The author has escaped it for these quotes, as `js` does.
                Part::Mark(_, Piece { origin: Origin::Escaped, text })
                    if style == ScalarStyle::DoubleQuoted =>
                {
                    let unescape = |text: &str| read::first_value(&format!("\"{text}\""), budget);
                    // YAML lacks the escape that `js` has for an apostrophe.
                    match unescape(text).or_else(|_| unescape(&text.replace(r"\'", "'"))) {
                        Ok(Value::String(unescaped)) => unescaped.into(),
                        _ => text.into(),
                    }
                }
                Part::Mark(_, piece) => Cow::from(&piece.text),
            };
            budget.allocate(text.len()).map_err(Error::of_limit)?;
            filled.push_str(&text);
        }
        Ok(filled)
    }
}

/// Gives the scalars of a [`Reader`] their text back, and their type by their place.
pub(crate) struct Filler<'p> {
    /// The marks, with the text that holds them. Without marks, the whole text is data that is meant as YAML.
    marks: Option<(&'p Marks<'p>, &'p str)>,
    places: Places<'p>,
    pub(crate) path: Vec<String>,
    pub(crate) is_at_key: bool,
}

/// A scalar, as the parser gives it.
pub(crate) struct Scalar<'t> {
    pub(crate) text: &'t str,
    pub(crate) style: ScalarStyle,
    pub(crate) is_tagged: bool,
    /// The scalar's bytes in the YAML.
    pub(crate) range: std::ops::Range<usize>,
    pub(crate) depth: usize,
}

/// What is to become of a scalar.
pub(crate) enum Filled {
    /// The scalar holds only the author's text.
    Unchanged,
    /// The scalar's tag is to be applied to this text.
    Text(String),
    Value(Value),
}

impl<'p> Filler<'p> {
    fn of_data(places: Places<'p>, path: Vec<String>) -> Self {
        Self { marks: None, places, path, is_at_key: false }
    }

    pub(crate) fn scalar(&self, scalar: &Scalar<'_>, budget: &Budget) -> Result<Filled, Error> {
        let is_open = scalar.style == ScalarStyle::Plain && !scalar.is_tagged;
        let takes = || {
            budget.steps(self.path.len()).map_err(Error::of_limit)?;
            Ok(if self.is_at_key { Takes::Text } else { (self.places)(&self.path) })
        };
        let Some((marks, yaml)) = self.marks else {
            let is_text =
                is_open && scalar::typed(scalar.text) != Ok(Some(Value::Null)) && takes()? == Takes::Text;
            return Ok(if is_text { Filled::Value(scalar.text.into()) } else { Filled::Unchanged });
        };
        if !scalar.text.contains(&marks.prefix) {
            return Ok(Filled::Unchanged);
        }
        let text = marks.fill(scalar.text, scalar.style, budget)?;
        if scalar.is_tagged {
            return Ok(Filled::Text(text));
        }
        let takes = if is_open { takes()? } else { Takes::Text };
        if takes == Takes::Text {
            return Ok(Filled::Value(text.into()));
        }
        if takes != Takes::Scalar
            && matches!(marks.parts(scalar.text).next(), Some(Part::Mark(..)))
            && let Some(collection) = self.collection(marks, yaml, scalar, takes, budget)?
        {
            return Ok(Filled::Value(collection));
        }
        let word = if takes == Takes::Anything { &text } else { text.trim() };
        Ok(Filled::Value(scalar::typed(word).ok().flatten().unwrap_or_else(|| text.into())))
    }

    /// Data that is all of a map or a list is read as YAML by itself, so it cannot reach past its own place.
    fn collection(
        &self,
        marks: &Marks<'_>,
        yaml: &str,
        scalar: &Scalar<'_>,
        takes: Takes,
        budget: &Budget,
    ) -> Result<Option<Value>, Error> {
        let before = yaml.get(..scalar.range.start).unwrap_or_default();
        let indentation = before.get(before.trim_end_matches(' ').len()..).unwrap_or_default();
        let starts_its_line = before.trim_end_matches(' ').ends_with('\n');
        let written = yaml.get(scalar.range.clone()).unwrap_or_default();
        let text = marks.fill(written, ScalarStyle::Plain, budget)?;
        if takes == Takes::Anything && !starts_its_line && !text.starts_with(['[', '{']) {
            return Ok(None);
        }
        let text = if starts_its_line { format!("{indentation}{text}") } else { text };
        let reader = Reader::of_printed(&text, Filler::of_data(self.places, self.path.clone()), budget)?;
        let value = reader.only_value(scalar.depth).filter(|value| value.is_array() || value.is_object());
        budget.breach().map_or(Ok(value), |limit| Err(Error::of_limit(limit)))
    }
}

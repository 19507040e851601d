//! Patterns with Unicode classes, such as `^[\pL\pN]{1,253}$`.
//!
//! Each copy of such a class compiles to tens of kilobytes. But a pattern tells only a few sorts of character apart, here
//! those inside the class and those outside. So it is compiled for one stand-in of each sort, and a text that is not
//! ASCII is spelt with those before it is searched.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use regex_syntax::hir::{Capture, Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};

const FIRST_WIDE: char = '\u{80}';
/// A place in a respelt text is found by counting at most this many characters.
const CHARACTERS_PER_MARK: usize = 16;

type Ranges = Vec<(char, char)>;

/// The stand-in of each character beyond ASCII.
#[derive(Debug)]
pub(super) struct Alphabet {
    /// The first character of each run that has one stand-in, in order, and that stand-in.
    runs: Box<[(char, char)]>,
}

/// A text that is spelt with stand-ins.
pub(super) struct Respelt {
    pub(super) text: String,
    /// The offsets of some characters, in the respelt text and in the original.
    marks: Vec<(usize, usize)>,
}

impl Alphabet {
    /// The alphabet of a pattern, and the pattern for texts that are spelt with it.
    pub(super) fn of(pattern: &Hir) -> Option<(Self, Hir)> {
        let (mut classes, mut letters) = (BTreeSet::new(), BTreeSet::new());
        gather(pattern, &mut classes, &mut letters);
        // Where a run starts, and the classes that are entered or left there.
        let mut borders = BTreeMap::from([(FIRST_WIDE, Vec::new())]);
        for (number, ranges) in classes.iter().enumerate() {
            for border in ranges.iter().flat_map(|&(low, high)| [Some(low), after(high)]).flatten() {
                borders.entry(border).or_default().push(number);
            }
        }
        for border in letters.iter().flat_map(|&letter| [Some(letter), after(letter)]).flatten() {
            borders.entry(border).or_default();
        }
        let mut unused = FIRST_WIDE..=char::MAX;
        let (mut inside, mut sorts, mut runs) =
            (vec![0_u8; classes.len().div_ceil(8)], HashMap::new(), vec![]);
        for (start, crossed) in borders {
            for number in crossed {
                *inside.get_mut(number / 8)? ^= 1 << (number % 8);
            }
            let stand_in = match sorts.get(&inside) {
                _ if letters.contains(&start) => unused.next()?,
                Some(known) => *known,
                None => *sorts.entry(inside.clone()).or_insert(unused.next()?),
            };
            runs.push((start, stand_in));
        }
        let alphabet = Self { runs: runs.into() };
        let respelt = alphabet.rewrite(pattern)?;
        Some((alphabet, respelt))
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.runs)
    }

    pub(super) fn respell(&self, original: &str) -> Respelt {
        let (mut text, mut marks) = (String::with_capacity(original.len()), Vec::new());
        for (count, (offset, character)) in original.char_indices().enumerate() {
            marks.extend((count % CHARACTERS_PER_MARK == 0).then_some((text.len(), offset)));
            text.push(self.stand_in(character));
        }
        Respelt { text, marks }
    }

    /// The runs from the one that holds `character` onwards. The character must not be ASCII.
    fn runs_from(&self, character: char) -> &[(char, char)] {
        self.runs.split_at(self.runs.partition_point(|(start, _)| *start <= character).saturating_sub(1)).1
    }

    fn stand_in(&self, character: char) -> char {
        if character.is_ascii() {
            return character;
        }
        self.runs_from(character).first().map_or(character, |(_, stand_in)| *stand_in)
    }

    fn rewrite(&self, pattern: &Hir) -> Option<Hir> {
        let each = |parts: &[Hir]| parts.iter().map(|part| self.rewrite(part)).collect::<Option<Vec<_>>>();
        Some(match pattern.kind() {
            HirKind::Literal(literal) => {
                Hir::literal(self.respell(str::from_utf8(&literal.0).ok()?).text.into_bytes())
            }
            HirKind::Class(Class::Unicode(class)) => {
                let narrow = class.iter().filter(|range| range.start().is_ascii());
                let narrow =
                    narrow.map(|range| ClassUnicodeRange::new(range.start(), range.end().min('\x7f')));
                let runs = wide_ranges(class).flat_map(|(low, high)| {
                    self.runs_from(low).iter().take_while(move |(start, _)| *start <= high)
                });
                let stand_ins: BTreeSet<_> = runs.map(|(_, stand_in)| *stand_in).collect();
                let wide = stand_ins.into_iter().map(|it| ClassUnicodeRange::new(it, it));
                Hir::class(Class::Unicode(ClassUnicode::new(narrow.chain(wide))))
            }
            HirKind::Repetition(Repetition { min, max, greedy, sub }) => Hir::repetition(Repetition {
                min: *min,
                max: *max,
                greedy: *greedy,
                sub: self.rewrite(sub)?.into(),
            }),
            HirKind::Capture(Capture { index, name, sub }) => {
                Hir::capture(Capture { index: *index, name: name.clone(), sub: self.rewrite(sub)?.into() })
            }
            HirKind::Concat(parts) => Hir::concat(each(parts)?),
            HirKind::Alternation(parts) => Hir::alternation(each(parts)?),
            // A class of bytes has only ASCII, or nothing.
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => pattern.clone(),
        })
    }
}

impl Respelt {
    /// The offset in `original` of the character that starts at `offset` in the respelt text.
    pub(super) fn place_in(&self, original: &str, offset: usize) -> Option<usize> {
        let (own, theirs) =
            *self.marks.get(self.marks.partition_point(|mark| mark.0 <= offset).checked_sub(1)?)?;
        let between = self.text.get(own..offset)?.chars().count();
        Some(theirs + original.get(theirs..)?.chars().take(between).map(char::len_utf8).sum::<usize>())
    }
}

/// Adds what the pattern's classes and literals hold beyond ASCII.
fn gather(pattern: &Hir, classes: &mut BTreeSet<Ranges>, letters: &mut BTreeSet<char>) {
    match pattern.kind() {
        HirKind::Literal(literal) => {
            letters.extend(String::from_utf8_lossy(&literal.0).chars().filter(|letter| !letter.is_ascii()));
        }
        HirKind::Class(Class::Unicode(class)) => _ = classes.insert(wide_ranges(class).collect()),
        other => {
            for part in other.subs() {
                gather(part, classes, letters);
            }
        }
    }
}

fn wide_ranges(class: &ClassUnicode) -> impl Iterator<Item = (char, char)> {
    let wide = class.iter().filter(|range| !range.end().is_ascii());
    wide.map(|range| (range.start().max(FIRST_WIDE), range.end()))
}

fn after(character: char) -> Option<char> {
    (character..=char::MAX).nth(1)
}

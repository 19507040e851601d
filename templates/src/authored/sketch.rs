//! What a template gives with no parameters: texts that between them go through every branch, and that know where in
//! the template each of their parts was written.

use std::ops::Range;

use handlebars::template::{Parameter, TemplateElement, TemplateMapping};
use stile_lang::{SourceDiagnostic, Span};
use stile_yaml::{Node, Outline};

use super::compile::offset;
use super::{Draft, Template, mark};

/// One way through the branches of a template, as YAML with a mark for each expression.
#[derive(Clone, Debug, Default)]
pub struct Sketch {
    yaml: String,
    pieces: Vec<Piece>,
}

/// Some bytes of a sketch.
#[derive(Clone, Debug)]
struct Piece {
    bytes: Range<usize>,
    /// The line and the column of the template at which the author wrote them. There are none for what depends on the
    /// parameters: an expression, or the start or the end of a block, which takes no bytes.
    written_at: Option<(usize, usize)>,
}

impl Template {
    /// Sketches that between them go through every branch.
    pub fn sketches(&self) -> Vec<Sketch> {
        ways(&self.compiled)
    }

    /// A sketch as a draft without values.
    pub fn draft_of(&self, sketch: &Sketch) -> Result<Draft, SourceDiagnostic> {
        Draft::read(&sketch.yaml, self.slots.clone())
    }
}

impl Sketch {
    /// The documents with their layout. Only a sketch that gives a draft is known to be within YAML's limits.
    pub fn documents(&self) -> Vec<Node> {
        Outline::of(&self.yaml).unwrap_or_default().documents
    }

    /// Whether some bytes of a scalar's text are the same for all parameters that give the scalar at all.
    pub fn is_constant(&self, scalar: &Node, part: &Range<usize>) -> bool {
        scalar.part(&self.yaml, part).is_some_and(|Range { start, end }| {
            let mut within = self.pieces_from(start).take_while(|piece| piece.bytes.start < end);
            within.all(|piece| piece.written_at.is_some())
        })
    }

    /// What tells a node from one of the same text elsewhere in the template, and is the same in every sketch.
    pub fn identity(&self, node: &Node) -> Option<[usize; 3]> {
        let start = node.resolved().range.start;
        let piece = self.pieces_from(start).next()?;
        piece.written_at.map(|(line, column)| [line, column, start - piece.bytes.start])
    }

    fn pieces_from(&self, offset: usize) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().skip(self.pieces.partition_point(|piece| piece.bytes.end <= offset))
    }

    /// Where some constant bytes of a scalar's text are written in the `template`.
    pub fn locate(&self, template: &str, scalar: &Node, part: &Range<usize>) -> Option<Span> {
        let Range { start, end } = scalar.part(&self.yaml, part)?;
        let after = self.written_up_to(template, end)?;
        let Some(first) = self.yaml.get(start..end)?.chars().next() else {
            return Some(Span::new(after, after));
        };
        let after_first = self.written_up_to(template, start + first.len_utf8())?;
        Some(Span::new(after_first.checked_sub(first.len_utf8())?, after))
    }

    /// The offset in the template just past the character that ends at `end` in the sketch. Handlebars only takes white
    /// space and backslashes out of a text, so the other characters are found in order.
    fn written_up_to(&self, template: &str, end: usize) -> Option<usize> {
        let piece = self.pieces_from(end.checked_sub(1)?).next()?;
        let (line, column) = piece.written_at?;
        let mut visible = self.yaml.get(piece.bytes.start..end)?.chars().filter(|it| !it.is_whitespace());
        visible.try_fold(offset(template, line, column), |at, character| {
            Some(at + template.get(at..)?.find(character)? + character.len_utf8())
        })
    }

    fn of(text: &str, written_at: Option<(usize, usize)>) -> Self {
        Self { yaml: text.to_owned(), pieces: vec![Piece { bytes: 0..text.len(), written_at }] }
    }

    fn push(&mut self, other: &Self) {
        let shift = self.yaml.len();
        let shifted = |Piece { bytes, written_at }: &Piece| Piece {
            bytes: shift + bytes.start..shift + bytes.end,
            written_at: *written_at,
        };
        self.pieces.extend(other.pieces.iter().map(shifted));
        self.yaml.push_str(&other.yaml);
    }

    /// The sketch of a branch, between the edges of its block.
    fn in_a_block(self) -> Self {
        let (edge, mut whole) = (Self::of("", None), Self::default());
        for part in [&edge, &self, &edge] {
            whole.push(part);
        }
        whole
    }
}

/// The sketch with the first branch of each block, and then one for each other branch.
fn ways(body: &handlebars::Template) -> Vec<Sketch> {
    let mut all = vec![Sketch::default()];
    for (position, element) in body.elements.iter().enumerate() {
        let own = match element {
            TemplateElement::RawString(text) => {
                let place = body
                    .mapping
                    .get(position)
                    .map(|TemplateMapping { 0: line, 1: column, .. }| (*line, *column));
                vec![Sketch::of(text, place)]
            }
            TemplateElement::Expression(call) => {
                let Some(Parameter::Literal(number)) = call.params.first() else { continue };
                Vec::from_iter(number.as_u64().map(|number| Sketch::of(&mark(number as usize), None)))
            }
            TemplateElement::HelperBlock(block) => {
                let branches = block.template.iter().chain(&block.inverse).flat_map(ways);
                let is_raw = block.name.as_name() == Some("raw");
                branches.map(|branch| if is_raw { branch } else { branch.in_a_block() }).collect()
            }
            _ => continue,
        };
        let Some((first, others)) = own.split_first() else { continue };
        let fork = |other| {
            let mut fork = all.first()?.clone();
            fork.push(other);
            Some(fork)
        };
        let forks: Vec<_> = others.iter().filter_map(fork).collect();
        for way in &mut all {
            way.push(first);
        }
        all.extend(forks);
    }
    all
}

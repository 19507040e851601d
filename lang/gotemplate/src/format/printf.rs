//! Reads a format string. As in Go, a fault is never an error: it is written into the output.

use super::{Spec, plain};
use crate::Outcome;
use crate::heap::Heap;
use crate::text::{Buffer, units};
use crate::value::Value;

/// Go gives up on a width, a precision or an index once it is above this.
const LARGEST: usize = 1_000_000;

pub(crate) fn printf<'a>(
    heap: &Heap<'a>,
    out: &mut Buffer<'a>,
    format: &[u8],
    arguments: &[Value<'a>],
) -> Outcome<()> {
    let mut reader = Reader { rest: format, arguments, next: 0, reordered: false, bad_index: false, heap };
    loop {
        out.push(reader.take_while(|byte| byte != b'%'))?;
        if !reader.eat(b'%') {
            break;
        }
        heap.budget.step()?;
        let spec = reader.spec(out)?;
        match (spec, arguments.get(reader.next)) {
            (None, _) => out.push("%!(NOVERB)"),
            (Some(Spec { verb: '%', .. }), _) => out.push("%"),
            (Some(Spec { verb, .. }), _) if reader.bad_index => out.push(format!("%!{verb}(BADINDEX)")),
            (Some(Spec { verb, .. }), None) => out.push(format!("%!{verb}(MISSING)")),
            (Some(spec), Some(argument)) => {
                reader.next += 1;
                spec.argument(heap, out, *argument)
            }
        }?;
    }
    let extra = arguments.get(reader.next..).unwrap_or_default();
    if reader.reordered || extra.is_empty() {
        return Ok(());
    }
    out.push("%!(EXTRA ")?;
    out.join(", ", extra, |out, value| {
        if !value.is_nil() {
            out.push(format!("{}=", value.type_name()))?;
        }
        plain(heap, out, *value)
    })?;
    out.push(")")
}

struct Reader<'f, 'a> {
    heap: &'f Heap<'a>,
    rest: &'f [u8],
    arguments: &'f [Value<'a>],
    next: usize,
    /// Whether an index such as `[2]` was seen, so unused arguments are no fault.
    reordered: bool,
    bad_index: bool,
}

impl<'f> Reader<'f, '_> {
    fn take(&mut self, count: usize) -> &'f [u8] {
        self.rest.split_off(..count).unwrap_or_default()
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'f [u8] {
        self.take(self.rest.iter().take_while(|byte| wanted(**byte)).count())
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest.first() == Some(&byte) && !self.take(1).is_empty()
    }

    /// Reads what follows a `%`. `None` if the format ends before the verb.
    fn spec(&mut self, out: &mut Buffer<'_>) -> Outcome<Option<Spec>> {
        self.bad_index = false;
        let flags = self.take_while(|byte| b"+-# 0".contains(&byte));
        let [plus, minus, sharp, space, zero] = b"+-# 0".map(|flag| flags.contains(&flag));
        let mut spec = Spec { plus, minus, sharp, space, zero, ..Spec::default() };

        let mut indexed = self.index()?;
        if self.eat(b'*') {
            indexed = false;
            match self.starred() {
                Some(width) => (spec.width, spec.minus) = (width.unsigned_abs() as usize, minus || width < 0),
                None => out.push("%!(BADWIDTH)")?,
            }
        } else if let Some(width) = self.number() {
            spec.width = width;
            self.bad_index |= indexed;
        }
        if self.rest.len() > 1 && self.eat(b'.') {
            self.bad_index |= indexed;
            indexed = self.index()?;
            if self.eat(b'*') {
                indexed = false;
                spec.precision = self.starred().and_then(|precision| precision.try_into().ok());
                out.push(if spec.precision.is_none() { "%!(BADPREC)" } else { "" })?;
            } else {
                spec.precision = Some(self.number().unwrap_or(0));
            }
        }
        if !indexed {
            self.index()?;
        }

        let Some((verb, bytes)) = units(self.rest.get(..4).unwrap_or(self.rest)).next() else {
            return Ok(None);
        };
        self.take(bytes.len());
        spec.verb = verb.unwrap_or(char::REPLACEMENT_CHARACTER);
        spec.zero &= !spec.minus;
        if spec.verb == 'v' {
            spec = Spec { go_syntax: sharp, field_names: plus, sharp: false, plus: false, ..spec };
        }
        Ok(Some(spec))
    }

    fn number(&mut self) -> Option<usize> {
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        let number = decimal(digits);
        if number.is_none() && !digits.is_empty() {
            self.rest = &[];
        }
        number
    }

    /// The width or precision that a `*` takes from the arguments.
    fn starred(&mut self) -> Option<i128> {
        let argument = self.arguments.get(self.next)?;
        self.next += 1;
        argument.integer().filter(|number| number.unsigned_abs() <= LARGEST as u128)
    }

    /// Reads `[N]`, and says whether a well-formed one was there.
    fn index(&mut self) -> Outcome<bool> {
        if !self.eat(b'[') {
            return Ok(false);
        }
        self.reordered = true;
        let end = self.rest.iter().position(|byte| *byte == b']').filter(|_| self.rest.len() > 1);
        self.heap.budget.scan(end.unwrap_or(self.rest.len()))?;
        let index = end.and_then(|end| decimal(self.take(end + 1).get(..end)?));
        match index.filter(|index| (1..=self.arguments.len()).contains(index)) {
            Some(index) => self.next = index - 1,
            None => self.bad_index = true,
        }
        Ok(index.is_some())
    }
}

fn decimal(digits: &[u8]) -> Option<usize> {
    let append = |sum: usize, digit: &u8| {
        (sum <= LARGEST && digit.is_ascii_digit()).then(|| sum * 10 + usize::from(digit - b'0'))
    };
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}

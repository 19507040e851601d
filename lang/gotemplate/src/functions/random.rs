//! Random values, from the operating system.

use data_encoding::{BASE64, HEXLOWER};
use stile_lang::SourceDiagnostic;
use stile_lang::go_text::characters;

use super::Param::{Int, Text};
use super::call::{Call, Function, fault, fixed};
use crate::Outcome;
use crate::value::Value;

/// What one request to the operating system costs.
const STEPS_PER_DRAW: usize = 16;

pub(super) const FUNCTIONS: &[Function] = &[
    fixed("randAlpha", &[Int], |c| text_of(c, u8::is_ascii_alphabetic)),
    fixed("randAlphaNum", &[Int], |c| text_of(c, u8::is_ascii_alphanumeric)),
    fixed("randNumeric", &[Int], |c| text_of(c, u8::is_ascii_digit)),
    fixed("randAscii", &[Int], |c| text_of(c, |byte| (b' '..=b'~').contains(byte))),
    fixed("randBytes", &[Int], |c| c.text(BASE64.encode(&bytes(c, c.count_at(0)?)?))),
    fixed("randInt", &[Int, Int], |c| match c.int_at(1).wrapping_sub(c.int_at(0)) {
        size @ 1.. => Ok(Value::int(c.int_at(0).wrapping_add(below(c, size as usize)? as i64))),
        _ => fault("the second number must be above the first"),
    }),
    fixed("shuffle", &[Text], |c| {
        c.budget.steps(c.bytes_at(0).len())?;
        let mut letters: Vec<char> = characters(c.bytes_at(0)).collect();
        for last in (1..letters.len()).rev() {
            letters.swap(last, below(c, last + 1)?);
        }
        c.text(letters.into_iter().collect::<String>())
    }),
    fixed("uuidv4", &[], |c| {
        const FIXED_BITS: u128 = 0xf << 76 | 0b11 << 62;
        const VERSION_AND_VARIANT: u128 = 4 << 76 | 0b10 << 62;
        let mut hex = HEXLOWER.encode(&(number(c)? & !FIXED_BITS | VERSION_AND_VARIANT).to_be_bytes());
        for at in [20, 16, 12, 8] {
            hex.insert(at, '-');
        }
        c.text(hex)
    }),
];

pub(super) fn bytes(c: &Call<'_, '_>, count: usize) -> Outcome<Vec<u8>> {
    c.budget.steps(STEPS_PER_DRAW + count / 16)?;
    c.budget.allocate(count)?;
    let mut bytes = vec![0; count];
    getrandom::fill(&mut bytes)
        .map_err(|error| SourceDiagnostic::new(format!("the system gave no randomness: {error}")))?;
    Ok(bytes)
}

fn number(c: &Call<'_, '_>) -> Outcome<u128> {
    Ok(bytes(c, 16)?.into_iter().fold(0, |number, byte| number << 8 | u128::from(byte)))
}

/// A random number below `limit`. With 64 bits to spare, the remainder has no bias that could be seen.
fn below(c: &Call<'_, '_>, limit: usize) -> Outcome<usize> {
    Ok((number(c)? % limit as u128) as usize)
}

fn text_of<'a>(c: &Call<'a, '_>, wanted: fn(&u8) -> bool) -> Outcome<Value<'a>> {
    let alphabet: Vec<u8> = (0..128).filter(wanted).collect();
    // Bytes beyond the last whole round of the alphabet would favour its start.
    let fair = 256 - 256 % alphabet.len();
    let length = c.count_at(0).unwrap_or(0);
    let mut text: Vec<u8> = Vec::new();
    while text.len() < length {
        let drawn = bytes(c, length - text.len())?.into_iter().map(usize::from).filter(|byte| *byte < fair);
        text.extend(drawn.filter_map(|byte| alphabet.get(byte % alphabet.len())));
    }
    c.text(text)
}

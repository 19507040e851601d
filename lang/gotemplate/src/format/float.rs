//! Floats under a verb.

use stile_lang::go_format;

use super::Spec;
use super::scalar::with_zeros;
use crate::Outcome;
use crate::text::Buffer;

const FRACTION_BITS: u32 = 52;

impl Spec {
    pub(super) fn float(&self, out: &mut Buffer<'_>, number: f64) -> Outcome<()> {
        let sign = self.sign(number.is_sign_negative() && !number.is_nan());
        if number.is_nan() {
            return self.pad_with_spaces(out, &format!("{sign}NaN"));
        } else if number.is_infinite() {
            return self.pad_with_spaces(out, &format!("{}Inf", if sign.is_empty() { "+" } else { sign }));
        }
        let size = number.abs();
        let mut digits = match (self.verb.to_ascii_lowercase(), self.precision) {
            ('b', _) => binary(size),
            ('x', precision) => hexadecimal(size, precision),
            ('e', precision) => go_format::scientific(size, precision.or(Some(6))),
            ('f', precision) => go_format::fixed(size, precision.unwrap_or(6)),
            (_, Some(precision)) => go_format::general(size, precision),
            (_, None) => go_format::float(size),
        };
        if self.sharp && self.verb != 'b' {
            digits = self.with_point(&digits);
        }
        if self.verb.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        let filled = if self.zero { self.width.saturating_sub(sign.len()) } else { 0 };
        self.pad_with_spaces(out, &format!("{sign}{}", with_zeros(digits, filled)))
    }

    /// Applies the `#` flag, which always writes a point, and for `%g` keeps the trailing zeros too.
    fn with_point(&self, digits: &str) -> String {
        let marker = if digits.starts_with("0x") { 'p' } else { 'e' };
        let (mantissa, exponent) = digits.split_at(digits.find(marker).unwrap_or(digits.len()));
        let wanted = if "vgGx".contains(self.verb) { self.precision.unwrap_or(6) } else { 0 };
        let significant = mantissa.trim_start_matches(['0', '.']).replace('.', "").len();
        let zeros = "0".repeat(wanted.saturating_sub(significant.max(1)));
        format!("{mantissa}{}{zeros}{exponent}", if mantissa.contains('.') { "" } else { "." })
    }
}

/// The integer and the power of two whose product is `size`.
fn decompose(size: f64) -> (u64, i32) {
    let fraction = size.to_bits() & ((1 << FRACTION_BITS) - 1);
    match (size.to_bits() >> FRACTION_BITS) as i32 {
        0 => (fraction, -1074),
        biased => (fraction | 1 << FRACTION_BITS, biased - 1075),
    }
}

fn binary(size: f64) -> String {
    let (mantissa, exponent) = decompose(size);
    format!("{mantissa}p{exponent:+}")
}

fn hexadecimal(size: f64, places: Option<usize>) -> String {
    let (mantissa, exponent) = decompose(size);
    let shift = mantissa.leading_zeros() - (63 - FRACTION_BITS);
    let (mut mantissa, mut exponent) =
        (mantissa << shift, if mantissa == 0 { 0 } else { exponent + FRACTION_BITS as i32 - shift as i32 });
    if let Some(places @ ..13) = places {
        let unit = (1u64 << (FRACTION_BITS - 4 * places as u32)) as f64;
        mantissa = ((mantissa as f64 / unit).round_ties_even() * unit) as u64;
        if mantissa >> FRACTION_BITS > 1 {
            (mantissa, exponent) = (mantissa >> 1, exponent + 1);
        }
    }
    let fraction = format!("{:013x}", mantissa & ((1 << FRACTION_BITS) - 1));
    let fraction = fraction.trim_end_matches('0');
    let zeros = "0".repeat(places.unwrap_or(0).saturating_sub(fraction.len()));
    let point = if fraction.is_empty() && zeros.is_empty() { "" } else { "." };
    format!("0x{}{point}{fraction}{zeros}p{exponent:+03}", mantissa >> FRACTION_BITS)
}

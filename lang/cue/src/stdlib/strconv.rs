//! The package `strconv`.

use num_bigint::{BigInt, BigUint};
use num_traits::Signed;
use stile_lang::go_text::{category, escape, is_printable};
use stile_lang::{go_format, go_number};

use super::{Call, Package, function, test};
use crate::eval::error::Outcome;
use crate::eval::value::Value;
use crate::number::{Decimal, TOO_LARGE};
use crate::syntax::quoted::Quotes;

pub(super) static PACKAGE: Package = Package {
    path: "strconv",
    constants: &[("IntSize", "64")],
    functions: &[
        function("Atoi", "s", |c| match c.str(0).parse() {
            Ok(small) => Ok(Value::Int(small)),
            Err(_) => c.number(Decimal::int(parse_integer(c, 10)?)),
        }),
        function("FormatBool", "b", |c| {
            Ok(if matches!(c.value(0), Value::Bool(true)) { "true" } else { "false" }.into())
        }),
        function("FormatFloat", "niii", format_float),
        function("FormatInt", "ii", format_integer),
        function("FormatUint", "ii", format_integer),
        test("IsGraphic", "i", |c| Ok(rune(c)?.is_some_and(is_graphic).into())),
        test("IsPrint", "i", |c| Ok(rune(c)?.is_some_and(is_printable).into())),
        test("ParseBool", "s", |c| match c.str(0) {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(true.into()),
            "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok(false.into()),
            _ => Err(c.unfit(c.value(0), "a bool")),
        }),
        function("ParseFloat", "si", parse_float),
        function("ParseInt", "sii", |c| parse_sized(c, true)),
        function("ParseNumber", "s", |c| {
            match signed_literal(c.str(0)).or_else(|why| Decimal::plain(c.str(0)).map_err(|_| why)) {
                Ok(number) => c.computed(number),
                Err(TOO_LARGE) => Err(c.beyond(TOO_LARGE)),
                Err(_) => Err(c.unfit(c.value(0), "a number")),
            }
        }),
        function("ParseUint", "sii", |c| parse_sized(c, false)),
        function("Quote", "s", |c| quote(c, c.str(0), '"', is_printable)),
        function("QuoteRune", "i", |c| quote_rune(c, is_printable)),
        function("QuoteRuneToASCII", "i", |c| quote_rune(c, is_ascii_print)),
        function("QuoteRuneToGraphic", "i", |c| quote_rune(c, is_graphic)),
        function("QuoteToASCII", "s", |c| quote(c, c.str(0), '"', is_ascii_print)),
        function("QuoteToGraphic", "s", |c| quote(c, c.str(0), '"', is_graphic)),
        function("Unquote", "s", |c| {
            c.expanding(c.str(0).len(), 2)?;
            c.string(&unquote(c.str(0)).ok_or_else(|| c.unfit(c.value(0), "a quoted CUE string"))?)
        }),
    ],
};

const DIGITS: &str = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/// Reading digits takes quadratic time, and no number within the limits has more.
const LONGEST_INTEGER: usize = 4000;

pub(super) fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

pub(super) fn signed_literal(text: &str) -> Result<Decimal, &'static str> {
    let (negative, unsigned) = split_sign(text);
    Decimal::literal(unsigned).map(|number| if negative { number.negated() } else { number })
}

fn base<'a>(c: &Call<'_, 'a>, base: i64) -> Outcome<'a, u32> {
    u32::try_from(base)
        .ok()
        .filter(|base| (2..=62).contains(base))
        .ok_or_else(|| c.error("the base must be from 2 to 62"))
}

/// Base 0 goes by the prefix, and allows `_` between digits.
fn parse_integer<'a>(c: &Call<'_, 'a>, given_base: i64) -> Outcome<'a, BigInt> {
    let (negative, text) = split_sign(c.str(0));
    if text.len() > LONGEST_INTEGER && text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Err(c.beyond(TOO_LARGE));
    }
    c.budget.steps(text.len())?;
    let (radix, digits) = if given_base == 0 {
        let lower = text.to_ascii_lowercase();
        let prefixed =
            |(prefix, radix): (&str, u32)| Some((radix, lower.strip_prefix(prefix)?.replace('_', "")));
        let found = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find_map(prefixed);
        let misplaced = text.starts_with('_')
            || text.ends_with('_')
            || text.contains("__")
            || text.len() > LONGEST_INTEGER;
        let bare = (if text.starts_with('0') { 8 } else { 10 }, text.replace('_', ""));
        if misplaced { (10, String::new()) } else { found.unwrap_or(bare) }
    } else {
        let radix = base(c, given_base)?;
        (radix, if radix <= 36 { text.to_ascii_lowercase() } else { text.to_owned() })
    };
    let values: Option<Vec<u8>> =
        digits.chars().map(|digit| DIGITS.find(digit).map(|value| value as u8)).collect();
    let magnitude =
        values.filter(|values| !values.is_empty()).and_then(|values| BigUint::from_radix_be(&values, radix));
    let magnitude = BigInt::from(magnitude.ok_or_else(|| c.unfit(c.value(0), "an integer"))?);
    Ok(if negative { -magnitude } else { magnitude })
}

/// A size of 0 bits means any size.
fn parse_sized<'a>(c: &Call<'_, 'a>, signed: bool) -> Outcome<'a> {
    let (number, bits) = (parse_integer(c, c.int(1)?)?, c.count(2)? as u64);
    let needed =
        u64::from(signed) + if number.is_negative() { (&number + 1_u8).bits() } else { number.bits() };
    if (number.is_negative() && !signed) || (bits > 0 && needed > bits) {
        return Err(c.unfit(c.value(0), "in range"));
    }
    c.number(Decimal::int(number))
}

fn format_integer<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let number = c.big(0)?;
    let digits = number.magnitude().to_radix_be(base(c, c.int(1)?)?);
    let characters = digits.into_iter().filter_map(|digit| DIGITS.chars().nth(digit.into()));
    c.string(&number.is_negative().then_some('-').into_iter().chain(characters).collect::<String>())
}

fn parse_float<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let text = c.str(0);
    c.expanding(text.len(), 1)?;
    let mut parsed = go_number::parse_float(text);
    if c.int(1)? == 32 {
        // Rounding twice would not always give the nearest.
        let narrowed = |wide: f64| text.replace('_', "").parse().unwrap_or(wide as f32);
        parsed = parsed.map(narrowed).filter(|narrow| narrow.is_finite()).map(f64::from);
    }
    c.binary_float(parsed.ok_or_else(|| c.unfit(c.value(0), "a 64-bit float"))?)
}

fn format_float<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    const MOST_PLACES: usize = 2000;
    let single = match c.int(3)? {
        32 => true,
        64 => false,
        _ => return Err(c.unfit(c.value(3), "32 or 64")),
    };
    let float = if single { f64::from(c.float(0)? as f32) } else { c.float(0)? };
    let verb = u8::try_from(c.int(1)?).map_err(|_| c.unfit(c.value(1), "a byte"))?;
    let precision = usize::try_from(c.int(2)?).ok();
    if matches!(verb, b'b' | b'x' | b'X') || precision > Some(MOST_PLACES) || !float.is_finite() {
        return Err(c.beyond(
            "strconv.FormatFloat: Stile has the formats e, f and g, for finite numbers, to 2000 places",
        ));
    }
    c.budget.steps(precision.unwrap_or(0) + 16)?;
    let shortest = if single { (float as f32).to_string().parse().unwrap_or(float) } else { float };
    let text = match (verb, precision) {
        (b'e' | b'E', Some(_)) => go_format::scientific(float, precision),
        (b'e' | b'E', None) => go_format::scientific(shortest, None),
        (b'f', Some(places)) => go_format::fixed(float, places),
        (b'f', None) => shortest.to_string(),
        (b'g' | b'G', Some(digits)) => go_format::general(float, digits),
        (b'g' | b'G', None) => go_format::float(shortest),
        _ => format!("%{}", char::from(verb)),
    };
    c.string(&if matches!(verb, b'E' | b'G') { text.to_uppercase() } else { text })
}

fn rune<'a>(c: &Call<'_, 'a>) -> Outcome<'a, Option<char>> {
    let code = i32::try_from(c.int(0)?).map_err(|_| c.unfit(c.value(0), "within 32 bits"))?;
    Ok(u32::try_from(code).ok().and_then(char::from_u32))
}

fn is_graphic(character: char) -> bool {
    is_printable(character) || category(character) == "Zs"
}

fn is_ascii_print(character: char) -> bool {
    (' '..='~').contains(&character)
}

fn quote_rune<'a>(c: &Call<'_, 'a>, is_shown: fn(char) -> bool) -> Outcome<'a> {
    quote(c, &rune(c)?.unwrap_or(char::REPLACEMENT_CHARACTER).to_string(), '\'', is_shown)
}

fn quote<'a>(c: &Call<'_, 'a>, text: &str, quote: char, is_shown: fn(char) -> bool) -> Outcome<'a> {
    c.expanding(text.len() * 4, 1)?;
    let mut out = String::from(quote);
    for character in text.chars() {
        match escape(character, quote, is_shown) {
            // CUE is built with a later Go, which writes this one differently.
            _ if character == '\x7f' => out.push_str(r"\x7f"),
            Some(escaped) => out.push_str(&escaped),
            None => out.push(character),
        }
    }
    out.push(quote);
    c.string(&out)
}

fn unquote(text: &str) -> Option<String> {
    let quotes = Quotes::opening(text)?;
    let closing = quotes.closing();
    let inner = text.get(closing.len()..)?.strip_suffix(&closing)?;
    let escape = quotes.escape();
    let unescaped =
        inner.replace(&format!("{escape}\\"), "").replace(&format!("{escape}{}", closing.get(..1)?), "");
    if !quotes.multiline && (inner.contains('\n') || unescaped.contains(&closing)) {
        return None;
    }
    Some(String::from_utf8_lossy(&quotes.decode(&[inner]).ok()?.concat()).into())
}

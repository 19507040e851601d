//! The small parsers that the languages share. Where one can also print, what it prints must read back the same.

use stile_lang::go_time::{self, RFC3339_NANO, Time};
use stile_lang::image::Image;
use stile_lang::quantity::{self, Quantity};
use stile_lang::semver::Version;
use stile_lang::{Budget, go_format, go_number, go_regex, wildcard};

use crate::languages::LIMITS;

const SEEDS: [(&str, &str, &str); 18] = [
    ("regex", r"(?i)^(?P<host>[a-z0-9.-]+)(:\d{2,5})?/(\w+|\pL*?)$", "ghcr.io:443/app ${host}$1$$"),
    ("regex", r"(?s:.)\b[[:alpha:]][^\x41-\x{5a}\D]\Q.*\E\z|\p{Greek}{2,}\101\A(?mU)a+?\B", "xa1.*"),
    ("time", "2006-01-02T15:04:05.999999999Z07:00", "2031-05-01T12:00:00.25+02:00"),
    ("time", "Mon Jan _2 3:04:05.000 PM MST 06", "Tue Feb  3 1:02:03.456 AM GMT+3 26"),
    (
        "time",
        "Monday January 2 002 __2 4 5 pm -07:00:00 Z0700 -07",
        "Friday May 1 121 121 2 3 am +01:00:30 Z +01",
    ),
    ("zone", "Europe/Warsaw", "1800000000"),
    ("duration", "-1h30m0.5s", ""),
    ("duration", "9223372036854775807ns", "1.5µs"),
    ("quantity", "1.5Gi", "250m"),
    ("quantity", "-12e6", "0.1n"),
    ("quantity", "8Ei", "1e-400"),
    ("version", "1.2.3-rc.1+linux", "1.2.3-rc.a"),
    ("image", "[::1]:5000/a/b__c--d:_V.1", ""),
    ("image", "a.io/b@sha256:0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f", ""),
    ("wildcard", "ghcr.io/*é?*:v?", "ghcr.io/téam/app:v1"),
    ("number", "0x1.4p-3", ""),
    ("number", "-1_000.5e10", ""),
    ("number", "+Infinity", ""),
];

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    SEEDS.map(|(name, first, second)| format!("{name}\n{first}\n{second}").into()).into()
}

pub(crate) fn run(input: &[u8]) {
    let mut lines = str::from_utf8(input).unwrap_or_default().splitn(3, '\n');
    let [name, first, second] = std::array::from_fn(|_| lines.next().unwrap_or_default());
    let _ = match name {
        "regex" => regex(first, second),
        "time" => Time::parse(first, second).ok().map(|time| calendar(time, first)),
        "zone" => second
            .parse()
            .ok()
            .and_then(|at| Time::from_unix(at).in_zone(first))
            .map(|time| calendar(time, first)),
        "duration" => duration(first),
        "quantity" => quantities(first, second),
        "version" => versions(first, second),
        "image" => image(first),
        "wildcard" => wildcard(first, second),
        "number" => number(first),
        _ => None,
    };
}

fn regex(pattern: &str, text: &str) -> Option<()> {
    let compiled = go_regex::compile_metered(pattern, &Budget::new(LIMITS));
    // That is also what is said of a translation that the `regex` crate cannot read.
    let is_too_large = compiled.as_ref().is_err_and(|error| error.message.contains("too large"));
    assert!(!is_too_large || pattern.len() > 100 || pattern.contains('{'), "the translation is malformed");
    let search = compiled.ok()?.search(text, &Budget::new(LIMITS)).ok()?;
    let found = search.captures().next()?;
    std::hint::black_box(go_regex::expand(text, &found).count());
    Some(())
}

fn calendar(time: Time, layout: &str) {
    std::hint::black_box((
        time.format(layout),
        time.plus_date(1, -13, 40),
        time.round(time.unix()).weekday(),
    ));
    let utc = time.utc();
    assert_eq!(utc.plus_date(0, 0, 0), Some(utc));
    if (0..=9999).contains(&utc.civil().year) {
        assert_eq!(Time::parse(RFC3339_NANO, &utc.format(RFC3339_NANO)), Ok(utc));
    }
}

fn duration(text: &str) -> Option<()> {
    let length = go_time::parse_duration(text).ok()?;
    assert_eq!(go_time::parse_duration(&go_time::format_duration(length)), Ok(length));
    Some(())
}

fn quantities(first: &str, second: &str) -> Option<()> {
    std::hint::black_box((quantity::parse_exact(first), quantity::parse_decimal(first)));
    let (left, right) = (Quantity::parse(first)?, Quantity::parse(second)?);
    // A printed quantity may have more digits than are read.
    assert!(Quantity::parse(&left.to_string()).is_none_or(|read| read == left), "printed as {left}");
    assert_eq!(&(&left + &right) - &right, left);
    let quotient = left.divided_by(right.amount()).map(|quotient| quotient.to_string());
    std::hint::black_box((quotient, left.times(right.amount()).to_string()));
    Some(())
}

fn versions(first: &str, second: &str) -> Option<()> {
    let (left, right) = (Version::parse(first)?, Version::parse(second)?);
    assert_eq!((left.cmp(&right), left == right), (right.cmp(&left).reverse(), left.cmp(&right).is_eq()));
    Some(())
}

fn image(text: &str) -> Option<()> {
    let image = Image::parse(text).ok()?;
    let reference = image.reference();
    assert_eq!(Image::parse(&reference).map(|read| read.reference()).as_ref(), Ok(&reference));
    Some(())
}

fn wildcard(pattern: &str, text: &str) -> Option<()> {
    let translated = go_regex::quote_meta(pattern).replace(r"\*", ".*").replace(r"\?", ".");
    let regex = go_regex::compile_metered(&format!("(?s)^{translated}$"), &Budget::new(LIMITS)).ok()?;
    assert_eq!(wildcard::matches(pattern, text), regex.is_match_unmetered(text));
    Some(())
}

fn number(text: &str) -> Option<()> {
    let number = go_number::parse_float(text).filter(|number| !number.is_nan())?;
    assert_eq!(go_number::parse_float(&go_format::float(number)), Some(number));
    Some(())
}

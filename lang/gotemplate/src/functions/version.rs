//! Semantic versions, read leniently: a leading `v` is allowed, and missing numbers are 0.

use std::cmp::Ordering;
use std::fmt;

use super::Param::{Text, Version as AnyVersion};
use super::call::{Call, Function, fault, fixed};
use super::version_range::satisfies;
use crate::Outcome;
use crate::value::{IntType, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    fixed("semver", &[Text], |c| c.keep(read(c, 0)?).map(Value::Version)),
    fixed("semverCompare", &[Text, Text], |c| {
        c.budget.steps(c.bytes_at(0).len().saturating_mul(1 + c.bytes_at(1).len() / 64))?;
        match satisfies(&read(c, 1)?, c.str_at(0)?) {
            Some(verdict) => Ok(Value::Bool(verdict)),
            None => fault("the first argument is not a range of versions, such as `>=1.2, <2`"),
        }
    }),
];

pub(super) const METHODS: &[Function] = &[
    fixed("Major", &[], |c| number(c, 0)),
    fixed("Minor", &[], |c| number(c, 1)),
    fixed("Patch", &[], |c| number(c, 2)),
    fixed("Prerelease", &[], |c| Ok(Value::str(this(c)?.prerelease))),
    fixed("Metadata", &[], |c| Ok(Value::str(this(c)?.metadata))),
    fixed("Original", &[], |c| Ok(Value::str(this(c)?.original))),
    fixed("Compare", &[AnyVersion], |c| Ok(Value::int(order(c)? as i64))),
    fixed("LessThan", &[AnyVersion], |c| Ok(Value::Bool(order(c)?.is_lt()))),
    fixed("GreaterThan", &[AnyVersion], |c| Ok(Value::Bool(order(c)?.is_gt()))),
    fixed("Equal", &[AnyVersion], |c| Ok(Value::Bool(order(c)?.is_eq()))),
    fixed("IncMajor", &[], |c| bumped(c, |[major, ..], _| [major.wrapping_add(1), 0, 0])),
    fixed("IncMinor", &[], |c| bumped(c, |[major, minor, _], _| [major, minor.wrapping_add(1), 0])),
    fixed("IncPatch", &[], |c| {
        bumped(c, |[major, minor, patch], released| [major, minor, patch.wrapping_add(released.into())])
    }),
    fixed("SetPrerelease", &[Text], |c| changed(c, Version { prerelease: c.str_at(0)?, ..this(c)? })),
    fixed("SetMetadata", &[Text], |c| changed(c, Version { metadata: c.str_at(0)?, ..this(c)? })),
];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Version<'a> {
    pub(super) numbers: [u64; 3],
    pub(super) prerelease: &'a str,
    metadata: &'a str,
    pub(crate) original: &'a str,
    /// Whether the Go value is a pointer. `semver` gives a pointer and its methods give structs, which `typeOf` and
    /// `eq` tell apart.
    pub(crate) is_pointer: bool,
}

impl<'a> Version<'a> {
    pub(super) fn parse(original: &'a str) -> Option<Self> {
        let (core, prerelease, metadata) = split(original)?;
        let mut parts = core.split('.');
        let mut numbers = [0; 3];
        for (number, part) in numbers.iter_mut().zip(parts.by_ref()) {
            *number = part.parse().ok()?;
        }
        let version = Self { numbers, prerelease, metadata, original, is_pointer: true };
        (parts.next().is_none() && version.is_valid()).then_some(version)
    }

    pub(super) fn new(numbers: [u64; 3], prerelease: &'a str) -> Option<Self> {
        Some(Self { numbers, prerelease, ..Self::default() }).filter(Self::is_valid)
    }

    fn is_valid(&self) -> bool {
        let padded =
            |part: &str| part.len() > 1 && part.starts_with('0') && part.bytes().all(|b| b.is_ascii_digit());
        self.prerelease.chars().chain(self.metadata.chars()).all(in_label)
            && !self.prerelease.split('.').any(padded)
    }

    pub(super) fn compare(&self, other: &Self) -> Ordering {
        let rank = |version: &Self| (version.numbers, version.prerelease.is_empty());
        rank(self).cmp(&rank(other)).then_with(|| self.identifiers().cmp(other.identifiers()))
    }

    /// `Ok` sorts before `Err`, as a number does before a word.
    fn identifiers(&self) -> impl Iterator<Item = Result<u64, &'a str>> + use<'a> {
        self.prerelease.split('.').map(|part| part.parse().map_err(|_| part))
    }
}

impl fmt::Display for Version<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.numbers;
        write!(f, "{major}.{minor}.{patch}")?;
        let labels = [('-', self.prerelease), ('+', self.metadata)];
        labels
            .iter()
            .filter(|(_, label)| !label.is_empty())
            .try_for_each(|(mark, label)| write!(f, "{mark}{label}"))
    }
}

pub(super) fn in_label(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '.')
}

/// The numbers, the prerelease and the metadata.
pub(super) fn split(text: &str) -> Option<(&str, &str, &str)> {
    fn cut(text: &str, mark: char) -> Option<(&str, &str)> {
        let complete = |label: &str| label.split('.').all(|part| !part.is_empty());
        text.split_once(mark).map_or(Some((text, "")), |parts| complete(parts.1).then_some(parts))
    }
    let (rest, metadata) = cut(text.strip_prefix('v').unwrap_or(text), '+')?;
    cut(rest, '-').map(|(core, prerelease)| (core, prerelease, metadata))
}

fn read<'a>(c: &Call<'a, '_>, position: usize) -> Outcome<Version<'a>> {
    Version::parse(c.str_at(position)?)
        .map_or_else(|| fault("the text is not a version, such as `1.2.3`"), Ok)
}

fn this<'a>(c: &Call<'a, '_>) -> Outcome<Version<'a>> {
    let version = if let Value::Version(version) = c.receiver { *version } else { Version::default() };
    c.budget.scan(version.original.len())?;
    Ok(version)
}

fn number<'a>(c: &Call<'a, '_>, position: usize) -> Outcome<Value<'a>> {
    Ok(Value::Int(this(c)?.numbers.get(position).map_or(0, |number| number.cast_signed()), IntType::Uint64))
}

fn order(c: &Call<'_, '_>) -> Outcome<Ordering> {
    let Value::Version(other) = c.any(0) else { return Ok(Ordering::Equal) };
    c.budget.scan(other.original.len())?;
    Ok(this(c)?.compare(other))
}

fn bumped<'a>(c: &Call<'a, '_>, bump: fn([u64; 3], bool) -> [u64; 3]) -> Outcome<Value<'a>> {
    let old = this(c)?;
    changed(
        c,
        Version {
            numbers: bump(old.numbers, old.prerelease.is_empty()),
            prerelease: "",
            metadata: "",
            ..old
        },
    )
}

fn changed<'a>(c: &Call<'a, '_>, version: Version<'a>) -> Outcome<Value<'a>> {
    if !version.is_valid() {
        return fault("a label holds letters, digits, `-` and `.`, and no number with a leading 0");
    }
    let prefix = if version.original.starts_with('v') { "v" } else { "" };
    let original = c.keep_str(&format!("{prefix}{version}"))?;
    c.keep(Version { original, is_pointer: false, ..version }).map(Value::Version)
}

//! Semantic versions, read strictly: three numbers, and no `v` in front.

use std::cmp::Ordering;

/// A version. Build metadata is checked and then dropped, since it has no bearing on the order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    release: [u64; 3],
    prerelease: Vec<Identifier>,
}

/// Numbers sort before words.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Identifier {
    Number(u64),
    Word(String),
}

impl Version {
    /// Parses a version such as `1.2.3-rc.1+linux`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = match text.split_once('+') {
            Some((text, build)) => build.split('.').all(is_word).then_some(text)?,
            None => text,
        };
        let (release, prerelease) = match text.split_once('-') {
            Some((release, rest)) => (release, rest.split('.').map(identifier).collect::<Option<_>>()?),
            None => (text, Vec::new()),
        };
        let mut numbers = release.splitn(3, '.').map(number);
        Some(Self { release: [numbers.next()??, numbers.next()??, numbers.next()??], prerelease })
    }

    /// The major, minor and patch numbers.
    pub fn release(&self) -> [u64; 3] {
        self.release
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |version: &Self| (version.release, version.prerelease.is_empty());
        rank(self).cmp(&rank(other)).then_with(|| self.prerelease.cmp(&other.prerelease))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

fn number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|_| is_digits(text) && (text == "0" || !text.starts_with('0')))
}

fn identifier(text: &str) -> Option<Identifier> {
    if is_digits(text) {
        number(text).map(Identifier::Number)
    } else {
        is_word(text).then(|| Identifier::Word(text.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn versions_ascend() {
        let texts =
            "0.9.9 2.0.0-3 2.0.0-12 2.0.0-0a 2.0.0-RC 2.0.0-rc 2.0.0-rc.1 2.0.0-rc-1 2.0.0 2.0.10 10.0.0";
        let versions: Vec<_> = texts.split(' ').map(|text| Version::parse(text).unwrap()).collect();
        assert!(versions.is_sorted_by(|lower, higher| lower < higher));
        assert_eq!(Version::parse("2.0.0+007.x-y").unwrap(), Version::parse("2.0.0").unwrap());
    }

    #[test]
    fn loose_spellings_are_refused() {
        let texts = "|1|1.2|v1.2.3|1.2.3.4|01.2.3|+1.2.3|1.2.3-|1.2.3-01|1.2.3-a..b|1.2.3+|1.2.3+a+b| 1.2.3";
        for text in texts.split('|').chain(["18446744073709551616.0.0"]) {
            assert_eq!(Version::parse(text), None, "{text}");
        }
    }
}

//! Decodes the text of string and bytes literals.

use std::str::Chars;

/// More than this many `#` do not open a literal, which keeps scanning linear.
const MAX_HASHES: usize = 64;

/// How a literal is delimited.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quotes {
    pub bytes: bool,
    pub multiline: bool,
    hashes: usize,
}

impl Quotes {
    /// The delimiter that `text` starts with.
    pub(crate) fn opening(text: &str) -> Option<Self> {
        let hashes = text.bytes().take(MAX_HASHES).take_while(|byte| *byte == b'#').count();
        let rest = text.get(hashes..)?;
        let after_three = rest.strip_prefix("\"\"\"").or_else(|| rest.strip_prefix("'''"));
        let multiline = after_three.is_some_and(|after| hashes == 0 || after.starts_with(['\r', '\n']));
        rest.starts_with(['"', '\'']).then(|| Self { bytes: rest.starts_with('\''), multiline, hashes })
    }

    /// The closing delimiter, which is as long as the opening one.
    pub(crate) fn closing(self) -> String {
        let quote = if self.bytes { "'" } else { "\"" };
        quote.repeat(if self.multiline { 3 } else { 1 }) + &"#".repeat(self.hashes)
    }

    pub(crate) fn escape(self) -> String {
        format!("\\{}", "#".repeat(self.hashes))
    }

    /// Decodes the stretches of text around a literal's interpolations.
    pub(crate) fn decode(self, texts: &[&str]) -> Result<Vec<Vec<u8>>, &'static str> {
        if self.multiline {
            dedent(texts)?.iter().map(|text| self.unescape(text)).collect()
        } else {
            texts.iter().map(|text| self.unescape(text)).collect()
        }
    }

    fn unescape(self, mut text: &str) -> Result<Vec<u8>, &'static str> {
        let escape = self.escape();
        let mut out = Vec::with_capacity(text.len());
        while let Some((before, after)) = text.split_once(&escape) {
            out.extend(before.as_bytes());
            let mut rest = after.chars();
            match rest.next().ok_or(BAD_ESCAPE)? {
                'a' => out.push(7),
                'b' => out.push(8),
                'f' => out.push(12),
                'n' => out.push(b'\n'),
                'r' => out.push(b'\r'),
                't' => out.push(b'\t'),
                'v' => out.push(11),
                '/' => out.push(b'/'),
                '\\' => out.push(b'\\'),
                '"' if !self.bytes => out.push(b'"'),
                '\'' if self.bytes => out.push(b'\''),
                'x' if self.bytes => out.push(digits(&mut rest, 2, 16)? as u8),
                '0'..='3' if self.bytes => {
                    rest = after.chars();
                    out.push(digits(&mut rest, 3, 8)? as u8);
                }
                letter @ ('u' | 'U') => {
                    let character = code_point(&mut rest, if letter == 'u' { 4 } else { 8 }, &escape)?;
                    out.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
                }
                _ => return Err(BAD_ESCAPE),
            }
            text = rest.as_str();
        }
        out.extend(text.as_bytes());
        Ok(out)
    }
}

const BAD_ESCAPE: &str =
    r##"unknown escape sequence; for a backslash write \\, or use a raw string: #"\d"#"##;

fn digits(rest: &mut Chars<'_>, count: usize, radix: u32) -> Result<u32, &'static str> {
    (0..count).try_fold(0, |sum, _| Some(sum * radix + rest.next()?.to_digit(radix)?)).ok_or(BAD_ESCAPE)
}

fn code_point(rest: &mut Chars<'_>, count: usize, escape: &str) -> Result<char, &'static str> {
    const INVALID: &str = "an escape sequence is not a Unicode character";
    let mut code = digits(rest, count, 16)?;
    if (0xD800..0xDC00).contains(&code) {
        *rest = rest.as_str().strip_prefix(escape).and_then(|r| r.strip_prefix('u')).ok_or(INVALID)?.chars();
        let low = digits(rest, 4, 16)?.checked_sub(0xDC00).filter(|low| *low < 0x400).ok_or(INVALID)?;
        code = 0x10000 + ((code - 0xD800) << 10) + low;
    }
    char::from_u32(code).ok_or(INVALID)
}

/// Takes the first and last line ends off a multi-line literal, and the closing quotes' indent off each line.
fn dedent(texts: &[&str]) -> Result<Vec<String>, &'static str> {
    let indent = texts.last().and_then(|last| last.rsplit_once('\n')).map(|(_, indent)| indent);
    let indent = indent
        .filter(|indent| indent.chars().all(|c| c == ' ' || c == '\t'))
        .ok_or("the closing quotes of a multi-line string need a line of their own")?;
    let mut stripped = Vec::new();
    for text in texts {
        let text = text.replace('\r', "");
        let mut lines = text.split('\n').peekable();
        let mut out = lines.next().unwrap_or_default().to_owned();
        while let Some(line) = lines.next() {
            let blank = (line.is_empty() && lines.peek().is_some()).then_some("");
            let line = line.strip_prefix(indent).or(blank);
            out.push('\n');
            out.push_str(
                line.ok_or("a line of a multi-line string is indented less than its closing quotes")?,
            );
        }
        stripped.push(out);
    }
    if !stripped.first().is_some_and(|first| first.starts_with('\n')) {
        return Err("the text of a multi-line string starts on the line after its opening quotes");
    }
    stripped.first_mut().map(|first| first.remove(0));
    stripped.last_mut().and_then(String::pop);
    Ok(stripped)
}

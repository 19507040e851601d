//! The pass before the parser.
//!
//! `gotmpl` is laxer than Go: it takes a block with no `end`, stops in silence at a stray one, lets words
//! run together and trims more than Go does. It also recurses without bound on `else if`. So this pass
//! finds those faults, and hands it a masked copy of the source with nothing left to get wrong. The copy
//! has the same length, so every position in the tree is a position in the author's text.

use std::collections::HashMap;

use stile_lang::go_text::is_printable;
use stile_lang::{SourceDiagnostic, Span};

/// How many blocks and parentheses may be open at once. In a debug build the parser takes about 15 KB of stack for
/// each, and 6 KB for each `else if`.
const MAX_NESTING: usize = 40;
/// How many `else if` arms may be open at once.
const MAX_ARMS: usize = 100;
const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];
/// The words that a dot can follow without being a field of theirs, as in `{{if.ready}}`.
const KEYWORDS: [&str; 6] = ["if", "with", "range", "true", "false", "nil"];

pub(super) struct Prescanned {
    pub(super) masked: String,
    /// The offset at which each operand ends, by the offset at which it starts.
    pub(super) ends: HashMap<usize, usize>,
}

pub(super) fn prescan(source: &str, shorthand: bool) -> Result<Prescanned, SourceDiagnostic> {
    let masked = source.bytes().map(|byte| if byte == b'\n' { b' ' } else { byte }).collect();
    let mut prescan = Prescan { source, shorthand, at: 0, masked, ends: HashMap::new(), blocks: Vec::new() };
    loop {
        let text = prescan.rest().split("{{").next().unwrap_or_default();
        let (start, open) = (prescan.at, prescan.at + text.len());
        prescan.fill(start, open, b'x');
        if open == source.len() {
            break;
        }
        prescan.at = open + 2;
        let trims = prescan.rest().strip_prefix('-').is_some_and(|rest| rest.starts_with(SPACES));
        prescan.at += if trims { 2 } else { 0 };
        prescan.action(open, if trims { start + text.trim_end_matches(SPACES).len() } else { open })?;
    }
    if let Some(block) = prescan.blocks.last() {
        return Err(SourceDiagnostic::at(block.span, format!("this `{}` has no `end`", block.keyword)));
    }
    Ok(Prescanned { masked: String::from_utf8_lossy(&prescan.masked).into_owned(), ends: prescan.ends })
}

struct Prescan<'s> {
    source: &'s str,
    shorthand: bool,
    at: usize,
    masked: Vec<u8>,
    ends: HashMap<usize, usize>,
    blocks: Vec<Block<'s>>,
}

struct Block<'s> {
    keyword: &'s str,
    span: Span,
    arms: usize,
    has_else: bool,
}

impl<'s> Prescan<'s> {
    fn rest(&self) -> &'s str {
        self.source.get(self.at..).unwrap_or_default()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'s str {
        let taken = self.rest().split(|c| !wanted(c)).next().unwrap_or_default();
        self.at += taken.len();
        taken
    }

    fn fill(&mut self, start: usize, end: usize, byte: u8) {
        self.masked.get_mut(start..end).unwrap_or_default().fill(byte);
    }

    fn put(&mut self, start: usize, text: &str) {
        for (slot, byte) in self.masked.iter_mut().skip(start).zip(text.bytes()) {
            *slot = byte;
        }
    }

    fn error_from(&self, start: usize, message: impl Into<String>) -> SourceDiagnostic {
        SourceDiagnostic::at(Span::new(start, self.at.max(start + 1)), message)
    }

    /// Reads an action whose `{{` is at `open`. In the mask its braces move outwards, to `start` and past
    /// the spaces that it trims.
    fn action(&mut self, open: usize, start: usize) -> Result<(), SourceDiagnostic> {
        self.fill(start, self.at, b' ');
        let comment = self.rest().strip_prefix("/*");
        if let Some(comment) = comment {
            let length =
                comment.find("*/").ok_or_else(|| self.error_from(open, "this comment has no `*/`"))?;
            self.at += length + 4;
        } else {
            self.words(open)?;
        }
        let inside = self.at;
        let close = self.closer().ok_or_else(|| self.error_from(inside, "`}}` must follow `*/` at once"))?;
        self.at += close;
        if close > 2 {
            self.take_while(|c| SPACES.contains(&c));
        }
        let (from, left, right) =
            if comment.is_some() { (start, "{{/*", "*/}}") } else { (inside, "{{", "}}") };
        self.fill(from, self.at, b' ');
        self.put(start, left);
        self.put(self.at - right.len(), right);
        Ok(())
    }

    /// The length of the `}}` or ` -}}` that is next, if one is.
    fn closer(&self) -> Option<usize> {
        let trims = self.rest().strip_prefix(SPACES).is_some_and(|rest| rest.starts_with("-}}"));
        if trims { Some(4) } else { self.rest().starts_with("}}").then_some(2) }
    }

    fn words(&mut self, open: usize) -> Result<(), SourceDiagnostic> {
        let mut parentheses = Vec::new();
        let mut words: Vec<&str> = Vec::new();
        while self.closer().is_none() {
            let start = self.at;
            let unclosed = || SourceDiagnostic::at(Span::new(open, open + 2), "this `{{` has no `}}`");
            let next = self.rest().chars().next().ok_or_else(unclosed)?;
            self.at += next.len_utf8();
            match next {
                _ if SPACES.contains(&next) => continue,
                '(' => {
                    parentheses.push(start);
                    self.check_nesting(start, parentheses.len())?;
                }
                ')' => {
                    let opened =
                        parentheses.pop().ok_or_else(|| self.error_from(start, "this `)` has no `(`"))?;
                    self.fields();
                    self.end_operand(opened)?;
                }
                // Go lets a pipeline end in a bar.
                '|' if !matches!(words[..], [.., "|"] | ["template" | "block", _])
                    && self.ends_pipeline() =>
                {
                    self.put(start, " ")
                }
                '|' | ',' => {}
                ':' | '=' => {
                    self.at += usize::from(next == ':' && self.rest().starts_with('='));
                    // The parser takes no declaration in these places, so lowering reads it from the source.
                    if let [.., "(", variable] | ["template" | "block", _, variable] = words[..]
                        && variable.starts_with('$')
                        && !variable.contains('.')
                        && self.source.get(start..self.at).is_some_and(|sign| sign.ends_with('='))
                    {
                        self.fill(start, self.at, b' ');
                    }
                }
                // No space is needed after the name of a template.
                '"' | '`' if matches!(words[..], ["template" | "block"]) => self.quoted(start, next)?,
                _ => {
                    self.operand(start, next)?;
                    self.end_operand(start)?;
                }
            }
            let word = self.source.get(start..self.at).unwrap_or_default();
            if words.is_empty() {
                self.structure(word, start)?;
            } else if words == ["else"] {
                self.else_if(word, start)?;
            } else if matches!(word, "else" | "end") {
                return Err(self.error_from(start, format!("`{word}` must be in a `{{{{ }}}}` of its own")));
            }
            words.push(word);
        }
        parentheses
            .pop()
            .map_or(Ok(()), |at| Err(SourceDiagnostic::at(Span::new(at, at + 1), "this `(` has no `)`")))
    }

    fn ends_pipeline(&self) -> bool {
        let rest = self.rest().trim_start_matches(SPACES);
        [")", "}}", "-}}"].iter().any(|end| rest.starts_with(end))
    }

    /// Reads the rest of an operand that began with `first`.
    fn operand(&mut self, start: usize, first: char) -> Result<(), SourceDiagnostic> {
        let digit_follows = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
        match first {
            '"' | '\'' | '`' => return self.quoted(start, first),
            '.' if self.shorthand && self.rest().strip_prefix('#').is_some_and(digit_follows) => {
                self.at += 1;
                self.take_while(|c| c.is_ascii_digit());
                self.put(start, "$_");
            }
            '.' if !self.rest().starts_with(in_name) => return Ok(()),
            _ if first.is_ascii_digit()
                || "+-".contains(first)
                || first == '.' && digit_follows(self.rest()) =>
            {
                while self.take_while(|c| in_name(c) || c == '.').ends_with(['e', 'E', 'p', 'P'])
                    && self.rest().starts_with(['+', '-'])
                {
                    self.at += 1;
                }
                self.fill(start, self.at, b'0');
                return Ok(());
            }
            _ if in_name(first) || ".$".contains(first) => drop(self.take_while(in_name)),
            _ => return Err(self.error_from(start, unexpected(first))),
        }
        if !KEYWORDS.contains(&self.source.get(start..self.at).unwrap_or_default()) {
            self.fields();
        }
        Ok(())
    }

    fn fields(&mut self) {
        let starts_name = |c: char| in_name(c) && !c.is_ascii_digit();
        while self.rest().strip_prefix('.').is_some_and(|rest| rest.starts_with(starts_name)) {
            self.at += 1;
            self.take_while(in_name);
        }
    }

    fn quoted(&mut self, start: usize, quote: char) -> Result<(), SourceDiagnostic> {
        let mut escaped = false;
        for (offset, next) in self.rest().char_indices().take_while(|(_, c)| *c != '\n' || quote == '`') {
            if next == quote && !escaped {
                self.at += offset + 1;
                if quote == '\'' {
                    self.fill(start, self.at, b'0');
                }
                return Ok(());
            }
            escaped = next == '\\' && !escaped && quote != '`';
        }
        Err(self.error_from(start, "this quote is never closed"))
    }

    fn end_operand(&mut self, start: usize) -> Result<(), SourceDiagnostic> {
        self.ends.insert(start, self.at);
        let operand = self.source.get(start..self.at).unwrap_or_default();
        let Some(next) = self.rest().chars().next() else { return Ok(()) };
        if SPACES.contains(&next) || "|),:".contains(next) || self.closer().is_some() {
            return Ok(());
        }
        let hint = match next {
            _ if matches!(operand, "if" | "with" | "range") && matches!(next, '(' | '.') => return Ok(()),
            '-' | '/' if operand.contains('.') => "; read such a key with `index MAP \"my-key\"`",
            '.' if KEYWORDS.contains(&operand) => "",
            '[' | '.' => "; read an item with `index LIST 0`",
            '(' => "; arguments follow a function after a space, as in `upper .name`",
            '=' => "; write `$name = VALUE` to assign, and `eq A B` to compare",
            _ => "",
        };
        Err(self.error_from(self.at, unexpected(next) + hint))
    }

    /// Keeps track of the open blocks, given the first word of an action.
    fn structure(&mut self, word: &'s str, start: usize) -> Result<(), SourceDiagnostic> {
        let span = Span::new(start, self.at);
        let fault = |message: &str| Err(SourceDiagnostic::at(span, message));
        match (word, self.blocks.last_mut()) {
            ("define", Some(_)) => fault("`define` cannot be inside another block"),
            ("if" | "with" | "range" | "define" | "block", _) => {
                self.blocks.push(Block { keyword: word, span, arms: 0, has_else: false });
                self.check_nesting(start, 0)
            }
            ("end", None) => fault("this `end` closes nothing"),
            ("end", Some(_)) => {
                self.blocks.pop();
                Ok(())
            }
            ("else", Some(Block { has_else: true, .. })) => fault("this block already has an `else`"),
            ("else", Some(Block { keyword: "if" | "with" | "range", has_else, .. })) => {
                *has_else = true;
                Ok(())
            }
            ("else", _) => fault("this `else` follows no `if`, `with` or `range`"),
            _ => Ok(()),
        }
    }

    fn else_if(&mut self, word: &str, start: usize) -> Result<(), SourceDiagnostic> {
        let Some(block) = self.blocks.last_mut().filter(|block| block.keyword == "if" && word == "if") else {
            return Err(self.error_from(start, "only `if` can follow `else`, and only in an `if`"));
        };
        block.has_else = false;
        block.arms += 1;
        if self.blocks.iter().map(|block| block.arms).sum::<usize>() > MAX_ARMS {
            return Err(self.error_from(start, format!("more than {MAX_ARMS} `else if` follow one another")));
        }
        Ok(())
    }

    fn check_nesting(&self, start: usize, parentheses: usize) -> Result<(), SourceDiagnostic> {
        if self.blocks.len() + parentheses > MAX_NESTING {
            return Err(
                self.error_from(start, format!("the template is nested more than {MAX_NESTING} deep"))
            );
        }
        Ok(())
    }
}

fn in_name(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

fn unexpected(character: char) -> String {
    if is_printable(character) {
        format!("unexpected `{character}`")
    } else {
        format!("unexpected U+{:04X}", u32::from(character))
    }
}

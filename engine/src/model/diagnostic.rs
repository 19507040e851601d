//! What is wrong with a policy, and where.

use std::fmt;
use std::ops::Range;

use serde::Serialize;
use stile_lang::{SourceDiagnostic, Span, tally};

/// A fault or a doubt about one field of a policy, found at load or while it runs.
///
/// It displays on one line. The alternate form (`{:#}`) adds the excerpt, which is the policy's own text
/// and so is shown only to someone who holds the policy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Such as `spec.match[0].select`.
    pub field: String,
    /// The cause. For a program it starts with the line and the column.
    pub message: String,
    /// The program's line at fault, and a line of carets.
    pub excerpt: Option<String>,
    /// What sort of warning it is. An error has none.
    pub code: Option<Code>,
    /// A program, which may be only a part of the field's text, and the place in it.
    pub spot: Option<Box<(String, Span)>>,
    /// Whether a rule ran into a limit, which a large enough object can bring about.
    pub is_over_limit: bool,
}

/// The sorts of warning. Users filter by their names, so those never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// Stile departs on purpose from the tool that the policy was written for.
    Difference,
    /// A selector can match nothing.
    NeverMatches,
    /// A field or a rule does nothing.
    NoEffect,
    /// No warning has it any more, but `--ignore` takes its name.
    NotIdempotent,
    /// A loop of merges adds init containers in reverse order.
    InitOrder,
    /// A field that takes a string is given something other than text.
    NotAString,
    /// A rule for updates alone patches what an existing Pod cannot change.
    ImmutablePod,
    /// No warning has it any more, but `--ignore` takes its name.
    ReplicaSet,
    /// Anything else that is unlikely to be meant.
    Doubtful,
}

impl Code {
    /// Every one.
    pub const ALL: [Self; 9] = [
        Self::Difference,
        Self::NeverMatches,
        Self::NoEffect,
        Self::NotIdempotent,
        Self::InitOrder,
        Self::NotAString,
        Self::ImmutablePod,
        Self::ReplicaSet,
        Self::Doubtful,
    ];

    /// As users see it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Difference => "difference",
            Self::NeverMatches => "never-matches",
            Self::NoEffect => "no-effect",
            Self::NotIdempotent => "not-idempotent",
            Self::InitOrder => "init-order",
            Self::NotAString => "not-a-string",
            Self::ImmutablePod => "immutable-pod",
            Self::ReplicaSet => "replica-set",
            Self::Doubtful => "doubtful",
        }
    }
}

impl Diagnostic {
    /// A problem with `field` as a whole.
    pub fn new(field: impl Into<String>, message: impl ToString) -> Self {
        let (mut field, mut message) = (field.into(), message.to_string());
        tally::add(size_of::<Self>() + field.len() + message.len());
        // Then only the limit is reported, and each of thousands of problems might repeat a long text.
        for text in [&mut field, &mut message].into_iter().filter(|_| tally::is_spent()) {
            text.truncate(text.floor_char_boundary(128));
            text.shrink_to_fit();
        }
        Self { field, message, excerpt: None, code: None, spot: None, is_over_limit: false }
    }

    /// A problem at a place in a program.
    pub fn in_source(source: &Source, diagnostic: &SourceDiagnostic) -> Self {
        tally::add(source.text.len());
        if tally::is_spent() {
            return Self::new(&source.field, &diagnostic.message);
        }
        Self {
            excerpt: diagnostic.excerpt(&source.text),
            spot: diagnostic.span.map(|span| Box::new((source.text.clone(), span))),
            ..Self::new(&source.field, diagnostic.summary(&source.text))
        }
    }

    /// Adds it to a list that does not have it yet, since several rules or copies may come upon the same thing.
    pub fn add_once_to(self, diagnostics: &mut Vec<Self>) {
        if !diagnostics.contains(&self) {
            diagnostics.push(self);
        }
    }

    /// The same, as a warning of this sort.
    pub fn coded(self, code: Code) -> Self {
        Self { code: Some(code), ..self }
    }

    /// The same, as the breach of a limit.
    pub(crate) fn over_limit(self) -> Self {
        Self { is_over_limit: true, ..self }
    }

    /// The same, about the first place where the field's text has these words.
    pub fn about(self, words: &str) -> Self {
        tally::add(words.len());
        Self { spot: Some(Box::new((words.to_owned(), Span::new(0, words.len())))), ..self }
    }

    /// The message, without the line and the column in a program.
    pub fn cause(&self) -> String {
        match self.position() {
            Some((written, ..)) => self.message.replacen(written, "", 1),
            None => self.message.clone(),
        }
    }

    /// The bytes at fault in the text of its field, if it is about a part of that.
    pub fn range_in(&self, text: &str) -> Option<Range<usize>> {
        if let Some((program, span)) = self.spot.as_deref() {
            // A variable's expression may also occur in the words around it.
            let mut starts = text.match_indices(program.as_str()).map(|(start, _)| start);
            let is_variable = |start: &usize| text.split_at(*start).0.trim_end().ends_with("{{");
            let start = starts.clone().find(is_variable).or_else(|| starts.next())?;
            return Some(start + span.start..start + span.end);
        }
        let (_, line, column) = self.position()?;
        let before: usize = text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
        let in_line = text.get(before..)?.chars().take_while(|character| *character != '\n');
        let start = before + in_line.take(column.checked_sub(1)?).map(char::len_utf8).sum::<usize>();
        Some(start..start)
    }

    /// The `LINE:COLUMN: ` that the message starts with, or that follows its heading, and the two numbers.
    fn position(&self) -> Option<(&str, usize, usize)> {
        self.message.split_inclusive(": ").take(2).find_map(|written| {
            let (line, column) = written.strip_suffix(": ")?.split_once(':')?;
            Some((written, line.parse().ok()?, column.parse().ok()?))
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.message)?;
        self.code.iter().try_for_each(|code| write!(f, " [{}]", code.name()))?;
        match &self.excerpt {
            Some(excerpt) if f.alternate() => excerpt.lines().try_for_each(|line| write!(f, "\n    {line}")),
            _ => Ok(()),
        }
    }
}

/// A program or a pattern, as its author wrote it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Source {
    /// Where it stands in the policy, such as `spec.match[0].select`.
    pub field: String,
    /// The text.
    pub text: String,
}

impl Source {
    /// The `text` found at `field`.
    pub fn new(field: impl Into<String>, text: impl Into<String>) -> Self {
        Self { field: field.into(), text: text.into() }
    }
}

//! What is wrong with a policy, and where.

use std::fmt;
use std::ops::Range;

use serde::Serialize;
use stile_lang::text::cut;
use stile_lang::{SourceDiagnostic, Span, tally};

/// An error or a warning about one field of a policy, found at load or while it runs.
///
/// It displays on one line. The alternate form (`{:#}`) adds the excerpt, which is the policy's own text
/// and so is shown only to someone who holds the policy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The path of the field, such as `spec.match[0].select`.
    pub field: String,
    /// The name of the rule, if one that has a name failed while it ran.
    pub rule: Option<Box<str>>,
    /// What is wrong, in words.
    pub message: String,
    /// The part of the field's text that is at fault, if one part is.
    pub site: Option<Box<Site>>,
    /// The sort of a warning. An error has none.
    pub code: Option<Code>,
    /// The sort of an error, if Stile itself must tell it from others.
    pub class: Option<Class>,
}

/// A place in the text of a field.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Site {
    /// What comes before the line and the column, such as `is not YAML: `.
    pub heading: &'static str,
    /// The line and the column, counted from 1, if they are to be shown.
    pub position: Option<(usize, usize)>,
    /// A program, which may be only a part of the field's text, and the bytes at fault in it.
    pub span: Option<(String, Span)>,
    /// The program's line at fault, and a line of carets.
    pub excerpt: Option<String>,
}

/// The sorts of error that Stile itself must tell from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A rule ran into a limit, which a large enough object can bring about.
    OverLimit,
    /// The schema has no field or annotation of this name.
    UnknownKey {
        /// Whether the name is near enough to a known one to be a slip for it.
        is_misspelt: bool,
    },
    /// The field lacks a member that it needs.
    Incomplete,
    /// The original tool has this feature, and Stile does not.
    Unsupported,
    /// The object can run with this fault, as a template can where it breaks only some instances. It is a warning where
    /// the object is in use, and an error where it is written.
    Latent,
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
    /// No warning has this code any more, but `--ignore` takes its name.
    NotIdempotent,
    /// A loop of merges adds init containers in reverse order.
    InitOrder,
    /// A field that takes a string is given something other than text.
    NotAString,
    /// A rule for updates alone patches what an existing Pod cannot change.
    ImmutablePod,
    /// No warning has this code any more, but `--ignore` takes its name.
    ReplicaSet,
    /// Two CUE policies, or two parts of one, ask different things of one field.
    Conflict,
    /// A path has a name that its built-in kind lacks.
    UnknownField,
    /// A check of what an object holds also refuses to delete it.
    BlocksDelete,
    /// A check of `replicas` does not see the `scale` subresource.
    ScaleBypass,
    /// Something is unlikely to be meant, and no other code fits.
    Doubtful,
}

impl Code {
    /// Every sort of warning.
    pub const ALL: [Self; 13] = [
        Self::Difference,
        Self::NeverMatches,
        Self::NoEffect,
        Self::NotIdempotent,
        Self::InitOrder,
        Self::NotAString,
        Self::ImmutablePod,
        Self::ReplicaSet,
        Self::Conflict,
        Self::UnknownField,
        Self::BlocksDelete,
        Self::ScaleBypass,
        Self::Doubtful,
    ];

    /// The name that users see and filter by.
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
            Self::Conflict => "conflict",
            Self::UnknownField => "unknown-field",
            Self::BlocksDelete => "blocks-delete",
            Self::ScaleBypass => "scale-bypass",
            Self::Doubtful => "doubtful",
        }
    }
}

impl Diagnostic {
    /// A diagnostic about `field` as a whole.
    pub fn new(field: impl Into<String>, message: impl ToString) -> Self {
        let (mut field, mut message) = (field.into(), message.to_string());
        tally::add(size_of::<Self>() + field.len() + message.len());
        // Then only the limit is reported, and each of thousands of diagnostics might repeat a long text.
        if tally::is_spent() {
            (field, message) = (cut(&field, 128).to_owned(), cut(&message, 128).to_owned());
        }
        Self { field, rule: None, message, site: None, code: None, class: None }
    }

    /// A diagnostic about a place in a program.
    pub fn in_source(source: &Source, diagnostic: &SourceDiagnostic) -> Self {
        tally::add(source.text.len());
        let site = diagnostic.span.filter(|_| !tally::is_spent()).map(|span| {
            let position = span.position(&source.text);
            Box::new(Site {
                position: Some((position.line, position.column)),
                span: Some((source.text.clone(), span)),
                excerpt: diagnostic.excerpt(&source.text),
                ..Site::default()
            })
        });
        Self { site, ..Self::new(&source.field, &diagnostic.message) }
    }

    /// Adds the diagnostic to a list that does not have it yet, since several rules may come upon the same thing.
    pub fn add_once_to(self, diagnostics: &mut Vec<Self>) {
        if !diagnostics.contains(&self) {
            diagnostics.push(self);
        }
    }

    /// The same diagnostic, as a warning of this sort.
    pub fn coded(self, code: Code) -> Self {
        Self { code: Some(code), ..self }
    }

    /// The same diagnostic, as an error of this sort.
    pub fn classed(self, class: Class) -> Self {
        Self { class: Some(class), ..self }
    }

    /// The same diagnostic, at this place in the field's text.
    pub fn at(self, site: Site) -> Self {
        Self { site: Some(site.into()), ..self }
    }

    /// The same diagnostic, about the first place where the field's text has these words.
    pub fn about(self, words: &str) -> Self {
        tally::add(words.len());
        self.at(Site { span: Some((words.to_owned(), Span::new(0, words.len()))), ..Site::default() })
    }

    /// The same diagnostic, for a reader who holds only `field`, which stands for `whole`. Its own field and position
    /// become part of the message.
    pub fn within(self, field: &str, whole: &str) -> Self {
        Self {
            field: field.to_owned(),
            message: format!("{whole}: {}: {}", self.field, self.located_message()),
            site: self.excerpt().map(|it| Site { excerpt: Some(it.to_owned()), ..Site::default() }.into()),
            class: None,
            ..self
        }
    }

    /// Whether a rule ran into a limit.
    pub(crate) fn is_over_limit(&self) -> bool {
        self.class == Some(Class::OverLimit)
    }

    /// The cause, with the line and the column in a program if it has them.
    pub fn located_message(&self) -> String {
        match self.site.as_deref() {
            Some(Site { heading, position: Some((line, column)), .. }) => {
                format!("{heading}{line}:{column}: {}", self.message)
            }
            _ => self.cause(),
        }
    }

    /// The cause, for a reader who is shown its place in another way.
    pub fn cause(&self) -> String {
        format!("{}{}", self.site.as_ref().map_or("", |site| site.heading), self.message)
    }

    /// The program's line at fault, and a line of carets.
    pub fn excerpt(&self) -> Option<&str> {
        self.site.as_ref()?.excerpt.as_deref()
    }

    /// The bytes at fault in the text of its field, if it is about a part of that.
    pub fn range_in(&self, text: &str) -> Option<Range<usize>> {
        let Site { position, span, .. } = self.site.as_deref()?;
        if let Some((program, span)) = span {
            // A variable's expression may also occur in the words around it.
            let mut starts = text.match_indices(program.as_str()).map(|(start, _)| start);
            let is_variable = |start: &usize| text.split_at(*start).0.trim_end().ends_with("{{");
            let start = starts.clone().find(is_variable).or_else(|| starts.next())?;
            return Some(start + span.start..start + span.end);
        }
        let (line, column) = (*position)?;
        let before: usize = text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
        let in_line = text.get(before..)?.chars().take_while(|character| *character != '\n');
        let start = before + in_line.take(column.checked_sub(1)?).map(char::len_utf8).sum::<usize>();
        Some(start..start)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(rule) = &self.rule {
            write!(f, "rule {rule}: ")?;
        }
        write!(f, "{}: {}", self.field, self.located_message())?;
        if let Some(code) = self.code {
            write!(f, " [{}]", code.name())?;
        }
        for line in self.excerpt().filter(|_| f.alternate()).unwrap_or_default().lines() {
            write!(f, "\n    {line}")?;
        }
        Ok(())
    }
}

/// A program or a pattern, as its author wrote it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Source {
    /// Where the text stands in the policy, such as `spec.match[0].select`.
    pub field: String,
    /// The text of the program or the pattern.
    pub text: String,
}

impl Source {
    /// The `text` found at `field`.
    pub fn new(field: impl Into<String>, text: impl Into<String>) -> Self {
        Self { field: field.into(), text: text.into() }
    }
}

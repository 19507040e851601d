//! The syntax tree. The parser leaves [`Kind::Name`] in it, and the resolver replaces every one.

use stile_lang::Span;

use crate::kinds::Kinds;
use crate::number::Decimal;
use crate::stdlib::Function;

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Bottom,
    Null,
    Bool(bool),
    Int(i64),
    Decimal(Box<Decimal>),
    String(Box<str>),
    Bytes(Box<[u8]>),
    /// `_`, `int`, `string` and the like.
    Type(Kinds),
    Interpolation {
        bytes: bool,
        parts: Vec<Expr>,
    },
    Name(Box<str>),
    Reference(Reference),
    Function(&'static Function),
    /// A constant of a standard package, and its definition.
    Constant(&'static str, Box<Expr>),
    Struct(Box<Struct>),
    List(Box<List>),
    Path(Box<Expr>, Vec<Step>),
    Call(Box<Expr>, Vec<Expr>),
    Unary(Unary, Box<Expr>),
    Bound(Comparison, Box<Expr>),
    /// Operators of one precedence, applied from the left. The list is flat, so that long sums need no depth.
    Chain(Box<Expr>, Vec<(Binary, Expr)>),
    /// `x == _|_`, or with `false`, `x != _|_`.
    IsBottom(Box<Expr>, bool),
    And(Vec<Expr>),
    Or(Vec<Alternative>),
    /// A value with an alias, as in `X=value`.
    Alias(Name, Box<Expr>),
}

#[derive(Clone, Debug)]
pub(crate) struct Alternative {
    pub marked: bool,
    pub value: Expr,
}

/// An identifier where it is declared.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: Box<str>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Reference {
    /// How many scopes to leave.
    pub up: usize,
    pub target: Target,
}

#[derive(Clone, Debug)]
pub(crate) enum Target {
    Field(FieldName),
    Let(usize),
    /// The field whose label is the value of this `let`.
    DynamicField(usize),
    /// The key of a `for` clause, or the label that a pattern matched.
    Key,
    /// The value of a `for` or `let` clause, or of an alias.
    Value,
}

#[derive(Clone, Debug)]
pub(crate) struct FieldName {
    pub text: Box<str>,
    /// Whether the label is written as an identifier that starts with `_` or `#`, so not data.
    pub hidden: bool,
}

/// The name of a field. `_a` and `"_a"` are different fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Label<'a> {
    pub text: &'a str,
    pub hidden: bool,
}

impl FieldName {
    pub(crate) fn identifier(text: &str) -> Self {
        Self { text: text.into(), hidden: text.starts_with(['_', '#']) }
    }

    pub(crate) fn label(&self) -> Label<'_> {
        Label { text: &self.text, hidden: self.hidden }
    }
}

impl<'a> Label<'a> {
    pub(crate) fn regular(text: &'a str) -> Self {
        Self { text, hidden: false }
    }

    pub(crate) fn is_definition(self) -> bool {
        self.hidden && (self.text.starts_with('#') || self.text.starts_with("_#"))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// Where the step ends in the source.
    pub end: usize,
    pub kind: StepKind,
}

#[derive(Clone, Debug)]
pub(crate) enum StepKind {
    Field(FieldName),
    Index(Expr),
    Slice(Option<Box<Expr>>, Option<Box<Expr>>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Struct {
    pub declarations: Vec<Declaration>,
    pub lets: Vec<Let>,
    /// Whether the struct holds `...`.
    pub open: bool,
    /// Whether the struct holds an embedding or a comprehension.
    pub embeds: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Let {
    pub name: Name,
    pub value: Expr,
    /// Whether this `let` stands for the alias of a dynamic field, and its value is that field's label.
    pub names_field: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Declaration {
    Field(Field),
    Dynamic(DynamicField),
    Pattern(Pattern),
    Embed(Expr),
    Comprehension(Comprehension),
}

/// Whether a field is regular, required or optional. The variants are ordered so that unifying two fields takes the
/// lesser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// The field is written as `x:`.
    Regular,
    /// The field is written as `x!:`.
    Required,
    /// The field is written as `x?:`.
    Optional,
    /// Only a comprehension that has not yielded names the field.
    Absent,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: FieldName,
    pub span: Span,
    /// Whether the label is quoted, and so declares no identifier.
    pub quoted: bool,
    pub alias: Option<Name>,
    pub presence: Presence,
    pub value: Expr,
    /// The arguments of the field's `@tag(...)` attributes.
    pub tags: Vec<Box<str>>,
}

#[derive(Clone, Debug)]
pub(crate) struct DynamicField {
    pub label: Expr,
    pub presence: Presence,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub filter: Expr,
    /// `X` in `[X=string]: value`.
    pub key: Option<Name>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub(crate) struct Comprehension {
    pub clauses: Vec<Clause>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub(crate) enum Clause {
    For { key: Option<Name>, value: Name, source: Expr },
    If(Expr),
    Let(Name, Expr),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct List {
    pub elements: Vec<Element>,
    /// What follows `...`; `_` if nothing does.
    pub rest: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) enum Element {
    Value(Expr),
    Comprehension(Comprehension),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Plus,
    Minus,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Or,
    And,
    Compare(Comparison),
    Add,
    Subtract,
    Multiply,
    Divide,
    Integer(Division),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Division {
    Div,
    Mod,
    Quo,
    Rem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Matches,
    NotMatches,
}

impl Comparison {
    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Matches => "=~",
            Self::NotMatches => "!~",
        }
    }

    pub(crate) fn takes_regex(self) -> bool {
        matches!(self, Self::Matches | Self::NotMatches)
    }
}

impl Binary {
    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Or => "||",
            Self::And => "&&",
            Self::Compare(comparison) => comparison.symbol(),
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Integer(Division::Div) => "div",
            Self::Integer(Division::Mod) => "mod",
            Self::Integer(Division::Quo) => "quo",
            Self::Integer(Division::Rem) => "rem",
        }
    }
}

impl Expr {
    pub(crate) fn is_top(&self) -> bool {
        matches!(self.kind, Kind::Type(Kinds::ANY))
    }

    /// Whether the expression is a reference that passes through a definition, which closes what it refers to.
    pub(crate) fn names_definition(&self) -> bool {
        match &self.kind {
            Kind::Reference(Reference { target: Target::Field(name), .. }) => name.label().is_definition(),
            Kind::Path(base, steps) => {
                base.names_definition()
                    || steps.iter().any(|step| step.label().is_some_and(Label::is_definition))
            }
            _ => false,
        }
    }
}

impl Step {
    /// The field that the step selects, if the text alone tells.
    pub(crate) fn label(&self) -> Option<Label<'_>> {
        match &self.kind {
            StepKind::Field(name) => Some(name.label()),
            StepKind::Index(Expr { kind: Kind::String(text), .. }) => Some(Label::regular(text)),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(crate) struct File {
    pub imports: Vec<Import>,
    pub root: Expr,
}

#[derive(Debug)]
pub(crate) struct Import {
    pub name: Name,
    pub path: Box<str>,
}

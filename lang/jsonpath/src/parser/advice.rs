//! The wording of syntax errors, and warnings about the language's traps.

use stile_lang::{SourceDiagnostic, Span, nearest};

use super::Parser;
use crate::ast::{Expr, ExprKind, FUNCTIONS, Infix, Selector, Step};
use crate::lexer::{self, Token, TokenKind};

pub(super) const MAX_REMARKS: usize = 20;
/// How many characters of the program one message may quote.
const MAX_QUOTED: usize = 60;

impl Parser<'_> {
    pub(super) fn warn(&mut self, warning: SourceDiagnostic) {
        if self.diagnostics.warnings.len() < MAX_REMARKS {
            self.diagnostics.warnings.push(warning);
        }
    }

    pub(super) fn unknown_function(&mut self, callee: Span) -> Expr {
        let name = self.excerpt(callee);
        let names = FUNCTIONS.map(|(name, _)| name);
        let advice = match nearest(&name, names) {
            Some(near) => format!("try `{near}`"),
            None => format!("the functions are {}", names.join(", ")),
        };
        self.invalid(callee, format!("unknown function `{name}`; {advice}"))
    }

    pub(super) fn unexpected(&self, wanted: &str) -> SourceDiagnostic {
        let Token { kind, text, span } = self.token;
        let found = match kind {
            TokenKind::End => "the end".into(),
            TokenKind::Symbol(symbol) if !symbol.is_ascii_graphic() => format!("U+{:04X}", u32::from(symbol)),
            _ => format!("`{}`", self.excerpt(span)),
        };
        let advice = self.split_key().or_else(|| {
            Some(String::from(match text {
                "=" => "compare with `==`",
                "and" => "write `&&`",
                "or" => "write `||`",
                "/" => "a regular expression is written as a string",
                "." if self.previous.kind == TokenKind::End => "a path starts with `$`",
                _ if kind == TokenKind::Number && text.starts_with('.') => "an index goes in brackets",
                _ => return None,
            }))
        });
        let advice = advice.map(|advice| format!("; {advice}")).unwrap_or_default();
        SourceDiagnostic::at(span, format!("expected {wanted}, found {found}{advice}"))
    }

    pub(super) fn unknown_operator(&self, token: Token<'_>) -> SourceDiagnostic {
        let known = [2, 1]
            .into_iter()
            .filter_map(|end| token.text.get(..end))
            .find(|start| Infix::spelt(start).is_some());
        let advice = self.split_key().unwrap_or_else(|| match (token.text, known) {
            ("===" | "!==", Some(known)) => format!("write `{known}`"),
            ("<>", _) => "write `!=`".into(),
            (_, Some(known)) => format!("put a space after `{known}`"),
            (_, None) => "put spaces around operators".into(),
        });
        SourceDiagnostic::at(token.span, format!("unknown operator `{}`; {advice}", self.excerpt(token.span)))
    }

    /// Advice, if the next token is a `-` or `/` in the middle of what looks like one key.
    fn split_key(&self) -> Option<String> {
        let name = self.previous;
        let (before, from_name) = self.source.split_at_checked(name.span.start)?;
        let after_mark = from_name.get(name.text.len()..)?.strip_prefix(['-', '/'])?;
        let splits = name.kind == TokenKind::Name
            && name.span.end == self.token.span.start
            && before.ends_with('.')
            && after_mark.starts_with(lexer::starts_name);
        let in_key = |next: &char| lexer::continues_name(*next) || "-/".contains(*next);
        splits.then(|| {
            let key: String = from_name.chars().take_while(in_key).take(MAX_QUOTED).collect();
            format!("a key with `-`, `/` or `.` in it goes in brackets, such as `[\"{key}\"]`")
        })
    }

    pub(super) fn check_split_key(&mut self) {
        if let Some(advice) = self.split_key() {
            let reading = if self.at('-') { "subtraction" } else { "division" };
            self.warn(SourceDiagnostic::at(
                self.token.span,
                format!("this is read as a {reading}; {advice}"),
            ));
        }
    }

    /// Warns of operands that are unlikely to be meant. `left` is absent when it is the result of an earlier operator.
    pub(super) fn check_operands(&mut self, left: Option<&Expr>, operator: Infix, right: &Expr) {
        if let (Infix::Fallback, Some(left)) = (operator, left.filter(|left| is_plain_path(left))) {
            let message = "`??` does not replace a missing key; write `isDefined(x) ? x : y`";
            self.warn(SourceDiagnostic::at(left.span, message));
        }
        if let (Infix::Equal | Infix::NotEqual, ExprKind::Name(keys)) = (operator, &right.kind)
            && matches!(keys.as_slice(), [name] if !matches!(name.as_literal_text(), Some("null" | "nil")))
        {
            let name = self.excerpt(right.span);
            let message =
                format!("`{name}` reads the object's member of that name; for text, write `\"{name}\"`");
            // The members at the top of an object start in lower case.
            let is_text = name.starts_with(char::is_uppercase) && !matches!(&*name, "Null" | "NULL" | "None");
            let remark = if is_text { Self::defect } else { Self::warn };
            remark(self, SourceDiagnostic::at(right.span, message));
        }
    }

    pub(super) fn check_fan(&mut self, selector: &Selector) {
        if let Selector::Filter(condition) = selector
            && is_plain_path(condition)
        {
            let message = "this filter also keeps items that lack the key; use `isDefined(...)` or `== true`";
            self.warn(SourceDiagnostic::at(condition.span, message));
        }
    }

    /// The start of some program text, on one line.
    fn excerpt(&self, span: Span) -> String {
        let text = self.source.get(span.start..span.end).unwrap_or_default();
        text.chars().take(MAX_QUOTED).take_while(|next| !next.is_control()).collect()
    }
}

fn is_plain_path(expr: &Expr) -> bool {
    expr.as_path()
        .is_some_and(|path| path.branches.is_empty() && matches!(path.steps.last(), Some(Step::Key(_))))
}

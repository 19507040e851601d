//! Builds the tree. It accepts what Kyverno's parser accepts, which is a little more than the standard:
//! commas between arguments and between the members of an object may be left out.

use stile_lang::{Budget, SourceDiagnostic, Span};

use crate::ast::{Comparator, Elements, Kind, Node, Projection, SeriesOperator, Slice};
use crate::functions;
use crate::lexer::{self, Token};

/// How deeply an expression may nest. This is well under the depth of a rule's budget, and safe for the stack of any
/// thread.
const MAX_NESTING: usize = 100;

/// How tightly an operator holds its operands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    None,
    Pipe,
    Or,
    And,
    Comparison,
    Flatten,
    Star,
    Filter,
    Dot,
    Bracket,
}

type Parsed<T = Node> = Result<T, SourceDiagnostic>;

pub(crate) fn parse(source: &str, has_variables: bool) -> Parsed {
    let mut tokens = lexer::tokens(source, has_variables)?;
    tokens.reverse();
    let end = (Token::End, Span::new(source.len(), source.len()));
    let mut parser = Parser { tokens, end, last: Span::default(), nesting: 0, budget: Budget::default() };
    let tree = parser.expression(Precedence::None)?;
    if parser.tokens.is_empty() { Ok(tree) } else { Err(parser.expected("an operator or the end")) }
}

struct Parser {
    /// The tokens that are not yet read, with the next one last.
    tokens: Vec<(Token, Span)>,
    end: (Token, Span),
    last: Span,
    nesting: usize,
    /// Bounds the work of compiling regular expressions.
    budget: Budget,
}

impl Parser {
    fn expression(&mut self, precedence: Precedence) -> Parsed {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(too_deep(self.peek(0).1));
        }
        let mut left = self.operand()?;
        while self.precedence() > precedence {
            left = self.operation(left)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn precedence(&self) -> Precedence {
        match self.symbol(0) {
            "|" => Precedence::Pipe,
            "||" => Precedence::Or,
            "&&" => Precedence::And,
            "[]" => Precedence::Flatten,
            "[?" => Precedence::Filter,
            "." => Precedence::Dot,
            "[" | "(" => Precedence::Bracket,
            symbol if comparator(symbol).is_some() => Precedence::Comparison,
            _ => Precedence::None,
        }
    }

    fn operand(&mut self) -> Parsed {
        let start = self.peek(0).1;
        let current = || Node { kind: Kind::Current, span: start, height: 1 };
        let kind = match self.symbol(0) {
            "[]" | "[?" => return self.operation(current()),
            "[" if self.is_index(1) || (self.symbol(1), self.symbol(2)) == ("*", "]") => {
                return self.operation(current());
            }
            _ if self.eat("*") => return self.project(current(), Elements::Values, Precedence::Star),
            _ if self.eat("(") => {
                let inner = self.expression(Precedence::None)?;
                return self.expect(")").map(|()| inner);
            }
            _ if self.eat("[") => self.list()?,
            _ if self.eat("{") => self.object()?,
            _ if self.eat("@") => Kind::Current,
            // In Kyverno `!a.b` is `(!a).b`, which is always null.
            _ if self.eat("!") => Kind::Not(Box::new(self.expression(Precedence::Comparison)?)),
            _ if self.eat("&") => Kind::Reference(Box::new(self.expression(Precedence::None)?)),
            _ => self.word()?,
        };
        self.node(kind, start)
    }

    fn word(&mut self) -> Parsed<Kind> {
        let message = match self.next() {
            Token::QuotedName(_) if self.symbol(0) == "(" => "the name of a function takes no quotes",
            Token::Name(name) | Token::QuotedName(name) => return Ok(Kind::Field(name)),
            Token::Variable(name) => return Ok(Kind::Variable(name)),
            Token::String(text) => return Ok(Kind::String(text)),
            Token::Literal(json) => return Ok(Kind::Literal(json)),
            Token::Number(_) => "a number goes in backticks, such as `1`",
            Token::Symbol(_) | Token::End => "expected an expression",
        };
        Err(SourceDiagnostic::at(self.last, message))
    }

    /// The operator that comes next, applied to `left`.
    fn operation(&mut self, left: Node) -> Parsed {
        let (symbol, precedence) = (self.symbol(0), self.precedence());
        self.next();
        let (operator, right) = match symbol {
            "." if self.eat("*") => return self.project(left, Elements::Values, Precedence::Dot),
            "." => (SeriesOperator::Path, self.after_dot(Precedence::Dot)?),
            "[]" => return self.project(left, Elements::Flattened, Precedence::Flatten),
            "[?" => return self.filter(left),
            "[" => return self.subscript(left),
            "(" => return self.call(&left),
            "|" => (SeriesOperator::Pipe, self.expression(precedence)?),
            "||" => (SeriesOperator::Or, self.expression(precedence)?),
            "&&" => (SeriesOperator::And, self.expression(precedence)?),
            _ => return self.comparison(left, symbol),
        };
        self.join(left, operator, right)
    }

    fn comparison(&mut self, left: Node, symbol: &str) -> Parsed {
        let comparator =
            comparator(symbol).ok_or_else(|| SourceDiagnostic::at(self.last, "expected an operator"))?;
        let (start, right) = (left.span, self.expression(Precedence::Comparison)?);
        self.node(Kind::Compare(comparator, Box::new([left, right])), start)
    }

    fn filter(&mut self, source: Node) -> Parsed {
        let condition = self.expression(Precedence::None)?;
        self.expect("]")?;
        self.project(source, Elements::Filtered(condition), Precedence::Filter)
    }

    fn after_dot(&mut self, precedence: Precedence) -> Parsed {
        let start = self.peek(0).1;
        let kind = match self.symbol(0) {
            symbol if symbol == "*" || self.is_key() => return self.expression(precedence),
            _ if self.eat("[") => self.list()?,
            _ if self.eat("{") => self.object()?,
            _ => return Err(self.expected("a key, `*`, `[` or `{` after the dot")),
        };
        self.node(kind, start)
    }

    /// Reads what is to be done with each element.
    fn project(&mut self, source: Node, elements: Elements, precedence: Precedence) -> Parsed {
        let each = match self.symbol(0) {
            "[" | "[?" => self.expression(precedence)?,
            _ if self.eat(".") => self.after_dot(precedence)?,
            _ => self.node(Kind::Current, self.last)?,
        };
        let start = source.span;
        self.node(Kind::Projection(Box::new(Projection { source, elements, each })), start)
    }

    fn subscript(&mut self, left: Node) -> Parsed {
        let start = self.last;
        if self.eat("*") {
            self.expect("]")?;
            return self.project(left, Elements::Items, Precedence::Star);
        }
        if !self.is_index(0) {
            return Err(self.expected("an index, a slice or `*`"));
        }
        let first = self.number();
        if let Some(index) = first.filter(|_| self.symbol(0) != ":") {
            self.expect("]")?;
            return self.join(left, SeriesOperator::Path, self.node(Kind::Index(index), start)?);
        }
        self.expect(":")?;
        // Kyverno takes the last of several numbers, and lets a third colon pass.
        let mut bound = || {
            let number = std::iter::from_fn(|| self.number()).last();
            self.eat(":");
            number
        };
        let slice = Slice { start: first, stop: bound(), step: bound().unwrap_or(1) };
        self.expect("]")?;
        let sliced = self.join(left, SeriesOperator::Path, self.node(Kind::Slice(slice), start)?)?;
        self.project(sliced, Elements::Items, Precedence::Star)
    }

    fn list(&mut self) -> Parsed<Kind> {
        let mut items = vec![self.expression(Precedence::None)?];
        while self.eat(",") {
            items.push(self.expression(Precedence::None)?);
        }
        self.expect("]").map(|()| Kind::List(items))
    }

    fn object(&mut self) -> Parsed<Kind> {
        let mut members = Vec::new();
        loop {
            let (Token::Name(key) | Token::QuotedName(key)) = self.next() else {
                return Err(SourceDiagnostic::at(self.last, "expected a key"));
            };
            self.expect(":")?;
            members.push((key, self.expression(Precedence::None)?));
            if !self.eat(",") && !self.is_key() {
                return self.expect("}").map(|()| Kind::Object(members));
            }
        }
    }

    fn call(&mut self, callee: &Node) -> Parsed {
        let name = match &callee.kind {
            Kind::Field(name) => name,
            other => other
                .constant_text()
                .ok_or_else(|| SourceDiagnostic::at(self.last, "only a function can be called"))?,
        };
        let function = functions::find(name).map_err(|message| SourceDiagnostic::at(callee.span, message))?;
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if self.tokens.is_empty() {
                return Err(self.expected("`)`"));
            }
            arguments.push(self.expression(Precedence::None)?);
            self.eat(",");
        }
        let call = function.bind(arguments, callee.span.to(self.last), &self.budget)?;
        self.node(Kind::Call(Box::new(call)), callee.span)
    }

    fn join(&self, mut left: Node, operator: SeriesOperator, right: Node) -> Parsed {
        let start = left.span;
        match &mut left.kind {
            Kind::Series(known, operands) if *known == operator => {
                let height = left.height.max(right.height + 1);
                operands.push(right);
                within_height(Node { kind: left.kind, span: start.to(self.last), height })
            }
            _ => self.node(Kind::Series(operator, vec![left, right]), start),
        }
    }

    /// A node that runs from `start` to the last token read.
    fn node(&self, kind: Kind, start: Span) -> Parsed {
        within_height(Node { height: kind.tallest_child() + 1, kind, span: start.to(self.last) })
    }

    fn peek(&self, ahead: usize) -> &(Token, Span) {
        self.tokens.iter().nth_back(ahead).unwrap_or(&self.end)
    }

    /// The symbol that is `ahead` tokens ahead, or an empty string if that token is no symbol.
    fn symbol(&self, ahead: usize) -> &'static str {
        if let Token::Symbol(symbol) = self.peek(ahead).0 { symbol } else { "" }
    }

    fn is_key(&self) -> bool {
        matches!(self.peek(0).0, Token::Name(_) | Token::QuotedName(_))
    }

    fn is_index(&self, ahead: usize) -> bool {
        matches!(self.peek(ahead).0, Token::Number(_) | Token::Symbol(":"))
    }

    fn next(&mut self) -> Token {
        let (token, span) = self.tokens.pop().unwrap_or_else(|| self.end.clone());
        self.last = span;
        token
    }

    fn number(&mut self) -> Option<i64> {
        let Token::Number(number) = self.peek(0).0 else { return None };
        self.next();
        Some(number)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let is_next = self.symbol(0) == symbol;
        if is_next {
            self.next();
        }
        is_next
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn expected(&self, what: &str) -> SourceDiagnostic {
        SourceDiagnostic::at(self.peek(0).1, format!("expected {what}"))
    }
}

fn comparator(symbol: &str) -> Option<Comparator> {
    Some(match symbol {
        "==" => Comparator::Equal,
        "!=" => Comparator::NotEqual,
        "<" => Comparator::Less,
        "<=" => Comparator::LessOrEqual,
        ">" => Comparator::Greater,
        ">=" => Comparator::GreaterOrEqual,
        _ => return None,
    })
}

fn within_height(node: Node) -> Parsed {
    if node.height > MAX_NESTING { Err(too_deep(node.span)) } else { Ok(node) }
}

fn too_deep(span: Span) -> SourceDiagnostic {
    SourceDiagnostic::at(span, format!("the expression nests more than {MAX_NESTING} levels deep"))
}

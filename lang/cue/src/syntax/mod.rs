//! From source text to a tree whose names are resolved.

pub(crate) mod ast;
mod declarations;
pub(crate) mod defines;
mod expressions;
mod lexer;
mod parser;
mod predeclared;
pub(crate) mod quoted;
mod regexes;
mod resolve;

pub(crate) use parser::parse_file;
pub(crate) use resolve::{Resolved, resolve};

//! Small trees, written as code. Every node of one takes the place in the source of what it stands for.

use oxc::allocator::Allocator;
use oxc::ast::ast::{Expression, Statement};
use oxc::ast_visit::VisitMut;
use oxc::parser::Parser;
use oxc::span::{SourceType, Span};

pub fn expression<'a>(allocator: &'a Allocator, code: &str, place: Span) -> Expression<'a> {
    let parser = Parser::new(allocator, allocator.alloc_str(code), SourceType::cjs());
    let mut expression = parser.parse_expression().expect("a snippet is valid code");
    Relocator(place).visit_expression(&mut expression);
    expression
}

pub fn statement<'a>(allocator: &'a Allocator, code: &str, place: Span) -> Statement<'a> {
    let mut program = Parser::new(allocator, allocator.alloc_str(code), SourceType::cjs()).parse().program;
    let mut statement = program.body.pop().expect("a snippet is valid code");
    Relocator(place).visit_statement(&mut statement);
    statement
}

/// A string literal.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Code that reads the property `name` of `object`. An export's name may be any string.
pub fn member(object: &str, name: &str) -> String {
    if oxc::syntax::identifier::is_identifier_name(name) {
        format!("{object}.{name}")
    } else {
        format!("{object}[{}]", quoted(name))
    }
}

struct Relocator(Span);

impl VisitMut<'_> for Relocator {
    fn visit_span(&mut self, span: &mut Span) {
        *span = self.0;
    }
}

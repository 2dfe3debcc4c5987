//! Small trees, written as code. Every node of one takes the place in the source of what it stands for.

use oxc::allocator::Allocator;
use oxc::ast::ast::{ClassElement, Expression, Statement};
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::parser::Parser;
use oxc::span::{SourceType, Span};

/// Stands in a snippet for an expression that is given as a tree, and that keeps its own place.
pub const HOLE: &str = "__sandboxHole";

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

/// An expression with one of `values` in each [`HOLE`], in order.
pub fn filled<'a>(allocator: &'a Allocator, code: &str, place: Span, values: Vec<Expression<'a>>) -> Expression<'a> {
    let mut expression = expression(allocator, code, place);
    HoleFiller(values.into_iter()).visit_expression(&mut expression);
    expression
}

/// The same for a statement.
pub fn filled_statement<'a>(
    allocator: &'a Allocator,
    code: &str,
    place: Span,
    values: Vec<Expression<'a>>,
) -> Statement<'a> {
    let mut statement = statement(allocator, code, place);
    HoleFiller(values.into_iter()).visit_statement(&mut statement);
    statement
}

/// Members of a class, with one of `values` in each [`HOLE`].
pub fn class_elements<'a>(
    allocator: &'a Allocator,
    code: &str,
    place: Span,
    values: Vec<Expression<'a>>,
) -> Vec<ClassElement<'a>> {
    match filled(allocator, &format!("class {{ {code} }}"), place, values) {
        Expression::ClassExpression(mut class) => class.body.body.drain(..).collect(),
        _ => unreachable!("the snippet is a class"),
    }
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

struct HoleFiller<'a>(std::vec::IntoIter<Expression<'a>>);

impl<'a> VisitMut<'a> for HoleFiller<'a> {
    fn visit_expression(&mut self, expression: &mut Expression<'a>) {
        if matches!(expression, Expression::Identifier(name) if name.name == HOLE) {
            *expression = self.0.next().expect("a snippet has a value for each hole");
        } else {
            walk_mut::walk_expression(self, expression);
        }
    }
}

struct Relocator(Span);

impl VisitMut<'_> for Relocator {
    fn visit_span(&mut self, span: &mut Span) {
        *span = self.0;
    }
}

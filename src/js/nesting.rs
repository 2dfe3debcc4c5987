//! Keeps a deeply nested source from overflowing the stack. oxc recurses once for each level, and sets no limit.

use std::{panic, thread};

use oxc::ast::ast::{BindingPattern, Expression, JSXElement, Program, Statement, TSType, TSTypeName};
use oxc::ast_visit::{Visit, walk};
use oxc::span::{GetSpan, Span};

use super::SyntaxFault;

/// The deepest tree that is accepted. A chain of `+` or of `else if` is as deep as it is long.
const MAX_DEPTH: usize = 10_000;
/// The depth that the stack has room for while a text is parsed and its tree is not yet known.
const MAX_PARSER_DEPTH: usize = 100_000;
const STACK_PER_LEVEL: usize = 4 << 10;
const BASE_STACK: usize = 1 << 20;
const MESSAGE: &str = "the code is nested too deeply";

/// Runs `work` on a stack that is large enough to parse `text`. Only the pages that it touches take memory.
pub fn with_stack_for<T: Send>(
    text: &str,
    work: impl FnOnce() -> Result<T, SyntaxFault> + Send,
) -> Result<T, SyntaxFault> {
    // Each level takes at least a byte, so a short text cannot nest deeper than there is room for.
    if text.len() > MAX_PARSER_DEPTH {
        check_punctuation(text)?;
    }
    let stack_size = BASE_STACK + text.len().min(MAX_PARSER_DEPTH) * STACK_PER_LEVEL;
    thread::scope(|scope| match thread::Builder::new().stack_size(stack_size).spawn_scoped(scope, work) {
        Ok(parser) => parser.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Err(error) => Err(SyntaxFault::at(text, 0, format!("cannot start a thread to parse the file: {error}"))),
    })
}

pub fn check_depth(program: &Program<'_>) -> Result<(), SyntaxFault> {
    let mut gauge = DepthGauge { depth: 0, too_deep: None };
    gauge.visit_program(program);
    match gauge.too_deep {
        Some(span) => Err(SyntaxFault::at(program.source_text, span.start, MESSAGE)),
        None => Ok(()),
    }
}

/// Estimates the depth from the open brackets and the operators of the present line. It also counts those in strings,
/// of which no real file has enough to matter.
fn check_punctuation(text: &str) -> Result<(), SyntaxFault> {
    let mut open_brackets = 0_usize;
    let mut operators = 0;
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => open_brackets += 1,
            b')' | b']' | b'}' => open_brackets = open_brackets.saturating_sub(1),
            b'!' | b'~' | b'=' | b'?' | b':' | b'<' => operators += 1,
            b',' | b';' | b'\n' => operators = 0,
            _ => {}
        }
        if open_brackets + operators > MAX_PARSER_DEPTH {
            return Err(SyntaxFault::at(text, u32::try_from(offset).unwrap_or(u32::MAX), MESSAGE));
        }
    }
    Ok(())
}

struct DepthGauge {
    depth: usize,
    too_deep: Option<Span>,
}

impl DepthGauge {
    fn descend(&mut self, span: Span, visit_children: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            self.too_deep.get_or_insert(span);
            return;
        }
        self.depth += 1;
        visit_children(self);
        self.depth -= 1;
    }
}

impl<'a> Visit<'a> for DepthGauge {
    fn visit_expression(&mut self, node: &Expression<'a>) {
        self.descend(node.span(), |gauge| walk::walk_expression(gauge, node));
    }

    fn visit_statement(&mut self, node: &Statement<'a>) {
        self.descend(node.span(), |gauge| walk::walk_statement(gauge, node));
    }

    fn visit_binding_pattern(&mut self, node: &BindingPattern<'a>) {
        self.descend(node.span(), |gauge| walk::walk_binding_pattern(gauge, node));
    }

    fn visit_ts_type(&mut self, node: &TSType<'a>) {
        self.descend(node.span(), |gauge| walk::walk_ts_type(gauge, node));
    }

    fn visit_ts_type_name(&mut self, node: &TSTypeName<'a>) {
        self.descend(node.span(), |gauge| walk::walk_ts_type_name(gauge, node));
    }

    fn visit_jsx_element(&mut self, node: &JSXElement<'a>) {
        self.descend(node.span, |gauge| walk::walk_jsx_element(gauge, node));
    }
}

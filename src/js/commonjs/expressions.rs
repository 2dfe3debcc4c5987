//! Replaces the expressions that mean something else outside a module: imported names, `import()`, `import.meta` and
//! the top level's `this`.

use std::collections::HashMap;

use oxc::allocator::Allocator;
use oxc::ast::ast::{
    CallExpression, Expression, Function, IdentifierReference, ObjectProperty, PropertyDefinition, StaticBlock,
    TaggedTemplateExpression,
};
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::semantic::{ScopeFlags, Scoping, SymbolId};
use oxc::span::{GetSpan, Span};

use crate::js::snippet;

pub struct ExpressionRewriter<'a, 's> {
    pub calls_import_helpers: bool,
    pub reads_import_meta: bool,
    pub assignment_to_import: Option<Span>,
    allocator: &'a Allocator,
    scoping: &'s Scoping,
    imports: &'s HashMap<SymbolId, String>,
    is_this_undefined: bool,
}

impl<'a, 's> ExpressionRewriter<'a, 's> {
    pub fn new(
        allocator: &'a Allocator,
        scoping: &'s Scoping,
        imports: &'s HashMap<SymbolId, String>,
        is_module: bool,
    ) -> Self {
        Self {
            calls_import_helpers: false,
            reads_import_meta: false,
            assignment_to_import: None,
            allocator,
            scoping,
            imports,
            is_this_undefined: is_module,
        }
    }

    /// The code that reads `name`, if it is imported. The names in snippets have no reference.
    fn imported(&self, name: &IdentifierReference<'a>) -> Option<&'s String> {
        let symbol = self.scoping.get_reference(name.reference_id.get()?).symbol_id()?;
        self.imports.get(&symbol)
    }

    /// An imported function is not called as a method of its module.
    fn detach_callee(&self, callee: &mut Expression<'a>) {
        if let Expression::Identifier(name) = callee
            && let Some(code) = self.imported(name)
        {
            *callee = snippet::expression(self.allocator, &format!("0, {code}"), name.span);
        }
    }

    fn with_own_this(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_this_undefined, false);
        visit(self);
        self.is_this_undefined = outer;
    }
}

impl<'a> VisitMut<'a> for ExpressionRewriter<'a, '_> {
    fn visit_expression(&mut self, expression: &mut Expression<'a>) {
        let code = match expression {
            Expression::Identifier(name) => match self.imported(name) {
                Some(code) => code,
                None => return,
            },
            Expression::ThisExpression(_) if self.is_this_undefined => "void 0",
            Expression::ImportMeta(_) => {
                self.reads_import_meta = true;
                "__sandboxMeta"
            }
            Expression::ImportExpression(import) => {
                walk_mut::walk_import_expression(self, import);
                self.calls_import_helpers = true;
                "__sandboxImport()"
            }
            _ => return walk_mut::walk_expression(self, expression),
        };
        let replacement = snippet::expression(self.allocator, code, expression.span());
        let original = std::mem::replace(expression, replacement);
        if let (Expression::ImportExpression(import), Expression::CallExpression(call)) = (original, expression) {
            let import = import.unbox();
            call.arguments.push(import.source.into());
            call.arguments.extend(import.options.map(Into::into));
        }
    }

    /// Only the target of an assignment gets here, as `visit_expression` takes the names that are read.
    fn visit_identifier_reference(&mut self, name: &mut IdentifierReference<'a>) {
        if self.imported(name).is_some() {
            self.assignment_to_import.get_or_insert(name.span);
        }
    }

    fn visit_call_expression(&mut self, call: &mut CallExpression<'a>) {
        self.detach_callee(&mut call.callee);
        walk_mut::walk_call_expression(self, call);
    }

    fn visit_tagged_template_expression(&mut self, template: &mut TaggedTemplateExpression<'a>) {
        self.detach_callee(&mut template.tag);
        walk_mut::walk_tagged_template_expression(self, template);
    }

    fn visit_object_property(&mut self, property: &mut ObjectProperty<'a>) {
        walk_mut::walk_object_property(self, property);
        property.shorthand &= matches!(property.value, Expression::Identifier(_));
    }

    fn visit_function(&mut self, function: &mut Function<'a>, flags: ScopeFlags) {
        self.with_own_this(|rewriter| walk_mut::walk_function(rewriter, function, flags));
    }

    fn visit_static_block(&mut self, block: &mut StaticBlock<'a>) {
        self.with_own_this(|rewriter| walk_mut::walk_static_block(rewriter, block));
    }

    fn visit_property_definition(&mut self, property: &mut PropertyDefinition<'a>) {
        self.visit_property_key(&mut property.key);
        if let Some(value) = &mut property.value {
            self.with_own_this(|rewriter| rewriter.visit_expression(value));
        }
    }
}

//! Replaces a class whose members have been rewritten with the expression that defines and decorates it.

use std::collections::{HashMap, HashSet};

use oxc::allocator::{Allocator, Box, Vec as ArenaVec};
use oxc::ast::ast::{
    ArrowFunctionExpression, AssignmentExpression, AssignmentPattern, AwaitExpression, Class, ClassElement, ClassType,
    Declaration, ExportDefaultDeclarationKind, Expression, Function, FunctionBody, ObjectProperty, Program,
    PropertyDefinition, Statement, StaticBlock, VariableDeclarator, YieldExpression,
};
use oxc::ast_visit::{Visit, VisitMut, walk_mut};
use oxc::semantic::ScopeFlags;
use oxc::span::{GetSpan, Span};

use super::{STATE, list};
use crate::js::SyntaxFault;
use crate::js::snippet::{self, HOLE, quoted};

const HELPERS: &str = include_str!("../helpers/decorators.js");

/// `program` holds no TypeScript. Returns the code that must run before it.
pub fn lower_classes<'a>(
    allocator: &'a Allocator,
    program: &mut Program<'a>,
    classes: &HashSet<Span>,
) -> Result<&'static str, SyntaxFault> {
    if classes.is_empty() {
        return Ok("");
    }
    let mut rewriter = ClassRewriter { allocator, classes, given_names: HashMap::new(), suspension: None };
    rewriter.separate_default_export(program);
    rewriter.visit_program(program);
    let Some(span) = rewriter.suspension else { return Ok(HELPERS) };
    let message =
        "`await` or `yield` is not supported in the `extends`, keys or member decorators of a decorated class";
    Err(SyntaxFault::at(program.source_text, span.start, message))
}

struct ClassRewriter<'a, 's> {
    allocator: &'a Allocator,
    classes: &'s HashSet<Span>,
    /// What an anonymous class is called after, as in `const A = class {}`.
    given_names: HashMap<Span, String>,
    suspension: Option<Span>,
}

impl<'a> ClassRewriter<'a, '_> {
    /// Leaves a plain declaration of the class, or a plain expression if it has no name.
    fn separate_default_export(&mut self, program: &mut Program<'a>) {
        let mut statements = Vec::new();
        for statement in program.body.drain(..) {
            let Statement::ExportDefaultDeclaration(mut export) = statement else {
                statements.push(statement);
                continue;
            };
            let stand_in = snippet::expression(self.allocator, "0", export.span).into();
            export.declaration = match std::mem::replace(&mut export.declaration, stand_in) {
                ExportDefaultDeclarationKind::ClassDeclaration(class) if self.classes.contains(&class.span) => {
                    if let Some(id) = &class.id {
                        let code = format!("export {{ {} as default }};", id.name);
                        let export = snippet::statement(self.allocator, &code, export.span);
                        statements.extend([Statement::ClassDeclaration(class), export]);
                        continue;
                    }
                    Expression::ClassExpression(class).into()
                }
                other => other,
            };
            self.note_name(Some("default"), export.declaration.as_expression());
            statements.push(Statement::ExportDefaultDeclaration(export));
        }
        program.body.extend(statements);
    }

    fn note_name(&mut self, name: Option<&str>, value: Option<&Expression<'a>>) {
        if let (Some(name), Some(Expression::ClassExpression(class))) = (name, value) {
            self.given_names.insert(class.span, name.to_owned());
        }
    }

    fn rewrite(&mut self, mut class: Box<'a, Class<'a>>) -> Expression<'a> {
        let place = class.span;
        let decorators = list(self.allocator, class.decorators.drain(..).collect(), place);
        let mut finder = SuspensionFinder(None);
        finder.visit_class(&class);
        self.suspension = self.suspension.or(finder.0);

        // The name must mean the decorated class inside the class too, so it becomes a parameter.
        let own_name = class.id.take().map(|id| id.name.to_string());
        let binding = own_name.as_deref().unwrap_or("__sandboxUnnamed");
        let name = own_name.as_ref().or(self.given_names.get(&place)).map_or("", String::as_str);
        let name = quoted(name);
        class.r#type = ClassType::ClassExpression;

        let statics = self.take_statics(&mut class);
        let code = format!("class extends {STATE}.Fields {{ static [{STATE}.define({HOLE})]() {{}} }}");
        let mut outer = snippet::filled(self.allocator, &code, place, vec![Expression::ClassExpression(class)]);
        if let Expression::ClassExpression(outer) = &mut outer {
            outer.body.body.extend(statics);
        }
        let bind_name = format!("(__sandboxResult) => {{ {binding} = __sandboxResult; }}");
        let decorate = format!("({STATE}, {binding}) => {STATE}.decorate({HOLE}, {bind_name})");
        let code = format!("({decorate})(__sandboxDecorations({name}, {HOLE}))");
        snippet::filled(self.allocator, &code, place, vec![outer, decorators])
    }

    /// Removes the static fields, blocks and private methods, and returns them as members of an instance.
    fn take_statics(&self, class: &mut Class<'a>) -> Vec<ClassElement<'a>> {
        let (mut statics, mut others) = (Vec::new(), Vec::new());
        for element in class.body.body.drain(..) {
            match element {
                ClassElement::PropertyDefinition(mut field) if field.r#static => {
                    field.r#static = false;
                    statics.push(ClassElement::PropertyDefinition(field));
                }
                ClassElement::MethodDefinition(mut method) if method.r#static && method.key.is_private_identifier() => {
                    method.r#static = false;
                    statics.push(ClassElement::MethodDefinition(method));
                }
                ClassElement::StaticBlock(block) => statics.extend(self.as_field(block.unbox(), statics.len())),
                other => others.push(other),
            }
        }
        class.body.body.extend(others);
        statics
    }

    fn as_field(&self, block: StaticBlock<'a>, number: usize) -> Vec<ClassElement<'a>> {
        let mut function = snippet::expression(self.allocator, "() => {}", block.span);
        BodyFiller(block.body).visit_expression(&mut function);
        let code = format!("#__sandboxBlock{number} = {HOLE}();");
        snippet::class_elements(self.allocator, &code, block.span, vec![function])
    }
}

impl<'a> VisitMut<'a> for ClassRewriter<'a, '_> {
    fn visit_expression(&mut self, expression: &mut Expression<'a>) {
        walk_mut::walk_expression(self, expression);
        if !matches!(expression, Expression::ClassExpression(class) if self.classes.contains(&class.span)) {
            return;
        }
        let stand_in = snippet::expression(self.allocator, "0", expression.span());
        if let Expression::ClassExpression(class) = std::mem::replace(expression, stand_in) {
            *expression = self.rewrite(class);
        }
    }

    fn visit_declaration(&mut self, declaration: &mut Declaration<'a>) {
        walk_mut::walk_declaration(self, declaration);
        let Declaration::ClassDeclaration(class) = declaration else { return };
        let Some(id) = &class.id else { return };
        if !self.classes.contains(&class.span) {
            return;
        }
        let variable = snippet::statement(self.allocator, &format!("let {};", id.name), class.span).into_declaration();
        let written = std::mem::replace(declaration, variable);
        if let (Declaration::ClassDeclaration(class), Declaration::VariableDeclaration(variable)) =
            (written, declaration)
        {
            variable.declarations[0].init = Some(self.rewrite(class));
        }
    }

    fn visit_variable_declarator(&mut self, variable: &mut VariableDeclarator<'a>) {
        self.note_name(variable.id.get_binding_identifier().map(|id| id.name.as_str()), variable.init.as_ref());
        walk_mut::walk_variable_declarator(self, variable);
    }

    fn visit_assignment_pattern(&mut self, pattern: &mut AssignmentPattern<'a>) {
        self.note_name(pattern.left.get_binding_identifier().map(|id| id.name.as_str()), Some(&pattern.right));
        walk_mut::walk_assignment_pattern(self, pattern);
    }

    fn visit_assignment_expression(&mut self, assignment: &mut AssignmentExpression<'a>) {
        if !assignment.left.is_member_expression() {
            self.note_name(assignment.left.get_identifier_name(), Some(&assignment.right));
        }
        walk_mut::walk_assignment_expression(self, assignment);
    }

    fn visit_object_property(&mut self, property: &mut ObjectProperty<'a>) {
        self.note_name(property.key.static_name().as_deref(), Some(&property.value));
        walk_mut::walk_object_property(self, property);
    }

    fn visit_property_definition(&mut self, field: &mut PropertyDefinition<'a>) {
        self.note_name(field.key.static_name().as_deref(), field.value.as_ref());
        walk_mut::walk_property_definition(self, field);
    }
}

/// Gives an empty function these statements.
struct BodyFiller<'a>(ArenaVec<'a, Statement<'a>>);

impl<'a> VisitMut<'a> for BodyFiller<'a> {
    fn visit_function_body(&mut self, body: &mut FunctionBody<'a>) {
        std::mem::swap(&mut body.statements, &mut self.0);
    }
}

/// Finds an `await` or a `yield` of the function around a class, which cannot move into another function.
struct SuspensionFinder(Option<Span>);

impl<'a> Visit<'a> for SuspensionFinder {
    fn visit_await_expression(&mut self, expression: &AwaitExpression<'a>) {
        self.0.get_or_insert(expression.span);
    }

    fn visit_yield_expression(&mut self, expression: &YieldExpression<'a>) {
        self.0.get_or_insert(expression.span);
    }

    fn visit_function(&mut self, _: &Function<'a>, _: ScopeFlags) {}

    fn visit_arrow_function_expression(&mut self, _: &ArrowFunctionExpression<'a>) {}
}

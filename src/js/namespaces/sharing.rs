//! Rewrites the functions that oxc has made of namespaces.

use oxc::allocator::{Allocator, TakeIn};
use oxc::ast::ast::{
    AssignmentTarget, AssignmentTargetProperty, BindingPattern, CallExpression, Expression, Function,
    IdentifierReference, ObjectProperty, Program, SimpleAssignmentTarget, Statement,
};
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::semantic::{ScopeFlags, ScopeId, Scoping, SemanticBuilder};

use super::{Block, Namespaces};
use crate::js::snippet::{self, HOLE};

/// `program` holds no TypeScript any more.
pub fn share_exports<'a>(allocator: &'a Allocator, program: &mut Program<'a>, namespaces: &Namespaces) {
    if namespaces.blocks.is_empty() {
        return;
    }
    let scoping = SemanticBuilder::new().build(program).semantic.into_scoping();
    Rewriter { allocator, scoping: &scoping, namespaces, open: Vec::new() }.visit_program(program);
}

struct Rewriter<'a, 's> {
    allocator: &'a Allocator,
    scoping: &'s Scoping,
    namespaces: &'s Namespaces,
    /// Outermost first.
    open: Vec<OpenBlock<'s>>,
}

struct OpenBlock<'s> {
    block: &'s Block,
    scope: ScopeId,
    /// The parameter that holds the namespace.
    object: String,
}

impl<'a> Rewriter<'a, '_> {
    /// The code of the property that `identifier` means, if it means one. The names in snippets have no reference.
    fn property(&self, identifier: &IdentifierReference<'a>) -> Option<String> {
        let name = identifier.name.as_str();
        let symbol = self.scoping.get_reference(identifier.reference_id.get()?).symbol_id();
        let home = symbol.map(|symbol| self.scoping.symbol_scope_id(symbol));
        for open in self.open.iter().rev() {
            let is_declared_inside = home.is_some_and(|it| self.scoping.scope_ancestors(it).any(|it| it == open.scope));
            if is_declared_inside {
                let is_shared = home == Some(open.scope) && open.block.exported_variables.contains(name);
                return is_shared.then(|| snippet::member(&open.object, name));
            }
            if self.namespaces.exports[&open.block.namespace].contains(name) {
                return Some(snippet::member(&open.object, name));
            }
        }
        None
    }

    /// oxc assigns `export const a = 1` to the property at once, but the names of a pattern only after the statement.
    fn assign_patterns(&self, statement: &mut Statement<'a>, open: &OpenBlock<'_>) {
        let Statement::VariableDeclaration(variables) = statement else { return };
        let mut ids = variables.declarations.iter().flat_map(|declarator| declarator.id.get_binding_identifiers());
        let is_exported = ids.any(|id| open.block.exported_variables.contains(id.name.as_str()));
        if !is_exported || variables.declarations.iter().all(|declarator| declarator.id.is_binding_identifier()) {
            return;
        }
        let (mut assignments, mut values) = (Vec::new(), Vec::new());
        for declarator in &mut variables.declarations {
            if let Some(value) = declarator.init.take() {
                assignments.push(format!("{} = {HOLE}", self.target(&mut declarator.id, &open.object, &mut values)));
                values.push(value);
            }
        }
        let code = format!("void ({});", assignments.join(", "));
        *statement = snippet::filled_statement(self.allocator, &code, variables.span, values);
    }

    /// The code that assigns to properties what `pattern` binds. Its defaults and computed keys go to `values`.
    fn target(&self, pattern: &mut BindingPattern<'a>, object: &str, values: &mut Vec<Expression<'a>>) -> String {
        let mut parts = Vec::new();
        match pattern {
            BindingPattern::BindingIdentifier(id) => snippet::member(object, &id.name),
            BindingPattern::AssignmentPattern(defaulted) => {
                let target = self.target(&mut defaulted.left, object, values);
                values.push(defaulted.right.take_in(&self.allocator));
                format!("{target} = {HOLE}")
            }
            BindingPattern::ArrayPattern(array) => {
                for element in &mut array.elements {
                    let target = element.as_mut().map(|element| self.target(element, object, values));
                    parts.push(target.unwrap_or_default() + ",");
                }
                if let Some(rest) = &mut array.rest {
                    parts.push(format!("...{}", self.target(&mut rest.argument, object, values)));
                }
                format!("[{}]", parts.concat())
            }
            BindingPattern::ObjectPattern(properties) => {
                for property in &mut properties.properties {
                    let key = if let Some(key) = property.key.as_expression_mut() {
                        values.push(key.take_in(&self.allocator));
                        format!("[{HOLE}]")
                    } else {
                        snippet::quoted(&property.key.name().unwrap_or_default())
                    };
                    parts.push(format!("{key}: {}", self.target(&mut property.value, object, values)));
                }
                if let Some(rest) = &mut properties.rest {
                    parts.push(format!("...{}", self.target(&mut rest.argument, object, values)));
                }
                format!("{{ {} }}", parts.join(", "))
            }
        }
    }
}

impl<'a> VisitMut<'a> for Rewriter<'a, '_> {
    fn visit_function(&mut self, function: &mut Function<'a>, flags: ScopeFlags) {
        let object = function.params.items.first().and_then(|parameter| parameter.pattern.get_identifier_name());
        let (Some(block), Some(object)) = (self.namespaces.blocks.get(&function.span), object) else {
            return walk_mut::walk_function(self, function, flags);
        };
        let open = OpenBlock { block, scope: function.scope_id(), object: object.to_string() };
        for statement in function.body.iter_mut().flat_map(|body| body.statements.iter_mut()) {
            self.assign_patterns(statement, &open);
        }
        self.open.push(open);
        walk_mut::walk_function(self, function, flags);
        self.open.pop();
    }

    /// An exported enum adds to one of the same name in an earlier block.
    fn visit_call_expression(&mut self, call: &mut CallExpression<'a>) {
        walk_mut::walk_call_expression(self, call);
        if let (Some(name), Some(open)) = (self.namespaces.exported_enums.get(&call.span), self.open.last())
            && let Some(argument) = call.arguments.first_mut()
        {
            let code = format!("{} || {{}}", snippet::member(&open.object, name));
            *argument = snippet::expression(self.allocator, &code, call.span).into();
        }
    }

    fn visit_expression(&mut self, expression: &mut Expression<'a>) {
        if let Expression::Identifier(identifier) = expression
            && let Some(code) = self.property(identifier)
        {
            *expression = snippet::expression(self.allocator, &code, identifier.span);
        } else {
            walk_mut::walk_expression(self, expression);
        }
    }

    fn visit_simple_assignment_target(&mut self, target: &mut SimpleAssignmentTarget<'a>) {
        if let SimpleAssignmentTarget::AssignmentTargetIdentifier(identifier) = target
            && let Some(code) = self.property(identifier)
        {
            *target = snippet::expression(self.allocator, &code, identifier.span).into_member_expression().into();
        } else {
            walk_mut::walk_simple_assignment_target(self, target);
        }
    }

    /// `{ a = 1 } = b` becomes `{ a: _N.a = 1 } = b`.
    fn visit_assignment_target_property(&mut self, property: &mut AssignmentTargetProperty<'a>) {
        walk_mut::walk_assignment_target_property(self, property);
        let AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(shorthand) = property else { return };
        let Some(mut target) = self.property(&shorthand.binding) else { return };
        let default = Vec::from_iter(shorthand.init.take());
        if !default.is_empty() {
            target += &format!(" = {HOLE}");
        }
        let code = format!("{{ {}: {target} }} = 0", shorthand.binding.name);
        if let Expression::AssignmentExpression(mut whole) =
            snippet::filled(self.allocator, &code, shorthand.span, default)
            && let AssignmentTarget::ObjectAssignmentTarget(object) = &mut whole.left
        {
            *property = object.properties.remove(0);
        }
    }

    fn visit_object_property(&mut self, property: &mut ObjectProperty<'a>) {
        walk_mut::walk_object_property(self, property);
        property.shorthand &= matches!(property.value, Expression::Identifier(_));
    }
}

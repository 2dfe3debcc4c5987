//! Arranges a class's static members so that oxc applies their `experimentalDecorators` as tsc does.

use oxc::allocator::{Allocator, CloneIn};
use oxc::ast::ast::{Class, ClassElement, Program};
use oxc::ast_visit::{VisitMut, walk_mut};

/// The result may declare a field twice, so it is not to be checked for mistakes.
pub fn arrange_static_members<'a>(allocator: &'a Allocator, program: &mut Program<'a>, assigns_fields: bool) {
    Arranger { allocator, assigns_fields }.visit_program(program);
}

struct Arranger<'a> {
    allocator: &'a Allocator,
    assigns_fields: bool,
}

impl<'a> VisitMut<'a> for Arranger<'a> {
    fn visit_class(&mut self, class: &mut Class<'a>) {
        walk_mut::walk_class(self, class);
        let members = &mut class.body.body;
        if !members.iter().any(|member| member.r#static() && is_decorated(member)) {
            return;
        }
        // oxc decorates in the order of the text, and tsc takes the static members last.
        members.sort_by_key(|member| member.r#static() || matches!(member, ClassElement::StaticBlock(_)));
        if !self.assigns_fields {
            return;
        }
        // oxc loses the decorators of a static field that it turns into an assignment, so a bare twin takes them.
        for index in (0..members.len()).rev() {
            if let ClassElement::PropertyDefinition(field) = &mut members[index]
                && field.r#static
                && field.value.is_some()
                && !field.decorators.is_empty()
            {
                let value = field.value.take();
                let mut assigned = field.clone_in(self.allocator);
                assigned.decorators.clear();
                assigned.value = value;
                members.insert(index + 1, ClassElement::PropertyDefinition(assigned));
            }
        }
    }
}

fn is_decorated(member: &ClassElement<'_>) -> bool {
    let ClassElement::MethodDefinition(method) = member else { return member.has_decorator() };
    member.has_decorator() || method.value.params.items.iter().any(|parameter| !parameter.decorators.is_empty())
}

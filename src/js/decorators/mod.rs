//! Lowers standard decorators and `accessor`, which oxc does not.
//!
//! Members are rewritten before TypeScript is removed, as that may move fields into the constructor. Classes are
//! rewritten after it, as a namespace can merge with a class but not with a variable.
//!
//! ```js
//! @a class A {            let A = ((state, A) => state.decorate(class extends state.Fields {
//!   @b m() {}               static [state.define(class {
//!   @c static f = 1;          #before = state.beforeFields(false, this);
//! }                           [state.member('method', false, [b], 'm')]() {}
//!                             static [state.member('field', true, [c], 'f')]() {}
//!                           })]() {}
//!                           f = state.initialValue(1, this, 1);
//!                           #after = state.afterField(1, this);
//!                         }, (decorated) => { A = decorated; }))(__sandboxDecorations('A', [a]));
//! ```
//!
//! Computed keys evaluate the decorators in the order in which they are written. Static fields belong to the class that
//! the decorators return, so they move to an outer class, whose private names the inner one can see.

mod classes;
mod legacy;
mod members;

use oxc::allocator::Allocator;
use oxc::ast::ast::{AccessorProperty, Decorator, Expression, Program};
use oxc::ast_visit::Visit;
use oxc::span::{GetSpan, Span};

pub use self::classes::lower_classes;
pub use self::legacy::arrange_static_members;
pub use self::members::lower_members;
use super::SyntaxFault;
use super::snippet::{self, HOLE};

/// Holds what `helpers/decorators.js` keeps for the class around it.
const STATE: &str = "__sandboxClass";

/// No engine runs a decorator, so one that neither we nor oxc have lowered is a mistake.
pub fn refuse_remaining(program: &Program<'_>, has_legacy_decorators: bool) -> Result<(), SyntaxFault> {
    struct Finder(Option<Span>);

    impl<'a> Visit<'a> for Finder {
        fn visit_decorator(&mut self, decorator: &Decorator<'a>) {
            self.0.get_or_insert(decorator.span);
        }

        fn visit_accessor_property(&mut self, property: &AccessorProperty<'a>) {
            self.0.get_or_insert(property.span);
        }
    }

    let mut finder = Finder(None);
    finder.visit_program(program);
    let Some(span) = finder.0 else { return Ok(()) };
    let message = if has_legacy_decorators {
        "a decorator or `accessor` is not supported here with `experimentalDecorators`"
    } else {
        "a decorator is valid here only with `experimentalDecorators` in tsconfig.json"
    };
    Err(SyntaxFault::at(program.source_text, span.start, message))
}

/// An array of the decorators' values.
fn list<'a>(allocator: &'a Allocator, decorators: Vec<Decorator<'a>>, place: Span) -> Expression<'a> {
    let code = format!("[{}]", vec![HOLE; decorators.len()].join(", "));
    let values = decorators.into_iter().map(|decorator| bound(allocator, decorator.expression)).collect();
    snippet::filled(allocator, &code, place, values)
}

/// Keeps the `this` of a decorator such as `@a.b`.
fn bound<'a>(allocator: &'a Allocator, mut decorator: Expression<'a>) -> Expression<'a> {
    let place = decorator.span();
    let Some(member) = decorator.get_inner_expression_mut().as_member_expression_mut() else { return decorator };
    let object = member.object_mut();
    if object.is_super() {
        let code = format!("__sandboxBound(this, () => {HOLE})");
        return snippet::filled(allocator, &code, place, vec![decorator]);
    }
    let owner = std::mem::replace(object, snippet::expression(allocator, "__sandboxOwner", place));
    let code = format!("__sandboxBound({HOLE}, (__sandboxOwner) => {HOLE})");
    snippet::filled(allocator, &code, place, vec![owner, decorator])
}

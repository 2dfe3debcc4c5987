//! Rewrites decorated members and `accessor` fields as plain ones.

use std::collections::HashSet;

use oxc::allocator::{Allocator, Box};
use oxc::ast::ast::{
    AccessorProperty, Class, ClassElement, Decorator, Expression, MethodDefinition, MethodDefinitionKind, Program,
    PropertyDefinition, PropertyKey,
};
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::span::{GetSpan, Span};

use super::{STATE, list};
use crate::js::SyntaxFault;
use crate::js::snippet::{self, HOLE, quoted};

/// Returns the places of the classes that [`super::lower_classes`] must then rewrite.
pub fn lower_members<'a>(allocator: &'a Allocator, program: &mut Program<'a>) -> Result<HashSet<Span>, SyntaxFault> {
    let mut finder = ClassFinder { allocator, with_state: HashSet::new(), misplaced: None };
    finder.visit_program(program);
    let Some(span) = finder.misplaced else { return Ok(finder.with_state) };
    let message =
        "an `abstract` or `declare` member can be decorated only with `experimentalDecorators` in tsconfig.json";
    Err(SyntaxFault::at(program.source_text, span.start, message))
}

struct ClassFinder<'a> {
    allocator: &'a Allocator,
    with_state: HashSet<Span>,
    misplaced: Option<Span>,
}

impl<'a> VisitMut<'a> for ClassFinder<'a> {
    fn visit_class(&mut self, class: &mut Class<'a>) {
        if class.declare {
            return;
        }
        walk_mut::walk_class(self, class);
        let has_state = !class.decorators.is_empty() || class.body.body.iter().any(needs_state);
        if has_state {
            self.with_state.insert(class.span);
        }
        let mut rewriter = MemberRewriter { allocator: self.allocator, elements: Vec::new(), members_noted: 0 };
        if has_state {
            rewriter.start(class);
        }
        for element in class.body.body.drain(..) {
            if has_state && is_only_declared(&element) {
                if element.has_decorator() {
                    self.misplaced.get_or_insert(element.span());
                }
                // They go now, as oxc wants an overload's signature to have the same key as its method.
                continue;
            }
            match element {
                ClassElement::MethodDefinition(method) if is_decorated_method(&method) => rewriter.method(method),
                ClassElement::PropertyDefinition(field) if has_state => rewriter.field(field),
                ClassElement::AccessorProperty(accessor) if !accessor.r#type.is_abstract() => {
                    rewriter.accessor(accessor.unbox());
                }
                other => rewriter.elements.push(other),
            }
        }
        class.body.body.extend(rewriter.elements);
    }
}

fn needs_state(element: &ClassElement<'_>) -> bool {
    match element {
        // The getter and the setter share a key, which is evaluated once.
        ClassElement::AccessorProperty(accessor) if accessor.key.is_expression() => true,
        other => other.has_decorator(),
    }
}

fn is_only_declared(element: &ClassElement<'_>) -> bool {
    match element {
        ClassElement::MethodDefinition(method) => method.value.body.is_none(),
        ClassElement::PropertyDefinition(field) => field.declare || field.r#type.is_abstract(),
        ClassElement::AccessorProperty(accessor) => accessor.r#type.is_abstract(),
        ClassElement::StaticBlock(_) | ClassElement::TSIndexSignature(_) => false,
    }
}

fn is_decorated_method(method: &MethodDefinition<'_>) -> bool {
    !method.decorators.is_empty() && method.kind != MethodDefinitionKind::Constructor
}

/// Builds the new body of one class.
struct MemberRewriter<'a> {
    allocator: &'a Allocator,
    elements: Vec<ClassElement<'a>>,
    members_noted: usize,
}

/// A member as `member` in `helpers/decorators.js` is told of it.
struct Noted<'a> {
    /// Among the state's `members`.
    index: usize,
    /// Evaluates the decorators and the key, and gives the key to define the member with.
    call: Expression<'a>,
}

impl<'a> MemberRewriter<'a> {
    fn start(&mut self, class: &Class<'a>) {
        for is_static in [true, false] {
            let has_decorated_methods = class.body.body.iter().any(|element| {
                matches!(element, ClassElement::MethodDefinition(method)
                    if is_decorated_method(method) && method.r#static == is_static)
            });
            if has_decorated_methods {
                self.run_among_fields(is_static, &format!("{STATE}.beforeFields({is_static}, this)"), class.span);
            }
        }
    }

    fn method(&mut self, mut method: Box<'a, MethodDefinition<'a>>) {
        let (kind, slot) = match method.kind {
            MethodDefinitionKind::Get => ("getter", "get"),
            MethodDefinitionKind::Set => ("setter", "set"),
            MethodDefinitionKind::Method | MethodDefinitionKind::Constructor => ("method", "value"),
        };
        let private_name = private_name(&method.key);
        let decorators = method.decorators.drain(..).collect();
        let Noted { index, call } = self.note(kind, method.r#static, decorators, &mut method.key);
        if let Some(name) = private_name {
            self.forward_private(&name, slot, index, method.r#static, method.span);
        }
        method.key = call.into();
        method.computed = true;
        self.elements.push(ClassElement::MethodDefinition(method));
    }

    fn field(&mut self, mut field: Box<'a, PropertyDefinition<'a>>) {
        let (is_static, place) = (field.r#static, field.span);
        let is_decorated = !field.decorators.is_empty();
        // A static field leaves the class, but its key must still be evaluated in its turn.
        let has_moving_key = is_static && field.computed;
        if !is_decorated && !has_moving_key {
            self.elements.push(ClassElement::PropertyDefinition(field));
            return;
        }
        let decorators = field.decorators.drain(..).collect();
        let Noted { index, call } = self.note("field", is_static, decorators, &mut field.key);
        self.push(is_static, &format!("[{HOLE}]() {{}}"), place, vec![call]);
        if field.key.is_expression() {
            field.key = snippet::expression(self.allocator, &format!("{STATE}.members[{index}].name"), place).into();
            field.computed = true;
        }
        if is_decorated {
            field.value = Some(self.initial_value(index, field.value.take(), place));
        }
        self.elements.push(ClassElement::PropertyDefinition(field));
        if is_decorated {
            self.run_among_fields(is_static, &format!("{STATE}.afterField({index}, this)"), place);
        }
    }

    fn accessor(&mut self, accessor: AccessorProperty<'a>) {
        let AccessorProperty { span: place, r#static: is_static, decorators, mut key, value, .. } = accessor;
        let storage = format!("#__sandboxStorage{}", self.elements.len());
        let getter = |key: &str| format!("get {key}() {{ return this.{storage}; }}");
        let setter = |key: &str| format!("set {key}(value) {{ this.{storage} = value; }}");
        let private_name = private_name(&key);

        if decorators.is_empty() && !key.is_expression() {
            let name = private_name.unwrap_or_else(|| key.static_name().unwrap_or_default().into_owned());
            // Written plainly, a getter could not be called `constructor`.
            let name = if name.starts_with('#') { name } else { format!("[{}]", quoted(&name)) };
            self.push(is_static, &getter(&name), place, Vec::new());
            self.push(is_static, &setter(&name), place, Vec::new());
            let value = value.unwrap_or_else(|| snippet::expression(self.allocator, "void 0", place));
            self.push(is_static, &format!("{storage} = {HOLE};"), place, vec![value]);
            return;
        }

        let Noted { index, call } = self.note("accessor", is_static, decorators.into_iter().collect(), &mut key);
        self.push(is_static, &getter(&format!("[{HOLE}]")), place, vec![call]);
        self.push(is_static, &setter(&format!("[{STATE}.members[{index}].key]")), place, Vec::new());
        if let Some(name) = private_name {
            self.forward_private(&name, "get", index, is_static, place);
            self.forward_private(&name, "set", index, is_static, place);
        }
        let value = self.initial_value(index, value, place);
        self.push(is_static, &format!("{storage} = {HOLE};"), place, vec![value]);
        self.run_among_fields(is_static, &format!("{STATE}.afterField({index}, this)"), place);
    }

    /// A `key` that is an expression moves into the call, and leaves a meaningless one behind.
    fn note(
        &mut self,
        kind: &str,
        is_static: bool,
        decorators: Vec<Decorator<'a>>,
        key: &mut PropertyKey<'a>,
    ) -> Noted<'a> {
        let place = key.span();
        let mut values = vec![list(self.allocator, decorators, place)];
        let last_arguments = if let Some(name) = private_name(key) {
            let access = format!("has: (o) => {name} in o, get: (o) => o.{name}, set: (o, v) => {{ o.{name} = v; }}");
            format!("{}, {{ {access} }}", quoted(&name))
        } else if let Some(expression) = key.as_expression_mut() {
            values.push(std::mem::replace(expression, snippet::expression(self.allocator, "0", place)));
            HOLE.to_owned()
        } else {
            quoted(&key.static_name().unwrap_or_default())
        };
        let code = format!("{STATE}.member('{kind}', {is_static}, {HOLE}, {last_arguments})");
        let index = self.members_noted;
        self.members_noted += 1;
        Noted { index, call: snippet::filled(self.allocator, &code, place, values) }
    }

    /// A private method cannot be replaced, so its name leads to a `slot` of what the decorators made of it.
    fn forward_private(&mut self, name: &str, slot: &str, index: usize, is_static: bool, place: Span) {
        let decorated = format!("{STATE}.members[{index}].descriptor.{slot}");
        let code = match slot {
            "get" => format!("get {name}() {{ return {decorated}.call(this); }}"),
            "set" => format!("set {name}(value) {{ {decorated}.call(this, value); }}"),
            _ => format!("get {name}() {{ return {decorated}; }}"),
        };
        self.push(is_static, &code, place, Vec::new());
    }

    fn initial_value(&self, index: usize, written: Option<Expression<'a>>, place: Span) -> Expression<'a> {
        let written = written.unwrap_or_else(|| snippet::expression(self.allocator, "void 0", place));
        snippet::filled(self.allocator, &format!("{STATE}.initialValue({index}, this, {HOLE})"), place, vec![written])
    }

    /// A private field is the one way to run code between two fields of an instance, unseen.
    fn run_among_fields(&mut self, is_static: bool, code: &str, place: Span) {
        self.push(is_static, &format!("#__sandboxStep{} = {code};", self.elements.len()), place, Vec::new());
    }

    fn push(&mut self, is_static: bool, code: &str, place: Span, values: Vec<Expression<'a>>) {
        let modifier = if is_static { "static" } else { "" };
        self.elements.extend(snippet::class_elements(self.allocator, &format!("{modifier} {code}"), place, values));
    }
}

/// With its `#`.
fn private_name(key: &PropertyKey<'_>) -> Option<String> {
    key.private_name().map(|name| format!("#{name}"))
}

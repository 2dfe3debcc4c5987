//! Adds the decorators of tsc's `emitDecoratorMetadata`.
//!
//! oxc has an option for this, but it knows one file at a time and does not look behind an alias, so it often names
//! another constructor than tsc does.

use std::sync::Arc;

use oxc::allocator::{Allocator, Box};
use oxc::ast::ast::{
    Class, ClassElement, Decorator, Expression, FormalParameters, MethodDefinition, MethodDefinitionKind, Program,
    TSType, TSTypeAnnotation, TSTypeName, TSTypeOperatorOperator,
};
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::semantic::Scoping;
use oxc::span::{GetSpan, Span};

use super::declarations::{Declarations, Declared};
use super::lookup::Lookup;
use super::shape::{NOTHING, Name, Shape};
use crate::js::snippet::{self, quoted};

/// The code of a constructor, or the place of a type that is unknown.
type Constructor = Result<String, Span>;
/// Each key after `design:`, with its value.
type Entries = Vec<(&'static str, Constructor)>;
type Annotation<'a> = Option<Box<'a, TSTypeAnnotation<'a>>>;

pub fn add<'a>(
    allocator: &'a Allocator,
    program: &mut Program<'a>,
    scoping: &Scoping,
    file: &Arc<Declarations>,
    lookup: &Lookup<'_>,
) {
    Writer { allocator, source: program.source_text, scoping, file, lookup }.visit_program(program);
}

struct Writer<'a, 's> {
    allocator: &'a Allocator,
    source: &'a str,
    scoping: &'s Scoping,
    file: &'s Arc<Declarations>,
    lookup: &'s Lookup<'s>,
}

impl<'a> VisitMut<'a> for Writer<'a, '_> {
    fn visit_class(&mut self, class: &mut Class<'a>) {
        walk_mut::walk_class(self, class);
        let entries: Vec<Entries> = class.body.body.iter().map(|member| self.of_member(member, class)).collect();
        for (member, entries) in class.body.body.iter_mut().zip(entries) {
            let decorators = self.decorators(entries, member.span());
            match member {
                ClassElement::MethodDefinition(method) => method.decorators.extend(decorators),
                ClassElement::PropertyDefinition(field) => field.decorators.extend(decorators),
                ClassElement::AccessorProperty(field) => field.decorators.extend(decorators),
                ClassElement::StaticBlock(_) | ClassElement::TSIndexSignature(_) => {}
            }
        }
        let constructor = methods(class).find(|method| method.kind.is_constructor());
        if let Some(constructor) = constructor
            && (!class.decorators.is_empty() || is_decorated(constructor))
        {
            let entries = vec![("paramtypes", self.of_parameters(&constructor.value.params))];
            let decorators = self.decorators(entries, class.span);
            class.decorators.extend(decorators);
        }
    }
}

impl<'a> Writer<'a, '_> {
    fn decorators(&self, entries: Entries, place: Span) -> Vec<Decorator<'a>> {
        let mut decorators = Vec::new();
        for (key, value) in entries {
            let value = value
                .unwrap_or_else(|span| format!("babelHelpers.unknownType({})", quoted(span.source_text(self.source))));
            let code = format!("@babelHelpers.metadata('design:{key}', {value}) class {{}}");
            if let Expression::ClassExpression(mut class) = snippet::expression(self.allocator, &code, place) {
                decorators.extend(class.decorators.pop());
            }
        }
        decorators
    }

    fn of_member(&self, member: &ClassElement<'a>, class: &Class<'a>) -> Entries {
        match member {
            ClassElement::PropertyDefinition(field) if !field.decorators.is_empty() => {
                vec![("type", self.of_annotation(&field.type_annotation))]
            }
            ClassElement::AccessorProperty(field) if !field.decorators.is_empty() => {
                vec![("type", self.of_annotation(&field.type_annotation))]
            }
            ClassElement::MethodDefinition(method) if is_decorated(method) => match method.kind {
                MethodDefinitionKind::Method => self.of_method(method),
                MethodDefinitionKind::Get | MethodDefinitionKind::Set => self.of_accessor(method, class),
                MethodDefinitionKind::Constructor => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    fn of_method(&self, method: &MethodDefinition<'a>) -> Entries {
        let function = &method.value;
        let returned = match &function.return_type {
            Some(annotation) => self.of_type(&annotation.type_annotation),
            None if function.r#async && !function.generator => Ok("Promise".to_owned()),
            None => Ok(NOTHING.to_owned()),
        };
        let parameters = self.of_parameters(&function.params);
        vec![("type", Ok("Function".to_owned())), ("paramtypes", parameters), ("returntype", returned)]
    }

    /// The setter of a pair speaks for both.
    fn of_accessor(&self, accessor: &MethodDefinition<'a>, class: &Class<'a>) -> Entries {
        let half = |kind: MethodDefinitionKind| {
            let is_same = |other: &MethodDefinition<'a>| {
                let has_same_name = other.key.name().is_some() && other.key.name() == accessor.key.name();
                other.span == accessor.span || (has_same_name && other.r#static == accessor.r#static)
            };
            methods(class).find(|other| other.kind == kind && is_same(other))
        };
        let (getter, setter) = (half(MethodDefinitionKind::Get), half(MethodDefinitionKind::Set));
        let taken = setter.and_then(|setter| setter.value.params.items.first()?.type_annotation.as_ref());
        let written = taken.or_else(|| getter?.value.return_type.as_ref());
        let own = written.map_or_else(|| Ok("Object".to_owned()), |written| self.of_type(&written.type_annotation));
        vec![("type", own), ("paramtypes", self.of_parameters(&setter.unwrap_or(accessor).value.params))]
    }

    fn of_parameters(&self, parameters: &FormalParameters<'a>) -> Constructor {
        let mut constructors = Vec::new();
        for parameter in &parameters.items {
            constructors.push(self.of_annotation(&parameter.type_annotation)?);
        }
        if let Some(rest) = &parameters.rest {
            let element = match rest.type_annotation.as_ref().map(|annotation| &annotation.type_annotation) {
                Some(TSType::TSArrayType(array)) => Some(&array.element_type),
                Some(TSType::TSTypeReference(list)) => list.type_arguments.as_ref().and_then(|it| it.params.first()),
                _ => None,
            };
            constructors.push(element.map_or_else(|| Ok("Object".to_owned()), |element| self.of_type(element))?);
        }
        Ok(format!("[{}]", constructors.join(", ")))
    }

    fn of_annotation(&self, annotation: &Annotation<'a>) -> Constructor {
        annotation.as_ref().map_or_else(|| Ok("Object".to_owned()), |written| self.of_type(&written.type_annotation))
    }

    /// tsc goes by the syntax here, and asks its checker only about names.
    fn of_type(&self, written: &TSType<'a>) -> Constructor {
        let constructor = match written {
            TSType::TSTypeReference(reference) => return self.of_name(&reference.type_name).ok_or(reference.span),
            TSType::TSUnionType(union) => return self.of_parts(union.types.iter(), false),
            TSType::TSIntersectionType(intersection) => return self.of_parts(intersection.types.iter(), true),
            TSType::TSConditionalType(it) => return self.of_parts([&it.true_type, &it.false_type].into_iter(), false),
            TSType::TSParenthesizedType(inner) => return self.of_type(&inner.type_annotation),
            TSType::TSTypeOperatorType(operation) if operation.operator == TSTypeOperatorOperator::Readonly => {
                return self.of_type(&operation.type_annotation);
            }
            TSType::TSTypePredicate(predicate) if predicate.asserts => NOTHING,
            TSType::TSTypePredicate(_) => "Boolean",
            TSType::TSConstructorType(_) => "Function",
            TSType::TSTypeLiteral(_) => "Object",
            _ => self.lookup.constructor(self.file, &Shape::of(written, self.scoping)).unwrap_or("Object"),
        };
        Ok(constructor.to_owned())
    }

    fn of_parts<'t>(&self, parts: impl Iterator<Item = &'t TSType<'a>>, is_intersection: bool) -> Constructor
    where
        'a: 't,
    {
        let mut constructors = Vec::new();
        let mut unknown = None;
        for part in parts {
            match part {
                TSType::TSNeverKeyword(_) if is_intersection => return Ok(NOTHING.to_owned()),
                TSType::TSNeverKeyword(_) => {}
                TSType::TSUnknownKeyword(_) if is_intersection => {}
                TSType::TSNullKeyword(_) | TSType::TSUndefinedKeyword(_) if !self.lookup.has_strict_nulls => {}
                _ => match self.of_type(part) {
                    Ok(constructor) => constructors.push(constructor),
                    Err(span) => unknown = unknown.or(Some(span)),
                },
            }
        }
        if constructors.iter().any(|constructor| constructor == "Object" || *constructor != constructors[0]) {
            return Ok("Object".to_owned());
        }
        match unknown {
            Some(span) => Err(span),
            None => Ok(constructors.pop().unwrap_or_else(|| NOTHING.to_owned())),
        }
    }

    fn of_name(&self, written: &TSTypeName<'a>) -> Option<String> {
        let name = Name::of_type(written, self.scoping)?;
        if name.is_global_class() {
            return Some(written.to_string());
        }
        if let Some(found) = self.lookup.find(self.file, &name)
            && matches!(found.declared(), Some(Declared::Class))
        {
            return Some(if found.is_type_only { "Function".to_owned() } else { written.to_string() });
        }
        self.lookup.constructor(self.file, &Shape::Named(name)).map(str::to_owned)
    }
}

/// Without the signatures of overloads.
fn methods<'c, 'a>(class: &'c Class<'a>) -> impl Iterator<Item = &'c MethodDefinition<'a>> {
    class.body.body.iter().filter_map(|member| match member {
        ClassElement::MethodDefinition(method) if method.value.body.is_some() => Some(&**method),
        _ => None,
    })
}

fn is_decorated(method: &MethodDefinition<'_>) -> bool {
    let parameters = &method.value.params;
    !method.decorators.is_empty()
        || parameters.items.iter().any(|parameter| !parameter.decorators.is_empty())
        || parameters.rest.as_ref().is_some_and(|rest| !rest.decorators.is_empty())
}

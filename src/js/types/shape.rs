//! A type as it is written, with only what decides its constructor in decorator metadata.

use oxc::ast::ast::{
    Expression, IdentifierReference, TSLiteral, TSSignature, TSType, TSTypeName, TSTypeOperatorOperator,
};
use oxc::semantic::{Scoping, SymbolId};

/// What metadata holds for a type with no values.
pub const NOTHING: &str = "void 0";

pub enum Shape {
    /// The code of its constructor.
    Plain(&'static str),
    /// `null` or `undefined`.
    Nullable,
    Never,
    Named(Name),
    Union(Vec<Shape>),
    Intersection(Vec<Shape>),
    /// It takes a type checker to tell.
    Computed,
}

/// Such as `a.b.c`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub root: Root,
    pub members: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Symbol(SymbolId),
    Global(String),
    /// By its specifier.
    Module(String),
}

impl Shape {
    pub fn of(written: &TSType<'_>, scoping: &Scoping) -> Self {
        let all = |parts: &[TSType<'_>]| parts.iter().map(|part| Self::of(part, scoping)).collect();
        match written {
            TSType::TSNullKeyword(_) | TSType::TSUndefinedKeyword(_) => Self::Nullable,
            TSType::TSNeverKeyword(_) => Self::Never,
            TSType::TSVoidKeyword(_) => Self::Plain(NOTHING),
            TSType::TSBooleanKeyword(_) => Self::Plain("Boolean"),
            TSType::TSStringKeyword(_) | TSType::TSTemplateLiteralType(_) => Self::Plain("String"),
            TSType::TSNumberKeyword(_) => Self::Plain("Number"),
            TSType::TSBigIntKeyword(_) => Self::Plain("BigInt"),
            TSType::TSSymbolKeyword(_) => Self::Plain("Symbol"),
            TSType::TSArrayType(_) | TSType::TSTupleType(_) => Self::Plain("Array"),
            TSType::TSFunctionType(_) => Self::Plain("Function"),
            TSType::TSTypeLiteral(literal) if has_call_signature(&literal.members) => Self::Plain("Function"),
            TSType::TSTypeLiteral(_)
            | TSType::TSMappedType(_)
            | TSType::TSConstructorType(_)
            | TSType::TSObjectKeyword(_)
            | TSType::TSAnyKeyword(_)
            | TSType::TSUnknownKeyword(_) => Self::Plain("Object"),
            TSType::TSLiteralType(literal) => Self::Plain(literal_constructor(&literal.literal)),
            TSType::TSTypeReference(reference) => {
                Name::of_type(&reference.type_name, scoping).map_or(Self::Computed, Self::Named)
            }
            TSType::TSUnionType(union) => Self::Union(all(&union.types)),
            TSType::TSIntersectionType(intersection) => Self::Intersection(all(&intersection.types)),
            TSType::TSParenthesizedType(inner) => Self::of(&inner.type_annotation, scoping),
            TSType::TSTypeOperatorType(operation) if operation.operator == TSTypeOperatorOperator::Readonly => {
                Self::of(&operation.type_annotation, scoping)
            }
            _ => Self::Computed,
        }
    }
}

impl Name {
    pub fn of_identifier(identifier: &IdentifierReference<'_>, scoping: &Scoping) -> Self {
        let symbol = identifier.reference_id.get().and_then(|reference| scoping.get_reference(reference).symbol_id());
        let root = symbol.map_or_else(|| Root::Global(identifier.name.to_string()), Root::Symbol);
        Self { root, members: Vec::new() }
    }

    pub fn of_type(name: &TSTypeName<'_>, scoping: &Scoping) -> Option<Self> {
        match name {
            TSTypeName::IdentifierReference(identifier) => Some(Self::of_identifier(identifier, scoping)),
            TSTypeName::QualifiedName(name) => Some(Self::of_type(&name.left, scoping)?.member(&name.right.name)),
            TSTypeName::ThisExpression(_) => None,
        }
    }

    pub fn of_expression(expression: &Expression<'_>, scoping: &Scoping) -> Option<Self> {
        if let Expression::Identifier(identifier) = expression {
            return Some(Self::of_identifier(identifier, scoping));
        }
        let access = expression.as_member_expression()?;
        let member = access.static_property_name()?;
        Some(Self::of_expression(access.object(), scoping)?.member(member))
    }

    pub fn of_symbol(symbol: SymbolId) -> Self {
        Self { root: Root::Symbol(symbol), members: Vec::new() }
    }

    pub fn of_module(specifier: &str) -> Self {
        Self { root: Root::Module(specifier.to_owned()), members: Vec::new() }
    }

    pub fn member(mut self, name: &str) -> Self {
        self.members.push(name.to_owned());
        self
    }
}

pub fn has_call_signature(members: &[TSSignature<'_>]) -> bool {
    members.iter().any(|member| matches!(member, TSSignature::TSCallSignatureDeclaration(_)))
}

fn literal_constructor(literal: &TSLiteral<'_>) -> &'static str {
    match literal {
        TSLiteral::BooleanLiteral(_) => "Boolean",
        TSLiteral::StringLiteral(_) | TSLiteral::TemplateLiteral(_) => "String",
        TSLiteral::BigIntLiteral(_) => "BigInt",
        TSLiteral::UnaryExpression(signed) if signed.argument.is_big_int_literal() => "BigInt",
        TSLiteral::NumericLiteral(_) | TSLiteral::UnaryExpression(_) => "Number",
    }
}

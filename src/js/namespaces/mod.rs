//! Makes the exports of a namespace shared, as tsc does.
//!
//! oxc turns each block of a namespace into a function of the namespace's object, and copies the exports onto that. In
//! tsc's output an exported variable is the property itself, and every block sees what the others export.
//!
//! ```js
//! namespace N { export let a = 1 }        (function (_N) { _N.a = 1 })(N || (N = {}));
//! namespace N { a++ }                     (function (_N2) { _N2.a++ })(N || (N = {}));
//! ```

mod sharing;

use std::collections::{HashMap, HashSet};

use oxc::ast::ast::{Declaration, Program, Statement, TSNamespaceDeclaration, TSNamespaceDeclarationBody};
use oxc::semantic::Scoping;
use oxc::span::Span;

pub use self::sharing::share_exports;

/// What a file's namespaces export. It is read before oxc removes them, and their places tell them afterwards.
#[derive(Default)]
pub struct Namespaces {
    blocks: HashMap<Span, Block>,
    /// The values that all blocks of a namespace export together.
    exports: HashMap<Identity, HashSet<String>>,
    exported_enums: HashMap<Span, String>,
}

struct Block {
    namespace: Identity,
    exported_variables: HashSet<String>,
}

/// Blocks with the same identity are one namespace.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Identity {
    /// The block that it is private to, unless that is the file.
    private_to: Option<Span>,
    names: Vec<String>,
}

impl Namespaces {
    pub fn of_program(program: &Program<'_>, scoping: &Scoping) -> Self {
        let mut namespaces = Self::default();
        for statement in &program.body {
            if let Some((Declaration::TSNamespaceDeclaration(namespace), _)) = declaration_in(statement) {
                namespaces.read(namespace, Identity::default(), false, scoping);
            }
        }
        namespaces
    }

    /// `identity` is that of what holds the namespace.
    fn read(
        &mut self,
        block: &TSNamespaceDeclaration<'_>,
        mut identity: Identity,
        is_ambient: bool,
        scoping: &Scoping,
    ) {
        identity.names.push(block.id.name.to_string());
        let is_ambient = is_ambient || block.declare;
        let (mut exported_variables, mut exports) = (HashSet::new(), HashSet::new());
        match &block.body {
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                if scoping.symbol_flags(inner.id.symbol_id()).is_value() {
                    exports.insert(inner.id.name.to_string());
                }
                self.read(inner, identity.clone(), is_ambient, scoping);
            }
            TSNamespaceDeclarationBody::TSModuleBlock(body) => {
                for (declaration, has_keyword) in body.body.iter().filter_map(declaration_in) {
                    let is_exported = has_keyword || is_ambient;
                    if let Declaration::TSNamespaceDeclaration(inner) = declaration {
                        let private = Identity { private_to: Some(block.span), names: Vec::new() };
                        self.read(inner, if is_exported { identity.clone() } else { private }, is_ambient, scoping);
                    }
                    if !is_exported {
                        continue;
                    }
                    if let Declaration::VariableDeclaration(variables) = declaration {
                        let ids = variables.declarations.iter().flat_map(|it| it.id.get_binding_identifiers());
                        exported_variables.extend(ids.map(|id| id.name.to_string()));
                    } else if let Some(id) = declaration.id()
                        && scoping.symbol_flags(id.symbol_id()).can_be_referenced_by_value()
                    {
                        exports.insert(id.name.to_string());
                    }
                    if let Declaration::TSEnumDeclaration(inner) = declaration {
                        self.exported_enums.insert(inner.span, inner.id.name.to_string());
                    }
                }
            }
        }
        exports.extend(exported_variables.iter().cloned());
        self.exports.entry(identity.clone()).or_default().extend(exports);
        self.blocks.insert(block.span, Block { namespace: identity, exported_variables });
    }
}

/// Also tells whether `export` stands before it.
fn declaration_in<'s, 'a>(statement: &'s Statement<'a>) -> Option<(&'s Declaration<'a>, bool)> {
    match statement {
        Statement::ExportDeclaration(export) => Some((&export.declaration, true)),
        _ => Some((statement.as_declaration()?, false)),
    }
}

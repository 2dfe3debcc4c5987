//! Turns the syntax of ES modules into CommonJS.
//!
//! ```js
//! import { a } from './a';        __sandboxExport('b', () => b);
//! export const b = a();           const __sandboxModule0 = require('./a');
//!                                 const b = (0, __sandboxModule0.a)();
//! ```

mod declarations;
mod expressions;

use oxc::allocator::Allocator;
use oxc::ast::ast::Program;
use oxc::ast_visit::VisitMut;
use oxc::semantic::{Scoping, SemanticBuilder, SymbolFlags};

use self::declarations::DeclarationRewriter;
use self::expressions::ExpressionRewriter;
use super::CompilerSettings;
use super::SyntaxFault;
use super::snippet::quoted;

/// Of the function whose body a CommonJS file is.
pub const PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

const EXPORT_HELPERS: &str = include_str!("../helpers/exports.js");
const IMPORT_HELPERS: &str = include_str!("../helpers/imports.js");
const META_HELPERS: &str = include_str!("../helpers/meta.js");

pub struct Rewritten {
    /// Whole lines of code that must run before the program.
    pub prelude: String,
    /// The names to print the program with.
    pub scoping: Scoping,
}

/// `program` holds no TypeScript. If it is no module, only its `import()` calls change.
pub fn rewrite<'a>(
    allocator: &'a Allocator,
    program: &mut Program<'a>,
    is_module: bool,
    settings: &CompilerSettings,
) -> Result<Rewritten, SyntaxFault> {
    let mut scoping = SemanticBuilder::new().build(program).semantic.into_scoping();
    rename_clashes_with_parameters(&mut scoping, is_module);

    let mut declarations = DeclarationRewriter::new(allocator, &scoping, settings);
    declarations.rewrite(program);
    let mut expressions = ExpressionRewriter::new(allocator, &scoping, &declarations.imports, is_module);
    expressions.visit_program(program);
    if let Some(span) = expressions.assignment_to_import {
        return Err(SyntaxFault::at(program.source_text, span.start, "cannot assign to an import"));
    }

    let mut prelude = String::new();
    if declarations.calls_import_helpers || expressions.calls_import_helpers {
        prelude += IMPORT_HELPERS;
    }
    if expressions.reads_import_meta {
        prelude += META_HELPERS;
    }
    if is_module {
        prelude += EXPORT_HELPERS;
    }
    // Before anything is required, so that a module in a cycle finds every export, and can call the hoisted functions.
    for (name, value) in declarations.exports() {
        prelude += &format!("__sandboxExport({}, () => {value});\n", quoted(&name));
    }
    Ok(Rewritten { prelude, scoping })
}

/// A module may declare its own `require` or `__dirname`. In a script, a `var` of that name is the parameter itself.
fn rename_clashes_with_parameters(scoping: &mut Scoping, is_module: bool) {
    for name in PARAMETERS {
        let Some(symbol) = scoping.get_root_binding(name.into()) else { continue };
        let is_lexical = scoping.symbol_flags(symbol).intersects(SymbolFlags::BlockScopedVariable | SymbolFlags::Class);
        if is_module || is_lexical {
            scoping.set_symbol_name(symbol, format!("__sandboxOwn_{name}").as_str().into());
        }
    }
}

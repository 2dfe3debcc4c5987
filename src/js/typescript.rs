//! Removes from a tree what engines do not run: TypeScript, JSX, legacy decorators and `using`.

use std::path::Path;

use oxc::allocator::Allocator;
use oxc::ast::ast::Program;
use oxc::semantic::SemanticBuilder;
use oxc::transformer::Transformer;

use super::namespaces::{self, Namespaces};
use super::parse::first_error;
use super::{CompilerSettings, SyntaxFault, decorators};

/// The object whose functions oxc's output calls. `helpers/lowering.js` defines it.
const HELPERS_NAME: &str = "babelHelpers";
const HELPERS: &str = include_str!("helpers/lowering.js");

/// Returns the code that must run before the program.
pub fn lower<'a>(
    allocator: &'a Allocator,
    program: &mut Program<'a>,
    path: &Path,
    settings: &CompilerSettings,
) -> Result<&'static str, SyntaxFault> {
    let analysed = SemanticBuilder::new_compiler().with_enum_eval(true).with_check_syntax_error(true).build(program);
    first_error(&analysed.diagnostics, program.source_text)?;
    let mut scoping = analysed.semantic.into_scoping();
    if settings.has_legacy_decorators {
        let assigns_fields = program.source_type.is_typescript() && settings.assigns_class_fields();
        decorators::arrange_static_members(allocator, program, assigns_fields);
        scoping = SemanticBuilder::new_compiler().with_enum_eval(true).build(program).semantic.into_scoping();
    }
    let namespaces = Namespaces::of_program(program, &scoping);
    let lowered = Transformer::new(allocator, path, &settings.transform_options()).build_with_scoping(scoping, program);
    first_error(&lowered.diagnostics, program.source_text)?;
    namespaces::share_exports(allocator, program, &namespaces);
    let calls_helpers = lowered.scoping.root_unresolved_references().keys().any(|name| name.as_str() == HELPERS_NAME);
    Ok(if calls_helpers { HELPERS } else { "" })
}

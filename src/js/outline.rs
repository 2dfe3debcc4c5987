//! What a file loads and what kind of module it is, from its syntax tree.

use std::path::Path;

use indexmap::IndexSet;
use oxc::allocator::Allocator;
use oxc::ast::ast::{
    ArrowFunctionExpression, AwaitExpression, CallExpression, Expression, ForOfStatement, Function, ImportExpression,
    ImportMeta, ModuleDeclaration, Program, Statement, VariableDeclaration, VariableDeclarationKind,
};
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::ScopeFlags;

use super::commonjs::PARAMETERS;
use super::{CompilerSettings, SyntaxFault, nesting, parse, typescript};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// The literal names in `import`, `export … from`, `import()`, `require()` and `require.resolve()`, each once and
    /// in order. Imports that TypeScript drops by default, as no value of theirs is used, are left out.
    pub specifiers: Vec<String>,
    pub has_computed_specifiers: bool,
    /// Whether Node takes the file for an ES module when no extension or `package.json` says what it is.
    pub has_module_syntax: bool,
    pub awaits_at_top_level: bool,
}

pub fn outline(path: &Path, text: &str) -> Result<Outline, SyntaxFault> {
    nesting::with_stack_for(text, || {
        let allocator = Allocator::default();
        let source_type = parse::source_type(path);
        let mut program = parse::parse(&allocator, text, source_type)?;
        if source_type.is_typescript() {
            typescript::lower(&allocator, &mut program, path, &CompilerSettings::default())?;
        }
        let mut outline = of_program(&program);
        if source_type.is_javascript() && source_type.is_unambiguous() {
            outline.has_module_syntax |= program.body.iter().any(redeclares_parameter);
        }
        Ok(outline)
    })
}

/// `program` holds no TypeScript.
pub(super) fn of_program(program: &Program<'_>) -> Outline {
    let mut reader = OutlineReader::default();
    reader.visit_program(program);
    Outline { specifiers: reader.specifiers.into_iter().collect(), ..reader.outline }
}

/// `const require = …` is an error in CommonJS, so Node tries such a file again as an ES module.
fn redeclares_parameter(statement: &Statement<'_>) -> bool {
    let Statement::VariableDeclaration(declaration) = statement else { return false };
    let mut names = declaration.declarations.iter().flat_map(|declarator| declarator.id.get_binding_identifiers());
    declaration.kind != VariableDeclarationKind::Var && names.any(|name| PARAMETERS.contains(&name.name.as_str()))
}

#[derive(Default)]
struct OutlineReader {
    outline: Outline,
    specifiers: IndexSet<String>,
    function_depth: usize,
}

impl OutlineReader {
    fn note_specifier(&mut self, argument: Option<&Expression<'_>>) {
        let literal = match argument {
            Some(Expression::StringLiteral(string)) => Some(string.value),
            Some(Expression::TemplateLiteral(template)) => template.single_quasi(),
            _ => None,
        };
        if let Some(name) = literal {
            self.specifiers.insert(name.to_string());
        } else {
            self.outline.has_computed_specifiers = true;
        }
    }

    fn note_await(&mut self) {
        if self.function_depth == 0 {
            self.outline.awaits_at_top_level = true;
            self.outline.has_module_syntax = true;
        }
    }
}

impl<'a> Visit<'a> for OutlineReader {
    fn visit_module_declaration(&mut self, declaration: &ModuleDeclaration<'a>) {
        self.outline.has_module_syntax = true;
        let source = match declaration {
            ModuleDeclaration::ImportDeclaration(import) => &import.source,
            ModuleDeclaration::ExportAllDeclaration(export) => &export.source,
            ModuleDeclaration::ExportFromDeclaration(export) => &export.source,
            _ => return walk::walk_module_declaration(self, declaration),
        };
        self.specifiers.insert(source.value.to_string());
    }

    fn visit_import_meta(&mut self, _: &ImportMeta) {
        self.outline.has_module_syntax = true;
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        self.note_specifier(Some(&import.source));
        walk::walk_import_expression(self, import);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        let loads =
            call.callee.is_specific_id("require") || call.callee.is_specific_member_access("require", "resolve");
        if loads && let Some(argument) = call.arguments.first() {
            self.note_specifier(argument.as_expression());
        }
        walk::walk_call_expression(self, call);
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        self.function_depth += 1;
        walk::walk_function(self, function, flags);
        self.function_depth -= 1;
    }

    fn visit_arrow_function_expression(&mut self, function: &ArrowFunctionExpression<'a>) {
        self.function_depth += 1;
        walk::walk_arrow_function_expression(self, function);
        self.function_depth -= 1;
    }

    fn visit_await_expression(&mut self, expression: &AwaitExpression<'a>) {
        self.note_await();
        walk::walk_await_expression(self, expression);
    }

    fn visit_for_of_statement(&mut self, statement: &ForOfStatement<'a>) {
        if statement.r#await {
            self.note_await();
        }
        walk::walk_for_of_statement(self, statement);
    }

    fn visit_variable_declaration(&mut self, declaration: &VariableDeclaration<'a>) {
        if declaration.kind == VariableDeclarationKind::AwaitUsing {
            self.note_await();
        }
        walk::walk_variable_declaration(self, declaration);
    }
}

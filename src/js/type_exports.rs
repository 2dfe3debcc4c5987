//! Finds the types among what a TypeScript module exports of other modules.
//!
//! tsc drops `export { T } from './types'` if `T` is only a type. oxc sees one file at a time and keeps it, and an ES
//! module that exports what is not there does not link.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use oxc::ast::ast::{ExportDefaultDeclarationKind, ExportSpecifier, ImportDeclarationSpecifier, Program, Statement};
use oxc::semantic::{SemanticBuilder, SymbolFlags};

use super::parse;

/// Returns `text` with `type` before each such name, so its lines stay the same. `resolve` gives the file that a
/// specifier means in another file, and `read` gives a file's text.
pub fn mark_reexported_types(
    path: &str,
    mut text: String,
    resolve: &dyn Fn(&str, &str) -> Option<String>,
    read: &dyn Fn(&str) -> String,
) -> String {
    let exports = Exports::of_file(path, || text.clone());
    let mut search = Search { resolve, read, files: HashMap::new() };
    for forwarded in exports.forwarded.iter().rev() {
        if search.is_type(path, &forwarded.specifier, &forwarded.imported) {
            text.insert_str(forwarded.offset, "type ");
        }
    }
    text
}

#[derive(Default)]
struct Exports {
    types: HashSet<String>,
    values: HashSet<String>,
    /// In the order of the text.
    forwarded: Vec<Forwarded>,
    /// The specifiers of `export *`.
    stars: Vec<String>,
}

/// An export of what another module exports.
struct Forwarded {
    exported: String,
    specifier: String,
    imported: String,
    offset: usize,
}

struct Search<'s> {
    resolve: &'s dyn Fn(&str, &str) -> Option<String>,
    read: &'s dyn Fn(&str) -> String,
    files: HashMap<String, Rc<Exports>>,
}

impl Search<'_> {
    fn is_type(&mut self, importer: &str, specifier: &str, name: &str) -> bool {
        let mut waiting = Vec::from_iter((self.resolve)(specifier, importer).map(|file| (file, name.to_owned())));
        let mut seen = HashSet::new();
        let mut has_found_type = false;
        while let Some((file, name)) = waiting.pop() {
            if !seen.insert((file.clone(), name.clone())) {
                continue;
            }
            let exports = self.exports_of(&file);
            let mut follow = |specifier: &str, name: &str| {
                waiting.extend((self.resolve)(specifier, &file).map(|next| (next, name.to_owned())));
            };
            if exports.values.contains(&name) {
                return false;
            } else if let Some(forwarded) = exports.forwarded.iter().find(|forwarded| forwarded.exported == name) {
                follow(&forwarded.specifier, &forwarded.imported);
            } else if exports.types.contains(&name) {
                has_found_type = true;
            } else {
                exports.stars.iter().for_each(|specifier| follow(specifier, &name));
            }
        }
        has_found_type
    }

    fn exports_of(&mut self, file: &str) -> Rc<Exports> {
        let read = || Rc::new(Exports::of_file(file, || (self.read)(file)));
        Rc::clone(self.files.entry(file.to_owned()).or_insert_with(read))
    }
}

impl Exports {
    /// JavaScript has no types, and a file with a mistake reports it when it is converted.
    fn of_file(file: &str, text: impl FnOnce() -> String) -> Self {
        let path = Path::new(file);
        if !parse::source_type(path).is_typescript() {
            return Self::default();
        }
        parse::inspect(path, &text(), Self::of_program).unwrap_or_default()
    }

    fn of_program(program: &Program<'_>) -> Self {
        let scoping = SemanticBuilder::new().build(program).semantic.into_scoping();
        let is_value = |name: &str| {
            let flags = scoping.get_root_binding(name.into()).map(|symbol| scoping.symbol_flags(symbol));
            flags.is_none_or(|flags| {
                let is_inlined = flags.contains(SymbolFlags::ConstEnum | SymbolFlags::Ambient);
                flags.intersects(SymbolFlags::Value | SymbolFlags::Import) && !is_inlined
            })
        };
        let imports = imported_values(program);
        let mut exports = Self::default();
        for statement in &program.body {
            match statement {
                Statement::ExportDeclaration(export) => {
                    // A variable is no type, and if a type shares its name, `is_value` tells.
                    if let Some(id) = export.declaration.id() {
                        exports.add(&id.name, is_value(&id.name));
                    }
                }
                Statement::ExportDefaultDeclaration(export) => match &export.declaration {
                    ExportDefaultDeclarationKind::TSInterfaceDeclaration(_) => exports.add("default", false),
                    ExportDefaultDeclarationKind::Identifier(id) => exports.add("default", is_value(&id.name)),
                    _ => exports.add("default", true),
                },
                Statement::ExportNamedDeclaration(export) => {
                    for name in &export.specifiers {
                        let local = name.local.name();
                        if export.export_kind.is_type() || name.export_kind.is_type() {
                            exports.add(&name.exported.name(), false);
                        } else if let Some((specifier, imported)) = imports.get(local.as_str()) {
                            exports.forward(name, specifier, imported);
                        } else {
                            exports.add(&name.exported.name(), is_value(&local));
                        }
                    }
                }
                Statement::ExportFromDeclaration(export) => {
                    for name in &export.specifiers {
                        if export.export_kind.is_type() || name.export_kind.is_type() {
                            exports.add(&name.exported.name(), false);
                        } else {
                            exports.forward(name, &export.source.value, &name.local.name());
                        }
                    }
                }
                Statement::ExportAllDeclaration(export) => match &export.exported {
                    Some(name) => exports.add(&name.name(), !export.export_kind.is_type()),
                    None => exports.stars.push(export.source.value.to_string()),
                },
                _ => {}
            }
        }
        exports
    }

    fn add(&mut self, name: &str, is_value: bool) {
        if is_value {
            self.values.insert(name.to_owned());
        } else {
            self.types.insert(name.to_owned());
        }
    }

    fn forward(&mut self, name: &ExportSpecifier<'_>, specifier: &str, imported: &str) {
        self.forwarded.push(Forwarded {
            exported: name.exported.name().to_string(),
            specifier: specifier.to_owned(),
            imported: imported.to_owned(),
            offset: name.span.start as usize,
        });
    }
}

/// By local name, the specifier and the export of each import that is not marked as a type.
fn imported_values(program: &Program<'_>) -> HashMap<String, (String, String)> {
    let mut imports = HashMap::new();
    for statement in &program.body {
        let Statement::ImportDeclaration(import) = statement else { continue };
        if import.import_kind.is_type() {
            continue;
        }
        for name in import.specifiers.iter().flatten() {
            let imported = match name {
                ImportDeclarationSpecifier::ImportSpecifier(named) if named.import_kind.is_type() => continue,
                ImportDeclarationSpecifier::ImportSpecifier(named) => named.imported.name().to_string(),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => "default".to_owned(),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => continue,
            };
            imports.insert(name.local().name.to_string(), (import.source.value.to_string(), imported));
        }
    }
    imports
}

//! Respells import assertions, which Node had before version 22, as the import attributes that the engine knows.

use std::path::Path;

use oxc::ast::ast::{
    ExportAllDeclaration, ExportFromDeclaration, Expression, ImportDeclaration, ImportExpression, StringLiteral,
    WithClause,
};
use oxc::ast_visit::{Visit, walk};
use oxc::span::{GetSpan, Span};

use super::parse;

const OLD_WORD: &str = "assert";
/// Of the same length, so that all else keeps its line and column.
const NEW_WORD: &str = "with  ";

/// A text with a mistake stays as it is, for the engine to report.
pub fn respell_import_assertions(path: &Path, mut text: String) -> String {
    if !may_have_assertion(&text) {
        return text;
    }
    let found = parse::inspect(path, &text, |program| {
        let mut finder = Finder::default();
        finder.visit_program(program);
        finder
    });
    let Finder { keywords, keys } = found.unwrap_or_default();
    for span in keywords {
        let respelled = span.source_text(&text).replace(OLD_WORD, NEW_WORD);
        text.replace_range(span.start as usize..span.end as usize, &respelled);
    }
    for span in keys {
        let width = span.size() as usize;
        text.replace_range(span.start as usize..span.end as usize, &format!("{NEW_WORD:width$}"));
    }
    text
}

/// Many packages call a function of that name, and should not pay for a parse.
fn may_have_assertion(text: &str) -> bool {
    let starts_clause = |(index, _): (usize, &str)| {
        text[index + OLD_WORD.len()..].trim_start_matches(['"', '\'']).trim_start().starts_with(['{', ':', '/'])
    };
    text.match_indices(OLD_WORD).any(starts_clause)
}

#[derive(Default)]
struct Finder {
    /// Each holds the keyword of a declaration, with the spaces and comments around it.
    keywords: Vec<Span>,
    /// The keys in the options of `import()`.
    keys: Vec<Span>,
}

impl Finder {
    fn note_clause(&mut self, source: &StringLiteral<'_>, clause: Option<&WithClause<'_>>) {
        self.keywords.extend(clause.map(|clause| Span::new(source.span.end, clause.span.start)));
    }
}

impl<'a> Visit<'a> for Finder {
    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        self.note_clause(&import.source, import.with_clause.as_deref());
    }

    fn visit_export_from_declaration(&mut self, export: &ExportFromDeclaration<'a>) {
        self.note_clause(&export.source, export.with_clause.as_deref());
    }

    fn visit_export_all_declaration(&mut self, export: &ExportAllDeclaration<'a>) {
        self.note_clause(&export.source, export.with_clause.as_deref());
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        if let Some(Expression::ObjectExpression(options)) = &import.options {
            let properties = || options.properties.iter().filter_map(|property| property.as_property());
            if !properties().any(|property| property.key.is_specific_static_name("with")) {
                let old = properties().filter(|it| !it.shorthand && it.key.is_specific_static_name(OLD_WORD));
                self.keys.extend(old.filter(|property| !property.computed).map(|property| property.key.span()));
            }
        }
        walk::walk_import_expression(self, import);
    }
}

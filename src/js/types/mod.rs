//! The little that tsc's output takes from types: the values of ambient `const enum`s, and decorator metadata.
//!
//! Names are followed from file to file. Nothing is inferred, so a type that takes a checker to work out is unknown.

mod constants;
mod declarations;
mod lookup;
mod metadata;
mod shape;

use std::path::Path;
use std::sync::Arc;

use oxc::allocator::Allocator;
use oxc::ast::ast::Program;

pub use self::declarations::Declarations;
use self::lookup::Lookup;
use super::{CompilerSettings, SyntaxFault};

/// The other files of a program.
pub trait Neighbours: Sync {
    /// What the TypeScript source or declaration file declares that `specifier` means in the file `importer`.
    fn declarations(&self, specifier: &str, importer: &Path) -> Option<Arc<Declarations>>;
}

/// For a file that is converted alone.
pub struct NoNeighbours;

impl Neighbours for NoNeighbours {
    fn declarations(&self, _: &str, _: &Path) -> Option<Arc<Declarations>> {
        None
    }
}

/// Writes into `program` what follows from its types, before they are removed.
pub fn apply<'a>(
    allocator: &'a Allocator,
    program: &mut Program<'a>,
    path: &Path,
    settings: &CompilerSettings,
    neighbours: &dyn Neighbours,
) -> Result<(), SyntaxFault> {
    let (declarations, scoping) = Declarations::of_program(path, program);
    let file = Arc::new(declarations);
    let lookup = Lookup { neighbours, enters_packages: false, has_strict_nulls: settings.has_strict_nulls };
    // Any `a.b` on an import may be a constant, and the declarations of packages are too large to read for that.
    constants::inline(allocator, program, &scoping, &file, &lookup)?;
    if settings.reads_declarations() {
        metadata::add(allocator, program, &scoping, &file, &Lookup { enters_packages: true, ..lookup });
    }
    Ok(())
}

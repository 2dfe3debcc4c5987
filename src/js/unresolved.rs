//! Why a specifier leads to no file, in Node's words.

use std::fmt::Display;
use std::path::Path;

use oxc_resolver::ResolveError;

/// Node's code and message, without the importing file or the require stack that Node appends.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Unresolved {
    pub code: &'static str,
    pub message: String,
}

impl Unresolved {
    /// Whether nothing is there, as opposed to something that may not be loaded.
    pub fn is_missing(&self) -> bool {
        matches!(self.code, "MODULE_NOT_FOUND" | "ERR_MODULE_NOT_FOUND")
    }

    pub(super) fn missing_for_require(name: impl Display) -> Self {
        Self { code: "MODULE_NOT_FOUND", message: format!("Cannot find module '{name}'") }
    }

    pub(super) fn missing_for_import(name: impl Display) -> Self {
        Self { code: "ERR_MODULE_NOT_FOUND", message: format!("Cannot find module '{name}'") }
    }

    pub(super) fn missing_package(name: impl Display) -> Self {
        Self { code: "ERR_MODULE_NOT_FOUND", message: format!("Cannot find package '{name}'") }
    }

    pub(super) fn folder_import(folder: &Path) -> Self {
        let message = format!("Directory import '{}' is not supported resolving ES modules", folder.display());
        Self { code: "ERR_UNSUPPORTED_DIR_IMPORT", message }
    }

    pub(super) fn invalid_specifier(specifier: &str, reason: &str) -> Self {
        Self { code: "ERR_INVALID_MODULE_SPECIFIER", message: format!("Invalid module \"{specifier}\" {reason}") }
    }

    pub(super) fn unsupported_scheme(scheme: &str) -> Self {
        let message = format!(
            "Only URLs with a scheme in: file, data, and node are supported by the default ESM loader. \
             Received protocol '{scheme}:'"
        );
        Self { code: "ERR_UNSUPPORTED_ESM_URL_SCHEME", message }
    }

    pub(super) fn invalid_manifest(manifest: &Path) -> Self {
        Self { code: "ERR_INVALID_PACKAGE_CONFIG", message: format!("Invalid package config {}.", manifest.display()) }
    }

    pub(super) fn undefined_import(specifier: &str, manifest: Option<&Path>) -> Self {
        let mut message = format!("Package import specifier \"{specifier}\" is not defined");
        if let Some(manifest) = manifest {
            message += &format!(" in package {}", manifest.display());
        }
        Self { code: "ERR_PACKAGE_IMPORT_NOT_DEFINED", message }
    }

    fn not_exported(specifier: &str, manifest: &Path) -> Self {
        let manifest = manifest.display();
        let message = match super::resolve::split_package(specifier) {
            (_, "") => format!("No \"exports\" main defined in {manifest}"),
            (_, subpath) => format!("Package subpath '.{subpath}' is not defined by \"exports\" in {manifest}"),
        };
        Self { code: "ERR_PACKAGE_PATH_NOT_EXPORTED", message }
    }

    fn invalid_target(specifier: &str, target: &str, key: &str, manifest: &Path) -> Self {
        let field = if specifier.starts_with('#') { "imports" } else { "exports" };
        let what = match key {
            "." => format!("main target \"{target}\" defined"),
            _ => format!("target \"{target}\" defined for '{key}'"),
        };
        let message = format!("Invalid \"{field}\" {what} in the package config {}", manifest.display());
        Self { code: "ERR_INVALID_PACKAGE_TARGET", message }
    }

    /// A missing file is reported as `require` does.
    pub(super) fn from_resolver(error: ResolveError, specifier: &str) -> Self {
        match error {
            ResolveError::PackagePathNotExported { package_json_path, .. } if specifier.starts_with('#') => {
                Self::undefined_import(specifier, Some(&package_json_path))
            }
            ResolveError::PackagePathNotExported { package_json_path, .. } => {
                Self::not_exported(specifier, &package_json_path)
            }
            ResolveError::PackageImportNotDefined(_, manifest) => Self::undefined_import(specifier, Some(&manifest)),
            ResolveError::InvalidPackageTarget(target, key, manifest) => {
                Self::invalid_target(specifier, &target, &key, &manifest)
            }
            ResolveError::InvalidModuleSpecifier(..) => {
                Self::invalid_specifier(specifier, "is not a valid internal imports specifier name")
            }
            ResolveError::Json(error) => Self::invalid_manifest(&error.path),
            ResolveError::InvalidPackageConfig(manifest)
            | ResolveError::InvalidPackageConfigDefault(manifest)
            | ResolveError::InvalidPackageConfigDirectory(manifest) => Self::invalid_manifest(&manifest),
            // Node also takes a file that it cannot reach, as through a circle of links, to be missing.
            _ => Self::missing_for_require(specifier),
        }
    }
}

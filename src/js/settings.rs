//! The options of `tsconfig.json` that change what a source does.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use oxc::transformer::{HelperLoaderMode, JsxOptions, JsxRuntime, TransformOptions};
use oxc_resolver::{CompilerOptions, ResolveError, ResolveOptions};
use serde::{Deserialize, Serialize};

/// Below ES2022, TypeScript assigns class fields instead of defining them.
const TARGETS_WITHOUT_FIELDS: [&str; 10] =
    ["es3", "es5", "es6", "es2015", "es2016", "es2017", "es2018", "es2019", "es2020", "es2021"];
/// With no `target`, tsc takes ES5, unless `module` is one of these.
const MODULES_WITH_FIELDS: [&str; 4] = ["node16", "node18", "node20", "nodenext"];

/// The default is that of a project with no `tsconfig.json`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct CompilerSettings {
    pub(super) has_legacy_decorators: bool,
    pub(super) is_always_strict: bool,
    /// As without tsc's `esModuleInterop`: `import * as x` is the module itself, and `import x` is its `default`.
    pub(super) lacks_interop: bool,
    /// Whether imports run before all other statements, if `module` says. tsc's CommonJS leaves them where they stand.
    pub(super) hoists_imports: Option<bool>,
    pub(super) emits_metadata: bool,
    pub(super) has_strict_nulls: bool,
    /// `useDefineForClassFields`, or else what `target` implies. `None` if there is neither.
    defines_class_fields: Option<bool>,
    assigns_class_fields_by_default: bool,
    keeps_unused_imports: bool,
    has_automatic_jsx: bool,
    jsx_factory: Option<String>,
    jsx_fragment_factory: Option<String>,
    jsx_import_source: Option<String>,
}

impl CompilerSettings {
    /// Reads the `tsconfig.json` in the folder `project`, with the files that it extends. Also returns the files that
    /// the settings follow from, with those that were looked for and are not there.
    pub fn read(project: &Path) -> Result<(Self, Vec<PathBuf>)> {
        let file = std::path::absolute(project.join("tsconfig.json"))?;
        if !file.is_file() {
            return Ok((Self::default(), vec![file]));
        }
        let resolver = oxc_resolver::Resolver::new(ResolveOptions { node_path: false, ..ResolveOptions::default() });
        let config = resolver.resolve_tsconfig(&file).with_context(|| format!("cannot read `{}`", file.display()))?;
        let mut files = vec![file];
        files.extend_from_slice(config.extended_paths());
        for diagnostic in config.diagnostics() {
            if let ResolveError::TsconfigNotFound(missing) = &diagnostic.error
                && missing.is_absolute()
            {
                files.extend([missing.clone(), missing.with_added_extension("json")]);
            }
        }
        let is_commonjs =
            config.compiler_options.module.as_deref().is_some_and(|it| it.eq_ignore_ascii_case("commonjs"));
        let lacks_interop = is_commonjs && files.iter().find_map(|file| interop_in(file)) != Some(true);
        Ok((Self { lacks_interop, ..Self::from_options(&config.compiler_options) }, files))
    }

    /// Whether converting a source may look into packages' `.d.ts` files.
    pub fn reads_declarations(&self) -> bool {
        self.has_legacy_decorators && self.emits_metadata
    }

    /// TypeScript 6 and later cannot turn `esModuleInterop` off.
    pub fn follow_newer_tsc(&mut self) {
        self.lacks_interop = false;
    }

    /// For a bundler that leaves TypeScript to tsc.
    pub fn follow_bundler(&mut self) {
        self.hoists_imports.get_or_insert(true);
    }

    /// For a tool that compiles the modules itself, whatever `tsconfig.json` says about them.
    pub fn follow_other_compiler(&mut self) {
        self.lacks_interop = false;
        self.hoists_imports = Some(true);
    }

    /// Leaves out what tsc does and esbuild does not.
    pub fn follow_esbuild(&mut self) {
        self.follow_other_compiler();
        self.emits_metadata = false;
        self.assigns_class_fields_by_default = false;
    }

    fn from_options(options: &CompilerOptions) -> Self {
        let target = options.target.as_deref().map(str::to_ascii_lowercase);
        let target_has_fields = target.map(|target| !TARGETS_WITHOUT_FIELDS.contains(&target.as_str()));
        let module = options.module.as_deref().unwrap_or_default().to_ascii_lowercase();
        Self {
            has_legacy_decorators: options.experimental_decorators == Some(true),
            is_always_strict: options.strict == Some(true),
            lacks_interop: false,
            hoists_imports: (!module.is_empty()).then(|| module.starts_with("es") || module == "preserve"),
            emits_metadata: options.emit_decorator_metadata == Some(true),
            has_strict_nulls: options.strict_null_checks.or(options.strict) == Some(true),
            defines_class_fields: options.use_define_for_class_fields.or(target_has_fields),
            assigns_class_fields_by_default: !MODULES_WITH_FIELDS.contains(&module.as_str()),
            keeps_unused_imports: options.verbatim_module_syntax == Some(true)
                || options.preserve_value_imports == Some(true)
                || matches!(options.imports_not_used_as_values.as_deref(), Some("preserve" | "error")),
            has_automatic_jsx: matches!(options.jsx.as_deref(), Some("react-jsx" | "react-jsxdev")),
            jsx_factory: options.jsx_factory.clone(),
            jsx_fragment_factory: options.jsx_fragment_factory.clone(),
            jsx_import_source: options.jsx_import_source.clone(),
        }
    }

    pub(super) fn assigns_class_fields(&self) -> bool {
        self.defines_class_fields.map_or(self.assigns_class_fields_by_default, |defines| !defines)
    }

    pub(super) fn transform_options(&self) -> TransformOptions {
        let mut options = TransformOptions { jsx: JsxOptions::disable(), ..TransformOptions::default() };
        options.helper_loader.mode = HelperLoaderMode::External;
        options.env.es2026.explicit_resource_management = true;
        options.decorator.legacy = self.has_legacy_decorators;
        options.assumptions.set_public_class_fields = self.assigns_class_fields();
        options.typescript.remove_class_fields_without_initializer = self.assigns_class_fields();
        options.typescript.only_remove_type_imports = self.keeps_unused_imports;
        options.jsx.jsx_plugin = true;
        if self.has_automatic_jsx {
            options.jsx.runtime = JsxRuntime::Automatic;
            options.jsx.import_source.clone_from(&self.jsx_import_source);
            return options;
        }
        options.jsx.runtime = JsxRuntime::Classic;
        options.jsx.pragma.clone_from(&self.jsx_factory);
        options.jsx.pragma_frag.clone_from(&self.jsx_fragment_factory);
        // These keep the factories' imports, which nothing names until the JSX is gone.
        if let Some(factory) = &self.jsx_factory {
            options.typescript.jsx_pragma = factory.clone().into();
        }
        if let Some(factory) = &self.jsx_fragment_factory {
            options.typescript.jsx_pragma_frag = factory.clone().into();
        }
        options
    }
}

/// One file's own `esModuleInterop`, which the resolver does not read.
fn interop_in(file: &Path) -> Option<bool> {
    let mut text = std::fs::read_to_string(file).ok()?.trim_start_matches('\u{feff}').to_owned();
    json_strip_comments::strip(&mut text).ok()?;
    serde_json::from_str::<serde_json::Value>(&text).ok()?["compilerOptions"]["esModuleInterop"].as_bool()
}

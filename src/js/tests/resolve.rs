use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use oxc_resolver::{FileSystem, FileSystemOs};
use tempfile::TempDir;

use crate::js::{PackageType, Resolver, Rules};

const MANIFESTS: [(&str, &str); 8] = [
    (
        "app",
        r##"{ "name": "app", "type": "module", "exports": "./a.js",
             "imports": { "#a": "./a.js", "#short": "./a", "#main": "main", "#fs": "fs", "#only": "./only" } }"##,
    ),
    ("app/node_modules/main", r#"{ "main": "lib/start" }"#),
    ("app/node_modules/main/part", r#"{ "main": "../lib/start.js" }"#),
    (
        "app/node_modules/dual",
        r#"{ "exports": { ".": { "module-sync": "./m.js", "import": "./m.js", "require": "./c.js" }, "./short": "./c",
             "./folder": "./lib",
             "./all/*": "./*.js", "./hidden": { "node": null, "default": "./c.js" }, "./old/": "./", "./out": "../x.js" } }"#,
    ),
    ("app/node_modules/esm", r#"{ "exports": { "import": "./m.js" } }"#),
    ("app/node_modules/null", r#"{ "exports": null }"#),
    ("app/node_modules/broken", "{"),
    ("app/legacy", r#"{ "type": "commonjs" }"#),
];
const FILES: &str = "app/a.js app/data.json app/lib/index.js app/lib.js app/only/index.js app/c#.js app/t.ts \
    app/both.ts app/both.js app/folder/index.ts app/m.mts app/node_modules/main/lib/start.js \
    app/node_modules/main/lib/start.ts app/node_modules/dual/m.js app/node_modules/dual/c.js app/node_modules/esm/m.js \
    app/node_modules/null/index.js app/node_modules/broken/index.js app/node_modules/file.js \
    app/node_modules/dual/lib/index.js \
    app/node_modules/file/index.js linked/index.js opt/node_modules/main/index.js opt/node_modules/@aws/sdk/index.js";

struct Project {
    root: PathBuf,
    resolver: Resolver<FileSystemOs>,
    _folder: TempDir,
}

impl Project {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let manifests = MANIFESTS.map(|(folder, text)| (format!("{folder}/package.json"), text));
        for (name, text) in FILES.split_whitespace().map(|name| (name.to_owned(), "")).chain(manifests) {
            fs::create_dir_all(root.join(&name).parent().unwrap()).unwrap();
            fs::write(root.join(name), text).unwrap();
        }
        symlink(root.join("linked"), root.join("app/node_modules/link")).unwrap();
        let resolver = Resolver::new(FileSystemOs::new(), vec![root.join("opt/node_modules").display().to_string()]);
        Self { root, resolver, _folder: folder }
    }

    /// The file, or the error's code.
    fn resolve(&self, specifier: &str, rules: Rules) -> String {
        let specifier = specifier.replace("ROOT", self.root.to_str().unwrap());
        match self.resolver.resolve(&specifier, &self.root.join("app"), rules) {
            Ok(file) => file.strip_prefix(&self.root).unwrap_or(&file).display().to_string(),
            Err(error) => error.code.to_owned(),
        }
    }
}

#[test]
fn require_and_import_follow_node() {
    let project = Project::new();
    let same = "the same";
    for (specifier, required, imported) in [
        ("./a.js", "app/a.js", same),
        ("./a", "app/a.js", "ERR_MODULE_NOT_FOUND"),
        ("./data", "app/data.json", "ERR_MODULE_NOT_FOUND"),
        ("./t.js", "MODULE_NOT_FOUND", "ERR_MODULE_NOT_FOUND"),
        ("./lib", "app/lib.js", "ERR_UNSUPPORTED_DIR_IMPORT"),
        ("./lib/.", "app/lib/index.js", "ERR_UNSUPPORTED_DIR_IMPORT"),
        ("./only", "app/only/index.js", "ERR_UNSUPPORTED_DIR_IMPORT"),
        ("./a.js?b", "MODULE_NOT_FOUND", "app/a.js"),
        ("./c#.js", "app/c#.js", "ERR_MODULE_NOT_FOUND"),
        ("./c%23.js", "MODULE_NOT_FOUND", "app/c#.js"),
        ("./lib%2Findex.js", "MODULE_NOT_FOUND", "ERR_INVALID_MODULE_SPECIFIER"),
        ("ROOT/app/a.js", "app/a.js", same),
        ("file://ROOT/app/a.js", "MODULE_NOT_FOUND", "app/a.js"),
        ("app", "app/a.js", same),
        ("#a", "app/a.js", same),
        ("#short", "MODULE_NOT_FOUND", "ERR_MODULE_NOT_FOUND"),
        ("#main", "app/node_modules/main/lib/start.js", same),
        ("#other", "ERR_PACKAGE_IMPORT_NOT_DEFINED", same),
        ("main", "app/node_modules/main/lib/start.js", same),
        ("main/lib/start", "app/node_modules/main/lib/start.js", "ERR_MODULE_NOT_FOUND"),
        ("main/part", "app/node_modules/main/lib/start.js", "ERR_UNSUPPORTED_DIR_IMPORT"),
        ("dual", "app/node_modules/dual/c.js", "app/node_modules/dual/m.js"),
        ("dual/all/c", "app/node_modules/dual/c.js", same),
        ("dual/c.js", "ERR_PACKAGE_PATH_NOT_EXPORTED", same),
        ("dual/short", "MODULE_NOT_FOUND", "ERR_MODULE_NOT_FOUND"),
        ("dual/folder", "MODULE_NOT_FOUND", "ERR_UNSUPPORTED_DIR_IMPORT"),
        ("#only", "MODULE_NOT_FOUND", "ERR_UNSUPPORTED_DIR_IMPORT"),
        ("dual/hidden", "ERR_PACKAGE_PATH_NOT_EXPORTED", same),
        ("dual/old/c.js", "ERR_PACKAGE_PATH_NOT_EXPORTED", same),
        ("dual/out", "ERR_INVALID_PACKAGE_TARGET", same),
        ("esm", "ERR_PACKAGE_PATH_NOT_EXPORTED", "app/node_modules/esm/m.js"),
        ("null", "app/node_modules/null/index.js", same),
        ("broken", "ERR_INVALID_PACKAGE_CONFIG", same),
        ("file", "app/node_modules/file.js", "app/node_modules/file/index.js"),
        ("link", "linked/index.js", same),
        ("absent", "MODULE_NOT_FOUND", "ERR_MODULE_NOT_FOUND"),
    ] {
        let imported = if imported == same { required } else { imported };
        let found = [Rules::Require, Rules::Import].map(|rules| project.resolve(specifier, rules));
        assert_eq!(found, [required, imported], "{specifier}");
    }
    assert_eq!(project.resolve("#fs", Rules::Import), "node:fs");
}

#[test]
fn fallback_folders_serve_every_rule() {
    let project = Project::new();
    for rules in [Rules::Require, Rules::Import, Rules::CompiledRequire, Rules::CompiledImport] {
        assert_eq!(project.resolve("@aws/sdk", rules), "opt/node_modules/@aws/sdk/index.js");
    }
}

#[test]
fn compiled_sources_follow_their_compiler() {
    let project = Project::new();
    for (specifier, expected) in [
        ("./a", "app/a.js"),
        ("./t", "app/t.ts"),
        ("./t.js", "app/t.ts"),
        ("./m.mjs", "app/m.mts"),
        ("./both", "app/both.ts"),
        ("./folder", "app/folder/index.ts"),
        ("file://ROOT/app/a.js", "app/a.js"),
        ("main", "app/node_modules/main/lib/start.js"),
        ("esm", "app/node_modules/esm/m.js"),
        ("dual/c.js", "ERR_PACKAGE_PATH_NOT_EXPORTED"),
        ("./absent", "MODULE_NOT_FOUND"),
    ] {
        let found = [Rules::CompiledRequire, Rules::CompiledImport].map(|rules| project.resolve(specifier, rules));
        assert_eq!(found, [expected; 2], "{specifier}");
    }
    assert_eq!(project.resolve("dual", Rules::CompiledImport), "app/node_modules/dual/m.js");
}

#[test]
fn messages_are_nodes() {
    let project = Project::new();
    for (specifier, rules, expected) in [
        ("./x", Rules::Require, "Cannot find module './x'"),
        ("./x", Rules::Import, "Cannot find module '/app/x'"),
        ("x/y", Rules::Import, "Cannot find package 'x'"),
        ("esm", Rules::Require, r#"No "exports" main defined in /app/node_modules/esm/package.json"#),
    ] {
        let error = project.resolver.resolve(specifier, &project.root.join("app"), rules).unwrap_err();
        assert_eq!(error.message.replace(project.root.to_str().unwrap(), ""), expected);
    }
}

#[test]
fn a_type_does_not_reach_into_node_modules() {
    let project = Project::new();
    let type_of = |file: &str| project.resolver.package_type(&project.root.join(file));
    assert_eq!(type_of("app/lib/index.js"), Ok(Some(PackageType::Module)));
    assert_eq!(type_of("app/legacy/a.js"), Ok(Some(PackageType::CommonJs)));
    assert_eq!(type_of("app/node_modules/file/index.js"), Ok(None));
    assert_eq!(type_of("app/node_modules/broken/index.js").unwrap_err().code, "ERR_INVALID_PACKAGE_CONFIG");
}

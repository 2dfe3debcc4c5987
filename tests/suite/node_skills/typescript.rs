//! A TypeScript skill does what tsc's output of it does.

use std::fs;

use serde_json::{Value, json};

use super::{launching, speaking, test_both_ways};
use crate::support::{Folder, Run, pinned_node, repo};

const MODULE_TYPE: (&str, &str) = ("package.json", r#"{ "type": "module" }"#);

fn test(folder: &Folder) -> Run {
    test_both_ways(folder, "skill")
}

fn index(top_level: &str, expression: &str) -> String {
    format!("{top_level}\nexport const handler = {};", speaking(expression))
}

#[test]
fn standard_decorators_do_what_they_do_after_tsc() {
    let decorators = fs::read_to_string(repo("tests/skills/node/decorators/decorators.ts")).unwrap();
    let index = "import Replaced, { log } from './decorators.js';\n\
        export const handler = async () => \
        ({ version: '1.0', sessionAttributes: { log, secret: Replaced.reveal() }, response: {} });";
    for defines_fields in [true, false] {
        let options = json!({ "target": "es2022", "useDefineForClassFields": defines_fields });
        let mut native = pinned_node("tests/skills/node/decorators/native.cjs");
        let log: Value = serde_json::from_str(&Run::of(native.arg(options.to_string())).exits(0, &[]).stdout).unwrap();
        assert!(log.as_array().unwrap().len() > 100, "{log}");
        let expected = json!({ "sessionAttributes": { "$equals": { "log": log, "secret": "secret" } } });
        for package_type in ["commonjs", "module"] {
            let files = [("index.ts", index), ("decorators.ts", &decorators)];
            let folder = launching(&files, &format!("response: {expected}"));
            folder.write("skill/package.json", json!({ "type": package_type }).to_string());
            folder.write("skill/tsconfig.json", json!({ "compilerOptions": options }).to_string());
            test(&folder).passes(1);
        }
    }
}

#[test]
fn an_error_in_a_decorated_class_has_its_line() {
    let top_level = "const keep = (value: any) => value;\n\
        @keep class Quiz {\n\
        @keep accessor score = 0;\n\
        @keep static ask() {\n\
        throw new Error('no questions');\n\
        }\n\
        }";
    for manifest in [("package.json", "{}"), MODULE_TYPE] {
        let folder = launching(&[manifest, ("index.ts", &index(top_level, "Quiz.ask()"))], "says: hi");
        test(&folder).fails(&["no questions", "index.ts:5:", "index.ts:8:"]);
    }
}

#[test]
fn an_edit_to_any_extended_tsconfig_rebuilds() {
    let assigning = r#"{ "compilerOptions": { "useDefineForClassFields": false } }"#;
    let index = index("class Quiz { bare?: number; set = 1 }", "Object.keys(new Quiz()).join(' ')");
    let own = r#"{ "extends": ["../config/shared", "../config/later"] }"#;
    let folder = launching(&[("index.ts", &index), ("tsconfig.json", own)], "says: bare set");
    folder.write("config/shared.json", r#"{ "extends": "@team/config/node.json" }"#);
    folder.write("node_modules/@team/config/node.json", "{}");
    test(&folder).passes(1);
    folder.write("node_modules/@team/config/node.json", assigning);
    test(&folder).fails(&["+ set"]);
    folder.write("config/shared.json", "{}");
    test(&folder).passes(1);
    folder.write("config/later.json", assigning);
    test(&folder).fails(&["+ set"]);
}

#[test]
fn an_es_module_may_export_the_types_of_another() {
    let barrel = "export { Shape, Both, Deep as Renamed, default as Plain, word } from './types.js';\n\
        import { Size, Colour } from './types.js'; export { Size, Colour };\n\
        export { Noisy } from './noisy.js';";
    let types = "export interface Shape {} type Size = number; export { Size }; export default interface Plain {}\n\
        export const Both = 1; export type Both = 1; export enum Colour { Red } export * from './deep.js';";
    let files = [
        MODULE_TYPE,
        ("index.ts", &*index("import * as all from './barrel.js';", "`${Object.keys(all)} ${all.word}`")),
        ("barrel.ts", barrel),
        ("types.ts", types),
        ("deep.ts", "export type Deep = 1; export const word = 'hi'; export * from './types.js';"),
        ("noisy.ts", "export type Noisy = 1; throw new Error('tsc leaves this file out');"),
    ];
    let folder = launching(&files, "says: 'Both,Colour,word hi'");
    test(&folder).passes(1);
    folder.write("skill/deep.ts", "export const word = 'hi';");
    test(&folder).exits(3, &["barrel.ts:1:", "does not provide an export named 'Deep'"]);
}

#[test]
fn a_namespace_is_the_module_itself_only_without_interop() {
    let index = index("import * as twice from './twice';", "typeof twice");
    let rows = [
        (r#"{ "compilerOptions": { "module": "CommonJS" } }"#, "{}", "function"),
        (r#"{ "compilerOptions": { "module": "commonjs", /* usual */ "esModuleInterop": true, } }"#, "{}", "object"),
        (
            r#"{ "compilerOptions": { "module": "commonjs" } }"#,
            r#"{ "devDependencies": { "esbuild": "*" } }"#,
            "object",
        ),
    ];
    for (settings, manifest, kind) in rows {
        let twice = ("twice.js", "module.exports = (n) => 2 * n;");
        let files = [("index.ts", &*index), twice, ("tsconfig.json", settings), ("package.json", manifest)];
        test(&launching(&files, &format!("says: {kind}"))).passes(1);
    }
}

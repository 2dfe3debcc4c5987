//! A TypeScript skill does what tsc's output of it does.

use std::fs;

use serde_json::{Value, json};

use super::{declaring, launching, speaking, test_both_ways};
use crate::support::{Folder, Run, node_release, pinned_node, repo};

const MODULE_TYPE: (&str, &str) = ("package.json", r#"{ "type": "module" }"#);

fn test(folder: &Folder) -> Run {
    test_both_ways(folder, "skill")
}

fn index(top_level: &str, expression: &str) -> String {
    format!("{top_level}\nexport const handler = {};", speaking(expression))
}

fn fixture(name: &str) -> String {
    fs::read_to_string(repo(&format!("tests/skills/node/typescript/{name}"))).unwrap()
}

/// A skill that answers with the `log` of its `facts.ts`.
fn logging(files: &[(&str, &str)], options: &Value) -> Folder {
    let index = "import { log } from './facts.js';\n\
        export const handler = async () => ({ version: '1.0', sessionAttributes: { log }, response: {} });";
    let folder = launching(files, "");
    folder.write("skill/index.ts", index);
    folder.write("skill/tsconfig.json", json!({ "compilerOptions": options }).to_string());
    folder
}

fn expect_log(folder: &Folder, log: &Value) {
    let response = json!({ "sessionAttributes": { "$equals": { "log": log } } });
    folder.write("cases.yaml", json!({ "turns": [{ "request": "LaunchRequest", "response": response }] }).to_string());
}

/// Holds the skill to what tsc's output logs on Node, as CommonJS and as an ES module. Returns that log.
fn logs_as_after_tsc(folder: &Folder) -> Value {
    let mut native = pinned_node("tests/skills/node/typescript/native.cjs");
    let log = serde_json::from_str(&Run::of(native.arg(folder.path("skill"))).exits(0, &[]).stdout).unwrap();
    expect_log(folder, &log);
    for package_type in ["module", "commonjs"] {
        folder.write("skill/package.json", json!({ "type": package_type }).to_string());
        test(folder).passes(1);
    }
    log
}

fn use_esbuild(folder: &Folder) {
    folder.write("skill/package.json", r#"{ "devDependencies": { "esbuild": "*" } }"#);
}

#[test]
fn the_blocks_of_a_namespace_share_its_exports() {
    let options = json!({ "module": "commonjs", "target": "es2022" });
    let log = logs_as_after_tsc(&logging(&[("facts.ts", &fixture("namespaces.ts"))], &options));
    assert!(log.as_array().unwrap().len() > 20, "{log}");
}

#[test]
fn decorator_metadata_is_that_of_tsc() {
    let client = "export declare class Client {} export interface Settings {} export type Token = string;";
    let files = [
        ("facts.ts", &*fixture("metadata.ts")),
        ("kinds.ts", &fixture("kinds.ts")),
        ("barrel.ts", "export * from './kinds'; export type { Hidden as OnlyType } from './kinds';"),
    ];
    for (is_strict, target) in [(true, "es2020"), (false, "es2022")] {
        let options = json!({
            "module": "commonjs", "target": target, "strict": is_strict,
            "experimentalDecorators": true, "emitDecoratorMetadata": true,
        });
        let folder = logging(&files, &options);
        folder.write("node_modules/client/package.json", r#"{ "types": "types/index.d.ts" }"#);
        folder.write("node_modules/client/index.js", "exports.Client = class Client {};");
        folder.write("node_modules/client/types/index.d.ts", "export * from './client';");
        folder.write("node_modules/client/types/client.d.ts", client);
        let mut log = logs_as_after_tsc(&folder);
        assert!(log.to_string().contains("packaged design:paramtypes Client,Object,String"), "{log}");
        folder.run(&["build", "skill"]).exits(0, &[]);
        test_both_ways(&folder, "skill.wasm").passes(1);

        log.as_array_mut().unwrap().retain(|line| !line.to_string().contains("design:"));
        expect_log(&folder, &log);
        use_esbuild(&folder);
        test(&folder).passes(1);
    }
}

#[test]
fn what_takes_a_type_checker_is_refused_by_name() {
    let options = json!({ "experimentalDecorators": true, "emitDecoratorMetadata": true });
    let rows = [
        ("type Key = keyof Date;\nclass A { @mark key: Key }", "`emitDecoratorMetadata` for the type `Key`"),
        ("import { Gone } from 'gone';\nclass A { @mark key: Gone }", "`emitDecoratorMetadata` for the type `Gone`"),
        ("type A = B; type B = A;\nclass C { @mark key: A }", "`emitDecoratorMetadata` for the type `A`"),
    ];
    for (facts, message) in rows {
        let facts = format!("const mark = () => {{}}; export const log = []; {facts}");
        test(&logging(&[("facts.ts", &facts)], &options)).passes(1);
        let keeping = format!("Reflect.metadata = () => () => {{}}; {facts}");
        test(&logging(&[("facts.ts", &keeping)], &options)).fails(&["facts.ts:2:", message]);
    }
    let catching = "Reflect.metadata = () => () => {}; export const log = [];\n\
        try { class A { @(() => {}) timer: NodeJS.Timeout } } catch {}";
    test(&logging(&[("facts.ts", catching)], &options)).fails(&["for the type `NodeJS.Timeout`"]);
    let facts = "const one = 1; declare const enum E { A = one }\nexport const log = E.A;";
    test(&logging(&[("facts.ts", facts)], &options)).exits(3, &["facts.ts:2:", "`E.A` is not supported"]);
}

#[test]
fn an_ambient_const_enum_has_its_values() {
    let facts = "import { Far, Real } from './barrel'; import * as barrel from './barrel';\n\
        import { Typed, Space } from './typed';\n\
        export const log = [Near.A, Near['B'] * -2, Near.C.toFixed(1), Far.X, barrel.Far.X, \
        Real.B, Typed.S, Space.In.Y];\n\
        declare const enum Near { A, B = -2, C = 1 << 3 }\n\
        log.push(((Near) => Near.A)({ A: 'shadowed' }));";
    let files = [
        ("facts.ts", facts),
        ("barrel.ts", "export { Far, Real } from './far';"),
        ("far.ts", "export declare const enum Far { X = 5 } export const enum Real { A = 1, B }"),
        ("typed.d.ts", "export const enum Typed { S = 's' } export namespace Space { const enum In { X, Y } }"),
    ];
    let log = logs_as_after_tsc(&logging(&files, &json!({ "module": "commonjs", "target": "es2020" })));
    assert_eq!(log, json!([0, 4, "8.0", 5, 5, 2, "s", 1, "shadowed"]));
}

#[test]
fn with_no_target_the_module_kind_decides_on_class_fields() {
    let facts = "class A { name = 'a' } class B extends A { name!: string } export const log = String(new B().name);";
    let files = [("facts.ts", facts)];
    assert_eq!(logs_as_after_tsc(&logging(&files, &json!({ "module": "NodeNext" }))), "undefined");
    let folder = logging(&files, &json!({}));
    assert_eq!(logs_as_after_tsc(&folder), "a");
    use_esbuild(&folder);
    expect_log(&folder, &json!("undefined"));
    test(&folder).passes(1);
}

#[test]
fn import_assertions_work_before_node_22() {
    let top_level = "import a from './d.json' assert { type: 'json' }; import { b } from 'packaged';\n\
        const c = await import('./d.json', { 'assert': { type: 'json' } });\n\
        const text = [a.word, b.word, c.default.word, 'assert {'].join(' ');";
    let files = [
        ("index.mjs", &*index(top_level, "text")),
        ("d.json", r#"{ "word": "own" }"#),
        ("node_modules/packaged/package.json", r#"{ "main": "index.mjs" }"#),
        ("node_modules/packaged/index.mjs", "export { default as b } from './d.json'assert{ type: 'json' };"),
        ("node_modules/packaged/d.json", r#"{ "word": "packaged" }"#),
    ];
    let folder = launching(&files, "says: 'own packaged own assert {'");
    test(&folder).passes(1);
    let native = |major| Run::of(&mut node_release(major, folder.path("skill/index.mjs").to_str().unwrap()));
    native(20).exits(0, &[]);
    folder.write("skill/ask-resources.json", declaring("nodejs20.x"));
    test(&folder).passes(1);
    native(22).exits(1, &["SyntaxError"]);
    folder.write("skill/ask-resources.json", declaring("nodejs22.x"));
    test(&folder).exits(3, &["index.mjs:1:", "SyntaxError"]);
}

#[test]
fn an_import_assertion_works_in_typescript_and_moves_nothing() {
    let import = "import d from './d.json' assert { type: 'json' };";
    let data = ("d.json", r#"{ "word": "hi" }"#);
    let on = |manifest, runtime| {
        let runtime = ("ask-resources.json", &*declaring(runtime));
        test(&launching(&[manifest, runtime, data, ("index.ts", &index(import, "d.word"))], "says: hi"))
    };
    on(("package.json", "{}"), "nodejs22.x").passes(1);
    on(MODULE_TYPE, "nodejs20.x").passes(1);
    on(MODULE_TYPE, "nodejs22.x").exits(3, &["index.ts:1:", "SyntaxError"]);
    let place = |import: &str| {
        let source = format!("{import} export const handler = async () => {{ throw new Error(d.word); }};");
        let printed = test(&launching(&[data, ("index.mjs", &source)], "says: hi")).fails(&[]).printed();
        printed.split("index.mjs:1:").nth(1).unwrap().chars().take_while(char::is_ascii_digit).collect::<String>()
    };
    assert_eq!(place(import), place(&import.replace("assert", "  with")));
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
    let own = r#"{ "extends": ["../config/shared", "../config/later"], "compilerOptions": { "target": "es2022" } }"#;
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

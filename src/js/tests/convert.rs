use std::fs;
use std::path::Path;

use rquickjs::{CatchResultExt, Context, Promise, Runtime};
use serde_json::{Value, json};

use crate::js::{CompilerSettings, Output, SyntaxFault, convert};

const LOADER: &str = r#"
const log = [], loaded = {};
function load(name) {
  if (!loaded[name]) {
    const module = (loaded[name] = { exports: {} });
    files[name].call(module.exports, module.exports, load, module, `/my skill/${name}`, "/my skill");
  }
  return loaded[name].exports;
}
"#;

/// Loads the first file, awaits its export `done`, and gives what the files have pushed to `log`.
fn logged_with(settings: &CompilerSettings, files: &[(&str, &str)]) -> Value {
    let mut script = format!("{LOADER}const files = {{}};\n");
    for (name, text) in files {
        let code = convert(Path::new(name), text, Output::CommonJs, settings).unwrap().code;
        script +=
            &format!("files['{name}'] = function (exports, require, module, __filename, __dirname) {{{code}}};\n");
    }
    script += &format!("(async () => (await load('{}').done, JSON.stringify(log)))()", files[0].0);
    let runtime = Runtime::new().unwrap();
    Context::full(&runtime).unwrap().with(|ctx| {
        let mut options = rquickjs::context::EvalOptions::default();
        options.strict = false;
        let result = ctx.eval_with_options::<Promise, _>(script.as_str(), options).and_then(|promise| promise.finish());
        let log: String = result.catch(&ctx).unwrap_or_else(|error| panic!("{error}\n{script}"));
        serde_json::from_str(&log).unwrap()
    })
}

fn logged(files: &[(&str, &str)]) -> Value {
    logged_with(&CompilerSettings::default(), files)
}

/// The options stand in a file that `tsconfig.json` extends.
fn settings(options: Value) -> CompilerSettings {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("base.json"), json!({ "compilerOptions": options }).to_string()).unwrap();
    fs::write(folder.path().join("tsconfig.json"), "{ /* a comment */ \"extends\": \"./base\", }").unwrap();
    CompilerSettings::read(folder.path()).unwrap().0
}

fn fault(name: &str, text: &str) -> SyntaxFault {
    convert(Path::new(name), text, Output::CommonJs, &CompilerSettings::default()).unwrap_err()
}

#[test]
fn bindings_are_live_and_calls_have_no_this() {
    let main = r#"
import { count, add, self, Box, "a b" as spaced } from "b.js"
import * as all from "b.js"
add()
log.push(count, { count }, all.count, self(), self?.(), self``, all.self() === all, new Box().size, spaced, typeof this);
((count) => log.push(count))("shadow");
class Own { a = typeof this; static { log.push(typeof this) } }
log.push(new Own().a, all.__esModule, Object.keys(all));"#;
    let other = r#"
export let count = 0, { size } = { size: 3 };
export const add = () => count++;
export function self() { return this ?? "none"; }
export class Box { size = size }
export { size as "a b" };"#;
    let names = ["count", "size", "add", "self", "Box", "a b"];
    assert_eq!(
        logged(&[("a.js", main), ("b.js", other)]),
        json!([1, { "count": 1 }, 1, "none", "none", "none", true, 3, 3, "undefined", "shadow", "function", "object", true, names])
    );
}

#[test]
fn a_cycle_finds_hoisted_functions_and_imports_run_in_place() {
    let main =
        r#"log.push("before"); import "b.ts"; export default function () { return "hoisted" } export const late = 1;"#;
    let other = r#"import hoisted, { late } from "a.ts"; log.push(hoisted(), typeof late);"#;
    assert_eq!(logged(&[("a.ts", main), ("b.ts", other)]), json!(["before", "hoisted", "undefined"]));
}

#[test]
fn commonjs_is_its_own_default_export() {
    let main = r#"
import plain, { part } from "plain.js"; import * as all from "plain.js"; import marked from "marked.js";
log.push(plain(), part, all.default(), all.part, marked);"#;
    let plain = "module.exports = () => 1; module.exports.part = 2;";
    let marked = "exports.__esModule = true; exports.default = 3;";
    assert_eq!(logged(&[("a.js", main), ("plain.js", plain), ("marked.js", marked)]), json!([1, 2, 1, 2, 3]));
}

#[test]
fn exports_pass_through() {
    let middle = r#"
export { b as early }; export * from "c.js"; export * as all from "c.js"; export { default as inner } from "c.js";
import { b } from "c.js"; export const a = "own";"#;
    let last = "export const a = 1, b = 2; export default 1 + 2;";
    assert_eq!(
        logged(&[("a.js", "log.push(require('b.js'))"), ("b.js", middle), ("c.js", last)]),
        json!([{ "early": 2, "all": { "a": 1, "b": 2, "default": 3 }, "inner": 3, "a": "own", "b": 2 }])
    );
}

#[test]
fn a_module_may_declare_the_names_of_commonjs() {
    let main = r#"
import { b } from "b.js";
const require = () => "mine", __dirname = "here", Object = 1, Promise = 2; let exports = 3;
export { exports as module };
log.push(b, require(), { __dirname }, import.meta.url, import.meta.dirname, exports);
export const done = import("b.js").then((loaded) => log.push(loaded.default));"#;
    assert_eq!(
        logged(&[("a.js", main), ("b.js", "var exports = exports; exports.b = 1;")]),
        json!([1, "mine", { "__dirname": "here" }, "file:///my%20skill/a.js", "/my skill", 3, { "b": 1 }])
    );
}

#[test]
fn a_dynamic_import_runs_later_and_rejects() {
    let main = r#"
exports.done = import("b" + ".js").then(() => import("absent")).catch(() => log.push("rejected"));
log.push("first");"#;
    assert_eq!(logged(&[("a.js", main), ("b.js", "log.push('b')")]), json!(["first", "b", "rejected"]));
}

#[test]
fn only_modules_become_strict() {
    let probe = "log.push((function () { return this === undefined })());";
    for (name, start, is_strict) in [
        ("a.js", "", false),
        ("a.ts", "#!/bin/node\n", false),
        ("a.js", "'use strict'; import('a.js');", true),
        ("a.mjs", "", true),
        ("a.ts", "import type { A } from 'a';", true),
        ("a.ts", "export = 1;", true),
    ] {
        assert_eq!(logged(&[(name, &format!("{start}{probe}"))]), json!([is_strict]), "{name} {start}");
    }
    assert_eq!(logged_with(&settings(json!({ "strict": true })), &[("a.ts", probe)]), json!([true]));
}

#[test]
fn typescript_is_removed() {
    let main = r#"
import { Unused } from "absent"; import old = require("old.cts"); import { Colour, Space, Shape } from "b.ts";
abstract class Base { constructor(readonly size: number) {} abstract area(): number; declare hidden: string }
class Square extends Base implements Shape { constructor(private name = "square") { super(2) } area() { return 4 } }
log.push(old(), Colour.Blue, Colour[0], Space.Inner.depth, Space.more, new Square() satisfies Shape, <Unused>1);"#;
    let other = r#"
export enum Colour { Red, Green = 5 } export enum Colour { Blue = 6 }
export namespace Space.Inner { export const depth = 2 } export namespace Space { export const more = 3 }
interface Shape {} export { Shape }; export default interface Other {} export declare const ambient: 1;"#;
    assert_eq!(
        logged(&[("a.ts", main), ("b.ts", other), ("old.cts", "export = (): string => 'old';")]),
        json!(["old", 6, "Red", 2, 3, { "size": 2, "name": "square" }, 1])
    );
}

#[test]
fn legacy_decorators_run_in_typescripts_order() {
    let main = r#"
const note = (name: string): any => (_: any, key: any, detail: any) => { log.push([name, key, typeof detail]) };
const double = (_: any, __: any, method: any) => ({ value: () => 2 * method.value() });
const extend = (base: any): any => class extends base { extended = true };
@extend export default class Quiz {
  @note("field") score = 1;
  @note("outer") @double one(@note("parameter") a?: number) { return 1 }
}
log.push(new Quiz(), new Quiz().one(), exports.default === Quiz);"#;
    assert_eq!(
        logged_with(&settings(json!({ "experimentalDecorators": true })), &[("a.ts", main)]),
        json!([
            ["field", "score", "undefined"], ["parameter", "one", "number"], ["outer", "one", "object"],
            { "score": 1, "extended": true }, 2, true
        ])
    );
}

/// tsc cannot compile all of these, so `tests/suite` does not compare them with its output.
#[test]
fn standard_decorators_work_wherever_a_class_may_stand() {
    let main = r#"
import { named } from "b.ts"; import anonymous from "c.js";
namespace Space { @named export class Inner {} }
class Base { word() { return "base" } static word() { return "static base" } }
@named class Heir extends Base {
  @named #own() { return super.word() }
  static #shared() { return super.word() }
  static name() { return [new Heir().#own(), Heir.#shared()] }
  static { var local = 1 } static { log.push(typeof local) }
}
log.push(anonymous.name, Space.Inner.name, Heir.name());
export const done = (async () => { @(await named) class Late {} })();"#;
    let other = r#"
export function named(_: unknown, context: any) { log.push(context.name) }
using nothing = null;
@named class Scoped {}"#;
    let last = "import { named } from 'b.ts'; export default @named class {}";
    assert_eq!(
        logged(&[("a.ts", main), ("b.ts", other), ("c.js", last)]),
        json!([
            "Scoped",
            "default",
            "Inner",
            "#own",
            "Heir",
            "undefined",
            "default",
            "Inner",
            ["base", "static base"],
            "Late"
        ])
    );
}

#[test]
fn tsconfig_decides_on_fields_imports_and_jsx() {
    let fields = [("a.ts", "class A { bare?: number; set = 1 } log.push(Object.keys(new A()));")];
    assert_eq!(logged(&fields), json!([["bare", "set"]]));
    assert_eq!(logged_with(&settings(json!({ "target": "ES2021" })), &fields), json!([["set"]]));
    let defining = settings(json!({ "target": "ES5", "useDefineForClassFields": true }));
    assert_eq!(logged_with(&defining, &fields), json!([["bare", "set"]]));

    let unused = [("a.ts", "import { b } from 'b.js';"), ("b.js", "log.push('b')")];
    assert_eq!(logged(&unused), json!([]));
    assert_eq!(logged_with(&settings(json!({ "verbatimModuleSyntax": true })), &unused), json!(["b"]));

    let jsx = [("a.tsx", "import { h } from 'h.js'; log.push(<b a='1'>c</b>);"), ("h.js", "exports.h = Array.of")];
    let factory = settings(json!({ "jsx": "react", "jsxFactory": "h" }));
    assert_eq!(logged_with(&factory, &jsx), json!([["b", { "a": "1" }, "c"]]));
}

#[test]
fn using_disposes_in_reverse() {
    let main = r#"
const key = (name: string) => (Symbol as any)[name] ?? Symbol.for(`Symbol.${name}`);
async function work() {
  using a = { [key("dispose")]: () => log.push("a") }, nothing = null;
  await using b = { [key("asyncDispose")]: async () => { await null; log.push("b") } };
  throw "thrown";
}
export const done = work().catch((error) => log.push(error));"#;
    assert_eq!(logged(&[("a.ts", main)]), json!(["b", "a", "thrown"]));
}

#[test]
fn a_module_keeps_its_imports_and_exports() {
    let text = "import { a, type B } from './a.js'; export const b: B = await a(import.meta.url);";
    let converted = convert(Path::new("a.ts"), text, Output::Module, &CompilerSettings::default()).unwrap();
    assert_eq!(converted.code, "import { a } from \"./a.js\";\nexport const b = await a(import.meta.url);\n");
}

#[test]
fn the_map_leads_back_to_the_source() {
    let text = "import { a } from 'a';\n\ninterface B {}\nexport function c(): B {\n    return a(  needle);\n}";
    let converted = convert(Path::new("a.ts"), text, Output::CommonJs, &CompilerSettings::default()).unwrap();
    let original = |word: &str| {
        let (index, line) = converted.code.lines().enumerate().find(|(_, line)| line.contains(word)).unwrap();
        converted.map.original(index + 1, line.find(word).unwrap() + 1)
    };
    assert_eq!(original("needle"), Some((5, 16)));
    assert_eq!(original("require(\"a\")"), Some((1, 19)));
    assert_eq!(original("use strict"), None);
}

#[test]
fn what_cannot_be_converted_has_its_place() {
    for (name, text, line, phrase) in [
        ("a.ts", "let a;\nenum {", 2, ""),
        ("a.ts", "class A { b(\n@legacy c) {} }", 2, "only with `experimentalDecorators`"),
        ("a.ts", "class A {\n@legacy declare b }", 2, "only with `experimentalDecorators`"),
        ("a.mts", "class A {\n@(await b) c() {} }", 2, "`await` or `yield`"),
        ("a.js", "let a;\nlet a;", 2, "already been declared"),
        ("a.js", "import { a } from 'a';\n[a] = [];", 2, "cannot assign to an import"),
    ] {
        let fault = fault(name, text);
        assert!(fault.line == line && fault.message.contains(phrase), "{fault}");
    }
}

use std::path::Path;

use crate::js::{CompilerSettings, Outline, Output, SyntaxFault, convert, outline};

fn of(name: &str, text: &str) -> Outline {
    outline(Path::new(name), text).unwrap()
}

#[test]
fn only_real_imports_are_listed() {
    let text = r#"
import a from "a"; export * from "b"; export { c } from "c"; import("d"); require(`e`); require.resolve("f");
// require("comment")
const text = 'require("string")', pattern = /import("regex")/; other.require("method"); require("a");"#;
    let found = of("a.js", text);
    assert_eq!(found.specifiers, ["a", "b", "c", "d", "e", "f"]);
    assert!(!found.has_computed_specifiers);
    for text in ["require(name)", "import(`./${name}`)", "require('./' + name)"] {
        assert!(of("a.js", text).has_computed_specifiers, "{text}");
    }
}

#[test]
fn imports_of_types_are_left_out() {
    let text = r#"
import type { A } from "a"; import { B } from "b"; import { c, type C } from "c"; export type { D } from "d";
import e = require("e"); import "f"; let g: import("g").G, b: B = c(e);"#;
    assert_eq!(of("a.ts", text).specifiers, ["c", "e", "f"]);
}

#[test]
fn module_syntax_is_what_node_detects() {
    for (text, is_module, awaits) in [
        ("export {}", true, false),
        ("import.meta.url", true, false),
        ("const __dirname = 1", true, false),
        ("await x", true, true),
        ("if (a) for await (const x of y);", true, true),
        ("export const a = { [await b]() {} }", true, true),
        ("import('a'); var await = 1; return", false, false),
        ("var exports = async () => await x; async function f() { await x }", false, false),
    ] {
        let found = of("a.js", text);
        assert_eq!((found.has_module_syntax, found.awaits_at_top_level), (is_module, awaits), "{text}");
    }
}

#[test]
fn a_mistake_has_its_place() {
    let SyntaxFault { line, column, .. } = outline(Path::new("a.js"), "a;\n'é' + ]").unwrap_err();
    assert_eq!((line, column), (2, 7));
}

#[test]
fn deep_nesting_is_an_error() {
    let openers = ["(", "[", "{", "!", "a=>", "a=", "if(a)", "a+", "a.", "`${", "({a:", "new ", "a?a:", "f(", "- "];
    for opener in openers {
        for length in [99_000, 400_000] {
            let text = opener.repeat(length / opener.len()) + "a";
            assert!(outline(Path::new("a.js"), &text).is_err(), "{opener}");
        }
    }
    for text in ["let a: ".to_owned() + &"[".repeat(99_000), format!("let a: {}a", "a.".repeat(49_000))] {
        assert!(outline(Path::new("a.ts"), &text).is_err());
    }
    let fault = outline(Path::new("a.js"), &("[".repeat(20_000) + &"]".repeat(20_000))).unwrap_err();
    assert_eq!(fault.message, "the code is nested too deeply");
}

#[test]
fn the_deepest_accepted_nesting_converts() {
    for (opener, closer) in [("[", "]"), ("f(", ")"), ("()=>", ""), ("a+", ""), ("!", "")] {
        let text = format!("export default {}a{}", opener.repeat(9_900), closer.repeat(9_900));
        convert(Path::new("a.ts"), &text, Output::CommonJs, &CompilerSettings::default()).unwrap();
    }
}

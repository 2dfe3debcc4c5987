//! Whether a closure may change anything that outlives its test.
//!
//! A needless yes only makes a file's tests run in order, while a wrong no would hide one test's work from the next.
//! So the answer is no only for text that assigns nothing, and calls nothing but what is listed here.

use std::collections::HashSet;

use super::outline::{is_word, next_token};

const FUNCTIONS: &str = "expect assert require String Number Boolean parseInt parseFloat isNaN Error Set Map RegExp";
/// Of the language, `console`, chai, Node's `assert` and a callback's context.
const METHODS: &str = "abs at ceil charAt concat endsWith entries floor has hasOwn hasOwnProperty includes indexOf \
    isArray isInteger join keys match max min parse round slice split startsWith stringify substring toLowerCase \
    toString toUpperCase trim values log t a above an below closeTo contain contains eq eql equal equals exists \
    greaterThan include key least length lengthOf lessThan members most oneOf property string within deepEqual \
    deepStrictEqual doesNotMatch fail isDefined isFalse isOk isTrue isUndefined notDeepEqual notEqual notStrictEqual \
    ok strictEqual";
/// They call their argument, which must therefore be written in place.
const VISITORS: &str = "every filter find findIndex flatMap forEach map some";
/// A bracket after one of these is no call.
const KEYWORDS: &str = "async await case catch else for function if in of return switch throw typeof void while";
const WRITING_WORDS: &str = "class delete import super using with yield";
/// With these, merely reading a value can run the project's code.
const TRAPS: &str = "Proxy Symbol __defineGetter__ addMethod addProperty defineProperties overwriteMethod yield";
const IMPLICIT_CALLS: &str = "then toJSON toString valueOf";
const ASSERTION_PACKAGES: &str = "chai assert assert/strict node:assert node:assert/strict";

/// What the project's own files do to the meaning of those names.
#[derive(Default)]
pub struct Project {
    redefined: HashSet<String>,
    has_traps: bool,
}

/// A text's tokens, each with where it starts. Past either end there are empty ones.
struct Tokens<'a> {
    text: &'a str,
    list: Vec<(&'a str, usize)>,
    /// For each bracket, its partner.
    partners: Vec<usize>,
}

impl Project {
    pub fn add(&mut self, text: &str) {
        let tokens = Tokens::of(text);
        let lists = [FUNCTIONS, METHODS, VISITORS, IMPLICIT_CALLS, TRAPS, "get defineProperty"];
        let notable = HashSet::<&str>::from_iter(lists.iter().flat_map(|list| list.split(' ')));
        for (at, &(word, _)) in tokens.list.iter().enumerate().filter(|(_, (word, _))| notable.contains(word)) {
            let is_defined = tokens.defines(at);
            self.has_traps |= lists_word(TRAPS, word)
                || is_defined && lists_word(IMPLICIT_CALLS, word)
                || word == "get" && tokens.word(at, 1).starts_with(|first| is_word(first) || "['\"".contains(first))
                // Compilers write this into every module.
                || word == "defineProperty" && tokens.word(at, 2) != "exports";
            if is_defined {
                self.redefined.insert(word.to_owned());
            }
        }
    }

    /// `closure` is a function's text.
    pub fn may_write(&self, closure: &str) -> bool {
        if self.has_traps || closure.contains("[native code]") {
            return true;
        }
        let tokens = Tokens::of(closure);
        // A method's text starts with its name.
        let is_head = |at: usize| at == 1 || at == 2 && tokens.word(0, 0) == "async";
        (0..tokens.list.len()).any(|at| !(tokens.word(at, 0) == "(" && is_head(at)) && self.writes_at(&tokens, at))
    }

    fn writes_at(&self, tokens: &Tokens, at: usize) -> bool {
        let (word, start) = tokens.list[at];
        let is_member = tokens.word(at, -1) == ".";
        match word {
            "=" => tokens.assigns(at) && !tokens.declares(at),
            "+" | "-" => tokens.text[start + 1..].starts_with(word),
            "(" => tokens.follows_value(at) && !self.only_reads(tokens, at),
            "for" if !is_member => !lists_word("const let var", tokens.word(at, 2)),
            "new" if !is_member => tokens.word(at, 2) != "(",
            _ if word.starts_with('`') => tokens.follows_value(at) || self.template_may_write(word),
            _ => !is_member && lists_word(WRITING_WORDS, word),
        }
    }

    fn template_may_write(&self, template: &str) -> bool {
        template.split("${").skip(1).any(|rest| {
            let code = rest.split_once('}').map(|(code, _)| code).filter(|code| !code.contains(['{', '"', '\'', '/']));
            code.is_none_or(|code| self.may_write(&format!("() => {code}")))
        })
    }

    /// Of the call whose arguments start at `open`.
    fn only_reads(&self, tokens: &Tokens, open: usize) -> bool {
        // A compiled import is called as `(0, chai.expect)(…)`.
        let is_import = [-7, -6, -5, -3, -1].map(|by| tokens.word(open, by)) == ["(", "0", ",", ".", ")"];
        let at = open - 1 - usize::from(is_import);
        let (name, argument) = (tokens.word(at, 0), |by| tokens.word(open, by));
        let is_member = tokens.word(at, -1) == ".";
        match name {
            _ if tokens.word(at, -1) == "function" => true,
            // A regex in a variable remembers where it last matched.
            "test" => is_member && tokens.word(at, -2).len() > 1 && tokens.word(at, -2).starts_with('/'),
            _ if self.redefined.contains(name) => false,
            "require" => is_assertion_package(argument(1)) && argument(2) == ")",
            _ if is_member && lists_word(VISITORS, name) => {
                let parameters_end = if argument(1) == "(" { tokens.partners[open + 1] } else { open + 1 };
                argument(1) == "function" || [1, 2].map(|by| tokens.word(parameters_end, by)) == ["=", ">"]
            }
            _ => lists_word(FUNCTIONS, name) || is_member && lists_word(METHODS, name),
        }
    }
}

impl<'a> Tokens<'a> {
    fn of(text: &'a str) -> Self {
        let (mut list, mut partners, mut open, mut previous) = (Vec::new(), Vec::new(), Vec::new(), 0..0);
        while let Some(token) = next_token(text, &previous) {
            let (word, at) = (&text[token.clone()], list.len());
            list.push((word, token.start));
            partners.push(at);
            match word {
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" => open.pop().into_iter().for_each(|start| partners.swap(start, at)),
                _ => {}
            }
            previous = token;
        }
        Self { text, list, partners }
    }

    fn word(&self, at: usize, by: isize) -> &'a str {
        at.checked_add_signed(by).and_then(|at| self.list.get(at)).map_or("", |(word, _)| word)
    }

    /// So that a bracket or a template here is a call.
    fn follows_value(&self, at: usize) -> bool {
        let before = self.word(at, -1);
        let is_keyword = lists_word(KEYWORDS, before) && self.word(at, -2) != ".";
        !is_keyword && before.ends_with(|last| is_word(last) || ")]}.`".contains(last))
    }

    /// Of an `=`, which may instead be part of a comparison or an arrow.
    fn assigns(&self, at: usize) -> bool {
        let (before, after) = self.text.split_at(self.list[at].1);
        let compares = before.ends_with(['=', '!', '<', '>']) || after[1..].starts_with(['=', '>']);
        !compares || before.ends_with("<<") || before.ends_with(">>")
    }

    /// Of an `=` that assigns.
    fn declares(&self, at: usize) -> bool {
        at > 0 && lists_word("const let var", self.word(self.partners[at - 1], -1))
    }

    /// Whether the name here may be given a meaning of the project's own.
    fn defines(&self, at: usize) -> bool {
        let [before, name, after] = [-1, 0, 1].map(|by| self.word(at, by));
        match after {
            // In TypeScript a type may come between a method's parameters and its body.
            "(" => before != "." && (before == "function" || lists_word("{ :", self.word(self.partners[at + 1], 1))),
            "." => false,
            ":" => !self.word(at, 2).starts_with(|first: char| first.is_ascii_digit() || "\"'`[{".contains(first)),
            _ if lists_word(FUNCTIONS, name) && (before != "." || after == "=") => !self.imports_assertions(at),
            "=" => self.assigns(at + 1),
            _ => before == "as" || before == "{" && after == "}" || before == "," && after == "}",
        }
    }

    /// Whether the statement goes on to take the name here from chai or from Node.
    fn imports_assertions(&self, at: usize) -> bool {
        let source = (1..16).find(|&by| lists_word("= from ; ( )", self.word(at, by)));
        source.is_some_and(|by| match [0, 1, 2, 3].map(|more| self.word(at, by + more)) {
            ["from", package, ..] | ["=", "require", "(", package] => is_assertion_package(package),
            [sign, name, ..] => [sign, name] == ["=", "chai"],
        })
    }
}

fn lists_word(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_assertion_package(literal: &str) -> bool {
    literal.starts_with(['"', '\'']) && lists_word(ASSERTION_PACKAGES, literal.trim_matches(['"', '\'']))
}

#[cfg(test)]
mod tests {
    use super::Project;

    const IMPORTS: &str = "const { expect } = require('chai'), assert = require('node:assert');";

    fn may_write(file: &str, closure: &str) -> bool {
        let mut project = Project::default();
        project.add(&format!("{file}\nrun({{ callback: {closure} }});"));
        project.may_write(closure)
    }

    #[test]
    fn checks_only_read() {
        for closure in [
            "(n) => n >= limit && n !== 3",
            "speech => speech.endsWith('a = b(') || /x=(y)/.test(speech)",
            "function (context, speech) { if (!speech) context.assert({ message: `no ${name.trim()}` }); }",
            "async validate(step, { response }) { const { card } = response; assert.equal(card.title, step.title); }",
            "(r) => { for (const d of r.list) expect(d.keys.map((k) => k.id)).to.deep.equal([1]); }",
            "(r) => (0, import_chai.expect)(r).to.have.property('a')",
            "() => { throw new Error(require('chai').version); }",
        ] {
            assert!(!may_write(IMPORTS, closure), "{closure}");
        }
    }

    #[test]
    fn anything_else_may_write() {
        let bodies = "last = r; a.b ||= r; n >>= 1; n++; --n; [a] = r; delete a.b; seen.push(r); note(r); a['push'](r); \
            note?.(r); r.forEach(note); r.map((note)); note`a`; `${n++}`; `${`${n++}`}`; new Note; pattern.test(r); \
            for (last of r) {}; require('./log'); Math.random(); r.catch(note); [native code]";
        for body in bodies.split("; ") {
            assert!(may_write(IMPORTS, &format!("(r) => {{ {body} }}")), "{body}");
        }
    }

    #[test]
    fn a_name_that_the_project_defines_is_not_trusted() {
        let closure = "(r) => expect(notes.log(r))";
        assert!(!may_write(IMPORTS, closure));
        for file in [
            "function expect(r) {}",
            "const { expect } = require('./soft');",
            "const own = 1, { expect } = soft, chai = require('chai');",
            "const suite = (expect) => {};",
            "const notes = { log(r) {} };",
            "const notes = { log: note };",
            "notes.log = note;",
            "const log = note, notes = { log };",
            "const notes = { get next() {} };",
            "const notes = new Proxy({}, traps);",
        ] {
            assert!(may_write(file, closure), "{file}");
        }
    }
}

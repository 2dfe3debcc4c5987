//! The two packages' own examples, read from where they are installed.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{project, verdicts};
use crate::support::{Folder, repo};

struct Package {
    name: &'static str,
    /// What the name of a test file has where that of its skill has the second.
    endings: [&'static str; 2],
    tests: usize,
    /// Changes to the skills' speech, each in every skill that has the first text.
    changes: &'static [(&'static str, &'static str)],
}

const FRAMEWORK: Package = Package {
    name: "alexa-skill-test-framework",
    endings: ["-tests.js", ".js"],
    tests: 52,
    changes: &[
        ("Hello World!", "Hello  World!"),
        ("Bye ${", "Bye <break/>${"),
        ("+ randomFact;", "+ randomFact + '.';"),
        ("how are you", "how is it"),
        ("up?", "down?"),
        ("Ok, goodbye!", "Ok, goodbye?"),
    ],
};

const ASK_SDK_TEST: Package = Package {
    name: "ask-sdk-test",
    endings: [".spec.ts", ".ts"],
    tests: 21,
    changes: &[
        ("Hello World!", "Hello  World!"),
        ("Check out my", "Look at my"),
        ("Your e-mail", "Your mail"),
        ("how are you", "how is it"),
        ("up?", "down?"),
    ],
};

#[test]
fn the_examples_of_alexa_skill_test_framework_pass() {
    FRAMEWORK.passes_as_installed();
}

#[test]
fn the_examples_of_ask_sdk_test_pass() {
    ASK_SDK_TEST.passes_as_installed();
}

#[test]
fn changed_speech_fails_the_same_examples_of_alexa_skill_test_framework_as_under_mocha() {
    FRAMEWORK.fails_as_under_mocha();
}

#[test]
fn changed_speech_fails_the_same_examples_of_ask_sdk_test_as_under_mocha() {
    ASK_SDK_TEST.fails_as_under_mocha();
}

impl Package {
    fn passes_as_installed(&self) {
        let mut passed = 0;
        for (skill, test) in self.examples(&self.installed()) {
            // The whole folder, in which the skill's own files are no tests.
            let run = Folder::new(&[]).test(&skill, &[Path::new(&test).parent().unwrap().to_str().unwrap()]);
            let summary = run.exits(0, &[]).stdout.lines().last().unwrap();
            passed += summary.split(' ').next().unwrap().parse::<usize>().unwrap();
        }
        assert_eq!(passed, self.tests);
    }

    fn fails_as_under_mocha(&self) {
        let folder = self.changed_copy();
        let mut all = Vec::new();
        for (skill, test) in self.examples(&folder.path("package")) {
            let [ours, theirs] = verdicts(&folder, &skill, &test);
            assert_eq!(ours, theirs, "{test}");
            assert!(ours.contains(&false), "nothing changed for {test}");
            all.extend(ours);
        }
        assert_eq!(all.len(), self.tests);
        assert!(all.iter().filter(|&&passed| passed).count() > self.tests / 3);
    }

    fn installed(&self) -> PathBuf {
        fs::canonicalize(repo("tests/node_modules").join(self.name)).unwrap()
    }

    /// Each skill with its test file.
    fn examples(&self, root: &Path) -> Vec<(String, String)> {
        let files = WalkDir::new(root.join("examples")).sort_by_file_name().into_iter();
        let names = files.map(|file| file.unwrap().path().to_str().unwrap().to_owned());
        names
            .filter_map(|name| Some((name.strip_suffix(self.endings[0])?.to_owned() + self.endings[1], name)))
            .collect()
    }

    fn changed_copy(&self) -> Folder {
        let (folder, installed) = (project(&[]), self.installed());
        let examples = WalkDir::new(installed.join("examples")).into_iter().map(|file| file.unwrap().into_path());
        for file in examples.filter(|file| file.is_file()).chain([installed.join("package.json")]) {
            let name = file.strip_prefix(&installed).unwrap().to_str().unwrap();
            let mut text = fs::read_to_string(&file).unwrap();
            if name.ends_with(self.endings[1]) && !name.ends_with(self.endings[0]) {
                text = self.changes.iter().fold(text, |text, (old, new)| text.replace(old, new));
            }
            folder.write(&format!("package/{name}"), text);
        }
        // For the real Mocha. ask-sdk-test ships only what its `src` compiles to.
        let (link, target) = if installed.join("lib").is_dir() { ("src", "lib") } else { ("index.js", "index.js") };
        symlink(installed.join(target), folder.path("package").join(link)).unwrap();
        folder
    }
}

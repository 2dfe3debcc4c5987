//! The snapshot of a skill's libraries, which outlasts edits to the skill.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Value, json};

use super::memo::{self, Made, Memo};
use super::packages::{self, Tree};
use super::tools::Tools;
use super::{Contents, TASK, convert, install, prepare, scan};
use crate::build::Workshop;
use crate::cache;
use crate::host::files;
use crate::host::snapshot::Workbench;

/// Packages of these names exist, but Node's own modules come first.
const SHADOWED: [&str; 17] = [
    "assert",
    "buffer",
    "crypto",
    "events",
    "fs",
    "http",
    "https",
    "os",
    "path",
    "process",
    "punycode",
    "querystring",
    "stream",
    "string_decoder",
    "url",
    "util",
    "zlib",
];

/// All that the snapshot depends on in the skill's own files.
#[derive(Default, Serialize)]
pub struct Wanted {
    /// Real folders, by the names that the skill uses.
    packages: BTreeMap<String, PathBuf>,
    imports: BTreeSet<Import>,
    /// What the skill may use of parts that load lazily, such as the AWS SDK's clients.
    words: BTreeSet<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
struct Import {
    specifier: String,
    is_import: bool,
}

impl Wanted {
    pub fn find(
        root: &Path,
        imports: &BTreeMap<String, BTreeSet<String>>,
        contents: &Contents,
        has_computed_names: bool,
        workshop: &Workshop,
    ) -> Result<Self> {
        let manifest = packages::manifest(root)?;
        let declared = packages::declared(&manifest, &["dependencies", "optionalDependencies"]);
        let mut wanted = Self::default();
        // With the folder from which Node would look for each.
        let mut names = BTreeMap::new();
        for (file, specifiers) in imports {
            let is_import = file.ends_with(".mjs") || file.ends_with(".js") && manifest["type"] == "module";
            for (name, specifier) in
                specifiers.iter().filter_map(|specifier| Some((package_name(specifier)?, specifier)))
            {
                names.entry(name).or_insert_with(|| root.join(&file[TASK.len() + 1..]));
                wanted.imports.insert(Import { specifier: specifier.clone(), is_import });
            }
        }
        for name in declared.iter().filter(|_| has_computed_names) {
            names.entry(name).or_insert_with(|| root.to_owned());
        }

        wanted
            .packages
            .extend(names.iter().filter_map(|(&name, from)| Some((name.to_owned(), packages::locate(name, from)?))));
        if names.keys().any(|name| declared.contains(name) && !wanted.packages.contains_key(*name)) {
            wanted.add_missing(names.keys().copied(), &install::declared(root, &manifest, workshop)?);
        }
        let is_missing = |name: &&str| install::is_provided(name) && !wanted.packages.contains_key(*name);
        let provided: Vec<&str> = names.keys().copied().filter(is_missing).collect();
        if !provided.is_empty() {
            wanted.add_missing(provided.iter().copied(), &install::provided(&provided, workshop)?);
        }
        wanted
            .imports
            .retain(|import| package_name(&import.specifier).is_some_and(|name| wanted.packages.contains_key(name)));
        wanted.find_words(imports.keys().map(|file| convert::runnable(file, contents)));
        Ok(wanted)
    }

    fn add_missing<'a>(&mut self, names: impl Iterator<Item = &'a str>, installed: &Path) {
        for (name, real) in names.filter_map(|name| Some((name, packages::locate(name, installed)?))) {
            self.packages.entry(name.to_owned()).or_insert(real);
        }
    }

    fn find_words<'a>(&mut self, sources: impl Iterator<Item = &'a [u8]>) {
        let Some(sdk) = self.packages.get("aws-sdk") else { return };
        for text in sources.map(String::from_utf8_lossy) {
            let classes = text.split("new ").skip(1).filter_map(|rest| rest.split(['(', ';', '\n']).next());
            let words =
                classes.flat_map(|class| class.split('.')).filter(|word| word.chars().all(char::is_alphanumeric));
            let clients = words.filter(|word| sdk.join(format!("clients/{}.js", word.to_lowercase())).is_file());
            self.words.extend(clients.map(str::to_owned));
        }
    }
}

/// The snapshot, then the archive of the packages' files.
pub fn snapshot(wanted: &Wanted, tools: &Tools, workshop: &Workshop) -> Result<Made> {
    let key = cache::key([&tools.key.as_bytes()[..], &serde_json::to_vec(wanted)?]);
    Memo::open(workshop.cache, key)?.recall_or(&[], || make(wanted, tools, workshop))
}

fn make(wanted: &Wanted, tools: &Tools, workshop: &Workshop) -> Result<Made> {
    (workshop.progress)("loading the skill's libraries");
    let tree = Tree::of(&wanted.packages, workshop)?;
    let mut contents = tree.read()?;
    // A file that does not convert is a syntax error if it is ever loaded, and most are never loaded.
    convert::convert(&modules_in(&tree, &contents), &mut contents, None, tools)?;
    let archive = files::pack(&contents)?;
    let archive_key = blake3::hash(&archive);
    let archive = workshop.cache.file(memo::KIND, archive_key, || Ok(archive))?;

    let step = json!({ "step": "libraries", "links": tree.links, "imports": wanted.imports, "words": wanted.words })
        .to_string();
    let mut bench = Workbench::open(&[tools.runtime(), tools.data(), archive.clone()], workshop.cache)?;
    prepare(&mut bench, &step).context("cannot load the skill's libraries")?;
    let key = cache::key([tools.key.as_bytes(), &archive_key.as_bytes()[..], step.as_bytes()]);
    let component = workshop.cache.file(memo::KIND, key, || bench.snapshot())?;
    Ok(Made { keys: vec![key, archive_key], paths: vec![component, archive], watched: tree.watched(workshop.cache) })
}

/// The files that may not be plain CommonJS.
fn modules_in(tree: &Tree, contents: &Contents) -> BTreeSet<String> {
    let is_module = |manifest: &[u8]| serde_json::from_slice::<Value>(manifest).is_ok_and(|it| it["type"] == "module");
    let module_folders: BTreeSet<&str> = (contents.iter())
        .filter_map(|(file, content)| file.strip_suffix("/package.json").filter(|_| is_module(content)))
        .collect();
    let may_differ = |file: &str, content: &[u8]| {
        file.ends_with(".mjs")
            || file.ends_with(".js") && file.match_indices('/').any(|(end, _)| module_folders.contains(&file[..end]))
            || tree.place_of(file).is_some_and(|place| is_linked(&tree.folders[place]))
            || file.ends_with("js") && convert::has_dynamic_import(content)
    };
    let modules = contents.iter().filter(|(file, content)| scan::is_code(file) && may_differ(file, content));
    modules.map(|(file, _)| file.clone()).collect()
}

/// A package that is linked in from a workspace is one that the user edits.
fn is_linked(folder: &Path) -> bool {
    !folder.iter().any(|part| part == "node_modules")
}

fn package_name(specifier: &str) -> Option<&str> {
    let parts = if specifier.starts_with('@') { 2 } else { 1 };
    let name = specifier.match_indices('/').nth(parts - 1).map_or(specifier, |(end, _)| &specifier[..end]);
    let is_package =
        !name.is_empty() && !name.starts_with(['.', '#']) && !name.contains(':') && !SHADOWED.contains(&specifier);
    is_package.then_some(name)
}

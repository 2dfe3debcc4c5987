//! The library, the settings that it needs and users' own modules, as one hooks file.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::super::capabilities::Capabilities;
use crate::case::library::{Library, Memo};
use crate::script::Hooks;
use crate::source::{Mistake, Source};

const MAX_MODULES: usize = 200;
/// Every case parses the whole file, so a part goes in only where a script or a setting holds one of its signs.
const PARTS: [(&str, &str, &[&str]); 10] = [
    ("./run.js", include_str!("../js/run.js"), &[""]),
    ("./replies.js", include_str!("../js/replies.js"), &[""]),
    ("./text.js", include_str!("../js/text.js"), &[""]),
    ("./asserters.js", include_str!("../js/asserters.js"), &[".assert(", "\"asserters\"", "\"isPreset\""]),
    ("./hooks.js", include_str!("../js/hooks.js"), &["\"hooks\"", ".aside(", ".end([[", "\"isPreset\""]),
    ("./memory.js", include_str!("../js/memory.js"), &["$", "\"isPreset\""]),
    ("./dates.js", include_str!("../js/dates.js"), &["$now", "$da", "$time", "$to", "$ye", "$month"]),
    ("./json-path.js", include_str!("../js/json-path.js"), &["JSON_PATH", "ASSIGN_", "CAPABILITY_", "$msg"]),
    ("./wer.js", include_str!("../js/wer.js"), &["\"wer\"", "TEXT_WER"]),
    ("./extensions.js", include_str!("../js/extensions.js"), &["\"isPreset\""]),
];
/// `extensions.js` stands in for these.
const PROVIDED: [&str; 3] = ["util", "assert", "botium-core"];
const ALWAYS_NEEDED: [&str; 11] = [
    "SCRIPTING_MATCHING_MODE",
    "SCRIPTING_MATCHING_MODE_ARGS",
    "SCRIPTING_NORMALIZE_TEXT",
    "SCRIPTING_NORMALIZE_TEXT_REMOVE_CHARACTERES",
    "SCRIPTING_NORMALIZE_TEXT_REMOVE_REGEXP",
    "SCRIPTING_ENABLE_MEMORY",
    "SCRIPTING_MEMORY_MATCHING_MODE",
    "SCRIPTING_FORCE_BOT_CONSUMED",
    "WAITFORBOTTIMEOUT",
    "PROJECTNAME",
    "TESTSESSIONNAME",
];

/// By their text, which most files of a folder have in common.
#[derive(Default)]
pub struct Libraries(Memo<String, Result<Arc<Hooks>, Mistake>>);

/// Users' CommonJS files, each with the ids of the modules that it requires.
struct Modules<'a> {
    library: &'a Library,
    ids: BTreeMap<PathBuf, String>,
    text: String,
}

impl Libraries {
    pub fn get(
        &self,
        scripts: &BTreeSet<String>,
        capabilities: &Capabilities,
        library: &Library,
    ) -> Result<Arc<Hooks>, Vec<Mistake>> {
        let scripts = String::from_iter(scripts.iter().map(String::as_str));
        let mut modules = Modules { library, ids: BTreeMap::new(), text: String::new() };
        let extensions = modules.of_extensions(&scripts, capabilities).map_err(|mistake| vec![mistake])?;
        let settings = json!({
            "api": if capabilities.is_invocation() { "invocation" } else { "simulation" },
            "capabilities": shown(capabilities, &scripts, !modules.ids.is_empty()),
            "environment": environment(&scripts, capabilities, library),
            "extensions": extensions,
        });
        let wanted = scripts + &settings.to_string();
        let mut text = format!("{}\nconst modules = {{\n", include_str!("../js/link.js"));
        for (id, code, _) in PARTS.iter().filter(|(.., signs)| signs.iter().any(|sign| wanted.contains(sign))) {
            define(&mut text, id, &json!(null), code);
        }
        let _ = writeln!(text, "{}}};\n\nmodule.exports = module.exports.link(modules, {settings:#});", modules.text);
        let compile = || Hooks::compile(Source::new("botium.js", text.clone())).map(Arc::new);
        self.0.get(text.clone(), compile).map_err(|mistake| vec![mistake])
    }
}

impl Modules<'_> {
    /// Those that are global or that a script names.
    fn of_extensions(&mut self, scripts: &str, capabilities: &Capabilities) -> Result<Vec<Value>, Mistake> {
        let mut described = Vec::new();
        let extensions = capabilities.extensions.iter();
        for extension in extensions.filter(|extension| extension.is_global || scripts.contains(&extension.name)) {
            let (mut src, mut export) = (extension.src.clone(), None);
            if !extension.is_preset {
                let folder = capabilities.folder.join(capabilities.text("SAFEDIR").unwrap_or_default());
                let of_package = || {
                    extension
                        .src
                        .rsplit_once('/')
                        .and_then(|(package, name)| Some((find(&folder, package)?, Some(name))))
                };
                let found = find(&folder, &extension.src).map(|path| (path, None)).or_else(of_package);
                let (path, name) = found.ok_or_else(|| {
                    let message = format!(
                        "cannot find `{src}`, the module of the {} `{}`",
                        extension.role.noun(),
                        extension.name
                    );
                    capabilities.mistake(extension.role.capability(), message)
                })?;
                (src, export) = (self.add(&path)?, name);
            }
            described.push(json!({
                "role": extension.role.noun(),
                "name": extension.name,
                "src": src,
                "export": export,
                "isPreset": extension.is_preset,
                "isGlobal": extension.is_global,
                "args": extension.args,
            }));
        }
        Ok(described)
    }

    /// Gives the module's id.
    fn add(&mut self, path: &Path) -> Result<String, Mistake> {
        let identity = self.library.note(path);
        if let Some(id) = self.ids.get(&identity) {
            return Ok(id.clone());
        }
        if self.ids.len() >= MAX_MODULES {
            return Err(Mistake::new(format!(
                "with `{}`, custom code goes past the limit of {MAX_MODULES} modules",
                path.display()
            )));
        }
        let id = format!("{} {}", self.ids.len() + 1, path.file_name().unwrap_or_default().to_string_lossy());
        self.ids.insert(identity, id.clone());
        let source = Source::read(path)?;
        if path.extension().is_some_and(|extension| extension == "json") {
            define(&mut self.text, &id, &json!({}), &format!("module.exports = JSON.parse({});", json!(source.text)));
            return Ok(id);
        }
        // On its own, so that a syntax error names the user's file.
        Hooks::compile(Source::new(path, format!("(function () {{{}\n}})", source.text)))?;
        let mut imports = Map::new();
        for name in required(&source.text) {
            let provided = PROVIDED.iter().find(|provided| **provided == name.trim_start_matches("node:"));
            // What is not found may never be asked for, as in a comment. If it is, that fails the case.
            let id = match (provided, find(path.parent().unwrap_or(path), name)) {
                (Some(provided), _) => Some(provided.to_string()),
                (None, found) => found.map(|found| self.add(&found)).transpose()?,
            };
            imports.extend(id.map(|id| (name.to_owned(), id.into())));
        }
        define(&mut self.text, &id, &imports.into(), &source.text);
        Ok(id)
    }
}

fn define(text: &mut String, id: &str, imports: &Value, code: &str) {
    let _ = writeln!(text, "{}: [{imports}, function (module, exports, require) {{\n{code}\n}}],", json!(id));
}

fn required(code: &str) -> impl Iterator<Item = &str> {
    let quotes = ['"', '\''];
    code.split("require(").skip(1).filter_map(move |rest| rest.trim_start().strip_prefix(quotes)?.split(quotes).next())
}

/// A file, or the main file of a folder or of an installed package.
fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let file = |path: &Path| {
        let endings = ["", ".js", ".cjs", ".json", "/index.js"].into_iter();
        endings.map(|ending| PathBuf::from(format!("{}{ending}", path.display()))).find(|path| path.is_file())
    };
    let main = |path: &Path| {
        let manifest: Value = serde_json::from_slice(&std::fs::read(path.join("package.json")).ok()?).ok()?;
        file(&path.join(manifest["main"].as_str()?))
    };
    let above = folder.join(".").canonicalize().ok().filter(|_| !name.starts_with('.')).unwrap_or_default();
    let installed = above.ancestors().map(|folder| folder.join("node_modules").join(name));
    [folder.join(name)].into_iter().chain(installed).find_map(|path| main(&path).or_else(|| file(&path)))
}

/// `convert` writes them out, so credentials stay behind unless a script asks for one by name.
fn shown(capabilities: &Capabilities, scripts: &str, has_own_code: bool) -> Map<String, Value> {
    let may_be_secret =
        |name: &str| ["TOKEN", "SECRET", "PASSWORD", "KEY", "CLIENT"].iter().any(|word| name.contains(word));
    let is_shown =
        |name: &str| ALWAYS_NEEDED.contains(&name) || scripts.contains(name) || has_own_code && !may_be_secret(name);
    capabilities
        .values
        .iter()
        .filter(|(name, _)| is_shown(name))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

/// The variables that scripts read with `$env(NAME)`.
fn environment(scripts: &str, capabilities: &Capabilities, library: &Library) -> Map<String, Value> {
    let names =
        scripts.split("$env(").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0.trim_matches([' ', '\\', '"'])));
    let names = names.filter(|_| capabilities.flag("SECURITY_ALLOW_UNSAFE"));
    let names = names.inspect(|name| library.note_variable(name, None));
    names.filter_map(|name| Some((name.to_owned(), std::env::var(name).ok()?.into()))).collect()
}

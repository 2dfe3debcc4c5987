//! i18next resources from a file, or from a folder in one of i18next's usual layouts.

use std::path::Path;

use serde_json::{Map, Value, json};
use walkdir::WalkDir;

use super::library::Library;
use crate::source::Mistake;

/// Gives `{language: {namespace: {key: text}}}`.
pub fn load(library: &Library, path: &Path) -> Result<Value, Vec<Mistake>> {
    if !path.is_dir() {
        return content(library, path);
    }
    let mut languages = Map::new();
    for entry in WalkDir::new(path).min_depth(1).max_depth(2).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| vec![Mistake::new(format!("cannot read `{}`: {error}", path.display()))])?;
        let file = entry.path();
        let stem = file.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
        let folder = file.parent().and_then(Path::file_name).and_then(|name| name.to_str()).unwrap_or_default();
        let language = if entry.depth() == 1 { stem } else { folder };
        if !has_extension(file, &["json", "yaml", "yml", "js", "cjs", "mjs"])
            || !is_language(language)
            || stem.starts_with('.')
        {
            continue;
        }
        let namespaces = match content(library, file)? {
            keys if entry.depth() == 2 => json!({ stem: keys }),
            namespaces if namespaces.get("translation").is_some_and(Value::is_object) => namespaces,
            keys => json!({ "translation": keys }),
        };
        if let (Value::Object(known), Value::Object(more)) =
            (languages.entry(language).or_insert(json!({})), namespaces)
        {
            known.extend(more);
        }
    }
    if languages.is_empty() {
        let mistake = Mistake::new(format!("`{}` holds no resources", path.display()));
        return Err(vec![mistake.hint("a folder holds `<language>.json` or `<language>/<namespace>.json`")]);
    }
    Ok(languages.into())
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| extensions.iter().any(|extension| actual.eq_ignore_ascii_case(extension)))
}

/// Many skills keep their strings in a module, such as `languageStrings.js`.
fn content(library: &Library, file: &Path) -> Result<Value, Vec<Mistake>> {
    if has_extension(file, &["js", "cjs", "mjs"]) {
        return library.hooks(file)?.exported_data().map_err(|mistake| vec![mistake]);
    }
    Ok(library.document(file)?.1.to_value())
}

/// `dev` is i18next's default fallback.
fn is_language(name: &str) -> bool {
    let language = name.split(['-', '_']).next().unwrap_or_default();
    name == "dev" || language.len() == 2 && language.bytes().all(|byte| byte.is_ascii_alphabetic())
}

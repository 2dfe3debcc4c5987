//! What the code in `js/` asks of Rust. `js/host.js` is the other side.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::imports::Target;
use super::modules::Modules;
use crate::alexa::request_types;
use crate::mocks::i18n::{I18n, I18nError, Options, Plurals};
use crate::suggest;

macro_rules! own_modules {
    ($($name:literal),*) => { [$((concat!("./", $name, ".js"), include_str!(concat!("js/", $name, ".js")))),*] };
}

const OWN_MODULES: [(&str, &str); 14] = own_modules!(
    "alexa-skill-test-framework",
    "ask-sdk-test",
    "assert",
    "builtins",
    "envelopes",
    "expectations",
    "globals",
    "host",
    "main",
    "mocha",
    "modules",
    "native",
    "request-builders",
    "skill"
);

pub struct Host {
    modules: Arc<Modules>,
    /// The engine knows each by its position.
    translators: RefCell<Vec<(String, I18n)>>,
}

impl Host {
    pub fn new(modules: Arc<Modules>) -> Self {
        Self { modules, translators: RefCell::default() }
    }

    pub fn answer(&self, name: &str, texts: &[String]) -> Result<String, String> {
        let module = |path: &str| self.modules.get(Path::new(path)).map_err(|mistake| mistake.message);
        Ok(match (name, texts) {
            ("own", [name]) => OWN_MODULES.iter().find(|(own, _)| own == name).ok_or("no such module")?.1.to_owned(),
            ("resolve", [importer, specifier]) => match self.modules.imports.resolve(Path::new(importer), specifier) {
                Ok(Target::Library(library)) => json!({ "library": library }),
                Ok(Target::File(file)) => json!({ "file": file.to_str() }),
                Err(error) if error.is_missing() => json!({}),
                Err(error) => json!({ "refusal": error.message }),
            }
            .to_string(),
            ("read", [path]) => module(path)?.source.text.clone(),
            ("convert", [path]) => {
                self.modules.converted(&*module(path)?).map_err(|mistake| mistake.message)?.to_owned()
            }
            ("exists", [path]) => Path::new(path).exists().to_string(),
            ("folder", []) => std::env::current_dir().map_err(|error| error.to_string())?.display().to_string(),
            ("reachesLibrary", [path]) => self.modules.reaches_library(&module(path)?).to_string(),
            ("hasSession", [kind]) => request_types::has_session(kind).to_string(),
            ("suggest", [typed, names @ ..]) => suggest::hint(typed, names.iter().map(String::as_str)),
            ("translator", [resources]) => self.translator(resources)?.to_string(),
            ("translate", [translator, locale, options, keys @ ..]) => {
                self.translate(translator, locale, options, keys)?.to_string()
            }
            _ => return Err(format!("the host does not know `{name}`")),
        })
    }

    fn translator(&self, resources: &str) -> Result<usize, String> {
        let mut translators = self.translators.borrow_mut();
        if let Some(position) = translators.iter().position(|(known, _)| known == resources) {
            return Ok(position);
        }
        // The library depends on i18next 7.
        let options = Options { plurals: Some(Plurals::V3), ..Options::default() };
        let i18n = I18n::new(serde_json::from_str(resources).map_err(|error| error.to_string())?, options)?;
        translators.push((resources.to_owned(), i18n));
        Ok(translators.len() - 1)
    }

    /// The first of the keys that exists.
    fn translate(&self, translator: &str, locale: &str, options: &str, keys: &[String]) -> Result<Value, String> {
        let translators = self.translators.borrow();
        let (_, i18n) =
            translator.parse().ok().and_then(|at: usize| translators.get(at)).ok_or("no such translator")?;
        let options = serde_json::from_str(options).map_err(|error| error.to_string())?;
        let results = keys.iter().map(|key| i18n.translate(locale, key, &options));
        let result =
            results.reduce(|first, next| if matches!(first, Err(I18nError::Missing { .. })) { next } else { first });
        result.ok_or("`t()` needs a key")?.map(|translation| translation.value).map_err(|error| error.to_string())
    }
}

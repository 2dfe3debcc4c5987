//! The `given` of a saved case: what the chat had, less what `test` finds by itself.

use std::path::Path;

use serde_json::Value;

use crate::case::Given;
use crate::case::library::Library;
use crate::case::relocate::{self, real, relative};
use crate::cli::exit::Stop;
use crate::cli::talk::Stage;
use crate::document::Node;
use crate::source::Span;

/// `library` has no flags, and `folder` is the file's canonical one.
pub fn needed(stage: &Stage, library: &Library, folder: &Path) -> Result<Node, Stop> {
    let (ours, found) = (&stage.given, library.settings(folder)?);
    let mut settings = Node::map(Span::default(), []);
    let file = stage.settings_file().map(|file| real(&file));
    if let Some(file) = file.filter(|file| library.settings_file(folder).is_none_or(|other| real(&other) != *file)) {
        let (source, root) = stage.library.document(&file)?;
        if let Some(given) = root.get("given") {
            settings = if relocate::holds_secret(given) {
                relocate::extending(&file, folder)
            } else {
                relocate::given(given, &source.resolve(""), folder).without(&["locales"])
            };
        }
    }
    // What a flag overrides in the extended file cannot be seen here.
    let is_extending = settings.get("extends").is_some();
    let mut set = |key: &str, value: Value, differs: bool| {
        if differs || is_extending || settings.get(key).is_some() {
            settings = settings.with(key, Node::from_value(Span::default(), &value));
        }
    };
    set("locale", stage.locale.as_str().into(), true);
    set("now", ours.mocks.now.to_string().into(), ours.mocks.now != found.mocks.now);
    set("seed", ours.mocks.seed.into(), ours.mocks.seed != found.mocks.seed);
    let models = |given: &Given| given.models.as_ref().map(|models| real(models.path()));
    if let Some(path) = models(ours).filter(|_| stage.model.is_some()) {
        set("model", relative(&path, folder).into(), Some(&path) != models(&found).as_ref());
    }
    Ok(settings)
}

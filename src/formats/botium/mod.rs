//! Botium scripts: `read/` parses each form of file, `expand` multiplies convos as Botium does, and `translate/` makes
//! cases of them. What native expectations cannot say runs on the library in `js/`.

mod capabilities;
mod expand;
mod project;
mod read;
pub mod script;
mod translate;
mod vocabulary;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};

use self::capabilities::{CONFIG_FILE, Capabilities};
use self::expand::Expansion;
use self::project::Project;
use self::read::{Content, Form};
use self::script::{Convo, Line, Script, noting};
use self::translate::{Libraries, Translator};
use super::{Candidate, Format, Reading};
use crate::case::library::Memo;
use crate::source::{Mistake, Source};

type Loaded<T> = Result<Arc<T>, Vec<Mistake>>;

#[derive(Default)]
pub struct Botium {
    configured_folders: Memo<PathBuf, Option<PathBuf>>,
    capabilities: Memo<PathBuf, Loaded<Capabilities>>,
    projects: Memo<PathBuf, Loaded<Project>>,
    libraries: Libraries,
}

/// What one file holds, as Botium's compiler gives it under these capabilities.
pub fn compile(file: &Candidate, capabilities: &Map<String, Value>) -> Result<Script, Vec<Mistake>> {
    let Some(form) = Form::of(file.path).filter(|form| form.fits(file)) else { return Ok(Script::default()) };
    let (_, script) = form.read(file, &Capabilities::of(capabilities)?)?;
    let mistakes = [script.mistakes.as_slice(), &script.shared_mistakes].concat();
    if mistakes.is_empty() { Ok(script) } else { Err(mistakes) }
}

/// A file's convos once they are expanded with what the folder that the user named shares.
pub fn expand(file: &Candidate, capabilities: &Map<String, Value>) -> Result<Vec<Convo>, Vec<Mistake>> {
    let project = Project::load(file.named, Arc::new(Capabilities::of(capabilities)?), file.library)?;
    let mut expansion = Expansion::new(&project, 0);
    let convos = compile(file, capabilities)?.convos;
    let expanded: Result<Vec<_>, _> = convos.iter().map(|convo| expansion.convo(convo)).collect();
    Ok(expanded.map_err(|mistake| vec![mistake])?.concat())
}

impl Format for Botium {
    fn read(&self, file: &Candidate) -> Option<Result<Reading, Vec<Mistake>>> {
        let name = file.path.file_name()?.to_str()?;
        let is_settings = name.starts_with("botium.") && name.ends_with(".json");
        if is_settings && file.source().is_ok_and(|source| !source.text.contains("\"convos\"")) {
            return Some(Ok(Reading::Support));
        }
        Form::of(file.path).filter(|form| form.fits(file)).map(|form| self.translate(file, form))
    }
}

impl Botium {
    fn translate(&self, file: &Candidate, form: Form) -> Result<Reading, Vec<Mistake>> {
        let folder = file.path.parent().unwrap_or(Path::new(""));
        let configured = self.configured_folders.get(folder.to_owned(), || project::configured_folder(folder));
        // Botium itself takes its settings from the current folder.
        let settings_folder = configured.clone().unwrap_or_default();
        let capabilities = self.capabilities.get(settings_folder.clone(), || {
            file.library.note(&settings_folder.join(CONFIG_FILE));
            Capabilities::load(&settings_folder, file.library).map(Arc::new)
        })?;
        let is_left_out = !file.is_explicit() && project::is_skipped_file(file.path);
        let (source, script) = match form {
            Form::Text(content) | Form::Csv(content) if is_left_out && content != Content::Convos => {
                return Ok(Reading::Support);
            }
            _ if is_left_out => (Source::new(file.path, String::new()), Script::default()),
            _ => form.read(file, &capabilities)?,
        };
        let root = configured.unwrap_or_else(|| if file.is_explicit() { folder } else { file.named }.to_owned());
        let project =
            self.projects.get(root.clone(), || Project::load(&root, capabilities, file.library).map(Arc::new));
        let mut mistakes = [script.mistakes.as_slice(), &script.shared_mistakes].concat();
        let project = project.map_err(|shared| [shared.as_slice(), &script.mistakes].concat())?;
        let given = file.settings()?;
        let mut translator = Translator::new(&source, &project, &given);
        if is_left_out {
            let name = file.path.file_name().unwrap_or_default().to_string_lossy();
            translator.skip(&Line::new(name, &source.place(0..0)), "Botium leaves out a file with this name");
        }
        // A list that several files add to becomes a convo in the first of them.
        let first_here = |list: &&script::List| {
            let first = project.lists.get(&list.name.text).map(|first| &first.name.place);
            first.is_some_and(|first| first.span == list.name.place.span && is_same_file(&first.source.path, file.path))
        };
        let of_lists = script.lists.iter().filter_map(|list| Some((list, expand::convo_of_list(list, &project)?)));
        let of_lists = Vec::from_iter(of_lists.filter(|(list, _)| first_here(list)).map(|(_, convo)| convo));
        let mut expansion = Expansion::new(&project, given.mocks.seed);
        for convo in script.convos.iter().chain(&of_lists).filter(|_| script.mistakes.is_empty()) {
            if project::is_skipped(&convo.name.text)
                && convo.name.text.as_str() != file.path.file_name().unwrap_or_default()
            {
                translator.skip(&convo.name, "Botium leaves out a convo with this name");
                continue;
            }
            for convo in noting(&mut mistakes, expansion.convo(convo)).unwrap_or_default() {
                if let Err(more) = translator.add(&convo) {
                    // The other expansions have the same mistakes.
                    mistakes.extend(more);
                    break;
                }
            }
        }
        for place in &script.unread {
            let name = Line::new(format!("from row {}", place.line()), place);
            translator.skip(&name, "Botium stops reading a sheet after more than 10 blank rows");
        }
        if !mistakes.is_empty() {
            return Err(mistakes);
        }
        Ok(translator.finish(&self.libraries, file.library)?.map_or(Reading::Support, Reading::Tests))
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || one.canonicalize().ok() == other.canonicalize().ok()
}

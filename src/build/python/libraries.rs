//! The packages that a Python skill can import: those in its folder, those of its environment, and Lambda's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use blake3::Hash;
use walkdir::{DirEntry, WalkDir};

use super::{Contents, pip};
use crate::build::Workshop;
use crate::build::sources::{Sources, relative_name};
use crate::cache;

/// What Lambda provides. Its time zones are files of the system, which `tzdata` has a copy of.
const PROVIDED: [&str; 8] = [
    "boto3==1.45.11",
    "botocore==1.45.11",
    "jmespath==1.1.0",
    "python-dateutil==4.0.0",
    "s3transfer==0.19.5",
    "six==1.17.0",
    "tzdata==2026.6",
    "urllib3==2.8.1",
];
/// The packages that go into the snapshot. Importing them reads no clock, entropy or environment that matters.
const PRELOADED: [&str; 17] = [
    "ask_sdk_core",
    "ask_sdk_model",
    "ask_sdk_runtime",
    "boto3",
    "botocore",
    "certifi",
    "chardet",
    "charset_normalizer",
    "dateutil",
    "idna",
    "jmespath",
    "pytz",
    "requests",
    "s3transfer",
    "simplejson",
    "six.py",
    "urllib3",
];
/// Every virtual environment has these, and no skill deploys them.
const INSTALLERS: [&str; 2] = ["bin", "pip"];
/// How far above the code an ASK project's own folder can be, as in `lambda/py`.
const PROJECT_DEPTH: usize = 2;
const MOUNT: &str = "/python/site-packages";
const TIME_ZONES: &str = "/usr/share/zoneinfo";

pub struct Libraries {
    /// Changes whenever a package is installed, removed, upgraded or edited.
    pub fingerprint: Hash,
    /// The skill's virtual environment, if it has one.
    pub environment: Option<PathBuf>,
    vendored: Sources,
    /// The skill's packages come before Lambda's.
    installed: Option<PathBuf>,
    provided: PathBuf,
}

impl Libraries {
    /// Takes the packages that `pip install --target .` put into the skill's folder out of `sources`.
    pub fn find(root: &Path, sources: &mut Sources, workshop: &Workshop) -> Result<Self> {
        let vendored = take_vendored(sources)?;
        let provided = pip::install_pinned("boto3, which Lambda provides", &PROVIDED, workshop)?;
        let requirements = root.join("requirements.txt");
        let declares = requirements.is_file();
        let active = || std::env::var_os("VIRTUAL_ENV").map(PathBuf::from).filter(|_| !declares);
        let environment = environment_near(root).or_else(active);
        let installed = match &environment {
            Some(environment) => Some(site_packages(environment)?),
            None if declares && !vendored.files.keys().any(|name| is_record(name)) => {
                pip::install_requirements(&requirements, workshop)?
            }
            None => None,
        };
        let mut parts = vec![vendored.fingerprint()?.to_string(), PROVIDED.join(" "), super::revision()];
        if let Some(site) = &installed {
            let files = if workshop.cache.holds(site) { vec![site.clone()] } else { installed_files(site)? };
            parts.extend(files.iter().map(|file| file.display().to_string()));
            parts.push(cache::fingerprint_all(&files).to_string());
        }
        Ok(Self { fingerprint: cache::key(parts), environment, vendored, installed, provided })
    }

    /// All that the guest sees of them, by absolute path.
    pub fn read_all(&self) -> Result<Contents> {
        let mut files = Contents::new();
        files.extend(self.read(|_| true)?.into_iter().map(|(name, bytes)| (format!("{MOUNT}/{name}"), bytes)));
        let zones = self.provided.join("tzdata/zoneinfo");
        let zones = read_tree(&zones, &zones)?.into_iter().filter(|(name, _)| !name.ends_with(".py"));
        files.extend(zones.map(|(name, bytes)| (format!("{TIME_ZONES}/{name}"), bytes)));
        Ok(files)
    }

    /// The files of the packages for the snapshot, by their paths in `site-packages`.
    pub fn read_preloaded(&self) -> Result<Contents> {
        self.read(|package| PRELOADED.contains(&package))
    }

    fn read(&self, wanted: impl Fn(&str) -> bool) -> Result<Contents> {
        let mut files = Contents::new();
        for (name, source) in self.vendored.files.iter().filter(|(name, _)| wanted(package_of(name))) {
            files.insert(name.clone(), source.read()?);
        }
        for site in self.installed.iter().chain([&self.provided]) {
            let taken: BTreeSet<String> = files.keys().map(|name| identity(package_of(name)).to_owned()).collect();
            for (name, path) in children(site)? {
                let only_data = site == &self.provided && name.starts_with("tzdata");
                if wanted(&name)
                    && !only_data
                    && !INSTALLERS.contains(&name.as_str())
                    && !taken.contains(identity(&name))
                {
                    files.extend(read_tree(&path, site)?);
                }
            }
        }
        Ok(without_native_code(files))
    }
}

/// Puts an empty marker in place of each extension module, so that the guest can say what it lacks.
pub fn without_native_code(files: Contents) -> Contents {
    let mark = |(name, bytes): (String, Vec<u8>)| {
        if !name.ends_with(".so") && !name.ends_with(".pyd") {
            return (name, bytes);
        }
        let file_at = name.rfind('/').unwrap_or(0);
        let tags_at = name[file_at..].find('.').map_or(name.len(), |dot| file_at + dot);
        (format!("{}.native", &name[..tags_at]), Vec::new())
    };
    files.into_iter().map(mark).collect()
}

fn installed_files(site: &Path) -> Result<Vec<PathBuf>> {
    let packages = children(site)?.into_iter().filter(|(name, _)| !INSTALLERS.contains(&name.as_str()));
    let found = packages.flat_map(|(_, path)| walk(&path).flatten().collect::<Vec<_>>());
    Ok(found.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path).collect())
}

fn take_vendored(sources: &mut Sources) -> Result<Sources> {
    let mut packages: BTreeSet<String> = PRELOADED.map(str::to_owned).into();
    for (_, record) in sources.files.iter().filter(|(name, _)| is_record(name)) {
        let record = record.read()?;
        let paths = String::from_utf8_lossy(&record);
        packages.extend(paths.lines().filter_map(|line| line.split([',', '/']).next()).map(str::to_owned));
    }
    let files = sources.files.extract_if(.., |name, _| packages.contains(package_of(name))).collect();
    Ok(Sources { files, ..Sources::default() })
}

/// The list of an installed distribution's files.
fn is_record(name: &str) -> bool {
    name.split_once('/').is_some_and(|(folder, file)| folder.ends_with(".dist-info") && file == "RECORD")
}

fn package_of(name: &str) -> &str {
    name.split_once('/').map_or(name, |(package, _)| package)
}

/// The same for two versions of a distribution's metadata, such as `six-1.16.0.dist-info` and `six-1.17.0.dist-info`.
fn identity(name: &str) -> &str {
    name.split_inclusive('-').next().unwrap_or(name)
}

/// A virtual environment in the skill's folder or in its project's.
fn environment_near(root: &Path) -> Option<PathBuf> {
    let is_project = |folder: &Path| folder.join("ask-resources.json").is_file() || folder.join(".git").exists();
    let depth = root.ancestors().take(PROJECT_DEPTH + 1).position(is_project).unwrap_or(0);
    let folders = root.ancestors().take(depth + 1).filter_map(|folder| children(folder).ok());
    folders.flat_map(BTreeMap::into_values).find(|child| child.join("pyvenv.cfg").is_file())
}

fn site_packages(environment: &Path) -> Result<PathBuf> {
    let versions = children(&environment.join("lib")).unwrap_or_default().into_values();
    let mut places = versions.chain([environment.join("Lib")]).map(|folder| folder.join("site-packages"));
    let found = places.find(|place| place.is_dir());
    found.with_context(|| format!("the virtual environment `{}` has no `site-packages`", environment.display()))
}

fn children(folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| format!("cannot read `{}`", folder.display()))?.flatten();
    let named = entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path())));
    Ok(named.filter(|(name, _)| name != "__pycache__").collect())
}

fn walk(path: &Path) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
    // Installers such as uv and Nix link a package's files in from their own stores.
    WalkDir::new(path).follow_links(true).into_iter().filter_entry(|entry| entry.file_name() != "__pycache__")
}

/// The files at or below `path`, by their names from `base`.
pub fn read_tree(path: &Path, base: &Path) -> Result<Contents> {
    let mut files = Contents::new();
    for entry in walk(path) {
        let entry = entry?;
        if let Some(name) = relative_name(entry.path(), base).filter(|_| entry.file_type().is_file()) {
            files.insert(
                name,
                fs::read(entry.path()).with_context(|| format!("cannot read `{}`", entry.path().display()))?,
            );
        }
    }
    Ok(files)
}

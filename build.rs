//! Gathers what the binary needs to build the Node.js runtime on a user's machine.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

/// The engine itself, without its command line and its tests.
const QUICKJS_SOURCES: [&str; 4] = ["dtoa.c", "libregexp.c", "libunicode.c", "quickjs.c"];
/// What the compiled engine and the data from Node follow from.
const TOOL_INPUTS: [&str; 4] = ["engine", "install", "intl", "package-lock.json"];

fn main() -> Result<(), Box<dyn Error>> {
    // `include_dir!` cannot tell cargo which files it embedded.
    println!("cargo::rerun-if-changed=runtime");
    println!("cargo::rerun-if-changed=Cargo.lock");

    let copy = PathBuf::from(env::var("OUT_DIR")?).join("quickjs");
    fs::create_dir_all(&copy)?;
    for file in fs::read_dir(quickjs_folder()?)? {
        let name = file.as_ref().map(|file| file.file_name().to_string_lossy().into_owned()).unwrap_or_default();
        if name.ends_with(".h") || QUICKJS_SOURCES.contains(&name.as_str()) {
            fs::write(copy.join(name), fs::read(file?.path())?)?;
        }
    }

    // Hashed here, so that no run has to.
    let mut hasher = DefaultHasher::new();
    hash_files(&copy, &mut hasher)?;
    for input in TOOL_INPUTS {
        hash_files(&Path::new("runtime/node").join(input), &mut hasher)?;
    }
    println!("cargo::rustc-env=NODE_TOOLS_HASH={:x}", hasher.finish());
    hash_files(Path::new("runtime/node"), &mut hasher)?;
    println!("cargo::rustc-env=NODE_RUNTIME_HASH={:x}", hasher.finish());
    Ok(())
}

/// QuickJS-ng's source, in the crate that our script engine is built from.
fn quickjs_folder() -> Result<PathBuf, Box<dyn Error>> {
    let arguments = ["metadata", "--format-version", "1", "--filter-platform", &env::var("TARGET")?];
    let output = Command::new(env::var("CARGO")?).args(arguments).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let metadata: Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == "rquickjs-sys");
    let manifest = package.and_then(|package| package["manifest_path"].as_str()).ok_or("rquickjs-sys is missing")?;
    Ok(Path::new(manifest).with_file_name("quickjs"))
}

fn hash_files(path: &Path, hasher: &mut DefaultHasher) -> std::io::Result<()> {
    path.file_name().hash(hasher);
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut inner = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    inner.sort();
    inner.iter().try_for_each(|path| hash_files(path, hasher))
}

//! The sections of a component, and the archive of files in it.

use std::sync::LazyLock;

use skill_sandbox::host::files::Files;
use skill_sandbox::host::split;
use wasm_encoder::{Component, CustomSection, Encode};

/// The bytes stand for a component's sections, for those of a module in it, and for an archive.
pub fn read(bytes: &[u8]) {
    // Only a large module is taken out.
    static PADDING: LazyLock<Vec<u8>> = LazyLock::new(|| section(0, &[0; 256 << 10]));
    let _ = split::split(&[&Component::HEADER, bytes].concat());
    let module = [&wasm_encoder::Module::HEADER, bytes, &PADDING].concat();
    let _ = split::split(&[Component::HEADER.to_vec(), section(1, &module)].concat());
    let mut archive = vec![0];
    CustomSection { name: "skill-sandbox.files".into(), data: bytes.into() }.encode(&mut archive);
    for part in [archive, bytes.to_vec()] {
        let Ok(files) = Files::from_parts(&[part.into()]) else { continue };
        for name in files.list("/").keys() {
            let path = format!("/{name}");
            let _ = (files.read(&path), files.kind(&path), files.list(&path));
        }
    }
}

fn section(id: u8, content: &[u8]) -> Vec<u8> {
    let mut section = vec![id];
    content.encode(&mut section);
    section
}

//! The outline of a WebAssembly binary: its sections, with their content unread.

use anyhow::{Context, Result};
use wasm_encoder::{ComponentSectionId, RawSection};
use wasmparser::BinaryReader;

pub const HEADER_BYTES: usize = 8;

// The ids of a component's sections, in a form that patterns can use.
pub const CUSTOM: u8 = ComponentSectionId::CoreCustom as u8;
pub const MODULE: u8 = ComponentSectionId::CoreModule as u8;
pub const CORE_INSTANCE: u8 = ComponentSectionId::CoreInstance as u8;
pub const CORE_TYPE: u8 = ComponentSectionId::CoreType as u8;
pub const COMPONENT: u8 = ComponentSectionId::Component as u8;
pub const INSTANCE: u8 = ComponentSectionId::Instance as u8;
pub const ALIAS: u8 = ComponentSectionId::Alias as u8;
pub const CANONICAL: u8 = ComponentSectionId::CanonicalFunction as u8;
pub const EXPORT: u8 = ComponentSectionId::Export as u8;

/// The id and the content of each section of a module or a component.
pub fn sections(wasm: &[u8]) -> Result<Vec<RawSection<'_>>> {
    let mut reader = BinaryReader::new(wasm.get(HEADER_BYTES..).context("it is not WebAssembly")?, 0);
    let mut sections = Vec::new();
    while !reader.eof() {
        let id = reader.read_u8()?;
        let length = reader.read_var_u32()?;
        sections.push(RawSection { id, data: reader.read_bytes(length as usize)? });
    }
    Ok(sections)
}

/// The content of the first section with this id.
pub fn first_section(wasm: &[u8], id: u8) -> Result<&[u8]> {
    let section = sections(wasm)?.into_iter().find(|section| section.id == id);
    Ok(section.with_context(|| format!("it has no section with the id {id}"))?.data)
}

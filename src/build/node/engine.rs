//! Makes a component of the compiled engine.

use anyhow::{Context, Result};
use wasm_encoder::{Section, SectionId};
use wasmparser::{Parser, Payload, TypeRef};

use crate::host::memory::{Image, PAGE_BYTES};
use crate::host::snapshot;
use crate::host::wasm::{HEADER_BYTES, MODULE, sections};

const COMPONENT: &str = include_str!("../../../runtime/node/component.wat");

/// `engine` is a core module that imports its memory. Its data becomes the component's first snapshot.
pub fn componentise(engine: &[u8]) -> Result<Vec<u8>> {
    let mut code = engine[..HEADER_BYTES].to_vec();
    for section in sections(engine)? {
        // Each of these would put the memory back to how it began. The start function only clears variables.
        if ![SectionId::Data, SectionId::DataCount, SectionId::Start].map(u8::from).contains(&section.id) {
            section.append_to(&mut code);
        }
    }
    let template = wat::parse_str(COMPONENT)?;
    let mut component = template[..HEADER_BYTES].to_vec();
    let mut parts = sections(&template)?;
    let mut modules = parts.iter_mut().filter(|section| section.id == MODULE);
    modules.nth(1).context("the component has no place for the engine")?.data = &code;
    for section in parts {
        section.append_to(&mut component);
    }
    snapshot::assemble(&component, &initial_memory(engine)?)
}

fn initial_memory(engine: &[u8]) -> Result<Vec<u8>> {
    let mut memory = Vec::new();
    for payload in Parser::new(0).parse_all(engine) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    if let TypeRef::Memory(ty) = import?.ty {
                        memory.resize(ty.initial as usize * PAGE_BYTES, 0);
                    }
                }
            }
            Payload::DataSection(segments) => {
                for segment in segments {
                    let Image { start, bytes } = Image::of(&segment?)?;
                    let target = memory.get_mut(start..start + bytes.len());
                    target.context("its data lies outside its memory")?.copy_from_slice(bytes);
                }
            }
            _ => {}
        }
    }
    Ok(memory)
}

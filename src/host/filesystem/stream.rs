//! An open file as a `wasi:io` stream. It is always ready.

use bytes::Bytes;
use wasmtime_wasi::p2::{InputStream, OutputStream, Pollable, StreamError, StreamResult};

use super::tree::Node;
use crate::mocks::clock::Clock;

const MAX_WRITE_BYTES: usize = 1 << 20;

pub struct Reader {
    pub node: Node,
    pub offset: usize,
}

pub struct Writer {
    pub node: Node,
    /// `None` appends.
    pub offset: Option<usize>,
    pub clock: Clock,
}

impl InputStream for Reader {
    fn read(&mut self, size: usize) -> StreamResult<Bytes> {
        if self.offset >= self.node.size() {
            return Err(StreamError::Closed);
        }
        let bytes = self.node.read(self.offset, size);
        self.offset += bytes.len();
        Ok(bytes)
    }
}

impl OutputStream for Writer {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let offset = self.offset.unwrap_or_else(|| self.node.size());
        self.node.write(offset, &bytes, self.clock.since_epoch()).map_err(|limit| StreamError::Trap(limit.into()))?;
        self.offset = self.offset.map(|offset| offset.saturating_add(bytes.len()));
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MAX_WRITE_BYTES)
    }
}

#[async_trait::async_trait]
impl Pollable for Reader {
    async fn ready(&mut self) {}
}

#[async_trait::async_trait]
impl Pollable for Writer {
    async fn ready(&mut self) {}
}

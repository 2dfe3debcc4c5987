//! From a place in converted code back to its source.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SourceMap {
    /// In the order of the converted code.
    mappings: Vec<Mapping>,
}

/// Each place is a line and a column, from 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Mapping {
    converted: (usize, usize),
    original: (usize, usize),
}

impl SourceMap {
    /// `lines_before` is the number of lines that were put before the code which `map` describes.
    pub(super) fn new(map: &oxc_sourcemap::SourceMap<'_>, lines_before: usize) -> Self {
        let mappings = map.get_tokens().map(|token| Mapping {
            converted: (token.get_dst_line() as usize + lines_before + 1, token.get_dst_col() as usize + 1),
            original: (token.get_src_line() as usize + 1, token.get_src_col() as usize + 1),
        });
        Self { mappings: mappings.collect() }
    }

    /// The line and column in the source, or `None` for a line that the conversion added. All count from 1.
    pub fn original(&self, line: usize, column: usize) -> Option<(usize, usize)> {
        let line_start = self.mappings.partition_point(|mapping| mapping.converted.0 < line);
        let line_end = self.mappings.partition_point(|mapping| mapping.converted.0 <= line);
        let on_line = &self.mappings[line_start..line_end];
        let after = on_line.partition_point(|mapping| mapping.converted.1 <= column);
        on_line.get(after.saturating_sub(1)).map(|mapping| mapping.original)
    }
}

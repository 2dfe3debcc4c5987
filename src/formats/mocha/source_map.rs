//! From a place in converted code back to the original, by the `mappings` of a source map (ECMA-426).

const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Lines and columns count from 0 in here, and from 1 outside.
pub struct SourceMap(Vec<Segment>);

struct Segment {
    generated: (usize, usize),
    original: (usize, usize),
}

impl SourceMap {
    pub fn parse(mappings: &str) -> Self {
        let (mut segments, mut original) = (Vec::new(), (0_usize, 0_usize));
        for (line, text) in mappings.split(';').enumerate() {
            let mut column = 0_usize;
            for segment in text.split(',') {
                let steps = numbers(segment);
                column = column.saturating_add_signed(steps.first().copied().unwrap_or(0));
                if let [_, _, down, right, ..] = steps[..] {
                    original = (original.0.saturating_add_signed(down), original.1.saturating_add_signed(right));
                    segments.push(Segment { generated: (line, column), original });
                }
            }
        }
        Self(segments)
    }

    pub fn original(&self, line: usize, column: usize) -> (usize, usize) {
        let after = self.0.partition_point(|segment| segment.generated < (line.saturating_sub(1), column));
        self.0[..after].last().map_or((1, 1), |segment| (segment.original.0 + 1, segment.original.1 + 1))
    }
}

/// Base64 VLQs: five bits a digit, least significant first, and the sign in the lowest bit.
fn numbers(segment: &str) -> Vec<isize> {
    let digits = segment.bytes().filter_map(|byte| DIGITS.iter().position(|&digit| digit == byte));
    let (mut numbers, mut value, mut shift) = (Vec::new(), 0_isize, 0);
    for digit in digits {
        value |= (digit as isize & 31).wrapping_shl(shift);
        shift += 5;
        if digit < 32 {
            numbers.push(if value & 1 == 1 { -(value >> 1) } else { value >> 1 });
            (value, shift) = (0, 0);
        }
    }
    numbers
}

//! The streams behind Node's `zlib`.
//!
//! A call takes a piece of input and gives a piece of output, both of a bounded size. So whatever a stream expands to
//! piles up in the guest, under the case's limits.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use brotli::enc::StandardAlloc;
use brotli::enc::encode::{BrotliEncoderOperation, BrotliEncoderParameter, BrotliEncoderStateStruct};
use brotli::{BrotliDecompressStream, BrotliResult, BrotliState};
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Inflate, InflateError, InflateFlush, Status, Strategy};

use super::value::{Answer, Arguments, Refusal, nothing, one};

const MAX_PIECE_BYTES: usize = 64 << 10;
/// What the unfinished streams of one instance may come to hold on the host.
const MAX_HELD_BYTES: usize = 512 << 20;
/// A block is compressed in one call, which the CPU limit cannot interrupt.
const MAX_BROTLI_BLOCK_BITS: i32 = 20;
const BROTLI_PARAMETERS: [BrotliEncoderParameter; 6] = [
    BrotliEncoderParameter::BROTLI_PARAM_MODE,
    BrotliEncoderParameter::BROTLI_PARAM_QUALITY,
    BrotliEncoderParameter::BROTLI_PARAM_LGWIN,
    BrotliEncoderParameter::BROTLI_PARAM_LGBLOCK,
    BrotliEncoderParameter::BROTLI_PARAM_DISABLE_LITERAL_CONTEXT_MODELING,
    BrotliEncoderParameter::BROTLI_PARAM_SIZE_HINT,
];

#[derive(Default)]
pub struct Streams {
    open: BTreeMap<usize, Stream>,
    opened: usize,
}

enum Stream {
    Deflate(Box<Deflate>),
    Inflate { inflate: Box<Inflate>, dictionary: Vec<u8> },
    BrotliEncoder(Box<BrotliEncoderStateStruct<StandardAlloc>>),
    BrotliDecoder(Box<BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>>),
}

struct Progress {
    read: usize,
    written: usize,
    outcome: Outcome,
}

enum Outcome {
    Unfinished,
    Finished,
    /// With the number that zlib or Brotli has for the error.
    Failed(i32, &'static str),
}

pub fn call(streams: &mut Streams, function: &str, arguments: &Arguments) -> Answer {
    match function {
        "crc32" => {
            let mut hasher = crc32fast::Hasher::new_with_initial(arguments.number(1)? as u32);
            hasher.update(arguments.bytes(0)?);
            one(f64::from(hasher.finalize()))
        }
        "deflate" => streams.add(deflate(arguments)?),
        "inflate" => streams.add(inflate(arguments)?),
        "brotliEncoder" => streams.add(brotli_encoder(&arguments.json::<Vec<Option<u32>>>(0)?)?),
        "brotliDecoder" => {
            let allocator = StandardAlloc::default();
            streams.add(Stream::BrotliDecoder(Box::new(BrotliState::new_strict(allocator, allocator, allocator))))
        }
        "write" => write(streams.find(arguments)?, arguments),
        "setLevel" => match streams.find(arguments)? {
            Stream::Deflate(deflate) => one(deflate.set_level(within(arguments, 1, -1..=9)?) == Ok(Status::Ok)),
            _ => Err(Refusal::misuse("that stream has no level")),
        },
        "close" => {
            streams.open.remove(&(arguments.number(0)? as usize));
            nothing()
        }
        _ => Err(Refusal::unknown(function)),
    }
}

impl Streams {
    fn add(&mut self, stream: Stream) -> Answer {
        let held: usize = self.open.values().map(Stream::estimated_bytes).sum();
        if held + stream.estimated_bytes() > MAX_HELD_BYTES {
            return Err(Refusal::Unsupported(format!("more than {} unfinished `zlib` streams", self.open.len())));
        }
        self.opened += 1;
        self.open.insert(self.opened, stream);
        one(self.opened)
    }

    fn find(&mut self, arguments: &Arguments) -> Result<&mut Stream, Refusal> {
        self.open.get_mut(&(arguments.number(0)? as usize)).ok_or_else(|| Refusal::misuse("that stream is not open"))
    }
}

impl Stream {
    /// Once its window is full.
    fn estimated_bytes(&self) -> usize {
        match self {
            Self::Deflate(_) => 512 << 10,
            Self::Inflate { dictionary, .. } => (64 << 10) + dictionary.len(),
            Self::BrotliEncoder(encoder) => 12 << encoder.params.lgwin.clamp(20, 24),
            Self::BrotliDecoder(_) => 16 << 20,
        }
    }
}

/// zlib-rs panics at a setting that is out of range.
fn within(arguments: &Arguments, position: usize, range: RangeInclusive<i32>) -> Result<i32, Refusal> {
    let number = arguments.number(position)? as i32;
    if range.contains(&number) { Ok(number) } else { Err(Refusal::misuse("a setting of zlib is out of range")) }
}

fn deflate(arguments: &Arguments) -> Result<Stream, Refusal> {
    let window_bits = match arguments.text(0)? {
        "raw" => -within(arguments, 1, 9..=15)?,
        "gzip" => within(arguments, 1, 9..=15)? + 16,
        _ => within(arguments, 1, 8..=15)?,
    };
    let mut deflate = Deflate::new_with_config(DeflateConfig {
        window_bits,
        level: within(arguments, 3, -1..=9)?,
        mem_level: within(arguments, 4, 1..=9)?,
        strategy: Strategy::try_from(arguments.number(5)? as i32).unwrap_or_default(),
        ..DeflateConfig::default()
    });
    let dictionary = arguments.bytes(2)?;
    if !dictionary.is_empty() {
        // It fails only for gzip, for which Node ignores a dictionary too.
        let _ = deflate.set_dictionary(dictionary);
    }
    Ok(Stream::Deflate(Box::new(deflate)))
}

fn inflate(arguments: &Arguments) -> Result<Stream, Refusal> {
    let (window_bits, dictionary) = (within(arguments, 1, 8..=15)? as u8, arguments.bytes(2)?.to_vec());
    let inflate = match arguments.text(0)? {
        "raw" => {
            // No header will ask for the dictionary.
            let mut inflate = Inflate::new(false, window_bits);
            inflate.set_dictionary(&dictionary).map_err(|error| Refusal::misuse(error.as_str()))?;
            inflate
        }
        "gzip" => Inflate::new(true, window_bits + 16),
        "either" => Inflate::new(true, window_bits + 32),
        _ => Inflate::new(true, window_bits),
    };
    Ok(Stream::Inflate { inflate: Box::new(inflate), dictionary })
}

fn brotli_encoder(values: &[Option<u32>]) -> Result<Stream, Refusal> {
    let mut encoder = Box::new(BrotliEncoderStateStruct::new(StandardAlloc::default()));
    for (parameter, value) in BROTLI_PARAMETERS.into_iter().zip(values) {
        let Some(value) = *value else { continue };
        if !encoder.set_parameter(parameter, value) || encoder.params.lgblock > MAX_BROTLI_BLOCK_BITS {
            return Err(Refusal::Unsupported(format!("the value {value} for `{parameter:?}`")));
        }
    }
    Ok(Stream::BrotliEncoder(encoder))
}

/// Gives the output, how much input it took, whether the stream has ended, and then any error's number and message.
fn write(stream: &mut Stream, arguments: &Arguments) -> Answer {
    let (flush, input, room) = (arguments.number(1)? as i32, arguments.bytes(2)?, arguments.number(3)? as usize);
    if input.len().max(room) > MAX_PIECE_BYTES {
        return Err(Refusal::misuse("a piece of a stream is too large"));
    }
    let mut output = vec![0; room];
    let progress = match stream {
        Stream::Deflate(deflate) => run_deflate(deflate, flush, input, &mut output),
        Stream::Inflate { inflate, dictionary } => run_inflate(inflate, dictionary, input, &mut output),
        Stream::BrotliEncoder(encoder) => run_brotli_encoder(encoder, flush, input, &mut output),
        Stream::BrotliDecoder(decoder) => run_brotli_decoder(decoder, input, &mut output),
    };
    output.truncate(progress.written);
    let mut results = vec![output.into(), progress.read.into(), matches!(progress.outcome, Outcome::Finished).into()];
    if let Outcome::Failed(number, message) = progress.outcome {
        results.extend([f64::from(number).into(), message.into()]);
    }
    Ok(results)
}

fn run_deflate(deflate: &mut Deflate, flush: i32, input: &[u8], output: &mut [u8]) -> Progress {
    let (read, written) = (deflate.total_in(), deflate.total_out());
    let outcome = match deflate.compress(input, output, DeflateFlush::try_from(flush).unwrap_or_default()) {
        Ok(Status::StreamEnd) => Outcome::Finished,
        Ok(Status::Ok | Status::BufError) => Outcome::Unfinished,
        Err(error) => Outcome::Failed(error as i32, error.as_str()),
    };
    Progress { read: (deflate.total_in() - read) as usize, written: (deflate.total_out() - written) as usize, outcome }
}

fn run_inflate(inflate: &mut Inflate, dictionary: &[u8], input: &[u8], output: &mut [u8]) -> Progress {
    let (read, written) = (inflate.total_in(), inflate.total_out());
    let mut result = inflate.decompress(input, output, InflateFlush::NoFlush);
    if matches!(result, Err(InflateError::NeedDict { .. })) && inflate.set_dictionary(dictionary).is_ok() {
        let header_bytes = (inflate.total_in() - read) as usize;
        result = inflate.decompress(&input[header_bytes..], output, InflateFlush::NoFlush);
    }
    let outcome = match result {
        Ok(Status::StreamEnd) => Outcome::Finished,
        Ok(Status::Ok | Status::BufError) => Outcome::Unfinished,
        Err(InflateError::NeedDict { .. }) if dictionary.is_empty() => Outcome::Failed(2, "Missing dictionary"),
        Err(InflateError::NeedDict { .. }) => Outcome::Failed(2, "Bad dictionary"),
        Err(error) => {
            Outcome::Failed(zlib_rs::ReturnCode::from(error) as i32, inflate.error_message().unwrap_or("zlib error"))
        }
    };
    Progress { read: (inflate.total_in() - read) as usize, written: (inflate.total_out() - written) as usize, outcome }
}

fn run_brotli_encoder(
    encoder: &mut BrotliEncoderStateStruct<StandardAlloc>,
    flush: i32,
    input: &[u8],
    output: &mut [u8],
) -> Progress {
    let operation = match flush {
        1 => BrotliEncoderOperation::BROTLI_OPERATION_FLUSH,
        2 => BrotliEncoderOperation::BROTLI_OPERATION_FINISH,
        3 => BrotliEncoderOperation::BROTLI_OPERATION_EMIT_METADATA,
        _ => BrotliEncoderOperation::BROTLI_OPERATION_PROCESS,
    };
    let (mut unread, mut read, mut room, mut written) = (input.len(), 0, output.len(), 0);
    let has_worked = encoder.compress_stream(
        operation,
        &mut unread,
        input,
        &mut read,
        &mut room,
        output,
        &mut written,
        &mut None,
        &mut |_, _, _, _| (),
    );
    let outcome = match (has_worked, encoder.is_finished()) {
        (false, _) => Outcome::Failed(-1, "Compression failed"),
        (true, true) => Outcome::Finished,
        (true, false) => Outcome::Unfinished,
    };
    Progress { read, written, outcome }
}

fn run_brotli_decoder(
    decoder: &mut BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>,
    input: &[u8],
    output: &mut [u8],
) -> Progress {
    let (mut unread, mut read, mut room, mut written) = (input.len(), 0, output.len(), 0);
    let result =
        BrotliDecompressStream(&mut unread, &mut read, input, &mut room, &mut written, output, &mut 0, decoder);
    let outcome = match result {
        BrotliResult::ResultSuccess => Outcome::Finished,
        BrotliResult::NeedsMoreInput | BrotliResult::NeedsMoreOutput => Outcome::Unfinished,
        BrotliResult::ResultFailure => Outcome::Failed(decoder.error_code as i32, "Decompression failed"),
    };
    Progress { read, written, outcome }
}

//! The functions of `Math` whose last digit in the engine's C library is often not V8's. V8 follows fdlibm.

use super::value::{Answer, Arguments, Refusal, one};

/// log10(2), as a part with few digits and the rest.
const LOG10_2_HIGH: f64 = 0.301_029_995_663_611_77;
const LOG10_2_LOW: f64 = 3.694_239_077_158_931e-13;
/// The same for ln(2).
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// fdlibm's coefficients for (log((1 + s) / (1 - s)) - 2s) / s, by powers of s².
const LOG_SERIES: [f64; 7] = [
    0.666_666_666_666_673_5,
    0.399_999_999_994_094_2,
    0.285_714_287_436_623_9,
    0.222_221_984_321_497_84,
    0.181_835_721_616_180_5,
    0.153_138_376_992_093_73,
    0.147_981_986_051_165_86,
];

pub fn call(function: &str, arguments: &Arguments) -> Answer {
    let number = arguments.number(0)?;
    match function {
        // libm is one digit off here, which V8 corrects.
        "exp" if number == 1.0 => one(std::f64::consts::E),
        "exp" => one(libm::exp(number)),
        "log" => one(log(number)),
        "log10" => one(log10(number)),
        _ => Err(Refusal::unknown(function)),
    }
}

/// libm sums the series in one way for all numbers, and V8 in another for those near a power of 2.
fn log(number: f64) -> f64 {
    let (fraction, exponent) = libm::frexp(number);
    let leading_bits = fraction.to_bits() >> 32 & 0xf_ffff;
    if !number.is_finite() || number <= 0.0 || (0x6_147a..=0x6_b851).contains(&leading_bits) {
        return libm::log(number);
    }
    let (mantissa, exponent) =
        if leading_bits < 0x6_147a { (2.0 * fraction, exponent - 1) } else { (fraction, exponent) };
    let (excess, exponent) = (mantissa - 1.0, f64::from(exponent));
    let correction = if (leading_bits + 2) & 0xf_ffff < 3 {
        excess * excess * (0.5 - excess * (1.0 / 3.0))
    } else {
        let s = excess / (2.0 + excess);
        let (square, [c1, c2, c3, c4, c5, c6, c7]) = (s * s, LOG_SERIES);
        let fourth = square * square;
        let odd_terms = square * (c1 + fourth * (c3 + fourth * (c5 + fourth * c7)));
        s * (excess - (odd_terms + fourth * (c2 + fourth * (c4 + fourth * c6))))
    };
    exponent * LN_2_HIGH - ((correction - exponent * LN_2_LOW) - excess)
}

/// V8 takes the natural logarithm of the mantissa alone, brought as near to 1 as the exponent's sign allows.
fn log10(number: f64) -> f64 {
    if !number.is_finite() || number <= 0.0 {
        return libm::log10(number);
    }
    let (fraction, exponent) = libm::frexp(number);
    let (mantissa, exponent) = if exponent > 0 { (2.0 * fraction, exponent - 1) } else { (fraction, exponent) };
    let exponent = f64::from(exponent);
    exponent * LOG10_2_LOW + std::f64::consts::LOG10_E * log(mantissa) + exponent * LOG10_2_HIGH
}

//! The functions of `Math` whose last digit in the engine's C library is often not V8's. Like V8, libm follows fdlibm.

use super::value::{Answer, Arguments, Refusal, one};

/// log10(2), as a part with few digits and the rest.
const LOG10_2_HIGH: f64 = 0.301_029_995_663_611_77;
const LOG10_2_LOW: f64 = 3.694_239_077_158_931e-13;

pub fn call(function: &str, arguments: &Arguments) -> Answer {
    let number = arguments.number(0)?;
    match function {
        // libm is one digit off here, which V8 corrects.
        "exp" if number == 1.0 => one(std::f64::consts::E),
        "exp" => one(libm::exp(number)),
        "log" => one(libm::log(number)),
        "log10" => one(log10(number)),
        _ => Err(Refusal::unknown(function)),
    }
}

/// V8 takes the natural logarithm of the mantissa alone, brought as near to 1 as the exponent's sign allows.
fn log10(number: f64) -> f64 {
    if !number.is_finite() || number <= 0.0 {
        return libm::log10(number);
    }
    let (fraction, exponent) = libm::frexp(number);
    let (mantissa, exponent) = if exponent > 0 { (2.0 * fraction, exponent - 1) } else { (fraction, exponent) };
    let exponent = f64::from(exponent);
    exponent * LOG10_2_LOW + std::f64::consts::LOG10_E * libm::log(mantissa) + exponent * LOG10_2_HIGH
}

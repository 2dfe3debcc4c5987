//! A decimal number of any length, for DynamoDB's 38 digits.

use std::cmp::Ordering;

#[derive(Debug, PartialEq, Eq)]
pub struct Decimal {
    /// How it compares with zero.
    sign: Ordering,
    /// The value is `0.digits` times ten to this power.
    exponent: i64,
    /// With no zero at either end.
    digits: String,
}

impl Decimal {
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = format!("{whole}{fraction}");
        if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let significant = all.trim_start_matches('0');
        if significant.is_empty() {
            return Some(Self { sign: Ordering::Equal, exponent: 0, digits: String::new() });
        }
        Some(Self {
            sign: if text.starts_with('-') { Ordering::Less } else { Ordering::Greater },
            exponent: i64::from(exponent.parse::<i32>().ok()?) + significant.len() as i64 - fraction.len() as i64,
            digits: significant.trim_end_matches('0').to_owned(),
        })
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_size = (self.exponent, &self.digits).cmp(&(other.exponent, &other.digits));
        self.sign.cmp(&other.sign).then(if self.sign.is_lt() { by_size.reverse() } else { by_size })
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::Decimal;

    #[test]
    fn numbers_compare_by_value_however_they_are_written() {
        let rising = ["-1e30", "-10.5", "-10", "-0.01", "-0.0", ".001", "0.1", "0.10000000000000000001", "9", "1E+1"];
        assert!(rising.map(|text| Decimal::parse(text).unwrap()).is_sorted_by(|one, next| one < next));
        assert_eq!(Decimal::parse("+012.50"), Decimal::parse("1250e-2"));
        assert_eq!(["", ".", "0x10", "1e", "--1"].map(Decimal::parse), [const { None }; 5]);
    }
}

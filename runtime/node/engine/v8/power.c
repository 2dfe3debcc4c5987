/* `Math.pow` and `**` to the last digit.
 *
 * Up to Node 22, V8 does not use the C library's function, and about one result in ten differs from
 * it in the last digit: `10 ** -5` is 0.000009999999999999999. Its method and coefficients are
 * fdlibm's, but for the grouping of one division. So no operation below may be rearranged. */

/* A number as the sum of a part with few digits, which multiplies exactly, and the rest. */
typedef struct V8Split {
    double high;
    double low;
} V8Split;

static bool v8_has_own_power = true;

static double v8_upper_half(double number)
{
    return uint64_as_float64(float64_as_uint64(number) & 0xffffffff00000000);
}

static double v8_polynomial(double x, const double *coefficients, int count)
{
    double sum = coefficients[count - 1];
    for (int at = count - 2; at >= 0; at--)
        sum = coefficients[at] + x * sum;
    return sum;
}

/* Of a positive finite number, by the series for log((1 + s) / (1 - s)). */
static V8Split v8_precise_log2(double number)
{
    static const double series[] = {
        5.99999999999994648725e-01, 4.28571428578550184252e-01, 3.33333329818377432918e-01,
        2.72728123808534006489e-01, 2.30660745775561754067e-01, 2.06975017800338417784e-01,
    };
    /* 2 / (3 ln 2), whole and split. */
    const double scale = 9.61796693925975554329e-01;
    const V8Split scale_parts = {9.61796700954437255859e-01, -7.02846165095275826516e-09};

    /* The series is taken around 1 or 1.5, whichever is nearer. */
    int exponent;
    double mantissa = 2 * frexp(number, &exponent);
    uint32_t leading_bits = float64_as_uint64(mantissa) >> 32 & 0xfffff;
    bool is_around_middle = leading_bits > 0x3988e && leading_bits < 0xbb67a;
    if (leading_bits >= 0xbb67a)
        mantissa /= 2;
    else
        exponent -= 1;
    double centre = is_around_middle ? 1.5 : 1;
    V8Split centre_log = {0, 0};
    if (is_around_middle)
        centre_log = (V8Split){5.84962487220764160156e-01, 1.35003920212974897128e-08};

    double difference = mantissa - centre;
    double inverse_sum = 1 / (mantissa + centre);
    double s = difference * inverse_sum;
    uint64_t sum_bits = (float64_as_uint64(mantissa) >> 33 | 0x20000000) + 0x80000 + (is_around_middle << 18);
    V8Split sum = {uint64_as_float64(sum_bits << 32)};
    sum.low = mantissa - (sum.high - centre);
    V8Split s_parts = {v8_upper_half(s)};
    s_parts.low = inverse_sum * ((difference - s_parts.high * sum.high) - s_parts.high * sum.low);

    double square = s * s;
    double tail = square * square * v8_polynomial(square, series, countof(series));
    tail += s_parts.low * (s_parts.high + s);
    double high_square = s_parts.high * s_parts.high;
    V8Split factor = {v8_upper_half(3 + high_square + tail)};
    factor.low = tail - ((factor.high - 3) - high_square);

    V8Split raw = {s_parts.high * factor.high, s_parts.low * factor.high + factor.low * s};
    V8Split product = {v8_upper_half(raw.high + raw.low)};
    product.low = raw.low - (product.high - raw.high);
    V8Split scaled = {
        scale_parts.high * product.high,
        scale_parts.low * product.high + product.low * scale + centre_log.low,
    };
    double high = v8_upper_half(((scaled.high + scaled.low) + centre_log.high) + exponent);
    return (V8Split){high, scaled.low - (((high - exponent) - centre_log.high) - scaled.high)};
}

static double v8_precise_exp2(V8Split power)
{
    static const double series[] = {
        1.66666666666666019037e-01, -2.77777777770155933842e-03, 6.61375632143793436117e-05,
        -1.65339022054652515390e-06, 4.13813679705723846039e-08,
    };
    const double ln2 = 6.93147180559945286227e-01;
    const V8Split ln2_parts = {6.93147182464599609375e-01, -1.90465429995776804525e-09};

    double total = power.low + power.high;
    double whole = fabs(v8_upper_half(total)) > 0.5 ? round(total) : 0;
    power.high -= whole;

    double rest = v8_upper_half(power.low + power.high);
    V8Split natural = {rest * ln2_parts.high, (power.low - (rest - power.high)) * ln2 + rest * ln2_parts.low};
    double x = natural.high + natural.low;
    double error = natural.low - (x - natural.high);
    double reduced = x - x * x * v8_polynomial(x * x, series, countof(series));
    double quotient = (x * reduced) / ((reduced - 2) - (error + x * error));
    return ldexp(1 - (quotient - x), (int)whole);
}

static JSValue v8_use_library_power(JSContext *ctx, JSValueConst this_val, int argc, JSValueConst *argv)
{
    v8_has_own_power = false;
    return JS_UNDEFINED;
}

static double v8_power(double base, double exponent)
{
    double rounded = pow(base, exponent);
    bool is_special = exponent == 0 || fabs(exponent) == 1 || exponent == 2 || exponent == 0.5 ||
                      fabs(exponent) > 0x1p31 || fabs(base) == 1 || !isfinite(rounded) || rounded == 0;
    if (is_special || !v8_has_own_power)
        return rounded;

    V8Split logarithm = v8_precise_log2(fabs(base));
    double high = v8_upper_half(exponent);
    V8Split power = {high * logarithm.high, (exponent - high) * logarithm.high + exponent * logarithm.low};
    return copysign(v8_precise_exp2(power), rounded);
}

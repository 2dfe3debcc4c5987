/* `Number.prototype.toString` in a base other than ten, as in `Math.random().toString(36)`.
 *
 * V8 works in floating point and stops once the digits so far could be no other number's. Its last
 * digit is therefore often not that of the shortest exact form, which QuickJS gives. */

static const char v8_digits[] = "0123456789abcdefghijklmnopqrstuvwxyz";

/* Writes the values of a fraction's digits, and returns their count. Rounding may add one to *whole. */
static int v8_fraction_digits(uint8_t *digits, double *whole, double value, int base)
{
    double rest = value - *whole;
    double tolerance = fmax((nextafter(value, INFINITY) - value) / 2, nextafter(0, 1));
    int count = 0;

    while (rest >= tolerance) {
        rest *= base;
        tolerance *= base;
        int digit = (int)rest;
        digits[count++] = digit;
        rest -= digit;
        bool is_nearer_the_next = rest > 0.5 || (rest == 0.5 && digit % 2 == 1);
        if (is_nearer_the_next && rest + tolerance > 1) {
            while (count > 0 && ++digits[count - 1] == base)
                count--;
            if (count == 0)
                *whole += 1;
            break;
        }
    }
    return count;
}

static JSValue v8_number_in_base(JSContext *ctx, double number, int base)
{
    /* A double has at most this many binary digits on each side of the point. */
    enum { MOST_DIGITS = 1100 };
    char text[2 * MOST_DIGITS];
    char *start = text + MOST_DIGITS, *end = start;
    uint8_t fraction[MOST_DIGITS];
    double whole = floor(fabs(number));
    int count = v8_fraction_digits(fraction, &whole, fabs(number), base);

    if (count > 0)
        *end++ = '.';
    for (int at = 0; at < count; at++)
        *end++ = v8_digits[fraction[at]];
    /* Digits beyond a double's precision are zeros. */
    while (whole / base >= 0x1p53) {
        whole /= base;
        *--start = '0';
    }
    do {
        double digit = fmod(whole, base);
        *--start = v8_digits[(int)digit];
        whole = (whole - digit) / base;
    } while (whole > 0);
    if (number < 0)
        *--start = '-';
    return js_new_string8_len(ctx, start, end - start);
}

/* Splits the text of a date into numbers, words and punctuation. */

/* A token's kind is one of these, or one of the characters `:-+.)`. */
enum {
    V8_DATE_END = 256,
    V8_DATE_NUMBER,
    V8_DATE_SPACE,
    V8_DATE_MONTH,
    V8_DATE_HALF_DAY, /* the value is the hours to add */
    V8_DATE_ZONE,     /* the value is the hours east of UTC */
    V8_DATE_T,
    V8_DATE_OTHER_WORD,
    V8_DATE_IGNORED,
};

typedef struct V8DateToken {
    int kind;
    int value;
    int length;
} V8DateToken;

typedef struct V8DateScanner {
    JSString *text;
    uint32_t position;
    V8DateToken next;
} V8DateScanner;

static const struct {
    char prefix[4];
    int kind;
    int value;
} v8_date_words[] = {
    { "jan", V8_DATE_MONTH, 1 },   { "feb", V8_DATE_MONTH, 2 },    { "mar", V8_DATE_MONTH, 3 },
    { "apr", V8_DATE_MONTH, 4 },   { "may", V8_DATE_MONTH, 5 },    { "jun", V8_DATE_MONTH, 6 },
    { "jul", V8_DATE_MONTH, 7 },   { "aug", V8_DATE_MONTH, 8 },    { "sep", V8_DATE_MONTH, 9 },
    { "oct", V8_DATE_MONTH, 10 },  { "nov", V8_DATE_MONTH, 11 },   { "dec", V8_DATE_MONTH, 12 },
    { "am", V8_DATE_HALF_DAY, 0 }, { "pm", V8_DATE_HALF_DAY, 12 }, { "t", V8_DATE_T, 0 },
    { "z", V8_DATE_ZONE, 0 },      { "ut", V8_DATE_ZONE, 0 },      { "utc", V8_DATE_ZONE, 0 },
    { "gmt", V8_DATE_ZONE, 0 },    { "edt", V8_DATE_ZONE, -4 },    { "est", V8_DATE_ZONE, -5 },
    { "cdt", V8_DATE_ZONE, -5 },   { "cst", V8_DATE_ZONE, -6 },    { "mdt", V8_DATE_ZONE, -6 },
    { "mst", V8_DATE_ZONE, -7 },   { "pdt", V8_DATE_ZONE, -7 },    { "pst", V8_DATE_ZONE, -8 },
};

/* A NUL ends the text, as its end does. */
static int v8_date_char(V8DateScanner *in)
{
    return in->position < in->text->len ? string_get(in->text, in->position) : 0;
}

static bool v8_is_date_letter(int c)
{
    return c >= 'A' && (c == 0x2028 || c == 0x2029 || !lre_is_space(c));
}

/* The value is that of the first nine significant digits. */
static V8DateToken v8_scan_date_number(V8DateScanner *in)
{
    V8DateToken token = { V8_DATE_NUMBER, 0, 0 };
    for (; is_digit(v8_date_char(in)); in->position++, token.length++) {
        if (token.value < 100000000)
            token.value = token.value * 10 + v8_date_char(in) - '0';
    }
    return token;
}

/* Only a month may go on after its first three letters. */
static V8DateToken v8_scan_date_word(V8DateScanner *in)
{
    char prefix[4] = "";
    int length = 0;
    for (; v8_is_date_letter(v8_date_char(in)); in->position++, length++) {
        if (length < 3)
            prefix[length] = min_int(v8_date_char(in) | 0x20, 0x7f);
    }
    for (size_t i = 0; i < countof(v8_date_words); i++) {
        int kind = v8_date_words[i].kind;
        if (!strcmp(prefix, v8_date_words[i].prefix) && (length <= 3 || kind == V8_DATE_MONTH))
            return (V8DateToken){ kind, v8_date_words[i].value, length };
    }
    return (V8DateToken){ V8_DATE_OTHER_WORD, 0, length };
}

static V8DateToken v8_scan_date_token(V8DateScanner *in)
{
    int c = v8_date_char(in);
    if (c == 0)
        return (V8DateToken){ V8_DATE_END };
    if (is_digit(c))
        return v8_scan_date_number(in);
    if (v8_is_date_letter(c))
        return v8_scan_date_word(in);
    in->position++;
    if (lre_is_space(c))
        return (V8DateToken){ V8_DATE_SPACE };
    if (strchr(":-+.)", c))
        return (V8DateToken){ c };
    for (int depth = c == '('; depth > 0 && v8_date_char(in); in->position++) {
        if (v8_date_char(in) == '(')
            depth++;
        else if (v8_date_char(in) == ')')
            depth--;
    }
    return (V8DateToken){ V8_DATE_IGNORED };
}

static V8DateToken v8_take_date_token(V8DateScanner *in)
{
    V8DateToken token = in->next;
    in->next = v8_scan_date_token(in);
    return token;
}

static bool v8_skip_date_token(V8DateScanner *in, int kind)
{
    if (in->next.kind != kind)
        return false;
    v8_take_date_token(in);
    return true;
}

/* Takes a number of exactly `digits` digits, if one from `least` to `most` comes next. */
static bool v8_take_date_digits(V8DateScanner *in, int digits, int least, int most, int *value)
{
    V8DateToken token = in->next;
    if (token.kind != V8_DATE_NUMBER || token.length != digits || token.value < least ||
        token.value > most)
        return false;
    *value = v8_take_date_token(in).value;
    return true;
}

static bool v8_is_date_sign(V8DateToken token)
{
    return token.kind == '+' || token.kind == '-';
}

static bool v8_is_date_z(V8DateToken token)
{
    return token.kind == V8_DATE_ZONE && token.length == 1;
}

static int v8_fraction_to_ms(V8DateToken fraction)
{
    int ms = fraction.value;
    for (int digits = fraction.length; digits < 3; digits++)
        ms *= 10;
    for (int digits = min_int(fraction.length, 9); digits > 3; digits--)
        ms /= 10;
    return ms;
}

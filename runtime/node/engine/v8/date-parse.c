/* `Date.parse` as in V8. It reads as much as fits ISO 8601. If that stops before a `T`, the rest is
 * read loosely: each number goes to the time, the zone or the day, by what stands around it. */

#define V8_UNSET (-1)

typedef struct V8DateParts {
    int day[3]; /* in the order of the text */
    int day_count;
    int named_month; /* or 0 */
    bool is_iso;
    int time[4];
    int time_count;
    int half_day;  /* 0, 12 or unset */
    int zone_sign; /* 0 for local time */
    int zone_hours;
    int zone_minutes;
    bool has_number;
} V8DateParts;

static void v8_set_date_zone(V8DateParts *parts, int hours)
{
    parts->zone_sign = hours < 0 ? -1 : 1;
    parts->zone_hours = abs(hours);
    parts->zone_minutes = 0;
}

static bool v8_read_iso_zone(V8DateScanner *in, V8DateParts *parts)
{
    if (v8_is_date_z(in->next)) {
        v8_take_date_token(in);
        v8_set_date_zone(parts, 0);
    } else if (v8_is_date_sign(in->next)) {
        parts->zone_sign = v8_take_date_token(in).kind == '-' ? -1 : 1;
        int both;
        if (v8_take_date_digits(in, 4, 0, 2359, &both)) {
            parts->zone_hours = both / 100;
            parts->zone_minutes = both % 100;
            return parts->zone_minutes < 60;
        }
        return v8_take_date_digits(in, 2, 0, 23, &parts->zone_hours) &&
               v8_skip_date_token(in, ':') &&
               v8_take_date_digits(in, 2, 0, 59, &parts->zone_minutes);
    }
    return true;
}

static bool v8_read_iso_time(V8DateScanner *in, V8DateParts *parts)
{
    int *time = parts->time;
    if (!v8_take_date_digits(in, 2, 0, 24, &time[0]) || !v8_skip_date_token(in, ':') ||
        !v8_take_date_digits(in, 2, 0, 59, &time[1]))
        return false;
    if (v8_skip_date_token(in, ':')) {
        if (!v8_take_date_digits(in, 2, 0, 59, &time[2]))
            return false;
        if (v8_skip_date_token(in, '.')) {
            if (in->next.kind != V8_DATE_NUMBER || (time[0] == 24 && in->next.value > 0))
                return false;
            time[3] = v8_fraction_to_ms(v8_take_date_token(in));
        }
    }
    return v8_read_iso_zone(in, parts) && in->next.kind == V8_DATE_END;
}

/* Returns whether it read a whole year, year and month, or year, month and day. */
static bool v8_read_iso_day(V8DateScanner *in, V8DateParts *parts)
{
    int *day = parts->day;
    if (v8_is_date_sign(in->next)) {
        bool is_negative = v8_take_date_token(in).kind == '-';
        if (!v8_take_date_digits(in, 6, 0, 999999, &day[0]) || (is_negative && day[0] == 0))
            return false;
        if (is_negative)
            day[0] = -day[0];
    } else if (!v8_take_date_digits(in, 4, 0, 9999, &day[0])) {
        return false;
    }
    parts->day_count = 1;
    while (parts->day_count < 3 && v8_skip_date_token(in, '-')) {
        int most = parts->day_count == 1 ? 12 : 31;
        if (!v8_take_date_digits(in, 2, 1, most, &day[parts->day_count]))
            return false;
        parts->day_count++;
    }
    return true;
}

static bool v8_continues_time(V8DateParts *parts, int number)
{
    if (parts->time_count == 1 || parts->time_count == 2)
        return number < 60;
    return parts->time_count == 3 && number < 1000;
}

static bool v8_add_time_part(V8DateParts *parts, int number)
{
    if (parts->time_count == 4)
        return false;
    parts->time[parts->time_count++] = number;
    return true;
}

static bool v8_read_loose_number(V8DateScanner *in, V8DateParts *parts, int number)
{
    parts->has_number = true;
    if (v8_skip_date_token(in, ':')) {
        if (v8_skip_date_token(in, ':'))
            return parts->time_count == 0 && v8_add_time_part(parts, number) &&
                   v8_add_time_part(parts, 0);
        v8_skip_date_token(in, '.');
        return v8_add_time_part(parts, number);
    }
    if (v8_skip_date_token(in, '.') && v8_continues_time(parts, number)) {
        v8_add_time_part(parts, number);
        if (in->next.kind != V8_DATE_NUMBER)
            return false;
        v8_add_time_part(parts, v8_fraction_to_ms(v8_take_date_token(in)));
        parts->time_count = 4;
        return true;
    }
    if (parts->zone_hours != V8_UNSET && parts->zone_minutes == V8_UNSET && number < 60) {
        parts->zone_minutes = number;
        return true;
    }
    if (v8_continues_time(parts, number)) {
        v8_add_time_part(parts, number);
        parts->time_count = 4;
        return in->next.kind == V8_DATE_END || in->next.kind == V8_DATE_SPACE ||
               v8_is_date_z(in->next) || v8_is_date_sign(in->next);
    }
    if (parts->day_count == 3)
        return false;
    parts->day[parts->day_count++] = number;
    v8_skip_date_token(in, '-');
    return true;
}

static bool v8_read_loose_word(V8DateScanner *in, V8DateParts *parts, V8DateToken word)
{
    if (word.kind == V8_DATE_HALF_DAY && parts->time_count > 0) {
        parts->half_day = word.value;
    } else if (word.kind == V8_DATE_MONTH) {
        parts->named_month = word.value;
        v8_skip_date_token(in, '-');
    } else if (word.kind == V8_DATE_ZONE && parts->has_number) {
        v8_set_date_zone(parts, word.value);
    } else {
        /* Other words, such as a weekday, may only come first and apart from the numbers. */
        return !parts->has_number && in->next.kind != V8_DATE_NUMBER;
    }
    return true;
}

static bool v8_read_loose_sign(V8DateScanner *in, V8DateParts *parts, V8DateToken sign)
{
    bool is_utc = parts->zone_hours == 0 && parts->zone_minutes == 0;
    if (!is_utc && parts->time_count == 0)
        return !parts->has_number;
    parts->has_number = true;
    parts->zone_sign = sign.kind == '-' ? -1 : 1;
    V8DateToken offset = { V8_DATE_NUMBER, 0, 0 };
    if (in->next.kind == V8_DATE_NUMBER)
        offset = v8_take_date_token(in);
    if (in->next.kind == ':') {
        parts->zone_hours = offset.value;
        parts->zone_minutes = V8_UNSET;
        return true;
    }
    parts->zone_hours = offset.length <= 2 ? offset.value : offset.value / 100;
    parts->zone_minutes = offset.length <= 2 ? 0 : offset.value % 100;
    return offset.length >= 1 && offset.length <= 4;
}

static bool v8_read_loose_token(V8DateScanner *in, V8DateParts *parts)
{
    V8DateToken token = v8_take_date_token(in);
    switch (token.kind) {
    case V8_DATE_NUMBER:
        return v8_read_loose_number(in, parts, token.value);
    case V8_DATE_MONTH:
    case V8_DATE_HALF_DAY:
    case V8_DATE_ZONE:
    case V8_DATE_T:
    case V8_DATE_OTHER_WORD:
        return v8_read_loose_word(in, parts, token);
    case '+':
    case '-':
        return v8_read_loose_sign(in, parts, token);
    case ')':
        return !parts->has_number;
    default:
        return true;
    }
}

static bool v8_read_date(V8DateScanner *in, V8DateParts *parts)
{
    if (v8_read_iso_day(in, parts)) {
        if (v8_skip_date_token(in, V8_DATE_T)) {
            parts->is_iso = true;
            return v8_read_iso_time(in, parts);
        }
        if (in->next.kind == V8_DATE_END) {
            parts->is_iso = true;
            v8_set_date_zone(parts, 0);
            return true;
        }
    }
    parts->has_number = parts->day_count > 0;
    while (in->next.kind != V8_DATE_END) {
        if (!v8_read_loose_token(in, parts))
            return false;
    }
    return parts->day_count > 0;
}

/* Fills in the year, month and day. A part that the text lacks counts as 1. */
static bool v8_resolve_day(V8DateParts *parts, double *fields)
{
    int *given = parts->day;
    for (int i = parts->day_count; i < 3; i++)
        given[i] = 1;
    bool year_is_first = parts->is_iso || given[0] < 1 || given[0] > 31;
    int year, month, day;
    if (parts->named_month) {
        year = year_is_first ? given[0] : given[1];
        month = parts->named_month;
        day = year_is_first ? given[1] : given[0];
    } else {
        year = year_is_first ? given[0] : given[2];
        month = year_is_first ? given[1] : given[0];
        day = year_is_first ? given[2] : given[1];
    }
    if (!parts->is_iso && year >= 0 && year < 100)
        year += year < 50 ? 2000 : 1900;
    fields[0] = year;
    fields[1] = month - 1;
    fields[2] = day;
    return month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

static bool v8_resolve_time(V8DateParts *parts, double *fields)
{
    int *time = parts->time;
    if (parts->half_day != V8_UNSET) {
        if (time[0] > 12)
            return false;
        time[0] = time[0] % 12 + parts->half_day;
    }
    for (int i = 0; i < 4; i++)
        fields[3 + i] = time[i];
    if (time[0] == 24)
        return time[1] == 0 && time[2] == 0 && time[3] == 0;
    return time[0] < 24 && time[1] < 60 && time[2] < 60 && time[3] < 1000;
}

static double v8_parse_date(JSString *text)
{
    V8DateScanner in = { text, 0 };
    v8_take_date_token(&in);
    V8DateParts parts = { .half_day = V8_UNSET, .zone_hours = V8_UNSET, .zone_minutes = V8_UNSET };
    double fields[7];
    if (!v8_read_date(&in, &parts) || !v8_resolve_day(&parts, fields) ||
        !v8_resolve_time(&parts, fields))
        return NAN;
    if (parts.zone_sign == 0)
        return set_date_fields(fields, true);
    /* V8 works this out in 32 bits. */
    uint32_t offset_seconds = parts.zone_hours * 3600u + max_int(parts.zone_minutes, 0) * 60u;
    if (offset_seconds > INT32_MAX)
        return NAN;
    fields[5] -= parts.zone_sign * (double)offset_seconds;
    return set_date_fields(fields, false);
}

/* Local time, from the embedder's zone. */

#define V8_DAY_MS 86400000.0

static double v8_zone_offset_ms(double epoch_ms)
{
    return host_zone_offset_seconds(epoch_ms) * 1000.0;
}

/* A local time that a change of offset skips or repeats is read with the earlier offset. */
static double v8_local_to_utc(double local_ms)
{
    if (!(fabs(local_ms) <= 8.64e15 + V8_DAY_MS))
        return NAN;
    double before = v8_zone_offset_ms(local_ms - V8_DAY_MS);
    double found = v8_zone_offset_ms(local_ms - before);
    if (found != before && v8_zone_offset_ms(local_ms - found) == found)
        return local_ms - found;
    return local_ms - before;
}

/* Ends the text of `toString` or `toTimeString` with the zone's name. */
static JSValue v8_with_zone_name(JSContext *ctx, const char *text, JSValueConst date)
{
    double epoch_ms;
    if (JS_ThisTimeValue(ctx, &epoch_ms, date))
        return JS_EXCEPTION;
    JSValue name = host_zone_name(ctx, epoch_ms);
    if (JS_IsException(name))
        return name;
    StringBuffer out;
    string_buffer_init(ctx, &out, 80);
    string_buffer_puts8(&out, text);
    string_buffer_puts8(&out, " (");
    string_buffer_concat_value_free(&out, name);
    string_buffer_putc8(&out, ')');
    return string_buffer_end(&out);
}

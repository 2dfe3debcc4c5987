/* Built-ins where the standard leaves the answer open, and QuickJS chose another than V8. */

typedef struct V8Join {
    JSObject *array;
    struct V8Join *outer;
} V8Join;

static V8Join *v8_innermost_join;

/* An array that contains itself shows as nothing there, where QuickJS overflows the stack. */
static JSValue v8_array_join(JSContext *ctx, JSValueConst array, int argc, JSValueConst *argv,
                             int to_locale_string)
{
    for (V8Join *join = v8_innermost_join; join; join = join->outer) {
        if (v8_is_object(array, join->array))
            return js_empty_string(ctx->rt);
    }
    V8Join join = { JS_IsObject(array) ? JS_VALUE_GET_OBJ(array) : NULL, v8_innermost_join };
    v8_innermost_join = &join;
    JSValue text = js_array_join(ctx, array, argc, argv, to_locale_string);
    v8_innermost_join = join.outer;
    return text;
}

/* Scaling by the largest number and summing with Kahan's correction gives V8's last digit. */
static double v8_hypot(const double *numbers, int count)
{
    double largest = 0;
    bool has_nan = false;
    for (int i = 0; i < count; i++) {
        has_nan |= isnan(numbers[i]);
        largest = fmax(largest, fabs(numbers[i]));
    }
    if (isinf(largest))
        return largest;
    if (has_nan)
        return NAN;
    if (largest == 0)
        return 0;

    double sum = 0;
    double excess = 0;
    for (int i = 0; i < count; i++) {
        double scaled = numbers[i] / largest;
        double term = scaled * scaled - excess;
        double next = sum + term;
        excess = (next - sum) - term;
        sum = next;
    }
    return sqrt(sum) * largest;
}

static JSValue v8_math_hypot(JSContext *ctx, JSValueConst this_val, int argc, JSValueConst *argv)
{
    double *numbers = js_calloc(ctx, argc + 1, sizeof(double));
    if (!numbers)
        return JS_EXCEPTION;
    int count = 0;
    while (count < argc && JS_ToFloat64(ctx, &numbers[count], argv[count]) == 0)
        count++;
    JSValue result = count == argc ? js_number(v8_hypot(numbers, count)) : JS_EXCEPTION;
    js_free(ctx, numbers);
    return result;
}

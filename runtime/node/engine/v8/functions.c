/* What a program can see of a function: its text, its name in stacks, its caller and arguments. */

/* For `toString`. Bound functions and proxies show no name. */
static JSValue v8_native_function_name(JSContext *ctx, JSObject *function)
{
    JSValueConst name = v8_own_data(function, JS_ATOM_name);
    if (function->class_id == JS_CLASS_BOUND_FUNCTION || !JS_IsString(name))
        return JS_UNDEFINED;
    return js_dup(name);
}

/* Names the function just parsed, if it has no name and is assigned to a path such as `exports.a`.
 * `target` is the source from that path on. The name begins with a dot, which marks it as one
 * for stacks alone. */
static void v8_infer_function_name(JSParseState *s, const uint8_t *target)
{
    JSFunctionDef *parent = s->cur_func;
    if (get_prev_opcode(parent) != OP_set_name || list_empty(&parent->child_list) ||
        get_u32(parent->byte_code.buf + parent->last_opcode_pos + 1) != JS_ATOM_NULL)
        return;
    JSFunctionDef *function = list_entry(parent->child_list.prev, JSFunctionDef, link);
    const char *path = (const char *)target;
    if (function->func_name != JS_ATOM_NULL || !strncmp(path, "this.", 5))
        return;

    char name[128] = ".";
    size_t length = 1;
    while (length < sizeof(name) && (*path == '.' || lre_js_is_ident_next(*path & 0x7f))) {
        if (!strncmp(path, ".prototype.", 11))
            path += strlen(".prototype");
        name[length++] = *path++;
    }
    if (path[strspn(path, " ")] == '=')
        function->func_name = JS_NewAtomLen(s->ctx, name, length);
}

/* Only a plain sloppy function shows its caller and arguments. */
static bool v8_is_sloppy_function(JSValueConst function)
{
    JSFunctionBytecode *code = JS_GetFunctionBytecode(function);
    return code && !code->is_strict_mode && code->has_prototype;
}

static JSStackFrame *v8_latest_call(JSContext *ctx, JSValueConst function)
{
    JSStackFrame *frame = ctx->rt->current_stack_frame;
    while (frame && !v8_is_object(frame->cur_func, JS_VALUE_GET_OBJ(function)))
        frame = frame->prev_frame;
    return frame;
}

static JSValue v8_get_caller(JSContext *ctx, JSValueConst function, int argc, JSValueConst *argv)
{
    if (!v8_is_sloppy_function(function))
        return js_throw_type_error(ctx, function, 0, NULL);
    JSStackFrame *frame = v8_latest_call(ctx, function);
    while (frame && (frame = frame->prev_frame)) {
        JSFunctionBytecode *code = JS_GetFunctionBytecode(frame->cur_func);
        if (code && code->func_name != JS_ATOM__eval_)
            return code->is_strict_mode ? JS_NULL : js_dup(frame->cur_func);
    }
    return JS_NULL;
}

static JSValue v8_get_arguments(JSContext *ctx, JSValueConst function, int argc, JSValueConst *argv)
{
    if (!v8_is_sloppy_function(function))
        return js_throw_type_error(ctx, function, 0, NULL);
    JSStackFrame *frame = v8_latest_call(ctx, function);
    if (!frame)
        return JS_NULL;
    return js_build_arguments(ctx, frame->arg_count, vc(frame->arg_buf));
}

static int v8_replace_function_getter(JSContext *ctx, const char *name, JSCFunction *function)
{
    JSValue getter = JS_NewCFunction(ctx, function, "", 0);
    if (JS_IsException(getter))
        return -1;
    JSAtom key = JS_NewAtom(ctx, name);
    int result = JS_DefineProperty(ctx, ctx->function_proto, key, JS_UNDEFINED, getter,
                                   JS_UNDEFINED, JS_PROP_HAS_GET);
    JS_FreeAtom(ctx, key);
    JS_FreeValue(ctx, getter);
    return result < 0 ? -1 : 0;
}

static int v8_prepare_functions(JSContext *ctx)
{
    /* These have no setters, so they would keep a program from using the same names. */
    if (v8_delete(ctx, ctx->function_proto, "fileName") ||
        v8_delete(ctx, ctx->function_proto, "lineNumber") ||
        v8_delete(ctx, ctx->function_proto, "columnNumber") ||
        v8_replace_function_getter(ctx, "caller", v8_get_caller) ||
        v8_replace_function_getter(ctx, "arguments", v8_get_arguments))
        return -1;
    return 0;
}

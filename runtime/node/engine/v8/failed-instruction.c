/* Rewords an error that an instruction has just raised, where V8's message depends on the
 * instruction or quotes the expression. The operands are still on the stack, below `top`. */

static void v8_reword_with_text(JSContext *ctx, const char *format, JSValue text)
{
    if (!JS_IsException(text))
        v8_reword(ctx, format, text);
    JS_FreeValue(ctx, text);
}

static void v8_explain_call(JSContext *ctx, const V8Code *code, int index, JSValue *top)
{
    int opcode = v8_opcode(code, index);
    if (!v8_is_call(opcode) && opcode != OP_call_constructor && opcode != OP_apply)
        return;
    bool has_receiver = opcode == OP_call_method || opcode == OP_tail_call_method;
    JSValueConst callee = top[has_receiver - v8_pop_count(code, index)];
    if (opcode == OP_call_constructor || !v8_is_call_result(code, index)) {
        if (!JS_IsConstructor(ctx, callee))
            v8_reword_with_text(ctx, "%v is not a constructor", v8_callee_text(ctx, code, index));
    } else if (!JS_IsFunction(ctx, callee)) {
        v8_reword_with_text(ctx, "%v is not a function", v8_callee_text(ctx, code, index));
    }
}

/* A pattern is compiled before its initializer, which then jumps back to it. Returns the
 * initializer's value, or no instruction for a parameter, a loop's variable or a nested pattern. */
static V8Operand v8_pattern_source(const V8Code *code, int index)
{
    if (v8_opcode(code, index - 1) == OP_dup)
        index--;
    int jump = v8_find_jump(code, index, index, code->count);
    if (!v8_is_goto(v8_opcode(code, jump)))
        return (V8Operand){ V8_NO_INSTRUCTION };
    return v8_operand(code, jump, 0);
}

static bool v8_spreads_last_argument(const V8Code *code, int index)
{
    return v8_opcode(code, index + 1) == OP_drop &&
           (v8_opcode(code, index + 3) == OP_apply || v8_opcode(code, index + 4) == OP_apply);
}

static void v8_explain_iteration(JSContext *ctx, const V8Code *code, int index, JSValueConst value)
{
    int opcode = v8_opcode(code, index);
    bool is_loop = v8_is_goto(v8_opcode(code, index + 1));
    V8Operand operand = v8_operand(code, index, 0);
    if (opcode == OP_for_of_start && !is_loop) {
        operand = v8_pattern_source(code, index);
        if (v8_variable_name(code, operand) != JS_ATOM_NULL)
            v8_reword_with_text(ctx, "%v is not iterable", v8_operand_text(ctx, code, operand));
    } else if (opcode == OP_append && v8_spreads_last_argument(code, index)) {
        if (!JS_IsUndefined(value) && !JS_IsNull(value)) {
            v8_reword(ctx, "Spread syntax requires ...iterable[Symbol.iterator] to be a function");
            return;
        }
        const char *format = JS_IsNull(value) ? "%v is not iterable (cannot read property null)"
                                              : "%v is not iterable (cannot read property undefined)";
        v8_reword_with_text(ctx, format, v8_operand_text(ctx, code, operand));
    } else if (opcode == OP_for_await_of_start) {
        v8_reword_with_text(ctx, "%v is not async iterable", v8_operand_text(ctx, code, operand));
    } else if (opcode == OP_for_of_start || opcode == OP_append) {
        if (v8_is_call_result(code, operand.instruction))
            v8_reword_with_text(ctx, "%v is not a function or its return value is not iterable",
                                v8_callee_text(ctx, code, operand.instruction));
        else
            v8_reword_with_text(ctx, "%v is not iterable", v8_operand_text(ctx, code, operand));
    }
}

/* The instruction that reads the first property of an object pattern, if that has a plain name. */
static int v8_first_pattern_field(const V8Code *code, int index)
{
    for (int next = index + 1; next < index + 12; next++) {
        int opcode = v8_opcode(code, next);
        if (opcode == OP_get_field || opcode == OP_get_field2 || opcode == OP_get_length)
            return next;
        if (opcode == OP_drop || opcode == OP_get_array_el || opcode == OP_get_array_el2 ||
            opcode == OP_copy_data_properties || opcode == OP_to_propkey2 || opcode == OP_invalid)
            break;
    }
    return V8_NO_INSTRUCTION;
}

static void v8_explain_object_pattern(JSContext *ctx, const V8Code *code, int index,
                                      JSValueConst value)
{
    int field = v8_first_pattern_field(code, index);
    JSAtom key = JS_ATOM_length;
    if (field >= 0 && v8_opcode(code, field) != OP_get_length)
        key = get_u32(v8_immediate(code, field));
    V8Operand source = v8_pattern_source(code, index);
    int origin = v8_opcode(code, v8_operand(code, index, 0).instruction);
    bool is_nested = origin == OP_get_field2 || origin == OP_get_array_el2;
    bool has_default =
        v8_opcode(code, field + 1) == OP_dup && v8_opcode(code, field + 2) == OP_is_undefined;
    if (field >= 0 && (is_nested || has_default)) {
        v8_reword(ctx, "Cannot read properties of %v (reading '%a')", value, key);
        return;
    }
    JSValue text;
    if (source.instruction >= 0)
        text = v8_operand_text(ctx, code, source);
    else if (origin == OP_invalid)
        text = JS_NewString(ctx, ".for");
    else
        text = JS_NewString(ctx, JS_IsNull(value) ? "object null" : "undefined");
    if (JS_IsException(text))
        return;
    if (field >= 0)
        v8_reword(ctx, "Cannot destructure property '%a' of '%v' as it is %v.", key, text, value);
    else
        v8_reword(ctx, "Cannot destructure '%v' as it is %v.", text, value);
    JS_FreeValue(ctx, text);
}

static void v8_explain_operator(JSContext *ctx, int opcode, JSValue *top)
{
    if (opcode == OP_in && !JS_IsObject(top[-1]) && !JS_IsUninitialized(top[-2]))
        v8_reword(ctx, "Cannot use 'in' operator to search for '%v' in %v", top[-2], top[-1]);
    else if (opcode == OP_instanceof && JS_IsObject(top[-1]))
        v8_reword(ctx, "Right-hand side of 'instanceof' is not callable");
    else if (opcode == OP_instanceof)
        v8_reword(ctx, "Right-hand side of 'instanceof' is not an object");
    else if ((opcode >= OP_mul && opcode <= OP_pow) || opcode == OP_add_loc)
        v8_reword(ctx, "Cannot mix BigInt and other types, use explicit conversions");
}

static void v8_explain_instruction(JSContext *ctx, JSFunctionBytecode *function, const uint8_t *pc,
                                   JSValue *top)
{
    V8Failure failure = v8_last_failure;
    v8_last_failure = V8_EXPLAINED;
    V8Code code;
    if (failure == V8_EXPLAINED || !v8_list_instructions(ctx->rt, function, &code))
        return;
    int index = 0;
    while (index + 1 < code.count && code.offsets[index + 1] < pc - function->byte_code_buf)
        index++;
    int opcode = v8_opcode(&code, index);
    bool iterates =
        opcode == OP_for_of_start || opcode == OP_for_await_of_start || opcode == OP_append;
    if (iterates && (failure == V8_NOT_ITERABLE || failure == V8_NOT_CALLABLE))
        v8_explain_iteration(ctx, &code, index, top[-1]);
    else if (failure == V8_NOT_CALLABLE || failure == V8_NOT_CONSTRUCTOR)
        v8_explain_call(ctx, &code, index, top);
    else if (failure == V8_NOT_AN_OBJECT && opcode == OP_to_object)
        v8_explain_object_pattern(ctx, &code, index, top[-1]);
    else if (failure == V8_BAD_OPERAND)
        v8_explain_operator(ctx, opcode, top);
    js_free(ctx, code.offsets);
}

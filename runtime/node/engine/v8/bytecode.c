/* Reads a function's bytecode backwards, to find the instruction that pushed a value. */

#define V8_NO_INSTRUCTION (-1)

typedef struct V8Code {
    JSFunctionBytecode *function;
    int count;
    int *offsets; /* of each instruction */
} V8Code;

/* A value, as the instruction that pushed it and how many values that pushed above it. */
typedef struct V8Operand {
    int instruction;
    int depth;
} V8Operand;

static bool v8_list_instructions(JSRuntime *rt, JSFunctionBytecode *function, V8Code *code)
{
    *code = (V8Code){ function, 0, js_malloc_rt(rt, function->byte_code_len * sizeof(int)) };
    if (!code->offsets)
        return false;
    for (int offset = 0; offset < function->byte_code_len;) {
        code->offsets[code->count++] = offset;
        offset += short_opcode_info(function->byte_code_buf[offset]).size;
    }
    return true;
}

static int v8_opcode(const V8Code *code, int index)
{
    if (index < 0 || index >= code->count)
        return OP_invalid;
    return code->function->byte_code_buf[code->offsets[index]];
}

static const uint8_t *v8_immediate(const V8Code *code, int index)
{
    return code->function->byte_code_buf + code->offsets[index] + 1;
}

static int v8_pop_count(const V8Code *code, int index)
{
    int opcode = v8_opcode(code, index);
    const JSOpCode *info = &short_opcode_info(opcode);
    if (info->fmt == OP_FMT_npop || info->fmt == OP_FMT_npop_u16)
        return info->n_pop + get_u16(v8_immediate(code, index));
    if (info->fmt == OP_FMT_npopx)
        return info->n_pop + opcode - OP_call0;
    return info->n_pop;
}

static bool v8_is_goto(int opcode)
{
    return opcode == OP_goto || opcode == OP_goto8 || opcode == OP_goto16;
}

static bool v8_is_call(int opcode)
{
    return opcode == OP_call || opcode == OP_call_method || opcode == OP_tail_call ||
           opcode == OP_tail_call_method || (opcode >= OP_call0 && opcode <= OP_call3);
}

/* The first instruction from `from` up to `to` that jumps to `target`. */
static int v8_find_jump(const V8Code *code, int target, int from, int to)
{
    for (int index = from; index < to; index++) {
        int format = short_opcode_info(v8_opcode(code, index)).fmt;
        const uint8_t *immediate = v8_immediate(code, index);
        int distance;
        if (format == OP_FMT_label8)
            distance = get_i8(immediate);
        else if (format == OP_FMT_label16)
            distance = get_i16(immediate);
        else if (format == OP_FMT_label)
            distance = get_i32(immediate);
        else
            continue;
        if (code->offsets[index] + 1 + distance == code->offsets[target])
            return index;
    }
    return V8_NO_INSTRUCTION;
}

/* An earlier instruction after which this one can run. */
static int v8_predecessor(const V8Code *code, int index)
{
    int opcode = v8_opcode(code, index - 1);
    bool leaves = v8_is_goto(opcode) || opcode == OP_return || opcode == OP_return_undef ||
                  opcode == OP_return_async || opcode == OP_throw || opcode == OP_tail_call ||
                  opcode == OP_tail_call_method;
    return leaves ? v8_find_jump(code, index, 0, index) : index - 1;
}

/* The value that lies under `depth` others when instruction `index` begins. */
static V8Operand v8_operand(const V8Code *code, int index, int depth)
{
    while ((index = v8_predecessor(code, index)) >= 0) {
        int opcode = v8_opcode(code, index);
        int pushed = short_opcode_info(opcode).n_push;
        bool keeps_object = opcode == OP_get_field2 || opcode == OP_get_array_el2;
        if (opcode == OP_dup)
            depth = max_int(depth - 1, 0);
        else if (depth >= pushed || (keeps_object && depth == 1))
            depth += v8_pop_count(code, index) - pushed;
        else
            break;
    }
    return (V8Operand){ index, depth };
}

/* The variable that an instruction reads, or writes and leaves on the stack, or JS_ATOM_NULL. */
static JSAtom v8_variable_name(const V8Code *code, V8Operand operand)
{
    JSFunctionBytecode *function = code->function;
    int opcode = v8_opcode(code, operand.instruction);
    if (opcode == OP_invalid)
        return JS_ATOM_NULL;
    const uint8_t *immediate = v8_immediate(code, operand.instruction);
    if (opcode == OP_get_var)
        return get_u32(immediate);
    if (opcode == OP_push_this)
        return JS_ATOM_this;
    if (opcode == OP_get_loc0_loc1)
        return function->vardefs[function->arg_count + 1 - operand.depth].var_name;
    /* The short forms come in fours. */
    switch (short_opcode_info(opcode).fmt) {
    case OP_FMT_none_loc:
        return function->vardefs[function->arg_count + (opcode - OP_get_loc0) % 4].var_name;
    case OP_FMT_loc8:
        return function->vardefs[function->arg_count + get_u8(immediate)].var_name;
    case OP_FMT_loc:
        return function->vardefs[function->arg_count + get_u16(immediate)].var_name;
    case OP_FMT_none_arg:
        return function->vardefs[(opcode - OP_get_arg0) % 4].var_name;
    case OP_FMT_arg:
        return function->vardefs[get_u16(immediate)].var_name;
    case OP_FMT_none_var_ref:
        return function->closure_var[(opcode - OP_get_var_ref0) % 4].var_name;
    case OP_FMT_var_ref:
        return function->closure_var[get_u16(immediate)].var_name;
    default:
        return JS_ATOM_NULL;
    }
}

/* The literal that an instruction pushes, or an uninitialized value. */
static JSValue v8_literal(JSContext *ctx, const V8Code *code, int index)
{
    int opcode = v8_opcode(code, index);
    if (opcode >= OP_push_minus1 && opcode <= OP_push_7)
        return js_int32(opcode - OP_push_0);
    switch (opcode) {
    case OP_push_i8:
        return js_int32(get_i8(v8_immediate(code, index)));
    case OP_push_i16:
        return js_int32(get_i16(v8_immediate(code, index)));
    case OP_push_i32:
        return js_int32(get_i32(v8_immediate(code, index)));
    case OP_push_const8:
        return js_dup(code->function->cpool[get_u8(v8_immediate(code, index))]);
    case OP_push_const:
        return js_dup(code->function->cpool[get_u32(v8_immediate(code, index))]);
    case OP_push_atom_value:
        return JS_AtomToString(ctx, get_u32(v8_immediate(code, index)));
    case OP_push_empty_string:
        return js_empty_string(ctx->rt);
    case OP_undefined:
        return JS_UNDEFINED;
    case OP_null:
        return JS_NULL;
    case OP_push_true:
    case OP_push_false:
        return js_bool(opcode == OP_push_true);
    default:
        return JS_UNINITIALIZED;
    }
}

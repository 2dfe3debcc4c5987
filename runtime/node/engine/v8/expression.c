/* Recovers from bytecode the expression that put a value on the operand stack, and prints it as V8
 * does in `a.b(...).c is not a function`. Nothing is stored for this ahead of the failure. */

#define V8_DEEPEST_EXPRESSION 100

typedef struct V8Printer {
    StringBuffer out;
    const V8Code *code;
    int nesting;
} V8Printer;

static void v8_print_operand(V8Printer *printer, V8Operand operand);

static void v8_print(V8Printer *printer, const char *text)
{
    string_buffer_puts8(&printer->out, text);
}

static void v8_print_input(V8Printer *printer, int index, int depth)
{
    v8_print_operand(printer, v8_operand(printer->code, index, depth));
}

/* Whether the test of `?.` jumps to this instruction. */
static bool v8_follows_optional_test(const V8Code *code, int index)
{
    int jump = v8_predecessor(code, index);
    return jump != index - 1 && v8_opcode(code, jump - 1) == OP_is_undefined_or_null;
}

static void v8_print_field(V8Printer *printer, int index, JSAtom name)
{
    v8_print_input(printer, index, 0);
    v8_print(printer, v8_follows_optional_test(printer->code, index) ? "?." : ".");
    v8_append_atom(&printer->out, name);
}

static void v8_print_element(V8Printer *printer, int index)
{
    V8Operand key = v8_operand(printer->code, index, 0);
    JSValue literal = v8_literal(printer->out.ctx, printer->code, key.instruction);
    bool is_optional = v8_follows_optional_test(printer->code, key.instruction);
    v8_print_input(printer, index, 1);
    if (JS_IsString(literal)) {
        v8_print(printer, is_optional ? "?." : ".");
        string_buffer_concat_value(&printer->out, literal);
    } else {
        v8_print(printer, is_optional ? "?.[" : "[");
        v8_print_operand(printer, key);
        v8_print(printer, "]");
    }
    JS_FreeValue(printer->out.ctx, literal);
}

/* Prints what a call, or a call with spread arguments, calls. */
static void v8_print_callee(V8Printer *printer, int index)
{
    const V8Code *code = printer->code;
    int opcode = v8_opcode(code, index);
    if (opcode == OP_apply) {
        /* Look before the instructions that put the callee, receiver and arguments in order. */
        v8_print_input(printer, index - (v8_opcode(code, index - 1) == OP_swap ? 2 : 1), 1);
        return;
    }
    bool has_receiver =
        opcode == OP_call_method || opcode == OP_tail_call_method || opcode == OP_call_constructor;
    V8Operand callee = v8_operand(code, index, v8_pop_count(code, index) - 1 - has_receiver);
    /* Compilers write `(0, a.b)()` to drop the receiver, and the zero is optimized away. */
    bool drops_receiver = !has_receiver && v8_opcode(code, callee.instruction) == OP_get_field &&
                          v8_find_jump(code, callee.instruction + 1, 0, callee.instruction) < 0;
    v8_print(printer, drops_receiver ? "(0 , " : "");
    v8_print_operand(printer, callee);
    v8_print(printer, drops_receiver ? ")" : "");
}

static bool v8_is_call_result(const V8Code *code, int index)
{
    int opcode = v8_opcode(code, index);
    return v8_is_call(opcode) || (opcode == OP_apply && get_u16(v8_immediate(code, index)) != 1);
}

static void v8_print_result(V8Printer *printer, V8Operand operand)
{
    const V8Code *code = printer->code;
    int index = operand.instruction;
    int opcode = v8_opcode(code, index);
    JSAtom variable = v8_variable_name(code, operand);
    JSValue literal = v8_literal(printer->out.ctx, code, index);
    if (variable != JS_ATOM_NULL) {
        v8_append_atom(&printer->out, variable);
    } else if (!JS_IsUninitialized(literal)) {
        v8_print(printer, JS_IsString(literal) ? "\"" : "");
        v8_append_value(&printer->out, literal);
        v8_print(printer, JS_IsString(literal) ? "\"" : "");
    } else if (opcode == OP_get_field || opcode == OP_get_field2) {
        v8_print_field(printer, index, get_u32(v8_immediate(code, index)));
    } else if (opcode == OP_get_length) {
        v8_print_field(printer, index, JS_ATOM_length);
    } else if (opcode == OP_get_array_el || opcode == OP_get_array_el2 ||
               opcode == OP_get_private_field) {
        v8_print_element(printer, index);
    } else if (v8_is_call_result(code, index)) {
        v8_print_callee(printer, index);
        v8_print(printer, "(...)");
    } else if (opcode == OP_add || opcode == OP_sub) {
        v8_print(printer, "(");
        v8_print_input(printer, index, 1);
        v8_print(printer, opcode == OP_add ? " + " : " - ");
        v8_print_input(printer, index, 0);
        v8_print(printer, ")");
    } else if (opcode == OP_array_from) {
        v8_print(printer, "[");
        for (int depth = v8_pop_count(code, index) - 1; depth >= 0; depth--) {
            v8_print_input(printer, index, depth);
            v8_print(printer, depth > 0 ? "," : "");
        }
        v8_print(printer, "]");
    } else if (opcode == OP_object) {
        v8_print(printer, "{}");
    } else if (opcode == OP_define_field) {
        v8_print(printer, "{(intermediate value)}");
    } else {
        v8_print(printer, "(intermediate value)");
    }
    JS_FreeValue(printer->out.ctx, literal);
}

/* A jump to just after the value shows that it is only the last branch of an expression. */
static void v8_print_operand(V8Printer *printer, V8Operand operand)
{
    const V8Code *code = printer->code;
    if (operand.instruction < 0 || printer->nesting == V8_DEEPEST_EXPRESSION ||
        js_check_stack_overflow(printer->out.ctx->rt, 0)) {
        v8_print(printer, "(intermediate value)");
        return;
    }
    printer->nesting++;
    int jump = v8_find_jump(code, operand.instruction + 1, 0, operand.instruction);
    int before_jump = v8_opcode(code, jump - 1);
    if (jump < 0 || before_jump == OP_undefined) {
        v8_print_result(printer, operand);
    } else if (v8_is_goto(v8_opcode(code, jump))) {
        v8_print(printer, "(intermediate value)(intermediate value)(intermediate value)");
    } else {
        bool is_or = v8_opcode(code, jump) == OP_if_true || v8_opcode(code, jump) == OP_if_true8;
        bool is_nullish = before_jump == OP_is_undefined_or_null;
        v8_print(printer, "(");
        v8_print_input(printer, jump - is_nullish, 0);
        v8_print(printer, is_nullish ? " ?? " : is_or ? " || " : " && ");
        v8_print_result(printer, operand);
        v8_print(printer, ")");
    }
    printer->nesting--;
}

static JSValue v8_operand_text(JSContext *ctx, const V8Code *code, V8Operand operand)
{
    V8Printer printer = { .code = code };
    string_buffer_init(ctx, &printer.out, 32);
    v8_print_operand(&printer, operand);
    return string_buffer_end(&printer.out);
}

static JSValue v8_callee_text(JSContext *ctx, const V8Code *code, int call)
{
    V8Printer printer = { .code = code };
    string_buffer_init(ctx, &printer.out, 32);
    v8_print_callee(&printer, call);
    return string_buffer_end(&printer.out);
}

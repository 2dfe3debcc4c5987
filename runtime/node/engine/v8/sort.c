/* Sorts with the same sequence of comparisons as V8, so that a comparator that contradicts itself,
 * such as `() => Math.random() - 0.5` or `(a, b) => a > b`, gives V8's order. Arrays use TimSort,
 * and typed arrays a plain merge sort. After an exception, QuickJS's comparators answer 0 without
 * calling anything, so a sort simply runs to its end. */

#define V8_MIN_GALLOP 7

typedef struct V8Run {
    ValueSlot *start;
    int length;
} V8Run;

typedef struct V8Sort {
    struct array_sort_context *comparator;
    ValueSlot *spare;
    int min_gallop;
    int run_count;
    V8Run runs[64]; /* their lengths grow at least as fast as Fibonacci's numbers */
} V8Sort;

/* A merge moves the shorter run to the spare room, and fills the gap from that run's end. */
typedef struct V8Merge {
    V8Run left;
    V8Run right;
    bool upwards;
    ValueSlot *gap; /* the start of what is unfilled when going upwards, and otherwise its end */
} V8Merge;

static bool v8_sorts_before(V8Sort *sort, ValueSlot *a, ValueSlot *b)
{
    return js_array_cmp_generic(a, b, sort->comparator) < 0;
}

/* Returns the length of the ordered run at `items`, having reversed it if it descends. */
static int v8_find_run(V8Sort *sort, ValueSlot *items, int count)
{
    if (count == 1)
        return 1;
    bool descends = v8_sorts_before(sort, &items[1], &items[0]);
    int length = 2;
    while (length < count && v8_sorts_before(sort, &items[length], &items[length - 1]) == descends)
        length++;
    if (descends) {
        for (int low = 0, high = length - 1; low < high; low++, high--) {
            ValueSlot item = items[low];
            items[low] = items[high];
            items[high] = item;
        }
    }
    return length;
}

static void v8_insertion_sort(V8Sort *sort, ValueSlot *items, int sorted, int count)
{
    for (; sorted < count; sorted++) {
        int low = 0;
        int high = sorted;
        while (low < high) {
            int middle = low + (high - low) / 2;
            if (v8_sorts_before(sort, &items[sorted], &items[middle]))
                high = middle;
            else
                low = middle + 1;
        }
        ValueSlot item = items[sorted];
        memmove(&items[low + 1], &items[low], (sorted - low) * sizeof(item));
        items[low] = item;
    }
}

typedef enum { V8_BEFORE_EQUALS, V8_AFTER_EQUALS } V8Ties;

static bool v8_belongs_after(V8Sort *sort, ValueSlot *key, ValueSlot *item, V8Ties ties)
{
    if (ties == V8_AFTER_EQUALS)
        return !v8_sorts_before(sort, key, item);
    return v8_sorts_before(sort, item, key);
}

/* Finds the place of `key` in `run`: by growing strides from `hint`, and then by halving. */
static int v8_gallop(V8Sort *sort, ValueSlot *key, V8Run run, int hint, V8Ties ties)
{
    bool after = v8_belongs_after(sort, key, &run.start[hint], ties);
    int direction = after ? 1 : -1;
    int room = after ? run.length - hint : hint + 1;
    int passed = 0;
    int stride = 1;
    while (stride < room &&
           v8_belongs_after(sort, key, &run.start[hint + direction * stride], ties) == after) {
        passed = stride;
        stride = stride * 2 + 1;
    }
    stride = min_int(stride, room);

    int low = (after ? hint + passed : hint - stride) + 1;
    int high = after ? hint + stride : hint - passed;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (v8_belongs_after(sort, key, &run.start[middle], ties))
            low = middle + 1;
        else
            high = middle;
    }
    return high;
}

static ValueSlot *v8_next_item(V8Merge *merge, V8Run *run)
{
    return merge->upwards ? run->start : run->start + run->length - 1;
}

/* Moves items from `run` to the gap. Returns whether the rest still needs comparing: the last
 * item of the run in the spare room is known to come last. */
static bool v8_take(V8Merge *merge, V8Run *run, int count)
{
    run->length -= count;
    if (merge->upwards) {
        memmove(merge->gap, run->start, count * sizeof(ValueSlot));
        merge->gap += count;
        run->start += count;
        return merge->left.length > 1 && merge->right.length > 0;
    }
    merge->gap -= count;
    memmove(merge->gap, run->start + run->length, count * sizeof(ValueSlot));
    return merge->right.length > 1 && merge->left.length > 0;
}

/* How many items of `run` go to the gap before the next item of `other`. */
static int v8_count_wins(V8Sort *sort, V8Merge *merge, V8Run *run, V8Run *other, V8Ties ties)
{
    ValueSlot *key = v8_next_item(merge, other);
    if (merge->upwards)
        return v8_gallop(sort, key, *run, 0, ties);
    return run->length - v8_gallop(sort, key, *run, run->length - 1, ties);
}

/* Merges item by item until one run keeps winning. Returns whether there is more to compare. */
static bool v8_merge_singly(V8Sort *sort, V8Merge *merge)
{
    V8Run *last_winner = NULL;
    int streak = 0;
    while (streak < sort->min_gallop) {
        bool right_is_less = v8_sorts_before(sort, v8_next_item(merge, &merge->right),
                                             v8_next_item(merge, &merge->left));
        V8Run *winner = right_is_less == merge->upwards ? &merge->right : &merge->left;
        if (!v8_take(merge, winner, 1))
            return false;
        streak = winner == last_winner ? streak + 1 : 1;
        last_winner = winner;
    }
    return true;
}

/* Merges in stretches while they are long. Returns whether there is more to compare. */
static bool v8_merge_galloping(V8Sort *sort, V8Merge *merge)
{
    int left_wins, right_wins;
    sort->min_gallop++;
    do {
        sort->min_gallop = max_int(1, sort->min_gallop - 1);
        left_wins = v8_count_wins(sort, merge, &merge->left, &merge->right, V8_AFTER_EQUALS);
        if (!v8_take(merge, &merge->left, left_wins) || !v8_take(merge, &merge->right, 1))
            return false;
        right_wins = v8_count_wins(sort, merge, &merge->right, &merge->left, V8_BEFORE_EQUALS);
        if (!v8_take(merge, &merge->right, right_wins) || !v8_take(merge, &merge->left, 1))
            return false;
    } while (left_wins >= V8_MIN_GALLOP || right_wins >= V8_MIN_GALLOP);
    sort->min_gallop++;
    return true;
}

static void v8_merge_runs(V8Sort *sort, V8Run left, V8Run right)
{
    /* Leave alone what is already in place at either end. */
    int settled = v8_gallop(sort, right.start, left, 0, V8_AFTER_EQUALS);
    left.start += settled;
    left.length -= settled;
    if (left.length == 0)
        return;
    right.length = v8_gallop(sort, right.start - 1, right, right.length - 1, V8_BEFORE_EQUALS);
    if (right.length == 0)
        return;

    V8Merge merge = { left, right, left.length <= right.length };
    merge.gap = merge.upwards ? left.start : right.start + right.length;
    V8Run *moved = merge.upwards ? &merge.left : &merge.right;
    V8Run *stayed = merge.upwards ? &merge.right : &merge.left;
    memcpy(sort->spare, moved->start, moved->length * sizeof(ValueSlot));
    moved->start = sort->spare;

    bool more = v8_take(&merge, stayed, 1);
    while (more)
        more = v8_merge_singly(sort, &merge) && v8_merge_galloping(sort, &merge);
    v8_take(&merge, stayed, stayed->length);
    v8_take(&merge, moved, moved->length);
}

static void v8_merge_at(V8Sort *sort, int index)
{
    V8Run *runs = sort->runs;
    v8_merge_runs(sort, runs[index], runs[index + 1]);
    runs[index].length += runs[index + 1].length;
    if (index + 2 < sort->run_count)
        runs[index + 1] = runs[index + 2];
    sort->run_count--;
}

static bool v8_run_is_balanced(V8Run *runs, int index)
{
    return index < 2 || runs[index - 2].length > runs[index - 1].length + runs[index].length;
}

static void v8_collapse_runs(V8Sort *sort, bool to_one)
{
    V8Run *runs = sort->runs;
    while (sort->run_count > 1) {
        int index = sort->run_count - 2;
        if (to_one || !v8_run_is_balanced(runs, index + 1) || !v8_run_is_balanced(runs, index)) {
            if (index > 0 && runs[index - 1].length < runs[index + 1].length)
                index--;
        } else if (runs[index].length > runs[index + 1].length) {
            return;
        }
        v8_merge_at(sort, index);
    }
}

static int v8_shortest_run(int count)
{
    int remainder = 0;
    for (; count >= 64; count >>= 1)
        remainder |= count & 1;
    return count + remainder;
}

static void v8_sort_array(void *slots, int count, struct array_sort_context *comparator)
{
    V8Sort sort;
    sort.comparator = comparator;
    sort.spare = NULL;
    sort.min_gallop = V8_MIN_GALLOP;
    sort.run_count = 0;
    int shortest = v8_shortest_run(count);
    if (shortest < count) {
        sort.spare = js_malloc(comparator->ctx, count / 2 * sizeof(ValueSlot));
        if (!sort.spare) {
            comparator->exception = 1;
            return;
        }
    }
    for (ValueSlot *items = slots; count > 0;) {
        int ordered = v8_find_run(&sort, items, count);
        int length = max_int(ordered, min_int(shortest, count));
        v8_insertion_sort(&sort, items, ordered, length);
        sort.runs[sort.run_count++] = (V8Run){ items, length };
        v8_collapse_runs(&sort, false);
        items += length;
        count -= length;
    }
    v8_collapse_runs(&sort, true);
    js_free(comparator->ctx, sort.spare);
}

/* Sorts into `target`. Both arrays begin with the same contents. */
static void v8_merge_sort(uint32_t *source, uint32_t *target, int count,
                          struct TA_sort_context *comparator)
{
    if (count < 2)
        return;
    int middle = count / 2;
    v8_merge_sort(target, source, middle, comparator);
    v8_merge_sort(target + middle, source + middle, count - middle, comparator);
    int left = 0;
    int right = middle;
    for (int i = 0; i < count; i++) {
        if (left < middle &&
            (right == count || js_TA_cmp_generic(&source[left], &source[right], comparator) <= 0))
            target[i] = source[left++];
        else
            target[i] = source[right++];
    }
}

static void v8_sort_typed_array(uint32_t *indexes, int count, struct TA_sort_context *comparator)
{
    uint32_t *copy = js_calloc(comparator->ctx, count, sizeof(*copy));
    if (!copy) {
        comparator->exception = 1;
        return;
    }
    memcpy(copy, indexes, count * sizeof(*copy));
    v8_merge_sort(copy, indexes, count, comparator);
    js_free(comparator->ctx, copy);
}

/* The tables of docs/ops.md between two markers are the registry written out. With --write this
 * program renews them, and otherwise it fails if they are stale. */
#include "tests/support/testing.h"

#include "base/file.h"
#include "conformance/ops/checked_op.h"
#include "engine/tape/tape.h"
#include "ops/family.h"

#define PAGE SOURCE_DIR "/docs/ops.md"

static const char begin_marker[] =
    "<!-- Begin the tables that `build/tests/ops.page --write` makes from the registry. -->\n";
static const char end_marker[] = "\n<!-- End of the tables from the registry. -->";

static void add_cost(aj_text *page, const aj_op *op) {
    aj_checked_op checked = {.finding = {.op = op, .detail = ""}};
    aj_program live;
    assert_that(aj_checked_op_prepare(&checked, NULL) && checked.oracle);
    assert_that(aj_program_copy(&checked.bare->program, &live) && aj_program_prune(&live));
    size_t all = 0, slow = 0;
    for (size_t i = 0; i < live.nodes.count; i++) {
        aj_opcode code = live.nodes.items[i].op;
        all += !aj_is_leaf(code);
        slow += aj_is_function(code) || code == AJ_OP_SQRT || code == AJ_OP_DIV;
    }
    aj_text_printf(page, "%zu, %zu", all, slow);
    aj_program_free(&live);
    aj_checked_op_free(&checked);
}

static void add_row(aj_text *page, const aj_op *op) {
    if (!op->description || !op->accuracy)
        fail_here("%s needs a description and an accuracy", op->name);
    aj_text_printf(page, "| `%s(", op->name);
    for (size_t p = 0; p < op->parameter_count; p++)
        aj_text_printf(page, "%s%s%s", p ? ", " : "", op->parameters[p].name,
                       op->parameters[p].shape == AJ_ARRAY ? "[]" : "");
    aj_text_printf(page, ")` | %s | %s | %s | ", op->description, op->domain ? op->domain : "any",
                   op->accuracy);
    add_cost(page, op);
    aj_text_printf(page, " | %s |\n", op->smooth ? "yes" : "no");
}

static void add_tables(aj_text *page) {
    const aj_family *family;
    for (size_t f = 0; (family = aj_family_at(f)); f++) {
        aj_text_printf(page, "\n## %s\n\n", family->title);
        aj_text_add(page, "| op | meaning | domain | accuracy | cost | smooth |\n"
                          "|---|---|---|---|--:|---|\n");
        for (size_t i = 0; i < family->count; i++)
            add_row(page, family->ops[i]);
    }
}

static aj_text read_page(void) {
    aj_text page = {0};
    aj_error error;
    assert_succeeds(aj_file_read(PAGE, 1 << 20, &page, &error), error);
    return page;
}

static aj_text with_current_tables(const char *old) {
    const char *begin = strstr(old, begin_marker);
    const char *end = begin ? strstr(begin, end_marker) : NULL;
    if (!end)
        fail_here("docs/ops.md needs these two lines around its tables:\n%s%s", begin_marker,
                  end_marker);
    aj_text page = {0};
    aj_text_bytes(&page, old, (size_t)(begin - old));
    aj_text_add(&page, begin_marker);
    add_tables(&page);
    aj_text_add(&page, end);
    assert_that(!page.failed);
    return page;
}

TEST(the_page_is_current) {
    aj_text old = read_page(), page = with_current_tables(old.data);
    if (strcmp(old.data, page.data) != 0)
        fail_here("docs/ops.md is stale: run " BUILD_DIR "/tests/ops.page --write");
    aj_text_free(&page);
    aj_text_free(&old);
}

TEST(write_the_page) {
    aj_text old = read_page(), page = with_current_tables(old.data);
    aj_error error;
    assert_succeeds(aj_file_write(PAGE, page.data, page.length, 0666, &error), error);
    aj_text_free(&page);
    aj_text_free(&old);
}

int main(int argc, char **argv) {
    const struct CMUnitTest checking[] = {cmocka_unit_test(the_page_is_current)};
    const struct CMUnitTest writing[] = {cmocka_unit_test(write_the_page)};
    if (argc > 1 && strcmp(argv[1], "--write") == 0)
        return cmocka_run_group_tests(writing, NULL, NULL);
    return cmocka_run_group_tests(checking, NULL, NULL);
}

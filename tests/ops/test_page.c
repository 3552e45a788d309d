/* docs/ops.md is the registry written out. With --write this program renews it, and otherwise it
 * fails if the page is stale. */
#include "tests/support/testing.h"

#include "base/file.h"
#include "conformance/ops/checked_op.h"
#include "engine/tape/tape.h"
#include "ops/family.h"

#define PAGE SOURCE_DIR "/docs/ops.md"

static const char introduction[] =
    "# Standard ops\n\n"
    "<!-- Written from the registry by `build/tests/ops.page --write`. -->\n\n"
    "Scripts, Python and C (`aj_sigmoid`) share these ops. Each is a macro over the primitives, so "
    "it\n"
    "runs on every backend. [Add an op](add-an-op.md) covers ops of your own.\n\n"
    "| column | meaning |\n|---|---|\n"
    "| domain | An argument outside it fails the run, by a requirement or as a NaN. A condition "
    "that would depend on a draw is left out. |\n"
    "| accuracy | Relative, in value and slope, in fp64, for figures above 2e-308. Tests hold "
    "every backend to values from mpmath. |\n"
    "| cost | Arithmetic nodes for the value, with no constants or requirements, and then how many "
    "are `exp`, `log`, `sqrt` or a division. Arrays have the lengths that `adjoin ops` tries. |\n"
    "| smooth | The first derivative is continuous, so gammas may differentiate through it. |\n";

static const char notes[] =
    "\n## Edges\n\n"
    "| case | result |\n|---|---|\n"
    "| `black` at zero vol or time | `max(forward - strike, 0)`, with delta 1/2 at the money. A "
    "random vol below 0 counts as 0. |\n"
    "| `black` with a negative strike | `forward - strike` |\n"
    "| `implied_vol` at the intrinsic value | 0. Its Greek by the price is not finite, except at "
    "the money. "
    "|\n"
    "| `pow(0, 0)` | 1, with slope 0 in `x` |\n"
    "| `correlate` on a singular matrix | The values are right. No pathwise Greek exists for an "
    "input that moves a zero pivot, so that Greek is reported as not finite. |\n"
    "| `correlate`'s diagonal and symmetry | Held to within 1e-12. The diagonal's Greek is 0, and "
    "mirrored entries share theirs evenly. |\n";

static void add_cost(aj_text *page, const aj_op *op) {
    aj_checked_op checked = {.finding = {.op = op, .detail = ""}};
    aj_program live;
    assert_that(aj_checked_op_prepare(&checked, NULL) && checked.oracle);
    assert_that(aj_program_copy(&checked.bare->program, &live) && aj_program_prune(&live));
    size_t all = 0, slow = 0;
    for (size_t i = 0; i < live.nodes.count; i++) {
        aj_opcode code = live.nodes.items[i].op;
        all += !aj_is_leaf(code);
        slow += code == AJ_OP_EXP || code == AJ_OP_LOG || code == AJ_OP_SQRT || code == AJ_OP_DIV;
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

static aj_text current_page(void) {
    aj_text page = {0};
    aj_text_add(&page, introduction);
    const aj_family *family;
    for (size_t f = 0; (family = aj_family_at(f)); f++) {
        aj_text_printf(&page,
                       "\n## %s\n\n| op | meaning | domain | accuracy | cost | smooth "
                       "|\n|---|---|---|---|--:|---|\n",
                       family->title);
        for (size_t i = 0; i < family->count; i++)
            add_row(&page, family->ops[i]);
    }
    aj_text_add(&page, notes);
    assert_that(!page.failed);
    return page;
}

TEST(the_page_is_current) {
    aj_text page = current_page(), kept = {0};
    aj_error error;
    assert_succeeds(aj_file_read(PAGE, 1 << 20, &kept, &error), error);
    if (!kept.data || strcmp(kept.data, page.data) != 0)
        fail_here("docs/ops.md is stale: run " BUILD_DIR "/tests/ops.page --write");
    aj_text_free(&page);
    aj_text_free(&kept);
}

TEST(write_the_page) {
    aj_text page = current_page();
    aj_error error;
    assert_succeeds(aj_file_write(PAGE, page.data, page.length, 0666, &error), error);
    aj_text_free(&page);
}

int main(int argc, char **argv) {
    const struct CMUnitTest checking[] = {cmocka_unit_test(the_page_is_current)};
    const struct CMUnitTest writing[] = {cmocka_unit_test(write_the_page)};
    if (argc > 1 && strcmp(argv[1], "--write") == 0)
        return cmocka_run_group_tests(writing, NULL, NULL);
    return cmocka_run_group_tests(checking, NULL, NULL);
}

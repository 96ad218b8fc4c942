#include "core/tfprof/advice.h"

#include "core/tfprof/protos.h"

enum { ADVICE_CHECKERS = 1, CHECKER_REPORTS = 2 };

static const struct {
    const char *name;
    pt_tfprof_checker *check;
} checkers[PT_TFPROF_CHECKERS] = {
    {"AcceleratorUtilizationChecker", pt_tfprof_check_utilization},
    {"ExpensiveOperationChecker", pt_tfprof_check_expense},
    {"OperationChecker", pt_tfprof_check_operations},
};

bool pt_tfprof_advise(const pt_profile *profile, pt_tfprof_advice *advice, pt_error *err)
{
    for (size_t i = 0; i < PT_TFPROF_CHECKERS; i++)
        if (!checkers[i].check(profile, &advice->reports[i], err) ||
            !pt_buffer_check(&advice->reports[i], err))
            return false;
    return true;
}

void pt_tfprof_advice_free(pt_tfprof_advice *advice)
{
    for (size_t i = 0; i < PT_TFPROF_CHECKERS; i++)
        pt_buffer_free(&advice->reports[i]);
}

void pt_tfprof_add_advice_text(pt_buffer *into, const pt_tfprof_advice *advice)
{
    for (size_t i = 0; i < PT_TFPROF_CHECKERS; i++) {
        pt_buffer_format(into, "\n%s:\n", checkers[i].name);
        for (pt_bytes rest = pt_buffer_bytes(&advice->reports[i]), report;
             pt_split_next(&rest, '\0', &report);) {
            pt_buffer_add(into, report);
            pt_buffer_char(into, '\n');
        }
    }
}

void pt_tfprof_encode_advice(pt_buffer *into, const pt_tfprof_advice *advice)
{
    for (size_t i = 0; i < PT_TFPROF_CHECKERS; i++) {
        const pt_tfprof_entry entry =
            pt_tfprof_begin_named_entry(into, ADVICE_CHECKERS, pt_bytes_of(checkers[i].name));
        for (pt_bytes rest = pt_buffer_bytes(&advice->reports[i]), report;
             pt_split_next(&rest, '\0', &report);)
            pt_encode_bytes(into, CHECKER_REPORTS, report);
        pt_tfprof_end_entry(into, entry);
    }
}

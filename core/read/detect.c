#include "core/read/detect.h"

#include "core/read/chrome/chrome.h"
#include "core/read/foreign.h"
#include "core/read/samples.h"
#include "core/read/tensorflow/tensorflow.h"
#include "core/read/xplane/xplane.h"

/* The surest match wins; a tie goes to the earlier line. */
const pt_reader *const pt_readers[] = {
    &pt_reader_trace_events,
    &pt_reader_pprof,
    &pt_reader_xplane,
    &pt_reader_folded,
    &pt_reader_events,
    &pt_reader_checkpoint_index,
    &pt_reader_checkpoint_pointer,
    &pt_reader_saved_model,
    &pt_reader_meta_graph,
    &pt_reader_profile_proto,
    &pt_reader_graph_def,
    &pt_reader_op_log,
    &pt_reader_run_metadata,
};
const size_t pt_reader_count = PT_COUNT(pt_readers);

static pt_verdict best_match(pt_head head)
{
    pt_verdict best = {0};
    for (size_t i = 0; i < pt_reader_count && best.match != PT_MATCH_SURE; i++) {
        const pt_match match = pt_readers[i]->sniff(head);
        if (match > best.match)
            best = (pt_verdict){.reader = pt_readers[i], .match = match};
    }
    return best;
}

static bool fail_empty(pt_bytes path, pt_error *err)
{
    if (pt_bytes_ends(path, ".xplane.pb"))
        return pt_fail(err, PT_BAD_INPUT,
                       "the file is empty, most likely because the trace passed its writer's "
                       "2 GB limit; record fewer steps");
    return pt_fail(err, PT_BAD_INPUT,
                   "the file is empty; wait for its writer to finish, or record it again");
}

static bool identify(pt_source *source, pt_bytes path, pt_verdict *verdict, pt_error *err)
{
    /* One more than promised, so that a file of exactly that size is seen to be whole. */
    pt_source_need(source, PT_HEAD_SIZE + 1);
    const pt_head head = {pt_source_window(source), pt_source_ended(source)};
    if (!pt_source_check(source, true, err))
        return false;

    const pt_verdict best = best_match(head);
    const pt_foreign *foreign = best.match == PT_MATCH_SURE ? NULL : pt_foreign_kind(path, head);
    if (foreign) {
        verdict->is_meant = foreign->is_meant;
        return pt_fail(err, PT_BAD_INPUT, "%s", foreign->message);
    }
    if (best.reader && head.bytes.size > 0) {
        *verdict = best;
        return true;
    }
    if (!pt_source_check(source, false, err))
        return false;
    *verdict = (pt_verdict){.is_unknown = true};
    if (head.bytes.size == 0)
        return fail_empty(path, err);
    return pt_fail(err, PT_BAD_INPUT,
                   "not a known kind of profile, judging from byte 0 on; --help lists the kinds");
}

pt_source *pt_detect(const pt_input *input, pt_verdict *verdict, pt_error *err)
{
    *verdict = (pt_verdict){.reader = input->reader, .match = PT_MATCH_SURE, .is_meant = true};
    pt_source *source = input->bytes.data ? pt_source_from_bytes(input->bytes, err)
                                          : pt_source_open(input->path, err);
    if (!source || input->reader || identify(source, pt_bytes_of(input->path), verdict, err))
        return source;
    pt_source_close(source);
    return NULL;
}

pt_source *pt_input_open(const pt_input *input, const pt_reader **reader, pt_error *err)
{
    pt_verdict verdict;
    pt_source *source = pt_detect(input, &verdict, err);
    *reader = verdict.reader;
    if (!source)
        pt_error_prefix(err, strcmp(input->path, "-") == 0 ? "standard input" : input->path);
    return source;
}

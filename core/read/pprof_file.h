/* A pprof file as parsed, before its ids and string numbers are followed. */
#ifndef PT_READ_PPROF_FILE_H
#define PT_READ_PPROF_FILE_H

#include "core/base/map.h"
#include "core/read/pprof_stacks.h"
#include "core/read/reader.h"

/* Finds a record's position by its id. Ids nearly always count up from 1, and then need no map. */
typedef struct {
    uint32_t in_order; /* the first so many have the ids 1, 2, 3... */
    pt_map others;
} pt_pprof_ids;

typedef struct {
    uint64_t name, unit;
} pt_pprof_type;

typedef struct {
    uint64_t address;
    uint32_t first_line, line_count; /* the innermost inlined call comes first */
} pt_pprof_location;

typedef struct {
    uint64_t function;
    int32_t line;
} pt_pprof_line;

typedef struct {
    uint32_t name, file;
    int32_t start_line;
} pt_pprof_function;

typedef PT_ARRAY(uint64_t) pt_pprof_numbers;

/* Starts zeroed. */
typedef struct {
    PT_ARRAY(pt_pprof_type) types;
    pt_pprof_stacks stacks;
    PT_ARRAY(pt_pprof_location) locations;
    PT_ARRAY(pt_pprof_line) lines;
    PT_ARRAY(pt_pprof_function) functions;
    pt_pprof_ids location_ids, function_ids;
    pt_ids strings; /* the builder's */
    pt_pprof_numbers comments;
    uint64_t default_type;
} pt_pprof_file;

pt_match pt_pprof_sniff(pt_head head);

/* Free `file` either way. */
bool pt_pprof_parse(pt_pprof_file *file, pt_builder *builder, pt_source *source, pt_error *err);
void pt_pprof_free(pt_pprof_file *file);

/* The position of the record, counted from 1; 0 if there is none. */
static inline uint32_t pt_pprof_find(const pt_pprof_ids *ids, uint64_t id)
{
    return id > 0 && id <= ids->in_order ? (uint32_t)id : pt_map_get(&ids->others, id);
}

#endif

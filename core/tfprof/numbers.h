/* Numbers as tfprof prints them. The decimal point is `.` in every locale. */
#ifndef PT_TFPROF_NUMBERS_H
#define PT_TFPROF_NUMBERS_H

#include "core/tfprof/options.h"

/* printf's %.2f and %g. */
void pt_tfprof_add_fixed(pt_buffer *into, double value);
void pt_tfprof_add_general(pt_buffer *into, double value);

/* What is left of `value` after printing it with %g. */
double pt_tfprof_six_digits(double value);

/* In the unit of `field`: 1.28KB, 2.50ms, or 10.44k for a count. */
void pt_tfprof_add_number(pt_buffer *into, pt_tfprof_field field, int64_t value);

static inline bool pt_tfprof_is_bytes(pt_tfprof_field field)
{
    return field <= PT_TFPROF_OUTPUT_BYTES;
}

static inline bool pt_tfprof_is_time(pt_tfprof_field field)
{
    return field >= PT_TFPROF_MICROS && field <= PT_TFPROF_CPU_MICROS;
}

#endif

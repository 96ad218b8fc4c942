/* What an event is: an op of the framework, with its scope and stack, or a plain span. Events
 * repeat, so each distinct role is worked out once. */
#ifndef PT_READ_XPLANE_ROLES_H
#define PT_READ_XPLANE_ROLES_H

#include "core/read/xplane/hlo.h"

typedef struct {
    pt_str label, name, op, shapes;
    pt_place scope;
    pt_path stack;
    bool is_plain; /* it has no place of its own, and goes under its parent */
    bool is_gradient;
} pt_xrole;

/* The roles of one plane. Start one with `plane` and `hlo`. */
typedef struct {
    const pt_xplane *plane;
    pt_hlo *hlo;
    PT_ARRAY(pt_xrole) roles;
    pt_ids role_of_type; /* counted from 1, for events with no naming stats of their own */
    pt_strings keys;     /* what tells roles apart; one for each, in their order */
    pt_buffer scratch;
} pt_xroles;

/* Gives the event's index in `roles`. False when memory runs out. */
bool pt_xroles_find(pt_xroles *roles, const pt_xevent *event, uint32_t *role);
void pt_xroles_free(pt_xroles *roles);

#endif

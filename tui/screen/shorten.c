#include "tui/screen/shorten.h"

#include "core/model/profile.h"
#include "tui/screen/signature.h"

enum { ROOM_FOR_TWO_ENDS = 12, ROOM_FOR_SUFFIX = 18, MOST_FOLDERS = 64 };

#define SHORT_GRADIENT_SUFFIX " (grad)"

/* Drops leading folders, each but for its last slash, until the rest fits or none is left. */
static pt_bytes without_folders(pt_bytes name, int room)
{
    for (int i = 0; i < MOST_FOLDERS && text_width(name, room) > room; i++) {
        const pt_bytes folder = pt_bytes_before(pt_bytes_after(name, 1), '/');
        if (folder.size + 2 >= name.size || pt_bytes_find(folder, " "))
            break;
        name = pt_bytes_after(name, folder.size + 1);
    }
    return name;
}

static pt_bytes without_namespace(pt_bytes name)
{
    pt_bytes rest = name;
    while (rest.size && pt_is_word_byte(rest.data[0]))
        rest = pt_bytes_after(rest, 1);
    return pt_bytes_starts(rest, "::") ? pt_bytes_after(rest, 2) : name;
}

static void pen_without_middle(struct pen *pen, enum role role, pt_bytes name)
{
    const int room = pen_room(pen);
    if (room < ROOM_FOR_TWO_ENDS || text_width(name, room) <= room) {
        pen_bytes(pen, role, name);
        return;
    }
    pen_bytes(pen, role, text_start(name, room * 2 / 5));
    pen_text(pen, role, "…");
    pen_bytes(pen, role, text_end(name, pen_room(pen)));
}

static void pen_shortened(struct pen *pen, enum role role, pt_bytes name)
{
    const int room = pen_room(pen);
    struct digest digest;
    if (text_width(name, room) <= room) {
        pen_bytes(pen, role, name);
    } else if (digest_signature(name, &digest)) {
        pen_without_middle(pen, role, (pt_bytes){digest.text, digest.size});
    } else {
        pt_bytes rest = without_folders(without_namespace(name), room - 1);
        if (rest.size < name.size && text_width(rest, room) < room)
            pen_text(pen, role, "…");
        else if (rest.size < name.size && pt_bytes_starts(rest, "/"))
            rest = pt_bytes_after(rest, 1);
        pen_without_middle(pen, role, rest);
    }
}

void pen_name(struct pen *pen, enum role role, pt_bytes name)
{
    const int room = pen_room(pen);
    if (room == 0 || text_width(name, room) <= room) {
        pen_bytes(pen, role, name);
    } else if (room >= ROOM_FOR_SUFFIX && pt_bytes_ends(name, PT_GRADIENT_SUFFIX)) {
        struct pen before = *pen;
        pen_take_last(&before, (int)strlen(SHORT_GRADIENT_SUFFIX));
        pen_shortened(&before, role, (pt_bytes){name.data, name.size - strlen(PT_GRADIENT_SUFFIX)});
        pen->x = before.x;
        pen_text(pen, role, SHORT_GRADIENT_SUFFIX);
    } else {
        pen_shortened(pen, role, name);
    }
}

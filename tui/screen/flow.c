#include "tui/screen/flow.h"

struct pen flow_line(struct flow *flow)
{
    const int line = flow->lines++ - flow->skipped;
    struct rect column = flow->column;
    if (line < 0 || column.height <= 0 || line / column.height > flow->more_columns)
        return pen_at(column, -1);
    column.left += line / column.height * (column.width + FLOW_GAP);
    return pen_at(column, line % column.height);
}

/* Takes one line's worth off `text`, ending it at a space if one is near. */
static pt_bytes take_line(pt_bytes *text, int width)
{
    pt_bytes line = text_start(*text, most(width, 2));
    size_t space = line.size;
    while (line.size < text->size && space > line.size / 2 && text->data[space] != ' ')
        space--;
    const bool breaks_at_space = space < text->size && text->data[space] == ' ';
    if (breaks_at_space)
        line.size = space;
    *text = pt_bytes_after(*text, line.size + breaks_at_space);
    return line;
}

void flow_labelled(struct flow *flow, enum role label_role, const char *label, int indent,
                   enum role role, pt_bytes text)
{
    indent = least(indent, flow->column.width / 2);
    do {
        struct pen pen = flow_line(flow);
        struct pen margin = pen_take(&pen, indent);
        pen_text(&margin, label_role, label);
        pen_bytes(&pen, role, take_line(&text, flow->column.width - indent));
        label = "";
    } while (text.size);
}

void flow_wrap(struct flow *flow, enum role role, const char *text)
{
    flow_labelled(flow, role, "", 0, role, pt_bytes_of(text));
}

#include "tui/screen/meter.h"

#include "core/view/units.h"
#include "tui/screen/terminal/canvas.h"
#include "tui/screen/terminal/input.h"
#include "tui/screen/terminal/signals.h"
#include "tui/screen/terminal/terminal.h"

/* An Esc typed straight after a quick key is a key of its own, so the first look waits; but it
 * leaves time to stop within a tenth of a second. */
enum { BAR_CELLS = 24, FIRST_LOOK_MS = 70, LOOK_EVERY_MS = 10 };

static struct pen blank_last_line(void)
{
    struct pen pen = pen_at(canvas_whole(), canvas_whole().height - 1);
    pen_fill(pen, ROLE_TEXT, " ");
    pen_take(&pen, 1);
    return pen;
}

static void draw(const char *stage, uint64_t done, uint64_t total)
{
    struct pen pen = blank_last_line();
    pen_text_last(&pen, ROLE_FAINT, " Esc or Ctrl-C cancels ");
    if (total) {
        const double share = done < total ? (double)done / (double)total : 1;
        const int cells = least(BAR_CELLS, pen_room(&pen) / 3);
        struct pen bar = pen_take(&pen, cells);
        pen_fill(bar, ROLE_BORDER, "░");
        pen_repeat(&bar, ROLE_BAR, "█", (int)(share * cells));
        pen_format(&pen, ROLE_TEXT, " %3d%%  ", (int)(share * 100));
    }
    pen_text(&pen, ROLE_TEXT, stage);
    if (!total && done)
        pen_format(&pen, ROLE_FAINT, "  %s",
                   pt_format_value((int64_t)(done & INT64_MAX), PT_UNIT_COUNT).text);
    canvas_show();
}

static bool is_interrupted(struct meter *meter)
{
    meter->is_interrupted |= signals_take_interrupt() || signals_ending();
    return meter->is_interrupted;
}

static bool report(void *context, const char *stage, uint64_t done, uint64_t total)
{
    struct meter *meter = context;
    const int64_t now = now_ms();
    if (now >= meter->next_look_ms) {
        terminal_wait(0);
        meter->is_escaped |= input_take_escape();
        meter->next_look_ms = now + LOOK_EVERY_MS;
    }
    if (now >= meter->next_draw_ms) {
        draw(stage, done, total);
        meter->next_draw_ms = now_ms() + BLINK_MS;
    }
    return !is_interrupted(meter) && !meter->is_escaped;
}

void meter_start(struct meter *meter)
{
    const int64_t now = now_ms();
    *meter = (struct meter){.next_look_ms = now + FIRST_LOOK_MS, .next_draw_ms = now + BLINK_MS};
}

void meter_forgive(struct meter *meter)
{
    meter->is_escaped = meter->is_interrupted = false;
}

pt_progress meter_progress(struct meter *meter)
{
    return (pt_progress){report, meter};
}

static bool is_left_alone(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)context, (void)stage, (void)done, (void)total;
    return !terminal_has_input();
}

pt_progress meter_give_way(void)
{
    return (pt_progress){.report = is_left_alone};
}

bool meter_offer_part(void *context)
{
    struct meter *meter = context;
    while (meter->is_escaped && !is_interrupted(meter)) {
        struct event event;
        if (!input_next(&event)) {
            struct pen pen = blank_last_line();
            pen_text(&pen, ROLE_WARNING, "Stopped. Enter shows what was read so far; Esc cancels.");
            canvas_show();
            terminal_wait(WAIT_FOREVER);
        } else if (event.key == KEY_ESCAPE || event.key == 'q') {
            return false;
        } else if (event.key == KEY_ENTER) {
            meter->is_escaped = false;
            meter_announce("adding up");
            return true;
        }
    }
    return false;
}

void meter_announce(const char *stage)
{
    struct pen pen = blank_last_line();
    pen_format(&pen, ROLE_TEXT, "%s…", stage);
    canvas_show();
}

#include "tui/screen/screen.h"

#include "tui/screen/theme_catalog.h"

bool screen_is_possible(void)
{
    return false;
}

exit_status screen_run(const struct options *options)
{
    (void)options;
    say("the explorer is not built yet; use `proftree report`");
    return STATUS_FAILED;
}

void screen_describe_keys(pt_buffer *into)
{
    (void)into;
}

void screen_list_themes(pt_buffer *into)
{
    theme_list_builtin(into);
}

bool screen_check_theme(const char *theme, pt_error *err)
{
    struct theme unused;
    return theme_load(theme, &unused, err);
}

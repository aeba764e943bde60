#include "cli/interface.h"

#include "output/browser/browser.h"

struct ls_error *ls_interface_parse_stdio(void *interface, const char *)
{
    *(enum ls_interface *)interface = LS_INTERFACE_TEXT;
    return nullptr;
}

struct ls_error *ls_interface_parse_tui(void *interface, const char *)
{
    *(enum ls_interface *)interface = LS_INTERFACE_BROWSER;
    return nullptr;
}

struct ls_error *ls_interface_settle(const struct ls_cli *cli, bool shapes_text,
                                     enum ls_interface *interface)
{
    if (shapes_text || cli->inspection.header || cli->format.given)
        *interface = LS_INTERFACE_TEXT;
    if (*interface == LS_INTERFACE_TEXT)
        return nullptr;
    const char *obstacle = ls_browser_obstacle();
    if (obstacle && *interface == LS_INTERFACE_BROWSER)
        return ls_fail(LS_ERROR_USAGE, "--tui: %s", obstacle);
    *interface = obstacle ? LS_INTERFACE_TEXT : LS_INTERFACE_BROWSER;
    return nullptr;
}

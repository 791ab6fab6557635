#include "location/history/sl-history-error.h"

#include <glib/gi18n.h>

GQuark sl_history_error_quark(void) {
  return g_quark_from_static_string("sl-history-error");
}

static const struct {
  const char *name, *advice;
} kinds[] = {
    [SL_HISTORY_ERROR_UNREACHABLE] =
        {"upstream-unreachable",
         N_("Check the address, and any VPN, tunnel or proxy on the way, then try again. A server "
            "with a private certificate needs its CA file.")},
    [SL_HISTORY_ERROR_NOT_FOUND] =
        {"application-not-found",
         N_("Check the application id and the attempt. A new application takes some seconds to "
            "appear, and an old one may have been cleaned up.")},
    [SL_HISTORY_ERROR_ACCESS] =
        {"access-or-upstream-failure",
         N_("Open the link in a browser. If it asks you to log in, give Stagelight a login for the "
            "same address. If it fails there too, ask whoever runs the server.")},
    [SL_HISTORY_ERROR_INVALID_LOG] =
        {"invalid-event-log",
         N_("Try again. If it still fails, copy the log from spark.eventLog.dir and open the "
            "file.")},
};

const char *sl_history_error_get_name(const GError *error) {
  return error->domain == SL_HISTORY_ERROR ? kinds[error->code].name : NULL;
}

const char *sl_history_error_get_advice(const GError *error) {
  return error->domain == SL_HISTORY_ERROR ? _(kinds[error->code].advice) : NULL;
}

void sl_history_error_set(GError **error, SlHistoryError code, const char *message) {
  g_set_error_literal(error, SL_HISTORY_ERROR, code, message);
}

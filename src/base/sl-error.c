#include "base/sl-error.h"

/* Here and in the other domains: G_DEFINE_QUARK would cache it without a lock. */
GQuark sl_error_quark(void) {
  return g_quark_from_static_string("sl-error");
}

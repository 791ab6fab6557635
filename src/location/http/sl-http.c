#include "location/http/sl-http.h"

#include "config.h"
#include "location/history/sl-link.h"

#include <glib/gi18n.h>

#define MAX_REDIRECTS 10
#define MAX_TRIES 6
#define FIRST_PAUSE_MS 200
#define LONGEST_RETRY_AFTER_MS 60000

/* Before Spark 3.1, a History Server replays a whole log before it sends the first byte. */
#define PATIENCE_FACTOR 40

#define READ_BYTES (64 << 10)

GQuark sl_http_error_quark(void) {
  return g_quark_from_static_string("sl-http-error");
}

/* A session for each origin keeps one's login, cookies and CA file from all others. */
typedef struct {
  SoupSession *session;
  SlLogin *login;
  char *authorization;
  GSocket *socket; /* of the latest connection */
  guint timeout_seconds;
} Origin;

struct _SlHttp {
  GHashTable *origins;   /* Origin by name */
  GMainContext *context; /* keeps libsoup's own sources off the main loop */
};

void sl_request_init(SlRequest *self) {
  *self = (SlRequest){.headers = soup_message_headers_new(SOUP_MESSAGE_HEADERS_REQUEST),
                      .secret_headers = soup_message_headers_new(SOUP_MESSAGE_HEADERS_REQUEST)};
}

void sl_request_clear(SlRequest *self) {
  g_clear_pointer(&self->url, g_free);
  g_clear_pointer(&self->form, g_free);
  g_clear_pointer(&self->headers, soup_message_headers_unref);
  g_clear_pointer(&self->secret_headers, soup_message_headers_unref);
}

void sl_query_append(GString *text, const char *name, const char *value) {
  if (!value)
    return;
  g_string_append_printf(text, "%s%s=", text->len > 0 ? "&" : "", name);
  g_string_append_uri_escaped(text, value, NULL, FALSE);
}

void sl_reply_clear(SlReply *self) {
  g_autoptr(GCancellable) cancelled = self->body ? g_cancellable_new() : NULL;

  /* Closing would otherwise download what is left. */
  g_cancellable_cancel(cancelled);
  if (self->body)
    g_input_stream_close(self->body, cancelled, NULL);
  g_clear_object(&self->body);
  g_clear_object(&self->message);
  *self = (SlReply){0};
}

static void origin_free(Origin *origin) {
  soup_session_abort(origin->session);
  g_object_unref(origin->session);
  g_clear_object(&origin->socket);
  sl_login_free(origin->login);
  g_free(origin->authorization);
  g_free(origin);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Origin, origin_free)

SlHttp *sl_http_new(void) {
  SlHttp *self = g_new(SlHttp, 1);

  self->origins =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)origin_free);
  self->context = g_main_context_new();
  /* The resolver hears of changed settings on the context it was made in, and outlives ours. */
  g_proxy_resolver_get_default();
  return self;
}

void sl_http_begin(SlHttp *self) {
  g_main_context_push_thread_default(self->context);
}

void sl_http_end(SlHttp *self) {
  while (g_main_context_iteration(self->context, FALSE))
    continue;
  g_main_context_pop_thread_default(self->context);
}

void sl_http_free(SlHttp *self) {
  sl_http_begin(self);
  g_hash_table_unref(self->origins);
  sl_http_end(self);
  g_main_context_unref(self->context);
  g_free(self);
}

static gboolean fail(GError **error, SlHttpError code, const char *message) {
  g_set_error_literal(error, SL_HTTP_ERROR, code, message);
  return FALSE;
}

static gboolean is_broken_off(const GError *cause) {
  return g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT) ||
         g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED) ||
         g_error_matches(cause, G_TLS_ERROR, G_TLS_ERROR_EOF);
}

static void restate_network_error(const GError *cause, GError **error) {
  if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_propagate_error(error, g_error_copy(cause));
  else if (is_broken_off(cause))
    fail(error, SL_HTTP_ERROR_BROKEN, _("The connection to the server broke off."));
  else if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    fail(error, SL_HTTP_ERROR_BROKEN, _("The server stopped answering."));
  else if (g_error_matches(cause, G_TLS_ERROR, G_TLS_ERROR_BAD_CERTIFICATE))
    fail(error, SL_HTTP_ERROR_UNREACHABLE, _("The server’s certificate could not be verified."));
  else if (cause->domain == G_TLS_ERROR)
    fail(error, SL_HTTP_ERROR_UNREACHABLE,
         _("A secure connection to the server could not be made."));
  else if (cause->domain == G_RESOLVER_ERROR)
    fail(error, SL_HTTP_ERROR_UNREACHABLE, _("The server’s host name was not found."));
  else
    fail(error, SL_HTTP_ERROR_UNREACHABLE, _("The server could not be reached."));
}

gssize sl_http_read(GInputStream *body, void *buffer, gsize size, GCancellable *cancellable,
                    GError **error) {
  g_autoptr(GError) cause = NULL;
  gssize length = g_input_stream_read(body, buffer, size, cancellable, &cause);

  if (length < 0)
    restate_network_error(cause, error);
  return length;
}

GBytes *sl_http_read_rest(GInputStream *body, gsize limit, GCancellable *cancellable,
                          GError **error) {
  g_autoptr(GByteArray) bytes = g_byte_array_new();

  for (gssize n = 1; n > 0 && bytes->len <= limit;) {
    gsize length = bytes->len;

    g_byte_array_set_size(bytes, length + READ_BYTES);
    n = sl_http_read(body, bytes->data + length, READ_BYTES, cancellable, error);
    if (n < 0)
      return NULL;
    g_byte_array_set_size(bytes, length + n);
  }
  return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
}

/* Logins */

static void add_cookies(SoupCookieJar *jar, const char *cookies, const char *host) {
  g_auto(GStrv) pairs = g_strsplit(cookies, ";", -1);

  for (guint i = 0; pairs[i]; i++) {
    g_auto(GStrv) pair = g_strsplit(g_strstrip(pairs[i]), "=", 2);

    if (pair[0] && pair[1])
      soup_cookie_jar_add_cookie(jar, soup_cookie_new(pair[0], pair[1], host, "/", -1));
  }
}

static char *encode_basic(const SlLogin *login) {
  g_autofree char *joined = g_strconcat(login->user ? login->user : "", ":", login->secret, NULL);
  g_autofree char *encoded = g_base64_encode((const guchar *)joined, strlen(joined));

  return g_strconcat("Basic ", encoded, NULL);
}

static gboolean is_secure(GUri *uri) {
  return g_str_equal(g_uri_get_scheme(uri), "https");
}

/* libsoup keeps tickets off plain HTTP unless it is told otherwise, and does so silently. */
static gboolean use_negotiate(Origin *origin, GUri *uri, GError **error) {
  if (!is_secure(uri) && !g_getenv("SOUP_GSSAPI_TRUSTED_URIS"))
    return fail(error, SL_HTTP_ERROR_ACCESS,
                _("A Kerberos ticket is sent only over HTTPS, unless the variable "
                  "SOUP_GSSAPI_TRUSTED_URIS holds the server’s scheme, host and port."));
  soup_session_add_feature_by_type(origin->session, SOUP_TYPE_AUTH_NEGOTIATE);
  return TRUE;
}

static gboolean use_login(Origin *origin, GUri *uri, GError **error) {
  const SlLogin *login = origin->login;
  g_autoptr(SoupCookieJar) jar = soup_cookie_jar_new();
  g_autofree char *secret = g_strdup(login->secret ? login->secret : "");

  soup_session_add_feature(origin->session, SOUP_SESSION_FEATURE(jar));
  if (strpbrk(g_strstrip(secret), "\r\n"))
    return fail(error, SL_HTTP_ERROR_ACCESS, _("The login holds a line break."));
  if (login->kind == SL_LOGIN_BASIC)
    origin->authorization = encode_basic(login);
  else if (login->kind == SL_LOGIN_BEARER)
    origin->authorization = g_strconcat("Bearer ", secret, NULL);
  else if (login->kind == SL_LOGIN_COOKIE)
    add_cookies(jar, secret, g_uri_get_host(uri));
  return login->kind != SL_LOGIN_NEGOTIATE || use_negotiate(origin, uri, error);
}

static gboolean use_ca_file(Origin *origin, const char *ca_file, GError **error) {
  g_autofree char *path = g_canonicalize_filename(ca_file, NULL);
  g_autolist(GTlsCertificate) certificates = g_tls_certificate_list_new_from_file(path, NULL);
  g_autoptr(GTlsDatabase) database = certificates ? g_tls_file_database_new(path, NULL) : NULL;

  if (!database)
    return fail(error, SL_HTTP_ERROR_UNREACHABLE,
                _("The CA file cannot be read, or holds no PEM certificate."));
  soup_session_set_tls_database(origin->session, database);
  return TRUE;
}

static SlLogin *choose_login(SlAccess *access, const SlRequest *request, const char *origin,
                             gboolean is_own, GCancellable *cancellable) {
  g_autoptr(SlLogin) known = sl_access_dup_login(access, origin, cancellable);
  SlLogin chosen = request->uses_logins && !request->is_signed ? *known : (SlLogin){0};

  if (chosen.kind == SL_LOGIN_NONE && is_own && request->login)
    chosen = *request->login;
  chosen.ca_file =
      request->login && request->login->ca_file ? request->login->ca_file : known->ca_file;
  return sl_login_copy(&chosen);
}

static gboolean is_same_login(const SlLogin *a, const SlLogin *b) {
  return a->kind == b->kind && g_strcmp0(a->user, b->user) == 0 &&
         g_strcmp0(a->secret, b->secret) == 0 && g_strcmp0(a->ca_file, b->ca_file) == 0;
}

static Origin *get_origin(SlHttp *self, const char *name, GUri *uri, const SlLogin *login,
                          guint timeout_seconds, GError **error) {
  Origin *known = g_hash_table_lookup(self->origins, name);

  if (known && is_same_login(known->login, login))
    return known;

  g_autoptr(Origin) origin = g_new0(Origin, 1);
  origin->login = sl_login_copy(login);
  origin->timeout_seconds = timeout_seconds;
  origin->session = soup_session_new_with_options("timeout", timeout_seconds, "user-agent",
                                                  "Stagelight/" SL_VERSION, NULL);
  if (!use_login(origin, uri, error) ||
      (login->ca_file && is_secure(uri) && !use_ca_file(origin, login->ca_file, error)))
    return NULL;
  g_hash_table_insert(self->origins, g_strdup(name), origin);
  return g_steal_pointer(&origin);
}

/* Sending */

gboolean sl_host_is_metadata_service(const char *host) {
  g_autofree char *name = g_ascii_strdown(host, -1);
  g_autoptr(GInetAddress) address = g_inet_address_new_from_string(name);
  g_autofree char *plain = address ? g_inet_address_to_string(address) : g_strdup(name);
  const char *inner = g_str_has_prefix(plain, "::ffff:") ? plain + strlen("::ffff:") : plain;

  if (g_str_has_suffix(plain, "."))
    plain[strlen(plain) - 1] = '\0';
  return (address &&
          (g_str_has_prefix(inner, "169.254.") || g_str_has_prefix(inner, "fd00:ec2:") ||
           g_str_equal(inner, "fd20:ce::254") || g_str_equal(inner, "100.100.100.200"))) ||
         g_str_equal(plain, "metadata") || g_str_equal(plain, "metadata.google.internal");
}

/* A host name can lead to such an address too. Closing the socket makes this one attempt fail. */
static void on_network_event(SoupMessage *message, GSocketClientEvent event, GIOStream *connection,
                             Origin *origin) {
  if (event != G_SOCKET_CLIENT_CONNECTING || !G_IS_SOCKET_CONNECTION(connection))
    return;

  g_autoptr(GSocketAddress) remote =
      g_socket_connection_get_remote_address(G_SOCKET_CONNECTION(connection), NULL);
  g_autofree char *host = G_IS_INET_SOCKET_ADDRESS(remote)
                              ? g_inet_address_to_string(g_inet_socket_address_get_address(
                                    G_INET_SOCKET_ADDRESS(remote)))
                              : NULL;

  g_set_object(&origin->socket, g_socket_connection_get_socket(G_SOCKET_CONNECTION(connection)));
  if (host && sl_host_is_metadata_service(host))
    g_socket_close(origin->socket, NULL);
}

static void wait_patiently(Origin *origin) {
  if (origin->socket)
    g_socket_set_timeout(origin->socket, PATIENCE_FACTOR * origin->timeout_seconds);
}

static void copy_header(const char *name, const char *value, gpointer headers) {
  soup_message_headers_replace(headers, name, value);
}

static SoupMessage *make_message(const SlRequest *request, GUri *uri, Origin *origin,
                                 gboolean is_own) {
  SoupMessage *message =
      soup_message_new_from_uri(request->form ? SOUP_METHOD_POST : SOUP_METHOD_GET, uri);
  SoupMessageHeaders *headers = soup_message_get_request_headers(message);

  soup_message_add_flags(message, SOUP_MESSAGE_NO_REDIRECT);
  soup_message_headers_foreach(request->headers, copy_header, headers);
  if (is_own)
    soup_message_headers_foreach(request->secret_headers, copy_header, headers);
  if (origin->authorization)
    soup_message_headers_replace(headers, "Authorization", origin->authorization);
  if (soup_message_headers_get_one(headers, "Authorization"))
    soup_message_disable_feature(message, SOUP_TYPE_AUTH_MANAGER);
  if (request->keeps_encoding)
    soup_message_disable_feature(message, SOUP_TYPE_CONTENT_DECODER);
  if (request->form) {
    g_autoptr(GBytes) form = g_bytes_new(request->form, strlen(request->form));

    soup_message_set_request_body_from_bytes(message, SOUP_FORM_MIME_TYPE_URLENCODED, form);
  }
  g_signal_connect(message, "network-event", G_CALLBACK(on_network_event), origin);
  if (request->patient)
    g_signal_connect_swapped(message, "wrote-headers", G_CALLBACK(wait_patiently), origin);
  return message;
}

static gboolean pause_for(gint64 ms, GCancellable *cancellable) {
  GPollFD poll_fd;
  gboolean watched = g_cancellable_make_pollfd(cancellable, &poll_fd);

  g_poll(&poll_fd, watched, ms);
  if (watched)
    g_cancellable_release_fd(cancellable);
  return !g_cancellable_is_cancelled(cancellable);
}

gboolean sl_http_back_off(guint n_failures, GCancellable *cancellable) {
  return n_failures < MAX_TRIES &&
         pause_for(g_random_int_range(0, FIRST_PAUSE_MS << (MAX(n_failures, 1) - 1)), cancellable);
}

/* SL_UNKNOWN if the server names no time. */
static gint64 get_retry_after_ms(const SlReply *reply) {
  const char *text = soup_message_headers_get_one(reply->headers, "Retry-After");
  g_autoptr(GDateTime) date = text ? soup_date_time_new_from_http_string(text) : NULL;
  guint64 seconds;

  if (text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &seconds, NULL))
    return seconds * 1000;
  return date ? MAX(g_date_time_to_unix(date) * 1000 - g_get_real_time() / 1000, 0) : SL_UNKNOWN;
}

static gboolean waits_to_retry(const SlReply *reply, guint n_failures, GCancellable *cancellable) {
  guint status = reply->status;
  gint64 wait_ms = get_retry_after_ms(reply);

  if (status != 408 && status != 429 && status != 500 && (status < 502 || status > 504))
    return FALSE;
  if (!sl_known(wait_ms))
    return sl_http_back_off(n_failures, cancellable);
  return n_failures < MAX_TRIES && wait_ms <= LONGEST_RETRY_AFTER_MS &&
         pause_for(wait_ms, cancellable);
}

static gboolean send_to(Origin *origin, const SlRequest *request, GUri *uri, gboolean is_own,
                        SlReply *reply, GCancellable *cancellable, GError **error) {
  for (guint n_failures = 1;; n_failures++) {
    g_autoptr(GError) cause = NULL;

    sl_reply_clear(reply);
    reply->message = make_message(request, uri, origin, is_own);
    reply->body = soup_session_send(origin->session, reply->message, cancellable, &cause);
    reply->status = soup_message_get_status(reply->message);
    reply->headers = soup_message_get_response_headers(reply->message);
    if (request->patient && origin->socket)
      g_socket_set_timeout(origin->socket, origin->timeout_seconds);
    if (cause ? is_broken_off(cause) && sl_http_back_off(n_failures, cancellable)
              : waits_to_retry(reply, n_failures, cancellable))
      continue;
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return FALSE;
    if (cause)
      restate_network_error(cause, error);
    return !cause;
  }
}

static gboolean check_origin(SlAccess *access, const SlRequest *request, GUri *uri,
                             const char *name, GError **error) {
  if (!name)
    return fail(error, SL_HTTP_ERROR_ACCESS,
                _("The request leads to an address that cannot be used."));
  if (sl_host_is_metadata_service(g_uri_get_host(uri)))
    return fail(error, SL_HTTP_ERROR_ACCESS,
                _("The request leads to an instance metadata service, which is never contacted."));
  if (request->uses_logins && !sl_access_allows(access, name)) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                        _("The link leads to a server that is not among the allowed ones."));
    return FALSE;
  }
  return TRUE;
}

/* NULL for a target that does not parse, or that would leave TLS. */
static GUri *resolve_redirect(GUri *from, const char *location) {
  g_autoptr(GUri) to = g_uri_parse_relative(from, location, SOUP_HTTP_URI_FLAGS, NULL);

  return to && (is_secure(to) || !is_secure(from)) ? g_steal_pointer(&to) : NULL;
}

/* Follows redirects here rather than in libsoup, so that each hop gets its own origin's session. */
gboolean sl_http_send(SlHttp *self, SlAccess *access, const SlRequest *request, SlReply *reply,
                      GCancellable *cancellable, GError **error) {
  g_autoptr(GUri) uri =
      g_uri_parse(request->url, SOUP_HTTP_URI_FLAGS | G_URI_FLAGS_PARSE_RELAXED, NULL);
  g_autofree char *own = uri ? sl_uri_dup_origin(uri) : NULL;

  for (guint hop = 0; hop <= MAX_REDIRECTS; hop++) {
    g_autoptr(GUri) from = g_steal_pointer(&uri);
    g_autofree char *name = from ? sl_uri_dup_origin(from) : NULL;

    if (!check_origin(access, request, from, name, error))
      return FALSE;

    gboolean is_own = g_strcmp0(name, own) == 0;
    g_autoptr(SlLogin) login = choose_login(access, request, name, is_own, cancellable);
    Origin *origin = get_origin(self, name, from, login, sl_access_get_timeout(access), error);
    if (!origin || !send_to(origin, request, from, is_own, reply, cancellable, error))
      return FALSE;

    const char *location = soup_message_headers_get_one(reply->headers, "Location");
    if (!SOUP_STATUS_IS_REDIRECTION(reply->status) || !location || request->form)
      return TRUE;
    uri = resolve_redirect(from, location);
    if (uri && request->on_redirect && !request->on_redirect(&uri, request->data))
      return TRUE;

    /* Reading a redirect's few bytes keeps its connection for the next request. */
    G_GNUC_UNUSED g_autoptr(GBytes) rest =
        sl_http_read_rest(reply->body, READ_BYTES, cancellable, NULL);
    sl_reply_clear(reply);
  }
  return fail(error, SL_HTTP_ERROR_ACCESS,
              _("The server redirects without end, as a login page can."));
}

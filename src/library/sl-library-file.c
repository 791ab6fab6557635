#include "library/sl-library-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

/* "SlLb", which tells a library from any other SQLite file. */
#define APPLICATION_ID 0x536c4c62

/* Another program holds the file for one batch or one listing at a time. */
#define BUSY_TIMEOUT_MS 60000

/* Entry i takes a library from version i to i + 1. A released entry never changes. The columns of
 * runs and findings are named as in sl-summary-fields.c. */
static const char *const MIGRATIONS[] = {
    "CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, identity TEXT NOT NULL UNIQUE,"
    " pattern TEXT NOT NULL, location TEXT, selection TEXT, lines INTEGER NOT NULL,"
    " appId TEXT, attemptId TEXT, name TEXT, user TEXT, sparkVersion TEXT, status TEXT,"
    " partial INTEGER, startMs INTEGER, durationMs INTEGER, coreMs INTEGER, taskMs INTEGER,"
    " recoverableMs INTEGER, inputBytes INTEGER, inputRows INTEGER, shuffleReadBytes INTEGER,"
    " diskSpillBytes INTEGER, failedTasks INTEGER, slots INTEGER, mainInput TEXT, mainWork TEXT,"
    " workSample TEXT, dataSample TEXT, setup INTEGER);"
    "CREATE INDEX runs_by_pattern ON runs (pattern);"
    "CREATE INDEX runs_by_app ON runs (appId);"
    "CREATE TABLE findings (run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,"
    " rank INTEGER NOT NULL, type TEXT, subject TEXT, title TEXT, severity TEXT, savingMs INTEGER,"
    " coreSavingMs INTEGER, PRIMARY KEY (run, rank)) WITHOUT ROWID;"
    "CREATE TABLE summaries (run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,"
    " zstdJson BLOB NOT NULL);"
    "CREATE TABLE logs (run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,"
    " location TEXT NOT NULL, stamp TEXT NOT NULL, PRIMARY KEY (run, location)) WITHOUT ROWID;"
    "CREATE INDEX logs_by_stamp ON logs (stamp);"
    "CREATE TABLE sources (run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,"
    " source TEXT NOT NULL, PRIMARY KEY (run, source)) WITHOUT ROWID;"
    "CREATE INDEX sources_by_source ON sources (source);",
};

#define VERSION ((gint64)G_N_ELEMENTS(MIGRATIONS))

GQuark sl_library_error_quark(void) {
  return g_quark_from_static_string("sl-library-error");
}

void sl_transaction_fail_as_damaged(SlTransaction *self) {
  if (!self->error)
    g_set_error(&self->error, SL_LIBRARY_ERROR, SL_LIBRARY_ERROR_DAMAGED,
                _("“%s” is damaged, or is not a library of runs. It was left as it is: move it "
                  "away to start a new one."),
                self->library->shown_path);
}

static void fail_to_access(GError **error, const char *path, const char *reason) {
  g_set_error(error, SL_LIBRARY_ERROR, SL_LIBRARY_ERROR_ACCESS,
              _("The library “%s” cannot be used: %s."), path, reason);
}

static void check(SlTransaction *self, int result) {
  if (self->error || result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
    return;
  /* A plain error of a statement that is known to be right means that a table is not. */
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR)
    sl_transaction_fail_as_damaged(self);
  else
    fail_to_access(&self->error, self->library->shown_path, sqlite3_errstr(result));
}

static void execute(SlTransaction *self, const char *sql) {
  if (!self->error)
    check(self, sqlite3_exec(self->library->database, sql, NULL, NULL, NULL));
}

sqlite3_stmt *sl_transaction_prepare(SlTransaction *self, const char *sql, const char *types, ...) {
  sqlite3_stmt *statement = g_hash_table_lookup(self->statements, sql);
  va_list values;

  if (!statement && !self->error) {
    check(self, sqlite3_prepare_v2(self->library->database, sql, -1, &statement, NULL));
    g_hash_table_insert(self->statements, (gpointer)sql, statement);
  }
  if (self->error)
    return NULL;
  sqlite3_reset(statement);
  va_start(values, types);
  for (int i = 0; types[i]; i++)
    check(self, types[i] == 't' ? sqlite3_bind_text(statement, i + 1, va_arg(values, const char *),
                                                    -1, SQLITE_STATIC)
                                : sqlite3_bind_int64(statement, i + 1, va_arg(values, gint64)));
  va_end(values);
  return statement;
}

gboolean sl_transaction_step(SlTransaction *self, sqlite3_stmt *statement) {
  int result = self->error ? SQLITE_DONE : sqlite3_step(statement);

  check(self, result);
  return result == SQLITE_ROW;
}

gint64 sl_transaction_run(SlTransaction *self, sqlite3_stmt *statement) {
  gint64 value =
      sl_transaction_step(self, statement) ? sqlite3_column_int64(statement, 0) : SL_NONE;

  sqlite3_reset(statement);
  return value;
}

static gint64 ask(SlTransaction *self, const char *sql) {
  return sl_transaction_run(self, sl_transaction_prepare(self, sql, ""));
}

/* 0 for an empty file. Asked in every transaction, as a later release may upgrade it meanwhile. */
static gint64 read_version(SlTransaction *self) {
  gint64 application = ask(self, "PRAGMA application_id"),
         version = ask(self, "PRAGMA user_version");

  if (application == APPLICATION_ID ? version <= 0
                                    : application != 0 || version != 0 ||
                                          ask(self, "SELECT count(*) FROM sqlite_master") != 0)
    sl_transaction_fail_as_damaged(self);
  else if (version > VERSION && !self->error)
    g_set_error(&self->error, SL_LIBRARY_ERROR, SL_LIBRARY_ERROR_NEWER,
                _("A later release of Stagelight made the library “%s”. It was left as it is: "
                  "upgrade to use it."),
                self->library->shown_path);
  return version;
}

static void migrate(SlTransaction *self, gint64 version) {
  g_autofree char *marks = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                           APPLICATION_ID, (int)VERSION);

  for (version = MAX(version, 0); version < VERSION; version++)
    execute(self, MIGRATIONS[version]);
  execute(self, marks);
}

static void finalize_statement(gpointer statement) {
  sqlite3_finalize(statement);
}

SlTransaction sl_transaction_begin(SlLibrary *library, gboolean writes) {
  SlTransaction self = {library, g_hash_table_new_full(NULL, NULL, NULL, finalize_statement)};

  g_mutex_lock(&library->mutex);
  execute(&self, writes ? "BEGIN IMMEDIATE" : "BEGIN");

  gint64 version = read_version(&self);

  /* Writing to a damaged file could lose what a recovery would still find in it. */
  if (writes && !library->checked &&
      ask(&self, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)") != 1)
    sl_transaction_fail_as_damaged(&self);
  library->checked |= writes && !self.error;
  if (writes && !self.error && version < VERSION)
    migrate(&self, version);
  return self;
}

gboolean sl_transaction_end(SlTransaction *self, GError **error) {
  g_clear_pointer(&self->statements, g_hash_table_unref);
  execute(self, "COMMIT");
  if (self->error)
    sqlite3_exec(self->library->database, "ROLLBACK", NULL, NULL, NULL);
  g_mutex_unlock(&self->library->mutex);
  if (!self->error)
    return TRUE;
  g_propagate_error(error, self->error);
  return FALSE;
}

static SlLibrary *open_database(const char *path, GError **error) {
  g_autoptr(SlLibrary) self = g_atomic_rc_box_new0(SlLibrary);
  int result =
      sqlite3_open_v2(path, &self->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);

  self->shown_path = g_filename_display_name(path);
  g_mutex_init(&self->mutex);
  if (result != SQLITE_OK) {
    fail_to_access(error, self->shown_path, g_strerror(sqlite3_system_errno(self->database)));
    return NULL;
  }
  sqlite3_busy_timeout(self->database, BUSY_TIMEOUT_MS);
  sqlite3_db_config(self->database, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
  sqlite3_exec(self->database, "PRAGMA secure_delete = ON", NULL, NULL, NULL);

  SlTransaction look = sl_transaction_begin(self, FALSE);
  gint64 version = read_version(&look);

  if (!sl_transaction_end(&look, error))
    return NULL;
  if (version == VERSION)
    return g_steal_pointer(&self);

  SlTransaction upgrade = sl_transaction_begin(self, TRUE);

  return sl_transaction_end(&upgrade, error) ? g_steal_pointer(&self) : NULL;
}

/* SQLite would let everybody read a file that it made. Its journal takes this one's mode. */
static gboolean create_privately(const char *path, GError **error) {
  g_autofree char *folder = g_path_get_dirname(path);
  int file = g_mkdir_with_parents(folder, 0700) == 0
                 ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
                 : -1;
  int failure = errno;

  if (file >= 0)
    return g_close(file, error);
  if (failure != EEXIST) {
    g_autofree char *shown = g_filename_display_name(path);

    fail_to_access(error, shown, g_strerror(failure));
  }
  return failure == EEXIST;
}

SlLibrary *sl_library_open(const char *path, SlLibraryMode mode, GError **error) {
  /* Absolute, so that SQLite takes no name for a URI or for its memory. */
  g_autofree char *whole =
      path ? g_canonicalize_filename(path, NULL)
           : g_build_filename(g_get_user_data_dir(), "stagelight", "library.sqlite", NULL);

  if (mode == SL_LIBRARY_EXISTING && access(whole, F_OK) != 0 && errno == ENOENT)
    return sl_library_new_in_memory();
  return mode == SL_LIBRARY_EXISTING || create_privately(whole, error) ? open_database(whole, error)
                                                                       : NULL;
}

SlLibrary *sl_library_new_in_memory(void) {
  return open_database(":memory:", NULL);
}

SlLibrary *sl_library_ref(SlLibrary *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear_library(gpointer data) {
  SlLibrary *self = data;

  sqlite3_close(self->database);
  g_free(self->shown_path);
  g_mutex_clear(&self->mutex);
}

void sl_library_unref(SlLibrary *self) {
  g_atomic_rc_box_release_full(self, clear_library);
}

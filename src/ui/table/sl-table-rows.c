#include "ui/table/sl-table-rows.h"

#include "base/sl-format.h"
#include "base/sl-order.h"
#include "report/trends/sl-trends-words.h"
#include "ui/widgets/sl-search.h"

#include <inttypes.h>

/* Text is ordered by its start alone, as a collation key is several times as long as its text. */
#define COMPARED_CHARS 200

SlTableRows *sl_table_rows_new(const SlTableRows *model) {
  SlTableRows *self = g_atomic_rc_box_new(SlTableRows);

  *self = *model;
  self->columns = g_memdup2(model->columns, model->n_columns * sizeof *model->columns);
  return self;
}

SlTableRows *sl_table_rows_ref(SlTableRows *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear_rows(gpointer data) {
  SlTableRows *self = data;

  if (self->free_data && self->data)
    self->free_data(self->data);
  g_free(self->columns);
}

void sl_table_rows_unref(SlTableRows *self) {
  g_atomic_rc_box_release_full(self, clear_rows);
}

static gint64 mark_unknown(SlColumnKind kind, gint64 value) {
  return value < 0 && kind < SL_COLUMN_DURATION_CHANGE ? SL_UNKNOWN_CHANGE : value;
}

gint64 sl_table_rows_get_number(const SlTableRows *self, guint row, guint column) {
  return mark_unknown(self->columns[column].kind,
                      self->funcs->get_number(self->data, row, self->columns[column].id));
}

static char *dup_change(gint64 change, SlFigure (*format)(gint64 amount)) {
  return g_strconcat(change > 0 ? "+" : change < 0 ? "−" : "", format(ABS(change)).text, NULL);
}

char *sl_column_dup_figure(SlColumnKind kind, gint64 value) {
  if (value == SL_UNKNOWN_CHANGE)
    return g_strdup(sl_format_count(SL_UNKNOWN).text);
  switch (kind) {
  case SL_COLUMN_COUNT:
    return g_strdup(sl_format_count(value).text);
  case SL_COLUMN_DURATION:
    return g_strdup(sl_format_duration(value).text);
  case SL_COLUMN_DURATION_NS:
    return g_strdup(sl_format_duration(value / SL_NS_PER_MS).text);
  case SL_COLUMN_COST:
    return g_strdup(sl_format_cost(value).text);
  case SL_COLUMN_BYTES:
    return g_strdup(sl_format_bytes(value).text);
  case SL_COLUMN_PERMILLE:
    return g_strdup(sl_format_percent(value / 1000.0).text);
  case SL_COLUMN_DATE:
    return g_strdup(sl_format_date(value).text);
  case SL_COLUMN_DURATION_CHANGE:
    return dup_change(value, sl_format_duration);
  case SL_COLUMN_BYTES_CHANGE:
    return dup_change(value, sl_format_bytes);
  default:
    return g_strdup_printf("%" PRId64, value);
  }
}

char *sl_table_rows_dup_text(const SlTableRows *self, guint row, guint column) {
  SlColumnKind kind = self->columns[column].kind;

  if (kind != SL_COLUMN_TEXT)
    return sl_column_dup_figure(kind, sl_table_rows_get_number(self, row, column));
  char *text = self->funcs->dup_text(self->data, row, self->columns[column].id);

  return text ? text : g_strdup("");
}

static gint64 *dup_numbers(const SlTableRows *self, guint column) {
  const SlTableColumn *about = &self->columns[column];
  gint64 *values = g_new0(gint64, self->n_rows + 1);
  gboolean read =
      self->funcs->read_numbers && self->funcs->read_numbers(self->data, about->id, values);

  for (guint row = 0; row < self->n_rows; row++)
    values[row] =
        read ? mark_unknown(about->kind, values[row]) : sl_table_rows_get_number(self, row, column);
  return values;
}

static gboolean row_holds(const SlTableRows *self, guint row, const char *word) {
  for (guint column = 0; column < self->n_columns; column++) {
    if (self->columns[column].kind > SL_COLUMN_ID)
      continue;
    g_autofree char *text = sl_table_rows_dup_text(self, row, column);

    if (sl_search_matches(word, text))
      return TRUE;
  }
  return FALSE;
}

static gboolean row_is_kept(const SlTableRows *self, guint row, char **words) {
  if (self->funcs->includes && !self->funcs->includes(self->data, row))
    return FALSE;
  for (; *words; words++)
    if (!row_holds(self, row, *words))
      return FALSE;
  return TRUE;
}

typedef struct {
  char *key;
  gint64 rank;
} Text;

static void free_text(gpointer data) {
  g_free(((Text *)data)->key);
  g_free(data);
}

static int compare_keys(gconstpointer a, gconstpointer b) {
  return strcmp((*(Text *const *)a)->key, (*(Text *const *)b)->key);
}

/* Each shown row's rank among the column's distinct texts, of which tasks have only a few. */
static void rank_texts(const SlTableView *self, guint column, gint64 *ranks) {
  g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) distinct = g_ptr_array_new_with_free_func(free_text);
  g_autofree Text **texts = g_new(Text *, self->n);

  for (guint i = 0; i < self->n; i++) {
    g_autofree char *whole = sl_table_rows_dup_text(self->rows, self->order[i], column);

    texts[i] = g_hash_table_lookup(known, whole);
    if (texts[i])
      continue;
    g_autofree char *start = sl_format_one_line(whole, COMPARED_CHARS);

    texts[i] = g_new(Text, 1);
    texts[i]->key = g_utf8_collate_key_for_filename(start, -1);
    g_ptr_array_add(distinct, texts[i]);
    g_hash_table_insert(known, g_steal_pointer(&whole), texts[i]);
  }
  g_ptr_array_sort(distinct, compare_keys);
  for (guint i = 0; i < distinct->len; i++)
    ((Text *)distinct->pdata[i])->rank = i;
  for (guint i = 0; i < self->n; i++)
    ranks[i] = texts[i]->rank;
}

static void sort(SlTableView *self, const SlTableQuery *query) {
  g_autofree gint64 *keys = g_new(gint64, self->n);

  if (self->rows->columns[query->column].kind == SL_COLUMN_TEXT) {
    rank_texts(self, query->column, keys);
  } else {
    g_autofree gint64 *values = dup_numbers(self->rows, query->column);

    for (guint i = 0; i < self->n; i++)
      keys[i] = values[self->order[i]];
  }
  for (guint i = 0; i < self->n; i++)
    keys[i] = keys[i] == SL_UNKNOWN_CHANGE ? G_MAXINT64 : query->descending ? -keys[i] : keys[i];
  guint *order = sl_order_by(keys, self->n);

  for (guint i = 0; i < self->n; i++)
    order[i] = self->order[order[i]];
  g_free(self->order);
  self->order = order;
}

static gint64 find_largest(const SlTableView *self, guint column) {
  g_autofree gint64 *values = dup_numbers(self->rows, column);
  gint64 largest = 0;

  for (guint i = 0; i < self->n; i++)
    if (values[self->order[i]] != SL_UNKNOWN_CHANGE)
      largest = MAX(largest, ABS(values[self->order[i]]));
  return largest;
}

static gboolean is_empty(const SlTableRows *rows, guint column) {
  SlColumnKind kind = rows->columns[column].kind;

  for (guint row = 0; row < rows->n_rows; row++) {
    g_autofree char *text =
        kind == SL_COLUMN_TEXT ? sl_table_rows_dup_text(rows, row, column) : NULL;
    gint64 number = text ? 0 : sl_table_rows_get_number(rows, row, column);

    if (text ? *text != '\0' : number != SL_UNKNOWN_CHANGE && (number != 0 || kind == SL_COLUMN_ID))
      return FALSE;
  }
  return rows->n_rows > 0;
}

SlTableView *sl_table_view_new(SlTableRows *rows, const SlTableQuery *query,
                               GCancellable *cancellable) {
  g_auto(GStrv) words = g_strsplit(query->filter ? query->filter : "", " ", -1);
  g_autoptr(SlTableView) self = g_atomic_rc_box_new0(SlTableView);

  self->rows = sl_table_rows_ref(rows);
  self->order = g_new0(guint, rows->n_rows);
  self->largest = g_new0(gint64, rows->n_columns);
  self->empty = g_new0(gboolean, rows->n_columns);
  for (guint column = 1; column < rows->n_columns && query->finds_empty; column++)
    self->empty[column] = is_empty(rows, column);
  for (guint row = 0; row < rows->n_rows; row++) {
    if (g_cancellable_is_cancelled(cancellable))
      return NULL;
    if (row_is_kept(rows, row, words))
      self->order[self->n++] = row;
  }
  if (self->n == 0)
    return g_steal_pointer(&self);
  if (query->column != SL_NONE)
    sort(self, query);
  for (guint column = 0; column < rows->n_columns; column++)
    if (rows->columns[column].flags & SL_COLUMN_BAR ||
        sl_column_shows_every_digit(rows->columns[column].kind))
      self->largest[column] =
          rows->columns[column].kind == SL_COLUMN_PERMILLE ? 1000 : find_largest(self, column);
  return g_steal_pointer(&self);
}

SlTableView *sl_table_view_ref(SlTableView *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear_view(gpointer data) {
  SlTableView *self = data;

  sl_table_rows_unref(self->rows);
  g_free(self->order);
  g_free(self->largest);
  g_free(self->empty);
}

void sl_table_view_unref(SlTableView *self) {
  g_atomic_rc_box_release_full(self, clear_view);
}

int sl_table_view_find(const SlTableView *self, int row) {
  for (guint i = 0; i < self->n && row != SL_NONE; i++)
    if (self->order[i] == (guint)row)
      return i;
  return SL_NONE;
}

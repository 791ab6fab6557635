#include "analysis/advice/sl-advice.h"

#include "analysis/advice/sl-option-search.h"
#include "analysis/advice/sl-options.h"
#include "analysis/failures/sl-ending.h"
#include "analysis/findings/sl-checker.h"
#include "analysis/plan/sl-measure.h"
#include "base/sl-format.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <math.h>

/* The range allows the change in duration to be this much smaller or larger than replayed. */
#define CHANGE_ERROR 0.4

static void clear_change(gpointer data) {
  SlAdvisedChange *change = data;

  g_free(change->key);
  g_free(change->from);
  g_free(change->to);
  g_free(change->why);
  g_array_unref(change->findings);
}

static void clear_code_change(gpointer data) {
  g_free(((SlCodeChange *)data)->text);
}

static GArray *new_array(guint size, GDestroyNotify clear) {
  GArray *array = g_array_new(FALSE, FALSE, size);

  g_array_set_clear_func(array, clear);
  return array;
}

static int compare_keys(gconstpointer a, gconstpointer b) {
  return strcmp(((const SlAdvisedChange *)a)->key, ((const SlAdvisedChange *)b)->key);
}

static gboolean has_key(const GArray *changes, const char *key) {
  for (guint i = 0; i < changes->len; i++)
    if (g_str_equal(g_array_index(changes, SlAdvisedChange, i).key, key))
      return TRUE;
  return FALSE;
}

/* Takes why. */
static SlAdvisedChange *add_change(GArray *changes, const SlAnalysis *analysis, const SlPair *pair,
                                   char *why) {
  SlSettings settings = sl_settings_find_deciding(analysis->run, pair->key);
  SlAdvisedChange change = {
      .key = g_strdup(pair->key),
      .from = g_strdup(sl_settings_get(&settings, pair->key)),
      .to = g_strdup(pair->value),
      .origin = sl_settings_get_origin(&settings, pair->key),
      .why = why,
      .findings = g_array_new(FALSE, FALSE, sizeof(guint)),
  };

  change.where = change.origin == SL_SET_IN_SESSION ? SL_WHERE_SESSION : SL_WHERE_SUBMIT;
  for (guint rank = 0; rank < analysis->n_findings; rank++)
    if (sl_pairs_get(&analysis->findings[rank].settings, pair->key))
      g_array_append_val(change.findings, rank);
  g_array_append_val(changes, change);
  return &g_array_index(changes, SlAdvisedChange, changes->len - 1);
}

/* The stage that gains most in writing its shuffle, or NULL. */
static const SlStage *find_spared_writer(const SlForecast *forecast,
                                         const SlConfiguration *configuration,
                                         const gint64 *counts) {
  const SlRun *run = forecast->analysis->run;
  g_autofree gint64 *saved_ms =
      sl_task_counts_predict_writing(forecast->counts, configuration, counts);
  const SlStage *most = NULL;

  for (guint i = 0; i < run->n_stages; i++)
    if (saved_ms[i] > (most ? saved_ms[most->index] : 0))
      most = run->stages[i];
  return most;
}

/* NULL unless it is the option that spares a stage its sort. */
static char *describe_writers(const SlForecast *forecast, const SlConfiguration *with,
                              const SlConfiguration *without, const gint64 *counts) {
  const SlRun *run = forecast->analysis->run;
  const SlStage *stage = find_spared_writer(forecast, with, counts);

  if (!stage || find_spared_writer(forecast, without, counts))
    return NULL;

  SlSettings settings = sl_settings_of_stage(run, stage);
  g_autofree char *name = sl_stage_dup_id_and_label(run, stage);

  return g_strdup_printf(
      _("With more than %s partitions, stage %s sorts its %s rows to write its shuffle."),
      sl_settings_get(&settings, SL_KEY_BYPASS_THRESHOLD), name,
      sl_format_rounded(sl_stage_sum(stage, SL_TASK_SHUFFLE_WRITE_RECORDS)).text);
}

/* Tells of the stage with the most task time among those whose count the option changes. */
static char *describe_counts(const SlForecast *forecast, const SlConfiguration *with,
                             const SlConfiguration *without) {
  const SlRun *run = forecast->analysis->run;
  double scale = sl_forecast_get_scale(forecast, with);
  g_autofree gint64 *after = sl_task_counts_predict(forecast->counts, with, scale);
  g_autofree gint64 *before = sl_task_counts_predict(forecast->counts, without, scale);
  char *of_writers = describe_writers(forecast, with, without, after);
  const SlStage *most = NULL;

  if (of_writers)
    return of_writers;
  for (guint i = 0; i < run->n_stages; i++)
    if (after[i] != before[i] && (!most || sl_stage_sum(run->stages[i], SL_TASK_DURATION_MS) >
                                               sl_stage_sum(most, SL_TASK_DURATION_MS)))
      most = run->stages[i];
  if (!most)
    return g_strdup(_("It suits the tasks of another of the runs."));

  g_autofree char *name = sl_stage_dup_id_and_label(run, most);

  return g_strdup_printf(
      ngettext("Stage %s would run %s task instead of %s.",
               "Stage %s would run about %s tasks instead of %s.", after[most->index]),
      name, sl_format_count(after[most->index]).text, sl_format_count(before[most->index]).text);
}

static char *describe_size(const SlForecast *forecast, const SlConfiguration *with) {
  const SlAnalysis *analysis = forecast->analysis;
  double scale = sl_forecast_get_scale(forecast, with);

  return g_strdup_printf(scale > 1 ? _("The run has the tasks to keep %s cores busy, and had %s.")
                                   : _("The run can do with %s of its %s cores."),
                         sl_format_count(with->options[SL_MOST_CHOICES - 1]->total_cores).text,
                         sl_format_count(sl_analysis_get_replay(analysis)->peak_cores).text);
}

/* A review of the settings has a sentence for each key, and a title for only the first. */
static char *describe_finding(const SlFinding *finding, const char *key) {
  g_auto(GStrv) sentences = g_strsplit(finding->evidence, ". ", 0);
  const char *text = finding->title;

  for (guint i = 0; sentences[i] && finding->type == SL_FINDING_CONFIG; i++)
    if (text == finding->title && strstr(sentences[i], key))
      text = sentences[i];
  return g_strconcat(text, g_str_has_suffix(text, ".") ? "" : ".", NULL);
}

static char *describe_option(const SlOptionSearch *search, guint choice, const char *key) {
  const SlForecast *forecast = &search->forecasts[search->latest];
  const SlOption *option = search->best.options[choice];
  SlConfiguration without = search->best;

  without.options[choice] = NULL;
  switch (option->kind) {
  case SL_OPTION_TASK_COUNTS:
    return describe_counts(forecast, &search->best, &without);
  case SL_OPTION_SIZE:
    return describe_size(forecast, &search->best);
  case SL_OPTION_SHAPE:
    return g_strdup(_("Tasks lack memory and the container cannot grow, so half as many share "
                      "each. The cluster needs twice the memory for that."));
  case SL_OPTION_DEFAULT_HEAP:
    return g_strdup(_("Tasks spill, and the heap is smaller than Spark’s default."));
  case SL_OPTION_DYNAMIC:
    return g_strdup(_("Executors would be given back during the run’s long pauses."));
  default:
    return describe_finding(option->finding, key);
  }
}

static void list_settings(SlAdvice *self, const SlOptionSearch *search) {
  for (guint choice = 0; choice < SL_MOST_CHOICES; choice++) {
    const SlOption *option = search->best.options[choice];

    for (guint i = 0; option && i < option->pairs->len; i++) {
      const SlPair *pair = &g_array_index(option->pairs, SlPair, i);

      if (sl_configuration_find(&search->best, pair->key) != option)
        continue;

      SlAdvisedChange *change = add_change(self->settings, self->latest, pair,
                                           describe_option(search, choice, pair->key));

      if (option->of_machines) {
        change->where = SL_WHERE_CLUSTER;
        g_free(change->from);
        change->from = g_strdup_printf("%" PRId64, self->latest->facts->cluster.n_executors);
      }
    }
  }
  g_array_sort(self->settings, compare_keys);
}

static char *explain_absence(const SlOptionSearch *search, const SlFinding *finding, guint nth) {
  const SlForecast *forecast = &search->forecasts[search->latest];
  SlConfiguration with = search->best;
  guint choice = SL_MOST_CHOICES - 2;

  if (finding->type == SL_FINDING_TOO_FEW_CORES)
    return g_strdup(search->goal == SL_GOAL_TIME ? _("The replay cannot show its gain.")
                                                 : _("Only the time goal adds cores."));
  if (finding->type == SL_FINDING_IDLE_CORES || finding->type == SL_FINDING_MEMORY_SIZING)
    return g_strdup(_("It would not shorten the run, and does not serve this goal."));
  if (!finding->by_settings || !sl_finding_setting_saves(finding, nth))
    return g_strdup(_("The log does not show that this setting alone would gain time."));
  if (!forecast->trusted)
    return g_strdup(_("Its effect on this run cannot be predicted."));

  SlOption *option = sl_option_new(SL_OPTION_FINDING);

  for (guint i = 0; i < finding->settings.n; i++)
    sl_option_set(option, finding->settings.items[i].key, "%s", finding->settings.items[i].value);
  with.options[choice] = option;

  char *harm = sl_option_search_find_harm(search, &with);

  sl_option_free(option);
  return harm ? harm : g_strdup(_("Over the whole run, its gain is within the noise of a rerun."));
}

static void list_left_out(SlAdvice *self, const SlOptionSearch *search) {
  for (guint rank = 0; rank < self->latest->n_findings; rank++) {
    const SlFinding *finding = &self->latest->findings[rank];

    for (guint i = 0; i < finding->settings.n; i++) {
      const SlPair *pair = &finding->settings.items[i];

      if (!has_key(self->settings, pair->key) && !has_key(self->left_out, pair->key))
        add_change(self->left_out, self->latest, pair, explain_absence(search, finding, i));
    }
  }
}

static void add_code_change(SlAdvice *self, const SlFinding *finding) {
  g_autoptr(GString) text = g_string_new(NULL);
  SlCodeChange change = {finding, SL_REMEDY_SETTING};
  guint at = self->code_changes->len;

  for (guint i = 0; i < finding->n_remedies; i++) {
    const SlRemedy *remedy = &finding->remedies[i];

    if (remedy->kind != SL_REMEDY_CODE && remedy->kind != SL_REMEDY_DATA)
      continue;
    if (text->len == 0)
      change.kind = remedy->kind;
    g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "", remedy->text);
  }
  if (text->len == 0)
    return;
  /* A later sentence builds on those before it. */
  change.text = g_strdup(finding->remedies[0].kind == change.kind ? text->str : finding->remedy);
  for (guint i = 0; i < self->code_changes->len && *finding->code; i++)
    if (g_str_equal(g_array_index(self->code_changes, SlCodeChange, i).finding->code,
                    finding->code))
      at = i + 1;
  g_array_insert_val(self->code_changes, at, change);
}

static SlOutlook predict(const SlForecast *forecast, const SlConfiguration *configuration) {
  if (!forecast->trusted)
    return (SlOutlook){SL_UNKNOWN, SL_UNKNOWN, SL_UNKNOWN, SL_UNKNOWN};

  SlPrediction then = sl_forecast_predict(forecast, configuration);
  double idle_ms = forecast->today.duration_ms - forecast->busy_ms;
  double busy_ms = MAX(then.duration_ms - idle_ms, 1);
  /* In ratios, so that a large gain cannot take the range below zero. */
  double spread =
      exp(hypot(log1p(SL_RERUN_NOISE), CHANGE_ERROR * log(busy_ms / forecast->busy_ms)));

  /* The driver's own time stays, however much the stages gain. */
  const gint64 *spent_ms = forecast->analysis->account.ms;
  double driver_ms = forecast->today.duration_ms - idle_ms -
                     (double)(spent_ms[SL_TIME_STAGES] + spent_ms[SL_TIME_WAITING]);
  double least_ms = MIN(driver_ms, busy_ms) / (1 + SL_RERUN_NOISE);

  return (SlOutlook){
      .duration_ms = sl_clamp_figure(round(then.duration_ms)),
      .low_ms = sl_clamp_figure(idle_ms + MAX(busy_ms / spread, least_ms)),
      .high_ms = sl_clamp_figure(ceil(idle_ms + busy_ms * spread)),
      .core_ms = sl_clamp_figure(round(then.core_ms)),
  };
}

static const char *explain_no_prediction(const SlAnalysis *analysis) {
  SlEnding ending = analysis->errors->ending;

  if (analysis->facts->platform.use == SL_USE_STREAM)
    return _("A stream runs until it is stopped, so it has no duration to predict.");
  if (ending != SL_ENDING_SUCCEEDED && ending != SL_ENDING_RECOVERED)
    return _("The log does not show the whole of the work, so nothing is predicted.");
  return _("The run cannot be replayed closely enough, so nothing is predicted.");
}

static char *summarize(const SlAdvice *self) {
  const SlOutlook *then = &self->predicted;
  guint n = self->settings->len;

  if (!sl_known(then->duration_ms))
    return g_strjoin(" ",
                     n > 0 ? _("These settings are against the failures in this run.")
                           : _("No setting is advised."),
                     explain_no_prediction(self->latest), NULL);
  if (n == 0)
    return g_strdup(self->goal == SL_GOAL_BALANCED
                        ? _("Keep the settings: on no more cores, no change to them would shorten "
                            "the run by more than a rerun varies, about 10%.")
                        : _("Keep the settings: no change to them would gain more than a rerun "
                            "varies, about 10%."));
  return g_strdup_printf(
      ngettext("With this setting alone, expect about %s (%s to %s) instead of %s.",
               "With these settings alone, expect about %s (%s to %s) instead of %s.", n),
      sl_format_duration(then->duration_ms).text, sl_format_duration(then->low_ms).text,
      sl_format_duration(then->high_ms).text,
      sl_format_duration(sl_run_get_duration_ms(self->latest->run)).text);
}

SlAdvice *sl_advice_new(const SlAnalysis *const *analyses, guint n_runs, SlGoal goal) {
  g_return_val_if_fail(n_runs > 0, NULL);
  SlAdvice *self = g_new(SlAdvice, 1);
  g_auto(SlOptionSearch) search;

  sl_option_search_run(&search, analyses, n_runs, goal);
  *self = (SlAdvice){
      .goal = goal,
      .latest = analyses[search.latest],
      .analyses = g_memdup2(analyses, n_runs * sizeof(SlAnalysis *)),
      .outlooks = g_new(SlOutlook, n_runs),
      .n_runs = n_runs,
      .cluster = sl_cluster_dup_line(analyses[search.latest]),
      .settings = new_array(sizeof(SlAdvisedChange), clear_change),
      .left_out = new_array(sizeof(SlAdvisedChange), clear_change),
      .code_changes = new_array(sizeof(SlCodeChange), clear_code_change),
  };
  for (guint i = 0; i < n_runs; i++)
    self->outlooks[i] = predict(&search.forecasts[i], &search.best);
  self->predicted = self->outlooks[search.latest];
  list_settings(self, &search);
  list_left_out(self, &search);
  for (guint rank = 0; rank < self->latest->n_findings; rank++) {
    const SlFinding *finding = &self->latest->findings[rank];

    if (!finding->by_settings || !sl_finding_is_answered(finding, &search.best))
      add_code_change(self, finding);
  }
  self->summary = summarize(self);
  return self;
}

void sl_advice_free(SlAdvice *self) {
  g_free(self->analyses);
  g_free(self->outlooks);
  g_free(self->cluster);
  g_free(self->summary);
  g_array_unref(self->settings);
  g_array_unref(self->left_out);
  g_array_unref(self->code_changes);
  g_free(self);
}

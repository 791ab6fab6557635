#include "support/test-leaks.h"

#include "base/sl-json-writer.h"
#include "support/test-support.h"

#define ALPHANUMERIC G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS

/* In a form, N is a secret's name and V its value, which may also hold the given characters. T is
 * a long random token, which needs no name. */
static const struct {
  const char *form, *punctuation;
} forms[] = {
    {"OPTIONS (`‹N›` '‹V›', user 'etl')", " &;,)=\"@"},
    {"OPTIONS (\n  ‹N›\n    '‹V›'\n)", " &;,"},
    {"OPTIONS ('‹N›' = '‹V›')", "' &;"},
    {"‹N› =\n  \"‹V›\"", " '&;"},
    {"db:\n  ‹N›: ‹V›\n  user: etl", " &!@"},
    {"jdbc:postgresql://db/sales?user=etl&‹N›=‹V›&ssl=true", "&!@$*"},
    {"jdbc:sqlserver://db;‹N›=‹V›;encrypt=true", " &!@,"},
    {"jdbc:sqlserver://db;‹N›={‹V›};encrypt=true", " &;="},
    {"Map(url -> x, ‹N› -> ‹V›, user -> etl)", " ;&,=("},
    {"Map(‹N› -> ‹V›)", ";&!"},
    {"[‹N›=‹V›, user=etl]", ";&!"},
    {"{'‹N›': b'‹V›'}", " ;&\""},
    {"connect(host='db', ‹N›=r\"‹V›\")", " ;&'"},
    {"Client(host='db', key='‹V›')", " ;&"},
    {"Command '['load', '--‹N›', '‹V›']' returned 1", " ;&,"},
    {"load.py --‹N› ‹V› --day 3", ";&,!"},
    {"-Xmx1g -D‹N›=‹V› -Dx=1", ";&,)"},
    {"export ‹N›=‹V› && run", "&!@"},
    {".option(\"‹N›\", \"‹V›\")", " ;&')"},
    {"conf['‹N›'] = '‹V›'", " ;&"},
    {"{\\\"‹N›\\\":\\\"‹V›\\\"}", " ;&'"},
    {"<name>‹N›</name>\n<value>‹V›</value>", " ;,'"},
    {"{\"name\": \"‹N›\", \"value\": \"‹V›\"}", " ;&"},
    {"(‹N›,‹V›)", ";&"},
    {"mongodb://etl:‹V›@db:27017/sales", "@&;!:/"},
    {"jdbc:oracle:thin:etl/‹V›@//db:1521/x", "&!"},
    {"curl -u etl:‹V› https://api.example.com", "&!:"},
    {"SELECT id, '‹V›' AS ‹N› FROM logins", " ;&"},
    {"INSERT INTO logins (id, `‹N›`) VALUES (1, '‹V›')", "' ;,)"},
    {"{&quot;‹N›&quot;:&quot;‹V›&quot;}", " ;,'"},
    {"CREATE USER etl IDENTIFIED BY '‹V›'", "' ;"},
    {"SELECT aes_decrypt(unbase64(concat(a, ',')), '‹V›', 'GCM')", "' ,)"},
    {"Project [aes_decrypt(card#1, cast(‹T› as binary), GCM) AS card#2]", ""},
    {"git clone https://‹T›@github.com/acme/etl", ""},
    {"POST https://hooks.slack.com/services/T01/B02/‹T› failed", ""},
    {"https://acme.webhook.office.com/webhookb2/‹T›", ""},
    {"https://fn.example.net/api/run?code=‹T›&day=3", ""},
    {"Authorization: Bearer ‹T›", ""},
    {"Map(sfOpts -> ‹T›)", ""},
    {"load.py --dd ‹T›", ""},
    {"rejected ghp_‹T› just now", ""},
    {"rejected xoxb-12-34-‹T› just now", ""},
    {"rejected eyJ‹T›.eyJ‹T›.‹T› just now", ""},
};

static const char *const names[] = {
    "password",   "db_pwd",    "DBPASS",        "masterKey",  "PGPASSWORD",        "apiKey",
    "sfPassword", "api_token", "client-secret", "passphrase", "fs.s3a.secret.key", "PASSWORD_PROD",
};

static char pick(GRand *random, const char *characters) {
  return characters[g_rand_int_range(random, 0, strlen(characters))];
}

/* Punctuation stands between letters, or else even a reader could not tell where a value ends. */
static char *dup_value(GRand *random, const char *punctuation) {
  GString *value = g_string_new("zq7");
  int n = g_rand_int_range(random, 0, 20) ? g_rand_int_range(random, 1, 8) : 450;

  for (int i = 0; i < n; i++) {
    if (*punctuation && g_rand_boolean(random) && (n < 8 || !strchr(punctuation, ' ')))
      g_string_append_c(value, pick(random, punctuation));
    g_string_append_c(value, pick(random, G_CSET_DIGITS));
    g_string_append_c(value, pick(random, ALPHANUMERIC));
  }
  return g_string_free(g_string_append(value, "qz"), FALSE);
}

static char *dup_token(GRand *random) {
  GString *token = g_string_new("zq");

  for (int i = g_rand_int_range(random, 40, 60); i > 0; i--)
    g_string_append_c(token, pick(random, ALPHANUMERIC));
  return g_string_free(g_string_append(token, "qz"), FALSE);
}

char *test_dup_leak(GRand *random) {
  guint index = g_rand_int_range(random, 0, G_N_ELEMENTS(forms));
  const char *form = forms[index].form;
  g_autofree char *value =
      strstr(form, "‹T›") ? dup_token(random) : dup_value(random, forms[index].punctuation);
  g_autoptr(GString) written = g_string_new(value);
  GString *text = g_string_new(form);

  if (strstr(form, "'‹V›'"))
    g_string_replace(written, "'", g_rand_boolean(random) ? "''" : "\\'", 0);
  g_string_replace(text, "‹N›", names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))], 0);
  g_string_replace(text, "‹V›", written->str, 0);
  g_string_replace(text, "‹T›", written->str, 0);
  return g_string_free(text, FALSE);
}

/* Puts text at the start of every JSON string that follows key. */
static void plant(GString *log, const char *key, const char *text) {
  g_autoptr(SlJsonWriter) json = sl_json_writer_new(NULL);
  g_autofree char *opening = g_strdup_printf("\"%s\":\"", key);

  sl_json_string(json, NULL, text);

  const char *quoted = sl_json_writer_get_text(json);
  g_autofree char *planted =
      g_strdup_printf("%s%.*s\\n", opening, (int)strlen(quoted) - 2, quoted + 1);

  g_assert_cmpuint(g_string_replace(log, opening, planted, 0), >, 0);
}

char *test_dup_leaking_log(guint32 seed) {
  static const char *const places[] = {
      "App Name",         "spark.yarn.queue",
      "sun.java.command", "spark.job.description",
      "description",      "details",
      "Stage Name",       "Callsite",
      "simpleString",     "physicalPlanDescription",
      "Location",         "Description",
      "Failure Reason",   "Full Stack Trace",
      "Message",          "errorMessage",
  };
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  GString *log = test_read_log(test_fixture("report/private.zstd"));
  g_autofree char *setting = dup_value(random, "&; "), *late = dup_value(random, "");
  g_autofree char *named =
      g_strconcat("\"Spark Properties\":{\"spark.redis.auth\":\"", setting, "\",", NULL);
  g_autofree char *echo = g_strdup_printf("tried %s and %s", setting, late);
  g_autofree char *telling = g_strconcat("denied: pwd=", late, NULL);

  /* The fixture's own private words start in the same way. */
  g_string_replace(log, "zq", "my", 0);
  g_string_replace(log, "Zq", "My", 0);
  g_string_replace(log, "qz", "yy", 0);
  g_string_replace(log, "\"Spark Properties\":{", named, 0);
  for (guint i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *leak = test_dup_leak(random);

    plant(log, places[i], leak);
    /* A list reads only the start of each log, so it cannot know what is secret further on. */
    if (i > 0)
      plant(log, places[i], echo);
  }
  plant(log, "errorMessage", telling);
  return g_string_free(log, FALSE);
}

void test_check_no_leak(const char *text, const char *place) {
  const char *found = strstr(text, "zq") ? strstr(text, "zq") : strstr(text, "qz");

  if (found)
    g_error("%s: a secret shows in:\n%.400s", place, found - MIN(found - text, 200));
}

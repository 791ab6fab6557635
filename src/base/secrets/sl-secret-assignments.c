#include "base/secrets/sl-secret-search.h"

/* The ways in which a name is given a value. */

/* Longer than any name or indentation, so that no stretch of a text is read again and again. */
#define MAX_REACH 200

/* Longer than the symbol of a coin, or a token that a parser did not expect. */
#define MIN_LETTERS_OF_TOKEN 8

#define MARKUP_QUOTE "&quot;"

typedef struct {
  const char *text;
  SlStretch name;
  const char *before; /* past the last character before the name and its quotation mark */
  const char *after;  /* past the name and its quotation mark */
  gboolean quoted;
} Name;

typedef struct {
  const char *value; /* where it starts, or NULL */
  SlSurrounding surrounding;
  gboolean loose;    /* the syntax is also that of SQL or of a sentence */
  gboolean in_words; /* only a space or "is" joins them */
} Assignment;

static const Assignment no_assignment = {NULL};

static const char *skip(const char *p, const char *characters) {
  const char *start = p;

  while (*p && p - start < MAX_REACH && strchr(characters, *p))
    p++;
  return p;
}

static char get_previous(const Name *name) {
  return name->before > name->text ? name->before[-1] : '\n';
}

static Name read_name(const char *text, const char *inside) {
  const char *start = inside, *end = inside;

  while (start > text && inside - start < MAX_REACH && sl_is_name_char(start[-1]))
    start--;
  while (end - inside < MAX_REACH && sl_is_name_char(*end) && !g_str_has_prefix(end, "->"))
    end++;

  const char *closer = skip(end, "\\");
  Name name = {text, {start, end}, start, end};

  if (start > text && sl_is_quote(start[-1]) && *closer == start[-1]) {
    name.quoted = TRUE;
    name.before = start - MIN(1 + closer - end, start - text);
    name.after = closer + 1;
  }
  return name;
}

static gboolean opens_line(const Name *name) {
  const char *p = name->before;

  while (p > name->text && name->before - p < MAX_REACH && strchr(" \t", p[-1]))
    p--;
  return p == name->text || p[-1] == '\n';
}

static gboolean is_option(const Name *name) {
  return *name->name.start == '-';
}

static SlSurrounding find_surrounding(const Name *name) {
  char previous = get_previous(name);

  if (previous == '?' || previous == '&')
    return SL_SURROUNDING_QUERY;
  if (is_option(name))
    return SL_SURROUNDING_WORDS;
  if (strchr(";,[{(:", previous) ||
      (previous == ' ' && name->before - name->text > 1 && strchr(",;", name->before[-2])))
    return SL_SURROUNDING_LIST;
  return opens_line(name) ? SL_SURROUNDING_LINE : SL_SURROUNDING_WORDS;
}

/* A value on the next line is quoted, or is indented and is not itself a name with a value. */
static const char *find_value_start(const char *p) {
  const char *same_line = skip(p, " \t");
  const char *next = skip(same_line + g_str_has_prefix(same_line, "\\\n"), " \t\r\n");

  if (next == same_line || sl_secret_read_quoted(next).start)
    return next;

  const char *word_end = next;

  while (word_end - next < MAX_REACH && sl_is_name_char(*word_end))
    word_end++;
  return next[-1] == '\n' || g_str_has_prefix(word_end, ": ") || g_str_has_prefix(next, "at ")
             ? NULL
             : next;
}

/* Hadoop's <name>NAME</name><value>, XML's name="NAME" value=, and Kubernetes' "name": "NAME",
 * "value":. */
static const char *find_value_member(const Name *name) {
  const char *p = name->after + (g_str_has_prefix(name->after, "</name>") ? strlen("</name>") : 0);
  const char *word = skip(p, " \t\r\n,<\\\"'");

  if (word == p || !g_str_has_prefix(word, "value"))
    return NULL;

  const char *sign = skip(word + strlen("value"), "\\\"' ");

  return *sign && strchr(">=:", *sign) ? skip(sign + 1, " ") : NULL;
}

/* (NAME,value), ("NAME", "value") and ['--NAME', 'value'], but not a list of columns. */
static Assignment read_pair(const Name *name, const char *comma) {
  const char *value = skip(comma + 1, " \t\r\n");
  gboolean alike = name->quoted ? sl_secret_read_quoted(value).start != NULL : value == comma + 1;

  if (is_option(name) && *value != '-')
    return (Assignment){value, SL_SURROUNDING_WORDS};
  return get_previous(name) == '(' && alike ? (Assignment){value, SL_SURROUNDING_LIST}
                                            : no_assignment;
}

/* A plan compares a column with a literal as in (password#12 = VALUE). */
static Assignment read_comparison(const char *id) {
  const char *sign = skip(id + 1, G_CSET_DIGITS);

  if (!g_str_has_prefix(sign, " = "))
    return no_assignment;

  const char *value = sign + strlen(" = "), *word_end = value;

  while (word_end - value < MAX_REACH && (sl_is_name_char(*word_end) || *word_end == '('))
    word_end++;
  return word_end[0] == '#' && g_ascii_isdigit(word_end[1])
             ? no_assignment
             : (Assignment){value, SL_SURROUNDING_MAP};
}

static Assignment read_assignment(const Name *name) {
  const char *after = name->after + (name->quoted && *name->after == ']');
  const char *sign = skip(after, " \t");
  const char *member = find_value_member(name);
  SlSurrounding surrounding = find_surrounding(name);

  if (member)
    return (Assignment){member, SL_SURROUNDING_LINE};
  if (*after == '#')
    return read_comparison(after);
  if (sl_has_prefix_in_any_case(after, "%3d"))
    return (Assignment){after + strlen("%3d"), SL_SURROUNDING_QUERY};
  if (*after == '>' && get_previous(name) == '<')
    return (Assignment){after + 1, SL_SURROUNDING_LINE};
  if (g_str_has_prefix(sign, "->") || g_str_has_prefix(sign, "=>") || g_str_has_prefix(sign, ":="))
    return (Assignment){find_value_start(sign + 2), SL_SURROUNDING_MAP};
  if (*sign == '=')
    return (Assignment){find_value_start(sign + 1 + (sign[1] == '=' && sign[2] == ' ')),
                        surrounding, sign[1] == ' ' && surrounding != SL_SURROUNDING_LINE};
  if (*sign == ':' && get_previous(name) != '/')
    return (Assignment){find_value_start(sign + 1),
                        surrounding == SL_SURROUNDING_LINE ? surrounding : SL_SURROUNDING_WORDS,
                        !name->quoted && surrounding != SL_SURROUNDING_LINE};
  if (*sign == ',')
    return read_pair(name, sign);

  const char *value = *after == '(' ? after + 1 : find_value_start(after);

  if (value && value > after &&
      (sl_secret_read_quoted(value).start || (is_option(name) && *value != '-')))
    return (Assignment){value, SL_SURROUNDING_WORDS};
  if (*after != ' ' || !g_ascii_isalnum(*sign))
    return no_assignment;
  return (Assignment){sign + (g_str_has_prefix(sign, "is ") ? strlen("is ") : 0),
                      SL_SURROUNDING_WORDS, .in_words = TRUE};
}

/* Such as "b.password" in a join, or "authentication" in "Invalid password: authentication
 * failed". */
static gboolean is_column_or_prose(SlStretch value) {
  const char *p = value.start;

  while (p < value.end && (g_ascii_isalpha(*p) || *p == '_' || *p == '.'))
    p++;
  if (p < value.end && *p != ':' && *p != '(')
    return FALSE;
  return !sl_secret_value_is_credential((SlStretch){value.start, p}) &&
         (p < value.end || (value.start[-2] == '=' && memchr(value.start, '.', p - value.start)) ||
          sl_secret_name_judge(value) >= SL_SECRECY_POSSIBLE ||
          (p[0] == ' ' && g_ascii_islower(p[1])));
}

static gboolean is_setting(const Name *name) {
  const char *start = name->name.start;

  return is_option(name) || g_str_has_prefix(start, "spark.") || get_previous(name) == ';' ||
         skip(start, G_CSET_A_2_Z G_CSET_DIGITS "_") >= name->name.end;
}

/* Whether SQL's word for a condition stands before it. */
static gboolean opens_condition(const Name *name) {
  SlStretch word = {name->before, name->before};

  while (word.end > name->text && name->before - word.end < MAX_REACH &&
         strchr(" \t\r\n(", word.end[-1]))
    word.end--;
  for (word.start = word.end; word.start > name->text && word.end - word.start < MAX_REACH &&
                              sl_is_name_char(word.start[-1]);)
    word.start--;
  return sl_stretch_is_listed(word, " and having not on or when where ");
}

/* "key" alone also names columns, and the keys of maps and records, which errors are about. It is
 * a secret as a program's argument, option or variable, and in a URL. */
static gboolean is_given_as_key(const Name *name, Assignment assignment, SlStretch value) {
  if (!sl_stretch_is_listed((SlStretch){skip(name->name.start, "-"), name->name.end}, " key ") ||
      assignment.loose || opens_condition(name))
    return FALSE;
  if (*skip(name->after, " ") == '=' && value.start > assignment.value)
    return TRUE;
  return (is_setting(name) || assignment.surrounding == SL_SURROUNDING_QUERY) &&
         sl_secret_value_is_credential(value);
}

static gboolean is_secret(const Name *name, SlSecrecy secrecy, Assignment assignment,
                          SlStretch value) {
  gboolean quoted = value.start > assignment.value;

  if (sl_secret_value_is_harmless(value) ||
      (!quoted && assignment.loose && is_column_or_prose(value)) ||
      (*value.start == '/' && sl_stretch_is_listed(name->name, " pwd oldpwd ") &&
       *name->name.start == 'P' && get_previous(name) != ';'))
    return FALSE;
  if (assignment.in_words)
    return sl_secret_value_is_credential(value);
  if (secrecy == SL_SECRECY_CERTAIN || (secrecy == SL_SECRECY_LIKELY && is_setting(name)) ||
      is_given_as_key(name, assignment, value))
    return TRUE;
  /* A query's literal is compared with a key far more often than with a credential. */
  if (secrecy == SL_SECRECY_UNSAID || *name->after == '#' ||
      (secrecy == SL_SECRECY_LIKELY && assignment.loose))
    return sl_secret_value_is_random(value) ||
           (assignment.surrounding == SL_SURROUNDING_QUERY && sl_secret_value_is_long_hex(value));
  return secrecy != SL_SECRECY_PUBLIC &&
         (sl_secret_value_is_credential(value) ||
          (!assignment.loose && get_previous(name) != '/' &&
           strspn(value.start, G_CSET_a_2_z G_CSET_A_2_Z) >= MIN_LETTERS_OF_TOKEN &&
           !memchr(value.start, '_', sl_stretch_get_length(value))) ||
          (assignment.surrounding == SL_SURROUNDING_QUERY && sl_stretch_get_length(value) > 4));
}

/* Where the syntax of values does not say it: in XML, in a folder's name, and in a schema. */
static SlStretch read_value(const Name *name, Assignment assignment) {
  const char *start = assignment.value;
  const char *word_end = skip(start, G_CSET_a_2_z "_");

  if (start[-1] == '>' && start[-2] != '-' && start[-2] != '=') {
    const char *end = start + strcspn(start, "<");

    return g_str_has_prefix(end, "</") ? (SlStretch){start, end} : SL_NO_STRETCH;
  }
  if (get_previous(name) == '/' && start[-1] == '=')
    return (SlStretch){start, start + strcspn(start, "/ \t\r\n,;)]}\"'")};
  if (start[-1] == ':' && strchr(",><(", *word_end) &&
      sl_secret_value_is_harmless((SlStretch){start, word_end}))
    return SL_NO_STRETCH;
  return sl_secret_read_value(start, assignment.surrounding);
}

/* The second of a login's pair, as in auth=("user", "password") or auth=HTTPBasicAuth(…). */
static SlStretch read_login_password(const char *value) {
  const char *open = skip(value, G_CSET_a_2_z G_CSET_A_2_Z ".");
  SlStretch user = *open == '(' ? sl_secret_read_quoted(skip(open + 1, " ")) : SL_NO_STRETCH;
  const char *comma = user.start ? skip(user.end, "\\\"' ") : "";

  return *comma == ',' ? sl_secret_read_quoted(skip(comma + 1, " ")) : SL_NO_STRETCH;
}

/* &quot;NAME&quot;:&quot;VALUE&quot;, as a server's error page echoes a request. */
static SlStretch read_from_markup(const Name *name) {
  if (!g_str_has_prefix(name->after, MARKUP_QUOTE))
    return SL_NO_STRETCH;

  const char *sign = skip(name->after + strlen(MARKUP_QUOTE), " ");
  const char *opener = *sign == ':' || *sign == '=' ? skip(sign + 1, " ") : "";

  if (!g_str_has_prefix(opener, MARKUP_QUOTE))
    return SL_NO_STRETCH;

  const char *start = opener + strlen(MARKUP_QUOTE), *end = strstr(start, MARKUP_QUOTE);

  return (SlStretch){start, end ? end : start + strlen(start)};
}

SlFoundSecret sl_secret_find_assigned(const char *text, const char *inside, const char **name_end) {
  Name name = read_name(text, inside);
  Assignment assignment = read_assignment(&name);
  SlStretch apart = read_from_markup(&name);

  *name_end = name.name.end;
  apart = apart.start ? apart : sl_secret_find_column_value(text, name.name);
  if (apart.start && sl_secret_name_judge(name.name) == SL_SECRECY_CERTAIN)
    return (SlFoundSecret){apart, TRUE};
  if (!assignment.value)
    return (SlFoundSecret){SL_NO_STRETCH};

  SlSecrecy secrecy = sl_secret_name_judge(name.name);
  SlStretch password =
      secrecy >= SL_SECRECY_POSSIBLE && sl_stretch_is_listed(name.name, " auth creds credentials ")
          ? read_login_password(assignment.value)
          : SL_NO_STRETCH;

  if (password.start)
    return (SlFoundSecret){password, TRUE};

  gboolean may_be =
      assignment.in_words ? secrecy == SL_SECRECY_CERTAIN : secrecy != SL_SECRECY_PUBLIC;
  SlStretch value = may_be ? read_value(&name, assignment) : SL_NO_STRETCH;

  if (value.start && is_secret(&name, secrecy, assignment, value))
    return (SlFoundSecret){value, secrecy == SL_SECRECY_CERTAIN && *name.after != ','};
  return (SlFoundSecret){SL_NO_STRETCH};
}

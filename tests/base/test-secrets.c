#include "base/sl-secrets.h"
#include "support/test-leaks.h"

#define MASK(number) SL_SECRET_MASK_START " " #number ")"

static char *dup_masked(const char *text) {
  g_autoptr(SlSecrets) secrets = sl_secrets_new();

  return sl_secrets_mask(secrets, text);
}

/* In each text, the secret is between « and ». */
static void test_masked(void) {
  static const char *const texts[] = {
      "jdbc:postgresql://db:5432/sales?user=etl&password=«hunter2»&ssl=true",
      "jdbc:sqlserver://db;user=etl;Password={«a;b»};encrypt=true",
      "jdbc:db2://db:50000/x:user=etl;PWD=«hunter2»;",
      "jdbc:mysql://etl:«hun/ter@2»@db:3306/sales",
      "jdbc:oracle:thin:etl/«hunter2»@//db:1521/x",
      "s3a://bucket/key?X-Amz-Signature=«0a1b2c»&x=1",
      "https://a.blob.core.windows.net/c?sv=2020&sig=«abc%3D»",
      "-Xmx1g -Djavax.net.ssl.trustStorePassword=«pa,ss)word» -Dx=1",
      "Map(url -> x, password -> «hunter2», user -> etl)",
      "[password=«hunter2», user=etl]",
      "(fs.s3a.secret.key,«wJalr/K7MDENG»)",
      "{\"user\":\"etl\",\"client_secret\": \"«a b\\\"c»\"}",
      "{\\\"password\\\":\\\"«hunter2»\\\"}",
      ".option(\"password\", \"«hunter2»\")",
      "CREATE TABLE t USING jdbc OPTIONS (password '«hunter 2»', user 'etl')",
      "CREATE USER etl IDENTIFIED BY '«hunter2»'",
      "PlainLoginModule required username=\"etl\" password=\"«hunter2»\";",
      "job.py --db-password «hunter2» --day 3",
      "password = «hunter2»",
      "https://h/login?next=%2Fa%3Ftoken%3D«abc123»&x=1",
      "password: «hunter»",
      "jdbc:sqlserver://db;user=etl;password=«two words&more»;encrypt=true",
      "Map(password -> «two words», url -> x)",
      "Map(pwd -> «hunter2»)",
      "{\"pwd\":\"«hunter2»\"}",
      "SparkSubmit --conf spark.executorEnv.MAPS_KEY=«abc» --class Main",
      "-Dacme.signing.key=«abc» -Xmx1g",
      "aws_secret_access_key = «wJalr/K7MDENG»",
      "<password>«two words»</password>",
      "Authorization: Basic «ZXRsOmh1bnRlcjI=»",
      "{\"Authorization\":\"Basic «ZXRsOmh1bnRlcjI=»\"}",
      "secret_key:«a1b2»",
      "Authorization: Bearer «eyJhbGciOi.J9.abc»",
      "DefaultEndpointsProtocol=https;AccountKey=«abc+/==»;x=1",
      "the key «AKIAIOSFODNN7EXAMPLE» is not valid",
      "-----BEGIN PRIVATE KEY-----«\nMIIE\n»-----END PRIVATE KEY-----\n",
      "Filter (isnotnull(password#12) AND (password#12 = «hunter2»))",
      "OPTIONS (`password` '«X»')",
      "OPTIONS (password\n  '«ab''X»')",
      "jdbc:mysql://db/x?password=«Ab1&X»&user=etl",
      "Map(password -> «Ab1;X»)",
      "postgres://etl:«12345;x»@db/sales",
      "mysql -u root -p«X» sales",
      "sshpass -p «X» ssh db",
      "the password is «Hunter22»",
      "got access_token: «abc.def.ghi»",
      "with token=«abcdefgh»",
      "login(password=b'«X»')",
      "requests.get(url, auth=('etl', '«X»'))",
      "post(url, auth=HTTPBasicAuth(\"etl\", \"«X»\"), timeout=3)",
      "['--password', '«X»', '--day', '3']",
      "db_pwd=«X» DBNAME=y",
      "env DBPASS=«X» run",
      "masterKey: '«X»'",
      "key='«short»'",
      "export KEY='«short»'",
      "user=etl;key='«short»'",
      "load.py --key='«short»'",
      "Client(host='db', key=\"«X»\")",
      "cipher = Fernet(key=b'«ab cd»')",
      "import rc4\nkey = '«X»'",
      "load.py --key «Ab1x9Q» --day 3",
      "env KEY=«Ab1x9Q» run",
      "https://maps.example.com/geocode?key=«Ab1x9Q»&q=1",
      "--conf spark.redis.auth=«foobared» --class Main",
      "https://«0123456789abcdef0123»@github.com/acme/etl",
      "https://hooks.slack.com/«services/T01/B02/abc123» failed",
      "aes_decrypt(card#1, «0x31323334353637383930313233343536», GCM, DEFAULT, )",
      "token «dapi0123456789abcdef0123456789abcdef» expired",
      "SELECT 'etl' AS login, '«a, b»' AS db_password FROM t",
      "Project [id#1, «hunter2» AS password#12, day#3]",
      "INSERT INTO logins (name, `password`, day) VALUES ('a, b', '«X»', 3)",
      "insert into logins (password) values ('«X'), ('Y»')",
      "400: {&quot;client_secret&quot;: &quot;«X»&quot;}",
      "JDBCRelation(jdbc:x://h?password=«hunter2»)[id#1]",
  };

  for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_auto(GStrv) parts = g_regex_split_simple("«|»", texts[i], 0, 0);
    g_autofree char *text = g_strjoinv("", parts);
    g_autofree char *expected = g_strconcat(parts[0], MASK(1), parts[2], NULL);
    g_autofree char *masked = dup_masked(text);

    g_assert_cmpstr(masked, ==, expected);
    g_assert_cmpstr(dup_masked(masked), ==, NULL);
  }
}

static void test_left_alone(void) {
  static const char *const texts[] = {
      "Project [token#12, password#13, secret_id#14L]",
      "SortMergeJoin [token#1], [token#7], Inner, (password#3 = password#9)",
      "struct<token:string,password:string,secret:bigint,tokens:array<string>,secrets:date>",
      "SELECT (token, password) FROM t JOIN u ON t.token = u.token",
      "hdfs://namenode:8020/user/etl@example/part",
      "abfss://container@account.dfs.core.windows.net/path",
      "spark://CoarseGrainedScheduler@host:4040",
      "spark.security.credentials.hive.enabled=false",
      "the bearer certificate",
      "Project [pw#3 AS password#12, sha2(pw#3, 256) AS password#13, null AS password#14]",
      "SELECT 'a' AS key, pw AS password FROM t",
      "INSERT INTO logins (name, password) VALUES ('etl', ?)",
      "struct<token:char(3),secret:timestamp_ntz,password:variant,id:int>",
      "SELECT * FROM a JOIN b ON a.key=b.key AND token = other_token",
      "{{PWD}}/__spark_conf__:$PWD:{{PWD}}<CPS>$PWD/lib",
      "expected <token> but found <eof>",
      "at org.apache.hadoop.security.token.Token.decode(Token.java:142)",
      "at org.apache.spark.DelegationTokenManager.start(DelegationTokenManager.scala:9)",
      "tokenize at Tokenizer.scala:42",
      "/etc/passwd:/etc/passwd:ro",
      "SecretManager$InvalidToken: token is expired",
      "collect at /jobs/refresh_tokens.py:17",
      "s3://bucket/asia/tokens/day=3",
      "s3a://b/transfers/token=BTC/day=1",
      "Unexpected token 'foo' at line 3; Unrecognized token 'NaN': was expecting",
      "Invalid token: 0x1F; token=HDFS_DELEGATION_TOKEN expired",
      "Unable to load credentials: SdkClientException: timeout",
      "Invalid password: authentication failed",
      "select * from a join b on a.token_id=b.token_id and a.password = b.password",
      "where token_count=5 and o_orderkey=123456 and cust_key = 'C1000234'",
      "SELECT * FROM t WHERE key='C1000234' OR (KEY='C1000235') AND\n  key = 'C1000236'",
      "ConsumerRecord(topic=orders, key=user1234), {\"key\":\"user1234\"}",
      "s3a://b/t/key=C1000234/day=1 dedup.py --key order_id sorted(rows, key=len)",
      "HashAggregate(keys=[l_orderkey#1L], functions=[sum(x#2)])",
      "aes_decrypt(card#1, encryption_key_column#2, GCM)",
      "name=InsertIntoHadoopFsRelationCommandExec2, PWD=/home/etl",
      "path -> /tmp/spark-8f3a41bc-77d2-4e0f-9a1b-0c5d6e7f8a9b/Part",
      "https://history.example.com:18080/history/application_1700000000000_0001/1/jobs",
      "",
  };

  for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autofree char *masked = dup_masked(texts[i]);

    g_assert_cmpstr(masked, ==, NULL);
  }
}

static gboolean is_secret_setting(const char *key, const char *value) {
  g_autoptr(SlSecrets) secrets = sl_secrets_new();
  g_autofree char *masked = sl_secrets_mask_setting(secrets, key, value);

  return masked != NULL;
}

static void test_settings(void) {
  static const char *const secret[][2] = {
      {"spark.hadoop.fs.s3a.access.key", "x"},
      {"fs.azure.account.key.a.dfs.core.windows.net", "x"},
      {"spark.executorEnv.DB_PASSWORD", "123"},
      {"spark.executorEnv.DBPASS", "x"},
      {"spark.db.pwd", "x"},
      {"spark.redis.auth", "x"},
      {"spark.cosmos.masterKey", "x"},
      {"spark.ssl.keyPassword", "string of words"},
      {"spark.acme.maps.key", "x"},
      {"spark.acme.dd", "0123456789abcdef0123456789abcdef"},
      {"spark.acme.conn", "wJalrXUtnF3MI/K7MDeNG/bPxRfiCY9zq8Tk2LpA"},
  };
  static const char *const plain[][2] = {
      {"spark.security.credentials.hive.enabled", "true"},
      {"spark.security.credentials.renewalRatio", "0.75"},
      {"fs.s3a.aws.credentials.provider", "org.Example"},
      {"spark.sql.shuffle.partitions", "200"},
      {"hadoop.security.key.default.bitlength", "128"},
      {"fs.azure.sas.expiry.period", "90d"},
      {"spark.myapp.max_tokens", "100"},
      {"spark.myapp.tokenizer", "bert-100"},
      {"spark.myapp.partition.key", "col100"},
      {"spark.myapp.git.commit", "0123456789abcdef0123456789abcdef01234567"},
      {"spark.kubernetes.driver.secrets.vol", "/etc/100"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(secret); i++)
    if (!is_secret_setting(secret[i][0], secret[i][1]))
      g_error("%s is not masked", secret[i][0]);
  for (guint i = 0; i < G_N_ELEMENTS(plain); i++)
    if (is_secret_setting(plain[i][0], plain[i][1]))
      g_error("%s is masked", plain[i][0]);
}

static void test_known_values(void) {
  g_autoptr(SlSecrets) secrets = sl_secrets_new();
  g_autofree char *first = sl_secrets_mask(secrets, "a hunter@2 pwd=hunter@2 DBPASS=spark");
  g_autofree char *later = sl_secrets_mask(secrets, "spark hunter%402 hunter@22 pwd=other");

  g_assert_cmpstr(first, ==, "a " MASK(1) " pwd=" MASK(1) " DBPASS=" MASK(2));
  g_assert_cmpstr(later, ==, "spark " MASK(1) " hunter@22 pwd=" MASK(3));
}

static void test_generated(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(15);

  for (guint i = 0; i < 20000; i++) {
    g_autofree char *leak = test_dup_leak(random);
    g_autofree char *text = g_strconcat(i % 2 ? "Failed in\n" : "", leak, NULL);
    g_autofree char *masked = dup_masked(text);

    if (!masked || strstr(masked, "zq") || strstr(masked, "qz"))
      g_error("%.300s\nbecame\n%.300s", text, masked);
  }
}

static void test_long_list_of_addresses(void) {
  g_autoptr(GString) jars = g_string_new(NULL);

  for (guint i = 0; i < 1000; i++)
    g_string_append_printf(jars, "https://repo.example.com/libs/part-%u.jar,", i);
  g_assert_null(dup_masked(jars->str));
}

/* Each would take minutes if every telltale in it read the rest of the text. */
static void test_hostile_texts(void) {
  static const char *const pieces[] = {"aes_decrypt(", "://a:", "key=a;", "token '",
                                       "sk-",          "pwd",   "x=Ab1+"};

  for (guint i = 0; i < G_N_ELEMENTS(pieces); i++) {
    g_autoptr(GString) text = g_string_new(NULL);

    while (text->len < 1 << 20)
      g_string_append(text, pieces[i]);
    g_string_append(text, "\n\npassword=zq");

    g_autofree char *masked = dup_masked(text->str);

    test_assert_no_leak(masked);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_set_nonfatal_assertions();
  g_test_add_func("/secrets/masked", test_masked);
  g_test_add_func("/secrets/left-alone", test_left_alone);
  g_test_add_func("/secrets/settings", test_settings);
  g_test_add_func("/secrets/known-values", test_known_values);
  g_test_add_func("/secrets/generated", test_generated);
  g_test_add_func("/secrets/hostile-texts", test_hostile_texts);
  g_test_add_func("/secrets/long-list-of-addresses", test_long_list_of_addresses);
  return g_test_run();
}

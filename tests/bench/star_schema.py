"""A star schema and the programs that query it, for spark-submit.

    star_schema.py generate FOLDER SCALE    scale 1 is 100 million sales
    star_schema.py PROGRAM FOLDER [KEY=VALUE...]    the program sets those itself
"""
import importlib
import sys
from collections.abc import Callable
from typing import Any

SALES = 100_000_000
DAYS = 1096

QUERIES = {
    "dimensions": [
        """select category, region, year, sum(amount), count(*) from sales join items using (item)
           join stores using (store) join days using (day) group by 1, 2, 3""",
        """select brand, month, sum(amount - cost * quantity) from sales join items using (item)
           join days using (day) where year = 2023 group by 1, 2""",
        """select region, channel, avg(discount), max(amount) from sales join stores using (store)
           group by 1, 2""",
    ],
    "customers": [
        """select country, segment, sum(amount), count(distinct item) from sales
           join customers using (customer) where quantity <= 3 group by 1, 2""",
        """select name, sum(amount) spent from sales join customers using (customer)
           where quantity <= 3 group by 1 order by spent desc limit 100""",
    ],
    "returns": [
        """select reason, category, sum(refund) / sum(amount) from sales join returns using (sale)
           join items using (item) group by 1, 2""",
        """select store, count(*) from sales anti join returns using (sale) group by 1""",
    ],
    "ranking": [
        """select * from (select customer, sale, amount, sum(amount) over
           (partition by customer order by day, sale) total from sales
           where customer > 0 and quantity <= 2) where total > 2000""",
        """select * from (select store, item, rank() over (partition by store order by sum(amount)
           desc) place from sales where quantity <= 2 group by store, item) where place <= 10""",
    ],
    "reports": [
        f"""select month, region, category, sum(amount), avg(quantity) from
            (select day, store, item, sum(amount) amount, sum(quantity) quantity from sales
             where channel = {channel} and quantity > 6 group by 1, 2, 3)
            join days using (day) join stores using (store) join items using (item)
            group by 1, 2, 3 order by 4 desc""" for channel in range(4)
    ],
    "arithmetic": [
        """select channel, quantity, sum(amount * (1 - discount)), avg(sqrt(amount) * quantity),
           stddev(amount), sum(case when discount > 0.2 then amount else 0 end), min(day), max(day),
           corr(amount, discount) from sales group by 1, 2""",
        """select day, sum(amount * discount), avg(ln(1 + amount)), count_if(customer = 0),
           variance(quantity) from sales group by 1""",
        """select store, sum(amount / quantity), skewness(amount), max(item) from sales
           where discount < 0.25 group by 1""",
    ],
    "baskets": [
        """select size, count(*) from (select customer, day, count(distinct item) size from sales
           where quantity <= 2 group by 1, 2) group by 1""",
        """select store, percentile_approx(amount, 0.9) from sales where quantity <= 2
           group by 1""",
    ],
    "cohorts": [
        """with firsts as (select customer, min(day) first from sales
                           where channel = 0 and customer > 0 group by 1)
           select int(first / 30) cohort, year, month, sum(amount), count(*) from sales
           join firsts using (customer) join days using (day) where quantity >= 7
           group by 1, 2, 3""",
        """select region, count(*) from (select distinct customer, store from sales
           where quantity = 9) join stores using (store) group by 1""",
    ],
    "rollups": [
        """select category, brand, month, sum(amount), count(*) from sales join items using (item)
           join days using (day) where channel < 2 group by rollup (category, brand, month)""",
        """select item, day, total, total - lag(total) over (partition by item order by day) change
           from (select item, day, sum(amount) total from sales where channel = 3
                 group by 1, 2)""",
    ],
}


def generate(spark: Any, folder: str, scale: float) -> None:
    sales = int(SALES * scale)
    customers, items = max(sales // 50, 1000), 50_000

    def pick(count: int, salt: int) -> str:
        return f"pmod(xxhash64(id, {salt}), {count})"

    tables = {
        # A tenth of the sales are to guests, who share customer 0.
        "sales": (sales, max(sales // 6_000_000, 4), [
            "id sale", f"int({pick(DAYS, 1)}) day", f"int({pick(items, 2)}) item",
            f"int({pick(400, 3)}) store",
            f"if({pick(10, 4)} = 0, 0, {pick(customers, 5)}) customer",
            f"int({pick(9, 6)} + 1) quantity", f"{pick(5_000_000, 7)} / 1e4 amount",
            f"{pick(30, 8)} / 1e2 discount", f"int({pick(4, 9)}) channel"]),
        "returns": (sales // 10, 2, [
            "id * 10 sale", f"{pick(12, 1)} reason", f"{pick(20_000, 2)} / 1e2 refund"]),
        "customers": (customers, 2, [
            "id customer", "md5(string(id)) name", f"concat('country ', {pick(60, 1)}) country",
            f"{pick(5, 2)} segment"]),
        "items": (items, 1, [
            "int(id) item", f"concat('category ', {pick(20, 1)}) category",
            f"concat('brand ', {pick(700, 2)}) brand", f"{pick(3000, 3)} / 1e2 cost"]),
        "stores": (400, 1, ["int(id) store", f"concat('region ', {pick(12, 1)}) region"]),
        "days": (DAYS, 1, [
            "int(id) day", "year(date_add('2022-01-01', int(id))) year",
            "month(date_add('2022-01-01', int(id))) month"]),
    }
    for name, (rows, files, columns) in tables.items():
        spark.range(0, rows, 1, files).selectExpr(*columns).write.parquet(f"{folder}/{name}")


def discard(frame: Any) -> None:
    frame.write.format("noop").mode("overwrite").save()


def label_in_python(spark: Any) -> None:
    band: Callable[[float], str] = lambda amount: f"{amount // 50:.0f}"  # noqa: E731
    spark.udf.register("band", band)
    discard(spark.sql("""select band(amount), category, count(*) from sales join items using (item)
                         where quantity = 1 group by 1, 2"""))


def main() -> None:
    program, folder, *rest = sys.argv[1:]
    builder = importlib.import_module("pyspark.sql").SparkSession.builder
    spark = builder.appName(program).getOrCreate()
    if program == "generate":
        generate(spark, folder, float(rest[0]))
    else:
        for setting in rest:
            spark.conf.set(*setting.split("=", 1))
        texts = QUERIES.get(program, ["sales items"])
        for name in ["sales", "returns", "customers", "items", "stores", "days"]:
            if any(name in text for text in texts):
                spark.read.parquet(f"{folder}/{name}").createOrReplaceTempView(name)
        if program == "python":
            label_in_python(spark)
        else:
            for text in texts:
                discard(spark.sql(text))
    spark.stop()


if __name__ == "__main__":
    main()

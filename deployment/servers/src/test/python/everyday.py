"""Five everyday jobs as DataFrame code and as SQL. It fails unless both get the same plan and plain Spark's rows."""
import json
import pathlib
import sys
import time

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

folder = pathlib.Path(sys.argv[1])
spark = SparkSession.builder.getOrCreate()
spark.conf.set("spark.stepwise.auto", False)


def table(name, rows, *columns):
    spark.range(0, rows, 1, 2).selectExpr(*columns).write.parquet(str(folder / name))
    stored = spark.read.parquet(str(folder / name))
    stored.createOrReplaceTempView(name)
    return stored


clicks = table(
    "clicks",
    20_000,
    "IF(id % 100 = 1, id - 1, id) AS click_id",
    "id AS arrival",
    "timestamp_seconds(1767225600 + id * 20) AS clicked",
    "pmod(hash(id), 2000) AS user_id",
    "IF(id % 8 = 0, 'buy', 'view') AS action",
    "CAST(id % 977 / 10 AS DECIMAL(10, 2)) AS amount",
    "to_json(struct(id % 6 AS os, id % 30 AS app, repeat(md5(string(id)), 6) AS token)) AS payload",
)
users = table("users", 2000, "id AS user_id", "md5(string(id)) AS email", "concat('segment', id % 12) AS segment")
spark.udf.register("shouted", F.udf(str.upper, useArrow=False))
day = F.to_date("clicked").alias("day")
newest = F.row_number().over(Window.partitionBy("click_id").orderBy(F.desc("arrival")))
wide = clicks.join(users, "user_id")


def per_user(action, total):
    return clicks.where(F.col("action") == action).groupBy("user_id").agg(total)


def totals(level):
    return wide.groupBy(F.col(level).alias("name")).agg(F.sum("amount").alias("amount"))


# Each is its DataFrame, its SQL, its partition columns, and something that its plan must have.
JOBS = {
    "enrich": (
        lambda: clicks.select("click_id", "user_id", day, F.call_udf("shouted", "action").alias("loud")).join(users, "user_id", "left"),
        "SELECT * FROM (SELECT click_id, user_id, to_date(clicked) AS day, shouted(action) AS loud FROM clicks) LEFT JOIN users USING (user_id)",
        ["day"],
        "BROADCAST_RIGHT",
    ),
    "latest": (
        lambda: clicks.withColumn("n", newest).where("n = 1").drop("n"),
        "SELECT * EXCEPT (n) FROM (SELECT *, row_number() OVER (PARTITION BY click_id ORDER BY arrival DESC) AS n FROM clicks) WHERE n = 1",
        [],
        "repeated keys apart",
    ),
    "fields": (
        lambda: wide.select("segment", *(F.get_json_object("payload", f"$.{name}").alias(name) for name in ("os", "app"))),
        "SELECT segment, get_json_object(payload, '$.os') AS os, get_json_object(payload, '$.app') AS app FROM clicks JOIN users USING (user_id)",
        [],
        "one parse for several fields",
    ),
    "features": (
        lambda: users.join(per_user("view", F.count("*").alias("views")), "user_id", "left").join(
            per_user("buy", F.max("amount").alias("most")), "user_id", "left"
        ),
        """SELECT * FROM users
           LEFT JOIN (SELECT user_id, count(*) AS views FROM clicks WHERE action = 'view' GROUP BY 1) USING (user_id)
           LEFT JOIN (SELECT user_id, max(amount) AS most FROM clicks WHERE action = 'buy' GROUP BY 1) USING (user_id)""",
        [],
        "one scan for several aggregates",
    ),
    "totals": (
        lambda: totals("segment").union(totals("action")),
        """WITH wide AS (SELECT * FROM clicks JOIN users USING (user_id))
           SELECT segment AS name, sum(amount) AS amount FROM wide GROUP BY 1 UNION ALL SELECT action, sum(amount) FROM wide GROUP BY 1""",
        [],
        "one pass for a union",
    ),
}


def written(rows, partitions, name, tuned):
    spark.conf.set("spark.stepwise.report.folder", str(folder / "reports" / name))
    spark.conf.set("spark.stepwise.auto", tuned)
    rows.write.partitionBy(*partitions).parquet(str(folder / "out" / name))
    spark.conf.set("spark.stepwise.auto", False)
    return spark.read.parquet(str(folder / "out" / name)).selectExpr("count(*)", "sum(bigint(hash(*)))").head()


def plan(name):
    """Reports are written just after the action, the JSON last."""
    for _ in range(300):
        for report in (folder / "reports" / name).glob("*.json"):
            try:
                steps = json.loads(report.read_text())["steps"]
            except ValueError:
                continue
            return [[rewrite.split(":")[0] for rewrite in step["rewrites"]] + [step["join"], step["decision"]] for step in steps]
        time.sleep(0.1)
    raise TimeoutError(name)


spark.conf.set("spark.stepwise.pretend.scale", 200)
for job, (frame, sql, partitions, wanted) in JOBS.items():
    plain = written(spark.sql(sql), partitions, f"{job}-plain", False)
    assert written(frame(), partitions, f"{job}-frame", True) == plain, job
    assert written(spark.sql(sql), partitions, f"{job}-sql", True) == plain, job
    assert plan(f"{job}-frame") == plan(f"{job}-sql"), (plan(f"{job}-frame"), plan(f"{job}-sql"))
    assert any(wanted in step for step in plan(f"{job}-frame")), plan(f"{job}-frame")
print("five jobs have the same plans")
spark.stop()

"""applies `advise` to real Spark applications and reruns them (see --help)"""
import argparse
import collections
import dataclasses
import hashlib
import json
import math
import pathlib
import shutil
import statistics
import subprocess
import sys
from typing import Any

import common
import star_schema

sys.path.append(str(common.ROOT / "tests/history"))
import real_spark  # noqa: E402

ONLY_BY_NAME = True
PROGRAMS = star_schema.__file__
NOISE = 0.1
CLOSE = 1.25

Settings = dict[str, str]
ADAPTIVE = "spark.sql.adaptive.enabled"
PARTITIONS = "spark.sql.shuffle.partitions"
BROADCAST = "spark.sql.autoBroadcastJoinThreshold"
SPLIT = "spark.sql.files.maxPartitionBytes"
ADVISORY = "spark.sql.adaptive.advisoryPartitionSizeInBytes"
MEMORY = "spark.executor.memory"
CODEGEN = "spark.sql.codegen.wholeStage"
VECTORS = "spark.sql.parquet.enableVectorizedReader"

# To set one of these changes nothing, so configurations that differ only so share their runs.
SPARK_DEFAULTS = {ADAPTIVE: "true", BROADCAST: "10m", SPLIT: "128m", MEMORY: "1g", CODEGEN: "true",
                  VECTORS: "true", PARTITIONS: "200"}

# Settings as jobs inherit them: from a larger cluster, an older Spark, or a bug worked around.
INHERITED: dict[str, Settings] = {
    "defaults": {},
    "large-cluster": {ADAPTIVE: "false", PARTITIONS: "1000"},
    "many-partitions": {PARTITIONS: "2000"},
    "spark-2": {ADAPTIVE: "false"},
    "no-broadcasts": {BROADCAST: "-1"},
    "no-codegen": {CODEGEN: "false", VECTORS: "false"},
    "one-partition": {PARTITIONS: "1"},
    "tiny-splits": {SPLIT: "1m"},
    "small-heap": {MEMORY: "512m"},
    "set-in-program": {ADAPTIVE: "false", PARTITIONS: "800"},
}

OPEN = [
    "dimensions/no-broadcasts", "reports/large-cluster", "arithmetic/no-codegen",
    "customers/defaults", "baskets/one-partition", "returns/defaults", "customers/large-cluster",
    "python/defaults", "ranking/small-heap", "returns/set-in-program", "arithmetic/tiny-splits",
    "dimensions/defaults", "customers/no-broadcasts", "reports/spark-2", "ranking/defaults",
    "python/large-cluster", "baskets/no-codegen", "baskets/large-cluster", "returns/small-heap",
    "reports/no-broadcasts", "baskets/defaults",
]
# The recommender is not to be tuned on these. One that it is mended against becomes open.
HELD_OUT = [
    "ranking/one-partition", "dimensions/tiny-splits", "dimensions/no-codegen",
    "arithmetic/defaults", "reports/no-codegen", "ranking/tiny-splits", "customers/no-codegen",
    "cohorts/large-cluster", "cohorts/no-broadcasts", "cohorts/small-heap",
    "rollups/many-partitions", "rollups/no-codegen", "rollups/one-partition",
]
APPLICATIONS = OPEN + HELD_OUT

# What a person would try, each over Spark's defaults.
TRIES: list[Settings] = [
    {},
    {MEMORY: "2g", PARTITIONS: "32", BROADCAST: "64m",
     "spark.sql.join.preferSortMergeJoin": "false"},
    {ADVISORY: "16m", SPLIT: "256m"},
    {ADAPTIVE: "false", PARTITIONS: "16", MEMORY: "2g"},
    {SPLIT: "32m"},
]


@dataclasses.dataclass
class Outcome:
    """Durations are in milliseconds, and infinite where a run failed. `after` is a median."""
    name: str
    before: float
    after: float
    tried: list[float]  # of every configuration that its program ran under, which grows
    predicted: dict[str, float] | None
    advised: Settings
    gain_left: float  # the share that advising again predicts

    @property
    def best(self) -> float:
        return min(self.tried)

    def is_harmed(self) -> bool:
        return self.after > (1 + NOISE) * self.before

    def is_close(self) -> bool:
        return (self.predicted is not None
                and 1 / CLOSE <= self.predicted["durationMs"] / self.after <= CLOSE)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench advice", epilog=(
        "Logs are kept in the benchmarks' cache, so a second call goes on where the first "
        f"stopped. The applications are {', '.join(APPLICATIONS)}."))
    parser.add_argument("--applications", type=lambda text: text.split(","), default=APPLICATIONS,
                        help="names, with commas between (default: all)")
    parser.add_argument("--scale", type=float, default=1, help="1 is 100 million sales (default)")
    parser.add_argument("--reruns", type=int, default=3, help="of the advice (default: 3)")
    parser.add_argument("--tries", type=int, default=len(TRIES),
                        help=f"other configurations to try (default: {len(TRIES)})")
    parser.add_argument("--master", default="local-cluster[2,1,2048]")
    options = parser.parse_args(common.OPTIONS)
    if not set(options.applications) <= set(APPLICATIONS) or options.reruns < 1:
        parser.error("unknown application, or no rerun")
    return options


def submit(master: str, settings: Settings, arguments: list[str], folder: pathlib.Path) -> bool:
    env = real_spark.environment()
    options = [f"--conf={key}={value}" for key, value in settings.items()]
    with (folder / "output.txt").open("wb") as output:
        return subprocess.run(
            [f"{env['SPARK_HOME']}/bin/spark-submit", "--master", master,
             "--conf=spark.ui.enabled=false", *options, PROGRAMS, *arguments],
            env=env, cwd=folder, stdout=output, stderr=subprocess.STDOUT).returncode == 0


def ask(command: str, logs: list[pathlib.Path]) -> Any:
    return json.loads(subprocess.run([common.CLI, command, *logs, "--format", "json"],
                                     stdout=subprocess.PIPE, check=True).stdout)


class Loop:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.measured: dict[str, list[float]] = collections.defaultdict(list)  # by program
        self.data = common.cached(f"star-{options.scale:g}", self.generate)

    def generate(self, folder: pathlib.Path) -> None:
        folder.mkdir()
        if not submit("local[*]", {}, ["generate", str(folder), str(self.options.scale)], folder):
            raise common.Unavailable(f"Spark could not generate the data; see {folder}/output.txt")

    def run_once(self, program: str, submitted: Settings, in_program: Settings,
                 nth: int) -> pathlib.Path:
        def make(folder: pathlib.Path) -> None:
            (folder / "log").mkdir(parents=True)
            logging = {"spark.eventLog.enabled": "true", "spark.eventLog.dir": str(folder / "log")}
            arguments = [program, str(self.data), *(f"{k}={v}" for k, v in in_program.items())]
            if not submit(self.options.master, submitted | logging, arguments, folder):
                (folder / "failed").touch()
            shutil.rmtree(folder / "spark-warehouse", ignore_errors=True)

        in_force = dict(submitted.items() - SPARK_DEFAULTS.items())
        identity = json.dumps([self.options.master, self.options.scale, in_force, in_program,
                               star_schema.QUERIES.get(program)], sort_keys=True)
        digest = hashlib.sha256(identity.encode()).hexdigest()[:12]
        return common.cached(f"advice-{program}-{digest}-{nth}", make)

    def measure(self, program: str, submitted: Settings, in_program: Settings,
                times: int = 1) -> tuple[float, list[pathlib.Path]]:
        runs = [self.run_once(program, submitted, in_program, nth) for nth in range(times)]
        if any((folder / "failed").exists() for folder in runs):
            return math.inf, []
        logs = [folder / "log" for folder in runs]
        median = statistics.median(ask("report", [log])["app"]["durationMs"] for log in logs)
        self.measured[program].append(median)
        return median, logs

    def close(self, name: str) -> Outcome:
        program, profile = name.split("/")
        submitted: Settings = {}
        in_program: Settings = {}
        (in_program if profile == "set-in-program" else submitted).update(INHERITED[profile])
        before, logs = self.measure(program, submitted, in_program)
        if not logs:
            raise common.Unavailable(f"{name} fails before any advice")

        advice = ask("advise", logs[:1])
        for setting in advice["settings"]:
            target = in_program if setting["where"] == "session" else submitted
            target[setting["key"]] = setting["to"]
        after, logs = self.measure(program, submitted, in_program,
                                   self.options.reruns if advice["settings"] else 1)

        gain_left = 0.0
        if logs:
            again = ask("advise", logs[:1])
            if again["predicted"]:
                gain_left = 1 - again["predicted"]["durationMs"] / again["app"]["durationMs"]
        for settings in TRIES[:self.options.tries]:
            self.measure(program, settings, {})
        return Outcome(name, before, after, self.measured[program], advice["predicted"],
                       {setting["key"]: setting["to"] for setting in advice["settings"]}, gain_left)


def describe(outcome: Outcome) -> str:
    predicted = "nothing"
    if outcome.predicted:
        middle, low, high = (outcome.predicted[key] / 1000
                             for key in ["durationMs", "lowMs", "highMs"])
        predicted = f"{middle:.1f} ({low:.1f} to {high:.1f})"
    settings = " ".join(f"{key}={value}" for key, value in outcome.advised.items())
    return (f"  {outcome.name:26} {outcome.before / 1000:.1f} s, predicted {predicted}, "
            f"rerun {outcome.after / 1000:.1f}, best {outcome.best / 1000:.1f}: "
            f"{settings or 'no change'}")


def show(results: common.Results, group: str, outcomes: list[Outcome]) -> None:
    if not outcomes:
        return
    count = f"{group}, {len(outcomes)} applications"
    results.show("reruns that failed or were over 10% slower", count,
                 sum(outcome.is_harmed() for outcome in outcomes), "", at_most=0)
    results.show("where advising again finds over 10%", count,
                 100 * statistics.mean(outcome.gain_left > NOISE for outcome in outcomes), "%",
                 at_most=10)
    if changed := [outcome for outcome in outcomes if outcome.advised]:
        results.show(f"predictions within {CLOSE} of the rerun",
                     f"{group}, {len(changed)} with a change",
                     100 * statistics.mean(outcome.is_close() for outcome in changed), "%",
                     at_least=90)
    # Where nothing beats the noise, the best is only the luckiest.
    gaining = [outcome for outcome in outcomes if outcome.best < (1 - NOISE) * outcome.before]
    if gaining:
        got = sum(max(outcome.before - outcome.after, -outcome.before) for outcome in gaining)
        results.show("share of the best configuration's gain",
                     f"{group}, {len(gaining)} with a gain",
                     100 * got / sum(outcome.before - outcome.best for outcome in gaining), "%",
                     at_least=90)


def run(results: common.Results) -> None:
    options = parse_options()
    try:
        loop = Loop(options)
        outcomes = []
        for name in options.applications:
            outcomes.append(loop.close(name))
            print(f"  {name} has run", file=sys.stderr)
    except real_spark.Missing as reason:
        raise common.Unavailable(reason) from reason
    print("\n".join(map(describe, outcomes)))
    show(results, "open", [outcome for outcome in outcomes if outcome.name in OPEN])
    show(results, "held out", [outcome for outcome in outcomes if outcome.name in HELD_OUT])
    results.show("applications of a minute or more", f"at scale {options.scale:g}",
                 sum(outcome.before >= 60_000 for outcome in outcomes), "", at_least=20)

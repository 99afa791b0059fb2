"""Real programs under `weir run`: campaigns, failures and their replays."""

import json
import re
import shlex
import subprocess
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import WEIR

KCAT = "kcat -P -E -b {address} -t {topic}"
SAFE = f"{KCAT} -X enable.idempotence=true -X max.in.flight=1"
WEAK = f"{KCAT} -X acks=1"
CONSUMER = "kcat -E -b {address} -G g {topic} -u -X auto.offset.reset=earliest -X session.timeout.ms=6000"
FINDINGS = Path(__file__).resolve().parents[2] / "docs/findings"
RUN = ["run", "kafka", "--set=records=30"]


@pytest.fixture(scope="module")
def loss(tmp_path_factory):
    """The report of a lost record. Its producer is a script, which a test may mend."""
    folder = tmp_path_factory.mktemp("loss")
    (folder / "settings").write_text("acks=1\n")
    producer = f"sh -c 'echo my own words; exec {KCAT} -F {folder}/settings'"
    words = ["run", "kafka", "--producer", producer, "--seeds=500", "--out", folder, "--json"]
    done = subprocess.run([WEIR, *words, "--junit", folder / "junit.xml"], capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    report = json.loads(done.stdout)
    return report["failures"][0] | {"folder": folder, "runs": report["runs"]}


def test_a_campaign_is_the_same_on_any_number_of_cores_and_in_shards(weir):
    words = [*RUN, "--producer", SAFE, "--consumer", CONSUMER, "--seeds=6"]
    whole = weir(*words, "--jobs=1")
    assert (whole["status"], whole["nondeterminism"], whole["remarks"]) == (0, None, [])
    assert whole["simulated_ms"] > 30_000
    assert whole["programs"][0]["effects"] >= 6 * 30
    assert weir(*words, "--jobs=3")["digest"] == whole["digest"]
    for shard in ("0/2", "1/2"):
        weir(*words, "--shard", shard)
    merged = weir("merge", *Path("weir-out").glob("*-shard-*.json"))
    same = ["status", "digest", "programs", "records", "watched"]
    assert [merged[key] for key in same] == [whole[key] for key in same]


def test_an_exploration_steers_by_the_servers_and_its_failure_replays(weir):
    words = [*RUN, "--explore", "--producer", SAFE, "--seeds=24"]
    whole = weir(*words, "--jobs=1")
    assert (whole["status"], whole["nondeterminism"]) == (0, None)
    assert whole["exploration"]["behaviours"] > 50
    assert weir(*words, "--jobs=3")["digest"] == whole["digest"]
    [failure] = weir(*RUN, "--explore", "--producer", WEAK, "--seeds=500", "--shrink=200ms")["failures"]
    assert "seed" not in failure
    assert weir("replay", failure["file"])["status"] == 1


def test_a_failure_is_shrunk_and_told_with_the_programs_words(loss, story):
    text = Path(loss["file"]).read_text()
    assert loss["property"] == "no-loss"
    assert text.count("{ at_us") <= 4
    assert int(text.split('\n"records" = ')[1].split('"')[1]) <= 20
    assert "my own words" in story(loss["file"], "--all")
    assert ElementTree.parse(loss["folder"] / "junit.xml").find(".//failure") is not None


def test_a_shrunk_failure_keeps_the_seed_that_failed(loss, story):
    found = re.search(r"broken at seed (\d+)", story(loss["file"]))
    assert int(found[1]) == loss["seed"] == loss["runs"]
    assert f"seed{loss['seed']}-" in loss["file"]


def test_a_program_that_only_connects_is_no_pass(weir):
    report = weir(*RUN, "--seeds=2", "--program", "kcat -L -b {address}")
    assert (report["status"], report["reason"]) == (3, "this never happened: a record is acknowledged or processed")
    assert weir("replay", "kafka", "--seed=1", "--program", "kcat -L -b {address}")["status"] == 3


def test_the_tables_keep_what_was_only_watched():
    done = subprocess.run([WEIR, *RUN, "--seeds=2", "--verbose", "--producer", SAFE], capture_output=True, text=True)
    assert "Not asked for, but also held" in done.stdout


def test_an_account_follows_the_programs_record_and_its_story_has_the_wires_names(loss, story, weir):
    summary = " ".join(loss["summary"])
    assert len(loss["summary"]) <= 10
    assert summary.startswith("The failure needs")
    assert "producer-0 gets an ack of weir-0-" in summary
    assert weir("replay", loss["file"])["summary"] == loss["summary"]
    told = story(loss["file"])
    assert "from producer-0: Produce{" in told
    assert "exits with status 0" in told
    assert "gateway/" not in told
    assert "prints: my own words" in story(loss["file"], "--actor=producer-0")


def test_a_stalled_consumer_is_told_by_what_it_keeps_asking(weir):
    summary = " ".join(weir("replay", FINDINGS / "librdkafka-5586.toml")["summary"])
    assert "consumer-0 keeps sending Metadata" in summary


def test_a_file_runs_its_programs_again_only_with_leave_and_confirms_a_fix(loss, weir):
    settings = loss["folder"] / "settings"
    again = weir("replay", loss["file"], "--allow-programs")
    assert (again["status"], again["diverged"], again["failures"][0]["file"]) == (1, False, loss["file"])
    assert weir("replay", loss["folder"], "--allow-programs")["failures"][0]["file"] == loss["file"]
    try:
        settings.write_text("enable.idempotence=true\nmax.in.flight=1\n")
        assert weir("replay", loss["file"])["status"] == 1
        mended = weir("replay", loss["file"], "--allow-programs", "--seeds=5")
        assert (mended["status"], mended["runs"], mended["searched_again"]) == (0, 5, True)
        assert weir("replay", loss["file"], "--allow-programs", "--seeds=5000", "--time=1s")["status"] == 3
        assert weir("replay", loss["folder"], "--allow-programs", "--seeds=2")["status"] == 0
    finally:
        settings.write_text("acks=1\n")


def test_a_files_faults_are_tried_with_other_chances_before_it_passes(weir):
    Path("lucky").write_text("0")
    script = f"if ((SRANDOM % 4 == $(cat lucky))); then tail -n +2; else cat; fi | {SAFE}"
    [failure] = weir(*RUN, "--faults=none", "--shrink=0", "--producer", shlex.join(["bash", "-c", script]))["failures"]
    Path("lucky").write_text("1")
    again = weir("replay", failure["file"], "--allow-programs")
    assert (again["status"], again["diverged"]) == (1, True)
    assert again["failures"][0]["seed"] == failure["seed"]


def test_a_step_hands_the_live_process_to_gdb(loss, story):
    step = next(line for line in story(loss["file"]).splitlines() if "sends Produce" in line).split()[0]
    words = [WEIR, "replay", loss["file"], "--allow-programs", "--break-at", step]
    session = subprocess.run(words, input="info threads\n", capture_output=True, text=True, timeout=100)
    assert "rdk:main" in session.stdout, session.stderr


def test_one_seed_is_shown_with_its_programs(story):
    shown = story("kafka", "--seed=3", "--set=records=5", "--producer", SAFE, "--all")
    assert "weir-0-4" in shown
    assert "PASS" in shown
    assert "left the file" not in shown


def test_failures_are_grouped_by_the_faults_that_they_need(weir):
    words = ["--faults=disconnect,pause", "--property=stored-once", "--set=network.latency_us=20000", "--shrink=0"]
    words += ["--set=records=300", "--set=ingest_interval_us=15000"]
    report = weir("run", "kafka", "--producer", f"{KCAT} -K,", *words, "--seeds=12", "--keep-going")
    assert report["runs"] == 12
    groups = [failure["faults"] for failure in report["failures"]]
    assert ["disconnect"] in groups
    assert len(groups) == len({tuple(group) for group in groups})


def test_a_scenario_file_needs_leave_and_can_be_swept(weir):
    Path("mine.toml").write_text(
        f'protocol = "kafka"\n[[program]]\nrole = "producer"\ncommand = {json.dumps(shlex.split(SAFE))}\ncount = 2\n'
    )
    for command in (["run"], ["sweep", "--vary=records=1,2"]):
        assert "--allow-programs" in weir(*command, "mine.toml")["error"]
    sweep = weir(
        "sweep", "mine.toml", "--allow-programs", "--vary=min.insync.replicas=2,3", "--set=records=5", "--seeds=2"
    )
    assert [row["verdict"] for row in sweep["rows"]] == ["pass", "pass"]


def test_crashes_strike_a_program_and_its_folder_outlives_them(weir, story):
    script = f"echo x >>{{dir}}/lives; echo life $(wc -l <{{dir}}/lives); exec {SAFE}"
    words = ["--faults=crash", "--limit=crash=9@producer", "--producer", shlex.join(["sh", "-c", script])]
    assert "life 2" in story("kafka", "--seed=1", "--set=records=200", *words, "--all")


def test_a_clock_fault_moves_the_time_of_day_but_not_the_monotonic_clock(story, program):
    source = """
        first = time.time() - time.monotonic()
        lines = sys.stdin.read().split()
        print("jumped", round(time.time() - time.monotonic() - first))
        deliver(lines)
    """
    Path("clock.toml").write_text(
        'protocol = "zerobus"\nfaults = []\n[[timeline]]\n'
        'at = "1s"\nfault = "clock"\nnodes = "producer"\njitter = "0s"\nby = "7s"\n'
    )
    shown = story(
        "clock.toml",
        "--seed=1",
        "--set=records=100",
        "--set=ingest_interval_us=25000",
        "--producer",
        program(source),
        "--all",
    )
    assert "jumped 7" in shown


def test_a_program_that_reads_a_changing_file_is_told_so_and_still_judged(weir, program):
    source = """
        count = len(open("count").read())
        open("count", "a").write("x")
        print(count)
        deliver(sys.stdin.read().split()[DROPPED:])
    """
    words = ["run", "zerobus", "--faults=none", "--set=records=3", "--seeds=2", "--jobs=1", "--producer"]
    Path("count").write_text("x")
    report = weir(*words, program(source.replace("DROPPED", "0")))
    assert report["status"] == 4
    assert "write to descriptor 1" in report["reason"]
    assert str(Path("count").resolve()) in report["reason"]
    report = weir(*words, program(source.replace("DROPPED", "1")))
    assert (report["status"], report["failures"][0]["property"]) == (1, "no-loss")
    assert "went differently" in report["nondeterminism"]
    assert weir("replay", report["failures"][0]["file"])["status"] == 1


@pytest.mark.parametrize(("odds", "status"), [(2, 0), (1, 3)])
def test_a_run_in_which_the_producer_gives_all_up_is_no_pass_only_if_all_are_so(weir, odds, status):
    giving_up = "kcat -L -b {address} >&2; grep -o 'weir-0-[0-9]*' | sed 's/^/failed /'"
    script = f"if ((SRANDOM % {odds})); then {SAFE}; else {giving_up}; fi"
    words = ["--faults=delay", "--seeds=8", "--producer", shlex.join(["bash", "-c", script])]
    report = weir(*RUN, *words)
    assert (report["status"], report["runs"]) == (status, 8)
    assert report["programs"][0]["given_up"] >= 30


@pytest.mark.parametrize("file", sorted(FINDINGS.iterdir()), ids=lambda file: file.stem)
def test_each_finding_of_the_manual_replays_to_its_recorded_failure(weir, file):
    report = weir("replay", file)
    assert report["status"] == 1
    assert report["failures"][0]["sentence"] == tomllib.loads(file.read_text())["violation"]["sentence"]


def test_a_recording_that_no_longer_fits_the_model_is_inconclusive_and_no_internal_error(weir):
    report = weir("replay", FINDINGS / "kafka-python-rejoin.toml", "--set=group.coordinator.new.enable=true")
    assert (report["status"], "--allow-programs" in report["reason"]) == (3, True)


def test_a_consumer_may_be_slow_over_what_it_has_committed(weir):
    slow = shlex.join(["bash", "-c", f"{CONSUMER} | while read -r line; do sleep 20; echo $line; done"])
    report = weir("run", "kafka", "--faults=none", "--set=records=4", "--seeds=1", "--consumer", slow)
    assert (report["status"], report["programs"][0]["effects"]) == (0, 4)


def test_a_pass_says_that_records_before_the_subscription_were_excused(weir):
    late = shlex.join(["sh", "-c", "sleep 2; exec " + CONSUMER.replace("earliest", "latest")])
    report = weir(*RUN, "--faults=none", "--set=ingest_interval_us=200000", "--seeds=1", "--consumer", late)
    assert (report["status"], "never took effect" in report["remarks"][0]) == (0, True)


def test_a_storm_in_a_long_fault_ends_that_fault(weir):
    Path("long.toml").write_text(
        'protocol = "kafka"\nfaults = []\n[[timeline]]\n'
        'at = "1ms"\nfault = "pause"\nnodes = "broker-2"\njitter = "0s"\nlasts = "1000s"\n'
    )
    storm = shlex.join(["sh", "-c", f"{SAFE}; sleep 2; yes | head -n 40000"])
    report = weir("run", "long.toml", "--set=records=1", "--set=faults_ms=1000", "--seeds=1", "--producer", storm)
    assert "ended early" in report["remarks"][0]


def test_no_file_holds_a_password(weir):
    secret = "-X security.protocol=SASL_PLAINTEXT -X sasl.mechanism=PLAIN -X sasl.username=a -X sasl.password=hunter2x"
    dropping = shlex.join(["sh", "-c", f"tail -n +2 | {KCAT} {secret}"])
    assert weir(*RUN, "--producer", dropping, "--faults=none", "--shard=0/1", "--shrink=0")["status"] == 1
    files = list(Path("weir-out").iterdir())
    assert len(files) == 3
    assert not [file for file in files if "hunter2x" in file.read_text()]


def operated(weir, fault, *words, lasts=""):
    Path("operated.toml").write_text(
        f'protocol = "kafka"\nfaults = []\n[[timeline]]\nat = "12s"\nfault = "{fault}"\n{lasts}\n'
    )
    load = ["--set=records=80", "--set=ingest_interval_us=200000", "--seeds=1", "--shrink=0"]
    report = weir("run", "operated.toml", *load, *words)
    assert [one["injected"] for one in report["faults"] if one["name"] == fault] == [1]
    return report


@pytest.mark.parametrize("fault", ["add-partitions", "reassign", "retire-broker"])
def test_sound_programs_survive_an_operator(weir, fault):
    assert operated(weir, fault, "--producer", SAFE, "--consumer", CONSUMER)["status"] == 0


def test_a_consumer_that_is_stopped_beyond_retention_misses_records(weir):
    assert operated(weir, "stop-consumers", "--consumer", CONSUMER, lasts='lasts = "2h"')["status"] == 0
    late = operated(weir, "stop-consumers", "--set=patience_ms=30000", "--consumer", CONSUMER, lasts='lasts = "8d"')
    assert late["failures"][0]["property"] == "at-least-once"
    assert weir("replay", late["failures"][0]["file"])["status"] == 1

"""Holds gpuspec's verdicts against the answers of a real Kueue and scheduler, as `tests/cluster/kueue` records them."""
import gzip
import json
from pathlib import Path

from test_rules import report

RECORDING = Path(__file__).parent / "kueue_answers.jsonl.gz"


def load(path: Path = RECORDING) -> list[dict]:
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def save(records: list[dict], path: Path = RECORDING) -> None:
    lines = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    path.write_bytes(gzip.compress(lines.encode(), mtime=0))


def as_list(items: list[dict]) -> str:
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items})


def expected_verdict(record: dict) -> str:
    if record["now"]["runs"]:
        return "fits"
    # The flavor of one that Kueue has yet to admit depends on which work leaves first.
    moments = ["now", "emptied"] + ["waited"] * (record["now"]["admitted"] != "none")
    return "busy" if any(record[each]["starts"] for each in moments) else "never"


def find_faults(record: dict, row: dict) -> list[str]:
    now, verdict = record["now"], expected_verdict(record)
    if row["verdict"] != verdict:
        return [f"is {row['verdict']}, not {verdict}"]
    faults = []
    emptied = record["emptied"]
    hangs_in_part = row["stage"] == "scheduler" and emptied and emptied["starts"] and not emptied["runs"]
    answer = emptied if now["admitted"] == "none" and (verdict == "never" or hangs_in_part) else now
    if answer["admitted"] != "some" and (row["stage"] in ("admission", "queue")) != (answer["admitted"] == "none"):
        faults.append(f"stops at {row['stage']}, and Kueue admits {answer['admitted']}")
    key = row["name"] if record["kind"] == "PodGroup" else (row["role"] or "main").lower()
    if now["admitted"] != "none" and bool(now["flavors"]) != bool(row["queue"]):
        faults.append(f"has the queue {row['queue']}, and Kueue gives it the flavors {now['flavors']}")
    elif now["flavors"]:
        flavors = now["flavors"].get(key, now["flavors"].get("main"))
        if sorted(row["queue"]["flavors"]) != flavors:
            faults.append(f"has the flavors {row['queue']['flavors']}, not {flavors}")
        if row["queue"]["borrows"] != now["borrows"]:
            faults.append(f"says borrows is {row['queue']['borrows']}")
    if record["kind"] == "Deployment" and row["placed"] != now["bound"]:
        faults.append(f"places {row['placed']}, not {now['bound']}")
    return faults


def judge(record: dict) -> tuple[str, list[str]]:
    """gpuspec's verdict, and where it disagrees. An `unknown` claims nothing."""
    rows = report(as_list(record["subject"]), snapshot=as_list(record["snapshot"]))["workloads"]
    faults = [f"{record['name']}: {record['kind']} {row['role'] or row['name']} {fault}: {row['reason']}"
              for row in rows if row["verdict"] != "unknown" for fault in find_faults(record, row)]
    return rows[0]["verdict"], faults

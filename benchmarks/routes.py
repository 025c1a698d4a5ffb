"""Our own routes and pages: start-up, the largest requests, and each one at its usual size and at ten times that."""

import itertools
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import workloads
from benchmarks.rig import HEADERS, Contender, Rig, compact, mebibytes, show
from benchmarks.tenders import TARGETS, lots, point_tender, tender

ESTIMATE, RANK = "/v1/duration/estimate", "/v1/contractors/rank"
REPEATS = 9


def milliseconds(client, method, path, bodies=(None,), repeats=REPEATS):
    """The median, after one call to warm up."""
    times = []
    for body in itertools.islice(itertools.cycle(bodies), repeats + 1):
        started = time.perf_counter()
        client.request(method, path, content=body).raise_for_status()
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times[1:])


def peak_mebibytes(server):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) / 1024


def footprint():
    singles = {
        "selector": ("/v1/selector/assess", [{"answers": each} for each in workloads.answers(200)]),
        "contractor-bfpm": (RANK, [tender(5, 5, seed=seed) for seed in range(20)]),
        "duration": (ESTIMATE, [workloads.estimate_request([each]) for each in workloads.projects(200)]),
        "gateway": ("/v1/appraisals", workloads.appraisals(200)),
    }
    rows, urls = [], {}
    with Rig() as rig:
        for service, (path, bodies) in singles.items():
            started = time.perf_counter()
            server = rig.ours(service, **urls)
            ready = time.perf_counter() - started
            urls[f"{service.replace('-', '_')}_url"] = server.url
            Contender(service, server, path, bodies).load(32, 3)
            rows.append([service, ready, mebibytes(server)])
    show("Serving processes", ["App", "Seconds until ready", "MiB after load"], rows)


def largest():
    cases = [
        ("10,000 projects", "duration", ESTIMATE, workloads.estimate_request(workloads.projects(10_000))),
        ("200 bids, 50 members, 120 factors", "contractor-bfpm", RANK, tender(200, 50, 40)),
        ("The same with robustness", "contractor-bfpm", RANK, tender(200, 50, 40) | {"robustness": True}),
    ]
    small = {
        "duration": [workloads.estimate_request([each]) for each in workloads.projects(200)],
        "contractor-bfpm": [tender(5, 5, seed=seed) for seed in range(20)],
    }
    rows = []
    for label, service, path, request in cases:
        with Rig() as rig, ThreadPoolExecutor(1) as threads:
            server, body = rig.ours(service), compact(request).encode()
            client = rig.enter_context(server.client(headers=HEADERS))
            alone = milliseconds(client, "POST", path, [body], 3)
            singles, times = threads.submit(Contender(service, server, path, small[service]).load, 1, 6), []
            while not singles.done():
                started = time.perf_counter()
                client.post(path, content=body).raise_for_status()
                times.append(time.perf_counter() - started)
            rows.append([label, alone / 1000, statistics.median(times), singles.result().p99, peak_mebibytes(server)])
    header = ["Request", "Seconds alone", "Seconds beside small requests", "p99 ms of those", "Peak MiB"]
    show("The largest requests, sent back to back", header, rows)


def tenders():
    with Rig() as rig:
        server, rows = rig.ours("contractor-bfpm"), []
        for label, (path, make, targets) in TARGETS.items():
            for robustness, target in zip((False, True), targets, strict=True):
                bodies = [make(10, 9, seed=seed) | {"robustness": robustness} for seed in range(20)]
                figures = Contender(label, server, path, bodies).load(1, 3)
                rows.append([label, "yes" if robustness else "no", figures.median, figures.p99, target])
    show("A tender of 10 bids and 9 members", ["Rule", "Firmness", "Median ms", "p99 ms", "Target ms"], rows)


def shared_out_lots():
    with Rig() as rig, rig.ours("contractor-bfpm").client(headers=HEADERS) as client:
        rows = []
        for allocation in ("in-order", "best-combination"):
            bodies = [compact(lots(30, 20, 5, allocation, seed=seed)).encode() for seed in range(3)]
            rows.append([allocation, milliseconds(client, "POST", "/v1/contractors/lots", bodies), 1000])
    show("30 lots, each of 20 bids and 5 members", ["Allocation", "Median ms", "Target ms"], rows)


def every_route():
    def projects(size, seed):
        return workloads.projects(size, seed)

    posts = [
        ("Estimate", "projects", 20, ESTIMATE, lambda n, seed: workloads.estimate_request(projects(n, seed))),
        (
            "Explain",
            "projects",
            1,
            ESTIMATE,
            lambda n, s: workloads.estimate_request(projects(n, s)) | {"explain": True},
        ),
        (
            "Infer",
            "projects",
            1000,
            f"/v2/models/{workloads.NAME}/infer",
            lambda n, s: workloads.infer_request(projects(n, s)),
        ),
        ("Rank", "bids", 10, RANK, lambda n, seed: tender(n, 9, seed=seed)),
        ("Robustness", "bids", 10, RANK, lambda n, seed: tender(n, 9, seed=seed) | {"robustness": True}),
        ("Tally", "bids", 10, "/v1/contractors/tally", lambda n, seed: point_tender(n, 9, seed=seed)),
        ("Documents", "bids", 10, "/v1/contractors/documents", lambda n, seed: {"tender": tender(n, 9, seed=seed)}),
        (
            "Appraisal",
            "bids",
            10,
            "/v1/appraisals",
            lambda n, s: workloads.appraisals(1)[0] | {"contractors": tender(n, 9, seed=s)},
        ),
        (
            "Record durations",
            "projects",
            100,
            "/v1/duration/outcomes",
            lambda n, s: workloads.duration_outcomes(n, n + s),
        ),
        (
            "Record outcomes",
            "projects",
            100,
            "/v1/selector/outcomes",
            lambda n, s: workloads.selector_outcomes(n, n + s),
        ),
    ]
    gets = ["/v1/selector/questionnaire", "/v1/selector/model", "/v1/selector/outcomes", "/v1/duration/models"]
    gets += [f"/v1/duration/models/{workloads.NAME}", "/openapi.json", "/metrics"]
    with Rig() as rig, rig.ours(launcher=()).client(headers=HEADERS) as client:
        rows = []
        for label, unit, usual, path, request in posts:
            bodies = [
                [compact(request(size, seed)).encode() for seed in range(REPEATS + 1)] for size in (usual, 10 * usual)
            ]
            rows.append([label, f"{usual:,} {unit}", *(milliseconds(client, "POST", path, each) for each in bodies)])
        rows += [[f"`GET {path}`", "", milliseconds(client, "GET", path), ""] for path in gets]
    show("Routes through the gateway", ["Route", "Usual size", "ms", "ms at ten times"], rows)

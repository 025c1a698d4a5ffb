"""Our routes beside other serving frameworks, which get the same ONNX file and ready-made tensors."""

import json
import signal
import sys

from benchmarks import workloads
from benchmarks.rig import ENTRY, HEADERS, HERE, LOAD_CORE, Contender, Rig, installed, mebibytes, race, show
from bidwright.gateway.appraisal import SECTION_ROUTES
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.selector.method.features import encode_all
from tests.support.processes import environment

OURS = "Bidwright"
FRAMEWORKS = ("KServe", "MLServer", "BentoML")
ESTIMATE = "/v1/duration/estimate"
ADDED_P95_BUDGET_MS = {1: 1, 16: 10, 64: 40}


def start_peer(rig, name, bundle):
    """Gives a function from a list of tensors to the peer as a contender."""
    graph = rig.folder / f"{bundle.service}.onnx"
    graph.write_bytes(bundle.graphs["model"])
    package = name.split(",")[0].lower()
    folder, script = installed(package), HERE / f"peers/on_{package}.py"
    command, ready, path = {
        "kserve": ([folder / "python", script], "/v1/models/model", "/v1/models/model:predict"),
        "mlserver": ([folder / "python", script], "/v2/models/model/ready", "/v2/models/model/infer"),
        "bentoml": (
            [folder / "bentoml", "serve", "on_bentoml:Model", "--host=127.0.0.1", "--port={port}"],
            "/readyz",
            "/predict",
        ),
        "mosec": (
            [folder / "python", script, "--address=127.0.0.1", "--port={port}", "--log-level=error"],
            "/",
            "/inference",
        ),
    }[package]
    server = rig.other(command, ready, GRAPH=str(graph), BATCH="yes" if "batching" in name else "")

    def body(rows):
        if package != "mlserver":
            return {"instances": rows}
        flat = [value for row in rows for value in row]
        return {"inputs": [{"name": "inputs", "shape": [len(rows), len(rows[0])], "datatype": "FP64", "data": flat}]}

    return lambda tensors: Contender(name, server, path, [body(rows) for rows in tensors])


def compare(title, contenders, connections):
    results = race(contenders, connections)
    rows = [
        [each.name, got.rate, got.median, got.p99, results[OURS].rate / got.rate, mebibytes(each.server)]
        for each, got in zip(contenders, results.values(), strict=True)
    ]
    show(title, ["Server", "Requests a second", "Median ms", "p99 ms", "Our ratio", "MiB"], rows)


def estimates():
    singles = [[each] for each in workloads.projects(1000)]
    batches = [workloads.projects(1000, seed) for seed in range(8)]
    with Rig() as rig:
        ours = rig.ours("duration")
        peers = [start_peer(rig, name, workloads.DURATION) for name in (*FRAMEWORKS, "mosec", "mosec, batching")]
        contenders = [Contender(OURS, ours, ESTIMATE, [workloads.estimate_request(each) for each in singles])]
        contenders += [peer([workloads.duration_tensor(each) for each in singles]) for peer in peers]
        compare("One project, 32 connections", contenders, 32)
        compare("One project, 1 connection", contenders, 1)

        infer = f"/v2/models/{workloads.NAME}/infer"
        contenders = [Contender(OURS, ours, infer, [workloads.infer_request(each) for each in batches])]
        contenders += [peer([workloads.duration_tensor(each) for each in batches]) for peer in peers[:-1]]
        compare("1,000 projects a request, 4 connections", contenders, 4)


def one_estimate():
    requests = [workloads.estimate_request([each]) for each in workloads.projects(1000)]
    with Rig() as rig:
        command = [sys.executable, HERE / "timed_server.py", "serve", "duration", "--port={port}"]
        server = rig.other(command, "/readyz", **environment(rig.folder, api_keys=ENTRY))
        whole = race([Contender(OURS, server, ESTIMATE, requests)], 1)[OURS].median * 1000
        server.process.send_signal(signal.SIGINT)
        server.process.wait()
        took = json.loads(server.log.read_text(encoding="utf-8").splitlines()[-1])
    rows = [
        ["The ONNX graph", took["graph"]],
        ["Inputs to a tensor, and outputs to days, dates and JSON", took["estimate"] - took["graph"]],
        ["Validation", took["parse"]],
        ["Key check, limits, batching and writing to the socket", took["request"] - took["estimate"] - took["parse"]],
        ["Loopback, HTTP parsing and the caller", whole - took["request"]],
        ["All", whole],
    ]
    show("Where one estimate's time goes, with one connection", ["Step", "Median µs"], rows)


def assessments():
    answers = workloads.answers(1000)
    with Rig() as rig:
        contenders = [Contender(OURS, rig.ours("selector"), "/v1/selector/assess", [{"answers": a} for a in answers])]
        tensors = [encode_all([each]).tolist() for each in answers]
        contenders += [start_peer(rig, name, workloads.SELECTOR)(tensors) for name in FRAMEWORKS]
        compare("An assessment with advice against the bare model, 32 connections", contenders, 32)


def gateway():
    requests = workloads.appraisals(200)
    with Rig() as rig:
        stack = rig.ours()
        with stack.client(headers=HEADERS) as client:
            sections = json.loads(json.dumps(requests[0]))
            promised = [bid["months"] * DAYS_PER_MONTH for bid in sections["contractors"]["bids"]]
            sections["duration"]["projects"][0]["deadlines_days"] += promised
            answers = {path: client.post(path, json=sections[name]).text for name, path in SECTION_ROUTES.items()}
        (rig.folder / "answers.json").write_text(json.dumps(answers), encoding="utf-8")
        canned = rig.on_uvicorn(
            "canned:app", "/", "--lifespan=off", core=LOAD_CORE, ANSWERS=str(rig.folder / "answers.json")
        )
        ours = rig.ours("gateway", selector_url=canned.url, duration_url=canned.url, contractor_bfpm_url=canned.url)
        plain = rig.on_uvicorn("plain_gateway:app", "/docs", UPSTREAM=canned.url)
        servers = {
            OURS: ours,
            "FastAPI and httpx": plain,
            "Bidwright with its real services, all on the one core": stack,
        }
        contenders = [Contender(name, server, "/v1/appraisals", requests) for name, server in servers.items()]
        compare("Appraisals, the gateway's own cost, 32 connections", contenders, 32)

        direct = Contender("direct", canned, ESTIMATE, [each["duration"] for each in requests])
        through = Contender("through", ours, ESTIMATE, direct.bodies)
        added = {}
        for callers in ADDED_P95_BUDGET_MS:
            results = race([direct, through], callers)
            added[callers] = results["through"].p95 - results["direct"].p95
    rows = [[callers, added[callers], budget] for callers, budget in ADDED_P95_BUDGET_MS.items()]
    show("What the gateway adds to one call, at full load", ["Callers", "ms at p95", "Budget"], rows)
    assert all(ms <= budget for _, ms, budget in rows), "The gateway is over its budget."

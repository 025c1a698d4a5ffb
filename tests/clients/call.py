"""Ranks a tender and gets an estimate through the generated package `generated`: call.py URL TENDER"""

import json
import sys
from pathlib import Path

from generated import Client
from generated.api.contractors import rank_v1_contractors_rank_post as rank
from generated.api.duration import estimate_v1_duration_estimate_post as estimate
from generated.models import EstimateRequest, Project, ProjectInputs, RankRequest

url, tender = sys.argv[1:]
with Client(url, httpx_args={"trust_env": False}) as client:
    ranked = rank.sync(client=client, body=RankRequest.from_dict(json.loads(Path(tender).read_bytes())))
    project = Project(inputs=ProjectInputs.from_dict({"floors_above": 12}))
    estimated = estimate.sync(client=client, body=EstimateRequest(model="taipei-buildings", projects=[project]))
    refused = estimate.sync(client=client, body=EstimateRequest(model="unknown", projects=[project]))
print(json.dumps([ranked.award.winner, estimated.estimates[0].days, refused.status]))

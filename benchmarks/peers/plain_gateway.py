"""A gateway as FastAPI's and httpx's tutorials lead to: one shared client and three calls side by side."""

import asyncio
import os

import httpx
from fastapi import FastAPI

ROUTES = {"selector": "assess", "duration": "estimate", "contractors": "rank"}

app = FastAPI()
client = httpx.AsyncClient(base_url=os.environ["UPSTREAM"], trust_env=False)


@app.post("/v1/appraisals")
async def appraise(request: dict) -> dict:
    calls = (client.post(f"/v1/{section}/{verb}", json=request[section]) for section, verb in ROUTES.items())
    return {section: answer.json() for section, answer in zip(ROUTES, await asyncio.gather(*calls), strict=True)}

"""mosec, whose HTTP is in Rust: each request alone, or with BATCH set, batched for 2 ms."""

import os

import mosec
from graph import Graph


class Alone(mosec.Worker):
    def __init__(self):
        super().__init__()
        self.graph = Graph()

    def forward(self, data):
        return self.graph(data["instances"]).tolist()


class Batched(Alone):
    def forward(self, data):
        return self.graph([each["instances"][0] for each in data]).tolist()


if __name__ == "__main__":
    server = mosec.Server()
    if os.environ.get("BATCH"):
        server.append_worker(Batched, max_batch_size=32, max_wait_time=2)
    else:
        server.append_worker(Alone)
    server.run()

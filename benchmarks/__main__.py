"""usage: python -m benchmarks [PART...]

Needs Linux, wrk and two otherwise idle cores. Prints the tables of docs/performance.md.
"""

import sys

from benchmarks import against_peers, commands, pages, routes

PARTS = {
    each.__name__: each
    for each in (
        against_peers.estimates,
        against_peers.assessments,
        against_peers.gateway,
        routes.footprint,
        routes.largest,
        routes.tenders,
        routes.every_route,
        pages.pages,
        commands.long_tables,
        commands.every_command,
    )
}
ON_REQUEST = {"granian": against_peers.granian}

known = PARTS | ON_REQUEST
if unknown := set(sys.argv[1:]) - known.keys():
    sys.exit(f"{__doc__}\nUnknown: {', '.join(unknown)}. The parts are: {', '.join(known)}.")
for name in sys.argv[1:] or PARTS:
    known[name]()

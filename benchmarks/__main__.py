"""usage: python -m benchmarks [PART...]

Needs Linux, wrk and two otherwise idle cores. Prints the tables of docs/performance.md.
"""

import sys
import traceback

from benchmarks import against_peers, commands, ledger, pages, routes, running

PARTS = {
    each.__name__: each
    for each in (
        against_peers.estimates,
        against_peers.one_estimate,
        against_peers.assessments,
        against_peers.gateway,
        routes.footprint,
        routes.largest,
        routes.tenders,
        routes.shared_out_lots,
        routes.every_route,
        running.running_projects,
        pages.pages,
        commands.long_tables,
        commands.track_records,
        ledger.imports,
        commands.every_command,
    )
}

if unknown := set(sys.argv[1:]) - PARTS.keys():
    sys.exit(f"{__doc__}\nUnknown: {', '.join(unknown)}. The parts are: {', '.join(PARTS)}.")
failed = []
for name in sys.argv[1:] or PARTS:
    try:
        PARTS[name]()
    except Exception:  # The parts that follow are still worth their minutes.
        traceback.print_exc()
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)

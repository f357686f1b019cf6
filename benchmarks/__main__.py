"""Our speed beside each peer's: `python -m benchmarks [--json] [name ...]`."""

import argparse
import json
import sys
from contextlib import redirect_stdout
from importlib import import_module

from benchmarks.timing import MissingPeerError
from pricing_assets.algorithms import cores

TARGETS = {
    "forest_onedal": 2,
    "forest_fit": 3,
    "variogram_gstat": 25,
    "variogram": 40,
    "kriging_gstat": 25,
    "kriging_gpboost": 25,
    "kriging_pykrige": 25,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(TARGETS)}; default: all")
    parser.add_argument("--json", action="store_true", help="print only each name's speed-up")
    options = parser.parse_args()
    if unknown := set(options.names) - set(TARGETS):
        parser.error(f"no benchmark is named {', '.join(unknown)}")

    speed_ups, results = {}, sys.stdout
    # Peers print as they please, so standard output is kept for the results.
    with redirect_stdout(sys.stderr):
        for name in options.names or TARGETS:
            print(f"{name}: measuring...")
            try:
                found = import_module(f"benchmarks.{name}").measure()
            except MissingPeerError as error:
                print(f"{name}: skipped, as it {error}")
                continue
            threads = cores.available()
            speed_ups[name] = round(found.speed_up, 2)
            print(
                f"{name}: {found.speed_up:.1f}x (target {TARGETS[name]}x); "
                f"ours {found.our_seconds:.3f} s on {threads} threads, {found.peer} "
                f"{found.peer_seconds:.2f} s on {threads if found.peer_is_threaded else 1}; "
                f"{found.agreement}",
                file=sys.stderr if options.json else results,
            )
    if options.json:
        print(json.dumps(speed_ups))


if __name__ == "__main__":
    main()

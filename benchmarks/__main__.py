"""Our speed beside each peer's: `python -m benchmarks [--json] [name ...]`."""

import argparse
import json
import sys
from contextlib import redirect_stdout
from importlib import import_module

from pricing_assets.algorithms import cores

TARGETS = {
    "forest_fit": 3,
    "variogram": 40,
    "kriging_pykrige": 25,
    "kriging_gpboost": 25,
    "hurdle_fit": 20,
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
            print(f"{name}: measuring on {cores.available()} threads...")
            found = import_module(f"benchmarks.{name}").measure()
            speed_ups[name] = round(found.speed_up, 2)
            print(
                f"{name}: {found.speed_up:.1f}x (target {TARGETS[name]}x); "
                f"ours {found.our_seconds:.3f} s, {found.peer} {found.peer_seconds:.2f} s; "
                f"{found.agreement}",
                file=sys.stderr if options.json else results,
            )
    if options.json:
        print(json.dumps(speed_ups))


if __name__ == "__main__":
    main()

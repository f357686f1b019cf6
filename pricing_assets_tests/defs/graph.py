"""The asset graph as text. `python -m pricing_assets_tests.defs.graph` renews its snapshot."""

from pathlib import Path

from pricing_assets.definitions import defs

SNAPSHOT = Path(__file__).with_suffix(".txt")


def graph_text():
    nodes = sorted(defs.resolve_asset_graph().asset_nodes, key=lambda n: (n.group_name, n.key))
    return "".join(
        f"{node.key.path[0]} ({node.group_name})\n"
        + "".join(f"  <- {parent.path[0]}\n" for parent in sorted(node.parent_keys))
        for node in nodes
    )


if __name__ == "__main__":
    SNAPSHOT.write_text(graph_text())

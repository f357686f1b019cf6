"""The listings most like each listing."""
